//! A PC floppy image: 512-byte sectors, by cylinder, then head. It does not record its geometry.

use serde::{Deserialize, Serialize};

use crate::{Bpb, Bytes, FormatError, Result, SECTOR_SIZE};

/// As far as a drive's head will go.
const MOST_CYLINDERS: usize = 86;
const MOST_SECTORS_PER_TRACK: u16 = 48;

/// The formats that DOS has had, smallest first.
const STANDARD: [Geometry; 9] = [
    Geometry { cylinders: 40, heads: 1, sectors: 8 },
    Geometry { cylinders: 40, heads: 1, sectors: 9 },
    Geometry { cylinders: 40, heads: 2, sectors: 8 },
    Geometry { cylinders: 40, heads: 2, sectors: 9 },
    Geometry { cylinders: 80, heads: 2, sectors: 9 },
    Geometry { cylinders: 80, heads: 2, sectors: 15 },
    Geometry { cylinders: 80, heads: 2, sectors: 18 },
    Geometry { cylinders: 80, heads: 2, sectors: 21 },
    Geometry { cylinders: 80, heads: 2, sectors: 36 },
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Geometry {
    pub cylinders: u16,
    pub heads: u8,
    /// On each track.
    pub sectors: u8,
}

impl Geometry {
    pub fn total_sectors(self) -> u32 {
        u32::from(self.cylinders) * u32::from(self.heads) * u32::from(self.sectors)
    }

    /// A sector's place in the image. Sectors count from 1.
    pub fn index(self, cylinder: u16, head: u8, sector: u8) -> Option<u32> {
        let track = u32::from(cylinder) * u32::from(self.heads) + u32::from(head);
        (cylinder < self.cylinders && head < self.heads && (1..=self.sectors).contains(&sector))
            .then(|| track * u32::from(self.sectors) + u32::from(sector) - 1)
    }

    fn size(self) -> usize {
        self.total_sectors() as usize * SECTOR_SIZE
    }

    /// The standard format of exactly that many bytes.
    pub(crate) fn of_size(size: usize) -> Option<Self> {
        STANDARD.into_iter().find(|geometry| geometry.size() == size)
    }

    /// What the boot sector says, with as many cylinders as it or the image has.
    fn from_bpb(image: &[u8]) -> Option<Self> {
        let bpb = Bpb::parse(image)?;
        if !matches!((bpb.heads, bpb.sectors_per_track), (1..=2, 1..=MOST_SECTORS_PER_TRACK)) {
            return None;
        }
        let per_cylinder = usize::from(bpb.heads * bpb.sectors_per_track);
        let claimed = usize::from(bpb.total_sectors).div_ceil(per_cylinder);
        let cylinders = claimed.max(image.len() / SECTOR_SIZE / per_cylinder);
        (cylinders <= MOST_CYLINDERS).then_some(Self {
            cylinders: cylinders as u16,
            heads: bpb.heads as u8,
            sectors: bpb.sectors_per_track as u8,
        })
    }

    /// With no better evidence: a standard format with a little extra, or else the smallest common one that fits.
    fn nearest(size: usize) -> Option<Self> {
        let stretched = STANDARD.into_iter().find_map(|standard| {
            let cylinders = size / Self { cylinders: 1, ..standard }.size();
            let extra = cylinders.checked_sub(standard.cylinders.into())?;
            (extra <= 4).then_some(Self { cylinders: cylinders as u16, ..standard })
        });
        stretched.or_else(|| {
            STANDARD.into_iter().find(|standard| standard.sectors > 8 && standard.heads == 2 && standard.size() >= size)
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct PcFloppy {
    pub geometry: Geometry,
    /// Exactly as many as the geometry has.
    pub bytes: Bytes,
}

impl PcFloppy {
    /// Missing sectors read as zeros, so a lone boot sector is a disk. Bytes after the last cylinder are dropped.
    pub fn parse(bytes: Bytes) -> Result<Self> {
        if bytes.len() < SECTOR_SIZE {
            return Err(FormatError::truncated("a boot sector", SECTOR_SIZE, bytes.len()));
        }
        let stated = Geometry::from_bpb(&bytes);
        let is_exact =
            Bpb::parse(&bytes).is_some_and(|bpb| usize::from(bpb.total_sectors) * SECTOR_SIZE == bytes.len());
        let geometry = (stated.filter(|geometry| is_exact && geometry.size() == bytes.len()))
            .or_else(|| Geometry::of_size(bytes.len()))
            .or(stated)
            .or_else(|| Geometry::nearest(bytes.len()))
            .ok_or_else(|| FormatError(format!("{} bytes is more than a floppy disk holds", bytes.len())))?;
        let mut fitted = bytes.to_vec();
        fitted.resize(geometry.size(), 0);
        Ok(Self { geometry, bytes: fitted.into() })
    }
}
