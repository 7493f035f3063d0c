//! The CPU's two DMA channels. Nothing on the Saturn drives their request pins, so they run on auto-request only.
//!
//! A channel moves its data in bursts, for which its CPU stalls, and leaves the CPU half as long again between them.
//! It interrupts a little after the last.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Direction, Width};

use crate::board::Board;
use crate::map::Region;
use crate::turns::Side;

const SAR: u32 = 0x0;
const DAR: u32 = 0x4;
const TCR: u32 = 0x8;
const CHANNEL_SIZE: u32 = 0x10;
const VCRDMA0: u32 = 0x20;
const VCRDMA1: u32 = 0x28;
const DMAOR: u32 = 0x30;

// CHCR.
const DE: u32 = 1;
const TE: u32 = 2;
const IE: u32 = 4;
const AUTO_REQUEST: u32 = 0x200;
// DMAOR.
const DME: u32 = 1;
const NMIF: u32 = 2;
const AE: u32 = 4;
const ROUND_ROBIN: u32 = 8;

const COUNT_MASK: u32 = 0xFF_FFFF;
const LONGEST_BURST: u32 = 1024;
const END_DELAY: u64 = 16;
const NAMES: [[&str; 2]; 2] = [["master DMAC 0", "master DMAC 1"], ["slave DMAC 0", "slave DMAC 1"]];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Channel {
    sar: u32,
    dar: u32,
    tcr: u32,
    chcr: u32,
    vector: u8,
    /// The cycle of its next burst, or once TE is set, of its interrupt.
    due: Option<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Dmac {
    channels: [Channel; 2],
    dmaor: u32,
}

impl Channel {
    /// A transfer of 16 bytes is four longs, and is counted as four.
    fn width(self) -> Width {
        [Width::Byte, Width::Word, Width::Long, Width::Long][(self.chcr >> 10) as usize % 4]
    }

    fn step(self, mode: u32) -> u32 {
        [0, self.width().bytes(), self.width().bytes().wrapping_neg(), 0][mode as usize % 4]
    }

    fn source_step(self) -> u32 {
        let moves_16_bytes = self.chcr >> 10 & 3 == 3;
        if moves_16_bytes { 4 } else { self.step(self.chcr >> 12) }
    }

    fn destination_step(self) -> u32 {
        self.step(self.chcr >> 14)
    }
}

impl Dmac {
    fn is_enabled(&self, channel: &Channel) -> bool {
        self.dmaor & (DME | NMIF | AE) == DME && channel.chcr & (DE | TE) == DE
    }

    pub fn waits_for_request(&self) -> bool {
        self.channels.iter().any(|channel| self.is_enabled(channel) && channel.chcr & AUTO_REQUEST == 0)
    }

    pub fn vector(&self) -> Option<u8> {
        let interrupts = |channel: &&Channel| channel.chcr & (TE | IE) == TE | IE && channel.due.is_none();
        self.channels.iter().find(interrupts).map(|channel| channel.vector)
    }

    pub fn next_event(&self) -> Option<u64> {
        self.channels.iter().filter_map(|channel| channel.due).min()
    }

    pub fn see_nmi(&mut self) {
        self.dmaor |= NMIF;
        self.channels.iter_mut().for_each(|channel| channel.due = None);
    }

    pub fn read(&self, offset: u32) -> u32 {
        let channel = &self.channels[(offset / CHANNEL_SIZE) as usize % 2];
        match (offset & !3, (offset % CHANNEL_SIZE) & !3) {
            (VCRDMA0, _) => self.channels[0].vector.into(),
            (VCRDMA1, _) => self.channels[1].vector.into(),
            (DMAOR, _) => self.dmaor,
            (VCRDMA0.., _) => 0,
            (_, SAR) => channel.sar,
            (_, DAR) => channel.dar,
            (_, TCR) => channel.tcr,
            _ => channel.chcr,
        }
    }

    pub fn write(&mut self, now: u64, offset: u32, value: u32) {
        let channel = &mut self.channels[(offset / CHANNEL_SIZE) as usize % 2];
        match (offset & !3, (offset % CHANNEL_SIZE) & !3) {
            (VCRDMA0, _) => self.channels[0].vector = value as u8,
            (VCRDMA1, _) => self.channels[1].vector = value as u8,
            (DMAOR, _) => self.dmaor = value & (DME | ROUND_ROBIN) | self.dmaor & value & (NMIF | AE),
            (VCRDMA0.., _) => {}
            (_, SAR) => channel.sar = value,
            (_, DAR) => channel.dar = value,
            (_, TCR) => channel.tcr = value & COUNT_MASK,
            _ => channel.chcr = value & 0xFFFF & (channel.chcr | !TE),
        }
        self.channels = self.channels.map(|channel| {
            if self.is_enabled(&channel) && channel.chcr & AUTO_REQUEST != 0 {
                Channel { due: channel.due.or(Some(now)), ..channel }
            } else {
                Channel { due: channel.due.filter(|_| channel.chcr & TE != 0), ..channel }
            }
        });
    }
}

impl Board {
    pub(super) fn run_dmac(&mut self) {
        let (side, now) = (self.chips.turns.running, self.clock.now);
        for index in 0..2 {
            let mut channel = self.on_chip().dmac.channels[index];
            if channel.due.is_none_or(|due| due > now) {
                continue;
            }
            if channel.chcr & TE != 0 {
                channel.due = None;
            } else {
                self.run_burst(&mut channel, side, index);
                let gap = if channel.chcr & TE != 0 { END_DELAY } else { self.stall / 2 };
                channel.due = Some(now + self.stall + gap);
            }
            self.on_chip().dmac.channels[index] = channel;
        }
    }

    fn run_burst(&mut self, channel: &mut Channel, side: Side, index: usize) {
        self.fire_events();
        let (width, left) = (channel.width(), (channel.tcr.wrapping_sub(1) & COUNT_MASK) + 1);
        let (count, source_step, step) = (left.min(LONGEST_BURST), channel.source_step(), channel.destination_step());
        let wait = Region::of(channel.sar).wait(Direction::Read, width) / 4
            + Region::of(channel.dar).wait(Direction::Write, width);
        self.stall += u64::from(count) * u64::from(wait + 1);
        let name = NAMES[side as usize][index];
        let is_block = (source_step == step || Region::of(channel.sar) == Region::Cd) && step == width.bytes();
        let (source, destination) = (channel.sar, channel.dar);
        self.disc_words.clear();
        for _ in 0..count {
            let value = self.read_external(channel.sar, width);
            self.write_external(channel.dar, width, value);
            if !is_block {
                self.report_dma(name, channel.sar, channel.dar, width.bytes());
            }
            (channel.sar, channel.dar) = (channel.sar.wrapping_add(source_step), channel.dar.wrapping_add(step));
        }
        if is_block {
            self.report_dma(name, source, destination, count * step);
        }
        channel.tcr = left - count;
        if channel.tcr == 0 {
            channel.chcr |= TE;
        }
    }
}
