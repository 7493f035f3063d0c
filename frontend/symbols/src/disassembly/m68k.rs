//! The 68000, in Motorola's syntax, from the table that the CPU itself decodes by.

use std::fmt::{self, Debug, Display};

use undercroft_cpu::Width::{self, Byte, Long, Word};
use undercroft_m68k::decode::{Extended, Instruction, Sign, Unary};
use undercroft_m68k::{Condition, Mode};

use super::{Flow, M68000_ADDRESS_MASK, Shape};

const CONDITIONS: [&str; 16] =
    ["t", "f", "hi", "ls", "cc", "cs", "ne", "eq", "vc", "vs", "pl", "mi", "ge", "lt", "gt", "le"];
const ILLEGAL: u16 = 0x4AFC;

#[derive(Clone, Copy)]
enum Operand {
    /// With its extension words, or with the address that they come to.
    Effective(Mode, u32),
    PcIndexed(u32, u16),
    Target(u32),
    Signed(i16),
    /// Bit 0 is D0.
    List(u16),
    Named(&'static str),
}

/// The words after an opcode.
struct Reader<'a> {
    pc: u32,
    bytes: &'a [u8],
    length: u8,
}

impl Reader<'_> {
    fn here(&self) -> u32 {
        self.pc.wrapping_add(self.length.into())
    }

    fn word(&mut self) -> u16 {
        let at = usize::from(self.length);
        self.length += 2;
        u16::from_be_bytes([self.bytes[at], self.bytes[at + 1]])
    }

    fn long(&mut self) -> u32 {
        u32::from(self.word()) << 16 | u32::from(self.word())
    }

    fn relative(&mut self) -> u32 {
        self.here().wrapping_add(self.word() as i16 as u32)
    }

    fn branch(&mut self, displacement: i8) -> Operand {
        Operand::Target(if displacement == 0 { self.relative() } else { self.here().wrapping_add(displacement as u32) })
    }

    fn operand(&mut self, mode: Mode, width: Width) -> Operand {
        let value = match (mode, width) {
            (Mode::Immediate, Byte) => u32::from(self.word() & 0xFF),
            (Mode::Immediate, Word) | (Mode::Indexed(_), _) => self.word().into(),
            (Mode::Immediate | Mode::AbsoluteLong, _) => self.long(),
            (Mode::Displaced(_) | Mode::AbsoluteShort, _) => self.word() as i16 as u32,
            (Mode::PcDisplaced, _) => self.relative(),
            (Mode::PcIndexed, _) => {
                let (base, index) = (self.here(), self.word());
                return Operand::PcIndexed(base.wrapping_add(index as i8 as u32), index);
            }
            _ => 0,
        };
        Operand::Effective(mode, value)
    }

    /// In the order of their words, which is the order in which they are written but for MOVEM.
    fn operands(&mut self, instruction: Instruction) -> [Option<Operand>; 2] {
        use Instruction::*;
        use Mode::{Address, Data, Displaced, Immediate, PostIncrement, PreDecrement, Quick};
        let register = |number: u8| if number < 8 { Data(number) } else { Address(number - 8) };
        let status = |width| Some(Operand::Named(if width == Byte { "ccr" } else { "sr" }));
        let (width, first, second) = match instruction {
            Move(width, from, to) | Alu(_, width, from, to) => (width, from, Some(to)),
            Movea(width, from, to) | AluAddress(_, width, from, to) => (width, from, Some(Address(to))),
            MovepToMemory(width, from, to) => (width, Data(from), Some(Displaced(to))),
            MovepFromMemory(width, from, to) => (width, Displaced(from), Some(Data(to))),
            Lea(from, to) => (Long, from, Some(Address(to))),
            Exg(first, second) => (Long, register(first), Some(register(second))),
            Link(frame) => {
                return [Some(self.operand(Address(frame), Word)), Some(Operand::Signed(self.word() as i16))];
            }
            Unlk(frame) => (Long, Address(frame), None),
            Cmpm(width, from, to) => (width, PostIncrement(from), Some(PostIncrement(to))),
            ExtendedRegisters(_, width, from, to) => (width, Data(from), Some(Data(to))),
            ExtendedMemory(_, width, from, to) => (width, PreDecrement(from), Some(PreDecrement(to))),
            Unary(_, _, mode) | Tst(_, mode) | ShiftMemory(_, mode) | Scc(_, mode) => (Word, mode, None),
            Pea(mode) | Tas(mode) | Jmp(mode) | Jsr(mode) => (Long, mode, None),
            Ext(_, data) | Swap(data) => (Word, Data(data), None),
            Mul(_, from, to) | Div(_, from, to) | Chk(from, to) | ShiftRegister(_, _, from, to) => {
                (Word, from, Some(Data(to)))
            }
            Bit(_, number, target) => (Byte, number, Some(target)),
            Stop => (Word, Immediate, None),
            Trap(number) => (Byte, Quick(number as i8), None),
            MovemToMemory(width, to) => {
                let mask = self.word();
                let mask = if matches!(to, PreDecrement(_)) { mask.reverse_bits() } else { mask };
                return [Some(Operand::List(mask)), Some(self.operand(to, width))];
            }
            MovemFromMemory(width, from) => {
                let list = Operand::List(self.word());
                return [Some(self.operand(from, width)), Some(list)];
            }
            Bcc(_, displacement) | Bsr(displacement) => return [Some(self.branch(displacement)), None],
            Dbcc(_, counter) => return [Some(self.operand(Data(counter), Word)), Some(self.branch(0))],
            MoveFromSr(to) => return [status(Word), Some(self.operand(to, Word))],
            MoveToStatus(width, from) => return [Some(self.operand(from, Word)), status(width)],
            AluStatus(_, width) => return [Some(self.operand(Immediate, width)), status(width)],
            MoveToUsp(from) => return [Some(self.operand(Address(from), Long)), Some(Operand::Named("usp"))],
            MoveFromUsp(to) => return [Some(Operand::Named("usp")), Some(self.operand(Address(to), Long))],
            Rts | Rtr | Rte | Nop | Reset | Trapv | Illegal(_) => return [None, None],
        };
        [Some(self.operand(first, width)), second.map(|second| self.operand(second, width))]
    }
}

