//! The STE's blitter, which combines a rectangle of source words and a halftone pattern into a destination.
//!
//! It takes the bus from the CPU, four cycles an access: until it is done in hog mode, and otherwise for 64 accesses at
//! a time, leaving the CPU as long in between.

use serde::{Deserialize, Serialize};
use undercroft_machine::{Chip, Event, EventKind};

use crate::map::Lanes;

// The registers, as word numbers from $FF8A00. The halftone pattern comes first. An address takes two.
const SOURCE_X_STEP: usize = 0x10;
const SOURCE: usize = 0x12;
const END_MASKS: usize = 0x14;
const DESTINATION_X_STEP: usize = 0x17;
const DESTINATION: usize = 0x19;
const X_COUNT: usize = 0x1B;
const Y_COUNT: usize = 0x1C;
const OPERATIONS: usize = 0x1D;
const CONTROL: usize = 0x1E;

// In OPERATIONS, above the logical operation's truth table.
const USE_HALFTONE: u16 = 0x100;
const USE_SOURCE: u16 = 0x200;

// In CONTROL.
const BUSY: u16 = 0x8000;
const HOG: u16 = 0x4000;
/// The source chooses the halftone line.
const SMUDGE: u16 = 0x2000;
const LINE: u16 = 0x0F00;
const EXTRA_FIRST_READ: u16 = 0x0080;
const NO_FINAL_READ: u16 = 0x0040;
const SKEW: u16 = 0x000F;

const TURN_ACCESSES: u64 = 64;
const ACCESS_CYCLES: u64 = 4;
const ARBITRATION_CYCLES: u64 = 8;

/// The bus, while the blitter has it.
pub trait Words {
    fn load(&mut self, address: u32) -> u16;

    fn store(&mut self, address: u32, word: u16, source: u32);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blitter {
    registers: [u16; 32],
    /// What the X count starts each line at.
    line_words: u16,
    /// The last two source words.
    buffer: u32,
    /// When it next takes the bus.
    turn: Option<u64>,
}

impl Blitter {
    pub fn turn(&self) -> Option<u64> {
        self.turn
    }

    pub fn read(&self, offset: u32) -> u16 {
        self.registers[offset as usize / 2 % 32]
    }

    pub fn write(&mut self, offset: u32, value: u16, lanes: Lanes, now: u64) {
        let index = offset as usize / 2 % 32;
        let bits = match index {
            SOURCE | DESTINATION => 0x00FF,
            SOURCE_X_STEP..END_MASKS | DESTINATION_X_STEP..X_COUNT => 0xFFFE,
            OPERATIONS => 0x030F,
            CONTROL => 0xEFCF,
            _ => 0xFFFF,
        };
        let written = bits & (if lanes.high { 0xFF00 } else { 0 } | if lanes.low { 0x00FF } else { 0 });
        self.registers[index] = self.registers[index] & !written | value & written;
        match index {
            X_COUNT => self.line_words = self.registers[X_COUNT],
            CONTROL if lanes.high => {
                self.stop_if_done();
                self.turn = self.flag(BUSY).then_some(now);
            }
            _ => {}
        }
    }

    pub fn chip(&self) -> Chip {
        Chip::new("blitter").with("halftone", &self.registers[..16]).with_named(
            "source_x_step source_y_step source_high source_low end_mask_1 end_mask_2 end_mask_3 destination_x_step \
             destination_y_step destination_high destination_low x_count y_count operations control",
            self.registers[16..].iter().copied(),
        )
    }

    /// Says that it takes a turn.
    pub fn event(&self) -> Event {
        let [source, address] = [SOURCE, DESTINATION].map(|register| u64::from(self.address(register)));
        let [words, lines] = [X_COUNT, Y_COUNT].map(|register| u64::from(self.registers[register]));
        Event::new(
            EventKind::Draw,
            "blitter",
            [("source", source), ("address", address), ("words", words), ("lines", lines)],
        )
    }

    fn flag(&self, flag: u16) -> bool {
        self.registers[CONTROL] & flag != 0
    }

    fn stop_if_done(&mut self) {
        if self.registers[Y_COUNT] == 0 {
            self.registers[CONTROL] &= !(BUSY | HOG);
        }
    }

    /// Works for one turn from `now`, and gives the cycle at which that ends.
    pub fn take_turn(&mut self, bus: &mut impl Words, now: u64) -> u64 {
        let mut accesses = 0;
        while accesses < TURN_ACCESSES && self.flag(BUSY) {
            accesses += self.move_word(bus);
        }
        let goes_on = self.flag(HOG);
        let end = now + accesses * ACCESS_CYCLES + if goes_on { 0 } else { ARBITRATION_CYCLES };
        self.turn = self.flag(BUSY).then_some(if goes_on { end } else { end + TURN_ACCESSES * ACCESS_CYCLES });
        end
    }

    fn address(&self, register: usize) -> u32 {
        u32::from(self.registers[register]) << 16 | u32::from(self.registers[register + 1])
    }

    /// Each address follows its X step and its Y step.
    fn advance(&mut self, register: usize, ends_line: bool) {
        let step = self.registers[register - 2 + usize::from(ends_line)] as i16;
        let address = self.address(register).wrapping_add_signed(step.into());
        (self.registers[register], self.registers[register + 1]) = ((address >> 16) as u16 & 0xFF, address as u16);
    }

