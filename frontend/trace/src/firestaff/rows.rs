//! One of our Saturn traces, as the rows of one of Firestaff's.
//!
//! Mednafen logs cycles of a bus. The video and sound chips hang on one of 16 bits, so a long word is two rows, and a
//! block that DMA moves is a row for each word. Its PCs are the fetch stage's, a word past the next instruction.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use undercroft::{Result, refuse};

use super::{PREFIX, family, header};
use crate::isa::Registers;
use crate::record::{Body, Event, Record, Value};
use crate::trace::{Facts, Source};
use crate::{Header, Isa, Kind};

const LOW_RAM: Range<u32> = 0x0020_0000..0x0030_0000;
const HIGH_RAM: Range<u32> = 0x0600_0000..0x0800_0000;
const SOUND: Range<u32> = 0x05A0_0000..0x05C0_0000;
const SCSP_REGISTERS: Range<u32> = 0x05B0_0000..0x05B0_2000;
const VDP1_VRAM: Range<u32> = 0x05C0_0000..0x05C8_0000;
const VDP2: Range<u32> = 0x05E0_0000..0x05FC_0000;
/// From VDP2's start.
const COLOUR_RAM: u32 = 0x10_0000;
const VDP2_REGISTERS: u32 = 0x18_0000;
/// Where DMA reads a disc's bytes.
const CD_DATA_PORT: u32 = 0x0581_8000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Master {
    Sh2,
    Sound,
    Dma,
}

pub struct Table {
    pub name: &'static str,
    /// Each `key`, or if it is hexadecimal `key:digits`. `r` stands for R0 to R15.
    fields: &'static str,
    kind: Kind,
    masters: &'static [Master],
    places: &'static [Range<u32>],
    /// What a row's address counts from.
    origin: u32,
    bus_bytes: u8,
}

const VDP1_WRITES: Table = Table {
    name: "VDP1_VRAM_WRITE_TRACE_V1",
    fields: "addr:5 size value:4 pc0:8 pc1:8",
    kind: Kind::Writes,
    masters: &[Master::Sh2, Master::Dma],
    places: &[VDP1_VRAM],
    origin: VDP1_VRAM.start,
    bus_bytes: 2,
};
const VDP2_WRITES: Table = Table {
    name: "VDP2_WRITE_TRACE_V1",
    fields: "area addr:6 size value:4 pc0:8 pc1:8",
    places: &[VDP2],
    origin: VDP2.start,
    ..VDP1_WRITES
};
const RAM_WRITES: Table = Table {
    name: "SH2_RAM_WRITE_TRACE_V1",
    fields: "addr:8 size value:8 pc0:8 pc1:8",
    kind: Kind::Writes,
    masters: &[Master::Sh2],
    places: &[LOW_RAM, HIGH_RAM],
    origin: 0,
    bus_bytes: 4,
};
const SCSP_WRITES: Table = Table {
    name: "SCSP_WRITE_TRACE_V1",
    fields: "addr:6 size value:8 pc:8",
    masters: &[Master::Sound],
    places: &[SCSP_REGISTERS],
    origin: SOUND.start,
    ..VDP1_WRITES
};

static TABLES: [Table; 11] = [
    VDP1_WRITES,
    Table { name: "VDP1_VRAM_WRITE_TRACE_V2", ..VDP1_WRITES },
    VDP2_WRITES,
    Table { name: "VDP2_WRITER_REGISTER_TRACE_V1", fields: "addr:6 pc:8 r", masters: &[Master::Sh2], ..VDP2_WRITES },
    RAM_WRITES,
    Table {
        name: "SH2_RAM_DMA_WRITE_TRACE_V1",
        fields: "addr:8 size value:8 source:8 read_bus pc0:8 pc1:8",
        masters: &[Master::Dma],
        ..RAM_WRITES
    },
    Table {
        name: "SH2_RAM_READ_TRACE_V2",
        fields: "frame addr:8 size value:8 pc0:8 pc1:8 cpu r",
        kind: Kind::Reads,
        ..RAM_WRITES
    },
    SCSP_WRITES,
    Table { name: "SCSP_READ_TRACE_V1", kind: Kind::Reads, ..SCSP_WRITES },
    Table {
        name: "MAIN_SCSP_WRITE_TRACE_V1",
        fields: RAM_WRITES.fields,
        places: &[SOUND],
        origin: SOUND.start,
        ..VDP1_WRITES
    },
    Table { name: "CD_READ_TRACE_V1", fields: "lba", kind: Kind::Disk, places: &[], ..RAM_WRITES },
];

