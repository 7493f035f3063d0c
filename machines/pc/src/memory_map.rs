//! 640 KiB of RAM, the VGA's window, and ROM up to 1 MiB. An 80286 reaches 64 KiB further, where it finds the start of
//! memory again while the A20 gate is shut, and nothing while it is open.

use std::ops::Range;

use undercroft_cpu::{Addressing, Endian, Marks, Memory, Width};

use crate::board::Board;
use crate::{OPEN_BUS, Rom, rom, vga};

pub const RAM: Range<u32> = 0..0xA_0000;
pub const MEGABYTE: u32 = 0x10_0000;
const ADDRESS_BITS: u32 = 21;
/// `FFFF:FFFF`, and a word that starts there, lie below this.
const REACH: u32 = MEGABYTE + 0x1_0000;

pub fn new(rom: &Rom) -> Memory {
    let mut memory = Memory::new(ADDRESS_BITS);
    memory.poke_bytes(rom::AREA.start, rom.image());
    memory.set_marks(rom::AREA, Marks::WRITE_DEVICE, true);
    memory.set_marks(MEGABYTE..REACH, Marks::DEVICE, true);
    memory.track_writes(RAM.start..vga::WINDOW.end);
    memory.set_addressing(Addressing { canonical: |address| address % MEGABYTE, ..Addressing::FLAT });
    memory
}

impl Board {
    fn through_a20(&self, address: u32) -> u32 {
        if self.chips.keyboard.a20() { address } else { address % MEGABYTE }
    }

    pub fn peek_byte(&self, address: u32) -> u8 {
        match self.through_a20(address) {
            address if vga::WINDOW.contains(&address) => self.vga.peek(address, &self.memory),
            address @ ..MEGABYTE => self.memory.bytes()[address as usize],
            _ => OPEN_BUS,
        }
    }

    #[inline]
    pub fn read_byte(&mut self, address: u32) -> u8 {
        if RAM.contains(&address) { self.memory.bytes()[address as usize] } else { self.read_beyond_ram(address) }
    }

    fn read_beyond_ram(&mut self, address: u32) -> u8 {
        match self.through_a20(address) {
            address if vga::WINDOW.contains(&address) => self.vga.read(address, &self.memory),
            address => self.peek_byte(address),
        }
    }

    pub fn write_byte(&mut self, address: u32, value: u8) {
        match self.through_a20(address) {
            address if vga::WINDOW.contains(&address) => self.vga.write(address, value, &mut self.memory),
            address if RAM.contains(&address) => self.memory.poke(Endian::Little, Width::Byte, address, value.into()),
            _ => {}
        }
    }

    pub fn write_block(&mut self, address: u32, bytes: &[u8]) {
        // Services set flags and counters all the time.
        if let Ok(word) = bytes.try_into().map(u16::from_le_bytes)
            && address < RAM.end - 1
        {
            return self.memory.poke(Endian::Little, Width::Word, address, word.into());
        }
        let in_ram = bytes.len().min(RAM.end.saturating_sub(address) as usize);
        self.memory.poke_bytes(address, &bytes[..in_ram]);
        for (index, &byte) in bytes.iter().enumerate().skip(in_ram) {
            self.write_byte(address.wrapping_add(index as u32), byte);
        }
    }
}
