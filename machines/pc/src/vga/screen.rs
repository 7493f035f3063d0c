//! The picture: the CRTC's walk down the frame, made only while somebody looks.
//!
//! Lines are drawn in batches: up to the beam before a register changes, and the rest when the frame ends. Lines that
//! the CRTC merely repeats are drawn once, so a frame has the size that the program thinks in.

use serde::{Deserialize, Serialize};
use undercroft_machine::Frame;

use super::Registers;
use super::line::{Blink, Line, Painter};
use super::planes::View;
use super::registers::Crtc;
use super::still::Still;

/// The shape of the picture that the registers describe.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Geometry {
    pub width: usize,
    lines: u32,
    /// How many lines make one row of the frame.
    repeat: u32,
}

impl Geometry {
    pub fn new(registers: &Registers) -> Self {
        let Registers { crtc, attribute, .. } = registers;
        let rows_repeat = attribute.graphics() && crtc.bank_bits() == 0;
        let row_lines = if rows_repeat { u32::from(crtc.maximum_scan_line()) + 1 } else { 1 };
        Self {
            width: crtc.visible_characters() * registers.character_pixels(),
            lines: crtc.visible_lines(),
            repeat: row_lines << u32::from(crtc.double_scanning()),
        }
    }

    /// A new mode redraws the whole frame. A new row height is an effect within the picture, and does not.
    fn can_continue_as(self, new: Self) -> bool {
        (self.width, self.lines) == (new.width, new.lines)
    }

    pub fn height(self) -> usize {
        self.lines.div_ceil(self.repeat) as usize
    }
}

/// What a batch of lines is drawn from.
pub struct Scene<'a> {
    pub registers: &'a Registers,
    pub planes: View<'a>,
    pub start_address: u16,
    pub blink: Blink,
}

/// How far down the frame the drawing has got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Progress {
    geometry: Geometry,
    lines_drawn: u32,
    /// The next line.
    line: Line,
    /// Whether that line is the second of a pair in double scanning.
    second_scan: bool,
}

impl Progress {
    fn pixels_drawn(self) -> usize {
        self.lines_drawn.div_ceil(self.geometry.repeat) as usize * self.geometry.width
    }

    fn step(&mut self, crtc: &Crtc) {
        self.lines_drawn += 1;
        self.second_scan = crtc.double_scanning() && !self.second_scan;
        if self.second_scan {
            return;
        }
        if self.line.row_scan == crtc.maximum_scan_line() {
            (self.line.address, self.line.row_scan) = (self.line.address.wrapping_add(crtc.row_pitch()), 0);
        } else {
            self.line.row_scan = self.line.row_scan.wrapping_add(1) % Line::ROW_SCANS;
        }
    }
}

/// The top of a frame in progress, drawn with registers that have changed since. It is output, not guest state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartialFrame {
    progress: Progress,
    pixels: Vec<u32>,
}

#[derive(Default)]
pub struct Screen {
    finished: Frame,
    drawing: Frame,
    /// Where each row of those two came from.
    finished_lines: Vec<Line>,
    drawing_lines: Vec<Line>,
    progress: Progress,
    painter: Painter,
    still: Still,
}

impl Screen {
    pub fn frame(&self) -> &Frame {
        &self.finished
    }

    pub fn lines_shown(&self) -> &[Line] {
        &self.finished_lines
    }

    pub fn lines_drawn(&self) -> u32 {
        self.progress.lines_drawn
    }

    /// Forgets the lines drawn so far.
    pub fn restart(&mut self) {
        self.progress.lines_drawn = 0;
    }

    pub fn finish(&mut self, scene: &Scene<'_>) {
        if self.lines_drawn() > 0 {
            self.still.forget();
        } else if !self.still.change_to(scene) {
            return;
        }
        self.draw_until(u32::MAX, scene);
        std::mem::swap(&mut self.finished, &mut self.drawing);
        std::mem::swap(&mut self.finished_lines, &mut self.drawing_lines);
        self.restart();
    }

    pub fn draw_until(&mut self, end: u32, scene: &Scene<'_>) {
        let (crtc, geometry) = (&scene.registers.crtc, Geometry::new(scene.registers));
        if self.lines_drawn() == 0 || !self.progress.geometry.can_continue_as(geometry) {
            let address = scene.start_address.wrapping_add(crtc.byte_panning());
            let line = Line { address, row_scan: crtc.preset_row_scan(), split: false };
            self.take_up(Progress { geometry, lines_drawn: 0, line, second_scan: false });
        }
        self.painter.prepare(scene, |index| scene.registers.dac.colour(index));
        let (Geometry { width, lines, repeat }, split_line) = (self.progress.geometry, crtc.split_line());
        let progress = &mut self.progress;
        while progress.lines_drawn < end.min(lines) {
            if progress.lines_drawn == split_line {
                (progress.line, progress.second_scan) = (Line { address: 0, row_scan: 0, split: true }, false);
            }
            if progress.lines_drawn.is_multiple_of(repeat) {
                self.drawing_lines[(progress.lines_drawn / repeat) as usize] = progress.line;
                self.painter.paint(scene, progress.line, &mut self.drawing.pixels[progress.pixels_drawn()..][..width]);
            }
            progress.step(crtc);
        }
    }

    fn take_up(&mut self, progress: Progress) {
        (self.drawing.width, self.drawing.height) = (progress.geometry.width, progress.geometry.height());
        self.drawing.pixels.resize(self.drawing.width * self.drawing.height, 0);
        self.drawing_lines.resize(self.drawing.height, Line::default());
        self.progress = progress;
    }

    pub fn save(&self) -> Option<PartialFrame> {
        let progress = self.progress;
        (progress.lines_drawn > 0)
            .then(|| PartialFrame { progress, pixels: self.drawing.pixels[..progress.pixels_drawn()].to_vec() })
    }

    /// Lines that do not belong to the registers' kind of frame would be drawn again anyway, and are dropped.
    pub fn restore(&mut self, partial: Option<PartialFrame>, registers: &Registers) {
        self.restart();
        if let Some(PartialFrame { progress, pixels }) = partial
            && progress.geometry.can_continue_as(Geometry::new(registers))
            && progress.geometry.repeat > 0
            && progress.lines_drawn <= progress.geometry.lines
            && progress.pixels_drawn() == pixels.len()
        {
            self.take_up(progress);
            self.drawing.pixels[..pixels.len()].copy_from_slice(&pixels);
        }
    }
}
