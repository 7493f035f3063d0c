//! From where a drive says that it read a byte, to a file and an offset.

use std::fmt;

use serde::Serialize;
use undercroft_drive::{FatVolume, FloppyDisk};
use undercroft_formats::amiga_disk::{self, AmigaSector, SECTORS};
use undercroft_formats::amiga_dos::Volume;
use undercroft_formats::disc::{DATA_SECTOR_SIZE, Disc, FIRST_FAD};
use undercroft_formats::{PcFloppy, SECTOR_SIZE, atari_disk};
use undercroft_machine::{Machine, Maker, floppy_part};

use crate::MachineKind;
use crate::mount::Mount;
use crate::systems::amiga;

/// Directories that hold each other could otherwise be searched without end.
const MOST_DIRECTORIES: usize = 1024;

/// Where an Amiga's source has its disk's index.
const DISK_SHIFT: u32 = 48;

/// Where a byte is on the user's media.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FilePlace {
    /// The disk or disc, and the part of it if no file holds the byte. Empty if firmware read the file by its name.
    pub medium: String,
    pub file: Option<String>,
    /// Into the file, or else into that part.
    pub offset: u64,
}

impl fmt::Display for FilePlace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &*self.medium) {
            (Some(file), "") => write!(formatter, "{file}, offset {:#X}", self.offset),
            (Some(file), medium) => write!(formatter, "{file} on {medium}, offset {:#X}", self.offset),
            (None, medium) => write!(formatter, "{medium}, offset {:#X}", self.offset),
        }
    }
}

impl FilePlace {
    fn new(medium: &str, owner: Option<(String, u64)>, part: fmt::Arguments, within: u64) -> Self {
        match owner {
            Some((file, offset)) => Self { medium: medium.into(), file: Some(file), offset },
            None => Self { medium: format!("{medium}, {part}"), file: None, offset: within },
        }
    }

    /// For the byte that is `done` bytes into a transfer, unless that is not from a medium.
    pub(crate) fn of(mount: &Mount, machine: &dyn Machine, maker: &Maker, done: u64) -> Option<Self> {
        match *maker {
            Maker::Firmware { file: Some((ref file, offset)), .. } => {
                Some(Self { medium: String::new(), file: Some(file.clone()), offset: offset + done })
            }
            Maker::Dma { channel: "disc", source } => Some(on_disc(&mount.discs, source + done)),
            Maker::Dma { channel: "floppy", source } if mount.machine == MachineKind::St => {
                Some(on_atari_disk(mount, machine, source + done))
            }
            Maker::Dma { channel: "floppy", source } => {
                Some(on_amiga_track(mount, machine, source.saturating_add(8 * done)))
            }
            Maker::Dma { channel: "trackdisk", source } => {
                let index = (source >> DISK_SHIFT) as usize;
                Some(on_amiga_disk(mount, index, &amiga_disk(mount, machine, index), u64::from(source as u32) + done))
            }
            _ => None,
        }
    }
}

fn disk_name(mount: &Mount, index: usize) -> String {
    let blank = || format!("save disk {}", index - mount.disks.len() + 1);
    mount.disks.get(index).map_or_else(blank, |disk| disk.name.clone())
}

/// The drive does not say which disc it holds, so a file is named only if there is one disc.
fn on_disc(discs: &[Disc], position: u64) -> FilePlace {
    let (block, within) = (position / DATA_SECTOR_SIZE as u64, position % DATA_SECTOR_SIZE as u64);
    let (name, owner) = if let [disc] = discs { (disc.name(), disc_file(disc, position)) } else { ("the disc", None) };
    FilePlace::new(name, owner, format_args!("block {block}"), within)
}

fn disc_file(disc: &Disc, position: u64) -> Option<(String, u64)> {
    let mut directories = vec![(String::new(), disc.root_directory()?)];
    for _ in 0..MOST_DIRECTORIES {
        let (folder, directory) = directories.pop()?;
        for record in disc.directory(directory.fad, directory.size).into_iter().skip(2) {
            let offset = position.checked_sub(u64::from(record.fad - FIRST_FAD) * DATA_SECTOR_SIZE as u64);
            if record.is_directory {
                directories.push((format!("{folder}{}/", record.name), record));
            } else if let Some(offset) = offset.filter(|&offset| offset < record.size.into()) {
                return Some((folder + &record.name, offset));
            }
        }
    }
    None
}

