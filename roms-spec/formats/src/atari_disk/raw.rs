//! ST images: the sectors in order, and nothing to say how many make a track.
//!
//! The boot sector's parameter block usually tells. It cannot be trusted to the letter: Chaos Strikes Back claims 804
//! sectors for its 800, and disks that bypass the file system may have code in its place.

use super::{LAST_CYLINDER, Place, SECTOR_SIZE, atari_boot_sum};

/// Offsets in the boot sector of little-endian words.
const BYTES_PER_SECTOR: usize = 11;
const TOTAL_SECTORS: usize = 19;
const SECTORS_PER_TRACK: usize = 24;
const SIDES: usize = 26;

/// Eleven sectors fit a real track; some images made for emulators have more.
pub(super) const MOST_SECTORS: u8 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    pub cylinders: u8,
    pub sides: u8,
    /// On each track.
    pub sectors: u8,
}

impl Geometry {
    pub const DOUBLE_SIDED: Self = Self { cylinders: 80, sides: 2, sectors: 9 };

    pub(super) fn track_size(self) -> usize {
        usize::from(self.sectors) * SECTOR_SIZE
    }

    fn cylinder_size(self) -> usize {
        self.track_size() * usize::from(self.sides)
    }

    pub(super) fn places(self) -> impl Iterator<Item = Place> {
        (0..self.cylinders).flat_map(move |cylinder| (0..self.sides).map(move |side| Place { cylinder, side }))
    }

    /// What a boot sector says, to the nearest cylinder, if it makes sense.
    pub(super) fn declared(boot: &[u8]) -> Option<Self> {
        let word = |offset: usize| Some(u16::from_le_bytes(*boot.get(offset..)?.first_chunk()?));
        let sectors = u8::try_from(word(SECTORS_PER_TRACK)?).ok().filter(|count| (1..=MOST_SECTORS).contains(count))?;
        let sides = u8::try_from(word(SIDES)?).ok().filter(|count| (1..=2).contains(count))?;
        let per_cylinder = u16::from(sectors * sides);
        let cylinders = u8::try_from(word(TOTAL_SECTORS)?.saturating_add(per_cylinder / 2) / per_cylinder).ok()?;
        (usize::from(word(BYTES_PER_SECTOR)?) == SECTOR_SIZE).then_some(Self { cylinders, sides, sectors })
    }

    /// The same tracks on as many cylinders as `size` bytes take.
    fn holding(self, size: usize) -> Option<Self> {
        let cylinders = u8::try_from(size.div_ceil(self.cylinder_size())).ok()?;
        (cylinders <= LAST_CYLINDER + 1).then_some(Self { cylinders, ..self })
    }

    pub(super) fn of_image(image: &[u8]) -> Option<Self> {
        let size = image.len() / SECTOR_SIZE * SECTOR_SIZE;
        let declared = Self::declared(image).filter(|declared| declared.cylinders <= LAST_CYLINDER + 1);
        // Transfers and copiers leave bytes after the last sector. Only a boot sector shows such a file to be a disk.
        if size == 0 || size != image.len() && declared.is_none() && atari_boot_sum(&image[..SECTOR_SIZE]) != 0 {
            return None;
        }
        let stretched = declared.and_then(|declared| declared.holding(size));
        let agreeing = stretched.filter(|found| declared.is_some_and(|said| found.cylinders >= said.cylinders));
        let usual =
            [9, 10, 11].into_iter().flat_map(|sectors| [1, 2].map(|sides| Self { cylinders: 0, sides, sectors }));
        let mut by_size = usual.filter(|shape| size.is_multiple_of(shape.cylinder_size()));
        // Last comes an image that stops after the last sector in use.
        agreeing
            .or_else(|| by_size.find_map(|shape| shape.holding(size).filter(|found| found.cylinders >= 80)))
            .or(stretched.and(declared))
    }
}

/// The boot sector and allocation tables of an empty [`Geometry::DOUBLE_SIDED`] disk.
pub(super) fn empty_file_system() -> Vec<u8> {
    const MEDIA: u8 = 0xF9;
    const SECTORS_PER_FAT: usize = 5;
    const SERIAL_NUMBER: [u8; 3] = *b"UCB";
    let mut image = vec![0xE9, 0, b'N', b'N', b'N', b'N', b'N', b'N'];
    image.extend(SERIAL_NUMBER);
    // 512 bytes a sector, 2 sectors a cluster, 1 reserved, 2 tables, 112 root entries, 1,440 sectors.
    image.extend([0, 2, 2, 1, 0, 2, 112, 0, 0xA0, 5]);
    // Then 9 sectors a track and 2 sides.
    image.extend([MEDIA, SECTORS_PER_FAT as u8, 0, 9, 0, 2, 0]);
    for table in 0..2 {
        image.resize((1 + table * SECTORS_PER_FAT) * SECTOR_SIZE, 0);
        image.extend([MEDIA, 0xFF, 0xFF]);
    }
    image
}
