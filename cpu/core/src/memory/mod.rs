//! The memory map: a flat array of the whole address space, and beside each byte a byte of [`Marks`].
//!
//! An access to unmarked bytes is a plain load or store, in the interpreter and in translated code alike. Everything
//! else hangs on a mark: devices, bus errors, observation, overwritten code, and the record of what is written.

mod journal;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use self::journal::Journal;
pub use self::journal::{Addressing, News};
use crate::{Direction, Endian, Reach, WINDOW_BITS, WINDOW_SIZE, Width, Window};

/// The unit in which writes are recorded and memory is saved.
pub const PAGE_SIZE: u32 = 4096;

/// Room after the bytes and after the marks, for an access that starts on the last address. It also keeps a byte and
/// its marks out of the same cache set.
const PADDING: usize = 2048 + 64;

bitflags::bitflags! {
    /// Why an access to a byte cannot take the fast path.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// Reads go to [`Bus::read_device`](crate::Bus::read_device).
        const READ_DEVICE = 1;
        /// Writes go to [`Bus::write_device`](crate::Bus::write_device). ROM has this mark alone.
        const WRITE_DEVICE = 2;
        /// Any access is a bus error.
        const ABSENT = 4;
        /// An access in user mode is a bus error.
        const PRIVILEGED = 8;
        /// A write is a bus error.
        const READ_ONLY = 16;
        /// Accesses are reported to the observer.
        const WATCHED = 32;
        /// The JIT has translated this byte.
        const CODE = 64;
        /// The byte has not been written in this snapshot interval.
        const CLEAN = 128;

        const DEVICE = Self::READ_DEVICE.bits() | Self::WRITE_DEVICE.bits();
        /// Instructions are never translated from such bytes.
        const UNTRANSLATABLE = Self::READ_DEVICE.bits() | Self::ABSENT.bits() | Self::PRIVILEGED.bits();
    }
}

impl Marks {
    /// The marks that divert an access, repeated for each of its bytes in memory order.
    #[inline(always)]
    pub const fn diverting(direction: Direction, width: Width) -> u32 {
        let marks = match direction {
            Direction::Read => Self::UNTRANSLATABLE.union(Self::WATCHED),
            Direction::Write => Self::READ_DEVICE.complement(),
        };
        marks.on_each_byte(width)
    }

    #[inline(always)]
    pub const fn on_each_byte(self, width: Width) -> u32 {
        (self.bits() as u32 * 0x0101_0101) & width.mask()
    }
}

/// A CPU's address space. Addresses wrap at its size.
pub struct Memory {
    /// The bytes, then the marks.
    cells: Box<[u8]>,
    mask: u32,
    overwritten_code: Vec<u32>,
    journal: Journal,
    /// By number; empty if the memory is flat.
    windows: Vec<Option<Window>>,
    layout: u64,
    pub(crate) reach: Reach,
    pub(crate) last_read: u32,
}

impl Memory {
    /// Zeroed, unmarked memory of `2^address_bits` bytes.
    pub fn new(address_bits: u32) -> Self {
        let size = 1usize << address_bits;
        let mut cells = vec![0; 2 * (size + PADDING)];
        // An access that runs off the end is not plain, so that a CPU can divide it and wrap.
        cells[2 * size + PADDING] = Marks::WATCHED.bits();
        Self {
            cells: cells.into(),
            mask: (size - 1) as u32,
            overwritten_code: Vec::new(),
            journal: Journal::default(),
            windows: Vec::new(),
            layout: new_layout(),
            reach: Reach::Plain,
            last_read: 0,
        }
    }

    /// Zeroed memory with `marks` on every byte. Quicker than setting them, which touches each host page twice.
    pub fn marked(address_bits: u32, marks: Marks) -> Self {
        let mut memory = Self::new(address_bits);
        let (offset, size) = (memory.marks_offset(), memory.bytes().len());
        memory.cells[offset..][..size].fill(marks.bits());
        memory
    }

