//! graphics.library, as far as programs use it to take the display away from the system.

use undercroft_amiga::{Context, Standard};

use crate::layout::{CUSTOM, GRAPHICS_BASE, Record, system};
use crate::rom::Library;
use crate::{memory, missing};

// GfxBase.
const ACTI_VIEW: u32 = 34;
const COP_INIT: u32 = 38;
const LOF_LIST: u32 = 50;
const SHF_LIST: u32 = 54;
const DISPLAY_FLAGS: u32 = 206;
const NTSC: u16 = 1;
const PAL: u16 = 4;

const POTGO: u16 = 0x34;
const COP1LC: u32 = CUSTOM + 0x80;
const COPJMP1: u16 = 0x88;
const DIWSTRT: u16 = 0x8E;
const DIWSTOP: u16 = 0x90;
const DDFSTRT: u16 = 0x92;
const DDFSTOP: u16 = 0x94;
const DMACON: u16 = 0x96;
const ADKCON: u16 = 0x9E;
const BPLCON0: u16 = 0x100;
const BPLCON2: u16 = 0x104;

/// No bitplanes.
const COPPER_LIST: [u16; 4] = [BPLCON0, 0x0200, 0xFFFF, 0xFFFE];
pub const CHIP_BYTES: u32 = size_of_val(&COPPER_LIST) as u32;
/// The usual display window, pulled-up mouse buttons, MFM at 2 µs, and DMA for bitplanes, copper, blitter and disk.
const REGISTERS: [(u16, u16); 9] = [
    (DIWSTRT, 0x2C81),
    (DIWSTOP, 0xF4C1),
    (DDFSTRT, 0x38),
    (DDFSTOP, 0xD0),
    (BPLCON2, 0x24),
    (POTGO, 0xFF00),
    (ADKCON, 0x9100),
    (COPJMP1, 0),
    (DMACON, 0x83D0),
];

/// By offset. `WaitBlit` and `WaitTOF` are in the ROM.
#[derive(Clone, Copy, strum::FromRepr, strum::IntoStaticStr)]
#[repr(u16)]
enum Function {
    LoadView = 222,
    OwnBlitter = 456,
    DisownBlitter = 462,
}

/// Leaves the custom chips as a boot block finds them.
pub fn start(guest: &mut Context) {
    let (base, list) = (Record(system(guest, GRAPHICS_BASE)), COPPER_LIST.map(u16::to_be_bytes));
    let address = memory::allocate(guest, CHIP_BYTES, memory::CHIP).unwrap_or_default();
    guest.write_bytes(address, list.as_flattened());
    for field in [COP_INIT, LOF_LIST, SHF_LIST] {
        base.set(guest, field, address);
    }
    guest.write16(base.at(DISPLAY_FLAGS), if guest.standard() == Standard::Pal { PAL } else { NTSC });
    guest.write32(COP1LC, address);
    for (register, value) in REGISTERS {
        guest.write16(CUSTOM + u32::from(register), value);
    }
}

pub fn call(guest: &mut Context, offset: u16) {
    let function = Function::from_repr(offset);
    function.into_iter().for_each(|function| guest.name(function.into()));
    match function {
        // Only the empty view can be shown, and it always is.
        Some(Function::LoadView) if guest.cpu.a(1) == 0 => {
            Record(system(guest, GRAPHICS_BASE)).set(guest, ACTI_VIEW, 0)
        }
        // Nothing else uses the blitter.
        Some(Function::OwnBlitter | Function::DisownBlitter) => {}
        Some(Function::LoadView) | None => missing(guest, Library::Graphics.name(), offset),
    }
}
