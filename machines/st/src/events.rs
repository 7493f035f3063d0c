//! What happens at set times. Only what the guest can see without asking is an event.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Maker, Memory};

use crate::board::Board;
use crate::chips::KEYBOARD_ACIA;
use crate::floppy::Ram;

/// In the order in which those due on one cycle happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Event {
    Hbl,
    Vbl,
    /// A timer in delay mode runs out.
    Timeout,
    /// Timer B runs out of lines.
    LineCount,
    /// The USART has sent a character.
    Serial,
    ToKeyboard,
    ToMidi,
    FromKeyboard,
    KeyboardTimer,
    SoundEnd,
    Index,
    Disk,
}

/// A program that changes mode to and fro in this many frames is removing borders, not just setting up.
const FRAMES_OF_MODE_CHANGES: u32 = 8;

impl Board {
    /// Lets all happen that is due.
    #[inline]
    pub fn fire_events(&mut self) {
        while let Some((due, event)) = self.chips.scheduler.pop_due(self.clock.now) {
            self.fire(event, due);
        }
    }

    /// Lazy chips are run to the present cycle, which an instruction may have carried past `due`. The others go on
    /// from `due`, so that their periods do not drift.
    fn fire(&mut self, event: Event, due: u64) {
        let (chips, now) = (&mut self.chips, self.clock.now);
        match event {
            Event::Hbl => chips.hbl_is_pending = true,
            Event::Vbl => self.end_frame(),
            Event::Timeout => {
                chips.mfp.catch_up(now);
                chips.wire_timers();
            }
            Event::LineCount => {
                chips.count_lines(now);
                chips.wire_line_count();
            }
            Event::Serial => self.run_usart(due),
            Event::ToKeyboard => {
                let byte = chips.acias[KEYBOARD_ACIA].finish_sending(due);
                let outcome = byte.map(|byte| chips.keyboard.receive(byte, due));
                chips.wire_keyboard(due);
                if let Some(Err(request)) = outcome {
                    self.note(request, self.keyboard_pc);
                }
            }
            Event::ToMidi => {
                chips.acias[1 - KEYBOARD_ACIA].finish_sending(due);
                chips.wire_acias();
            }
            Event::FromKeyboard => {
                if let Some(byte) = chips.keyboard.finish_sending() {
                    chips.acias[KEYBOARD_ACIA].receive(byte);
                }
                chips.wire_keyboard(due);
            }
            Event::KeyboardTimer => {
                chips.keyboard.wake(due);
                chips.wire_keyboard(due);
            }
            Event::SoundEnd => {
                self.outputs.mix(due, chips, &self.memory);
                chips.dma_sound.end_frame(due);
                chips.signal_sound(false);
                chips.wire_sound();
                self.outputs.watch_sound(chips, &mut self.memory);
            }
            Event::Index => {
                chips.floppies.index_pulse(due);
                chips.wire_floppies(due);
            }
            Event::Disk => {
                self.outputs.catch_up(now, chips, &self.memory);
                chips.floppies.wake(&mut DiskDma { memory: &mut self.memory, size: chips.hardware.ram.bytes() }, due);
                chips.wire_floppies(due);
            }
        }
    }

    fn end_frame(&mut self) {
        (self.chips.vbl_is_pending, self.frame_has_ended) = (true, true);
        self.chips.wire_beam(self.clock.now);
        self.outputs.end_frame(self.clock.now, &self.chips, &mut self.memory);
        if let (2.., pc) = std::mem::take(&mut self.mode_changes) {
            self.frames_of_mode_changes += 1;
            if self.frames_of_mode_changes == FRAMES_OF_MODE_CHANGES {
                self.note("video mode changes within the frame: what they show in the borders is left out", pc);
            }
        }
    }

    pub fn run_usart(&mut self, now: u64) {
        if let Some(byte) = self.chips.mfp.run_usart(now) {
            self.print(&[byte]);
        }
        self.chips.scheduler.set(Event::Serial, self.chips.mfp.sent_at());
    }
}

/// The floppy DMA's reach: the RAM, less what the ROM hides.
struct DiskDma<'a> {
    memory: &'a mut Memory,
    size: u32,
}

impl Ram for DiskDma<'_> {
    fn load(&mut self, address: u32, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.memory.bytes()[address as usize..][..bytes.len()]);
    }

    fn store(&mut self, address: u32, bytes: &[u8], source: u64) {
        let (start, end) = (address.max(crate::map::RESET_VECTORS.end), self.size.min(address + bytes.len() as u32));
        if start < end {
            let bytes = &bytes[(start - address) as usize..(end - address) as usize];
            self.memory.announce(|| crate::floppy::read_event(source, start, bytes.len()));
            self.memory.write_for(|| Maker::Dma { channel: "floppy", source }, start, bytes);
        }
    }
}
