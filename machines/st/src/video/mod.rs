//! Video: the GLUE chip times the picture, the MMU fetches it, and the shifter turns its bit planes into colours.
//!
//! The [`Beam`] is all that the guest can see. A [`Painter`] follows the same path with a copy of its own, and only
//! while somebody looks.

mod beam;
mod painter;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use beam::{Beam, Edge};
pub use painter::{Painter, Rows};

use crate::Model;
use crate::map::{Lanes, address_byte, with_address_byte};

// Offsets from $FF8200 of the words that hold each register.
const BASE_HIGH: u32 = 0x00;
const BASE_MIDDLE: u32 = 0x02;
const COUNTER_HIGH: u32 = 0x04;
const COUNTER_LOW: u32 = 0x08;
const SYNC_MODE: u32 = 0x0A;
const BASE_LOW: u32 = 0x0C;
const LINE_OFFSET: u32 = 0x0E;
const PALETTE: u32 = 0x40;
const PALETTE_END: u32 = 0x60;
const SHIFT_MODE: u32 = 0x60;
const SCROLL: u32 = 0x64;

const SYNC_50_HZ: u8 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resolution {
    #[default]
    Low,
    Medium,
    High,
}

impl Resolution {
    fn planes(self) -> usize {
        4 >> self as usize
    }

    fn pixels_per_cycle(self) -> usize {
        1 << self as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    base: u32,
    sync_mode: u8,
    shift_mode: u8,
    palette: [u16; 16],
    /// STE: words skipped after each line.
    line_offset: u8,
    /// STE: pixels dropped from the left of each line.
    scroll: u8,
    /// STE: scrolling fetches one more group of words, before the line. Writing `$FF8264` scrolls without.
    preload: bool,
}

impl Registers {
    /// What the GLUE's timing depends on.
    pub fn mode(&self) -> (u8, bool) {
        (self.sync_mode & SYNC_50_HZ, self.resolution() == Resolution::High)
    }

    fn resolution(&self) -> Resolution {
        match self.shift_mode & 3 {
            0 => Resolution::Low,
            1 => Resolution::Medium,
            _ => Resolution::High,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Video {
    pub registers: Registers,
    pub beam: Beam,
}

impl Video {
    /// The machine starts just after a VBL, so that its first frame is a whole one.
    pub const POWER_ON_CYCLE: u64 = beam::VBL_POSITION as u64;

    pub fn new(is_50_hz: bool, resolution: Resolution) -> Self {
        let sync_mode = if is_50_hz { SYNC_50_HZ } else { 0 };
        let registers = Registers { sync_mode, shift_mode: resolution as u8, ..Registers::default() };
        Self { beam: Beam::new(&registers), registers }
    }

    pub fn catch_up(&mut self, now: u64) {
        self.beam.run_to(now, &self.registers);
    }

    /// Whether a write to that register leaves the beam's course alone.
    pub fn is_palette(offset: u32) -> bool {
        (PALETTE..PALETTE_END).contains(&offset)
    }

    /// As far as it has caught up. Line 0 has the VBL.
    pub fn position(&self) -> undercroft_machine::Beam {
        let next_line = self.beam.line_end(&self.registers);
        undercroft_machine::Beam { line: self.beam.line.into(), lines: self.beam.lines.into(), next_line }
    }

    pub fn frame_size(&self) -> (u16, u16) {
        match self.registers.resolution() {
            Resolution::Low => (320, 200),
            Resolution::Medium => (640, 200),
            Resolution::High => (640, 400),
        }
    }

    pub fn read(&mut self, model: Model, offset: u32, now: u64) -> u16 {
        let (registers, is_ste) = (&self.registers, model == Model::Ste);
        let low = |byte: u8| 0xFF00 | u16::from(byte);
        match offset {
            BASE_HIGH | BASE_MIDDLE => low(address_byte(registers.base, offset)),
            COUNTER_HIGH..=COUNTER_LOW => {
                self.catch_up(now);
                low(address_byte(self.beam.counter(), offset - COUNTER_HIGH))
            }
            SYNC_MODE if is_ste => u16::from(registers.sync_mode) << 8,
            SYNC_MODE => u16::from(registers.sync_mode) << 8 | 0xFCFF,
            BASE_LOW if is_ste => low(registers.base as u8),
            LINE_OFFSET if is_ste => low(registers.line_offset),
            PALETTE..PALETTE_END => registers.palette[(offset - PALETTE) as usize / 2],
            SHIFT_MODE if is_ste => u16::from(registers.shift_mode) << 8,
            SHIFT_MODE => u16::from(registers.shift_mode) << 8 | 0xFCFF,
            SCROLL if is_ste => registers.scroll.into(),
            PALETTE_END.. if is_ste => 0,
            _ => 0xFFFF,
        }
    }

    pub fn write(&mut self, model: Model, offset: u32, value: u16, lanes: Lanes, now: u64) {
        self.catch_up(now);
        let (registers, is_ste) = (&mut self.registers, model == Model::Ste);
        let [high, low] = value.to_be_bytes();
        match offset {
            // The low byte is cleared, for programs that know only the ST.
            BASE_HIGH | BASE_MIDDLE if lanes.low => {
                registers.base = with_address_byte(registers.base, offset, low) & !0xFF;
            }
            COUNTER_HIGH..=COUNTER_LOW if is_ste && lanes.low => {
                self.beam.set_counter(with_address_byte(self.beam.counter(), offset - COUNTER_HIGH, low));
            }
            SYNC_MODE if lanes.high => registers.sync_mode = high & 3,
            BASE_LOW if is_ste && lanes.low => registers.base = with_address_byte(registers.base, 4, low),
            LINE_OFFSET if is_ste && lanes.low => registers.line_offset = low,
            // The shifter has no byte strobes, so a byte lands in both halves.
            PALETTE..PALETTE_END => {
                registers.palette[(offset - PALETTE) as usize / 2] = value & if is_ste { 0xFFF } else { 0x777 };
            }
            SHIFT_MODE if lanes.high => registers.shift_mode = high & 3,
            SCROLL if is_ste => (registers.scroll, registers.preload) = (low & 15, lanes.low && low & 15 != 0),
            _ => {}
        }
    }
}
