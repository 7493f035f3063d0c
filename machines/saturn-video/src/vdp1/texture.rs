//! Where a shape's colours come from.
//!
//! Unless the command says otherwise, code 0 is transparent and the highest code is an end code: it is transparent too,
//! and the second one on a line ends that line.

use super::command::{ADDRESS_UNIT, Command, Mode};
use crate::ram::Vram;

/// The depth of a shape in one colour.
pub const FLAT: u32 = 0;

/// A bit above the colour that [`Texture::texel`] returns.
pub const TRANSPARENT: u32 = 1 << 16;

pub struct Texture<'a> {
    vram: &'a Vram,
    /// Bits in a texel: [`FLAT`], 4, 8 or 16.
    pub depth: u32,
    /// In texels from the start of VRAM.
    start: u32,
    width: u32,
    /// The flat colour, or the bank of 8-bit texels.
    colour: u32,
    code_mask: u32,
    /// The colours of 4-bit texels.
    table: [u32; 16],
    zero_is_transparent: bool,
    pub has_end_codes: bool,
    /// What reading the lookup table took.
    pub cycles: u32,
}

impl<'a> Texture<'a> {
    pub fn flat(vram: &'a Vram, colour: u16) -> Self {
        Self {
            vram,
            depth: FLAT,
            start: 0,
            width: 0,
            colour: colour.into(),
            code_mask: 0,
            table: [0; 16],
            zero_is_transparent: false,
            has_end_codes: false,
            cycles: 0,
        }
    }

    pub fn of_sprite(vram: &'a Vram, command: &Command) -> Self {
        const LOOKUP_TABLE: u16 = 1;
        let address = command.texture_address();
        let (depth, start, code_mask) = match command.colour_mode() {
            0 | LOOKUP_TABLE => (4, address * 2, 0x0F),
            2 => (8, address, 0x3F),
            3 => (8, address, 0x7F),
            4 => (8, address, 0xFF),
            5 => (16, (address & !0xF) / 2, 0),
            // The two undefined modes read the first word of VRAM for every texel.
            _ => return Self::flat(vram, vram.word(0)),
        };
        let mut texture = Self {
            depth,
            start,
            width: command.texture_size()[0] as u32,
            code_mask,
            zero_is_transparent: !command.mode().contains(Mode::SPD),
            has_end_codes: !command.mode().contains(Mode::ECD),
            ..Self::flat(vram, command.colour() & !code_mask as u16)
        };
        if command.colour_mode() == LOOKUP_TABLE {
            let table = u32::from(command.colour() & !3) * ADDRESS_UNIT;
            texture.table = std::array::from_fn(|code| vram.word(table + 2 * code as u32).into());
            texture.cycles = 16;
        } else {
            texture.table = std::array::from_fn(|code| texture.colour | code as u32);
        }
        texture.table[0] |= u32::from(texture.zero_is_transparent) * TRANSPARENT;
        texture.table[15] |= u32::from(texture.has_end_codes) * TRANSPARENT;
        texture
    }

    /// The index of a row's first texel.
    pub fn row(&self, row: i32) -> u32 {
        self.start + self.width * row as u32
    }

    #[inline(always)]
    fn code(&self, depth: u32, index: u32) -> u32 {
        match depth {
            4 => u32::from(self.vram.byte(index / 2)) >> (!index % 2 * 4) & 0xF,
            8 => self.vram.byte(index).into(),
            _ => self.vram.word(index.wrapping_mul(2)).into(),
        }
    }

    /// Of an RGB texel, only the two top bits are compared.
    #[inline(always)]
    fn is_end_code(depth: u32, code: u32) -> bool {
        if depth == 16 { code >> 14 == 1 } else { code == (1 << depth) - 1 }
    }

    #[inline(always)]
    pub fn texel<const DEPTH: u32>(&self, index: u32) -> u32 {
        if DEPTH == FLAT {
            return self.colour;
        }
        let code = self.code(DEPTH, index);
        let (colour, zero) = match DEPTH {
            4 => return self.table[code as usize],
            8 => (self.colour | code & self.code_mask, code == 0),
            _ => (code, code >> 14 == 0),
        };
        let hidden = zero & self.zero_is_transparent | Self::is_end_code(DEPTH, code) & self.has_end_codes;
        colour | (u32::from(hidden) * TRANSPARENT)
    }

    /// The texel with that number, unless it is transparent.
    pub fn pixel(&self, number: u32) -> Option<u16> {
        let texel = match self.depth {
            FLAT => self.texel::<FLAT>(0),
            4 => self.texel::<4>(self.start + number),
            8 => self.texel::<8>(self.start + number),
            _ => self.texel::<16>(self.start + number),
        };
        (texel & TRANSPARENT == 0).then_some(texel as u16)
    }

    /// An RGB texel that is drawn or not, and ends a line or not, as the one with that number does.
    pub fn stand_in(&self, number: u32, colour: u16) -> u16 {
        const END_CODE: u16 = 0x7FFF;
        let ends = self.has_end_codes && Self::is_end_code(self.depth, self.code(self.depth, self.start + number));
        if ends { END_CODE } else { self.pixel(number).map_or(0, |_| colour) }
    }

    /// The address and length of the texel with that number.
    pub fn place(&self, number: u32) -> Option<(u32, u32)> {
        (self.depth != FLAT).then(|| ((self.start + number) * self.depth / 8, self.depth.div_ceil(8)))
    }

    /// The column of the second end code met on the way from one column of a row to another.
    pub fn second_end_code(&self, row: u32, from: i32, to: i32) -> Option<i32> {
        let columns = (0..=(to - from).abs()).map(|distance| from + distance * (to - from).signum());
        columns.filter(|&column| Self::is_end_code(self.depth, self.code(self.depth, row + column as u32))).nth(1)
    }
}
