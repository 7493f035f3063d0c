//! The 68000, in what the vectors leave out.

use fastrand::Rng;
use undercroft_cpu::{Bus, Endian, Marks, Memory, Observer, Width};
use undercroft_jit::{Engine, EngineKind};
use undercroft_m68k::{Cpu, InterruptBus, Status, Stop, Vector};

use crate::random::{self, CODE, DEVICE, RandomBus, Subject};
use crate::vectors;

const ABSENT: u32 = 0x1_3000;
const PRIVILEGED: u32 = 0x1_3100;
const READ_ONLY: u32 = 0x1_3200;
const REGION: u32 = 0x100;
const DATA: std::ops::Range<u32> = 0x1_4000..0x1_F000;

const NOP: u16 = 0x4E71;
const STOP: u16 = 0x4E72;
const RTE: u16 = 0x4E73;
const RTS: u16 = 0x4E75;
const MOVE_TO_SR: u16 = 0x46FC;

#[test]
fn passes_every_vector() {
    // A quarter of the cases end in an exception, which is for the interpreter.
    vectors::all_pass("68000", 76_200, 73);
}

#[test]
fn engines_agree_on_random_code() {
    random::engines_agree::<Cpu, 1, false>(40);
}

#[test]
fn engines_agree_on_random_code_with_an_aligned_bus() {
    random::engines_agree::<Cpu, 4, false>(40);
}

/// An interrupt's number gives its level in the low three bits; numbers from 64 are also its vector.
impl<const ALIGNMENT: u32> InterruptBus for RandomBus<ALIGNMENT> {
    fn interrupt_level(&mut self) -> u8 {
        self.interrupt.map_or(0, |number| number & 7)
    }

    fn acknowledge_interrupt(&mut self, _level: u8) -> Vector {
        self.interrupt.take().filter(|&number| number >= 64).map_or(Vector::Auto, Vector::Number)
    }

    fn reset_devices(&mut self) {
        self.interrupt = None;
    }
}

