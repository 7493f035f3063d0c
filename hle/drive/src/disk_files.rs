//! The files on a disk image, for tools that only look.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use undercroft_formats::amiga_dos::Volume;
use undercroft_formats::atari_disk::Disk;
use undercroft_formats::{DiskImage, FormatError, Kind, PcFloppy, Platform, Tree, amiga_disk};

use crate::{Attributes, Drive, FatVolume, FloppyDisk, Path};

/// Folders and files that share clusters could otherwise multiply without end.
const MOST_FILES: usize = 4096;
const MOST_BYTES: usize = 16 << 20;
const TOO_MUCH: &str = "the disk lists more than it can hold, so this and the rest are left out";

/// Flux takes seconds to decode, and choosing, identifying and mounting all ask. So it is kept while the image is.
pub fn amiga_tracks(image: &DiskImage) -> Result<amiga_disk::Disk, FormatError> {
    static DECODED: Mutex<Vec<(Weak<[u8]>, amiga_disk::Disk)>> = Mutex::new(Vec::new());
    let (key, mut decoded) = (Arc::downgrade(&image.bytes), DECODED.lock().unwrap_or_else(PoisonError::into_inner));
    decoded.retain(|(bytes, _)| bytes.strong_count() > 0);
    if let Some((_, disk)) = decoded.iter().find(|(bytes, _)| bytes.ptr_eq(&key)) {
        return Ok(disk.clone());
    }
    amiga_disk::Disk::parse(&image.bytes).inspect(|disk| decoded.push((key, disk.clone())))
}

/// `None` if it has no file system. What is too damaged to read is there as a file that says so when it is asked for.
pub fn files_on(image: &DiskImage) -> Option<Tree> {
    if image.kind.platform() == Some(Platform::Amiga) {
        return Some(Volume::read(&amiga_tracks(image).ok()?.sectors()).ok()?.files());
    }
    let bytes = match image.kind {
        Kind::PcFloppy => image.bytes.clone(),
        _ => Disk::parse(&image.bytes).ok()?.sectors().into(),
    };
    let mut disk = FloppyDisk::new(PcFloppy::parse(bytes).ok()?);
    let mut volume = FatVolume::mount(&mut disk).ok()?;
    let (mut files, mut total, mut count) = (Vec::new(), 0, 0);
    let mut folders = vec![Path::default()];
    while let Some(folder) = folders.pop() {
        let entries =
            volume.list(&folder).map_err(|error| files.push((folder.to_string(), Err(FormatError::new(error)))));
        for entry in entries.into_iter().flatten() {
            let path = folder.join(entry.name);
            count += 1;
            if count > MOST_FILES || total > MOST_BYTES {
                files.push((path.to_string(), Err(FormatError::new(TOO_MUCH))));
                return Some(Tree::from_attempts(files));
            } else if !path.is_valid() || entry.attributes.contains(Attributes::LABEL) {
                continue;
            } else if entry.is_folder() {
                folders.push(path);
            } else {
                let bytes = volume.read_all(&path).map_err(FormatError::new);
                total += bytes.as_ref().map_or(0, Vec::len);
                files.push((path.to_string(), bytes.map(Into::into)));
            }
        }
    }
    Some(Tree::from_attempts(files))
}
