//! Bitplane DMA.
//!
//! From DDFSTRT, Agnus fetches in units of eight slots, up to and including the unit that starts at or after DDFSTOP. A
//! unit brings one word of each plane, or two in high resolution. Plane 1 comes last, and sets Denise's shifters going.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::playfield::Playfield;
use super::{Mode, PLANES};
use crate::map::ChipView;

const UNIT: u16 = 8;
/// The hardware's own limits.
const EARLIEST_START: u16 = 0x18;
const LATEST_STOP: u16 = 0xD8;

/// In a line of one plane.
const MOST_WORDS: usize = 64;

/// Each plane's slot in the fetch of one word.
const LORES_ORDER: [u16; PLANES] = [7, 3, 5, 1, 6, 2];
const HIRES_ORDER: [u16; PLANES] = [3, 1, 2, 0, 0, 0];

/// One line's fetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fetch {
    pub start: u16,
    end: u16,
    pub planes: usize,
    is_hires: bool,
}

impl Fetch {
    /// A word takes 2 to this power of slots.
    fn period_bits(self) -> u16 {
        if self.is_hires { 2 } else { 3 }
    }

    fn words(self) -> u16 {
        (self.end - self.start) >> self.period_bits()
    }

    #[inline]
    fn slot(self, plane: usize, word: u16) -> u16 {
        self.start + (word << self.period_bits()) + if self.is_hires { HIRES_ORDER[plane] } else { LORES_ORDER[plane] }
    }

    /// Which of a plane's words are fetched in those slots.
    #[inline]
    pub fn words_in(self, plane: usize, slots: &Range<u16>) -> Range<u16> {
        let bits = self.period_bits();
        let before =
            |slot: u16| ((slot.saturating_sub(self.slot(plane, 0)) + (1 << bits) - 1) >> bits).min(self.words());
        before(slots.start)..before(slots.end)
    }

    pub fn first_load(self) -> u16 {
        self.slot(0, 0)
    }

    pub fn loads_in(self, slots: &Range<u16>) -> bool {
        !self.words_in(0, slots).is_empty()
    }

    pub fn slots(self) -> impl Iterator<Item = usize> {
        (0..self.planes).flat_map(move |plane| (0..self.words()).map(move |word| self.slot(plane, word).into()))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bitplanes {
    pub pointers: [u32; PLANES],
    /// For the odd planes and the even ones.
    pub modulos: [i16; 2],
    /// DDFSTRT and DDFSTOP.
    pub limits: [u16; 2],
    /// The slots of this line's fetch, once it has started.
    run: Option<Range<u16>>,
}

impl Bitplanes {
    pub fn is_valid(&self) -> bool {
        self.run.as_ref().is_none_or(|run| run.start < run.end && run.end < LATEST_STOP + 2 * UNIT)
    }

    /// Where a fetch from `start` ends, if DDFSTOP is compared from `cursor` on.
    fn end(&self, start: u16, cursor: u16) -> u16 {
        let stop =
            if (start.max(cursor)..LATEST_STOP).contains(&self.limits[1]) { self.limits[1] } else { LATEST_STOP };
        start + stop.saturating_sub(start).next_multiple_of(UNIT) + UNIT
    }

    pub fn set_limit(&mut self, is_stop: bool, value: u16, cursor: u16) {
        self.limits[usize::from(is_stop)] = value & 0xFC;
        if let Some(run) = self.run.clone().filter(|run| is_stop && cursor + UNIT <= run.end) {
            self.run = Some(run.start..self.end(run.start, cursor));
        }
    }

    /// The fetch that has started, or else the one that will. A start that the beam has passed is missed.
    #[inline]
    pub fn fetch(&self, mode: Mode, cursor: u16) -> Option<Fetch> {
        let start = self.limits[0].max(EARLIEST_START);
        let coming = || (cursor..=LATEST_STOP).contains(&start).then(|| start..self.end(start, cursor));
        let Range { start, end } = self.run.clone().or_else(coming)?;
        Some(Fetch { start, end, planes: mode.planes_fetched(), is_hires: mode.is_hires() })
    }

    /// Gives Denise the words of those slots.
    pub fn read(&self, fetch: Fetch, slots: &Range<u16>, ram: ChipView, to: &mut Playfield, mode: Mode, scroll: u16) {
        let loads = fetch.words_in(0, slots);
        let mut buffer = [0; MOST_WORDS];
        for plane in 0..fetch.planes.max(mode.planes_shown()) {
            // Plane 1 comes last in each word. So another plane may have had its first word already, or have one more.
            let fetched = if plane < fetch.planes { fetch.words_in(plane, slots) } else { loads.end..loads.end };
            let (latched, new) =
                buffer[loads.start.into()..fetched.end.into()].split_at_mut((fetched.start - loads.start).into());
            latched.fill(to.latches[plane]);
            ram.read(self.pointers[plane], new);
            to.latches[plane] = new.last().copied().unwrap_or(to.latches[plane]);
            to.shift_out(
                plane,
                &buffer[loads.start.into()..loads.end.into()],
                fetch.slot(0, loads.start),
                mode,
                scroll,
            );
        }
    }

    /// Moves the pointers over those slots. Each plane's last word brings its modulo.
    pub fn advance(&mut self, fetch: Fetch, slots: &Range<u16>) {
        self.run = Some(fetch.start..fetch.end);
        for plane in 0..fetch.planes {
            let words = fetch.words_in(plane, slots);
            let modulo = if !words.is_empty() && words.end == fetch.words() { self.modulos[plane % 2] } else { 0 };
            self.pointers[plane] = self.pointers[plane].wrapping_add_signed(2 * words.len() as i32 + i32::from(modulo));
        }
    }

    pub fn end_line(&mut self) {
        self.run = None;
    }

    pub fn skip_lines(&mut self, fetch: Fetch, lines: i32) {
        for plane in 0..fetch.planes {
            let stride = 2 * i32::from(fetch.words()) + i32::from(self.modulos[plane % 2]);
            self.pointers[plane] = self.pointers[plane].wrapping_add_signed(lines * stride);
        }
    }
}