/// With the tracks that the guest has written by then.
fn on_atari_disk(mount: &Mount, machine: &dyn Machine, source: u64) -> FilePlace {
    let [_, index, _, cylinder, side, sector, high, low] = source.to_be_bytes();
    let (index, within) = (usize::from(index), u64::from(u16::from_be_bytes([high, low])));
    let parse = |bytes: &[u8]| atari_disk::Disk::parse(bytes).unwrap_or_default();
    let mut disk = mount.disks.get(index).map_or_else(atari_disk::Disk::blank, |disk| parse(&disk.bytes));
    disk.tracks.extend(machine.overlay().get(&floppy_part(index)).into_iter().flat_map(|bytes| parse(bytes).tracks));
    let owner = || {
        let floppy = PcFloppy::parse(disk.sectors().into()).ok()?;
        let position = u64::from(floppy.geometry.index(cylinder.into(), side, sector)?) * SECTOR_SIZE as u64 + within;
        let (path, offset) = FatVolume::mount(&mut FloppyDisk::new(floppy)).ok()?.owner(position)?;
        Some((path.to_string(), offset))
    };
    let part = format_args!("cylinder {cylinder}, side {side}, sector {sector}");
    FilePlace::new(&disk_name(mount, index), owner(), part, within)
}

/// With the tracks that the guest has written by then.
fn amiga_disk(mount: &Mount, machine: &dyn Machine, index: usize) -> amiga_disk::Disk {
    let overlay = machine.overlay();
    let part = overlay.get(&floppy_part(index)).map(|part| &part[..]);
    amiga::disks::as_written(mount.disks.get(index), part).unwrap_or_default()
}

/// A sector ends with the odd bits of its data and then the even ones, in eight cells for each byte.
fn on_amiga_track(mount: &Mount, machine: &dyn Machine, source: u64) -> FilePlace {
    const HALF_CELLS: usize = 8 * SECTOR_SIZE;
    let (index, number, cell) = ((source >> DISK_SHIFT) as usize, usize::from((source >> 32) as u16), source as u32);
    let disk = amiga_disk(mount, machine, index);
    let position = disk.track(number).and_then(|track| {
        track.amigados_sectors().iter().find_map(|sector| {
            let from_sync = (cell as usize + track.cell_count() - sector.cell) % track.cell_count();
            let in_data = from_sync.checked_sub(AmigaSector::CELLS - 2 * HALF_CELLS)?;
            let block = number * SECTORS + usize::from(sector.number);
            (in_data < 2 * HALF_CELLS).then_some(block * SECTOR_SIZE + in_data % HALF_CELLS / 8)
        })
    });
    match position {
        Some(position) => on_amiga_disk(mount, index, &disk, position as u64),
        None => FilePlace::new(&disk_name(mount, index), None, format_args!("raw track {number}"), (cell / 8).into()),
    }
}

fn on_amiga_disk(mount: &Mount, index: usize, disk: &amiga_disk::Disk, position: u64) -> FilePlace {
    /// The old file system starts each block of data with this many bytes of its own.
    const OLD_HEADER_BYTES: u64 = 24;
    const FLAGS: usize = 3;
    let (image, block, within) = (disk.sectors(), position / SECTOR_SIZE as u64, position % SECTOR_SIZE as u64);
    let owner = Volume::read(&image).ok().and_then(|volume| {
        let (path, start) = volume.locate(block as u32)?;
        let within = within.checked_sub(if image[FLAGS] & 1 == 0 { OLD_HEADER_BYTES } else { 0 })?;
        Some((path.to_owned(), u64::from(start) + within))
    });
    FilePlace::new(&disk_name(mount, index), owner, format_args!("block {block}"), within)
}
