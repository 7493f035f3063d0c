//! The two disks. Both are volumes of the old file system.

use undercroft_formats::Tree;
use undercroft_formats::amiga_disk::{Disk, IbmSector, SECTORS, Track};
use undercroft_formats::amiga_dos::{Layout, format, seal_boot_block};
use undercroft_formats::hunk::{Executable, Hunk};
use undercroft_guests::building::Result;

const BLOCK: usize = 512;
const BOOT_CODE: std::ops::Range<usize> = 12..2 * BLOCK;
const ROOT_BLOCK: usize = 880;

const SAVE_TRACK: usize = 159;
const SAVE_TRACK_MARK: &[u8] = b"TAPR";

const PROTECTED_TRACK: usize = 1;
const WEAK_SECTOR: u8 = 2;
const WEAK_BYTES: std::ops::Range<usize> = 20..509;
const WEAK_VALUE: u8 = 0x68;
const FILLING: u8 = 0xE5;

type Files<const N: usize> = [(&'static str, Vec<u8>); N];

fn volume<const N: usize>(files: Files<N>, reserved_track: usize) -> Result<Vec<u8>> {
    let layout = Layout { name: "Taper".into(), bootable: true, reserved_tracks: vec![reserved_track] };
    Ok(format(&Tree::from_files(files), &layout)?)
}

/// An ADF with our own boot block, and a track to keep the game on.
pub fn bare<const N: usize>(boot: &[u8], files: Files<N>) -> Result<Vec<u8>> {
    let mut image = volume(files, SAVE_TRACK)?;
    image[BOOT_CODE].fill(0);
    image[BOOT_CODE][..boot.len()].copy_from_slice(boot);
    seal_boot_block(&mut image);
    let track_end = (SAVE_TRACK + 1) * SECTORS * BLOCK;
    image[track_end - SAVE_TRACK_MARK.len()..track_end].copy_from_slice(SAVE_TRACK_MARK);
    Ok(image)
}

/// An IPF with the usual boot block, and the weak sector.
pub fn protected<const N: usize>(files: Files<N>) -> Result<Vec<u8>> {
    let sector = |number: u8| {
        let mut sector = IbmSector::new(number, vec![FILLING; BLOCK]);
        if number == WEAK_SECTOR {
            sector.data[WEAK_BYTES].fill(WEAK_VALUE);
            sector.weak = (0..BLOCK).map(|at| if WEAK_BYTES.contains(&at) { 0x80 } else { 0 }).collect();
        }
        sector
    };
    let mut disk = Disk::from_sectors(&volume(files, PROTECTED_TRACK)?);
    disk.set_track(PROTECTED_TRACK, Track::ibm(0, 1, &(1..=10).map(sector).collect::<Vec<_>>()));
    Ok(disk.to_ipf())
}

/// The root block and the bitmap.
pub fn empty_volume() -> Result<Vec<u8>> {
    let layout = Layout { name: "Empty".into(), bootable: false, reserved_tracks: Vec::new() };
    Ok(format(&Tree::default(), &layout)?[ROOT_BLOCK * BLOCK..][..2 * BLOCK].to_vec())
}

/// One hunk of code that needs no relocation.
pub fn executable(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    Executable { hunks: vec![Hunk { size: bytes.len() as u32, bytes, ..Hunk::default() }] }.to_bytes()
}
