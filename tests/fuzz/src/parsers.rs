//! Each parser, with valid samples and what to do with whatever it accepts. A new one is a row of [`TABLE`].

use std::fs;
use std::io::{self, Cursor, Write};
use std::path::Path;

use undercroft::{MachineKind, Options, Session, Source};
use undercroft_captures::Format as Capture;
use undercroft_formats::amiga_dos::{self, Layout, Volume};
use undercroft_formats::disc::{Disc, FIRST_FAD};
use undercroft_formats::{Collection, DiskImage, DosProgram, Kind, Node, PcFloppy, Prg, SECTOR_SIZE, Tree};
use undercroft_formats::{amiga_disk, atari_disk, ftl, hunk};
use undercroft_guests::{PC, SATURN, ST};
use undercroft_hooks::{Hooks, Isa};
use undercroft_packed::Format;
use undercroft_symbols::{Placing, Symbols};

use crate::mutate::{mutate, shuffle};
use crate::{Case, WRITABLE, evidence, gdb, mend, saves, typed};

type Row = (&'static str, fn(&Path) -> Case);

pub const TABLE: &[Row] = &[
    ("exe", |_| parser(ending_in(".EXE", PC.files), |bytes| DosProgram::parse(bytes).is_ok())),
    ("prg", |_| parser([PRG.into()], |bytes| Prg::parse(bytes).map(|prg| prg.relocated(u32::MAX)).is_ok())),
    ("hunk", |_| parser([HUNK.map(u32::to_be_bytes).concat()], |bytes| hunk::Executable::parse(bytes).is_ok())),
    ("archives", |_| parser(archives(), |bytes| search(&Tree::from_files([("file", bytes)])))),
    ("pc-floppy", |_| parser([st_disk().sectors()], |bytes| PcFloppy::parse(bytes.into()).is_ok() && floppy(bytes))),
    ("st-floppy", |_| parser([st_disk().sectors()], floppy)),
    ("stx", |_| parser([st_disk().to_stx()], floppy)),
    ("msa", |_| parser([MSA.into(), msa_of(&st_disk().sectors())], floppy)),
    ("adf", |_| amiga_image([amiga_disk().to_extended_adf(), [b"DOS\0", &[7; 20_000][..]].concat()])),
    ("ipf", |_| amiga_image([amiga_disk().to_ipf()])),
    ("scp", |_| amiga_image([amiga_disk().to_scp()])),
    ("amigados", |_| amigados()),
    ("ftl", |_| ftl_modules()),
    ("chd", |_| parser(CHDS.map(Vec::from), |bytes| disc(bytes, &[]))),
    ("iso", |_| parser(ending_in(".ISO", SATURN.files), |bytes| disc(bytes, &[]))),
    ("cue", |_| {
        let iso = ending_in(".ISO", SATURN.files).remove(0);
        parser([SHEET.into()], move |bytes| disc(bytes, &[("a.iso", &iso), ("b.bin", &[7; 23_520]), ("c.wav", WAV)]))
    }),
    ("wav-track", |_| {
        parser([WAV.into()], |bytes| disc(b"FILE a WAVE\nTRACK 1 AUDIO\nINDEX 1 0:0:0", &[("a", bytes)]))
    }),
    ("input", |scratch| on_file(scratch, [INPUT.into()], input)),
    ("schedule", |scratch| on_file(scratch, SCHEDULES.map(Vec::from), input)),
    ("pl5", |_| packed(Format::Pl5, ending_in("0.PL5", PC.files))),
    ("anm", |_| packed(Format::Anm, vec![[&[9; 768][..], ANM_FRAMES].concat()])),
    ("graphics-dat", |_| packed(Format::Graphics, vec![GRAPHICS.into()])),
    ("pak", |_| packed(Format::Pak, vec![[&b"\0\0\0\x03\x60\x1A"[..], &[7; 3866], b"\x01\x90\x0F\x12\x34"].concat()])),
    ("prs3", |_| packed(Format::Prs3, vec![PRS3.into()])),
    ("bpk", |_| packed(Format::Bpk, vec![[BPK_START, PRS3].concat()])),
    ("symbol-map", |_| symbols("game.map", "0000:0100 start\n1A2F main\n$C000 table ; data\n")),
    ("symbol-table", |_| symbols("game.csv", "\"Name\",\"Location\"\n\"main\",\"ram:001f\"\nnext,0x200\n")),
    ("symbol-elf", |_| symbols("game.elf", ELF)),
    ("symbol-data", |_| symbol_data()),
    ("stored-file", saves::stored_files),
    ("saves-import", saves::imports),
    ("hook-file", |_| parser([undercroft_guests::hooks::PC.into()], hook_file)),
    ("trace", evidence::traces),
    ("dosbox-log", |scratch| evidence::logs(scratch, &evidence::DOSBOX_LOGS)),
    ("hatari-log", |scratch| evidence::logs(scratch, &[evidence::HATARI_LOG])),
    ("mednafen-log", |scratch| evidence::logs(scratch, &[evidence::MEDNAFEN_LOG])),
    ("firestaff-trace", evidence::firestaff_traces),
    ("picture", |scratch| evidence::captured(scratch, |format| matches!(format, Capture::Png | Capture::Netpbm))),
    ("dump", |scratch| evidence::captured(scratch, |format| matches!(format, Capture::Dump | Capture::TextDump))),
    ("stream", |scratch| evidence::captured(scratch, |format| matches!(format, Capture::Stream(_)))),
    ("table", |scratch| evidence::captured(scratch, |format| matches!(format, Capture::Table(_)))),
    ("receipt", evidence::receipts),
    ("batch", typed::batch_files),
    ("commands", typed::commands),
    ("keys", typed::keys),
    ("gdb", gdb::packets),
];

/// Eight bytes of text, with one relocation.
const PRG: &[u8] = b"\x60\x1A\0\0\0\x08\0\0\0\0\0\0\0\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0NqNqNqNq\0\0\0\x02\0";
/// A header, and one hunk of code with one relocation.
const HUNK: [u32; 16] = [0x3F3, 0, 1, 0, 0, 2, 0x3E9, 2, 0x4E71_4E75, 0, 0x3EC, 1, 0, 4, 0, 0x3F2];
/// `samples/README.md` says how these were made.
const CHDS: [&[u8]; 2] = [include_bytes!("../samples/packed.chd"), include_bytes!("../samples/plain.chd")];
const ELF: &[u8] = include_bytes!("../samples/symbols.elf");
/// One track, which is one run.
const MSA: &[u8] = b"\x0E\x0F\0\x09\0\0\0\0\0\0\0\x04\xE5\x00\x12\x00";
const WAV: &[u8] =
    b"RIFF\x2C\0\0\0WAVEfmt \x10\0\0\0\x01\0\x02\0\x44\xAC\0\0\x10\xB1\x02\0\x04\0\x10\0data\x08\0\0\0abcdefgh";
const ANM_FRAMES: &[u8] = b"\x02\x03\x05\0\0\x05\0\x01\0\x09\x02\0\0\x08\0";
/// An image as it is, and three bytes in LZW.
const GRAPHICS: &[u8] = b"\0\x02\0\x09\0\x03\0\x09\0\x03\0\x02\0\x02\x91\x01\x23\xB4\0\x41\x02\x02";
const PRS3: &[u8] = b"PRS3\0\0\0\x01\0\0\0\x06\0\0\0\x05\x03ab\xEE\xF1";
/// One entry, of 3 by 2 pixels.
const BPK_START: &[u8] = b"BPPK\0\0\0\x45\0\0\0\0BMPD\0\0\0\0\0\0\0\x01\0\0\0\x1Cabcdefghijkl\0\x03\0\x02\0\0\0\x06";
const SHEET: &str = "REM a disc\nFILE \"a.iso\" BINARY\nTRACK 01 MODE1/2048\nINDEX 01 00:00:00\nPOSTGAP 00:02:00\n\
    FILE b.bin BINARY\nTRACK 02 AUDIO\nPREGAP 00:01:00\nINDEX 00 00:00:00\nINDEX 01 00:00:02\n\
    TRACK 03 MODE2/2336\nINDEX 01 00:00:05\nFILE c.wav WAVE\nTRACK 04 AUDIO\nINDEX 01 00:00:00\n";
const LABELS: &str = "undercroft_labels = 1\n[[labels]]\nname = \"a\"\nmodule = \"A.BIN\"\noffset = 16\n\
    overlay = { base = 4096, signature = \"4E 75\", at = 16 }\n[[labels]]\nname = \"b\"\noffset = 2\n";
/// In the languages of Firestaff's scripts.
const SCHEDULES: [&str; 6] = [
    r#"[{"event": "route_step", "route_item": "wait:50"}, {"event": "route_step", "route_item": "click:5,6"}]"#,
    "--capture-pad-input 3:UP:5 2:start:3",
    "2:1:0x800,3:4:0x810",
    "0.1:160,100@50 0.2:Shift_L@30",
    "wait:50 shot:title one rclick:5,6",
    "route-token wait:50\nroute-token one\nclick-mapped 5,6 -> 1,2",
];
const INPUT: &str = "wait until console contains \"Mode\" timeout 10 s\ntype \"1\\n\"\npress ctrl+c for 2 frames # both\n\
    wait until pixel(40, 60) != 0\nclick right at 160,100\nmove by -1,2\nat frame 3000 stop\n";

fn packed(format: Format, samples: Vec<Vec<u8>>) -> Case {
    parser(samples, move |bytes| format.decode(bytes, &mut |_, _| {}).is_ok())
}

pub fn parser(samples: impl Into<Vec<Vec<u8>>>, parse: impl Fn(&[u8]) -> bool + 'static) -> Case {
    let samples = samples.into();
    Box::new(move |random| {
        let sample = &samples[random.usize(..samples.len())];
        parse(&mutate(random, sample))
    })
}

pub fn on_file(scratch: &Path, samples: impl Into<Vec<Vec<u8>>>, parse: fn(&Path) -> bool) -> Case {
    let path = scratch.join("case");
    parser(samples, move |bytes| {
        fs::write(&path, bytes).expect(WRITABLE);
        parse(&path)
    })
}

fn ending_in(ending: &str, files: &[(&str, &[u8])]) -> Vec<Vec<u8>> {
    files.iter().filter(|(name, _)| name.ends_with(ending)).map(|(_, bytes)| bytes.to_vec()).collect()
}

pub fn demo() -> Options {
    Options { source: Source::Demo(MachineKind::Pc), frames: Some(1), ..Options::default() }
}

fn input(path: &Path) -> bool {
    Session::start(Options { input: Some(path.into()), ..demo() }).is_ok()
}

/// Says whether any file could be read.
fn read_all(tree: &Tree) -> bool {
    let read = |(_, node): &&(String, Node)| matches!(node, Node::File(file) if file.copy_to(&mut io::sink()).is_ok());
    tree.walk().iter().take(100).filter(read).count() > 0
}

fn search(tree: &Tree) -> bool {
    Collection::of(tree).programs.iter().filter(|(_, folder)| read_all(folder)).count() > 0
}

fn archives() -> Vec<Vec<u8>> {
    let make = || -> Result<_, Box<dyn std::error::Error>> {
        let files = &PC.files[..3];
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let mut seven_zip = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new()))?;
        for &(name, bytes) in files {
            zip.start_file(name, zip::write::SimpleFileOptions::default())?;
            zip.write_all(bytes)?;
            seven_zip.push_archive_entry(sevenz_rust2::ArchiveEntry::new_file(name), Some(bytes))?;
        }
        let zip = zip.finish()?.into_inner();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        gzip.write_all(&zip)?;
        Ok(vec![gzip.finish()?, seven_zip.finish()?.into_inner(), zip])
    };
    make().expect("archives can be made in memory")
}

