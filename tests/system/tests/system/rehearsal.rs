//! What the tests need to know of each machine's rehearsal. A new machine adds a row.

use std::cell::Cell;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use undercroft::{MachineKind, Options, Settings, Source};
use undercroft_guests::Guest;
use undercroft_machine::Frame;
use undercroft_system::Outcome;

pub struct Rehearsal {
    pub machine: MachineKind,
    pub guest: Guest,
    /// Input from power-on until the party can move.
    pub start: &'static str,
    /// Input that changes the game, that saves it, and that loads it.
    pub walk: &'static str,
    pub save: &'static str,
    pub load: &'static str,
    /// Columns and rows that show the game's state and hold nothing animated.
    pub status: (Range<usize>, Range<usize>),
    /// Keys for random play. None may end the program.
    pub keys: &'static [&'static str],
    /// How long the long game is, and its settings. It is interpreted, and must still be quick.
    pub long_game_seconds: u32,
    pub long_game: &'static [(&'static str, &'static str)],
    /// Input from power-on that leads to the tune, and its first notes: seconds from the first sound, and hertz.
    pub tunes: &'static [(&'static str, &'static [(f64, f64)])],
    /// Ways to turn a folder into one file, which give `None` if a tool is missing.
    pub packings: &'static [fn(&Path) -> Option<PathBuf>],
}

const A4_D5_F5: &[(f64, f64)] = &[(0.15, 440.0), (0.72, 587.33), (1.29, 698.46)];

pub const LANTERN: Rehearsal = Rehearsal {
    machine: MachineKind::Pc,
    guest: undercroft_guests::PC,
    start: "wait 30 frames\npress 1 enter 1 enter\nwait 1 s\npress space\nwait 3 s\n",
    walk: "press kp8 space space kp5 up\nclick at 246,159\npress kp9\nwait 2 s\n",
    save: "press s\nwait 2 s\n",
    load: "press l\nwait 2 s\n",
    status: (200..320, 0..150),
    keys: &["kp8", "kp8", "up", "up", "kp2", "kp4", "kp6", "kp7", "kp9", "left", "right", "space", "s", "l"],
    long_game_seconds: 600,
    long_game: &[("cpu-mhz", "4")],
    tunes: &[
        ("wait 30 frames\npress 1 enter 1 enter\n", A4_D5_F5),
        ("wait 30 frames\npress 1 enter 2 enter\n", A4_D5_F5),
    ],
    packings: &[crate::media::zip, crate::media::fat12_floppy],
};

const RUSHLIGHT: Rehearsal = Rehearsal {
    machine: MachineKind::St,
    guest: undercroft_guests::ST,
    start: "insert disk 2 in B\nwait 26 s\n",
    walk: "press a\nclick at 240,140\nwait 2 s\n",
    save: "press k\nwait 4 s\npress enter\nwait 14 s\n",
    load: "press l\nwait 12 s\n",
    status: (0..224, 33..169),
    keys: &["w", "up", "up", "s", "a", "d", "left", "right", "space", "k", "enter", "enter", "f", "l"],
    long_game_seconds: 60,
    long_game: &[],
    // The first sound is the logo's.
    tunes: &[("", &[(1.60, 440.0), (2.17, 587.33), (2.74, 698.46)])],
    packings: &[crate::media::zip],
};

const TAPER: Rehearsal = Rehearsal {
    machine: MachineKind::Amiga,
    guest: undercroft_guests::AMIGA,
    start: "wait 7 s\n",
    walk: "press a\nclick at 240,140\nwait 2 s\n",
    save: "press k\nwait 5 s\n",
    load: "press l\nwait 3 s\n",
    status: (0..224, 33..169),
    keys: &["w", "up", "up", "s", "a", "d", "left", "right", "space", "k", "l", "b"],
    long_game_seconds: 20,
    long_game: &[],
    // The first sound is the door's.
    tunes: &[("wait 6 s\n", &[(1.15, 440.0), (1.72, 587.33), (2.29, 698.46)])],
    packings: &[crate::media::zip],
};

pub const CRESSET: Rehearsal = Rehearsal {
    machine: MachineKind::Saturn,
    guest: undercroft_guests::SATURN,
    start: "press start for 4 s\n",
    walk: "press r\nwait 1 s\n",
    save: "press x\nwait 1 s\n",
    load: "press y\nwait 1 s\n",
    status: (0..320, 0..168),
    keys: &["up", "up", "down", "left", "right", "l", "r", "a", "x", "x", "y"],
    long_game_seconds: 10,
    long_game: &[],
    // The 68000 plays it in the opening. If that is skipped, the first sound is the disc's audio track.
    tunes: &[("wait 1 s\n", A4_D5_F5), ("press start for 3 s\n", A4_D5_F5)],
    packings: &[crate::media::zip],
};

pub const REHEARSALS: [Rehearsal; 4] = [LANTERN, RUSHLIGHT, TAPER, CRESSET];

/// A rehearsal and a scratch folder.
pub struct Stage {
    pub rehearsal: Rehearsal,
    scratch: TempDir,
    inputs: Cell<usize>,
}

pub fn stages() -> impl Iterator<Item = Stage> {
    REHEARSALS.into_iter().map(Stage::new)
}

impl Stage {
    pub fn new(rehearsal: Rehearsal) -> Self {
        Self { rehearsal, scratch: tempfile::tempdir().unwrap(), inputs: Cell::new(0) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Writes the rehearsal's files into a new folder.
    pub fn folder(&self, name: &str) -> PathBuf {
        for (file, bytes) in self.rehearsal.guest.laid_out() {
            let path = self.path(name).join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        self.path(name)
    }

    /// The built-in demo, stopping when the input ends.
    pub fn demo(&self, input: &[&str]) -> Options {
        let path = self.path(&format!("input{}.txt", self.inputs.replace(self.inputs.get() + 1)));
        fs::write(&path, input.concat() + "stop\n").unwrap();
        Options { source: Source::Demo(self.rehearsal.machine), input: Some(path), ..Options::default() }
    }

    /// The same from a folder, an archive or an image. A folder that holds a disk to boot stands for that disk.
    pub fn on(&self, medium: &Path, input: &[&str]) -> Options {
        let Guest { files, launch, .. } = self.rehearsal.guest;
        let medium = if launch.is_empty() && medium.is_dir() { medium.join(files[0].0) } else { medium.to_owned() };
        let mut options = Options { source: Source::Media(vec![medium]), ..self.demo(input) };
        options.built_in_firmware = true;
        if self.rehearsal.machine != MachineKind::Saturn {
            options.settings.set(Settings::EXEC, launch);
        }
        options
    }

    pub fn status(&self, picture: &Frame) -> Vec<u32> {
        let (columns, rows) = self.rehearsal.status.clone();
        rows.flat_map(|y| &picture.pixels[y * picture.width..][columns.clone()]).copied().collect()
    }
}

/// A run in which nothing goes wrong, and nothing unsupported is asked for.
pub fn play(options: Options) -> Outcome {
    let outcome = undercroft_system::run(options).unwrap();
    assert_eq!(outcome.report.message, None);
    assert_eq!(outcome.report.unsupported, []);
    outcome
}
