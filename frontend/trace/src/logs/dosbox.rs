//! The logs of DOSBox's debugger: `LOGS`, `LOG`, `LOGL`, and its successors' `LOGC`.
//!
//! A line has `CS:IP`, disassembly, in `LOGL` the opcode's bytes, and then registers and flags as `NAME:HEX`. The
//! arithmetic bits of `FLG:` are stale, so only the direction flag is taken from there.

use super::{Dialect, Line, hex};
use crate::Isa;
use crate::isa::x86::{self, AF, CF, DF, IF, OF, PF, SF, TF, ZF};
use crate::record::{Detail, Instruction, Record};

const DISASSEMBLY_COLUMNS: usize = 30;
/// Where `LOGL` has the opcode, from the disassembly's start.
const CODE_COLUMN: usize = 56;

/// Each register's label and index, in the order of a line.
const GENERAL: [(&str, usize); 8] =
    [("EAX:", 0), ("EBX:", 3), ("ECX:", 1), ("EDX:", 2), ("ESI:", 6), ("EDI:", 7), ("EBP:", 5), ("ESP:", 4)];
const DATA_SEGMENTS: [(&str, usize); 2] = [("DS:", 11), ("ES:", 8)];

const SHORT_FLAGS: [(&str, u32); 5] = [("C", CF), ("Z", ZF), ("S", SF), ("O", OF), ("I", IF)];
const LONG_FLAGS: [(&str, u32); 7] =
    [("CF:", CF), ("ZF:", ZF), ("SF:", SF), ("OF:", OF), ("AF:", AF), ("PF:", PF), ("IF:", IF)];

#[derive(Default)]
pub struct DosBox {
    /// The flags that the first line gave, which tell the four logs apart.
    flags: Option<u32>,
}

struct Fields<'a>(&'a str);

impl Fields<'_> {
    #[inline]
    fn take(&mut self, label: &str, digits: usize) -> Option<u32> {
        let (value, rest) = self.0.trim_ascii_start().strip_prefix(label)?.split_at_checked(digits)?;
        self.0 = rest;
        hex(value, digits)
    }
}

impl DosBox {
    /// Gives the flags that the line has.
    fn registers(mut fields: Fields, instruction: &mut Instruction) -> Option<u32> {
        let registers = &mut instruction.registers;
        for (label, index) in GENERAL {
            registers[index] = fields.take(label, 8)?;
        }
        for (label, index) in DATA_SEGMENTS {
            registers[index] = fields.take(label, 4)?;
        }
        let is_long = fields.take("FS:", 4).and(fields.take("GS:", 4)).is_some();
        registers[x86::SS] = fields.take("SS:", 4)?;
        let mut known = 0;
        for &(label, flag) in if is_long { &LONG_FLAGS[..] } else { &SHORT_FLAGS } {
            registers[x86::FLAGS] |= flag * fields.take(label, 1)?.min(1);
            known |= flag;
        }
        if !fields.0.is_empty() {
            registers[x86::FLAGS] |= TF * fields.take("TF:", 1)?.min(1);
            fields.take("VM:", 1)?;
            registers[x86::FLAGS] |= DF & fields.take("FLG:", 8)?;
            fields.take("CR0:", 8)?;
            known |= TF | DF;
        }
        instruction.has_registers = true;
        Some(known)
    }

    fn rest(rest: &str, record: &mut Record, instruction: &mut Instruction) -> Option<u32> {
        if rest.is_empty() {
            return Some(0);
        }
        let (before, fields) = rest.trim_ascii_start().split_at(rest.trim_ascii_start().find("EAX:")?);
        record.text.push_str(before.get(..DISASSEMBLY_COLUMNS).unwrap_or(before).trim_ascii_end());
        for byte in before.get(CODE_COLUMN..).unwrap_or_default().split_ascii_whitespace() {
            instruction.push_code(hex(byte, 2)? as u8);
        }
        Self::registers(Fields(fields), instruction)
    }
}

impl Dialect for DosBox {
    const ISA: Isa = Isa::X86;
    const NEEDS_LINE_END: bool = false;

    fn parse(&mut self, line: &str, record: &mut Record, instruction: &mut Instruction) -> Line {
        let (address, rest) = line.split_once(' ').unwrap_or((line, ""));
        let Some((segment, offset)) = address.split_once(':').and_then(|(cs, ip)| Some((hex(cs, 4)?, ip))) else {
            return Line::Other;
        };
        let offset = hex(offset, 8).or(hex(offset, 4));
        let Some((offset, flags)) = offset.zip(Self::rest(rest, record, instruction)) else { return Line::Malformed };
        record.pc = segment << 16 | offset & 0xFFFF;
        instruction.registers[x86::CS] = segment;
        if *self.flags.get_or_insert(flags) == flags { Line::Instruction } else { Line::Malformed }
    }

    fn detail(&self) -> Detail {
        let mut detail = Detail::NONE;
        if let Some(flags) = self.flags.filter(|&flags| flags != 0) {
            detail.registers[..x86::FLAGS].fill(u32::MAX);
            detail.registers[x86::FLAGS] = flags;
        }
        detail
    }
}
