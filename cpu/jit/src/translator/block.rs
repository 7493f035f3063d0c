//! The IR: one path through guest code, as a list of steps over a [`Graph`] of values.

use std::ops::Range;

use undercroft_cpu::{Direction, Slot, Space, Width};

use super::graph::{Graph, Id};

/// Why translated code returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u32)]
pub enum Reason {
    /// It jumped to code that has no translation.
    Untranslated,
    /// What comes next might not fit before the deadline.
    Late,
    /// The next instruction is for the interpreter.
    Interpret,
    /// As `Interpret`, because an access that was expected to be plain has met a mark.
    Marked,
}

/// A way out of a block. Until then the guest's slots, clock and instruction count are not stored.
pub struct Exit {
    /// Those that have changed, apart from `PC`.
    pub slots: Vec<(Slot, Id)>,
    pub pc: Id,
    pub cycles: Id,
    pub instructions: u32,
    /// Without one, it goes straight on to the block at `pc`.
    pub reason: Option<Reason>,
}

/// An access that may reach a device, and so may move the clock and the deadline.
#[derive(Clone, Copy)]
pub struct BusAccess {
    pub direction: Direction,
    pub space: Space,
    pub width: Width,
    pub pc: u32,
    /// Whether the address is also a place in the memory's array, so that plain bytes need no call.
    pub is_flat: bool,
}

#[derive(Clone, Copy)]
pub enum Check {
    NonZero(Id),
    /// Whether the four bytes of marks from `address` on have any bit of `marks`.
    Marked {
        address: Id,
        marks: u32,
    },
    /// Whether the deadline is fewer than this many cycles away.
    Late(u32),
}

/// Addresses are places in the memory's array, masked or checked to be within it; a bus's are as the guest gave them.
#[derive(Clone, Copy)]
pub enum Step {
    /// Takes the exit with that index in [`Block::exits`] if the check says yes.
    ExitIf(Check, usize),
    Load {
        result: Id,
        width: Width,
        address: Id,
    },
    Store {
        width: Width,
        address: Id,
        value: Id,
    },
    /// `value` is the result of a read.
    Bus {
        access: BusAccess,
        address: Id,
        value: Id,
    },
    Marks {
        result: Id,
        address: Id,
    },
    /// The low half of the clock.
    Now(Id),
    Spend(Id),
}

pub struct Block {
    pub graph: Graph,
    pub steps: Vec<Step>,
    pub exits: Vec<Exit>,
    /// Where the last step leads.
    pub end: Exit,
    /// The bytes that were taken for constants.
    pub code: Vec<Range<u32>>,
    /// The cycles that must be left for the block to start.
    pub needs: u32,
    /// It ends before an instruction that keeps changing.
    pub meets_volatile: bool,
}
