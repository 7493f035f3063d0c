//! What scrolling and rotating screens share: turning character data into dots.

use super::access::Access;
use super::dot::{self, CALCULATE, COLOUR, Dot, Layer, Palette};
use super::map::{Cell, Characters, Map};
use super::registers::{BGON, CCCTL, CHCTLA, CHCTLB, CRAOFA, MZCTL, PRINA, Registers, SFCCMD, SFCODE, SFPRMD, SFSEL};
use crate::ram::Vram;

/// The colour number codes of the character control registers.
pub const COLOURS_16: u32 = 0;
pub const COLOURS_256: u32 = 1;
pub const COLOURS_2048: u32 = 2;
pub const RGB15: u32 = 3;
pub const RGB24: u32 = 4;

/// Calls a method with the screen's depth as a constant.
macro_rules! with_depth {
    ($screen:ident.$method:ident($($argument:expr),*)) => {
        match $screen.depth {
            COLOURS_16 => $screen.$method::<COLOURS_16>($($argument),*),
            COLOURS_256 => $screen.$method::<COLOURS_256>($($argument),*),
            COLOURS_2048 => $screen.$method::<COLOURS_2048>($($argument),*),
            RGB15 => $screen.$method::<RGB15>($($argument),*),
            _ => $screen.$method::<RGB24>($($argument),*),
        }
    };
}

const fn bits(depth: u32) -> u32 {
    [4, 8, 16, 16, 32][depth as usize]
}

pub fn depth(registers: &Registers, layer: Layer) -> u32 {
    match layer {
        Layer::Nbg0 => registers.field(CHCTLA, 4, 3),
        Layer::Nbg1 => registers.field(CHCTLA, 12, 2),
        Layer::Nbg2 => registers.field(CHCTLB, 1, 1),
        Layer::Nbg3 => registers.field(CHCTLB, 5, 1),
        _ => registers.field(CHCTLB, 12, 3),
    }
    .min(RGB24)
}

pub fn characters(registers: &Registers, layer: Layer) -> Characters {
    let (register, first, size_bits) = match layer {
        Layer::Nbg0 => (CHCTLA, 0, 2),
        Layer::Nbg1 => (CHCTLA, 8, 2),
        Layer::Nbg2 => (CHCTLB, 0, 0),
        Layer::Nbg3 => (CHCTLB, 4, 0),
        _ => (CHCTLB, 8, 1),
    };
    Characters {
        bits: bits(depth(registers, layer)),
        large: registers.bit(register, first),
        bitmap: (size_bits > 0 && registers.bit(register, first + 1))
            .then(|| registers.field(register, first + 2, size_bits)),
    }
}

#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub vram: &'a Vram,
    pub palette: &'a Palette,
}

/// What a screen shows beyond its edges.
#[derive(Clone, Copy)]
pub enum Beyond {
    Repeat,
    /// The character with this one-word pattern name.
    Character(u16),
    Nothing,
}

pub struct Screen {
    pub map: Map,
    depth: u32,
    first_colour: u32,
    zero_is_opaque: bool,
    /// Each dot's priority and colour calculation, by its cell's special bits and then bits 1 to 3 of its code.
    marks: [[Dot; 8]; 4],
    /// What a dot keeps of its colour.
    kept: Dot,
    /// Every dot has priority 0, or some may have.
    pub hidden: bool,
    may_hide: bool,
    mosaic_width: usize,
    pub beyond: Beyond,
    pub size: [u32; 2],
}

impl Screen {
    pub fn new(registers: &Registers, layer: Layer, map: u32, characters: Characters, access: Access) -> Self {
        const PER_CHARACTER: u32 = 1;
        const PER_DOT: u32 = 2;
        const BY_COLOUR: u32 = 3;
        let (field, depth) = (layer.field(), depth(registers, layer));
        let priority = registers.field(PRINA, 8 * field, 3);
        let priority_mode = registers.field(SFPRMD, 2 * field, 2);
        let special_priority = matches!(priority_mode, PER_CHARACTER | PER_DOT);
        let calculates = registers.bit(CCCTL, field);
        let calculation_mode = registers.field(SFCCMD, 2 * field, 2);
        let codes = if depth < RGB15 { registers.field(SFCODE, 8 * registers.field(SFSEL, field, 1), 8) } else { 0 };
        let mark = |special: usize, code: usize| {
            let chosen =
                |mode: u32, bit: usize| special & bit != 0 && (mode == PER_CHARACTER || codes >> code & 1 != 0);
            let priority =
                if special_priority { priority & !1 | u32::from(chosen(priority_mode, 2)) } else { priority };
            let calculate = match calculation_mode {
                PER_CHARACTER | PER_DOT => chosen(calculation_mode, 1),
                BY_COLOUR => depth >= RGB15,
                _ => true,
            };
            layer.mark(priority, calculates && calculate)
        };
        let map = Map::new(registers, layer, map, characters, access);
        Self {
            depth,
            first_colour: registers.field(CRAOFA, 4 * field, 3) << 8,
            zero_is_opaque: registers.bit(BGON, 8 + field),
            marks: std::array::from_fn(|special| std::array::from_fn(|code| mark(special, code))),
            kept: if calculates && calculation_mode == BY_COLOUR { COLOUR | CALCULATE } else { COLOUR },
            hidden: priority == 0 && !special_priority,
            may_hide: priority == 0 || priority == 1 && special_priority,
            mosaic_width: if registers.bit(MZCTL, field) { registers.field(MZCTL, 8, 4) as usize + 1 } else { 1 },
            beyond: Beyond::Repeat,
            size: map.size(),
            map,
        }
    }

