//! Where the beam is.
//!
//! A dot lasts four cycles. A line begins with its sync, 80 dots ahead of the picture, and a field begins with
//! V-blank-out, one line ahead of the picture. Interlaced fields are alternately one line short. The positions are
//! those that Mednafen gives (`ss/vdp2`).

use serde::{Deserialize, Serialize};

const CYCLES_PER_DOT: u64 = 4;
const SYNC_DOTS: u64 = 80;
/// Both counters reach the picture's first dot and line by overflowing from here.
const COUNTER_RANGE: u64 = 0x200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standard {
    Ntsc,
    Pal,
}

/// The system clock, which makes lines of 320 dots when slow and 352 when fast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DotClock {
    Slow,
    Fast,
}

/// Lines start every `length` cycles from `origin`, the last V-blank-out. H-blank begins `hblank` cycles into each.
#[derive(Clone, Copy, Debug)]
pub struct Lines {
    pub origin: u64,
    pub length: u32,
    pub hblank: u32,
}

/// The events of a field, in order.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// The first H-blank after V-blank-out, so that interrupt handlers have time to ask for the swap.
    Swap,
    VblankIn,
    /// The first H-blank after V-blank-in.
    Erase,
    VblankOut,
}

/// How lines become rows of the picture.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scan {
    Progressive,
    /// Interlaced, with the same picture in both fields.
    SingleDensity,
    /// Interlaced, with every other row in each field.
    DoubleDensity,
    /// The 480 rows of a 31 kHz or Hi-Vision monitor, drawn two to a line.
    Exclusive,
}

/// What TVMD says of a whole field.
#[derive(Clone, Copy)]
pub struct Format {
    pub display: bool,
    pub scan: Scan,
    pub lines: u16,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Beam {
    pub standard: Standard,
    clock: DotClock,
    origin: u64,
    pub event: Event,
    pub scan: Scan,
    /// Of the picture.
    pub height: u16,
    /// The display is off, or has been at some time in this field.
    pub blanked: bool,
    pub odd: bool,
    /// As TVMD had it at the vertical sync.
    interlaced: bool,
}

impl Beam {
    pub fn new(standard: Standard, clock: DotClock, origin: u64) -> Self {
        let (event, scan) = (Event::Swap, Scan::Progressive);
        Self { standard, clock, origin, event, scan, height: 224, blanked: true, odd: true, interlaced: false }
    }

    pub fn is_valid(&self, now: u64) -> bool {
        const LONGER_THAN_A_FIELD: u64 = 1 << 24;
        (224..=self.max_height()).contains(&self.height) && self.origin.abs_diff(now) < LONGER_THAN_A_FIELD
    }

    pub fn lines(&self) -> Lines {
        let (length, hblank) = match self.clock {
            DotClock::Slow => (1708, 1600),
            DotClock::Fast => (1820, 1728),
        };
        Lines { origin: self.origin, length, hblank }
    }

    /// Line 0 is the picture's first.
    pub fn view(&self, now: u64) -> undercroft_machine::Beam {
        let lines = if self.standard == Standard::Pal { 313 } else { 263 };
        let begun = now.saturating_sub(self.origin) / self.length();
        let next_line = self.origin + (begun + 1) * self.length();
        undercroft_machine::Beam { line: (begun as u32 + lines - 1) % lines, lines, next_line }
    }

    /// A beam that shows a whole field in that format.
    pub fn showing(self, format: Format) -> Self {
        Self { blanked: !format.display, scan: format.scan, height: format.lines.min(self.max_height()), ..self }
    }

    fn length(&self) -> u64 {
        self.lines().length.into()
    }

    fn max_height(&self) -> u16 {
        if self.standard == Standard::Pal { 256 } else { 240 }
    }

    fn next_is_odd(&self) -> bool {
        !(self.odd && self.interlaced)
    }

