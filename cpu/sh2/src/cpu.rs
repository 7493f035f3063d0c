//! The processor as a machine sees it: its registers, and what happens between instructions.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{
    Architecture, Bus, Endian, Event, EventKind, Guest, Interpreter, MOST_REGISTERS, Memory, Observer, Ops, PC, Slot,
    Width, Word,
};
use undercroft_jit::Engine;

use crate::flow::EXCEPTION_CYCLES;
use crate::instruction::Instruction;
use crate::registers::{general, pack_status, slot, unpack_status};
use crate::{Illegal, Registers, Status};

const ILLEGAL_INSTRUCTION: u8 = 4;
const ILLEGAL_SLOT_INSTRUCTION: u8 = 6;
const ADDRESS_ERROR: u8 = 9;

/// What a misaligned access does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alignment {
    /// It is an address error, as on the chip.
    #[default]
    Checked,
    /// It goes to the bus as it is, as in test vectors that were made with another member of the family.
    Ignored,
}

/// A bus with an interrupt controller.
pub trait InterruptBus: Bus {
    /// The level of the highest pending interrupt: 0 for none, 16 for NMI. An access that may raise it must end the
    /// slice.
    fn interrupt_level(&mut self) -> u8;

    /// Gives that interrupt's vector.
    fn acknowledge_interrupt(&mut self) -> u8;
}

