//! An AT-class PC: an 8086 or 80286, 640 KiB, VGA, an AdLib card and the speaker.
//!
//! A [`Pc`] runs whatever [`Firmware`] it is given. The firmware fills the [`Rom`] with stubs, and serves their calls
//! through a [`Context`].

mod board;
mod context;
mod dma;
mod firmware;
mod inspect;
mod keyboard;
mod memory_map;
mod opl;
mod pc;
mod pic;
mod pit;
mod ports;
mod rom;
mod rtc;
mod sound;
mod state;
pub mod vga;

pub use context::Context;
pub use firmware::Firmware;
pub use pc::{Config, Pc};
pub use rom::{Rom, Stub};
pub use rtc::START_DATE;
pub use undercroft_cpu::Maker;
pub use undercroft_x86::{FarPointer, Flags, Model, Reg8, Reg16, Segment};

/// What is read where nothing answers.
const OPEN_BUS: u8 = 0xFF;
