//! One line of the picture: cells are fetched, serialized or looked up in a font, coloured, and panned.

use serde::{Deserialize, Serialize};

use super::Registers;
use super::registers::{AddressMode, Crtc, ShiftMode};
use super::screen::Scene;

/// The CRTC's counters at the start of a line.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Line {
    pub address: u16,
    pub row_scan: u8,
    /// Whether it lies in the split screen.
    pub split: bool,
}

impl Line {
    /// The row scan counter has five bits, which is also why a glyph takes 32 bytes.
    pub const ROW_SCANS: u8 = 32;
}

/// The frames ended so far, which time all blinking.
#[derive(Clone, Copy, Debug)]
pub struct Blink(pub u8);

impl Blink {
    const CURSOR_HIDDEN: u8 = 8;
    const CHARACTERS_HIDDEN: u8 = 16;

    /// The bits that the picture depends on.
    pub fn phases(self) -> u8 {
        self.0 & (Self::CURSOR_HIDDEN | Self::CHARACTERS_HIDDEN)
    }

    fn cursor_shown(self) -> bool {
        self.0 & Self::CURSOR_HIDDEN == 0
    }

    fn characters_shown(self) -> bool {
        self.0 & Self::CHARACTERS_HIDDEN == 0
    }
}

/// Attribute bit 7 blinks a character or brightens its background; in graphics, bit 3 of a dot does the blinking.
const BLINKING_CHARACTER: u8 = 0x80;
const BLINKING_DOT: u8 = 0x08;

/// A plane's byte as eight dots, one to a byte, the leftmost lowest.
static DOTS: [u64; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 256 * 8 {
        table[index / 8] |= ((index as u64 / 8) >> (7 - index % 8) & 1) << (index % 8 * 8);
        index += 1;
    }
    table
};

/// Four dots of a glyph, as masks that pick the foreground.
static GLYPH_MASKS: [[u32; 4]; 16] = {
    let (mut table, mut index) = ([[0; 4]; 16], 0);
    while index < 16 * 4 {
        table[index / 4][index % 4] = ((index as u32 / 4) >> (3 - index % 4) & 1) * u32::MAX;
        index += 1;
    }
    table
};

pub struct Painter {
    /// By dot, or in eight-bit colour by pair of dots.
    colours: [u32; 256],
    overscan: u32,
    cells: Vec<u32>,
    /// The line before panning, which shifts part of one more character into view.
    pixels: Vec<u32>,
}

impl Default for Painter {
    fn default() -> Self {
        Self { colours: [0; _], overscan: 0, cells: Vec::new(), pixels: Vec::new() }
    }
}

impl Painter {
    /// Takes in the registers, which then hold for a batch of lines. `colour_of` stands for the DAC.
    pub fn prepare(&mut self, scene: &Scene<'_>, colour_of: impl Fn(u8) -> u32) {
        let (registers, attribute) = (scene.registers, &scene.registers.attribute);
        let characters = registers.crtc.visible_characters() + 1;
        self.cells.resize(characters, 0);
        self.pixels.resize(characters * registers.character_pixels(), 0);

        self.overscan = colour_of(attribute.overscan_color());
        let enabled = attribute.color_plane_enable();
        let dots: [u8; 16] = std::array::from_fn(|dot| {
            let dot = dot as u8;
            if !(attribute.graphics() && attribute.blink()) {
                return dot & enabled;
            }
            // Bit 3 reads as one, except in the blink's off phase for dots that have it or when its plane is disabled.
            let hidden = (dot | !enabled) & BLINKING_DOT != 0 && !scene.blink.characters_shown();
            dot & enabled & !BLINKING_DOT | if hidden { 0 } else { BLINKING_DOT }
        });
        if attribute.eight_bit_colour() {
            let halves = dots.map(|dot| attribute.palette(dot) & 0x0F);
            for (pair, colour) in self.colours.iter_mut().enumerate() {
                *colour = colour_of(halves[pair >> 4] << 4 | halves[pair & 0x0F]);
            }
        } else {
            self.colours[..16].copy_from_slice(&dots.map(|dot| colour_of(attribute.dac_index(dot))));
        }
    }

    pub fn paint(&mut self, scene: &Scene<'_>, line: Line, output: &mut [u32]) {
        let (registers, attribute) = (scene.registers, &scene.registers.attribute);
        if registers.sequencer.screen_off() {
            return output.fill(0);
        }
        if !attribute.palette_displayed() {
            return output.fill(self.overscan);
        }
        scene.planes.read(cell_addresses(&registers.crtc, line), &mut self.cells);
        match panning(registers, line) {
            0 => self.shift_out(scene, line, output),
            hidden => {
                let mut pixels = std::mem::take(&mut self.pixels);
                self.shift_out(scene, line, &mut pixels);
                output.copy_from_slice(&pixels[hidden..][..output.len()]);
                self.pixels = pixels;
            }
        }
    }

