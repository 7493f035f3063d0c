//! Agnus at work: she deals out the slots of each line, and starts each line and frame.
//!
//! She runs only when the CPU touches a chip or a slice ends, and lines in which nothing happens pass together. A slice
//! ends wherever a chip reads or writes memory in a way that matters, or interrupts, or starts or stops competing with
//! the CPU. So all is as if she ran after every instruction, however long the slices are.

use crate::board::Board;
use crate::copper::Action;
use crate::interrupts::Source;
use crate::map::ChipView;
use crate::registers::Dma;
use crate::slots::{DISK_SLOTS, Demand};
use crate::{NEVER, Timing};

/// The copper counts as competing from this many slots before its next step.
const COPPER_LEAD: u64 = 2;
/// A blitter without priority gives way once the CPU has missed this many slots.
const CPU_PATIENCE: u32 = 3;

impl Board {
    #[inline(always)]
    fn copper_due(&self) -> u64 {
        if self.chips.dma.allows(Dma::COPEN) { self.chips.copper.due } else { NEVER }
    }

    #[inline(always)]
    fn is_blitting(&self) -> bool {
        self.chips.blitter.is_busy() && self.chips.dma.allows(Dma::BLTEN)
    }

    fn has_greedy_planes(&self) -> bool {
        self.chips.dma.allows(Dma::BPLEN) && self.chips.video.mode.is_greedy()
    }

    /// Whether the CPU now has to compete for its slots.
    pub fn is_bus_contended(&self) -> bool {
        let chips = &self.chips;
        chips.hardware.timing == Timing::Exact
            || self.is_blitting()
            || self.copper_due() <= chips.time + COPPER_LEAD
            || self.has_greedy_planes() && chips.video.is_fetching(chips.dma)
    }

    /// The time by which the chips have to run again.
    pub fn deadline(&self) -> u64 {
        let (chips, beam) = (&self.chips, &self.chips.beam);
        let copper = match self.copper_due() {
            due if due <= chips.time + COPPER_LEAD => due + 1,
            due => due - COPPER_LEAD,
        };
        let blitter = if self.is_blitting() { chips.time + u64::from(chips.blitter.steps_left()) } else { NEVER };
        let audio = chips.audio.deadline(&chips.interrupts, chips.dma.audio(), beam.line_end());
        let others = [audio, chips.interrupts.next_arrival(chips.time), chips.scheduler.deadline()];
        others.into_iter().fold(beam.start_of(self.next_urgent_line()).min(copper).min(blitter), u64::min)
    }

    /// The next line whose start the CPU must not run past.
    fn next_urgent_line(&self) -> u16 {
        let (chips, video) = (&self.chips, &self.chips.video);
        let reads_planes = self.painter.is_some() || video.collisions.needs_planes();
        let reads_samples = chips.dma.audio() != 0 && (self.mixer.is_some() || chips.adkcon & 0xFF != 0);
        let awaits_sync = chips.interrupts.awaits(Source::DSKSYN) && chips.drives.passing().is_some();
        if reads_planes && video.is_fetching(chips.dma) || reads_samples || awaits_sync || chips.disk.is_transferring()
        {
            return chips.beam.line + 1;
        }
        let heeds_window = reads_planes || self.has_greedy_planes();
        self.next_marked_line().min(if heeds_window { video.next_window_edge(chips.beam.line) } else { u16::MAX })
    }

    /// The next line that sprites, CIA-B's alarm or the end of the frame single out.
    fn next_marked_line(&self) -> u16 {
        let (chips, beam) = (&self.chips, &self.chips.beam);
        let sprites = if chips.dma.allows(Dma::SPREN) { chips.video.sprites.next_busy_line(beam) } else { u16::MAX };
        let alarm = chips.cias[1].pulses_to_interrupt().map_or(u32::MAX, |lines| u32::from(beam.line) + lines);
        alarm.min(sprites.min(beam.lines()).into()) as u16
    }

    #[inline(always)]
    fn allot_slots(&mut self) {
        if self.slots.is_stale {
            let chips = &self.chips;
            let sprites = if chips.dma.allows(Dma::SPREN) { chips.video.sprites.slots(&chips.beam) } else { 0 };
            self.slots.allot(Demand { early: chips.paula_slots | sprites, bitplanes: chips.video.fetch(chips.dma) });
        }
    }

