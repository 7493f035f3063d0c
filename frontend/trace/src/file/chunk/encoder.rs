//! Writes records into chunks.

use undercroft_cpu::Glimpse;
use wide::u32x8;

use super::{Chunk, INFALLIBLE, Model, Moment, tag};
use crate::Isa;
use crate::isa::Registers;
use crate::record::{Access, Cpu, Event};

/// A chunk ends with the record that takes it past this.
const CHUNK_BYTES: usize = 1 << 20;
/// Instructions are encoded so many at a time: reading what has only just been stored in pieces stalls the host.
const BATCH: usize = 64;
/// No record but an event takes 256 bytes.
const DRAFT_BYTES: usize = 256 * BATCH;

/// With room for the widest store at its end.
type Draft = [u8; DRAFT_BYTES + 16];

/// So that no vector of its registers straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Aligned(Glimpse);

pub struct Encoder {
    chunk: Chunk,
    model: Model,
    masks: Vec<Masks>,
    /// The first `waiting` have been counted, and not yet encoded.
    batch: Box<[Aligned; BATCH]>,
    waiting: usize,
    draft: Box<Draft>,
    records: u64,
    frame: u64,
}

/// What a CPU's records keep of its code, as a little-endian number, and a bit for each of its registers.
#[derive(Clone, Copy)]
struct Masks {
    code: u128,
    registers: u32,
}

impl Masks {
    fn of(isa: Isa) -> Self {
        Self { code: (1 << (8 * isa.code_bytes())) - 1, registers: isa.registers().map(|(index, _)| 1 << index).sum() }
    }
}

/// Writes into a buffer with room for a batch. Unlike a vector's, its length stays in a register.
struct Pen<'a> {
    bytes: &'a mut Draft,
    length: usize,
}

impl Pen<'_> {
    #[inline(always)]
    fn bytes<const N: usize>(&mut self, bytes: [u8; N]) {
        self.first_of(bytes, N);
    }

    #[inline(always)]
    fn first_of<const N: usize>(&mut self, bytes: [u8; N], count: usize) {
        self.bytes[self.length % DRAFT_BYTES..][..N].copy_from_slice(&bytes);
        self.length += count;
    }

    #[inline(always)]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes([number as u8 | 0x80]);
            number >>= 7;
        }
        self.bytes([number as u8]);
    }

    /// With the sign in the lowest bit.
    #[inline(always)]
    fn change(&mut self, from: u32, to: u32) {
        let change = to.wrapping_sub(from).cast_signed();
        self.number((change << 1 ^ change >> 31).cast_unsigned().into());
    }
}

/// A bit for each of those that have one in `wanted`.
#[inline(always)]
fn changed_registers(old: &Registers, new: &Registers, wanted: u32) -> u32 {
    let same = |group: usize| {
        let [old, new] = [old, new].map(|registers| u32x8::from_array(registers.as_chunks().0[group]));
        old.simd_eq(new).to_bitmask() << (8 * group)
    };
    !(same(0) | same(1) | if wanted >> 16 == 0 { 0 } else { same(2) }) & wanted
}

impl Model {
    /// Writes what the record's own bytes do not say.
    #[inline(always)]
    fn put_preface(&mut self, pen: &mut Pen, moment: Moment) {
        if self.cpu != moment.cpu {
            self.cpu = moment.cpu;
            pen.bytes([tag::CPU, moment.cpu as u8]);
        }
        let expected = std::mem::replace(&mut self.last[moment.cpu].count, moment.count);
        if expected != moment.count {
            pen.bytes([tag::COUNT]);
            pen.number(moment.count.wrapping_sub(expected));
        }
    }

