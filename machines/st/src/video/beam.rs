//! The GLUE's counters, and the MMU's video address that follows them.
//!
//! The GLUE compares its position with a few fixed values, each of which counts in one mode only. Display enable (DE)
//! goes on and off at those points, and the MMU fetches a word every four cycles while it is on. A program that changes
//! mode round one of the points makes the GLUE miss it, which is how borders are removed. The positions are those that
//! Hatari's `video.c` reports from real machines, counted to the start of the CPU's bus cycle.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Registers, Resolution, SYNC_50_HZ};
use crate::map::DMA_ADDRESS_MASK;

/// Where in a line the mode decides its length.
const LENGTH_CHECK: u16 = 52;
/// Before the end of a line: the sync pulse, which ends DE whatever the mode; and the decision on the next line.
const SYNC_LEAD: u16 = 48;
const VERTICAL_CHECK_LEAD: u16 = 12;
/// The last lines of a frame are its sync pulse, during which the address is reloaded.
const SYNC_LINES: u16 = 3;
/// Where in line 0 the VBL interrupt comes.
pub(super) const VBL_POSITION: u16 = 64;
/// How long after DE changes the MFP has counted it and can interrupt.
const EDGE_DELAY: u64 = 28;
const CYCLES_PER_WORD: u16 = 4;

/// One mode's comparison values.
pub(super) struct Timing {
    pub line_cycles: u16,
    pub enable_on: u16,
    enable_off: u16,
    pub lines: u16,
    pub first_line: u16,
    end_line: u16,
}

const HZ_50: Timing =
    Timing { line_cycles: 512, enable_on: 56, enable_off: 376, lines: 313, first_line: 63, end_line: 263 };
const HZ_60: Timing =
    Timing { line_cycles: 508, enable_on: 52, enable_off: 372, lines: 263, first_line: 34, end_line: 234 };
pub(super) const MONO: Timing =
    Timing { line_cycles: 224, enable_on: 4, enable_off: 164, lines: 501, first_line: 34, end_line: 434 };
const TIMINGS: [&Timing; 3] = [&HZ_50, &HZ_60, &MONO];

/// Every mode's horizontal points, in order.
const CHECKS: [u16; 6] =
    [MONO.enable_on, HZ_60.enable_on, HZ_50.enable_on, MONO.enable_off, HZ_60.enable_off, HZ_50.enable_off];

impl Registers {
    #[inline]
    fn timing(&self) -> &'static Timing {
        match self.resolution() {
            Resolution::High => &MONO,
            _ if self.sync_mode & SYNC_50_HZ != 0 => &HZ_50,
            _ => &HZ_60,
        }
    }

    fn preload_bytes(&self) -> u8 {
        if self.preload { 2 * self.resolution().planes() as u8 } else { 0 }
    }
}

/// A change of DE, which the MFP's Timer B can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Falling,
    Rising,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Edges {
    count: u64,
    /// When the MFP sees the last of them.
    seen_at: u64,
}

impl Edges {
    fn add(&mut self, count: u16, last_at: u64) {
        *self = Self { count: self.count + u64::from(count), seen_at: last_at + EDGE_DELAY };
    }
}

/// This line's DE pulse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pulse {
    pub start: u16,
    end: Option<u16>,
    pub preload_bytes: u8,
    pub scroll: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beam {
    line_start: u64,
    pub(super) position: u16,
    pub(super) line_cycles: u16,
    pub(super) line: u16,
    /// In this frame.
    pub(super) lines: u16,
    vertical_enable: bool,
    pub(super) pulse: Option<Pulse>,
    /// Of this line's first word.
    pub(super) address: u32,
    /// By [`Edge`].
    edges: [Edges; 2],
}

impl Beam {
    pub(super) fn new(registers: &Registers) -> Self {
        let timing = registers.timing();
        Self { line_cycles: timing.line_cycles, lines: timing.lines, ..Self::default() }
    }

    /// The cycle that the beam has been run to.
    pub fn time(&self) -> u64 {
        self.line_start + u64::from(self.position)
    }

