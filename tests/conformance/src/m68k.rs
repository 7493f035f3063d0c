//! SingleStepTests' 68000 cases.
//!
//! The interpreter runs each case a second time with all of memory behind a device, which sees every bus cycle.

use std::collections::BTreeMap;

use serde::Deserialize;
use undercroft_cpu::{Access, Bus, Clock, Direction, Endian, Guest, Marks, Memory, Width};
use undercroft_jit::{Engine, EngineKind, Translated};
use undercroft_m68k::{Cpu, Status};

use crate::{Runner, flat};

const ADDRESS_BITS: u32 = 24;
/// The vectors' PC is that of the next prefetch.
const QUEUE_BYTES: u32 = 4;

#[derive(Deserialize)]
pub struct Case {
    name: String,
    initial: State,
    #[serde(rename = "final")]
    expected: State,
    cycles: u64,
    bus: Vec<Activity>,
}

#[derive(Deserialize)]
struct State {
    regs: BTreeMap<String, u32>,
    prefetch: [u16; 2],
    ram: Vec<(u32, u8)>,
}

/// A kind and its cycles; for an access, also the function code, address, data, UDS and LDS.
#[derive(Deserialize)]
struct Activity(
    String,
    u64,
    #[serde(default)]
    #[expect(dead_code, reason = "a bus is not told the function code")]
    u8,
    #[serde(default)] u32,
    #[serde(default)] u32,
    #[serde(default)] u8,
    #[serde(default)] u8,
);

#[derive(Debug, PartialEq)]
struct BusCycle {
    start: u64,
    direction: Direction,
    width: Width,
    address: u32,
    value: u32,
}

impl State {
    fn cpu(&self, memory: &Memory) -> Cpu {
        let value = |name: &str| self.regs.get(name).copied().unwrap_or_default();
        let mut cpu = Cpu::new(memory);
        cpu.set_sr(Status::from_bits_truncate(value("sr") as u16));
        for number in 0..8 {
            cpu.set_d(number, value(&format!("d{number}")));
            cpu.set_a(number, value(&format!("a{number}")));
        }
        cpu.set_usp(value("usp"));
        cpu.set_ssp(value("ssp"));
        cpu.set_pc(value("pc").wrapping_sub(QUEUE_BYTES), memory);
        cpu.set_prefetch(self.prefetch);
        cpu
    }
}

impl Case {
    /// The accesses that reach the bus, which one to an odd address does not.
    fn bus_cycles(&self) -> Vec<BusCycle> {
        let mut now = 0;
        let cycle = |&Activity(ref kind, cycles, _, even, data, upper, lower): &Activity| {
            let start = now;
            now += cycles;
            let direction = match kind.as_str() {
                "r" => Direction::Read,
                "w" => Direction::Write,
                _ => return None,
            };
            let (width, address, value) = match (upper, lower) {
                (1, 0) => (Width::Byte, even, data >> 8),
                (0, 1) => (Width::Byte, even + 1, data & 0xFF),
                _ => (Width::Word, even, data),
            };
            Some(BusCycle { start, direction, width, address, value })
        };
        self.bus.iter().filter_map(cycle).collect()
    }
}

struct FlatBus {
    memory: Memory,
    clock: Clock,
    cycles: Vec<BusCycle>,
}

impl FlatBus {
    fn new() -> Self {
        Self { memory: flat::new(ADDRESS_BITS), clock: Clock::default(), cycles: Vec::new() }
    }

    fn note(&mut self, direction: Direction, Access { width, address, .. }: Access, value: u32) {
        self.cycles.push(BusCycle { start: self.clock.now, direction, width, address, value });
    }

    /// Runs a case with the status bits in `hidden` cleared, and puts them back afterwards.
    fn run(&mut self, engine: &mut Engine<Cpu, Self>, case: &Case, hidden: Status) -> Result<Translated, String> {
        flat::load(&mut self.memory, &case.initial.ram, &case.expected.ram);
        let (mut cpu, expected) = (case.initial.cpu(&self.memory), case.expected.cpu(&self.memory));
        (self.clock, self.cycles) = Default::default();
        cpu.set_sr(cpu.sr() - hidden);
        let translated = engine.step(&mut cpu, self);
        cpu.set_sr(cpu.sr() | hidden);

        let mut wrong = Vec::new();
        for ((name, _, found), (.., expected)) in cpu.named_registers().zip(expected.named_registers()) {
            if found != expected {
                wrong.push(format!("{name} is {found:X}, not {expected:X}"));
            }
        }
        if cpu.prefetch() != expected.prefetch() {
            wrong.push(format!("the queue is {:04X?}, not {:04X?}", cpu.prefetch(), expected.prefetch()));
        }
        if self.clock.now != case.cycles {
            wrong.push(format!("{} cycles, not {}", self.clock.now, case.cycles));
        }
        wrong.extend(flat::check_and_clear(&mut self.memory, &case.initial.ram, &case.expected.ram, |_| u8::MAX).err());
        if wrong.is_empty() { Ok(translated) } else { Err(wrong.join(", ")) }
    }
}

impl Bus for FlatBus {
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn read_device(&mut self, access: Access) -> u32 {
        let value = self.memory.peek(Endian::Big, access.width, access.address);
        self.note(Direction::Read, access, value);
        value
    }

    fn write_device(&mut self, access: Access, value: u32) {
        self.memory.poke(Endian::Big, access.width, access.address, value);
        self.note(Direction::Write, access, value);
    }
}

pub struct M68k {
    engine: Engine<Cpu, FlatBus>,
    plain: FlatBus,
    /// For the interpreter.
    watched: Option<FlatBus>,
}

impl M68k {
    pub fn new(engine: EngineKind) -> Self {
        let watched = (engine == EngineKind::Interp).then(|| {
            let mut bus = FlatBus::new();
            bus.memory.set_marks(0..1 << ADDRESS_BITS, Marks::DEVICE, true);
            bus
        });
        Self { engine: Engine::new(engine), plain: FlatBus::new(), watched }
    }
}

/// Half the cases set the trace bit, under which the JIT only interprets. This is the bit if the case has it and
/// merely carries it along, so that the JIT can be tried without.
fn idle_trace_bit(case: &Case) -> Status {
    let traced =
        |state: &State| Status::from_bits_truncate(state.regs.get("sr").map_or(0, |&sr| sr as u16)) & Status::T;
    let uses_sr = ["toSR", "fromSR", "RTE", "STOP"].iter().any(|name| case.name.contains(name));
    if uses_sr { Status::empty() } else { traced(&case.initial) & traced(&case.expected) }
}

impl Runner for M68k {
    type Case = Case;

    fn name(case: &Case) -> &str {
        &case.name
    }

    fn run(&mut self, case: &Case) -> Result<Translated, String> {
        let Some(watched) = &mut self.watched else {
            return self.plain.run(&mut self.engine, case, idle_trace_bit(case));
        };
        watched.run(&mut self.engine, case, Status::empty())?;
        let expected = case.bus_cycles();
        if watched.cycles != expected {
            return Err(format!("the bus saw {:X?}, not {expected:X?}", watched.cycles));
        }
        self.plain.run(&mut self.engine, case, Status::empty())
    }
}
