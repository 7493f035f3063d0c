//! The display: Agnus's bitplane and sprite DMA, and Denise, who makes pixels of them.
//!
//! A line is dealt with in stretches, each ending where one of these registers is written or the line ends. A stretch
//! moves the pointers, launches sprites and finds collisions whether or not anybody looks; only a [`Painter`] makes
//! pixels. Horizontal positions called `x` are low-resolution pixels, as DIWSTRT counts them.

mod bitplanes;
mod collisions;
mod painter;
mod playfield;
mod sprites;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use bitplanes::Bitplanes;
pub use bitplanes::Fetch;
use collisions::Collisions;
pub use painter::{Painter, Role, half_bright, rgb};
pub use sprites::SPRITES;
use sprites::Sprites;

use crate::Standard;
use crate::beam::Beam;
use crate::map::ChipView;
use crate::registers::{
    BPL1DAT, BPL1MOD, BPL1PTH, BPL2MOD, BPL6DAT, BPL6PTL, BPLCON0, BPLCON1, BPLCON2, CLXCON, COLOR00, COLOR31, DDFSTOP,
    DDFSTRT, DIWSTOP, DIWSTRT, Dma, SPR0PTH, set_pointer,
};

pub const PLANES: usize = 6;
/// A slot beyond all that a line does.
const LINE_END: u16 = 0x100;
/// Every `x` that a stretch covers is below this.
const LINE_PIXELS: u16 = 2 * LINE_END;
/// What is not in the horizontal blank.
const VISIBLE: Range<u16> = 0x5C..0x1D4;

/// The first pixel that a register written just before that slot changes.
fn x_at(slot: u16) -> u16 {
    (2 * slot).saturating_sub(1)
}

fn overlap(first: &Range<u16>, second: &Range<u16>) -> Range<u16> {
    let start = first.start.max(second.start);
    start..first.end.min(second.end).max(start)
}

/// BPLCON0.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Mode(pub u16);

impl Mode {
    pub fn is_hires(self) -> bool {
        self.0 & 1 << 15 != 0
    }

    pub fn is_ham(self) -> bool {
        self.0 & 1 << 11 != 0
    }

    pub fn is_dual(self) -> bool {
        self.0 & 1 << 10 != 0
    }

    pub fn is_interlaced(self) -> bool {
        self.0 & 1 << 2 != 0
    }

    /// ERSY, which stops the beam unless a genlock drives it.
    pub fn wants_genlock(self) -> bool {
        self.0 & 1 << 1 != 0
    }

    /// Asked for seven planes, Agnus fetches four, while Denise shows six.
    pub fn planes_fetched(self) -> usize {
        match (self.0 >> 12 & 7, self.is_hires()) {
            (5.., true) => 0,
            (7, false) => 4,
            (planes, _) => planes.into(),
        }
    }

    pub fn planes_shown(self) -> usize {
        usize::from(self.0 >> 12 & 7).min(PLANES)
    }

    /// Whether the planes take even slots too, which are the CPU's.
    pub fn is_greedy(self) -> bool {
        self.planes_fetched() > if self.is_hires() { 2 } else { 4 }
    }
}

/// The part of the raster that makes a frame, and how fine its pixels are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub x: Range<u16>,
    pub lines: Range<u16>,
    pub is_hires: bool,
    pub is_interlaced: bool,
}

impl Extent {
    fn visible_lines(standard: Standard) -> Range<u16> {
        if standard == Standard::Pal { 26..312 } else { 21..262 }
    }

    /// The frame of a raster in which this much showed bitplanes. With none, it is the standard window.
    fn framed(self, standard: Standard, with_border: bool) -> Self {
        let visible_lines = Self::visible_lines(standard);
        let (x, lines) = match (overlap(&self.x, &VISIBLE), overlap(&self.lines, &visible_lines)) {
            _ if with_border => (VISIBLE, visible_lines),
            (x, lines) if !x.is_empty() && !lines.is_empty() => (x, lines),
            _ => (0x81..0x1C1, 0x2C..if standard == Standard::Pal { 0x12C } else { 0xF4 }),
        };
        Self { x, lines, ..self }
    }

