//! Saves in the forms that other emulators use: whole floppy images, plain files, and the Saturn's backup memory.

use std::path::{Path, PathBuf};

use undercroft_drive::{Attributes, Drive, FloppyDisk, FolderDrive, SectorDevice, Stamp};
use undercroft_formats::atari_disk::{Disk, Sector};
use undercroft_formats::{Bytes, DiskImage, Kind, Media, Node, PcFloppy, SECTOR_SIZE, Tree};
use undercroft_machine::Overlay;

use super::Saves;
use super::boot_disk::BootDisk;
use crate::error::{About, Error, Result, refuse};
use crate::extract::OutputFolder;
use crate::systems::{amiga, blank_pc_floppy};
use crate::{Blueprint, MachineKind, Options, files};

const BACKUP_PART: &str = "backup-ram";
const BACKUP_BYTES: usize = 32 << 10;
const BACKUP_MARK: &[u8] = b"BackUpRam Format";
/// What the even addresses read as, which have no memory behind them.
const BACKUP_FILLER: u8 = 0xFF;
const DRIVE_PREFIX: &str = "C:";
/// A changed file's attributes, time and date.
const FILE_HEADER_BYTES: usize = 5;
const MOST_FILE_BYTES: u64 = 32 << 20;

/// One game's saves.
pub struct GameSaves {
    blueprint: Blueprint,
    folder: PathBuf,
}

impl GameSaves {
    /// The options name the media, as for a run.
    pub fn of(options: &Options, saves: &Path) -> Result<Self> {
        let blueprint = Blueprint::open(options, None)?;
        Ok(Self { folder: blueprint.saves_folder(saves), blueprint })
    }

    /// Its place in the saves folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Writes the current overlay, or else the one named. Gives a line about each part.
    pub fn export(&self, overlay: Option<&Path>, output: &Path) -> Result<Vec<String>> {
        let current = Saves::current(&self.folder);
        if overlay.is_none() && !current.exists() {
            refuse!("{} has no saves in {}", self.blueprint.name(), self.folder.display());
        }
        let path = overlay.unwrap_or(&current);
        let (identity, mut overlay) = Saves::read(path)?;
        if path != current {
            self.blueprint.check_same_game(&identity).about_file(path)?;
        }
        BootDisk::of(&self.blueprint).iter().try_for_each(|disk| disk.adopt(&mut overlay))?;
        let (folder, mut lines) = (OutputFolder::create(output)?, Vec::new());
        for (part, bytes) in &overlay {
            let exported = self.export_part(part, bytes).about(part)?;
            if exported.is_empty() && !part.starts_with(DRIVE_PREFIX) {
                lines.push(format!("left out: {part}, which is not among the media given"));
            }
            for (name, bytes) in exported {
                folder.write(&name, &bytes)?;
                lines.push(output.join(name).display().to_string());
            }
        }
        Ok(lines)
    }

    fn export_part(&self, part: &str, bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
        if part == BACKUP_PART {
            let spread = bytes.iter().flat_map(|&byte| [BACKUP_FILLER, byte]).collect();
            return Ok(vec![("backup.bkr".into(), bytes.into()), ("bkram.bin".into(), spread)]);
        }
        if let Some(path) = part.strip_prefix(DRIVE_PREFIX) {
            let is_file = |&bits: &u8| !Attributes::from_bits_retain(bits).contains(Attributes::FOLDER);
            let contents = bytes.get(FILE_HEADER_BYTES..).filter(|_| bytes.first().is_some_and(is_file));
            return Ok(Vec::from_iter(contents.map(|bytes| (format!("C/{}", path.replace('\\', "/")), bytes.into()))));
        }
        let index = self.blueprint.overlay_names().iter().position(|(_, stored)| stored == part);
        let original = index.and_then(|index| Some((index, self.blueprint.mount().disks.get(index)?)));
        let stem = match original {
            Some((index, _)) => format!("disk{}", index + 1),
            None if part.starts_with("blank ") => part.replace("blank ", "save-disk"),
            None => return Ok(Vec::new()),
        };
        let (ending, image) = (self.floppy_form()?.export)(original.map(|(_, image)| image), bytes)?;
        Ok(vec![(format!("{stem}.{ending}"), image)])
    }

