//! The SH-2, in what the vectors leave out.

use fastrand::Rng;
use undercroft_cpu::{Bus, Endian, Memory, Observer, Width, Window};
use undercroft_jit::{Engine, EngineKind};
use undercroft_sh2::{Cpu, InterruptBus, Registers, Status, Stop};

use crate::random::{self, CODE, DEVICE, RandomBus, Subject};
use crate::vectors;

type Sh2Bus = RandomBus<1, true>;

/// A slower window onto the same memory.
const MIRROR: u32 = 0x2000_0000;
const DATA: u32 = 0x1_4000;

#[test]
fn passes_every_vector() {
    vectors::all_pass("sh2", 46_550, 96);
}

#[test]
fn engines_agree_on_random_code() {
    random::engines_agree::<Cpu, 1, true>(100);
}

impl InterruptBus for Sh2Bus {
    fn interrupt_level(&mut self) -> u8 {
        self.interrupt.map_or(0, |number| number % 16 + 1)
    }

    fn acknowledge_interrupt(&mut self) -> u8 {
        self.interrupt.take().unwrap()
    }
}

fn open_windows(memory: &mut Memory) {
    memory.set_window(0, Some(Window { start: 0, read_wait: 0, write_wait: 0 }));
    memory.set_window(MIRROR, Some(Window { start: 0, read_wait: 6, write_wait: 2 }));
}

fn poke_words(memory: &mut Memory, address: u32, words: &[u16]) {
    memory.poke_bytes(address, &words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>());
}

fn entry(rng: &mut Rng) -> u32 {
    CODE.start + rng.u32(..16) * (CODE.end - CODE.start) / 16
}

/// Mostly valid instructions that compute in R0 to R7 and point with R8 to R15.
fn opcode(rng: &mut Rng) -> u16 {
    let (n, m, pointer) = (rng.u16(..8) << 8, rng.u16(..8) << 4, rng.u16(8..16));
    let mut one_of = |choices: &[u16]| *rng.choice(choices).unwrap();
    let fixed = [
        0x3000 | n | m | one_of(&[0, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15]),
        0x2000 | n | m | one_of(&[7, 8, 9, 10, 11, 12, 13, 14, 15]),
        0x6000 | n | m | one_of(&[3, 7, 8, 9, 10, 11, 12, 13, 14, 15]),
        0x4000 | n | one_of(&[0x00, 0x01, 0x21, 0x04, 0x05, 0x24, 0x25, 0x08, 0x19, 0x10, 0x11, 0x15, 0x0E, 0x0A]),
        0x2000 | pointer << 8 | m | one_of(&[0, 1, 2, 2, 6]),
        0x6000 | n | pointer << 4 | one_of(&[0, 1, 2, 2, 6]),
        pointer << 8 | one_of(&[0x4022, 0x4026, 0x4003, 0x4007, 0x401B, 0x408F, 0x009F]),
        one_of(&[0x0009, 0x000B, 0x0019, 0x0028, 0x0029, 0x0002, 0x001A, 0x0018]),
    ];
    match rng.u8(..14) {
        choice @ 0..8 => fixed[usize::from(choice)],
        8 => 0x8900 | rng.u16(..4) << 9 | u16::from(rng.i8(-14..6) as u8),
        9 => [0xA000, 0xB000, 0xD000 | n][rng.usize(..3)] | rng.u16(..8),
        10 => [0x1000 | pointer << 8 | m, 0x5000 | n | pointer << 4][rng.usize(..2)] | rng.u16(..3),
        11 | 12 => [0x7000, 0xE000][rng.usize(..2)] | n | rng.u16(..256),
        _ => rng.u16(..0xF000),
    }
}

impl Subject<1, true> for Cpu {
    const ADDRESS_BITS: u32 = 20;

    fn create(rng: &mut Rng, memory: &mut Memory) -> Self {
        open_windows(memory);
        memory.poke_bytes(0, &(0..256).flat_map(|_| entry(rng).to_be_bytes()).collect::<Vec<_>>());
        poke_words(memory, CODE.start, &CODE.step_by(2).map(|_| opcode(rng)).collect::<Vec<_>>());
        memory.poke_bytes(DATA, &(0..0x4000).map(|_| rng.u8(..)).collect::<Vec<_>>());
        Cpu::new(entry(rng), DATA)
    }

