//! The processor as a machine sees it: its registers, and what happens between instructions.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use undercroft_cpu::{
    Architecture, Bus, Endian, Event, EventKind, Guest, Interpreter, MOST_REGISTERS, Memory, Observer, Ops, PC, Slot,
    Width, Word,
};
use undercroft_jit::Engine;

use crate::flags::{Status, flags_word};
use crate::instruction::Instruction;
use crate::registers::{general_slot, slot};
use crate::saved::Saved;
use crate::{FarPointer, Fault, Flags, Reg8, Reg16, Segment, timing};

const SINGLE_STEP_VECTOR: u8 = 1;

/// Indices in [`Guest::REGISTERS`].
const FIRST_SEGMENT: usize = 8;
const IP: usize = 12;
const FLAGS: usize = 13;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
pub enum Model {
    #[strum(serialize = "8086")]
    I8086,
    #[default]
    #[strum(serialize = "286")]
    I80286,
}

/// A bus with an interrupt controller.
pub trait InterruptBus: Bus {
    /// The INTR pin. A device access that may raise it must end the slice.
    fn interrupt_requested(&mut self) -> bool;

    /// Gives the vector.
    fn acknowledge_interrupt(&mut self) -> u8;
}

/// What the machine must hear of at the end of a slice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// By the observer.
    Paused,
    /// An instruction that this model lacks, for which INT 6 has been raised. Or, if `fatal`, something after which the
    /// CPU cannot go on, and has halted with interrupts off.
    Unsupported { what: String, pc: FarPointer, fatal: bool },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Cpu {
    pub(crate) model: Model,
    pub(crate) slots: [u32; slot::COUNT],
    /// An instruction has run with TF set, and INT 1 comes next.
    pub(crate) trap_pending: bool,
    stop: Option<Stop>,
}

impl Cpu {
    /// As after a reset.
    pub fn new(model: Model) -> Self {
        let mut cpu = Self { model, slots: [0; slot::COUNT], trap_pending: false, stop: None };
        cpu.set_pc(FarPointer::new(0xFFFF, 0));
        cpu.set_flags(Flags::empty());
        cpu.set(slot::IDT_LIMIT, 0x3FF);
        cpu.set(slot::SHADOW, u32::MAX);
        cpu
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: Slot) -> u32 {
        self.slots[usize::from(slot.0)]
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, slot: Slot, value: u32) {
        self.slots[usize::from(slot.0)] = value;
    }

    #[inline]
    pub fn reg16(&self, register: Reg16) -> u16 {
        self.get(register.slot()) as u16
    }

    #[inline]
    pub fn set_reg16(&mut self, register: Reg16, value: u16) {
        self.set(register.slot(), value.into());
    }

    #[inline]
    pub fn reg8(&self, register: Reg8) -> u8 {
        self.get(general_slot(register as u8 & 3)).to_le_bytes()[register as usize >> 2]
    }

    #[inline]
    pub fn set_reg8(&mut self, register: Reg8, value: u8) {
        let slot = general_slot(register as u8 & 3);
        let mut bytes = self.get(slot).to_le_bytes();
        bytes[register as usize >> 2] = value;
        self.set(slot, u32::from_le_bytes(bytes));
    }

    #[inline]
    pub fn segment(&self, segment: Segment) -> u16 {
        segment.slot().map_or(self.pc().segment, |slot| self.get(slot) as u16)
    }

    pub fn set_segment(&mut self, segment: Segment, value: u16) {
        match segment.slot() {
            Some(slot) => self.set(slot, value.into()),
            None => self.set_pc(FarPointer::new(value, self.pc().offset)),
        }
    }

    #[inline]
    pub fn pc(&self) -> FarPointer {
        self.get(PC).into()
    }

    pub fn set_pc(&mut self, pc: FarPointer) {
        self.set(PC, pc.into());
        self.set(slot::LATCHED, 0);
    }

    /// With the fixed bits as `PUSHF` gives them.
    #[inline]
    pub fn flags(&self) -> Flags {
        let status = Status::from(slot::STATUS.map(|slot| Word(self.get(slot))));
        Flags::from_bits_retain(flags_word(self.model, status, Word(self.get(slot::CONTROL))).0 as u16)
    }

