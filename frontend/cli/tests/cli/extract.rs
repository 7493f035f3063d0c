use std::fs;

use undercroft_formats::{Tree, amiga_dos};

use crate::packing::{seven_zip, zip};
use crate::{Bench, formats, guests, media};

const SECTOR: usize = 2048;
/// Of the one file on `formats::saturn_disc`.
const RECORD: usize = 18 * SECTOR + 2 * 34;

#[test]
fn the_files_of_archives_floppies_and_discs_come_out() {
    let bench = Bench::new();
    bench.write("game.7z", seven_zip(&[("in.zip", &zip(&[("Game/A.COM", guests::KEYS), ("Game/data", b"0")]))]));
    bench.tool("extract game.7z -o files").ok();
    assert_eq!((bench.read("files/Game/A.COM"), bench.text("files/Game/data")), (guests::KEYS.into(), "0".into()));

    let [one, two] = [b"1", b"2"].map(|text| media::floppy(&[("SUB/WHICH", text)]));
    bench.write("disks.zip", zip(&[("a", &one), ("b", &two)]));
    bench.tool("extract disks.zip -o disks").says(0, "disk2/ is b");
    assert_eq!(bench.text("disks/disk1/SUB/WHICH") + &bench.text("disks/disk2/SUB/WHICH"), "12");

    let iso = undercroft_guests::SATURN.files[0].1;
    bench.write("disc", iso);
    bench.tool("extract disc -o disc.files").ok();
    let program = bench.read("disc.files/DUNGEON.BIN");
    assert!(program.len() > 2048 && (0..iso.len()).step_by(2048).any(|at| iso[at..].starts_with(&program)));

    bench.write("bare.img", [0; 368_640]);
    bench.tool("extract bare.img -o none").says(2, "no file system");
}

#[test]
fn the_games_formats_are_decoded_and_damage_is_named() {
    let bench = Bench::new();
    undercroft_guests::PC.files.iter().for_each(|(name, bytes)| _ = bench.write(&format!("lantern/{name}"), bytes));
    bench.tool("extract lantern/SHEETS/SHEET0.PL5 -o one --decode").ok();
    assert!(bench.read("one/SHEET0.PL5.decoded/sheet.png").starts_with(b"\x89PNG"));
    bench.write("lantern/SHEETS/SHEET1.PL5", "short");
    bench.tool("extract lantern/SHEETS -o all --decode").says(2, "SHEET1.PL5: damaged PL5 sheet");
    assert!(bench.path("all/SHEET4.PL5.decoded/sheet.png").exists());
    bench.write("lantern/SHEETS/SHEET1.PL5", vec![0; (4 << 20) + 1]);
    bench.tool("extract lantern/SHEETS -o large --decode").says(2, "SHEET1.PL5: the limit for decoding is 4 MiB");
}

#[test]
fn an_interleaved_file_comes_out_without_its_gaps() {
    let (bench, mut disc) = (Bench::new(), formats::saturn_disc());
    disc.truncate(19 * SECTOR);
    disc.extend((0..7).flat_map(|number| [number; SECTOR]));
    // Five sectors, in units of two with gaps of one.
    disc[RECORD + 10..][..4].copy_from_slice(&(5 * SECTOR as u32).to_le_bytes());
    disc[RECORD + 26..][..2].copy_from_slice(&[2, 1]);
    bench.write("disc.iso", disc);
    bench.tool("extract disc.iso -o out").ok();
    assert!(bench.read("out/A") == [0, 1, 3, 4, 6].map(|number| [number; SECTOR]).concat());
}

#[test]
fn a_folder_that_a_cut_image_lacks_is_named_and_the_rest_come_out() {
    let (bench, mut disc) = (Bench::new(), formats::saturn_disc());
    disc.copy_within(RECORD..RECORD + 34, RECORD + 34);
    // The copy becomes the folder B, in sector 99.
    [(2, 99), (25, 2), (33, b'B')].into_iter().for_each(|(offset, byte)| disc[RECORD + 34 + offset] = byte);
    bench.write("disc.iso", disc);
    bench.tool("extract disc.iso -o out").says(2, "./B/: the disc image ends before sector 249");
    assert_eq!(bench.read("out/A").len(), SECTOR);
}

#[test]
fn a_floppy_s_damaged_folder_is_named_and_the_rest_come_out() {
    let (bench, files) = (Bench::new(), [("LOST/INNER", &b"1"[..]), ("KEPT", b"2")]);
    let place = |image: &[u8], name: &[u8]| image.windows(name.len()).position(|bytes| bytes == name).unwrap();
    let mut fat = media::floppy(&files);
    let first_cluster = place(&fat, b"LOST ") + 26;
    fat[first_cluster + 1] = 0x0E;
    let mut adf = amiga_dos::format(&Tree::from_files(files), &amiga_dos::Layout::default()).unwrap();
    let name = place(&adf, b"\x04LOST");
    adf[name] ^= 1;
    for (image, bytes, cause) in [("a.img", fat, "LOST: "), ("a.adf", adf, "header is damaged")] {
        bench.write(image, bytes);
        bench.tool(&format!("extract {image} -o {image}.out")).says(2, cause);
        assert_eq!(bench.text(&format!("{image}.out/KEPT")), "2");
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_outside_the_output_or_over_a_file() {
    let bench = Bench::new();
    let names = ["../up", "..\\back", "/root", "link/through", "linked", "mine", "new"];
    bench.write("odd.zip", zip(&names.map(|name| (name, &b"theirs"[..]))));
    bench.write("place/out/mine", "mine");
    bench.write("place/outside/file", "outside");
    std::os::unix::fs::symlink("../outside", bench.path("place/out/link")).unwrap();
    std::os::unix::fs::symlink("../outside/file", bench.path("place/out/linked")).unwrap();
    bench.tool("extract odd.zip -o place/out").says(2, "mine: something else of that name is there");
    let count = |folder| fs::read_dir(bench.path(folder)).unwrap().count();
    assert_eq!([count("place"), count("place/outside"), count("place/out")], [2, 1, 7]);
    let texts = ["outside/file", "out/mine", "out/up", "out/new"].map(|name| bench.text(&format!("place/{name}")));
    assert_eq!(texts, ["outside", "mine", "theirs", "theirs"]);
    for _ in 0..2 {
        bench.tool("extract odd.zip -o twice").ok();
    }
}
