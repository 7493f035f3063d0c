//! The AdLib card's YM3812 (OPL2): an address at port 388h, data at 389h, and a sample every 72 clocks of 3.58 MHz.
//!
//! All that the guest can read is the status of two timers, so that and the registers are the chip's guest state.
//! The sound is made from the registers by a [`Synthesiser`], only while somebody listens.

mod envelope;
mod operator;
mod registers;
mod synthesiser;

use serde::{Deserialize, Serialize};
use undercroft_machine::Voice;

pub use self::registers::Registers;
pub use self::synthesiser::Synthesiser;

pub const SAMPLES_PER_SECOND: u64 = 49_716;

const TIMER_PRESETS: [u8; 2] = [0x02, 0x03];
const TIMER_CONTROL: u8 = 0x04;
/// The timers count every 80 and 320 µs.
const SAMPLES_PER_COUNT: [u64; 2] = [4, 16];
/// Each timer's flag in the status, which is also its mask in the control register.
const TIMER_FLAGS: [u8; 2] = [0x40, 0x20];
const IRQ: u8 = 0x80;
/// These read as ones on an OPL2 and as zeros on an OPL3, which is how programs tell them apart.
const STATUS_OPL2: u8 = 0x06;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Opl {
    pub registers: Registers,
    address: u8,
    flags: u8,
    /// The sample at which each running timer overflows.
    overflows: [Option<u64>; 2],
}

impl Opl {
    fn timer_period(&self, timer: usize) -> u64 {
        (256 - u64::from(self.registers.get(TIMER_PRESETS[timer]))) * SAMPLES_PER_COUNT[timer]
    }

    fn catch_up(&mut self, sample: u64) {
        for (timer, flag) in TIMER_FLAGS.into_iter().enumerate() {
            if let Some(overflow) = self.overflows[timer].filter(|&overflow| overflow <= sample) {
                let period = self.timer_period(timer);
                self.overflows[timer] = Some(sample + period - (sample - overflow) % period);
                self.flags |= flag & !self.registers.get(TIMER_CONTROL);
            }
        }
    }

    pub fn read_status(&mut self, sample: u64) -> u8 {
        self.catch_up(sample);
        self.flags | STATUS_OPL2 | if self.flags != 0 { IRQ } else { 0 }
    }

    pub fn select(&mut self, address: u8) {
        self.address = address;
    }

    pub fn selected(&self) -> u8 {
        self.address
    }

    pub fn voices(&self) -> impl Iterator<Item = Voice> {
        const QUIETEST: u32 = 63;
        (0..registers::CHANNELS).map(|channel| {
            let carrier = self.registers.settings(channel, 1);
            Voice {
                name: format!("OPL2 {}", channel + 1),
                is_on: (0..2).any(|operator| self.registers.is_keyed(channel, operator)),
                hertz: ((u64::from(carrier.f_number) * SAMPLES_PER_SECOND) >> (20 - carrier.block)) as u32,
                level: ((QUIETEST - u32::from(carrier.total_level)) * 100 / QUIETEST) as u8,
            }
        })
    }

    pub fn write(&mut self, value: u8, sample: u64) {
        self.catch_up(sample);
        if self.address == TIMER_CONTROL && value & IRQ != 0 {
            self.flags = 0;
            return;
        }
        self.registers.set(self.address, value);
        if self.address == TIMER_CONTROL {
            self.flags &= !value;
            for (timer, step) in SAMPLES_PER_COUNT.into_iter().enumerate() {
                // The prescaler runs freely, so the first count comes early.
                let overflow = self.overflows[timer].unwrap_or(sample - sample % step + self.timer_period(timer));
                self.overflows[timer] = (value & 1 << timer != 0).then_some(overflow);
            }
        }
    }

    /// Whether timer 1 is set to key every channel, which is left out.
    pub fn is_speaking(&self) -> bool {
        self.registers.composite_sine_mode() && self.overflows[0].is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timers_overflow_reload_and_can_be_masked() {
        let mut opl = Opl::default();
        let write = |opl: &mut Opl, address, value, sample| {
            opl.select(address);
            opl.write(value, sample);
        };
        for (address, value) in [(2, 0xFE), (3, 0xFF), (4, 0x03)] {
            write(&mut opl, address, value, 0);
        }
        assert_eq!([7, 8, 16].map(|sample| opl.read_status(sample)), [0x06, 0xC6, 0xE6]);
        write(&mut opl, 4, 0x80, 17);
        assert_eq!([23, 24].map(|sample| opl.read_status(sample)), [0x06, 0xC6]);
        write(&mut opl, 4, 0x43, 25);
        assert_eq!(opl.read_status(100), 0xA6);
    }
}