    fn shift_out(&self, scene: &Scene<'_>, line: Line, pixels: &mut [u32]) {
        let registers = scene.registers;
        match (registers.attribute.graphics(), registers.graphics.shift_mode(), registers.character_pixels()) {
            (false, _, 9) => self.text::<9>(scene, line, pixels),
            (false, ..) => self.text::<8>(scene, line, pixels),
            (true, ShiftMode::Packed, 4) => self.colour(pixels, u32::to_le_bytes),
            (true, ShiftMode::Planar, 8) => self.colour(pixels, |cell| serialize(ShiftMode::Planar, cell)),
            (true, mode, 8) => self.colour(pixels, |cell| serialize(mode, cell)),
            (true, mode, _) => self.colour::<4>(pixels, |cell| {
                let dots = serialize(mode, cell);
                std::array::from_fn(|pixel| dots[pixel * 2] << 4 | dots[pixel * 2 + 1])
            }),
        }
    }

    #[inline]
    fn colour<const PIXELS: usize>(&self, pixels: &mut [u32], indices_of: impl Fn(u32) -> [u8; PIXELS]) {
        for (pixels, &cell) in pixels.as_chunks_mut::<PIXELS>().0.iter_mut().zip(&self.cells) {
            for (pixel, index) in pixels.iter_mut().zip(indices_of(cell)) {
                *pixel = self.colours[usize::from(index)];
            }
        }
    }

    /// Plane 0 holds characters, plane 1 their attributes and plane 2 the fonts.
    fn text<const DOTS: usize>(&self, scene: &Scene<'_>, line: Line, pixels: &mut [u32]) {
        let (crtc, controller) = (&scene.registers.crtc, &scene.registers.attribute);
        let fonts = scene.registers.sequencer.character_maps().map(|font| font | u16::from(line.row_scan));
        let cursor = crtc.cursor(line.row_scan).filter(|_| scene.blink.cursor_shown());
        let cursor = cursor.map(|location| usize::from(location.wrapping_sub(line.address)));
        let (underline, line_graphics) = (line.row_scan == crtc.underline_location(), controller.line_graphics());
        let blinking = if controller.blink() { BLINKING_CHARACTER } else { 0 };
        let hidden = if scene.blink.characters_shown() { 0 } else { blinking };

        for (column, (pixels, cell)) in pixels.as_chunks_mut::<DOTS>().0.iter_mut().zip(&self.cells).enumerate() {
            let [character, attribute, ..] = cell.to_le_bytes();
            let glyph_address =
                fonts[usize::from(attribute >> 3 & 1)] | (u16::from(character) * u16::from(Line::ROW_SCANS));
            let (glyph, ninth) = if cursor == Some(column) {
                (0xFF, true)
            } else if attribute & hidden != 0 {
                (0, false)
            } else if underline && attribute & 0x77 == 0x01 {
                (0xFF, true)
            } else {
                let glyph = scene.planes.cell(glyph_address).to_le_bytes()[2];
                (glyph, line_graphics && (0xC0..=0xDF).contains(&character) && glyph & 1 != 0)
            };
            let foreground = self.colours[usize::from(attribute & 0x0F)];
            let background = self.colours[usize::from((attribute & !blinking) >> 4)];
            let (left, right) = (&GLYPH_MASKS[usize::from(glyph >> 4)], &GLYPH_MASKS[usize::from(glyph & 0x0F)]);
            for dot in 0..4 {
                pixels[dot] = background ^ (background ^ foreground) & left[dot];
                pixels[dot + 4] = background ^ (background ^ foreground) & right[dot];
            }
            if let Some(pixel) = pixels.get_mut(8) {
                *pixel = if ninth { foreground } else { background };
            }
        }
    }
}

/// How many pixels are shifted out of view on the left.
pub fn panning(registers: &Registers, line: Line) -> usize {
    match (registers.character_pixels(), registers.attribute.pel_panning()) {
        _ if line.split && registers.attribute.split_stops_panning() => 0,
        (9, dots @ ..8) => dots + 1,
        (9, _) => 0,
        (4, dots) => dots % 8 / 2,
        (_, dots) => dots % 8,
    }
}

/// The cell that each character of a line is fetched from.
#[inline(always)]
pub fn cell_addresses(crtc: &Crtc, line: Line) -> impl Fn(usize) -> u16 + use<> {
    let (shift, wrap_bit, wrap_mask) = match crtc.address_mode() {
        AddressMode::Byte => (0, 0, 0),
        AddressMode::Word { wrap_bit } => (1, wrap_bit, 1),
        AddressMode::Doubleword => (2, 0, 0),
    };
    let (count_shift, bank_bits) = (crtc.count_shift(), crtc.bank_bits());
    let bank = u16::from(line.row_scan) << 13 & bank_bits;
    move |character| {
        let counter = line.address.wrapping_add(character as u16 >> count_shift);
        (counter << shift | counter >> wrap_bit & wrap_mask) & !bank_bits | bank
    }
}

/// A cell's eight dots of four bits, from the left.
#[inline(always)]
fn serialize(mode: ShiftMode, cell: u32) -> [u8; 8] {
    let planes = cell.to_le_bytes();
    match mode {
        ShiftMode::Planar => {
            let dots = |plane: usize| DOTS[usize::from(planes[plane])] << plane;
            (dots(0) | dots(1) | dots(2) | dots(3)).to_le_bytes()
        }
        ShiftMode::Interleaved => std::array::from_fn(|dot| {
            let pair = |plane: usize| planes[plane + dot / 4] >> (6 - dot % 4 * 2) & 3;
            pair(0) | pair(2) << 2
        }),
        ShiftMode::Packed => std::array::from_fn(|dot| planes[dot / 2] >> (4 - dot % 2 * 4) & 0x0F),
    }
}
