#[cfg(unix)]
mod confinement;
mod coprocessor;
mod cresset;
mod debian;
mod display;
mod dosbox;
mod dungeon;
mod fs_uae;
mod hatari;
mod hooks;
mod inspection;
mod lantern;
mod media;
mod music;
mod packed;
mod rehearsal;
mod replay;
mod rushlight;
mod taper;

use std::process::Command;

/// Whether these programs are installed. Says so if not.
fn installed(programs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_missing = |program: &&&str| !std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    programs.iter().find(is_missing).inspect(|program| eprintln!("skipped: {program} is not installed")).is_none()
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