pub fn st_disk() -> atari_disk::Disk {
    atari_disk::Disk::parse(ST.files[0].1).expect("the rehearsal's disk is valid")
}

fn floppy(bytes: &[u8]) -> bool {
    let image = Kind::detect("", bytes).map(|kind| DiskImage { name: String::new(), kind, bytes: bytes.into() });
    image.as_ref().and_then(undercroft_drive::files_on).is_some_and(|files| read_all(&files))
}

/// Its first two cylinders, unpacked, as nine sectors a track.
fn msa_of(sectors: &[u8]) -> Vec<u8> {
    let tracks = sectors.chunks(9 * SECTOR_SIZE).take(4).flat_map(|track| [b"\x12\0", track].concat());
    b"\x0E\x0F\0\x09\0\x01\0\0\0\x01".iter().copied().chain(tracks).collect()
}

/// Two tracks are enough, and keep a case quick.
pub fn amiga_disk() -> amiga_disk::Disk {
    let (blank, mut disk) = (amiga_disk::Disk::blank(), amiga_disk::Disk::default());
    blank.tracks().take(1).for_each(|(index, track)| disk.set_track(index, track.clone()));
    let sector =
        amiga_disk::IbmSector { weak: vec![0x80; SECTOR_SIZE], ..amiga_disk::IbmSector::new(1, [0x68; SECTOR_SIZE]) };
    disk.set_track(1, amiga_disk::Track::ibm(0, 1, &[sector]));
    disk
}