    #[inline(always)]
    pub fn address_mask(&self) -> u32 {
        self.mask
    }

    /// Tells this memory, with its windows as they are, from any other. Translations hold for one layout.
    #[inline]
    pub fn layout(&self) -> u64 {
        self.layout
    }

    /// Shows a part of the array in the window that holds `address`, for a bus that is [windowed](crate::Bus::WINDOWED).
    /// Not while a CPU runs.
    pub fn set_window(&mut self, address: u32, window: Option<Window>) {
        assert!(window.is_none_or(|window| window.start as usize + WINDOW_SIZE as usize <= self.bytes().len()));
        self.windows.resize(1 << (32 - WINDOW_BITS), None);
        self.windows[(address >> WINDOW_BITS) as usize] = window;
        self.layout = new_layout();
    }

    #[inline(always)]
    pub fn window(&self, address: u32) -> Option<Window> {
        *self.windows.get((address >> WINDOW_BITS) as usize)?
    }

    /// How far a byte's marks lie after the byte.
    #[inline(always)]
    pub fn marks_offset(&self) -> usize {
        self.cells.len() / 2
    }

    /// Address 0, for translated code. Four bytes, and four of marks, can be reached at any masked address.
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.cells.as_mut_ptr()
    }

    /// The whole array, without regard to devices.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.cells[..=self.mask as usize]
    }

    #[inline(always)]
    fn chunk<const N: usize>(&self, index: usize) -> [u8; N] {
        self.cells[index..index + N].try_into().expect("the range is N long")
    }

    /// The bytes from `address` on, unless a device has any of them.
    #[inline(always)]
    pub(crate) fn eight_code_bytes(&self, address: u32) -> Option<u64> {
        let index = (address & self.mask) as usize;
        let devices = u64::from_ne_bytes(self.chunk(self.marks_offset() + index))
            & u64::from_ne_bytes([Marks::READ_DEVICE.bits(); 8]);
        (devices == 0).then(|| u64::from_le_bytes(self.chunk(index)))
    }

    /// The bytes from `address` on, if they are in one page and no device has the first.
    #[inline(always)]
    pub(crate) fn plain_bytes<const N: usize>(&self, address: u32) -> Option<[u8; N]> {
        let is_plain = !self.marks(Width::Byte, address).contains(Marks::READ_DEVICE);
        (is_plain && address % PAGE_SIZE <= PAGE_SIZE - N as u32).then(|| self.chunk((address & self.mask) as usize))
    }

    #[inline(always)]
    fn marks_from(&self, address: u32) -> u32 {
        u32::from_le_bytes(self.chunk(self.marks_offset() + (address & self.mask) as usize))
    }

    /// Whether an access must take the slow path.
    #[inline(always)]
    pub fn diverts(&self, direction: Direction, width: Width, address: u32) -> bool {
        self.marks_from(address) & Marks::diverting(direction, width) != 0
    }

    /// The marks on any byte of an access.
    #[inline]
    pub fn marks(&self, width: Width, address: u32) -> Marks {
        let each = self.marks_from(address) & width.mask();
        let pairs = each | each >> 16;
        Marks::from_bits_retain((pairs | pairs >> 8) as u8)
    }

    /// How many bytes at the start of a range, or at its end, have none of `marks`.
    pub fn unmarked_run(&self, range: Range<u32>, marks: Marks, from_end: bool) -> u32 {
        // A chunk at a time is looked at in one vector.
        const CHUNK: usize = 128;
        let cells = &self.cells[self.marks_offset()..][range.start as usize..range.end as usize];
        let (is_clear, is_plain) =
            (|chunk: &&[u8]| !union(chunk).intersects(marks), |cell: &&u8| *cell & marks.bits() == 0);
        let length = if from_end {
            let clear: usize = cells.rchunks(CHUNK).take_while(is_clear).map(<[u8]>::len).sum();
            clear + cells.iter().rev().skip(clear).take_while(is_plain).count()
        } else {
            let clear: usize = cells.chunks(CHUNK).take_while(is_clear).map(<[u8]>::len).sum();
            clear + cells.iter().skip(clear).take_while(is_plain).count()
        };
        length as u32
    }

    /// What a device last gave the CPU.
    pub fn last_read(&self) -> u32 {
        self.last_read
    }

    /// Puts `marks` on a range of addresses, or takes them off.
    pub fn set_marks(&mut self, range: Range<u32>, marks: Marks, on: bool) {
        let offset = self.marks_offset();
        let added = if on { marks.bits() } else { 0 };
        let cells = &mut self.cells[offset..][range.start as usize..range.end as usize];
        if on && marks.intersects(Marks::UNTRANSLATABLE) && union(cells).contains(Marks::CODE) {
            note_overwritten(&mut self.overwritten_code, range.zip(&mut *cells));
        }
        for cell in cells {
            *cell = *cell & !marks.bits() | added;
        }
    }

    /// Reads the array, with no side effects.
    #[inline(always)]
    pub fn peek(&self, endian: Endian, width: Width, address: u32) -> u32 {
        let index = (address & self.mask) as usize;
        // Exact sizes, as a load wider than the store before it stalls the host.
        match (width, endian) {
            (Width::Byte, _) => self.cells[index].into(),
            (Width::Word, Endian::Little) => u16::from_le_bytes(self.chunk(index)).into(),
            (Width::Word, Endian::Big) => u16::from_be_bytes(self.chunk(index)).into(),
            (Width::Long, Endian::Little) => u32::from_le_bytes(self.chunk(index)),
            (Width::Long, Endian::Big) => u32::from_be_bytes(self.chunk(index)),
        }
    }

    /// Writes the array, whatever device is there. It counts as written, and code there is translated afresh.
    #[inline]
    pub fn poke(&mut self, endian: Endian, width: Width, address: u32, value: u32) {
        if self.marks(width, address).intersects(Marks::CODE | Marks::CLEAN) {
            self.poke_bytes(address, &in_memory_order(endian, width, value)[..width.bytes() as usize]);
        } else {
            self.poke_unmarked(endian, width, address, value);
        }
    }

    #[inline(always)]
    pub(crate) fn poke_unmarked(&mut self, endian: Endian, width: Width, address: u32, value: u32) {
        let (index, bytes) = ((address & self.mask) as usize, in_memory_order(endian, width, value));
        match width {
            Width::Byte => self.cells[index] = bytes[0],
            Width::Word => self.cells[index..index + 2].copy_from_slice(&bytes[..2]),
            Width::Long => self.cells[index..index + 4].copy_from_slice(&bytes),
        }
    }

    /// [`poke`](Self::poke) for a block.
    pub fn poke_bytes(&mut self, address: u32, bytes: &[u8]) {
        let (mut address, mut rest) = (address & self.mask, bytes);
        while !rest.is_empty() {
            let (part, later) = rest.split_at(rest.len().min((PAGE_SIZE - address % PAGE_SIZE) as usize));
            self.poke_within_page(address, part);
            (address, rest) = (address.wrapping_add(part.len() as u32) & self.mask, later);
        }
    }

    fn poke_within_page(&mut self, address: u32, bytes: &[u8]) {
        let range = address as usize..address as usize + bytes.len();
        let (old, marks) = self.cells.split_at_mut(self.marks_offset());
        let (old, marks) = (&mut old[range.clone()], &mut marks[range]);
        let all = union(marks);
        if all.contains(Marks::CODE) {
            let changed = (address..).zip(marks).zip(old.iter().zip(bytes)).filter(|(_, (old, new))| old != new);
            note_overwritten(&mut self.overwritten_code, changed.map(|(byte, _)| byte));
        }
        old.copy_from_slice(bytes);
        if all.contains(Marks::CLEAN) {
            self.note_first_write(address..address + bytes.len() as u32);
        }
    }

    #[inline]
    pub fn has_overwritten_code(&self) -> bool {
        !self.overwritten_code.is_empty()
    }

    /// What a CPU's accesses have reached since the last call.
    #[inline]
    pub fn take_reach(&mut self) -> Reach {
        std::mem::take(&mut self.reach)
    }

    /// The translated bytes that have changed since the last call.
    pub fn take_overwritten_code(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.overwritten_code)
    }

    /// A copy of a range, for a save state.
    pub fn save(&self, range: Range<u32>) -> MemoryImage {
        MemoryImage { start: range.start, bytes: self.bytes()[range.start as usize..range.end as usize].to_vec() }
    }

    /// Puts a saved range back.
    pub fn restore(&mut self, image: &MemoryImage) {
        self.poke_bytes(image.start, &image.bytes);
    }
}

