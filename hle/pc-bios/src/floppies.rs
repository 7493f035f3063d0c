//! The two floppy drives, and the disks that can go in them.

use serde::{Deserialize, Serialize};
use undercroft_drive::FloppyDisk;
use undercroft_machine::{MediaError, Overlay, SnapshotError, floppy_part};

pub const DRIVES: u8 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Drive {
    disk: Option<usize>,
    swaps: u64,
    /// The change line, which stays up until the drive is next used with a disk in it.
    changed: bool,
}

impl Drive {
    fn load(&mut self, disk: Option<usize>) {
        *self = Self { disk, swaps: self.swaps.wrapping_add(1), changed: true };
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Floppies {
    disks: Vec<FloppyDisk>,
    drives: [Drive; DRIVES as usize],
}

impl Floppies {
    pub(crate) fn new(disks: Vec<FloppyDisk>) -> Self {
        let first = Drive { disk: (!disks.is_empty()).then_some(0), ..Drive::default() };
        Self { disks, drives: [first, Drive::default()] }
    }

    /// The disk in drive 0 or 1.
    pub fn disk(&self, drive: u8) -> Option<&FloppyDisk> {
        self.disks.get(self.drives.get(usize::from(drive))?.disk?)
    }

    pub fn disk_mut(&mut self, drive: u8) -> Option<&mut FloppyDisk> {
        self.disks.get_mut(self.drives.get(usize::from(drive))?.disk?)
    }

    /// How many times the drive's disk has been changed.
    pub fn swaps(&self, drive: u8) -> u64 {
        self.drives.get(usize::from(drive)).map_or(0, |drive| drive.swaps)
    }

    /// Reads the change line, and resets it if there is a disk.
    pub(crate) fn take_change(&mut self, drive: u8) -> bool {
        self.drives
            .get_mut(usize::from(drive))
            .is_none_or(|drive| drive.disk.is_none() || std::mem::take(&mut drive.changed))
    }

    /// A disk that is in the other drive is taken out of it.
    pub(crate) fn insert(&mut self, drive: usize, disk: Option<usize>) -> Result<(), MediaError> {
        if drive >= self.drives.len() {
            return Err(MediaError("the PC's only floppy drives are A: and B:".into()));
        }
        if disk.is_some_and(|disk| disk >= self.disks.len()) {
            return Err(MediaError(format!("there is no such disk: the PC was given {}", self.disks.len())));
        }
        self.drives.iter_mut().filter(|other| disk.is_some() && other.disk == disk).for_each(|other| other.load(None));
        self.drives[drive].load(disk);
        Ok(())
    }

    pub(crate) fn reattach(&mut self, current: &Self) -> Result<(), SnapshotError> {
        let (saved, given) = (self.disks.len(), current.disks.len());
        if saved != given {
            return Err(SnapshotError::Mismatch(format!(
                "the state is from other media: {saved} floppy disks, not {given}"
            )));
        }
        self.disks.iter_mut().zip(&current.disks).try_for_each(|(saved, current)| saved.reattach(current))
    }

    pub(crate) fn overlay(&self) -> Overlay {
        let mut overlay = Overlay::new();
        for (index, disk) in self.disks.iter().enumerate() {
            disk.save_overlay(&floppy_part(index), &mut overlay);
        }
        overlay
    }

    pub(crate) fn revision(&self) -> u64 {
        self.disks.iter().map(FloppyDisk::revision).sum()
    }

    pub(crate) fn load_overlay(&mut self, overlay: &Overlay) -> Result<(), MediaError> {
        self.disks.iter_mut().enumerate().try_for_each(|(index, disk)| disk.load_overlay(&floppy_part(index), overlay))
    }
}
