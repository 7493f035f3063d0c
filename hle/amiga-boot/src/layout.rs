//! Where the system's structures lie, and the offsets of their fields, by the names in Commodore's include files.
//!
//! As under Kickstart 1.3, they are at the bottom of slow RAM, or of chip RAM if there is none.

use undercroft_amiga::Context;

/// Where a program finds ExecBase.
pub const ABS_EXEC_BASE: u32 = 4;
pub const CUSTOM: u32 = 0xDF_F000;
/// Above the exception vectors.
pub const FIRST_CHIP_BYTE: u32 = 0x400;

// From the start of the system's area. Each library's jump table lies below its base.
pub const EXEC_BASE: u32 = 0x420;
pub const GRAPHICS_BASE: u32 = 0xAC0;
pub const TRACKDISK_BASE: u32 = 0x1100;
pub const UNITS: u32 = 0x1140;
pub const UNIT_SIZE: u32 = 0x40;
pub const TASK: u32 = 0x1240;
pub const PORT: u32 = 0x12A0;
pub const REQUEST: u32 = 0x12D0;
pub const MEMORY_HEADERS: u32 = 0x1310;
pub const SERVER_LISTS: u32 = 0x1370;
pub const NAMES: u32 = 0x1470;
pub const STACK_BOTTOM: u32 = 0x1500;
pub const SYSTEM_SIZE: u32 = 0x2800;

/// The address of something in the system's area.
pub fn system(guest: &Context, offset: u32) -> u32 {
    let slow = guest.slow_ram();
    offset + if slow.is_empty() { FIRST_CHIP_BYTE } else { slow.start }
}

pub const LN_TYPE: u32 = 8;
pub const LN_PRI: u32 = 9;
pub const LN_NAME: u32 = 10;
pub const LIB_VERSION: u32 = 20;

// ExecBase.
pub const SOFT_VER: u32 = 34;
pub const CHK_BASE: u32 = 38;
pub const SYS_STK_UPPER: u32 = 54;
pub const SYS_STK_LOWER: u32 = 58;
pub const MAX_LOC_MEM: u32 = 62;
pub const MAX_EXT_MEM: u32 = 78;
pub const INT_VECTS: u32 = 84;
pub const INT_VECTOR_SIZE: u32 = 12;
pub const THIS_TASK: u32 = 276;
pub const ID_NEST_CNT: u32 = 294;
pub const TD_NEST_CNT: u32 = 295;
pub const MEM_LIST: u32 = 322;
pub const DEVICE_LIST: u32 = 350;
pub const LIB_LIST: u32 = 378;
pub const PORT_LIST: u32 = 392;
pub const TASK_WAIT: u32 = 420;
pub const LIST_SIZE: u32 = 14;
pub const VBLANK_FREQUENCY: u32 = 530;
pub const POWER_SUPPLY_FREQUENCY: u32 = 531;

// An interrupt vector, and the node that describes a handler.
pub const IV_CODE: u32 = 4;
pub const IV_NODE: u32 = 8;
pub const IS_DATA: u32 = 14;
pub const IS_CODE: u32 = 18;

// A task.
pub const TC_SIG_ALLOC: u32 = 18;
pub const TC_SP_LOWER: u32 = 58;
pub const TC_SP_UPPER: u32 = 62;

// A message port.
pub const MP_SIG_TASK: u32 = 16;
pub const MP_MSG_LIST: u32 = 20;

/// A structure that the guest has named, at any address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record(pub u32);

impl Record {
    pub fn at(self, field: u32) -> u32 {
        self.0.wrapping_add(field)
    }

    pub fn get(self, guest: &mut Context, field: u32) -> u32 {
        guest.read32(self.at(field))
    }

    pub fn set(self, guest: &mut Context, field: u32, value: u32) {
        guest.write32(self.at(field), value);
    }
}

pub fn exec_base(guest: &Context) -> Record {
    Record(system(guest, EXEC_BASE))
}

/// Up to the length of any library's name.
pub fn name_at(guest: &mut Context, address: u32) -> String {
    const LONGEST: u32 = 64;
    let bytes = (0..LONGEST).map(|index| guest.read8(address.wrapping_add(index)));
    bytes.take_while(|&byte| byte != 0).map(char::from).collect()
}
