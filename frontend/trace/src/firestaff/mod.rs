//! The text traces of Firestaff's patched Mednafen: a line that names the trace, then rows of `key=value`.

mod rows;
mod table;

use std::path::Path;

use undercroft::{About, Error, Result};

pub(crate) use rows::Rows;
pub(crate) use table::Table;

use crate::logs::Lines;
use crate::record::{Body, Detail, Event, Header, Record, Value};
use crate::trace::{Facts, Format, Source};
use crate::{Kind, Selection};

pub(crate) const PREFIX: &str = "FIRESTAFF_NEXUS_";

/// The patches stop without a word after so many rows, unless they are told otherwise.
const ROW_LIMITS: [u64; 3] = [65_536, 100_000, 200_000];
/// How far a fetch PC may be from where we put it.
const PC_SLACK: u64 = 4;

/// Such as `VDP2_WRITE_TRACE_V1`, from a file's start.
pub(crate) fn name_in(head: &str) -> Option<&str> {
    head.split_whitespace().next()?.strip_prefix(PREFIX).filter(|name| name.contains("_TRACE_V"))
}

/// A trace's name without its version.
pub(crate) fn family(name: &str) -> String {
    name.rsplit_once("_V").map_or(name, |(family, _)| family).to_owned()
}

/// A trace of rows has its name as its producer.
fn header(name: &str) -> Header {
    let selection = Selection { what: vec![Kind::Rows], ..Selection::default() };
    Header { producer: name.into(), selection, ..Header::default() }
}

/// Whether a field's two values differ only in a way that is known to mean nothing.
pub(crate) fn excuses(rows: [&Event; 2], name: &str, values: [Option<&Value>; 2], one_is_ours: bool) -> bool {
    let (a, b) = match values {
        [Some(&Value::Number(a)), Some(&Value::Number(b))] => (a, b),
        // Later versions add fields.
        values => return values.contains(&None),
    };
    match name {
        "frame" => rows[0].name != "INPUT_TRACE",
        "pc" | "pc0" | "pc1" | "pc_id" | "pc_if" | "rpc" => a == 0 || b == 0 || a.abs_diff(b) <= PC_SLACK,
        // Mednafen's DMA, its CD block and its pipeline have read ahead.
        "source" | "source_value" | "source_lba" | "pid" | "pif" => one_is_ours,
        "value" => (a ^ b) & table::lanes(rows[0]) == 0,
        _ => false,
    }
}

pub(crate) struct Reader {
    lines: Lines,
    facts: Facts,
    frame: u64,
    rows: u64,
    /// How many fields the last row had, and how long its last one was.
    shape: Option<(usize, usize)>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        while lines.advance()? && lines.text().is_empty() {}
        let name = name_in(lines.text()).ok_or(Error::new("this is not one of Firestaff's traces"))?;
        let facts = Facts::new(Format::Firestaff, header(name), Detail::NONE);
        Ok(Self { lines, facts, frame: 0, rows: 0, shape: None })
    }

    fn fields(line: &str) -> Option<Vec<(String, Value)>> {
        let field = |word: &str| {
            let (key, text) = word.split_once('=').filter(|(_, text)| !text.is_empty())?;
            let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
            Some((key.to_owned(), number.map_or_else(|_| Value::Text(text.into()), Value::Number)))
        };
        line.split_ascii_whitespace().map(field).collect()
    }
}

impl Source for Reader {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.facts.flaw.is_none() && self.lines.advance()? {
            let line = self.lines.text();
            let Some(last) = line.split_ascii_whitespace().next_back() else { continue };
            let fields = Self::fields(line).unwrap_or_default();
            let shape = (fields.len(), last.len());
            let is_whole = self.lines.is_ended() || self.shape == Some(shape);
            match &fields[..] {
                [(key, Value::Number(frame))] if key == "frame" && is_whole => self.frame = *frame,
                [_, ..] if is_whole && self.shape.is_none_or(|(count, _)| count == fields.len()) => {
                    let event = Event { kind: Kind::Rows, name: family(&self.facts.header.producer), fields };
                    (self.shape, self.rows) = (Some(shape), self.rows + 1);
                    (record.number, record.frame) = (self.lines.number(), event.number("frame").unwrap_or(self.frame));
                    record.body = Body::Event(event);
                    return Ok(true);
                }
                _ => self.facts.flaw = Some(self.lines.flaw()),
            }
        }
        if ROW_LIMITS.contains(&self.rows) {
            self.facts.flaw.get_or_insert(format!("the trace stops at the patch's limit of {} rows", self.rows));
        }
        Ok(false)
    }
}

/// The table that a trace of Firestaff's is.
pub(crate) fn table_of(path: &Path) -> Result<&'static Table> {
    Table::called(&Reader::open(path).about_file(path)?.facts.header.producer).about_file(path)
}

/// One of our traces as the rows that a trace of Firestaff's would have. Their files do not state their filter, so it
/// is taken to run from the least address or block to the greatest.
pub(crate) fn like<'a>(theirs: &Path, ours: Box<dyn Source + 'a>) -> Result<Box<dyn Source + 'a>> {
    let (mut reader, mut record) = (Reader::open(theirs).about_file(theirs)?, Record::default());
    let (mut least, mut greatest) = (u64::MAX, 0);
    while reader.read(&mut record)? {
        if let Body::Event(row) = &record.body {
            (row.number("addr").or(row.number("lba")))
                .into_iter()
                .for_each(|address| (least, greatest) = (least.min(address), greatest.max(address)));
        }
    }
    let filter = if least > greatest { 0..=u64::MAX } else { least..=greatest };
    Ok(Box::new(Rows::new(ours, table_of(theirs)?, filter)?))
}