    /// Takes in backup memory, a floppy image in place of a disk, or a file or a folder's files for drive C. Disks count
    /// from 1, as in a run. Gives a line about what it did, and one about the saves that this replaced.
    pub fn import(&self, path: &Path, disk: Option<usize>) -> Result<Vec<String>> {
        let names = self.blueprint.overlay_names();
        let mut saves = Saves::open(self.folder.clone(), &self.blueprint)?;
        let mut overlay = saves.stored().clone();
        BootDisk::of(&self.blueprint).iter().try_for_each(|disk| disk.adopt(&mut overlay))?;
        let mount = self.blueprint.mount();
        // An Amiga's folder has become a disk.
        let drive = mount.folder.as_ref().filter(|_| disk.is_none() && mount.machine != MachineKind::Amiga);
        let target = match (mount.machine, Media::open(path)) {
            (MachineKind::Saturn, _) => {
                overlay.insert(BACKUP_PART.into(), backup_memory(path)?.into());
                "the backup memory".to_owned()
            }
            (_, Ok(Media::Disks(images))) if drive.is_none() => {
                let disks = &mount.disks;
                let number = disk.unwrap_or(disks.len() + 1);
                let Some((_, part)) = number.checked_sub(1).and_then(|index| names.get(index)) else {
                    refuse!("there is no disk {number}, only {}", names.len());
                };
                let written = (self.floppy_form()?.import)(disks.get(number - 1), &images[0]).about_file(path)?;
                overlay.remove(part);
                overlay.extend(written.map(|bytes| (part.clone(), bytes.into())));
                format!("disk {number}")
            }
            (_, opened) => {
                let Some(drive) = drive else {
                    let cause = opened.err().map_or(path.display().to_string(), |error| error.0);
                    refuse!("{cause}; a disk's saves must come as a floppy image");
                };
                if matches!(&opened, Ok(Media::Disks(disks)) if undercroft_drive::files_on(&disks[0]).is_some()) {
                    refuse!("{}: this is a floppy image; say with --disk which disk it replaces", path.display());
                }
                put_files(drive, &files_at(path)?, &mut overlay).about_file(path)?;
                "drive C:".to_owned()
            }
        };
        let machine = saves.build(Some(overlay), |saved| {
            let mut machine = self.blueprint.spare()?;
            machine.load_overlay(saved).about_file(path).map(|()| machine)
        })?;
        let kept = saves.keep_from(&*machine)?;
        saves.store(&*machine, || self.blueprint.identity(&*machine))?;
        let kept = kept.map(|kept| format!("the saves that this replaces are kept: --restore {}", kept.display()));
        Ok([format!("{} is now in {target}", path.display())].into_iter().chain(kept).collect())
    }

    fn floppy_form(&self) -> Result<FloppyForm> {
        match self.blueprint.mount().machine {
            MachineKind::Pc => Ok(FloppyForm { export: export_pc, import: import_pc }),
            MachineKind::St => Ok(FloppyForm { export: export_st, import: import_st }),
            MachineKind::Amiga => Ok(FloppyForm { export: amiga::disks::export, import: amiga::disks::import }),
            MachineKind::Saturn => refuse!("the Saturn has no floppy disks"),
        }
    }
}

