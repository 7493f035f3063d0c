//! From a position on a background to its dots in VRAM.
//!
//! A cell is 8 by 8 dots, and a character is one cell or 2 by 2. A page of 512 by 512 dots is a table of pattern names,
//! each of which picks a character, a palette and flips. A plane is 1, 2 or 4 pages, and a map is 2 by 2 planes, or
//! 4 by 4 for a rotating screen. A bitmap is treated as cells whose rows lie far apart.

use undercroft_machine::PixelSource;

use super::access::Access;
use super::dot::Layer;
use super::registers::{BMPNA, MPABN0, MPABRA, MPOFN, PLSZ, PNCN0, Registers};
use crate::ram::Vram;

const PAGE_SHIFT: u32 = 9;
const CHARACTER_UNIT: u32 = 32;

/// The sets of map registers are those of NBG0 to NBG3, then these of rotation parameters A and B.
pub const ROTATION_MAPS: u32 = 4;

/// What the character control registers say of a screen.
#[derive(Clone, Copy)]
pub struct Characters {
    /// Bits in a dot.
    pub bits: u32,
    pub large: bool,
    /// The bitmap size code, if the screen is one.
    pub bitmap: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Cell {
    address: u32,
    /// 7 if flipped, else 0.
    pub flip_x: u32,
    flip_y: u32,
    /// The first colour.
    pub palette: u32,
    /// Bit 1 is the special priority bit, and bit 0 the special colour calculation bit.
    pub special: u32,
}

pub struct Map {
    access: Access,
    characters: Characters,
    /// In dots, as powers of two.
    size_shift: [u32; 2],
    /// From one row of a cell to the next.
    pitch: u32,
    /// A bitmap's first cell.
    bitmap: Cell,
    planes: [u32; 16],
    /// Planes along each side of the map, and pages along each side of a plane, as powers of two.
    map_shift: u32,
    plane_shift: [u32; 2],
    /// A page's bytes, as a power of two.
    page_shift: u32,
    /// PNCN: the size of a pattern name, and the bits that a short one lacks.
    control: u32,
}

impl Map {
    pub fn new(registers: &Registers, layer: Layer, map: u32, characters: Characters, access: Access) -> Self {
        let control = u32::from(registers.word(PNCN0 + 2 * layer.field()));
        let plane_size = registers.field(PLSZ, if map < ROTATION_MAPS { 2 * map } else { 4 * map - 8 }, 2);
        let (first_plane, map_shift) =
            if map < ROTATION_MAPS { (MPABN0 + 4 * map, 1) } else { (MPABRA + 16 * (map - ROTATION_MAPS), 2) };
        let offset = registers.field(MPOFN, 4 * map, 3);
        let page_shift = 14 - (control >> 15) - 2 * u32::from(characters.large);
        let plane_shift = [plane_size & 1, plane_size >> 1];
        let (size_shift, pitch) = match characters.bitmap {
            Some(size) => ([9 + (size >> 1), 8 + (size & 1)], (64 * characters.bits) << (size >> 1)),
            None => (plane_shift.map(|shift| PAGE_SHIFT + shift + map_shift), characters.bits),
        };
        let bitmap_palette = registers.field(BMPNA, 8 * layer.field().min(2), 6);
        Self {
            access,
            characters,
            size_shift,
            pitch,
            bitmap: Cell {
                address: offset << 17,
                palette: (bitmap_palette & 7) << 8,
                special: bitmap_palette >> 4,
                ..Cell::default()
            },
            planes: std::array::from_fn(|plane| {
                (offset << 6 | registers.field(first_plane, 8 * plane as u32, 6) & !plane_size) << page_shift
            }),
            map_shift,
            plane_shift,
            page_shift,
            control,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size_shift.map(|shift| 1 << shift)
    }

    pub fn is_bitmap(&self) -> bool {
        self.characters.bitmap.is_some()
    }

    /// The cell at a position. The map repeats without end.
    #[inline(always)]
    pub fn cell(&self, vram: &Vram, x: u32, y: u32) -> Cell {
        let (x, y) = (x & ((1 << self.size_shift[0]) - 1), y & ((1 << self.size_shift[1]) - 1));
        if self.is_bitmap() {
            return Cell {
                address: self.bitmap.address + (y & !7) * self.pitch + x / 8 * self.characters.bits,
                ..self.bitmap
            };
        }
        let address = self.name_address(x, y);
        let readable = self.access.names.mask(address);
        if self.has_short_names() {
            return self.short_name(u32::from(vram.word(address)) & readable, x, y);
        }
        let name = vram.long(address) & readable;
        self.in_character(name & 0x7FFF, name >> 30, name >> 16 & 0x7F, name >> 28 & 3, x, y)
    }

    #[inline(always)]
    fn has_short_names(&self) -> bool {
        self.control & 0x8000 != 0
    }

    /// The position lies within the map.
    #[inline(always)]
    fn name_address(&self, x: u32, y: u32) -> u32 {
        let ([wide, tall], large) = (self.plane_shift, u32::from(self.characters.large));
        let (page_x, page_y) = (x >> PAGE_SHIFT, y >> PAGE_SHIFT);
        let plane = self.planes[((page_y >> tall) << self.map_shift | page_x >> wide) as usize % 16];
        let page = plane + (((page_y & tall) << 1 | page_x & wide) << self.page_shift);
        let name = ((y % 512) >> (3 + large)) << (6 - large) | (x % 512) >> (3 + large);
        page + name * if self.has_short_names() { 2 } else { 4 }
    }

    /// The bytes that make the dot at a position.
    pub fn sources(&self, vram: &Vram, layer: Layer, x: u32, y: u32) -> Vec<PixelSource> {
        let (cell, bits, [width, height]) = (self.cell(vram, x, y), self.characters.bits, self.size());
        let layer = crate::LAYERS[layer as usize - 1];
        let address = self.row(&cell, y).0 + (x & 7 ^ cell.flip_x) * bits / 8;
        let mut sources = vec![PixelSource::new(format!("{layer} dot"), address, bits.div_ceil(8))];
        if !self.is_bitmap() {
            let (address, length) =
                (self.name_address(x % width, y % height), if self.has_short_names() { 2 } else { 4 });
            sources.push(PixelSource::new(format!("{layer} pattern name"), address, length));
        }
        sources
    }

    /// The cell that a one-word pattern name gives.
    #[inline(always)]
    pub fn short_name(&self, name: u32, x: u32, y: u32) -> Cell {
        let control = self.control;
        let palette = if self.characters.bits == 4 { name >> 12 | control >> 1 & 0x70 } else { name >> 8 & 0x70 };
        let (number_mask, flips) = if control & 0x4000 != 0 { (0xFFF, 0) } else { (0x3FF, name >> 10 & 3) };
        let upper = (control & 0x1F) << 10;
        let character = if self.characters.large {
            upper & !(number_mask << 2 | 3) | (name & number_mask) << 2 | control & 3
        } else {
            upper & !number_mask | name & number_mask
        };
        self.in_character(character, flips, palette, control >> 8 & 3, x, y)
    }

    #[inline(always)]
    fn in_character(&self, character: u32, flips: u32, palette: u32, special: u32, x: u32, y: u32) -> Cell {
        let quarter = if self.characters.large { (x >> 3 & 1 | y >> 2 & 2) ^ flips } else { 0 };
        Cell {
            address: character * CHARACTER_UNIT + quarter * 8 * self.characters.bits,
            flip_x: (flips & 1) * 7,
            flip_y: (flips >> 1) * 7,
            palette: palette << 4,
            special,
        }
    }

    /// The address of the cell's row at `y`, and a mask for what is read there.
    #[inline(always)]
    pub fn row(&self, cell: &Cell, y: u32) -> (u32, u32) {
        let address = cell.address + (y & 7 ^ cell.flip_y) * self.pitch;
        (address, self.access.characters.mask(address))
    }
}