pub(super) fn decode(pc: u32, bytes: &[u8], text: Option<&mut String>) -> Shape {
    let mut reader = Reader { pc, bytes, length: 0 };
    let opcode = reader.word();
    let instruction = undercroft_m68k::decode::decode(opcode);
    let operands = reader.operands(instruction);
    if let Some(text) = text {
        *text = mnemonic(instruction, opcode);
        for (operand, before) in operands.iter().flatten().zip([" ", ","]) {
            text.push_str(&format!("{before}{operand}"));
        }
    }
    let flow = match instruction {
        Instruction::Jmp(_) | Instruction::Bcc(Condition::True, _) => Flow::Jump,
        Instruction::Bcc(..) | Instruction::Dbcc(..) => Flow::Branch,
        Instruction::Jsr(_) | Instruction::Bsr(_) => Flow::Call,
        Instruction::Rts | Instruction::Rtr => Flow::Return,
        Instruction::Rte => Flow::ExceptionReturn,
        Instruction::Trap(_) | Instruction::Illegal(_) => Flow::Trap,
        _ => Flow::Next,
    };
    let address = operands.iter().flatten().find_map(|operand| match *operand {
        Operand::Target(address)
        | Operand::Effective(Mode::AbsoluteShort | Mode::AbsoluteLong | Mode::PcDisplaced, address) => Some(address),
        _ => None,
    });
    let (target, operand) = if flow == Flow::Next { (None, address) } else { (address, None) };
    Shape { flow, target, operand: operand.map(|address| address & M68000_ADDRESS_MASK), ..Shape::plain(reader.length) }
}

/// The decoder's operations have Motorola's names.
fn name(operation: impl Debug) -> String {
    format!("{operation:?}").to_lowercase()
}

