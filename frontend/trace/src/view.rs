//! A trace as text, CSV, JSON Lines, or one of Firestaff's traces.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Map, json};
use undercroft::{Error, Result, printable};

use crate::firestaff::{self, Rows, Table};
use crate::record::{Body, Cpu, Instruction, Record, Value};
use crate::trace::{Facts, Position, Source};
use crate::{Format, Isa, Kind, Trace};

/// Of a block, in text.
const SHOWN_BYTES: usize = 32;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct ViewOptions {
    /// text, csv, jsonl, or one of Firestaff's traces, such as VDP2_WRITE_TRACE_V1 [default: by the ending of -o, or text]
    #[arg(long, value_name = "NAME")]
    pub format: Option<String>,
    /// When showing a trace, begin at this record or line
    #[arg(long, value_name = "N", conflicts_with = "from_frame")]
    pub from_record: Option<u64>,
    /// When showing a trace, begin once this many frames have ended
    #[arg(long, value_name = "N")]
    pub from_frame: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Style {
    Text,
    Csv,
    JsonLines,
    Firestaff(&'static Table),
}

impl ViewOptions {
    pub fn start(&self) -> Option<Position> {
        self.from_record.map(Position::Record).or(self.from_frame.map(Position::Frame))
    }

    /// Unless neither the options nor the output's name ask for one.
    pub fn style(&self, output: Option<&Path>) -> Result<Option<Style>> {
        let ending = output.and_then(Path::extension).map(|ending| ending.to_string_lossy());
        Ok(match self.format.as_deref().or(ending.as_deref()).unwrap_or_default().to_lowercase().as_str() {
            "text" | "txt" => Some(Style::Text),
            "csv" => Some(Style::Csv),
            "jsonl" => Some(Style::JsonLines),
            _ => self.format.as_deref().map(Table::called).transpose()?.map(Style::Firestaff),
        })
    }
}

/// Writes up to `limit` records of these kinds, or with none named, of all. Gives the trace's flaw, if it came to one.
pub fn show(
    mut trace: Trace,
    style: Option<Style>,
    start: Option<Position>,
    kinds: &[Kind],
    limit: Option<u64>,
    mut out: impl Write,
) -> Result<Option<String>> {
    start.map_or(Ok(()), |position| trace.seek(position))?;
    if !kinds.is_empty() {
        trace.keep(kinds);
    }
    write(Box::new(trace), style.unwrap_or(Style::Text), limit.unwrap_or(u64::MAX), &mut out)
}

pub(crate) fn write(
    mut source: Box<dyn Source + '_>,
    style: Style,
    limit: u64,
    out: &mut dyn Write,
) -> Result<Option<String>> {
    let flaw = match style {
        Style::Text => {
            each(&mut *source, limit, |source, record| writeln!(out, "{}", printable(&text(record, source.facts()))))
        }
        Style::JsonLines => {
            each(&mut *source, limit, |source, record| writeln!(out, "{}", json(record, source.facts())))
        }
        Style::Csv => {
            let registers = register_columns(source.facts());
            let mut table = csv::Writer::from_writer(&mut *out);
            let mut heading = Some(CSV_COLUMNS.iter().chain(&registers));
            let flaw = each(&mut *source, limit, |source, record| {
                heading.take().map_or(Ok(()), |heading| table.write_record(heading)).map_err(unwrap_io)?;
                table.write_record(csv_row(record, source.facts(), &registers)).map_err(unwrap_io)
            })?;
            heading.map_or(Ok(()), |heading| table.write_record(heading)).map_err(Error::new)?;
            is_heard(table.flush()).map(|_| flaw)
        }
        Style::Firestaff(table) => {
            let mut rows = Rows::new(source, table, 0..=u64::MAX)?;
            is_heard(writeln!(out, "{}{}", firestaff::PREFIX, table.name))?;
            let mut marked = None;
            each(&mut rows, limit, |rows, record| {
                if table.marks_frames() && marked < Some(record.frame) {
                    marked = Some(record.frame);
                    writeln!(out, "frame={}", record.frame)?;
                }
                if let Body::Event(row) = &record.body { writeln!(out, "{}", rows.line(row)) } else { Ok(()) }
            })
        }
    }?;
    is_heard(out.flush()).map(|_| flaw)
}

fn unwrap_io(error: csv::Error) -> io::Error {
    if let csv::ErrorKind::Io(cause) = error.kind() { io::Error::new(cause.kind(), error) } else { error.into() }
}

/// A reader that has gone, as `head` does, is no error.
fn is_heard(written: io::Result<()>) -> Result<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).map_err(|error| Error::new(format!("the output cannot be written: {error}"))),
    }
}

