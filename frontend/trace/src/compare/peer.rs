//! One CPU's instructions in two emulators, or at two load addresses.
//!
//! The traces are walked in step. Only where they disagree is a known cause looked for: a `REP` that is cut into other
//! pieces, firmware that is not the same, or an interrupt that comes at another instruction.

use undercroft::Result;
use undercroft_symbols::{Flow, shape};

use super::align::best_walk;
use super::registers::{Allowance, Masks};
use super::report::SIDES;
use super::{CompareOptions, Cursor, FieldDifference, Parting, Walk, list};
use crate::isa::{REGISTERS, Registers, m68k, x86};
use crate::record::{Instruction, Record, Value};
use crate::{Format, Isa};

/// What has not come back after so many instructions was no interrupt.
const LONGEST_INTERRUPT: u64 = 1 << 20;
/// A 68000 takes at least this long to enter a handler.
const INTERRUPT_CYCLES: u64 = 44;
/// Of an instruction that calls firmware.
const LONGEST_CALL: u32 = 6;
/// For how many instructions a place where a log may begin is on trial.
const REACH: usize = 1 << 18;

/// An instruction, without what is costly to copy.
#[derive(Clone, Copy, Default)]
struct Step {
    pc: u32,
    cycle: u64,
    instruction: Instruction,
}

impl Step {
    #[inline]
    fn of(record: &Record) -> Self {
        Self { pc: record.pc, cycle: record.cycle, instruction: record.instruction().copied().unwrap_or_default() }
    }

    fn register(&self, index: usize) -> u32 {
        self.instruction.registers[index]
    }
}

/// What lies between the last instructions that matched and the present ones.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Nothing,
    Entry,
    Firmware,
    Interrupt,
}

#[derive(Clone, Copy, Default)]
struct Skipped {
    rounds: u64,
    firmware: u64,
    interrupts: u64,
    in_interrupts: u64,
}

struct Walker<'a, 'b> {
    cursors: &'a mut [Cursor<'b>; 2],
    isa: Isa,
    /// One emulator made both, so its firmware and what that hands a program are compared too.
    is_one_emulator: bool,
    ignores_firmware: bool,
    compares_cycles: bool,
    allowance: Allowance,
    last: [Step; 2],
    last_repeats: bool,
    /// The last instruction began at the same phase of the bus in both.
    last_is_timed: bool,
    gap: Gap,
    skipped: [Skipped; 2],
    walk: Walk,
}

/// Both firmwares' start-up is passed. If a log begins within the program, that place is found in our trace.
pub fn walk(cursors: &mut [Cursor; 2], isa: Isa, is_aligned: bool, options: &CompareOptions) -> Result<Walk> {
    let mut walker = Walker::new(cursors, isa, options);
    if walker.is_one_emulator || is_aligned {
        return walker.walk();
    }
    walker.skip_firmware()?;
    let Some(steps) = walker.steps().filter(|steps| !walker.may_be_relocated(steps)) else { return walker.walk() };
    let (ours, masks) = (walker.our_side(), walker.allowance.masks.clone());
    let start = Parting::at(walker.cursors, walker.place_differences(&steps));
    let fits = |record: &Record| is_same_moment(isa, &masks, [&Step::of(record), &steps[1 - ours]]);
    let found = best_walk(cursors, ours, REACH, fits, |cursors| Walker::new(cursors, isa, options).walk())?;
    Ok(found.unwrap_or_else(|| {
        let note =
            format!("{}'s first instruction is nowhere in {}; --from can align them", SIDES[1 - ours], SIDES[ours]);
        Walk { matched: 0, notes: vec![note], parting: Some(start) }
    }))
}

