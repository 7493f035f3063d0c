//! The exact hook for the loop in which LZEXE 0.91's stub unpacks a program.
//!
//! The stream is literals and matches, told apart by bits that come in words: BP holds them, and DL counts them. The
//! hook does whole tokens, with the cycles and instructions that the stub takes for each, while they end before the
//! slice does. The stub keeps those that change segments or end the stream.

use std::cell::RefCell;
use std::ops::Range;

use undercroft_cpu::{Architecture, Core, Interest, Observer};
use undercroft_machine::Machine;

use crate::Ledger;
use crate::isa::{Isa, linear, registers_of, x86};

/// Offsets in the stub's segment. Each token starts at the first.
const LOOP: Range<u32> = 0x69..0xD1;
const LOOP_CRC: u32 = 0xBF759A06;
/// Below this, a PC has only RAM.
const RAM_END: u32 = 0xA0000;
const SEGMENT_END: usize = 0xFFFF;
/// The loop's first two instructions set every flag. The hook leaves them time to run, and so need not work flags out.
const TIME_TO_SET_FLAGS: u64 = 4;

/// Cycles on the 8086 and on the 80286, and instructions.
#[derive(Clone, Copy, Default)]
struct Cost([u64; 3]);

impl Cost {
    const fn of(instructions: &[(u64, u64)]) -> Self {
        let (mut sum, mut index) = ([0, 0, instructions.len() as u64], 0);
        while index < instructions.len() {
            sum = [sum[0] + instructions[index].0, sum[1] + instructions[index].1, sum[2]];
            index += 1;
        }
        Self(sum)
    }

    #[inline(always)]
    fn add(&mut self, other: Self, times: u64) {
        self.0 = [0, 1, 2].map(|index| self.0[index] + other.0[index] * times);
    }
}

/// A move between registers, a shift by one, or a count.
const SIMPLE: (u64, u64) = (2, 2);
const LOGIC: (u64, u64) = (3, 2);
const MOVE_CONSTANT: (u64, u64) = (4, 2);
const WITH_CONSTANT: (u64, u64) = (4, 3);
const SHIFT_BY_THREE: (u64, u64) = (20, 8);
const LODS: (u64, u64) = (12, 5);
const MOVS: (u64, u64) = (18, 5);
const STOS: (u64, u64) = (11, 3);
const LOAD_EARLIER: (u64, u64) = (18, 5);
const TAKEN: (u64, u64) = (16, 9);
const NOT_TAKEN: (u64, u64) = (4, 3);
const JUMP: (u64, u64) = (15, 9);

const BIT: Cost = Cost::of(&[SIMPLE, SIMPLE, TAKEN]);
const LAST_BIT: Cost = Cost::of(&[SIMPLE, SIMPLE, NOT_TAKEN, LODS, SIMPLE, MOVE_CONSTANT]);
const LITERAL: Cost = Cost::of(&[NOT_TAKEN, MOVS, JUMP]);
const NEAR_MATCH: Cost =
    Cost::of(&[TAKEN, LOGIC, NOT_TAKEN, SIMPLE, SIMPLE, SIMPLE, SIMPLE, LODS, MOVE_CONSTANT, SIMPLE, JUMP]);
const FAR_MATCH: Cost =
    Cost::of(&[TAKEN, LOGIC, TAKEN, LODS, SIMPLE, MOVE_CONSTANT, SHIFT_BY_THREE, WITH_CONSTANT, WITH_CONSTANT]);
const SHORT_LENGTH: Cost = Cost::of(&[NOT_TAKEN, SIMPLE, SIMPLE, SIMPLE]);
const LONG_LENGTH: Cost = Cost::of(&[TAKEN, LODS, LOGIC, NOT_TAKEN, WITH_CONSTANT, NOT_TAKEN, SIMPLE, SIMPLE, JUMP]);
const BYTE: Cost = Cost::of(&[LOAD_EARLIER, STOS, (17, 10)]);
const LAST_BYTE: Cost = Cost::of(&[LOAD_EARLIER, STOS, (5, 4), JUMP]);

/// The stub's registers, and what it has spent.
#[derive(Clone, Copy)]
struct Stub {
    ax: u16,
    bx: u16,
    cx: u16,
    dx: u16,
    bp: u16,
    si: usize,
    cost: Cost,
}

/// With no distance, the byte is the one before SI.
struct Token {
    distance: usize,
    length: usize,
}

impl Stub {
    #[inline(always)]
    fn take<const N: usize>(&mut self, source: &[u8]) -> Option<[u8; N]> {
        self.si += N;
        source.get(self.si - N..)?.first_chunk().copied()
    }

    fn set_al(&mut self, byte: u8) {
        self.ax = self.ax & 0xFF00 | u16::from(byte);
    }

    #[inline(always)]
    fn bit(&mut self, source: &[u8]) -> Option<u16> {
        let bit = self.bp & 1;
        (self.bp, self.dx) = (self.bp >> 1, self.dx.wrapping_sub(1));
        self.cost.add(if self.dx == 0 { LAST_BIT } else { BIT }, 1);
        if self.dx == 0 {
            self.ax = u16::from_le_bytes(self.take(source)?);
            (self.bp, self.dx) = (self.ax, 16);
        }
        Some(bit)
    }

