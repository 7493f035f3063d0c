//! The SCSP's register map, DMA and mixer. Each slot's output goes to the sound stack, for FM; to one of the DSP's
//! inputs; and straight to the mixer, where the DSP's outputs and CD audio join it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Memory, Width};
use undercroft_machine::{Chip, Sample, Voice};

use crate::control::{Control, DMA_END};
use crate::dsp::{COEF, Dsp};
use crate::resampler::Resampler;
use crate::slot::Slot;
use crate::{field, read_ram, write_ram};

const SLOTS: usize = 32;
const REGISTER_MASK: u32 = 0xFFE;
const MVOL: u32 = 0x400;
const RING: u32 = 0x402;
const MIDI_STATUS: u32 = 0x404;
const MONITOR: u32 = 0x408;
const DMA: u32 = 0x412;
const CONTROL: u32 = 0x418;
const STACK: u32 = 0x600;
const STACK_END: u32 = 0x680;
const KYONEX: u16 = 1 << 12;
const DEXE: u16 = 1 << 12;
/// MOEMP and MIEMP: nothing is connected.
const MIDI_EMPTY: u16 = 0x0900;
/// The stack holds two samples of each slot. Two more are kept, as a slot's write lands four slots late.
const GENERATIONS: usize = 4;
/// Silence before CD audio starts, so that a sector that is handed over a little late leaves no gap.
const EXTERNAL_LEAD: usize = 64;
const MOST_EXTERNAL: usize = 8 * 588;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scsp {
    /// How many samples have been made.
    pub sample: u64,
    slots: [Slot; SLOTS],
    stack: [[i16; SLOTS]; GENERATIONS],
    pub control: Control,
    pub dsp: Dsp,
    mvol: u16,
    mslc: u16,
    dma: [u16; 3],
    external: VecDeque<Sample>,
}

impl Scsp {
    pub fn chip(&self) -> Chip {
        let chip = Chip::new("scsp").with("mvol", self.mvol).with("", &self.control).with("dma", self.dma);
        self.slots.iter().enumerate().fold(chip, |chip, (number, slot)| slot.describe(chip, number))
    }

    pub fn voices(&self) -> Vec<Voice> {
        self.slots.iter().enumerate().map(|(number, slot)| slot.voice(number)).collect()
    }

    pub fn at(sample: u64) -> Self {
        Self { sample, ..Self::default() }
    }

    /// Which generation holds the newest output at an address in the stack.
    fn generation(&self, word: usize) -> usize {
        let last = self.sample.wrapping_sub(1) as usize;
        last.wrapping_sub((last ^ (word / SLOTS)) & 1) % GENERATIONS
    }

    pub fn read(&self, address: u32) -> u16 {
        let (address, word) = (address & REGISTER_MASK, (address & REGISTER_MASK) as usize / 2);
        match address {
            ..MVOL => self.slots[word / 16].registers[word % 16],
            MIDI_STATUS => MIDI_EMPTY,
            MONITOR => self.slots[field(self.mslc, 11, 5) as usize].monitor(),
            DMA..CONTROL => self.dma[word - DMA as usize / 2],
            STACK..STACK_END => self.stack[self.generation(word)][word % SLOTS] as u16,
            COEF.. => self.dsp.read(address),
            _ => self.control.read(address),
        }
    }

    /// `lanes` has the bits that are written.
    pub fn write(&mut self, address: u32, value: u16, lanes: u16, memory: &mut Memory) {
        let (address, word) = (address & REGISTER_MASK, (address & REGISTER_MASK) as usize / 2);
        let merge = |old: u16| old & !lanes | value & lanes;
        let merged = merge(self.read(address));
        match address {
            ..MVOL if word % 16 == 0 => {
                self.slots[word / 16].registers[0] = merged % KYONEX;
                if merged & KYONEX != 0 {
                    self.slots.iter_mut().for_each(Slot::execute_key);
                }
            }
            ..MVOL => self.slots[word / 16].registers[word % 16] = merged,
            MVOL => self.mvol = merge(self.mvol),
            RING => self.dsp.ring = merge(self.dsp.ring),
            MONITOR => self.mslc = merge(self.mslc),
            DMA..CONTROL => {
                self.dma[word - DMA as usize / 2] = merged;
                if self.dma[2] & DEXE != 0 {
                    self.transfer(memory);
                }
            }
            STACK..STACK_END => self.stack[self.generation(word)][word % SLOTS] = merged as i16,
            COEF.. => self.dsp.write(address, merged),
            _ => self.control.write(address, value, lanes),
        }
    }

