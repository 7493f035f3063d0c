use std::path::Path;

use serde_json::Value;
use undercroft_formats::Tree;
use undercroft_formats::amiga_disk::{Disk, IbmSector, Track};
use undercroft_formats::amiga_dos::{self, Layout};
use undercroft_formats::hunk::{Executable, Hunk, HunkKind, Relocation};

use crate::Bench;
use crate::packing::zip;

pub const TAPER: &[u8] = undercroft_guests::AMIGA.files[0].1;

impl Bench {
    /// With only those shared data folders to find ROMs in, and none of the user's own.
    fn run_finding(&self, shared: &str, line: &str) -> crate::Outcome {
        let mut command = self.headless(line);
        command.env("HOME", self.path("home")).env("XDG_CONFIG_HOME", "").env("XDG_DATA_HOME", "");
        command.env("XDG_DATA_DIRS", shared).output().unwrap().into()
    }

    fn identified(&self, path: &str) -> Value {
        serde_json::from_str::<Value>(&self.tool(&format!("identify --json {path}")).ok()).unwrap()[0].take()
    }
}

/// Counts for ever, in its second hunk.
fn program() -> Vec<u8> {
    let code = Hunk {
        // addq.l #1,counter; bra.s to that.
        bytes: b"\x52\xB9\0\0\0\x04\x60\xF8".into(),
        relocations: vec![Relocation { offset: 2, target: 1 }],
        symbols: vec![("again".into(), 6)],
        ..Hunk::default()
    };
    let variables = Hunk { kind: HunkKind::Bss, size: 8, symbols: vec![("counter".into(), 4)], ..Hunk::default() };
    Executable { hunks: vec![code, variables] }.to_bytes()
}

fn volume(files: &[(&str, &[u8])]) -> Vec<u8> {
    amiga_dos::format(&Tree::from_files(files.iter().copied()), &Layout::default()).unwrap()
}

#[test]
fn a_program_runs_on_the_aros_that_is_installed_and_its_symbols_follow_its_hunks() {
    if !Path::new("/usr/share/fs-uae/fs-uae.dat").exists() {
        return eprintln!("skipped: fs-uae is not installed");
    }
    let bench = Bench::new();
    bench.write("count.zip", zip(&[("Work/Count", &program()), ("Work/notes", b"text")]));
    let until = "--until `long[counter] > 100 and pc == again and again == count + 6`";
    let outcome = bench.run_finding("/usr/share", &format!("run count.zip {until} --frames 1500 --report out.json"));
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    let settings = &bench.json("out.json")["settings"];
    assert!(settings["fast"] == "2m" && settings["exec"] == "Count", "{settings}");
}

#[test]
fn without_a_rom_what_needs_the_system_says_what_to_install() {
    let bench = Bench::new();
    bench.write("os.ipf", undercroft_guests::AMIGA_OS_DISK.1);
    bench.write("work/count", program());
    for medium in ["os.ipf", "work", "work/count"] {
        bench.run_finding("nowhere", &format!("run {medium} --frames 50")).says(3, "apt install fs-uae");
    }
    bench.write("work/other", program());
    bench.run("run work --firmware builtin").says(2, "say what to start with --exec (its programs: count, other)");
    bench.run("run os.ipf --exec count").says(2, "starts itself");
    bench.run("run os.ipf --firmware work/count").says(2, "not a Kickstart or AROS image");
}

