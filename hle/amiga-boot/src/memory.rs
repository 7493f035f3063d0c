//! Exec's free memory: a header for each kind of RAM, best first, and under each a chain of free chunks by address.

use std::ops::Range;

use undercroft_amiga::Context;

use crate::layout::{LN_PRI, LN_TYPE, MEM_LIST, Record, exec_base};
use crate::list::List;

pub const PUBLIC: u32 = 1;
pub const CHIP: u32 = 1 << 1;
pub const FAST: u32 = 1 << 2;
pub const CLEAR: u32 = 1 << 16;
const LARGEST: u32 = 1 << 17;

pub const HEADER_SIZE: u32 = 32;
const NT_MEMORY: u8 = 10;
const MH_ATTRIBUTES: u32 = 14;
const MH_FIRST: u32 = 16;
const MH_LOWER: u32 = 20;
const MH_UPPER: u32 = 24;
const MH_FREE: u32 = 28;
const MC_BYTES: u32 = 4;
const GRAIN: u32 = 8;
const ADDRESS_SPACE: u32 = 1 << 24;
/// Chains that the guest has damaged may never end.
const MOST_HEADERS: usize = 8;
const MOST_CHUNKS: usize = 4096;

/// `free` is the part of the RAM that can be allocated.
pub fn add(guest: &mut Context, header: Record, attributes: u32, ram: Range<u32>, free: Range<u32>) {
    let priority: i8 = if attributes & CHIP != 0 { -10 } else { 0 };
    guest.write8(header.at(LN_TYPE), NT_MEMORY);
    guest.write8(header.at(LN_PRI), priority.cast_unsigned());
    guest.write16(header.at(MH_ATTRIBUTES), attributes as u16);
    header.set(guest, MH_LOWER, ram.start);
    header.set(guest, MH_UPPER, ram.end);
    store(guest, header, &[free]);
    List(exec_base(guest).at(MEM_LIST)).enqueue(guest, header);
}

fn headers(guest: &mut Context, requirements: u32) -> Vec<Record> {
    let mut headers = List(exec_base(guest).at(MEM_LIST)).nodes(guest);
    headers.truncate(MOST_HEADERS);
    headers.retain(|header| requirements & (CHIP | FAST) & !u32::from(guest.read16(header.at(MH_ATTRIBUTES))) == 0);
    headers
}

fn header_of(guest: &mut Context, address: u32) -> Option<Record> {
    let mut headers = headers(guest, 0).into_iter();
    headers.find(|header| (header.get(guest, MH_LOWER)..header.get(guest, MH_UPPER)).contains(&address))
}

fn chunks(guest: &mut Context, header: Record) -> Vec<Range<u32>> {
    let (mut chunks, mut next) = (Vec::new(), header.get(guest, MH_FIRST));
    while (1..ADDRESS_SPACE).contains(&next) && chunks.len() < MOST_CHUNKS {
        chunks.push(next..next.saturating_add(Record(next).get(guest, MC_BYTES)).min(ADDRESS_SPACE));
        next = guest.read32(next);
    }
    chunks
}

fn store(guest: &mut Context, header: Record, chunks: &[Range<u32>]) {
    let (mut link, mut total) = (header.at(MH_FIRST), 0_u32);
    for chunk in chunks.iter().filter(|chunk| !chunk.is_empty()) {
        guest.write32(std::mem::replace(&mut link, chunk.start), chunk.start);
        Record(chunk.start).set(guest, MC_BYTES, chunk.end - chunk.start);
        total = total.wrapping_add(chunk.end - chunk.start);
    }
    guest.write32(link, 0);
    header.set(guest, MH_FREE, total);
}

/// In whole grains.
fn block(address: u32, size: u32) -> Option<Range<u32>> {
    let end = address.checked_add(size).filter(|&end| size > 0 && end <= ADDRESS_SPACE)?;
    Some(address - address % GRAIN..end.next_multiple_of(GRAIN))
}

pub fn allocate(guest: &mut Context, size: u32, requirements: u32) -> Option<u32> {
    let size = block(0, size)?.end;
    let headers = headers(guest, requirements);
    let mut free = headers.into_iter().flat_map(|header| chunks(guest, header));
    let start = free.find(|chunk| chunk.end - chunk.start >= size)?.start;
    let start = allocate_at(guest, start, size)?;
    if requirements & CLEAR != 0 {
        guest.write_bytes(start, &vec![0; size as usize]);
    }
    Some(start)
}

pub fn allocate_at(guest: &mut Context, address: u32, size: u32) -> Option<u32> {
    let (header, wanted) = (header_of(guest, address)?, block(address, size)?);
    let mut chunks = chunks(guest, header);
    let index = chunks.iter().position(|chunk| chunk.start <= wanted.start && wanted.end <= chunk.end)?;
    let chunk = chunks[index].clone();
    chunks.splice(index..=index, [chunk.start..wanted.start, wanted.end..chunk.end]);
    store(guest, header, &chunks);
    Some(wanted.start)
}

pub fn free(guest: &mut Context, address: u32, size: u32) {
    let (Some(header), Some(freed)) = (header_of(guest, address), block(address, size)) else { return };
    let mut chunks = chunks(guest, header);
    chunks.push(freed);
    chunks.sort_by_key(|chunk| chunk.start);
    chunks.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    store(guest, header, &chunks);
}

pub fn available(guest: &mut Context, requirements: u32) -> u32 {
    let headers = headers(guest, requirements);
    let sizes = headers.into_iter().flat_map(|header| chunks(guest, header)).map(|chunk| chunk.end - chunk.start);
    sizes.fold(0, if requirements & LARGEST != 0 { u32::max } else { u32::wrapping_add })
}

/// Zero if it is not RAM.
pub fn attributes_at(guest: &mut Context, address: u32) -> u32 {
    header_of(guest, address).map_or(0, |header| guest.read16(header.at(MH_ATTRIBUTES)).into())
}
