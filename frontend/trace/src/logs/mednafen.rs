//! The trace log of Mednafen's debugger, for one of the Saturn's SH-2s: an address, disassembly, and `NAME=HEX` pairs.

use super::{Dialect, Line, hex};
use crate::Isa;
use crate::record::{Detail, Instruction, Record};

/// The last of a line's pairs.
const LAST: &str = "RSTCSRM=";

#[derive(Default)]
pub struct Mednafen {
    has_begun: bool,
}

impl Mednafen {
    fn rest(rest: &str, record: &mut Record, instruction: &mut Instruction) -> Option<()> {
        let (text, pairs) = rest.split_at(rest.find(" PC=")?);
        record.text.push_str(text.trim_ascii());
        hex(pairs.rsplit(' ').next()?.strip_prefix(LAST)?, 2)?;
        let mut found = 0;
        for (name, value) in pairs.split_ascii_whitespace().filter_map(|pair| pair.split_once('=')) {
            if let Some(index) = Self::ISA.register_index(name) {
                instruction.registers[index] = hex(value, 8)?;
                found += 1;
            }
        }
        instruction.has_registers = true;
        (found == Self::ISA.registers().count()).then_some(())
    }
}

impl Dialect for Mednafen {
    const ISA: Isa = Isa::Sh2;
    const NEEDS_LINE_END: bool = false;

    fn parse(&mut self, line: &str, record: &mut Record, instruction: &mut Instruction) -> Line {
        if self.has_begun && line.starts_with("Tracing began:") {
            return Line::Lossy("Mednafen has appended another run; keep one run in the file");
        }
        let Some((pc, rest)) = line.split_once(": ").and_then(|(pc, rest)| Some((hex(pc, 8)?, rest))) else {
            return Line::Other;
        };
        (record.pc, self.has_begun) = (pc, true);
        Self::rest(rest, record, instruction).map_or(Line::Malformed, |()| Line::Instruction)
    }

    fn detail(&self) -> Detail {
        Detail { cycles: false, ..Detail::FULL }
    }
}