    /// DMA between RAM and the registers, all at once. It cannot reach its own.
    fn transfer(&mut self, memory: &mut Memory) {
        let [low, high, order] = self.dma;
        self.dma[2] &= !DEXE;
        let (dmea, drga) = (field(high, 12, 4) << 16 | u32::from(low & !1), u32::from(high));
        let (gate, to_ram) = (if field(order, 14, 1) != 0 { 0 } else { u16::MAX }, field(order, 13, 1) != 0);
        for offset in (0..u32::from(order) & REGISTER_MASK).step_by(2) {
            let register = (drga + offset) & REGISTER_MASK;
            if to_ram {
                write_ram(memory, dmea + offset, self.read(register) & gate);
            } else if !(DMA..CONTROL).contains(&register) {
                self.write(register, read_ram(memory, Width::Word, dmea + offset) as u16 & gate, u16::MAX, memory);
            }
        }
        self.control.raise(DMA_END);
    }

    pub fn queue_external(&mut self, bytes: &[u8]) {
        if self.external.is_empty() {
            self.external.resize(EXTERNAL_LEAD, [0; 2]);
        }
        if self.external.len() < MOST_EXTERNAL {
            let frames = bytes.as_chunks().0.iter();
            self.external.extend(frames.map(|&[a, b, c, d]| [[a, b], [c, d]].map(i16::from_le_bytes)));
        }
    }

    /// Makes samples until there have been `end`.
    #[inline]
    pub fn run(&mut self, end: u64, memory: &mut Memory, listener: Option<&mut Resampler>) {
        if end > self.sample {
            self.control.run(self.sample, end);
            self.make_samples(end, memory, listener);
        }
    }

    fn make_samples(&mut self, end: u64, memory: &mut Memory, mut listener: Option<&mut Resampler>) {
        // With no DSP and no FM, the guest can see only the last few outputs.
        let has_feedback = self.dsp.has_program() || self.slots.iter().any(|slot| slot.sounding && slot.is_modulated());
        if listener.is_none() && !has_feedback {
            let unseen = end.saturating_sub(GENERATIONS as u64).max(self.sample);
            for (number, slot) in self.slots.iter_mut().enumerate() {
                let mut samples = self.sample..unseen;
                while let Some(sample) = samples.next().filter(|_| slot.sounding) {
                    slot.step(noise(sample, number));
                }
            }
            self.external.drain(..self.external.len().min((unseen - self.sample) as usize));
            self.sample = unseen;
        }
        while self.sample < end {
            let direct = self.run_slots(memory);
            self.dsp.exts = self.external.pop_front().unwrap_or_default();
            self.dsp.run((self.sample as u16).wrapping_neg().into(), memory);
            if let Some(listener) = &mut listener {
                listener.push(self.mix(direct));
            }
            self.sample += 1;
        }
    }

    fn run_slots(&mut self, memory: &Memory) -> [i32; 2] {
        let (stack, mut direct) = (self.stack.as_flattened_mut(), [0; 2]);
        self.dsp.mixs = [0; 16];
        for (number, slot) in self.slots.iter_mut().enumerate() {
            let (place, mut output) = (self.sample as usize % GENERATIONS * SLOTS + number, 0);
            if slot.sounding {
                let input = |select: u32| {
                    let back = if select < 0x3C { 2 * SLOTS } else { 0 };
                    i32::from(stack[(place + select as usize + back) % stack.len()])
                };
                let modulation = if slot.is_modulated() { input(slot.mdxsl()) + input(slot.mdysl()) } else { 0 };
                let noise = noise(self.sample, number);
                output = slot.output(memory, modulation, noise);
                slot.step(noise);
                self.dsp.mixs[slot.isel() as usize] += send(output << 4, slot.imxl());
                pan(&mut direct, send(output, slot.disdl()), slot.dipan());
            }
            if slot.stwinh() == 0 {
                stack[place] = output as i16;
            }
        }
        direct
    }

    /// The first 18 slots' registers hold the levels of the DSP's outputs and of CD audio.
    fn mix(&self, mut sum: [i32; 2]) -> Sample {
        for (&effect, slot) in self.dsp.efreg.iter().chain(&self.dsp.exts).zip(&self.slots) {
            pan(&mut sum, send(effect.into(), slot.efsdl()), slot.efpan());
        }
        sum.map(|side| attenuate(side.clamp(i16::MIN.into(), i16::MAX.into()), field(!self.mvol, 0, 4)) as i16)
    }
}

/// White noise that follows from the time alone, so that it needs no running.
fn noise(sample: u64, slot: usize) -> u8 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let spread = (sample << 5 | slot as u64).wrapping_mul(GOLDEN_RATIO);
    ((spread ^ spread >> 32).wrapping_mul(GOLDEN_RATIO) >> 56) as u8
}

/// Level 7 is full, each lower is 6 dB less, and 0 is off.
fn send(value: i32, level: u32) -> i32 {
    if level == 0 { 0 } else { value >> (7 - level) }
}

/// Steps of 3 dB, of which 15 is off.
fn attenuate(value: i32, steps: u32) -> i32 {
    if steps == 15 { 0 } else { (value * [256, 181][steps as usize % 2]) >> (8 + steps / 2) }
}

/// Bit 4 chooses the side that the rest turns down.
fn pan(sum: &mut [i32; 2], value: i32, position: u32) {
    let side = position as usize / 16;
    sum[side] += attenuate(value, position % 16);
    sum[1 - side] += value;
}
