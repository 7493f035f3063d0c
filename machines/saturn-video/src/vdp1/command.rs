//! A command table, and the clipping and origin that some commands set.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use crate::ram::Vram;
use crate::signed;

const CMDCTRL: usize = 0;
const CMDLINK: usize = 1;
const CMDPMOD: usize = 2;
const CMDCOLR: usize = 3;
const CMDSRCA: usize = 4;
const CMDSIZE: usize = 5;
const CMDXA: usize = 6;
const CMDGRDA: usize = 14;

/// The addresses in a command count units of this many bytes.
pub const ADDRESS_UNIT: u32 = 8;

/// X, then Y.
pub type Point = [i32; 2];

/// Coordinates have 13 bits; those above are ignored.
#[inline]
pub const fn wrap(coordinate: i32) -> i32 {
    signed(coordinate as u32, 13)
}

/// Both corners are inside.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clip {
    pub from: [u16; 2],
    pub to: [u16; 2],
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Viewport {
    /// The lower right corner.
    pub system: [u16; 2],
    pub user: Clip,
    pub origin: [i16; 2],
}

bitflags! {
    /// CMDPMOD, without the colour mode. The three lowest bits combine into the manual's colour calculations.
    #[derive(Clone, Copy)]
    pub struct Mode: u16 {
        const HALVE_BACKGROUND = 1;
        const HALVE_FOREGROUND = 2;
        const GOURAUD = 4;
        /// Colour 0 is drawn.
        const SPD = 0x40;
        /// End codes are ordinary colours.
        const ECD = 0x80;
        const MESH = 0x100;
        const CLIP_INSIDE = 0x200;
        const USER_CLIP = 0x400;
        /// Lines are not tested against the clipping area before they are drawn.
        const PCLP = 0x800;
        /// High-speed shrink.
        const HSS = 0x1000;
        /// Only the top bit of each pixel is set.
        const MON = 0x8000;
    }
}

pub enum Kind {
    Shape(Shape),
    UserClip,
    SystemClip,
    LocalOrigin,
    Skip,
    End,
    Invalid,
}

pub enum Jump {
    Next,
    Assign,
    Call,
    Return,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command([u16; 16]);

impl Command {
    /// In address units.
    pub const SIZE: u16 = 4;

    pub fn fetch(vram: &Vram, address: u16) -> Self {
        let bytes: [u8; 32] = vram.group(u32::from(address) * ADDRESS_UNIT);
        Self(std::array::from_fn(|word| u16::from_be_bytes([bytes[2 * word], bytes[2 * word + 1]])))
    }

    pub fn words(&self) -> [u16; 16] {
        self.0
    }

    /// The same shape with no colour calculation: in one colour, or from an RGB texture at the start of VRAM. Unless it
    /// is `exact`, it has no holes.
    pub fn as_stencil(mut self, colour: u16, exact: bool) -> Self {
        const RGB: u16 = 5 << 3;
        /// An undefined mode, in which every texel is the first word of VRAM.
        const NO_TEXTURE: u16 = 6 << 3;
        let kept =
            self.mode() & (Mode::ECD | Mode::MESH | Mode::CLIP_INSIDE | Mode::USER_CLIP | Mode::PCLP | Mode::HSS);
        self.0[CMDPMOD] = if exact { kept.bits() | RGB } else { (kept | Mode::MON).bits() | NO_TEXTURE };
        (self.0[CMDCOLR], self.0[CMDSRCA]) = (colour, 0);
        self
    }

    /// Codes 3, 7 and 11 are not in the manual, but games use them.
    pub fn kind(&self) -> Kind {
        match (self.0[CMDCTRL] >> 14, self.0[CMDCTRL] & 0xF) {
            (2.., _) => Kind::End,
            (1, _) => Kind::Skip,
            (_, 0) => Kind::Shape(Shape::NormalSprite),
            (_, 1) => Kind::Shape(Shape::ScaledSprite),
            (_, 2 | 3) => Kind::Shape(Shape::DistortedSprite),
            (_, 4) => Kind::Shape(Shape::Polygon),
            (_, 5 | 7) => Kind::Shape(Shape::Polyline),
            (_, 6) => Kind::Shape(Shape::Line),
            (_, 8 | 11) => Kind::UserClip,
            (_, 9) => Kind::SystemClip,
            (_, 10) => Kind::LocalOrigin,
            _ => Kind::Invalid,
        }
    }

    pub fn jump(&self) -> Jump {
        match self.0[CMDCTRL] >> 12 & 3 {
            0 => Jump::Next,
            1 => Jump::Assign,
            2 => Jump::Call,
            _ => Jump::Return,
        }
    }

    pub fn link(&self) -> u16 {
        self.0[CMDLINK] & !(Self::SIZE - 1)
    }

    /// For each axis: 0 if a scaled sprite is given by two corners, or else 1, 2 or 3 for its start, middle or end.
    pub fn zoom_point(&self) -> [u16; 2] {
        [self.0[CMDCTRL] >> 8 & 3, self.0[CMDCTRL] >> 10 & 3]
    }

    pub fn flips(&self) -> [bool; 2] {
        [self.0[CMDCTRL] & 0x10 != 0, self.0[CMDCTRL] & 0x20 != 0]
    }

    pub fn mode(&self) -> Mode {
        Mode::from_bits_truncate(self.0[CMDPMOD])
    }

    pub fn colour_mode(&self) -> u16 {
        self.0[CMDPMOD] >> 3 & 7
    }

    pub fn colour(&self) -> u16 {
        self.0[CMDCOLR]
    }

    pub fn texture_address(&self) -> u32 {
        u32::from(self.0[CMDSRCA]) * ADDRESS_UNIT
    }

    pub fn texture_size(&self) -> Point {
        [i32::from(self.0[CMDSIZE] >> 8 & 0x3F) * 8, i32::from(self.0[CMDSIZE] & 0xFF)]
    }

    pub fn gouraud_address(&self) -> u32 {
        u32::from(self.0[CMDGRDA]) * ADDRESS_UNIT
    }

    fn raw_vertex(&self, index: usize) -> [u16; 2] {
        [self.0[CMDXA + 2 * index], self.0[CMDXA + 2 * index + 1]]
    }

    /// A, B, C and D.
    pub fn vertices(&self) -> [Point; 4] {
        std::array::from_fn(|index| self.raw_vertex(index).map(|value| wrap(value.into())))
    }

    pub fn clip(&self) -> Clip {
        let corner = |index| self.raw_vertex(index).map(|value| value & 0x1FFF);
        Clip { from: corner(0), to: corner(2) }
    }

    pub fn origin(&self) -> [i16; 2] {
        self.raw_vertex(0).map(|value| signed(value.into(), 11) as i16)
    }
}
