//! The ROM image, and the numbers by which it calls the host.
//!
//! It is committed built. After changing `rom/boot.s`, run the tests with `REBUILD_ROMS=1`. A saved state carries its
//! image, and the services of any later release run on it, so the numbers and the stubs' places must stay.

pub const IMAGE: &[u8] = include_bytes!("../rom/boot.bin");
const STUBS: u32 = 0xFC_0100;
const STUB_SIZE: u32 = 10;
/// How many functions each library has room for.
pub const TABLE_LENGTH: u32 = 176;
/// Each function's entry is a `jmp`, below its library's base.
pub const JUMP_SIZE: u32 = 6;

#[derive(Clone, Copy)]
pub enum Library {
    Exec,
    Graphics,
    Trackdisk,
}

impl Library {
    pub fn stub(self, function: u32) -> u32 {
        STUBS + (self as u32 * TABLE_LENGTH + function) * STUB_SIZE
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Exec => "exec.library",
            Self::Graphics => "graphics.library",
            Self::Trackdisk => "trackdisk.device",
        }
    }
}

/// A library's function is known by how far below the base its entry is.
pub enum Service {
    Exec(u16),
    Graphics(u16),
    Trackdisk(u16),
    Exception(u8),
    PowerOn,
    LoadBootBlock,
    BootBlockReturned,
    ProgramReturned,
}

impl Service {
    pub fn from_number(number: u16) -> Option<Self> {
        let [table, index] = number.to_be_bytes();
        let offset = u16::from(index) * JUMP_SIZE as u16;
        Some(match (table, index) {
            (0, _) => Self::Exec(offset),
            (1, _) => Self::Graphics(offset),
            (2, _) => Self::Trackdisk(offset),
            (3, _) => Self::Exception(index),
            (4, 0) => Self::PowerOn,
            (4, 1) => Self::LoadBootBlock,
            (4, 2) => Self::BootBlockReturned,
            (4, 3) => Self::ProgramReturned,
            _ => return None,
        })
    }
}
