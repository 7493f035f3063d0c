//! All the chips' state.

use serde::{Deserialize, Serialize};
use undercroft_machine::Scheduler;

use crate::audio::Audio;
use crate::beam::Beam;
use crate::blitter::Blitter;
use crate::cia::Cia;
use crate::config::Hardware;
use crate::copper::Copper;
use crate::floppy::{Controller, Drives};
use crate::interrupts::Interrupts;
use crate::keyboard::Keyboard;
use crate::map::Expansion;
use crate::mouse::{Joystick, Mouse};
use crate::registers::Dma;
use crate::serial::Serial;
use crate::video::Video;

/// What happens at set times, apart from DMA; in the order in which those due in one slot happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Event {
    CiaA,
    CiaB,
    /// The UART has sent a word.
    Serial,
    Keyboard,
    Index,
    /// A drive that lost a disk has been empty for long enough.
    Swap,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chips {
    pub hardware: Hardware,
    /// Every slot before this one has been dealt with.
    pub time: u64,
    pub scheduler: Scheduler<Event>,
    pub beam: Beam,
    pub dma: Dma,
    /// A bit for each slot of this line that disk or audio DMA has taken.
    pub paula_slots: u64,
    pub copper: Copper,
    pub blitter: Blitter,
    pub video: Video,
    pub interrupts: Interrupts,
    pub adkcon: u16,
    pub potgo: u16,
    pub audio: Audio,
    pub serial: Serial,
    pub disk: Controller,
    pub drives: Drives,
    pub cias: [Cia; 2],
    pub keyboard: Keyboard,
    pub mouse: Mouse,
    pub joystick: Joystick,
    pub expansion: Expansion,
}

impl Chips {
    pub fn new(hardware: Hardware, drives: Drives) -> Self {
        let (scheduler, dma, copper, blitter, video, interrupts, audio, serial, disk, cias) = Default::default();
        let (keyboard, mouse, joystick) = Default::default();
        Self {
            hardware,
            time: 0,
            scheduler,
            beam: Beam::new(hardware.standard),
            dma,
            paula_slots: 0,
            copper,
            blitter,
            video,
            interrupts,
            adkcon: 0,
            potgo: 0,
            audio,
            serial,
            disk,
            drives,
            cias,
            keyboard,
            mouse,
            joystick,
            expansion: Expansion::new(hardware.fast),
        }
    }

    /// Covers the even addresses of chip RAM.
    #[inline(always)]
    pub fn ram_mask(&self) -> u32 {
        self.hardware.chip.bytes() - 2
    }

    /// The beam's slot in its line.
    #[inline(always)]
    pub fn position(&self) -> u8 {
        (self.time - self.beam.line_start) as u8
    }

    /// The slots that a disk takes to turn.
    pub fn turn(&self) -> u64 {
        self.hardware.standard.slots_per_second() / 5
    }

    #[inline]
    pub fn is_disk_running(&self) -> bool {
        self.disk.is_transferring() || self.drives.passing().is_some()
    }

    /// The form in which they are saved and shown: the timers, which run lazily, have caught up.
    pub fn caught_up(&self) -> Self {
        let mut chips = self.clone();
        chips.cias.iter_mut().for_each(|cia| cia.catch_up(self.time));
        chips
    }

    pub fn is_valid(&self, time: u64) -> bool {
        self.time == time
            && self.beam.is_valid(self.hardware.standard, time)
            && self.scheduler.deadline() >= time
            && self.keyboard.due.is_none_or(|due| due >= time)
            && (self.copper.due >= time || !self.dma.allows(Dma::COPEN))
            && self.blitter.is_valid()
            && self.video.is_valid(self.position())
            && self.audio.is_valid(time)
            && self.disk.is_valid(self.beam.line_start, time)
            && self.cias.iter().all(|cia| cia.is_valid(time))
            && self.expansion.is_valid(self.hardware.fast)
    }
}
