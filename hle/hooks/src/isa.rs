//! How each CPU calls, returns and is interrupted.

use undercroft_cpu::{Architecture, Control, Core, Endian, Guest, MOST_REGISTERS};

pub(crate) type Registers = [u32; MOST_REGISTERS];

/// Indices of registers.
pub(crate) mod x86 {
    pub const AX: usize = 0;
    pub const CX: usize = 1;
    pub const DX: usize = 2;
    pub const BX: usize = 3;
    pub const SP: usize = 4;
    pub const BP: usize = 5;
    pub const SI: usize = 6;
    pub const DI: usize = 7;
    pub const ES: usize = 8;
    pub const CS: usize = 9;
    pub const SS: usize = 10;
    pub const DS: usize = 11;
    pub const IP: usize = 12;
    pub const FLAGS: usize = 13;
}
/// On the 68000 and on the SH-2.
const SP: usize = 15;
const M68K_SSP: usize = 17;
const M68K_SR: usize = 18;
const M68K_PC: usize = 19;
const SH2_PC: usize = 16;
const SH2_SR: usize = 17;
const SH2_PR: usize = 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    X86,
    M68000,
    Sh2,
}

pub(crate) fn registers_of(core: &dyn Core) -> Registers {
    let mut registers = [0; _];
    core.registers(&mut registers);
    registers
}

pub(crate) fn linear(segment: u32, offset: u32) -> u32 {
    (segment << 4).wrapping_add(offset)
}

pub(crate) fn number(endian: Endian, bytes: &[u8]) -> u32 {
    let shift_in = |number: u32, byte: &u8| number << 8 | u32::from(*byte);
    if endian == Endian::Big { bytes.iter().fold(0, shift_in) } else { bytes.iter().rfold(0, shift_in) }
}

impl Isa {
    pub fn of(architecture: Architecture) -> Self {
        match architecture {
            Architecture::I8086 | Architecture::I80286 => Self::X86,
            Architecture::M68000 => Self::M68000,
            Architecture::Sh2 => Self::Sh2,
        }
    }

    pub(crate) fn registers(self) -> &'static [(&'static str, u8)] {
        match self {
            Self::X86 => undercroft_x86::Cpu::REGISTERS,
            Self::M68000 => undercroft_m68k::Cpu::REGISTERS,
            Self::Sh2 => undercroft_sh2::Cpu::REGISTERS,
        }
    }

    pub(crate) fn endian(self) -> Endian {
        if self == Self::X86 { Endian::Little } else { Endian::Big }
    }

    /// Those that hold a caller's values: all but the stack's, the PC's and the status.
    pub(crate) fn working_registers(self) -> &'static [usize] {
        match self {
            Self::X86 => &[x86::AX, x86::CX, x86::DX, x86::BX, x86::BP, x86::SI, x86::DI, x86::ES, x86::DS],
            Self::M68000 => &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14],
            Self::Sh2 => &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 18, 19, 20, 21],
        }
    }

    /// The status register, and its bits that are not conditions.
    pub(crate) fn status(self) -> (usize, u32) {
        match self {
            Self::X86 => (x86::FLAGS, 0x0700),
            Self::M68000 => (M68K_SR, 0xFF00),
            Self::Sh2 => (SH2_SR, 0x00F0),
        }
    }

    pub(crate) fn is_single_stepping(self, registers: &Registers) -> bool {
        match self {
            Self::X86 => registers[x86::FLAGS] & 0x0100 != 0,
            Self::M68000 => registers[M68K_SR] & 0x8000 != 0,
            Self::Sh2 => false,
        }
    }

    /// The address of the top of the stack.
    pub(crate) fn stack(self, registers: &Registers) -> u32 {
        if self == Self::X86 { linear(registers[x86::SS], registers[x86::SP]) } else { registers[SP] }
    }

    /// The address of the next instruction.
    pub(crate) fn code(self, registers: &Registers) -> u32 {
        match self {
            Self::X86 => linear(registers[x86::CS], registers[x86::IP]),
            Self::M68000 => registers[M68K_PC],
            Self::Sh2 => registers[SH2_PC],
        }
    }

    /// How much of the stack a return address takes.
    pub(crate) fn link_bytes(self, is_far: bool) -> u32 {
        match self {
            Self::X86 if !is_far => 2,
            Self::X86 | Self::M68000 => 4,
            Self::Sh2 => 0,
        }
    }

    fn long(self, core: &dyn Core, address: u32) -> u32 {
        let mut bytes = [0; 4];
        core.peek(address, &mut bytes);
        number(self.endian(), &bytes)
    }

    /// At a routine's entry, what [`Core::pc`] will be once it has returned.
    pub(crate) fn return_pc(self, core: &dyn Core, registers: &Registers, is_far: bool) -> u32 {
        match self {
            Self::X86 if !is_far => registers[x86::CS] << 16 | self.long(core, self.stack(registers)) & 0xFFFF,
            Self::X86 | Self::M68000 => self.long(core, self.stack(registers)),
            Self::Sh2 => registers[SH2_PR],
        }
    }

    pub(crate) fn return_to(self, control: &mut dyn Control, registers: &Registers, pc: u32, popped: u32) {
        if self == Self::X86 {
            control.set_register(x86::SP, registers[x86::SP].wrapping_add(popped));
            control.set_register(x86::CS, pc >> 16);
            control.set_register(x86::IP, pc);
        } else {
            control.set_register(SP, registers[SP].wrapping_add(popped));
            control.set_register(if self == Self::Sh2 { SH2_PC } else { M68K_PC }, pc);
        }
    }

    /// The top of the stack that interrupts use.
    pub(crate) fn system_stack(self, registers: &Registers) -> u32 {
        if self == Self::M68000 { registers[M68K_SSP] } else { self.stack(registers) }
    }

    /// Just after some interrupts have been taken, the PC and the system stack with which the program will go on.
    pub(crate) fn resumption(self, core: &dyn Core, interrupts: u32) -> (u32, u32) {
        let (frame_bytes, pc_offset) = match self {
            Self::X86 => (6, 0),
            Self::M68000 => (6, 2),
            Self::Sh2 => (8, 0),
        };
        let stack = self.system_stack(&registers_of(core)).wrapping_add(frame_bytes * interrupts);
        (self.long(core, stack.wrapping_sub(frame_bytes - pc_offset)), stack)
    }

    /// If the code starts with a call: whether it is far, and how many instructions come before the routine's first.
    pub(crate) fn call_in(self, code: [u8; 3]) -> Option<(bool, u8)> {
        match (self, code) {
            (Self::X86, [0xE8, ..]) => Some((false, 1)),
            (Self::X86, [0x9A, ..]) => Some((true, 1)),
            (Self::X86, [0xFF, form, _] | [0x26 | 0x2E | 0x36 | 0x3E, 0xFF, form]) => {
                matches!(form >> 3 & 7, 2 | 3).then_some((form & 8 != 0, 1))
            }
            // BSR and JSR.
            (Self::M68000, [0x61, ..] | [0x4E, 0x80..=0xBF, _]) => Some((false, 1)),
            // BSR, BSRF and JSR, each with its delay slot.
            (Self::Sh2, [0xB0..=0xBF, ..] | [0x00..=0x0F, 0x03, _] | [0x40..=0x4F, 0x0B, _]) => Some((false, 2)),
            _ => None,
        }
    }

    /// Whether the code starts with a slot of a 68000 program's jump table, which some calls bypass.
    pub(crate) fn is_table_slot(self, code: [u8; 3]) -> bool {
        self == Self::M68000 && code.starts_with(&[0x4E, 0xF9])
    }
}
