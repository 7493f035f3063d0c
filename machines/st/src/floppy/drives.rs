//! The drives, and the disks that can go in them.
//!
//! A disk is never changed: a track that the guest writes is kept beside it, as machine state and as the overlay. Every
//! disk turns five times a second, in step with the machine's clock.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use undercroft_formats::atari_disk::{Disk, LAST_CYLINDER, Place, Sector, SectorId, Track};
use undercroft_machine::{MediaError, Overlay, check_insertion, floppy_part};

use crate::CYCLES_PER_SECOND;

pub const TURN_CYCLES: u64 = CYCLES_PER_SECOND / 5;
/// 3.7 ms.
const INDEX_PULSE_CYCLES: u64 = CYCLES_PER_SECOND / 270;
/// How long a disk going in disturbs the write-protect sensor. TOS, which has no other sign of a change, looks at each
/// drive once in 16 frames.
const INSERTION_CYCLES: u64 = CYCLES_PER_SECOND * 3 / 4;

// The YM2149's port A. All are active low.
const SIDE_1: u8 = 1;
const DRIVE_A: u8 = 2;

/// When the index next passes.
pub fn next_turn(now: u64) -> u64 {
    (now / TURN_CYCLES + 1) * TURN_CYCLES
}

pub type Floppy = undercroft_machine::Floppy<Disk>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloppyError {
    NoDisk,
    WriteProtected,
    NotFound,
    Crc,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Drive {
    cylinder: u8,
    /// An index into the floppies.
    disk: Option<usize>,
    swaps: u64,
    inserting_until: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drives {
    #[serde(skip)]
    floppies: Arc<Vec<Floppy>>,
    /// Counts writes, for [`Machine::overlay_revision`](undercroft_machine::Machine::overlay_revision).
    #[serde(skip)]
    pub revision: u64,
    /// Of each floppy's sectors, so that a state is not taken for other disks'.
    hashes: Arc<Vec<[u8; 32]>>,
    /// For each floppy, the tracks that the guest has written.
    written: Arc<Vec<Disk>>,
    drives: Vec<Drive>,
    port: u8,
    /// The generator behind unstable bits.
    seed: u64,
}

impl Drives {
    /// The first floppy starts in the first drive.
    pub fn new(count: usize, floppies: Vec<Floppy>) -> Self {
        let disk = |drive: usize| (drive == 0 && !floppies.is_empty()).then_some(0);
        let drives = (0..count).map(|drive| Drive { disk: disk(drive), ..Drive::default() }).collect();
        let written = Arc::new(vec![Disk::default(); floppies.len()]);
        let hashes = Arc::new(floppies.iter().map(|floppy| Sha256::digest(floppy.disk.sectors()).into()).collect());
        Self { floppies: Arc::new(floppies), revision: 0, hashes, written, drives, port: 0xFF, seed: 0 }
    }

    /// Gives restored drives the floppies of the running ones, and says whether they fit.
    pub fn take_over_from(&mut self, running: &Self) -> bool {
        (self.floppies, self.revision) = (running.floppies.clone(), running.revision + 1);
        let fits =
            |drive: &Drive| drive.cylinder <= LAST_CYLINDER && drive.disk.is_none_or(|disk| disk < self.floppies.len());
        (&self.hashes, self.written.len(), self.count()) == (&running.hashes, self.floppies.len(), running.count())
            && self.drives.iter().all(fits)
    }

    pub fn count(&self) -> usize {
        self.drives.len()
    }

    pub fn swaps(&self, drive: usize) -> u64 {
        self.drives.get(drive).map_or(0, |drive| drive.swaps)
    }

    /// A disk that is in the other drive comes out of it.
    pub fn insert(&mut self, number: usize, disk: Option<usize>, now: u64) -> Result<(), MediaError> {
        check_insertion(number, self.count(), disk, self.floppies.len())?;
        for (index, drive) in self.drives.iter_mut().enumerate() {
            if index == number || disk.is_some() && drive.disk == disk {
                drive.disk = disk.filter(|_| index == number);
                (drive.swaps, drive.inserting_until) = (drive.swaps.wrapping_add(1), now + INSERTION_CYCLES);
            }
        }
        Ok(())
    }

    /// Each written disk's tracks, as an STX image.
    pub fn overlay(&self) -> Overlay {
        let written = self.written.iter().enumerate().filter(|(_, disk)| !disk.tracks.is_empty());
        written.map(|(index, disk)| (floppy_part(index), disk.to_stx().into())).collect()
    }

    /// Takes our parts out of an overlay.
    pub fn load_overlay(&mut self, overlay: &mut Overlay) -> Result<(), MediaError> {
        let mut load = |index| match overlay.remove(&floppy_part(index)) {
            Some(part) => {
                Disk::parse(&part).map_err(|error| MediaError(format!("saved {}: {error}", floppy_part(index))))
            }
            None => Ok(Disk::default()),
        };
        self.written = Arc::new((0..self.floppies.len()).map(&mut load).collect::<Result<_, _>>()?);
        Ok(())
    }

    /// Takes the select lines from the YM2149's port A, and says whether they have changed.
    pub fn set_port(&mut self, port: u8) -> bool {
        let lines = port | !7;
        std::mem::replace(&mut self.port, lines) != lines
    }

    /// The selected drive, and the track under its head.
    pub(super) fn head(&self) -> Option<(usize, Place)> {
        let drive = (0..self.count()).find(|drive| self.port & DRIVE_A << drive == 0)?;
        Some((drive, Place { cylinder: self.drives[drive].cylinder, side: !self.port & SIDE_1 }))
    }

    fn selected(&self) -> Option<&Drive> {
        self.head().map(|(drive, _)| &self.drives[drive])
    }

    pub(super) fn has_disk(&self) -> bool {
        self.selected().is_some_and(|drive| drive.disk.is_some())
    }

    pub(super) fn is_at_index(&self, now: u64) -> bool {
        self.has_disk() && now % TURN_CYCLES < INDEX_PULSE_CYCLES
    }

    pub(super) fn is_at_track_0(&self) -> bool {
        self.selected().is_some_and(|drive| drive.cylinder == 0)
    }

    pub(super) fn refuses_writes(&self) -> bool {
        self.head().is_some_and(|(drive, _)| self.writable(drive).is_err())
    }

    /// The sensor sees light through the tab of a protected disk, and through an empty drive.
    pub(super) fn senses_protection(&self, now: u64) -> bool {
        let is_inserting = self.selected().is_some_and(|drive| drive.disk.is_some() && now < drive.inserting_until);
        self.refuses_writes() != is_inserting
    }

    pub(super) fn step(&mut self, inwards: bool) {
        if let Some((drive, Place { cylinder, .. })) = self.head() {
            self.seek(drive, if inwards { cylinder + 1 } else { cylinder.saturating_sub(1) });
        }
    }

    /// Gives the steps taken.
    pub fn seek(&mut self, drive: usize, cylinder: u8) -> u8 {
        let cylinder = cylinder.min(LAST_CYLINDER);
        self.drives
            .get_mut(drive)
            .map_or(0, |drive| std::mem::replace(&mut drive.cylinder, cylinder).abs_diff(cylinder))
    }

    pub(super) fn disk(&self, drive: usize) -> Result<usize, FloppyError> {
        self.drives.get(drive).and_then(|drive| drive.disk).ok_or(FloppyError::NoDisk)
    }

    fn writable(&self, drive: usize) -> Result<usize, FloppyError> {
        let disk = self.disk(drive)?;
        if self.floppies[disk].write_protected { Err(FloppyError::WriteProtected) } else { Ok(disk) }
    }

    fn track(&self, drive: usize, place: Place) -> Result<&Track, FloppyError> {
        let disk = self.disk(drive)?;
        let original = || self.floppies[disk].disk.tracks.get(&place);
        self.written[disk].tracks.get(&place).or_else(original).ok_or(FloppyError::NotFound)
    }

    pub(super) fn track_under_head(&self) -> Option<&Track> {
        self.head().and_then(|(drive, place)| self.track(drive, place).ok())
    }

    /// SplitMix64.
    pub(super) fn random_byte(&mut self) -> u8 {
        self.seed = self.seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.seed ^ self.seed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 56) as u8
    }

    /// One reading of a sector's data: its unstable bits are drawn afresh.
    pub(super) fn read_data(&mut self, sector: &Sector) -> Option<Vec<u8>> {
        let mut data = sector.data.clone()?;
        for (byte, stable) in data.iter_mut().zip(&sector.stable_bits) {
            *byte = *byte & stable | self.random_byte() & !stable;
        }
        Some(data)
    }

    /// The index of the sector that the controller would find there.
    fn find(&self, drive: usize, place: Place, number: u8) -> Result<(&Track, usize), FloppyError> {
        let track = self.track(drive, place)?;
        let matches =
            |sector: &Sector| (sector.id.track, sector.id.sector) == (place.cylinder, number) && sector.id_is_sound();
        Ok((track, track.sectors.iter().position(matches).ok_or(FloppyError::NotFound)?))
    }

    /// A sector's data, and whether its CRC is wrong.
    pub fn read_sector(&mut self, drive: usize, place: Place, number: u8) -> Result<(Vec<u8>, bool), FloppyError> {
        let (track, index) = self.find(drive, place, number)?;
        let sector = track.sectors[index].clone();
        Ok((self.read_data(&sector).ok_or(FloppyError::NotFound)?, sector.crc_error))
    }

    pub fn write_sector(&mut self, drive: usize, place: Place, number: u8, data: &[u8]) -> Result<(), FloppyError> {
        self.writable(drive)?;
        let (track, index) = self.find(drive, place, number)?;
        let mut track = track.clone();
        track.write_sector(index, data.to_vec(), false);
        self.write_track(drive, place, track)
    }

    /// Makes a track of 512-byte sectors with those numbers, filled with a word.
    pub fn format_track(&mut self, drive: usize, place: Place, order: &[u8], fill: u16) -> Result<(), FloppyError> {
        const MOST_SECTORS: usize = 11;
        let sector = |&number| Sector::new(SectorId::standard(place, number), fill.to_be_bytes().repeat(256));
        self.write_track(drive, place, Track::standard(order.iter().take(MOST_SECTORS).map(sector).collect()))
    }

    pub(super) fn write_track(&mut self, drive: usize, place: Place, track: Track) -> Result<(), FloppyError> {
        let disk = self.writable(drive)?;
        if place.cylinder > LAST_CYLINDER || place.side > 1 {
            return Err(FloppyError::NotFound);
        }
        Arc::make_mut(&mut self.written)[disk].tracks.insert(place, track);
        self.revision += 1;
        Ok(())
    }
}
