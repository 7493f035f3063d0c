//! Jumps, calls, returns and interrupts.

use undercroft_cpu::{Ops, PC, Relation, Value, Width};

use crate::instruction::{Fault, Instruction, Operand, Outcome};
use crate::registers::slot;
use crate::timing::{self, BranchCosts};
use crate::{Flags, Reg16, Segment};

const OVERFLOW_VECTOR: u8 = 4;

impl<O: Ops> Instruction<'_, O> {
    #[inline]
    pub fn jump_short_if(&mut self, condition: O::Value, costs: BranchCosts) -> Outcome {
        let distance = self.fetch_short()?;
        let (next, model) = (self.next(), self.model);
        self.jumped = true;
        self.ops.branch(condition, |ops, taken| {
            let (target, cost) = if taken { (next.plus(distance), costs.taken) } else { (next, costs.not_taken) };
            ops.set(PC, ops.constant(target.into()));
            ops.cycles(cost.on(model));
        });
        Ok(())
    }

    /// `LOOP` and its conditional forms.
    pub fn count_down(&mut self, condition: O::Value, costs: BranchCosts) -> Outcome {
        self.set(Reg16::CX, self.get(Reg16::CX) - 1);
        self.jump_short_if(self.get(Reg16::CX).is(Relation::NotEqual, 0) & condition, costs)
    }

    pub fn jump_relative(&mut self, distance: u16) {
        self.spend(timing::JMP);
        self.jump(self.constant(self.next().plus(distance).offset));
    }

    pub fn call_relative(&mut self) -> Outcome {
        let distance = self.fetch_word()?;
        self.spend(timing::CALL);
        self.near(self.constant(self.next().plus(distance).offset), true)
    }

    pub fn near_operand(&mut self, operand: Operand<O::Value>, call: bool) -> Outcome {
        self.spend_on(operand, if call { timing::CALL_OPERAND } else { timing::JMP_OPERAND });
        let offset = self.read(Width::Word, operand)?;
        self.near(offset, call)
    }

    fn near(&mut self, offset: O::Value, call: bool) -> Outcome {
        if call {
            self.push([self.constant(self.next().offset)])?;
        }
        self.jump(offset);
        Ok(())
    }

    pub fn far_immediate(&mut self, call: bool) -> Outcome {
        let (offset, segment) = (self.immediate(Width::Word)?, self.immediate(Width::Word)?);
        self.spend(if call { timing::CALL_FAR } else { timing::JMP_FAR });
        self.far(segment, offset, call)
    }

    pub fn far_operand(&mut self, operand: Operand<O::Value>, call: bool) -> Outcome {
        self.spend(if call { timing::CALL_FAR_OPERAND } else { timing::JMP_FAR_OPERAND });
        let (offset, segment) = self.load_pair(operand)?;
        self.far(segment, offset, call)
    }

    fn far(&mut self, segment: O::Value, offset: O::Value, call: bool) -> Outcome {
        if call {
            self.push([self.segment(Segment::CS), self.constant(self.next().offset)])?;
        }
        self.jump_far(segment, offset);
        Ok(())
    }

    /// Pops a return address, then the number of bytes that the instruction gives if it `releases` any.
    fn pop_return<const N: usize>(&mut self, releases: bool) -> Outcome<[O::Value; N]> {
        let arguments = if releases { self.fetch_word()? } else { 0 };
        let address = self.pop()?;
        self.set(Reg16::SP, self.get(Reg16::SP) + u32::from(arguments));
        Ok(address)
    }

    pub fn ret(&mut self, releases: bool) -> Outcome {
        self.spend(if releases { timing::RET_RELEASING } else { timing::RET });
        self.pop_return(releases).map(|[offset]| self.jump(offset))
    }

    pub fn retf(&mut self, releases: bool) -> Outcome {
        self.spend(timing::RETF);
        self.pop_return(releases).map(|[offset, segment]| self.jump_far(segment, offset))
    }

    pub fn int(&mut self, vector: u8) -> Outcome {
        self.ops.announce_exception(vector);
        self.spend(timing::INT);
        self.interrupt(vector)
    }

    pub fn interrupt_on_overflow(&mut self) -> Outcome {
        if self.ops.rarely(self.status().of()) {
            return self.int(OVERFLOW_VECTOR);
        }
        self.spend(timing::INTO_NOT_TAKEN);
        Ok(())
    }

    pub fn bound(&mut self) -> Outcome {
        let (reg, operand) = self.modrm()?;
        self.spend(timing::BOUND);
        let (index, (lowest, highest)) = (self.register(Width::Word, reg), self.load_pair(operand)?);
        let outside =
            index.compare(Relation::Less, Width::Word, lowest) | index.compare(Relation::Greater, Width::Word, highest);
        if self.ops.rarely(outside) { Err(Fault::Bound) } else { Ok(()) }
    }

    /// Enters a handler, which will return to just past the bytes fetched.
    pub fn interrupt(&mut self, vector: u8) -> Outcome {
        let place = u32::from(vector) * 4;
        if self.ops.rarely(self.ops.get(slot::IDT_LIMIT).is(Relation::Below, place + 3)) {
            return Err(Fault::VectorBeyondLimit);
        }
        let entry = self.ops.get(slot::IDT_BASE) + place;
        let (offset, segment) = (self.ops.load(Width::Word, entry), self.ops.load(Width::Word, entry + 2));
        self.push([self.flags(), self.segment(Segment::CS), self.constant(self.next().offset)])?;
        self.ops.set(slot::CONTROL, self.ops.get(slot::CONTROL) & Flags::DF.mask());
        self.jump_far(segment, offset);
        Ok(())
    }

    pub fn iret(&mut self) -> Outcome {
        self.spend(timing::IRET);
        let [offset, segment, flags] = self.pop()?;
        self.set_flags(flags);
        self.jump_far(segment, offset);
        Ok(())
    }
}
