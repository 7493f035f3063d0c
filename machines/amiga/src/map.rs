//! The memory map, and the board of fast RAM that places itself in it.
//!
//! | Addresses | |
//! |---|---|
//! | `$000000` | Chip RAM, repeated up to 2 MiB. After a reset, reads get the ROM until CIA-A takes the overlay away |
//! | `$200000` | Fast RAM, once it is configured |
//! | `$A00000` | The CIAs |
//! | `$C00000` | Slow RAM. Beyond it, up to `$DC0000`, the custom chips repeat |
//! | `$DE0000` | The custom chips, at `$DFF000` and every 512 bytes |
//! | `$E00000` | The ROM's extension, or else the ROM again |
//! | `$E80000` | Autoconfig |
//! | `$F80000` | ROM |
//!
//! Nothing is a bus error. Where nothing answers, reads give zero.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Addressing, Marks, Memory};

use crate::config::Hardware;
use crate::{ChipRam, FastRam};

pub const ADDRESS_BITS: u32 = 24;
pub const ADDRESS_MASK: u32 = (1 << ADDRESS_BITS) - 1;

pub const CHIP_SPACE: Range<u32> = 0..0x20_0000;
const EXPANSION: Range<u32> = 0x20_0000..0xA0_0000;
pub const CIAS: Range<u32> = 0xA0_0000..0xC0_0000;
/// Agnus answers here.
pub const SLOW_SPACE: Range<u32> = 0xC0_0000..0xE0_0000;
const CLOCK_SPACE: Range<u32> = 0xDC_0000..0xDE_0000;
pub const CUSTOM: Range<u32> = 0xDF_F000..0xDF_F200;
pub const EXTENSION: Range<u32> = 0xE0_0000..0xE8_0000;
const AUTOCONFIG: Range<u32> = 0xE8_0000..0xE9_0000;
pub const ROM: Range<u32> = 0xF8_0000..0x100_0000;
pub const ROM_BYTES: u32 = ROM.end - ROM.start;

/// A word written here by code in a built-in ROM calls that [`Firmware::service`](crate::Firmware::service). For any
/// other code it is what it is on a real Amiga: an address where nothing answers.
pub const SERVICE_PORT: u32 = 0xF7_FFFE;

/// What is at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// At this place in the array.
    Ram(u32),
    Rom,
    Cias,
    Custom,
    Autoconfig,
    Nothing,
}

pub fn slow_ram(hardware: Hardware) -> Range<u32> {
    SLOW_SPACE.start..SLOW_SPACE.start + hardware.slow.bytes()
}

#[inline]
pub fn decode(address: u32, hardware: Hardware, expansion: &Expansion) -> Target {
    match address {
        _ if address & !0xFFF == CUSTOM.start => Target::Custom,
        _ if CIAS.contains(&address) => Target::Cias,
        _ if CHIP_SPACE.contains(&address) => Target::Ram(address & (hardware.chip.bytes() - 1)),
        _ if slow_ram(hardware).contains(&address) || expansion.mapped().contains(&address) => Target::Ram(address),
        _ if SLOW_SPACE.contains(&address) && !CLOCK_SPACE.contains(&address) => Target::Custom,
        _ if EXTENSION.contains(&address) || ROM.contains(&address) => Target::Rom,
        _ if AUTOCONFIG.contains(&address) => Target::Autoconfig,
        _ => Target::Nothing,
    }
}

fn canonical<const CHIP_BYTES: u32>(address: u32) -> u32 {
    if CHIP_SPACE.contains(&address) { address % CHIP_BYTES } else { address }
}

/// The whole address space, with the overlay off and its ROM sockets still empty.
pub fn build(hardware: Hardware) -> Memory {
    let mut memory = Memory::marked(ADDRESS_BITS, Marks::DEVICE);
    for ram in [0..hardware.chip.bytes(), slow_ram(hardware)] {
        memory.set_marks(ram.clone(), Marks::DEVICE, false);
        memory.track_writes(ram);
    }
    for rom in [EXTENSION, ROM] {
        memory.set_marks(rom, Marks::READ_DEVICE, false);
    }
    let canonical = match hardware.chip {
        ChipRam::Half => canonical::<{ 512 << 10 }>,
        ChipRam::One => canonical::<{ 1 << 20 }>,
    };
    memory.set_addressing(Addressing { canonical, ..Addressing::FLAT });
    memory
}

