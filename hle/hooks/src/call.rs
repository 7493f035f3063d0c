//! One call, as a host routine sees it. Its writes are held back, to be compared or made later.

use std::ops::Range;

use rustc_hash::FxHashMap;
use undercroft_cpu::{Control, Endian, Maker, Marks, PAGE_SIZE, Width};

use crate::isa::number;

pub(crate) type Results = [u32; 4];
/// Blocks with their addresses, in the order in which they were written.
pub(crate) type Writes = Vec<(u32, Vec<u8>)>;

/// How many bytes one call may read and write.
pub(crate) const MOST_BYTES: usize = 16 << 20;
/// What keeping a block costs, besides its bytes.
const BLOCK_CHARGE: usize = 16;
/// A stream is read ahead up to a multiple of this.
const STREAM_STEP: u32 = 256;

/// The guest's memory, read with no side effects.
pub(crate) trait View {
    /// None if a device has any of it.
    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Option<()>;
}

/// Memory as it is now.
pub(crate) struct Live<'a>(pub &'a mut dyn Control);

/// Cuts a block at the edges of pages, each of which stays together in the array.
fn pages(address: u32, length: usize) -> impl Iterator<Item = (u32, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = address.wrapping_add(done as u32);
        let part = done..length.min(done + (PAGE_SIZE - at % PAGE_SIZE) as usize);
        done = part.end;
        (!part.is_empty()).then_some((at, part))
    })
}

impl Live<'_> {
    /// Whether a part of a page is in the array, with none of these marks.
    fn is_clear(&mut self, address: u32, length: usize, marks: Marks) -> Option<bool> {
        let (memory, place) = self.0.place(address)?;
        Some(memory.unmarked_run(place..place + length as u32, marks, false) == length as u32)
    }

    /// False if the CPU might take a bus error.
    pub fn can_write(&mut self, writes: &Writes) -> bool {
        let faults = Marks::ABSENT | Marks::PRIVILEGED | Marks::READ_ONLY;
        let mut parts = writes.iter().flat_map(|(address, bytes)| pages(*address, bytes.len()));
        parts.all(|(at, part)| self.is_clear(at, part.len(), faults) != Some(false))
    }

    pub fn write(&mut self, endian: Endian, address: u32, bytes: &[u8]) {
        for (at, part) in pages(address, bytes.len()) {
            let (is_plain, part) = (self.is_clear(at, part.len(), Marks::WRITE_DEVICE) == Some(true), &bytes[part]);
            if let Some((memory, place)) = self.0.place(at).filter(|_| is_plain) {
                memory.poke_bytes(place, part);
                if memory.is_observed() {
                    memory.report_write(|| Maker::Firmware { service: "hook", file: None }, at, part.len() as u32);
                }
                continue;
            }
            let width = if at.is_multiple_of(2) && part.len().is_multiple_of(2) { Width::Word } else { Width::Byte };
            for (index, unit) in (0..).zip(part.chunks(width.bytes() as usize)) {
                self.0.store(width, at + index * width.bytes(), number(endian, unit));
            }
        }
    }
}

impl View for Live<'_> {
    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Option<()> {
        pages(address, bytes.len()).try_for_each(|(at, part)| {
            let is_plain = self.is_clear(at, part.len(), Marks::READ_DEVICE | Marks::ABSENT)?;
            let (memory, place) = self.0.place(at).filter(|_| is_plain)?;
            bytes[part.clone()].copy_from_slice(&memory.bytes()[place as usize..][..part.len()]);
            Some(())
        })
    }
}

/// A method gives None when the host cannot go on, and the call is then left to the guest.
pub(crate) struct Call<'a> {
    memory: &'a mut dyn View,
    endian: Endian,
    allowance: usize,
    writes: Writes,
    /// Holds everything written.
    written: Range<u32>,
    /// The bytes of the first `noted` writes. It is filled only when a routine reads among its own.
    own_bytes: FxHashMap<u32, u8>,
    noted: usize,
}

impl<'a> Call<'a> {
    pub fn new(memory: &'a mut dyn View, endian: Endian, allowance: usize) -> Self {
        let (writes, own_bytes, noted) = Default::default();
        Self { memory, endian, allowance, writes, written: Range { start: u32::MAX, end: 0 }, own_bytes, noted }
    }

    pub fn into_writes(self) -> Writes {
        self.writes
    }

    /// Gives the size back, if that many bytes may still be handled.
    pub fn afford(&self, size: usize) -> Option<usize> {
        (size <= self.allowance).then_some(size)
    }

    pub fn allowance(&self) -> usize {
        self.allowance
    }

    /// Gives the end of the block.
    fn charge(&mut self, address: u32, length: usize) -> Option<u32> {
        self.allowance = self.allowance.checked_sub(length)?;
        address.checked_add(length as u32)
    }

    /// It sees this call's own writes.
    pub fn read(&mut self, address: u32, length: usize) -> Option<Vec<u8>> {
        let end = self.charge(address, length)?;
        let mut bytes = vec![0; length];
        self.memory.read(address, &mut bytes)?;
        if address < self.written.end && self.written.start < end {
            let latest = &self.writes[std::mem::replace(&mut self.noted, self.writes.len())..];
            self.own_bytes.extend(latest.iter().flat_map(|(start, block)| (*start..u32::MAX).zip(block.clone())));
            for (byte, at) in bytes.iter_mut().zip(address..end) {
                *byte = self.own_bytes.get(&at).copied().unwrap_or(*byte);
            }
        }
        Some(bytes)
    }

    pub fn number(&mut self, address: u32, width: Width) -> Option<u32> {
        Some(number(self.endian, &self.read(address, width.bytes() as usize)?))
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        let end = self.charge(address, bytes.len())?;
        self.written = self.written.start.min(address)..self.written.end.max(end);
        match self.writes[self.noted..].last_mut() {
            Some((start, block)) if *start + block.len() as u32 == address => block.extend(bytes),
            _ => {
                self.allowance = self.allowance.checked_sub(BLOCK_CHARGE)?;
                self.writes.push((address, bytes.to_vec()));
            }
        }
        Some(())
    }

    /// Lets a decoder take as many bytes as it needs, and also gives how many that was.
    pub fn stream<T>(&mut self, address: u32, decode: impl FnOnce(&mut Stream) -> Option<T>) -> Option<(T, usize)> {
        let mut fetch = |at: u32| self.read(at, (STREAM_STEP - at % STREAM_STEP) as usize);
        let mut stream = Stream { fetch: &mut fetch, ahead: Vec::new().into_iter(), next: address };
        let decoded = decode(&mut stream)?;
        Some((decoded, (stream.next - address) as usize - stream.ahead.len()))
    }
}

pub(crate) struct Stream<'a> {
    fetch: &'a mut dyn FnMut(u32) -> Option<Vec<u8>>,
    ahead: std::vec::IntoIter<u8>,
    next: u32,
}

impl Iterator for Stream<'_> {
    type Item = u8;

    #[inline]
    fn next(&mut self) -> Option<u8> {
        if self.ahead.len() == 0 {
            self.ahead = (self.fetch)(self.next)?.into_iter();
            self.next += self.ahead.len() as u32;
        }
        self.ahead.next()
    }
}

/// None if two blocks overlap, since the order of the guest's accesses would then matter.
pub(crate) fn apart((one, length): (u32, usize), (other, other_length): (u32, usize)) -> Option<()> {
    (one as usize + length <= other as usize || other as usize + other_length <= one as usize).then_some(())
}