impl<'a, 'b> Walker<'a, 'b> {
    fn new(cursors: &'a mut [Cursor<'b>; 2], isa: Isa, options: &CompareOptions) -> Self {
        let [a, b] = cursors.each_ref().map(Cursor::facts);
        let is_one_emulator = a.format == b.format && a.format != Format::Undercroft;
        let mut masks = Masks::new(isa, [&a.detail, &b.detail], options);
        if isa == Isa::M68000 && !is_one_emulator {
            // A7 is whichever is in use, and the other is the firmware's business.
            (masks.bits[m68k::USP], masks.bits[m68k::SSP]) = (0, 0);
        }
        Self {
            compares_cycles: a.detail.cycles && b.detail.cycles && !options.ignores("cycles"),
            ignores_firmware: options.ignores("firmware"),
            allowance: Allowance::new(masks),
            cursors,
            isa,
            is_one_emulator,
            last: Default::default(),
            last_repeats: false,
            last_is_timed: false,
            gap: Gap::Entry,
            skipped: Default::default(),
            walk: Walk::default(),
        }
    }

    fn walk(mut self) -> Result<Walk> {
        self.walk.parting = self.run()?;
        Ok(self.finish())
    }

    #[inline]
    fn steps(&self) -> Option<[Step; 2]> {
        Some([Step::of(self.cursors[0].record()?), Step::of(self.cursors[1].record()?)])
    }

    /// The side that may be the longer, and may be a run with no end.
    fn our_side(&self) -> usize {
        usize::from(self.cursors[1].facts().format == Format::Undercroft)
    }

    /// Once a peer's log has ended, where our side goes on to is of no interest.
    fn skip_firmware(&mut self) -> Result<()> {
        let ours = self.our_side();
        for side in [1 - ours, ours] {
            let is_firmware = |record: &Record| {
                self.isa.is_firmware(record.pc) || (self.gap == Gap::Entry && is_shell(self.isa, record))
            };
            self.skipped[side].firmware += self.cursors[side].skip_while(is_firmware)?;
            if !self.is_one_emulator
                && self.cursors[side].facts().format != Format::Undercroft
                && self.cursors[side].record().is_none()
            {
                break;
            }
        }
        Ok(())
    }

    fn run(&mut self) -> Result<Option<Parting>> {
        while let Some(steps) = self.steps() {
            let in_firmware = steps.map(|step| self.isa.is_firmware(step.pc));
            let fields = if let Some(side) = self.side_with_rounds_left(&steps) {
                self.pass_rounds(side, &steps[1 - side])?
            } else if in_firmware == [true; 2]
                && self.gap != Gap::Entry
                && !(self.is_one_emulator && steps[0].pc == steps[1].pc)
                && self.firmware_may_differ()
            {
                self.gap = if self.last_repeats { Gap::Interrupt } else { Gap::Firmware };
                self.skip_firmware()?;
                continue;
            } else if self.is_one_place(&steps) || self.learn_relocation(&steps) {
                self.pass_both(steps)?
            } else if let Some(side) = (0..2).find(|&side| self.is_away(side, &steps)) {
                match self.pass_interrupt(side, &steps)? {
                    None => continue,
                    parting => return Ok(parting),
                }
            } else {
                self.place_differences(&steps)
            };
            if !fields.is_empty() {
                return Ok(Some(Parting::at(self.cursors, fields)));
            }
        }
        Ok(None)
    }

    /// One emulator's firmware is entered at two places only by two interrupts.
    fn firmware_may_differ(&self) -> bool {
        !self.is_one_emulator || !self.isa.is_firmware(self.last[0].pc) && self.last_repeats
    }

    fn is_one_place(&self, [a, b]: &[Step; 2]) -> bool {
        match self.isa {
            Isa::X86 => a.pc as u16 == b.pc as u16 && self.allowance.is_shifted([a.pc >> 16, b.pc >> 16]),
            _ => self.allowance.is_shifted([a.pc, b.pc]),
        }
    }

    fn may_be_relocated(&self, [a, b]: &[Step; 2]) -> bool {
        let distance = |index| a.register(index).wrapping_sub(b.register(index)) as u16;
        let has_registers = a.instruction.has_registers && b.instruction.has_registers;
        have_one_opcode(self.isa, [a, b])
            && match self.isa {
                Isa::X86 => a.pc as u16 == b.pc as u16 && (!has_registers || distance(x86::CS) == distance(x86::SS)),
                Isa::M68000 => true,
                Isa::Sh2 => a.pc == b.pc,
            }
    }

    /// At the start, and where firmware has started another program.
    fn learn_relocation(&mut self, steps: &[Step; 2]) -> bool {
        let is_start =
            self.gap == Gap::Entry || (self.gap == Gap::Firmware && !(0..2).any(|side| self.is_back(side, steps)));
        if !is_start || !self.may_be_relocated(steps) {
            return false;
        }
        self.allowance.learn_shift(steps.map(|step| if self.isa == Isa::X86 { step.pc >> 16 } else { step.pc }));
        let [a, b] = steps.map(|step| self.isa.pc_text(step.pc));
        self.note(format!("the program is loaded elsewhere: {a} in A is {b} in B"));
        self.gap = Gap::Entry;
        true
    }

    fn note(&mut self, note: String) {
        const MOST_NOTES: usize = 12;
        if self.walk.notes.len() < MOST_NOTES {
            self.walk.notes.push(note);
        }
    }

    fn place_differences(&self, steps: &[Step; 2]) -> Vec<FieldDifference> {
        let mut fields = Vec::new();
        if steps[0].pc != steps[1].pc && !self.is_one_place(steps) {
            fields.push(FieldDifference::new("pc", steps.map(|step| self.isa.pc_text(step.pc))));
        } else if !have_one_opcode(self.isa, steps.each_ref()) || (self.is_one_emulator && self.has_other_code(steps)) {
            fields.push(FieldDifference::new(
                "code",
                steps.map(|step| Value::Bytes(step.instruction.own_code(self.isa).into())),
            ));
        }
        fields
    }

    /// Operands can be compared where nothing is relocated.
    fn has_other_code(&self, [a, b]: &[Step; 2]) -> bool {
        let [first, second] = [a, b].map(|step| step.instruction.code());
        a.pc == b.pc && !first.is_empty() && !second.is_empty() && first != second
    }

    /// The bits that may differ from here on.
    fn granted(&self) -> Registers {
        let mut granted = [0; REGISTERS];
        match (self.gap, self.isa) {
            (Gap::Firmware, _) if self.ignores_firmware => granted.fill(u32::MAX),
            _ if self.is_one_emulator => {}
            (Gap::Entry, _) => granted.fill(u32::MAX),
            (Gap::Firmware, Isa::M68000) => {
                m68k::SCRATCH.into_iter().chain([m68k::A7]).for_each(|index| granted[index] = u32::MAX);
                granted[m68k::SR] = u8::MAX.into();
            }
            (_, Isa::X86) => granted[x86::FLAGS] = x86::undefined_flags(self.last[self.our_side()].instruction.code()),
            _ => {}
        }
        granted
    }

    /// Compares two instructions at one place, and moves on if they agree.
    fn pass_both(&mut self, steps: [Step; 2]) -> Result<Vec<FieldDifference>> {
        let mut fields = self.place_differences(&steps);
        if steps.iter().all(|step| step.instruction.has_registers) {
            fields.extend(self.register_differences(steps.each_ref().map(|step| &step.instruction.registers)));
        }
        let cycles = [0, 1].map(|side| steps[side].cycle.wrapping_sub(self.last[side].cycle));
        let is_next = self.gap == Gap::Nothing;
        if self.compares_cycles && self.last_is_timed && is_next && cycles[0] != cycles[1] {
            fields.push(FieldDifference::new("the last instruction's time in cycles", cycles));
        }
        if fields.is_empty() {
            self.last_repeats =
                self.isa == Isa::X86 && self.cursors.iter().filter_map(Cursor::record).any(Record::repeats);
            self.last_is_timed = is_next || (self.is_one_emulator && self.gap == Gap::Entry);
            (self.last, self.gap) = (steps, Gap::Nothing);
            self.walk.matched += 1;
            self.cursors.iter_mut().try_for_each(Cursor::advance)?;
        }
        Ok(fields)
    }

    fn register_differences(&mut self, both: [&Registers; 2]) -> Vec<FieldDifference> {
        let granted = self.granted();
        let fields = self.allowance.check(both, &granted);
        let stack = self.isa.stack_pointer();
        if granted[stack] != 0 && self.isa != Isa::X86 {
            self.allowance.learn_shift(both.map(|registers| registers[stack]));
        }
        if self.gap == Gap::Firmware && !fields.is_empty() {
            self.note("a firmware call has just returned; `--ignore firmware` lets its results differ".into());
        }
        if self.gap == Gap::Entry && fields.is_empty() {
            let is_own =
                |&(index, _): &(usize, u32)| index == stack || !self.allowance.is_shifted(both.map(|all| all[index]));
            let differing = self.allowance.masks.differing(both).filter(is_own);
            let names = list(differing.map(|(index, _)| self.isa.register_names()[index]));
            if !names.is_empty() {
                self.note(format!("these differ at the start, and are compared once the program sets them: {names}"));
            }
        }
        fields
    }

    /// Which side is within the `REP` that last matched, and has more of it to do than the other.
    #[inline]
    fn side_with_rounds_left(&self, steps: &[Step; 2]) -> Option<usize> {
        let left = |side: usize| {
            (self.last_repeats && steps[side].pc == self.last[side].pc).then(|| steps[side].register(x86::CX))
        };
        let has_counts = steps.iter().all(|step| step.instruction.has_registers);
        match (left(0), left(1)) {
            (Some(_), Some(_)) if !has_counts => Some(0),
            (a, b) if a == b => None,
            (a, b) => Some(usize::from(b > a)),
        }
    }

    /// Goes on to where the other side is in the `REP`, or to its end.
    fn pass_rounds(&mut self, side: usize, other: &Step) -> Result<Vec<FieldDifference>> {
        let start = self.last[side];
        let is_shared =
            other.pc == self.last[1 - side].pc && other.instruction.has_registers && start.instruction.has_registers;
        let goal = is_shared.then(|| other.register(x86::CX));
        let mut stray = None;
        self.skipped[side].rounds += self.cursors[side].skip_while(|record| {
            let Some(now) = record.instruction().filter(|_| record.pc == start.pc) else { return false };
            stray = stray_register(&start.instruction.registers, &now.registers);
            stray.is_none() && goal.is_none_or(|goal| now.registers[x86::CX] > goal)
        })?;
        self.last_is_timed = false;
        let mut fields = Vec::new();
        if let Some((index, steps)) = stray.zip(self.steps()) {
            self.allowance.masks.describe(
                steps.each_ref().map(|step| &step.instruction.registers),
                index,
                u32::MAX,
                &mut fields,
            );
            self.note(format!(
                "in {}, {} does not follow from the REP's earlier rounds",
                SIDES[side],
                self.isa.register_names()[index]
            ));
        }
        Ok(fields)
    }

    /// Whether a side has come out of firmware just after the call.
    fn is_back(&self, side: usize, steps: &[Step; 2]) -> bool {
        (1..=LONGEST_CALL).contains(&steps[side].pc.wrapping_sub(self.last[side].pc))
    }

    /// Whether a side shows the signs of having left the program for a handler, while the other has not.
    fn is_away(&self, side: usize, steps: &[Step; 2]) -> bool {
        let (other, (frame, bytes)) = (1 - side, self.isa.interrupt_frame());
        let growth = |side: usize| self.last[side].register(frame).wrapping_sub(steps[side].register(frame));
        let time = |side: usize| steps[side].cycle.wrapping_sub(self.last[side].cycle);
        match self.gap {
            Gap::Entry => false,
            Gap::Firmware if self.is_back(other, steps) && !self.is_back(side, steps) => true,
            // A second interrupt can come before the first one's handler has begun.
            _ if steps.iter().all(|step| step.instruction.has_registers) => {
                [bytes, 2 * bytes].contains(&(growth(side).wrapping_sub(growth(other)) & 0xFFFF))
            }
            _ if self.isa.is_firmware(steps[other].pc) && !self.isa.is_firmware(self.last[other].pc) => false,
            _ => {
                self.isa.is_firmware(steps[side].pc)
                    || (self.compares_cycles && time(side) >= time(other).saturating_add(INTERRUPT_CYCLES))
            }
        }
    }

    /// Follows a side until it is back where the other is. If it never is, the traces parted where it left.
    fn pass_interrupt(&mut self, side: usize, steps: &[Step; 2]) -> Result<Option<Parting>> {
        let start = Parting::at(self.cursors, self.place_differences(steps));
        let (entry, frame) = (steps[side], self.isa.interrupt_frame().0);
        let (mut now, mut before) = (*steps, entry);
        for length in 1..LONGEST_INTERRUPT {
            self.cursors[side].advance()?;
            let Some(record) = self.cursors[side].record() else {
                let is_certain =
                    self.isa.is_firmware(entry.pc) || steps.iter().all(|step| step.instruction.has_registers);
                return Ok((!is_certain).then_some(start));
            };
            now[side] = Step::of(record);
            let is_there = self.is_one_place(&now) || (self.last_repeats && now[side].pc == self.last[side].pc);
            let has_returned = || match before.instruction {
                _ if self.gap == Gap::Firmware => true,
                Instruction { has_registers: true, .. } => {
                    now[side].register(frame).wrapping_sub(entry.register(frame)) as i16 > 0
                }
                Instruction { code_length: 0, .. } => true,
                Instruction { code, .. } => shape(self.isa.architecture(), 0, &code).flow == Flow::ExceptionReturn,
            };
            if is_there && has_returned() {
                self.skipped[side].interrupts += 1;
                self.skipped[side].in_interrupts += length;
                self.gap = if self.gap == Gap::Firmware { Gap::Firmware } else { Gap::Interrupt };
                return Ok(None);
            }
            before = now[side];
        }
        Ok(Some(start))
    }

    fn finish(mut self) -> Walk {
        for (Skipped { rounds, firmware, interrupts, in_interrupts }, side) in self.skipped.into_iter().zip(SIDES) {
            let parts = [
                (firmware, format!("{firmware} instructions of firmware")),
                (interrupts, format!("{interrupts} interrupts ({in_interrupts} instructions)")),
                (rounds, format!("{rounds} further pieces of REP instructions")),
            ];
            let passed = list(parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1));
            if !passed.is_empty() {
                self.walk.notes.push(format!("passed over in {side}: {passed}"));
            }
        }
        let has_registers = self.allowance.masks.bits != [0; REGISTERS];
        let compared = [("PCs", true), ("registers", has_registers), ("cycles per instruction", self.compares_cycles)];
        self.walk.notes.push(format!("compared: {}", list(compared.iter().filter(|what| what.1).map(|what| what.0))));
        self.walk
    }
}

