use std::fs;
use std::path::PathBuf;

use crate::{Bench, Outcome, eventually, guests, hashes, media};

const SHOW: &str = "run game --saves saves --exec `TYPE SLOT.TXT`";

fn save(bench: &Bench, text: &str, options: &str) {
    bench.run(&format!("run game --saves saves --exec `ECHO {text}>SLOT.TXT` {options}")).ok();
}

pub fn overlay(bench: &Bench) -> Option<PathBuf> {
    let places = fs::read_dir(bench.path("saves")).ok()?;
    places.map(|place| place.unwrap().path().join("current.overlay")).find(|path| path.exists())
}

#[test]
fn saves_follow_the_game_and_leave_its_folder_alone() {
    let bench = Bench::new();
    save(&bench, "first", "");
    assert_eq!(fs::read_dir(bench.path("game")).unwrap().count(), guests::ALL.len());
    assert!(!bench.run("run game --exec `TYPE SLOT.TXT`").stdout.contains("first"));
    fs::rename(bench.path("game"), bench.path("moved")).unwrap();
    bench.write("moved/PATCH.COM", [0xC3; 500]);
    assert_eq!(bench.run(&SHOW.replace("game", "moved")).ok(), "first\n");
    bench.write("other/OTHER.COM", [0xC3]);
    assert!(!bench.run(&SHOW.replace("game", "other")).stdout.contains("first"));
}

#[test]
fn a_program_that_an_earlier_run_installed_can_be_started() {
    let bench = Bench::new();
    bench.run("run game --saves saves --exec `COPY PAINT.COM NEW.COM`").ok();
    bench.run("run game --saves saves --exec NEW --frames 3 --save-state new.state").ok();
    assert_eq!(bench.report("run game --load-state new.state --frames 3")["frames"], 6);
}

#[test]
fn a_write_is_stored_while_the_run_goes_on_and_a_second_run_is_kept_out() {
    let bench = Bench::new();
    bench.write("game/GO.BAT", "@ECHO early>SLOT.TXT\r\n@PAINT\r\n");
    let mut child = bench.headless("run game/GO.BAT --saves saves").spawn().unwrap();
    eventually(|| overlay(&bench));
    let second = bench.run(SHOW);
    child.kill().unwrap();
    child.wait().unwrap();
    second.says(2, "another run is using these saves");
    assert_eq!(bench.run(SHOW).ok(), "early\n");
}

#[test]
fn saves_that_a_state_replaces_are_kept_and_can_be_restored() {
    let bench = Bench::new();
    save(&bench, "older", "");
    bench.run("run game --saves saves --exec PAINT --frames 2 --save-state older.state").ok();
    save(&bench, "newer", "");
    let loaded = bench.run("run game --saves saves --load-state older.state --frames 2").says(0, "--restore ");
    assert_eq!(bench.run(SHOW).ok(), "older\n");
    let kept = loaded.stderr.split("--restore ").nth(1).unwrap().trim();
    assert_eq!(bench.run(&format!("{SHOW} --restore {kept}")).says(0, "kept-2").stdout, "newer\n");
    assert_eq!(bench.run(SHOW).ok(), "newer\n");
}

#[test]
fn a_replay_starts_from_the_saves_of_its_day_and_writes_none() {
    let bench = Bench::new();
    bench.write("game/ADD.BAT", "@ECHO more>>SLOT.TXT\r\n@TYPE SLOT.TXT\r\n");
    save(&bench, "then", "");
    let live = bench.report("run game/ADD.BAT --saves saves --record add.txt");
    save(&bench, "now", "");
    assert_eq!(bench.run("run game/ADD.BAT --saves saves --input add.txt --report replay.json").ok(), "then\nmore\n");
    assert_eq!(hashes(&bench.json("replay.json")), hashes(&live));
    assert_eq!(bench.run(SHOW).ok(), "now\n");
}

#[test]
fn a_damaged_overlay_is_refused_and_left_as_it_is() {
    let bench = Bench::new();
    save(&bench, "precious", "");
    let path = overlay(&bench).unwrap();
    let damaged = &fs::read(&path).unwrap()[..60];
    fs::write(&path, damaged).unwrap();
    bench.run(SHOW).says(2, "damaged");
    assert_eq!(fs::read(&path).unwrap(), damaged);
}

#[test]
fn a_few_kills_leave_the_old_or_the_new_save_whole() {
    kill_while_saving(20);
}