fn amiga_image(samples: impl Into<Vec<Vec<u8>>>) -> Case {
    parser(samples, |bytes| amiga_disk::Disk::parse(&mend::amiga_image(bytes)).map(|disk| disk.sectors()).is_ok())
}

/// The damage goes to the blocks that are in use, which follow the root.
fn amigados() -> Case {
    const USED: std::ops::Range<usize> = 880 * SECTOR_SIZE..970 * SECTOR_SIZE;
    let files = Tree::from_files([("a/b/small", vec![1]), ("a/empty", Vec::new()), ("long", vec![2; 37_000])]);
    let mut image = amiga_dos::format(&files, &Layout::default()).expect("the files fit");
    let sample = image[USED].to_vec();
    Box::new(move |random| {
        let mut damaged = mutate(random, &sample);
        damaged.resize(USED.len(), 0);
        // One of a block's longs, which are mostly links, leads to another block.
        let link = random.usize(USED) / SECTOR_SIZE;
        damaged.as_chunks_mut().0[random.usize(..USED.len() / 4)] = (link as u32).to_be_bytes();
        mend::blocks(&mut damaged);
        image[USED].copy_from_slice(&damaged);
        // The old or the fast file system.
        image[3] = random.u8(..2);
        Volume::read(&image).is_ok_and(|volume| read_all(&volume.files()))
    })
}

