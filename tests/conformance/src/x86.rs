//! SingleStepTests' 8086 and 80286 cases.

use std::collections::BTreeMap;

use serde::Deserialize;
use undercroft_cpu::{Access, Bus, Clock, Guest, Memory};
use undercroft_jit::{Engine, EngineKind, Translated};
use undercroft_x86::{Cpu, FarPointer, Flags, Model, Reg16, Segment};

use crate::{Runner, flat};

#[derive(Deserialize)]
pub struct Case {
    name: String,
    flags_mask: u16,
    initial: State,
    #[serde(rename = "final")]
    expected: State,
}

#[derive(Deserialize)]
struct State {
    regs: BTreeMap<String, u16>,
    ram: Vec<(u32, u8)>,
}

struct FlatBus {
    memory: Memory,
    clock: Clock,
}

impl Bus for FlatBus {
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn read_device(&mut self, _access: Access) -> u32 {
        u32::MAX
    }

    fn write_device(&mut self, _access: Access, _value: u32) {}
}

pub struct X86 {
    model: Model,
    engine: Engine<Cpu, FlatBus>,
    bus: FlatBus,
}

impl X86 {
    pub fn new(model: Model, engine: EngineKind) -> Self {
        Self { model, engine: Engine::new(engine), bus: FlatBus { memory: flat::new(21), clock: Clock::default() } }
    }

    fn cpu(&self, state: &State) -> Cpu {
        use Reg16::{AX, BP, BX, CX, DI, DX, SI, SP};
        let value = |name: &str| state.regs.get(name).copied().unwrap_or_default();
        let mut cpu = Cpu::new(self.model);
        for register in [AX, CX, DX, BX, SP, BP, SI, DI] {
            cpu.set_reg16(register, value(register.into()));
        }
        for segment in [Segment::ES, Segment::SS, Segment::DS] {
            cpu.set_segment(segment, value(segment.into()));
        }
        cpu.set_pc(FarPointer::new(value("cs"), value("ip")));
        cpu.set_flags(Flags::from_bits_retain(value("flags")));
        cpu
    }

    /// Runs all the rounds of an instruction, and says how far the JIT took the first.
    fn instruction(&mut self, cpu: &mut Cpu, repeated: bool) -> Translated {
        let (start, count) = (cpu.pc(), cpu.reg16(Reg16::CX));
        let translated = self.engine.step(cpu, &mut self.bus);
        let mut left = count;
        while repeated && cpu.pc() == start && cpu.reg16(Reg16::CX) < left {
            left = cpu.reg16(Reg16::CX);
            self.engine.step(cpu, &mut self.bus);
        }
        translated
    }
}

/// A `LOOP` to itself also counts CX down in place, but that is a new instruction each time.
fn is_repeated(case: &Case) -> bool {
    !case.name.starts_with("loop")
}

impl Runner for X86 {
    type Case = Case;

    fn name(case: &Case) -> &str {
        &case.name
    }

    fn run(&mut self, case: &Case) -> Result<Translated, String> {
        flat::load(&mut self.bus.memory, &case.initial.ram, &case.expected.ram);
        let initial = self.cpu(&case.initial);
        let mut cpu = initial.clone();
        let translated = self.instruction(&mut cpu, is_repeated(case));
        if self.model == Model::I80286 && !cpu.is_halted() {
            self.engine.step(&mut cpu, &mut self.bus);
        }

        let mut wrong = Vec::new();
        for ((name, _, found), (.., before)) in cpu.named_registers().zip(initial.named_registers()) {
            let (found, before) = (found as u16, before as u16);
            let expected = case.expected.regs.get(name).copied().unwrap_or(before);
            if (found ^ expected) & if name == "flags" { case.flags_mask } else { u16::MAX } != 0 {
                wrong.push(format!("{name} is {found:04X}, not {expected:04X}"));
            }
        }
        // An interrupt has pushed the flags. Where is not taken from `flag_address`, which is rounded down to even.
        let stack = FarPointer::new(cpu.segment(Segment::SS), cpu.reg16(Reg16::SP));
        let address_mask = if self.model == Model::I8086 { 0xF_FFFF } else { u32::MAX };
        let pushed_flags = (stack.plus(6).offset == initial.reg16(Reg16::SP))
            .then(|| [4, 5].map(|offset| stack.plus(offset).linear() & address_mask));
        let mask = |address| {
            let byte = pushed_flags.and_then(|addresses| addresses.iter().position(|&at| at == address));
            byte.map_or(u8::MAX, |byte| case.flags_mask.to_le_bytes()[byte])
        };
        wrong.extend(flat::check_and_clear(&mut self.bus.memory, &case.initial.ram, &case.expected.ram, mask).err());
        if wrong.is_empty() { Ok(translated) } else { Err(wrong.join(", ")) }
    }
}