#[test]
#[ignore = "slow"]
fn two_hundred_kills_leave_the_old_or_the_new_save_whole() {
    kill_while_saving(200);
}

/// Each save is two files, in three writes.
fn kill_while_saving(kills: usize) {
    let (bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(10));
    let ballast: Vec<_> = (0..60_000).map(|_| random.u8(..)).collect();
    let save = "@ECHO %1>A.SAV\r\n@COPY /B BALLAST B.SAV\r\n@ECHO %1>>B.SAV\r\n@PAINT\r\n";
    let media =
        crate::packing::zip(&[("SAVE.BAT", save.as_bytes()), ("PAINT.COM", guests::PAINT), ("BALLAST", &ballast)]);
    bench.write("game.zip", &media);
    let start =
        |number: usize| bench.headless(&format!("run game.zip --saves saves --exec `SAVE {number}`")).spawn().unwrap();
    let stored = || -> usize {
        fs::remove_dir_all(bench.path("out")).ok();
        bench.tool("saves export game.zip --saves saves -o out").ok();
        let number = bench.read("out/C/A.SAV");
        assert!(bench.read("out/C/B.SAV") == [&ballast[..], &number].concat(), "a save is torn");
        String::from_utf8(number).unwrap().trim().parse().unwrap()
    };
    let mut first = start(0);
    let place = eventually(|| overlay(&bench)).with_file_name("");
    first.kill().and_then(|()| first.wait()).unwrap();

    // A quarter of the kills each: while the guest runs, when a draft appears, a little later, and once it is renamed.
    let listing = || -> Vec<_> {
        let files = fs::read_dir(&place).unwrap().flatten().filter(|file| file.file_name() != "lock");
        files.filter_map(|file| Some((file.file_name(), file.metadata().ok()?.modified().ok()?))).collect()
    };
    let (mut last, mut survivors) = (0, [0; 2]);
    for number in 1..=kills {
        let (before, mut child) = (listing(), start(number));
        let is_time =
            |file: &(std::ffi::OsString, _)| !before.contains(file) && (number % 4 != 3 || file.0 == "current.overlay");
        while number % 4 != 0 && !listing().iter().any(is_time) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        (0..random.u32(..[4000, 1, 500, 1][number % 4])).for_each(|_| drop(listing()));
        child.kill().and_then(|()| child.wait()).unwrap();
        let now = stored();
        assert!(now == last || now == number, "{now} after {last}");
        survivors[usize::from(now == number)] += 1;
        last = now;
    }
    eprintln!("of {kills} kills, {} left the old save and {} the new", survivors[0], survivors[1]);
    assert!(bench.read("game.zip") == media);
    bench.run("run game.zip --saves saves --exec VER").ok();
    assert!(listing().iter().all(|(name, _)| name.to_string_lossy().ends_with(".overlay")), "a draft is left");
}

#[test]
fn quitting_in_the_middle_of_a_save_keeps_the_last_whole_one() {
    let bench = Bench::new();
    save(&bench, "whole", "");
    bench.write("game/HALF.BAT", "@ECHO half>SLOT.TXT\r\n@PAINT\r\n");
    bench.run("run game --saves saves --exec HALF --frames 20").ok();
    let previous = overlay(&bench).unwrap().with_file_name("previous.overlay");
    assert_eq!(bench.run(&format!("{SHOW} --restore {}", previous.display())).ok(), "whole\n");
}

/// A limit on the size of files fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_leaves_the_old_save() {
    let bench = Bench::new();
    save(&bench, "old", "");
    let line = "trap '' XFSZ; ulimit -f 0; exec \"$0\" run game --headless --saves saves --exec 'ECHO new>SLOT.TXT'";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_undercroft")]).current_dir(bench.path(""));
    Outcome::from(shell.output().unwrap()).says(2, "File too large");
    assert_eq!(bench.run(SHOW).ok(), "old\n");
}

