//! Which of Firestaff's traces can be made from ours, and what each logs.

use std::ops::Range;

use undercroft::{Result, refuse};

use super::{PREFIX, family};
use crate::{Event, Header, Isa, Kind};

pub const LOW_RAM: Range<u32> = 0x0020_0000..0x0030_0000;
pub const HIGH_RAM: Range<u32> = 0x0600_0000..0x0800_0000;
pub const SOUND: Range<u32> = 0x05A0_0000..0x05C0_0000;
const SCSP_REGISTERS: Range<u32> = 0x05B0_0000..0x05B0_2000;
pub const VDP1_VRAM: Range<u32> = 0x05C0_0000..0x05C8_0000;
const VDP2: Range<u32> = 0x05E0_0000..0x05FC_0000;
/// From VDP2's start.
pub const COLOUR_RAM: u32 = 0x10_0000;
pub const VDP2_REGISTERS: u32 = 0x18_0000;
const SMPC: u32 = 0x0010_0000;
/// OREG0 to OREG31
const SMPC_OUTPUT: Range<u32> = SMPC + 0x20..SMPC + 0x60;

pub const RAM_SOURCES: &str = "SH2_RAM_SOURCE_TRACE_V3";
pub const DISC_WORDS: &str = "CD_FIFO_WORD_TRACE_V1";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Master {
    Sh2,
    Sound,
    Dma,
}

pub struct Table {
    pub name: &'static str,
    /// Each `key`, or if it is hexadecimal `key:digits`. `r` stands for R0 to R15.
    fields: &'static str,
    /// What a trace must hold. Rows are made of the first.
    pub kinds: &'static [Kind],
    pub(super) masters: &'static [Master],
    pub(super) places: &'static [Range<u32>],
    /// What a row's address counts from.
    pub(super) origin: u32,
    pub(super) bus_bytes: u8,
}

const VDP1_WRITES: Table = Table {
    name: "VDP1_VRAM_WRITE_TRACE_V1",
    fields: "addr:5 size value:4 pc0:8 pc1:8",
    kinds: &[Kind::Writes],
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
    kinds: &[Kind::Writes],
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

static TABLES: [Table; 14] = [
    VDP1_WRITES,
    Table { name: "VDP1_VRAM_WRITE_TRACE_V2", ..VDP1_WRITES },
    VDP2_WRITES,
    Table {
        name: "VDP2_WRITER_REGISTER_TRACE_V1",
        fields: "addr:6 pc:8 r",
        kinds: &[Kind::Writes, Kind::Instructions],
        masters: &[Master::Sh2],
        ..VDP2_WRITES
    },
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
        kinds: &[Kind::Reads, Kind::Instructions],
        ..RAM_WRITES
    },
    Table {
        name: RAM_SOURCES,
        fields: "addr:8 size value:8 source:8 source_value:8 source_lba:8 pc0:8 pc1:8",
        kinds: &[Kind::Writes, Kind::Reads],
        masters: &[Master::Sh2, Master::Dma],
        ..RAM_WRITES
    },
    Table {
        name: "SMPC_READ_TRACE_V2",
        fields: "frame cpu smpc:2 value:2 pc_id:8 pid:4 pc_if:8 pif:4 rpc:8 r0:8 r3:8",
        kinds: &[Kind::Reads, Kind::Instructions],
        places: &[SMPC_OUTPUT],
        origin: SMPC,
        ..RAM_WRITES
    },
    SCSP_WRITES,
    Table { name: "SCSP_READ_TRACE_V1", kinds: &[Kind::Reads], ..SCSP_WRITES },
    Table {
        name: "MAIN_SCSP_WRITE_TRACE_V1",
        fields: RAM_WRITES.fields,
        places: &[SOUND],
        origin: SOUND.start,
        ..VDP1_WRITES
    },
    Table { name: "CD_READ_TRACE_V1", fields: "lba", kinds: &[Kind::Disk], places: &[], ..RAM_WRITES },
    Table {
        name: DISC_WORDS,
        fields: "lba word value:4",
        kinds: &[Kind::Writes, Kind::Reads],
        places: &[],
        ..RAM_WRITES
    },
];

/// Whether a trace gives the whole 32-bit bus, on which a byte or word lies where its address puts it.
fn is_unshifted(name: &str) -> bool {
    name.starts_with("SH2_RAM_WRITE") || name.starts_with("SH2_RAM_DMA_WRITE")
}

pub fn lane_shift(name: &str, address: u64, size: u64) -> u64 {
    if is_unshifted(name) { 8 * 4_u64.saturating_sub((address % 4).saturating_add(size)) } else { 0 }
}

/// The bits of a row's value that the access carries. The others are whatever the bus held.
pub fn lanes(row: &Event) -> u64 {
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

    pub fn check(&self, header: &Header) -> Result<()> {
        let (held, needed) = (header.selection.kinds(), self.kinds);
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
    pub(super) fn columns(&self) -> Vec<(String, Option<usize>)> {
        let column = |field: &str| match field.split_once(':') {
            Some((key, digits)) => vec![(key.to_owned(), digits.parse().ok())],
            None if field == "r" => (0..16).map(|number| (format!("r{number}"), Some(8))).collect(),
            None => vec![(field.to_owned(), None)],
        };
        self.fields.split(' ').flat_map(column).collect()
    }
}