#[test]
fn media_are_identified_and_extracted() {
    let bench = Bench::new();
    bench.write("disk", TAPER);
    bench.write("work/count", program());
    for (path, format) in [("disk", "ADF floppy image"), ("work", "folder"), ("work/count", "AmigaDOS program")] {
        let found = bench.identified(path);
        assert!(found["machine"] == "amiga" && found["format"] == format, "{found}");
    }
    // Our own bytes under the names of Chaos Strikes Back's files.
    let files: &[(&str, &[u8])] =
        &[("BJELoad_R", &program()), ("APPB.FTL", b"1"), ("Graphics.DAT", b"2"), ("Dungeon.DAT", &[0; 2098])];
    let (game, save) = (volume(files), volume(&[("CSBGame.dat", b"party")]));
    bench.write("csb.zip", zip(&[("a", &save), ("b", &game), ("c", &Disk::from_sectors(&game).to_ipf())]));
    let found = bench.identified("csb.zip");
    assert!(found["title"]["id"] == "csb-amiga" && found["chosen"] == "c" && found["others"][0] == "b", "{found}");
    bench.tool("extract csb.zip/c -o csb").ok();
    assert_eq!(bench.read("csb/BJELoad_R"), program());
    let notes = bench.run("run csb --firmware builtin --frames 50").says(3, "needs AmigaDOS").stderr;
    assert!(!notes.contains("runs that alone"), "{notes}");
}

#[test]
fn another_machine_s_ipf_is_refused() {
    let (bench, mut disk) = (Bench::new(), Disk::default());
    disk.set_track(0, Track::ibm(0, 0, &[IbmSector::new(1, [0; 512])]));
    bench.write("st.ipf", disk.to_ipf());
    bench.run("run st.ipf --firmware builtin --frames 1").says(2, "is of an Atari ST or PC disk");
    assert!(bench.identified("st.ipf")["problems"][0].as_str().unwrap().contains("convert it to STX"));
}

#[test]
fn a_kept_game_is_exported_and_imported() {
    let bench = Bench::new();
    bench.write("taper.adf", TAPER);
    bench.write("keep.txt", "wait until console contains 'AUDIO'\nwait 20 frames\npress k");
    let until = "--until `console contains 'SAVE PASSED'` --frames 900";
    bench.run(&format!("run taper.adf --firmware builtin --input keep.txt {until} --saves one")).ok();
    bench.tool("saves export taper.adf --saves one -o out").ok();
    let (kept, last_track) = (bench.read("out/disk1.adf"), TAPER.len() - 11 * 512);
    assert!(kept.len() == TAPER.len() && kept[..last_track] == TAPER[..last_track] && kept != TAPER);
    bench.tool("saves import taper.adf --saves two --from out/disk1.adf --disk 1").ok();
    bench.tool("saves export taper.adf --saves two -o again").ok();
    assert!(bench.read("again/disk1.adf") == kept);

    // A folder's saves go on a blank disk too.
    bench.write("work/count", program());
    bench.write("save.adf", volume(&[("CSBGame.dat", b"party")]));
    assert!(bench.tool("saves import work --saves three --from save.adf").ok().contains("disk 2"));
    bench.tool("saves export work --saves three -o out").ok();
    assert!(bench.read("out/save-disk1.adf") == bench.read("save.adf"));
    bench.tool("saves import work --saves three --from keep.txt").says(2, "must come as a floppy image");
}

#[test]
fn a_protection_outlasts_importing_a_plain_copy_and_is_exported() {
    let (bench, ipf) = (Bench::new(), undercroft_guests::AMIGA_OS_DISK.1);
    let mut plain = Disk::parse(ipf).unwrap().sectors();
    plain[100_000] ^= 1;
    bench.write("os.ipf", ipf);
    bench.write("plain.adf", &plain);
    bench.tool("saves import os.ipf --saves saves --from plain.adf --disk 1").ok();
    bench.tool("saves export os.ipf --saves saves -o out").ok();
    let exported = Disk::parse(&bench.read("out/disk1.scp")).unwrap();
    assert!(exported.sectors() == plain && exported.track(1).unwrap().has_weak_cells());
}

#[test]
fn saves_on_a_folder_s_own_disk_outlast_a_change_to_the_folder() {
    let bench = Bench::new();
    bench.write("work/count", program());
    bench.write("saved.adf", volume(&[("count", &program()), ("CSBGame.dat", b"party")]));
    bench.tool("saves import work --saves saves --from saved.adf --disk 1").ok();
    bench.write("work/added", "new");
    bench.tool("saves export work --saves saves -o out").ok();
    bench.tool("extract out/disk1.adf -o files").ok();
    assert_eq!([bench.text("files/CSBGame.dat"), bench.text("files/added")], ["party", "new"]);
}
