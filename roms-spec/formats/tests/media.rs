use std::fs;
use std::io::{Cursor, Write};

use undercroft_formats::{Collection, DosProgram, Geometry, Kind, Media, Node, PcFloppy, Prg, Tree, atari_boot_sum};
use zip::write::SimpleFileOptions;

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Where a zip's directory describes its last member.
fn last_record_in(zip: &[u8]) -> usize {
    zip.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap()
}

fn paths(tree: &Tree) -> Vec<String> {
    tree.walk().into_iter().map(|(path, _)| path).collect()
}

fn read(tree: &Tree, path: &str) -> Result<Vec<u8>, String> {
    let Some(Node::File(file)) = tree.find(path) else { panic!("no {path}") };
    file.contents().map(|bytes| bytes.to_vec()).map_err(|error| error.0)
}

fn unpack(archive: Vec<u8>) -> Result<Tree, String> {
    let Some(Node::File(file)) = Tree::from_files([("archive", archive)]).find("archive") else { panic!() };
    file.members().map(Option::unwrap_or_default).map_err(|error| error.0)
}

fn seven_zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    let entries = files.iter().map(|(name, _)| sevenz_rust2::ArchiveEntry::new_file(name)).collect();
    writer.push_archive_entries(entries, files.iter().map(|&(_, bytes)| bytes.into()).collect()).unwrap();
    writer.finish().unwrap().into_inner()
}

fn gzip_of(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

fn open(name: &str, bytes: &[u8]) -> Result<Media, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    Media::open(&folder.path().join(name)).map_err(|error| error.0)
}

/// 600 bytes: a header of 32 with one relocation, and the image.
fn exe() -> Vec<u8> {
    let words = [0x5A4Du16, 88, 2, 1, 2, 0x10, 0xFFFF, 5, 0x100, 0, 7, 3, 28, 0, 0x12, 1];
    words.into_iter().flat_map(u16::to_le_bytes).chain([0x90; 568]).collect()
}

/// 300 bytes of text, relocated at 2 and 260.
fn prg() -> Vec<u8> {
    let header = [300u32, 0, 16, 0, 0, 0].map(u32::to_be_bytes).concat();
    [&[0x60, 0x1A], &header[..], &[0, 0], &[1; 300], &[0, 0, 0, 2, 1, 4, 0]].concat()
}

/// A 720 KiB image whose root folder starts with that name.
fn floppy(start: &[u8], first_file: &[u8]) -> Vec<u8> {
    let mut image = vec![0; 1440 * 512];
    image[..start.len()].copy_from_slice(start);
    image[11..28].copy_from_slice(&[0, 2, 2, 1, 0, 2, 112, 0, 0xA0, 5, 0xF9, 3, 0, 9, 0, 2, 0]);
    image[7 * 512..][..first_file.len()].copy_from_slice(first_file);
    image
}

#[cfg(unix)]
#[test]
fn a_host_folder_has_only_plain_things_that_are_inside_it() {
    use std::os::unix::fs::symlink;
    let outer = tempfile::tempdir().unwrap();
    let mount = outer.path().join("mount");
    fs::create_dir_all(mount.join("sub")).unwrap();
    fs::write(outer.path().join("outside"), "outside").unwrap();
    fs::write(mount.join("sub/file"), "inside").unwrap();
    fs::write(mount.join("swapped"), "1234567").unwrap();
    for (target, link) in [("../outside", "out"), ("..", "up"), ("..", "sub/loop"), ("sub/file", "in"), ("no", "dead")]
    {
        symlink(target, mount.join(link)).unwrap();
    }
    let _socket = std::os::unix::net::UnixListener::bind(mount.join("socket")).unwrap();
    let tree = Tree::host(&mount).unwrap();
    assert_eq!(paths(&tree), ["in", "sub", "swapped", "sub/file"]);
    assert_eq!(read(&tree, "IN").unwrap(), b"inside");
    fs::remove_file(mount.join("swapped")).unwrap();
    symlink("../outside", mount.join("swapped")).unwrap();
    assert!(read(&tree, "swapped").unwrap_err().contains("outside the mounted folder"));
}