/// Whether a trace gives the whole 32-bit bus, on which a byte or word lies where its address puts it.
fn is_unshifted(name: &str) -> bool {
    name.starts_with("SH2_RAM_WRITE") || name.starts_with("SH2_RAM_DMA_WRITE")
}

fn lane_shift(name: &str, address: u64, size: u64) -> u64 {
    if is_unshifted(name) { 8 * 4_u64.saturating_sub((address % 4).saturating_add(size)) } else { 0 }
}

/// The bits of a row's value that the access carries. The others are whatever the bus held.
pub(super) fn lanes(row: &Event) -> u64 {
    match row.number("addr").zip(row.number("size")) {
        Some((address, size @ 1..4)) => ((1 << (8 * size)) - 1) << lane_shift(&row.name, address, size),
        _ => u64::MAX,
    }
}

impl Table {
    /// With or without the prefix and the version, in either case, and with `-` for `_`.
    pub fn called(name: &str) -> Result<&'static Self> {
        let wanted = name.to_uppercase().replace('-', "_");
        let wanted = wanted.trim_start_matches(PREFIX);
        let is_called = |table: &&Self| [wanted, &format!("{wanted}_TRACE")].contains(&&*family(table.name));
        match TABLES.iter().find(|table| table.name == wanted).or(TABLES.iter().rfind(is_called)) {
            Some(table) => Ok(table),
            None => {
                let names: Vec<_> = TABLES.iter().map(|table| table.name).collect();
                refuse!("Undercroft cannot make a {name}; of Firestaff's traces it makes {}", names.join(", "))
            }
        }
    }

    /// What a trace must hold.
    pub fn kinds(&self) -> Vec<Kind> {
        [self.kind].into_iter().chain(self.fields.ends_with(" r").then_some(Kind::Instructions)).collect()
    }

    pub fn check(&self, header: &Header) -> Result<()> {
        let (held, needed) = (header.selection.kinds(), self.kinds());
        if header.cpus.first().is_none_or(|cpu| cpu.isa != Isa::Sh2) || !needed.iter().all(|kind| held.contains(kind)) {
            let needed: Vec<_> = needed.iter().map(Kind::to_string).collect();
            refuse!("a {} is made from a trace of the Saturn with --what {}", self.name, needed.join(","));
        }
        Ok(())
    }

    pub fn marks_frames(&self) -> bool {
        self.name == "VDP1_VRAM_WRITE_TRACE_V2"
    }

    /// Each field's key, and its digits if it is hexadecimal.
    fn columns(&self) -> Vec<(String, Option<usize>)> {
        let column = |field: &str| match field.split_once(':') {
            Some((key, digits)) => vec![(key.to_owned(), digits.parse().ok())],
            None if field == "r" => (0..16).map(|number| (format!("r{number}"), Some(8))).collect(),
            None => vec![(field.to_owned(), None)],
        };
        self.fields.split(' ').flat_map(column).collect()
    }
}

/// One use of a bus.
#[derive(Clone, Copy)]
struct Cycle {
    master: Master,
    address: u32,
    source: u32,
    fetch_pc: u32,
}

pub(crate) struct Rows<'a> {
    source: Box<dyn Source + 'a>,
    table: &'static Table,
    columns: Vec<(String, Option<usize>)>,
    addresses: RangeInclusive<u64>,
    facts: Facts,
    /// That the rows in the queue come from.
    record: Record,
    queue: VecDeque<Vec<(String, Value)>>,
    /// At each SH-2's last instruction.
    registers: [Registers; 2],
}

impl<'a> Rows<'a> {
    pub fn new(source: Box<dyn Source + 'a>, table: &'static Table, addresses: RangeInclusive<u64>) -> Result<Self> {
        let mut facts = source.facts().clone();
        table.check(&facts.header)?;
        facts.header = Header { cpus: facts.header.cpus, ..header(table.name) };
        let (record, queue, registers) = Default::default();
        Ok(Self { source, table, columns: table.columns(), addresses, facts, record, queue, registers })
    }

    /// As Firestaff's tools want it.
    pub fn line(&self, row: &Event) -> String {
        let word = |((key, digits), (_, value)): (&(String, Option<usize>), &(String, Value))| match (value, digits) {
            (Value::Number(number), Some(digits)) => format!("{key}=0x{number:0digits$x}"),
            (Value::Number(number), None) => format!("{key}={number}"),
            (Value::Text(text), _) => format!("{key}={text}"),
            (bytes, _) => format!("{key}={bytes}"),
        };
        self.columns.iter().zip(&row.fields).map(word).collect::<Vec<_>>().join(" ")
    }

