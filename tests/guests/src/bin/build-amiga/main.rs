//! Builds Taper, the Amiga's rehearsal, on its two disks: one that takes over the machine from its boot block, and a
//! protected one that starts from `Startup-sequence`. The dungeon is Rushlight's.
//!
//! `build-amiga [FOLDER]` writes into `FOLDER`, or else over the committed `amiga/built`.

mod disks;
mod media;

use std::path::Path;

use undercroft_art::named;
use undercroft_formats::ftl::Module;
use undercroft_guests::building::listing::{self, Names};
use undercroft_guests::building::m68k::panels::Layout;
use undercroft_guests::building::m68k::screen::Screen;
use undercroft_guests::building::m68k::sound::part;
use undercroft_guests::building::m68k::{Assembler, levels, pack, palette};
use undercroft_guests::building::{Result, Score, write_built};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/amiga");

#[rustfmt::skip]
const CHECKS: [&str; 15] = [
    "VERTB", "COPPER", "BLITTER", "SPRITES", "AUDIO", "KEYS", "MOUSE", "SAVE",
    "MODULE", "PATCH", "VIEW", "FORMAT", "INDEX", "TRACK", "WEAK",
];
/// Those that need no operating system.
const BARE_CHECKS: usize = 8;
const CHECK_NAME_BYTES: usize = 8;

/// Where the boot block loads the program: high in chip memory, so that the heap fits below.
const PROGRAM: usize = 0x7_2000;
const PROGRAM_BYTES: usize = 0xA000;

const JUMP_TABLE_OFFSET: usize = 32;
const DATA_BYTES: usize = 68;
const STACK_BYTES: u32 = 4000;

fn main() -> Result<()> {
    write_built(SOURCE, build)
}

fn build(scratch: &Path) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let (score, assembler) = (Score::assemble(scratch)?, Assembler { source: SOURCE, scratch });
    let check_name = |name| format!("{name:\0<CHECK_NAME_BYTES$}").into_bytes();
    assembler.provide([
        ("dungeon_palette.bin", media::palette(palette::DUNGEON)),
        ("interface_palette.bin", media::palette(palette::INTERFACE)),
        ("reversed_bytes.bin", (0..=u8::MAX).map(u8::reverse_bits).collect()),
        ("check_names.bin", CHECKS.into_iter().flat_map(check_name).collect()),
        ("lead.bin", part(&score, 0, media::TONE_CLOCK)),
        ("harp.bin", part(&score, 1, media::TONE_CLOCK)),
        ("empty_volume.bin", disks::empty_volume()?),
    ])?;

    let pictures = provide_art(&assembler, &score, &CHECKS[..BARE_CHECKS])?;
    let program = program(assembler.assemble("taper.s")?);
    let symbols = symbols(&program, assembler.names(0)?);
    let files = [("TAPER", program), ("LEVELS.DAT", levels()), ("PICTURES.DAT", pictures)];
    let bare = disks::bare(&assembler.assemble("boot.s")?, files)?;

    let pictures = provide_art(&assembler, &score, &CHECKS)?;
    let protected = disks::protected([
        ("s/Startup-sequence", b"Loader\n".to_vec()),
        ("Loader", disks::executable(assembler.assemble("loader.s")?)),
        ("TAPER.FTL", module(&assembler.assemble("module.s")?)),
        ("LEVELS.DAT", levels()),
        ("PICTURES.DAT", pictures),
    ])?;
    Ok(vec![("TAPER.ADF", bare), ("TAPER-OS.IPF", protected), (listing::FILE, symbols.into_bytes())])
}

/// Gives `PICTURES.DAT`, for a screen with these lamps.
fn provide_art(assembler: &Assembler, score: &Score, checks: &'static [&'static str]) -> Result<Vec<u8>> {
    let screen = Screen { name: "TAPER", checks };
    let mut items = vec![
        ("SOUNDS", media::sounds(score)),
        ("WAVE", media::WAVE.map(i8::cast_unsigned).to_vec()),
        ("POINTER", media::pointer()),
        ("SCREEN", media::bitmap(&screen.surround())),
    ];
    items.extend(Layout::Planar.view_items(screen));
    let (archive, mut constants) = pack::archive(&items);
    constants.extend(named([
        ("CHECK_NAME_BYTES", CHECK_NAME_BYTES),
        ("WAVE_BYTES", media::WAVE.len()),
        ("POINTER_HEIGHT", media::POINTER.height),
        ("PROGRAM", PROGRAM),
        ("PROGRAM_BYTES", PROGRAM_BYTES),
        ("JUMP_TABLE_OFFSET", JUMP_TABLE_OFFSET),
        ("DATA_BYTES", DATA_BYTES),
    ]));
    assembler.provide_art(screen, constants)?;
    Ok(archive)
}

/// `taper.s` ends with a word that says how much memory it uses beyond its code.
fn program(mut code: Vec<u8>) -> Vec<u8> {
    let beyond = code.split_off(code.len() - 2);
    assert!(code.len() + usize::from(u16::from_be_bytes([beyond[0], beyond[1]])) <= PROGRAM_BYTES, "it does not fit");
    code
}

fn symbols(program: &[u8], names: Names) -> String {
    let module = listing::Module {
        name: "TAPER",
        site: format!("base = {PROGRAM:#X}\n"),
        file: "start = 0",
        image: program,
        size: PROGRAM_BYTES,
        signature: Some(names.offset("new_game")),
        names: names.with_alias("party", "position"),
    };
    module.toml() + &listing::party(2, 1, &["health", "gold", "keys", "depth"])
}

/// `module.s` starts with longs: its region's size, the count of its exports, and their offsets.
fn module(assembled: &[u8]) -> Vec<u8> {
    let long = |index: usize| u32::from_be_bytes(assembled.as_chunks().0[index]);
    let exports: Vec<u32> = (2..2 + long(1) as usize).map(long).collect();
    let own_start = (-(DATA_BYTES as i32)).to_be_bytes();
    let module = Module {
        data: [&[0; DATA_BYTES - 4][..], &own_start].concat(),
        relocations: vec![-4],
        region_size: long(0),
        jump_table_offset: JUMP_TABLE_OFFSET as u32,
        stack_size: STACK_BYTES,
        code: assembled[4 * (2 + exports.len())..].to_vec(),
        exports,
        is_packed: true,
    };
    module.to_bytes()
}
