//! The x86-64 back end.
//!
//! RBX points to the context, R15 to guest memory, and R14 is the clock. RAX is scratch, and carries the guest's PC
//! from one block to the next. The other eleven registers are allocated; each holds a value zero-extended.
#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

use std::mem::offset_of;

pub use dynasmrt::x64::X64Relocation as Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, dynasm};
use undercroft_cpu::{Binary, Endian, Marks, PC, Relation, Width};

use super::{Assembler, Code, Stubs};
use crate::translator::allocate::Place;
use crate::translator::block::{BusAccess, Reason};
use crate::translator::context::{LOOKUP_BITS, LOOKUP_MULTIPLIER, Lookup, pack_return, slot_offset};
use crate::translator::schedule::{Address, Op, Test};

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const FREE_REGISTERS: [u8; 11] = [6, 7, 5, 8, 9, 10, 11, 12, 13, RDX, RCX];
pub const REGISTER_COUNT: usize = FREE_REGISTERS.len();

macro_rules! emit {
    ($self:ident $($code:tt)*) => {
        dynasm!($self.code ; .arch x64 $($code)*)
    };
}

/// An instruction with a 32-bit register and any place as its operands.
macro_rules! with_place {
    ($self:ident, $mnemonic:ident, $register:expr, $place:expr) => {
        match $place {
            Place::Register(other) => emit!($self ; $mnemonic Rd($register), Rd(FREE_REGISTERS[other])),
            Place::Context(offset) => emit!($self ; $mnemonic Rd($register), [rbx + offset]),
            Place::Constant(value) => match i8::try_from(value as i32) {
                Ok(short) => emit!($self ; $mnemonic Rd($register), BYTE short as _),
                Err(_) => emit!($self ; $mnemonic Rd($register), DWORD value as i32),
            },
        }
    };
}

/// The shared code, and where in it each stub is.
pub fn stubs() -> (Vec<u8>, Stubs) {
    struct Stub {
        code: Code,
    }
    let mut stub = Stub { code: Code::new(0) };
    emit!(stub
        ; push rbx ; push rbp ; push r12 ; push r13 ; push r14 ; push r15
        ; mov rbx, rdi
        ; mov r14, [rbx + field!(now)]
        ; mov r15, [rbx + field!(memory)]
        // Blocks run with the stack aligned to 16, and leave with RET.
        ; call rsi
        ; mov [rbx + field!(now)], r14
        ; pop r15 ; pop r14 ; pop r13 ; pop r12 ; pop rbp ; pop rbx
        ; ret
    );
    let untranslated = stub.code.offset().0;
    emit!(stub
        ; mov [rbx + slot_offset(PC)], eax
        ; mov eax, pack_return(Reason::Untranslated, 0) as i32
        ; ret
    );
    let trampoline = stub.code.offset().0;
    emit!(stub
        // RAX is pushed only to align the stack.
        ; push rcx ; push rdx ; push rsi ; push rdi ; push r8 ; push r9 ; push r10 ; push r11 ; push rax
        ; mov [rbx + field!(now)], r14
        ; mov rdi, rbx
        ; call rax
        ; mov r14, [rbx + field!(now)]
        ; pop rcx ; pop r11 ; pop r10 ; pop r9 ; pop r8 ; pop rdi ; pop rsi ; pop rdx ; pop rcx
        ; ret
    );
    (stub.code.finalize().expect("the stubs use no labels"), Stubs { enter: 0, untranslated, trampoline })
}

