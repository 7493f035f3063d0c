//! The CPU as a machine sees it: its registers, and a slice of running with the interrupts and traces that are due.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{
    Architecture, Bus, Endian, Event, EventKind, Guest, Interpreter, MOST_REGISTERS, Memory, Observer, Ops, PC, Slot,
    Width, Word,
};
use undercroft_jit::Engine;

use crate::exception::{Fault, vector};
use crate::execution::{BUS_CYCLE, Execution, Outcome};
use crate::flags;
use crate::registers::{
    ACTIVITY, Activity, INTERRUPT_MASK, INTERRUPT_SHIFT, OTHER_SP, QUEUE, REQUESTED, SLOT_COUNT, SP, SUPERVISOR,
    SYSTEM, SYSTEM_BITS, Status, TRACE, address, data, register,
};

/// The level that the mask cannot hold off. It is taken once each time that it is asserted.
const NON_MASKABLE: u8 = 7;

const STOP_LENGTH: u32 = 4;

/// A stopped CPU looks at its interrupt pins once in this many cycles.
const STOP_PERIOD: u64 = 4;

/// A device's answer to an interrupt acknowledge cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vector {
    Auto,
    Number(u8),
}

/// A bus with the 68000's interrupt and reset pins.
pub trait InterruptBus: Bus {
    /// The level on the IPL pins, from 0 to 7. A device access that may raise it, or lower it from 7, must end the
    /// slice.
    fn interrupt_level(&mut self) -> u8;

    /// Called at the start of the acknowledge cycle. The CPU adds that cycle's four clocks; the bus adds any waits.
    fn acknowledge_interrupt(&mut self, level: u8) -> Vector;

    /// The `RESET` instruction has run.
    fn reset_devices(&mut self);
}

/// Why a slice ended, where the machine needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The observer paused the run.
    Paused,
    /// A bus or address error came while one was being stacked. Said once.
    Halted { pc: u32 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "State", into = "State")]
pub struct Cpu {
    slots: [u32; SLOT_COUNT],
    latches: Latches,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Latches {
    /// The last instruction was traced, and the exception is still to come.
    trace_due: bool,
    /// Level 7 has been taken, and has been asserted ever since.
    non_maskable_taken: bool,
}

/// What the guest can tell, in one canonical form.
#[derive(PartialEq, Serialize, Deserialize)]
struct State {
    /// D0 to D7, then A0 to A7.
    registers: [u32; 16],
    other_sp: u32,
    sr: u16,
    pc: u32,
    prefetch: [u16; 2],
    activity: Activity,
    latches: Latches,
}

impl From<&Cpu> for State {
    fn from(cpu: &Cpu) -> Self {
        Self {
            registers: std::array::from_fn(|number| cpu.get(register(number as u8))),
            other_sp: cpu.get(OTHER_SP),
            sr: cpu.sr().bits(),
            pc: cpu.pc(),
            prefetch: cpu.prefetch(),
            activity: cpu.activity(),
            latches: cpu.latches,
        }
    }
}

impl From<Cpu> for State {
    fn from(cpu: Cpu) -> Self {
        Self::from(&cpu)
    }
}

impl From<State> for Cpu {
    fn from(state: State) -> Self {
        let mut cpu = Self { slots: [0; SLOT_COUNT], latches: state.latches };
        cpu.set_sr(Status::from_bits_truncate(state.sr));
        for (number, value) in (0..).zip(state.registers) {
            cpu.set(register(number), value);
        }
        cpu.set(OTHER_SP, state.other_sp);
        cpu.set(PC, state.pc);
        cpu.set_prefetch(state.prefetch);
        cpu.set(ACTIVITY, state.activity as u32);
        cpu
    }
}

impl PartialEq for Cpu {
    fn eq(&self, other: &Self) -> bool {
        State::from(self) == State::from(other)
    }
}

impl Cpu {
    /// A CPU just out of reset, with its stack pointer and PC from the first two vectors.
    pub fn new(memory: &Memory) -> Self {
        let mut cpu = Self { slots: [0; SLOT_COUNT], latches: Latches::default() };
        cpu.set_sr(Status::S | Status::INTERRUPT_MASK);
        cpu.set_ssp(memory.peek(Endian::Big, Width::Long, 0));
        cpu.set_pc(memory.peek(Endian::Big, Width::Long, 4), memory);
        cpu
    }

