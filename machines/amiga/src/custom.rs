//! The custom chips' registers, as the CPU and the copper reach them. Each is a word, and either read or written.

use undercroft_cpu::{Direction, Event as Occurrence, EventKind, Maker, Space};

use crate::audio::{self, Audio};
use crate::board::Board;
use crate::chips::{Chips, Event};
use crate::floppy::{self, Controller};
use crate::interrupts::Source;
use crate::map::{ADDRESS_MASK, CUSTOM, ChipView, ROM};
use crate::registers::*;
use crate::{CYCLES_PER_SLOT, NEVER, Standard};

// DMACONR.
const BBUSY: u16 = 1 << 14;
const BZERO: u16 = 1 << 13;

// ADKCON.
const WORDSYNC: u16 = 1 << 10;
const MSBSYNC: u16 = 1 << 9;
const FAST: u16 = 1 << 8;

const LOF: u16 = 1 << 15;
const NTSC_AGNUS: u16 = 0x1000;
/// The beam's counters read this many slots ahead of the bus.
const BEAM_LEAD: u64 = 2;
/// What nothing drives.
const OPEN_BUS: u16 = 0xFFFF;

impl Chips {
    /// The line and the slot that VPOSR and VHPOSR show.
    #[inline]
    fn beam_counters(&self) -> (u16, u16) {
        let ahead = self.time + BEAM_LEAD;
        // The line count follows only when the bus's line starts.
        let slot = ahead.checked_sub(self.beam.line_end()).unwrap_or(ahead - self.beam.line_start);
        self.beam.stalled_in.map_or((self.beam.line, slot as u16), |line| (line, 0))
    }

    /// The time before which those bits of a register change only where a slice ends.
    pub fn steady_until(&self, register: u16, bits: u16) -> u64 {
        const AUDIO: u16 = 15 << 7;
        let next_change = |line_bits: u16| {
            let lines = 1u32 << line_bits.trailing_zeros();
            let line = u32::from(self.beam.line + 1).next_multiple_of(lines).min(self.beam.lines().into());
            self.beam.start_of(line as u16) - 1
        };
        match register {
            VPOSR => next_change(bits << 8),
            VHPOSR if bits & 0xFF == 0 => next_change(bits >> 8),
            INTREQR if !self.is_disk_running() && (bits & AUDIO == 0 || self.audio.is_idle()) => NEVER,
            DMACONR | JOY0DAT | JOY1DAT | ADKCONR | POTGOR | SERDATR | INTENAR => NEVER,
            _ => 0,
        }
    }

    /// What reading a register gives, without what it does.
    #[inline]
    pub fn peek_custom(&self, register: u16) -> u16 {
        match register {
            DMACONR => self.dma.bits() | flag(self.blitter.is_busy(), BBUSY) | flag(!self.blitter.has_made_ones, BZERO),
            VPOSR => {
                let identity = flag(self.hardware.standard == Standard::Ntsc, NTSC_AGNUS);
                flag(self.beam.is_long_frame, LOF) | identity | self.beam_counters().0 >> 8
            }
            VHPOSR => {
                let (line, slot) = self.beam_counters();
                line << 8 | slot
            }
            JOY0DAT => u16::from_le_bytes(self.mouse.counters),
            JOY1DAT => self.joystick.data(),
            CLXDAT => self.video.collisions.found | 0x8000,
            ADKCONR => self.adkcon,
            POT0DAT | POT1DAT => 0,
            POTGOR => {
                // Four pins, each with a bit that makes it an output above the one that holds its level.
                let driven_low = self.potgo >> 1 & !self.potgo;
                let [_, right, middle] = self.mouse.buttons;
                0x5500 & !(driven_low | flag(right, 1 << 10) | flag(middle, 1 << 8))
            }
            SERDATR => self.serial.status(self.interrupts.is_requested(Source::RBF)),
            DSKBYTR => self.disk.status(self.dma.allows(Dma::DSKEN)),
            INTENAR => self.interrupts.enabled,
            INTREQR => self.interrupts.requested,
            _ => OPEN_BUS,
        }
    }
}

