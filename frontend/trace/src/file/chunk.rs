//! Records as bytes. Each is a difference from the last of its CPU, so that a loop gives the same bytes at each pass,
//! and the compressor finds them. An instruction's code is written only when a small cache does not predict it.

use crate::isa::{REGISTERS, Registers};
use crate::record::{Access, Body, Cpu, Event, Instruction, Record};

pub const MOST_CPUS: usize = 4;

/// A chunk ends with the record that takes it past this.
const CHUNK_BYTES: usize = 1 << 20;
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

pub struct Encoder {
    chunk: Chunk,
    model: Model,
    records: u64,
    frame: u64,
}

#[inline(always)]
fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// With the sign in the lowest bit.
#[inline(always)]
fn put_change(bytes: &mut Vec<u8>, from: u32, to: u32) {
    let change = to.wrapping_sub(from).cast_signed();
    put(bytes, (change << 1 ^ change >> 31).cast_unsigned().into());
}

/// A bit for each. In this form the compiler compares them side by side, and not one by one.
#[inline(never)]
fn changed_registers(old: &Registers, new: &Registers) -> u32 {
    (0..REGISTERS).fold(0, |bits, index| bits | (1 << index) & u32::from(old[index] != new[index]).wrapping_neg())
}

impl Encoder {
    pub fn new(cpus: &[Cpu], frame: u64) -> Self {
        Self { chunk: Chunk { frame, ..Chunk::default() }, model: Model::new(cpus), records: 0, frame }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.chunk.bytes.len() >= CHUNK_BYTES
    }

    #[inline]
    pub fn records(&self) -> u64 {
        self.records
    }

    /// For how many frames the present chunk has been open.
    pub fn age(&self) -> u64 {
        self.frame.saturating_sub(self.chunk.frame)
    }

    /// Ends the chunk, and begins another.
    pub fn take(&mut self) -> Chunk {
        self.model.reset();
        let bytes = Vec::with_capacity(self.chunk.bytes.capacity());
        std::mem::replace(&mut self.chunk, Chunk { bytes, records: self.records, frame: self.frame })
    }

    pub fn frame(&mut self, frame: u64) {
        self.frame = frame;
        if self.chunk.bytes.is_empty() {
            self.chunk.frame = frame;
        } else {
            self.chunk.bytes.push(tag::FRAME);
            put(&mut self.chunk.bytes, frame);
        }
    }

    /// Writes what the record's own bytes do not say.
    #[inline(always)]
    fn begin(&mut self, moment: Moment) {
        let bytes = &mut self.chunk.bytes;
        if self.model.cpu != moment.cpu {
            self.model.cpu = moment.cpu;
            bytes.extend([tag::CPU, moment.cpu as u8]);
        }
        let expected = std::mem::replace(&mut self.model.last[moment.cpu].count, moment.count);
        if expected != moment.count {
            bytes.push(tag::COUNT);
            put(bytes, moment.count.wrapping_sub(expected));
        }
        self.records += 1;
    }

    /// `code` is zero past the bytes that the CPU's instructions keep.
    #[inline(always)]
    pub fn instruction(&mut self, moment: Moment, code: &[u8; 16], registers: &Registers) {
        self.begin(moment);
        let (bytes, last) = (&mut self.chunk.bytes, &mut self.model.last[moment.cpu]);
        let cached = &mut self.model.code[Model::code_slot(moment.pc)];
        let has_code = cached != code;
        let cycles = moment.cycle.wrapping_sub(last.cycle);
        let mut changed = changed_registers(&last.registers, registers);
        let tag = cycles.min(tag::CYCLES.into()) as u8 | if has_code { tag::HAS_CODE } else { 0 };
        bytes.extend_from_slice(&(changed << 8 | u32::from(tag)).to_le_bytes());
        if cycles >= tag::CYCLES.into() {
            put(bytes, cycles);
        }
        put_change(bytes, last.pc, moment.pc);
        if has_code {
            *cached = *code;
            bytes.extend_from_slice(&code[..self.model.code_bytes[moment.cpu].into()]);
        }
        while changed != 0 {
            let index = changed.trailing_zeros() as usize;
            put_change(bytes, last.registers[index], registers[index]);
            changed &= changed - 1;
        }
        *last = Last { registers: *registers, cycle: moment.cycle, count: moment.count + 1, pc: moment.pc, ..*last };
    }

    #[inline]
    fn other(&mut self, moment: Moment, tag: u8) {
        self.begin(moment);
        let (bytes, last) = (&mut self.chunk.bytes, &mut self.model.last[moment.cpu]);
        bytes.push(tag);
        put(bytes, moment.cycle.wrapping_sub(std::mem::replace(&mut last.cycle, moment.cycle)));
        put_change(bytes, std::mem::replace(&mut last.pc, moment.pc), moment.pc);
    }