#[test]
fn files_are_listed_exported_and_imported() {
    let bench = Bench::new();
    bench.tool("saves --saves saves").says(0, "there are no saves");
    save(&bench, "ours", "");
    let listed = bench.tool("saves list game --saves saves").ok();
    assert!(listed.contains("current.overlay") && listed.contains("changed: C:SLOT.TXT"), "{listed}");
    bench.tool("saves export game --saves saves -o out").ok();
    assert_eq!(bench.text("out/C/SLOT.TXT"), "ours\r\n");

    bench.write("theirs/slot.txt", "theirs");
    bench.write("theirs/More/b.sav", "more");
    assert!(bench.tool("saves import game --saves saves --from theirs").ok().contains("kept-1.overlay"));
    assert_eq!(bench.run(SHOW).ok() + &bench.run(&SHOW.replace("SLOT.TXT", r"MORE\B.SAV")).ok(), "theirsmore");
    bench.write("slot (copy).txt", "x");
    bench.tool("saves import game --saves saves --from `slot (copy).txt`").says(2, "not an 8.3 name");
}

#[test]
fn floppies_are_exported_whole_and_imported() {
    let bench = Bench::new();
    bench.write("pc.img", media::floppy(&[("WHICH", b"1")]));
    bench.run("run pc.img --saves saves --exec `ECHO more>>WHICH`").ok();
    bench.tool("saves export pc.img --saves saves -o out").ok();
    assert_eq!(bench.run("run out/disk1.img --exec `TYPE WHICH`").ok(), "1more\n");
    bench.tool("saves import pc.img --saves other --from out/disk1.img").says(2, "that disk's 720 KiB");
    bench.tool("saves import pc.img --saves other --from out/disk1.img --disk 1").ok();
    assert_eq!(bench.run("run pc.img --saves other --exec `TYPE WHICH`").ok(), "1more\n");
    bench.tool("saves import game --saves other --from out/disk1.img").says(2, "say with --disk");

    let save_disk = media::floppy(&[("CSBGAME.DAT", b"party")]);
    bench.write("game.stx", undercroft_guests::ST.files[0].1);
    bench.write("save.st", &save_disk);
    assert!(bench.tool("saves import game.stx --saves saves --from save.st").ok().contains("disk 2"));
    bench.run("run game.stx --saves saves --frames 1").ok();
    bench.tool("saves export game.stx --saves saves -o out").ok();
    assert!(bench.read("out/save-disk1.st").starts_with(&save_disk));
}

#[test]
fn backup_memory_goes_both_ways_in_both_layouts() {
    let bench = Bench::new();
    bench.write("disc.iso", undercroft_guests::SATURN.files[0].1);
    let mut memory = b"BackUpRam Format".repeat(4);
    memory.extend((64..32 << 10).map(|at: u32| (at % 251) as u8));
    bench.write("in.bkr", &memory);
    bench.tool("saves import disc.iso --saves one --from in.bkr").ok();
    bench.tool("saves export disc.iso --saves one -o out").ok();
    assert!(bench.read("out/bkram.bin").starts_with(b"\xFFB\xFFa\xFFc"));
    bench.tool("saves import disc.iso --saves two --from out/bkram.bin").ok();
    bench.tool("saves export disc.iso --saves two -o again").ok();
    assert!(bench.read("again/backup.bkr") == memory);
    bench.tool("saves import disc.iso --saves two --from disc.iso").says(2, "not a Saturn's formatted");
}

#[test]
fn games_with_the_same_set_up_program_keep_their_saves_apart() {
    let bench = Bench::new();
    for (game, code) in [("one", guests::EXIT7), ("two", guests::PAINT)] {
        bench.write(&format!("{game}/GAME.COM"), code);
        bench.write(&format!("{game}/INSTALL.COM"), [0xC3; 5000]);
    }
    bench.run("run one --saves saves --exec `ECHO first>SLOT.TXT`").ok();
    assert!(!bench.run(&SHOW.replace("game", "two")).stdout.contains("first"));
}

#[test]
fn a_protection_outlasts_importing_a_plain_copy_of_an_stx() {
    use undercroft_formats::atari_disk::Disk;
    let (bench, stx) = (Bench::new(), undercroft_guests::ST.files[0].1);
    let mut plain = Disk::parse(stx).unwrap().sectors();
    plain[300_000] ^= 1;
    bench.write("game.stx", stx);
    bench.write("plain.st", &plain);
    bench.tool("saves import game.stx --saves saves --from plain.st --disk 1").ok();
    bench.tool("saves export game.stx --saves saves -o out").ok();
    let [old, new] = [stx, &bench.read("out/disk1.stx")].map(|image| Disk::parse(image).unwrap());
    assert!(new.sectors() == plain);
    assert_eq!(old.tracks.iter().filter(|&(place, track)| new.tracks[place] != *track).count(), 1);
}
