//! An Amiga's folder runs from a disk that is made of it, and any change to the folder makes another disk. So the disk
//! is stored with the tracks that were written over it, and the guest's files move on to the next one.

use undercroft_formats::DiskImage;
use undercroft_machine::Overlay;

use crate::blueprint::disk_part;
use crate::error::{About, Result};
use crate::systems::amiga;
use crate::{Blueprint, MachineKind, files};

const PART: &str = "boot disk";

pub(super) struct BootDisk {
    image: DiskImage,
    /// Where its written tracks are stored.
    part: String,
}

impl BootDisk {
    pub fn of(blueprint: &Blueprint) -> Option<Self> {
        let mount = blueprint.mount();
        let image = mount.disks.first().filter(|_| mount.machine == MachineKind::Amiga && mount.folder.is_some())?;
        Some(Self { image: image.clone(), part: blueprint.overlay_names().swap_remove(0).1 })
    }

    /// Makes a stored overlay fit this disk.
    pub fn adopt(&self, overlay: &mut Overlay) -> Result<()> {
        let Some(old) = overlay.remove(PART).filter(|old| old[..] != self.image.bytes[..]) else { return Ok(()) };
        let Some(tracks) = overlay.remove(&disk_part(&files::hash(&old), 1)) else { return Ok(()) };
        let old = DiskImage { bytes: old.into_vec().into(), ..self.image.clone() };
        let moved = amiga::carry_over(&old, &tracks, &self.image);
        let moved =
            moved.about("the folder or the command has changed, and the saves cannot follow; undo the change")?;
        overlay.extend(moved.map(|tracks| (self.part.clone(), tracks.into())));
        Ok(())
    }

    pub fn accompany(&self, overlay: &mut Overlay) {
        if overlay.contains_key(&self.part) {
            overlay.insert(PART.into(), self.image.bytes.to_vec().into());
        }
    }
}