    pub fn access(&mut self, moment: Moment, access: &Access) {
        let flags = (u8::from(access.is_write) * tag::IS_WRITE) | (u8::from(access.is_port) * tag::IS_PORT);
        self.other(moment, tag::ACCESS | flags | access.size & tag::SIZE);
        let (bytes, last) = (&mut self.chunk.bytes, &mut self.model.last[moment.cpu]);
        put_change(bytes, moment.pc, access.next_pc);
        put_change(bytes, std::mem::replace(&mut last.address, access.address), access.address);
        put(bytes, access.value.into());
    }

    pub fn event(&mut self, moment: Moment, event: &Event) {
        self.other(moment, tag::EVENT);
        rmp_serde::encode::write(&mut self.chunk.bytes, event).expect(INFALLIBLE);
    }
}

pub struct Decoder {
    chunk: Chunk,
    place: usize,
    model: Model,
    cpus: usize,
}

struct Input<'a>(&'a [u8]);

impl Input<'_> {
    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7F).checked_shl(shift)?;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    }

    #[inline(always)]
    fn changed(&mut self, from: u32) -> Option<u32> {
        let change = self.number()? as u32;
        Some(from.wrapping_add(change >> 1 ^ (change & 1).wrapping_neg()))
    }
}

impl Decoder {
    pub fn new(cpus: &[Cpu]) -> Self {
        Self { chunk: Chunk::default(), place: 0, model: Model::new(cpus), cpus: cpus.len().min(MOST_CPUS) }
    }

    pub fn load(&mut self, chunk: Chunk) {
        self.model.reset();
        (self.chunk, self.place) = (chunk, 0);
    }

    /// How many come before the next.
    pub fn records(&self) -> u64 {
        self.chunk.records
    }

    /// Gives false at the chunk's end, and nothing where its bytes end or go wrong within a record.
    #[inline]
    pub fn read(&mut self, record: &mut Record) -> Option<bool> {
        let Self { chunk, model, .. } = self;
        let mut input = Input(&chunk.bytes[self.place..]);
        let tag = loop {
            let Some([tag]) = input.array() else { return Some(false) };
            match tag {
                ..=tag::EVENT => break tag,
                tag::CPU => model.cpu = input.array().map(|[cpu]| cpu.into()).filter(|&cpu| cpu < self.cpus)?,
                tag::COUNT => model.last[model.cpu].count = model.last[model.cpu].count.wrapping_add(input.number()?),
                tag::FRAME => chunk.frame = input.number()?,
                _ => return None,
            }
        };
        record.count = model.last[model.cpu].count;
        if tag < tag::ACCESS {
            record.body = Body::Instruction(Self::instruction(model, tag, &mut input)?);
        } else {
            record.body = Self::other(&mut model.last[model.cpu], tag, &mut input)?;
        }
        let last = &model.last[model.cpu];
        chunk.records = chunk.records.checked_add(1)?;
        (record.number, record.frame) = (chunk.records, chunk.frame);
        (record.cpu, record.cycle, record.pc) = (model.cpu as u8, last.cycle, last.pc);
        self.place = chunk.bytes.len() - input.0.len();
        Some(true)
    }

    #[inline(always)]
    fn instruction(model: &mut Model, tag: u8, input: &mut Input) -> Option<Instruction> {
        let last = &mut model.last[model.cpu];
        let [low, middle, high] = input.array()?;
        let mut changed = u32::from_le_bytes([low, middle, high, 0]);
        let cycles = if tag & tag::CYCLES == tag::CYCLES { input.number()? } else { (tag & tag::CYCLES).into() };
        last.cycle = last.cycle.wrapping_add(cycles);
        last.count = last.count.wrapping_add(1);
        last.pc = input.changed(last.pc)?;
        let (code, code_length) = (&mut model.code[Model::code_slot(last.pc)], model.code_bytes[model.cpu]);
        if tag & tag::HAS_CODE != 0 {
            let bytes = input.0.split_off(..code_length.into())?;
            *code = [0; 16];
            code[..bytes.len()].copy_from_slice(bytes);
        }
        while changed != 0 {
            let register = &mut last.registers[changed.trailing_zeros() as usize % REGISTERS];
            *register = input.changed(*register)?;
            changed &= changed - 1;
        }
        Some(Instruction { registers: last.registers, has_registers: true, code: *code, code_length })
    }

    fn other(last: &mut Last, tag: u8, input: &mut Input) -> Option<Body> {
        last.cycle = last.cycle.wrapping_add(input.number()?);
        last.pc = input.changed(last.pc)?;
        if tag == tag::EVENT {
            return rmp_serde::from_read(&mut input.0).ok().map(Body::Event);
        }
        let next_pc = input.changed(last.pc)?;
        last.address = input.changed(last.address)?;
        Some(Body::Access(Access {
            is_write: tag & tag::IS_WRITE != 0,
            is_port: tag & tag::IS_PORT != 0,
            size: Some(tag & tag::SIZE).filter(|size| matches!(size, 1 | 2 | 4))?,
            address: last.address,
            value: input.number()? as u32,
            next_pc,
        }))
    }
}
