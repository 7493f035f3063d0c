//! The cases of SingleStepTests' SH-4 suite that an SH-2 shares: four instructions on a flat 32-bit bus.

use std::collections::BTreeMap;

use serde::Deserialize;
use undercroft_cpu::{Access, Bus, Clock, Endian, Guest, Marks, Memory, WINDOW_BITS, WINDOW_SIZE, Width, Window};
use undercroft_jit::{Engine, EngineKind, Translated};
use undercroft_sh2::{Alignment, Cpu, Registers, Status};

use crate::Runner;

/// The second of the four is the one under test.
const TESTED: usize = 1;

#[derive(Deserialize)]
pub struct Case {
    name: String,
    opcodes: [u16; 5],
    initial: State,
    #[serde(rename = "final")]
    expected: State,
    reads: Vec<(u32, u32)>,
    writes: Vec<(u32, u32)>,
}

#[derive(Deserialize)]
struct State {
    regs: BTreeMap<String, u32>,
}

impl State {
    fn registers(&self) -> Registers {
        let value = |name: &str| self.regs.get(name).copied().unwrap_or_default();
        let [pc, sr, gbr, vbr, mach, macl, pr] = ["pc", "sr", "gbr", "vbr", "mach", "macl", "pr"].map(value);
        let r = std::array::from_fn(|number| value(&format!("r{number}")));
        Registers { r, pc, sr: Status::from_bits_truncate(sr), gbr, vbr, mach, macl, pr, branch_target: None }
    }
}

/// All a device, but for the instruction about to run.
struct CaseBus {
    memory: Memory,
    clock: Clock,
    answers: Vec<(u32, u32)>,
    reads: Vec<u32>,
    writes: Vec<(u32, u32)>,
}

impl Bus for CaseBus {
    const WINDOWED: bool = true;

    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn read_device(&mut self, access: Access) -> u32 {
        self.reads.push(access.address);
        self.answers.get(self.reads.len() - 1).map_or(0, |&(_, value)| value)
    }

    fn write_device(&mut self, access: Access, value: u32) {
        self.writes.push((access.address, value));
    }
}

pub struct Sh2 {
    engine: Engine<Cpu, CaseBus>,
    bus: CaseBus,
}

impl Sh2 {
    pub fn new(engine: EngineKind) -> Self {
        let mut memory = Memory::new(WINDOW_BITS);
        memory.set_marks(0..WINDOW_SIZE, Marks::DEVICE, true);
        let bus =
            CaseBus { memory, clock: Clock::default(), answers: Vec::new(), reads: Vec::new(), writes: Vec::new() };
        Self { engine: Engine::new(engine), bus }
    }

    fn step(&mut self, cpu: &mut Cpu, opcode: u16) -> Translated {
        let (pc, window) = (cpu.pc(), Window { start: 0, read_wait: 0, write_wait: 0 });
        let bytes = window.place(pc)..window.place(pc) + 2;
        self.bus.memory.set_window(pc, Some(window));
        self.bus.memory.set_marks(bytes.clone(), Marks::DEVICE, false);
        self.bus.memory.poke(Endian::Big, Width::Word, bytes.start, opcode.into());
        let translated = self.engine.step(cpu, &mut self.bus);
        self.bus.memory.set_marks(bytes, Marks::DEVICE, true);
        self.bus.memory.take_overwritten_code();
        translated
    }
}

impl Runner for Sh2 {
    type Case = Case;

    fn name(case: &Case) -> &str {
        &case.name
    }

    fn run(&mut self, case: &Case) -> Result<Translated, String> {
        let (initial, expected) = (case.initial.registers(), case.expected.registers());
        let mut cpu = Cpu::new(0, 0).with_alignment(Alignment::Ignored);
        cpu.set_registers(&initial);
        self.bus.answers.clone_from(&case.reads);
        let translated: [Translated; 4] = std::array::from_fn(|_| {
            let index = (cpu.pc().wrapping_sub(initial.pc) / 2).min(4);
            self.step(&mut cpu, case.opcodes[index as usize])
        });

        let mut wanted = cpu.clone();
        wanted.set_registers(&expected);
        let differing =
            cpu.named_registers().zip(wanted.named_registers()).filter(|(found, expected)| found != expected);
        let mut wrong: Vec<_> = differing
            .map(|((name, _, found), (.., expected))| format!("{name} is {found:08X}, not {expected:08X}"))
            .collect();
        let (reads, writes) = (std::mem::take(&mut self.bus.reads), std::mem::take(&mut self.bus.writes));
        if !reads.iter().eq(case.reads.iter().map(|(address, _)| address)) || writes != case.writes {
            wrong.push(format!("read {reads:X?} and wrote {writes:X?}, not {:X?} and {:X?}", case.reads, case.writes));
        }
        if wrong.is_empty() { Ok(translated[TESTED]) } else { Err(wrong.join(", ")) }
    }
}
