//! The 8086 and 80286, in what the vectors leave out.

use fastrand::Rng;
use undercroft_cpu::{Bus, Memory, Observer};
use undercroft_jit::{Engine, EngineKind};
use undercroft_x86::{Cpu, FarPointer, Flags, InterruptBus, Model, Reg16, Segment, Stop};

use crate::random::{self, CODE, DEVICE, RandomBus, Subject};
use crate::vectors;

const SEGMENT: u16 = (CODE.start >> 4) as u16;
const CODE_SIZE: u16 = (CODE.end - CODE.start) as u16;

#[test]
fn the_8086_passes_every_vector() {
    vectors::all_pass("8086", 96_300, 98);
}

#[test]
fn the_80286_passes_every_vector() {
    vectors::all_pass("80286", 48_750, 95);
}

#[test]
fn engines_agree_on_random_code() {
    random::engines_agree::<Cpu, 1, false>(100);
}

impl InterruptBus for RandomBus<1> {
    fn interrupt_requested(&mut self) -> bool {
        self.interrupt.is_some()
    }

    fn acknowledge_interrupt(&mut self) -> u8 {
        self.interrupt.take().unwrap()
    }
}

fn entry(rng: &mut Rng) -> FarPointer {
    FarPointer::new(SEGMENT, rng.u16(..16) * (CODE_SIZE / 16))
}

/// Random bytes, with fewer of the opcodes that leave for good and more of what real programs do.
fn fragment(rng: &mut Rng) -> Vec<u8> {
    let (reg, short) = (rng.u8(..8), rng.i8(-30..20) as u8);
    let local = [0x46 | reg << 3, rng.i8(-4..4) as u8];
    match rng.u8(..16) {
        0 => vec![0x38 + rng.u8(..4), 0xC0 | rng.u8(..), 0x70 + rng.u8(..16), short],
        1 => vec![0x48 + reg, 0x70 + rng.u8(..16), short],
        2 | 3 => vec![[0x88, 0x89, 0x8A, 0x8B, 0x01, 0x33, 0x87, 0x11][rng.usize(..8)], local[0], local[1]],
        4 => vec![0xE8, 2, 0, 0xEB, 3, 0x50 + reg, 0x58 + rng.u8(..8), 0xC3],
        5 => vec![
            0xB9,
            rng.u8(..20),
            0,
            0xF2 + rng.u8(..2),
            [0xA4, 0xAA, 0xA6, 0xAE, 0x6C, 0x6E][rng.usize(..6)] + reg % 2,
        ],
        6 => vec![0xD0 + rng.u8(..4), 0xC0 | rng.u8(..)],
        7..10 => vec![(rng.u8(..8) << 3) | rng.u8(..4), 0xC0 | rng.u8(..)],
        _ => {
            let byte = rng.u8(..);
            let leaves =
                matches!(byte, 0x0F | 0x63..=0x67 | 0x8E | 0x9A | 0xC2 | 0xC3 | 0xCA..=0xCF | 0xE8..=0xEA | 0xF4);
            vec![if leaves && rng.u8(..8) > 0 { 0xFB } else { byte }]
        }
    }
}

impl Subject<1> for Cpu {
    const ADDRESS_BITS: u32 = 21;

    fn create(rng: &mut Rng, memory: &mut Memory) -> Self {
        let vectors: Vec<u8> = (0..256).flat_map(|_| u32::from(entry(rng)).to_le_bytes()).collect();
        memory.poke_bytes(0, &vectors);
        let code: Vec<u8> = std::iter::repeat_with(|| fragment(rng)).flatten().take(CODE_SIZE.into()).collect();
        memory.poke_bytes(CODE.start, &code);
        // Whatever runs into the data comes back by an interrupt.
        let data: Vec<u8> = (CODE_SIZE..=u16::MAX).map(|_| if rng.u8(..4) == 0 { 0xCC } else { rng.u8(..) }).collect();
        memory.poke_bytes(CODE.end, &data);
        Cpu::new(if rng.u8(..3) == 0 { Model::I8086 } else { Model::I80286 })
    }