    /// Whether a stored beam is one that running to cycle `now` could have left.
    pub fn is_valid(&self, now: u64) -> bool {
        const LONGEST_LINE: u64 = HZ_50.line_cycles as u64;
        let sound_pulse = |pulse: Pulse| (pulse.start..=self.position).contains(&pulse.end.unwrap_or(self.position));
        TIMINGS.iter().any(|timing| timing.line_cycles == self.line_cycles)
            && TIMINGS.iter().any(|timing| timing.lines == self.lines)
            && (self.position < self.line_cycles && self.line < self.lines)
            && self.line_start.abs_diff(now) < LONGEST_LINE
            && self.pulse.is_none_or(sound_pulse)
            && self.address <= DMA_ADDRESS_MASK
            && self.edges.iter().all(|edges| edges.count <= now && edges.seen_at <= now + EDGE_DELAY)
    }

    pub(super) fn run_to(&mut self, time: u64, registers: &Registers) {
        self.run_watched(time, registers, None::<fn(&Self)>);
    }

    /// Runs to `time`. A watcher is shown each displayed line just before its sync pulse.
    pub(super) fn run_watched(&mut self, time: u64, registers: &Registers, mut watcher: Option<impl FnMut(&Self)>) {
        while self.time() < time {
            if self.position == 0 && !(self.vertical_enable && watcher.is_some()) {
                self.skip_lines((time - self.line_start) / u64::from(registers.timing().line_cycles), registers);
            }
            let check = self.next_check();
            if self.line_start + u64::from(check) > time {
                self.position = (time - self.line_start) as u16;
                return;
            }
            self.position = check;
            if let Some(watcher) = watcher.as_mut().filter(|_| self.is_at_sync() && self.vertical_enable) {
                watcher(self);
            }
            self.check(registers);
        }
    }

    fn is_at_sync(&self) -> bool {
        self.position == self.line_cycles - SYNC_LEAD
    }

    /// Whether the beam is on a displayed line, and short of its sync pulse.
    pub(super) fn is_displaying(&self) -> bool {
        self.vertical_enable && self.position < self.line_cycles - SYNC_LEAD
    }

    #[inline(always)]
    fn next_check(&self) -> u16 {
        let sync = self.line_cycles - SYNC_LEAD;
        match self.position {
            position if position < sync => CHECKS.into_iter().find(|&check| check > position).unwrap_or(sync).min(sync),
            position if position < self.line_cycles - VERTICAL_CHECK_LEAD => self.line_cycles - VERTICAL_CHECK_LEAD,
            _ => self.line_cycles,
        }
    }

    /// Does what the GLUE does at this position.
    #[inline(always)]
    fn check(&mut self, registers: &Registers) {
        let (timing, position, now) = (registers.timing(), self.position, self.time());
        if position == LENGTH_CHECK {
            self.line_cycles = timing.line_cycles;
        }
        if position == timing.enable_on && self.vertical_enable && self.pulse.is_none() {
            let (preload_bytes, scroll) = (registers.preload_bytes(), registers.scroll);
            self.pulse = Some(Pulse { start: position, end: None, preload_bytes, scroll });
            self.edges[Edge::Rising as usize].add(1, now);
        }
        let is_at_sync = self.is_at_sync();
        if let Some(Pulse { end: end @ None, .. }) = &mut self.pulse
            && (position == timing.enable_off || is_at_sync)
        {
            *end = Some(position);
            self.edges[Edge::Falling as usize].add(1, now);
        }
        if is_at_sync && self.pulse.is_some() {
            self.advance_address(self.fetched_bytes() + 2 * u32::from(registers.line_offset));
            self.pulse = None;
        } else if position == self.line_cycles - VERTICAL_CHECK_LEAD {
            let next = self.line + 1;
            self.vertical_enable |= next == timing.first_line;
            self.vertical_enable &= next != timing.end_line && next < self.lines - SYNC_LINES;
        } else if position == self.line_cycles {
            (self.line_start, self.position, self.line) = (now, 0, self.line + 1);
            if self.line >= self.lines - SYNC_LINES {
                self.address = registers.base & DMA_ADDRESS_MASK;
            }
            if self.line == self.lines {
                (self.line, self.lines) = (0, timing.lines);
            }
        }
    }

    fn advance_address(&mut self, bytes: u32) {
        self.address = self.address.wrapping_add(bytes) & DMA_ADDRESS_MASK;
    }