fn each<S: Source + ?Sized>(
    source: &mut S,
    limit: u64,
    mut put: impl FnMut(&S, &Record) -> io::Result<()>,
) -> Result<Option<String>> {
    let mut record = Record::default();
    for _ in 0..limit {
        if !source.read(&mut record)? {
            return Ok(source.facts().flaw.clone());
        }
        if !is_heard(put(source, &record))? {
            break;
        }
    }
    Ok(None)
}

fn cpu_of<'a>(record: &Record, facts: &'a Facts) -> Option<&'a Cpu> {
    facts.header.cpus.get(usize::from(record.cpu))
}

/// What happened, without its numbers.
fn name(record: &Record, facts: &Facts) -> String {
    match (&record.body, cpu_of(record, facts)) {
        (Body::Instruction(instruction), Some(cpu)) if facts.format == Format::Undercroft => {
            undercroft_symbols::disassemble(cpu.isa.architecture(), record.pc, instruction.code()).text
        }
        (Body::Instruction(_), _) => record.text.clone(),
        (Body::Access(access), _) => {
            [["read", "write"], ["in", "out"]][usize::from(access.is_port)][usize::from(access.is_write)].into()
        }
        (Body::Event(event), _) => event.name.clone(),
    }
}

/// Each register that the trace gives, with its digits and value.
fn registers<'a>(record: &'a Record, facts: &'a Facts) -> impl Iterator<Item = (&'static str, usize, u32)> + 'a {
    let known = record.instruction().filter(|instruction| instruction.has_registers).zip(cpu_of(record, facts));
    let each = |(instruction, cpu): (&'a Instruction, &'a Cpu)| {
        cpu.isa.registers().map(|(index, name)| (name, cpu.isa.digits(index), instruction.registers[index]))
    };
    known.into_iter().flat_map(each)
}

/// The numbers of an access or an event.
fn fields(record: &Record) -> Vec<(&str, Value)> {
    match &record.body {
        Body::Instruction(_) => Vec::new(),
        Body::Access(access) => {
            let fields = [("address", access.address), ("size", access.size.into()), ("value", access.value)];
            fields.map(|(name, number)| (name, Value::Number(number.into()))).into()
        }
        Body::Event(event) => event.fields.iter().map(|(name, value)| (name.as_str(), value.clone())).collect(),
    }
}

pub(crate) fn text(record: &Record, facts: &Facts) -> String {
    let mut words = vec![format!("{:>8}", record.number)];
    words.extend((facts.format == Format::Undercroft).then(|| format!("f{}", record.frame)));
    words.extend(facts.detail.cycles.then(|| format!("c{}", record.cycle)));
    if let Some(cpu) = cpu_of(record, facts) {
        words.extend((facts.header.cpus.len() > 1).then(|| format!("{:6}", cpu.name)));
        words.push(cpu.isa.pc_text(record.pc));
    }
    words.push(match &record.body {
        Body::Instruction(_) => format!(" {:30}", name(record, facts)),
        Body::Access(_) => format!("   {}", name(record, facts)),
        Body::Event(event) => format!("   {}: {}", event.kind, event.name.escape_debug()),
    });
    words.extend(registers(record, facts).map(|(name, digits, value)| format!("{name}={value:0digits$X}")));
    words.extend(fields(record).into_iter().map(|(name, value)| match value {
        Value::Bytes(bytes) if bytes.len() > SHOWN_BYTES => {
            format!("{name}={}...", Value::Bytes(bytes[..SHOWN_BYTES].into()))
        }
        value => format!("{name}={value}"),
    }));
    words.extend(facts.symbol(record).map(|symbol| format!("; {}", symbol.escape_debug())));
    words.join(" ").trim_end().to_owned()
}

