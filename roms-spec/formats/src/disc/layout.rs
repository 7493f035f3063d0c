//! Where each sector is stored, and how much of it.

use std::ops::Range;

use crc::{CRC_32_CD_ROM_EDC, Crc};

use super::iso9660::{SYSTEM_AREA_SECTORS, VOLUME_MARK};
use super::{DATA_SECTOR_SIZE, Disc, FIRST_FAD, Format, MODE_OFFSET, Mode, RAW_SECTOR_SIZE, RawSector};
use super::{SATURN_MARK, SYNC, Track};
use crate::store::Store;
use crate::{FormatError, Result};

/// 100 minutes, where a sector's header runs out of digits.
pub(super) const MOST_SECTORS: u32 = 100 * 60 * 75;
const MOST_TRACKS: usize = 99;
const HEADER_END: usize = 16;
static EDC: Crc<u32> = Crc::<u32>::new(&CRC_32_CD_ROM_EDC);

/// A track's mode, and how many bytes of each sector an image keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Storage {
    pub mode: Mode,
    pub size: usize,
}

impl Storage {
    pub const MODE_1: Self = Self { mode: Mode::Mode1, size: DATA_SECTOR_SIZE };

    /// By the names of cue sheets and of CHD.
    pub fn named(name: &str) -> Result<Self> {
        let (mode, size) = match &*name.to_uppercase() {
            "AUDIO" => (Mode::Audio, RAW_SECTOR_SIZE),
            "MODE1/2048" | "MODE1" => (Mode::Mode1, DATA_SECTOR_SIZE),
            "MODE1/2352" | "MODE1_RAW" => (Mode::Mode1, RAW_SECTOR_SIZE),
            "MODE2/2048" | "MODE2_FORM1" => (Mode::Mode2, DATA_SECTOR_SIZE),
            "MODE2/2336" | "MODE2" | "MODE2_FORM_MIX" => (Mode::Mode2, RAW_SECTOR_SIZE - HEADER_END),
            "MODE2/2352" | "MODE2_RAW" => (Mode::Mode2, RAW_SECTOR_SIZE),
            _ => return Err(FormatError(format!("tracks of type {name:?} are not supported"))),
        };
        Ok(Self { mode, size })
    }

    /// From the content of a file that starts with a data track.
    pub fn of_data_track(store: &Store) -> Option<Self> {
        if store.has(0, &SYNC) && store.has(RAW_SECTOR_SIZE as u64, &SYNC) {
            let mode = if store.has(MODE_OFFSET as u64, &[2]) { Mode::Mode2 } else { Mode::Mode1 };
            return Some(Self { mode, size: RAW_SECTOR_SIZE });
        }
        let volume = u64::from(SYSTEM_AREA_SECTORS) * DATA_SECTOR_SIZE as u64;
        (store.has(0, SATURN_MARK) || store.has(volume, VOLUME_MARK)).then_some(Self::MODE_1)
    }
}

/// Sectors that follow one another in a store.
#[derive(Clone)]
pub(super) struct Run {
    pub store: Store,
    pub offset: u64,
    /// From one sector to the next.
    pub stride: usize,
    pub size: usize,
    /// Audio samples have their high byte first.
    pub big_endian: bool,
}

pub(super) struct Extent {
    pub fads: Range<u32>,
    run: Run,
}

/// A disc being laid out from its start.
#[derive(Default)]
pub(super) struct Layout {
    tracks: Vec<Track>,
    extents: Vec<Extent>,
    /// Sectors since [`FIRST_FAD`].
    length: u32,
    /// Index 1 of the first track has begun. What comes before it has no place, as that is always at [`FIRST_FAD`].
    started: bool,
    /// The labels of a sheet and its files.
    pub files: Vec<String>,
}

