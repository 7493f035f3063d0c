//! What an emulated second costs each peer in its accurate mode, with every frame drawn and its sound made.
//!
//! Hatari can be told to run a number of frames flat out. Yabause spins while it waits, so it runs flat out too, and its
//! frames are counted. The others run in real time. Threads that stand in for a graphics card are left out of
//! their processor time, as is the X server.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use undercroft::MachineKind;

use crate::Result;
use crate::table::timed;
use crate::tools::output_of;

/// About what a 12 MHz 80286 does in a millisecond.
const DOSBOX: &str = "[cpu]\ncore=normal\ncycles=fixed 2000\n[render]\nscaler=none\n[mixer]\nrate=48000\n";
const YABAUSE: &str = "[0.9.11]\nVideo\\VideoCore=2\nView\\Menubar=2\nView\\Toolbar=2\n";
const ST_FRAMES_PER_SECOND: u64 = 50;
const SATURN_FRAMES_PER_SECOND: u64 = 60;
const LOOK_INTERVAL: Duration = Duration::from_micros(200);
const PATIENCE: Duration = Duration::from_secs(60);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Running {
    fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(
            command
                .stdin(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .map_err(|error| format!("{command:?}: {error}"))?,
        ))
    }

    fn processor_time(&self) -> Result<Duration> {
        let mut nanoseconds = 0;
        for thread in fs::read_dir(format!("/proc/{}/task", self.0.id()))? {
            let thread = thread?.path();
            if !fs::read_to_string(thread.join("comm"))?.starts_with("llvmpipe") {
                let statistics = fs::read_to_string(thread.join("schedstat"))?;
                nanoseconds += statistics.split(' ').next().unwrap_or_default().parse::<u64>()?;
            }
        }
        Ok(Duration::from_nanos(nanoseconds))
    }

    /// Where a variable that the program exports is.
    fn address_of(&self, symbol: &str) -> Result<u64> {
        let symbols = output_of(Command::new("nm").arg("-D").arg(format!("/proc/{}/exe", self.0.id())))?;
        let line = symbols.lines().find(|line| line.ends_with(&format!(" {symbol}")));
        let first_number = |text: &str| u64::from_str_radix(text.split([' ', '-']).next().unwrap_or_default(), 16);
        let offset = first_number(line.ok_or_else(|| format!("the peer exports no {symbol}"))?)?;
        Ok(first_number(&fs::read_to_string(format!("/proc/{}/maps", self.0.id()))?)? + offset)
    }

    /// Yabause keeps no count of its frames, so they are told by its count of lines, which falls at each.
    fn await_yabause_frames(&self, yabsys: u64, mut frames: u64) -> Result<()> {
        const LINE_COUNT_OFFSET: u64 = 8;
        let place = SeekFrom::Start(yabsys + LINE_COUNT_OFFSET);
        let (mut memory, start) = (fs::File::open(format!("/proc/{}/mem", self.0.id()))?, Instant::now());
        let (mut bytes, mut line) = ([0; 4], 0);
        while frames > 0 && start.elapsed() < PATIENCE {
            memory.seek(place).and_then(|_| memory.read_exact(&mut bytes))?;
            let before = std::mem::replace(&mut line, u32::from_ne_bytes(bytes));
            frames -= u64::from(line < before);
            sleep(LOOK_INTERVAL);
        }
        if frames == 0 { Ok(()) } else { Err("Yabause does not run".into()) }
    }
}

fn start_display() -> Result<(Running, String)> {
    let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x240x24"];
    let mut server = Running::start(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()))?;
    let mut number = String::new();
    std::io::BufRead::read_line(&mut std::io::BufReader::new(server.0.stdout.as_mut().ok_or("no pipe")?), &mut number)?;
    Ok((server, format!(":{}", number.trim())))
}

/// Hatari needs longer, since the times of two of its runs are taken apart.
pub fn measured_seconds(machine: MachineKind) -> u64 {
    if machine == MachineKind::St { 40 } else { 4 }
}

/// The peer's name, and its time for the [`measured_seconds`] that begin `skipped` seconds in.
pub fn cost(
    machine: MachineKind,
    program: &Path,
    rom: Option<&Path>,
    skipped: u64,
) -> Result<(&'static str, Duration)> {
    let home = tempfile::tempdir()?;
    let peer = |name: &str| {
        let mut command = Command::new(name);
        command.env("HOME", home.path()).env("SDL_AUDIODRIVER", "dummy").env("ALSOFT_DRIVERS", "null");
        command
    };
    let (_server, display) = start_display()?;
    let (name, mut command) = match machine {
        MachineKind::St => {
            let time = |seconds: u64| -> Result<Duration> {
                let mut hatari = peer("hatari");
                hatari.env("SDL_VIDEODRIVER", "dummy").arg("--tos").arg(rom.ok_or("Hatari needs a ROM")?);
                hatari.args(
                    "--machine st --cpu-exact on --fast-forward on --frameskips 0 --statusbar off --zoom 1".split(' '),
                );
                hatari.args("--borders off --sound 48000 --protect-floppy on --protect-hd on --run-vbls".split(' '));
                let (result, time) =
                    timed(|| output_of(hatari.arg((seconds * ST_FRAMES_PER_SECOND).to_string()).arg(program)));
                result.map(|_| time)
            };
            return Ok(("Hatari", time(skipped + measured_seconds(machine))?.saturating_sub(time(skipped)?)));
        }
        MachineKind::Pc => {
            let (mut dosbox, settings) = (peer("dosbox"), home.path().join("dosbox.conf"));
            fs::write(&settings, DOSBOX)?;
            dosbox.env("SDL_VIDEODRIVER", "dummy").arg("-conf").arg(settings).arg(program);
            ("DOSBox", dosbox)
        }
        MachineKind::Amiga => {
            let mut uae = peer("fs-uae");
            uae.args(
                "--amiga-model=A500 --video-sync=off --window-width=64 --window-height=64 --floppy-drive-speed=0"
                    .split(' '),
            );
            uae.arg(format!("--floppy-drive-0={}", program.display()));
            ("FS-UAE", uae)
        }
        MachineKind::Saturn => {
            let (mut yabause, settings) = (peer("yabause"), home.path().join(".config/yabause/qt"));
            fs::create_dir_all(&settings)?;
            fs::write(settings.join("yabause.ini"), YABAUSE)?;
            yabause.args(["-a", "-nb", "--autoframeskip=0", "-i"]).arg(program);
            ("Yabause", yabause)
        }
    };
    let running = Running::start(command.env("DISPLAY", display).stdout(Stdio::null()))?;
    let yabsys = (machine == MachineKind::Saturn).then(|| running.address_of("yabsys")).transpose()?;
    let time_after = |seconds: u64| {
        if let Some(yabsys) = yabsys {
            running.await_yabause_frames(yabsys, seconds * SATURN_FRAMES_PER_SECOND)?;
        } else {
            sleep(Duration::from_secs(seconds));
        }
        running.processor_time()
    };
    let before = time_after(skipped)?;
    Ok((name, time_after(measured_seconds(machine))? - before))
}