    /// A CPU with the registers that [`Guest::slots`] gave.
    pub fn from_slots(slots: &[u32]) -> Self {
        Self { slots: slots.try_into().expect("the slots are a 68000's"), latches: Latches::default() }
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> u32 {
        self.slots[usize::from(slot.0)]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: u32) {
        self.slots[usize::from(slot.0)] = value;
    }

    pub fn d(&self, number: usize) -> u32 {
        self.get(data(number as u8))
    }

    pub fn set_d(&mut self, number: usize, value: u32) {
        self.set(data(number as u8), value);
    }

    /// A7 is the stack pointer in use.
    pub fn a(&self, number: usize) -> u32 {
        self.get(address(number as u8))
    }

    pub fn set_a(&mut self, number: usize, value: u32) {
        self.set(address(number as u8), value);
    }

    fn stack_pointer(&self, supervisor: bool) -> Slot {
        if supervisor == (self.get(SYSTEM) & SUPERVISOR != 0) { SP } else { OTHER_SP }
    }

    pub fn usp(&self) -> u32 {
        self.get(self.stack_pointer(false))
    }

    pub fn set_usp(&mut self, value: u32) {
        self.set(self.stack_pointer(false), value);
    }

    pub fn ssp(&self) -> u32 {
        self.get(self.stack_pointer(true))
    }

    pub fn set_ssp(&mut self, value: u32) {
        self.set(self.stack_pointer(true), value);
    }

    #[inline]
    pub fn sr(&self) -> Status {
        Status::from_bits_truncate((self.get(SYSTEM) | flags::pack(|slot| Word(self.get(slot))).0) as u16)
    }

    /// Changes stacks if S changes.
    pub fn set_sr(&mut self, sr: Status) {
        let (usp, ssp, sr) = (self.usp(), self.ssp(), u32::from(sr.bits()));
        self.set(SYSTEM, sr & SYSTEM_BITS);
        self.set_usp(usp);
        self.set_ssp(ssp);
        for (slot, value) in flags::unpack(Word(sr)) {
            self.set(slot, value.0);
        }
    }

    /// The address of the next instruction, or of the `STOP` at which the CPU waits.
    pub fn pc(&self) -> u32 {
        self.get(PC)
    }

    /// Goes on at `pc`, even if stopped. The queue is refilled with no time taken and no device disturbed.
    pub fn set_pc(&mut self, pc: u32, memory: &Memory) {
        self.set(PC, pc);
        self.set(QUEUE, memory.peek(Endian::Big, Width::Long, pc));
        self.set(ACTIVITY, Activity::Running as u32);
    }

    /// The opcode at the PC and the word after it, as they were fetched.
    pub fn prefetch(&self) -> [u16; 2] {
        [(self.get(QUEUE) >> 16) as u16, self.get(QUEUE) as u16]
    }

    pub fn set_prefetch(&mut self, [opcode, following]: [u16; 2]) {
        self.set(QUEUE, u32::from(opcode) << 16 | u32::from(following));
    }

    /// Lets the queue see bytes that a debugger has written.
    pub fn notice_poke(&mut self, address: u32, length: u32, memory: &Memory) {
        let last_queued = self.pc().wrapping_add(3).wrapping_sub(address) & memory.address_mask();
        if last_queued < length.saturating_add(3) {
            self.set(QUEUE, memory.peek(Endian::Big, Width::Long, self.pc()));
        }
    }

    fn activity(&self) -> Activity {
        Activity::from_repr(self.get(ACTIVITY)).expect("the slot holds only activities")
    }

    /// Whether the CPU waits at a `STOP`, or has halted.
    pub fn is_stopped(&self) -> bool {
        matches!(self.activity(), Activity::Stopped | Activity::Halted)
    }

    /// One slice: takes a trace or an interrupt that is due, then runs until the clock's deadline or until something
    /// ends the slice early. A stopped CPU skips to the deadline.
    pub fn run<B: InterruptBus>(
        &mut self,
        engine: &mut Engine<Self, B>,
        bus: &mut B,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Stop> {
        let was_halted = self.activity() == Activity::Halted;
        while bus.clock().now < bus.clock().deadline && self.take_exception_due(bus) {}
        if self.is_stopped() {
            let clock = bus.clock();
            clock.now += clock.deadline.saturating_sub(clock.now).next_multiple_of(STOP_PERIOD);
        }
        if !engine.run(self, bus, observer) {
            return Some(Stop::Paused);
        }
        match self.activity() {
            Activity::Resetting => {
                self.set(ACTIVITY, Activity::Running as u32);
                bus.reset_devices();
                None
            }
            Activity::Halted if !was_halted => Some(Stop::Halted { pc: self.pc() }),
            _ => None,
        }
    }

    /// Takes a trace, or failing that an interrupt. Returns whether there was one.
    fn take_exception_due<B: InterruptBus>(&mut self, bus: &mut B) -> bool {
        if self.activity() == Activity::Halted {
            return false;
        }
        if std::mem::take(&mut self.latches.trace_due) {
            let pc = self.wake();
            Execution::new(&mut Interpreter::new(self, bus)).interpose(vector::TRACE, pc);
            return true;
        }
        let level = bus.interrupt_level().min(NON_MASKABLE);
        self.set(REQUESTED, u32::from(level) << INTERRUPT_SHIFT);
        let was_taken = std::mem::replace(&mut self.latches.non_maskable_taken, level == NON_MASKABLE);
        let due = self.get(REQUESTED) > self.get(SYSTEM) & INTERRUPT_MASK || level == NON_MASKABLE && !was_taken;
        if due {
            let outcome = self.interrupt(bus, level);
            Execution::new(&mut Interpreter::new(self, bus)).recover(outcome, false);
        }
        due
    }

    /// Ends any `STOP`, and gives the address at which the program goes on.
    fn wake(&mut self) -> u32 {
        let skipped = if self.activity() == Activity::Stopped { STOP_LENGTH } else { 0 };
        self.set(ACTIVITY, Activity::Running as u32);
        self.pc().wrapping_add(skipped)
    }

    /// 44 cycles, with the acknowledge cycle between the frame's first and second words.
    fn interrupt<B: InterruptBus>(&mut self, bus: &mut B, level: u8) -> Outcome {
        let pc = self.wake();
        let mut ops = Interpreter::new(self, bus);
        ops.cycles(6);
        let entry = Execution::new(&mut ops).start_exception(pc)?;
        ops.set(SYSTEM, ops.get(SYSTEM) & !INTERRUPT_MASK | u32::from(level) << INTERRUPT_SHIFT);
        ops.align();
        let vector = match bus.acknowledge_interrupt(level) {
            Vector::Auto => vector::AUTOVECTORS + level,
            Vector::Number(number) => number,
        };
        bus.memory().announce(|| Event::vector(EventKind::Interrupt, vector));
        let mut ops = Interpreter::new(self, bus);
        ops.cycles(BUS_CYCLE + 4);
        Execution::new(&mut ops).finish_exception(entry, vector)
    }
}

impl Guest for Cpu {
    const ENDIAN: Endian = Endian::Big;

    #[rustfmt::skip]
    const REGISTERS: &[(&str, u8)] = &[
        ("d0", 32), ("d1", 32), ("d2", 32), ("d3", 32), ("d4", 32), ("d5", 32), ("d6", 32), ("d7", 32),
        ("a0", 32), ("a1", 32), ("a2", 32), ("a3", 32), ("a4", 32), ("a5", 32), ("a6", 32), ("a7", 32),
        ("usp", 32), ("ssp", 32), ("sr", 16), ("pc", 32),
    ];

    type Model = ();
    type Fault = Fault;

    fn architecture(&self) -> Architecture {
        Architecture::M68000
    }

    #[inline]
    fn read_registers(&self, values: &mut [u32; MOST_REGISTERS]) {
        for (number, value) in (0..).zip(&mut values[..16]) {
            *value = self.get(register(number));
        }
        values[16..20].copy_from_slice(&[self.usp(), self.ssp(), self.sr().bits().into(), self.pc()]);
    }

    fn set_register(&mut self, index: usize, value: u32, memory: &Memory) {
        match Self::REGISTERS.get(index).map(|register| register.0) {
            Some("usp") => self.set_usp(value),
            Some("ssp") => self.set_ssp(value),
            Some("sr") => self.set_sr(Status::from_bits_truncate(value as u16)),
            Some("pc") => self.set_pc(value, memory),
            Some(_) => self.set(register(index as u8), value),
            None => {}
        }
    }

    fn model(&self) {}

    #[inline(always)]
    fn slots(&self) -> &[u32] {
        &self.slots
    }

    #[inline(always)]
    fn slots_mut(&mut self) -> &mut [u32] {
        &mut self.slots
    }

    #[inline]
    fn execute<O: Ops>((): (), ops: &mut O) -> Outcome {
        Execution::new(ops).execute()
    }

    #[inline]
    fn step<B: Bus>(&mut self, bus: &mut B) {
        let (pc, tracing) = (self.pc(), self.get(SYSTEM) & TRACE != 0);
        let mut ops = Interpreter::new(self, bus);
        let ran = match Self::execute((), &mut ops) {
            Ok(()) => true,
            Err(fault) => Execution::new(&mut ops).raise(fault, pc),
        };
        if tracing && ran {
            ops.end_slice();
            self.latches.trace_due = true;
        }
    }

    #[inline]
    fn may_translate<B: Bus>(&self, bus: &mut B) -> bool {
        self.get(SYSTEM) & TRACE == 0 && self.get(QUEUE) == bus.memory().peek(Endian::Big, Width::Long, self.pc())
    }
}