    fn restart(&mut self, rng: &mut Rng, _memory: &Memory) {
        let r = std::array::from_fn(|number| match (number, rng.u8(..24)) {
            (0..8, _) => rng.u32(..),
            (_, 0) => rng.u32(CODE) & !3,
            (_, 1) => rng.u32(DEVICE) & !3,
            (_, 2) => rng.u32(..),
            (_, 3) => MIRROR + DATA + rng.u32(..64) * 4,
            _ => DATA + rng.u32(..64) * 4,
        });
        let (sr, mach, macl) = (Status::from_bits_truncate(rng.u32(..)), rng.i16(..) as u32, rng.u32(..));
        *self = Cpu::new(0, 0);
        self.set_registers(&Registers {
            r,
            pc: entry(rng),
            pr: entry(rng),
            gbr: DATA,
            sr,
            mach,
            macl,
            ..Registers::default()
        });
    }

    fn run_slice(&mut self, engine: &mut Engine<Self, Sh2Bus>, bus: &mut Sh2Bus, observer: Option<&mut dyn Observer>) {
        bus.memory().observe(observer.as_deref());
        self.run(engine, bus, observer);
    }

    fn short_loop(rng: &mut Rng) -> Vec<u8> {
        let size = rng.u16(..3);
        // R9 is moved a good way from R8, so that a copy need not overlap.
        let mut code = vec![0xE240, 0x4218, 0x392C];
        let body: &[&[u16]] = &[
            &[0x6184 | size, 0x2910 | size, 0x7900 | 1 << size],
            &[0x2914 | size],
            &[0x2910 | size, 0x7904],
            &[0x6180 | size, 0x3130],
            &[0x7101, 0x3137],
            &[],
        ];
        code.extend(*rng.choice(body).unwrap());
        code.extend((rng.u8(..4) > 0).then_some(0x4010));
        code.extend([0x8900 | rng.u16(..4) << 9 | u16::from(!(code.len() as u8 - 2)), NOP]);
        code.into_iter().flat_map(u16::to_be_bytes).collect()
    }
}

const NOP: u16 = 0x0009;
const SLEEP: u16 = 0x001B;
const HANDLERS: u32 = 0x8000;
const STACK: u32 = 0x7000;

/// A short program, whose every vector leads to a `SLEEP` of its own.
struct Bench {
    cpu: Cpu,
    bus: Sh2Bus,
    stop: Option<Stop>,
}

impl Bench {
    fn new(code: &[u16], prepare: impl FnOnce(&mut Registers)) -> Self {
        let mut bus = Sh2Bus::new(Memory::new(20), Rng::with_seed(0));
        open_windows(&mut bus.memory);
        bus.memory
            .poke_bytes(0, &(0..256).flat_map(|vector| (HANDLERS + 2 * vector).to_be_bytes()).collect::<Vec<_>>());
        poke_words(&mut bus.memory, HANDLERS, &[SLEEP; 256]);
        poke_words(&mut bus.memory, CODE.start, code);
        let mut cpu = Cpu::new(CODE.start, STACK);
        let mut registers = cpu.registers();
        prepare(&mut registers);
        cpu.set_registers(&registers);
        Self { cpu, bus, stop: None }
    }

    /// Runs at least one slice, and then until `cycle` or a `SLEEP`.
    fn run_until(&mut self, cycle: u64) -> &mut Self {
        let mut engine = Engine::new(EngineKind::Jit);
        loop {
            self.bus.clock().deadline = cycle;
            self.stop = self.cpu.run(&mut engine, &mut self.bus, None).or(self.stop);
            if self.bus.clock().now >= cycle || self.cpu.is_sleeping() {
                return self;
            }
        }
    }

    fn finish(&mut self) -> Registers {
        self.run_until(100_000).cpu.registers()
    }

    /// The vector taken, and the offset in the code that was stacked.
    fn exception(&mut self) -> (u32, u32) {
        let registers = self.finish();
        let stacked = self.bus.memory.peek(Endian::Big, Width::Long, registers.r[15]);
        ((registers.pc - 2 - HANDLERS) / 2, stacked - CODE.start)
    }
}