    /// From the start of a line, passes at most `most` whole lines that are all alike.
    fn skip_lines(&mut self, most: u64, registers: &Registers) {
        let timing = registers.timing();
        let changes = [timing.first_line, timing.end_line].into_iter().filter(|&line| line > self.line);
        let next_change = changes.fold(self.lines - SYNC_LINES, u16::min);
        let count = most.min(next_change.saturating_sub(self.line + 1).into()) as u16;
        if count == 0 {
            return;
        }
        (self.line, self.line_cycles) = (self.line + count, timing.line_cycles);
        self.line_start += u64::from(count) * u64::from(timing.line_cycles);
        if self.vertical_enable {
            let last_start = self.line_start - u64::from(timing.line_cycles);
            self.edges[Edge::Rising as usize].add(count, last_start + u64::from(timing.enable_on));
            self.edges[Edge::Falling as usize].add(count, last_start + u64::from(timing.enable_off));
            let fetched = u32::from(timing.enable_off - timing.enable_on) / 2 + u32::from(registers.preload_bytes());
            self.advance_address(u32::from(count) * (fetched + 2 * u32::from(registers.line_offset)));
        }
    }

    fn fetched_by(&self, position: u16) -> u32 {
        self.pulse.map_or(0, |pulse| {
            let cycles = position.min(pulse.end.unwrap_or(position)).saturating_sub(pulse.start);
            u32::from(cycles / CYCLES_PER_WORD * 2) + u32::from(pulse.preload_bytes)
        })
    }

    /// Of this line, so far.
    pub(super) fn fetched_bytes(&self) -> u32 {
        self.fetched_by(self.position)
    }

    /// The video address counter, which the CPU reads one word behind DE.
    pub fn counter(&self) -> u32 {
        (self.address + self.fetched_by(self.position.saturating_sub(CYCLES_PER_WORD))) & DMA_ADDRESS_MASK
    }

    pub(super) fn set_counter(&mut self, counter: u32) {
        self.advance_address(counter.wrapping_sub(self.counter()));
    }

    /// The mode that set this line's length.
    pub(super) fn line_timing(&self) -> &'static Timing {
        TIMINGS.into_iter().find(|timing| timing.line_cycles == self.line_cycles).unwrap_or(&HZ_50)
    }

    /// When the next HBL interrupt comes, if the registers stay as they are.
    pub fn line_end(&self, registers: &Registers) -> u64 {
        let cycles = if self.position < LENGTH_CHECK { registers.timing().line_cycles } else { self.line_cycles };
        self.line_start + u64::from(cycles)
    }

    /// When the next VBL interrupt comes, if the registers stay as they are.
    pub fn frame_end(&self, registers: &Registers) -> u64 {
        if self.line == 0 && self.position < VBL_POSITION {
            return self.line_start + u64::from(VBL_POSITION);
        }
        let later_lines = u64::from(self.lines - self.line - 1) * u64::from(registers.timing().line_cycles);
        self.line_end(registers) + later_lines + u64::from(VBL_POSITION)
    }

    /// What the rest of this frame fetches, if the registers stay as they are.
    pub fn screen(mut self, registers: &Registers) -> Range<u32> {
        let start = self.address;
        if let Some(later_lines) = (self.lines - SYNC_LINES).checked_sub(self.line + 1) {
            let reload = self.line_end(registers) + u64::from(later_lines) * u64::from(registers.timing().line_cycles);
            self.run_to(reload - 1, registers);
        }
        if start <= self.address { start..self.address } else { 0..DMA_ADDRESS_MASK }
    }

    /// How many such edges have reached the MFP since power-on.
    pub fn edges_seen(&self, edge: Edge) -> u64 {
        let Edges { count, seen_at } = self.edges[edge as usize];
        count.saturating_sub(u64::from(seen_at > self.time()))
    }

    /// When `count` more edges will have reached the MFP, if that is in this frame and the registers stay as they are.
    pub fn time_of_edge(mut self, edge: Edge, count: u64, registers: &Registers) -> Option<u64> {
        let target = self.edges_seen(edge) + count;
        while let missing @ 1.. = target.saturating_sub(self.edges[edge as usize].count) {
            if self.position == 0 {
                self.skip_lines(if self.vertical_enable { missing - 1 } else { u64::MAX }, registers);
            }
            self.position = self.next_check();
            self.check(registers);
            if (self.line, self.position) == (0, 0) {
                return None;
            }
        }
        Some(self.edges[edge as usize].seen_at)
    }
}
