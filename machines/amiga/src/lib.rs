//! The Amiga 500: a 68000 at 7 MHz and the original chip set, around a ROM that is either an image or built-in
//! [`Firmware`].
//!
//! The chips count time in *slots*, or colour clocks: two of the CPU's cycles, and one turn at chip RAM.

mod audio;
mod beam;
mod blitter;
mod board;
mod chips;
mod cia;
mod config;
mod context;
mod copper;
mod custom;
mod dma;
mod exec;
mod firmware;
mod floppy;
mod ftl;
mod inspect;
mod interrupts;
mod keyboard;
mod machine;
mod map;
mod mouse;
mod ports;
mod registers;
mod serial;
mod slots;
mod video;

pub use config::{ChipRam, Config, FastRam, SlowRam, Standard, Timing};
pub use context::Context;
pub use firmware::{Firmware, Rom};
pub use floppy::{Floppy, FloppyError};
pub use machine::Amiga;
pub use map::SERVICE_PORT;
pub use undercroft_m68k::{Cpu, Status};

const CYCLES_PER_SLOT: u64 = 2;

/// When something that is not coming is due.
const NEVER: u64 = u64::MAX;
