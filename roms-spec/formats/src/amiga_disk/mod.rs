//! Amiga floppy disks, as the head finds them: rings of MFM cells.
//!
//! The Amiga has no disk controller that knows of sectors. Paula copies raw cells to memory, and software decodes them,
//! so a track can have any format. An ADF holds only the bytes of AmigaDOS sectors, and an extended ADF holds cells.
//! IPF and SCP also hold cell timing, and weak cells, which read differently each time.

mod amigados;
mod cells;
mod extended;
mod flux;
mod ibm;
mod ipf;
mod scp;
#[cfg(test)]
mod tests;
mod track;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use amigados::AmigaSector;
pub use ibm::IbmSector;
pub use track::Track;

use crate::amiga_dos::{self, Layout};
use crate::{FormatError, Result, SECTOR_SIZE, Tree};

/// Two for each cylinder that a head can reach. A track's index is twice its cylinder, plus its head.
pub const TRACKS: usize = 168;
/// Those that AmigaDOS uses.
pub const STANDARD_TRACKS: usize = 160;
pub const SECTORS: usize = 11;
pub const TRACK_BYTES: usize = SECTORS * SECTOR_SIZE;
pub const ADF_BYTES: usize = STANDARD_TRACKS * TRACK_BYTES;
/// What a PAL Amiga writes in one turn at 300 rpm, with a cell of seven colour clocks; rounded to whole words.
pub const TRACK_CELLS: usize = 101_344;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Adf,
    ExtendedAdf,
    Ipf,
    Scp,
}

impl Format {
    /// By signature. An ADF that AmigaDOS did not format has none, and is known only by [`has_adf_size`].
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [b'D', b'O', b'S', 0..=7, ..] => Self::Adf,
            _ if extended::has_magic(bytes) => Self::ExtendedAdf,
            _ if bytes.starts_with(ipf::MAGIC) => Self::Ipf,
            _ if scp::has_magic(bytes) => Self::Scp,
            _ => return None,
        })
    }
}

/// Whole cylinders, 80 or a few more.
pub fn has_adf_size(bytes: &[u8]) -> bool {
    bytes.len().is_multiple_of(2 * TRACK_BYTES) && (STANDARD_TRACKS..=TRACKS).contains(&(bytes.len() / TRACK_BYTES))
}

/// A disk. Where it has no track, it is unformatted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disk {
    tracks: BTreeMap<usize, Track>,
}

impl Disk {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match Format::detect(bytes) {
            Some(Format::ExtendedAdf) => extended::read(bytes),
            Some(Format::Ipf) => ipf::read(bytes),
            Some(Format::Scp) => scp::read(bytes),
            None if !has_adf_size(bytes) => Err(FormatError::new("not an ADF, IPF or SCP image of an Amiga disk")),
            _ if bytes.len() / TRACK_BYTES > TRACKS => {
                Err(FormatError::new("a high-density or hard disk image, which an Amiga 500's drive cannot read"))
            }
            // What follows the last whole track is a transfer's padding, or a tool's note.
            _ if bytes.len() > ADF_BYTES => Ok(Self::from_sectors(&bytes[..bytes.len() - bytes.len() % TRACK_BYTES])),
            _ => Ok(Self::from_sectors(bytes)),
        }
    }

    /// Lays a flat image out on AmigaDOS tracks. Sectors past its end are zeros.
    pub fn from_sectors(bytes: &[u8]) -> Self {
        let mut parts = bytes.chunks(TRACK_BYTES);
        let indices = 0..parts.len().clamp(STANDARD_TRACKS, TRACKS);
        Self {
            tracks: indices.map(|index| (index, Track::amigados(index, parts.next().unwrap_or_default()))).collect(),
        }
    }

    /// An empty volume, as Workbench formats one.
    pub fn blank() -> Self {
        let layout = Layout { name: "Empty".into(), ..Layout::default() };
        Self::from_sectors(&amiga_dos::format(&Tree::default(), &layout).expect("no files fit on any disk"))
    }

    pub fn track(&self, index: usize) -> Option<&Track> {
        self.tracks.get(&index)
    }

    /// A track that no head can reach is dropped.
    pub fn set_track(&mut self, index: usize, track: Track) {
        if index < TRACKS {
            self.tracks.insert(index, track);
        }
    }

    pub fn tracks(&self) -> impl Iterator<Item = (usize, &Track)> {
        self.tracks.range(..TRACKS).map(|(&index, track)| (index, track))
    }

    /// A flat image. Sectors that cannot be read are zeros.
    pub fn sectors(&self) -> Vec<u8> {
        let mut image = vec![0; ADF_BYTES];
        for (index, track) in self.tracks() {
            for sector in track.amigados_sectors().iter().filter(|sector| sector.is_good) {
                image.resize(image.len().max((index / 2 + 1) * 2 * TRACK_BYTES), 0);
                let start = index * TRACK_BYTES + usize::from(sector.number) * SECTOR_SIZE;
                image[start..][..SECTOR_SIZE].copy_from_slice(&sector.data);
            }
        }
        image
    }

    /// `None` if a standard track is anything but eleven good AmigaDOS sectors, which is all that an ADF can hold.
    pub fn to_adf(&self) -> Option<Vec<u8>> {
        let is_plain = |index| self.track(index).is_some_and(|track| track.amigados_data(index).is_some());
        (0..STANDARD_TRACKS).all(is_plain).then(|| self.sectors())
    }

    /// Weak cells and timing are lost.
    pub fn to_extended_adf(&self) -> Vec<u8> {
        extended::write(self)
    }

    /// Timing is lost.
    pub fn to_ipf(&self) -> Vec<u8> {
        ipf::write(self)
    }

    pub fn to_scp(&self) -> Vec<u8> {
        scp::write(self)
    }

    /// How many tracks an image of it lists.
    fn track_count(&self) -> usize {
        self.tracks().last().map_or(0, |(index, _)| (index / 2 + 1) * 2).max(STANDARD_TRACKS)
    }
}

fn about_track(index: usize) -> impl Fn(FormatError) -> FormatError {
    move |error| error.about(format_args!("cylinder {}, head {}", index / 2, index % 2))
}
