//! Paula's four audio channels, as the manual's state machine has them.
//!
//! A channel plays the two bytes of a word for a period each, and meanwhile asks for the next word, which DMA brings in
//! the following line. It interrupts when it has taken up a buffer's address and length, so that the next can be set.
//! Only the [`Mixer`] reads the samples, unless they modulate the next channel.

mod mixer;

use serde::{Deserialize, Serialize};
use undercroft_machine::Voice;

pub use mixer::Mixer;

use crate::NEVER;
use crate::beam::SHORT_LINE;
use crate::interrupts::{Interrupts, Source};
use crate::map::ChipView;
use crate::registers::{AUD0LCH, set_pointer};
use crate::slots::audio_slot;

pub const CHANNELS: usize = 4;
const FULL_VOLUME: u16 = 64;
/// What a length or a period of zero stands for.
const LONGEST: u32 = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum State {
    #[default]
    Idle,
    /// DMA has come on. The first fetch only loads the pointer.
    Starting,
    Priming,
    HighByte,
    LowByte,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Channel {
    pub location: u32,
    pub length: u16,
    pub period: u16,
    pub volume: u16,
    /// AUDxDAT, as the CPU wrote it or as DMA brought it for modulation.
    data: u16,
    pub pointer: u32,
    words_left: u32,
    state: State,
    /// When the byte that is playing ends.
    edge: Option<u64>,
    wants_word: bool,
    /// The buffer has started over, and the interrupt comes with the next word played.
    owes_interrupt: bool,
}

fn count(register: u16) -> u32 {
    if register == 0 { LONGEST } else { register.into() }
}

impl Channel {
    fn reload(&mut self) {
        (self.pointer, self.words_left) = (self.location, count(self.length));
    }

    pub fn voice(&self, number: usize, slots_per_second: u64) -> Voice {
        Voice {
            name: format!("audio {number}"),
            is_on: self.state != State::Idle,
            hertz: (slots_per_second / u64::from(count(self.period))) as u32,
            level: (100 * self.volume.min(FULL_VOLUME) / FULL_VOLUME) as u8,
        }
    }
}

/// What the channels are wired to.
pub struct Wires<'a> {
    pub interrupts: &'a mut Interrupts,
    pub mixer: Option<&'a mut Mixer>,
    /// A bit for each channel whose DMA is on.
    pub dma: u8,
    /// ADKCON's low byte: a bit for each channel that sets the next one's volume, then one for its period.
    pub attachments: u8,
}

