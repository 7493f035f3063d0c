use std::fs;

use crate::packing::{seven_zip, zip};
use crate::{Bench, guests, media};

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
