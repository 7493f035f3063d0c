//! One interface for every machine.

use std::collections::BTreeMap;

use serde_bytes::ByteBuf;
use undercroft_cpu::{Architecture, Endian, Guest, Observer, PC};

use crate::{Frame, Input, Inspect, Skipped, Snapshot, SnapshotError, UnsupportedLog};

/// Every machine's sound comes at this many samples a second.
pub const SAMPLE_RATE: u32 = 48_000;

/// Left and right.
pub type Sample = [i16; 2];

/// What the guest has written to its media, as named parts that the machine alone interprets. Empty if nothing.
pub type Overlay = BTreeMap<String, ByteBuf>;

/// A whole computer. Its state is a function of its media, its settings and its timed input: neither the engine, nor
/// the [`Output`], nor where runs pause, nor any `&self` method makes a difference to it.
pub trait Machine: Inspect {
    /// Runs to the end of the frame, or to the first instruction boundary at or after cycle `until` if that is sooner.
    fn run(&mut self, until: u64, observer: Option<&mut dyn Observer>) -> Stop;

    fn counters(&self) -> Counters;

    fn cycles_per_second(&self) -> u64;

    fn set_output(&mut self, output: Output);

    /// The last frame that ended. It is up to date only if video was on for the whole of that frame.
    fn frame(&self) -> &Frame;

    /// Appends the sound made, while audio was on, between the last call and now.
    fn take_audio(&mut self, samples: &mut Vec<Sample>);

    /// What the guest has printed on its console since the last call.
    fn take_console(&mut self) -> String;

    /// Delivers input at the present cycle.
    fn input(&mut self, input: &Input) -> Result<(), MediaError>;

    fn cpus(&self) -> Vec<CpuView>;

    /// The first is the main CPU's address space.
    fn spaces(&self) -> Vec<MemorySpace>;

    /// Reads from the space at that index in [`spaces`](Self::spaces), without side effects.
    fn peek(&self, space: usize, address: u32, bytes: &mut [u8]);

    /// The programs that built-in firmware has loaded and that are still resident, oldest first.
    fn modules(&self) -> Vec<Module>;

    /// What the guest has asked for that we do not handle.
    fn unsupported(&self) -> &UnsupportedLog;

    /// The SHA-256 of the firmware's ROM images, in hexadecimal. Built-in ones are replaced by a restored state's.
    fn firmware_hash(&self) -> String;

    fn overlay(&self) -> Overlay;

    /// Changes whenever [`overlay`](Self::overlay) may have, and is cheap to ask.
    fn overlay_revision(&self) -> u64;

    /// Starts from what an earlier run wrote. Only before the first [`run`](Self::run).
    fn load_overlay(&mut self, overlay: &Overlay) -> Result<(), MediaError>;

    fn save(&self) -> Snapshot;

    /// Takes on a saved state, with the built-in ROMs that it carries. One that does not fit this machine, its media or
    /// the user's ROM is refused, and changes nothing.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError>;
}

/// Why [`Machine::run`] returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A frame ended.
    Frame,
    /// The cycle asked for came.
    Time,
    /// The observer paused the run.
    Paused,
    /// The guest is waiting for console input and has none. It waits in emulated time, so running on is fine.
    WantsConsole,
    /// The guest's program ended with this status. Said once; the machine then idles, still showing its screen.
    Exit(u8),
    /// The guest cannot go on, for this reason. Said once; the machine then idles, still showing its screen.
    Stuck(String),
}

/// Totals since power-on, except the last two, which are not guest state and count since the machine was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub frames: u64,
    pub cycles: u64,
    pub instructions: u64,
    pub jit_instructions: u64,
    pub skipped: Skipped,
}

/// Whether anybody is looking or listening. Both start off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub video: bool,
    pub audio: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CpuView {
    pub name: &'static str,
    /// The value that an [`Observer`] is given: on the x86, CS in the high half and IP in the low.
    pub pc: u32,
    pub registers: Vec<Register>,
    pub architecture: Architecture,
    /// The index of the space that its addresses are in.
    pub space: usize,
    /// The next instruction's address in that space.
    pub code_address: u32,
    /// This CPU's, since power-on.
    pub instructions: u64,
}

impl CpuView {
    pub fn of<G: Guest>(name: &'static str, cpu: &G, space: usize, instructions: u64) -> Self {
        let pc = cpu.slots()[usize::from(PC.0)];
        Self {
            name,
            pc: G::visible_pc(pc),
            registers: cpu.named_registers().map(|(name, bits, value)| Register { name, bits, value }).collect(),
            architecture: cpu.architecture(),
            space,
            code_address: G::code_address(pc),
            instructions,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub name: &'static str,
    pub bits: u8,
    pub value: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemorySpace {
    pub name: &'static str,
    pub size: u32,
    pub endian: Endian,
}

/// A loaded program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    /// Its file's name, without the folder.
    pub name: String,
    /// The linear address of its image's first byte.
    pub base: u32,
}

/// A disk, an overlay or an input that this machine cannot take.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct MediaError(pub String);
