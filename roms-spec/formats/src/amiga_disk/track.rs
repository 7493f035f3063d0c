//! One track: a ring of cells, each with or without a flux reversal. Cell 0 passes the head at the index pulse.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{FormatError, Result};

/// More than a high-density track has.
pub(super) const MOST_CELLS: usize = 250_000;
/// So many cells share a width.
pub(super) const TIMED_CELLS: usize = 64;
/// Widths are in thousandths of the usual one.
pub(super) const USUAL_WIDTH: u16 = 1000;
const WIDTHS: RangeInclusive<u16> = 500..=2000;

/// Clones share their cells until one is written. Cell numbers wrap round.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Track {
    count: usize,
    /// The first is in the top bit.
    cells: Arc<Vec<u8>>,
    /// A mask over the cells; empty if none is weak.
    weak: Arc<Vec<u8>>,
    weak_count: usize,
    /// The sum of the widths before each timed group, and after the last; empty if all are equal.
    starts: Arc<Vec<u64>>,
}

impl Track {
    /// With no flux at all.
    pub fn erased(cells: usize) -> Self {
        Self::from_cells(&[], cells)
    }

    /// Cells past the end of the bytes have no flux.
    pub(super) fn from_cells(bytes: &[u8], count: usize) -> Self {
        let count = count.clamp(1, MOST_CELLS);
        let mut cells = bytes.to_vec();
        cells.resize(count.div_ceil(8), 0);
        cells[(count - 1) / 8] &= 0xFF << (7 - (count - 1) % 8);
        Self { count, cells: cells.into(), weak: Arc::default(), weak_count: 0, starts: Arc::default() }
    }

    /// Takes the width of each [`TIMED_CELLS`] cells.
    pub(super) fn set_widths(&mut self, width: impl Fn(usize) -> u16) {
        let mut starts = vec![0];
        for group in 0..self.count.div_ceil(TIMED_CELLS) {
            starts.push(starts[group] + u64::from(width(group).clamp(*WIDTHS.start(), *WIDTHS.end())));
        }
        self.starts = starts.into();
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.cells
    }

    pub fn cell_count(&self) -> usize {
        self.count
    }

    pub fn cell(&self, cell: usize) -> bool {
        bit(&self.cells, cell % self.count)
    }

    pub fn is_weak(&self, cell: usize) -> bool {
        self.has_weak_cells() && bit(&self.weak, cell % self.count)
    }

    pub fn has_weak_cells(&self) -> bool {
        self.weak_count > 0
    }

    /// Sixteen cells, the first in the top bit.
    pub fn word(&self, cell: usize) -> u16 {
        self.word_of(&self.cells, cell)
    }

    /// Which of those sixteen are weak.
    pub fn weak_word(&self, cell: usize) -> u16 {
        if self.has_weak_cells() { self.word_of(&self.weak, cell) } else { 0 }
    }

    fn word_of(&self, bits: &[u8], cell: usize) -> u16 {
        let cell = cell % self.count;
        if cell + 24 <= self.count {
            let at = cell / 8;
            (u32::from_be_bytes([0, bits[at], bits[at + 1], bits[at + 2]]) >> (8 - cell % 8)) as u16
        } else {
            (cell..cell + 16).fold(0, |word, cell| word << 1 | u16::from(bit(bits, cell % self.count)))
        }
    }

    /// A cell that is written is stable.
    pub fn set_cell(&mut self, cell: usize, has_flux: bool) {
        let cell = cell % self.count;
        set_bit(&mut self.cells, cell, has_flux);
        if self.is_weak(cell) {
            set_bit(&mut self.weak, cell, false);
            self.weak_count -= 1;
            if self.weak_count == 0 {
                self.weak = Arc::default();
            }
        }
    }

    pub fn set_word(&mut self, cell: usize, word: u16) {
        for place in 0..16 {
            self.set_cell(cell % self.count + place, word << place & 0x8000 != 0);
        }
    }

    pub fn make_weak(&mut self, cell: usize) {
        if !self.is_weak(cell) {
            Arc::make_mut(&mut self.weak).resize(self.cells.len(), 0);
            set_bit(&mut self.weak, cell % self.count, true);
            self.weak_count += 1;
        }
    }

    pub fn is_evenly_timed(&self) -> bool {
        self.starts.is_empty()
    }

    /// When a cell starts, if a turn takes `turn` ticks. The cell after the last starts at `turn`.
    pub fn time_of(&self, cell: usize, turn: u64) -> u64 {
        let distance = u128::from(self.distance(cell.min(self.count)));
        (distance * u128::from(turn)).div_ceil(self.distance(self.count).into()) as u64
    }

    /// The last cell that has started by that time.
    pub fn cell_at(&self, time: u64, turn: u64) -> usize {
        let turn = turn.max(1);
        let distance = (u128::from(time % turn) * u128::from(self.distance(self.count)) / u128::from(turn)) as u64;
        if self.is_evenly_timed() {
            return distance as usize;
        }
        let group = self.starts.partition_point(|&start| start * TIMED_CELLS as u64 <= distance) - 1;
        let width = self.starts[group + 1] - self.starts[group];
        group * TIMED_CELLS + ((distance - self.starts[group] * TIMED_CELLS as u64) / width) as usize
    }

    /// From the index, in units that depend on the track.
    fn distance(&self, cell: usize) -> u64 {
        let (group, within) = (cell / TIMED_CELLS, (cell % TIMED_CELLS) as u64);
        let Some(&start) = self.starts.get(group) else { return cell as u64 };
        start * TIMED_CELLS as u64 + self.starts.get(group + 1).map_or(0, |end| (end - start) * within)
    }
}

pub(super) fn bit(bits: &[u8], index: usize) -> bool {
    bits[index / 8] << (index % 8) & 0x80 != 0
}

fn set_bit(bits: &mut Arc<Vec<u8>>, index: usize, value: bool) {
    if bit(bits, index) != value {
        Arc::make_mut(bits)[index / 8] ^= 0x80 >> (index % 8);
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    count: usize,
    cells: ByteBuf,
    weak: ByteBuf,
    widths: Vec<u16>,
}

impl From<Track> for Stored {
    fn from(track: Track) -> Self {
        Self {
            count: track.count,
            cells: track.cells.to_vec().into(),
            weak: track.weak.to_vec().into(),
            widths: track.starts.windows(2).map(|pair| (pair[1] - pair[0]) as u16).collect(),
        }
    }
}

impl TryFrom<Stored> for Track {
    type Error = FormatError;

    fn try_from(Stored { count, cells, weak, widths }: Stored) -> Result<Self> {
        let is_sound = (1..=MOST_CELLS).contains(&count)
            && cells.len() == count.div_ceil(8)
            && [0, cells.len()].contains(&weak.len())
            && [0, count.div_ceil(TIMED_CELLS)].contains(&widths.len());
        if !is_sound {
            return Err(FormatError::new("a track's cells, weak cells and timing differ in length"));
        }
        let mut track = Self::from_cells(&cells, count);
        (0..count.min(weak.len() * 8)).filter(|&cell| bit(&weak, cell)).for_each(|cell| track.make_weak(cell));
        if !widths.is_empty() {
            track.set_widths(|group| widths[group]);
        }
        Ok(track)
    }
}
