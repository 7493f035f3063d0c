//! Times Undercroft, and prints the tables that `docs/speed.md` holds. Build it with `--release`.

mod compare;
mod discs;
mod engines;
mod hooks;
mod memory;
mod peers;
mod playing;
mod programs;
mod race;
mod start;
mod table;
mod tools;
mod traces;
mod travel;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::table::Table;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(about = "Times Undercroft beside the installed peers, and prints Markdown tables")]
struct Arguments {
    /// All of them, if none is named
    parts: Vec<Part>,
    /// The folder of third-party programs; see docs/speed.md
    #[arg(long, value_name = "DIR")]
    programs: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// One C workload after another, beside each peer's fastest mode
    Race,
    /// Third-party programs with picture and sound, beside each peer's accurate mode
    Programs,
    /// Code that changes itself, beside our interpreter
    Rewriting,
    /// The exact hooks for loops, beside the JIT alone
    Loops,
    /// Starting, identifying, saving and loading
    Start,
    /// Each demo in real time, as the window runs it
    Playing,
    /// Starting a 700 MB disc
    Discs,
    /// Memory over ten emulated hours
    Memory,
    /// Going back, and asking about the past
    Travel,
    /// Each routine's hook, beside the JIT alone
    Routines,
    /// Recording and comparing traces
    Traces,
    /// Comparing captures, and searching a run for one
    Compare,
}

impl Part {
    fn run(self, programs: Option<&Path>) -> Result<Table> {
        match self {
            Self::Race => race::run(),
            Self::Programs => programs::run(programs),
            Self::Rewriting => engines::rewriting(),
            Self::Loops => engines::loops(),
            Self::Start => start::run(),
            Self::Playing => playing::run(),
            Self::Discs => discs::run(),
            Self::Memory => memory::run(),
            Self::Travel => travel::run(),
            Self::Routines => hooks::run(programs),
            Self::Traces => traces::run(),
            Self::Compare => compare::run(),
        }
    }
}

fn main() -> ExitCode {
    let Arguments { parts, programs } = Arguments::parse();
    let mut status = ExitCode::SUCCESS;
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        match part.run(programs.as_deref()) {
            Ok(table) => println!("{table}"),
            Err(error) => {
                eprintln!("{part:?} was not measured: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
