//! The operations, recorded for one instruction.
//!
//! An instruction can be handed to the interpreter only while it has changed nothing. So its steps are kept in two
//! lists: first every check, with the plain loads; then the commits, which are stores and calls to the bus. A check that
//! needs a commit's result cannot be moved ahead of it, and such an instruction is declined.

use std::cell::RefCell;
use std::ops::Range;

use undercroft_cpu::{
    Direction, Endian, Marks, Memory, Ops, Reach, Relation, Slot, Space, Value, WINDOW_BITS, WINDOW_SIZE, Width,
};

use super::block::{BusAccess, Check, Reason, Step};
use super::graph::{Graph, Id};
use super::hints::Hints;
use super::symbol::Symbol;

/// No real instruction comes near this many fetches or steps.
const LARGEST_INSTRUCTION: usize = 256;

/// What stays the same for a whole block.
pub struct Setting<'a> {
    pub graph: &'a RefCell<Graph>,
    pub memory: &'a Memory,
    pub hints: &'a Hints,
    pub endian: Endian,
    pub alignment: u32,
    pub windowed: bool,
    pub visible_pc: fn(u32) -> u32,
    pub slot_width: fn(Slot) -> Width,
}

/// The guest at some point in a block.
#[derive(Clone)]
pub struct State {
    pub slots: Vec<Id>,
    /// Spent, but not yet added to the clock.
    pub cycles: Id,
    /// The most cycles spent since the instruction began, leaving out a device's wait states.
    pub worst: u32,
    /// The time modulo the bus's alignment, if known.
    pub phase: Option<u32>,
}

/// What has been learnt along the path.
#[derive(Clone, Default)]
pub struct Facts {
    /// The low half of the clock, not counting [`State::cycles`].
    pub now: Option<Id>,
    /// Conditions that have been checked and do not hold.
    ruled_out: Vec<Id>,
    unmarked: Vec<(Direction, Id, Width)>,
    /// What a load from each address would give.
    contents: Vec<(Id, Width, Id)>,
    comparison: Option<(Vec<Id>, Width, Id, Id)>,
}

/// One way in which an instruction can end.
pub struct Ending {
    pub condition: Id,
    pub state: State,
}

#[derive(Clone, Copy)]
pub enum Early {
    /// Hands the instruction to the interpreter if the check says yes.
    Restart(Check, Reason),
    Do(Step),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// It can be recorded if it may call the bus.
    NeedsBus,
    /// Its bytes keep changing.
    Volatile,
    Declined,
}

pub struct Recorder<'a> {
    setting: &'a Setting<'a>,
    pc: u32,
    /// Whether accesses that meet a mark call the bus, rather than restart the instruction.
    calls_bus: bool,
    pub state: State,
    pub facts: Facts,
    pub early: Vec<Early>,
    pub commits: Vec<Step>,
    pub endings: Vec<Ending>,
    pub code: Vec<Range<u32>>,
    pub refusal: Option<Refusal>,
    /// The values that commits produce.
    late_values: Vec<Id>,
    /// Addresses that were said to be plain although the instruction calls the bus.
    promised: Vec<Id>,
    /// What must hold to be in the arm being recorded.
    arm: Option<Symbol<'a>>,
}

impl<'a> Recorder<'a> {
    pub fn new(setting: &'a Setting<'a>, pc: u32, calls_bus: bool, state: State, facts: Facts) -> Self {
        Self {
            setting,
            pc,
            calls_bus,
            state: State { worst: 0, ..state },
            facts,
            early: Vec::new(),
            commits: Vec::new(),
            endings: Vec::new(),
            code: Vec::new(),
            refusal: None,
            late_values: Vec::new(),
            promised: Vec::new(),
            arm: None,
        }
    }