fn mnemonic(instruction: Instruction, opcode: u16) -> String {
    use undercroft_m68k::decode::BitOperation::{Change, Clear, Set, Test};
    let sized = |stem: &str, width| {
        let letter = match width {
            Byte => 'b',
            Word => 'w',
            Long => 'l',
        };
        format!("{stem}.{letter}")
    };
    let signed = |stem, sign| format!("{stem}{}.w", if sign == Sign::Signed { 's' } else { 'u' });
    let branch = |stem: &str, displacement| format!("b{stem}.{}", if displacement == 0 { 'w' } else { 's' });
    match instruction {
        Instruction::Move(_, Mode::Quick(_), _) => "moveq".into(),
        Instruction::Move(width, ..) => sized("move", width),
        Instruction::Movea(width, ..) => sized("movea", width),
        Instruction::MovemToMemory(width, _) | Instruction::MovemFromMemory(width, _) => sized("movem", width),
        Instruction::MovepToMemory(width, ..) | Instruction::MovepFromMemory(width, ..) => sized("movep", width),
        Instruction::Alu(alu, width, Mode::Quick(_), _) | Instruction::AluAddress(alu, width, Mode::Quick(_), _) => {
            sized(&(name(alu) + "q"), width)
        }
        Instruction::Alu(alu, width, ..) | Instruction::AluStatus(alu, width) => {
            sized(&(name(alu) + if opcode >> 12 == 0 { "i" } else { "" }), width)
        }
        Instruction::AluAddress(alu, width, ..) => sized(&(name(alu) + "a"), width),
        Instruction::Cmpm(width, ..) => sized("cmpm", width),
        Instruction::Unary(Unary::Nbcd, ..) => "nbcd".into(),
        Instruction::Unary(unary, width, _) => sized(&name(unary), width),
        Instruction::ExtendedRegisters(extended, width, ..) | Instruction::ExtendedMemory(extended, width, ..) => {
            if matches!(extended, Extended::Abcd | Extended::Sbcd) {
                name(extended)
            } else {
                sized(&name(extended), width)
            }
        }
        Instruction::Tst(width, _) => sized("tst", width),
        Instruction::Ext(width, _) => sized("ext", width),
        Instruction::Mul(sign, ..) => signed("mul", sign),
        Instruction::Div(sign, ..) => signed("div", sign),
        Instruction::Bit(Test, ..) => "btst".into(),
        Instruction::Bit(Change, ..) => "bchg".into(),
        Instruction::Bit(Clear, ..) => "bclr".into(),
        Instruction::Bit(Set, ..) => "bset".into(),
        Instruction::ShiftRegister(shift, width, ..) => sized(&name(shift), width),
        Instruction::ShiftMemory(shift, _) => sized(&name(shift), Word),
        Instruction::Scc(condition, _) => format!("s{}", CONDITIONS[condition as usize]),
        Instruction::Dbcc(condition, _) => format!("db{}", CONDITIONS[condition as usize]),
        Instruction::Bcc(Condition::True, displacement) => branch("ra", displacement),
        Instruction::Bcc(condition, displacement) => branch(CONDITIONS[condition as usize], displacement),
        Instruction::Bsr(displacement) => branch("sr", displacement),
        Instruction::MoveFromSr(_) | Instruction::MoveToStatus(..) => sized("move", Word),
        Instruction::MoveToUsp(_) | Instruction::MoveFromUsp(_) => sized("move", Long),
        Instruction::Illegal(_) if opcode != ILLEGAL => format!("dc.w ${opcode:04X}"),
        other => name(other).chars().take_while(char::is_ascii_alphabetic).collect(),
    }
}

/// Hexadecimal, unless it is one digit.
fn number(value: impl Into<i64>) -> String {
    let value = value.into();
    match value {
        -9..=9 => value.to_string(),
        ..-9 => format!("-${:X}", -value),
        _ => format!("${value:X}"),
    }
}

fn register(number: u16) -> String {
    format!("{}{}", if number < 8 { 'd' } else { 'a' }, number & 7)
}

fn index(word: u16) -> String {
    const LONG_INDEX: u16 = 1 << 11;
    format!("{}.{}", register(word >> 12), if word & LONG_INDEX == 0 { 'w' } else { 'l' })
}

fn list(mask: u16) -> String {
    let numbers: Vec<u16> = (0..16).filter(|number| mask >> number & 1 != 0).collect();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b && a / 8 == b / 8).map(|run| match *run {
        [first, .., last] => format!("{}-{}", register(first), register(last)),
        _ => register(run[0]),
    });
    if mask == 0 { "#0".into() } else { runs.collect::<Vec<_>>().join("/") }
}

impl Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Named(name) => out.write_str(name),
            Self::Signed(value) => write!(out, "#{}", number(value)),
            Self::List(mask) => out.write_str(&list(mask)),
            Self::Target(address) => write!(out, "${address:X}"),
            Self::PcIndexed(base, word) => write!(out, "${base:X}(pc,{})", index(word)),
            Self::Effective(mode, value) => match mode {
                Mode::Data(data) => write!(out, "d{data}"),
                Mode::Address(address) => write!(out, "a{address}"),
                Mode::Quick(quick) => write!(out, "#{}", number(quick)),
                Mode::Immediate => write!(out, "#{}", number(value)),
                Mode::Indirect(address) => write!(out, "(a{address})"),
                Mode::PostIncrement(address) => write!(out, "(a{address})+"),
                Mode::PreDecrement(address) => write!(out, "-(a{address})"),
                Mode::Displaced(address) => write!(out, "{}(a{address})", number(value as i32)),
                Mode::Indexed(address) => write!(out, "{}(a{address},{})", number(value as i8), index(value as u16)),
                Mode::AbsoluteShort => write!(out, "${value:X}.w"),
                Mode::AbsoluteLong => write!(out, "${value:X}.l"),
                Mode::PcDisplaced | Mode::PcIndexed => write!(out, "${value:X}(pc)"),
            },
        }
    }
}
