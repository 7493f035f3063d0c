//! The picture and the sound, which are made only while somebody wants them and never touch the guest's state.
//!
//! Both read RAM behind the CPU's back. So the memory that they are about to read is marked, and a write there lets them
//! catch up first.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Marks, Memory};
use undercroft_machine::{Frame, Output, Sample};

use crate::chips::Chips;
use crate::map::RESET_VECTORS;
use crate::sound::Mixer;
use crate::video::{Painter, Rows};

#[derive(Default)]
pub struct Outputs {
    painter: Option<Painter>,
    pub frame: Frame,
    pub rows: Rows,
    mixer: Mixer,
    is_listening: bool,
    /// What is marked for each.
    screen: Range<u32>,
    sound: Range<u32>,
}

/// The part of a frame and of a sample that has been made so far.
#[derive(Serialize, Deserialize)]
pub struct OutputState {
    painter: Option<Painter>,
    mixer: Mixer,
}

impl OutputState {
    pub fn is_valid(&self, chips: &Chips) -> bool {
        self.painter.as_ref().is_none_or(|painter| painter.is_valid(&chips.video))
    }
}

impl Outputs {
    pub fn set(&mut self, output: Output, now: u64, chips: &mut Chips, memory: &mut Memory) {
        self.catch_up(now, chips, memory);
        chips.video.catch_up(now);
        self.painter = output.video.then(|| self.painter.take().unwrap_or_else(|| Painter::new(&chips.video)));
        self.is_listening = output.audio;
        if output.audio {
            self.mixer.skip_to(now);
        }
        self.watch(self.screen_to_come(chips), self.sound_to_come(chips), chips, memory);
    }

    pub fn save(&self, now: u64, chips: &Chips, memory: &Memory) -> OutputState {
        let (painter, mixer) = (self.painter.clone(), self.mixer.clone());
        let mut copy = Self { painter, mixer, is_listening: self.is_listening, ..Self::default() };
        copy.catch_up(now, chips, memory);
        OutputState { painter: copy.painter, mixer: copy.mixer }
    }

    /// Follows the restoring of the chips.
    pub fn restore(&mut self, state: OutputState, now: u64, chips: &mut Chips, memory: &mut Memory) {
        let output = Output { video: self.painter.is_some(), audio: std::mem::take(&mut self.is_listening) };
        self.painter = state.painter;
        self.mixer.resume(state.mixer);
        self.set(output, now, chips, memory);
    }

    #[inline]
    pub fn paint(&mut self, now: u64, chips: &Chips, memory: &Memory) {
        if let Some(painter) = &mut self.painter {
            painter.catch_up(now, &chips.video.registers, memory.bytes());
        }
    }

    #[inline]
    pub fn mix(&mut self, now: u64, chips: &Chips, memory: &Memory) {
        if self.is_listening {
            self.mixer.catch_up(now, &chips.psg, &chips.dma_sound, memory.bytes());
        }
    }

    /// Comes before a write to any amount of RAM.
    pub fn catch_up(&mut self, now: u64, chips: &Chips, memory: &Memory) {
        self.paint(now, chips, memory);
        self.mix(now, chips, memory);
    }

    /// Comes before a write to one byte or word of RAM.
    #[inline]
    pub fn before_write(&mut self, address: u32, now: u64, chips: &Chips, memory: &Memory) {
        if self.painter.as_ref().is_some_and(|painter| painter.may_owe(address, now, &chips.video.registers)) {
            self.paint(now, chips, memory);
        }
        if self.sound.contains(&address) {
            self.mix(now, chips, memory);
        }
    }

    pub fn before_psg_write(&mut self, now: u64, chips: &Chips, memory: &Memory) {
        self.mix(now, chips, memory);
        if self.is_listening && chips.psg.selects_envelope_shape() {
            self.mixer.restart_envelope();
        }
    }

    pub fn take_audio(&mut self, samples: &mut Vec<Sample>, now: u64, chips: &Chips, memory: &Memory) {
        self.mix(now, chips, memory);
        self.mixer.take(samples);
    }

    /// The beam must have caught up.
    pub fn end_frame(&mut self, now: u64, chips: &Chips, memory: &mut Memory) {
        self.paint(now, chips, memory);
        if let Some(painter) = &mut self.painter {
            painter.finish(&chips.video.registers, &mut self.frame, &mut self.rows);
            self.watch(self.screen_to_come(chips), self.sound.clone(), chips, memory);
        }
    }

    /// Comes after a write that may have moved the beam's course.
    pub fn follow_beam(&mut self, chips: &Chips, memory: &mut Memory) {
        if let Some(painter) = &mut self.painter {
            painter.follow(&chips.video);
            let screen = self.screen_to_come(chips);
            if screen.start < self.screen.start || screen.end > self.screen.end {
                // A program that does this once does it on many lines, each time reaching a little further.
                self.watch(screen.start..screen.end + screen.len() as u32 / 2, self.sound.clone(), chips, memory);
            }
        }
    }

    /// Comes after anything that may have started a frame of DMA sound.
    pub fn watch_sound(&mut self, chips: &Chips, memory: &mut Memory) {
        self.watch(self.screen.clone(), self.sound_to_come(chips), chips, memory);
    }

    fn screen_to_come(&self, chips: &Chips) -> Range<u32> {
        if self.painter.is_some() { chips.video.beam.screen(&chips.video.registers) } else { 0..0 }
    }

    fn sound_to_come(&self, chips: &Chips) -> Range<u32> {
        if self.is_listening { chips.dma_sound.buffer() } else { 0..0 }
    }

    fn watch(&mut self, screen: Range<u32>, sound: Range<u32>, chips: &Chips, memory: &mut Memory) {
        if (&screen, &sound) != (&self.screen, &self.sound) {
            self.set_marks(false, chips, memory);
            (self.screen, self.sound) = (screen, sound);
            self.mark(chips, memory);
        }
    }

    pub fn mark(&self, chips: &Chips, memory: &mut Memory) {
        self.set_marks(true, chips, memory);
    }

    fn set_marks(&self, on: bool, chips: &Chips, memory: &mut Memory) {
        let ram = chips.hardware.ram;
        // Otherwise all RAM is marked already.
        if chips.bank_sizes.fits(ram) {
            for range in [&self.screen, &self.sound] {
                let [start, end] = [range.start, range.end].map(|edge| edge.clamp(RESET_VECTORS.end, ram.bytes()));
                memory.set_marks(start..end, Marks::WRITE_DEVICE, on);
            }
        }
    }
}