    fn include(&mut self, x: Range<u16>, lines: Range<u16>) {
        if self.lines.is_empty() {
            (self.x, self.lines) = (x, lines);
        } else {
            (self.x, self.lines.end) = (self.x.start.min(x.start)..self.x.end.max(x.end), lines.end);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Video {
    pub mode: Mode,
    /// BPLCON1.
    pub scroll: u16,
    /// BPLCON2.
    pub priority: u16,
    pub colours: [u16; 32],
    /// DIWSTRT and DIWSTOP.
    pub window: [u16; 2],
    /// Whether the beam is between the window's first and last lines.
    is_open: bool,
    pub bitplanes: Bitplanes,
    /// BPL1DAT to BPL6DAT, as the CPU or the copper last wrote them.
    latches: [u16; PLANES],
    pub sprites: Sprites,
    pub collisions: Collisions,
    /// The slot up to which this line has been dealt with.
    cursor: u16,
    /// Where this line's first bitplane data came. Before that there is only border, without sprites.
    data_from: Option<u16>,
    /// So far in this frame.
    extent: Extent,
    /// The last frame's.
    pub shown: Extent,
    /// The same without any border.
    shown_window: Extent,
}

impl Video {
    pub fn is_valid(&self, position: u8) -> bool {
        self.cursor <= position.into()
            && self.shown.x.end <= LINE_PIXELS
            && self.bitplanes.is_valid()
            && self.sprites.is_valid()
    }

    fn window_lines(&self) -> [u16; 2] {
        let [start, stop] = self.window.map(|corner| corner >> 8);
        [start, stop | (!stop & 0x80) << 1]
    }

    /// Where in a line pixels and sprites show.
    fn window_x(&self) -> Range<u16> {
        self.window[0] & 0xFF..self.window[1] & 0xFF | 0x100
    }

    fn open_x(&self) -> Range<u16> {
        overlap(&self.window_x(), &(self.data_from.unwrap_or(LINE_PIXELS)..LINE_PIXELS))
    }

    fn compare_line(&mut self, line: u16) {
        let [start, stop] = self.window_lines();
        self.is_open = (self.is_open || line == start) && line != stop;
    }

    #[inline]
    pub fn is_fetching(&self, dma: Dma) -> bool {
        self.is_open && dma.allows(Dma::BPLEN) && self.mode.planes_fetched() > 0
    }

    /// The bitplane fetch of this line, as things stand.
    pub fn fetch(&self, dma: Dma) -> Option<Fetch> {
        self.bitplanes.fetch(self.mode, self.cursor).filter(|_| self.is_fetching(dma))
    }

    /// The next line at whose start the window opens or closes, if there is one.
    pub fn next_window_edge(&self, line: u16) -> u16 {
        self.window_lines().into_iter().filter(|&edge| edge > line).min().unwrap_or(u16::MAX)
    }

    /// Whether lines have to be dealt with one by one, even with nobody looking.
    pub fn is_busy(&self) -> bool {
        self.sprites.is_any_armed() || self.collisions.needs_planes()
    }

    /// A pixel of the last frame, in low-resolution pixels from the top left of the display window.
    pub fn pointer_place(&self, column: u32, row: u32) -> [i16; 2] {
        let (frame, window) = (&self.shown, &self.shown_window);
        let place = |pixel: u32, is_fine: bool, frame: &Range<u16>, window: &Range<u16>| {
            let absolute = (pixel >> u8::from(is_fine)).saturating_add(frame.start.into());
            absolute.saturating_sub(window.start.into()).min(window.len().saturating_sub(1) as u32) as i16
        };
        [
            place(column, frame.is_hires, &frame.x, &window.x),
            place(row, frame.is_interlaced, &frame.lines, &window.lines),
        ]
    }

    /// The line must have been dealt with up to the present slot.
    pub fn write(&mut self, register: u16, value: u16, line: u16, painter: Option<&mut Painter>) {
        match register {
            COLOR00..=COLOR31 => self.colours[usize::from(register - COLOR00) / 2] = value & 0xFFF,
            DIWSTRT | DIWSTOP => {
                self.window[usize::from(register == DIWSTOP)] = value;
                self.compare_line(line);
            }
            DDFSTRT | DDFSTOP => self.bitplanes.set_limit(register == DDFSTOP, value, self.cursor),
            CLXCON => self.collisions.control = value,
            BPL1PTH..=BPL6PTL => {
                set_pointer(&mut self.bitplanes.pointers[usize::from(register - BPL1PTH) / 4], register, value);
            }
            BPLCON0 => self.mode = Mode(value),
            BPLCON1 => self.scroll = value,
            BPLCON2 => self.priority = value,
            BPL1MOD | BPL2MOD => self.bitplanes.modulos[usize::from(register == BPL2MOD)] = value as i16 & !1,
            BPL1DAT..=BPL6DAT => {
                let (plane, slot) = (usize::from(register - BPL1DAT) / 2, self.cursor.saturating_sub(1));
                self.latches[plane] = value;
                if plane == 0 {
                    self.data_from.get_or_insert(x_at(self.cursor));
                }
                for playfield in painter.map(Painter::playfield).into_iter().chain(self.collisions.playfield()) {
                    playfield.latches[plane] = value;
                    if plane == 0 {
                        playfield.load(slot, self.mode, self.scroll);
                    }
                }
            }
            SPR0PTH..COLOR00 => self.sprites.write(register, value, line),
            _ => {}
        }
    }

    /// Deals with the line up to just before `slot`.
    pub fn run_to(&mut self, slot: u16, beam: &Beam, dma: Dma, ram: ChipView, mut painter: Option<&mut Painter>) {
        let slots = self.cursor..slot;
        if slots.is_empty() {
            return;
        }
        let fetch = self.fetch(dma);
        if dma.allows(Dma::SPREN) {
            // Bitplanes that start early take the last sprites' slots.
            let left = slots.start..fetch.map_or(slot, |fetch| fetch.start.min(slot));
            self.sprites.fetch(&left, beam, ram, painter.as_deref_mut());
        }
        if let Some(fetch) = fetch.filter(|fetch| fetch.start < slot) {
            if fetch.loads_in(&slots) {
                self.data_from.get_or_insert(x_at(fetch.first_load()));
                self.extent.include(self.window_x(), beam.line..beam.line + 1);
                self.extent.is_hires |= self.mode.is_hires();
            }
            if let Some(painter) = &mut painter {
                painter.note_fetch(self, fetch, &slots);
            }
            let painted = painter.as_deref_mut().map(Painter::playfield);
            for playfield in painted.into_iter().chain(self.collisions.playfield()) {
                self.bitplanes.read(fetch, &slots, ram, playfield, self.mode, self.scroll);
            }
            self.bitplanes.advance(fetch, &slots);
        }
        let stretch = x_at(slots.start)..x_at(slot);
        self.sprites.launch(&stretch, beam.line);
        self.collisions.detect(overlap(&stretch, &self.open_x()), &self.sprites);
        if let Some(painter) = painter {
            painter.paint(self, beam.line, stretch);
        }
        self.cursor = slot;
    }

    pub fn end_line(&mut self, beam: &Beam, dma: Dma, ram: ChipView, mut painter: Option<&mut Painter>) {
        self.run_to(LINE_END, beam, dma, ram, painter.as_deref_mut());
        (self.cursor, self.data_from) = (0, None);
        self.bitplanes.end_line();
        self.sprites.end_line();
        self.collisions.end_line();
        if let Some(painter) = painter {
            painter.end_line(beam.line, self.latches);
        }
    }

    /// Does at once what that many whole lines would, while it is not [busy](Self::is_busy) and no sprite fetches.
    pub fn skip_lines(&mut self, lines: Range<u16>, dma: Dma) {
        if let Some(fetch) = self.fetch(dma) {
            self.bitplanes.skip_lines(fetch, lines.len() as i32);
            self.extent.include(self.window_x(), lines);
            self.extent.is_hires |= self.mode.is_hires();
            self.collisions.detect(overlap(&self.window_x(), &(x_at(fetch.first_load())..LINE_PIXELS)), &self.sprites);
        }
    }

    pub fn start_line(&mut self, beam: &Beam, dma: Dma) {
        self.compare_line(beam.line);
        if dma.allows(Dma::SPREN) {
            self.sprites.start_line(beam);
        }
    }

    pub fn end_frame(&mut self, standard: Standard, with_border: bool) {
        self.is_open = false;
        self.extent.is_interlaced = self.mode.is_interlaced();
        self.shown_window = self.extent.clone().framed(standard, false);
        self.shown = std::mem::take(&mut self.extent).framed(standard, with_border);
        self.sprites.end_frame();
    }
}
