//! Times Undercroft, and prints the tables that `docs/speed.md` holds. Build it with `--release`.

mod compare;
mod discs;
mod memory;
mod start;
mod table;
mod traces;
mod travel;

use clap::{Parser, ValueEnum};

use crate::table::Table;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(about = "Times Undercroft beside the installed peers, and prints Markdown tables")]
struct Arguments {
    /// All of them, if none is named
    parts: Vec<Part>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Starting, identifying, saving and loading
    Start,
    /// Starting a 700 MB disc
    Discs,
    /// Memory over ten emulated hours
    Memory,
    /// Going back, and asking about the past
    Travel,
    /// Recording and comparing traces
    Traces,
    /// Comparing captures, and searching a run for one
    Compare,
}

impl Part {
    fn run(self) -> Result<Table> {
        match self {
            Self::Start => start::run(),
            Self::Discs => discs::run(),
            Self::Memory => memory::run(),
            Self::Travel => travel::run(),
            Self::Traces => traces::run(),
            Self::Compare => compare::run(),
        }
    }
}

fn main() -> Result<()> {
    let named = Arguments::parse().parts;
    for part in if named.is_empty() { Part::value_variants() } else { &named } {
        println!("{}", part.run()?);
    }
    Ok(())
}
