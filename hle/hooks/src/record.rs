//! Following one call of a guest routine to its return, leaving out the interrupts that come in between.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use undercroft_cpu::{Core, Direction, Endian, Event, EventKind, Maker, Space, Transfer, Watched};

use crate::call::{View, Writes};
use crate::isa::{Isa, Registers, registers_of};

/// A routine that runs longer, or touches more, is given up.
const MOST_INSTRUCTIONS: u64 = 1 << 24;
const MOST_TOUCHED_BYTES: usize = 1 << 20;
/// Further down, the stack pointer is taken to be on another stack.
const DEEPEST_STACK: u32 = 0x4000;
const FIRST_READS: usize = 32;

/// What one CPU has done since the last instruction boundary.
#[derive(Default)]
pub(crate) struct Batch {
    transfers: Vec<Transfer>,
    interrupts: u32,
    has_trapped: bool,
}

impl Batch {
    pub fn transfer(&mut self, transfer: &Transfer) {
        if matches!(transfer.maker, Maker::Cpu { .. }) {
            self.transfers.push(transfer.clone());
        }
    }

    pub fn event(&mut self, event: &Event) {
        self.interrupts += u32::from(event.kind == EventKind::Interrupt);
        self.has_trapped |= event.kind == EventKind::Exception;
    }

    pub fn is_interrupt(&self) -> bool {
        self.interrupts > 0
    }

    pub fn clear(&mut self) {
        self.transfers.clear();
        (self.interrupts, self.has_trapped) = (0, false);
    }
}

/// Addresses are canonical.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub cpu: usize,
    pub entry: u32,
    /// At the entry.
    pub registers: Registers,
    return_pc: u32,
    /// The CPU's count at the entry.
    pub began: u64,
    /// The routine's own, and the machine's cycles at the entry.
    pub instructions: u64,
    pub began_at_cycle: u64,
    /// From the lowest that it has been to where it began.
    pub stack: Range<u32>,
    /// While a handler runs, the PC and the stack with which the routine will go on.
    resumption: Option<(u32, u32)>,
    /// Bytes that were read before they were written, as they were then.
    pub read: FxHashMap<u32, u8>,
    pub written: FxHashMap<u32, u8>,
    /// What handlers and other CPUs have written meanwhile.
    disturbed: FxHashSet<u32>,
    /// Where its first reads were, off the stack.
    pub first_reads: Vec<u32>,
    /// Where its instructions start.
    pub code: FxHashSet<u32>,
    /// It has used a port or made a trap, which no hook can do for it.
    pub has_reached_out: bool,
}

pub(crate) enum Standing {
    Running,
    Returned,
    Lost,
}

impl Record {
    pub fn begin(isa: Isa, core: &dyn Core, is_far: bool) -> Self {
        let (registers, clock, entry) = (registers_of(core), core.clock(), core.code_address());
        let stack = core.canonical(isa.stack(&registers));
        Self {
            cpu: core.cpu(),
            entry,
            registers,
            return_pc: isa.return_pc(core, &registers, is_far),
            began: clock.instructions,
            instructions: 1,
            began_at_cycle: clock.now,
            stack: stack..stack,
            resumption: None,
            read: FxHashMap::default(),
            written: FxHashMap::default(),
            disturbed: FxHashSet::default(),
            first_reads: Vec::new(),
            code: FxHashSet::from_iter([entry]),
            has_reached_out: false,
        }
    }

    /// Takes note of an instruction that its CPU is about to run.
    pub fn follow(&mut self, isa: Isa, core: &dyn Core, registers: &Registers) -> Standing {
        let is_long = core.clock().instructions.wrapping_sub(self.began) > MOST_INSTRUCTIONS;
        if is_long || self.read.len() + self.written.len() > MOST_TOUCHED_BYTES {
            return Standing::Lost;
        }
        let pc = core.pc();
        self.resumption.take_if(|resumption| *resumption == (pc, isa.system_stack(registers)));
        if self.resumption.is_some() {
            return Standing::Running;
        }
        let stack = core.canonical(isa.stack(registers));
        if pc == self.return_pc && stack >= self.stack.end.saturating_add(isa.link_bytes(false)) {
            return Standing::Returned;
        }
        if self.stack.end.wrapping_sub(stack) <= DEEPEST_STACK {
            self.stack.start = self.stack.start.min(stack);
        }
        self.instructions = self.instructions.saturating_add(1);
        self.code.insert(core.code_address());
        Standing::Running
    }