    fn restart(&mut self, rng: &mut Rng, _memory: &Memory) {
        use Reg16::{AX, BP, BX, CX, DI, DX, SI, SP};
        *self = Cpu::new(undercroft_cpu::Guest::model(self));
        for register in [AX, CX, DX, BX, SP, BP, SI, DI] {
            let value = match rng.u8(..24) {
                0 => rng.u16(..CODE_SIZE),
                1 => (rng.u32(DEVICE) - CODE.start) as u16,
                2 | 3 => rng.i16(-3..3) as u16,
                _ => rng.u16(..),
            };
            self.set_reg16(register, value);
        }
        for segment in [Segment::ES, Segment::SS, Segment::DS] {
            self.set_segment(segment, if rng.u8(..16) == 0 { 0xFFFF } else { SEGMENT });
        }
        let flags = Flags::from_bits_truncate(rng.u16(..));
        self.set_flags(if rng.u8(..32) == 0 { flags } else { flags - Flags::TF });
        self.set_pc(entry(rng));
    }

    fn run_slice(
        &mut self,
        engine: &mut Engine<Self, RandomBus<1>>,
        bus: &mut RandomBus<1>,
        observer: Option<&mut dyn Observer>,
    ) {
        bus.memory().observe(observer.as_deref());
        self.run(engine, bus, observer);
    }

    fn short_loop(rng: &mut Rng) -> Vec<u8> {
        let body: &[&[u8]] = &[
            &[0xF3, 0xA4],
            &[0xF3, 0xA5],
            &[0xF3, 0xAA],
            &[0xF3, 0xAB],
            &[0xAC, 0xAA],
            &[0xA5, 0xA5],
            &[0xAB, 0xAA],
            &[0xAD, 0x40, 0xAB],
            &[0x8A, 0x04, 0x88, 0x05, 0x46, 0x47],
            &[0x89, 0x05, 0x4F, 0x4F],
            &[0x88, 0x0D, 0x47],
            &[0x3B, 0x07],
            &[0x39, 0xFE],
            &[0x43],
            &[],
        ];
        // LOOP and its kin, a counter and a branch, or a branch alone.
        let ends = [vec![0xE2], vec![0xE0 + rng.u8(..2)], vec![0x49, 0x70 + rng.u8(..16)], vec![0x70 + rng.u8(..16)]];
        let code = [*rng.choice(body).unwrap(), &ends[rng.usize(..4)]].concat();
        [&code[..], &[!(code.len() as u8)]].concat()
    }
}

const HANDLER: FarPointer = FarPointer::new(0x2000, 0);
const HLT: u8 = 0xF4;

/// A short program, whose every interrupt leads to a `HLT`.
struct Bench {
    cpu: Cpu,
    bus: RandomBus<1>,
    stop: Option<Stop>,
}

impl Bench {
    fn new(model: Model, code: &[u8]) -> Self {
        let mut bus = RandomBus::new(Memory::new(21), Rng::with_seed(0));
        bus.memory.poke_bytes(0, &u32::from(HANDLER).to_le_bytes().repeat(256));
        bus.memory.poke_bytes(HANDLER.linear(), &[HLT]);
        bus.memory.poke_bytes(CODE.start, code);
        let mut cpu = Cpu::new(model);
        cpu.set_pc(FarPointer::new(SEGMENT, 0));
        cpu.set_reg16(Reg16::SP, 0x8000);
        for segment in [Segment::ES, Segment::SS, Segment::DS] {
            cpu.set_segment(segment, SEGMENT);
        }
        Self { cpu, bus, stop: None }
    }

    fn run_until(&mut self, cycle: u64) -> &mut Self {
        let mut engine = Engine::new(EngineKind::Jit);
        while self.bus.clock().now < cycle && !self.cpu.is_halted() {
            self.bus.clock().deadline = cycle;
            self.stop = self.cpu.run(&mut engine, &mut self.bus, None).or(self.stop.take());
        }
        self
    }

    fn finish(&mut self) -> &mut Self {
        self.run_until(1_000_000)
    }

    fn word(&self, offset: u16) -> u16 {
        let at = FarPointer::new(SEGMENT, offset).linear() as usize;
        u16::from_le_bytes([self.bus.memory.bytes()[at], self.bus.memory.bytes()[at + 1]])
    }

    /// Where the handler would return to.
    fn interrupted_at(&self) -> u16 {
        assert_eq!(self.cpu.pc(), HANDLER.plus(1), "no interrupt was taken");
        self.word(self.cpu.reg16(Reg16::SP))
    }
}

