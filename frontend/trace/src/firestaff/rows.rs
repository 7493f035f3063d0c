//! One of our Saturn traces, as the rows of one of Firestaff's.
//!
//! Mednafen logs cycles of a bus. The video and sound chips hang on one of 16 bits, so a long word is two rows, and a
//! block that DMA moves is a row for each word. Its PCs are the fetch stage's, a word past the next instruction.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use undercroft::Result;

use super::table::{
    COLOUR_RAM, DISC_WORDS, HIGH_RAM, LOW_RAM, Master, RAM_SOURCES, SOUND, Table, VDP1_VRAM, VDP2_REGISTERS, lane_shift,
};
use super::{family, header};
use crate::isa::Registers;
use crate::record::{Body, Event, Record, Value};
use crate::trace::{Facts, Source};
use crate::{Header, Isa, Kind};

const CD_BLOCK: Range<u32> = 0x0580_0000..0x0590_0000;
/// Where DMA reads a disc's bytes.
const CD_DATA_PORT: u32 = 0x0581_8000;
const SECTOR_BYTES: u64 = 2048;
/// Before the data of a mode 1 sector. Mednafen counts them.
const SECTOR_HEADING_WORDS: u64 = 8;

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// One use of a bus.
#[derive(Clone, Copy)]
struct Cycle {
    master: Master,
    address: u32,
    source: u32,
    fetch_pc: u32,
}

#[derive(Clone, Copy, Default)]
struct CdRead {
    address: u32,
    value: u64,
    block: u64,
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
    /// The last read of the CD block, by a CPU or by DMA.
    last_read: Option<CdRead>,
    /// Where on the disc the word is that a CPU is about to read.
    coming: Option<u64>,
}

impl<'a> Rows<'a> {
    pub fn new(source: Box<dyn Source + 'a>, table: &'static Table, addresses: RangeInclusive<u64>) -> Result<Self> {
        let mut facts = source.facts().clone();
        table.check(&facts.header)?;
        facts.header = Header { cpus: facts.header.cpus, ..header(table.name) };
        let (record, queue, registers, last_read, coming) = Default::default();
        Ok(Self {
            source,
            table,
            columns: table.columns(),
            addresses,
            facts,
            record,
            queue,
            registers,
            last_read,
            coming,
        })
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
        let makes_rows = record.kind() == self.table.kinds[0];
        match &record.body {
            Body::Instruction(instruction) if is_sh2 => {
                self.registers[usize::from(record.cpu) % 2] = instruction.registers
            }
            Body::Access(access) => {
                let (master, ahead) = if is_sh2 { (Master::Sh2, 2) } else { (Master::Sound, 0) };
                let cycle =
                    Cycle { master, address: access.address, source: 0, fetch_pc: access.next_pc.wrapping_add(ahead) };
                let bytes = &access.value.to_be_bytes()[4 - usize::from(access.size)..];
                if !access.is_write && CD_BLOCK.contains(&access.address) {
                    let position = self.coming.take();
                    self.read_cd(access.address, position, bytes);
                }
                if makes_rows {
                    self.split(record, cycle, bytes);
                }
            }
            Body::Event(event) if makes_rows => self.take_event(record, event),
            _ => {}
        }
    }

    fn take_event(&mut self, record: &Record, event: &Event) {
        let address = event.number("address").unwrap_or_default() as u32;
        // An SH-2's own DMA uses its bus as it does.
        let master = if event.name.contains("DMAC") { Master::Sh2 } else { Master::Dma };
        let cycle = |source| Cycle { master, address, source, fetch_pc: 0 };
        match (event.field("data"), event.number("source"), event.number("block")) {
            (Some(Value::Bytes(data)), Some(position), _) if event.name == "disc" => {
                for (long, offset) in data.chunks(4).zip((0_u32..).step_by(4)) {
                    self.read_cd(CD_DATA_PORT, Some(position.wrapping_add(offset.into())), long);
                    self.split(record, Cycle { address: address.wrapping_add(offset), ..cycle(CD_DATA_PORT) }, long);
                }
            }
            (Some(Value::Bytes(data)), Some(source), _) => self.split(record, cycle(source as u32), data),
            (None, Some(position), _) if event.name == "disc" => self.coming = Some(position),
            (.., Some(block)) if self.addresses.contains(&block) => self.push_row([block]),
            _ => {}
        }
    }

    fn push_row(&mut self, numbers: impl IntoIterator<Item = u64>) {
        let keys = self.columns.iter().map(|(key, _)| key.clone());
        self.queue.push_back(keys.zip(numbers.into_iter().map(Value::Number)).collect());
    }

    /// `position` is where on the disc the bytes are, if they are its.
    fn read_cd(&mut self, address: u32, position: Option<u64>, bytes: &[u8]) {
        let earlier = self.last_read.map_or(u32::MAX.into(), |read| read.block);
        let block = position.map_or(earlier, |position| position / SECTOR_BYTES);
        self.last_read = Some(CdRead { address, value: big_endian(bytes), block });
        if let Some(position) = position.filter(|_| self.table.name == DISC_WORDS && self.addresses.contains(&block)) {
            for (word, number) in bytes.chunks(2).zip(SECTOR_HEADING_WORDS + position % SECTOR_BYTES / 2..) {
                self.push_row([block, number, big_endian(word)]);
            }
        }
    }

    fn split(&mut self, record: &Record, first: Cycle, bytes: &[u8]) {
        let (table, mut width) = (self.table, self.table.bus_bytes);
        if table.name == RAM_SOURCES {
            if self.last_read.is_none() || (first.master == Master::Dma && first.source != CD_DATA_PORT) {
                return;
            }
            width = if LOW_RAM.contains(&first.address) { 2 } else { width };
        }
        for (unit, offset) in bytes.chunks(width.into()).zip((0..).step_by(width.into())) {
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
        let read = self.last_read.unwrap_or_default();
        Value::Number(match key {
            "area" if address < COLOUR_RAM => return Value::Text("vram".into()),
            "area" => return Value::Text(if address < VDP2_REGISTERS { "cram" } else { "regs" }.into()),
            "frame" => record.frame,
            "addr" => address.into(),
            "size" => size,
            "smpc" => (address / 2).into(),
            "value" => big_endian(unit) << lane_shift(self.table.name, address.into(), size),
            "source" if self.table.name == RAM_SOURCES => read.address.into(),
            "source_value" => read.value,
            "source_lba" => read.block,
            "source" => cycle.source.into(),
            // The A-bus, the B-bus or the CPUs' own
            "read_bus" => [SOUND.start, HIGH_RAM.start].partition_point(|&start| start <= cycle.source) as u64,
            "cpu" => record.cpu.into(),
            "pc" | "pc_if" | "rpc" => cycle.fetch_pc.into(),
            "pc_id" => cycle.fetch_pc.saturating_sub(2).into(),
            "pc0" | "pc1" if (key == "pc1") == (record.cpu == 1) => cycle.fetch_pc.into(),
            // Zero stands for what a trace does not hold: the other CPU's PC, and the pipeline's opcodes.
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