    /// A machine settles before it lets its CPU take an interrupt, so a batch with one holds nothing of the routine's.
    pub fn take(&mut self, isa: Isa, core: &dyn Core, batch: &Batch) {
        if self.resumption.is_some() || core.cpu() != self.cpu {
            let is_store = |each: &&Transfer| (each.direction, each.space) == (Direction::Write, Space::Memory);
            let stores = batch.transfers.iter().filter(is_store);
            self.disturbed
                .extend(stores.flat_map(|store| store.canonical..store.canonical.saturating_add(store.length)));
            return;
        }
        if batch.is_interrupt() {
            self.resumption = Some(isa.resumption(core, batch.interrupts));
            return;
        }
        self.has_reached_out |= batch.has_trapped;
        for transfer in &batch.transfers {
            self.has_reached_out |= transfer.space == Space::Port;
            let (Some(value), Space::Memory) = (transfer.value, transfer.space) else { continue };
            let (start, length) = (transfer.canonical, transfer.length);
            let is_read = transfer.direction == Direction::Read;
            if is_read && self.first_reads.len() < FIRST_READS && !self.is_near_stack(start) {
                self.first_reads.push(start);
            }
            for index in 0..length {
                let place = if isa.endian() == Endian::Big { length - 1 - index } else { index };
                let (address, byte) = (start.wrapping_add(index), (value >> (8 * place)) as u8);
                if !is_read {
                    self.written.insert(address, byte);
                } else if !self.written.contains_key(&address) {
                    self.read.entry(address).or_insert(byte);
                }
            }
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.resumption.is_some()
    }

    /// In its own part of the stack, or where arguments might be.
    pub fn is_near_stack(&self, address: u32) -> bool {
        const ARGUMENT_BYTES: u32 = 32;
        (self.stack.start..self.stack.end.saturating_add(ARGUMENT_BYTES)).contains(&address)
    }

    /// At the return, how many bytes have come off the stack.
    pub fn popped(&self, isa: Isa, registers: &Registers) -> u32 {
        isa.stack(registers).wrapping_sub(isa.stack(&self.registers))
    }

    /// Compares a hook's writes with the guest's, at the return. `canonical` gives the address of each block.
    pub fn compare(&self, writes: &Writes, canonical: &[u32], memory: &mut dyn View) -> Result<Agreement, String> {
        let blocks = writes.iter().zip(canonical);
        let covered: Watched =
            blocks.clone().map(|((_, bytes), &at)| at..at.saturating_add(bytes.len() as u32)).collect();
        let size = covered.ranges().iter().map(Range::len).sum::<usize>();
        // Of several writes to a byte, the last one counts.
        let mut later = (writes.iter().map(|write| write.1.len()).sum::<usize>() > size).then(FxHashSet::default);
        let mut surplus = 0;
        for ((address, bytes), &start) in blocks.rev() {
            let mut present = vec![0; bytes.len()];
            let is_known = memory.read(*address, &mut present).is_some();
            for ((&byte, present), at) in bytes.iter().zip(present).zip(start..u32::MAX) {
                if later.as_mut().is_some_and(|later| !later.insert(at)) {
                    continue;
                }
                let written = self.written.get(&at).copied();
                surplus += usize::from(written.is_none());
                match written.or(is_known.then_some(present)) {
                    Some(guests) if guests == byte => {}
                    // A hook may write back whole rows, as they were at the entry.
                    _ if written.is_none() && self.disturbed.contains(&at) => {}
                    Some(guests) => {
                        return Err(format!("the byte at {at:#X} is {guests:02X}; the hook gave {byte:02X}"));
                    }
                    None => return Err(format!("the hook wrote to {at:#X}, and the guest did not")),
                }
            }
        }
        let is_left_out = |&(address, byte): &(&u32, &u8)| {
            !covered.touches(*address, 1) && !self.stack.contains(address) && self.read.get(address) != Some(byte)
        };
        let mut left_out: Vec<_> = self.written.iter().filter(is_left_out).map(|(&address, _)| address).collect();
        left_out.sort_unstable();
        Ok(Agreement { surplus, left_out })
    }
}

/// Every byte that the hook wrote is right.
pub(crate) struct Agreement {
    /// How many of them the guest did not write, and were right already.
    pub surplus: usize,
    /// What only the guest wrote, in order: not its stack, nor bytes that it put back as it found them.
    pub left_out: Vec<u32>,
}

/// Joins ordered addresses that are at most `gap` apart.
pub(crate) fn runs(addresses: impl IntoIterator<Item = u32>, gap: u32) -> Vec<Range<u32>> {
    let mut runs = Vec::<Range<u32>>::new();
    for address in addresses {
        match runs.last_mut() {
            Some(run) if address < run.end.saturating_add(gap) => run.end = address.saturating_add(1),
            _ => runs.push(address..address.saturating_add(1)),
        }
    }
    runs
}