impl Wires<'_> {
    fn has_dma(&self, number: usize) -> bool {
        self.dma >> number & 1 != 0
    }

    /// Whether it modulates volume, and whether period.
    fn attached(&self, number: usize) -> (bool, bool) {
        (self.attachments >> number & 1 != 0, self.attachments >> (4 + number) & 1 != 0)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audio {
    pub channels: [Channel; CHANNELS],
}

impl Audio {
    pub fn is_valid(&self, time: u64) -> bool {
        let is_near = |edge: u64| edge >= time && edge <= time + u64::from(LONGEST);
        self.channels.iter().all(|channel| channel.edge.is_none_or(is_near) && channel.words_left <= LONGEST)
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.channels.iter().all(|channel| channel.state == State::Idle)
    }

    /// No later than the next interrupt that the CPU is waiting for.
    pub fn deadline(&self, interrupts: &Interrupts, dma: u8, line_end: u64) -> u64 {
        let next = |(number, channel): (usize, &Channel)| match channel.state {
            _ if !interrupts.awaits(Source::audio(number)) => NEVER,
            State::Idle => NEVER,
            State::Starting | State::Priming => line_end,
            _ if channel.owes_interrupt || dma >> number & 1 == 0 => channel.edge.unwrap_or(NEVER),
            // DMA brings at most a word a line.
            _ => line_end + u64::from(channel.words_left.saturating_sub(1)) * SHORT_LINE,
        };
        self.channels.iter().enumerate().map(next).fold(NEVER, u64::min)
    }

    /// Plays up to `time`. The channels go in step, since one may modulate another.
    #[inline]
    pub fn run(&mut self, time: u64, wires: &mut Wires) {
        let due = |(channel, number): (&Channel, usize)| Some((channel.edge.filter(|&edge| edge <= time)?, number));
        while let Some((edge, number)) = self.channels.iter().zip(0..).filter_map(due).min() {
            if self.channels[number].state == State::HighByte {
                self.play(number, State::LowByte, edge, wires);
            } else if wires.has_dma(number) || !wires.interrupts.is_requested(Source::audio(number)) {
                self.play(number, State::HighByte, edge, wires);
            } else {
                (self.channels[number].state, self.channels[number].edge) = (State::Idle, None);
            }
        }
    }

    /// Starts a byte. A word is taken up with its high byte, but one that modulates a period with its low byte.
    fn play(&mut self, number: usize, byte: State, time: u64, wires: &mut Wires) {
        let (channel, (sets_volume, sets_period)) = (&mut self.channels[number], wires.attached(number));
        let is_high = byte == State::HighByte;
        (channel.state, channel.edge) = (byte, Some(time + u64::from(count(channel.period))));
        if if is_high { sets_volume || !sets_period } else { sets_period } {
            channel.wants_word = wires.has_dma(number);
            if std::mem::take(&mut channel.owes_interrupt) || !wires.has_dma(number) {
                wires.interrupts.raise(Source::audio(number), time);
            }
        }
        let Channel { data, volume, .. } = *channel;
        if let Some(mixer) = &mut wires.mixer {
            mixer.play(number, is_high, if sets_volume || sets_period { 0 } else { volume.min(FULL_VOLUME) }, time);
        }
        match self.channels.get_mut(number + 1) {
            Some(next) if is_high && sets_volume => next.volume = data & 0x7F,
            Some(next) if !is_high && sets_period => next.period = data,
            _ => {}
        }
    }

    /// Serves the channels that want a word, at the start of a line. Gives a bit for each slot taken.
    pub fn fetch(&mut self, time: u64, ram: ChipView, wires: &mut Wires) -> u64 {
        let mut slots = 0;
        for number in 0..CHANNELS {
            let channel = &mut self.channels[number];
            if !std::mem::take(&mut channel.wants_word) {
                continue;
            }
            slots |= audio_slot(number);
            if channel.state == State::Starting {
                channel.reload();
                (channel.state, channel.wants_word) = (State::Priming, true);
                wires.interrupts.raise(Source::audio(number), time);
                continue;
            }
            if wires.attached(number) != (false, false) {
                channel.data = ram.word(channel.pointer);
            }
            if let Some(mixer) = &mut wires.mixer {
                mixer.supply(number, ram.word(channel.pointer));
            }
            (channel.pointer, channel.words_left) =
                (channel.pointer.wrapping_add(2), channel.words_left.saturating_sub(1));
            let starts_over = channel.words_left == 0;
            if starts_over {
                channel.reload();
            }
            if channel.state == State::Priming {
                self.play(number, State::HighByte, time, wires);
            }
            self.channels[number].owes_interrupt |= starts_over;
        }
        slots
    }

    /// Follows a write to DMACON. A channel that is playing goes on to the end of its word.
    pub fn follow_dma(&mut self, dma: u8) {
        for (number, channel) in self.channels.iter_mut().enumerate() {
            match (dma >> number & 1 != 0, channel.state) {
                (true, State::Idle) => {
                    (channel.state, channel.wants_word, channel.owes_interrupt) = (State::Starting, true, false);
                }
                (true, _) => {}
                (false, State::Starting | State::Priming) => (channel.state, channel.wants_word) = (State::Idle, false),
                (false, _) => channel.wants_word = false,
            }
        }
    }

    pub fn write(&mut self, register: u16, value: u16, time: u64, wires: &mut Wires) {
        let number = usize::from(register - AUD0LCH) / 16;
        let channel = &mut self.channels[number];
        match register % 16 {
            0 | 2 => set_pointer(&mut channel.location, register, value),
            4 => channel.length = value,
            6 => channel.period = value,
            8 => channel.volume = value & 0x7F,
            10 => {
                channel.data = value;
                wires.mixer.iter_mut().for_each(|mixer| mixer.supply(number, value));
                if channel.state == State::Idle && !wires.interrupts.is_requested(Source::audio(number)) {
                    self.play(number, State::HighByte, time, wires);
                }
            }
            _ => {}
        }
    }
}
