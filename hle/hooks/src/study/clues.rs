//! What a call that has just returned says about where its arguments were.

use std::ops::Range;

use undercroft_cpu::{Core, Width};

use crate::call::{Live, Results, View};
use crate::contracts::Parameter;
use crate::isa::{Isa, Registers, registers_of, x86};
use crate::record::{Record, runs};
use crate::value::{Register, Term, Value};

/// Where on the stack arguments are looked for, after the return address.
const STACKED_BYTES: u32 = 16;
/// A header may come before the first byte that is read.
const HEADER_BYTES: u32 = 16;
/// Nearer than this, an address is taken to move with the code.
const NEAR: u32 = 1 << 20;
/// A number counts what the routine touches, or else is an index.
const LARGEST_INDEX: usize = 2048;
const PC_VIDEO: u32 = 0xA0000;

pub(crate) struct Clues<'a> {
    pub(super) isa: Isa,
    pub(super) record: &'a Record,
    pub(super) core: &'a mut dyn Core,
    /// At the return.
    pub(super) registers: Registers,
    /// Both in order, and off the stack.
    read: Vec<Range<u32>>,
    written: Vec<Range<u32>>,
    /// In order, the bytes that it read and then wrote, as they were.
    changed: Vec<(u32, u8)>,
}

/// Memory as it was at the entry, as far as the routine looked.
impl View for Clues<'_> {
    fn read(&mut self, address: u32, bytes: &mut [u8]) -> Option<()> {
        let start = self.core.canonical(address);
        Live(self.core.control()?).read(address, bytes)?;
        for &(address, old) in &self.changed[self.changed.partition_point(|&(address, _)| address < start)..] {
            let Some(byte) = bytes.get_mut((address - start) as usize) else { break };
            *byte = old;
        }
        Some(())
    }
}

impl<'a> Clues<'a> {
    pub(super) fn new(isa: Isa, record: &'a Record, core: &'a mut dyn Core) -> Self {
        let [read, written] = [&record.read, &record.written].map(|bytes| {
            let mut addresses: Vec<_> = bytes.keys().copied().filter(|&at| !record.is_near_stack(at)).collect();
            addresses.sort_unstable();
            runs(addresses, 1)
        });
        let mut changed: Vec<_> = record.written.keys().filter_map(|&at| Some((at, *record.read.get(&at)?))).collect();
        changed.sort_unstable();
        Self { isa, record, registers: registers_of(core), core, read, written, changed }
    }

    pub fn first_reads(&self) -> &'a [u32] {
        &self.record.first_reads
    }

    pub fn written(&self) -> &[Range<u32>] {
        &self.written
    }

    /// None unless the routine read them all.
    pub fn bytes_read(&self, address: u32, length: u32) -> Option<Vec<u8>> {
        (0..length).map(|index| self.record.read.get(&address.wrapping_add(index)).copied()).collect()
    }

    /// An address that is the same on every call.
    pub fn fixed(&self, address: u32) -> Value {
        let entry = self.record.entry;
        if address.abs_diff(entry) >= NEAR || (self.isa == Isa::X86 && address >= PC_VIDEO) {
            return Value::number(address);
        }
        Value::sum([Term::Entry, Term::Number(address.wrapping_sub(entry))])
    }

    /// An address that is a fixed one plus a register.
    pub fn fixed_plus(&self, address: u32, register: usize) -> Value {
        let fixed = self.fixed(address.wrapping_sub(self.record.registers[register]));
        Value::sum(fixed.terms.into_iter().chain([Term::Register(Register::whole(register))]).collect::<Vec<_>>())
    }

    pub(super) fn value(&mut self, value: &Value, results: &Results) -> Option<u32> {
        let (isa, record) = (self.isa, self.record);
        value.get(isa, &record.registers, results, self)
    }

    /// Only the slots that the routine read.
    fn stacked(&self, width: Width) -> Vec<Value> {
        let (first, stack) = (self.isa.link_bytes(false), self.record.stack.end);
        let offsets = (first..first + STACKED_BYTES).step_by(2);
        let read = offsets.filter(|&offset| self.bytes_read(stack.wrapping_add(offset), width.bytes()).is_some());
        read.map(|offset| Value::on_stack(offset, width)).collect()
    }

    fn in_registers(&self, width: Width) -> impl Iterator<Item = Value> + use<> {
        self.isa.working_registers().iter().map(move |&index| Value::sum([Term::Register(Register(index, width))]))
    }

    /// The places that hold an address at most `reach` bytes before one of these.
    fn pointers(&mut self, runs: &[Range<u32>], reach: u32) -> Vec<Value> {
        let mut places: Vec<_> = if self.isa == Isa::X86 {
            let offsets = [x86::SI, x86::DI, x86::BX, x86::BP, x86::DX, x86::AX];
            let pairs = offsets.into_iter().flat_map(|offset| {
                let segments = if offset == x86::DI { [x86::ES, x86::DS] } else { [x86::DS, x86::ES] };
                segments.map(|segment| Value::sum([Term::Far(segment, offset)]))
            });
            pairs.collect()
        } else {
            self.stacked(Width::Long).into_iter().chain(self.in_registers(Width::Long)).collect()
        };
        places.retain(|place| {
            let address = self.value(place, &Results::default()).map(|address| self.core.canonical(address));
            address.is_some_and(|at| runs.iter().any(|run| at < run.end && run.start < at.saturating_add(reach)))
        });
        places
    }

    pub fn pointers_into_reads(&mut self, reach: u32) -> Vec<Value> {
        self.pointers(&self.read.clone(), reach)
    }

    fn addresses(&mut self, runs: &[Range<u32>], reach: u32) -> Vec<Value> {
        let longest = runs.iter().rev().max_by_key(|run| run.len());
        let mut fixed: Vec<_> = longest.into_iter().chain(runs.first()).map(|run| self.fixed(run.start)).collect();
        fixed.dedup();
        [self.pointers(runs, reach), fixed].concat()
    }

    /// Where a parameter may be, the likeliest first. `earlier` are those before it, with their values.
    pub(super) fn candidates(&mut self, parameter: &Parameter, earlier: (&[Value], &[u32])) -> Vec<Value> {
        match parameter {
            Parameter::Source => self.addresses(&self.read.clone(), HEADER_BYTES),
            Parameter::Target => self.addresses(&self.written.clone(), 1),
            Parameter::Number => {
                let stacked = [Width::Long, Width::Word].map(|width| self.stacked(width)).concat();
                let words = self.in_registers(Width::Word).filter(|_| self.isa == Isa::M68000);
                let most = (self.record.read.len() + self.record.written.len()).max(LARGEST_INDEX);
                let places = stacked.into_iter().chain(self.in_registers(Width::Long)).chain(words);
                let mut places: Vec<_> = places.collect();
                places.retain(|place| self.value(place, &Results::default()).is_some_and(|n| n as usize <= most));
                places
            }
            Parameter::Stacked(width) => {
                let offset = earlier.0.iter().map(Value::stack_bytes).fold(self.isa.link_bytes(false), u32::max);
                let is_read = self.bytes_read(self.record.stack.end.wrapping_add(offset + width.bytes() - 1), 1);
                is_read.map(|_| Value::on_stack(offset, *width)).into_iter().collect()
            }
            Parameter::OneOf(choices) => choices.iter().copied().map(Value::number).collect(),
            Parameter::Guessed(guess) => guess(self, earlier.1),
        }
    }
}
