//! Compact discs, from a cue sheet with its files, a CHD, or a bare data track. Sectors are read when asked for.
//!
//! A sector's address is its FAD (frame address): 75 to the second, with track 1 starting at 150. A track begins with
//! a pregap, index 0, which an image may or may not store; the table of contents gives where index 1 begins.

mod chd;
mod cue;
mod iso9660;
mod layout;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::store::Store;
use crate::{File, FormatError, Node, Result, Tree};
pub use iso9660::Record;
use layout::{Extent, Layout, Storage};

pub const RAW_SECTOR_SIZE: usize = 2352;
pub const DATA_SECTOR_SIZE: usize = 2048;
/// Where track 1 starts.
pub const FIRST_FAD: u32 = 150;
/// Where a data sector says which mode it has.
pub const MODE_OFFSET: usize = 15;
const SYNC: [u8; 12] = [0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0];
const SATURN_MARK: &[u8] = b"SEGA SEGASATURN ";
/// How many sectors from across the first track go into an identity, beside its first.
const IDENTITY_SAMPLES: u32 = 32;

/// Audio is 588 pairs of little-endian samples.
pub type RawSector = [u8; RAW_SECTOR_SIZE];
pub type DataSector = [u8; DATA_SECTOR_SIZE];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Format {
    #[strum(serialize = "CUE/BIN disc image")]
    Cue,
    #[strum(serialize = "CHD disc image")]
    Chd,
    /// An ISO, or a BIN with no cue sheet. It cannot hold music.
    #[strum(serialize = "disc image of one data track")]
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Audio,
    Mode1,
    Mode2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Track {
    pub number: u8,
    pub mode: Mode,
    /// Where index 0 begins.
    pub pregap: u32,
    /// Where index 1 begins.
    pub start: u32,
    /// The first sector that is not this track's.
    pub end: u32,
}

/// Clones share the image.
#[derive(Clone)]
pub struct Disc {
    name: Arc<str>,
    format: Format,
    /// Why the cue sheet that names this bare track is not used.
    sheet_error: Option<FormatError>,
    files: Arc<[String]>,
    tracks: Arc<[Track]>,
    extents: Arc<[Extent]>,
}

impl Disc {
    /// The disc in a folder's file, or `None` if its content is no disc image. A data track brings in the cue sheet
    /// beside it that names it.
    pub fn open(folder: &Tree, name: &str) -> Result<Option<Self>> {
        let Some(Node::File(file)) = folder.find(name) else { return Ok(None) };
        let store = file.store()?;
        if let Some(storage) = Storage::of_data_track(&store) {
            let through_sheet = |sheet| Self::open(folder, sheet).map_err(|error| error.about(sheet));
            return match cue::sheet_that_names(folder, name).map_or(Ok(None), through_sheet) {
                Ok(Some(disc)) => Ok(Some(disc)),
                failed => {
                    let bare = Layout::bare(store, storage)?.finish(name, Format::Bare)?;
                    Ok(Some(Self { sheet_error: failed.err(), ..bare }))
                }
            };
        }
        let (format, layout) = if store.has(0, chd::MAGIC) {
            (Format::Chd, chd::lay_out(store)?)
        } else if let Some(text) = cue::text_of(&file, folder) {
            let mut layout = cue::lay_out(name, &text, folder)?;
            layout.files.push(file.label().into());
            (Format::Cue, layout)
        } else {
            return Ok(None);
        };
        let disc = layout.finish(name, format)?;
        // These say what the disc is, so damage to them must not pass for another kind of disc.
        let mut head = FIRST_FAD..disc.lead_out().min(FIRST_FAD + iso9660::SYSTEM_AREA_SECTORS + 1);
        head.try_for_each(|fad| disc.read(fad).map(drop)).map(|()| Some(disc))
    }

    /// A data track of 2,048-byte sectors.
    pub fn from_iso(bytes: Vec<u8>) -> Result<Self> {
        Layout::bare(Store::in_memory(bytes.into()), Storage::MODE_1)?.finish("disc.iso", Format::Bare)
    }

    /// What the owner should know before playing it.
    pub fn note(&self) -> Option<String> {
        if let Some(file) = self.cut_file() {
            return Some(format!("{} is truncated: its data ends within {file}", self.name));
        }
        let cause = self.sheet_error.as_ref().map_or("it has no cue sheet".into(), FormatError::to_string);
        (self.format == Format::Bare)
            .then(|| format!("{} is a data track alone, so any music is missing: {cause}", self.name))
    }

    /// A cue sheet and the files that it names, unless they are in an archive.
    pub fn host_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// The image's file.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// At least one, numbered in order.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The first FAD after the last track.
    pub fn lead_out(&self) -> u32 {
        self.tracks[self.tracks.len() - 1].end
    }

    /// The track that holds a sector, or else the nearest.
    pub fn track_at(&self, fad: u32) -> Track {
        self.tracks[self.tracks.partition_point(|track| track.end <= fad).min(self.tracks.len() - 1)]
    }

    /// A gap that the image leaves out is silence, or data sectors of zeros.
    pub fn read(&self, fad: u32) -> Result<RawSector> {
        if fad >= self.lead_out() {
            return Err(FormatError(format!("the disc image ends before sector {fad}")));
        }
        let extent = self.extents.get(self.extents.partition_point(|extent| extent.fads.end <= fad));
        layout::read(extent.filter(|extent| extent.fads.contains(&fad)), self.track_at(fad).mode, fad)
    }

    /// A data sector's user data.
    pub fn read_data(&self, fad: u32) -> Result<DataSector> {
        let sector = self.read(fad)?;
        let data = user_data(&sector).first_chunk().filter(|_| self.track_at(fad).mode != Mode::Audio);
        data.copied().ok_or_else(|| FormatError(format!("sector {fad} is not in the disc's data tracks")))
    }

    pub fn is_for_saturn(&self) -> bool {
        self.read_data(FIRST_FAD).is_ok_and(|header| header.starts_with(SATURN_MARK))
    }

    /// A SHA-256, in hexadecimal, that is the same whichever format holds the disc. It covers the table of contents,
    /// the system area, the volume descriptor and sectors from across the first track: not every byte.
    pub fn identity(&self) -> String {
        let mut hash = Sha256::new();
        for track in self.tracks() {
            hash.update([track.start, track.end].map(u32::to_be_bytes).as_flattened());
        }
        let Track { start, end, .. } = self.tracks[0];
        let spread = (1..IDENTITY_SAMPLES).map(|sample| start + (end - start) * sample / IDENTITY_SAMPLES);
        let fads = (start..=start + iso9660::SYSTEM_AREA_SECTORS).chain(spread);
        fads.flat_map(|fad| self.read_data(fad)).for_each(|data| hash.update(data));
        format!("{:x}", hash.finalize())
    }
}

impl fmt::Debug for Disc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {:?}", self.name, self.tracks)
    }
}

/// What follows a data sector's header and, in mode 2, its subheader: 2,048 bytes, or 2,324 in form 2.
pub fn user_data(sector: &RawSector) -> &[u8] {
    const SUBMODE_OFFSET: usize = 18;
    const FORM_2: u8 = 0x20;
    match sector[MODE_OFFSET] {
        1 => &sector[16..][..DATA_SECTOR_SIZE],
        2 if sector[SUBMODE_OFFSET] & FORM_2 != 0 => &sector[24..][..2324],
        _ => &sector[24..][..DATA_SECTOR_SIZE],
    }
}

/// Whether a file that starts like this may be a CHD, a cue sheet or a Saturn's data track.
pub(crate) fn may_start(head: &[u8]) -> bool {
    let data = head.first_chunk().filter(|_| head.starts_with(&SYNC)).map_or(head, user_data);
    head.starts_with(chd::MAGIC) || data.starts_with(SATURN_MARK) || cue::may_start(head)
}

fn files_in(folder: &Tree) -> impl Iterator<Item = (&str, &File)> {
    let entries = folder.entries().into_iter().flatten();
    entries.filter_map(|(name, node)| if let Node::File(file) = node { Some((name.as_str(), file)) } else { None })
}
