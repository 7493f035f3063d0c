//! The custom chips' registers: their offsets from `$DFF000`, their names, and the control registers that chips share.

use serde::{Deserialize, Serialize};

pub const DMACONR: u16 = 0x002;
pub const VPOSR: u16 = 0x004;
pub const VHPOSR: u16 = 0x006;
pub const JOY0DAT: u16 = 0x00A;
pub const JOY1DAT: u16 = 0x00C;
pub const CLXDAT: u16 = 0x00E;
pub const ADKCONR: u16 = 0x010;
pub const POT0DAT: u16 = 0x012;
pub const POT1DAT: u16 = 0x014;
pub const POTGOR: u16 = 0x016;
pub const SERDATR: u16 = 0x018;
pub const DSKBYTR: u16 = 0x01A;
pub const INTENAR: u16 = 0x01C;
pub const INTREQR: u16 = 0x01E;
pub const DSKPTH: u16 = 0x020;
pub const DSKPTL: u16 = 0x022;
pub const DSKLEN: u16 = 0x024;
pub const VPOSW: u16 = 0x02A;
pub const VHPOSW: u16 = 0x02C;
pub const COPCON: u16 = 0x02E;
pub const SERDAT: u16 = 0x030;
pub const SERPER: u16 = 0x032;
pub const POTGO: u16 = 0x034;
pub const JOYTEST: u16 = 0x036;
pub const BLTCON0: u16 = 0x040;
pub const BLTCON1: u16 = 0x042;
pub const BLTAFWM: u16 = 0x044;
pub const BLTALWM: u16 = 0x046;
pub const BLTCPTH: u16 = 0x048;
pub const BLTDPTL: u16 = 0x056;
pub const BLTSIZE: u16 = 0x058;
pub const BLTCMOD: u16 = 0x060;
pub const BLTDMOD: u16 = 0x066;
pub const BLTCDAT: u16 = 0x070;
pub const BLTBDAT: u16 = 0x072;
pub const BLTADAT: u16 = 0x074;
pub const DSKSYNC: u16 = 0x07E;
pub const COP1LCH: u16 = 0x080;
pub const COP2LCL: u16 = 0x086;
pub const COPJMP1: u16 = 0x088;
pub const COPJMP2: u16 = 0x08A;
pub const DIWSTRT: u16 = 0x08E;
pub const DIWSTOP: u16 = 0x090;
pub const DDFSTRT: u16 = 0x092;
pub const DDFSTOP: u16 = 0x094;
pub const DMACON: u16 = 0x096;
pub const CLXCON: u16 = 0x098;
pub const INTENA: u16 = 0x09A;
pub const INTREQ: u16 = 0x09C;
pub const ADKCON: u16 = 0x09E;
pub const AUD0LCH: u16 = 0x0A0;
pub const BPL1PTH: u16 = 0x0E0;
pub const BPL6PTL: u16 = 0x0F6;
pub const BPLCON0: u16 = 0x100;
pub const BPLCON1: u16 = 0x102;
pub const BPLCON2: u16 = 0x104;
pub const BPL1MOD: u16 = 0x108;
pub const BPL2MOD: u16 = 0x10A;
pub const BPL1DAT: u16 = 0x110;
pub const BPL6DAT: u16 = 0x11A;
pub const SPR0PTH: u16 = 0x120;
pub const SPR0POS: u16 = 0x140;
pub const COLOR00: u16 = 0x180;
pub const COLOR31: u16 = 0x1BE;

/// The address lines that choose a register.
pub const REGISTER_MASK: u16 = 0x1FE;

/// Names, word by word from the offset beside them.
const NAMES: [(u16, &str); 4] = [
    (
        0,
        "BLTDDAT DMACONR VPOSR VHPOSR DSKDATR JOY0DAT JOY1DAT CLXDAT ADKCONR POT0DAT POT1DAT POTGOR SERDATR DSKBYTR \
         INTENAR INTREQR DSKPTH DSKPTL DSKLEN DSKDAT REFPTR VPOSW VHPOSW COPCON SERDAT SERPER POTGO JOYTEST STREQU \
         STRVBL STRHOR STRLONG BLTCON0 BLTCON1 BLTAFWM BLTALWM BLTCPTH BLTCPTL BLTBPTH BLTBPTL BLTAPTH BLTAPTL BLTDPTH \
         BLTDPTL BLTSIZE - - - BLTCMOD BLTBMOD BLTAMOD BLTDMOD - - - - BLTCDAT BLTBDAT BLTADAT",
    ),
    (
        DSKSYNC,
        "DSKSYNC COP1LCH COP1LCL COP2LCH COP2LCL COPJMP1 COPJMP2 COPINS DIWSTRT DIWSTOP DDFSTRT DDFSTOP DMACON CLXCON \
         INTENA INTREQ ADKCON",
    ),
    (BPLCON0, "BPLCON0 BPLCON1 BPLCON2 - BPL1MOD BPL2MOD"),
    (REGISTER_MASK, "NO-OP"),
];

