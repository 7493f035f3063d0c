//! Writes records into chunks.

use undercroft_cpu::Glimpse;
use wide::u32x4;

use super::{Chunk, INFALLIBLE, Last, Model, Moment, tag};
use crate::Isa;
use crate::isa::Registers;
use crate::record::{Access, Cpu, Event};

/// A chunk ends with the record that takes it past this.
const CHUNK_BYTES: usize = 1 << 20;
/// Instructions are encoded so many at a time: reading what has only just been stored in pieces stalls the host.
const BATCH: usize = 64;

pub struct Encoder {
    chunk: Chunk,
    model: Model,
    isas: Vec<Isa>,
    /// The first `waiting` have been counted, and not yet encoded.
    batch: Box<[Glimpse; BATCH]>,
    waiting: usize,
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

/// A bit for each, and ones above those.
#[inline(always)]
fn changed_registers(old: &Registers, new: &Registers) -> u32 {
    let groups = old.as_chunks().0.iter().zip(new.as_chunks().0).rev();
    !groups
        .fold(0, |same, (&old, &new)| same << 4 | u32x4::from_array(old).simd_eq(u32x4::from_array(new)).to_bitmask())
}

impl Model {
    /// Writes what the record's own bytes do not say.
    #[inline(always)]
    fn put_preface(&mut self, bytes: &mut Vec<u8>, moment: Moment) {
        if self.cpu != moment.cpu {
            self.cpu = moment.cpu;
            bytes.extend([tag::CPU, moment.cpu as u8]);
        }
        let expected = std::mem::replace(&mut self.last[moment.cpu].count, moment.count);
        if expected != moment.count {
            bytes.push(tag::COUNT);
            put(bytes, moment.count.wrapping_sub(expected));
        }
    }

    #[inline(always)]
    fn put_instruction(&mut self, bytes: &mut Vec<u8>, isa: Isa, step: &Glimpse) {
        let (moment, registers) = (Moment::of(step), &step.registers);
        self.put_preface(bytes, moment);
        let (last, cached) = (&mut self.last[moment.cpu], &mut self.code[Self::code_slot(moment.pc)]);
        let code = (u128::from_le_bytes(step.code) & isa.code_mask()).to_le_bytes();
        let has_code = *cached != code;
        let cycles = moment.cycle.wrapping_sub(last.cycle);
        let mut changed = changed_registers(&last.registers, registers) & isa.register_mask();
        let tag = cycles.min(tag::CYCLES.into()) as u8 | if has_code { tag::HAS_CODE } else { 0 };
        bytes.extend_from_slice(&(changed << 8 | u32::from(tag)).to_le_bytes());
        if cycles >= tag::CYCLES.into() {
            put(bytes, cycles);
        }
        put_change(bytes, last.pc, moment.pc);
        if has_code {
            *cached = code;
            bytes.extend_from_slice(&code[..isa.code_bytes()]);
        }
        while changed != 0 {
            let index = changed.trailing_zeros() as usize;
            put_change(bytes, last.registers[index], registers[index]);
            changed &= changed - 1;
        }
        *last = Last { registers: *registers, cycle: moment.cycle, count: moment.count + 1, pc: moment.pc, ..*last };
    }
}

impl Encoder {
    pub fn new(cpus: &[Cpu], frame: u64) -> Self {
        Self {
            chunk: Chunk { frame, ..Chunk::default() },
            model: Model::new(cpus),
            isas: cpus.iter().map(|cpu| cpu.isa).collect(),
            batch: Box::new([Glimpse::default(); _]),
            waiting: 0,
            records: 0,
            frame,
        }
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
        self.encode_batch();
        self.model.reset();
        let bytes = Vec::with_capacity(self.chunk.bytes.capacity());
        std::mem::replace(&mut self.chunk, Chunk { bytes, records: self.records, frame: self.frame })
    }

    pub fn frame(&mut self, frame: u64) {
        self.encode_batch();
        self.frame = frame;
        if self.chunk.bytes.is_empty() {
            self.chunk.frame = frame;
        } else {
            self.chunk.bytes.push(tag::FRAME);
            put(&mut self.chunk.bytes, frame);
        }
    }

    /// Adds an instruction, for the caller to fill in.
    #[inline(always)]
    pub fn instruction(&mut self) -> &mut Glimpse {
        if self.waiting == BATCH {
            self.encode_batch();
        }
        (self.records, self.waiting) = (self.records + 1, self.waiting + 1);
        &mut self.batch[self.waiting - 1]
    }

    #[inline(never)]
    fn encode_batch(&mut self) {
        for step in &self.batch[..std::mem::take(&mut self.waiting)] {
            self.model.put_instruction(&mut self.chunk.bytes, self.isas[step.cpu], step);
        }
    }

    #[inline]
    fn other(&mut self, moment: Moment, tag: u8) {
        self.encode_batch();
        self.model.put_preface(&mut self.chunk.bytes, moment);
        self.records += 1;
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
