//! The memory map.
//!
//! An address's top three bits choose how the CPU treats it, and its low 27 what answers. Work RAM and ROM lie in one
//! array, seen through windows; everything else is a device.
//!
//! Wait states are estimates by region. A cached read always hits; a write goes through to the memory.

use std::ops::Range;

use undercroft_cpu::{Addressing, Direction, Marks, Memory, WINDOW_SIZE, Width, Window};
use undercroft_machine::RegionKind;

use crate::ROM_SIZE;

pub const EXTERNAL_MASK: u32 = 0x07FF_FFFF;

pub const CD: u32 = 0x0580_0000;
pub const SOUND: u32 = 0x05A0_0000;
pub const VIDEO: u32 = 0x05C0_0000;
pub const SCU: u32 = 0x05FE_0000;
const VIDEO_END: u32 = 0x05FC_0000;

/// Places in the array.
const HIGH_RAM_PLACE: u32 = 0;
const LOW_RAM_PLACE: u32 = WINDOW_SIZE;
const ROM_PLACE: u32 = 2 * WINDOW_SIZE;
pub const RAM_PLACES: Range<u32> = HIGH_RAM_PLACE..ROM_PLACE;
const ROM_PLACES: Range<u32> = ROM_PLACE..ROM_PLACE + WINDOW_SIZE;
const ARRAY_BITS: u32 = 22;

/// What the CPU makes of an address (SH7604 manual, table 8.2).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Partition {
    Cached,
    Through,
    Purge,
    AddressArray,
    DataArray,
    OnChip,
}

impl Partition {
    #[inline(always)]
    pub fn of(address: u32) -> Self {
        match address >> 29 {
            0 => Self::Cached,
            1 | 5 => Self::Through,
            2 => Self::Purge,
            3 => Self::AddressArray,
            4 | 6 => Self::DataArray,
            _ => Self::OnChip,
        }
    }

    #[inline(always)]
    pub fn is_external(self) -> bool {
        matches!(self, Self::Cached | Self::Through)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Rom,
    Smpc,
    Backup,
    LowRam,
    /// A write fires the slave's input capture.
    SignalSlave,
    SignalMaster,
    /// The slot is empty.
    Cartridge,
    Cd,
    Sound,
    Video,
    Scu,
    HighRam,
    Nothing,
}

/// Whether a CPU's address is one of VDP1's or VDP2's.
#[inline(always)]
pub fn is_video(address: u32) -> bool {
    const THROUGH: u32 = 0x2000_0000;
    (VIDEO..VIDEO_END).contains(&(address & !THROUGH))
}

impl Region {
    #[inline]
    pub fn of(address: u32) -> Self {
        match address & EXTERNAL_MASK {
            0..0x0010_0000 => Self::Rom,
            0x0010_0000..0x0018_0000 => Self::Smpc,
            0x0018_0000..0x0020_0000 => Self::Backup,
            0x0020_0000..0x0030_0000 => Self::LowRam,
            0x0100_0000..0x0180_0000 => Self::SignalSlave,
            0x0180_0000..0x0200_0000 => Self::SignalMaster,
            0x0200_0000..CD => Self::Cartridge,
            CD..0x0590_0000 => Self::Cd,
            SOUND..VIDEO => Self::Sound,
            VIDEO..VIDEO_END => Self::Video,
            SCU..0x05FF_0000 => Self::Scu,
            0x0600_0000.. => Self::HighRam,
            _ => Self::Nothing,
        }
    }

    /// For an access that does not hit the cache. The A-bus and the B-bus carry a long as two words.
    #[inline(always)]
    pub fn wait(self, direction: Direction, width: Width) -> u8 {
        let words = if width == Width::Long { 2 } else { 1 };
        let (read, write) = match self {
            Self::HighRam => (6, 1),
            Self::LowRam => (7, 6),
            Self::Rom | Self::Smpc | Self::Backup => (7, 7),
            Self::Cartridge | Self::Cd => (8 * words, 8 * words),
            Self::Sound => (24 * words, 8 * words),
            Self::Video => (20 * words, 2 * words),
            Self::Scu | Self::SignalSlave | Self::SignalMaster | Self::Nothing => (4, 3),
        };
        if direction == Direction::Read { read } else { write }
    }

