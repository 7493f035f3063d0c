//! Names for places in a run.

use std::fmt;

use serde::{Deserialize, Serialize};
use undercroft_machine::Machine;

/// A place at which a run can be made to stand, however often it is repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    /// As this many frames have ended.
    Frame(u64),
    /// The first instruction boundary at or after this cycle.
    Cycle(u64),
    /// Just before an instruction, when that CPU has completed `count` and has taken any interrupt that is due.
    Instruction { cpu: usize, count: u64 },
}

/// As an input file has it after `at`.
impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frame(frame) => write!(formatter, "frame {frame}"),
            Self::Cycle(cycle) => write!(formatter, "cycle {cycle}"),
            Self::Instruction { cpu: 0, count } => write!(formatter, "instruction {count}"),
            Self::Instruction { cpu, count } => write!(formatter, "instruction {count} of cpu {cpu}"),
        }
    }
}

/// A machine's counters, which put the places in a run in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Time {
    pub cycles: u64,
    /// Of all CPUs.
    pub instructions: u64,
    pub frames: u64,
}

impl Time {
    pub fn of(machine: &dyn Machine) -> Self {
        let now = machine.counters();
        Self { cycles: now.cycles, instructions: now.instructions, frames: now.frames }
    }
}
