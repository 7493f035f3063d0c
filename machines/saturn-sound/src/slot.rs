//! One of the 32 voices (SCSP User's Manual, 4.2). It steps through samples in RAM, shifted by two other slots' outputs
//! for FM, and attenuates them by its envelope, total level and LFO. Attenuation has ten bits: 64 steps halve the sound.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Memory, Width};
use undercroft_machine::{Chip, Voice};

use crate::{field, read_ram, sign_extend};

const SILENT: u16 = 0x3FF;
/// Where a release ends the sound.
const INAUDIBLE: u16 = 0x3C0;
const FRACTION_BITS: u32 = 18;
/// How much of the fraction interpolation uses.
const BLEND_BITS: u32 = 6;
const ENVELOPE_FRACTION_BITS: u32 = 15;
const INSTANT_ATTACK: u32 = 62;

/// Register fields by the manual's names: word, lowest bit and width.
macro_rules! fields {
    ($($name:ident: $word:literal, $low:literal, $count:literal;)*) => {
        impl Slot {
            $(#[inline(always)]
            pub fn $name(&self) -> u32 {
                field(self.registers[$word], $low, $count)
            })*

            pub fn describe(&self, chip: Chip, number: usize) -> Chip {
                let fields = [$((stringify!($name), self.$name())),*];
                fields.into_iter().fold(chip, |chip, (name, value)| chip.with(&format!("slot{number}.{name}"), value))
            }
        }
    };
}

