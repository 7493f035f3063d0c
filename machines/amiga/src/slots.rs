//! Which slots of a line the fixed DMA channels take. The copper, the blitter and the CPU, in that order, share the rest.
//!
//! | Slots | |
//! |---|---|
//! | `$E2`, 1, 3, 5 | Refresh |
//! | 7, 9, `$B` | Disk |
//! | `$D` to `$13`, odd | Audio |
//! | `$15` to `$33`, odd | Sprites |
//! | From DDFSTRT | Bitplanes |

use crate::video::Fetch;

/// Room for the longest line, and a bitplane fetch that overruns it.
const POSITIONS: usize = 256;
const REFRESH: [usize; 4] = [1, 3, 5, 0xE2];

pub const DISK_SLOTS: u64 = 1 << 7 | 1 << 9;

pub fn audio_slot(channel: usize) -> u64 {
    1 << (0x0D + 2 * channel)
}

/// The first of a sprite's two.
pub fn sprite_position(sprite: usize) -> u16 {
    0x15 + 4 * sprite as u16
}

/// What the channels want of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    /// A bit for each slot that disk, audio and sprites take.
    pub early: u64,
    pub bitplanes: Option<Fetch>,
}

/// A cache, and no part of the state.
pub struct Slots {
    pub is_stale: bool,
    demand: Option<Demand>,
    /// How many free slots come before each position.
    free_before: [u8; POSITIONS],
    /// The first free slot from each position on.
    next_free: [u8; POSITIONS],
}

impl Default for Slots {
    fn default() -> Self {
        Self { is_stale: true, demand: None, free_before: [0; POSITIONS], next_free: [0; POSITIONS] }
    }
}

impl Slots {
    pub fn allot(&mut self, demand: Demand) {
        self.is_stale = false;
        if self.demand.replace(demand) == Some(demand) {
            return;
        }
        let mut is_free = [true; POSITIONS];
        (0..u64::BITS as usize).for_each(|slot| is_free[slot] = demand.early >> slot & 1 == 0);
        let bitplanes = demand.bitplanes.into_iter().flat_map(Fetch::slots);
        bitplanes.chain(REFRESH).for_each(|slot| is_free[slot % POSITIONS] = false);
        let mut count = 0;
        for (before, is_free) in self.free_before.iter_mut().zip(is_free) {
            *before = count;
            count += u8::from(is_free);
        }
        let mut next = u8::MAX;
        for position in (0..POSITIONS).rev() {
            next = if is_free[position] { position as u8 } else { next };
            self.next_free[position] = next;
        }
    }

    #[inline(always)]
    pub fn next_free(&self, position: u8) -> u8 {
        self.next_free[usize::from(position)]
    }

    #[inline(always)]
    pub fn free_between(&self, from: u8, to: u8) -> u32 {
        self.free_before[usize::from(to)].wrapping_sub(self.free_before[usize::from(from)]).into()
    }

    #[inline(always)]
    pub fn is_free(&self, position: u8) -> bool {
        self.next_free(position) == position
    }

    /// The position just after that many free slots from `from`. The line must have them.
    pub fn after_free(&self, from: u8, count: u32) -> u8 {
        let wanted = u32::from(self.free_before[usize::from(from)]) + count;
        self.free_before.partition_point(|&before| u32::from(before) < wanted) as u8
    }
}
