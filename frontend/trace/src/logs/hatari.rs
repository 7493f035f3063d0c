//! Hatari's `--trace cpu_disasm`, with or without `cpu_regs` and the prefix that gives the cycle.
//!
//! `cpu_regs` puts a block before each instruction's line. The block shows the instruction too, and ends with
//! `Next PC:`.

use super::{Dialect, Line, hex};
use crate::Isa;
use crate::isa::{Registers, m68k};
use crate::record::{Detail, Instruction, Record};

const LONGEST_INSTRUCTION_WORDS: usize = 5;

#[derive(Default)]
pub struct Hatari {
    /// Of the instruction to come.
    registers: Option<Registers>,
    in_block: bool,
    has_registers: bool,
    has_cycles: bool,
}

impl Hatari {
    /// `D0 00000000   D1 00000000 ...`
    fn register_row(&mut self, line: &str) -> Option<()> {
        let registers = self.registers.get_or_insert_default();
        let mut words = line.split_ascii_whitespace();
        while let Some(name) = words.next() {
            let index = if name == "ISP" { Some(m68k::SSP) } else { Self::ISA.register_index(name) };
            let value = hex(words.next()?, 8)?;
            index.into_iter().for_each(|index| registers[index] = value);
        }
        (self.in_block, self.has_registers) = (true, true);
        Some(())
    }

    /// `T=00 S=1 M=0 X=0 N=0 Z=0 V=0 C=0 IMASK=7 STP=0`, where later releases write `IM`.
    fn status_row(&mut self, line: &str) -> Option<()> {
        let (status, fields) = (&mut self.registers.as_mut()?[m68k::SR], Self::ISA.flags().1);
        for (name, value) in line.split_ascii_whitespace().filter_map(|word| word.split_once('=')) {
            let name = if name == "IM" { "imask" } else { name };
            if let Some((_, mask)) = fields.iter().find(|field| field.0.eq_ignore_ascii_case(name)) {
                *status |= hex(value.get(..1)?, 1)? << mask.trailing_zeros() & mask;
            }
        }
        Some(())
    }

    /// `00001106 51c8 fffc       dbf.w d0,#$fffc`
    fn instruction(line: &str, record: &mut Record, instruction: &mut Instruction) -> Option<()> {
        let (address, rest) = line.trim_start_matches('$').split_once(' ')?;
        record.pc = hex(address.trim_end_matches(':'), 8)?;
        let mut rest = rest.trim_start_matches([' ', ':']);
        for _ in 0..LONGEST_INSTRUCTION_WORDS {
            let Some((word, after)) = rest.split_once(' ').and_then(|(word, after)| Some((hex(word, 4)?, after)))
            else {
                break;
            };
            (word as u16).to_be_bytes().into_iter().for_each(|byte| instruction.push_code(byte));
            rest = after;
        }
        record.text.push_str(rest.trim_ascii());
        let has_mnemonic = record.text.starts_with(|letter: char| letter.is_ascii_alphabetic());
        (instruction.code_length > 0 && has_mnemonic).then_some(())
    }

    /// `  4004 448@  7 4004 : ...`, of which the last number counts from power-on.
    fn timed(&mut self, line: &str, record: &mut Record, instruction: &mut Instruction) -> Option<()> {
        let (times, rest) = line.split_once(" : ")?;
        record.cycle = times.rsplit(' ').next()?.parse().ok()?;
        self.has_cycles = true;
        Self::instruction(rest, record, instruction)
    }
}

impl Dialect for Hatari {
    const ISA: Isa = Isa::M68000;
    const NEEDS_LINE_END: bool = true;

    fn parse(&mut self, line: &str, record: &mut Record, instruction: &mut Instruction) -> Line {
        let part = |parsed: Option<()>| parsed.map_or(Line::Malformed, |()| Line::Other);
        if let Some(timed) = line.strip_prefix("cpu video_cyc=") {
            if self.timed(timed, record, instruction).is_none() {
                return Line::Malformed;
            }
        } else if ["D0 ", "D4 ", "A0 ", "A4 ", "USP "].iter().any(|start| line.starts_with(start)) {
            return part(self.register_row(line));
        } else if self.in_block {
            self.in_block = !line.starts_with("Next PC:");
            return if line.starts_with("T=") || line.starts_with("SR=") {
                part(self.status_row(line))
            } else {
                Line::Other
            };
        } else if line.contains(" repeats of: ") {
            return Line::Lossy("Hatari has folded repeated lines; log again with --msg-repeat");
        } else if self.has_cycles || Self::instruction(line, record, instruction).is_none() {
            return Line::Other;
        }
        self.in_block = false;
        if let Some(registers) = self.registers.take() {
            (instruction.registers, instruction.has_registers) = (registers, true);
        }
        Line::Instruction
    }

    fn detail(&self) -> Detail {
        Detail { cycles: self.has_cycles, ..if self.has_registers { Detail::FULL } else { Detail::NONE } }
    }
}