    pub fn set_flags(&mut self, flags: Flags) {
        for (slot, value) in slot::STATUS.into_iter().zip(Status::unpack(Word(flags.mask())).values()) {
            self.set(slot, value.0);
        }
        self.set(slot::CONTROL, (flags & Flags::CONTROL).mask());
    }

    pub fn is_halted(&self) -> bool {
        self.get(slot::HALTED) != 0
    }

    /// One slice: takes a pending interrupt or runs instructions, until the clock's deadline at the latest. A halted
    /// CPU skips to the deadline. Call it in a loop, firing due events and setting the deadline in between.
    pub fn run<B: InterruptBus>(
        &mut self,
        engine: &mut Engine<Self, B>,
        bus: &mut B,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Stop> {
        let clock = *bus.clock();
        if clock.now >= clock.deadline {
            return None;
        }
        let requested = bus.interrupt_requested();
        let wanted = requested && self.has(Flags::IF);
        if std::mem::take(&mut self.trap_pending) {
            self.raise(bus, EventKind::Exception, SINGLE_STEP_VECTOR);
        } else if wanted && (self.is_halted() || !self.in_shadow(clock.now)) {
            let vector = bus.acknowledge_interrupt();
            self.raise(bus, EventKind::Interrupt, vector);
        } else if self.is_halted() {
            bus.clock().now = clock.deadline;
        } else {
            if wanted {
                bus.clock().stop_by(clock.now + 1);
            }
            self.set(slot::INTR, requested.into());
            if !engine.run(self, bus, observer) {
                return Some(Stop::Paused);
            }
        }
        self.stop.take()
    }

    /// The first floating-point calculation since the last call. With no coprocessor, it did nothing.
    pub fn take_lost_calculation(&mut self) -> Option<FarPointer> {
        let pc = self.get(slot::LOST_CALCULATION);
        self.set(slot::LOST_CALCULATION, 0);
        (pc != 0).then(|| pc.into())
    }

    #[inline(always)]
    fn has(&self, control: Flags) -> bool {
        self.get(slot::CONTROL) & control.mask() != 0
    }

    fn in_shadow(&self, now: u64) -> bool {
        self.get(slot::SHADOW) == now as u32
    }

    /// Enters an interrupt handler between instructions.
    fn raise<B: Bus>(&mut self, bus: &mut B, kind: EventKind, vector: u8) {
        bus.memory().announce(|| Event::vector(kind, vector));
        self.set(slot::HALTED, 0);
        self.set(slot::LATCHED, 0);
        let model = self.model;
        let mut ops = Interpreter::new(self, bus);
        let mut entry = Instruction::new(model, &mut ops);
        entry.spend(timing::INTR);
        match entry.interrupt(vector) {
            Ok(()) => {}
            Err(Fault::VectorBeyondLimit) => self.fault(bus, Fault::VectorBeyondLimit),
            Err(_) => self.shut_down(bus, "an interrupt with SP at 1, 3 or 5, which shuts an 80286 down"),
        }
    }

    fn shut_down<B: Bus>(&mut self, bus: &mut B, what: &str) {
        self.stop = Some(Stop::Unsupported { what: what.into(), pc: self.pc(), fatal: true });
        self.set(slot::HALTED, 1);
        self.set(slot::CONTROL, 0);
        bus.clock().now += 1;
        bus.clock().end_slice();
    }

    #[cold]
    fn fault<B: Bus>(&mut self, bus: &mut B, fault: Fault) {
        let vector = match fault {
            Fault::Divide { next } => {
                if self.model == Model::I8086 {
                    self.set_pc(FarPointer::new(self.pc().segment, next));
                }
                0
            }
            Fault::Bound => 5,
            Fault::InvalidOpcode(opcode) => {
                self.stop = Some(Stop::Unsupported { what: describe(opcode), pc: self.pc(), fatal: false });
                bus.clock().end_slice();
                6
            }
            Fault::NoCoprocessor => 7,
            Fault::SegmentOverrun => 13,
            Fault::ProtectedMode => return self.shut_down(bus, "protected mode"),
            Fault::Loadall => return self.shut_down(bus, "LOADALL"),
            Fault::VectorBeyondLimit => return self.shut_down(bus, "an interrupt beyond the limit set by LIDT"),
        };
        self.raise(bus, EventKind::Exception, vector);
    }
}

/// Names an invalid opcode, and says so if a 386 has it.
fn describe(opcode: u16) -> String {
    let verdict = match opcode {
        0x64..=0x67 | 0x0F20..=0x0F26 | 0x0F80..=0x0FBF => "needs a 386",
        0x8C | 0x8E => "with FS or GS, needs a 386",
        _ => "not a valid instruction",
    };
    match opcode.to_be_bytes() {
        [0, only] => format!("opcode {only:02X} ({verdict})"),
        [first, second] => format!("opcode {first:02X} {second:02X} ({verdict})"),
    }
}

impl Guest for Cpu {
    const ENDIAN: Endian = Endian::Little;