fn poke_words(memory: &mut Memory, address: u32, words: impl IntoIterator<Item = u16>) {
    memory.poke_bytes(address, &words.into_iter().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

fn mark_regions(memory: &mut Memory) {
    for (start, marks) in [(ABSENT, Marks::ABSENT), (PRIVILEGED, Marks::PRIVILEGED), (READ_ONLY, Marks::READ_ONLY)] {
        memory.set_marks(start..start + REGION, marks, true);
    }
}

fn entry(rng: &mut Rng) -> u32 {
    CODE.start + rng.u32(..16) * (CODE.len() as u32 / 16)
}

/// Random words, with fewer of those that fault and more of what real programs do.
fn fragment(rng: &mut Rng) -> Vec<u16> {
    let (x, y, size, condition) = (rng.u16(..8) << 9, rng.u16(..8), rng.u16(..3) << 6, rng.u16(2..16) << 8);
    let (short, near) = (u16::from((rng.i8(-15..10) * 2) as u8), (rng.i16(-6..6) * 2) as u16);
    let alu = [0x8000, 0x9000, 0xB000, 0xC000, 0xD000][rng.usize(..5)] | x | size;
    let (pointer, move_line) = (rng.u16(2..5) << 3 | y, rng.u16(2..4) << 12);
    match rng.u8(..28) {
        0 | 1 => vec![alu | y, 0x6000 | condition | short],
        2 => vec![0x4A00 | size | y, 0x50C0 | condition | rng.u16(..8)],
        3 => vec![0x7000 | y << 9 | rng.u16(..9), alu | rng.u16(..8), 0x50C8 | rng.u16(..16) << 8 | y, -4i16 as u16],
        4 | 5 => vec![move_line | x | rng.u16(2..5) << 6 | [y, pointer][rng.usize(..2)]],
        6 | 7 => vec![alu | rng.u16(..2) << 8 | 0x28 | y, near],
        8 => vec![0x6102, 0x6004, alu | pointer, RTS],
        // lea near(pc), An; then a store there, or a call.
        9 if rng.u8(..4) == 0 => vec![0x41FA | x, near, [0x3080 | x | y, 0x4E90 | x >> 9][rng.usize(..2)]],
        10 => vec![0x48E7, rng.u16(..), 0x4CDF, rng.u16(..0x100)],
        11 => vec![MOVE_TO_SR, rng.u16(..0x800) | 0x2000],
        12 => vec![0x487A, 6, 0x40E7, RTE],
        13..16 => vec![0xE000 | x | size | rng.u16(..2) << 8 | rng.u16(..0x40)],
        16 => vec![[0x80C0, 0xC0C0][rng.usize(..2)] | x | rng.u16(..2) << 8 | y],
        17 => vec![0x0100 | x | rng.u16(..4) << 6 | y],
        18..25 => vec![alu | rng.u16(..2) << 8 | y],
        25 => vec![0x4000 | rng.u16(..0x1000), near],
        _ => vec![rng.u16(..), near],
    }
}

impl<const ALIGNMENT: u32> Subject<ALIGNMENT> for Cpu {
    /// Fewer lines than the chip has, which keeps comparing memory quick.
    const ADDRESS_BITS: u32 = 20;

    fn create(rng: &mut Rng, memory: &mut Memory) -> Self {
        let vectors: Vec<u8> = (0..256).flat_map(|_| entry(rng).to_be_bytes()).collect();
        memory.poke_bytes(0, &vectors);
        poke_words(memory, CODE.start, std::iter::repeat_with(|| fragment(rng)).flatten().take(CODE.len() / 2));
        poke_words(memory, CODE.end, (CODE.end..DATA.end).step_by(2).map(|_| rng.u16(..)));
        mark_regions(memory);
        Cpu::new(memory)
    }

    fn restart(&mut self, rng: &mut Rng, memory: &Memory) {
        let pointer = |rng: &mut Rng| match rng.u8(..48) {
            0 => rng.u32(CODE) & !1,
            1 | 2 => rng.u32(DEVICE) & !1,
            3 => rng.u32(ABSENT..READ_ONLY + REGION) & !1,
            4 => rng.i32(-8..4) as u32,
            _ => rng.u32(DATA) & !1 | rng.u32(..) << 24,
        };
        let sr = Status::from_bits_truncate(rng.u16(..));
        self.set_sr(if rng.u8(..16) == 0 { sr } else { (sr - Status::T) | Status::S });
        for number in 0..8 {
            self.set_d(number, if rng.bool() { rng.u32(..) } else { rng.i32(-40..40) as u32 });
            self.set_a(number, pointer(rng));
        }
        self.set_usp(pointer(rng));
        self.set_ssp(pointer(rng));
        self.set_pc(entry(rng), memory);
    }

    fn run_slice(
        &mut self,
        engine: &mut Engine<Self, RandomBus<ALIGNMENT>>,
        bus: &mut RandomBus<ALIGNMENT>,
        observer: Option<&mut dyn Observer>,
    ) {
        bus.memory().observe(observer.as_deref());
        self.run(engine, bus, observer);
    }

    fn short_loop(rng: &mut Rng) -> Vec<u8> {
        let (size, mode) = ([0x1000, 0x3000, 0x2000][rng.usize(..3)], rng.u16(3..5));
        let (copy, fill) = (size | 0x200 | mode << 6 | mode << 3, size | 0x201 | mode << 6);
        let body: &[&[u16]] = &[
            &[copy],
            &[copy, copy],
            &[fill],
            &[fill, copy],
            &[size | 0x418, size | 0x2C2],
            &[0x4CD8, 0x001C, 0x48D1, 0x001C, 0x43E9, 12],
            &[0x48E1, 0x7000],
            &[0xB250],
            &[0x5281, 0xB481],
            &[],
        ];
        let mut code = rng.choice(body).unwrap().to_vec();
        match rng.u8(..3) {
            0 => code.extend([0x50C8 | rng.u16(1..8) << 8, !(2 * code.len() as u16 + 1)]),
            counts => {
                code.extend((counts == 1).then_some(0x5300 | rng.u16(..3) << 6));
                code.push(0x6000 | rng.u16(2..16) << 8 | u16::from(!(2 * code.len() as u8 + 1)));
            }
        }
        code.into_iter().flat_map(u16::to_be_bytes).collect()
    }
}

const HANDLERS: u32 = 0x8000;
const STACK: u32 = 0x7000;

/// A short program, in which each vector leads to a `STOP #$2700` of its own.
struct Bench<const ALIGNMENT: u32 = 1> {
    cpu: Cpu,
    bus: RandomBus<ALIGNMENT>,
    stop: Option<Stop>,
}

impl<const ALIGNMENT: u32> Bench<ALIGNMENT> {
    fn new(sr: u16, code: &[u16]) -> Self {
        let mut memory = Memory::new(24);
        for vector in 0..256 {
            memory.poke(Endian::Big, Width::Long, vector * 4, HANDLERS + vector * 4);
            poke_words(&mut memory, HANDLERS + vector * 4, [STOP, 0x2700]);
        }
        poke_words(&mut memory, CODE.start, code.iter().copied());
        mark_regions(&mut memory);
        let mut cpu = Cpu::new(&memory);
        cpu.set_ssp(STACK);
        cpu.set_sr(Status::from_bits_truncate(sr));
        cpu.set_pc(CODE.start, &memory);
        Self { cpu, bus: RandomBus::new(memory, Rng::with_seed(0)), stop: None }
    }

    /// Runs until the CPU stops, or for one slice if it has already.
    fn run_until(&mut self, cycle: u64) -> &mut Self {
        let mut engine = Engine::new(EngineKind::Interp);
        while self.bus.clock().now < cycle {
            self.bus.clock().deadline = cycle;
            self.stop = self.cpu.run(&mut engine, &mut self.bus, None);
            if self.cpu.is_stopped() {
                break;
            }
        }
        self
    }

    fn finish(&mut self) -> &mut Self {
        self.run_until(100_000)
    }

    fn stacked(&self, offset: u32, width: Width) -> u32 {
        self.bus.memory.peek(Endian::Big, width, self.cpu.ssp() + offset)
    }

    fn vector(&self) -> u32 {
        self.cpu.pc().wrapping_sub(HANDLERS) / 4
    }

    /// The vector, the stacked status and the offset in the program to which the handler would return.
    fn exception(&self) -> (u32, u32, u32) {
        (self.vector(), self.stacked(0, Width::Word), self.stacked(2, Width::Long) - CODE.start)
    }
}

fn bench(sr: u16, code: &[u16]) -> Bench {
    Bench::new(sr, code)
}

#[test]
fn an_interrupt_waits_for_the_mask_and_takes_44_cycles() {
    for (interrupt, vector) in [(4, 28), (0x44, 0x44)] {
        let mut bench = bench(0x2400, &[NOP, MOVE_TO_SR, 0x2300, NOP]);
        bench.bus.interrupt = Some(interrupt);
        assert_eq!(bench.run_until(21).exception(), (vector, 0x2300, 6));
        assert_eq!((bench.cpu.sr().bits(), bench.bus.clock().now), (0x2400, 4 + 16 + 44));
    }
}

#[test]
fn level_seven_gets_through_the_mask() {
    let mut bench = bench(0x2700, &[NOP]);
    bench.bus.interrupt = Some(7);
    assert_eq!(bench.finish().exception(), (31, 0x2700, 0));
}

#[test]
fn stop_waits_for_an_interrupt_and_returns_past_itself() {
    let mut bench = bench(0x2700, &[STOP, 0x2105]);
    bench.finish().run_until(1000).bus.interrupt = Some(2);
    assert_eq!(bench.finish().exception(), (26, 0x2105, 4));
    assert_eq!(bench.bus.clock().now, 1000 + 44 + 4);
}

#[test]
fn a_trace_follows_the_instruction_after_the_one_that_sets_t() {
    let mut bench = bench(0x2700, &[MOVE_TO_SR, 0xA700, NOP, NOP]);
    assert_eq!(bench.finish().exception(), (9, 0xA700, 6));
    assert_eq!(bench.bus.clock().now, 16 + 4 + 34 + 4);
}

#[test]
fn a_trap_is_traced_but_an_illegal_instruction_is_not() {
    let mut trap = bench(0x8000, &[0x4E41]);
    assert_eq!((trap.finish().vector(), trap.stacked(2, Width::Long)), (9, HANDLERS + 33 * 4));
    assert_eq!(bench(0x8000, &[0x4AFC]).finish().exception(), (4, 0x8000, 0));
}

#[test]
fn dividing_by_zero_takes_38_cycles() {
    // divu d1, d0
    let mut bench = bench(0x2700, &[0x80C1]);
    assert_eq!(bench.finish().exception(), (5, 0x2704, 2));
    assert_eq!(bench.bus.clock().now, 38 + 4);
}

#[test]
fn a_bus_error_describes_the_access() {
    // tst.w (a0) and move.w d0, (a0), with the frame's low five bits if they fail.
    let (read, write) = (0x4A50, 0x3080);
    for (sr, opcode, address, description) in [
        (0x2000, read, ABSENT, Some(0x15)),
        (0x0000, read, PRIVILEGED, Some(0x11)),
        (0x2000, read, PRIVILEGED, None),
        (0x2000, write, READ_ONLY, Some(0x05)),
        (0x2000, read, READ_ONLY, None),
    ] {
        let mut bench = bench(sr, &[opcode, 0x4E40]);
        bench.cpu.set_a(0, address);
        assert_eq!(bench.finish().vector(), if description.is_some() { 2 } else { 32 });
        if let Some(description) = description {
            let frame =
                (bench.stacked(0, Width::Word) & 0x1F, bench.stacked(2, Width::Long), bench.stacked(6, Width::Word));
            assert_eq!(frame, (description, address, opcode.into()));
        }
    }
}

#[test]
fn a_fault_while_stacking_one_halts_the_cpu() {
    let mut bench = bench(0x2000, &[0x4E40]);
    bench.cpu.set_ssp(STACK + 1);
    assert_eq!(bench.finish().stop, Some(Stop::Halted { pc: CODE.start }));
    bench.bus.interrupt = Some(7);
    assert_eq!((bench.finish().stop, bench.cpu.pc()), (None, CODE.start));
}

#[test]
fn reset_reaches_the_devices() {
    let mut bench = bench(0x2700, &[0x4E70, STOP, 0x2700]);
    bench.bus.interrupt = Some(1);
    assert_eq!(bench.finish().bus.interrupt, None);
}

#[test]
fn a_write_to_a_word_already_fetched_is_not_seen() {
    // move.w d0, (a0) writes `trap #1` over one of the `nop`s, before its own prefetch.
    for (offset, vector) in [(2, 32), (4, 33)] {
        let mut bench = bench(0x2700, &[0x3080, NOP, NOP, 0x4E40]);
        bench.cpu.set_d(0, 0x4E41);
        bench.cpu.set_a(0, CODE.start + offset);
        assert_eq!(bench.finish().vector(), vector);
    }
}

#[test]
fn instructions_pair_on_an_aligned_bus() {
    // exg takes six cycles, the last two idle. A taken bra starts with two idle, and a nop does not.
    let cycles = |second| Bench::<4>::new(0x2700, &[0xC141, second, NOP, NOP]).run_until(7).bus.clock().now;
    assert_eq!((cycles(0x6002), cycles(NOP)), (6 + 10, 8 + 4));
}

#[test]
fn the_legal_opcodes_are_those_of_the_manual() {
    let (mut bench, mut engine) = (bench(0x2700, &[]), Engine::new(EngineKind::Interp));
    let start = bench.cpu.clone();
    let legal = (0..=u16::MAX).filter(|&opcode| {
        bench.bus.memory.poke_bytes(0x10, &(HANDLERS + 0x10).to_be_bytes());
        let mut cpu = start.clone();
        cpu.set_prefetch([opcode, 0x100]);
        engine.step(&mut cpu, &mut bench.bus);
        !matches!(opcode >> 12, 0xA | 0xF) && cpu.pc() != HANDLERS + 0x10
    });
    assert_eq!(legal.count(), 45_815);
}
