//! The YM2149's generators and converters, at a quarter of the CPU's clock.
//!
//! Each of three channels gates a level, fixed or from the envelope, with its square wave and the shared noise. The
//! 32 levels are evenly spaced in decibels. The ST ties the three outputs together, so they do not add: we take each
//! for a conductance from the supply into one load. Sample players rely on that curve. The model has two constants,
//! the step and the load, fitted to the loudness of test tones in Hatari.

use serde::{Deserialize, Serialize};

use super::psg::{ENVELOPE_PERIOD, ENVELOPE_SHAPE, LEVEL_A, MIXER, NOISE_PERIOD, Psg};

/// CPU cycles for each count of a tone's half period, or of an envelope step. Noise takes twice as long.
const CYCLES_PER_COUNT: u32 = 32;
const USE_ENVELOPE: u8 = 0x10;
const STEPS: u8 = 32;

// The envelope's shape.
const HOLD: u8 = 1;
const ALTERNATE: u8 = 2;
const ATTACK: u8 = 4;
const CONTINUE: u8 = 8;

/// The supply's voltage, and the load's conductance.
const UNIT: u64 = 1 << 16;

/// For each level. One channel alone at the top puts 30% of the supply on the load, and then follows the ladder.
const CONDUCTANCES: [u32; STEPS as usize] = {
    /// 1.65 dB down.
    const STEP_RATIO: u64 = 54_198;
    let (mut table, mut level, mut voltage) = ([0; STEPS as usize], STEPS as usize - 1, UNIT * 3 / 10);
    // The lowest two are silence.
    while level > 1 {
        table[level] = (UNIT * voltage / (UNIT - voltage)) as u32;
        (level, voltage) = (level - 1, voltage * STEP_RATIO / UNIT);
    }
    table
};

/// Counts up to a period, which may change under it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Divider {
    elapsed: u32,
}

impl Divider {
    /// How many periods end within `cycles`.
    #[inline]
    fn run(&mut self, cycles: u32, period: u32) -> u32 {
        let total = self.elapsed.min(period) + cycles;
        let (ends, rest) = if total < period { (0, total) } else { (total / period, total % period) };
        self.elapsed = rest;
        ends
    }
}

/// The registers, decoded for a stretch in which none is written.
pub struct Settings {
    /// In cycles: three tones, noise, envelope.
    periods: [u32; 5],
    audible: [bool; 5],
    mixer: u8,
    levels: [u8; 3],
    shape: u8,
}

const NOISE: usize = 3;
const ENVELOPE: usize = 4;

impl Settings {
    pub fn new(psg: &Psg) -> Self {
        let counts =
            [psg.pair(0), psg.pair(2), psg.pair(4), psg.register(NOISE_PERIOD).into(), psg.pair(ENVELOPE_PERIOD)];
        let mut periods = counts.map(|count| count.max(1) * CYCLES_PER_COUNT);
        periods[NOISE] *= 2;
        let (mixer, levels) = (psg.register(MIXER), [0, 1, 2].map(|channel| psg.register(LEVEL_A + channel)));
        let gates = |channel: usize, shift: usize| levels[channel] != 0 && mixer >> (channel + shift) & 1 == 0;
        let has_noise = (0..3).any(|channel| gates(channel, 3));
        let has_envelope = levels.iter().any(|level| level & USE_ENVELOPE != 0);
        let audible = [gates(0, 0), gates(1, 0), gates(2, 0), has_noise, has_envelope];
        Self { periods, audible, mixer, levels, shape: psg.register(ENVELOPE_SHAPE) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Synthesizer {
    dividers: [Divider; 5],
    /// A bit for each channel.
    tones: u8,
    /// A 17-bit shift register, inverted so that zero is a working state.
    noise: u32,
    /// Steps since the envelope started. The second and third ramps repeat.
    envelope: u8,
}

impl Synthesizer {
    pub fn restart_envelope(&mut self) {
        (self.envelope, self.dividers[ENVELOPE]) = (0, Divider::default());
    }

    /// Cycles until the output may next change.
    pub fn steady_for(&self, settings: &Settings) -> u32 {
        let audible = (0..5).filter(|&index| settings.audible[index]);
        audible
            .map(|index| settings.periods[index].saturating_sub(self.dividers[index].elapsed))
            .min()
            .unwrap_or(u32::MAX)
    }

    /// Runs for no longer than [`steady_for`](Self::steady_for).
    #[inline]
    pub fn run(&mut self, cycles: u32, settings: &Settings) {
        let ends: [u32; 5] = std::array::from_fn(|index| self.dividers[index].run(cycles, settings.periods[index]));
        self.tones ^= (ends[0] & 1 | (ends[1] & 1) << 1 | (ends[2] & 1) << 2) as u8;
        // Nobody can tell where in its sequence unheard noise is.
        if ends[NOISE] != 0 && settings.audible[NOISE] {
            self.noise = (self.noise >> 1 & 0xFFFF) | (!(self.noise ^ self.noise >> 3) & 1) << 16;
        }
        if ends[ENVELOPE] != 0 {
            let (steps, ramp) = (u32::from(self.envelope) + ends[ENVELOPE], u32::from(STEPS));
            self.envelope = if steps < ramp { steps } else { ramp + (steps - ramp) % (2 * ramp) } as u8;
        }
    }

    fn envelope_level(&self, shape: u8) -> u8 {
        let (ramp, step) = (self.envelope / STEPS, self.envelope % STEPS);
        let turned = shape & ALTERNATE != 0 && (ramp == 1 || ramp > 1 && shape & HOLD != 0);
        let progress = if ramp > 0 && shape & HOLD != 0 { STEPS - 1 } else { step };
        match (shape & ATTACK != 0) != turned {
            _ if ramp > 0 && shape & CONTINUE == 0 => 0,
            true => progress,
            false => STEPS - 1 - progress,
        }
    }

    /// The voltage on the load, in 65,536ths of the supply.
    pub fn output(&self, settings: &Settings) -> i32 {
        let noise = if self.noise & 1 == 0 { 7 } else { 0 };
        let open = (self.tones | settings.mixer) & (noise | settings.mixer >> 3);
        let conductance = |channel: usize| match settings.levels[channel] {
            _ if open >> channel & 1 == 0 => 0,
            level if level & USE_ENVELOPE != 0 => CONDUCTANCES[usize::from(self.envelope_level(settings.shape))],
            level => CONDUCTANCES[usize::from(2 * level + 1)],
        };
        let total = u64::from(conductance(0) + conductance(1) + conductance(2));
        (UNIT * total / (UNIT + total)) as i32
    }
}
