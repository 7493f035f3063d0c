//! Builds Rushlight, the ST's rehearsal: draws its art, makes its sounds, assembles its programs with GNU binutils and
//! lays them out on a protected disk. The tune is Lantern's, which `nasm` assembles.
//!
//! `build-st [FOLDER]` writes into `FOLDER`, or else over the committed `st/built`.

mod disk;
mod pictures;
mod sound;

use std::path::Path;

use undercroft_art::{controls, picture};
use undercroft_guests::building::listing::{self, Module, Names};
use undercroft_guests::building::m68k::panels::Layout;
use undercroft_guests::building::m68k::screen::Screen;
use undercroft_guests::building::m68k::sound::part;
use undercroft_guests::building::m68k::{Assembler, balance, levels, pack, palette};
use undercroft_guests::building::{Result, Score, big_endian, write_built};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/st");

#[rustfmt::skip]
const RUSHLIGHT: Screen = Screen {
    name: "RUSHLIGHT",
    checks: &[
        "BOOT", "UNPACK", "MEMORY", "PATCH", "PALETTE", "VBL", "NESTING", "SPLIT",
        "FUZZY", "SECTORS", "DIRECT", "INDEX", "SAMPLES", "MEDIA", "MOUSE", "SAVE",
    ],
};

const PROGRAM_HEADER_BYTES: usize = 28;
const JUMP: [u8; 2] = [0x4E, 0xF9];
const JUMP_BYTES: usize = 6;

fn main() -> Result<()> {
    write_built(SOURCE, build)
}

fn build(scratch: &Path) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let (score, assembler) = (Score::assemble(scratch)?, Assembler { source: SOURCE, scratch });

    let mut items = vec![
        ("OVERLAY", assembler.assemble("overlay.s")?),
        ("SOUNDS", sound::samples(&score)),
        ("BANNER", Layout::Interleaved.encode(&pictures::banner())),
        ("SCREEN", Layout::Interleaved.encode(&RUSHLIGHT.surround())),
    ];
    items.extend(Layout::Interleaved.view_items(RUSHLIGHT));
    let (archive, item_constants) = pack::archive(&items);

    let pointer = |colour| pictures::stencil(&controls::pointer(), colour);
    assembler.provide_art(RUSHLIGHT, item_constants)?;
    assembler.provide([
        ("dungeon_palette.bin", big_endian(palette::DUNGEON)),
        ("interface_palette.bin", big_endian(palette::INTERFACE)),
        ("logo.bin", Layout::Interleaved.encode(&pictures::logo())),
        ("pointer.bin", [pointer(picture::DARK), pointer(picture::WHITE)].concat()),
        ("volumes.bin", sound::volume_table()),
        ("lead.bin", part(&score, 0, sound::TONE_CLOCK)),
        ("harp.bin", part(&score, 1, sound::TONE_CLOCK)),
        ("bass.bin", part(&score, 2, sound::TONE_CLOCK)),
    ])?;

    let engine = assembler.assemble("engine.s")?;
    let symbols = symbols(&engine, assembler.names(PROGRAM_HEADER_BYTES)?);
    let files = [
        ("LOGO    IMG", assembler.assemble("logo.s")?),
        ("BEGIN   PRG", assembler.assemble("begin.s")?),
        ("BEGIN   PAK", packed_program(engine)),
        ("LEVELS  DAT", levels()),
        ("PICTURESDAT", archive),
    ];
    let disk = disk::master(assembler.assemble("boot.s")?, &files)?;
    Ok(vec![("RUSHLITE.STX", disk.to_stx()), (listing::FILE, symbols.into_bytes())])
}

fn symbols(engine: &[u8], names: Names) -> String {
    let [text, _, variables] =
        std::array::from_fn(|index| u32::from_be_bytes(engine[2..].as_chunks().0[index]) as usize);
    let module = Module {
        name: "BEGIN.PAK",
        site: "replaces = \"BEGIN.PRG\"\n".into(),
        file: &format!("start = {PROGRAM_HEADER_BYTES}, unpacked = true"),
        image: &engine[PROGRAM_HEADER_BYTES..][..text],
        size: text + variables,
        signature: Some(names.offset("new_game")),
        names: names.with_alias("party", "position"),
    };
    module.toml() + &listing::party(2, 1, &["health", "gold", "keys", "depth"])
}

/// `BEGIN.PAK`. The code after the jump table is first balanced, so that it can check itself wherever it is loaded.
fn packed_program(mut program: Vec<u8>) -> Vec<u8> {
    let (header, body) = program.split_at_mut(PROGRAM_HEADER_BYTES);
    let text_bytes = u32::from_be_bytes([header[2], header[3], header[4], header[5]]) as usize;
    let jumps = body.chunks(JUMP_BYTES).take_while(|entry| entry.starts_with(&JUMP)).count();
    balance(&mut body[jumps * JUMP_BYTES..text_bytes]);
    pack::code(header, body)
}