/// What the machine may want to hear of at the end of a slice. The CPU has taken the exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// By the observer.
    Paused,
    Illegal {
        opcode: u16,
        pc: u32,
    },
    AddressError {
        next_pc: u32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Cpu {
    slots: [u32; slot::COUNT],
    alignment: Alignment,
    stop: Option<Stop>,
}

/// The state as it is stored.
#[derive(PartialEq, Serialize, Deserialize)]
struct Saved {
    registers: Registers,
    sleeping: bool,
    address_error: bool,
    shadow: u32,
}

impl Cpu {
    /// As after a reset whose vectors gave `pc` and `sp`.
    pub fn new(pc: u32, sp: u32) -> Self {
        let mut registers = Registers { pc, sr: Status::INTERRUPT_MASK, ..Registers::default() };
        registers.r[15] = sp;
        Saved { registers, sleeping: false, address_error: false, shadow: u32::MAX }.into()
    }

    pub fn with_alignment(self, alignment: Alignment) -> Self {
        Self { alignment, ..self }
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> u32 {
        self.slots[usize::from(slot.0)]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: u32) {
        self.slots[usize::from(slot.0)] = value;
    }

    fn in_delay_slot(&self) -> bool {
        self.get(PC) & slot::IN_DELAY_SLOT != 0
    }

    /// The next instruction.
    pub fn pc(&self) -> u32 {
        Self::visible_pc(self.get(PC))
    }

    pub fn registers(&self) -> Registers {
        let odd = self.get(slot::ODD);
        Registers {
            r: std::array::from_fn(|number| self.get(general(number as u16))),
            pc: if self.in_delay_slot() { self.pc() } else { self.pc() | odd },
            sr: Status::from_bits_retain(pack_status(slot::STATUS.map(|slot| Word(self.get(slot)))).0),
            gbr: self.get(slot::GBR),
            vbr: self.get(slot::VBR),
            mach: self.get(slot::MACH),
            macl: self.get(slot::MACL),
            pr: self.get(slot::PR),
            branch_target: self.in_delay_slot().then(|| self.get(slot::TARGET) | odd),
        }
    }

    pub fn set_registers(&mut self, registers: &Registers) {
        let Registers { r, pc, sr, gbr, vbr, mach, macl, pr, branch_target } = *registers;
        self.set(slot::ODD, branch_target.unwrap_or(pc) & 1);
        let pc = Self::visible_pc(pc) | if branch_target.is_some() { slot::IN_DELAY_SLOT } else { 0 };
        let target = Self::visible_pc(branch_target.unwrap_or_default());
        let others = [(slot::GBR, gbr), (slot::VBR, vbr), (slot::MACH, mach), (slot::MACL, macl), (slot::PR, pr)];
        let status = slot::STATUS.into_iter().zip(unpack_status(Word(sr.bits())).map(|word| word.0));
        for (slot, value) in
            (0..).map(general).zip(r).chain(others).chain(status).chain([(PC, pc), (slot::TARGET, target)])
        {
            self.set(slot, value);
        }
    }

    pub fn is_sleeping(&self) -> bool {
        self.get(slot::SLEEPING) != 0
    }

    /// One slice: takes a pending exception or runs instructions, until the clock's deadline at the latest. A sleeping
    /// CPU skips to the deadline. Call it in a loop, firing due events and setting the deadline in between. Several
    /// CPUs on one memory must share one engine, which then translates their code once.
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
        let level = u32::from(bus.interrupt_level());
        let (interrupted, faulted) = (level > self.get(slot::MODE) >> 4, self.get(slot::ADDRESS_ERROR) != 0);
        let in_shadow = self.get(slot::SHADOW) == clock.now as u32 && !self.is_sleeping();
        if faulted && !self.in_delay_slot() {
            self.stop = Some(Stop::AddressError { next_pc: self.registers().pc });
            self.raise(bus, EventKind::Exception, ADDRESS_ERROR, self.pc());
            // An address error while stacking for one is ignored (SH7604 manual, 4.8.3).
            self.set(slot::ADDRESS_ERROR, 0);
        } else if interrupted && !self.in_delay_slot() && !in_shadow {
            let vector = bus.acknowledge_interrupt();
            self.raise(bus, EventKind::Interrupt, vector, self.pc());
            self.set(slot::MODE, (self.get(slot::MODE) & Status::S.bits()) | level.min(15) << 4);
        } else if self.is_sleeping() {
            bus.clock().now = clock.deadline;
        } else {
            if interrupted || faulted {
                bus.clock().stop_by(clock.now + 1);
            }
            self.set(slot::LEVEL, level);
            if !engine.run(self, bus, observer) {
                return Some(Stop::Paused);
            }
        }
        self.stop.take()
    }

    fn raise<B: Bus>(&mut self, bus: &mut B, kind: EventKind, vector: u8, return_to: u32) {
        bus.memory().announce(|| Event::vector(kind, vector));
        let return_to = return_to | self.get(slot::ODD);
        self.set(slot::ODD, 0);
        self.set(slot::SLEEPING, 0);
        let alignment = self.alignment;
        let mut ops = Interpreter::new(self, bus);
        ops.cycles(EXCEPTION_CYCLES);
        Instruction::new(alignment, &mut ops).enter_handler(vector, Word(return_to));
    }

    /// `start` is what `PC` was.
    #[cold]
    fn illegal<B: Bus>(&mut self, bus: &mut B, opcode: u16, start: u32) {
        self.stop = Some(Stop::Illegal { opcode, pc: Self::visible_pc(start) });
        bus.clock().end_slice();
        if start & slot::IN_DELAY_SLOT == 0 {
            self.raise(bus, EventKind::Exception, ILLEGAL_INSTRUCTION, start);
        } else {
            self.raise(bus, EventKind::Exception, ILLEGAL_SLOT_INSTRUCTION, self.get(slot::TARGET));
        }
    }
}

impl Guest for Cpu {
    const ENDIAN: Endian = Endian::Big;

    #[rustfmt::skip]
    const REGISTERS: &[(&str, u8)] = &[
        ("r0", 32), ("r1", 32), ("r2", 32), ("r3", 32), ("r4", 32), ("r5", 32), ("r6", 32), ("r7", 32),
        ("r8", 32), ("r9", 32), ("r10", 32), ("r11", 32), ("r12", 32), ("r13", 32), ("r14", 32), ("r15", 32),
        ("pc", 32), ("sr", 32), ("gbr", 32), ("vbr", 32), ("mach", 32), ("macl", 32), ("pr", 32),
    ];

    type Model = Alignment;
    type Fault = Illegal;

    fn architecture(&self) -> Architecture {
        Architecture::Sh2
    }

    #[inline]
    fn read_registers(&self, values: &mut [u32; MOST_REGISTERS]) {
        let Registers { r, pc, sr, gbr, vbr, mach, macl, pr, .. } = self.registers();
        values[..16].copy_from_slice(&r);
        values[16..23].copy_from_slice(&[pc, sr.bits(), gbr, vbr, mach, macl, pr]);
    }

    /// A new PC abandons a branch that is under way.
    fn set_register(&mut self, index: usize, value: u32, _memory: &Memory) {
        let mut all = self.registers();
        match Self::REGISTERS.get(index).map(|register| register.0) {
            Some("pc") => (all.pc, all.branch_target) = (value, None),
            Some("sr") => all.sr = Status::from_bits_truncate(value),
            Some("gbr") => all.gbr = value,
            Some("vbr") => all.vbr = value,
            Some("mach") => all.mach = value,
            Some("macl") => all.macl = value,
            Some("pr") => all.pr = value,
            Some(_) => all.r[index] = value,
            None => {}
        }
        self.set_registers(&all);
    }

    #[inline(always)]
    fn model(&self) -> Alignment {
        self.alignment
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
        if slot::STATUS.contains(&slot) { Width::Byte } else { Width::Long }
    }

    #[inline(always)]
    fn visible_pc(pc: u32) -> u32 {
        pc & !slot::IN_DELAY_SLOT
    }

    #[inline(always)]
    fn execute<O: Ops>(alignment: Alignment, ops: &mut O) -> Result<(), Illegal> {
        Instruction::new(alignment, ops).run()
    }

    fn step<B: Bus>(&mut self, bus: &mut B) {
        let start = self.get(PC);
        if let Err(Illegal(opcode)) = Self::execute(self.alignment, &mut Interpreter::new(self, bus)) {
            self.illegal(bus, opcode, start);
        }
    }

    #[inline]
    fn may_translate<B: Bus>(&self, _bus: &mut B) -> bool {
        true
    }
}

impl From<Cpu> for Saved {
    fn from(cpu: Cpu) -> Self {
        Self {
            registers: cpu.registers(),
            sleeping: cpu.is_sleeping(),
            address_error: cpu.get(slot::ADDRESS_ERROR) != 0,
            shadow: cpu.get(slot::SHADOW),
        }
    }
}

impl From<Saved> for Cpu {
    fn from(saved: Saved) -> Self {
        let mut cpu = Self { slots: [0; slot::COUNT], alignment: Alignment::Checked, stop: None };
        cpu.set_registers(&saved.registers);
        cpu.set(slot::SLEEPING, saved.sleeping.into());
        cpu.set(slot::ADDRESS_ERROR, saved.address_error.into());
        cpu.set(slot::SHADOW, saved.shadow);
        cpu
    }
}

impl PartialEq for Cpu {
    fn eq(&self, other: &Self) -> bool {
        Saved::from(self.clone()) == Saved::from(other.clone())
    }
}