impl Assembler<'_> {
    pub fn copy(&mut self, to: Place, from: Place) {
        match (to, from) {
            (Place::Register(to), _) => self.load(FREE_REGISTERS[to], from),
            (Place::Context(to), Place::Constant(value)) => emit!(self ; mov DWORD [rbx + to], value as i32),
            (Place::Context(to), _) => {
                let from = self.in_register(from, RAX);
                emit!(self ; mov [rbx + to], Rd(from));
            }
            (Place::Constant(_), _) => unreachable!("nothing is copied to a constant"),
        }
    }

    /// Leaves the host's flags alone.
    fn load(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(from) if FREE_REGISTERS[from] == to => {}
            Place::Register(from) => emit!(self ; mov Rd(to), Rd(FREE_REGISTERS[from])),
            Place::Constant(value) => emit!(self ; mov Rd(to), value as i32),
            Place::Context(offset) => emit!(self ; mov Rd(to), [rbx + offset]),
        }
    }

    /// The register that holds `place`, which is `spare` if it was in none.
    fn in_register(&mut self, place: Place, spare: u8) -> u8 {
        if let Place::Register(register) = place {
            return FREE_REGISTERS[register];
        }
        self.load(spare, place);
        spare
    }

    /// The result's register may be one of the operands'.
    pub fn op(&mut self, result: Option<usize>, op: Op<Place>) {
        let to = result.map_or(RAX, |register| FREE_REGISTERS[register]);
        match op {
            Op::Binary(operation, a, b) => self.binary(operation, to, a, b),
            Op::SignExtend(from, value) => {
                let value = self.in_register(value, to);
                match from {
                    Width::Byte => emit!(self ; movsx Rd(to), Rb(value)),
                    _ => emit!(self ; movsx Rd(to), Rw(value)),
                }
            }
            Op::Select(condition, then, otherwise) => {
                let condition = self.in_register(condition, RAX);
                emit!(self ; test Rd(condition), Rd(condition));
                self.load(RAX, then);
                self.load(to, otherwise);
                emit!(self ; cmovnz Rd(to), eax);
            }
            Op::Apply(function, a, b) => {
                self.pass(a, Some(b));
                emit!(self ; mov rax, QWORD function as usize as i64 ; mov [rbx + field!(function)], rax);
                self.call_back(field!(call_function), to);
            }
            Op::Load(width, address) => self.read(to, width, address),
            Op::Store(width, address, value) => self.write(width, address, value),
            Op::Bus(access, address, value) => self.bus(to, access, address, value),
            Op::Marks(address) => self.read(to, Width::Byte, self.marks_of(address)),
            Op::Now => emit!(self ; mov Rd(to), r14d),
            Op::Spend(Place::Constant(cycles)) => emit!(self ; add r14, cycles as i32),
            Op::Spend(cycles) => {
                let cycles = self.in_register(cycles, RAX);
                emit!(self ; add r14, Rq(cycles));
            }
            Op::SetSlot(slot, value) => self.copy(Place::Context(slot_offset(slot)), value),
            Op::ExitIf(test, label) => {
                let label = self.label(label);
                self.jump_if(test, label);
            }
            Op::Leave { pc, instructions, reason } => self.leave(pc, instructions, reason),
        }
    }

    fn binary(&mut self, operation: Binary, to: u8, a: Place, b: Place) {
        let is_result = |place| matches!(place, Place::Register(register) if FREE_REGISTERS[register] == to);
        match (operation, a, b) {
            (Binary::Add, Place::Register(a), Place::Constant(b)) => {
                emit!(self ; lea Rd(to), [Rq(FREE_REGISTERS[a]) + b as i32]);
            }
            (Binary::Add, Place::Register(a), Place::Register(b)) => {
                emit!(self ; lea Rd(to), [Rq(FREE_REGISTERS[a]) + Rq(FREE_REGISTERS[b])]);
            }
            (Binary::And, _, Place::Constant(mask @ (0xFF | 0xFFFF))) => {
                let a = self.in_register(a, to);
                if mask == 0xFF { emit!(self ; movzx Rd(to), Rb(a)) } else { emit!(self ; movzx Rd(to), Rw(a)) }
            }
            (Binary::Mul, _, Place::Constant(b)) => {
                let a = self.in_register(a, to);
                emit!(self ; imul Rd(to), Rd(a), b as i32);
            }
            (Binary::Shl | Binary::Shr | Binary::Sar, ..) => self.shift(operation, to, a, b),
            (Binary::Div, ..) => self.divide(to, a, b),
            (Binary::Compare(relation, width), ..) => {
                self.compare(width, a, b);
                // SETcc AL; dynasm has no condition operand.
                self.code.extend([0x0F, 0x90 | condition_code(relation), 0xC0]);
                emit!(self ; movzx Rd(to), al);
            }
            (Binary::Sub, ..) if is_result(b) => {
                emit!(self ; neg Rd(to));
                with_place!(self, add, to, a);
            }
            _ => {
                let (a, b) = if is_result(b) { (b, a) } else { (a, b) };
                self.load(to, a);
                match operation {
                    Binary::Add => with_place!(self, add, to, b),
                    Binary::Sub => with_place!(self, sub, to, b),
                    Binary::And => with_place!(self, and, to, b),
                    Binary::Or => with_place!(self, or, to, b),
                    Binary::Xor => with_place!(self, xor, to, b),
                    _ => {
                        let b = self.in_register(b, RAX);
                        emit!(self ; imul Rd(to), Rd(b));
                    }
                }
            }
        }
    }

    fn shift(&mut self, operation: Binary, to: u8, value: Place, count: Place) {
        if let Place::Constant(count) = count {
            self.load(to, value);
            return match operation {
                Binary::Shl => emit!(self ; shl Rd(to), count as i8),
                Binary::Shr => emit!(self ; shr Rd(to), count as i8),
                _ => emit!(self ; sar Rd(to), count as i8),
            };
        }
        self.load(RAX, value);
        emit!(self ; mov [rbx + field!(scratch)], ecx);
        self.load(RCX, count);
        match operation {
            Binary::Shl => emit!(self ; shl eax, cl),
            Binary::Shr => emit!(self ; shr eax, cl),
            _ => emit!(self ; sar eax, cl),
        }
        emit!(self ; mov ecx, [rbx + field!(scratch)] ; mov Rd(to), eax);
    }

    fn divide(&mut self, to: u8, dividend: Place, divisor: Place) {
        let (saved_divisor, saved_rdx) = (field!(scratch), field!(scratch) + 8);
        self.copy(Place::Context(saved_divisor), divisor);
        emit!(self ; xor eax, eax ; cmp [rbx + saved_divisor], eax ; je >done);
        self.load(RAX, dividend);
        emit!(self
            ; mov [rbx + saved_rdx], edx
            ; xor edx, edx
            ; div DWORD [rbx + saved_divisor]
            ; mov edx, [rbx + saved_rdx]
            ; done:
            ; mov Rd(to), eax
        );
    }

    fn compare(&mut self, width: Width, a: Place, b: Place) {
        let a = self.in_register(a, RAX);
        match (width, b) {
            (Width::Long, _) => with_place!(self, cmp, a, b),
            (Width::Word, Place::Register(b)) => emit!(self ; cmp Rw(a), Rw(FREE_REGISTERS[b])),
            (Width::Word, Place::Context(b)) => emit!(self ; cmp Rw(a), [rbx + b]),
            (Width::Word, Place::Constant(b)) => emit!(self ; cmp Rw(a), WORD b as i16),
            (Width::Byte, Place::Register(b)) => emit!(self ; cmp Rb(a), Rb(FREE_REGISTERS[b])),
            (Width::Byte, Place::Context(b)) => emit!(self ; cmp Rb(a), [rbx + b]),
            (Width::Byte, Place::Constant(b)) => emit!(self ; cmp Rb(a), b as i8),
        }
    }

    fn jump_if(&mut self, test: Test<Place>, label: DynamicLabel) {
        let relation = match test {
            Test::Compare(relation, width, a, b) => {
                self.compare(width, a, b);
                relation
            }
            Test::Bits(value, bits, any) => {
                let value = self.in_register(value, RAX);
                match bits {
                    0xFF => emit!(self ; test Rb(value), Rb(value)),
                    0xFFFF => emit!(self ; test Rw(value), Rw(value)),
                    u32::MAX => emit!(self ; test Rd(value), Rd(value)),
                    _ => emit!(self ; test Rd(value), bits as i32),
                }
                if any { Relation::NotEqual } else { Relation::Equal }
            }
            Test::Marked(address, marks) => {
                match self.indexed(self.marks_of(address)) {
                    (Some(base), offset) => emit!(self ; test DWORD [r15 + Rq(base) + offset], marks as i32),
                    (None, offset) => emit!(self ; test DWORD [r15 + offset], marks as i32),
                }
                Relation::NotEqual
            }
            Test::Late(cycles) => {
                emit!(self ; lea rax, [r14 + cycles as i32] ; cmp rax, [rbx + field!(deadline)]);
                Relation::Above
            }
        };
        match relation {
            Relation::Equal => emit!(self ; je =>label),
            Relation::NotEqual => emit!(self ; jne =>label),
            Relation::Below => emit!(self ; jb =>label),
            Relation::BelowOrEqual => emit!(self ; jbe =>label),
            Relation::Above => emit!(self ; ja =>label),
            Relation::AboveOrEqual => emit!(self ; jae =>label),
            Relation::Less => emit!(self ; jl =>label),
            Relation::LessOrEqual => emit!(self ; jle =>label),
            Relation::Greater => emit!(self ; jg =>label),
            Relation::GreaterOrEqual => emit!(self ; jge =>label),
        }
    }

    /// An address as an index register, for which it may use RAX, and a displacement.
    fn indexed(&mut self, address: Address<Place>) -> (Option<u8>, i32) {
        match address.base {
            Some(Place::Constant(base)) => (None, base.wrapping_add(address.offset) as i32),
            base => (base.map(|base| self.in_register(base, RAX)), address.offset as i32),
        }
    }

    fn swap_bytes(&mut self, width: Width, register: u8) {
        match (self.endian, width) {
            (Endian::Big, Width::Word) => emit!(self ; rol Rw(register), 8),
            (Endian::Big, Width::Long) => emit!(self ; bswap Rd(register)),
            _ => {}
        }
    }

    fn read(&mut self, to: u8, width: Width, address: Address<Place>) {
        match (width, self.indexed(address)) {
            (Width::Byte, (Some(base), offset)) => emit!(self ; movzx Rd(to), BYTE [r15 + Rq(base) + offset]),
            (Width::Word, (Some(base), offset)) => emit!(self ; movzx Rd(to), WORD [r15 + Rq(base) + offset]),
            (Width::Long, (Some(base), offset)) => emit!(self ; mov Rd(to), [r15 + Rq(base) + offset]),
            (Width::Byte, (None, offset)) => emit!(self ; movzx Rd(to), BYTE [r15 + offset]),
            (Width::Word, (None, offset)) => emit!(self ; movzx Rd(to), WORD [r15 + offset]),
            (Width::Long, (None, offset)) => emit!(self ; mov Rd(to), [r15 + offset]),
        }
        self.swap_bytes(width, to);
    }

    fn write(&mut self, width: Width, address: Address<Place>, value: Place) {
        let (base, offset) = self.indexed(address);
        let swapped = self.endian == Endian::Big && width != Width::Byte;
        // If the address has taken RAX, a value that needs a register too borrows RCX.
        let spare = if base == Some(RAX) { RCX } else { RAX };
        let borrows = spare == RCX && (swapped || !matches!(value, Place::Register(_)));
        if borrows {
            emit!(self ; mov [rbx + field!(scratch)], ecx);
        }
        let from = if swapped {
            self.load(spare, value);
            self.swap_bytes(width, spare);
            spare
        } else {
            self.in_register(value, spare)
        };
        match (width, base) {
            (Width::Byte, Some(base)) => emit!(self ; mov [r15 + Rq(base) + offset], Rb(from)),
            (Width::Word, Some(base)) => emit!(self ; mov [r15 + Rq(base) + offset], Rw(from)),
            (Width::Long, Some(base)) => emit!(self ; mov [r15 + Rq(base) + offset], Rd(from)),
            (Width::Byte, None) => emit!(self ; mov [r15 + offset], Rb(from)),
            (Width::Word, None) => emit!(self ; mov [r15 + offset], Rw(from)),
            (Width::Long, None) => emit!(self ; mov [r15 + offset], Rd(from)),
        }
        if borrows {
            emit!(self ; mov ecx, [rbx + field!(scratch)]);
        }
    }

    /// Plain memory is still reached inline, as one routine may serve both RAM and a device.
    fn bus(&mut self, to: u8, access: BusAccess, address: Place, value: Option<Place>) {
        let (diverted, done) = (self.code.new_dynamic_label(), self.code.new_dynamic_label());
        if access.is_flat {
            let address = Address { base: Some(address), offset: 0 };
            self.jump_if(Test::Marked(address, Marks::diverting(access.direction, access.width)), diverted);
            match value {
                Some(value) => self.write(access.width, address, value),
                None => self.read(to, access.width, address),
            }
            emit!(self ; jmp =>done);
        }
        emit!(self ; =>diverted);
        self.pass(address, value);
        emit!(self ; mov rax, QWORD access.pack() as i64 ; mov [rbx + field!(request)], rax);
        self.call_back(field!(call_bus), to);
        emit!(self ; =>done);
    }

    fn pass(&mut self, first: Place, second: Option<Place>) {
        self.copy(Place::Context(field!(arguments)), first);
        if let Some(second) = second {
            self.copy(Place::Context(field!(arguments) + 4), second);
        }
    }

    fn call_back(&mut self, function: i32, to: u8) {
        emit!(self ; mov rax, [rbx + function] ; call QWORD [rbx + field!(trampoline)] ; mov Rd(to), eax);
    }

    fn leave(&mut self, pc: Place, instructions: u32, reason: Option<Reason>) {
        if instructions > 0 {
            emit!(self ; add QWORD [rbx + field!(instructions)], instructions as i32);
        }
        if let Some(reason) = reason {
            self.copy(Place::Context(slot_offset(PC)), pc);
            return emit!(self ; mov eax, pack_return(reason, self.block) as i32 ; ret);
        }
        self.load(RAX, pc);
        if let Place::Constant(pc) = pc {
            let link = self.link_to(pc);
            return emit!(self ; jmp QWORD [rbx + link]);
        }
        emit!(self
            ; imul ecx, eax, LOOKUP_MULTIPLIER as i32
            ; shr ecx, (32 - LOOKUP_BITS) as i8
            ; shl ecx, size_of::<Lookup>().ilog2() as i8
            ; cmp eax, [rbx + rcx + field!(lookups) + offset_of!(Lookup, pc) as i32]
            ; jne >missing
            ; jmp QWORD [rbx + rcx + field!(lookups) + offset_of!(Lookup, code) as i32]
            ; missing:
            ; jmp QWORD [rbx + field!(untranslated)]
        );
    }
}

/// The low four bits of a conditional opcode.
fn condition_code(relation: Relation) -> u8 {
    match relation {
        Relation::Below => 0x2,
        Relation::AboveOrEqual => 0x3,
        Relation::Equal => 0x4,
        Relation::NotEqual => 0x5,
        Relation::BelowOrEqual => 0x6,
        Relation::Above => 0x7,
        Relation::Less => 0xC,
        Relation::GreaterOrEqual => 0xD,
        Relation::LessOrEqual => 0xE,
        Relation::Greater => 0xF,
    }
}