    /// Deals with every slot before `target`, in none of which the CPU has the bus.
    #[inline(always)]
    pub fn run_dma(&mut self, target: u64) {
        if target < self.chips.beam.line_end().min(self.copper_due()) && !self.is_blitting() {
            self.chips.time = self.chips.time.max(target);
        } else {
            self.run_busy_dma(target);
        }
    }

    fn run_busy_dma(&mut self, target: u64) {
        while self.chips.time < target {
            let stop = target.min(self.chips.beam.line_end()).min(self.copper_due());
            if stop <= self.chips.time {
                self.step_copper();
            } else if self.is_blitting() {
                self.run_blitter(stop);
            } else {
                self.chips.time = stop;
            }
            if self.chips.time == self.chips.beam.line_end() {
                self.next_line(target);
            }
        }
    }

    /// Gives the blitter the free slots up to `stop`, which is in this line, or up to its end.
    #[inline]
    fn run_blitter(&mut self, stop: u64) {
        self.allot_slots();
        let (from, chips) = (self.chips.position(), &mut self.chips);
        let (free, left) =
            (self.slots.free_between(from, (stop - chips.beam.line_start) as u8), chips.blitter.steps_left());
        if free < left {
            chips.blitter.take_steps(free);
            chips.time = stop;
        } else {
            chips.blitter.take_steps(left);
            chips.time = chips.beam.line_start + u64::from(self.slots.after_free(from, left));
            chips.interrupts.raise(Source::BLIT, chips.time);
            chips.copper.blitter_finished(chips.time);
            self.flush_blitter();
        }
    }

    #[inline(always)]
    pub fn flush_blitter(&mut self) {
        let mask = self.chips.ram_mask();
        self.chips.blitter.flush(&mut self.memory, mask);
    }

    /// Comes before anything else reads or writes chip RAM there.
    #[inline(always)]
    pub fn flush_blitter_at(&mut self, address: u32) {
        if self.chips.blitter.is_busy() && self.chips.blitter.may_touch(address & self.chips.ram_mask()) {
            self.flush_blitter();
        }
    }

    /// Offers the copper the present slot. Time moves on only if it takes the bus.
    fn step_copper(&mut self) {
        self.allot_slots();
        let position = self.chips.position();
        if position % 2 == 1 || !self.slots.is_free(position) {
            self.chips.copper.due = self.chips.time + 1;
            return;
        }
        self.flush_blitter_at(self.chips.copper.pc);
        let (ram, chips) = (ChipView::new(&self.memory, self.chips.ram_mask()), &mut self.chips);
        match chips.copper.step(chips.time, &chips.beam, chips.blitter.is_busy(), ram) {
            Action::Nothing => {}
            Action::Fetch => chips.time += 1,
            Action::Move { register, value } => {
                chips.time += 1;
                let pc = chips.copper.pc.wrapping_sub(4);
                self.report_copper_move(register, value, pc);
                self.write_custom(register, value, pc);
            }
        }
    }

    /// Finds the CPU a slot, from `slot` on.
    #[inline(always)]
    pub fn claim_slot(&mut self, slot: u64) -> u64 {
        self.claim_slot_quickly(slot).unwrap_or_else(|| self.claim_slot_slowly(slot))
    }

    /// The usual case, in which neither the line nor a blit ends, and the copper does not step.
    #[inline(always)]
    fn claim_slot_quickly(&mut self, slot: u64) -> Option<u64> {
        let (chips, slots) = (&self.chips, &self.slots);
        let (start, limit) = (chips.beam.line_start, (chips.beam.line_end() - 1).min(self.copper_due()));
        if slot >= limit || slot < chips.time || slots.is_stale {
            return None;
        }
        let (position, limit) = ((slot - start) as u8, (limit - start) as u8);
        let position = match self.is_blitting() {
            true => self.share_with_blitter(position, limit)?,
            false => Some(slots.next_free(position)).filter(|&free| free < limit)?,
        };
        self.chips.time = start + u64::from(position) + 1;
        Some(self.chips.time - 1)
    }

    /// Lets the blitter step until it leaves the CPU a slot, if that is before `limit` and the blit goes on.
    #[inline(never)]
    fn share_with_blitter(&mut self, wanted: u8, limit: u8) -> Option<u8> {
        let (chips, slots) = (&mut self.chips, &self.slots);
        let mut left = chips.blitter.steps_left().checked_sub(slots.free_between(chips.position(), wanted))?;
        let mut position = slots.next_free(wanted);
        while position < limit && left > 1 {
            let wants_bus = chips.blitter.wants_bus_with(left);
            let gives_way =
                wants_bus && u32::from(position - wanted) >= CPU_PATIENCE && !chips.dma.contains(Dma::BLTPRI);
            left -= u32::from(!gives_way);
            if gives_way || !wants_bus {
                chips.blitter.take_steps(chips.blitter.steps_left() - left);
                return Some(position);
            }
            position = slots.next_free(position + 1);
        }
        None
    }