    fn symbol(&self, id: Id) -> Symbol<'a> {
        Symbol { graph: self.setting.graph, id }
    }

    fn produced(&self, width: Width) -> Id {
        self.setting.graph.borrow_mut().produced(width)
    }

    fn decline(&mut self) {
        self.refusal.get_or_insert(Refusal::Declined);
    }

    /// Declines the instruction unless it may still have effects.
    fn expect_room_for_step(&mut self) {
        if self.arm.is_some() || !self.endings.is_empty() || self.early.len() > LARGEST_INSTRUCTION {
            self.decline();
        }
    }

    fn is_late(&self, id: Id) -> bool {
        // A node is always younger than its operands.
        self.late_values.first().is_some_and(|&first| id >= first)
            && (self.late_values.contains(&id) || self.setting.graph.borrow().operands(id).any(|id| self.is_late(id)))
    }

    /// Adds a step ahead of the commits; `input` is what it needs.
    fn do_early(&mut self, input: Id, early: Early) {
        self.expect_room_for_step();
        if self.is_late(input) {
            self.decline();
        }
        self.early.push(early);
    }

    fn commit(&mut self, step: Step) {
        self.expect_room_for_step();
        self.commits.push(step);
    }

    fn expect_unmarked(&mut self, direction: Direction, width: Width, address: Id) {
        if !self.facts.unmarked.contains(&(direction, address, width)) {
            self.facts.unmarked.push((direction, address, width));
            let reason = if self.calls_bus { Reason::Interpret } else { Reason::Marked };
            let check = Check::Marked { address, marks: Marks::diverting(direction, width) };
            self.do_early(address, Early::Restart(check, reason));
        }
    }

    fn masked(&self, address: Symbol<'a>) -> Symbol<'a> {
        if self.setting.windowed { address } else { address & self.setting.memory.address_mask() }
    }

    /// Where in the array a plain access is. Through windows, it expects the one that the instruction reached before.
    fn place(&mut self, direction: Direction, address: Symbol<'a>) -> Symbol<'a> {
        if !self.setting.windowed {
            return address;
        }
        let base = match (address.known(), self.setting.hints.reach(self.pc)) {
            (Some(address), _) => Some(address - address % WINDOW_SIZE),
            (None, Reach::Window(number)) => Some(number << WINDOW_BITS),
            (None, _) => None,
        };
        let Some((base, window)) = base.and_then(|base| Some((base, self.setting.memory.window(base)?))) else {
            self.refusal.get_or_insert(Refusal::NeedsBus);
            return address;
        };
        self.restart_if((address - base).is(Relation::AboveOrEqual, WINDOW_SIZE), Reason::Marked);
        self.cycles(window.wait(direction));
        address - base + window.start
    }

    fn restart_if(&mut self, condition: Symbol<'a>, reason: Reason) {
        match condition.known() {
            Some(0) => {}
            Some(_) => self.decline(),
            None if !self.facts.rule_out(condition.id) => {}
            None => {
                if self.is_late(condition.id) {
                    self.decline();
                }
                self.early.push(Early::Restart(Check::NonZero(condition.id), reason));
            }
        }
    }

    /// `value` is ignored for a read.
    fn call_bus(&mut self, direction: Direction, space: Space, width: Width, address: Id, value: Id) -> Symbol<'a> {
        if !self.calls_bus {
            self.refusal.get_or_insert(Refusal::NeedsBus);
        }
        let is_flat = space == Space::Memory && !self.setting.windowed;
        if is_flat && self.promised.contains(&address) {
            self.expect_unmarked(direction, width, address);
        } else if is_flat && direction == Direction::Write {
            // Only the interpreter knows what a store into the instruction's own prefetch does.
            let check = Check::Marked { address, marks: Marks::CODE.on_each_byte(width) };
            self.do_early(address, Early::Restart(check, Reason::Interpret));
        }
        let value = if direction == Direction::Read { self.produced(width) } else { value };
        if direction == Direction::Read {
            self.late_values.push(value);
        }
        self.commit(Step::Spend(self.state.cycles));
        self.commit(Step::Bus {
            access: BusAccess { direction, space, width, pc: (self.setting.visible_pc)(self.pc), is_flat },
            address,
            value,
        });
        (self.state.cycles, self.state.phase) = (self.constant(0).id, None);
        // A device may write memory and move marks.
        self.facts.now = None;
        self.facts.unmarked.clear();
        self.facts.contents.clear();
        self.symbol(value)
    }

    /// A load runs ahead of its instruction's stores, so it must not overlap them.
    fn expect_no_pending_store(&mut self, width: Width, address: Symbol<'a>) {
        for step in self.commits.clone() {
            if let Step::Store { width: stored, address: target, .. } = step
                && !self.setting.graph.borrow().are_apart((address.id, width), (target, stored))
            {
                let reach = address + (width.bytes() - 1) - self.symbol(target);
                self.rarely(reach.is(Relation::Below, width.bytes() + stored.bytes() - 1));
            }
        }
    }
}

