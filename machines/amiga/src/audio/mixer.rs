//! Turns the channels' levels into samples, through the A500's filters.
//!
//! Each sample is the mean over its own stretch of time. Then come a fixed RC low-pass at 4.4 kHz, a two-pole
//! Butterworth low-pass at 3.3 kHz while the power light is bright, and the coupling capacitor.

use serde::{Deserialize, Serialize};
use undercroft_machine::{Rate, SAMPLE_RATE, Sample};

use super::CHANNELS;
use crate::Standard;

/// Channels 0 and 3 are on the left.
const SIDES: [usize; CHANNELS] = [0, 1, 1, 0];
/// A change of level is placed to this fraction of a sample, and levels carry as many extra bits.
const FRACTION_BITS: u32 = 8;
/// Coefficients are in 65,536ths, for 48,000 samples a second.
const COEFFICIENT_BITS: u32 = 16;
const RC_COEFFICIENT: i64 = 28_216;
/// Of the input and its two predecessors as 1, 2, 1; then of the last two outputs.
const LED_COEFFICIENTS: [i64; 3] = [2_322, 91_843, -35_595];
/// The coupling capacitor's time constant is 2 to this power in samples: a corner at 4 Hz.
const COUPLING_BITS: u32 = 11;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Voice {
    latch: u16,
    word: u16,
    level: i16,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Side {
    level: i32,
    /// The RC filter's last three outputs, and the Butterworth filter's last two, latest first.
    smoothed: [i32; 3],
    filtered: [i32; 2],
    charge: i64,
}

impl Side {
    fn next(&mut self, change: i32, led_is_on: bool) -> i16 {
        self.level = self.level.wrapping_add(change);
        let [last, earlier, _] = self.smoothed.map(i64::from);
        let smoothed = last + ((RC_COEFFICIENT * (i64::from(self.level) - last)) >> COEFFICIENT_BITS);
        let terms = [smoothed + 2 * last + earlier, self.filtered[0].into(), self.filtered[1].into()];
        let filtered =
            LED_COEFFICIENTS.iter().zip(terms).map(|(factor, term)| factor * term).sum::<i64>() >> COEFFICIENT_BITS;
        self.smoothed = [smoothed, last, earlier].map(|level| level as i32);
        self.filtered = [filtered as i32, self.filtered[0]];
        let level = if led_is_on { filtered } else { smoothed } - (self.charge >> COUPLING_BITS);
        self.charge = self.charge.saturating_add(level);
        // Two channels at full volume span 15 bits. Half as much again leaves room for overshoot.
        ((3 * level + (1 << FRACTION_BITS)) >> (FRACTION_BITS + 1)).clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mixer {
    standard: Standard,
    voices: [Voice; CHANNELS],
    sides: [Side; 2],
    /// The number of the next sample, and how much each side's mean changes with it and with those after.
    next_sample: u64,
    changes: Vec<[i32; 2]>,
}

impl Mixer {
    pub fn new(standard: Standard, time: u64) -> Self {
        let (voices, sides, changes) = Default::default();
        let mut mixer = Self { standard, voices, sides, next_sample: 0, changes };
        mixer.next_sample = mixer.place(time) >> FRACTION_BITS;
        mixer
    }

    /// Whether it has made all that it can by `time`.
    pub fn is_valid(&self, standard: Standard, time: u64) -> bool {
        self.standard == standard && self.next_sample == self.place(time) >> FRACTION_BITS
    }

    fn place(&self, time: u64) -> u64 {
        let ticks_per_second = u64::from(SAMPLE_RATE) << FRACTION_BITS;
        Rate { ticks_per_second, cycles_per_second: self.standard.slots_per_second() }.ticks_at(time)
    }

    pub(super) fn supply(&mut self, channel: usize, word: u16) {
        self.voices[channel].latch = word;
    }

    pub(super) fn play(&mut self, channel: usize, is_high: bool, volume: u16, time: u64) {
        let voice = &mut self.voices[channel];
        if is_high {
            voice.word = voice.latch;
        }
        let level = i16::from(voice.word.to_le_bytes()[usize::from(is_high)] as i8) * volume as i16;
        let change = i32::from(level) - i32::from(std::mem::replace(&mut voice.level, level));
        if change != 0 {
            let place = self.place(time);
            let index = (place >> FRACTION_BITS).saturating_sub(self.next_sample) as usize;
            let late = change * (place % (1 << FRACTION_BITS)) as i32;
            self.changes.resize(self.changes.len().max(index + 2), [0; 2]);
            for (changes, part) in self.changes[index..].iter_mut().zip([(change << FRACTION_BITS) - late, late]) {
                changes[SIDES[channel]] = changes[SIDES[channel]].wrapping_add(part);
            }
        }
    }

    /// Makes the samples that end by `time`, up to which the channels must have played.
    pub fn mix(&mut self, time: u64, led_is_on: bool, samples: &mut Vec<Sample>) {
        let count = (self.place(time) >> FRACTION_BITS).saturating_sub(self.next_sample) as usize;
        self.changes.resize(self.changes.len().max(count), [0; 2]);
        let [left, right] = &mut self.sides;
        let mixed = self.changes.drain(..count).map(|[l, r]| [left.next(l, led_is_on), right.next(r, led_is_on)]);
        samples.extend(mixed);
        self.next_sample += count as u64;
    }
}
