//! Skipping loops that only wait.
//!
//! A slave waits for work by reading FTCSR over and over, and a master waits for it by reading RAM. Within a slice
//! nothing else writes to either. So if a round of a loop stores nothing and leaves the registers as it found them,
//! the rounds up to the end of the slice are all alike, and only their cycles and instructions need counting. The last
//! is run, so that the timer is left as it would have been.

use undercroft_cpu::{Clock, Endian, Observer, Width};
use undercroft_sh2::Registers;

use crate::Saturn;

/// Enough for two rounds of a short loop.
const MOST_STEPS: usize = 16;
/// A shorter slice costs less to run than to study.
const SHORTEST_SLICE: u64 = 256;

/// Which devices a CPU has read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DevicesRead {
    None,
    Ftcsr,
    Others,
}

/// Whether an instruction is one of the loads, tests and branches that such loops are made of.
fn may_be_waiting(opcode: u16) -> bool {
    const NOP: u16 = 0x0009;
    match (opcode >> 12, opcode >> 8 & 0xF, opcode & 0xF) {
        // MOV @(R0,Rm),Rn; TST and AND; CMP; MOV @Rm,Rn, MOV Rm,Rn and EXT.
        (0x0, _, 0xC..=0xE) | (0x2, _, 8 | 9) | (0x3, _, 0 | 2 | 3 | 6 | 7) | (0x6, _, 0..=3 | 0xC..) => true,
        // Loads with a displacement, BRA and MOV #imm,Rn.
        (0x5 | 0x9 | 0xA | 0xD | 0xE, ..) => true,
        // MOV @(disp,Rm),R0, CMP/EQ #imm, BT and BF; MOV @(disp,GBR),R0, TST #imm and AND #imm.
        (0x8, 4 | 5 | 8 | 9 | 0xB | 0xD | 0xF, _) | (0xC, 4..=6 | 8 | 9, _) => true,
        _ => opcode == NOP,
    }
}

/// How things stood at the start of a round.
struct Round {
    registers: Registers,
    clock: Clock,
    ftcsr_changes: u64,
}

impl Saturn {
    fn is_at_waiting_instruction(&self) -> bool {
        let (cpu, memory) = (self.running_cpu(), &self.board.memory);
        let opcode =
            memory.window(cpu.pc()).map(|window| memory.peek(Endian::Big, Width::Word, window.place(cpu.pc())));
        !cpu.is_sleeping() && opcode.is_some_and(|opcode| may_be_waiting(opcode as u16))
    }

    /// Whether no observer would hear of such a loop, if the CPU is in one.
    pub(crate) fn is_out_of_sight(&self, observer: Option<&(dyn Observer + '_)>) -> bool {
        observer.is_none()
    }

    fn round(&mut self) -> Round {
        let ftcsr_changes = self.board.on_chip().next_ftcsr_change();
        Round { registers: self.running_cpu().registers(), clock: self.board.clock, ftcsr_changes }
    }

    /// Steps the running CPU while it may be in such a loop, and skips on if it is.
    pub(crate) fn skip_waiting(&mut self, until: u64) {
        let end = self.board.slice_end().min(until);
        if end < self.board.clock.now + SHORTEST_SLICE || !self.is_at_waiting_instruction() {
            return;
        }
        self.board.devices_read = DevicesRead::None;
        let mut last = self.round();
        for _ in 0..MOST_STEPS {
            self.run_cpu(end.min(self.board.clock.now + 1), None);
            if self.board.devices_read == DevicesRead::Others || !self.is_at_waiting_instruction() {
                return;
            }
            if self.running_cpu().pc() != last.registers.pc {
                continue;
            }
            let next = self.round();
            if next.registers == last.registers && next.clock.now > last.clock.now {
                let end = if self.board.devices_read == DevicesRead::Ftcsr { end.min(last.ftcsr_changes) } else { end };
                let (clock, cycles) = (&mut self.board.clock, next.clock.now - last.clock.now);
                let rounds = (end.saturating_sub(clock.now) / cycles).saturating_sub(1);
                clock.now += rounds * cycles;
                clock.instructions += rounds * (next.clock.instructions - last.clock.instructions);
                return;
            }
            last = next;
        }
    }
}
