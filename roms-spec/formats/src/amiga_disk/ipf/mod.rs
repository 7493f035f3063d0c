//! IPF, the Software Preservation Society's format: how each track was mastered.
//!
//! The file is a list of records with CRCs. `INFO` names the encoder, an `IMGE` describes each track, and the `DATA` with
//! the same key is followed by the track's blocks. A block is a stream of samples (cells, bytes to encode, or weak bits)
//! and then a gap. The description followed is Keir Fraser's `ipfinfo/ipf.txt`, in github.com/keirf/disk-utilities.

mod gap;
mod timing;

use std::collections::BTreeMap;

use flate2::Crc;

use super::cells::Cells;
use super::track::{MOST_CELLS, bit};
use super::{Disk, TRACKS, Track, about_track};
use crate::big_endian::{Reader, put_longs};
use crate::{FormatError, Result};

/// The first record's name and length.
pub(super) const MAGIC: &[u8] = b"CAPS\0\0\0\x0C";
const RECORD_HEADER_BYTES: u32 = 12;
const BLOCK_BYTES: u32 = 32;

/// The later encoder, whose blocks have flags.
const SPS_ENCODER: u32 = 2;
const FORWARD_GAP: u32 = 1;
const BACKWARD_GAP: u32 = 2;
const LENGTHS_IN_BITS: u32 = 4;

const END: u8 = 0;
const SYNC: u8 = 1;
const DATA: u8 = 2;
const GAP: u8 = 3;
const RAW: u8 = 4;
const WEAK: u8 = 5;

/// What an `IMGE` record says.
struct Image {
    density: u32,
    start: usize,
    blocks: u32,
    key: u32,
}

pub(super) fn read(bytes: &[u8]) -> Result<Disk> {
    let mut file = Reader::new("the IPF", bytes);
    let (mut encoder, mut images, mut areas) = (0, BTreeMap::new(), BTreeMap::new());
    while !file.is_empty() {
        let (name, [length, sum]) = (file.take(4)?, file.longs()?);
        let body = file.take(length.saturating_sub(RECORD_HEADER_BYTES) as usize)?;
        check(crc(&[name, &length.to_be_bytes(), &[0; 4], body]) == sum, "a record has the wrong CRC")?;
        let mut body = Reader::new("an IPF record", body);
        match name {
            b"INFO" => [_, encoder] = body.longs()?,
            b"IMGE" => {
                let [cylinder, head, density, _, _, _, start, _, _, _, blocks, _, _, key] = body.longs()?;
                if (cylinder as usize) < TRACKS / 2 && head < 2 {
                    let image = Image { density, start: start as usize, blocks, key };
                    images.insert((2 * cylinder + head) as usize, image);
                }
            }
            b"DATA" => {
                let [length, _, sum, key] = body.longs()?;
                let area = file.take(length as usize)?;
                check(sum == 0 || crc(&[area]) == sum, "a track's data has the wrong CRC")?;
                areas.insert(key, area);
            }

            b"DUMP" | b"TRCK" => return Err(FormatError::new("a CT Raw dump, not an IPF; convert it to IPF or SCP")),
            _ => {}
        }
    }
    check(!images.is_empty(), "it lists no tracks")?;
    let mut disk = Disk::default();
    for (index, image) in images.into_iter().filter(|(_, image)| image.blocks > 0 && image.density != timing::NOISE) {
        let area = areas.get(&image.key).ok_or_else(|| FormatError::new("truncated: the IPF has no data for it"));
        disk.set_track(index, area.and_then(|area| track(&image, area, encoder)).map_err(about_track(index))?);
    }
    Ok(disk)
}

fn track(image: &Image, area: &[u8], encoder: u32) -> Result<Track> {
    let mut descriptors = Reader::new("an IPF track", area);
    let mut streams = Streams { reader: descriptors.clone(), samples_left: MOST_CELLS };
    let (mut cells, mut blocks) = (Cells::default(), Vec::new());
    for _ in 0..image.blocks {
        let [data_cells, gap_cells, gap_offset, _, _, flags, gap_value, data_offset] = descriptors.longs()?;
        let flags = if encoder == SPS_ENCODER { flags } else { 0 };
        let data = cells.count()..cells.count().saturating_add(data_cells as usize);
        check(data.end.saturating_add(gap_cells as usize) <= MOST_CELLS, "the track is too long")?;
        streams.seek(data_offset);
        while cells.count() < data.end {
            add_sample(&mut cells, &mut streams, flags, data.end)?;
        }
        streams.seek(gap_offset);
        gap::add(&mut cells, gap_cells as usize, &mut streams, flags, gap_value as u8)?;
        blocks.push(timing::Block { data, gap_value });
    }
    let start = image.start % cells.count().max(1);
    let mut track = cells.into_track(start);
    timing::apply(&mut track, image.density, &blocks, start)?;
    Ok(track)
}