fields! {
    kyonb: 0, 11, 1; sbctl: 0, 9, 2; ssctl: 0, 7, 2; lpctl: 0, 5, 2; pcm8b: 0, 4, 1; sa_high: 0, 0, 4;
    sa_low: 1, 0, 16; lsa: 2, 0, 16; lea: 3, 0, 16;
    d2r: 4, 11, 5; d1r: 4, 6, 5; eghold: 4, 5, 1; ar: 4, 0, 5;
    lpslnk: 5, 14, 1; krs: 5, 10, 4; dl: 5, 5, 5; rr: 5, 0, 5;
    stwinh: 6, 9, 1; sdir: 6, 8, 1; tl: 6, 0, 8;
    mdl: 7, 12, 4; mdxsl: 7, 6, 6; mdysl: 7, 0, 6;
    oct: 8, 11, 4; fns: 8, 0, 10;
    lfore: 9, 15, 1; lfof: 9, 10, 5; plfows: 9, 8, 2; plfos: 9, 5, 3; alfows: 9, 3, 2; alfos: 9, 0, 3;
    isel: 10, 3, 4; imxl: 10, 0, 3;
    disdl: 11, 13, 3; dipan: 11, 8, 5; efsdl: 11, 5, 3; efpan: 11, 0, 5;
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    Attack,
    Decay1,
    Decay2,
    #[default]
    Release,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Slot {
    pub registers: [u16; 16],
    pub sounding: bool,
    phase: Phase,
    attenuation: u16,
    envelope_fraction: u16,
    /// In samples from SA.
    index: u16,
    fraction: u32,
    backwards: bool,
    lfo_phase: u8,
    lfo_wait: u16,
}

impl Slot {
    pub fn voice(&self, number: usize) -> Voice {
        const SAMPLES_PER_SECOND: u64 = 44_100;
        let hertz =
            (SAMPLES_PER_SECOND * u64::from(0x400 + self.fns())) << (sign_extend(self.oct() as i32, 4) + 8) >> 18;
        let level = ((0xFF - self.tl()) * 100 / 0xFF) as u8;
        Voice { name: format!("slot {number}"), is_on: self.sounding, hertz: hertz as u32, level }
    }

    /// KYONEX. A key that is down already does not start again.
    pub fn execute_key(&mut self) {
        if self.kyonb() == 0 {
            self.phase = Phase::Release;
        } else if self.phase == Phase::Release {
            let attenuation = if self.rate(self.ar()) >= INSTANT_ATTACK { 0 } else { SILENT };
            let Self { registers, lfo_phase, .. } = *self;
            *self = Self { registers, lfo_phase, sounding: true, phase: Phase::Attack, attenuation, ..Self::default() };
        }
    }

    /// CA, SGC and EG.
    pub fn monitor(&self) -> u16 {
        let (index, attenuation) = if self.sounding { (self.index, self.envelope()) } else { (0, SILENT) };
        (index >> 12) << 7 | (self.phase as u16) << 5 | attenuation >> 5
    }

    pub fn is_modulated(&self) -> bool {
        self.mdl() > 4
    }

    fn envelope(&self) -> u16 {
        if self.phase == Phase::Attack && self.eghold() != 0 { 0 } else { self.attenuation.min(SILENT) }
    }

    /// A register's rate with key scaling, from 0 to 63. Four more is twice as fast.
    fn rate(&self, register: u32) -> u32 {
        const NO_SCALING: u32 = 15;
        let scaling = 2 * (self.krs() as i32 + sign_extend(self.oct() as i32, 4)) + (self.fns() >> 9) as i32;
        let scaling = if self.krs() == NO_SCALING || register == 0 { 0 } else { scaling.max(0) as u32 };
        (2 * register + scaling).min(63)
    }

    /// Moves on by one sample.
    pub fn step(&mut self, noise: u8) {
        self.step_position(noise);
        self.step_envelope();
        self.lfo_wait = self.lfo_wait.saturating_sub(1);
        if self.lfore() != 0 {
            self.lfo_phase = 0;
        } else if self.lfo_wait == 0 {
            // These are the frequencies of table 4.21.
            // The expression for those rates is Mednafen's.
            self.lfo_wait = ((8 - self.lfof() % 4) << 7 >> (self.lfof() / 4)) as u16 - 4;
            self.lfo_phase = self.lfo_phase.wrapping_add(1);
        }
    }

    fn step_envelope(&mut self) {
        let rate = self.rate([self.ar(), self.d1r(), self.d2r(), self.rr()][self.phase as usize]);
        let progress = u32::from(self.envelope_fraction) + if rate == 0 { 0 } else { (4 + rate % 4) << (rate / 4) };
        self.envelope_fraction = (progress % (1 << ENVELOPE_FRACTION_BITS)) as u16;
        let steps = (progress >> ENVELOPE_FRACTION_BITS) as u16;
        self.attenuation = match self.phase {
            Phase::Attack => (0..steps).fold(self.attenuation, |level, _| level.saturating_sub(level / 16 + 1)),
            Phase::Decay1 if u32::from(self.attenuation >> 5) == self.dl() => {
                self.phase = Phase::Decay2;
                self.attenuation
            }
            _ => self.attenuation.saturating_add(steps).min(SILENT),
        };
        let attack_is_over =
            if self.lpslnk() != 0 { u32::from(self.index) >= self.lsa() } else { self.attenuation == 0 };
        match self.phase {
            Phase::Attack if attack_is_over => self.phase = Phase::Decay1,
            Phase::Release if self.attenuation >= INAUDIBLE => self.sounding = false,
            _ => {}
        }
    }

    fn step_position(&mut self, noise: u8) {
        const NORMAL: u32 = 1;
        const REVERSE: u32 = 2;
        const ALTERNATING: u32 = 3;
        let mut pitch = 1024 + i64::from(self.fns());
        if self.plfos() != 0 {
            let wave = match self.plfows() {
                2 => Self::lfo(2, self.lfo_phase.wrapping_add(0x40), noise) ^ 0x80,
                1 => Self::lfo(1, self.lfo_phase, noise) ^ 0x7F,
                shape => Self::lfo(shape, self.lfo_phase, noise),
            };
            pitch += (pitch * i64::from(wave as i8)) >> (16 - self.plfos());
        }
        let step = pitch << (self.oct() ^ 8);
        let [index, start, end] = [self.index.into(), self.lsa(), self.lea()].map(|at| i64::from(at) << FRACTION_BITS);
        let position = index + i64::from(self.fraction) + if self.backwards { -step } else { step };
        let within = |excess: i64| excess % (end - start).max(1);
        let (position, backwards) = match (self.lpctl(), self.backwards) {
            (ALTERNATING, true) if position < start => (start + within(start - position), false),
            (_, true) if position < start => (end - within(start - position), true),
            (REVERSE, false) if position >= start => (end - within(position - start), true),
            (NORMAL, false) if position >= end => (start + within(position - end), false),
            (ALTERNATING, false) if position >= end => (end - within(position - end), true),
            (0, false) if position >= end => {
                self.sounding = false;
                (0, false)
            }
            (mode, backwards) => (position, backwards && mode >= REVERSE),
        };
        (self.index, self.backwards) = ((position >> FRACTION_BITS) as u16, backwards);
        self.fraction = position as u32 % (1 << FRACTION_BITS);
    }

    /// Sawtooth, square, triangle or noise, as amplitude modulation has them.
    fn lfo(shape: u32, phase: u8, noise: u8) -> u8 {
        let second_half = (phase as i8 >> 7) as u8;
        [phase, second_half, phase << 1 ^ second_half, noise][shape as usize]
    }

    /// `modulation` is the sum of the two inputs from the sound stack.
    pub fn output(&self, memory: &Memory, modulation: i32, noise: u8) -> i32 {
        let flipped = [0, 0x7FFF, i16::MIN, -1][self.sbctl() as usize];
        let wave = match self.ssctl() {
            0 => {
                // The shift wraps at 1,024 samples either way.
                let shift = sign_extend(((i64::from(modulation) << self.mdl()) >> 10) as i32, 11 + BLEND_BITS);
                let offset = (self.fraction >> (FRACTION_BITS - BLEND_BITS)) as i32 + shift;
                let index = i32::from(self.index) + (offset >> BLEND_BITS);
                let loops = self.lpctl() == 1 && index + 1 == self.lea() as i32;
                let next = if loops { self.lsa() as i32 } else { index + 1 };
                let [this, next] = [index, next].map(|index| i32::from(self.fetch(memory, index) ^ flipped));
                this + (((next - this) * (offset & ((1 << BLEND_BITS) - 1))) >> BLEND_BITS)
            }
            1 => (i16::from(noise as i8) << 8 ^ flipped).into(),
            _ => flipped.into(),
        };
        if self.sdir() != 0 {
            return wave;
        }
        let tremolo = match self.alfos() {
            0 => 0,
            depth => Self::lfo(self.alfows(), self.lfo_phase, noise) >> (7 - depth),
        };
        match u32::from(self.envelope()) + 4 * self.tl() + u32::from(tremolo) {
            attenuation if attenuation >= SILENT.into() => 0,
            attenuation => (wave * (128 - attenuation as i32 % 64)) >> (7 + attenuation / 64),
        }
    }

    fn fetch(&self, memory: &Memory, index: i32) -> i16 {
        let start = self.sa_high() << 16 | self.sa_low();
        match self.pcm8b() {
            0 => read_ram(memory, Width::Word, (start & !1).wrapping_add_signed(2 * index)) as i16,
            _ => (read_ram(memory, Width::Byte, start.wrapping_add_signed(index)) << 8) as i16,
        }
    }
}
