//! The track format of trackdisk.device: eleven sectors with no gaps between them.
//!
//! A sector is two zero bytes, two sync words, then five fields: format, track, sector and sectors before the gap; a
//! label; the checksum of those; the checksum of the data; the data. Each field is written as all of its odd bits, then
//! all of its even bits, so that the blitter can decode it.

use super::cells::{Cells, DATA_CELLS, SYNC};
use super::{SECTORS, TRACK_BYTES, TRACK_CELLS, Track};
use crate::SECTOR_SIZE;

const FORMAT: u8 = 0xFF;
const LABEL_BYTES: usize = 16;
const SYNC_CELLS: usize = 32;
/// Of the gap, between the index and the first sector.
const LEADING_CELLS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AmigaSector {
    pub track: u8,
    /// From 0 to 10.
    pub number: u8,
    /// Where its first sync word is.
    pub cell: usize,
    pub data: Vec<u8>,
    /// Its data has the right checksum.
    pub is_good: bool,
}

impl AmigaSector {
    /// From its first sync word to the end of its data.
    pub const CELLS: usize = SYNC_CELLS + 16 * (4 + LABEL_BYTES + 4 + 4 + SECTOR_SIZE);
}

impl Track {
    /// Sectors past the end of the data are zeros.
    pub fn amigados(index: usize, data: &[u8]) -> Self {
        let mut data = data.to_vec();
        data.resize(TRACK_BYTES, 0);
        let mut cells = Cells::default();
        cells.fill(0, LEADING_CELLS);
        for (number, data) in data.chunks(SECTOR_SIZE).enumerate() {
            let place = [FORMAT, index as u8, number as u8, (SECTORS - number) as u8];
            cells.bytes([0, 0]);
            cells.sync();
            cells.sync();
            for field in [&place[..], &[0; LABEL_BYTES], &checksum(&place), &checksum(data), data] {
                field.iter().for_each(|byte| cells.clocked(byte >> 1 & DATA_CELLS));
                field.iter().for_each(|byte| cells.clocked(byte & DATA_CELLS));
            }
        }
        cells.fill(0, TRACK_CELLS);
        cells.into_track(0)
    }

    /// Those with a good header, in the order in which they pass the head.
    pub fn amigados_sectors(&self) -> Vec<AmigaSector> {
        let (mut sectors, mut cell) = (Vec::new(), 0);
        while cell < self.cell_count() {
            let sector = self.amigados_sector(cell);
            cell += if sector.as_ref().is_some_and(|sector| sector.is_good) { AmigaSector::CELLS } else { 1 };
            sectors.extend(sector);
        }
        sectors
    }

    /// The bytes of all eleven sectors, if each is good and says that it is on that track.
    pub fn amigados_data(&self, index: usize) -> Option<Vec<u8>> {
        let mut sectors = self.amigados_sectors();
        sectors.retain(|sector| sector.is_good && usize::from(sector.track) == index);
        let numbered = |number| Some(&sectors.iter().find(|sector| usize::from(sector.number) == number)?.data[..]);
        Some((0..SECTORS).map(numbered).collect::<Option<Vec<_>>>()?.concat())
    }

    fn amigados_sector(&self, cell: usize) -> Option<AmigaSector> {
        if self.word(cell) != SYNC || self.word(cell + 16) != SYNC {
            return None;
        }
        let mut next = cell + SYNC_CELLS;
        let mut field = |length: usize| -> Vec<u8> {
            let (odd, even) = (next, next + 8 * length);
            next += 16 * length;
            let half = |cell| (self.word(cell) >> 8) as u8 & DATA_CELLS;
            (0..length).map(|index| half(odd + 8 * index) << 1 | half(even + 8 * index)).collect()
        };
        let header = [field(4), field(LABEL_BYTES)].concat();
        if field(4) != checksum(&header) || header[0] != FORMAT || usize::from(header[2]) >= SECTORS {
            return None;
        }
        let (sum, data) = (field(4), field(SECTOR_SIZE));
        Some(AmigaSector { track: header[1], number: header[2], cell, is_good: sum == checksum(&data), data })
    }
}

/// The exclusive or of the data cells of every long that the field is written as.
fn checksum(field: &[u8]) -> [u8; 4] {
    let sum = field.as_chunks().0.iter().fold(0, |sum, long| sum ^ u32::from_be_bytes(*long));
    (sum ^ sum >> 1).to_be_bytes().map(|byte| byte & DATA_CELLS)
}
