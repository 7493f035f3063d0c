//! The flat RAM that vectors assume, checked in full after each case.

use std::collections::BTreeMap;

use undercroft_cpu::{Memory, PAGE_SIZE};

/// Addresses with their bytes.
pub type Bytes = [(u32, u8)];

/// Zeroed memory that records the pages written.
pub fn new(address_bits: u32) -> Memory {
    let mut memory = Memory::new(address_bits);
    memory.track_writes(0..1 << address_bits);
    memory
}

/// Puts a case's bytes in. Their pages then count as written, so stores to them take the fast path; the JIT hands a
/// store to any other page to the interpreter, so the pages that the case is to write are touched too.
pub fn load(memory: &mut Memory, initial: &Bytes, expected: &Bytes) {
    for &(address, _) in expected {
        memory.poke_bytes(address, &[0]);
    }
    for &(address, byte) in initial {
        memory.poke_bytes(address, &[byte]);
    }
}

/// Checks that the bytes given are as expected, under `mask`, and that no other was written; then zeroes the memory.
pub fn check_and_clear(
    memory: &mut Memory,
    initial: &Bytes,
    expected: &Bytes,
    mask: impl Fn(u32) -> u8,
) -> Result<(), String> {
    const ZEROS: [u8; PAGE_SIZE as usize] = [0; _];
    let mut wrong = Vec::new();
    for (address, byte) in initial.iter().chain(expected).copied().collect::<BTreeMap<_, _>>() {
        let found = memory.bytes()[(address & memory.address_mask()) as usize];
        if (found ^ byte) & mask(address) != 0 {
            wrong.push(format!("[{address:06X}] is {found:02X}, not {byte:02X}"));
        }
        memory.poke_bytes(address, &[0]);
    }
    let written = memory.take_written();
    let pages = written.ranges().iter().flat_map(|range| range.start / PAGE_SIZE..range.end.div_ceil(PAGE_SIZE));
    for start in pages.map(|page| page * PAGE_SIZE) {
        if memory.bytes()[start as usize..][..ZEROS.len()] != ZEROS {
            wrong.push(format!("a stray write to the page at {start:06X}"));
            memory.poke_bytes(start, &ZEROS);
        }
    }
    if wrong.is_empty() { Ok(()) } else { Err(wrong.join(", ")) }
}
