//! What a trace needs to know of each instruction set.

use serde::{Deserialize, Serialize};
use undercroft_cpu::Architecture;

/// The file format has a bit for each.
pub const REGISTERS: usize = 24;
pub type Registers = [u32; REGISTERS];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Isa {
    X86,
    M68000,
    Sh2,
}

/// Indices among the x86's registers, and its flags.
pub(crate) mod x86 {
    pub const AX: usize = 0;
    pub const CX: usize = 1;
    pub const SP: usize = 4;
    pub const SI: usize = 6;
    pub const DI: usize = 7;
    pub const CS: usize = 9;
    pub const SS: usize = 10;
    pub const FLAGS: usize = 13;

    pub const CF: u32 = 1;
    pub const PF: u32 = 1 << 2;
    pub const AF: u32 = 1 << 4;
    pub const ZF: u32 = 1 << 6;
    pub const SF: u32 = 1 << 7;
    pub const TF: u32 = 1 << 8;
    pub const IF: u32 = 1 << 9;
    pub const DF: u32 = 1 << 10;
    pub const OF: u32 = 1 << 11;
    pub const ARITHMETIC: u32 = CF | PF | AF | ZF | SF | OF;

    pub const REPNE: u8 = 0xF2;
    pub const REP: u8 = 0xF3;

    /// An instruction's prefixes, and the rest.
    pub fn split_prefixes(code: &[u8]) -> (&[u8], &[u8]) {
        let is_prefix = |byte: &&u8| matches!(**byte, 0x26 | 0x2E | 0x36 | 0x3E | 0xF0 | REPNE | REP);
        code.split_at(code.iter().take_while(is_prefix).count())
    }

    /// The flags that Intel leaves undefined after an instruction, and in which processors and emulators differ.
    pub fn undefined_flags(code: &[u8]) -> u32 {
        let [opcode, modrm, ..] = *split_prefixes(code).1 else { return 0 };
        match (opcode, modrm >> 3 & 7) {
            // OR, AND, XOR and TEST
            (0x08..=0x0D | 0x20..=0x25 | 0x30..=0x35 | 0x84 | 0x85 | 0xA8 | 0xA9, _) => AF,
            (0x80..=0x83, 1 | 4 | 6) | (0xF6 | 0xF7, 0) => AF,
            // Shifts and rotations, by one and by a count
            (0xD0 | 0xD1, 4..) => AF,
            (0xC0 | 0xC1 | 0xD2 | 0xD3, _) => AF | OF,
            // Multiplications and divisions
            (0xF6 | 0xF7, 4 | 5) | (0x69 | 0x6B, _) => SF | ZF | AF | PF,
            (0xF6 | 0xF7, 6 | 7) => ARITHMETIC,
            // DAA and DAS; AAA and AAS; AAM and AAD
            (0x27 | 0x2F, _) => OF,
            (0x37 | 0x3F, _) => OF | SF | ZF | PF,
            (0xD4 | 0xD5, _) => OF | AF | CF,
            _ => 0,
        }
    }
}

pub(crate) mod m68k {
    pub const A7: usize = 15;
    pub const USP: usize = 16;
    pub const SSP: usize = 17;
    pub const SR: usize = 18;
    /// D1, D2 and A0 to A2, which TOS does not preserve.
    pub const SCRATCH: [usize; 5] = [1, 2, 8, 9, 10];
}

pub(crate) mod sh2 {
    pub const R15: usize = 15;
    pub const SR: usize = 17;
    pub const PR: usize = 22;
    pub const EXTERNAL_MASK: u32 = 0x07FF_FFFF;
}

impl From<Architecture> for Isa {
    fn from(architecture: Architecture) -> Self {
        match architecture {
            Architecture::I8086 | Architecture::I80286 => Self::X86,
            Architecture::M68000 => Self::M68000,
            Architecture::Sh2 => Self::Sh2,
        }
    }
}

impl Isa {
    pub(crate) fn architecture(self) -> Architecture {
        match self {
            Self::X86 => Architecture::I80286,
            Self::M68000 => Architecture::M68000,
            Self::Sh2 => Architecture::Sh2,
        }
    }