/// Chip RAM, as DMA reads it.
#[derive(Clone, Copy)]
pub struct ChipView<'a>(&'a [[u8; 2]]);

impl<'a> ChipView<'a> {
    /// `mask` covers the even addresses of the RAM.
    #[inline(always)]
    pub fn new(memory: &'a Memory, mask: u32) -> Self {
        Self(&memory.bytes().as_chunks().0[..=mask as usize / 2])
    }

    #[inline(always)]
    pub fn word(self, address: u32) -> u16 {
        u16::from_be_bytes(self.0[(address as usize / 2) & (self.0.len() - 1)])
    }

    #[inline]
    pub fn read(self, address: u32, words: &mut [u16]) {
        match self.0[(address as usize / 2) & (self.0.len() - 1)..].get(..words.len()) {
            Some(block) => words.iter_mut().zip(block).for_each(|(word, &bytes)| *word = u16::from_be_bytes(bytes)),
            None => {
                words.iter_mut().zip(0..).for_each(|(word, index)| *word = self.word(address.wrapping_add(2 * index)))
            }
        }
    }
}

// Offsets in an autoconfig board's space.
const BASE_HIGH: u32 = 0x48;
const SHUT_UP: u32 = 0x4C;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    Unconfigured,
    Mapped,
    ShutUp,
}

/// A Zorro II board of RAM. It describes itself at `$E80000`, a nibble to a word, until it is told its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expansion {
    size: FastRam,
    stage: Stage,
    /// Where in the array its bytes are, even while it does not answer there.
    base: u32,
}

impl Expansion {
    pub fn new(size: FastRam) -> Self {
        Self { size, stage: Stage::Unconfigured, base: EXPANSION.start }
    }

    pub fn is_valid(&self, size: FastRam) -> bool {
        self.size == size && self.base.is_multiple_of(1 << 20) && self.fits_at(self.base)
    }

    fn fits_at(&self, base: u32) -> bool {
        (EXPANSION.start..=EXPANSION.end - self.size.bytes()).contains(&base)
    }

    pub fn bytes(&self) -> Range<u32> {
        self.base..self.base + self.size.bytes()
    }

    pub fn mapped(&self) -> Range<u32> {
        if self.stage == Stage::Mapped { self.bytes() } else { 0..0 }
    }

    fn is_offering(&self) -> bool {
        self.stage == Stage::Unconfigured && self.size != FastRam::None
    }

    /// All but the first byte of the description read inverted.
    pub fn read(&self, address: u32) -> u16 {
        const ZORRO_II_MEMORY: u8 = 0xE0;
        /// The manufacturer's number that Commodore set aside for tests.
        const HACKER: [u8; 2] = 2011u16.to_be_bytes();
        if !self.is_offering() {
            return 0;
        }
        let description = [ZORRO_II_MEMORY | (4 + self.size as u8) & 7, !1, !0x80, !0, !HACKER[0], !HACKER[1]];
        let offset = address % 0x80;
        let byte = description.get(offset as usize / 4).map_or(if offset / 4 == 0x10 { 0 } else { !0 }, |&byte| byte);
        u16::from(if offset & 2 == 0 { byte & 0xF0 } else { byte << 4 }) << 8
    }

    /// The board as a write leaves it. Only the top nibble of the data bus reaches it.
    pub fn written(self, address: u32, value: u16) -> Self {
        let base = u32::from(value >> 12) << 20;
        match address % 0x80 {
            _ if !self.is_offering() => self,
            BASE_HIGH if self.fits_at(base) => Self { stage: Stage::Mapped, base, ..self },
            BASE_HIGH | SHUT_UP => Self { stage: Stage::ShutUp, ..self },
            _ => self,
        }
    }

    pub fn configured(self) -> Self {
        self.written(BASE_HIGH, (EXPANSION.start >> 8) as u16)
    }

    pub fn reset(self) -> Self {
        Self { stage: Stage::Unconfigured, ..self }
    }

    /// Becomes `other`, and takes its bytes and marks along.
    pub fn change_to(&mut self, other: Self, memory: &mut Memory) {
        if other.base != self.base {
            let image = memory.save(self.bytes());
            memory.poke_bytes(other.base, &image.bytes);
        }
        if other.mapped() != self.mapped() {
            memory.set_marks(self.mapped(), Marks::DEVICE, true);
            memory.set_marks(other.mapped(), Marks::DEVICE, false);
            memory.track_writes(other.mapped());
        }
        *self = other;
    }
}