#[test]
fn an_interrupt_waits_one_instruction_after_sti_and_after_loading_ss() {
    // sti; nop; nop. Then sti; mov ss, bx; nop; nop.
    for (code, expected) in [(&[0xFB, 0x90, 0x90][..], 2), (&[0xFB, 0x8E, 0xD3, 0x90, 0x90], 4)] {
        let mut bench = Bench::new(Model::I80286, code);
        bench.cpu.set_reg16(Reg16::BX, SEGMENT);
        bench.bus.interrupt = Some(8);
        assert_eq!(bench.finish().interrupted_at(), expected);
    }
}

#[test]
fn the_trap_comes_after_the_instruction_that_follows_popf() {
    // push 100h; popf; then nop; nop, or mov ss, bx; nop; nop.
    for (rest, expected) in [(&[0x90, 0x90][..], 5), (&[0x8E, 0xD3, 0x90, 0x90], 7)] {
        let mut bench = Bench::new(Model::I80286, &[&[0x68, 0, 1, 0x9D], rest].concat());
        bench.cpu.set_reg16(Reg16::BX, SEGMENT);
        bench.finish();
        assert_eq!(bench.interrupted_at(), expected);
    }
}

#[test]
fn a_repeat_is_interrupted_between_rounds_and_returns_to_its_prefix() {
    // sti; mov cx, 1000; mov di, 4000h; rep stosb
    let mut bench = Bench::new(Model::I80286, &[0xFB, 0xB9, 0xE8, 3, 0xBF, 0, 0x40, 0xF3, 0xAA]);
    bench.run_until(6 + 3 * 400).bus.interrupt = Some(8);
    assert_eq!(bench.finish().interrupted_at(), 7);
    assert_eq!((bench.cpu.reg16(Reg16::CX), bench.cpu.reg16(Reg16::DI)), (600, 0x4000 + 400));
}

#[test]
fn a_repeat_that_overwrites_itself_finishes() {
    // mov al, HLT; mov cx, 100; rep stosb, from offset 0 on.
    let mut bench = Bench::new(Model::I8086, &[0xB0, HLT, 0xB9, 100, 0, 0xF3, 0xAA]);
    bench.finish();
    assert_eq!((bench.cpu.reg16(Reg16::DI), bench.cpu.pc().offset), (100, 8));
}

#[test]
fn the_8086_moves_strings_in_the_data_sheets_time() {
    // mov si, 0; mov di, 100h; mov cx, 3; rep movsw; hlt
    let mut bench = Bench::new(Model::I8086, &[0xBE, 0, 0, 0xBF, 0, 1, 0xB9, 3, 0, 0xF3, 0xA5, HLT]);
    bench.finish();
    assert_eq!([0x100, 0x102, 0x104, 0x106].map(|offset| bench.word(offset)), [0x00BE, 0xBF00, 0x0100, 0]);
    assert_eq!(bench.bus.clock().now, 3 * 4 + (9 + 17 * 3) + 2);
}

#[test]
fn enter_copies_the_outer_frames() {
    // push 1111h; push 2222h; mov bp, 8000h; enter 10h, 3; hlt
    let code = [0x68, 0x11, 0x11, 0x68, 0x22, 0x22, 0xBD, 0, 0x80, 0xC8, 0x10, 0, 3, HLT];
    let mut bench = Bench::new(Model::I80286, &code);
    bench.finish();
    assert_eq!([0x7FFA, 0x7FF8, 0x7FF6, 0x7FF4].map(|offset| bench.word(offset)), [0x8000, 0x1111, 0x2222, 0x7FFA]);
    assert_eq!((bench.cpu.reg16(Reg16::BP), bench.cpu.reg16(Reg16::SP)), (0x7FFA, 0x7FF4 - 0x10));
}

#[test]
fn a_386_instruction_is_reported_with_its_address() {
    // nop; jz near
    let mut bench = Bench::new(Model::I80286, &[0x90, 0x0F, 0x84, 0, 0]);
    assert_eq!(bench.finish().interrupted_at(), 1);
    let (what, pc) = ("opcode 0F 84 (needs a 386)".into(), FarPointer::new(SEGMENT, 1));
    assert_eq!(bench.stop, Some(Stop::Unsupported { what, pc, fatal: false }));
}
