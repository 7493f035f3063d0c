//! One file of each stored format and version, which must always open.

use undercroft_formats::amiga_disk::ADF_BYTES;
use undercroft_formats::amiga_dos::seal_boot_block;

use crate::{Bench, fixture, media};

/// Cconin, and Pterm with the key.
const ST_KEY: &[u8] = b"\x60\x1A\0\0\0\x0E\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xFF\xFF\
    \x3F\x3C\x00\x01\x4E\x41\x3F\x00\x3F\x3C\x00\x4C\x4E\x41";

fn with_fixture(line: &str, name: &str) -> String {
    format!("{line} `{}`", fixture(name).display())
}

#[test]
fn a_recording_of_format_1_plays() {
    assert_eq!(Bench::new().run(&with_fixture("run game/KEYS.COM --input", "format-1.recording")).ok(), "Old é");
}

#[test]
fn a_state_of_format_1_opens() {
    assert_eq!(
        Bench::new().run_with(&with_fixture("run game/KEYS.COM --load-state", "format-1.state"), "new.").ok(),
        "new"
    );
}

#[test]
fn an_st_state_of_format_1_opens() {
    let bench = Bench::new();
    bench.write("KEY.PRG", ST_KEY);
    let outcome = bench.run_with(&with_fixture("run KEY.PRG --report out.json --load-state", "format-1-st.state"), "n");
    assert_eq!((outcome.ok(), &bench.json("out.json")["guest_exit"]), ("n".into(), &b'n'.into()));
}

