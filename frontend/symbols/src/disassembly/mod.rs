//! Instructions as text, and what each does to the flow of control.
//!
//! A program counter is as an observer is given it: on the x86, CS in the high half and IP in the low.

mod m68k;
mod sh2;
mod x86;

use serde::Serialize;
use undercroft_machine::Architecture;

/// This many bytes hold any instruction.
pub const LONGEST_INSTRUCTION: usize = 16;

const MEGABYTE_MASK: u32 = 0xF_FFFF;
const M68000_ADDRESS_MASK: u32 = 0xFF_FFFF;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Instruction {
    pub text: String,
    #[serde(flatten)]
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Shape {
    pub length: u8,
    pub flow: Flow,
    /// The next instruction runs before this one takes effect.
    pub has_delay_slot: bool,
    /// Where a direct jump, branch or call goes, as a program counter.
    pub target: Option<u32>,
    /// The address of an operand that is given outright, or from the program counter.
    pub operand: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flow {
    Next,
    Jump,
    /// A jump on a condition.
    Branch,
    Call,
    Return,
    /// A software interrupt.
    Trap,
    ExceptionReturn,
}

impl Shape {
    fn plain(length: u8) -> Self {
        Self { length, flow: Flow::Next, has_delay_slot: false, target: None, operand: None }
    }
}

/// Bytes that are no instruction come out as data. Missing ones count as zero.
pub fn disassemble(architecture: Architecture, pc: u32, bytes: &[u8]) -> Instruction {
    let mut text = String::new();
    let shape = decode(architecture, pc, bytes, Some(&mut text));
    Instruction { text, shape }
}

/// [`disassemble`] without the cost of the text.
pub fn shape(architecture: Architecture, pc: u32, bytes: &[u8]) -> Shape {
    decode(architecture, pc, bytes, None)
}

fn decode(architecture: Architecture, pc: u32, bytes: &[u8], text: Option<&mut String>) -> Shape {
    let (mut padded, length) = ([0; LONGEST_INSTRUCTION], bytes.len().min(LONGEST_INSTRUCTION));
    padded[..length].copy_from_slice(&bytes[..length]);
    match architecture {
        Architecture::I8086 => x86::decode_8086(pc, padded, text),
        Architecture::I80286 => x86::decode(pc, &padded, text),
        Architecture::M68000 => m68k::decode(pc, &padded, text),
        Architecture::Sh2 => sh2::decode(pc, u16::from_be_bytes([padded[0], padded[1]]), text),
    }
}

/// The address that a program counter stands for.
pub fn linear(architecture: Architecture, pc: u32) -> u32 {
    match architecture {
        Architecture::I8086 | Architecture::I80286 => ((pc >> 16 << 4) + (pc & 0xFFFF)) & MEGABYTE_MASK,
        Architecture::M68000 => pc & M68000_ADDRESS_MASK,
        Architecture::Sh2 => pc,
    }
}

/// The program counter that many bytes on.
pub fn advance(architecture: Architecture, pc: u32, bytes: u32) -> u32 {
    match architecture {
        Architecture::I8086 | Architecture::I80286 => x86::in_segment_of(pc, pc.wrapping_add(bytes) as u16),
        Architecture::M68000 | Architecture::Sh2 => pc.wrapping_add(bytes),
    }
}

/// As each processor's own debuggers write it.
pub fn pc_text(architecture: Architecture, pc: u32) -> String {
    match architecture {
        Architecture::I8086 | Architecture::I80286 => format!("{:04X}:{:04X}", pc >> 16, pc & 0xFFFF),
        Architecture::M68000 | Architecture::Sh2 => format!("{pc:08X}"),
    }
}
