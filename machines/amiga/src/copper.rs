//! The copper: a processor of three instructions that writes registers in step with the beam.
//!
//! It steps on the even slots that no fixed channel takes. MOVE is two fetches. WAIT and SKIP add two steps that leave
//! the bus free, in the second of which they compare a position that runs two slots ahead of the beam.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::NEVER;
use crate::beam::Beam;
use crate::map::ChipView;
use crate::registers::{self, BLTCON0, COP1LCH, COPJMP1, COPJMP2, REGISTER_MASK};

const STEP: u64 = 2;
const BLITTER_FINISHED_DISABLE: u16 = 0x8000;
/// The comparator's horizontal count goes back to 0 here.
const COMPARATOR_WRAP: u16 = 0xE0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Move { register: u16, value: u16 },
    Wait(Condition),
    Skip(Condition),
}

impl Instruction {
    pub fn decode([first, second]: [u16; 2]) -> Self {
        let mask = (second | 0x8000) & !1;
        let condition =
            Condition { position: first & mask, mask, needs_blitter: second & BLITTER_FINISHED_DISABLE == 0 };
        match (first & 1, second & 1) {
            (0, _) => Self::Move { register: first & REGISTER_MASK, value: second },
            (_, 0) => Self::Wait(condition),
            _ => Self::Skip(condition),
        }
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, condition) = match *self {
            Self::Move { register, value } => {
                return write!(formatter, "MOVE ${value:04X}, {}", registers::name(register));
            }
            Self::Wait(condition) => ("WAIT", condition),
            Self::Skip(condition) => ("SKIP", condition),
        };
        let [line, slot] = condition.position.to_be_bytes();
        write!(formatter, "{name} line ${line:02X}, slot ${slot:02X}")?;
        if condition.mask != 0xFFFE {
            write!(formatter, ", mask ${:04X}", condition.mask)?;
        }
        formatter.write_str(if condition.needs_blitter { ", blitter" } else { "" })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The line's low byte, then the slot.
    position: u16,
    mask: u16,
    needs_blitter: bool,
}

impl Condition {
    /// As in `$FFFF,$FFFE`, which ends a list.
    pub fn is_impossible(self) -> bool {
        self.position >> 8 == self.mask >> 8 && self.position & 0xFF > COMPARATOR_WRAP
    }

    fn holds(self, line: u16, slot: u16) -> bool {
        let ahead = if slot < COMPARATOR_WRAP { slot + 2 } else { slot - COMPARATOR_WRAP };
        (line << 8 | ahead) & self.mask >= self.position
    }

