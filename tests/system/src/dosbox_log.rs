//! A fresh instruction log from DOSBox's debugger.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

const LINE_BYTES: u64 = 308;
/// Only keeps a failure from hanging.
const PATIENCE: Duration = Duration::from_secs(240);
const PAUSE: Duration = Duration::from_millis(10);

/// Has `dosbox-debug` write `LOGL` for a program's first instructions, at so many cycles a millisecond, in the program's
/// folder. Gives the log, and the time from its first line to its last.
pub fn dosbox_log(program: &Path, instructions: u64, cycles: u32) -> Result<(PathBuf, Duration)> {
    let (folder, name) = program.parent().zip(program.file_name()).ok_or("the program has no folder")?;
    let configuration = format!(
        "[sdl]\noutput=surface\n[dosbox]\nmachine=vgaonly\n[cpu]\ncore=normal\ncycles=fixed {cycles}\n\
         [mixer]\nnosound=true\n[midi]\nmididevice=none\n[autoexec]\nmount c .\nc:\ndebug {}\n",
        name.display()
    );
    fs::write(folder.join("dosbox.conf"), configuration)?;
    let mut command = Command::new("dosbox-debug");
    command.args(["-conf", "dosbox.conf"]).current_dir(folder).env("HOME", folder);
    command.envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy")]);
    command.envs([("TERM", "xterm"), ("LINES", "55"), ("COLUMNS", "100")]);
    let mut dosbox = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let log = folder.join("LOGCPU.TXT");
    let time = wait_for_log(&mut dosbox, &log, instructions);
    dosbox.kill()?;
    dosbox.wait()?;
    Ok((log, time?))
}

fn wait_for_log(dosbox: &mut Child, log: &Path, instructions: u64) -> Result<Duration> {
    writeln!(dosbox.stdin.as_ref().ok_or("DOSBox has no input")?, "LOGL {instructions:X}")?;
    let (start, mut begun) = (Instant::now(), None);
    while start.elapsed() < PATIENCE && dosbox.try_wait()?.is_none() {
        match log.metadata().map(|file| file.len()) {
            Ok(bytes) if bytes >= instructions * LINE_BYTES => return Ok(begun.unwrap_or(start).elapsed()),
            Ok(_) => begun = begun.or(Some(Instant::now())),
            Err(_) => {}
        }
        std::thread::sleep(PAUSE);
    }
    Err("DOSBox did not finish its log".into())
}
