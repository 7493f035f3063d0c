//! SuperCard Pro images: the time between flux reversals, for one or more revolutions of each track.
//!
//! A header and a table of tracks come first. A track lists each revolution's duration, number of times and offset. All
//! that is little-endian; the times are big-endian words, in which zero adds 65,536 to the next.

use std::collections::BTreeSet;

use super::flux::{self, Revolution};
use super::track::MOST_CELLS;
use super::{Disk, TRACKS, Track, about_track};
use crate::big_endian::Reader;
use crate::{FormatError, Result};

const MAGIC: &[u8] = b"SCP";
const TRACK_MAGIC: &[u8] = b"TRK";
const HEADER_BYTES: usize = 16;
const TABLE_END: usize = HEADER_BYTES + 4 * TRACKS;
const AMIGA_DISK: u8 = 0x04;
const STARTS_AT_INDEX: u8 = 1;
const IS_96_TPI: u8 = 2;
/// Such an image has no checksum.
const IS_WRITABLE: u8 = 1 << 4;
/// As many as are read, and written.
const REVOLUTIONS: usize = 5;
/// At 300 rpm, in ticks of 25 ns.
const TURN: u32 = 8_000_000;
const OVERFLOW: u32 = 1 << 16;

/// Text can start with the same three letters, but has no small numbers for revolutions and sides.
pub(super) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) && matches!(bytes, [_, _, _, _, _, 1..=31, _, _, _, _, 0..=2, ..])
}

fn little_long(reader: &mut Reader) -> Result<u32> {
    Ok(reader.long()?.swap_bytes())
}

fn checksum(file: &[u8]) -> u32 {
    file[HEADER_BYTES..].iter().fold(0, |sum: u32, &byte| sum.wrapping_add(byte.into()))
}

pub(super) fn read(bytes: &[u8]) -> Result<Disk> {
    let mut file = Reader::new("the SCP", bytes);
    let header = file.take(HEADER_BYTES - 4)?;
    let (count, last_track, flags, time_bits) = (header[5], header[7], header[8], header[9]);
    let sum = little_long(&mut file)?;
    if ![0, 16].contains(&time_bits) {
        return Err(FormatError(format!("the SCP has times of {time_bits} bits; only 16 is known")));
    }
    if sum != 0 && flags & IS_WRITABLE == 0 && sum != checksum(bytes) {
        return Err(FormatError::new("damaged or truncated SCP: its checksum is wrong"));
    }
    let partial = usize::from(flags & STARTS_AT_INDEX == 0 && count > 1);
    let mut disk = Disk::default();
    for index in 0..TRACKS.min(usize::from(last_track) + 1) {
        let offset = little_long(&mut file)? as usize;
        if offset != 0 {
            let revolutions = revolutions(&file, offset, partial..count.into()).map_err(about_track(index))?;
            flux::track(&revolutions).into_iter().for_each(|track| disk.set_track(index, track));
        }
    }
    Ok(disk)
}

/// Revolutions that share their times count as one.
fn revolutions(file: &Reader, offset: usize, wanted: std::ops::Range<usize>) -> Result<Vec<Revolution>> {
    let mut header = file.at(offset);
    if !header.take(4)?.starts_with(TRACK_MAGIC) {
        return Err(FormatError::new("damaged SCP: the track is not where the table says"));
    }
    header.take(12 * wanted.start)?;
    let (mut revolutions, mut seen) = (Vec::new(), BTreeSet::new());
    for _ in wanted.take(REVOLUTIONS) {
        let [duration, count, start] = header.longs()?.map(u32::swap_bytes);
        let words = file.at(offset.saturating_add(start as usize)).take((count as usize).saturating_mul(2))?;
        if seen.insert(start) {
            let (mut times, mut carried) = (Vec::new(), 0_u32);
            for word in words.as_chunks().0.iter().take(MOST_CELLS) {
                match u16::from_be_bytes(*word) {
                    0 => carried = carried.saturating_add(OVERFLOW),
                    time => times.push(std::mem::take(&mut carried).saturating_add(time.into())),
                }
            }
            revolutions.push(Revolution { duration, times });
        }
    }
    Ok(revolutions)
}

pub(super) fn write(disk: &Disk) -> Vec<u8> {
    let last_track = disk.track_count() as u8 - 1;
    let mut file = [MAGIC, &[0, AMIGA_DISK, REVOLUTIONS as u8, 0, last_track, STARTS_AT_INDEX | IS_96_TPI]].concat();
    file.resize(TABLE_END, 0);
    for (index, track) in disk.tracks() {
        let offset = file.len() as u32;
        file[HEADER_BYTES + 4 * index..][..4].copy_from_slice(&offset.to_le_bytes());
        file.extend([TRACK_MAGIC, &[index as u8]].concat());
        let (mut times, mut start) = (Vec::new(), 0);
        for revolution in 0..REVOLUTIONS {
            // The revolutions of a stable track share their times.
            if revolution == 0 || track.has_weak_cells() {
                start = times.len();
                put_times(&mut times, track, revolution);
            }
            let entry = [TURN, (times.len() - start) as u32 / 2, (4 + 12 * REVOLUTIONS + start) as u32];
            file.extend(entry.iter().flat_map(|long| long.to_le_bytes()));
        }
        file.extend(times);
    }
    let sum = checksum(&file);
    file[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&sum.to_le_bytes());
    file
}

fn put_times(times: &mut Vec<u8>, track: &Track, revolution: usize) {
    let (mut chance, mut last_time, mut empty_cells) = (fastrand::Rng::with_seed(revolution as u64 / 2), 0, 0);
    for cell in 0..track.cell_count() {
        // Odd revolutions choose against the one before, so that every weak bit is seen both ways. Reversals stay as far
        // apart as MFM keeps them.
        let has_flux = if track.is_weak(cell) {
            let is_crowded = empty_cells == 0 || track.cell(cell + 1) && !track.is_weak(cell + 1);
            let choice = chance.bool() != (revolution % 2 == 1);
            !is_crowded && (choice || empty_cells >= 2 && track.is_weak(cell + track.cell_count() - 1))
        } else {
            track.cell(cell)
        };
        empty_cells = if has_flux { 0 } else { empty_cells + 1 };
        if has_flux {
            let time = track.time_of(cell + 1, TURN.into()) as u32;
            let interval = time - std::mem::replace(&mut last_time, time);
            times.resize(times.len() + 2 * (interval / OVERFLOW) as usize, 0);
            times.extend((interval as u16).max(1).to_be_bytes());
        }
    }
}