/// The built-in DOS's shell is a program in RAM, of one far jump to the ROM.
fn is_shell(isa: Isa, record: &Record) -> bool {
    const JUMP_FAR: u8 = 0xEA;
    let code = record.instruction().map_or(&[][..], Instruction::code);
    let target = code.strip_prefix(&[JUMP_FAR]).and_then(<[u8]>::first_chunk);
    isa == Isa::X86 && target.is_some_and(|target| isa.is_firmware(u32::from_le_bytes(*target)))
}

/// As far as both traces give it.
fn have_one_opcode(isa: Isa, steps: [&Step; 2]) -> bool {
    let [a, b] = steps.map(|step| step.instruction.code().get(..isa.opcode_bytes()));
    a.zip(b).is_none_or(|(a, b)| a == b)
}

/// Whether an instruction of ours is the one that a log begins with, wherever each is loaded.
fn is_same_moment(isa: Isa, masks: &Masks, steps @ [ours, theirs]: [&Step; 2]) -> bool {
    let shift = match isa {
        Isa::X86 if ours.pc as u16 == theirs.pc as u16 => (ours.pc >> 16).wrapping_sub(theirs.pc >> 16) & 0xFFFF,
        Isa::M68000 if ours.instruction.code().starts_with(theirs.instruction.code()) => {
            ours.pc.wrapping_sub(theirs.pc)
        }
        Isa::Sh2 if ours.pc == theirs.pc => 0,
        _ => return false,
    };
    let width = if isa == Isa::X86 { 0xFFFF } else { u32::MAX };
    let is_excused = |index: usize| {
        let is_elsewhere = index == isa.flags().0 || (index == isa.stack_pointer() && isa == Isa::M68000);
        is_elsewhere || ours.register(index).wrapping_sub(theirs.register(index)) & width == shift
    };
    let mut differing = masks.differing(steps.map(|step| &step.instruction.registers));
    have_one_opcode(isa, steps) && (!theirs.instruction.has_registers || differing.all(|(index, _)| is_excused(index)))
}

/// A register that rounds of a string instruction cannot have brought from `start` to `now`.
#[inline]
fn stray_register(start: &Registers, now: &Registers) -> Option<usize> {
    let Some(rounds) = start[x86::CX].checked_sub(now[x86::CX]) else { return Some(x86::CX) };
    (0..x86::FLAGS).find(|&index| {
        let moved = now[index].wrapping_sub(start[index]) as u16;
        match index {
            _ if moved == 0 => false,
            x86::CX => false,
            // Only LODS changes AX, and it leaves DI alone.
            x86::AX => now[x86::SI] == start[x86::SI] || now[x86::DI] != start[x86::DI],
            x86::SI | x86::DI => ![moved, moved.wrapping_neg()]
                .iter()
                .any(|&moved| moved == rounds as u16 || moved == (2 * rounds) as u16),
            _ => true,
        }
    })
}
