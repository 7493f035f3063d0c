//! Time: one integer clock of CPU cycles, with absolute deadlines.

use serde::{Deserialize, Serialize};

/// The events to come, each at most once. Events due on the same cycle fire in the order of `E`.
///
/// Short slices are what slows the JIT most, so schedule nothing that the guest cannot see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scheduler<E> {
    /// Latest first.
    pending: Vec<(u64, E)>,
}

impl<E> Default for Scheduler<E> {
    fn default() -> Self {
        Self { pending: Vec::new() }
    }
}

impl<E: Copy + Ord> Scheduler<E> {
    /// Sets when `event` is due, in place of any earlier setting; `None` cancels it.
    pub fn set(&mut self, event: E, time: Option<u64>) {
        if time.is_some_and(|time| self.pending.contains(&(time, event))) {
            return;
        }
        self.pending.retain(|&(_, other)| other != event);
        if let Some(time) = time {
            let place = self.pending.partition_point(|&other| other > (time, event));
            self.pending.insert(place, (time, event));
        }
    }

    /// When the next event is due.
    #[inline]
    pub fn deadline(&self) -> u64 {
        self.pending.last().map_or(u64::MAX, |&(time, _)| time)
    }

    /// Takes the next event that is due by `now`, with the cycle for which it was set.
    #[inline]
    pub fn pop_due(&mut self, now: u64) -> Option<(u64, E)> {
        self.pending.pop_if(|&mut (time, _)| time <= now)
    }
}

/// A chip's clock against the CPU's. Both start at zero, and conversions never drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub ticks_per_second: u64,
    pub cycles_per_second: u64,
}

impl Rate {
    /// How many ticks have been completed at `cycle`.
    #[inline]
    pub fn ticks_at(self, cycle: u64) -> u64 {
        let (seconds, rest) = (cycle / self.cycles_per_second, cycle % self.cycles_per_second);
        seconds
            .saturating_mul(self.ticks_per_second)
            .saturating_add(rest * self.ticks_per_second / self.cycles_per_second)
    }

    /// The first cycle at which `ticks` have been completed.
    #[inline]
    pub fn cycle_of(self, ticks: u64) -> u64 {
        let (seconds, rest) = (ticks / self.ticks_per_second, ticks % self.ticks_per_second);
        let part = (rest * self.cycles_per_second).div_ceil(self.ticks_per_second);
        seconds.saturating_mul(self.cycles_per_second).saturating_add(part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_fire_by_time_then_by_their_own_order() {
        let mut scheduler = Scheduler::default();
        for (event, time) in
            [('c', Some(5)), ('b', Some(9)), ('a', Some(9)), ('d', Some(1)), ('c', Some(20)), ('d', None)]
        {
            scheduler.set(event, time);
        }
        let due: Vec<_> = std::iter::from_fn(|| scheduler.pop_due(10)).collect();
        assert_eq!(due, [(9, 'a'), (9, 'b')]);
        assert_eq!(scheduler.deadline(), 20);
    }

    #[test]
    fn a_tick_completes_on_exactly_its_cycle() {
        let rate = Rate { ticks_per_second: 1_193_182, cycles_per_second: 12_000_000 };
        for ticks in [1, 65_536, 1_193_182, 1 << 40] {
            assert_eq!(rate.ticks_at(rate.cycle_of(ticks)), ticks);
            assert_eq!(rate.ticks_at(rate.cycle_of(ticks) - 1), ticks - 1);
        }
    }
}
