//! The Motorola 68000, exact in its prefetch, its cycles and the order of its bus accesses.
//!
//! The chip holds two words of the instruction stream: the opcode at the PC, and the word after it. It refills this
//! queue as it uses it, at a point that differs from one instruction to the next, so a write just ahead of the PC may
//! or may not be seen. A bus cycle moves a byte or an even-addressed word in four clock cycles; the rest of an
//! instruction's time is idle. An access to an odd address, or one that nothing answers, abandons the instruction
//! wherever it has got to. Those half-done states follow the SingleStepTests vectors, which come from the microcode.

mod cpu;
pub mod decode;
mod exception;
mod execution;
mod flags;
mod instructions;
mod operand;
mod registers;

pub use cpu::{Cpu, InterruptBus, Stop, Vector};
pub use exception::Fault;
pub use flags::Condition;
pub use operand::Mode;
pub use registers::Status;
