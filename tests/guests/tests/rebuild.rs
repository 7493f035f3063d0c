use std::fs;
use std::path::Path;
use std::process::Command;

use undercroft_guests::Guest;

fn count_files(folder: &Path) -> usize {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| if path.is_dir() { count_files(&path) } else { 1 }).sum()
}

fn rebuilding_gives_the_committed_bytes(guest: Guest, builder: &str, tools: &[&str]) {
    if let Some(tool) = tools.iter().find(|tool| Command::new(tool).arg("--version").output().is_err()) {
        return eprintln!("skipped: {tool} is not installed");
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new(builder).arg(folder.path()).status().unwrap().success());
    let symbols = (undercroft_guests::building::listing::FILE, guest.symbols.as_bytes());
    for (name, committed) in guest.files.iter().chain([&symbols]) {
        assert!(fs::read(folder.path().join(name)).unwrap() == *committed, "{name} is stale: run {builder}");
    }
    assert_eq!(count_files(folder.path()), guest.files.len() + 1, "a built file is not embedded");
}

#[test]
fn pc() {
    rebuilding_gives_the_committed_bytes(undercroft_guests::PC, env!("CARGO_BIN_EXE_build-pc"), &["nasm"]);
}

#[test]
fn st() {
    let tools = ["nasm", "m68k-linux-gnu-as", "m68k-linux-gnu-ld"];
    rebuilding_gives_the_committed_bytes(undercroft_guests::ST, env!("CARGO_BIN_EXE_build-st"), &tools);
}

#[test]
fn amiga() {
    const BOTH_DISKS: &[(&str, &[u8])] = &[undercroft_guests::AMIGA.files[0], undercroft_guests::AMIGA_OS_DISK];
    let (guest, tools) = (undercroft_guests::AMIGA, ["nasm", "m68k-linux-gnu-as", "m68k-linux-gnu-ld"]);
    rebuilding_gives_the_committed_bytes(
        Guest { files: BOTH_DISKS, ..guest },
        env!("CARGO_BIN_EXE_build-amiga"),
        &tools,
    );
}

#[test]
fn saturn() {
    let tools = ["nasm", "m68k-linux-gnu-as", "m68k-linux-gnu-ld", "sh-elf-as", "sh-elf-ld"];
    rebuilding_gives_the_committed_bytes(undercroft_guests::SATURN, env!("CARGO_BIN_EXE_build-saturn"), &tools);
}
