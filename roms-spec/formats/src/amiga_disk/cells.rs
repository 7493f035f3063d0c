//! Laying cells down in order. In MFM each data bit follows a clock cell, which has flux only between two zeros.

use super::Track;
use super::track::bit;

/// $A1 with one clock left out, which no data can imitate.
pub(super) const SYNC: u16 = 0x4489;
/// The data cells among eight.
pub(super) const DATA_CELLS: u8 = 0x55;

#[derive(Default)]
pub(super) struct Cells {
    bytes: Vec<u8>,
    count: usize,
    weak: Vec<usize>,
}

impl Cells {
    pub fn count(&self) -> usize {
        self.count
    }

    fn last(&self) -> bool {
        self.count > 0 && bit(&self.bytes, self.count - 1)
    }

    pub fn cell(&mut self, has_flux: bool) {
        if self.count.is_multiple_of(8) {
            self.bytes.push(0);
        }
        self.bytes[self.count / 8] |= u8::from(has_flux) << (7 - self.count % 8);
        self.count += 1;
    }

    /// Eight cells.
    pub fn raw(&mut self, cells: u8) {
        if self.count.is_multiple_of(8) {
            self.bytes.push(cells);
            self.count += 8;
        } else {
            (0..8).for_each(|index| self.cell(bit(&[cells], index)));
        }
    }

    pub fn sync(&mut self) {
        SYNC.to_be_bytes().into_iter().for_each(|cells| self.raw(cells));
    }

    /// Eight cells, of which the four for data are given.
    pub fn clocked(&mut self, data: u8) {
        let neighbours = data << 1 | data >> 1 | u8::from(self.last()) << 7;
        self.raw(data | !neighbours & !DATA_CELLS);
    }

    pub fn bit(&mut self, value: bool) {
        self.cell(!value && !self.last());
        self.cell(value);
    }

    pub fn weak_bit(&mut self, value: bool) {
        self.weak.extend([self.count, self.count + 1]);
        self.bit(value);
    }

    pub fn bytes(&mut self, bytes: impl IntoIterator<Item = u8>) {
        for nibble in bytes.into_iter().flat_map(|byte| [byte >> 4, byte & 15]) {
            self.clocked(nibble & 1 | (nibble & 2) << 1 | (nibble & 4) << 2 | (nibble & 8) << 3);
        }
    }

    /// Repeats a byte until there are that many cells, or a few more.
    pub fn fill(&mut self, byte: u8, count: usize) {
        while self.count < count {
            self.bytes([byte]);
        }
    }

    /// `start` is how far from the index the first cell lies.
    pub fn into_track(self, start: usize) -> Track {
        let mut track = Track::from_cells(&self.bytes, self.count);
        if start != 0 {
            (0..self.count).for_each(|cell| track.set_cell(start + cell, bit(&self.bytes, cell)));
        }
        self.weak.iter().for_each(|cell| track.make_weak(start + cell));
        track
    }
}

/// The eight data cells among sixteen.
pub(super) fn data_bits(cells: u16) -> u8 {
    (0..8).fold(0, |byte, place| byte | ((cells >> (2 * place) & 1) as u8) << place)
}
