//! The chip registers: which chip has an address, how long the CPU waits for it, and what follows a write.
//!
//! The wait states are those that Hatari's sources report from real machines.

use undercroft_cpu::{Direction, Marks, Width};

use crate::board::Board;
use crate::chips::Chips;
use crate::floppy::Floppies;
use crate::map::{ACIAS, BLITTER, BankSizes, DISK, DMA_SOUND, Lanes, MFP, MMU, PSG, RESET_VECTORS, VIDEO};
use crate::mfp::Register;
use crate::video::Video;

pub const BUS_CYCLE: u64 = 4;
/// The 68000 gives 6800-family chips, and autovectors, a clock of this many cycles.
const E_CLOCK_CYCLES: u64 = 10;
const ACIA_WAIT: u64 = 6;

// Offsets from the ACIAs' page.
const ACIAS_END: u32 = 8;
const ACIA_DATA: u32 = 2;
/// From the YM2149's page, all over which it repeats.
const PSG_DATA: u32 = 2;

pub fn e_clock_wait(now: u64) -> u64 {
    now.next_multiple_of(E_CLOCK_CYCLES) - now
}

/// The chip's page, and the offset of the word in it.
fn split(address: u32) -> (u32, u32) {
    (address & !0xFF, address & 0xFE)
}

impl Chips {
    /// The cycles that the CPU waits for an access that starts at `now`.
    pub fn wait_states(&mut self, address: u32, direction: Direction, now: u64) -> u64 {
        match split(address) {
            (MFP, _) => BUS_CYCLE,
            (DISK, offset) if Floppies::is_slow(offset, direction) => BUS_CYCLE,
            (ACIAS, ..ACIAS_END) => ACIA_WAIT + e_clock_wait(now),
            // Each access is one cycle late, and the next to memory waits out the rest: four in a row cost as one.
            (PSG, _) => {
                let (last_end, count) = self.psg_accesses;
                let count = if last_end == now { count % 4 } else { 0 };
                let wait = if count == 0 { BUS_CYCLE } else { 0 };
                self.psg_accesses = (now + wait + BUS_CYCLE, count + 1);
                wait
            }
            _ => 0,
        }
    }

    pub fn read(&mut self, address: u32, width: Width, now: u64) -> u16 {
        let lanes = Lanes::of(address, width);
        let (high, low) = (|byte: u8| u16::from_be_bytes([byte, 0xFF]), |byte: u8| u16::from_be_bytes([0xFF, byte]));
        let word = match split(address) {
            (MMU, 0) => low(self.bank_sizes.0),
            (VIDEO, offset) => self.video.read(self.hardware.model, offset, now),
            (DISK, offset) => {
                let word = self.floppies.read(offset, now);
                self.wire_disk_interrupt();
                word
            }
            (PSG, offset) if offset & PSG_DATA == 0 => high(self.psg.read()),
            (DMA_SOUND, offset) => self.dma_sound.read(offset, now),
            (BLITTER, offset) => self.blitter.read(offset),
            (MFP, offset) => low(self.mfp_register(offset, now).map_or(0xFF, |register| self.mfp.read(register))),
            (ACIAS, offset @ ..ACIAS_END) if offset & ACIA_DATA == 0 => high(self.acias[offset as usize / 4].status()),
            (ACIAS, offset @ ..ACIAS_END) if lanes.high => {
                let byte = self.acias[offset as usize / 4].read_data();
                self.wire_acias();
                high(byte)
            }
            // Among the rest are the STE's joypads, with nothing pressed.
            _ => 0xFFFF,
        };
        match (lanes.high, lanes.low) {
            (true, true) => word,
            (true, false) => word >> 8,
            (false, _) => word & 0xFF,
        }
    }

    /// Whether a read there gives `value`, and will until an event or a write. Programs poll the MFP's pins for the disk.
    pub fn is_steady(&mut self, address: u32, width: Width, value: u8) -> bool {
        (address, width) == (MFP + 2 * Register::Gpip as u32 + 1, Width::Byte) && self.mfp.read(Register::Gpip) == value
    }

