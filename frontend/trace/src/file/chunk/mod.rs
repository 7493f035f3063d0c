//! Records as bytes. Each is a difference from the last of its CPU, so that a loop gives the same bytes at each pass,
//! and the compressor finds them. An instruction's code is written only when a small cache does not predict it.

mod decoder;
mod encoder;

use undercroft_cpu::Glimpse;

pub use self::decoder::Decoder;
pub use self::encoder::Encoder;
use crate::isa::Registers;
use crate::record::Cpu;

pub const MOST_CPUS: usize = 4;

const CODE_CACHE_BITS: u32 = 13;

const INFALLIBLE: &str = "derived data always serialises into memory";

/// A record's first byte.
mod tag {
    /// Below this is an instruction, with the cycles since the CPU's last record in its low bits.
    pub const ACCESS: u8 = 0x80;
    pub const CYCLES: u8 = 0x3F;
    pub const HAS_CODE: u8 = 0x40;

    pub const SIZE: u8 = 0x07;
    pub const IS_WRITE: u8 = 0x08;
    pub const IS_PORT: u8 = 0x10;

    pub const EVENT: u8 = 0xC0;
    pub const CPU: u8 = 0xC1;
    pub const COUNT: u8 = 0xC2;
    pub const FRAME: u8 = 0xC3;
}

/// Records that can be decoded with nothing else.
#[derive(Default)]
pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Before it.
    pub records: u64,
    pub frame: u64,
}

impl Chunk {
    /// For a section that is not records.
    pub fn holding(self, content: &impl serde::Serialize) -> Self {
        Self { bytes: rmp_serde::to_vec_named(content).expect(INFALLIBLE), ..self }
    }
}

/// When and where a record is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub cpu: usize,
    pub cycle: u64,
    pub count: u64,
    pub pc: u32,
}

impl Moment {
    #[inline(always)]
    pub fn of(step: &Glimpse) -> Self {
        Self { cpu: step.cpu, cycle: step.clock.now, count: step.clock.instructions, pc: step.pc }
    }
}

#[derive(Clone, Copy, Default)]
struct Last {
    registers: Registers,
    cycle: u64,
    /// What the next record is expected to have.
    count: u64,
    pc: u32,
    address: u32,
}

/// What both ends know of the chunk so far.
struct Model {
    cpu: usize,
    last: [Last; MOST_CPUS],
    code: Box<[[u8; 16]; 1 << CODE_CACHE_BITS]>,
    code_bytes: [u8; MOST_CPUS],
}

impl Model {
    fn new(cpus: &[Cpu]) -> Self {
        Self {
            cpu: 0,
            last: Default::default(),
            code: Box::new([[0; 16]; _]),
            code_bytes: std::array::from_fn(|index| cpus.get(index).map_or(0, |cpu| cpu.isa.code_bytes() as u8)),
        }
    }

    fn reset(&mut self) {
        (self.cpu, self.last) = Default::default();
        self.code.fill([0; 16]);
    }

    #[inline(always)]
    fn code_slot(pc: u32) -> usize {
        (pc ^ pc >> CODE_CACHE_BITS) as usize % (1 << CODE_CACHE_BITS)
    }
}
