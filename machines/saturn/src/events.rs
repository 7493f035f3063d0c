//! What happens by itself, and the wires between the chips.
//!
//! Chips catch up only at an access, at an event or at the end of a frame, and never because a run pauses or is saved.
//! Their state is therefore canonical as it stands. The video's signals come before the events of the same cycle.

use serde::{Deserialize, Serialize};
use undercroft_saturn_video::Signal;

use crate::board::Board;
use crate::scu::{Level, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Event {
    /// H-blank or one of the SCU's timers, when an interrupt or DMA waits for it.
    Raster,
    Dma(Level),
    Dsp,
    Smpc,
    Cd,
    Sound,
}

impl Board {
    #[inline(always)]
    pub fn next_event(&self) -> u64 {
        self.chips.scheduler.deadline().min(self.video.next_event())
    }

    #[inline(always)]
    pub fn fire_events(&mut self) {
        if self.next_event() <= self.now() {
            self.fire_due_events();
        }
    }

    #[inline(never)]
    fn fire_due_events(&mut self) {
        let now = self.now();
        loop {
            // The video may not be touched while it has signals to give, so they are all taken before any is acted on.
            let lines = self.video.lines();
            let signals: Vec<_> = std::iter::from_fn(|| self.video.pop_signal(now)).collect();
            for (cycle, signal) in signals {
                self.catch_up_raster_to(cycle, lines);
                self.take_signal(cycle, signal);
            }
            match self.chips.scheduler.pop_due(now) {
                Some((_, Event::Raster)) => self.catch_up_raster(),
                Some((_, Event::Dma(level))) => self.continue_dma(level),
                Some((_, Event::Dsp)) => self.catch_up_dsp(),
                Some((_, Event::Smpc)) => self.step_smpc(),
                Some((_, Event::Cd)) => self.catch_up_cd(),
                Some((_, Event::Sound)) => self.catch_up_sound(),
                None => return,
            }
        }
    }

    fn take_signal(&mut self, cycle: u64, signal: Signal) {
        match signal {
            Signal::VblankIn => {
                self.raise(Source::VblankIn);
                self.chips.turns.vblank = true;
                self.rouse_slave();
                self.smpc_sees_vblank(true);
                self.catch_up_sound();
                while let Some(note) = self.video.take_note() {
                    self.note(note);
                }
                self.chips.frames += 1;
                self.chips.frame_has_ended = true;
            }
            Signal::VblankOut => {
                self.raise(Source::VblankOut);
                self.chips.turns.vblank = false;
                self.smpc_sees_vblank(false);
                self.restart_raster(cycle);
            }
            Signal::DrawEnd => self.raise(Source::DrawEnd),
        }
    }

    fn schedule_tick(&mut self, event: Event, tick: Option<u64>) {
        let cycle = tick.map(|tick| self.chips.timebase.cycle_of_tick(tick).max(self.now() + 1));
        self.chips.scheduler.set(event, cycle);
    }

    pub fn catch_up_cd(&mut self) {
        self.cd.catch_up(self.ticks());
        self.wire_cd();
    }

    /// The CD block goes first, as its audio is mixed in.
    pub fn catch_up_sound(&mut self) {
        self.catch_up_cd();
        self.sound.catch_up(self.ticks());
        self.wire_sound();
    }

    pub fn wire_cd(&mut self) {
        while let Some((start, sector)) = self.cd.take_audio_sector() {
            self.sound.queue_cd_audio(start, &sector);
        }
        while let Some(note) = self.cd.take_note() {
            self.note(note);
        }
        self.schedule_tick(Event::Cd, self.cd.next_event());
        if self.cd.take_interrupt() {
            self.raise(Source::Cd);
        }
    }

    pub fn wire_sound(&mut self) {
        self.sound.pass_news(&mut self.memory);
        if self.sound.has_backlog() {
            self.clock.end_slice();
        }
        while let Some(note) = self.sound.take_note() {
            self.note(note);
        }
        self.schedule_tick(Event::Sound, self.sound.next_event());
        if self.sound.take_interrupt() {
            self.raise(Source::Sound);
        }
    }
}
