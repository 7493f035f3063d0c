//! Other emulators' instruction logs. Each gives the state before the instruction, as ours does.

mod dosbox;
mod hatari;
mod lines;
mod mednafen;

use std::path::Path;

use undercroft::Result;

pub(crate) use lines::Lines;

use crate::record::{Body, Cpu, Detail, Header, Instruction, Record};
use crate::trace::{Facts, Format, Source};
use crate::{Isa, Kind, Selection};

/// What a line turns out to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Instruction,
    /// Part of a record, a heading or a remark.
    Other,
    /// It starts as a record does, and is not one.
    Malformed,
    /// The emulator has left records out here, for this reason.
    Lossy(&'static str),
}

trait Dialect: Default + 'static {
    const ISA: Isa;

    /// Whether a line that is cut short can pass for a whole one.
    const NEEDS_LINE_END: bool;

    /// Fills in `record` and `instruction` if the line completes an instruction.
    fn parse(&mut self, line: &str, record: &mut Record, instruction: &mut Instruction) -> Line;

    /// What the lines so far have given.
    fn detail(&self) -> Detail;

    /// From a log's start, if that is of this dialect.
    fn survey(head: &str) -> Option<Detail> {
        let mut dialect = Self::default();
        let mut parse = |line: &str| dialect.parse(line.trim(), &mut Record::default(), &mut Instruction::default());
        let instructions = head.lines().filter(|line| parse(line) == Line::Instruction).count();
        (instructions > 0).then(|| dialect.detail())
    }
}

pub(crate) fn detect(head: &str) -> Option<Format> {
    let found = |format, detail: Option<Detail>| detail.map(|_| format);
    found(Format::DosBox, dosbox::DosBox::survey(head))
        .or_else(|| found(Format::Mednafen, mednafen::Mednafen::survey(head)))
        .or_else(|| found(Format::Hatari, hatari::Hatari::survey(head)))
}

pub(crate) fn open(path: &Path, format: Format, head: &str) -> Result<Box<dyn Source>> {
    match format {
        Format::DosBox => Log::<dosbox::DosBox>::open(path, format, head),
        Format::Hatari => Log::<hatari::Hatari>::open(path, format, head),
        _ => Log::<mednafen::Mednafen>::open(path, format, head),
    }
}

struct Log<D> {
    lines: Lines,
    dialect: D,
    facts: Facts,
    count: u64,
}

impl<D: Dialect> Log<D> {
    fn open(path: &Path, format: Format, head: &str) -> Result<Box<dyn Source>> {
        let header = Header {
            cpus: vec![Cpu { name: D::ISA.to_string(), isa: D::ISA, origin: 0 }],
            selection: Selection { what: vec![Kind::Instructions], ..Selection::default() },
            ..Header::default()
        };
        let facts = Facts::new(format, header, D::survey(head).unwrap_or(Detail::NONE));
        Ok(Box::new(Self { lines: Lines::open(path)?, dialect: D::default(), facts, count: 0 }))
    }
}

impl<D: Dialect> Source for Log<D> {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.facts.flaw.is_none() && self.lines.advance()? {
            let mut instruction = Instruction::default();
            record.text.clear();
            let line = self.dialect.parse(self.lines.text(), record, &mut instruction);
            let is_cut = !self.lines.is_ended() && (D::NEEDS_LINE_END || line != Line::Instruction);
            self.facts.flaw = match line {
                _ if is_cut && !self.lines.text().is_empty() => Some(self.lines.flaw()),
                Line::Malformed => Some(self.lines.flaw()),
                Line::Lossy(reason) => Some(format!("line {}: {reason}", self.lines.number())),
                Line::Other => None,
                Line::Instruction => {
                    (record.number, record.count) = (self.lines.number(), self.count);
                    record.body = Body::Instruction(instruction);
                    self.count += 1;
                    return Ok(true);
                }
            };
        }
        Ok(false)
    }
}

/// Hexadecimal of exactly so many digits, at most eight.
#[inline]
fn hex(text: &str, digits: usize) -> Option<u32> {
    let add = |number: u32, digit: &u8| Some(number << 4 | char::from(*digit).to_digit(16)?);
    text.as_bytes().iter().try_fold(0, add).filter(|_| text.len() == digits)
}
