//! One of a CIA's two timers. It counts down to zero, and on the next pulse underflows and reloads.

use serde::{Deserialize, Serialize};

const START: u8 = 1;
const RUNMODE_ONE_SHOT: u8 = 1 << 3;
/// A strobe, which reads as zero.
const LOAD: u8 = 1 << 4;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timer {
    pub counter: u16,
    latch: u16,
    /// CRA or CRB.
    pub control: u8,
}

impl Default for Timer {
    fn default() -> Self {
        Self { counter: u16::MAX, latch: u16::MAX, control: 0 }
    }
}

impl Timer {
    /// The pulses up to the next underflow.
    pub fn pulses_left(&self) -> Option<u64> {
        (self.control & START != 0).then_some(u64::from(self.counter) + 1)
    }

    /// Gives the underflows.
    pub fn count(&mut self, pulses: u64) -> u64 {
        let Some(left) = self.pulses_left() else { return 0 };
        let Some(beyond) = pulses.checked_sub(left) else {
            self.counter -= pulses as u16;
            return 0;
        };
        if self.control & RUNMODE_ONE_SHOT != 0 {
            (self.counter, self.control) = (self.latch, self.control & !START);
            return 1;
        }
        let period = u64::from(self.latch) + 1;
        self.counter = self.latch - (beyond % period) as u16;
        1 + beyond / period
    }

    pub fn write_low(&mut self, value: u8) {
        self.latch = self.latch & 0xFF00 | u16::from(value);
    }

    /// This loads a stopped timer. On the 8520 it also loads and starts a one-shot.
    pub fn write_high(&mut self, value: u8) {
        self.latch = self.latch & 0xFF | u16::from(value) << 8;
        if self.control & RUNMODE_ONE_SHOT != 0 {
            (self.counter, self.control) = (self.latch, self.control | START);
        } else if self.control & START == 0 {
            self.counter = self.latch;
        }
    }

    pub fn write_control(&mut self, value: u8) {
        self.control = value & !LOAD;
        if value & LOAD != 0 {
            self.counter = self.latch;
        }
    }
}