fn json(record: &Record, facts: &Facts) -> serde_json::Value {
    let cpu = cpu_of(record, facts);
    let is_ours = facts.format == Format::Undercroft;
    let value = |value: Value| match value {
        Value::Number(number) => json!(number),
        Value::Text(text) => json!(text),
        bytes => json!(bytes.to_string()),
    };
    let fields = fields(record).into_iter().map(|(name, field)| (name.to_owned(), value(field)));
    let registers = registers(record, facts).map(|(name, _, value)| (name.to_owned(), json!(value)));
    let code = record
        .instruction()
        .zip(cpu)
        .map(|(instruction, cpu)| value(Value::Bytes(instruction.own_code(cpu.isa).into())));
    json!({
        "record": record.number,
        "frame": is_ours.then_some(record.frame),
        "cycle": facts.detail.cycles.then_some(record.cycle),
        "cpu": cpu.map(|cpu| &cpu.name),
        "instructions": is_ours.then_some(record.count),
        "kind": record.kind(),
        "pc": cpu.map(|cpu| cpu.isa.pc_text(record.pc)),
        "symbol": facts.symbol(record),
        "name": name(record, facts),
        "code": code,
        "fields": fields.chain(registers).collect::<Map<_, _>>(),
    })
}

const CSV_COLUMNS: [&str; 13] = [
    "record",
    "frame",
    "cycle",
    "cpu",
    "instructions",
    "kind",
    "pc",
    "symbol",
    "name",
    "address",
    "size",
    "value",
    "fields",
];
const CSV_FIELDS: [&str; 3] = ["address", "size", "value"];

fn register_columns(facts: &Facts) -> Vec<&'static str> {
    let mut seen = BTreeSet::new();
    let names = facts.header.cpus.iter().flat_map(|cpu| cpu.isa.registers()).map(|(_, name)| name);
    names.filter(|&name| seen.insert(name)).collect()
}

/// So that a spreadsheet does not take it for a formula.
fn as_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

fn csv_row(record: &Record, facts: &Facts, columns: &[&str]) -> Vec<String> {
    let (cpu, fields) = (cpu_of(record, facts), fields(record));
    let number = |number: u64, is_known: bool| if is_known { number.to_string() } else { String::new() };
    let is_ours = facts.format == Format::Undercroft;
    // A spreadsheet would take SEG:OFF for a time.
    let pc = cpu.map(|cpu| if cpu.isa == Isa::X86 { cpu.isa.linear(record.pc) } else { record.pc });
    let mut row = vec![
        record.number.to_string(),
        number(record.frame, is_ours),
        number(record.cycle, facts.detail.cycles),
        cpu.map(|cpu| as_text(&cpu.name)).unwrap_or_default(),
        number(record.count, is_ours),
        record.kind().to_string(),
        pc.map(|pc| format!("{pc:#X}")).unwrap_or_default(),
        as_text(&facts.symbol(record).unwrap_or_default()),
        as_text(&name(record, facts)),
    ];
    let field = |wanted| fields.iter().find(|field| field.0 == wanted).map(|field| field.1.to_string());
    row.extend(CSV_FIELDS.map(|name| field(name).unwrap_or_default()));
    let others = fields.iter().filter(|field| !CSV_FIELDS.contains(&field.0));
    row.push(as_text(&others.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")));
    let known: Vec<_> = registers(record, facts).collect();
    let register = |column: &&str| known.iter().find(|known| known.0 == *column).map(|known| format!("{:#X}", known.2));
    row.extend(columns.iter().map(|column| register(column).unwrap_or_default()));
    row
}
