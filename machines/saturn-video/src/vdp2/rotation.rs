//! The rotating screens.
//!
//! A parameter table in VRAM, read again for each line, turns the television's dots into positions on a map: the screen
//! is rotated about a centre, then scaled about the viewpoint. For perspective the scale comes from a coefficient
//! table, by line or by dot. There are two parameter tables, A and B, each with its own map. RBG0 shows either, or
//! chooses for each dot; RBG1 shows B. Positions have 10 bits of fraction and scales 16.

use serde::{Deserialize, Serialize};
use undercroft_machine::PixelSource;

use super::access::{Access, Banks};
use super::dot::{Dot, Layer, MAX_WIDTH};
use super::map::{Characters, ROTATION_MAPS};
use super::registers::{BGON, KTAOF, KTCTL, OVPNRA, PLSZ, RAMCTL, RPMD, RPTA, Registers};
use super::screen::{self, Beyond, Memory, Screen};
use super::{CRAM_HALF, Vdp2};
use crate::ram::Vram;
use crate::signed;

const FRACTION: u32 = 10;
const TABLE_SIZE: u32 = 0x80;
pub const A: usize = 0;
pub const B: usize = 1;

/// The three values of a parameter table that move on with each line.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Origin {
    start: [i32; 2],
    coefficient_address: u32,
    /// RPRCTL's bits: those values that the next line reads afresh.
    pub reload: u8,
}

/// One line's walk over a map.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    /// The manual's Xst and ΔX, which also rotate VDP1's framebuffer.
    screen_start: [i32; 2],
    screen_step: [i32; 2],
    /// Xsp, dX, Xp and kx, each with its Y.
    start: [i32; 2],
    step: [i32; 2],
    viewpoint: [i32; 2],
    scale: [i32; 2],
    coefficient_address: u32,
    coefficient_step: i32,
}

impl Origin {
    pub const RELOAD_ALL: u8 = 7;

    /// Reads a parameter table for the next line.
    pub fn advance(&mut self, vram: &Vram, registers: &Registers, parameters: usize) -> Walk {
        let table = (registers.table(RPTA) & !TABLE_SIZE) + TABLE_SIZE * parameters as u32;
        let fixed = |offset: u32, bits: u32| signed(vram.long(table + offset) >> 6, bits);
        let whole = |offset: u32| [0, 2, 4].map(|axis| signed(vram.word(table + offset + axis).into(), 14));
        let reload = std::mem::take(&mut self.reload);
        for (axis, start) in (0..).zip(&mut self.start) {
            *start = if reload >> axis & 1 != 0 {
                fixed(4 * axis, 23)
            } else {
                start.wrapping_add(fixed(0x0C + 4 * axis, 13))
            };
        }
        self.coefficient_address = if reload & 4 != 0 {
            registers.field(KTAOF, 8 * parameters as u32, 3) << 26 | vram.long(table + 0x54) >> 6
        } else {
            self.coefficient_address.wrapping_add_signed(fixed(0x58, 20))
        };

        let start = [self.start[0], self.start[1], fixed(0x08, 23)];
        let step = [fixed(0x14, 13), fixed(0x18, 13)];
        let (viewpoint, centre) = (whole(0x34), whole(0x3C));
        let rotate = |vector: [i64; 3]| {
            [0x1C, 0x28]
                .map(|row| (0..3).map(|axis| i64::from(fixed(row + 4 * axis, 14)) * vector[axis as usize]).sum::<i64>())
        };
        let rescale = |product: i64| (product >> FRACTION) as i32;
        let turned = rotate([0, 1, 2].map(|axis| (viewpoint[axis] - centre[axis]).into()));
        Walk {
            screen_start: self.start,
            screen_step: step,
            start: rotate([0, 1, 2].map(|axis| i64::from(start[axis]) - i64::from(viewpoint[axis] << FRACTION)))
                .map(rescale),
            step: rotate([step[0].into(), step[1].into(), 0]).map(rescale),
            viewpoint: [0, 1]
                .map(|axis| turned[axis] as i32 + (centre[axis] << FRACTION) + fixed(0x44 + 4 * axis as u32, 24)),
            scale: [0x4C, 0x50].map(|offset| signed(vram.long(table + offset), 24)),
            coefficient_address: self.coefficient_address,
            coefficient_step: fixed(0x5C, 20),
        }
    }
}

impl Walk {
    pub fn framebuffer_position(&self, dot: i32) -> [u32; 2] {
        [0, 1].map(|axis| {
            ((self.screen_start[axis] >> 1).wrapping_add(dot * (self.screen_step[axis] >> 1)) >> (FRACTION - 1)) as u32
        })
    }

