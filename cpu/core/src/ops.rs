//! The operations in which an instruction's meaning is written, and what a CPU offers the engines.

use crate::{Architecture, Bus, Direction, Endian, MOST_REGISTERS, Memory, Value, Width};

/// One 32-bit cell of a CPU's state: a register, or a part of its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub u8);

/// Where the next instruction is. Its value alone must determine which bytes are decoded and what they mean.
pub const PC: Slot = Slot(0);

/// What an instruction can do. Addresses wrap at the size of the memory, unless the bus is windowed.
pub trait Ops: Sized {
    type Value: Value;

    fn constant(&self, value: u32) -> Self::Value;

    fn get(&self, slot: Slot) -> Self::Value;

    fn set(&mut self, slot: Slot, value: Self::Value);

    /// The address of this instruction: [`PC`] as it was at the start.
    fn pc(&self) -> u32;

    /// Reads instruction bytes. The JIT takes them for constants, and drops the translation when they are overwritten.
    fn fetch(&mut self, width: Width, address: u32) -> u32;

    /// The next eight instruction bytes, the first in the low bits, if they can be had at once and without effect. It
    /// is a short cut for the interpreter; otherwise each is to be fetched.
    fn fetch_ahead(&mut self, _address: u32) -> Option<u64> {
        None
    }

    /// Reads memory, zero-extended.
    fn load(&mut self, width: Width, address: Self::Value) -> Self::Value;

    /// Writes the low `width` bits of `value`.
    fn store(&mut self, width: Width, address: Self::Value, value: Self::Value);

    fn port_in(&mut self, width: Width, port: Self::Value) -> Self::Value;

    fn port_out(&mut self, width: Width, port: Self::Value, value: Self::Value);

    /// Whether an access meets no mark, so that nobody can tell how it is divided or ordered. The load, store or fetch
    /// there must follow. It may say no when in doubt.
    fn is_plain(&mut self, direction: Direction, width: Width, address: Self::Value) -> bool;

    /// Whether an access that is not [plain](Self::is_plain) is a bus error: its first byte has one of the
    /// [`Marks`](crate::Marks) in `marks`, and no device [answers](Bus::answers). As with [`rarely`](Self::rarely),
    /// only the interpreter ever hears yes. This and `is_plain` are for flat memory.
    fn denied(&mut self, width: Width, address: Self::Value, marks: Self::Value) -> bool;

    /// Spends cycles. A device sees the clock as it stands when it is accessed.
    fn cycles(&mut self, count: u32);

    /// Spends a computed number of cycles, which never exceeds `most`.
    fn variable_cycles(&mut self, count: Self::Value, most: u32);

    /// Waits until the clock is a multiple of [`Bus::ALIGNMENT`].
    fn align(&mut self);

    /// The clock's low 32 bits.
    fn now(&mut self) -> Self::Value;

    /// Whether a condition holds that seldom does, such as a fault. The JIT says no, and its code hands the whole
    /// instruction to the interpreter when it does hold; so the rare path may use [`Value::known`].
    fn rarely(&mut self, condition: Self::Value) -> bool;

    /// Ends the instruction in one of two ways: `arm` is told whether the condition holds. It must be the last thing
    /// that the instruction does. The JIT records both arms, provided that they only compute, fetch, set slots, spend
    /// cycles or branch again; otherwise it declines the instruction.
    fn branch(&mut self, condition: Self::Value, arm: impl FnMut(&mut Self, bool));

    /// Returns to the machine after this instruction, so that it can look at interrupts or at a halted CPU. The JIT
    /// leaves such an instruction to the interpreter, so put it behind [`rarely`](Self::rarely) where speed matters.
    fn end_slice(&mut self);

    /// Tells an observer that the instruction takes an exception. The JIT leaves it to the interpreter.
    fn announce_exception(&mut self, _vector: u8) {}

    /// Notes that the flag values in `flags` describe `left - right`, so that a later test can be one comparison.
    fn note_comparison(&mut self, _flags: &[Self::Value], _width: Width, _left: Self::Value, _right: Self::Value) {}

    /// What was noted about exactly these flag values, if anything.
    fn comparison(&self, _flags: &[Self::Value]) -> Option<(Width, Self::Value, Self::Value)> {
        None
    }
}

/// A CPU, as the engines see it.
pub trait Guest: Sized {
    const ENDIAN: Endian;

    /// The name, in lower case, and the bits of each register that a program can see.
    const REGISTERS: &[(&str, u8)];

    /// What decoding and timing depend on, and which never changes while the CPU runs.
    type Model: Copy + PartialEq;

    /// Why an instruction did not complete.
    type Fault;

    fn model(&self) -> Self::Model;

    fn architecture(&self) -> Architecture;

    /// In the order of [`REGISTERS`](Self::REGISTERS).
    fn read_registers(&self, values: &mut [u32; MOST_REGISTERS]);

    /// An index past the last register is ignored. The memory is for a CPU that fetches ahead.
    fn set_register(&mut self, index: usize, value: u32, memory: &Memory);

    /// Each register's name, bits and value.
    fn named_registers(&self) -> impl Iterator<Item = (&'static str, u8, u32)> {
        let mut values = [0; MOST_REGISTERS];
        self.read_registers(&mut values);
        Self::REGISTERS.iter().zip(values).map(|(&(name, bits), value)| (name, bits, value))
    }

    fn slots(&self) -> &[u32];

    fn slots_mut(&mut self) -> &mut [u32];

    /// How wide the values in a slot ever get. The JIT saves masking by it.
    fn slot_width(_slot: Slot) -> Width {
        Width::Long
    }

    /// What an observer is told for a value of [`PC`], which may hold more than an address.
    fn visible_pc(pc: u32) -> u32 {
        pc
    }

    /// Where the instruction is, for a value of [`PC`].
    #[inline(always)]
    fn code_address(pc: u32) -> u32 {
        Self::visible_pc(pc)
    }

    /// Decodes the instruction at [`PC`] and does what it means, leaving the next one's address in `PC`.
    fn execute<O: Ops>(model: Self::Model, ops: &mut O) -> Result<(), Self::Fault>;

    /// Interprets one instruction, with whatever exception it raises. It must spend at least one cycle.
    fn step<B: Bus>(&mut self, bus: &mut B);

    /// Whether translated code may start from this state: not while single-stepping, say, or with a stale prefetch
    /// queue. An instruction that makes this false must do so behind [`Ops::rarely`] or with [`Ops::end_slice`].
    fn may_translate<B: Bus>(&self, bus: &mut B) -> bool;
}