    fn take_in(&mut self, record: &Record) {
        let is_sh2 = self.facts.header.cpus[usize::from(record.cpu)].isa == Isa::Sh2;
        match &record.body {
            Body::Instruction(instruction) if is_sh2 => {
                self.registers[usize::from(record.cpu) % 2] = instruction.registers
            }
            _ if record.kind() != self.table.kind => {}
            Body::Access(access) => {
                let (master, ahead) = if is_sh2 { (Master::Sh2, 2) } else { (Master::Sound, 0) };
                let cycle =
                    Cycle { master, address: access.address, source: 0, fetch_pc: access.next_pc.wrapping_add(ahead) };
                self.split(record, cycle, &access.value.to_be_bytes()[4 - usize::from(access.size)..]);
            }
            Body::Event(event) => match (event.field("data"), event.number("source"), event.number("block")) {
                (Some(Value::Bytes(data)), Some(source), _) => {
                    let address = event.number("address").unwrap_or_default() as u32;
                    let source = if event.name == "disc" { CD_DATA_PORT } else { source as u32 };
                    self.split(record, Cycle { master: Master::Dma, address, source, fetch_pc: 0 }, data);
                }
                (.., Some(block)) => self.queue.push_back(vec![("lba".into(), Value::Number(block))]),
                _ => {}
            },
            Body::Instruction(_) => {}
        }
    }

    fn split(&mut self, record: &Record, first: Cycle, bytes: &[u8]) {
        let table = self.table;
        for (unit, offset) in bytes.chunks(table.bus_bytes.into()).zip((0..).step_by(table.bus_bytes.into())) {
            let source = first.source.wrapping_add(if first.source == CD_DATA_PORT { 0 } else { offset });
            let cycle = Cycle { address: first.address.wrapping_add(offset), source, ..first };
            let is_logged = table.masters.contains(&cycle.master)
                && table.places.iter().any(|place| place.contains(&cycle.address))
                && self.addresses.contains(&(cycle.address - table.origin).into())
                && !(table.places == [VDP1_VRAM] && unit.iter().all(|&byte| byte == 0));
            if is_logged {
                let row =
                    self.columns.iter().map(|(key, _)| (key.clone(), self.value(key, record, cycle, unit))).collect();
                self.queue.push_back(row);
            }
        }
    }

    fn value(&self, key: &str, record: &Record, cycle: Cycle, unit: &[u8]) -> Value {
        let (address, size) = (cycle.address - self.table.origin, unit.len() as u64);
        Value::Number(match key {
            "area" if address < COLOUR_RAM => return Value::Text("vram".into()),
            "area" => return Value::Text(if address < VDP2_REGISTERS { "cram" } else { "regs" }.into()),
            "frame" => record.frame,
            "addr" => address.into(),
            "size" => size,
            "value" => {
                let value = unit.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
                value << lane_shift(self.table.name, address.into(), size)
            }
            "source" => cycle.source.into(),
            // The A-bus, the B-bus or the CPUs' own
            "read_bus" => [SOUND.start, HIGH_RAM.start].partition_point(|&start| start <= cycle.source) as u64,
            "cpu" => record.cpu.into(),
            "pc" => cycle.fetch_pc.into(),
            "pc0" | "pc1" if (key == "pc1") == (record.cpu == 1) => cycle.fetch_pc.into(),
            // Zero stands for the other CPU's PC, which a trace does not hold.
            _ => Isa::Sh2
                .register_index(key)
                .map_or(0, |index| self.registers[usize::from(record.cpu) % 2][index].into()),
        })
    }
}

impl Source for Rows<'_> {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            if let Some(fields) = self.queue.pop_front() {
                let body = Body::Event(Event { kind: Kind::Rows, name: family(self.table.name), fields });
                *record = Record { body, text: String::new(), ..self.record };
                if self.facts.map.modules != self.source.facts().map.modules {
                    self.facts.map.clone_from(&self.source.facts().map);
                }
                return Ok(true);
            }
            if !self.source.read(record)? {
                return self.drain().map(|()| false);
            }
            self.take_in(record);
            std::mem::swap(&mut self.record, record);
        }
    }

    fn drain(&mut self) -> Result<()> {
        self.source.drain()?;
        self.facts.flaw.clone_from(&self.source.facts().flaw);
        Ok(())
    }
}
