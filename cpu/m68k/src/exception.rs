//! Exception processing, which only the interpreter does.
//!
//! The CPU enters supervisor mode, stacks the PC and the old status register, and jumps through a vector. A bus or
//! address error stacks four more words that describe the access. Another such error while it does so halts the CPU.

use undercroft_cpu::{Bus, Interpreter, Ops, Width, Word};

use crate::Cpu;
use crate::execution::{Cycle, Execution, Order, Outcome};
use crate::registers::{ACTIVITY, Activity, SP, SUPERVISOR, SYSTEM, TRACE};

pub mod vector {
    pub const BUS_ERROR: u8 = 2;
    pub const ADDRESS_ERROR: u8 = 3;
    pub const ILLEGAL: u8 = 4;
    pub const ZERO_DIVIDE: u8 = 5;
    pub const CHK: u8 = 6;
    pub const TRAPV: u8 = 7;
    pub const PRIVILEGE_VIOLATION: u8 = 8;
    pub const TRACE: u8 = 9;
    pub const LINE_A: u8 = 10;
    pub const LINE_F: u8 = 11;
    /// Plus the level.
    pub const AUTOVECTORS: u8 = 24;
    pub const TRAPS: u8 = 32;
}

/// Why an instruction did not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It was not run: it is illegal or privileged.
    Refused {
        vector: u8,
    },
    /// It ran, and raised an exception that returns to `next`.
    Trap {
        vector: u8,
        next: u32,
    },
    Access(FaultyAccess),
}

/// A bus error, or an address error if `odd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultyAccess {
    pub(crate) address: u32,
    pub(crate) pc: u32,
    pub(crate) opcode: u16,
    pub(crate) cycle: Cycle,
    pub(crate) odd: bool,
}

impl FaultyAccess {
    /// The frame's first word: R/W, I/N and the function code, under what is left of the opcode.
    fn description(self, supervisor: bool, in_instruction: bool) -> u32 {
        let (read, space) = match self.cycle {
            Cycle::Write => (0, 1),
            Cycle::ReadData => (1, 1),
            Cycle::ReadProgram => (1, 2),
        };
        let access = read << 4 | u32::from(!in_instruction) << 3 | u32::from(supervisor) << 2 | space;
        u32::from(self.opcode) & !0x1F | access
    }
}

/// The first half of an exception's entry: supervisor mode is on, and the PC's low word is stacked.
#[derive(Clone, Copy)]
pub struct Entry {
    frame: Word,
    pc: u32,
    sr: Word,
}

impl<B: Bus> Execution<'_, Interpreter<'_, Cpu, B>> {
    fn stack(&mut self, at: Word, word: u32) -> Outcome {
        self.write(Width::Word, Order::HighFirst, at, Word(word))
    }

    pub fn start_exception(&mut self, pc: u32) -> Outcome<Entry> {
        let sr = self.sr();
        self.set_system(self.ops.get(SYSTEM) & !TRACE | SUPERVISOR);
        let frame = self.ops.get(SP) - 6;
        self.ops.set(SP, frame);
        self.stack(frame + 4, pc)?;
        Ok(Entry { frame, pc, sr })
    }

    fn complete_frame(&mut self, Entry { frame, pc, sr }: Entry) -> Outcome {
        self.stack(frame, sr.0)?;
        self.stack(frame + 2, pc >> 16)
    }

    fn jump_through(&mut self, vector: u8) -> Outcome {
        self.stacked_pc = u32::from(vector) * 4;
        let handler = self.read(Width::Long, Word(self.stacked_pc))?;
        self.jump_around(handler, |this| {
            this.idle(2);
            Ok(())
        })
    }

    pub fn finish_exception(&mut self, entry: Entry, vector: u8) -> Outcome {
        self.complete_frame(entry)?;
        self.jump_through(vector)
    }

    fn exception(&mut self, vector: u8, pc: u32) -> Outcome {
        self.ops.announce_exception(vector);
        let entry = self.start_exception(pc)?;
        self.finish_exception(entry, vector)
    }

    fn access_exception(&mut self, access: FaultyAccess, in_instruction: bool) -> Outcome {
        let description = access.description(self.ops.get(SYSTEM).0 & SUPERVISOR != 0, in_instruction);
        self.idle(8);
        let entry = self.start_exception(access.pc)?;
        self.complete_frame(entry)?;
        let frame = entry.frame - 8;
        self.ops.set(SP, frame);
        self.stack(frame + 6, access.opcode.into())?;
        self.stack(frame + 4, access.address)?;
        self.stack(frame, description)?;
        self.stack(frame + 2, access.address >> 16)?;
        let vector = if access.odd { vector::ADDRESS_ERROR } else { vector::BUS_ERROR };
        self.ops.announce_exception(vector);
        self.jump_through(vector)
    }

    /// Deals with a bus or address error, if that is how something ended.
    pub fn recover(&mut self, outcome: Outcome, in_instruction: bool) {
        if let Err(Fault::Access(access)) = outcome
            && self.access_exception(access, in_instruction).is_err()
        {
            self.ops.set(ACTIVITY, Word(Activity::Halted as u32));
            self.ops.end_slice();
        }
    }

    /// An exception between instructions, which returns to `pc`.
    pub fn interpose(&mut self, vector: u8, pc: u32) {
        self.idle(4);
        let outcome = self.exception(vector, pc);
        self.recover(outcome, false);
    }

    /// Takes an instruction's exception. Returns whether the instruction counts as having run, and so is traced.
    #[cold]
    pub fn raise(&mut self, fault: Fault, pc: u32) -> bool {
        let outcome = match fault {
            Fault::Refused { vector } => {
                self.interpose(vector, pc);
                return false;
            }
            Fault::Trap { vector, next } => self.exception(vector, next),
            Fault::Access(_) => Err(fault),
        };
        self.recover(outcome, true);
        outcome.is_ok()
    }
}