    #[inline(always)]
    fn position(&self, dot: i32) -> [u32; 2] {
        let along = |axis: usize| {
            let offset = i64::from(self.scale[axis]) * i64::from(self.start[axis].wrapping_add(dot * self.step[axis]));
            (self.viewpoint[axis].wrapping_add((offset >> 16) as i32) >> FRACTION) as u32
        };
        [along(0), along(1)]
    }
}

/// In its two-word form: a transparency bit, seven bits of line colour, and the value.
#[derive(Clone, Copy, Default)]
struct Coefficient(u32);

impl Coefficient {
    fn is_transparent(self) -> bool {
        self.0 >> 31 != 0
    }

    fn line_colour(self) -> u8 {
        (self.0 >> 24) as u8 & 0x7F
    }
}

/// KTCTL, for one parameter table.
#[derive(Clone, Copy)]
struct Coefficients {
    one_word: bool,
    /// Whether they replace both scales, the horizontal, the vertical, or the viewpoint's X.
    mode: u32,
    has_line_colours: bool,
    in_cram: bool,
    banks: Banks,
}

impl Coefficients {
    fn new(registers: &Registers, parameters: u32) -> Option<Self> {
        let control = registers.field(KTCTL, 8 * parameters, 5);
        (control & 1 != 0).then(|| Self {
            one_word: control & 2 != 0,
            mode: control >> 2 & 3,
            has_line_colours: control & 0x10 != 0,
            in_cram: registers.bit(RAMCTL, 15),
            banks: Banks::of_coefficients(registers),
        })
    }

    /// Without a memory of their own there is time to read only one for each line, which may then be in any bank.
    fn for_line(self, per_dot: bool) -> (Self, bool) {
        let per_dot = per_dot && (self.in_cram || self.banks != Banks::NONE);
        (if per_dot { self } else { Self { banks: Banks::ALL, ..self } }, per_dot)
    }

    #[inline(always)]
    fn read(&self, vdp2: &Vdp2, walk: &Walk, dot: i32) -> Coefficient {
        let index = walk.coefficient_address.wrapping_add_signed(dot * walk.coefficient_step) >> FRACTION;
        let address = index * if self.one_word { 2 } else { 4 };
        let long = if self.in_cram {
            vdp2.cram.long(address | CRAM_HALF)
        } else {
            vdp2.vram.long(address) & self.banks.mask(address)
        };
        if !self.one_word {
            return Coefficient(long);
        }
        let word = long >> (16 - address % 4 * 8);
        Coefficient((word & 0x8000) << 16 | (signed(word, 15) << 6) as u32 & 0xFF_FFFF)
    }

    #[inline(always)]
    fn apply(&self, coefficient: Coefficient, walk: &mut Walk) {
        let value = signed(coefficient.0, 24);
        match self.mode {
            0 => walk.scale = [value; 2],
            1 => walk.scale[0] = value,
            2 => walk.scale[1] = value,
            _ => walk.viewpoint[0] = value << 2,
        }
    }
}

/// A parameter table with its map.
struct Plane {
    parameters: usize,
    screen: Screen,
    coefficients: Option<Coefficients>,
}

/// What drawing a plane needs and leaves, for each dot.
pub struct Scratch {
    pub positions: [[u32; 2]; MAX_WIDTH],
    coefficients: [[Coefficient; MAX_WIDTH / 2]; 2],
    second: [Dot; MAX_WIDTH / 2],
}

impl Default for Scratch {
    fn default() -> Self {
        Self { positions: [[0; 2]; _], coefficients: [[Coefficient::default(); _]; 2], second: [0; _] }
    }
}

impl Plane {
    fn new(registers: &Registers, layer: Layer, parameters: usize, characters: Characters, access: Access) -> Self {
        let number = parameters as u32;
        let mut screen = Screen::new(registers, layer, ROTATION_MAPS + number, characters, access);
        match registers.field(PLSZ, 10 + 4 * number, 2) {
            1 if !screen.map.is_bitmap() => screen.beyond = Beyond::Character(registers.word(OVPNRA + 2 * number)),
            2 => screen.beyond = Beyond::Nothing,
            3 => (screen.beyond, screen.size) = (Beyond::Nothing, [512, 512]),
            _ => {}
        }
        Self { parameters, screen, coefficients: Coefficients::new(registers, number) }
    }

    /// Fills `coefficients` for a line.
    fn read_coefficients(&self, vdp2: &Vdp2, walk: &Walk, per_dot: bool, coefficients: &mut [Coefficient]) {
        match self.coefficients.map(|table| table.for_line(per_dot)) {
            Some((table, true)) if walk.coefficient_step != 0 => {
                (0..).zip(coefficients).for_each(|(dot, coefficient)| *coefficient = table.read(vdp2, walk, dot));
            }
            table => coefficients.fill(table.map(|(table, _)| table.read(vdp2, walk, 0)).unwrap_or_default()),
        }
    }

