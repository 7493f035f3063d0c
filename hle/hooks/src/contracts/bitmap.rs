//! Bitmaps in the ST's screen layout: units of 16 pixels, each with a word for each of four planes.

use crate::call::Call;

pub const UNIT_BYTES: usize = 8;
pub const UNIT_PIXELS: usize = 16;

/// The four planes, the first in the highest word.
pub type Unit = u64;

/// The same word in each plane.
pub fn in_each_plane(word: u16) -> Unit {
    u64::from(word) * 0x0001_0001_0001_0001
}

pub fn solid(colour: u32) -> Unit {
    (0..4).fold(0, |unit, plane| unit << 16 | if colour >> plane & 1 != 0 { 0xFFFF } else { 0 })
}

/// The pixels that have another colour.
pub fn other_than(unit: Unit, colour: u32) -> u16 {
    let differences = unit ^ solid(colour);
    (differences | differences >> 16 | differences >> 32 | differences >> 48) as u16
}

/// The pixels of a row's unit at that index that lie from `left` to `right`.
pub fn between(index: usize, left: usize, right: usize) -> u16 {
    let from = |x: usize| (0xFFFF_u32 >> x.saturating_sub(index * UNIT_PIXELS).min(UNIT_PIXELS)) as u16;
    from(left) & !from(right + 1)
}

pub fn merge(unit: &mut Unit, new: Unit, pixels: u16) {
    *unit ^= (*unit ^ new) & in_each_plane(pixels);
}

pub fn units_for(width: usize) -> usize {
    width.div_ceil(UNIT_PIXELS)
}

/// Some whole rows.
pub struct Rows {
    pub address: u32,
    /// How many units a row has.
    pub stride: usize,
    pub units: Vec<Unit>,
}

impl Rows {
    pub fn blank(address: u32, stride: usize, height: usize) -> Self {
        Self { address, stride, units: vec![0; stride * height] }
    }

    /// None for a null bitmap, which stands for the screen, and for one that the 68000 could not address.
    pub fn read(call: &mut Call, bitmap: u32, row_bytes: usize, first: usize, count: usize) -> Option<Self> {
        if bitmap == 0 || row_bytes == 0 || !row_bytes.is_multiple_of(UNIT_BYTES) || !bitmap.is_multiple_of(2) {
            return None;
        }
        let address = bitmap.checked_add(u32::try_from(first.checked_mul(row_bytes)?).ok()?)?;
        let bytes = call.read(address, count.checked_mul(row_bytes)?)?;
        let units = bytes.as_chunks().0.iter().copied().map(u64::from_be_bytes).collect();
        Some(Self { address, stride: row_bytes / UNIT_BYTES, units })
    }

    pub fn block(&self) -> (u32, usize) {
        (self.address, self.units.len() * UNIT_BYTES)
    }

    pub fn write(&self, call: &mut Call) -> Option<()> {
        let bytes: Vec<_> = self.units.iter().map(|unit| unit.to_be_bytes()).collect();
        call.write(
            self.address,
            Some(bytes.as_flattened()).filter(|bytes| !bytes.is_empty() && self.address.is_multiple_of(2))?,
        )
    }

    pub fn rows(&mut self) -> impl Iterator<Item = &mut [Unit]> {
        self.units.chunks_mut(self.stride)
    }
}

pub fn pixel(row: &[Unit], x: usize) -> Option<u8> {
    let bits = row.get(x / UNIT_PIXELS)? >> (UNIT_PIXELS - 1 - x % UNIT_PIXELS) & in_each_plane(1);
    Some((bits >> 48 | bits >> 31 | bits >> 14 | bits << 3) as u8 & 15)
}

/// Sets a pixel that is 0.
pub fn add_pixel(row: &mut [Unit], x: usize, colour: u8) {
    let colour = u64::from(colour);
    let bits = (colour << 48 | colour << 31 | colour << 14 | colour >> 3) & in_each_plane(1);
    row[x / UNIT_PIXELS] |= bits << (UNIT_PIXELS - 1 - x % UNIT_PIXELS);
}

/// The 16 pixels from `x` on. Those outside the row are 0.
pub fn unit_at(row: &[Unit], x: isize) -> Unit {
    let (index, shift) = (x.div_euclid(UNIT_PIXELS as isize), x.rem_euclid(UNIT_PIXELS as isize));
    let unit = |index: isize| row.get(index as usize).copied().unwrap_or(0);
    let kept = in_each_plane(0xFFFF << shift);
    unit(index) << shift & kept | unit(index + 1) >> (UNIT_PIXELS as isize - shift) & !kept
}
