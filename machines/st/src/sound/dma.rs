//! The STE's DMA sound, and the Microwire link to its LMC1992 volume and tone controller.
//!
//! A frame of signed bytes plays from a start to an end address, once or again and again. Both addresses are latched as
//! it starts, so the next frame can be set up meanwhile.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use undercroft_machine::Voice;

use crate::map::{DMA_ADDRESS_MASK, Lanes, address_byte, with_address_byte};

// Offsets from $FF8900.
const CONTROL: u32 = 0x00;
const START: u32 = 0x02;
const COUNTER: u32 = 0x08;
const END: u32 = 0x0E;
const ADDRESSES_END: u32 = 0x14;
const MODE: u32 = 0x20;
const MICROWIRE_DATA: u32 = 0x22;
const MICROWIRE_MASK: u32 = 0x24;

const PLAY: u8 = 1;
const REPEAT: u8 = 2;
const MONO: u8 = 0x80;
const RATE: u8 = 3;

/// At the fastest rate, 50 kHz. Each slower one doubles it.
const CYCLES_PER_SAMPLE: u64 = 160;
const CYCLES_PER_MICROWIRE_BIT: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Playing {
    since: u64,
    start: u32,
    length: u32,
}

/// The LMC1992's settings. Volumes are in steps of 2 dB below the loudest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Volumes {
    pub master: u8,
    pub sides: [u8; 2],
    pub psg_is_off: bool,
    /// Whether each of bass and treble is away from flat.
    shaped: [bool; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DmaSound {
    control: u8,
    mode: u8,
    start: u32,
    end: u32,
    playing: Option<Playing>,
    microwire_data: u16,
    microwire_mask: u16,
    /// When the last bit has been shifted out.
    microwire_done: u64,
    pub volumes: Volumes,
}

impl DmaSound {
    pub fn voice(&self) -> Voice {
        /// The steps from silence to the loudest.
        const STEPS: u32 = 40;
        let hertz = (crate::CYCLES_PER_SECOND / CYCLES_PER_SAMPLE) as u32 >> (RATE - (self.mode & RATE));
        let level = (STEPS.saturating_sub(self.volumes.master.into()) * 100 / STEPS) as u8;
        Voice { name: "DMA".into(), is_on: self.playing.is_some(), hertz, level }
    }

    /// The volume controller has no reset pin.
    pub fn reset(&mut self) {
        *self = Self { volumes: self.volumes, ..Self::default() };
    }

    pub fn is_valid(&self, now: u64) -> bool {
        let fits = |frame: Playing| frame.since <= now && frame.start.max(frame.length / 2) <= DMA_ADDRESS_MASK;
        self.playing.is_none_or(|frame| fits(frame) && frame.length != 0)
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn shapes_tone(&self) -> bool {
        self.volumes.shaped.contains(&true)
    }

    fn sample_cycles(&self) -> u64 {
        CYCLES_PER_SAMPLE << (RATE - (self.mode & RATE))
    }

    fn sample_bytes(&self) -> u32 {
        if self.mode & MONO == 0 { 2 } else { 1 }
    }

    /// How many of its bytes have been played.
    fn progress(&self, frame: Playing, now: u64) -> u32 {
        let samples = now.saturating_sub(frame.since) / self.sample_cycles();
        (samples * u64::from(self.sample_bytes())).min(u64::from(frame.length - 1) & !1 | u64::from(self.mode >> 7))
            as u32
    }

    /// The memory that is being played.
    pub fn buffer(&self) -> Range<u32> {
        self.playing.map_or(0..0, |frame| frame.start..frame.start + frame.length)
    }

    /// The left and right samples at `now`, and for how many more cycles they last.
    pub fn output(&self, now: u64, memory: &[u8]) -> ([i8; 2], u64) {
        let Some(frame) = self.playing else { return ([0; 2], u64::MAX) };
        let left = frame.start + self.progress(frame, now);
        let samples =
            [left, left + self.sample_bytes() - 1].map(|at| memory[(at & (DMA_ADDRESS_MASK | 1)) as usize] as i8);
        (samples, self.sample_cycles() - now.saturating_sub(frame.since) % self.sample_cycles())
    }

    pub fn frame_end(&self) -> Option<u64> {
        self.playing
            .map(|frame| frame.since + u64::from(frame.length.div_ceil(self.sample_bytes())) * self.sample_cycles())
    }

    /// Starts the next frame, or stops.
    pub fn end_frame(&mut self, now: u64) {
        if self.control & REPEAT == 0 {
            self.control &= !PLAY;
        }
        self.start_frame(now);
    }

    fn start_frame(&mut self, now: u64) {
        // The counter is compared only after it has moved, so a repeating frame of no length goes right round.
        let length = (self.end.wrapping_sub(self.start).wrapping_sub(2) & DMA_ADDRESS_MASK) + 2;
        if self.start == self.end && self.control & REPEAT == 0 {
            self.control &= !PLAY;
        }
        self.playing =
            (self.control & PLAY != 0).then_some(Playing { since: now, start: self.start & DMA_ADDRESS_MASK, length });
    }

    pub fn read(&self, offset: u32, now: u64) -> u16 {
        let counter =
            self.playing.map_or(self.start, |frame| (frame.start + self.progress(frame, now)) & DMA_ADDRESS_MASK);
        let shifted = 16 - self.microwire_done.saturating_sub(now).div_ceil(CYCLES_PER_MICROWIRE_BIT).min(16) as u32;
        match offset {
            CONTROL => self.control.into(),
            START..COUNTER => address_byte(self.start, offset - START).into(),
            COUNTER..END => address_byte(counter, offset - COUNTER).into(),
            END..ADDRESSES_END => address_byte(self.end, offset - END).into(),
            MODE => self.mode.into(),
            MICROWIRE_DATA => self.microwire_data.unbounded_shl(shifted),
            MICROWIRE_MASK => self.microwire_mask.rotate_left(shifted),
            _ => 0,
        }
    }

    pub fn write(&mut self, offset: u32, value: u16, lanes: Lanes, now: u64) {
        let byte = value as u8;
        match offset {
            MICROWIRE_DATA | MICROWIRE_MASK if now < self.microwire_done => {}
            MICROWIRE_DATA => {
                (self.microwire_data, self.microwire_done) = (value, now + 16 * CYCLES_PER_MICROWIRE_BIT);
                self.send_microwire();
            }
            MICROWIRE_MASK => self.microwire_mask = value,
            _ if !lanes.low => {}
            CONTROL => {
                self.control = byte & (PLAY | REPEAT);
                if self.is_playing() != (byte & PLAY != 0) {
                    self.start_frame(now);
                }
            }
            START..COUNTER => self.start = with_address_byte(self.start, offset - START, byte),
            END..ADDRESSES_END => self.end = with_address_byte(self.end, offset - END, byte),
            MODE if byte & (MONO | RATE) != self.mode => {
                self.playing = self.playing.map(|frame| {
                    let done = self.progress(frame, now) & !1;
                    Playing { since: now, start: (frame.start + done) & DMA_ADDRESS_MASK, length: frame.length - done }
                });
                self.mode = byte & (MONO | RATE);
            }
            _ => {}
        }
    }

    /// The bits under the mask are the device's address (binary 10), a function and six bits of data.
    fn send_microwire(&mut self) {
        const LMC1992: u16 = 0b10;
        const FLAT: u8 = 6;
        let sent = (0..16).rev().filter(|bit| self.microwire_mask >> bit & 1 != 0);
        let command = sent.fold(0, |command: u16, bit| command << 1 | self.microwire_data >> bit & 1);
        if command >> 9 & 3 != LMC1992 {
            return;
        }
        let (volumes, data) = (&mut self.volumes, command as u8 & 0x3F);
        match command >> 6 & 7 {
            0 => volumes.psg_is_off = data & 3 == 2,
            function @ (1 | 2) => volumes.shaped[usize::from(function - 1)] = data & 15 != FLAT,
            3 => volumes.master = 40u8.saturating_sub(data),
            4 => volumes.sides[1] = 20u8.saturating_sub(data & 31),
            5 => volumes.sides[0] = 20u8.saturating_sub(data & 31),
            _ => {}
        }
    }
}
