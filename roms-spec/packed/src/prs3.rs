//! Dungeon Master Nexus's LZSS: `PRS3`, a version, the unpacked and the packed size, then the stream.
//!
//! Each bit of a flag byte, from the lowest, says whether a literal follows, or two bytes that give a length and a place
//! in a ring of the last 4,096 bytes. The ring starts as zeros.

use crate::{Damaged, MOST_BYTES, Result, number};

pub const MAGIC: &[u8] = b"PRS3";
pub const HEADER_BYTES: usize = 16;
const RING_SIZE: usize = 4096;
const RING_START: usize = 0xFEE;
const SHORTEST_MATCH: usize = 3;

/// The unpacked size that a header gives.
pub fn size(header: &[u8]) -> Option<usize> {
    number(header, 8, 4).filter(|&size| header.starts_with(MAGIC) && size <= MOST_BYTES)
}

/// None if the stream ends too soon.
pub fn unpack(stream: &mut impl Iterator<Item = u8>, size: usize) -> Option<Vec<u8>> {
    // The flags lie under a marker bit.
    let (mut output, mut flags) = (Vec::new(), 1);
    while output.len() < size {
        if flags == 1 {
            flags = u16::from(stream.next()?) | 0x100;
        }
        let first = stream.next()?;
        if flags & 1 != 0 {
            output.push(first);
        } else {
            let second = usize::from(stream.next()?);
            let place = usize::from(first) | second >> 4 << 8;
            let back = (RING_START + output.len() + RING_SIZE - 1 - place) % RING_SIZE + 1;
            for _ in 0..second % 16 + SHORTEST_MATCH {
                output.push(output.len().checked_sub(back).map_or(0, |at| output[at]));
            }
        }
        flags >>= 1;
    }
    output.truncate(size);
    Some(output)
}

pub fn block(bytes: &[u8]) -> Result<Vec<u8>> {
    let unpacked = || unpack(&mut bytes.get(HEADER_BYTES..)?.iter().copied(), size(bytes)?);
    unpacked().ok_or(Damaged { format: "PRS3 block", cause: "it does not unpack to the size in its header" })
}
