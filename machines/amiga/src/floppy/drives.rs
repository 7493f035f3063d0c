//! The drives, and the disks that can go in them.
//!
//! A disk is never changed: a track that the guest writes is kept beside it, as machine state and as the overlay. Every
//! disk turns five times a second, in step with the machine's clock. All lines are active low.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use undercroft_formats::amiga_disk::{Disk, TRACKS, Track};
use undercroft_machine::{MediaError, Overlay, check_insertion, floppy_part};

// From CIA-B's port B.
const STEP: u8 = 1;
/// High for outwards.
const DIR: u8 = 1 << 1;
const SIDE: u8 = 1 << 2;
const SEL0: u8 = 1 << 3;
const MTR: u8 = 1 << 7;

// To CIA-A's port A.
const CHNG: u8 = 1 << 2;
const WPRO: u8 = 1 << 3;
const TK0: u8 = 1 << 4;
const RDY: u8 = 1 << 5;

const LAST_CYLINDER: u8 = (TRACKS / 2 - 1) as u8;
/// 0.3 seconds.
const SPIN_UP_SLOTS: u64 = 1_070_000;

pub type Floppy = undercroft_machine::Floppy<Disk>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloppyError {
    NoDisk,
    WriteProtected,
    NoTrack,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Drive {
    cylinder: u8,
    /// An index into the floppies.
    pub disk: Option<usize>,
    /// Whether the disk is still on its way in, so that to the hardware the drive is empty.
    #[serde(default)]
    is_swapping: bool,
    pub swaps: u64,
    /// When the motor, if it is on, is up to speed.
    ready_at: Option<u64>,
    /// Whether the head has stepped since this disk went in. Until then the drive signals a change.
    knows_disk: bool,
}

impl Drive {
    fn seated(&self) -> Option<usize> {
        self.disk.filter(|_| !self.is_swapping)
    }

    pub fn seek(&mut self, cylinder: u8) {
        (self.cylinder, self.knows_disk) = (cylinder.min(LAST_CYLINDER), self.seated().is_some());
    }

    /// Says whether it was on.
    pub fn set_motor(&mut self, on: bool, time: u64) -> bool {
        let before = self.ready_at;
        self.ready_at = on.then(|| before.unwrap_or(time + SPIN_UP_SLOTS));
        before.is_some()
    }
}

/// A track of one of the floppies.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub disk: usize,
    pub track: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drives {
    #[serde(skip)]
    floppies: Arc<Vec<Floppy>>,
    /// Counts writes, for [`Machine::overlay_revision`](undercroft_machine::Machine::overlay_revision).
    #[serde(skip)]
    pub revision: u64,
    /// Of each floppy, so that a state is not taken for other disks'.
    hashes: Arc<Vec<[u8; 32]>>,
    /// For each floppy, the tracks that the guest has written.
    written: Arc<Vec<Disk>>,
    pub each: Vec<Drive>,
    port: u8,
}

impl Drives {
    /// The first floppy starts in the first drive.
    pub fn new(count: usize, floppies: Vec<Floppy>) -> Self {
        let disk = |drive: usize| (drive == 0 && !floppies.is_empty()).then_some(0);
        let each = (0..count).map(|drive| Drive { disk: disk(drive), ..Drive::default() }).collect();
        let written = Arc::new(vec![Disk::default(); floppies.len()]);
        let hashes = Arc::new(floppies.iter().map(|floppy| Sha256::digest(encode(&floppy.disk)).into()).collect());
        Self { floppies: Arc::new(floppies), revision: 0, hashes, written, each, port: 0xFF }
    }

    /// Gives restored drives the floppies of the running ones, and says whether they fit.
    pub fn take_over_from(&mut self, running: &Self) -> bool {
        (self.floppies, self.revision) = (running.floppies.clone(), running.revision + 1);
        let disks = self.floppies.len();
        let fits = |drive: &Drive| drive.cylinder <= LAST_CYLINDER && drive.disk.is_none_or(|disk| disk < disks);
        (&self.hashes, self.written.len(), self.each.len()) == (&running.hashes, disks, running.each.len())
            && self.each.iter().all(fits)
    }

    /// A disk that is in another drive comes out of it. One that takes another's place is seated only by
    /// [`finish_swaps`](Self::finish_swaps): a step with it in would hide the change from a program yet to look.
    pub fn insert(&mut self, number: usize, disk: Option<usize>) -> Result<(), MediaError> {
        check_insertion(number, self.each.len(), disk, self.floppies.len())?;
        for (index, drive) in self.each.iter_mut().enumerate() {
            if index == number || disk.is_some() && drive.disk == disk {
                drive.is_swapping |= drive.disk.is_some();
                drive.disk = disk.filter(|_| index == number);
                (drive.swaps, drive.knows_disk) = (drive.swaps.wrapping_add(1), false);
            }
        }
        Ok(())
    }

    pub fn finish_swaps(&mut self) {
        self.each.iter_mut().for_each(|drive| drive.is_swapping = false);
    }

    /// Each written disk's tracks.
    pub fn overlay(&self) -> Overlay {
        let written = self.written.iter().enumerate().filter(|(_, disk)| disk.tracks().next().is_some());
        written.map(|(index, disk)| (floppy_part(index), encode(disk).into())).collect()
    }

    /// Changes nothing if it fails.
    pub fn load_overlay(&mut self, overlay: &Overlay) -> Result<(), MediaError> {
        let load = |index| {
            let damaged = |error| MediaError(format!("saved {} is damaged: {error}", floppy_part(index)));
            overlay
                .get(&floppy_part(index))
                .map_or(Ok(Disk::default()), |part| rmp_serde::from_slice(part).map_err(damaged))
        };
        self.written = Arc::new((0..self.floppies.len()).map(load).collect::<Result<_, _>>()?);
        Ok(())
    }

    pub fn stop_motors(&mut self) {
        self.each.iter_mut().for_each(|drive| drive.ready_at = None);
    }

    /// A drive latches the motor line as it is selected, and steps at the end of a pulse.
    pub fn set_port(&mut self, port: u8, time: u64) {
        let before = std::mem::replace(&mut self.port, port);
        for (number, drive) in self.each.iter_mut().enumerate() {
            if before & SEL0 << number != 0 {
                if port & SEL0 << number == 0 {
                    // Where one write changes both lines, either level of the motor's starts it.
                    drive.set_motor(before & port & MTR == 0, time);
                }
            } else if !before & port & STEP != 0 {
                drive.seek(if port & DIR == 0 { drive.cylinder + 1 } else { drive.cylinder.saturating_sub(1) });
            }
        }
    }

    #[inline]
    fn selected(&self) -> impl Iterator<Item = (usize, &Drive)> {
        self.each.iter().enumerate().filter(|&(number, _)| self.port & SEL0 << number == 0)
    }

    /// CIA-A's port A, as the drives pull it down. With its motor off, an external drive gives its identity on the
    /// ready line: all ones, for 3.5 inches.
    pub fn status(&self, time: u64) -> u8 {
        !self.selected().fold(0, |lines, (number, drive)| {
            let is_ready = drive.ready_at.map_or(number > 0, |ready_at| drive.seated().is_some() && time >= ready_at);
            let signals = [
                (CHNG, !drive.knows_disk),
                (WPRO, drive.is_swapping || self.writable(number).is_err()),
                (TK0, drive.cylinder == 0),
                (RDY, is_ready),
            ];
            signals.into_iter().filter(|signal| signal.1).fold(lines, |lines, signal| lines | signal.0)
        })
    }

    /// The track that is passing under the selected head.
    #[inline]
    pub fn passing(&self) -> Option<Place> {
        self.selected().find_map(|(_, drive)| {
            let track = 2 * usize::from(drive.cylinder) + usize::from(self.port & SIDE == 0);
            drive.ready_at.and(drive.seated()).map(|disk| Place { disk, track })
        })
    }

    pub fn disk(&self, drive: usize) -> Result<usize, FloppyError> {
        self.each.get(drive).and_then(|drive| drive.disk).ok_or(FloppyError::NoDisk)
    }

    pub fn writable(&self, drive: usize) -> Result<usize, FloppyError> {
        let disk = self.disk(drive)?;
        if self.floppies[disk].write_protected { Err(FloppyError::WriteProtected) } else { Ok(disk) }
    }

    pub fn track(&self, disk: usize, track: usize) -> Option<&Track> {
        self.written[disk].track(track).or_else(|| self.floppies[disk].disk.track(track))
    }

    /// A protected disk stays as it is.
    pub fn write_track(&mut self, disk: usize, index: usize, track: Track) {
        if !self.floppies[disk].write_protected {
            Arc::make_mut(&mut self.written)[disk].set_track(index, track);
            self.revision += 1;
        }
    }
}

fn encode(disk: &Disk) -> Vec<u8> {
    rmp_serde::to_vec_named(disk).expect("derived state always serialises")
}