    /// The register at that offset, brought up to date.
    fn mfp_register(&mut self, offset: u32, now: u64) -> Option<Register> {
        let register = Register::from_repr(offset as u8 / 2)?;
        if register.involves_timers() {
            self.mfp.catch_up(now);
        }
        if register.involves_timer_b() {
            self.count_lines(now);
        }
        Some(register)
    }
}

impl Board {
    pub fn write_register(&mut self, address: u32, width: Width, value: u16, pc: u32) {
        let (chips, now, lanes) = (&mut self.chips, self.clock.now, Lanes::of(address, width));
        let word = if width == Width::Byte { (value & 0xFF) * 0x101 } else { value };
        let [high, low] = word.to_be_bytes();
        match split(address) {
            (MMU, 0) if lanes.low => self.set_bank_sizes(BankSizes(low)),
            (VIDEO, offset) => self.write_video(offset, word, lanes, pc),
            (DISK, offset) => {
                chips.floppies.write(offset, word, lanes, now);
                chips.wire_floppies(now);
            }
            (PSG, offset) if offset & PSG_DATA == 0 => chips.psg.select(high),
            (PSG, _) => {
                self.outputs.before_psg_write(now, chips, &self.memory);
                self.memory.announce(|| chips.psg.write_event(high));
                chips.psg.write(high);
                if chips.floppies.drives.set_port(chips.psg.port_a()) {
                    chips.floppies.track_changed(now);
                    chips.wire_floppies(now);
                }
            }
            (DMA_SOUND, offset) => {
                self.outputs.mix(now, chips, &self.memory);
                chips.dma_sound.write(offset, word, lanes, now);
                chips.wire_sound();
                self.outputs.watch_sound(chips, &mut self.memory);
                if chips.dma_sound.shapes_tone() {
                    self.note("the STE's bass and treble controls", pc);
                }
            }
            (BLITTER, offset) => {
                chips.blitter.write(offset, word, lanes, now);
                chips.wire_blitter();
            }
            (MFP, offset) => self.write_mfp(offset, low, pc),
            (ACIAS, offset @ ..ACIAS_END) if lanes.high => {
                let acia = &mut chips.acias[offset as usize / 4];
                if offset & ACIA_DATA == 0 {
                    acia.set_control(high)
                } else {
                    acia.write_data(high, now)
                }
                chips.wire_acias();
                self.keyboard_pc = pc;
            }
            _ => {}
        }
    }

    fn write_video(&mut self, offset: u32, word: u16, lanes: Lanes, pc: u32) {
        let (chips, now) = (&mut self.chips, self.clock.now);
        self.outputs.paint(now, chips, &self.memory);
        let mode = chips.video.registers.mode();
        chips.video.write(chips.hardware.model, offset, word, lanes, now);
        if mode != chips.video.registers.mode() {
            chips.wire_beam(now);
            self.mode_changes = (self.mode_changes.0 + 1, pc);
        }
        if !Video::is_palette(offset) {
            self.outputs.follow_beam(chips, &mut self.memory);
        }
    }

    fn write_mfp(&mut self, offset: u32, value: u8, pc: u32) {
        let (chips, now) = (&mut self.chips, self.clock.now);
        let Some(register) = chips.mfp_register(offset, now) else { return };
        chips.mfp.write(register, value, now);
        if register.involves_timers() {
            chips.wire_timers();
        }
        if register.involves_timer_b() {
            chips.wire_line_count();
        }
        if matches!(register, Register::Tacr | Register::Tbcr) && chips.mfp.measures_pulses() {
            self.note("an MFP timer in pulse-width mode", pc);
        }
        if register.involves_usart() {
            self.run_usart(now);
        }
    }

    /// While the sizes are wrong, every access to RAM comes to the board to be translated.
    pub fn set_bank_sizes(&mut self, sizes: BankSizes) {
        let ram = self.chips.hardware.ram;
        if std::mem::replace(&mut self.chips.bank_sizes, sizes).fits(ram) != sizes.fits(ram) {
            self.memory.set_marks(RESET_VECTORS.end..ram.bytes(), Marks::DEVICE, !sizes.fits(ram));
            self.outputs.mark(&self.chips, &mut self.memory);
        }
    }
}
