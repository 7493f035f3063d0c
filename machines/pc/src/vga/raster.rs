//! Where the beam is, worked out from the clock when somebody asks.
//!
//! A *period* runs from the end of one frame's display to the end of the next: blanking, retrace, then the picture.
//! It keeps the timing that the registers gave when it began, so its end is known from its start and never moves.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use undercroft_machine::Beam;

use super::Registers;

/// Frames a second that a monitor is taken to follow. Outside them the raster keeps [`Timing::STANDARD`].
const REFRESH_RATES: RangeInclusive<u64> = 40..=140;

/// Positions are in lines, with this many bits of fraction.
const FRACTION_BITS: u32 = 32;

const DISPLAY_DISABLED: u8 = 0x01;
const VERTICAL_RETRACE: u8 = 0x08;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timing {
    dots_per_second: u32,
    total_dots: u16,
    display_dots: u16,
    total_lines: u16,
    display_lines: u16,
    retrace_start: u16,
    retrace_lines: u16,
}

impl Timing {
    /// The 70 Hz of the text modes and of mode 13h.
    const STANDARD: Self = Self {
        dots_per_second: 25_175_000,
        total_dots: 800,
        display_dots: 640,
        total_lines: 449,
        display_lines: 400,
        retrace_start: 412,
        retrace_lines: 2,
    };

    pub fn new(registers: &Registers) -> Self {
        let Registers { crtc, sequencer, miscellaneous, .. } = registers;
        let character_dots = (sequencer.character_dots() as u32) << u32::from(sequencer.halves_dot_clock());
        let timing = Self {
            dots_per_second: miscellaneous.dots_per_second(),
            total_dots: (crtc.horizontal_total() * character_dots) as u16,
            display_dots: (crtc.horizontal_display().min(crtc.horizontal_total() - 1) * character_dots) as u16,
            total_lines: crtc.vertical_total() as u16,
            display_lines: crtc.vertical_display().min(crtc.vertical_total() - 1) as u16,
            retrace_start: crtc.vertical_retrace_start() as u16,
            retrace_lines: crtc.vertical_retrace_lines() as u16,
        };
        if timing.is_sane() { timing } else { Self::STANDARD }
    }

    pub fn is_sane(&self) -> bool {
        self.display_dots < self.total_dots
            && self.display_lines < self.total_lines
            && REFRESH_RATES.contains(
                &(u64::from(self.dots_per_second) / (u64::from(self.total_dots) * u64::from(self.total_lines))),
            )
    }
}

/// One period, with lines counted from its start.
#[derive(Clone, Debug)]
pub struct Raster {
    pub timing: Timing,
    pub start: u64,
    pub end: u64,
    /// How far the beam moves in a cycle.
    speed: u64,
    /// The fraction of a line for which the display is enabled.
    display_fraction: u32,
    retrace: Range<u32>,
    display: Range<u32>,
}

impl Raster {
    pub fn new(timing: Timing, start: u64, cycles_per_second: u64) -> Self {
        let fixed = |value: u32| u64::from(value) << FRACTION_BITS;
        let (total_dots, total_lines) = (u64::from(timing.total_dots), u32::from(timing.total_lines));
        let speed = (fixed(timing.dots_per_second) / total_dots / cycles_per_second).max(1);
        let blank_lines = total_lines - u32::from(timing.display_lines);
        // A retrace that is programmed outside the blanking still comes, so that a guest that waits for it goes on.
        let retrace = u32::from(timing.retrace_start.saturating_sub(timing.display_lines)).min(blank_lines - 1);
        Self {
            start,
            end: start.saturating_add(fixed(total_lines).div_ceil(speed)),
            speed,
            display_fraction: (fixed(timing.display_dots.into()) / total_dots) as u32,
            retrace: retrace..retrace + u32::from(timing.retrace_lines),
            display: blank_lines..total_lines,
            timing,
        }
    }

    /// The line, and the fraction of it that has gone by.
    #[inline]
    fn beam(&self, now: u64) -> (u32, u32) {
        let position = now.min(self.end).saturating_sub(self.start) * self.speed;
        ((position >> FRACTION_BITS) as u32, position as u32)
    }

    /// Input Status 1.
    #[inline]
    pub fn status(&self, now: u64) -> u8 {
        let (line, fraction) = self.beam(now);
        let displaying = self.display.contains(&line) && fraction < self.display_fraction;
        (if displaying { 0 } else { DISPLAY_DISABLED })
            | if self.retrace.contains(&line) { VERTICAL_RETRACE } else { 0 }
    }

    /// No bit of `mask` in the status changes before this cycle.
    pub fn next_change(&self, now: u64, mask: u8) -> u64 {
        let (line, fraction) = self.beam(now);
        if mask & DISPLAY_DISABLED == 0 {
            let edge = [self.retrace.start, self.retrace.end].into_iter().find(|&edge| edge > line);
            edge.map_or(self.end, |edge| self.cycle_at(edge, 0))
        } else if fraction < self.display_fraction {
            self.cycle_at(line, self.display_fraction)
        } else {
            self.cycle_at(line + 1, 0)
        }
    }

    fn cycle_at(&self, line: u32, fraction: u32) -> u64 {
        self.start + (u64::from(line) << FRACTION_BITS | u64::from(fraction)).div_ceil(self.speed)
    }

    /// With lines counted from the top of the picture.
    pub fn position(&self, now: u64) -> Beam {
        let (line, lines) = (self.beam(now).0, self.display.end);
        let next_line = self.cycle_at(line + 1, 0);
        Beam { line: (line + lines - self.display.start) % lines, lines, next_line }
    }

    pub fn retrace_has_begun(&self, now: u64) -> bool {
        self.beam(now).0 >= self.retrace.start
    }

    /// How many of the picture's lines the beam has begun.
    #[inline]
    pub fn lines_begun(&self, now: u64) -> u32 {
        (self.beam(now).0 + 1).saturating_sub(self.display.start)
    }
}
