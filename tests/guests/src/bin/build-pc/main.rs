//! Builds Lantern, the PC's rehearsal: draws its art, assembles its programs with `nasm` and packs two of them.
//!
//! `build-pc [FOLDER]` writes into `FOLDER`, or else over the committed `pc/built`.

mod film;
mod map;
mod pack;
mod screen;
mod sheets;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use undercroft_art::{cells, controls, font, picture, scene};
use undercroft_guests::building::listing;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/pc");
const MAP: &str = "assembled.map";

fn main() -> Result<()> {
    let output = std::env::args_os().nth(1).map_or_else(|| Path::new(SOURCE).join("built"), PathBuf::from);
    let scratch = std::path::absolute(output.join("scratch"))?;
    fs::create_dir_all(&scratch)?;
    let files = build(&scratch);
    fs::remove_dir_all(&scratch)?;
    for (name, bytes) in files? {
        let path = output.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&output))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}

fn build(scratch: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let sheets = sheets::Sheets::draw();
    let constants =
        [picture::constants(), font::constants(), screen::constants(), cells::constants(), sheets.constants()];
    let art: String = constants.concat().iter().map(|(name, value)| format!("{name} equ {value}\n")).collect();
    for (name, bytes) in [
        ("art.inc", art.into_bytes()),
        ("palette.bin", picture::PALETTE.concat()),
        ("font.bin", font::table()),
        ("pointer.bin", controls::pointer()),
        ("cell_colours.bin", cells::map_colours()),
        ("places.bin", scene::places().flat_map(|place| [place.ahead as u8, place.right as u8]).collect()),
        ("descriptors.bin", sheets.descriptors.concat()),
    ] {
        fs::write(scratch.join(name), bytes)?;
    }

    let stub = assemble("unpack.asm", scratch)?;
    let batch = fs::read_to_string(Path::new(SOURCE).join("lantern.bat"))?;
    let batch: String = batch.lines().flat_map(|line| [line, "\r\n"]).chain(["\x1A"]).collect();
    let mut symbols = String::new();
    let mut program = |name: &str, source: &str, signature: Option<&str>| -> Result<Vec<u8>> {
        let bytes = assemble(source, scratch)?;
        symbols += &map::module(name, &bytes, &fs::read_to_string(scratch.join(MAP))?, signature);
        Ok(if signature.is_some() { pack::pack(&bytes, &stub) } else { bytes })
    };
    let programs = [
        ("LANTERN.BAT", batch.into_bytes()),
        ("DELVE.EXE", program("DELVE.EXE", "delve.asm", Some("flicker"))?),
        ("WARREN.EXE", program("WARREN.EXE", "warren.asm", Some("fill_with_rock"))?),
        ("SETUP.EXE", program("SETUP.EXE", "setup.asm", None)?),
        ("FILM.EXE", program("FILM.EXE", "film.asm", None)?),
        ("SOUND/FM.DRV", assemble("sound/fm.asm", scratch)?),
        ("SOUND/SPEAKER.DRV", assemble("sound/speaker.asm", scratch)?),
        ("FILMS/OPENING.ANM", film::opening()),
        (listing::FILE, (symbols + &listing::party(2, 1, &["health", "gold", "keys"])).into_bytes()),
    ];
    let sheets = sheets.files().enumerate().map(|(bank, bytes)| (format!("SHEETS/SHEET{bank}.PL5"), bytes));
    Ok(programs.into_iter().map(|(name, bytes)| (name.to_owned(), bytes)).chain(sheets).collect())
}

fn assemble(source: &str, scratch: &Path) -> Result<Vec<u8>> {
    let binary = scratch.join("assembled.bin");
    let mut nasm = Command::new("nasm");
    nasm.current_dir(SOURCE).args(["-f", "bin", "-Werror", source]).arg("-i").arg(scratch).arg("-o").arg(&binary);
    nasm.arg("--before").arg(format!("[map symbols {}]", scratch.join(MAP).display()));
    if !nasm.status().map_err(|error| format!("cannot run nasm: {error}"))?.success() {
        return Err(format!("nasm failed on {source}").into());
    }
    Ok(fs::read(binary)?)
}