    #[inline(always)]
    fn put_instruction(&mut self, pen: &mut Pen, masks: Masks, old: &Registers, step: &Glimpse) {
        let (moment, registers) = (Moment::of(step), &step.registers);
        self.put_preface(pen, moment);
        let (last, cached) = (&mut self.last[moment.cpu], &mut self.code[Self::code_slot(moment.pc)]);
        let code = (u128::from_le_bytes(step.code) & masks.code).to_le_bytes();
        let has_code = *cached != code;
        let cycles = moment.cycle.wrapping_sub(last.cycle);
        let mut changed = changed_registers(old, registers, masks.registers);
        let tag = cycles.min(tag::CYCLES.into()) as u8 | if has_code { tag::HAS_CODE } else { 0 };
        pen.bytes((changed << 8 | u32::from(tag)).to_le_bytes());
        if cycles >= tag::CYCLES.into() {
            pen.number(cycles);
        }
        pen.change(last.pc, moment.pc);
        if has_code {
            *cached = code;
            pen.first_of(code, self.code_bytes[moment.cpu].into());
        }
        while changed != 0 {
            let index = changed.trailing_zeros() as usize;
            pen.change(old[index], registers[index]);
            changed &= changed - 1;
        }
        (last.cycle, last.count, last.pc) = (moment.cycle, moment.count + 1, moment.pc);
    }

    #[inline(always)]
    fn put_other(&mut self, pen: &mut Pen, moment: Moment, tag: u8) {
        self.put_preface(pen, moment);
        let last = &mut self.last[moment.cpu];
        pen.bytes([tag]);
        pen.number(moment.cycle.wrapping_sub(std::mem::replace(&mut last.cycle, moment.cycle)));
        pen.change(std::mem::replace(&mut last.pc, moment.pc), moment.pc);
    }
}

impl Encoder {
    pub fn new(cpus: &[Cpu], frame: u64) -> Self {
        Self {
            chunk: Chunk { frame, ..Chunk::default() },
            model: Model::new(cpus),
            masks: cpus.iter().map(|cpu| Masks::of(cpu.isa)).collect(),
            batch: Box::new([Aligned::default(); _]),
            waiting: 0,
            draft: Box::new([0; _]),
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
            self.write(|pen, _| {
                pen.bytes([tag::FRAME]);
                pen.number(frame);
            });
        }
    }

    /// Adds an instruction, for the caller to fill in.
    #[inline(always)]
    pub fn instruction(&mut self) -> &mut Glimpse {
        if self.waiting == BATCH {
            self.encode_batch();
        }
        (self.records, self.waiting) = (self.records + 1, self.waiting + 1);
        &mut self.batch[self.waiting - 1].0
    }

    /// Encodes the instructions that wait, and then whatever `more` writes.
    fn write(&mut self, more: impl FnOnce(&mut Pen, &mut Model)) {
        if self.waiting > 0 {
            self.encode_batch();
        }
        let mut pen = Pen { bytes: &mut self.draft, length: 0 };
        more(&mut pen, &mut self.model);
        self.chunk.bytes.extend_from_slice(&pen.bytes[..pen.length]);
    }

    #[inline(never)]
    fn encode_batch(&mut self) {
        let mut pen = Pen { bytes: &mut self.draft, length: 0 };
        let earlier = self.model.last.map(|last| last.registers);
        let mut latest = earlier.each_ref();
        for Aligned(step) in &self.batch[..std::mem::take(&mut self.waiting)] {
            let old = std::mem::replace(&mut latest[step.cpu], &step.registers);
            self.model.put_instruction(&mut pen, self.masks[step.cpu], old, step);
        }
        self.model.last.iter_mut().zip(latest).for_each(|(last, registers)| last.registers = *registers);
        self.chunk.bytes.extend_from_slice(&pen.bytes[..pen.length]);
    }

    pub fn access(&mut self, moment: Moment, access: &Access) {
        let flags = (u8::from(access.is_write) * tag::IS_WRITE) | (u8::from(access.is_port) * tag::IS_PORT);
        self.records += 1;
        self.write(|pen, model| {
            model.put_other(pen, moment, tag::ACCESS | flags | access.size & tag::SIZE);
            pen.change(moment.pc, access.next_pc);
            pen.change(std::mem::replace(&mut model.last[moment.cpu].address, access.address), access.address);
            pen.number(access.value.into());
        });
    }

    pub fn event(&mut self, moment: Moment, event: &Event) {
        self.records += 1;
        self.write(|pen, model| model.put_other(pen, moment, tag::EVENT));
        rmp_serde::encode::write(&mut self.chunk.bytes, event).expect(INFALLIBLE);
    }
}