    #[inline(never)]
    fn claim_slot_slowly(&mut self, mut slot: u64) -> u64 {
        let mut missed = 0;
        loop {
            self.run_dma(slot);
            slot = self.chips.time;
            if self.copper_due() <= slot {
                self.step_copper();
            }
            self.allot_slots();
            let (chips, blitter) = (&self.chips, &self.chips.blitter);
            if chips.time == slot && self.slots.is_free(chips.position()) {
                if !self.is_blitting() || !blitter.wants_bus_with(blitter.steps_left()) {
                    self.run_dma(slot + 1);
                    return slot;
                } else if !chips.dma.contains(Dma::BLTPRI) && missed >= CPU_PATIENCE {
                    self.chips.time += 1;
                    if self.chips.time == self.chips.beam.line_end() {
                        self.next_line(slot + 1);
                    }
                    return slot;
                } else if chips.dma.contains(Dma::BLTPRI) && blitter.never_idles() {
                    // Nothing gets through until the blit ends, unless the copper changes that.
                    slot = (slot + u64::from(blitter.steps_left())).min(self.copper_due()).max(slot + 1) - 1;
                }
            }
            (slot, missed) = (slot + 1, missed + 1);
        }
    }

    /// Ends this line and starts the next, and so on through any quiet lines that end by `target`.
    fn next_line(&mut self, target: u64) {
        self.flush_blitter();
        let (ram, chips) = (ChipView::new(&self.memory, self.chips.ram_mask()), &mut self.chips);
        chips.video.end_line(&chips.beam, chips.dma, ram, self.painter.as_mut());
        self.start_line(self.chips.beam.line + 1);
        let (chips, beam) = (&self.chips, &self.chips.beam);
        let limit = target.min(self.copper_due());
        let is_quiet = limit >= beam.line_end()
            && self.painter.is_none()
            && !(self.is_blitting() || chips.video.is_busy() || chips.is_disk_running())
            && chips.audio.is_idle()
            && !(chips.dma.allows(Dma::SPREN) && chips.video.sprites.slots(beam) != 0);
        if is_quiet {
            let line = beam.line_at(limit).min(self.next_marked_line()).min(chips.video.next_window_edge(beam.line));
            self.chips.video.skip_lines(beam.line..line, chips.dma);
            self.start_line(line);
        }
    }

    fn start_line(&mut self, line: u16) {
        let chips = &mut self.chips;
        let ends_frame = line >= chips.beam.lines();
        chips.cias[1].pulse_tod((line - chips.beam.line).into());
        chips.beam.move_to(line);
        chips.time = chips.beam.line_start;
        self.slots.is_stale = true;
        self.pass_on_cia_interrupt(1, self.chips.time);
        self.run_disk();
        let moves_disk_words = self.chips.dma.allows(Dma::DSKEN) && self.chips.disk.is_moving_words();
        self.chips.paula_slots = if moves_disk_words { DISK_SLOTS } else { 0 };
        if !self.chips.audio.is_idle() {
            self.chips.paula_slots |= self.with_audio(|audio, time, ram, wires| audio.fetch(time, ram, wires));
        }
        if ends_frame {
            self.end_frame();
        }
        let chips = &mut self.chips;
        chips.video.start_line(&chips.beam, chips.dma);
    }

    fn end_frame(&mut self) {
        let chips = &mut self.chips;
        chips.video.end_frame(chips.hardware.standard, chips.hardware.border);
        if let Some(painter) = &mut self.painter {
            painter.finish(&chips.video.shown, chips.beam.is_long_frame, &mut self.frame);
        }
        chips.beam.line = 0;
        chips.beam.is_long_frame ^= chips.video.mode.is_interlaced();
        chips.copper.start_frame(chips.time);
        chips.interrupts.raise(Source::VERTB, chips.time);
        chips.mouse.end_frame(&chips.video.sprites.last_places);
        chips.cias[0].pulse_tod(1);
        self.pass_on_cia_interrupt(0, self.chips.time);
        self.mix();
        self.frames_ended = self.frames_ended.saturating_add(1);
    }
}
