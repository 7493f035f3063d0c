use undercroft_drive::{Attributes, Drive, FatVolume, FloppyDisk, Path, SectorDevice, Stamp};
use undercroft_formats::PcFloppy;

use crate::packing::zip;
use crate::{Bench, guests};

const CHD: &[u8] = include_bytes!("../../../../tests/fuzz/samples/packed.chd");

/// 360 KiB.
pub fn floppy(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut image = vec![0; 720 * 512];
    image[..28].copy_from_slice(b"\xEB\xFE\x90TESTDISK\0\x02\x02\x01\0\x02\x70\0\xD0\x02\xFD\x02\0\x09\0\x02\0");
    for fat in [512, 3 * 512] {
        image[fat..][..3].copy_from_slice(b"\xFD\xFF\xFF");
    }
    let mut disk = FloppyDisk::new(PcFloppy::parse(image.clone().into()).unwrap());
    let mut volume = FatVolume::mount(&mut disk).unwrap();
    for (name, bytes) in files {
        let resolve = |path: &str| Path::default().resolve(path.replace('/', "\\").as_bytes()).unwrap();
        for (end, _) in name.match_indices('/') {
            volume.make_folder(&resolve(&name[..end]), Stamp::FIXED).ok();
        }
        let path = resolve(name);
        volume.create(&path, Attributes::ARCHIVE, Stamp::FIXED).unwrap();
        volume.write(&path, 0, bytes).unwrap();
    }
    disk.read(0, &mut image).unwrap();
    image
}

#[test]
fn the_only_sensible_program_starts_and_otherwise_the_shell() {
    let bench = Bench::new();
    let files = [("A game/SETUP.COM", guests::KEYS), ("A game/Long name.com", guests::EXIT7), ("README", b"hello")];
    bench.write("game.zip", zip(&[&files[..], &[("__MACOSX/A game/._SETUP.COM", b"junk")]].concat()));
    files.iter().for_each(|(name, bytes)| _ = bench.write(&format!("loose/{name}"), bytes));
    bench.write("disk.img", floppy(&[("INSTALL.COM", guests::KEYS), ("GAME.COM", guests::EXIT7)]));
    for media in ["game.zip", "loose", "`loose/A game/Long name.com`", "disk.img"] {
        assert_eq!(bench.report(&format!("run {media}"))["guest_exit"], 7, "{media}");
    }
    assert_eq!(bench.run("run game.zip --exec `TYPE README`").ok(), "hello");
    let session = bench.run_with("run game", "DIR\n").ok();
    assert!(session.contains("C:\\>") && session.contains("CHATTER"), "{session}");
}

#[test]
fn a_known_title_starts_by_its_data_and_is_identified() {
    let bench = Bench::new();
    // Our own files under Captive's names.
    let files: [(_, &[u8]); 2] = [("CAPPO.EXE", guests::EXIT7), ("CAPTIVE.BAT", b"@ECHO argument %1\r\n")];
    bench.write("title.zip", zip(&[("dos/captive/cappo.exe", files[0].1), ("dos/captive/captive.bat", files[1].1)]));
    bench.write("title.img", floppy(&files));
    for media in ["title.zip", "title.img"] {
        assert_eq!(bench.run(&format!("run {media} --report report.json")).ok(), "argument 1\n");
        assert_eq!(bench.json("report.json")["title"], "Captive");
    }
    let identify = |arguments: &str| bench.tool(&format!("identify {arguments}"));
    let text = identify("title.zip game/KEYS.COM").ok();
    assert!(
        ["Captive (unknown edition", "missing: INTRO.EXE", "DOS COM program"].iter().all(|part| text.contains(part))
    );
    let json: serde_json::Value =
        serde_json::from_str(&identify("--json title.img gone").says(2, "gone").stdout).unwrap();
    assert_eq!((&json[0]["machine"], &json[0]["title"]["id"]), (&"pc".into(), &"captive".into()));
}

#[test]
fn a_boot_disk_boots() {
    let bench = Bench::new();
    let mut sector = guests::KEYS.to_vec();
    sector.resize(510, 0);
    bench.write("boot.img", [&sector[..], b"\x55\xAA"].concat());
    assert_eq!(bench.run_with("run boot.img --frames 30", "booted").ok(), "booted");
}

#[test]
fn disks_are_swapped_and_their_saves_follow_them_in_any_order() {
    let bench = Bench::new();
    let images = [("one.img", b"1"), ("two.img", b"2")].map(|(name, text)| (name, floppy(&[("WHICH", text)])));
    images.iter().for_each(|(name, image)| _ = bench.write(name, image));
    let at_prompt = |disks: &str, lines: &[&str]| {
        let typed = |line: &&str| match line.starts_with("insert") {
            true => format!("{line}\n"),
            false => format!("console \"{line}\\n\"\nwait 60 frames\n"),
        };
        bench.write("swap.txt", lines.iter().map(typed).collect::<String>());
        bench.run(&format!("run {disks} --saves saves --input swap.txt")).ok()
    };
    at_prompt("one.img two.img", &["insert disk 2", "ECHO second>>WHICH", "insert disk 3", "ECHO blank>WHICH"]);
    assert!(at_prompt("two.img one.img", &["TYPE WHICH"]).contains("2second"));
    assert!(at_prompt("one.img --set drive-b=blank", &["TYPE B:WHICH", "ECHO first>>WHICH"]).contains("\nblank"));
    assert!(at_prompt("one.img two.img", &["insert disk 2 in B", "TYPE B:WHICH"]).contains("2second"));
    assert!(images.iter().all(|(name, image)| bench.read(name) == *image));
}