    fn start_in_array(self) -> Option<u32> {
        match self {
            Self::HighRam => Some(HIGH_RAM_PLACE),
            Self::LowRam => Some(LOW_RAM_PLACE),
            Self::Rom => Some(ROM_PLACE),
            _ => None,
        }
    }
}

/// What has a name: its kind, its start and size, and how far its mirrors go on.
pub const PARTS: [(&str, RegionKind, u32, u32, u32); 14] = [
    ("high-ram", RegionKind::Ram, 0x0600_0000, WINDOW_SIZE, 0x0200_0000),
    ("low-ram", RegionKind::Ram, 0x0020_0000, WINDOW_SIZE, WINDOW_SIZE),
    ("rom", RegionKind::Rom, 0, ROM_SIZE as u32, WINDOW_SIZE),
    ("vdp1-vram", RegionKind::Video, VIDEO, 0x8_0000, 0x8_0000),
    ("vdp1-framebuffer", RegionKind::Video, VIDEO + 0x8_0000, 0x4_0000, 0x8_0000),
    ("vdp2-vram", RegionKind::Video, 0x05E0_0000, 0x8_0000, 0x10_0000),
    ("vdp2-cram", RegionKind::Video, 0x05F0_0000, 0x1000, 0x8_0000),
    ("sound-ram", RegionKind::Sound, SOUND, 0x8_0000, 0x8_0000),
    ("backup-ram", RegionKind::Registers, 0x0018_0000, 0x1_0000, 0x8_0000),
    ("smpc", RegionKind::Registers, 0x0010_0000, 0x80, 0x8_0000),
    ("scsp", RegionKind::Registers, SOUND + 0x10_0000, 0x1000, 0x10_0000),
    ("vdp1", RegionKind::Registers, 0x05D0_0000, 0x20, 0x20),
    ("vdp2", RegionKind::Registers, 0x05F8_0000, 0x200, 0x4_0000),
    ("scu", RegionKind::Registers, SCU, 0x100, 0x1_0000),
];

/// An address without its partition, in the first of its mirrors.
pub fn canonical(address: u32) -> u32 {
    if !Partition::of(address).is_external() {
        return address;
    }
    let address = address & EXTERNAL_MASK;
    let part = PARTS.iter().find(|&&(_, _, start, _, span)| address.wrapping_sub(start) < span);
    part.map_or(address, |&(_, _, start, size, _)| start + (address - start) % size)
}

/// Where in the array an external address is, if it is RAM or ROM.
pub fn place(address: u32) -> Option<u32> {
    Region::of(address).start_in_array().map(|start| start + address % WINDOW_SIZE)
}

pub fn install_rom(memory: &mut Memory, rom: &[u8]) {
    ROM_PLACES.step_by(ROM_SIZE).for_each(|mirror| memory.poke_bytes(mirror, rom));
}

pub fn build(rom: &[u8]) -> Memory {
    let mut memory = Memory::new(ARRAY_BITS);
    install_rom(&mut memory, rom);
    memory.set_marks(ROM_PLACES, Marks::WRITE_DEVICE, true);
    memory.track_writes(RAM_PLACES);
    memory.set_addressing(Addressing {
        canonical,
        place: |address| place(address).filter(|_| canonical(address) == address && address <= EXTERNAL_MASK),
        at_place: |place| PARTS[(place / WINDOW_SIZE) as usize].2 + place % WINDOW_SIZE,
    });
    for address in (0..=u32::MAX).step_by(WINDOW_SIZE as usize) {
        let (partition, region) = (Partition::of(address), Region::of(address));
        if let Some(start) = region.start_in_array().filter(|_| partition.is_external()) {
            let wait = |direction| region.wait(direction, Width::Long);
            let read_wait = if partition == Partition::Cached { 0 } else { wait(Direction::Read) };
            memory.set_window(address, Some(Window { start, read_wait, write_wait: wait(Direction::Write) }));
        }
    }
    memory
}