impl Board {
    /// The chips must have caught up.
    #[inline]
    pub fn read_custom(&mut self, register: u16, pc: u32) -> u16 {
        match register {
            DMACONR if !self.chips.blitter.has_made_ones => self.flush_blitter(),
            CLXDAT => self.run_video(),
            DSKBYTR => self.run_disk(),
            INTREQR => {
                self.run_audio();
                self.run_disk();
            }
            _ => {}
        }
        let value = self.chips.peek_custom(register);
        match register {
            CLXDAT => self.chips.video.collisions.found = 0,
            DSKBYTR => self.chips.disk.take_byte(),
            // A strobe answers to its address alone.
            COPJMP1 | COPJMP2 => {
                self.write_custom(register, value, pc);
                self.clock.end_slice();
            }
            _ => {}
        }
        value
    }

    /// Whether a write to a register leaves the [deadline](Self::deadline) and the contention as they were.
    pub fn is_inert(register: u16) -> bool {
        matches!(register, BLTCON0..BLTSIZE | BLTCMOD..=COP2LCL | BPL1PTH..=BPL6PTL | BPLCON1..SPR0POS | COLOR00..)
    }

    pub fn report_copper_move(&mut self, register: u16, value: u16, pc: u32) {
        let source = (pc.wrapping_add(2) & self.chips.ram_mask()).into();
        let place = (CUSTOM.start + u32::from(register), 2);
        let maker = || Maker::Dma { channel: "copper", source };
        self.memory.report(maker, Direction::Write, Space::Memory, place, Some(value.into()));
    }

    /// The chips must have caught up. `pc` is whom to blame.
    pub fn write_custom(&mut self, register: u16, value: u16, pc: u32) {
        let (time, chips) = (self.chips.time, &mut self.chips);
        match register {
            DIWSTRT..=DDFSTOP | CLXCON | BPL1PTH..=COLOR31 => self.write_video(register, value, pc),
            BLTSIZE => {
                self.flush_blitter();
                let (mask, blitter) = (self.chips.ram_mask(), &mut self.chips.blitter);
                self.memory.announce(|| blitter.describe(value));
                blitter.start(value, mask);
            }
            BLTCON0..=BLTADAT => {
                self.flush_blitter();
                self.chips.blitter.write(register, value);
            }
            COP1LCH..=COP2LCL => chips.copper.set_location(register, value),
            COPJMP1 | COPJMP2 => chips.copper.strobe(register, time),
            COPCON => chips.copper.is_dangerous = value & 2 != 0,
            DMACON => self.write_dmacon(value),
            INTENA => {
                self.run_audio();
                self.chips.interrupts.write_enables(value, time);
            }
            INTREQ => {
                self.run_audio();
                self.chips.interrupts.write_requests(value, time);
                (0..2).for_each(|cia| self.pass_on_cia_interrupt(cia, time));
            }
            ADKCON => {
                self.run_audio();
                self.run_disk();
                self.chips.adkcon = set_or_clear(self.chips.adkcon, value);
            }
            AUD0LCH..BPL1PTH => {
                let fields = [("register", register.into()), ("value", value.into())];
                self.memory.announce(|| Occurrence::new(EventKind::SoundWrite, "paula", fields));
                self.with_audio(|audio, time, _, wires| audio.write(register, value, time, wires));
            }
            DSKPTH | DSKPTL | DSKLEN | DSKSYNC => self.write_disk(register, value, pc),
            SERDAT => {
                chips.serial.buffer = Some(value);
                if !chips.serial.is_shifting {
                    self.shift_serial(time);
                }
            }
            SERPER => chips.serial.period = value,
            POTGO => chips.potgo = value,
            JOYTEST => {
                let counters = u16::from_le_bytes(chips.mouse.counters) & 0x0303 | value & 0xFCFC;
                (chips.mouse.counters, chips.joystick.counters) = (counters.to_le_bytes(), value & 0xFCFC);
            }
            VPOSW => chips.beam.is_long_frame = value & LOF != 0,
            VHPOSW => self.note("moving the beam through VHPOSW", pc),
            // The rest are for reading, for DMA's own use, or of later chips, and do nothing.
            _ => {}
        }
    }

    /// Deals with this line's display up to now.
    fn run_video(&mut self) {
        self.flush_blitter();
        let (ram, position) = (ChipView::new(&self.memory, self.chips.ram_mask()), self.chips.position());
        let chips = &mut self.chips;
        chips.video.run_to(position.into(), &chips.beam, chips.dma, ram, self.painter.as_mut());
    }