    #[inline(always)]
    fn dot<const DEPTH: u32>(&self, palette: &Palette, cell: &Cell, code: u32) -> Dot {
        let indexed =
            |mask: u32| (palette.colour(self.first_colour + (cell.palette & !mask | code & mask)), code & mask != 0);
        let (colour, opaque) = match DEPTH {
            COLOURS_16 => indexed(0xF),
            COLOURS_256 => indexed(0xFF),
            COLOURS_2048 => indexed(0x7FF),
            RGB15 => (dot::from_rgb15(code), code >> 15 != 0),
            _ => (dot::from_rgb24(code), code >> 31 != 0),
        };
        let mark = self.marks[cell.special as usize % 4][if DEPTH < RGB15 { code as usize / 2 % 8 } else { 0 }];
        std::hint::select_unpredictable(opaque | self.zero_is_opaque, colour & self.kept | mark, 0)
    }

    /// Draws whole cells side by side from the one at `x`, each at its own `y`. Returns false if all are transparent.
    pub fn draw_cells(&self, memory: Memory, x: u32, ys: &[u32], line: &mut [Dot]) -> bool {
        with_depth!(self.cells(memory, x, ys, line))
    }

    fn cells<const DEPTH: u32>(&self, memory: Memory, mut x: u32, ys: &[u32], line: &mut [Dot]) -> bool {
        let mut drawn = false;
        for (dots, &y) in line.as_chunks_mut::<8>().0.iter_mut().zip(ys) {
            let cell = self.map.cell(memory.vram, x, y);
            x = x.wrapping_add(8);
            let (row, readable) = self.map.row(&cell, y);
            let blank = (0..bits(DEPTH) / 4).all(|long| memory.vram.long(row + 4 * long) & readable == 0);
            if blank && !self.zero_is_opaque {
                *dots = [0; 8];
                continue;
            }
            drawn = true;
            for column in 0..8 {
                let code = code::<DEPTH>(memory.vram, row, column) & readable;
                dots[(column ^ cell.flip_x) as usize % 8] = self.dot::<DEPTH>(memory.palette, &cell, code);
            }
        }
        drawn
    }

    /// Draws each dot from a position of its own.
    pub fn draw_dots(&self, memory: Memory, positions: &[[u32; 2]], line: &mut [Dot]) {
        with_depth!(self.dots(memory, positions, line));
    }

    fn dots<const DEPTH: u32>(&self, memory: Memory, positions: &[[u32; 2]], line: &mut [Dot]) {
        let (mut place, mut cell) = ([u32::MAX; 2], None);
        for (dot, &[x, y]) in line.iter_mut().zip(positions) {
            if place != [x / 8, y / 8] {
                place = [x / 8, y / 8];
                cell = match self.beyond {
                    Beyond::Character(name) if x >= self.size[0] || y >= self.size[1] => {
                        Some(self.map.short_name(name.into(), x, y))
                    }
                    Beyond::Nothing if x >= self.size[0] || y >= self.size[1] => None,
                    _ => Some(self.map.cell(memory.vram, x, y)),
                };
            }
            *dot = cell.map_or(0, |cell| {
                let (row, readable) = self.map.row(&cell, y);
                self.dot::<DEPTH>(
                    memory.palette,
                    &cell,
                    code::<DEPTH>(memory.vram, row, x & 7 ^ cell.flip_x) & readable,
                )
            });
        }
    }

    /// The dot that stands for another in a mosaic.
    pub fn mosaic_start(&self, dot: u32) -> u32 {
        dot - dot % self.mosaic_width as u32
    }

    /// Applies what concerns a whole line.
    pub fn finish(&self, line: &mut [Dot]) {
        if self.may_hide {
            line.iter_mut().for_each(|dot| *dot = dot::unless_hidden(*dot));
        }
        if self.mosaic_width > 1 {
            line.chunks_mut(self.mosaic_width).for_each(|block| block.fill(block[0]));
        }
    }
}

#[inline(always)]
fn code<const DEPTH: u32>(vram: &Vram, row: u32, column: u32) -> u32 {
    match bits(DEPTH) {
        4 => vram.long(row) >> (28 - 4 * column) & 0xF,
        8 => vram.byte(row + column).into(),
        16 => vram.word(row + 2 * column).into(),
        _ => vram.long(row + 4 * column),
    }
}
