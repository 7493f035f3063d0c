//! The AArch64 back end.
//!
//! X19 points to the context, X20 to guest memory, X21 is the clock and X22 the way back. W0 carries the guest's PC from
//! one block to the next, and with X1, X16 and X17 is scratch. X18 belongs to the platform. The other twenty registers
//! are allocated; each holds a value zero-extended.
#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

use std::mem::offset_of;

pub use dynasmrt::aarch64::Aarch64Relocation as Relocation;
use dynasmrt::aarch64::encode_logical_immediate_32bit;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, dynasm};
use undercroft_cpu::{Binary, Endian, Marks, PC, Relation, Width};

use super::{Assembler, Code, Stubs};
use crate::translator::allocate::Place;
use crate::translator::block::{BusAccess, Reason};
use crate::translator::context::{LOOKUP_BITS, LOOKUP_MULTIPLIER, Lookup, pack_return, slot_offset};
use crate::translator::schedule::{Address, Op, Test};

/// Scratch registers.
const FIRST: u8 = 0;
const SECOND: u8 = 1;
const THIRD: u8 = 16;
const ADDRESS: u8 = 17;
const FREE_REGISTERS: [u8; 20] = [23, 24, 25, 26, 27, 28, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
pub const REGISTER_COUNT: usize = FREE_REGISTERS.len();

/// An immediate of `ADD` or `CMP` is less than this, or such a number shifted up by twelve bits.
const SHORT: u32 = 1 << 12;

macro_rules! emit {
    ($code:expr ; $($rest:tt)*) => {
        dynasm!($code ; .arch aarch64 ; $($rest)*)
    };
}

/// The shared code, and where in it each stub is.
pub fn stubs() -> (Vec<u8>, Stubs) {
    let (mut code, now) = (Code::new(0), field!(now) as u32);
    emit!(code
        ; stp x29, x30, [sp, -96]!
        ; mov x29, sp
        ; stp x19, x20, [sp, 16] ; stp x21, x22, [sp, 32] ; stp x23, x24, [sp, 48]
        ; stp x25, x26, [sp, 64] ; stp x27, x28, [sp, 80]
        ; mov x19, x0
        ; ldr x20, [x19, field!(memory) as u32]
        ; ldr x21, [x19, now]
        ; adr x22, >back
        ; blr x1
        ; back:
        ; str x21, [x19, now]
        ; ldp x19, x20, [sp, 16] ; ldp x21, x22, [sp, 32] ; ldp x23, x24, [sp, 48]
        ; ldp x25, x26, [sp, 64] ; ldp x27, x28, [sp, 80]
        ; ldp x29, x30, [sp], 96
        ; ret
    );
    let untranslated = code.offset().0;
    emit!(code
        ; str w0, [x19, slot_offset(PC) as u32]
        ; movz w0, pack_return(Reason::Untranslated, 0)
        ; ret x22
    );
    let trampoline = code.offset().0;
    emit!(code
        ; stp x29, x30, [sp, -128]!
        ; stp x2, x3, [sp, 16] ; stp x4, x5, [sp, 32] ; stp x6, x7, [sp, 48] ; stp x8, x9, [sp, 64]
        ; stp x10, x11, [sp, 80] ; stp x12, x13, [sp, 96] ; stp x14, x15, [sp, 112]
        ; str x21, [x19, now]
        ; mov x0, x19
        ; blr x1
        ; ldr x21, [x19, now]
        ; ldp x2, x3, [sp, 16] ; ldp x4, x5, [sp, 32] ; ldp x6, x7, [sp, 48] ; ldp x8, x9, [sp, 64]
        ; ldp x10, x11, [sp, 80] ; ldp x12, x13, [sp, 96] ; ldp x14, x15, [sp, 112]
        ; ldp x29, x30, [sp], 128
        ; ret
    );
    (code.finalize().expect("the one label is near"), Stubs { enter: 0, untranslated, trampoline })
}

impl Assembler<'_> {
    pub fn copy(&mut self, to: Place, from: Place) {
        match to {
            Place::Register(to) => self.load(FREE_REGISTERS[to], from),
            Place::Context(to) => {
                let from = self.in_register(from, FIRST);
                emit!(self.code ; str W(from), [x19, to as u32]);
            }
            Place::Constant(_) => unreachable!("nothing is copied to a constant"),
        }
    }

    /// Leaves the host's flags alone.
    fn load(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(from) if FREE_REGISTERS[from] == to => {}
            Place::Register(from) => emit!(self.code ; mov W(to), W(FREE_REGISTERS[from])),
            Place::Context(offset) => emit!(self.code ; ldr W(to), [x19, offset as u32]),
            Place::Constant(value @ 0xFFFF_0000..) => emit!(self.code ; movn W(to), !value),
            Place::Constant(value) => self.load_constant(to, value.into()),
        }
    }

    fn load_constant(&mut self, to: u8, value: u64) {
        emit!(self.code ; movz X(to), u32::from(value as u16));
        for shift in [16, 32, 48].into_iter().filter(|&shift| (value >> shift) as u16 != 0) {
            emit!(self.code ; movk X(to), u32::from((value >> shift) as u16), lsl shift);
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

    /// Adds in 64 bits.
    fn add_constant(&mut self, to: u8, from: u8, amount: u32) {
        match (amount / SHORT, amount % SHORT) {
            (0, low) => emit!(self.code ; add XSP(to), XSP(from), low),
            (high @ ..SHORT, 0) => emit!(self.code ; add XSP(to), XSP(from), high, lsl 12),
            _ => {
                self.load_constant(THIRD, amount.into());
                emit!(self.code ; add X(to), X(from), X(THIRD));
            }
        }
    }

    /// The result's register may be one of the operands'.
    pub fn op(&mut self, result: Option<usize>, op: Op<Place>) {
        let to = result.map_or(FIRST, |register| FREE_REGISTERS[register]);
        match op {
            Op::Binary(operation, a, b) => self.binary(operation, to, a, b),
            Op::SignExtend(from, value) => {
                let value = self.in_register(value, FIRST);
                match from {
                    Width::Byte => emit!(self.code ; sxtb W(to), W(value)),
                    _ => emit!(self.code ; sxth W(to), W(value)),
                }
            }
            Op::Select(condition, then, otherwise) => {
                let condition = self.in_register(condition, THIRD);
                let (then, otherwise) = (self.in_register(then, FIRST), self.in_register(otherwise, SECOND));
                emit!(self.code ; tst W(condition), W(condition) ; csel W(to), W(then), W(otherwise), ne);
            }
            Op::Apply(function, a, b) => {
                self.pass(a, Some(b), field!(function), function as usize as u64);
                self.call_back(field!(call_function), to);
            }
            Op::Load(width, address) => self.read(to, width, address, self.endian),
            Op::Store(width, address, value) => self.write(width, address, value),
            Op::Bus(access, address, value) => self.bus(to, access, address, value),
            Op::Marks(address) => self.read(to, Width::Byte, self.marks_of(address), Endian::Little),
            Op::Now => emit!(self.code ; mov W(to), w21),
            Op::Spend(Place::Constant(cycles)) => self.add_constant(21, 21, cycles),
            Op::Spend(cycles) => {
                let cycles = self.in_register(cycles, FIRST);
                emit!(self.code ; add x21, x21, X(cycles));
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
        if let Binary::Compare(relation, width) = operation {
            self.compare(width, a, b);
            // CSET, which is CSINC from the zero register on the opposite condition; dynasm has no condition operand.
            return self.code.push_u32(0x1A9F_07E0 | (condition_code(relation) ^ 1) << 12 | u32::from(to));
        }
        let a = self.in_register(a, FIRST);
        if let Place::Constant(b) = b {
            let is_logical = encode_logical_immediate_32bit(b).is_some();
            match operation {
                Binary::Add if b < SHORT => return emit!(self.code ; add WSP(to), WSP(a), b),
                Binary::Add if b.wrapping_neg() < SHORT => {
                    return emit!(self.code ; sub WSP(to), WSP(a), b.wrapping_neg());
                }
                Binary::And if is_logical => return emit!(self.code ; and WSP(to), W(a), b),
                Binary::Or if is_logical => return emit!(self.code ; orr WSP(to), W(a), b),
                Binary::Xor if is_logical => return emit!(self.code ; eor WSP(to), W(a), b),
                Binary::Shl => return emit!(self.code ; lsl W(to), W(a), b % 32),
                Binary::Shr => return emit!(self.code ; lsr W(to), W(a), b % 32),
                Binary::Sar => return emit!(self.code ; asr W(to), W(a), b % 32),
                _ => {}
            }
        }
        let b = self.in_register(b, SECOND);
        match operation {
            Binary::Add => emit!(self.code ; add W(to), W(a), W(b)),
            Binary::Sub => emit!(self.code ; sub W(to), W(a), W(b)),
            Binary::Mul => emit!(self.code ; mul W(to), W(a), W(b)),
            // Dividing by zero gives zero, as in the IR.
            Binary::Div => emit!(self.code ; udiv W(to), W(a), W(b)),
            Binary::And => emit!(self.code ; and W(to), W(a), W(b)),
            Binary::Or => emit!(self.code ; orr W(to), W(a), W(b)),
            Binary::Xor => emit!(self.code ; eor W(to), W(a), W(b)),
            Binary::Shl => emit!(self.code ; lsl W(to), W(a), W(b)),
            Binary::Shr => emit!(self.code ; lsr W(to), W(a), W(b)),
            Binary::Sar => emit!(self.code ; asr W(to), W(a), W(b)),
            Binary::Compare(..) => unreachable!("it is dealt with above"),
        }
    }

    /// Narrow values are moved to the top of their registers, which suits signed and unsigned relations alike.
    fn compare(&mut self, width: Width, a: Place, b: Place) {
        let (mut a, shift) = (self.in_register(a, FIRST), 32 - width.bits());
        if let (Width::Long, Place::Constant(b @ ..SHORT)) = (width, b) {
            return emit!(self.code ; cmp WSP(a), b);
        }
        if shift > 0 {
            emit!(self.code ; lsl W(FIRST), W(a), shift);
            a = FIRST;
        }
        let b = self.in_register(b, SECOND);
        emit!(self.code ; cmp W(a), W(b), lsl shift);
    }

    fn test_bits(&mut self, value: u8, bits: u32) {
        if encode_logical_immediate_32bit(bits).is_some() {
            emit!(self.code ; tst W(value), bits);
        } else {
            self.load(SECOND, Place::Constant(bits));
            emit!(self.code ; tst W(value), W(SECOND));
        }
    }

    fn jump_if(&mut self, test: Test<Place>, label: DynamicLabel) {
        let relation = match test {
            Test::Compare(relation, width, a, b) => {
                self.compare(width, a, b);
                relation
            }
            Test::Bits(value, bits, any) => {
                let value = self.in_register(value, FIRST);
                self.test_bits(value, bits);
                if any { Relation::NotEqual } else { Relation::Equal }
            }
            Test::Marked(address, marks) => {
                self.read(FIRST, Width::Long, self.marks_of(address), Endian::Little);
                self.test_bits(FIRST, marks);
                Relation::NotEqual
            }
            Test::Late(cycles) => {
                self.add_constant(FIRST, 21, cycles);
                emit!(self.code ; ldr x1, [x19, field!(deadline) as u32] ; cmp x0, x1);
                Relation::Above
            }
        };
        match relation {
            Relation::Equal => emit!(self.code ; b.eq =>label),
            Relation::NotEqual => emit!(self.code ; b.ne =>label),
            Relation::Below => emit!(self.code ; b.lo =>label),
            Relation::BelowOrEqual => emit!(self.code ; b.ls =>label),
            Relation::Above => emit!(self.code ; b.hi =>label),
            Relation::AboveOrEqual => emit!(self.code ; b.hs =>label),
            Relation::Less => emit!(self.code ; b.lt =>label),
            Relation::LessOrEqual => emit!(self.code ; b.le =>label),
            Relation::Greater => emit!(self.code ; b.gt =>label),
            Relation::GreaterOrEqual => emit!(self.code ; b.ge =>label),
        }
    }

    /// The register that holds an address's distance from X20.
    fn index(&mut self, Address { base, offset }: Address<Place>) -> u8 {
        match base.unwrap_or(Place::Constant(0)) {
            Place::Constant(base) => self.in_register(Place::Constant(base.wrapping_add(offset)), ADDRESS),
            base if offset == 0 => self.in_register(base, ADDRESS),
            base => {
                let base = self.in_register(base, ADDRESS);
                self.add_constant(ADDRESS, base, offset);
                ADDRESS
            }
        }
    }

    /// Gives the register that then holds the value.
    fn in_order(&mut self, endian: Endian, width: Width, to: u8, from: u8) -> u8 {
        match (endian, width) {
            (Endian::Big, Width::Word) => emit!(self.code ; rev16 W(to), W(from)),
            (Endian::Big, Width::Long) => emit!(self.code ; rev W(to), W(from)),
            _ => return from,
        }
        to
    }

    fn read(&mut self, to: u8, width: Width, address: Address<Place>, endian: Endian) {
        let index = self.index(address);
        match width {
            Width::Byte => emit!(self.code ; ldrb W(to), [x20, X(index)]),
            Width::Word => emit!(self.code ; ldrh W(to), [x20, X(index)]),
            Width::Long => emit!(self.code ; ldr W(to), [x20, X(index)]),
        }
        self.in_order(endian, width, to, to);
    }

    fn write(&mut self, width: Width, address: Address<Place>, value: Place) {
        let (index, value) = (self.index(address), self.in_register(value, FIRST));
        let value = self.in_order(self.endian, width, FIRST, value);
        match width {
            Width::Byte => emit!(self.code ; strb W(value), [x20, X(index)]),
            Width::Word => emit!(self.code ; strh W(value), [x20, X(index)]),
            Width::Long => emit!(self.code ; str W(value), [x20, X(index)]),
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
                None => self.read(to, access.width, address, self.endian),
            }
            emit!(self.code ; b =>done);
        }
        emit!(self.code ; =>diverted);
        self.pass(address, value, field!(request), access.pack());
        self.call_back(field!(call_bus), to);
        emit!(self.code ; =>done);
    }

    /// Stores the arguments of a call back, and a constant in another field.
    fn pass(&mut self, first: Place, second: Option<Place>, field: i32, constant: u64) {
        self.copy(Place::Context(field!(arguments)), first);
        if let Some(second) = second {
            self.copy(Place::Context(field!(arguments) + 4), second);
        }
        self.load_constant(FIRST, constant);
        emit!(self.code ; str x0, [x19, field as u32]);
    }

    fn call_back(&mut self, function: i32, to: u8) {
        emit!(self.code
            ; ldr x1, [x19, function as u32]
            ; ldr x16, [x19, field!(trampoline) as u32]
            ; blr x16
            ; mov W(to), w0
        );
    }

    fn leave(&mut self, pc: Place, instructions: u32, reason: Option<Reason>) {
        if instructions > 0 {
            emit!(self.code ; ldr x1, [x19, field!(instructions) as u32]);
            self.add_constant(SECOND, SECOND, instructions);
            emit!(self.code ; str x1, [x19, field!(instructions) as u32]);
        }
        if let Some(reason) = reason {
            self.copy(Place::Context(slot_offset(PC)), pc);
            self.load(FIRST, Place::Constant(pack_return(reason, self.block)));
            return emit!(self.code ; ret x22);
        }
        self.load(FIRST, pc);
        if let Place::Constant(pc) = pc {
            let link = self.link_to(pc) as u32;
            self.add_constant(THIRD, 19, link - link % SHORT);
            return emit!(self.code ; ldr x16, [x16, link % SHORT] ; br x16);
        }
        self.load(SECOND, Place::Constant(LOOKUP_MULTIPLIER));
        emit!(self.code
            ; mul w1, w0, w1
            ; lsr w1, w1, 32 - LOOKUP_BITS
            ; add x1, x19, x1, lsl size_of::<Lookup>().ilog2()
            ; ldr w17, [x1, field!(lookups) as u32 + offset_of!(Lookup, pc) as u32]
            ; ldr x16, [x1, field!(lookups) as u32 + offset_of!(Lookup, code) as u32]
            ; ldr x1, [x19, field!(untranslated) as u32]
            ; cmp w0, w17
            ; csel x16, x16, x1, eq
            ; br x16
        );
    }
}

fn condition_code(relation: Relation) -> u32 {
    match relation {
        Relation::Equal => 0x0,
        Relation::NotEqual => 0x1,
        Relation::AboveOrEqual => 0x2,
        Relation::Below => 0x3,
        Relation::Above => 0x8,
        Relation::BelowOrEqual => 0x9,
        Relation::GreaterOrEqual => 0xA,
        Relation::Less => 0xB,
        Relation::Greater => 0xC,
        Relation::LessOrEqual => 0xD,
    }
}
