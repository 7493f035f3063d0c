//! Long work, on a terminal that `script` makes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::Bench;
use crate::packing::gzip;

/// Ends the command as soon as it has drawn that.
fn draws(bench: &Bench, line: &str, caption: &str) -> bool {
    let mut script = Command::new("script");
    script.args(["--quiet", "--command", &format!("exec \"$PROGRAM\" {line}"), "/dev/null"]);
    script.envs([("PROGRAM", env!("CARGO_BIN_EXE_undercroft")), ("TERM", "xterm"), ("SHELL", "/bin/sh")]);
    let mut script = script.current_dir(bench.path("")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut drawings = BufReader::new(script.stdout.take().unwrap()).split(b'\r');
    let is_drawn = drawings.any(|drawing| String::from_utf8_lossy(&drawing.unwrap()).contains(caption));
    script.kill().and_then(|()| script.wait()).unwrap();
    is_drawn
}

#[test]
fn unpacking_shows_a_bar() {
    let bench = Bench::new();
    bench.write("disc.gz", gzip(&[0; 1 << 20]).repeat(2000));
    assert!(draws(&bench, "identify disc.gz", "unpacking disc"));
}

#[test]
fn extracting_shows_a_bar_within_one_large_file_and_none_for_quick_work() {
    let bench = Bench::new();
    assert!(!draws(&bench, "extract game/PAINT.COM -o quick", "extracting") && bench.path("quick/PAINT.COM").exists());
    bench.write("large/GAME.COM", [0xC3]);
    File::create(bench.path("large/LARGE")).and_then(|file| file.set_len(7 << 30)).unwrap();
    assert!(draws(&bench, "extract large -o slow", "extracting LARGE") && !bench.path("slow/LARGE").exists());
}
