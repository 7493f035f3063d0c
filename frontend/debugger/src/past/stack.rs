//! The call stack, for code that keeps no frame pointers.
//!
//! Recent calls are known, because they are replayed. Older ones are guessed from the return addresses on the stack.

use serde::Serialize;
use undercroft::{Leg, Machine, Result, Session};
use undercroft_machine::{Architecture, Core, CpuView, Event, EventKind, Interest, MOST_REGISTERS, Observer};
use undercroft_symbols::{Flow, LONGEST_INSTRUCTION, Location, Shape, advance, linear, shape};

use super::{Bound, Past, Study, check_cpu};

const REPLAYED_CYCLES: u64 = 1 << 18;
const MOST_CALLS: usize = 256;
/// A call whose return address the stack pointer has passed by less than this will never return. Further off, it is
/// another stack.
const SAME_STACK_BYTES: u32 = 256;

const SEARCHED_BYTES: u32 = 512;
const MOST_GUESSES: usize = 16;
/// Many small numbers look like the x86's return addresses, so a near call must also lead to just before its callee.
const LONGEST_ROUTINE: u32 = 0x1000;
const LONGEST_CALL: u32 = 6;
const DELAY_SLOT_BYTES: u32 = 2;

/// A call, trap or interrupt that has not returned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Call {
    /// The instruction that called, or the last before the interrupt.
    pub site: u32,
    pub location: Location,
    /// Where it led, if that is known.
    pub routine: Option<u32>,
    pub is_interrupt: bool,
    /// It was found on the stack, not seen to happen.
    pub is_guess: bool,
}

impl Past {
    /// Innermost first.
    pub fn call_stack(&mut self, session: &Session, cpu: usize) -> Result<Vec<Call>> {
        check_cpu(session.machine(), cpu)?;
        self.study(session)?.call_stack(cpu, Bound::now(session))
    }
}

impl Study<'_> {
    /// Leaves the spare machine at that bound.
    pub(super) fn call_stack(&mut self, cpu: usize, end: Bound) -> Result<Vec<Call>> {
        let (mut rerun, _) = self.replay_before(end, REPLAYED_CYCLES)?;
        let mut calls = Calls::new(rerun.replay.machine(), 1 << cpu);
        while rerun.advance(end.moment, Some(&mut calls))? != Leg::Arrived {}
        // At the history's end, a replay stops short of offering the next instruction.
        let here = rerun.replay.here();
        let view = self.spare.cpus().swap_remove(cpu);
        let tracker = &mut calls.trackers[cpu];
        let registers = registers_of(&view);
        if !matches!(here, undercroft::Moment::Instruction { cpu: paused, .. } if paused == cpu) {
            tracker.arrive(view.pc);
        }
        if tracker.open.is_empty() {
            tracker.outermost = registers;
        }
        let inner = tracker.open.first().map_or(view.pc, |open| open.site);
        let search = Search { machine: self.spare, view: &view, registers: tracker.outermost };
        let mut guesses = search.guess(inner, tracker.is_leaf);
        // Beyond an x86 stack's top lies data that can pass for calls. Symbols show that those lead somewhere else.
        let name = |pc| self.locate(cpu, pc).symbol.map(|symbol| symbol.name);
        while let [inside @ .., (_, Some(routine))] = &guesses[..]
            && search.register("ss").is_some()
            && name(*routine).zip(name(inside.last().map_or(inner, |call| call.0))).is_some_and(|(a, b)| a != b)
        {
            guesses.pop();
        }
        let seen = tracker.open.iter().rev().map(|open| (open.site, open.routine, open.return_to.is_none(), false));
        let guessed = guesses.into_iter().map(|(site, routine)| (site, routine, false, true));
        let call = |(site, routine, is_interrupt, is_guess)| Call {
            site,
            location: self.locate(cpu, site),
            routine,
            is_interrupt,
            is_guess,
        };
        Ok(seen.chain(guessed).map(call).collect())
    }
}

fn registers_of(view: &CpuView) -> [u32; MOST_REGISTERS] {
    std::array::from_fn(|index| view.registers.get(index).map_or(0, |register| register.value))
}

pub(super) fn register_index(view: &CpuView, name: &str) -> Option<usize> {
    view.registers.iter().position(|register| register.name.eq_ignore_ascii_case(name))
}

pub(super) fn stack_pointer(view: &CpuView) -> usize {
    ["sp", "a7", "r15"].iter().find_map(|name| register_index(view, name)).expect("every CPU has a stack")
}

