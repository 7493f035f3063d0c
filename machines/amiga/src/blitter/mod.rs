//! The blitter: it combines three sources, A, B and C, into a destination, D, a word at a time.
//!
//! Each word takes the steps of the manual's table of cycles. Every step needs a slot that no other DMA takes, but some
//! leave the bus to the CPU. Time and data are kept apart: steps are counted in bulk, and the words that they stand for
//! are moved only before somebody could tell.

mod words;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Event, EventKind};

use crate::registers::{
    BLTADAT, BLTAFWM, BLTALWM, BLTBDAT, BLTCDAT, BLTCMOD, BLTCON0, BLTCON1, BLTCPTH, BLTDMOD, BLTDPTL, set_pointer,
};

// The channels, in the order of their registers.
pub const C: usize = 0;
pub const B: usize = 1;
pub const A: usize = 2;
pub const D: usize = 3;

/// Idle steps before the first word.
const LEAD_IN: u32 = 3;
/// A multiple of every word's number of steps.
const PATTERN_STEPS: u32 = 12;
/// A footprint has a bit for each 64th of the largest chip RAM.
const PAGE_BITS: u32 = 14;
const MOST_WORDS: u32 = 64 * 1024;

/// BLTCON0 and BLTCON1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Control(pub u16, pub u16);

impl Control {
    const LINE: u16 = 1;
    const DESC: u16 = 1 << 1;
    const FCI: u16 = 1 << 2;
    const IFE: u16 = 1 << 3;
    const EFE: u16 = 1 << 4;
    // The same bits in line mode.
    const SING: u16 = 1 << 1;
    const AUL: u16 = 1 << 2;
    const SUL: u16 = 1 << 3;
    const SUD: u16 = 1 << 4;
    const SIGN: u16 = 1 << 6;

    #[inline(always)]
    fn uses(self, channel: usize) -> bool {
        self.0 >> [9, 10, 11, 8][channel] & 1 != 0
    }

    /// Whether BLTCON1 has any of those bits.
    #[inline(always)]
    fn has(self, bits: u16) -> bool {
        self.1 & bits != 0
    }

    /// How many steps a word takes, and a bit for each that uses the bus.
    fn steps(self) -> (u32, u16) {
        let [c, b, a, d] = [C, B, A, D].map(|channel| self.uses(channel));
        // Whether each step is there, and whether it uses the bus.
        let steps = if self.has(Self::LINE) {
            [(true, false), (b, true), (true, c), (true, false), (b, true), (true, c)]
        } else {
            let idles = !c && (!d || self.has(Self::IFE | Self::EFE));
            [(true, a), (b, true), (c, true), (d, true), (idles, false), (false, false)]
        };
        let present = steps.into_iter().filter(|step| step.0);
        present.fold((0, 0), |(count, bits), (_, uses_bus)| (count + 1, bits | u16::from(uses_bus) << count))
    }
}

