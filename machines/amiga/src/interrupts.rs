//! Paula's interrupt controller: fourteen requests, which share the 68000's levels 1 to 6.

use serde::{Deserialize, Serialize};

use crate::NEVER;
use crate::registers::set_or_clear;

/// A bit of INTENA and INTREQ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source(u8);

impl Source {
    pub const TBE: Self = Self(0);
    pub const DSKBLK: Self = Self(1);
    pub const PORTS: Self = Self(3);
    pub const VERTB: Self = Self(5);
    pub const BLIT: Self = Self(6);
    pub const RBF: Self = Self(11);
    pub const DSKSYN: Self = Self(12);
    pub const EXTER: Self = Self(13);

    pub fn audio(channel: usize) -> Self {
        Self(7 + channel as u8)
    }
}

const LEVELS: [u8; 15] = [1, 1, 1, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 6];
const INTEN: u16 = 1 << 14;
/// The slots that a request takes to reach the CPU and be noticed.
const DELAY: u64 = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Interrupts {
    pub enabled: u16,
    pub requested: u16,
    /// When each source, as last requested or enabled, reaches the CPU.
    arrivals: [u64; LEVELS.len()],
}

fn each_bit(mut bits: u16) -> impl Iterator<Item = usize> {
    bits &= (1 << LEVELS.len()) - 1;
    std::iter::from_fn(move || {
        let bit = bits.checked_ilog2()?;
        bits ^= 1 << bit;
        Some(bit as usize)
    })
}

impl Interrupts {
    fn listening(&self) -> u16 {
        if self.enabled & INTEN != 0 { self.enabled } else { 0 }
    }

    fn delay(&mut self, bits: u16, time: u64) {
        each_bit(bits).for_each(|bit| self.arrivals[bit] = time + DELAY);
    }

    pub fn is_requested(&self, source: Source) -> bool {
        self.requested >> source.0 & 1 != 0
    }

    /// Whether a request from there would be news to the CPU, so that its time matters.
    pub fn awaits(&self, source: Source) -> bool {
        (self.listening() & !self.requested) >> source.0 & 1 != 0
    }

    pub fn raise(&mut self, source: Source, time: u64) {
        self.delay(1 << source.0 & !self.requested, time);
        self.requested |= 1 << source.0;
    }

    pub fn write_requests(&mut self, value: u16, time: u64) {
        let requested = set_or_clear(self.requested, value);
        self.delay(requested & !self.requested, time);
        self.requested = requested;
    }

    pub fn write_enables(&mut self, value: u16, time: u64) {
        let before = self.listening();
        self.enabled = set_or_clear(self.enabled, value);
        self.delay(self.listening() & !before & self.requested, time);
    }

    #[inline]
    pub fn level(&self, time: u64) -> u8 {
        each_bit(self.listening() & self.requested).find(|&bit| self.arrivals[bit] <= time).map_or(0, |bit| LEVELS[bit])
    }

    /// When a request that is on its way arrives.
    #[inline]
    pub fn next_arrival(&self, time: u64) -> u64 {
        let arrivals = each_bit(self.listening() & self.requested).map(|bit| self.arrivals[bit]);
        arrivals.filter(|&arrival| arrival > time).min().unwrap_or(NEVER)
    }
}