/// What the last instructions have set in train.
#[derive(Clone, Copy, Default)]
struct Passage {
    flow: Option<Flow>,
    is_delayed: bool,
    site: u32,
    return_to: u32,
    stack_pointer: u32,
}

pub(super) struct Open {
    site: u32,
    pub routine: Option<u32>,
    /// An interrupt has none that we know.
    return_to: Option<u32>,
    stack_pointer: u32,
    /// What an interrupt came in the middle of.
    suspended: Passage,
}

/// Follows one CPU's calls and returns.
pub(super) struct Tracker {
    architecture: Architecture,
    stack_pointer: usize,
    /// Outermost first.
    pub open: Vec<Open>,
    /// Counts the changes to `open`.
    pub revision: u64,
    /// The instruction that is about to run is the first of a routine or handler.
    pub has_entered: bool,
    passage: Passage,
    last_pc: u32,
    /// The registers when nothing was last open.
    outermost: [u32; MOST_REGISTERS],
    /// The outermost code has been seen neither to call nor to return.
    is_leaf: bool,
}

impl Tracker {
    fn new(view: &CpuView) -> Self {
        Self {
            architecture: view.architecture,
            stack_pointer: stack_pointer(view),
            open: Vec::new(),
            revision: 0,
            has_entered: false,
            passage: Passage::default(),
            last_pc: view.pc,
            outermost: registers_of(view),
            is_leaf: true,
        }
    }

    fn instruction(&mut self, core: &dyn Core) {
        let pc = core.pc();
        self.arrive(pc);
        self.last_pc = pc;
        if self.open.is_empty() {
            core.registers(&mut self.outermost);
        }
        if std::mem::take(&mut self.passage.is_delayed) {
            return;
        }
        let mut code = [0; LONGEST_INSTRUCTION];
        core.peek(linear(self.architecture, pc), &mut code);
        let shape = shape(self.architecture, pc, &code);
        if matches!(shape.flow, Flow::Call | Flow::Trap | Flow::Return | Flow::ExceptionReturn) {
            let mut registers = [0; MOST_REGISTERS];
            core.registers(&mut registers);
            self.passage = Passage {
                flow: Some(shape.flow),
                is_delayed: shape.has_delay_slot,
                site: pc,
                return_to: advance(self.architecture, pc, span(&shape)),
                stack_pointer: registers[self.stack_pointer],
            };
        }
    }

    /// Completes any call or return, which has led to `pc`.
    fn arrive(&mut self, pc: u32) {
        let Passage { site, return_to, stack_pointer, is_delayed, .. } = self.passage;
        match self.passage.flow.take_if(|_| !is_delayed) {
            Some(Flow::Call | Flow::Trap) if pc != return_to => {
                self.is_leaf &= !self.open.is_empty();
                let is_abandoned = |open: &mut Open| {
                    let passed = stack_pointer.wrapping_sub(open.stack_pointer);
                    let is_pushed = self.architecture != Architecture::Sh2 || passed != 0 || open.site == site;
                    open.return_to.is_some() && passed < SAME_STACK_BYTES && is_pushed
                };
                while self.open.pop_if(is_abandoned).is_some() {}
                self.push(Open {
                    site,
                    routine: None,
                    return_to: Some(return_to),
                    stack_pointer,
                    suspended: Passage::default(),
                });
            }
            Some(flow @ (Flow::Return | Flow::ExceptionReturn)) => {
                self.is_leaf &= !self.open.is_empty();
                let ends = |open: &Open| open.return_to.map_or(flow == Flow::ExceptionReturn, |address| address == pc);
                if let Some(index) = self.open.iter().rposition(ends) {
                    self.passage = self.open[index].suspended;
                    self.open.truncate(index);
                    self.revision += 1;
                    return self.arrive(pc);
                }
            }
            _ => {}
        }
        let entered = self.open.last_mut().filter(|open| open.routine.is_none());
        self.has_entered = entered.map(|open| open.routine = Some(pc)).is_some();
    }

    fn interrupt(&mut self) {
        let suspended = std::mem::take(&mut self.passage);
        self.push(Open { site: self.last_pc, routine: None, return_to: None, stack_pointer: 0, suspended });
    }

    fn push(&mut self, open: Open) {
        if self.open.len() == MOST_CALLS {
            self.open.remove(0);
        }
        self.open.push(open);
        self.revision += 1;
    }
}