#[test]
fn no_interrupt_follows_ldc_or_comes_before_a_delay_slot() {
    // ldc r0,sr; bra +2; nop; nop; nop; target: nop
    let mut bench = Bench::new(&[0x400E, 0xA002, NOP, NOP, NOP, NOP], |_| {});
    bench.bus.interrupt = Some(0x44);
    assert_eq!(bench.exception(), (0x44, 10));
    assert_eq!(bench.cpu.registers().sr.bits(), 5 << 4);
}

#[test]
fn an_interrupt_above_the_mask_ends_sleep() {
    let mut bench = Bench::new(&[SLEEP], |registers| registers.sr = Status::from_bits_retain(5 << 4));
    bench.bus.interrupt = Some(0x44);
    assert_eq!(bench.finish().pc, CODE.start + 2);
    bench.bus.interrupt = Some(0x45);
    assert_eq!(bench.exception(), (0x45, 2));
}

#[test]
fn exceptions_stack_the_addresses_that_the_manual_gives() {
    let exception = |code: &[u16]| Bench::new(code, |registers| registers.r[1] = CODE.start + 0x21).exception();
    assert_eq!(exception(&[NOP, 0xC320]), (0x20, 4), "TRAPA: the next instruction");
    assert_eq!(exception(&[NOP, 0xFFFF]), (4, 2), "illegal: itself");
    assert_eq!(exception(&[0xA006, 0xA000]), (6, 16), "a branch in a delay slot: the first one's target");
    assert_eq!(exception(&[0x6012, NOP]), (9, 2), "a misaligned load: the next instruction");
    assert_eq!(exception(&[0x412B, NOP]), (9, 0x21), "an odd jump: its target");
}

#[test]
fn rte_restores_the_status_and_has_a_delay_slot() {
    // rte; mov #7,r0; nop; sleep
    let mut bench = Bench::new(&[0x002B, 0xE007, NOP, SLEEP], |_| {});
    poke_words(&mut bench.bus.memory, STACK, &[1, 6, 0xFFFF, 0xFF5F]);
    let registers = bench.finish();
    assert_eq!((registers.r[0], registers.r[15], registers.sr.bits()), (7, STACK + 8, 0x353));
    assert_eq!(bench.bus.clock().now, 4 + 1 + 3);
}

#[test]
fn a_window_adds_its_wait_states() {
    // mov.l @r1,r0; mov.l r0,@r1; sleep
    let mut bench = Bench::new(&[0x6012, 0x2102, SLEEP], |registers| registers.r[1] = MIRROR + DATA);
    bench.finish();
    assert_eq!(bench.bus.clock().now, (1 + 6) + (1 + 2) + 3);
}

#[test]
fn multiply_and_accumulate_equal_wide_arithmetic() {
    let mut rng = Rng::with_seed(1);
    for round in 0..400 {
        let (long, saturates) = (round & 1 != 0, round & 2 != 0);
        let (a, b, before) = (rng.i32(..) >> rng.u8(..12), rng.i32(..) >> rng.u8(..12), rng.i64(..) >> 16);
        // mac @r2+,@r1+; sleep
        let mut bench = Bench::new(&[if long { 0x012F } else { 0x412F }, SLEEP], |registers| {
            (registers.r[1], registers.r[2]) = (DATA, DATA + 4);
            (registers.mach, registers.macl) = ((before >> 32) as u32, before as u32);
            registers.sr.set(Status::S, saturates);
        });
        bench.bus.memory.poke_bytes(DATA, &[a.to_be_bytes(), b.to_be_bytes()].concat());
        let product = if long { i64::from(a) * i64::from(b) } else { i64::from(a >> 16) * i64::from(b >> 16) };
        let expected = match (long, saturates) {
            (_, false) => before.wrapping_add(product),
            (true, true) => (before + product).clamp(-1 << 47, (1 << 47) - 1),
            (false, true) => {
                let sum = i64::from(before as i32) + product;
                let clamped = sum.clamp(i32::MIN.into(), i32::MAX.into());
                (before >> 32 | i64::from(sum != clamped)) << 32 | i64::from(clamped as u32)
            }
        };
        let registers = bench.finish();
        assert_eq!(i64::from(registers.mach) << 32 | i64::from(registers.macl), expected, "round {round}");
        assert_eq!(registers.r[1], DATA + if long { 4 } else { 2 });
    }
}