/// A disc whose one file turns the screen red and counts in R3.
pub fn saturn_disc() -> Vec<u8> {
    const SECTOR: usize = 2048;
    const LOAD_ADDRESS: &[u8] = b"\x06\x01\0\0";
    // TVMD = $8100; the back colour's table is at 0, and holds $001F.
    const PROGRAM: &[u8] = b"\xD1\x05\xE0\x81\x40\x18\x21\x01\xD1\x04\xE0\x00\x21\x02\xD1\x04\xE0\x1F\x21\x01\
        \xAF\xFE\x73\x01\x25\xF8\x00\x00\x25\xF8\x00\xAC\x25\xE0\x00\x00";
    let record = |sector: u8, flags: u8, name: u8| {
        [
            &[34, 0, sector, 0, 0, 0, 0, 0, 0, sector, 0, 8, 0, 0, 0, 0, 8][..],
            &[0; 8],
            &[flags, 0, 0, 1, 0, 0, 1, 1, name],
        ]
        .concat()
    };
    let root = [record(18, 2, 0), record(18, 2, 1), record(19, 0, b'A')].concat();
    let mut image = vec![0; 20 * SECTOR];
    for (offset, bytes) in [
        (0, &b"SEGA SEGASATURN "[..]),
        (0x40, b"J"),
        (0xE2, b"\x10"),
        (0xF0, LOAD_ADDRESS),
        (0xE00, b"\xD0\x01\x40\x2B\0\x09\0\x09"),
        (0xE08, LOAD_ADDRESS),
        (16 * SECTOR, b"\x01CD001\x01"),
        (16 * SECTOR + 156, &root[..34]),
        (18 * SECTOR, &root),
        (19 * SECTOR, PROGRAM),
    ] {
        image[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    image
}

#[test]
fn a_saturn_state_of_format_1_opens() {
    let bench = Bench::new();
    bench.write("red.iso", saturn_disc());
    let report = bench
        .report(&with_fixture("run red.iso --frames 2 --screenshot red.ppm --load-state", "format-1-saturn.state"));
    assert!(report["frames"] == 102 && bench.read("red.ppm").ends_with(b"\xF8\0\0"));
}

/// A disk whose boot block shows an interlaced screen, red in one field and blue in the other. A click makes it send
/// `y` to the serial port.
fn amiga_disk() -> Vec<u8> {
    const CODE: &[u8] = b"\x4D\xF9\0\xDF\xF0\0\x3D\x7C\x7F\xFF\0\x96\x3D\x7C\x02\x04\x01\0\
        \x70\x0F\x4A\x6E\0\x04\x6A\x02\xE1\x48\x3D\x40\x01\x80\
        \x08\x39\0\x06\0\xBF\xE0\x01\x66\xE8\x3D\x7C\x01\x79\0\x30\x60\xFE";
    let mut image = vec![0; ADF_BYTES];
    image[..3].copy_from_slice(b"DOS");
    image[12..][..CODE.len()].copy_from_slice(CODE);
    seal_boot_block(&mut image);
    image
}

#[test]
fn an_amiga_state_of_format_1_opens() {
    let bench = Bench::new();
    bench.write("lace.adf", amiga_disk());
    bench.write("click.txt", "click\nstop");
    let line = "run lace.adf --firmware builtin --input click.txt --load-state";
    assert_eq!(bench.run(&with_fixture(line, "format-1-amiga.state")).ok(), "y");
}

#[test]
fn an_interlaced_picture_has_both_fields_however_the_run_is_drawn_and_ended() {
    let bench = Bench::new();
    bench.write("lace.adf", amiga_disk());
    bench.write("wait.txt", "at frame 100 stop");
    for options in ["--frames 100 --render all", "--frames 100", "--input wait.txt"] {
        bench.run(&format!("run lace.adf --firmware builtin --screenshot lace.ppm {options}")).ok();
        let picture = bench.read("lace.ppm");
        let has = |colour: &[u8; 3]| picture.as_rchunks().1.contains(colour);
        assert!(has(b"\xFF\0\0") && has(b"\0\0\xFF"), "{options}");
    }
}

#[test]
fn a_recording_from_other_built_in_firmware_plays_with_a_note() {
    let bench = Bench::new();
    bench.write("keys.txt", "type 'ab.'");
    let hash = bench.report("run game/KEYS.COM --input keys.txt --record new.txt")["firmware_hash"].clone();
    bench.write("old.txt", bench.text("new.txt").replace(hash.as_str().unwrap(), &"0".repeat(64)));
    assert_eq!(bench.run("run game/KEYS.COM --input new.txt").stderr, "");
    assert_eq!(bench.run("run game/KEYS.COM --input old.txt").says(0, "may diverge").ok(), "ab");
}

#[test]
fn an_overlay_of_format_1_opens() {
    let line = with_fixture("run game --saves saves --exec `TYPE SLOT.TXT` --restore", "format-1.overlay");
    assert_eq!(Bench::new().run(&line).ok(), "old save\n");
}

#[test]
fn overlays_of_format_1_open_for_each_kind_of_disk_and_for_backup_memory() {
    let bench = Bench::new();
    for (machine, image, exported) in [
        ("pc", media::floppy(&[("GAME.COM", b"\xC3")]), "disk1.img"),
        ("st", media::floppy(&[("GAME.PRG", ST_KEY)]), "disk1.st"),
        ("amiga", amiga_disk(), "disk1.adf"),
        ("saturn", saturn_disc(), "backup.bkr"),
    ] {
        bench.write(machine, image);
        let line = format!("saves export {machine} --saves saves -o out --from");
        bench.tool(&with_fixture(&line, &format!("format-1-{machine}.overlay"))).ok();
        assert!(bench.read(&format!("out/{exported}"))[20_000..].starts_with(b"old save"), "{machine}");
    }
}

/// A routine's first calls are checked, unless the state says that they have been.
#[test]
fn a_hook_file_and_a_state_with_fast_hooks_of_format_1_open() {
    let bench = Bench::new();
    // At each timer tick, calls a routine that copies 16 bytes.
    bench.write("MOVER.COM", b"\xBE\0\x01\xBF\0\x10\xB9\x10\0\xE8\x03\0\xF4\xEB\xF1\xFC\xF3\xA4\xC3");
    let line = with_fixture("run MOVER.COM --frames 20 --hooks fast --hook-file", "format-1.hooks");
    let report = bench.report(&with_fixture(&format!("{line} --load-state"), "format-1-hooked.state"));
    assert!(report["hooks"][0]["replaced"] == 6 && report["hooks"][0]["checked"] == 0, "{}", report["hooks"]);
}