/// The manual's name for a register, or its offset if it has none.
pub fn name(register: u16) -> String {
    let in_array = |prefix: &str, first: u16, base: u16, parts: &[&str]| {
        let word = usize::from(register - first) / 2;
        let part = parts[word % parts.len()];
        (part != "-").then(|| format!("{prefix}{}{part}", usize::from(base) + word / parts.len()))
    };
    let name = match register {
        AUD0LCH..BPL1PTH => in_array("AUD", AUD0LCH, 0, &["LCH", "LCL", "LEN", "PER", "VOL", "DAT", "-", "-"]),
        BPL1PTH..=BPL6PTL => in_array("BPL", BPL1PTH, 1, &["PTH", "PTL"]),
        BPL1DAT..=BPL6DAT => in_array("BPL", BPL1DAT, 1, &["DAT"]),
        SPR0PTH..SPR0POS => in_array("SPR", SPR0PTH, 0, &["PTH", "PTL"]),
        SPR0POS..COLOR00 => in_array("SPR", SPR0POS, 0, &["POS", "CTL", "DATA", "DATB"]),
        COLOR00..=COLOR31 => Some(format!("COLOR{:02}", (register - COLOR00) / 2)),
        _ => NAMES
            .iter()
            .find_map(|(first, names)| names.split(' ').nth(usize::from(register.checked_sub(*first)?) / 2))
            .filter(|&name| name != "-")
            .map(String::from),
    };
    name.unwrap_or_else(|| format!("${register:03X}"))
}

#[inline(always)]
pub fn flag(holds: bool, bit: u16) -> u16 {
    if holds { bit } else { 0 }
}

/// A write to DMACON, INTENA, INTREQ or ADKCON sets the bits that it names if its top bit is set, and else clears them.
pub fn set_or_clear(bits: u16, value: u16) -> u16 {
    const SET: u16 = 0x8000;
    if value & SET != 0 { bits | value & !SET } else { bits & !value }
}

/// Writes one word of a pair of registers that hold an even address.
pub fn set_pointer(pointer: &mut u32, register: u16, value: u16) {
    *pointer = match register & 2 {
        0 => *pointer & 0xFFFF | u32::from(value) << 16,
        _ => *pointer & !0xFFFF | u32::from(value & !1),
    };
}

bitflags::bitflags! {
    /// DMACON.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Dma: u16 {
        const AUD0EN = 1;
        const AUD1EN = 1 << 1;
        const AUD2EN = 1 << 2;
        const AUD3EN = 1 << 3;
        const DSKEN = 1 << 4;
        const SPREN = 1 << 5;
        const BLTEN = 1 << 6;
        const COPEN = 1 << 7;
        const BPLEN = 1 << 8;
        const DMAEN = 1 << 9;
        /// The blitter never gives way to the CPU.
        const BLTPRI = 1 << 10;
    }
}

impl Dma {
    #[inline(always)]
    pub fn allows(self, channel: Self) -> bool {
        self.contains(channel.union(Self::DMAEN))
    }

    /// A bit for each audio channel that may fetch.
    pub fn audio(self) -> u8 {
        if self.contains(Self::DMAEN) { self.bits() as u8 & 15 } else { 0 }
    }
}

#[test]
fn registers_have_the_manuals_names() {
    let names = [0x58, 0x66, 0x74, 0x76, 0x9E, 0xD8, 0xF6, 0x10A, 0x13C, 0x17E, 0x1BE].map(name).join(" ");
    assert_eq!(names, "BLTSIZE BLTDMOD BLTADAT $076 ADKCON AUD3VOL BPL6PTL BPL2MOD SPR7PTH SPR7DATB COLOR31");
}
