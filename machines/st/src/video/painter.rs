//! The shifter's picture.
//!
//! Words are taken from memory when the MMU fetches them, and given their colours when they reach the screen, a little
//! later. So the painter must catch up before any write to a video register, or to a word whose fetch is already due.
//! Only the usual window is drawn, without borders.

use serde::{Deserialize, Serialize};
use undercroft_machine::Frame;

use super::beam::MONO;
use super::{Beam, Registers, Resolution, Video};

/// From the start of DE to the first pixel.
const COLOUR_DELAY: u16 = 23;
const MONO_DELAY: u16 = 12;
const WIDE: usize = 640;
/// No line fetches more, even with both its borders removed.
const MOST_LINE_BYTES: usize = 256;
const WHITE: u32 = 0xFF_FFFF;

/// Each bit of a byte in a byte of its own, leftmost pixel first.
const SPREAD: [u64; 256] = {
    let (mut table, mut bit) = ([0; 256], 0);
    while bit < 256 * 8 {
        table[bit / 8] |= ((bit as u64 / 8) >> (7 - bit % 8) & 1) << (bit % 8 * 8);
        bit += 1;
    }
    table
};

/// Each nibble of a palette word has the STE's extra, least significant bit on top.
fn colour(word: u16) -> u32 {
    let level = |shift: u16| u32::from((word >> shift & 7) << 1 | word >> (shift + 3) & 1) * 0x11;
    level(8) << 16 | level(4) << 8 | level(0)
}

impl Registers {
    pub fn colours(&self) -> [u32; 16] {
        if self.resolution() == Resolution::High { self.inks() } else { self.palette.map(colour) }
    }

    /// On the monochrome monitor.
    fn inks(&self) -> [u32; 16] {
        let paper = if self.palette[0] & 1 == 0 { 0 } else { WHITE };
        std::array::from_fn(|index| if index == 0 { paper } else { paper ^ WHITE })
    }
}

/// Where each row of a frame was fetched from, in what resolution, and how many pixels into that it starts.
#[derive(Clone, Debug, Default)]
pub struct Rows(Vec<Option<(u32, Resolution, isize)>>);

