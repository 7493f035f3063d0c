//! The three DMA channels, which move bytes from one of the SCU's three buses to another.
//!
//! A transfer is made all at once. If it uses the CPUs' bus they stall for its length. The channel stays busy a little
//! longer and only then interrupts: programs note that a transfer is under way after they have started it.

use serde::{Deserialize, Serialize};
use undercroft_cpu::Width;

use super::Source;
use crate::board::Board;
use crate::events::Event;
use crate::map::{EXTERNAL_MASK, Region};

const READ_ADDRESS: u8 = 0x00;
const WRITE_ADDRESS: u8 = 0x04;
const COUNT: u8 = 0x08;
const ADD: u8 = 0x0C;
const ENABLE: u8 = 0x10;
const MODE: u8 = 0x14;
const CHANNEL_SIZE: u8 = 0x20;

const READ_ADDS: u32 = 0x100;
const WRITE_ADD: u32 = 7;
const ENABLED: u32 = 0x100;
const GO: u32 = 1;
const INDIRECT: u32 = 1 << 24;
const READ_UPDATES: u32 = 1 << 16;
const WRITE_UPDATES: u32 = 1 << 8;
const FACTOR: u32 = 7;
/// What starts a channel, by its factor. With factor 7 the CPU does.
const FACTORS: [Source; 7] = [
    Source::VblankIn,
    Source::VblankOut,
    Source::HblankIn,
    Source::Timer0,
    Source::Timer1,
    Source::Sound,
    Source::DrawEnd,
];

/// An entry of an indirect table is a count, a destination and a source, whose top bit marks the last.
const ENTRY_SIZE: u32 = 12;
const LAST_ENTRY: u32 = 1 << 31;
const LARGEST_COUNT: u32 = 1 << 20;

const BYTES_PER_CYCLE: u32 = 4;
const ENTRY_CYCLES: u64 = 8;
const END_DELAY: u64 = 40;
/// A table may have no end, so it is followed for this long at a time.
const LONGEST_BURST: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    Zero,
    One,
    Two,
}

impl Level {
    const ALL: [Self; 3] = [Self::Zero, Self::One, Self::Two];

    /// Whose register is at this offset.
    pub fn at(offset: u8) -> Self {
        Self::ALL[usize::from(offset / CHANNEL_SIZE)]
    }

