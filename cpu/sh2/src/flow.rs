//! Branches and exceptions.

use undercroft_cpu::{Ops, PC, Width};

use crate::instruction::{Instruction, Outcome, SP};
use crate::registers::slot;

/// For an exception or `TRAPA`, besides the wait states of its three accesses.
pub(crate) const EXCEPTION_CYCLES: u32 = 8;

impl<O: Ops> Instruction<'_, O> {
    fn refuse_in_delay_slot(&self) -> Outcome {
        if self.in_delay_slot { self.illegal() } else { Ok(()) }
    }

    /// The value of `PC` for the delay slot after this instruction.
    fn delay_slot(&self) -> u32 {
        self.address.wrapping_add(2) | slot::IN_DELAY_SLOT
    }

    /// An odd target is an address error once the jump is complete.
    fn destination(&mut self, target: O::Value) -> O::Value {
        if self.ops.rarely(target & 1) {
            self.ops.set(slot::ODD, self.ops.constant(1));
            self.aligned(Width::Word, target);
        }
        target & !1
    }

    /// A delayed jump or call.
    #[inline]
    pub fn jump(&mut self, target: O::Value, call: bool) -> Outcome {
        self.refuse_in_delay_slot()?;
        if call {
            self.ops.set(slot::PR, self.pc_operand());
        }
        let target = self.destination(target);
        self.ops.set(slot::TARGET, target);
        self.ops.set(PC, self.ops.constant(self.delay_slot()));
        self.ops.cycles(1);
        Ok(())
    }

    /// `BRA` and `BSR`.
    #[inline]
    pub fn branch_relative(&mut self, call: bool) -> Outcome {
        let distance = i32::from((self.opcode << 4) as i16 >> 4) * 2;
        self.jump(self.pc_operand() + distance as u32, call)
    }

    /// `BT`, `BF` and their delayed forms. When not taken, those have no delay slot.
    #[inline]
    pub fn branch_if(&mut self, t: bool, delayed: bool) -> Outcome {
        self.refuse_in_delay_slot()?;
        let target = self.address.wrapping_add(4).wrapping_add(self.signed_byte() << 1);
        let delay_slot = self.delay_slot();
        self.ops.branch(self.get(slot::T) ^ u32::from(!t), |ops, taken| match (taken, delayed) {
            (false, _) => {}
            (true, false) => {
                ops.set(PC, ops.constant(target));
                ops.cycles(2);
            }
            (true, true) => {
                ops.set(slot::TARGET, ops.constant(target));
                ops.set(PC, ops.constant(delay_slot));
                ops.cycles(1);
            }
        });
        Ok(())
    }

    pub fn rte(&mut self) -> Outcome {
        self.refuse_in_delay_slot()?;
        let (target, sr) = (self.pop(SP, Width::Long), self.pop(SP, Width::Long));
        self.ops.cycles(2);
        self.set_status(sr);
        self.jump(target, false)
    }

    pub fn trapa(&mut self) -> Outcome {
        self.refuse_in_delay_slot()?;
        self.ops.announce_exception(self.unsigned_byte() as u8);
        self.ops.cycles(EXCEPTION_CYCLES - 1);
        self.enter_handler(self.unsigned_byte() as u8, self.get(PC));
        Ok(())
    }

    pub fn enter_handler(&mut self, vector: u8, return_to: O::Value) {
        self.push(SP, Width::Long, self.status());
        self.push(SP, Width::Long, return_to);
        let handler = self.load(Width::Long, self.get(slot::VBR) + u32::from(vector) * 4);
        let handler = self.destination(handler);
        self.ops.set(PC, handler);
    }

    pub fn sleep(&mut self) {
        self.ops.cycles(2);
        self.ops.set(slot::SLEEPING, self.ops.constant(1));
        self.ops.end_slice();
    }
}