/// From a call to where it returns.
fn span(shape: &Shape) -> u32 {
    u32::from(shape.length) + if shape.has_delay_slot { DELAY_SLOT_BYTES } else { 0 }
}

/// Follows the calls of some CPUs.
pub(super) struct Calls {
    interest: Interest,
    pub trackers: Vec<Tracker>,
    is_interrupt: bool,
}

impl Calls {
    /// `cpus` has a bit for each.
    pub fn new(machine: &dyn Machine, cpus: u8) -> Self {
        let interest = Interest { every_instruction: cpus, events: true, ..Interest::default() };
        Self { interest, trackers: machine.cpus().iter().map(Tracker::new).collect(), is_interrupt: false }
    }
}

impl Observer for Calls {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        self.trackers[core.cpu()].instruction(core);
        true
    }

    fn event(&mut self, event: &Event) {
        self.is_interrupt |= event.kind == EventKind::Interrupt;
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        if std::mem::take(&mut self.is_interrupt) {
            self.trackers[core.cpu()].interrupt();
        }
        true
    }
}

/// Looks on a stack for addresses that follow calls.
struct Search<'a> {
    machine: &'a dyn Machine,
    view: &'a CpuView,
    registers: [u32; MOST_REGISTERS],
}

impl Search<'_> {
    fn register(&self, name: &str) -> Option<u32> {
        register_index(self.view, name).map(|index| self.registers[index])
    }

    fn peek<const N: usize>(&self, address: u32) -> [u8; N] {
        let mut bytes = [0; N];
        self.machine.peek(self.view.space, address, &mut bytes);
        bytes
    }

    /// The call that would return there, and its target.
    fn call_before(&self, return_to: u32) -> Option<(u32, Shape)> {
        let architecture = self.view.architecture;
        let unit = if self.register("ss").is_some() { 1 } else { 2 };
        let lengths = (2..=LONGEST_CALL).rev().filter(|length| (length | return_to).is_multiple_of(unit));
        let sites = lengths.map(|length| (length, advance(architecture, return_to, length.wrapping_neg())));
        sites.into_iter().find_map(|(length, site)| {
            let shape = shape(architecture, site, &self.peek::<LONGEST_INSTRUCTION>(linear(architecture, site)));
            (shape.flow == Flow::Call && span(&shape) == length).then_some((site, shape))
        })
    }

    /// Each call's site and target, innermost first. `inner` is where the innermost has got to.
    fn guess(&self, inner: u32, is_leaf: bool) -> Vec<(u32, Option<u32>)> {
        let top = self.registers[stack_pointer(self.view)];
        let mut calls = match self.register("ss") {
            Some(segment) => self.on_x86_stack(segment << 16 | top, inner),
            None => {
                let step = if self.view.architecture == Architecture::Sh2 { 4 } else { 2 };
                let stacked = (0..SEARCHED_BYTES)
                    .step_by(step)
                    .map(|offset| u32::from_be_bytes(self.peek(top.wrapping_add(offset))));
                let addresses = self.register("pr").filter(|_| is_leaf).into_iter().chain(stacked);
                addresses.filter_map(|address| self.call_before(address)).collect()
            }
        };
        calls.dedup_by_key(|call| call.0);
        calls.into_iter().take(MOST_GUESSES).map(|(site, shape)| (site, shape.target)).collect()
    }

    fn on_x86_stack(&self, top: u32, mut inner: u32) -> Vec<(u32, Shape)> {
        const FAR_CALL_BYTES: u8 = 5;
        let mut calls = Vec::new();
        for offset in (0..SEARCHED_BYTES.min(0x1_0000 - (top & 0xFFFF))).step_by(2) {
            let far = u32::from_le_bytes(self.peek(linear(self.view.architecture, top + offset)));
            let leads_here =
                |shape: &Shape| shape.target.is_none_or(|target| inner.wrapping_sub(target) < LONGEST_ROUTINE);
            let near = self.call_before(inner & !0xFFFF | far & 0xFFFF).filter(|call| leads_here(&call.1));
            let far =
                || self.call_before(far).filter(|call| call.1.length == FAR_CALL_BYTES || call.1.target.is_none());
            if let Some(call) = near.or_else(far) {
                inner = call.0;
                calls.push(call);
            }
        }
        // An indirect call has no target to check, so it counts only if a direct one leads to it.
        while calls.pop_if(|call| call.1.target.is_none()).is_some() {}
        calls
    }
}