    fn draw(
        &self,
        memory: Memory,
        mut walk: Walk,
        coefficients: &[Coefficient],
        positions: &mut [[u32; 2]],
        line: &mut [Dot],
    ) {
        if self.screen.hidden || coefficients.iter().all(|coefficient| coefficient.is_transparent()) {
            return line.fill(0);
        }
        for ((dot, position), &coefficient) in (0..).zip(positions.iter_mut()).zip(coefficients) {
            if let Some(table) = self.coefficients {
                table.apply(coefficient, &mut walk);
            }
            *position = walk.position(dot);
        }
        self.screen.draw_dots(memory, positions, line);
        for (dot, coefficient) in line.iter_mut().zip(coefficients) {
            *dot = if coefficient.is_transparent() { 0 } else { *dot };
        }
    }

    fn has_line_colours(&self) -> bool {
        self.coefficients.is_some_and(|table| table.has_line_colours)
    }
}

pub struct Rotation {
    pub layer: Layer,
    first: Plane,
    /// B, where RBG0 shows both.
    second: Option<Plane>,
    /// B shows in the rotation parameter window, rather than where A's coefficients are transparent.
    pub by_window: bool,
}

impl Rotation {
    pub fn rbg0(registers: &Registers) -> Option<Self> {
        if !registers.bit(BGON, 4) {
            return None;
        }
        let layer = Layer::Rbg0;
        let plane = |parameters| {
            Plane::new(registers, layer, parameters, screen::characters(registers, layer), Access::of_rbg0(registers))
        };
        let mode = if registers.bit(BGON, 5) { 0 } else { registers.field(RPMD, 0, 2) };
        let second = (mode >= 2).then(|| plane(B));
        Some(Self { layer, first: plane(if mode == 1 { B } else { A }), second, by_window: mode == 3 })
    }

    pub fn rbg1(registers: &Registers) -> Option<Self> {
        if !registers.bit(BGON, 5) {
            return None;
        }
        let layer = Layer::Nbg0;
        let characters = Characters { bitmap: None, ..screen::characters(registers, layer) };
        Some(Self {
            layer,
            first: Plane::new(registers, layer, B, characters, Access::RBG1),
            second: None,
            by_window: false,
        })
    }

    /// For a dot of the line that has just been drawn.
    pub fn sources(
        &self,
        vdp2: &Vdp2,
        walks: &[Walk; 2],
        scratch: &Scratch,
        dot: usize,
        in_window: impl Fn(usize) -> bool,
    ) -> Vec<PixelSource> {
        let dot = self.first.screen.mosaic_start(dot as u32) as usize;
        let shows_second = if self.by_window { in_window(dot) } else { scratch.coefficients[0][dot].is_transparent() };
        let (index, plane) =
            self.second.as_ref().filter(|_| shows_second).map_or((0, &self.first), |second| (1, second));
        let mut walk = walks[plane.parameters];
        if let Some(table) = plane.coefficients {
            table.apply(scratch.coefficients[index][dot], &mut walk);
        }
        let [x, y] = walk.position(dot as i32);
        plane.screen.map.sources(&vdp2.vram, self.layer, x, y)
    }

    /// Draws a line at normal resolution, and replaces the line colours for which its coefficients have one.
    #[expect(clippy::too_many_arguments)]
    pub fn draw(
        &self,
        vdp2: &Vdp2,
        memory: Memory,
        walks: &[Walk; 2],
        in_window: impl Fn(usize) -> bool,
        scratch: &mut Scratch,
        line_colours: &mut [u8],
        line: &mut [Dot],
    ) {
        let width = line.len();
        let [first_coefficients, second_coefficients] = scratch.coefficients.each_mut().map(|row| &mut row[..width]);
        let (first, is_rbg0) = (&self.first, self.layer == Layer::Rbg0);
        first.read_coefficients(vdp2, &walks[first.parameters], is_rbg0, first_coefficients);
        first.draw(memory, walks[first.parameters], first_coefficients, &mut scratch.positions, line);
        let shows_second =
            |x: usize| if self.by_window { in_window(x) } else { first_coefficients[x].is_transparent() };
        if is_rbg0 && first.has_line_colours() {
            for x in (0..width).filter(|&x| !(self.by_window && in_window(x))) {
                line_colours[x] = first_coefficients[x].line_colour();
            }
        }
        if let Some(second) = &self.second
            && (0..width).any(shows_second)
        {
            second.read_coefficients(vdp2, &walks[B], self.by_window, second_coefficients);
            second.draw(memory, walks[B], second_coefficients, &mut scratch.positions, &mut scratch.second[..width]);
            for x in (0..width).filter(|&x| shows_second(x)) {
                line[x] = scratch.second[x];
                if self.by_window && second.has_line_colours() {
                    line_colours[x] = second_coefficients[x].line_colour();
                }
            }
        }
        first.screen.finish(line);
    }
}