    #[inline(always)]
    fn token(&mut self, source: &[u8]) -> Option<Token> {
        if self.bit(source)? == 1 {
            self.take::<1>(source)?;
            self.cost.add(LITERAL, 1);
            return Some(Token { distance: 0, length: 1 });
        }
        let length = if self.bit(source)? == 0 {
            let length = (self.bit(source)? << 1 | self.bit(source)?) + 2;
            self.bx = u16::from_le_bytes([self.take::<1>(source)?[0], 0xFF]);
            self.cost.add(NEAR_MATCH, 1);
            length
        } else {
            let [low, high] = self.take(source)?;
            (self.ax, self.bx) = (u16::from(high & 7) << 8, u16::from_le_bytes([low, high >> 3 | 0xE0]));
            self.cost.add(FAR_MATCH, 1);
            self.cost.add(if high & 7 == 0 { LONG_LENGTH } else { SHORT_LENGTH }, 1);
            match high & 7 {
                0 => u16::from(self.take::<1>(source).filter(|&[count]| count > 1)?[0]) + 1,
                count => u16::from(count) + 2,
            }
        };
        self.cx = 0;
        self.cost.add(BYTE, u64::from(length) - 1);
        self.cost.add(LAST_BYTE, 1);
        Some(Token { distance: self.bx.wrapping_neg().into(), length: length.into() })
    }
}

pub(crate) struct Lzexe<'a> {
    /// The loop, which may be overwritten while the hook is in place.
    code: [u8; (LOOP.end - LOOP.start) as usize],
    interest: Interest,
    ledger: &'a RefCell<Ledger>,
}

impl<'a> Lzexe<'a> {
    /// The hook, if the CPU is in the loop. Unpacking takes many frames, so it is enough to look between them.
    pub fn at_work_in(machine: &dyn Machine, ledger: &'a RefCell<Ledger>) -> Option<Self> {
        const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
        let pc = machine.cpus().first().map(|cpu| cpu.pc).filter(|pc| LOOP.contains(&(pc & 0xFFFF)))?;
        let (start, mut code) = (linear(pc >> 16, LOOP.start), [0; _]);
        machine.peek(0, start, &mut code);
        let interest = Interest::watching(std::iter::once(start..start + 1));
        (start < RAM_END && CRC.checksum(&code) == LOOP_CRC).then_some(Self { code, interest, ledger })
    }

    fn unpack(&self, core: &mut dyn Core) -> Option<()> {
        const TRAP_OR_DOWNWARDS: u32 = 0x0500;
        let (registers, model) = (registers_of(core), usize::from(core.architecture() == Architecture::I80286));
        let control = core.control().filter(|_| registers[x86::FLAGS] & TRAP_OR_DOWNWARDS == 0)?;
        let clock = control.own_clock();
        let time = clock.deadline.checked_sub(clock.now + TIME_TO_SET_FLAGS)?;
        let (memory, _) = control.place(0)?;
        // Nothing from the loop on is read as data, or written.
        let (ram, code) = memory.bytes().split_at_checked(Isa::X86.code(&registers) as usize)?;
        let [from, to] = [x86::DS, x86::ES].map(|segment| linear(registers[segment], 0) as usize);
        let source = ram.get(from..ram.len().min(from + SEGMENT_END)).filter(|_| code.starts_with(&self.code))?;
        let earlier = ram.get(to..to + registers[x86::DI] as usize)?;

        let [ax, bx, cx, dx, bp] = [x86::AX, x86::BX, x86::CX, x86::DX, x86::BP].map(|index| registers[index] as u16);
        let mut stub = Stub { ax, bx, cx, dx, bp, si: registers[x86::SI] as usize, cost: Cost::default() };
        let (mut next, mut output) = (stub, Vec::new());
        while let Some(Token { distance, length }) = next.token(source) {
            let di = earlier.len() + output.len();
            let overtakes = to + di + length > from + next.si;
            if next.cost.0[model] > time || distance > di || di + length > SEGMENT_END || overtakes {
                break;
            }
            if distance == 0 {
                output.push(source[next.si - 1]);
            } else {
                for at in di - distance..di - distance + length {
                    output.push(at.checked_sub(earlier.len()).map_or_else(|| earlier[at], |at| output[at]));
                }
                next.set_al(output[output.len() - 1]);
            }
            stub = next;
        }
        let (start, di) = (to + earlier.len(), earlier.len() + output.len());
        memory.poke_bytes(start as u32, Some(&output).filter(|output| !output.is_empty())?);
        let words =
            [(x86::AX, stub.ax), (x86::BX, stub.bx), (x86::CX, stub.cx), (x86::DX, stub.dx), (x86::BP, stub.bp)];
        for (index, value) in words.into_iter().chain([(x86::SI, stub.si as u16), (x86::DI, di as u16)]) {
            control.set_register(index, value.into());
        }
        control.spend(stub.cost.0[model], stub.cost.0[2]);
        let mut ledger = self.ledger.borrow_mut();
        let account = ledger.account("LZEXE");
        (account.exact, account.calls, account.replaced) = (true, account.calls + 1, account.replaced + 1);
        account.instructions_saved += stub.cost.0[2];
        Some(())
    }
}

impl Observer for Lzexe<'_> {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        if core.pc() & 0xFFFF == LOOP.start {
            self.unpack(core);
        }
        true
    }
}