#[test]
fn a_floppy_image_that_is_cut_short_is_reported() {
    let bench = Bench::new();
    let image = floppy(&[("WHICH", b"1")]);
    bench.write("whole.img", &image);
    bench.write("cut.img", &image[..20 * 512]);
    assert_eq!(bench.run("run whole.img --exec `TYPE WHICH`").stderr, "");
    assert_eq!(bench.run("run cut.img --exec `TYPE WHICH`").says(0, "cut.img may be truncated").ok(), "1");
}

#[test]
fn bad_usage_names_its_cause() {
    let bench = Bench::new();
    bench.write("game/CUT.EXE", b"MZ\x00\x00\x09\x00\x00\x00\x02\x00\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x1C\0\0\0\0\0\0\0");
    for (line, message) in [
        ("run gone.zip", "gone.zip"),
        ("run game/CUT.EXE", "truncated"),
        ("run game --exec NOTHING", "NOTHING"),
        ("run game/KEYS.COM game/PAINT.COM", "only disk images"),
        ("run game/KEYS.COM --machine st", "is for the pc"),
        ("run game/KEYS.COM --set load-segmnt=800", "did you mean `load-segment`?"),
        ("run game/KEYS.COM --set load-segment=zz", "hexadecimal"),
        ("run game/KEYS.COM --cpu-mhz 0", "from 1 to"),
        ("run game/KEYS.COM --firmware game/KEYS.COM", "built-in BIOS"),
        ("demo spectrum", "possible values"),
    ] {
        bench.run(line).says(2, message);
    }
}

#[test]
fn a_zip_may_be_larger_than_any_file_that_is_read_whole() {
    use std::io::Write;
    let bench = Bench::new();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(bench.path("large.zip")).unwrap());
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("VIDEO.AVI", stored).unwrap();
    (0..257).for_each(|_| zip.write_all(&vec![0; 1 << 20]).unwrap());
    zip.start_file("KEYS.COM", stored).unwrap();
    zip.write_all(crate::guests::KEYS).unwrap();
    zip.finish().unwrap();
    assert_eq!(bench.run_with("run large.zip", "ran.").ok(), "ran");
    bench.run("run large.zip/VIDEO.AVI").says(2, "larger than the limit of 256 MiB");
}

#[test]
fn disks_are_in_the_order_that_people_number_them() {
    let bench = Bench::new();
    let disks = ["Disk10.img", "disk2.img", "DISK1.img"].map(|name| (name, floppy(&[("X.COM", name.as_bytes())])));
    bench.write("set.zip", zip(&disks.each_ref().map(|(name, image)| (*name, &image[..]))));
    let found: serde_json::Value = serde_json::from_str(&bench.tool("identify --json set.zip").ok()).unwrap();
    let names: Vec<_> = found[0]["contents"].as_array().unwrap().iter().map(|disk| &disk["name"]).collect();
    assert_eq!(names, ["DISK1.img", "disk2.img", "Disk10.img"]);
}

#[test]
fn a_title_s_other_folders_are_offered() {
    let bench = Bench::new();
    for folder in ["a", "b"] {
        bench.write(&format!("all/{folder}/CAPPO.EXE"), guests::EXIT7);
        bench.write(&format!("all/{folder}/CAPTIVE.BAT"), "@ECHO off\r\n");
    }
    bench.run("run all").says(0, "to run another, name it: all/b");
}

#[test]
fn a_chd_that_claims_a_huge_map_is_refused() {
    let (bench, mut chd) = (Bench::new(), CHD.to_vec());
    let map = u64::from_be_bytes(chd[40..48].try_into().unwrap());
    chd[map as usize] = 0xFF;
    bench.write("disc.chd", chd);
    bench.run("run disc.chd").says(2, "its map is too large");
}

#[test]
fn damage_that_panics_a_decoder_gives_only_our_message() {
    const FIRST_HUNK_PACKED_LENGTH: usize = 0x147;
    let (bench, mut chd) = (Bench::new(), CHD.to_vec());
    chd[FIRST_HUNK_PACKED_LENGTH] = 0xFF;
    bench.write("disc.chd", chd);
    let stderr = bench.run("run disc.chd").says(2, "damaged or truncated CHD").stderr;
    assert!(stderr.lines().all(|line| line.starts_with("undercroft: ")), "{stderr}");
}
