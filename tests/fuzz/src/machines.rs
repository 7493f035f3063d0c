//! Every machine, from a moment in its rehearsal: with random code that writes its registers, and from damaged states.

use std::ops::Range;

use fastrand::Rng;
use undercroft::{EngineKind, Input, Machine, MachineKind, Options, Session, Source};
use undercroft_machine::{Architecture, Output, Overlay, RegionKind, Snapshot};

use crate::Case;

type Row = (&'static str, fn(MachineKind) -> Case);

pub const TABLE: &[Row] = &[("code", random_code), ("state", damaged_states)];

const WARM_UP_FRAMES: u64 = 90;
const FRAMES: u64 = 2;
const PC_PORTS: &[Range<u32>] = &[0x20..0x22, 0x40..0x44, 0x60..0x65, 0x70..0x72, 0x388..0x38A, 0x3C0..0x3DB, 0..0x400];
/// The rest of the ST's region for registers gives bus errors.
const ST_REGISTERS: &[Range<u32>] = &[
    0xFF_8200..0xFF_820C,
    0xFF_8240..0xFF_8262,
    0xFF_8604..0xFF_860E,
    0xFF_8800..0xFF_8804,
    0xFF_FA00..0xFF_FA30,
    0xFF_FC00..0xFF_FC08,
];
const SH2_ON_CHIP: Range<u32> = 0xFFFF_FE00..0xFFFF_FFFF;
const SH2_UNCACHED: u32 = 0x2000_0000;

fn build(kind: MachineKind, engine: EngineKind) -> Box<dyn Machine> {
    let session = Session::start(Options { source: Source::Demo(kind), engine, ..Options::default() });
    session.and_then(|session| session.blueprint().build(&Overlay::new())).expect("the rehearsal starts")
}

/// Stops where the main CPU is in RAM, so that its next instructions can be replaced.
fn warm_up(machine: &mut dyn Machine) -> Snapshot {
    let ram: Vec<_> = machine.regions().into_iter().filter(|region| region.kind == RegionKind::Ram).collect();
    let is_in_ram = |machine: &dyn Machine| {
        let address = machine.canonical(0, machine.cpus()[0].code_address);
        ram.iter().any(|region| region.range.contains(&address))
    };
    run(machine, WARM_UP_FRAMES, u64::MAX);
    // Not at a frame's end, where it is likely to be stopped or about to take an interrupt.
    loop {
        let before = machine.counters().instructions;
        machine.run(machine.counters().cycles + 997, None);
        if is_in_ram(machine) && machine.counters().instructions > before + 20 {
            break;
        }
    }
    machine.save()
}

fn run(machine: &mut dyn Machine, frames: u64, slice: u64) {
    let end = machine.counters().frames.saturating_add(frames);
    while machine.counters().frames < end {
        machine.run(machine.counters().cycles.saturating_add(slice), None);
        machine.take_audio(&mut Vec::new());
        machine.take_console();
    }
}

/// The interpreter is also paused and watched, which must make no difference either.
fn random_code(kind: MachineKind) -> Case {
    let mut machines = [EngineKind::Jit, EngineKind::Interp].map(|engine| build(kind, engine));
    machines[1].set_output(Output { video: true, audio: true });
    let (start, cpu) = (warm_up(&mut *machines[0]), machines[0].cpus().remove(0));
    // Only a 68000's supervisor may touch the registers.
    let status = cpu
        .registers
        .iter()
        .position(|register| register.name == "sr")
        .filter(|_| cpu.architecture == Architecture::M68000);
    let supervisor = status.map(|register| Input::SetRegister { cpu: 0, register, value: 0x2300 });
    let listed = machines[0].regions().into_iter().filter(|region| region.kind == RegionKind::Registers);
    let registers: Vec<_> = match kind {
        MachineKind::Pc => PC_PORTS.into(),
        MachineKind::St => ST_REGISTERS.into(),
        _ => listed.map(|region| region.range).chain((kind == MachineKind::Saturn).then_some(SH2_ON_CHIP)).collect(),
    };
    Box::new(move |random| {
        let poke = Input::Poke {
            space: cpu.space,
            address: cpu.code_address,
            bytes: program(random, cpu.architecture, &registers),
        };
        let translated = machines[0].counters().jit_instructions;
        for (machine, slice) in machines.iter_mut().zip([u64::MAX, random.u64(500..50_000)]) {
            machine.restore(&start).expect("its own state fits");
            machine.input(&poke).expect("RAM can be written");
            supervisor.iter().for_each(|input| machine.input(input).expect("a register can be set"));
            run(&mut **machine, FRAMES, slice);
        }
        assert!(machines[0].save().state_hash() == machines[1].save().state_hash(), "the engines differ");
        machines[0].counters().jit_instructions > translated
    })
}

/// A loop of writes and reads of registers, with some random instructions among them.
fn program(random: &mut Rng, architecture: Architecture, registers: &[Range<u32>]) -> Vec<u8> {
    let (mut code, wildness) = (Vec::new(), [0, 1, 4, 16][random.usize(..4)]);
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    for _ in 0..random.usize(1..60) {
        let block = registers[random.usize(..registers.len())].clone();
        let (address, value) = (random.u32(block), random.u32(..) >> [0, 8, 16, 24, 29][random.usize(..5)]);
        let ([port_low, port_high, ..], is_read) = (address.to_le_bytes(), random.u8(..4) == 0);
        code.extend(match architecture {
            _ if random.u8(..16) < wildness => words(&[random.u16(..)]),
            // mov dx, port; mov al, value; then in or out.
            Architecture::I8086 | Architecture::I80286 => {
                vec![0xBA, port_low, port_high, 0xB0, value as u8, if is_read { 0xEC } else { 0xEE }]
            }
            // add.w address, d1; or move.w #value, address.
            Architecture::M68000 if is_read => words(&[0xD279, (address >> 16) as u16, address as u16 & !1]),
            Architecture::M68000 => words(&[0x33FC, value as u16, (address >> 16) as u16, address as u16 & !1]),
            Architecture::Sh2 => {
                let size = random.u16(..3);
                let address = (address | SH2_UNCACHED) >> size << size;
                // R0 is built a byte at a time: shll8 r0; or #byte, r0. The first goes to R1, and R0 to or from @R1.
                let load = |long: u32| long.to_be_bytes().map(|byte| [0x4018, 0xCB00 | u16::from(byte)]).concat();
                let access = if is_read { 0x6210 } else { 0x2100 } | size;
                words(&[load(address), vec![0x6103], load(value), vec![access]].concat())
            }
        });
    }
    let back = |from_end: usize| ((code.len() + from_end) as u16).wrapping_neg();
    let jump = match architecture {
        Architecture::I8086 | Architecture::I80286 => [&[0xE9], &back(3).to_le_bytes()[..]].concat(),
        Architecture::M68000 => words(&[0x6000, back(2)]),
        Architecture::Sh2 => words(&[0xA000 | back(4) >> 1 & 0xFFF, 0x0009]),
    };
    [code, jump].concat()
}

/// Most of a state is memory, so the damage goes to what follows its fields' names.
fn damaged_states(kind: MachineKind) -> Case {
    const SHORT_STRING: u8 = 0xA0;
    let mut machine = build(kind, EngineKind::Jit);
    machine.set_output(Output { video: true, audio: true });
    let sample = rmp_serde::to_vec(&warm_up(&mut *machine)).expect("a state serialises");
    let value_after = |at: usize| {
        let length = usize::from(sample[at].checked_sub(SHORT_STRING).filter(|length| (2..32).contains(length))?);
        let name = sample.get(at + 1..at + 1 + length)?;
        name.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'_')).then_some(at + 1 + length)
    };
    let values: Vec<_> = (0..sample.len()).filter_map(value_after).collect();
    Box::new(move |random| {
        let mut bytes = sample.clone();
        let at = values[random.usize(..values.len())];
        // A small number is its own byte. Anything else keeps its type.
        let at = if bytes[at] < 0x80 { at } else { (at + random.usize(1..4)).min(bytes.len() - 1) };
        bytes[at] = random.u8(..0x80);
        let is_restored = rmp_serde::from_slice(&bytes).is_ok_and(|state| machine.restore(&state).is_ok());
        if is_restored {
            run(&mut *machine, 1, u64::MAX);
        }
        is_restored
    })
}
