//! The master disk: one side of 80 tracks of 10 sectors, as `boot.s` describes it, with the protected track 0.

use undercroft_formats::atari_disk::{Disk, Geometry, Place, SectorId};
use undercroft_guests::building::Result;
use undercroft_guests::building::m68k::balance;

const GEOMETRY: Geometry = Geometry { cylinders: 80, sides: 1, sectors: 10 };
const SECTOR: usize = 512;
const DISK_BYTES: usize = 800 * SECTOR;
const CLUSTER: usize = 2 * SECTOR;
const FAT_BYTES: usize = 2 * SECTOR;
const END_OF_FILE: u16 = 0xFFF;
const BAD_CLUSTER: u16 = 0xFF7;
/// 1 January 1989.
const DATE: u16 = 9 << 9 | 1 << 5 | 1;

/// The first cluster is the track's seventh and eighth sectors.
const FUZZY_INDEX: usize = 6;
const FUZZY_BYTES: std::ops::Range<usize> = 20..509;
const FUZZY_VALUE: u8 = 0x68;
const MARKED_SECTOR: u8 = 247;
const MARK: &[u8] = b"RUSHLIGHT MASTER";

/// Each file's name is as it stands in the directory.
pub fn master(mut boot: Vec<u8>, files: &[(&str, Vec<u8>)]) -> Result<Disk> {
    balance(&mut boot);
    let mut fat = vec![0xFF8, END_OF_FILE, BAD_CLUSTER];
    let (mut directory, mut data) = (Vec::new(), protection());
    for (name, bytes) in files {
        let first = fat.len() as u16;
        fat.extend((first + 1..).take(bytes.len().div_ceil(CLUSTER) - 1).chain([END_OF_FILE]));
        let size = (bytes.len() as u32).to_le_bytes();
        directory.extend([name.as_bytes(), &[0; 13], &DATE.to_le_bytes(), &first.to_le_bytes(), &size].concat());
        data.extend(bytes);
        data.resize(data.len().next_multiple_of(CLUSTER), 0);
    }
    fat.resize(FAT_BYTES, 0);
    let pair = |&[even, odd]: &[u16; 2]| [even as u8, (even >> 8 | odd << 4) as u8, (odd >> 4) as u8];
    let fat: Vec<u8> = fat.as_chunks().0.iter().flat_map(pair).take(FAT_BYTES).collect();
    directory.resize(SECTOR, 0);
    let image = [boot, fat.clone(), fat, directory, data].concat();
    if image.len() > DISK_BYTES {
        return Err(format!("the disk is {} bytes too full", image.len() - DISK_BYTES).into());
    }

    let mut disk = Disk::from_sectors(&image, GEOMETRY);
    let track = disk.tracks.get_mut(&Place::default()).ok_or("there is no track 0")?;
    let fuzzy = &mut track.sectors[FUZZY_INDEX];
    fuzzy.stable_bits = (0..SECTOR).map(|at| if FUZZY_BYTES.contains(&at) { 0x7F } else { 0xFF }).collect();
    fuzzy.crc_error = true;
    track.sectors[FUZZY_INDEX + 1].set_id(SectorId::standard(Place::default(), MARKED_SECTOR));
    Ok(disk)
}

fn protection() -> Vec<u8> {
    let mut cluster = vec![0; CLUSTER];
    cluster[FUZZY_BYTES].fill(FUZZY_VALUE);
    for sector in cluster.chunks_mut(SECTOR) {
        sector[..MARK.len()].copy_from_slice(MARK);
    }
    cluster
}