/// A file name's ending, and the content.
type Exported = (&'static str, Vec<u8>);
/// `None` if nothing is changed.
type Part = Option<Vec<u8>>;

/// Between a disk's part of an overlay and a whole image. The first argument is the original, or `None` for a blank.
struct FloppyForm {
    export: fn(Option<&DiskImage>, &[u8]) -> Result<Exported>,
    import: fn(Option<&DiskImage>, &DiskImage) -> Result<Part>,
}

fn pc_floppy(original: Option<&DiskImage>) -> Result<FloppyDisk> {
    let parse = |image: &DiskImage| PcFloppy::parse(image.bytes.clone()).map(FloppyDisk::new).about(&image.name);
    original.map_or_else(|| Ok(blank_pc_floppy()), parse)
}

fn export_pc(original: Option<&DiskImage>, part: &[u8]) -> Result<Exported> {
    let mut floppy = pc_floppy(original)?;
    floppy.load_overlay("", &Overlay::from([(String::new(), part.to_vec().into())])).map_err(Error::new)?;
    let mut image = vec![0; floppy.geometry().total_sectors() as usize * SECTOR_SIZE];
    floppy.read(0, &mut image).map_err(Error::new).map(|()| ("img", image))
}

fn import_pc(original: Option<&DiskImage>, image: &DiskImage) -> Result<Part> {
    let (mut floppy, new) = (pc_floppy(original)?, PcFloppy::parse(image.bytes.clone()).map_err(Error::new)?);
    if new.geometry != floppy.geometry() || !matches!(image.kind, Kind::PcFloppy | Kind::St) {
        let size = floppy.geometry().total_sectors() as usize * SECTOR_SIZE / 1024;
        refuse!("it is not a plain image of that disk's {size} KiB; give it to `run` as a further disk instead");
    }
    floppy.write(0, &new.bytes).map_err(Error::new)?;
    let mut overlay = Overlay::new();
    floppy.save_overlay("", &mut overlay);
    Ok(overlay.pop_first().map(|(_, part)| part.into_vec()))
}

fn st_disk(original: Option<&DiskImage>) -> Result<Disk> {
    original.map_or_else(|| Ok(Disk::blank()), |image| Disk::parse(&image.bytes).about(&image.name))
}

/// A plain image, which every emulator can write to, unless that would lose a protection or sectors.
fn export_st(original: Option<&DiskImage>, part: &[u8]) -> Result<Exported> {
    let mut disk = st_disk(original)?;
    disk.tracks.extend(Disk::parse(part).map_err(Error::new)?.tracks);
    let plain = disk.sectors();
    let is_enough = original.is_none_or(|image| image.kind != Kind::Stx)
        && Disk::parse(&plain).is_ok_and(|read| has_sectors_of(&read, &disk));
    Ok(if is_enough { ("st", plain) } else { ("stx", disk.to_stx()) })
}

fn has_sectors_of(disk: &Disk, other: &Disk) -> bool {
    other.tracks.iter().all(|(&place, track)| {
        track.sectors.iter().all(|sector| disk.sector(place, sector.id.sector) == sector.data.as_deref())
    })
}

/// A track that is only a lesser copy of the original's is left out, so a protection stays.
fn import_st(original: Option<&DiskImage>, image: &DiskImage) -> Result<Part> {
    let (old, mut new) = (st_disk(original)?, Disk::parse(&image.bytes).map_err(Error::new)?);
    if original.is_some_and(|image| image.kind == Kind::Stx) && image.kind != Kind::Stx {
        new.tracks.retain(|&place, track| {
            let is_copy = |sector: &Sector| old.sector(place, sector.id.sector) == sector.data.as_deref();
            let is_sound = |sector: &&Sector| old.sector(place, sector.id.sector).is_some();
            !old.tracks.contains_key(&place) || !track.sectors.iter().filter(is_sound).all(is_copy)
        });
    }
    Ok((!new.tracks.is_empty()).then(|| new.to_stx()))
}

/// As the chip holds it, or as the bus shows it, on every other byte.
fn backup_memory(path: &Path) -> Result<Vec<u8>> {
    let bytes = files::read(path, MOST_FILE_BYTES)?;
    let packed = if bytes.len() == 2 * BACKUP_BYTES { bytes.into_iter().skip(1).step_by(2).collect() } else { bytes };
    if packed.len() != BACKUP_BYTES || !packed.starts_with(BACKUP_MARK) {
        refuse!("{}: this is not a Saturn's formatted internal backup memory, of 32 or 64 KiB", path.display());
    }
    Ok(packed)
}

/// A file, or all that a folder holds. A folder has no content.
fn files_at(path: &Path) -> Result<Vec<(String, Option<Bytes>)>> {
    if !path.is_dir() {
        return Ok(vec![(files::name(path), Some(files::read(path, MOST_FILE_BYTES)?.into()))]);
    }
    let read = |(name, node)| match node {
        Node::File(file) => Ok((name, Some(file.contents().map_err(Error::new)?))),
        Node::Folder(_) => Ok((name, None)),
    };
    Tree::host(path).map_err(Error::new)?.walk().into_iter().map(read).collect()
}

fn put_files(base: &Tree, files: &[(String, Option<Bytes>)], overlay: &mut Overlay) -> Result<()> {
    let mut drive = FolderDrive::new(base.clone());
    drive.load_overlay(DRIVE_PREFIX, overlay).map_err(Error::new)?;
    for (name, bytes) in files {
        let path = undercroft_drive::Path::default().resolve(name.replace('/', "\\").as_bytes()).ok();
        let Some(path) = path.filter(|path| path.to_string().replace('\\', "/").eq_ignore_ascii_case(name)) else {
            refuse!("{name} is not an 8.3 name, so the game cannot have written it");
        };
        match bytes {
            Some(bytes) => {
                drive.create(&path, Attributes::ARCHIVE, Stamp::FIXED).about(name)?;
                if drive.write(&path, 0, bytes).about(name)? < bytes.len() {
                    refuse!("{name}: the drive is full");
                }
            }
            None if drive.entry(&path).is_ok() => {}
            None => drive.make_folder(&path, Stamp::FIXED).about(name)?,
        }
    }
    overlay.retain(|part, _| !part.starts_with(DRIVE_PREFIX));
    drive.save_overlay(DRIVE_PREFIX, overlay);
    Ok(())
}
