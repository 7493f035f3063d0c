//! The IBM track format, which the PC and the ST use, and Chaos Strikes Back's protected track on the Amiga.
//!
//! A sector is an ID field (cylinder, head, number, size) and a data field. Each is three sync words, a mark, the bytes
//! and a CRC of all those.

use std::iter::repeat_n;
use std::ops::Range;

use crc::{CRC_16_IBM_3740, Crc};

use super::Track;
use super::cells::{Cells, SYNC, data_bits};
use super::track::bit;

const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_3740);
const SYNC_BYTES: [u8; 3] = [0xA1; 3];
const ID_MARK: u8 = 0xFE;
const DATA_MARK: u8 = 0xFB;
const DELETED_MARK: u8 = 0xF8;
const GAP: u8 = 0x4E;
const ZEROS_BEFORE_SYNC: usize = 12;
const GAP_AFTER_INDEX: usize = 60;
const GAP_AFTER_ID: usize = 22;
const GAP_AFTER_DATA: usize = 40;
/// How many bytes a controller waits for the data field that goes with an ID.
const MOST_GAP_AFTER_ID: usize = 43;
const SMALLEST_SECTOR: usize = 128;
/// Cells of 2 µs, at 300 rpm.
const CELLS: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IbmSector {
    pub number: u8,
    /// 128, 256, 512 or 1024 bytes.
    pub data: Vec<u8>,
    /// The bits of the data that read differently each time. Empty if there are none.
    pub weak: Vec<u8>,
    /// Its data has the right CRC.
    pub is_good: bool,
}

impl IbmSector {
    pub fn new(number: u8, data: impl Into<Vec<u8>>) -> Self {
        Self { number, data: data.into(), weak: Vec::new(), is_good: true }
    }
}

impl Track {
    /// Ten sectors of 512 bytes fill a turn; more make the cells shorter.
    pub fn ibm(cylinder: u8, head: u8, sectors: &[IbmSector]) -> Self {
        let mut cells = Cells::default();
        cells.bytes(repeat_n(GAP, GAP_AFTER_INDEX));
        for sector in sectors {
            let size = (sector.data.len() / SMALLEST_SECTOR).max(1).ilog2() as u8;
            write_field(&mut cells, ID_MARK, &IbmSector::new(0, [cylinder, head, sector.number, size]));
            cells.bytes(repeat_n(GAP, GAP_AFTER_ID));
            write_field(&mut cells, DATA_MARK, sector);
            cells.bytes(repeat_n(GAP, GAP_AFTER_DATA));
        }
        cells.fill(GAP, CELLS);
        cells.into_track(0)
    }

    /// Those with a good ID and a data field, in the order in which they pass the head.
    pub fn ibm_sectors(&self) -> Vec<IbmSector> {
        self.placed_ibm_sectors().into_iter().map(|(_, sector)| sector).collect()
    }

    /// Each with the cells from its ID to the end of its data.
    pub(super) fn placed_ibm_sectors(&self) -> Vec<(Range<usize>, IbmSector)> {
        let sector = |start: usize| {
            let (id_end, id) = self.ibm_field(start, &[ID_MARK], 4).filter(|(_, id)| id.is_good)?;
            let length = SMALLEST_SECTOR << (id.data[3] & 3);
            let mut places = id_end..id_end + 16 * MOST_GAP_AFTER_ID;
            let (end, data) = places.find_map(|cell| self.ibm_field(cell, &[DATA_MARK, DELETED_MARK], length))?;
            Some((start..end, IbmSector { number: id.data[2], ..data }))
        };
        (0..self.cell_count()).filter_map(sector).collect()
    }

    /// The cell after the field that starts there, and its content.
    fn ibm_field(&self, start: usize, marks: &[u8], length: usize) -> Option<(usize, IbmSector)> {
        let place = |byte: usize| start + 16 * byte;
        let first = SYNC_BYTES.len() + 1;
        let is_synced = (0..SYNC_BYTES.len()).all(|byte| self.word(place(byte)) == SYNC);
        if !is_synced || !marks.contains(&data_bits(self.word(place(first - 1)))) {
            return None;
        }
        let field: Vec<_> = (0..first + length + 2).map(|byte| data_bits(self.word(place(byte)))).collect();
        let mut weak: Vec<_> = (first..first + length).map(|byte| data_bits(self.weak_word(place(byte)))).collect();
        if weak.iter().all(|&mask| mask == 0) {
            weak.clear();
        }
        let data = field[first..][..length].to_vec();
        Some((place(field.len()), IbmSector { number: 0, data, weak, is_good: CRC.checksum(&field) == 0 }))
    }
}

fn write_field(cells: &mut Cells, mark: u8, content: &IbmSector) {
    cells.bytes(repeat_n(0, ZEROS_BEFORE_SYNC));
    SYNC_BYTES.iter().for_each(|_| cells.sync());
    cells.bytes([mark]);
    for index in 0..8 * content.data.len() {
        let value = bit(&content.data, index);
        if index < 8 * content.weak.len() && bit(&content.weak, index) {
            cells.weak_bit(value);
        } else {
            cells.bit(value);
        }
    }
    let crc = CRC.checksum(&[&SYNC_BYTES[..], &[mark], &content.data].concat());
    cells.bytes(if content.is_good { crc } else { !crc }.to_be_bytes());
}