    fn name(self) -> &'static str {
        ["SCU level 0", "SCU level 1", "SCU level 2"][self as usize]
    }

    fn end(self) -> Source {
        [Source::Dma0End, Source::Dma1End, Source::Dma2End][self as usize]
    }

    fn largest_count(self) -> u32 {
        if self == Self::Zero { LARGEST_COUNT } else { 1 << 12 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScuBus {
    A,
    B,
    Cpu,
}

impl ScuBus {
    /// Of the CPUs' bus, the SCU reaches only the high work RAM.
    pub fn of(address: u32) -> Option<Self> {
        match Region::of(address) {
            Region::Cartridge | Region::Cd => Some(Self::A),
            Region::Sound | Region::Video => Some(Self::B),
            Region::HighRam => Some(Self::Cpu),
            _ => None,
        }
    }
}

/// The bytes that a three-bit add value stands for.
pub fn write_step(add: u32) -> u32 {
    1 << (add & WRITE_ADD) & !1
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Progress {
    #[default]
    Idle,
    /// In an indirect table, before the entry at this address.
    Following(u32),
    Ending,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Channel {
    read_address: u32,
    write_address: u32,
    count: u32,
    add: u32,
    is_enabled: bool,
    mode: u32,
    progress: Progress,
    /// A start that came while it was busy.
    starts_again: bool,
}

impl Default for Channel {
    fn default() -> Self {
        Self {
            read_address: 0,
            write_address: 0,
            count: 0,
            add: READ_ADDS | 1,
            is_enabled: false,
            mode: FACTOR,
            progress: Progress::Idle,
            starts_again: false,
        }
    }
}

impl Channel {
    pub fn peek(&self, offset: u8) -> u32 {
        match offset % CHANNEL_SIZE {
            READ_ADDRESS => self.read_address,
            WRITE_ADDRESS => self.write_address,
            COUNT => self.count,
            ADD => self.add,
            ENABLE if self.is_enabled => ENABLED,
            MODE => self.mode,
            _ => 0,
        }
    }

    pub fn waits_for(&self, source: Source) -> bool {
        self.is_enabled && FACTORS.get((self.mode & FACTOR) as usize) == Some(&source)
    }
}

/// DSTA.
pub fn status(channels: &[Channel; 3]) -> u32 {
    const MOVING: [u32; 3] = [0x10, 0x100, 0x1000];
    channels.iter().zip(MOVING).filter(|(channel, _)| channel.progress != Progress::Idle).map(|(_, bit)| bit).sum()
}

/// A count of zero is the largest.
fn byte_count(count: u32, largest: u32) -> u32 {
    count.wrapping_sub(1) % largest + 1
}

/// A transfer that has been made.
struct Moved {
    next_source: u32,
    next_destination: u32,
    cycles: u64,
}

impl Board {
    fn channel(&mut self, level: Level) -> &mut Channel {
        &mut self.chips.scu.dma[level as usize]
    }

    pub(super) fn write_dma(&mut self, offset: u8, value: u32) {
        let level = Level::at(offset);
        let channel = self.channel(level);
        match offset % CHANNEL_SIZE {
            READ_ADDRESS => channel.read_address = value & EXTERNAL_MASK,
            WRITE_ADDRESS => channel.write_address = value & EXTERNAL_MASK,
            COUNT => channel.count = value % level.largest_count(),
            ADD => channel.add = value & (READ_ADDS | WRITE_ADD),
            ENABLE => {
                channel.is_enabled = value & ENABLED != 0;
                if channel.is_enabled && value & GO != 0 && channel.mode & FACTOR == FACTOR {
                    self.start_dma(level);
                }
            }
            MODE => channel.mode = value & (INDIRECT | READ_UPDATES | WRITE_UPDATES | FACTOR),
            _ => {}
        }
    }

    pub(super) fn trigger_dma(&mut self, source: Source) {
        for level in Level::ALL.into_iter().rev() {
            if self.channel(level).waits_for(source) {
                self.start_dma(level);
            }
        }
    }

    pub(super) fn stop_dma(&mut self) {
        for level in Level::ALL {
            let channel = self.channel(level);
            (channel.progress, channel.starts_again) = (Progress::Idle, false);
            self.chips.scheduler.set(Event::Dma(level), None);
        }
    }

    fn start_dma(&mut self, level: Level) {
        let channel = self.channel(level);
        if channel.progress != Progress::Idle {
            channel.starts_again = true;
            return;
        }
        channel.progress = Progress::Ending;
        let Channel { read_address, write_address, count, mode, .. } = *channel;
        if mode & INDIRECT != 0 {
            return self.follow_table(level, write_address);
        }
        let Some(moved) = self.transfer(level, read_address, write_address, byte_count(count, level.largest_count()))
        else {
            self.channel(level).progress = Progress::Idle;
            return self.raise(Source::DmaIllegal);
        };
        if mode & READ_UPDATES != 0 {
            self.channel(level).read_address = moved.next_source & EXTERNAL_MASK;
        }
        if mode & WRITE_UPDATES != 0 {
            self.channel(level).write_address = moved.next_destination & EXTERNAL_MASK;
        }
        self.chips.scheduler.set(Event::Dma(level), Some(self.now() + moved.cycles + END_DELAY));
    }

    fn follow_table(&mut self, level: Level, mut entry: u32) {
        let (mut cycles, mut has_ended) = (0, false);
        while !has_ended && cycles < LONGEST_BURST {
            let [count, destination, source] =
                [0, 4, 8].map(|offset| self.read_external(entry.wrapping_add(offset), Width::Long));
            let moved = self.transfer(level, source, destination, byte_count(count, LARGEST_COUNT));
            cycles += ENTRY_CYCLES + moved.map_or(0, |moved| moved.cycles);
            (entry, has_ended) = (entry.wrapping_add(ENTRY_SIZE) & EXTERNAL_MASK, source & LAST_ENTRY != 0);
        }
        let channel = self.channel(level);
        channel.progress = if has_ended { Progress::Ending } else { Progress::Following(entry) };
        if channel.mode & WRITE_UPDATES != 0 {
            channel.write_address = entry;
        }
        self.chips.scheduler.set(Event::Dma(level), Some(self.now() + cycles + END_DELAY));
    }

    pub fn continue_dma(&mut self, level: Level) {
        match self.channel(level).progress {
            Progress::Idle => {}
            Progress::Following(entry) => self.follow_table(level, entry),
            Progress::Ending => {
                self.channel(level).progress = Progress::Idle;
                self.raise(level.end());
                if std::mem::take(&mut self.channel(level).starts_again) {
                    self.start_dma(level);
                }
            }
        }
    }

    /// Gives nothing unless the two ends are on different buses of the SCU's.
    fn transfer(&mut self, level: Level, source: u32, destination: u32, length: u32) -> Option<Moved> {
        let (source, destination) = (source & EXTERNAL_MASK, destination & EXTERNAL_MASK);
        let (from, to) = ScuBus::of(source).zip(ScuBus::of(destination)).filter(|(from, to)| from != to)?;
        let add = self.channel(level).add;
        self.disc_words.clear();
        let (bytes, next_source) = if add & READ_ADDS != 0 || from == ScuBus::B {
            (self.read_block(source, length), source + length)
        } else {
            (self.read_longs(source, length, 0), source)
        };
        let next_destination = self.write_spaced(level.name(), source, destination, &bytes, write_step(add));
        let cycles = length.div_ceil(BYTES_PER_CYCLE).into();
        if from == ScuBus::Cpu || to == ScuBus::Cpu {
            self.stall += cycles;
        }
        Some(Moved { next_source, next_destination, cycles })
    }

    /// Writes `step` apart: words on the B-bus, and longs elsewhere. Gives the address that would come next.
    pub(super) fn write_spaced(&mut self, name: &'static str, source: u32, to: u32, bytes: &[u8], step: u32) -> u32 {
        let unit = if ScuBus::of(to) == Some(ScuBus::B) { 2 } else { 4 };
        let (unit, step) = if step == unit { (bytes.len() as u32, bytes.len() as u32) } else { (unit, step) };
        let mut address = to;
        for (part, offset) in bytes.chunks(unit as usize).zip((0..).step_by(unit as usize)) {
            let place = if step < unit { address & !(unit - 1) } else { address };
            self.write_block(place, part);
            self.report_dma(name, source + offset, place, part.len() as u32);
            address = (address + step) & EXTERNAL_MASK;
        }
        address
    }
}
