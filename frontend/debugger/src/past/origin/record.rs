//! Everything that happened in a short window of the past, in order.

use undercroft_cpu::{Architecture, Core, Direction, Event, EventKind, Interest, Maker, Observer, Space, Transfer};
use undercroft_symbols::{LONGEST_INSTRUCTION, linear};

use crate::past::writer::byte_of;
use undercroft::Moment;

pub const MOST_SLOTS: usize = 32;

/// An instruction, with what it takes to run it again.
pub struct Step {
    pub cpu: usize,
    pub count: u64,
    pub pc: u32,
    pub architecture: Architecture,
    pub slots: [u32; MOST_SLOTS],
    pub code: [u8; LONGEST_INSTRUCTION],
    pub accesses: Vec<Transfer>,
}

impl Step {
    /// From one address to another that is near it. A bus drops high bits, and every bus has these.
    pub fn distance(from: u32, to: u32) -> u32 {
        const SHARED_LINES: u32 = 0xF_FFFF;
        to.wrapping_sub(from) & SHARED_LINES
    }

    /// The canonical address and the value of a byte that it read or wrote.
    pub fn moved(&self, direction: Direction, address: u32) -> Option<(u32, u8)> {
        let is_big_endian = matches!(self.architecture, Architecture::M68000 | Architecture::Sh2);
        let accesses =
            self.accesses.iter().filter(|access| (access.direction, access.space) == (direction, Space::Memory));
        accesses.rev().find_map(|access| {
            let offset = Self::distance(access.address, address);
            Some((access.canonical.wrapping_add(offset), byte_of(access, offset, is_big_endian)?))
        })
    }

    pub fn port_value(&self) -> u32 {
        self.accesses.iter().find(|access| access.space == Space::Port).and_then(|access| access.value).unwrap_or(0)
    }
}

pub enum Happening {
    Step(Box<Step>),
    /// By DMA, by firmware, or by a CPU that takes an interrupt.
    Moved {
        transfer: Transfer,
        cpu: usize,
        moment: Moment,
    },
    Edited {
        address: u32,
        moment: Moment,
    },
}

pub struct Record {
    interest: Interest,
    /// Each with the count of frames before it.
    pub happenings: Vec<(u64, Happening)>,
    pub frame: u64,
    /// By CPU: the instruction whose accesses may be yet to come.
    running: Vec<Option<Box<Step>>>,
    told: Vec<Transfer>,
    is_interrupt: bool,
}

impl Record {
    pub fn new(cpus: usize) -> Self {
        let running = std::iter::repeat_with(|| None).take(cpus).collect();
        Self {
            interest: Interest::everything(),
            happenings: Vec::new(),
            frame: 0,
            running,
            told: Vec::new(),
            is_interrupt: false,
        }
    }

    pub fn push(&mut self, happening: Happening) {
        self.happenings.push((self.frame, happening));
    }

    fn complete(&mut self, cpu: usize) {
        if let Some(step) = self.running[cpu].take() {
            self.push(Happening::Step(step));
        }
    }

    /// The machine has returned. An instruction that it has paused before has not run.
    pub fn finish(&mut self, completed: impl Fn(usize) -> u64) {
        for cpu in 0..self.running.len() {
            self.running[cpu].take_if(|step| step.count >= completed(cpu));
            self.complete(cpu);
        }
    }
}

impl Observer for Record {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let (cpu, pc, architecture, count) = (core.cpu(), core.pc(), core.architecture(), core.clock().instructions);
        self.complete(cpu);
        let mut step =
            Box::new(Step { cpu, count, pc, architecture, slots: [0; _], code: [0; _], accesses: Vec::new() });
        step.slots[..core.slots().len()].copy_from_slice(core.slots());
        core.peek(linear(architecture, pc), &mut step.code);
        self.running[cpu] = Some(step);
        true
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.told.push(transfer.clone());
    }

    fn event(&mut self, event: &Event) {
        self.is_interrupt |= event.kind == EventKind::Interrupt;
    }

    /// What a device moves on the way to an instruction's last access comes before the instruction.
    fn settled(&mut self, core: &mut dyn Core) -> bool {
        let (cpu, mut told) = (core.cpu(), std::mem::take(&mut self.told));
        let is_access = |transfer: &Transfer| matches!(transfer.maker, Maker::Cpu { .. });
        let is_own = !std::mem::take(&mut self.is_interrupt) && self.running[cpu].is_some();
        let during = told.iter().rposition(is_access).filter(|_| is_own).map_or(0, |last| last + 1);
        let moment = if cpu == 0 { Moment::Cycle(core.clock().now) } else { crate::past::moment_of(core, false) };
        for (index, transfer) in told.drain(..).enumerate() {
            if index >= during {
                self.complete(cpu);
            }
            match self.running[cpu].as_mut().filter(|_| is_access(&transfer)) {
                Some(step) => step.accesses.push(transfer),
                None => self.push(Happening::Moved { transfer, cpu, moment }),
            }
        }
        self.complete(cpu);
        self.told = told;
        true
    }
}