fn ftl_modules() -> Case {
    let module = ftl::Module {
        data: [[7; 10], [0; 10], [9; 10]].concat(),
        relocations: vec![-4, -30],
        region_size: 64,
        jump_table_offset: 32,
        code: (0..=u8::MAX).collect(),
        exports: vec![0, 8],
        ..ftl::Module::default()
    };
    let samples = [false, true].map(|is_packed| ftl::Module { is_packed, ..module.clone() }.to_bytes());
    Box::new(move |random| {
        let (sample, damage) = (&samples[random.usize(..samples.len())], if random.bool() { mutate } else { shuffle });
        let bytes = damage(random, sample);
        ftl::Module::parse(&bytes).map(|module| module.code_for_table(&bytes, u32::MAX, 32)).is_ok()
    })
}

fn disc(image: &[u8], beside: &[(&str, &[u8])]) -> bool {
    let folder = Tree::from_files(beside.iter().copied().chain([("image", image)]));
    let Ok(Some(disc)) = Disc::open(&folder, "image") else { return false };
    let ends = disc.tracks().iter().flat_map(|track| [track.pregap, track.start, track.end - 1, track.end]);
    ends.chain([0, FIRST_FAD]).for_each(|fad| drop(disc.read(fad)));
    disc.files().as_ref().map(read_all);
    !disc.identity().is_empty()
}

fn symbols(name: &'static str, sample: impl Into<Vec<u8>>) -> Case {
    parser([sample.into()], move |bytes| Symbols::default().import(name, bytes, &Placing::default()).is_ok())
}

/// A title's modules and structures, and the user's labels.
fn symbol_data() -> Case {
    parser([PC.symbols, SATURN.symbols, LABELS].map(Vec::from), |bytes| {
        let mut symbols = Symbols::default();
        symbols.import("game.toml", bytes, &Placing::default()).is_ok() | symbols.read_labels(bytes).is_ok()
    })
}

fn hook_file(bytes: &[u8]) -> bool {
    Hooks::new(Isa::X86).add(&String::from_utf8_lossy(bytes), Path::new(""), &|_| None).is_ok()
}
