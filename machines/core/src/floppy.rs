//! What the machines' floppy drives have in common.

use crate::MediaError;

/// A disk that a machine has to hand.
#[derive(Clone, Debug, Default)]
pub struct Floppy<D> {
    pub disk: D,
    pub write_protected: bool,
}

impl<D> From<D> for Floppy<D> {
    fn from(disk: D) -> Self {
        Self { disk, write_protected: false }
    }
}

/// The name of a floppy's part of the overlay.
pub fn floppy_part(index: usize) -> String {
    format!("floppy {index}")
}

/// Refuses a drive or a disk that is not among those that there are.
pub fn check_insertion(drive: usize, drives: usize, disk: Option<usize>, disks: usize) -> Result<(), MediaError> {
    if drive >= drives {
        Err(MediaError(format!("there is no drive {drive}: this machine has {drives}, counted from 0")))
    } else if let Some(disk) = disk.filter(|&disk| disk >= disks) {
        Err(MediaError(format!("there is no disk {disk}: {disks} were given, counted from 0")))
    } else {
        Ok(())
    }
}
