//! The Atari ST and STE: a 68000 at 8 MHz and its chips, around a ROM that is either an image or built-in
//! [`Firmware`].

mod acia;
mod blitter;
mod board;
mod charset;
mod chips;
mod config;
mod context;
mod events;
mod firmware;
mod floppy;
mod inspect;
mod io;
mod keyboard;
mod machine;
mod map;
mod mfp;
mod outputs;
mod roms;
mod sound;
mod video;

pub use charset::{decode_character, encode_character};
pub use config::{Config, Model, Monitor, Ram, Refresh};
pub use context::Context;
pub use firmware::{Firmware, Rom};
pub use floppy::{Floppy, FloppyError};
pub use machine::St;
pub use map::SERVICE_PORT;
pub use undercroft_formats::atari_disk::Place;
pub use undercroft_m68k::{Cpu, Status};

/// A quarter of a European ST's crystal.
pub const CYCLES_PER_SECOND: u64 = 8_021_247;