    #[rustfmt::skip]
    const REGISTERS: &[(&str, u8)] = &[
        ("ax", 16), ("cx", 16), ("dx", 16), ("bx", 16), ("sp", 16), ("bp", 16), ("si", 16), ("di", 16),
        ("es", 16), ("cs", 16), ("ss", 16), ("ds", 16), ("ip", 16), ("flags", 16),
    ];

    type Model = Model;
    type Fault = Fault;

    fn architecture(&self) -> Architecture {
        if self.model == Model::I8086 { Architecture::I8086 } else { Architecture::I80286 }
    }

    #[inline]
    fn read_registers(&self, values: &mut [u32; MOST_REGISTERS]) {
        for (value, &register) in values.iter_mut().zip(Reg16::VARIANTS) {
            *value = self.reg16(register).into();
        }
        for (value, &segment) in values[FIRST_SEGMENT..].iter_mut().zip(Segment::VARIANTS) {
            *value = self.segment(segment).into();
        }
        (values[IP], values[FLAGS]) = (self.pc().offset.into(), self.flags().bits().into());
    }

    fn set_register(&mut self, index: usize, value: u32, _memory: &Memory) {
        match index {
            ..FIRST_SEGMENT => self.set_reg16(Reg16::VARIANTS[index], value as u16),
            FIRST_SEGMENT..IP => self.set_segment(Segment::VARIANTS[index - FIRST_SEGMENT], value as u16),
            IP => self.set_pc(FarPointer::new(self.pc().segment, value as u16)),
            FLAGS => self.set_flags(Flags::from_bits_retain(value as u16)),
            _ => {}
        }
    }

    #[inline(always)]
    fn code_address(pc: u32) -> u32 {
        FarPointer::from(pc).linear()
    }

    #[inline(always)]
    fn model(&self) -> Model {
        self.model
    }

    #[inline(always)]
    fn slots(&self) -> &[u32] {
        &self.slots
    }

    #[inline(always)]
    fn slots_mut(&mut self) -> &mut [u32] {
        &mut self.slots
    }

    #[inline(always)]
    fn slot_width(slot: Slot) -> Width {
        if (1..slot::GDT_BASE.0).contains(&slot.0) { Width::Word } else { Width::Long }
    }

    #[inline(always)]
    fn execute<O: Ops>(model: Model, ops: &mut O) -> Result<(), Fault> {
        Instruction::new(model, ops).run()
    }

    fn step<B: Bus>(&mut self, bus: &mut B) {
        let (tracing, enabled) = (self.has(Flags::TF), self.has(Flags::IF));
        if let Err(fault) = Self::execute(self.model, &mut Interpreter::new(self, bus)) {
            self.fault(bus, fault);
        }
        if tracing {
            // Loading SS holds off the trap too. STI's shadow, the one that comes with a change of IF, does not.
            let held_off = self.in_shadow(bus.clock().now) && enabled == self.has(Flags::IF);
            self.trap_pending = !held_off && !matches!(self.stop, Some(Stop::Unsupported { fatal: true, .. }));
            bus.clock().end_slice();
        }
    }

    #[inline]
    fn may_translate<B: Bus>(&self, _bus: &mut B) -> bool {
        !self.has(Flags::TF) && self.get(slot::LATCHED) == 0
    }
}

impl PartialEq for Cpu {
    fn eq(&self, other: &Self) -> bool {
        Saved::from(self.clone()) == Saved::from(other.clone())
    }
}