    fn field_lines(&self) -> u64 {
        let lines = if self.standard == Standard::Pal { 313 } else { 263 };
        lines - u64::from(!self.odd)
    }

    /// Counted from V-blank-out.
    fn vsync_line(&self) -> u64 {
        let after_224_lines = if self.standard == Standard::Pal { 260 } else { 238 };
        after_224_lines + u64::from(self.height - 224) / 2
    }

    pub fn vblank_cycles(&self) -> u64 {
        (self.field_lines() - 1 - u64::from(self.height)) * self.length()
    }

    pub fn event_time(&self) -> u64 {
        let hblank = u64::from(self.lines().hblank);
        let vblank = (u64::from(self.height) + 1) * self.length();
        self.origin
            + match self.event {
                Event::Swap => hblank,
                Event::VblankIn => vblank,
                Event::Erase => vblank + hblank,
                Event::VblankOut => self.field_lines() * self.length(),
            }
    }

    pub fn pass_event(&mut self, format: Format) {
        self.event = match self.event {
            Event::Swap => Event::VblankIn,
            Event::VblankIn => Event::Erase,
            Event::Erase => Event::VblankOut,
            Event::VblankOut => {
                self.origin = self.event_time();
                self.odd = self.next_is_odd();
                self.set_format(self.origin, format);
                Event::Swap
            }
        };
    }

    /// Once the picture has begun, it can only be turned off, or the next field made interlaced.
    pub fn set_format(&mut self, now: u64, format: Format) {
        if now < self.origin + self.length() {
            self.scan = format.scan;
            self.height = format.lines.min(self.max_height());
            self.blanked = false;
        }
        if self.position(now).0 < self.vsync_line() {
            self.interlaced = matches!(format.scan, Scan::SingleDensity | Scan::DoubleDensity);
        }
        self.blanked |= !format.display;
    }

    /// When a line of the picture takes its registers and memory, if it is still to come in this field.
    pub fn line_time(&self, line: u16) -> Option<u64> {
        (line < self.height && matches!(self.event, Event::Swap | Event::VblankIn))
            .then(|| self.origin + (u64::from(line) + 1) * self.length() + SYNC_DOTS * CYCLES_PER_DOT)
    }

    /// Lines since V-blank-out, and cycles since the line's sync.
    fn position(&self, now: u64) -> (u64, u64) {
        let elapsed = now.saturating_sub(self.origin);
        (elapsed / self.length(), elapsed % self.length())
    }

    fn is_odd(&self, line: u64) -> bool {
        if line < self.vsync_line() { self.odd } else { self.next_is_odd() }
    }

    pub fn tvstat(&self, now: u64) -> u16 {
        let (line, cycle) = self.position(now);
        let vblank = self.blanked || !(1..=self.height.into()).contains(&line);
        let hblank = !(SYNC_DOTS * CYCLES_PER_DOT..self.lines().hblank.into()).contains(&cycle);
        u16::from(vblank) << 3
            | u16::from(hblank) << 2
            | u16::from(self.is_odd(line)) << 1
            | u16::from(self.standard == Standard::Pal)
    }

    /// TVSTAT, except on the line before the picture: V-blank ends after that with no event.
    pub fn steady_vblank(&self, now: u64) -> Option<u16> {
        (self.position(now).0 > 0).then(|| self.tvstat(now))
    }

    /// HCNT and VCNT.
    pub fn counters(&self, now: u64) -> (u16, u16) {
        let (line, cycle) = self.position(now);
        let dot = (cycle / CYCLES_PER_DOT).wrapping_sub(SYNC_DOTS) % COUNTER_RANGE;
        let first_line = if line < self.vsync_line() { 1 } else { self.field_lines() + 1 };
        let mut count = line.wrapping_sub(first_line) % COUNTER_RANGE;
        if self.scan == Scan::DoubleDensity {
            count = count << 1 | u64::from(!self.is_odd(line));
        }
        ((dot << 1) as u16, count as u16)
    }
}