impl Rows {
    /// The byte and the bit that each plane gives to a pixel of a frame that is `width` wide.
    pub fn bits(&self, x: usize, y: usize, width: usize) -> impl DoubleEndedIterator<Item = (u32, u8)> + use<> {
        let pixel = self.0.get(y).copied().flatten().filter(|_| x < width).and_then(|(address, resolution, skew)| {
            let x = if resolution == Resolution::Low && width == WIDE { x / 2 } else { x };
            Some((address, resolution.planes() as u32, x.checked_add_signed(skew)? as u32))
        });
        let (address, planes, x) = pixel.unwrap_or_default();
        (0..planes).map(move |plane| (address + 2 * (x / 16 * planes + plane) + x / 8 % 2, 7 - (x % 8) as u8))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Painter {
    beam: Beam,
    canvas: Canvas,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Canvas {
    /// The rows begun so far.
    pixels: Vec<u32>,
    /// The finest resolution among them.
    resolution: Resolution,
    /// What has been fetched of this line.
    #[serde(with = "serde_bytes")]
    fetched: Vec<u8>,
    /// This line's resolution, and how many of its pixels are done.
    progress: Option<(Resolution, usize)>,
    /// A palette, and its colours.
    #[serde(skip)]
    cache: ([u16; 16], [u32; 16]),
    #[serde(skip)]
    rows: Rows,
}

impl Painter {
    /// Starts at the beam's present position.
    pub fn new(video: &Video) -> Self {
        Self { beam: video.beam, canvas: Canvas::default() }
    }

    pub fn is_valid(&self, video: &Video) -> bool {
        self.beam == video.beam && self.canvas.pixels.len() <= WIDE * 400
    }

    /// `memory` is the whole address space.
    pub fn catch_up(&mut self, now: u64, registers: &Registers, memory: &[u8]) {
        let canvas = &mut self.canvas;
        let end_line = |beam: &Beam| {
            canvas.paint(beam, registers, memory);
            canvas.fetched.clear();
            canvas.progress = None;
        };
        self.beam.run_watched(now, registers, Some(end_line));
        if self.beam.is_displaying() {
            self.canvas.paint(&self.beam, registers, memory);
        }
    }

    /// Takes over what a register write has done to the beam.
    pub fn follow(&mut self, video: &Video) {
        self.beam = video.beam;
    }

    /// Whether the word at `address` may be one that is due by `now` and not yet fetched.
    #[inline]
    pub fn may_owe(&self, address: u32, now: u64, registers: &Registers) -> bool {
        let reach = now.saturating_sub(self.beam.time()) / 2 + MOST_LINE_BYTES as u64;
        registers.line_offset != 0 || u64::from(address.wrapping_sub(self.beam.address)) <= reach
    }

    /// Hands over the picture, at the VBL.
    pub fn finish(&mut self, registers: &Registers, frame: &mut Frame, rows: &mut Rows) {
        let canvas = &mut self.canvas;
        std::mem::swap(rows, &mut canvas.rows);
        canvas.rows.0.clear();
        if canvas.pixels.is_empty() {
            canvas.resolution = registers.resolution();
        }
        (frame.width, frame.height) = canvas.size();
        canvas.pixels.resize(frame.width * frame.height, colour(registers.palette[0]));
        std::mem::swap(&mut frame.pixels, &mut canvas.pixels);
        canvas.pixels.clear();
    }
}

impl Canvas {
    fn size(&self) -> (usize, usize) {
        match self.resolution {
            Resolution::Low => (WIDE / 2, 200),
            Resolution::Medium => (WIDE, 200),
            Resolution::High => (WIDE, 400),
        }
    }

    /// Fetches and draws this line up to the beam.
    fn paint(&mut self, beam: &Beam, registers: &Registers, memory: &[u8]) {
        let line = &memory[beam.address as usize..][..beam.fetched_bytes() as usize];
        self.fetched.extend(line.get(self.fetched.len()..).unwrap_or_default());

        let timing = beam.line_timing();
        let is_mono = timing.line_cycles == MONO.line_cycles;
        let start = timing.enable_on + if is_mono { MONO_DELAY } else { COLOUR_DELAY };
        let Some(row) = beam.line.checked_sub(timing.first_line).map(usize::from) else { return };
        if beam.position <= start || is_mono != (beam.lines == MONO.lines) {
            return;
        }
        let (resolution, done) = self.progress.unwrap_or(match registers.resolution() {
            _ if is_mono => (Resolution::High, 0),
            Resolution::Medium => (Resolution::Medium, 0),
            _ => (Resolution::Low, 0),
        });
        self.make_room(row, resolution, colour(registers.palette[0]));
        let width = self.size().0;
        let scale = if resolution == Resolution::Low && width == WIDE { 2 } else { 1 };
        let due = (usize::from(beam.position - start) * resolution.pixels_per_cycle()).min(width / scale);
        let done = done.min(due);
        self.progress = Some((resolution, due));

        // How far into the fetched pixels the window starts.
        let skew = beam.pulse.map_or(0, |pulse| {
            let early = (timing.enable_on as isize - pulse.start as isize) * resolution.pixels_per_cycle() as isize;
            let unfilled = if pulse.scroll != 0 && pulse.preload_bytes == 0 { 16 } else { 0 };
            early + isize::from(pulse.scroll) - unfilled
        });
        if row < self.size().1 {
            self.rows.0.resize(row + 1, None);
            self.rows.0[row] = Some((beam.address, resolution, skew));
        }
        let colours = self.colours(registers, is_mono);
        let span = row * width + done * scale..row * width + due * scale;
        if let Some(pixels) = self.pixels.get_mut(span) {
            let count = pixels.len() / scale;
            let shift_out = match resolution {
                Resolution::Low => shift_out::<4>,
                Resolution::Medium => shift_out::<2>,
                Resolution::High => shift_out::<1>,
            };
            shift_out(&self.fetched, done as isize + skew, &colours, &mut pixels[..count]);
            if scale == 2 {
                double(pixels);
            }
        }
    }

    /// Makes the picture fine enough for `resolution`, and long enough for `row` if that is in the window.
    fn make_room(&mut self, row: usize, resolution: Resolution, background: u32) {
        if self.pixels.is_empty() {
            self.resolution = resolution;
        } else if (self.resolution, resolution) == (Resolution::Low, Resolution::Medium) && row < self.size().1 {
            self.resolution = resolution;
            self.pixels.resize(2 * self.pixels.len(), 0);
            double(&mut self.pixels);
        }
        let (width, height) = self.size();
        if row < height && self.pixels.len() < (row + 1) * width {
            self.pixels.resize((row + 1) * width, background);
        }
    }

    fn colours(&mut self, registers: &Registers, is_mono: bool) -> [u32; 16] {
        if is_mono {
            return registers.inks();
        }
        if self.cache.0 != registers.palette {
            self.cache = (registers.palette, registers.palette.map(colour));
        }
        self.cache.1
    }
}

/// Stretches the first half over the whole.
fn double(pixels: &mut [u32]) {
    for index in (0..pixels.len()).rev() {
        pixels[index] = pixels[index / 2];
    }
}

/// Colours the pixels of `line` from number `first` on. Those outside it have colour 0.
fn shift_out<const PLANES: usize>(line: &[u8], first: isize, colours: &[u32; 16], pixels: &mut [u32]) {
    // Eight pixels' colour numbers. Each plane has a word in every group of sixteen.
    let groups = line.as_chunks::<2>().0.as_chunks::<PLANES>().0;
    let cell = |number: isize| {
        let group = groups.get((number >> 1).cast_unsigned()).unwrap_or(&[[0; 2]; PLANES]);
        let bytes = group.iter().map(|word| word[number as usize & 1]);
        bytes.rev().fold(0, |cell, byte| cell << 1 | SPREAD[usize::from(byte)])
    };
    let fill = |pixels: &mut [u32], cell: u64| {
        for (pixel, number) in pixels.iter_mut().zip(cell.to_le_bytes()) {
            *pixel = colours[usize::from(number & 15)];
        }
    };
    let (head, rest) = pixels.split_at_mut((first.wrapping_neg() as usize & 7).min(pixels.len()));
    fill(head, cell(first >> 3) >> (8 * (first & 7)));
    let (whole, tail) = rest.as_chunks_mut::<8>();
    let next = (first + 7) >> 3;
    fill(tail, cell(next + whole.len() as isize));
    for (pixels, number) in whole.iter_mut().zip(next..) {
        fill(pixels, cell(number));
    }
}