impl Layout {
    pub fn bare(store: Store, Storage { mode, size }: Storage) -> Result<Self> {
        let mut layout = Self::default();
        layout.begin_track(mode);
        layout.end_pregap();
        let sectors = store.size.div_ceil(size as u64);
        layout.add(sectors, Some(Run { store, offset: 0, stride: size, size, big_endian: false }))?;
        Ok(layout)
    }

    pub fn begin_track(&mut self, mode: Mode) {
        let (number, here) = ((self.tracks.len() + 1) as u8, FIRST_FAD + self.length);
        self.tracks.push(Track { number, mode, pregap: if self.started { here } else { 0 }, start: here, end: here });
    }

    pub fn end_pregap(&mut self) {
        self.started = true;
        if let Some(track) = self.tracks.last_mut() {
            track.start = track.end;
        }
    }

    /// Lengthens the last track by stored sectors, or by a gap.
    pub fn add(&mut self, sectors: u64, run: Option<Run>) -> Result<()> {
        let Some(track) = self.tracks.last_mut().filter(|_| self.started && sectors > 0) else { return Ok(()) };
        if sectors > u64::from(MOST_SECTORS - track.end) {
            return Err(FormatError::new("longer than a compact disc's 100 minutes"));
        }
        let fads = track.end..track.end + sectors as u32;
        (track.end, self.length) = (fads.end, fads.end - FIRST_FAD);
        self.extents.extend(run.map(|run| Extent { fads, run }));
        Ok(())
    }

    pub fn finish(self, name: &str, format: Format) -> Result<Disc> {
        if !(1..=MOST_TRACKS).contains(&self.tracks.len()) {
            return Err(FormatError(format!("a disc has 1 to {MOST_TRACKS} tracks, not {}", self.tracks.len())));
        }
        if let Some(track) = self.tracks.iter().find(|track| track.start == track.end) {
            return Err(FormatError(format!("track {} is empty: a file may be truncated", track.number)));
        }
        Ok(Disc {
            name: name.into(),
            format,
            sheet_error: None,
            files: self.files.into(),
            tracks: self.tracks.into(),
            extents: self.extents.into(),
        })
    }
}

/// Makes up the header and the error detection code where the image has none. The correction code stays zero.
pub(super) fn read(extent: Option<&Extent>, mode: Mode, fad: u32) -> Result<RawSector> {
    let mut sector = [0; RAW_SECTOR_SIZE];
    let data_start = if mode == Mode::Mode2 { HEADER_END + 8 } else { HEADER_END };
    let size = extent.map_or(DATA_SECTOR_SIZE, |extent| extent.run.size);
    if let Some(Extent { fads, run }) = extent {
        let start = if size == DATA_SECTOR_SIZE { data_start } else { RAW_SECTOR_SIZE - size };
        let offset = run.offset + u64::from(fad - fads.start) * run.stride as u64;
        let unreadable = |error| FormatError(format!("sector {fad} of the disc image cannot be read: {error}"));
        run.store.read(offset, &mut sector[start..][..size]).map_err(unreadable)?;
        if run.big_endian && mode == Mode::Audio {
            sector.as_chunks_mut::<2>().0.iter_mut().for_each(|sample| sample.reverse());
        }
    }
    if mode != Mode::Audio && size != RAW_SECTOR_SIZE {
        let time = [fad / 75 / 60, fad / 75 % 60, fad % 75].map(|part| (part / 10 * 16 + part % 10) as u8);
        sector[..SYNC.len()].copy_from_slice(&SYNC);
        sector[SYNC.len()..MODE_OFFSET].copy_from_slice(&time);
        sector[MODE_OFFSET] = if mode == Mode::Mode2 { 2 } else { 1 };
        if size == DATA_SECTOR_SIZE {
            let (covered, code) = sector.split_at_mut(data_start + DATA_SECTOR_SIZE);
            let covered = &covered[if mode == Mode::Mode2 { HEADER_END } else { 0 }..];
            code[..4].copy_from_slice(&EDC.checksum(covered).to_le_bytes());
        }
    }
    Ok(sector)
}