impl<'a> Ops for Recorder<'a> {
    type Value = Symbol<'a>;

    fn constant(&self, value: u32) -> Symbol<'a> {
        self.symbol(self.setting.graph.borrow_mut().constant(value))
    }

    fn get(&self, slot: Slot) -> Symbol<'a> {
        self.symbol(self.state.slots[usize::from(slot.0)])
    }

    fn set(&mut self, slot: Slot, value: Symbol<'a>) {
        if self.arm.is_none() && !self.endings.is_empty() {
            self.decline();
        }
        self.state.slots[usize::from(slot.0)] = value.truncate((self.setting.slot_width)(slot)).id;
    }

    fn pc(&self) -> u32 {
        self.pc
    }

    fn fetch(&mut self, width: Width, address: u32) -> u32 {
        let Setting { memory, hints, endian, windowed, .. } = *self.setting;
        let start = match memory.window(address) {
            _ if !windowed => address & memory.address_mask(),
            Some(window) => window.place(address),
            None => {
                self.decline();
                return 0;
            }
        };
        let bytes = start..start + width.bytes();
        if bytes.clone().any(|address| hints.is_volatile(address)) {
            self.refusal.get_or_insert(Refusal::Volatile);
        } else if memory.diverts(Direction::Read, width, start) || self.code.len() > LARGEST_INSTRUCTION {
            self.decline();
        } else {
            self.code.push(bytes);
        }
        memory.peek(endian, width, start)
    }

    fn load(&mut self, width: Width, address: Symbol<'a>) -> Symbol<'a> {
        let address = self.masked(address);
        if self.calls_bus {
            return self.call_bus(Direction::Read, Space::Memory, width, address.id, address.id);
        }
        let address = self.place(Direction::Read, address);
        self.expect_unmarked(Direction::Read, width, address.id);
        if let Some(&(.., value)) = self.facts.contents.iter().find(|known| (known.0, known.1) == (address.id, width)) {
            return self.symbol(value).truncate(width);
        }
        self.expect_no_pending_store(width, address);
        let result = self.produced(width);
        self.do_early(address.id, Early::Do(Step::Load { result, width, address: address.id }));
        self.facts.contents.push((address.id, width, result));
        self.symbol(result)
    }

    fn store(&mut self, width: Width, address: Symbol<'a>, value: Symbol<'a>) {
        let address = self.masked(address);
        let value = self.setting.graph.borrow().unmasked(value.id, width.mask());
        if self.calls_bus {
            self.call_bus(Direction::Write, Space::Memory, width, address.id, value);
            return;
        }
        let address = self.place(Direction::Write, address).id;
        self.expect_unmarked(Direction::Write, width, address);
        self.commit(Step::Store { width, address, value });
        let graph = self.setting.graph.borrow();
        self.facts.contents.retain(|&(other, size, _)| graph.are_apart((address, width), (other, size)));
        self.facts.contents.push((address, width, value));
    }

    fn port_in(&mut self, width: Width, port: Symbol<'a>) -> Symbol<'a> {
        self.call_bus(Direction::Read, Space::Port, width, port.id, port.id)
    }

    fn port_out(&mut self, width: Width, port: Symbol<'a>, value: Symbol<'a>) {
        self.call_bus(Direction::Write, Space::Port, width, port.id, value.id);
    }

    fn is_plain(&mut self, direction: Direction, width: Width, address: Symbol<'a>) -> bool {
        if !self.calls_bus {
            return true;
        }
        let address = self.masked(address);
        let plain = address.known().is_some_and(|address| !self.setting.memory.diverts(direction, width, address));
        if plain {
            self.promised.push(address.id);
        }
        plain
    }

    fn denied(&mut self, _width: Width, address: Symbol<'a>, marks: Symbol<'a>) -> bool {
        let (result, address) = (self.produced(Width::Byte), (address & self.setting.memory.address_mask()).id);
        self.do_early(address, Early::Do(Step::Marks { result, address }));
        self.rarely(self.symbol(result) & marks)
    }

    fn cycles(&mut self, count: u32) {
        self.variable_cycles(self.constant(count), count);
    }

    fn variable_cycles(&mut self, count: Symbol<'a>, most: u32) {
        if self.arm.is_none() && !self.endings.is_empty() {
            self.decline();
        }
        let alignment = self.setting.alignment;
        let shift = (count & (alignment - 1)).known();
        self.state.phase = self.state.phase.zip(shift).map(|(phase, shift)| (phase + shift) % alignment);
        self.state.cycles = (self.symbol(self.state.cycles) + count).id;
        self.state.worst += count.known().unwrap_or(most);
    }

    fn align(&mut self) {
        let most = self.setting.alignment - 1;
        if most > 0 {
            let now = if let Some(phase) = self.state.phase { self.constant(phase) } else { self.now() };
            self.variable_cycles((self.constant(0) - now) & most, most);
            self.state.phase = Some(0);
        }
    }

    fn now(&mut self) -> Symbol<'a> {
        let now = self.facts.now.unwrap_or_else(|| {
            let now = self.produced(Width::Long);
            // Reading the clock has no effect, so even an arm may.
            if self.calls_bus && !self.commits.is_empty() {
                self.late_values.push(now);
                self.commits.push(Step::Now(now));
            } else {
                self.early.push(Early::Do(Step::Now(now)));
            }
            now
        });
        self.facts.now = Some(now);
        self.symbol(now) + self.symbol(self.state.cycles)
    }

    fn rarely(&mut self, condition: Symbol<'a>) -> bool {
        self.restart_if(self.arm.map_or(condition, |arm| arm & condition.is(Relation::NotEqual, 0)), Reason::Interpret);
        false
    }

    fn branch(&mut self, condition: Symbol<'a>, mut arm: impl FnMut(&mut Self, bool)) {
        if let Some(condition) = condition.known() {
            return arm(self, condition != 0);
        }
        let (outer, fork) = (self.arm, self.state.clone());
        for holds in [true, false] {
            let condition = condition.is(if holds { Relation::NotEqual } else { Relation::Equal }, 0);
            let (condition, endings) = (outer.map_or(condition, |outer| outer & condition), self.endings.len());
            (self.arm, self.state) = (Some(condition), fork.clone());
            arm(self, holds);
            // An arm that branched again has left endings of its own.
            if self.endings.len() == endings {
                self.endings.push(Ending { condition: condition.id, state: self.state.clone() });
            }
        }
        self.arm = outer;
    }

    fn end_slice(&mut self) {
        self.decline();
    }

    fn announce_exception(&mut self, _vector: u8) {
        self.decline();
    }

    fn note_comparison(&mut self, flags: &[Symbol<'a>], width: Width, left: Symbol<'a>, right: Symbol<'a>) {
        self.facts.comparison = Some((flags.iter().map(|flag| flag.id).collect(), width, left.id, right.id));
    }

    fn comparison(&self, flags: &[Symbol<'a>]) -> Option<(Width, Symbol<'a>, Symbol<'a>)> {
        let (noted, width, left, right) = self.facts.comparison.as_ref()?;
        flags.iter().map(|flag| &flag.id).eq(noted).then(|| (*width, self.symbol(*left), self.symbol(*right)))
    }
}

impl Facts {
    /// Notes that a condition does not hold from here on. Returns false if that was known.
    pub fn rule_out(&mut self, condition: Id) -> bool {
        let new = !self.ruled_out.contains(&condition);
        if new {
            self.ruled_out.push(condition);
        }
        new
    }
}