    fn shift_in(&mut self, word: u16) {
        let is_leftwards = (self.registers[SOURCE_X_STEP] as i16) < 0;
        self.buffer =
            if is_leftwards { self.buffer >> 16 | u32::from(word) << 16 } else { self.buffer << 16 | u32::from(word) };
    }

    /// Fills the buffer for this word, and gives the number of reads.
    fn read_source(&mut self, bus: &mut impl Words, is_first: bool, words_left: u16) -> u64 {
        let (has_extra, skips_last) = (is_first && self.flag(EXTRA_FIRST_READ), self.flag(NO_FINAL_READ));
        if has_extra {
            self.shift_in(bus.load(self.address(SOURCE)));
            self.advance(SOURCE, false);
        }
        let reads = is_first || !(skips_last && words_left == 1);
        let mut word = 0;
        if reads {
            word = bus.load(self.address(SOURCE));
            self.shift_in(word);
            self.advance(SOURCE, words_left == 1 || skips_last && words_left == 2);
        }
        if skips_last && words_left == 1 {
            self.shift_in(word);
        }
        u64::from(has_extra) + u64::from(reads)
    }

    /// Gives the number of bus accesses.
    fn move_word(&mut self, bus: &mut impl Words) -> u64 {
        let (operations, words_left, from) =
            (self.registers[OPERATIONS], self.registers[X_COUNT], self.address(SOURCE));
        let (is_first, is_last) = (words_left == self.line_words, words_left == 1);
        // The truth table's bits, from 0, are for source and destination 11, 10, 01 and 00.
        let needs_input = (operations ^ operations >> 2) & 3 != 0;
        let needs_destination = (operations ^ operations >> 1) & 5 != 0;
        let (uses_source, uses_halftone) = (operations & USE_SOURCE != 0, operations & USE_HALFTONE != 0);
        let mut accesses = 1;
        if needs_input && (uses_source || uses_halftone && self.flag(SMUDGE)) {
            accesses += self.read_source(bus, is_first, words_left);
        }
        let source = (self.buffer >> (self.registers[CONTROL] & SKEW)) as u16;
        let line = if self.flag(SMUDGE) { source } else { self.registers[CONTROL] >> 8 } & 15;
        let halftone = if uses_halftone { self.registers[usize::from(line)] } else { 0xFFFF };
        let input = if uses_source { source & halftone } else { halftone };

        let mask = self.registers[END_MASKS + if is_first { 0 } else { 1 + usize::from(is_last) }];
        let mut old = 0;
        if needs_destination || mask != 0xFFFF {
            (old, accesses) = (bus.load(self.address(DESTINATION)), accesses + 1);
        }
        let cases = [input & old, input & !old, !input & old, !input & !old];
        let new = (0..4).filter(|case| operations >> case & 1 != 0).fold(0, |new, case| new | cases[case]);
        bus.store(self.address(DESTINATION), new & mask | old & !mask, from);

        self.advance(DESTINATION, is_last);
        self.registers[X_COUNT] = if is_last { self.line_words } else { words_left.wrapping_sub(1) };
        if is_last {
            self.end_line();
        }
        accesses
    }

    fn end_line(&mut self) {
        let (control, is_upwards) = (self.registers[CONTROL], (self.registers[DESTINATION_X_STEP + 1] as i16) < 0);
        self.registers[CONTROL] =
            control & !LINE | control.wrapping_add_signed(if is_upwards { -0x100 } else { 0x100 }) & LINE;
        self.registers[Y_COUNT] = self.registers[Y_COUNT].wrapping_sub(1);
        self.stop_if_done();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Words for Vec<u16> {
        fn load(&mut self, address: u32) -> u16 {
            self[address as usize / 2]
        }

        fn store(&mut self, address: u32, word: u16, _: u32) {
            self[address as usize / 2] = word;
        }
    }

    fn started(registers: [u16; 15]) -> Blitter {
        let mut blitter = Blitter::default();
        for (offset, value) in (0x20..).step_by(2).zip(registers) {
            blitter.write(offset, value, Lanes { high: true, low: true }, 0);
        }
        blitter
    }

    #[test]
    fn a_skewed_copy_keeps_what_is_outside_its_masks() {
        let mut memory = vec![0x1234, 0x5678, 0xAAAA, 0xAAAA, 0xAAAA, 0xAAAA];
        let mut blitter = started([2, 2, 0, 0, 0x0FFF, 0xFFFF, 0xF000, 2, 2, 0, 4, 2, 2, 0x0203, 0xC044]);
        // Each line reads one source word, and reads and writes two of the destination.
        assert_eq!(blitter.take_turn(&mut memory, 0), 10 * 4 + 8);
        assert_eq!(memory[2..], [0xA123, 0x4AAA, 0xA567, 0x8AAA]);
        assert_eq!((blitter.turn(), blitter.read(0x3C)), (None, 0x0244));
    }

    #[test]
    fn outside_hog_mode_it_takes_turns_with_the_cpu() {
        let mut memory = vec![0; 100];
        let mut blitter = started([0, 0, 0, 0, 0xFFFF, 0xFFFF, 0xFFFF, 2, 2, 0, 0, 100, 1, 0x000F, 0x8000]);
        assert_eq!((blitter.take_turn(&mut memory, 0), blitter.turn()), (264, Some(520)));
        assert_eq!(memory.iter().filter(|&&word| word == 0xFFFF).count(), 64);
    }
}