    /// The first even slot of this frame, from `slot` of the present line, at which the position is reached.
    fn next_match(self, beam: &Beam, slot: u16) -> u64 {
        if self.is_impossible() {
            return NEVER;
        }
        let lines = (beam.line..beam.lines()).filter(|line| (line << 8 | 0xFF) & self.mask >= self.position);
        let mut matches = lines.filter_map(|line| {
            let first = if line == beam.line { slot } else { 0 };
            let slot = (first..=COMPARATOR_WRAP).step_by(STEP as usize).find(|&slot| self.holds(line, slot))?;
            Some(beam.start_of(line) + u64::from(slot))
        });
        matches.next().unwrap_or(NEVER)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Step {
    FetchFirst,
    FetchSecond,
    Decode,
    Compare,
    /// Waits for the blitter, then compares again.
    Blocked,
    /// A WAIT's position has come.
    Woken,
    /// Two idle steps after a strobe, of which the second loads the program counter from that location.
    Strobed(bool),
    Jump(bool),
}

/// What a step has done with its slot.
pub enum Action {
    Nothing,
    Fetch,
    Move { register: u16, value: u16 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Copper {
    /// COP1LC and COP2LC.
    pub locations: [u32; 2],
    pub pc: u32,
    /// CDANG: it may write the blitter's registers.
    pub is_dangerous: bool,
    /// When it next wants to step.
    pub due: u64,
    step: Step,
    words: [u16; 2],
    /// A SKIP has held, so the next instruction does nothing if it is a MOVE.
    is_skipping: bool,
}

impl Default for Copper {
    fn default() -> Self {
        let (locations, pc, is_dangerous, words, is_skipping) = Default::default();
        Self { locations, pc, is_dangerous, due: NEVER, step: Step::FetchFirst, words, is_skipping }
    }
}

impl Copper {
    pub fn set_location(&mut self, register: u16, value: u16) {
        registers::set_pointer(&mut self.locations[usize::from(register - COP1LCH) / 4], register, value);
    }

    /// COPJMP1 or COPJMP2. The program counter follows at once, as it does while the copper's DMA is off.
    pub fn strobe(&mut self, register: u16, time: u64) {
        let is_second = register == COPJMP2;
        self.pc = self.locations[usize::from(is_second)];
        (self.step, self.due, self.is_skipping) = (Step::Strobed(is_second), time, false);
    }

    /// Each frame starts the first list. With DMA off, that waits until it comes on, and takes the location of then.
    pub fn start_frame(&mut self, time: u64) {
        self.strobe(COPJMP1, time);
        self.step = Step::Jump(false);
    }

    pub fn blitter_finished(&mut self, time: u64) {
        if self.step == Step::Blocked {
            self.due = time;
        }
    }

    /// Steps in the free, even slot at `time`.
    #[inline]
    pub fn step(&mut self, time: u64, beam: &Beam, blitter_is_busy: bool, ram: ChipView) -> Action {
        self.due = time + STEP;
        match self.step {
            Step::FetchFirst | Step::FetchSecond => return self.fetch(ram),
            Step::Decode => self.step = Step::Compare,
            Step::Compare | Step::Blocked => self.compare((time - beam.line_start) as u16, beam, blitter_is_busy),
            Step::Woken if blitter_is_busy && self.words[1] & BLITTER_FINISHED_DISABLE == 0 => {
                (self.step, self.due) = (Step::Blocked, NEVER);
            }
            Step::Woken => self.step = Step::FetchFirst,
            Step::Strobed(is_second) => self.step = Step::Jump(is_second),
            Step::Jump(is_second) => (self.pc, self.step) = (self.locations[usize::from(is_second)], Step::FetchFirst),
        }
        Action::Nothing
    }

    fn fetch(&mut self, ram: ChipView) -> Action {
        let is_second = self.step == Step::FetchSecond;
        self.words[usize::from(is_second)] = ram.word(self.pc);
        self.pc = self.pc.wrapping_add(2);
        if !is_second {
            self.step = Step::FetchSecond;
            return Action::Fetch;
        }
        let is_skipped = std::mem::take(&mut self.is_skipping);
        let Instruction::Move { register, value } = Instruction::decode(self.words) else {
            self.step = Step::Decode;
            return Action::Fetch;
        };
        self.step = Step::FetchFirst;
        if !self.may_write(register) {
            self.due = NEVER;
            return Action::Fetch;
        }
        if is_skipped { Action::Fetch } else { Action::Move { register, value } }
    }

    /// A move to any other register stops the copper until it is strobed.
    pub fn may_write(&self, register: u16) -> bool {
        register >= if self.is_dangerous { BLTCON0 } else { COP1LCH }
    }

    fn compare(&mut self, slot: u16, beam: &Beam, blitter_is_busy: bool) {
        self.step = Step::FetchFirst;
        match Instruction::decode(self.words) {
            Instruction::Skip(condition) => {
                self.is_skipping = condition.holds(beam.line, slot) && !(condition.needs_blitter && blitter_is_busy);
            }
            Instruction::Wait(condition) if condition.needs_blitter && blitter_is_busy => {
                (self.step, self.due) = (Step::Blocked, NEVER);
            }
            Instruction::Wait(condition) if !condition.holds(beam.line, slot) => {
                self.due = condition.next_match(beam, slot);
                // The comparator needs no slot: once it has matched, a step that comes late still goes on.
                self.step = Step::Woken;
            }
            _ => {}
        }
    }
}
