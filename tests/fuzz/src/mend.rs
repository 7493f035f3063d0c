//! Makes checksums right again after damage, so that the code behind them is reached.

use std::io::Write;

use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};
use sha2::{Digest, Sha256};
use undercroft_formats::SECTOR_SIZE;

fn long(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// An SCP, and an IPF's data, go unchecked if their sum is zero.
pub fn amiga_image(bytes: &[u8]) -> Vec<u8> {
    const SCP_SUM: std::ops::Range<usize> = 12..16;
    let (mut bytes, mut at) = (bytes.to_vec(), 0);
    if bytes.starts_with(b"SCP") {
        bytes.get_mut(SCP_SUM).unwrap_or_default().fill(0);
    }
    while bytes.starts_with(b"CAPS")
        && let Some(length) = bytes.get_mut(at..).and_then(ipf_record)
    {
        at += length;
    }
    bytes
}

/// Gives how far on the next is.
fn ipf_record(rest: &mut [u8]) -> Option<usize> {
    const SUM: std::ops::Range<usize> = 8..12;
    const DATA_SUM: std::ops::Range<usize> = 20..24;
    let (record, mut data_length) = (rest.get_mut(..long(rest, 4)? as usize)?, 0);
    if record.starts_with(b"DATA") {
        data_length = long(record, SUM.end)?;
        record.get_mut(DATA_SUM)?.fill(0);
    }
    record.get_mut(SUM)?.fill(0);
    let mut crc = Crc::new();
    crc.update(record);
    record[SUM].copy_from_slice(&crc.sum().to_be_bytes());
    Some(record.len() + data_length as usize)
}

/// The longs of each AmigaDOS block add up to zero.
pub fn blocks(bytes: &mut [u8]) {
    const CHECKSUM: usize = 5;
    for block in bytes.as_chunks_mut::<SECTOR_SIZE>().0 {
        let longs = block.as_chunks_mut().0;
        longs[CHECKSUM] = [0; 4];
        longs[CHECKSUM] = longs.iter().map(|long| u32::from_be_bytes(*long)).fold(0, u32::wrapping_sub).to_be_bytes();
    }
}

/// A stored file, from its plain head and body.
pub fn envelope(head: &[u8], body: &[u8]) -> Vec<u8> {
    let mut packer = ZlibEncoder::new(head.to_vec(), Compression::none());
    let bytes = packer.write_all(body).and_then(|()| packer.finish()).expect("memory can be written");
    [&bytes[..], &Sha256::digest(&bytes)].concat()
}
