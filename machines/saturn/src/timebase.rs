//! Three measures of time.
//!
//! The CPUs, the SCU and the video count *cycles* of a clock that the SMPC switches between two speeds. The sound and
//! the CD block count *ticks* of a crystal of their own. The outside world needs one steady rate, and is given *time*:
//! cycles of the fast clock, whichever is running.

use serde::{Deserialize, Serialize};
use undercroft_machine::Rate;
use undercroft_saturn_sound::TICKS_PER_SECOND;
use undercroft_saturn_video::DotClock;

/// The fast clock.
pub const CYCLES_PER_SECOND: u64 = 28_636_360;
/// Some 300 years, which leaves room for any sum of times.
pub const LAST_CYCLE: u64 = 1 << 58;

const TICKS: Rate = Rate { ticks_per_second: TICKS_PER_SECOND, cycles_per_second: CYCLES_PER_SECOND };
/// A line lasts 1820 fast cycles, or 1708 slow ones.
const SLOW: Rate = Rate { ticks_per_second: 1820, cycles_per_second: 1708 };

/// The cycles in so many microseconds, near enough at either speed.
pub const fn microseconds(count: u64) -> u64 {
    count * 28
}

pub fn time_of_tick(tick: u64) -> u64 {
    TICKS.cycle_of(tick)
}

/// The clock, and when it was last switched.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Timebase {
    pub clock: DotClock,
    cycle: u64,
    time: u64,
}

impl Timebase {
    pub const POWER_ON: Self = Self { clock: DotClock::Slow, cycle: 0, time: 0 };

    pub fn switch(&mut self, cycle: u64, clock: DotClock) {
        *self = Self { clock, cycle, time: self.time_at(cycle) };
    }

    pub fn time_at(self, cycle: u64) -> u64 {
        let cycles = cycle.saturating_sub(self.cycle);
        self.time + if self.clock == DotClock::Slow { SLOW.ticks_at(cycles) } else { cycles }
    }

    /// The first cycle at or after `time`.
    pub fn cycle_of(self, time: u64) -> u64 {
        let time = time.saturating_sub(self.time);
        self.cycle.saturating_add(if self.clock == DotClock::Slow { SLOW.cycle_of(time) } else { time })
    }

    pub fn ticks_at(self, cycle: u64) -> u64 {
        TICKS.ticks_at(self.time_at(cycle))
    }

    pub fn cycle_of_tick(self, tick: u64) -> u64 {
        self.cycle_of(TICKS.cycle_of(tick))
    }

    pub fn seconds_at(self, cycle: u64) -> u64 {
        self.time_at(cycle) / CYCLES_PER_SECOND
    }

    pub fn is_valid(self, now: u64) -> bool {
        self.cycle <= now && self.time < LAST_CYCLE
    }
}