fn add_sample(cells: &mut Cells, streams: &mut Streams, flags: u32, end: usize) -> Result<()> {
    let (kind, length) = streams.sample()?;
    let bits = length.saturating_mul(if flags & LENGTHS_IN_BITS != 0 { 1 } else { 8 });
    let cells_per_bit = if matches!(kind, SYNC | RAW) { 1 } else { 2 };
    check(
        kind != END && bits <= (end - cells.count()) / cells_per_bit,
        "a block's samples do not add up to its length",
    )?;
    match kind {
        SYNC | RAW => streams.bits(bits)?.for_each(|cell| cells.cell(cell)),
        DATA | GAP => streams.bits(bits)?.for_each(|value| cells.bit(value)),
        WEAK => (0..bits).for_each(|_| cells.weak_bit(false)),
        _ => return Err(FormatError(format!("an IPF sample of unknown type {kind}"))),
    }
    Ok(())
}

/// A track's samples. Blocks may share them, so the number that is read has a limit of its own.
struct Streams<'a> {
    reader: Reader<'a>,
    samples_left: usize,
}

impl<'a> Streams<'a> {
    fn seek(&mut self, offset: u32) {
        self.reader = self.reader.at(offset as usize);
    }

    /// Its type and length. The top three bits of its first byte say how many bytes the length takes.
    fn sample(&mut self) -> Result<(u8, usize)> {
        check(self.samples_left > 0, "the track has more samples than cells")?;
        self.samples_left -= 1;
        let head = self.reader.byte()?;
        Ok((head & 0x1F, self.reader.number((head >> 5).into())? as usize))
    }

    fn bits(&mut self, count: usize) -> Result<impl Iterator<Item = bool> + 'a> {
        let bytes = self.reader.take(count.div_ceil(8))?;
        Ok((0..count).map(move |index| bit(bytes, index)))
    }
}

fn check(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(FormatError(format!("damaged IPF: {otherwise}"))) }
}

fn crc(parts: &[&[u8]]) -> u32 {
    let mut crc = Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    crc.sum()
}

/// Each track is one block of raw cells and weak bits.
pub(super) fn write(disk: &Disk) -> Vec<u8> {
    /// The release and creator that mark a file as not the society's own: the CRC of "User IPF".
    const UNOFFICIAL: u32 = 0x8432_65BB;
    /// A floppy disk, for the Amiga, with MFM cells of 2 µs: each is the first of its list.
    const USUAL: u32 = 1;
    let last_cylinder = disk.track_count() as u32 / 2 - 1;
    let (mut file, mut data) = (Vec::new(), Vec::new());
    put_record(&mut file, b"CAPS", &[]);
    let source = [USUAL, SPS_ENCODER, 1, UNOFFICIAL, UNOFFICIAL, 0];
    let (extent, date, platforms) = ([0, last_cylinder, 0, 1], [19_900_101, 0], [USUAL, 0, 0, 0]);
    put_record(&mut file, b"INFO", &[&source[..], &extent, &date, &platforms, &[0, UNOFFICIAL, 0, 0, 0]].concat());
    for index in 0..disk.track_count() as u32 {
        let (track, key, mut area) = (disk.track(index as usize), index + 1, Vec::new());
        let count = track.map_or(0, Track::cell_count) as u32;
        if let Some(track) = track {
            put_longs(&mut area, &[count, 0, 0, USUAL, USUAL, LENGTHS_IN_BITS, 0, BLOCK_BYTES]);
            put_samples(&mut area, track);
        }
        let density = if track.is_some() { timing::EVEN } else { timing::NOISE };
        let (blocks, is_weak) = (track.is_some().into(), track.is_some_and(Track::has_weak_cells).into());
        let place = [index / 2, index % 2, density, USUAL, count.div_ceil(8), 0, 0];
        put_record(&mut file, b"IMGE", &[&place[..], &[count, 0, count, blocks, 0, is_weak, key, 0, 0, 0]].concat());
        put_record(&mut data, b"DATA", &[area.len() as u32, 8 * area.len() as u32, crc(&[&area]), key]);
        data.extend(area);
    }
    [file, data].concat()
}

pub(super) fn put_record(file: &mut Vec<u8>, name: &[u8; 4], body: &[u32]) {
    let mut record = name.to_vec();
    put_longs(&mut record, &[RECORD_HEADER_BYTES + 4 * body.len() as u32, 0]);
    put_longs(&mut record, body);
    let sum = crc(&[&record]);
    record[8..12].copy_from_slice(&sum.to_be_bytes());
    file.extend(record);
}

/// A weak bit is two cells, so a lone weak cell takes the next one with it.
fn put_samples(area: &mut Vec<u8>, track: &Track) {
    const LONG_LENGTH: u8 = 4 << 5;
    let (mut cell, count) = (0, track.cell_count());
    let starts_weak_bit = |cell: usize| cell + 1 < count && track.is_weak(cell);
    while cell < count {
        let weak_bits = (cell..count).step_by(2).take_while(|&cell| starts_weak_bit(cell)).count();
        let stable = (cell..count).take_while(|&cell| !starts_weak_bit(cell)).count();
        area.push(LONG_LENGTH | if weak_bits > 0 { WEAK } else { RAW });
        put_longs(area, &[(weak_bits + stable) as u32]);
        area.extend((cell..cell + stable).step_by(8).map(|cell| (track.word(cell) >> 8) as u8));
        cell += 2 * weak_bits + stable;
    }
    area.push(END);
}
