//! What a trace holds, whichever file it comes from.

use std::fmt;

use serde::{Deserialize, Serialize};
use undercroft::{MediumHash, Settings};

use crate::isa::{REGISTERS, Registers, x86};
use crate::{Isa, Selection};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// Each instruction, with the registers before it
    Instructions,
    /// The CPUs' reads of memory
    Reads,
    /// The CPUs' writes to memory, and the blocks that DMA and firmware write
    Writes,
    /// The x86's I/O ports
    Ports,
    /// Transfers that DMA channels start
    Dma,
    /// Interrupts that a CPU takes
    Interrupts,
    /// Traps, faults and the built-in firmware's services
    Os,
    /// Reads of files and disks
    Disk,
    /// VDP1's and the blitters' commands
    Draw,
    /// Writes to the sound chips
    Sound,
    /// Calls and returns of the routines named with --call
    Calls,
    /// Each frame's picture and state, hashed
    Hashes,
    /// A line of one of Firestaff's traces
    #[value(skip)]
    Rows,
}

impl Kind {
    /// For sets of kinds.
    #[inline]
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }

    pub(crate) fn bits<'a>(kinds: impl IntoIterator<Item = &'a Self>) -> u32 {
        kinds.into_iter().fold(0, |bits, kind| bits | kind.bit())
    }
}

/// The start of a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub producer: String,
    pub machine: String,
    pub media: Vec<MediumHash>,
    pub firmware: String,
    pub settings: Settings,
    pub cpus: Vec<Cpu>,
    pub selection: Selection,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cpu {
    pub name: String,
    pub isa: Isa,
    /// The canonical address of this CPU's address 0.
    pub origin: u32,
}

impl Cpu {
    /// The canonical address of a PC.
    #[inline]
    pub(crate) fn canonical(&self, pc: u32) -> u32 {
        self.origin.wrapping_add(self.isa.linear(pc))
    }
}

/// What of an instruction's state a trace gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail {
    /// The bits of each register.
    pub registers: Registers,
    pub cycles: bool,
}

impl Detail {
    pub(crate) const FULL: Self = Self { registers: [u32::MAX; REGISTERS], cycles: true };
    pub(crate) const NONE: Self = Self { registers: [0; REGISTERS], cycles: false };
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Its number from 1, or in a log its line.
    pub number: u64,
    /// Frames that have ended since power-on.
    pub frame: u64,
    /// An index into the header's CPUs.
    pub cpu: u8,
    /// The machine's: at an instruction's start, and at the boundary that follows anything else.
    pub cycle: u64,
    /// Instructions that the CPU has completed by then.
    pub count: u64,
    pub pc: u32,
    pub body: Body,
    /// A log's own disassembly.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Instruction(Instruction),
    Access(Access),
    Event(Event),
}

impl Default for Body {
    fn default() -> Self {
        Self::Instruction(Instruction::default())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Instruction {
    /// Before it runs, in the order of [`Isa::register_names`].
    pub registers: Registers,
    pub has_registers: bool,
    /// From its address on. In our traces the bytes run past its end.
    pub code: [u8; 16],
    pub code_length: u8,
}

/// A CPU's read or write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub is_write: bool,
    pub is_port: bool,
    pub size: u8,
    /// Canonical, or a port.
    pub address: u32,
    pub value: u32,
    /// Where the CPU went on.
    pub next_pc: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub kind: Kind,
    pub name: String,
    pub fields: Vec<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    Number(u64),
    Text(String),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Record {
    #[inline]
    pub fn kind(&self) -> Kind {
        match &self.body {
            Body::Instruction(_) => Kind::Instructions,
            Body::Access(access) if access.is_port => Kind::Ports,
            Body::Access(access) if access.is_write => Kind::Writes,
            Body::Access(_) => Kind::Reads,
            Body::Event(event) => event.kind,
        }
    }

    #[inline]
    pub fn instruction(&self) -> Option<&Instruction> {
        if let Body::Instruction(instruction) = &self.body { Some(instruction) } else { None }
    }

    /// Whether this is an x86 instruction with a `REP` prefix.
    pub(crate) fn repeats(&self) -> bool {
        let code = self.instruction().map_or(&[][..], Instruction::code);
        self.text.starts_with("rep")
            || x86::split_prefixes(code).0.iter().any(|&byte| matches!(byte, x86::REP | x86::REPNE))
    }
}

impl Instruction {
    #[inline]
    pub fn code(&self) -> &[u8] {
        &self.code[..self.code_length.into()]
    }

    /// Without what follows the instruction.
    pub(crate) fn own_code(&self, isa: Isa) -> &[u8] {
        let length = undercroft_symbols::shape(isa.architecture(), 0, &self.code).length;
        &self.code[..length.min(self.code_length).into()]
    }

    pub(crate) fn push_code(&mut self, byte: u8) {
        if let Some(place) = self.code.get_mut(usize::from(self.code_length)) {
            *place = byte;
            self.code_length += 1;
        }
    }
}

impl Event {
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        if let Value::Number(number) = self.field(name)? { Some(*number) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number:#X}"),
            Self::Text(text) => write!(formatter, "{text:?}"),
            Self::Bytes(bytes) => bytes.iter().try_for_each(|byte| write!(formatter, "{byte:02X}")),
        }
    }
}

/// What is resident, by canonical address. A trace carries it, so that it can be read without the media.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoadMap {
    /// In order, each with its end.
    pub modules: Vec<(u32, u32, String)>,
    /// In order.
    pub symbols: Vec<(u32, String)>,
}

impl LoadMap {
    /// Such as `DELVE.EXE+0x1A2 <step+0x4>`.
    pub fn name(&self, address: u32) -> Option<String> {
        let (base, _, module) = self.modules.iter().rfind(|(base, end, _)| (*base..*end).contains(&address))?;
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.0 <= address)];
        let symbol = match before.last().filter(|symbol| symbol.0 >= *base) {
            None => String::new(),
            Some((start, name)) if *start == address => format!(" <{name}>"),
            Some((start, name)) => format!(" <{name}+{:#X}>", address.wrapping_sub(*start)),
        };
        Some(format!("{module}+{:#X}{symbol}", address - base))
    }
}