#[test]
fn a_host_folder_is_read_when_first_asked_and_never_again() {
    let folder = tempfile::tempdir().unwrap();
    let tree = Tree::host(folder.path()).unwrap();
    fs::write(folder.path().join("late"), "one").unwrap();
    assert_eq!(read(&tree, "late").unwrap(), b"one");
    fs::write(folder.path().join("late"), "two").unwrap();
    assert_eq!(read(&tree, "late").unwrap(), b"one");
}

#[test]
fn a_zip_keeps_every_member_inside() {
    let zip = zip_of(&[("../../up", b"1"), ("/root", b"2"), ("dos\\style", b"3"), ("__MACOSX/._up", b"")]);
    let tree = unpack(zip).unwrap();
    assert_eq!(paths(&tree), ["dos", "root", "up", "dos/style"]);
    assert_eq!(read(&tree, "DOS/Style").unwrap(), b"3");
}

#[test]
fn a_zip_member_cannot_outgrow_its_stated_size_or_the_limit() {
    for (stated, cause) in [(10u32, "bomb: "), (1 << 30, "limit of 256 MiB")] {
        let mut zip = zip_of(&[("bomb", &[0; 100_000])]);
        let directory = last_record_in(&zip);
        zip[directory + 24..][..4].copy_from_slice(&stated.to_le_bytes());
        let error = read(&unpack(zip).unwrap(), "bomb").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

/// A zip of one member, whose packed bytes and method are given.
fn zip_packed(name: &str, plain: &[u8], method: u8, packed: &[u8]) -> Vec<u8> {
    let mut crc = flate2::Crc::new();
    crc.update(plain);
    let sizes = [crc.sum(), packed.len() as u32, plain.len() as u32, name.len() as u32].map(u32::to_le_bytes).concat();
    let common = [&[10, 0, 0, 0, method, 0, 0, 0, 0x21, 0], &sizes[..]].concat();
    let local = [b"PK\x03\x04", &common[..], name.as_bytes(), packed].concat();
    let central = [b"PK\x01\x02\x0A\0", &common[..], &[0; 14], name.as_bytes()].concat();
    let places = [central.len() as u32, local.len() as u32].map(u32::to_le_bytes).concat();
    [&local[..], &central, b"PK\x05\x06\0\0\0\0\x01\0\x01\0", &places, &[0; 2]].concat()
}

#[test]
fn the_methods_of_pkzip_1_unpack() {
    let nine_bits = |codes: &[u128]| codes.iter().rev().fold(0, |all, code| all << 9 | code).to_le_bytes();
    // Two trees of 64 six-bit codes; `a` and `b`; then a match at distance 2, of length 2.
    let imploded = [&[3, 0xF5, 0xF5, 0xF5, 0xF5].repeat(2)[..], &nine_bits(&[0xC3, 0xC5, 0x7_FF82])].concat();
    for (method, packed) in [(1, &nine_bits(&[0x61, 0x62, 257])[..]), (6, &imploded)] {
        let tree = unpack(zip_packed("old", b"abab", method, packed)).unwrap();
        assert_eq!(read(&tree, "old").unwrap(), b"abab", "method {method}");
    }
}

#[test]
fn a_member_that_the_library_would_hold_whole_has_a_limit() {
    let mut zip = zip_packed("old", b"", 1, b"ab");
    let directory = last_record_in(&zip);
    zip[directory + 24..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert!(read(&unpack(zip).unwrap(), "old").unwrap_err().contains("neither stored nor deflated"));
}

#[test]
fn a_disk_that_cannot_be_unpacked_is_reported() {
    let mut zip = zip_of(&[("1.img", &[0; 368_640]), ("2.img", &[0; 368_640])]);
    let directory = last_record_in(&zip);
    zip[directory + 16] ^= 1;
    let found = Collection::of(&unpack(zip).unwrap());
    assert!(
        found.disks.len() == 1 && found.problems[0].0.starts_with("2.img: Invalid checksum"),
        "{:?}",
        found.problems
    );
}

#[test]
fn nesting_and_expansion_have_limits() {
    let nested = |depth| (1..depth).fold(zip_of(&[("a.exe", &exe())]), |inner, _| zip_of(&[("in", &inner)]));
    assert_eq!(Collection::of(&unpack(nested(8)).unwrap()).programs.len(), 1);
    assert!(Collection::of(&unpack(nested(9)).unwrap()).problems[0].0.contains("nested more than 8 deep"));

    let mut huge = zip_of(&[("disc", &b"SEGA SEGASATURN ".repeat(999))]);
    let directory = last_record_in(&huge);
    huge[directory + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_eq!(Collection::of(&unpack(huge).unwrap()).problems[0].0, "disc: larger than the limit of 2048 MiB");
}

#[test]
fn a_path_goes_on_into_archives() {
    let folder = tempfile::tempdir().unwrap();
    let inner = zip_of(&[("Game/A.exe", &exe()), ("Game/data", b"beside")]);
    fs::write(folder.path().join("all"), seven_zip_of(&[("first", b"1"), ("x/in.zip", &inner)])).unwrap();
    let open = |path: &str| Media::open(&folder.path().join(path));
    let Ok(Media::Program { folder, name, .. }) = open("all/X/in.zip/game/a.EXE") else { panic!() };
    assert_eq!((name.as_str(), read(&folder, "data").unwrap()), ("A.exe", b"beside".into()));
    assert!(open("all/x/out.zip").unwrap_err().0.ends_with("x has no out.zip"));
}

#[test]
fn executables_parse() {
    let bytes = exe();
    let Ok(DosProgram::Mz(mz)) = DosProgram::parse(&bytes) else { panic!() };
    assert_eq!((mz.image.len(), mz.image_paragraphs, mz.cs, mz.ip, mz.ss, mz.sp), (568, 62, 3, 7, 5, 0x100));
    assert_eq!(mz.relocations, [(1, 0x12)]);
    let mut expected = vec![1; 300];
    (expected[4], expected[262]) = (0x11, 0x11);
    assert_eq!(Prg::parse(&prg()).unwrap().relocated(0x1000), expected);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    for (name, bytes, cause) in [
        ("cut.exe", &exe()[..584], "truncated: the EXE's program needs 600 bytes and the file has 584"),
        ("cut.exe", &exe()[..10], "truncated: the EXE header"),
        ("cut.prg", &prg()[..100], "truncated: the PRG's program"),
        ("cut.zip", &zip_of(&[("a", b"a")])[..40], "truncated zip"),
        ("cut.7z", &seven_zip_of(&[("a", b"a")])[..40], "truncated 7z"),
        ("cut.gz", &gzip_of(&exe())[..30], "truncated"),
        ("game.zip", b"Rar!\x1A\x07\0", "RAR archives are not supported"),
        ("game.adf", b"DMS! PRO", "DMS archives are not supported"),
        ("many", b"\0\0\x03\xF3\0\0\0\0\0\0\0\0\0\0\0\0\xFF\xFF\xFF\xFF", "more than 65536 hunks"),
        ("big.com", &[0; 70_000], "too large for a COM file"),
        ("empty.com", b"", "empty"),
        ("notes.exe", b"some text", "not a program"),
    ] {
        let error = open(name, bytes).unwrap_err();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn content_decides_the_kind() {
    let mut bootable = floppy(&[0x60, 0x1A], b"");
    let sum = atari_boot_sum(&bootable[..512]);
    bootable[510..512].copy_from_slice(&sum.wrapping_neg().to_be_bytes());
    for (name, bytes, kind) in [
        ("game.com", exe(), Kind::Mz),
        ("game.exe", prg(), Kind::Prg),
        ("GAME.Com", vec![0xC3], Kind::Com),
        ("go.bat", b"echo".to_vec(), Kind::Batch),
        ("disk.st", floppy(&[0xEB, 0x3C, 0x90], b""), Kind::PcFloppy),
        ("disk.img", floppy(&[0xEB, 0x3C, 0x90], b"GAME    PRG"), Kind::St),
        ("disk.st", floppy(&[], b"GAME    EXE"), Kind::PcFloppy),
        ("disk.img", bootable, Kind::St),
        ("data", vec![7; 1600 * 512], Kind::St),
        ("dos 1", [&[0; 512][..], &[0xFD, 0xFF, 0xFF], &vec![0; 719 * 512 - 3]].concat(), Kind::PcFloppy),
        ("boot.bin", [&[0; 510][..], &[0x55, 0xAA]].concat(), Kind::PcFloppy),
    ] {
        assert_eq!(Kind::detect(name, &bytes), Some(kind), "{name}");
    }
}

#[test]
fn a_collection_is_searched_by_content_through_every_archive() {
    let disk = floppy(&[], b"");
    let inner = seven_zip_of(&[("notes", b"text"), ("deep/c.gz", &gzip_of(&disk)), ("tool", &exe())]);
    let all = zip_of(&[("b.dat", &disk), ("a.dat", &disk), ("more.txt", &inner), ("._a.com", b"fork")]);
    let Ok(Media::Folder(tree)) = open("disks", &gzip_of(&all)) else { panic!() };
    let found = Collection::of(&tree);
    assert_eq!(
        found.disks.iter().map(|disk| &disk.name).collect::<Vec<_>>(),
        ["a.dat", "b.dat", "more.txt/deep/c.gz/c"]
    );
    assert!(found.disks.iter().all(|found| *found.bytes == disk) && found.problems.is_empty());
    assert_eq!(found.programs.iter().map(|(path, _)| path).collect::<Vec<_>>(), ["more.txt"]);
}

#[test]
fn a_floppy_s_geometry_comes_from_its_size_and_boot_sector() {
    let geometry = |mut image: Vec<u8>, sectors: usize, extra: usize| {
        image.resize(sectors * 512 + extra, 0);
        let Geometry { cylinders, heads, sectors } = PcFloppy::parse(image.into()).unwrap().geometry;
        (cylinders, heads, sectors)
    };
    assert_eq!(geometry(floppy(&[], b""), 100, 0), (80, 2, 9));
    assert_eq!(geometry(floppy(&[], b""), 82 * 18, 7), (82, 2, 9));
    assert_eq!(geometry(floppy(&[], b""), 2880, 0), (80, 2, 18));
    assert_eq!(geometry(Vec::new(), 320, 0), (40, 1, 8));
    assert_eq!(geometry(Vec::new(), 1, 0), (40, 2, 9));
}

#[test]
fn mangled_files_are_parsed_or_refused() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut accepted = 0;
    for original in [exe(), prg(), zip_of(&[("a/b", &exe())]), floppy(&[], b"")[..4096].to_vec()] {
        for _ in 0..500 {
            let mut bytes = original.clone();
            for area in [32, bytes.len()] {
                bytes[random.usize(..area)] = random.u8(..);
            }
            bytes.truncate(random.usize(..4 * bytes.len()));
            accepted += usize::from(Kind::detect("", &bytes).is_some());
            drop((DosProgram::parse(&bytes), Prg::parse(&bytes).map(|prg| prg.relocated(u32::MAX))));
            drop(PcFloppy::parse(bytes.clone().into()));
            for (_, node) in unpack(bytes).iter().flat_map(Tree::walk) {
                if let Node::File(file) = node {
                    drop(file.contents());
                }
            }
        }
    }
    assert!(accepted > 1000, "{accepted}");
}
