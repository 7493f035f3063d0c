//! The Saturn's two video chips. VDP1 draws a list of sprites and polygons into a framebuffer; VDP2 times the picture
//! and lays that framebuffer among its scrolling and rotating backgrounds.
//!
//! Time is in SH-2 cycles, and addresses are offsets from 0x05C00000. Nothing ticks: each chip catches up when the
//! guest touches it, and at the few events of a field.

mod beam;
mod ram;
mod vdp1;
mod vdp2;
mod video;

pub use beam::{DotClock, Lines, Standard};
pub use video::{FRAMEBUFFER, LAYERS, Signal, Video};

/// The low `bits` of a value, as a signed number.
const fn signed(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}
