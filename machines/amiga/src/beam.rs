//! Agnus's beam counters.
//!
//! A PAL line has 227 slots, and NTSC lines have 227 and 228 in turn. A long frame has 313 or 263 lines, and a short one
//! a line fewer; interlace makes them alternate.

use serde::{Deserialize, Serialize};

use crate::Standard;

pub const SHORT_LINE: u64 = 227;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Beam {
    pub standard: Standard,
    pub line: u16,
    pub line_start: u64,
    is_long_line: bool,
    pub is_long_frame: bool,
    /// The line in which ERSY made the counters wait for a genlock that is not there. Only what they read as stops.
    pub stalled_in: Option<u16>,
}

impl Beam {
    pub fn new(standard: Standard) -> Self {
        Self { standard, line: 0, line_start: 0, is_long_line: false, is_long_frame: true, stalled_in: None }
    }

    pub fn is_valid(&self, standard: Standard, time: u64) -> bool {
        self.standard == standard
            && self.line <= self.short_frame()
            && (standard == Standard::Ntsc || !self.is_long_line)
            && self.line_start <= time
            && time < self.line_end()
    }

    fn short_frame(&self) -> u16 {
        if self.standard == Standard::Pal { 312 } else { 262 }
    }

    /// How many lines this frame will have had.
    pub fn lines(&self) -> u16 {
        (self.short_frame() + u16::from(self.is_long_frame)).max(self.line + 1)
    }

    /// The first line after the vertical blank, in which sprites fetch their first control words.
    pub fn sprite_line(&self) -> u16 {
        if self.standard == Standard::Pal { 25 } else { 20 }
    }

    #[inline(always)]
    pub fn line_end(&self) -> u64 {
        self.line_start + SHORT_LINE + u64::from(self.is_long_line)
    }

    /// When this line, or a later one, starts.
    #[inline]
    pub fn start_of(&self, line: u16) -> u64 {
        let lines = u64::from(line - self.line);
        let long_lines = if self.standard == Standard::Ntsc { (lines + u64::from(self.is_long_line)) / 2 } else { 0 };
        self.line_start + lines * SHORT_LINE + long_lines
    }

    /// The line of this frame that `time` is in; past its end, the number of its lines.
    pub fn line_at(&self, time: u64) -> u16 {
        let most = u64::from(self.lines() - self.line);
        let line = self.line + ((time - self.line_start) / SHORT_LINE).min(most) as u16;
        line - u16::from(self.start_of(line) > time)
    }

    #[inline]
    pub fn move_to(&mut self, line: u16) {
        self.line_start = self.start_of(line);
        self.is_long_line ^= self.standard == Standard::Ntsc && (line - self.line) % 2 == 1;
        self.line = line;
    }
}