    /// In the order of the file format.
    pub fn register_names(self) -> &'static [&'static str] {
        match self {
            Self::X86 => &["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "es", "cs", "ss", "ds", "ip", "flags"],
            Self::M68000 => &[
                "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "usp",
                "ssp", "sr", "pc",
            ],
            Self::Sh2 => &[
                "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                "pc", "sr", "gbr", "vbr", "mach", "macl", "pr",
            ],
        }
    }

    /// The register that repeats a record's PC. It is kept at zero, and never shown.
    #[inline]
    pub(crate) fn pc_register(self) -> usize {
        match self {
            Self::X86 => 12,
            Self::M68000 => 19,
            Self::Sh2 => 16,
        }
    }

    /// Each register that is shown, with its index.
    pub fn registers(self) -> impl Iterator<Item = (usize, &'static str)> {
        self.register_names().iter().copied().enumerate().filter(move |&(index, _)| index != self.pc_register())
    }

    pub(crate) fn register_index(self, name: &str) -> Option<usize> {
        self.registers().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(index, _)| index)
    }

    /// Hexadecimal digits in a register.
    pub(crate) fn digits(self, register: usize) -> usize {
        if self == Self::X86 || (self == Self::M68000 && register == m68k::SR) { 4 } else { 8 }
    }

    /// The status register, and its fields.
    pub(crate) fn flags(self) -> (usize, &'static [(&'static str, u32)]) {
        use x86::{AF, CF, DF, IF, OF, PF, SF, TF, ZF};
        match self {
            Self::X86 => (
                x86::FLAGS,
                &[
                    ("cf", CF),
                    ("pf", PF),
                    ("af", AF),
                    ("zf", ZF),
                    ("sf", SF),
                    ("tf", TF),
                    ("if", IF),
                    ("df", DF),
                    ("of", OF),
                ],
            ),
            Self::M68000 => (
                m68k::SR,
                &[("c", 1), ("v", 2), ("z", 4), ("n", 8), ("x", 0x10), ("imask", 0x700), ("s", 0x2000), ("t", 0x8000)],
            ),
            Self::Sh2 => (sh2::SR, &[("t", 1), ("s", 2), ("imask", 0xF0), ("q", 0x100), ("m", 0x200)]),
        }
    }

    pub(crate) fn stack_pointer(self) -> usize {
        match self {
            Self::X86 => x86::SP,
            Self::M68000 => m68k::A7,
            Self::Sh2 => sh2::R15,
        }
    }

    /// The stack pointer that an interrupt uses, and how many bytes it pushes.
    pub(crate) fn interrupt_frame(self) -> (usize, u32) {
        match self {
            Self::X86 => (x86::SP, 6),
            Self::M68000 => (m68k::SSP, 6),
            Self::Sh2 => (sh2::R15, 8),
        }
    }

    /// How many bytes are kept from each instruction's address on: enough for any but a pile of prefixes.
    #[inline]
    pub(crate) fn code_bytes(self) -> usize {
        match self {
            Self::X86 => 8,
            Self::M68000 => 10,
            Self::Sh2 => 2,
        }
    }

    /// The bytes at an instruction's start that relocation never changes.
    pub(crate) fn opcode_bytes(self) -> usize {
        if self == Self::X86 { 1 } else { 2 }
    }

    #[inline]
    pub(crate) fn linear(self, pc: u32) -> u32 {
        match self {
            Self::X86 => (pc >> 16 << 4) + (pc & 0xFFFF),
            Self::M68000 => pc & 0xFF_FFFF,
            Self::Sh2 => pc & sh2::EXTERNAL_MASK,
        }
    }

    /// In the ROMs or, on the Saturn, in the part of work RAM that the BIOS keeps.
    pub(crate) fn is_firmware(self, pc: u32) -> bool {
        match self {
            Self::X86 => self.linear(pc) >= 0xC_0000,
            Self::M68000 => self.linear(pc) >= 0xE0_0000,
            Self::Sh2 => matches!(self.linear(pc), ..0x10_0000 | 0x0600_0000..0x0600_2000),
        }
    }

    pub fn pc_text(self, pc: u32) -> String {
        undercroft_symbols::pc_text(self.architecture(), pc)
    }
}
