//! The YM2149's registers. The CPU selects one at `$FF8800`, reads it there and writes it at `$FF8802`.
//!
//! Two of them are I/O ports: A selects the floppy drive and side, and B is the printer's data.

use serde::{Deserialize, Serialize};
use undercroft_machine::{Chip, Event, Voice};

use crate::CYCLES_PER_SECOND;

pub(super) const NOISE_PERIOD: usize = 6;
pub(super) const MIXER: usize = 7;
pub(super) const LEVEL_A: usize = 8;
pub(super) const ENVELOPE_PERIOD: usize = 11;
pub(super) const ENVELOPE_SHAPE: usize = 13;
const PORT_A: usize = 14;

/// In the mixer register.
const PORT_A_OUTPUT: u8 = 0x40;

/// The bits that each register has.
const MASKS: [u8; 16] = [0xFF, 15, 0xFF, 15, 0xFF, 15, 31, 0xFF, 31, 31, 31, 0xFF, 0xFF, 15, 0xFF, 0xFF];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Psg {
    registers: [u8; 16],
    /// Above 15, the chip does not answer.
    selected: u8,
    /// What a read gives: until the next selection, a value just written keeps all its bits.
    latch: u8,
}

impl Psg {
    pub fn select(&mut self, number: u8) {
        self.selected = number;
        self.latch = if number < 16 { self.register(number.into()) } else { 0xFF };
    }

    pub fn read(&self) -> u8 {
        self.latch
    }

    pub fn write(&mut self, value: u8) {
        if let Some(register) = self.registers.get_mut(usize::from(self.selected)) {
            (*register, self.latch) = (value, value);
        }
    }

    pub fn write_event(&self, value: u8) -> Event {
        Event::sound_write("YM2149", self.selected.into(), value.into())
    }

    pub fn chip(&self) -> Chip {
        Chip::new("psg").with_named(
            "a_fine a_coarse b_fine b_coarse c_fine c_coarse noise_period mixer a_level b_level c_level envelope_fine \
             envelope_coarse envelope_shape port_a port_b",
            self.registers,
        )
    }

    pub fn voices(&self) -> impl Iterator<Item = Voice> {
        /// The chip's clock is a quarter of the CPU's, and a wave lasts 16 of its cycles for each count.
        const CYCLES_PER_COUNT: u64 = 4 * 16;
        ["A", "B", "C"].into_iter().enumerate().map(|(channel, name)| {
            let level = u32::from(self.register(LEVEL_A + channel).min(15));
            Voice {
                name: format!("YM2149 {name}"),
                is_on: level > 0 && !self.register(MIXER) >> channel & 0b1001 != 0,
                hertz: (CYCLES_PER_SECOND / CYCLES_PER_COUNT) as u32 / self.pair(2 * channel).max(1),
                level: (level * 100 / 15) as u8,
            }
        })
    }

    pub(super) fn register(&self, number: usize) -> u8 {
        self.registers[number] & MASKS[number]
    }

    /// A fine and a coarse register together.
    pub(super) fn pair(&self, fine: usize) -> u32 {
        u32::from(self.register(fine + 1)) << 8 | u32::from(self.register(fine))
    }

    /// Whether a write now starts the envelope over.
    pub fn selects_envelope_shape(&self) -> bool {
        usize::from(self.selected) == ENVELOPE_SHAPE
    }

    /// Port A's pins, which are pulled up while it is an input.
    pub fn port_a(&self) -> u8 {
        if self.registers[MIXER] & PORT_A_OUTPUT == 0 { 0xFF } else { self.registers[PORT_A] }
    }
}