/// A blit under way.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Job {
    width: u32,
    words: u32,
    words_done: u32,
    steps_per_word: u32,
    /// None, when the blitter is idle.
    steps_left: u32,
    /// A bit for each of the last [`PATTERN_STEPS`] steps that uses the bus, by the steps left after it.
    pattern: u16,
    /// A bit for each page that the blit may touch.
    footprint: u64,
    /// The fill's carry; or in a line, that this row has had its dot.
    carry: bool,
    /// D is written only after the next word's sources are read.
    delayed: Option<Output>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Output {
    address: u32,
    word: u16,
    /// Where C, B and A were read.
    sources: [u32; 3],
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Blitter {
    pub control: Control,
    /// For A's first and last words in a row.
    pub masks: [u16; 2],
    pub pointers: [u32; 4],
    pub modulos: [i16; 4],
    pub data: [u16; 3],
    /// What the shifters last took in.
    previous: [u16; 3],
    shifted_b: u16,
    /// The opposite of BZERO.
    pub has_made_ones: bool,
    job: Job,
}

impl Blitter {
    pub fn is_valid(&self) -> bool {
        let Job { width, words, words_done, steps_per_word, steps_left, .. } = self.job;
        if !self.is_busy() {
            return words_done == words;
        }
        (width > 0 && (1..=PATTERN_STEPS).contains(&steps_per_word) && words <= MOST_WORDS)
            && (words_done <= words && steps_left <= LEAD_IN + words * steps_per_word)
    }

    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        self.job.steps_left != 0
    }

    #[inline(always)]
    pub fn steps_left(&self) -> u32 {
        self.job.steps_left
    }

    /// No more than are left.
    #[inline(always)]
    pub fn take_steps(&mut self, steps: u32) {
        self.job.steps_left -= steps;
    }

    /// Whether the next step uses the bus, when that many are left, and not none.
    #[inline(always)]
    pub fn wants_bus_with(&self, steps_left: u32) -> bool {
        let Job { words, steps_per_word, pattern, .. } = self.job;
        steps_left <= words * steps_per_word && pattern >> ((steps_left - 1) % PATTERN_STEPS) & 1 != 0
    }

    /// Whether every step of every word uses the bus.
    pub fn never_idles(&self) -> bool {
        self.job.pattern.count_ones() == PATTERN_STEPS
    }

    #[inline(always)]
    pub fn may_touch(&self, address: u32) -> bool {
        self.job.footprint >> ((address >> PAGE_BITS) % u64::BITS) & 1 != 0
    }

    /// Any register but BLTSIZE.
    pub fn write(&mut self, register: u16, value: u16) {
        match register {
            BLTCON0 => self.control.0 = value,
            BLTCON1 => self.control.1 = value,
            BLTAFWM | BLTALWM => self.masks[usize::from(register == BLTALWM)] = value,
            BLTCPTH..=BLTDPTL => set_pointer(&mut self.pointers[usize::from(register - BLTCPTH) / 4], register, value),
            BLTCMOD..=BLTDMOD => self.modulos[usize::from(register - BLTCMOD) / 2] = value as i16 & !1,
            BLTCDAT => self.data[C] = value,
            BLTBDAT => self.load_b(value),
            BLTADAT => self.data[A] = value,
            _ => {}
        }
        if self.is_busy() {
            self.job.footprint = u64::MAX;
        }
    }

    /// BLTSIZE. A blit that is still running is abandoned. `ram_mask` covers the chip RAM's addresses.
    pub fn start(&mut self, size: u16, ram_mask: u32) {
        let (columns, rows) = dimensions(size);
        let is_line = self.control.has(Control::LINE);
        let width = if is_line { 1 } else { columns };
        let (steps_per_word, bits) = self.control.steps();
        let uses_bus = |left: u32| bits >> (steps_per_word - 1 - left % steps_per_word) & 1;
        self.job = Job {
            width,
            words: width * rows,
            words_done: 0,
            steps_per_word,
            steps_left: LEAD_IN + width * rows * steps_per_word,
            pattern: (0..PATTERN_STEPS).fold(0, |pattern, left| pattern | uses_bus(left) << left),
            footprint: if is_line { u64::MAX } else { self.footprint(width, rows, ram_mask) },
            carry: !is_line && self.control.has(Control::FCI),
            delayed: None,
        };
        (self.previous, self.has_made_ones) = ([0; 3], false);
    }

    fn footprint(&self, width: u32, rows: u32, ram_mask: u32) -> u64 {
        let (row, direction) = (2 * i64::from(width), if self.control.has(Control::DESC) { -1 } else { 1 });
        let pages = |channel: usize| {
            let first = i64::from(self.pointers[channel] & ram_mask);
            let last = first + direction * i64::from(rows - 1) * (row + i64::from(self.modulos[channel]));
            let (low, high) = (first.min(last) - row, first.max(last) + row);
            if low < 0 || high > ram_mask.into() {
                return u64::MAX;
            }
            u64::MAX << (low >> PAGE_BITS) & u64::MAX >> (63 - (high >> PAGE_BITS))
        };
        (0..4).filter(|&channel| self.control.uses(channel)).fold(0, |all, channel| all | pages(channel))
    }

    /// What an observer is told of a blit of that size.
    pub fn describe(&self, size: u16) -> Event {
        let (columns, rows) = dimensions(size);
        let name = match self.control {
            control if control.has(Control::LINE) => "line",
            control if control.has(Control::IFE | Control::EFE) => "fill",
            _ => "blit",
        };
        let (Control(bltcon0, bltcon1), [c, b, a, d]) = (self.control, self.pointers);
        let fields = [
            ("bltcon0", bltcon0.into()),
            ("bltcon1", bltcon1.into()),
            ("a", a),
            ("b", b),
            ("c", c),
            ("d", d),
            ("width", columns),
            ("height", rows),
        ];
        Event::new(EventKind::Draw, name, fields.map(|(name, value)| (name, value.into())))
    }
}

/// BLTSIZE's words and rows. Zero means the most.
fn dimensions(size: u16) -> (u32, u32) {
    (u32::from(size.wrapping_sub(1) & 63) + 1, u32::from((size >> 6).wrapping_sub(1) & 1023) + 1)
}