/// A saved range of memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryImage {
    pub start: u32,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

fn new_layout() -> u64 {
    static LAYOUTS: AtomicU64 = AtomicU64::new(0);
    LAYOUTS.fetch_add(1, Ordering::Relaxed)
}

/// Notes those of `bytes` that are code. They stop being so at once, so the list stays short while nobody takes it.
fn note_overwritten<'a>(list: &mut Vec<u32>, bytes: impl Iterator<Item = (u32, &'a mut u8)>) {
    for (address, marks) in bytes.filter(|(_, marks)| **marks & Marks::CODE.bits() != 0) {
        *marks &= !Marks::CODE.bits();
        list.push(address);
    }
}

fn union(marks: &[u8]) -> Marks {
    Marks::from_bits_retain(marks.iter().fold(0, |all, marks| all | marks))
}

#[inline(always)]
fn in_memory_order(endian: Endian, width: Width, value: u32) -> [u8; 4] {
    match endian {
        Endian::Little => value.to_le_bytes(),
        Endian::Big => (value << (32 - width.bits())).to_be_bytes(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_writes_are_recorded_exactly_and_many_by_the_page() {
        let mut memory = Memory::new(16);
        memory.track_writes(0..0x8000);
        for address in [0x1FFF, 0x2004, 0x2004, 0x9000] {
            memory.poke(Endian::Little, Width::Word, address, 0);
        }
        assert_eq!(memory.take_written().ranges(), [0x1FFF..0x2001, 0x2004..0x2006]);
        memory.poke_bytes(0x2004, &[0]);
        (0x3000..0x4000).step_by(16).for_each(|address| memory.poke_bytes(address, &[0]));
        assert_eq!(memory.take_written().ranges(), [0x2004..0x2005, 0x3000..0x4000]);
    }

    #[test]
    fn only_a_changed_code_byte_counts_as_overwritten() {
        let mut memory = Memory::new(16);
        memory.set_marks(0x100..0x102, Marks::CODE, true);
        memory.poke_bytes(0xFF, &[1, 0, 1, 1]);
        memory.poke_bytes(0x101, &[2]);
        assert_eq!(memory.take_overwritten_code(), [0x101]);
    }

    #[test]
    fn code_that_a_device_covers_counts_as_overwritten() {
        let mut memory = Memory::new(16);
        memory.set_marks(0x100..0x102, Marks::CODE, true);
        memory.set_marks(0x101..0x200, Marks::WRITE_DEVICE, true);
        assert!(!memory.has_overwritten_code());
        memory.set_marks(0x101..0x200, Marks::READ_DEVICE, true);
        assert_eq!(memory.take_overwritten_code(), [0x101]);
    }

    #[test]
    fn a_block_wraps_at_the_end_of_memory() {
        let mut memory = Memory::new(16);
        memory.poke_bytes(0xFFFF, &[0x12, 0x34, 0x56]);
        assert_eq!(memory.bytes()[0xFFFF], 0x12);
        assert_eq!(memory.peek(Endian::Big, Width::Word, 0), 0x3456);
    }
}
