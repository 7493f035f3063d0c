//! UAE's two extended ADFs: a table of tracks, each either AmigaDOS sectors or raw cells, and then their bytes.
//!
//! The older has 160 entries of a sync word and a length. The sync word is zero for sectors, and otherwise comes before
//! the cells on the track. The newer has a count, then entries of a type, a length in bytes and one in cells.

use super::track::MOST_CELLS;
use super::{Disk, STANDARD_TRACKS, TRACK_BYTES, TRACKS, Track, about_track};
use crate::big_endian::{Reader, put_longs};
use crate::{FormatError, Result};

const OLD_MAGIC: &[u8] = b"UAE--ADF";
const NEW_MAGIC: &[u8] = b"UAE-1ADF";
const SECTOR_TRACK: u32 = 0;
const RAW_TRACK: u32 = 1;

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(OLD_MAGIC) || bytes.starts_with(NEW_MAGIC)
}

pub(super) fn read(bytes: &[u8]) -> Result<Disk> {
    let mut table = Reader::new("the extended ADF", bytes);
    let is_old = table.take(OLD_MAGIC.len())? == OLD_MAGIC;
    let count = if is_old { STANDARD_TRACKS } else { usize::from(table.long()? as u16) };
    let mut data = table.clone();
    data.take(count * if is_old { 4 } else { 12 })?;
    let mut disk = Disk::default();
    for index in 0..count.min(TRACKS) {
        let track = if is_old { old_track } else { new_track }(index, &mut table, &mut data);
        if let Some(track) = track.map_err(about_track(index))? {
            disk.set_track(index, track);
        }
    }
    Ok(disk)
}

fn old_track(index: usize, table: &mut Reader, data: &mut Reader) -> Result<Option<Track>> {
    let (sync, bytes) = (table.word()?, data.take(table.word()?.into())?);
    match sync {
        _ if bytes.is_empty() => Ok(None),
        0 => sectors(index, bytes),
        _ => cells(&[&sync.to_be_bytes(), bytes].concat(), 8 * (bytes.len() + 2)),
    }
}

fn new_track(index: usize, table: &mut Reader, data: &mut Reader) -> Result<Option<Track>> {
    let [kind, length, count] = table.longs()?;
    let bytes = data.take(length as usize)?;
    // The byte above the type is the number of revolutions less one; the first is enough.
    match kind & 0xFF {
        _ if bytes.is_empty() => Ok(None),
        SECTOR_TRACK => sectors(index, bytes),
        RAW_TRACK if count == 0 => Ok(None),
        RAW_TRACK => cells(bytes, count as usize),
        other => Err(FormatError(format!("a track of unknown type {other}"))),
    }
}

fn sectors(index: usize, bytes: &[u8]) -> Result<Option<Track>> {
    if bytes.len() < TRACK_BYTES {
        return Err(FormatError(format!("an AmigaDOS track of only {} bytes", bytes.len())));
    }
    Ok(Some(Track::amigados(index, &bytes[..TRACK_BYTES])))
}

fn cells(bytes: &[u8], count: usize) -> Result<Option<Track>> {
    let fitting = bytes.get(..count.div_ceil(8)).filter(|_| count <= MOST_CELLS);
    let bytes =
        fitting.ok_or_else(|| FormatError(format!("a damaged track of {count} cells in {} bytes", bytes.len())))?;
    Ok(Some(Track::from_cells(bytes, count)))
}

pub(super) fn write(disk: &Disk) -> Vec<u8> {
    let (mut table, mut data) = (NEW_MAGIC.to_vec(), Vec::new());
    put_longs(&mut table, &[disk.track_count() as u32]);
    for index in 0..disk.track_count() {
        let (kind, mut bytes, count) = match disk.track(index).map(|track| (track, track.amigados_data(index))) {
            None => (RAW_TRACK, Vec::new(), 0),
            Some((_, Some(sectors))) => (SECTOR_TRACK, sectors, 8 * TRACK_BYTES),
            Some((track, None)) => (RAW_TRACK, track.bytes().to_vec(), track.cell_count()),
        };
        bytes.resize(bytes.len().next_multiple_of(2), 0);
        put_longs(&mut table, &[kind, bytes.len() as u32, count as u32]);
        data.extend(bytes);
    }
    [table, data].concat()
}
