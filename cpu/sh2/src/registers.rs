//! The registers, and the slots that hold them.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Slot, Value};

/// The slots after `PC` and the sixteen general registers.
pub(crate) mod slot {
    use undercroft_cpu::Slot;

    /// Set in `PC` while it points to a delay slot.
    pub const IN_DELAY_SLOT: u32 = 1;

    /// T, Q and M change often, so each is a slot of its own, holding 0 or 1.
    pub const T: Slot = Slot(17);
    /// Where the branch before a delay slot leads.
    pub const TARGET: Slot = Slot(18);
    pub const PR: Slot = Slot(19);
    /// The low half of the clock at the last instruction boundary where interrupts were held off.
    pub const SHADOW: Slot = Slot(20);
    pub const MACL: Slot = Slot(21);
    pub const MACH: Slot = Slot(22);
    pub const Q: Slot = Slot(23);
    pub const M: Slot = Slot(24);
    /// S and the interrupt mask, at their places in SR.
    pub const MODE: Slot = Slot(25);
    pub const GBR: Slot = Slot(26);
    pub const VBR: Slot = Slot(27);
    /// The level of the pending interrupt, as it stood when the slice began.
    pub const LEVEL: Slot = Slot(28);
    pub const SLEEPING: Slot = Slot(29);
    /// Whether an address error is still to be taken.
    pub const ADDRESS_ERROR: Slot = Slot(30);
    /// The lowest bit of a jump's target, for which `PC` and `TARGET` have no room.
    pub const ODD: Slot = Slot(31);
    pub const COUNT: usize = 32;

    pub const STATUS: [Slot; 4] = [T, Q, M, MODE];
}

#[inline(always)]
pub(crate) const fn general(number: u16) -> Slot {
    Slot(1 + (number & 15) as u8)
}

bitflags::bitflags! {
    /// The status register, SR.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Status: u32 {
        const T = 1;
        /// Multiply-and-accumulate saturates.
        const S = 2;
        const INTERRUPT_MASK = 0xF0;
        const Q = 0x100;
        const M = 0x200;
    }
}

/// SR from the values of [`slot::STATUS`].
pub(crate) fn pack_status<V: Value>([t, q, m, mode]: [V; 4]) -> V {
    t | (q << 8) | (m << 9) | mode
}

pub(crate) fn unpack_status<V: Value>(sr: V) -> [V; 4] {
    [sr.bit(0), sr.bit(8), sr.bit(9), sr & (Status::S | Status::INTERRUPT_MASK).bits()]
}

/// All that a program can see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    pub r: [u32; 16],
    /// The next instruction.
    pub pc: u32,
    pub sr: Status,
    pub gbr: u32,
    pub vbr: u32,
    pub mach: u32,
    pub macl: u32,
    pub pr: u32,
    /// If the next instruction is in a delay slot, where its branch leads.
    pub branch_target: Option<u32>,
}
