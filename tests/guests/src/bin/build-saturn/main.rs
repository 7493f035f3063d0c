//! Builds Cresset, the Saturn's rehearsal: draws its art, assembles its programs with GNU binutils and lays them out
//! on a disc. The tune is Lantern's, which `nasm` assembles, and the levels are Rushlight's.
//!
//! `build-saturn [FOLDER]` writes into `FOLDER`, or else over the committed `saturn/built`.

mod film;
mod iso;
mod panel;
mod prs3;
mod sound;
mod world;

use std::fs;
use std::path::Path;
use std::process::Command;

use undercroft_art::picture::{self, PALETTE};
use undercroft_art::{cells, font, named};
use undercroft_guests::building::listing::{self, Module, Names};
use undercroft_guests::building::{Result, Score, big_endian, equates, run, write_built};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/saturn");

const LOADER: usize = 0x0020_0000;
const SYSTEM_AREA: usize = 0x0600_2000;
const PROGRAM: usize = 0x0601_0000;
const VARIABLES: usize = 0x0602_0000;
const OVERLAY: usize = 0x0604_0000;

/// In the directory's order. The CD block numbers them from 2, and the BIOS loads the first.
#[rustfmt::skip]
const FILES: [&str; 11] = [
    "0START.BIN", "DUNGEON.BIN", "FILM.BIN", "FILM.DAT", "LEVEL0.BIN", "LEVEL1.BIN", "LEVEL2.BIN",
    "PANEL.PRS", "SOUND.TSK", "TITLE.PRS", "WALLS.PRS",
];

const CUE_SHEET: &str = r#"FILE "CRESSET.ISO" BINARY
  TRACK 01 MODE1/2048
    INDEX 01 00:00:00
FILE "CRESSET.PCM" BINARY
  TRACK 02 AUDIO
    PREGAP 00:02:00
    INDEX 01 00:00:00
"#;

fn main() -> Result<()> {
    write_built(SOURCE, |scratch| {
        let score = Score::assemble(scratch)?;
        let ((data, symbols), notes) = (data_track(&score, scratch)?, sound::audio_track(&score));
        let disc = [("CRESSET.ISO", data), ("CRESSET.NOTES", notes), ("CRESSET.CUE", CUE_SHEET.into())];
        Ok(disc.into_iter().chain([(listing::FILE, symbols.into_bytes())]).collect())
    })
}

/// With its programs' symbols.
fn data_track(score: &Score, scratch: &Path) -> Result<(Vec<u8>, String)> {
    let (textures, styles) = world::textures();
    let constants = [
        named([("LOADER", LOADER), ("PROGRAM", PROGRAM), ("VARIABLES", VARIABLES), ("OVERLAY", OVERLAY)]),
        FILES.iter().zip(2..).map(|(name, number)| (format!("FILE_{}", name.replace('.', "_")), number)).collect(),
        picture::constants(),
        font::constants(),
        cells::constants(),
        film::constants(),
        panel::constants(),
        sound::constants(),
        world::constants(),
    ];
    for (name, bytes) in [
        ("art.inc", equates(&constants.concat())),
        ("palette.bin", big_endian((0..PALETTE.len() as u8).map(|colour| rgb(colour, 1.0)))),
        ("font.bin", font::table()),
        ("cell_colours.bin", cells::map_colours()),
        ("lit_colours.bin", film::lit_colours()),
        ("styles.bin", styles),
        ("sines.bin", world::sines()),
        ("maps.bin", world::maps()),
        ("tone.bin", sound::tone()),
        ("noise.bin", sound::noise()),
        ("tracks.bin", sound::tracks(score)),
    ] {
        fs::write(scratch.join(name), bytes)?;
    }

    let sh2 = |arguments: &str, address| assemble("sh-elf", &format!("--isa=sh2 -big {arguments}"), address, scratch);
    let level = |depth: usize| sh2(&format!("--defsym DEPTH={depth} level.s"), OVERLAY);
    let loader = sh2("loader.s", LOADER)?;
    fs::write(scratch.join("loader.bin"), &loader.image)?;
    let (start, mut dungeon) = (sh2("start.s", PROGRAM)?, sh2("dungeon.s", PROGRAM)?);
    dungeon.names = dungeon.names.with_alias("party", "state");
    let driver = assemble("m68k-linux-gnu", "-m68000 --register-prefix-optional sound.s", 0, scratch)?;

    let in_start = format!("name = \"{}\", start = {:#X}", FILES[0], start.names.offset("loader"));
    let mut symbols = loader.listing("LOADER", &in_start);
    let mut program = |file: usize, program: Program| {
        symbols += &program.listing(FILES[file], "start = 0");
        program.image
    };
    let contents: [_; FILES.len()] = [
        program(0, start),
        program(1, dungeon),
        program(2, sh2("film.s", PROGRAM)?),
        film::stream(),
        program(4, level(0)?),
        program(5, level(1)?),
        program(6, level(2)?),
        prs3::pack(&panel::bitmap()),
        program(8, driver),
        prs3::pack(&film::title()),
        prs3::pack(&textures),
    ];
    symbols += &listing::party(4, 0, &["health", "gold", "keys", "depth"]);
    Ok((iso::image(&sh2("ip.s", SYSTEM_AREA)?.image, FILES.into_iter().zip(contents)), symbols))
}

struct Program {
    address: usize,
    image: Vec<u8>,
    names: Names,
}

impl Program {
    fn listing(&self, name: &str, file: &str) -> String {
        // Only the sound driver is linked at zero, and it begins with its vectors.
        let is_driver = self.address == 0;
        let space = if is_driver { "space = \"sound\"\n" } else { "" };
        let module = Module {
            name,
            site: format!("base = {:#X}\n{space}", self.address),
            file,
            image: &self.image,
            size: self.names.end.max(self.image.len()),
            signature: Some(if is_driver { self.names.offset("start") } else { 0 }),
            names: self.names.clone(),
        };
        module.toml()
    }
}

fn assemble(target: &str, arguments: &str, address: usize, scratch: &Path) -> Result<Program> {
    let [object, linked, binary] = ["o", "elf", "bin"].map(|ending| scratch.join("assembled").with_extension(ending));
    let mut assembler = Command::new(format!("{target}-as"));
    assembler.arg("--fatal-warnings").args(arguments.split(' ')).arg("-I").arg(scratch);
    run(SOURCE, assembler.arg("-o").arg(&object))?;
    let mut linker = Command::new(format!("{target}-ld"));
    linker.args([format!("-Ttext={address:x}"), format!("-Tbss={VARIABLES:x}")]);
    run(SOURCE, linker.args(["-e0", "-o"]).args([&linked, &object]))?;
    run(SOURCE, Command::new(format!("{target}-objcopy")).args(["-Obinary", "-j.text"]).args([&linked, &binary]))?;
    Ok(Program { address, image: fs::read(binary)?, names: Names::read(target, &linked, address)? })
}

/// One of the art's colours under some light, in five bits a component.
fn rgb(colour: u8, light: f32) -> u16 {
    const IS_RGB: u16 = 0x8000;
    let [red, green, blue] =
        PALETTE[usize::from(colour)].map(|level| (f32::from(level) * light / 2.0).min(31.0) as u16);
    IS_RGB | blue << 10 | green << 5 | red
}
