//! How a run ended.

use serde::Serialize;
use undercroft_machine::Unsupported;

use crate::{HookAccount, MediumHash, Settings};

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum End {
    /// The number of frames asked for has run.
    Frames,
    /// The condition held.
    Until,
    /// The input file said `stop`.
    Input,
    /// A wait in the input file ran out of time.
    TimedOut(String),
    GuestExit(u8),
    /// The guest cannot go on.
    Stuck(String),
    /// The guest waits for input that can never come.
    Starved,
    /// The user closed the window or the output pipe, or pressed Ctrl-C.
    Quit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Done,
    /// A condition never held.
    Unmet(String),
    /// The guest cannot go on.
    Stuck(String),
}

/// What `--report` writes; `docs/running.md` explains the fields.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub machine: String,
    pub title: Option<String>,
    pub frames: u64,
    pub cycles: u64,
    pub instructions: u64,
    pub jit_instructions: u64,
    pub state_hash: String,
    pub frame_hash: String,
    pub guest_exit: Option<u8>,
    pub unsupported: Vec<Unsupported>,
    pub hooks: Vec<HookAccount>,
    pub firmware_hash: String,
    pub stop: &'static str,
    pub message: Option<String>,
    pub media: Vec<MediumHash>,
    pub settings: Settings,
    pub version: &'static str,
}