    fn write_video(&mut self, register: u16, value: u16, pc: u32) {
        self.run_video();
        let chips = &mut self.chips;
        chips.video.write(register, value, chips.beam.line, self.painter.as_mut());
        self.slots.is_stale |= !Self::is_inert(register);
        if register == BPLCON0 {
            let (wants_genlock, beam) = (chips.video.mode.wants_genlock(), &mut chips.beam);
            beam.stalled_in = wants_genlock.then(|| beam.stalled_in.unwrap_or(beam.line));
            // Firmware tries it for a moment, to look for a genlock.
            if wants_genlock && !ROM.contains(&(pc & ADDRESS_MASK)) {
                self.note("external sync (ERSY), for which there is no genlock", pc);
            }
        }
    }

    fn write_dmacon(&mut self, value: u16) {
        self.run_video();
        self.run_audio();
        self.run_disk();
        let chips = &mut self.chips;
        chips.dma = Dma::from_bits_truncate(set_or_clear(chips.dma.bits(), value));
        chips.copper.due = chips.copper.due.max(chips.time);
        chips.audio.follow_dma(chips.dma.audio());
        self.slots.is_stale = true;
    }

    fn write_disk(&mut self, register: u16, value: u16, pc: u32) {
        self.run_disk();
        match register {
            DSKSYNC => self.chips.disk.sync = value,
            DSKLEN => {
                let starts = self.with_disk(|disk, wires| disk.write_length(value, wires));
                if starts && self.chips.adkcon & (MSBSYNC | FAST) != FAST {
                    self.note("a disk transfer in GCR, or at 4 microseconds a cell", pc);
                }
            }
            _ => set_pointer(&mut self.chips.disk.pointer, register, value),
        }
    }

    fn with_disk<T>(&mut self, deal: impl FnOnce(&mut Controller, &mut floppy::Wires) -> T) -> T {
        let (ram_mask, turn, chips) = (self.chips.ram_mask(), self.chips.turn(), &mut self.chips);
        let mut wires = floppy::Wires {
            drives: &mut chips.drives,
            interrupts: &mut chips.interrupts,
            memory: &mut self.memory,
            ram_mask,
            turn,
            has_dma: chips.dma.allows(Dma::DSKEN),
            aligns_words: chips.adkcon & WORDSYNC != 0,
        };
        deal(&mut chips.disk, &mut wires)
    }

    #[inline]
    pub fn run_disk(&mut self) {
        let time = self.chips.time;
        if self.chips.is_disk_running() {
            self.flush_blitter();
            self.with_disk(|disk, wires| disk.run(time, wires));
            // In the middle of a line it may have interrupted before the deadline.
            self.clock.stop_by(self.chips.interrupts.next_arrival(time).saturating_mul(CYCLES_PER_SLOT));
        } else {
            self.chips.disk.idle_until(time);
        }
    }

    /// Lets the channels play up to now, then deals with them.
    #[inline]
    pub fn with_audio<T>(&mut self, deal: impl FnOnce(&mut Audio, u64, ChipView, &mut audio::Wires) -> T) -> T {
        let (ram, chips) = (ChipView::new(&self.memory, self.chips.ram_mask()), &mut self.chips);
        let (dma, attachments) = (chips.dma.audio(), chips.adkcon as u8);
        let mut wires =
            audio::Wires { interrupts: &mut chips.interrupts, mixer: self.mixer.as_mut(), dma, attachments };
        chips.audio.run(chips.time, &mut wires);
        deal(&mut chips.audio, chips.time, ram, &mut wires)
    }

    #[inline]
    pub fn run_audio(&mut self) {
        if !self.chips.audio.is_idle() {
            self.with_audio(|_, _, _, _| ());
        }
    }

    /// Makes the samples up to now, if somebody listens.
    pub fn mix(&mut self) {
        self.run_audio();
        let led_is_on = self.chips.led_is_on();
        if let Some(mixer) = &mut self.mixer {
            mixer.mix(self.chips.time, led_is_on, &mut self.samples);
        }
    }

    pub fn shift_serial(&mut self, time: u64) {
        if let Some((byte, slots)) = self.chips.serial.shift_next() {
            self.print(&[byte]);
            self.chips.interrupts.raise(Source::TBE, time);
            self.chips.scheduler.set(Event::Serial, Some(time + slots));
        }
    }
}
