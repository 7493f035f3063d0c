//! Input files: what a user does, as text, on emulated time. `docs/input.md` describes the format.

mod foreign;
mod keys;
mod parse;
mod player;
mod recorder;

use std::path::{Path, PathBuf};

use undercroft_machine::{Counters, Input};

pub(crate) use player::{Bookmark, Cue, Player};
pub(crate) use recorder::Recorder;

use crate::error::{About, Error, Result, refuse};
use crate::files;
use crate::stored::Identity;
use crate::{Moment, Settings};

/// A recording's first word.
pub(crate) const MAGIC: &str = "undercroft_recording";
const VERSION: u64 = 1;

const MOST_BYTES: u64 = 256 << 20;

#[derive(Debug, Default)]
pub(crate) struct Script {
    path: PathBuf,
    /// What a recording was made on. A file written by hand has none.
    pub origin: Option<Origin>,
    /// Each with its line's number.
    steps: Vec<(usize, Step)>,
}

#[derive(Debug, Default)]
pub(crate) struct Origin {
    pub identity: Identity,
    pub settings: Settings,
    /// The state in which it began, if not at power-on with nothing saved.
    pub start: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    At(Time),
    Wait(Time),
    Until { condition: String, timeout: Option<Time> },
    Input(Input),
    Load(PathBuf),
    Shot(String),
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Time {
    Frames(u64),
    Cycles(u64),
    Microseconds(u64),
    /// Only after `at`.
    Instruction {
        cpu: usize,
        count: u64,
    },
}

impl Time {
    fn after(self, start: Counters, cycles_per_second: u64) -> Moment {
        match self {
            Self::Frames(frames) => Moment::Frame(start.frames.saturating_add(frames)),
            Self::Cycles(cycles) => Moment::Cycle(start.cycles.saturating_add(cycles)),
            Self::Instruction { cpu, count } => Moment::Instruction { cpu, count },
            Self::Microseconds(microseconds) => {
                let cycles = u128::from(microseconds) * u128::from(cycles_per_second) / 1_000_000;
                Self::Cycles(cycles.try_into().unwrap_or(u64::MAX)).after(start, cycles_per_second)
            }
        }
    }
}

/// Each with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

impl Script {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = files::read(path, MOST_BYTES)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed || text.contains('\0') {
            refuse!("{}: this is not Unicode text; save it as UTF-8", path.display());
        }
        let mut script = Self { path: path.to_owned(), ..Self::default() };
        let mut reader = parse::Reader::new(&mut script);
        let mut read =
            |number, line: &str| reader.read_line(number, line).about(format_args!("{}:{number}", path.display()));
        match foreign::translate(&text).map_err(|error| Error::new(format_args!("{}:{error}", path.display())))? {
            Some(commands) => commands.iter().try_for_each(|(number, command)| read(*number, command))?,
            None => lines(&text).try_for_each(|(number, line)| read(number, line))?,
        }
        Ok(script)
    }

    /// The inputs of some lines that wait only for frames, each with the frames before it.
    pub fn timed_inputs(text: &str) -> Result<Vec<(u64, Input)>> {
        let mut script = Self::default();
        let mut reader = parse::Reader::new(&mut script);
        (1..).zip(text.lines()).try_for_each(|(number, line)| reader.read_line(number, line))?;
        let (mut delay, mut inputs) = (0u64, Vec::new());
        for (_, step) in script.steps {
            match step {
                Step::Input(input) => inputs.push((delay, input)),
                Step::Wait(Time::Frames(frames)) => delay = delay.saturating_add(frames),
                _ => refuse!("only input and `wait N frames` can be used here"),
            }
        }
        Ok(inputs)
    }

    /// The files that playing it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let loaded =
            self.steps.iter().filter_map(|(_, step)| if let Step::Load(path) = step { Some(path) } else { None });
        let start = self.origin.iter().flat_map(|origin| &origin.start);
        loaded.chain(start).chain([&self.path]).map(PathBuf::as_path)
    }

    fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }
}
