//! Which bytes have been run, read and written.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use undercroft::Machine;
use undercroft_machine::{Core, Direction, Event, Interest, Observer, PAGE_SIZE, Space, Transfer, Watched};

use super::stack::Calls;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// An instruction has started on it.
    Executed = 1,
    Read = 2,
    Written = 4,
}

/// An observer that hears of every instruction and every access.
pub struct Coverage {
    interest: Interest,
    calls: Calls,
    /// By number, with a bit for each [`Touch`] of each byte.
    pages: FxHashMap<u32, Box<[u8; PAGE_SIZE as usize]>>,
    entries: BTreeSet<(usize, u32)>,
}

impl Coverage {
    pub fn new(machine: &dyn Machine) -> Self {
        let calls = Calls::new(machine, Interest::ALL_CPUS);
        let interest = Interest { every_access: true, ..calls.interest().clone() };
        Self { interest, calls, pages: FxHashMap::default(), entries: BTreeSet::new() }
    }

    /// In order, and apart.
    pub fn ranges(&self, touch: Touch) -> Vec<Range<u32>> {
        let bytes = self.pages.iter().flat_map(|(page, bytes)| {
            (0..).zip(bytes.iter()).map(move |(offset, bits)| (page * PAGE_SIZE + offset, bits))
        });
        let touched = bytes.filter(|&(_, bits)| bits & touch as u8 != 0);
        touched.map(|(address, _)| address..address.saturating_add(1)).collect::<Watched>().ranges().to_vec()
    }

    /// The CPU and first instruction of each routine and handler that has been entered.
    pub fn entries(&self) -> &BTreeSet<(usize, u32)> {
        &self.entries
    }

    fn touch(&mut self, start: u32, length: u32, touch: Touch) {
        for address in start..start.saturating_add(length) {
            let page = self.pages.entry(address / PAGE_SIZE).or_insert_with(|| Box::new([0; _]));
            page[(address % PAGE_SIZE) as usize] |= touch as u8;
        }
    }
}

impl Observer for Coverage {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        self.calls.instruction(core);
        self.touch(core.code_address(), 1, Touch::Executed);
        if self.calls.trackers[core.cpu()].has_entered {
            self.entries.insert((core.cpu(), core.pc()));
        }
        true
    }

    fn transfer(&mut self, transfer: &Transfer) {
        if transfer.space == Space::Memory {
            let touch = if transfer.direction == Direction::Read { Touch::Read } else { Touch::Written };
            self.touch(transfer.canonical, transfer.length, touch);
        }
    }

    fn event(&mut self, event: &Event) {
        self.calls.event(event);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.calls.settled(core)
    }
}
