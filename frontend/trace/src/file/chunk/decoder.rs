//! Reads a chunk's records.

use super::{Chunk, Last, MOST_CPUS, Model, tag};
use crate::isa::REGISTERS;
use crate::record::{Access, Body, Cpu, Instruction, Record};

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
