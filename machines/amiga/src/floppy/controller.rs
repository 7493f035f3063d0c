//! Paula's disk controller. It knows nothing of sectors: it shifts cells in, compares the last sixteen with DSKSYNC, and
//! moves words between the head and memory.
//!
//! It runs once a line, and when one of its registers or a drive is touched.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Event, EventKind, Maker, Memory};
use undercroft_formats::amiga_disk::{TRACK_CELLS, Track};

use super::Drives;
use super::drives::Place;
use crate::interrupts::{Interrupts, Source};
use crate::map::ChipView;
use crate::registers::flag;

const CHANNEL: &str = "floppy";

// DSKLEN.
const DMAEN: u16 = 1 << 15;
const WRITE: u16 = 1 << 14;

// DSKBYTR.
const DSKBYT: u16 = 1 << 15;
const DMAON: u16 = 1 << 14;
const DISKWRITE: u16 = 1 << 13;
const WORDEQUAL: u16 = 1 << 12;

const WORD_CELLS: u8 = 16;
/// A track whose length is off by more than this is not written over in place: the drive lays cells at its own rate.
const LENGTH_TOLERANCE: usize = TRACK_CELLS / 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Transfer {
    #[default]
    None,
    AwaitingSync,
    Reading,
    Writing,
}

/// What the controller is wired to.
pub struct Wires<'a> {
    pub drives: &'a mut Drives,
    pub interrupts: &'a mut Interrupts,
    pub memory: &'a mut Memory,
    pub ram_mask: u32,
    /// The slots that a turn of the disk takes.
    pub turn: u64,
    pub has_dma: bool,
    /// ADKCON's WORDSYNC.
    pub aligns_words: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Controller {
    pub pointer: u32,
    pub sync: u16,
    /// DSKLEN, as last written.
    length: u16,
    words_left: u16,
    transfer: Transfer,
    shifter: u16,
    /// How many cells of the present word have been shifted.
    cells: u8,
    /// DSKBYTR's byte, and whether it is new.
    byte: u16,
    /// The generator behind weak cells.
    seed: u64,
    time: u64,
}

impl Controller {
    pub fn reset(&mut self) {
        (self.length, self.transfer) = (0, Transfer::None);
    }

    pub fn is_valid(&self, line_start: u64, time: u64) -> bool {
        (line_start..=time).contains(&self.time) && self.cells < WORD_CELLS
    }

    #[inline]
    pub fn is_transferring(&self) -> bool {
        self.transfer != Transfer::None
    }

    /// Whether it takes its slots.
    pub fn is_moving_words(&self) -> bool {
        matches!(self.transfer, Transfer::Reading | Transfer::Writing)
    }

    /// DSKBYTR.
    pub fn status(&self, has_dma: bool) -> u16 {
        self.byte
            | flag(has_dma && self.is_transferring(), DMAON)
            | flag(self.length & WRITE != 0, DISKWRITE)
            | flag(self.shifter == self.sync, WORDEQUAL)
    }

    pub fn take_byte(&mut self) {
        self.byte &= !DSKBYT;
    }

    /// A transfer starts only on the second of two writes that enable it. Says whether this one does.
    pub fn write_length(&mut self, value: u16, wires: &mut Wires) -> bool {
        let starts = std::mem::replace(&mut self.length, value) & value & DMAEN != 0;
        self.words_left = value & !(DMAEN | WRITE);
        if !starts {
            self.transfer = Transfer::None;
        } else if !self.is_transferring() {
            self.transfer = match value & WRITE {
                0 if wires.aligns_words => Transfer::AwaitingSync,
                0 => Transfer::Reading,
                _ => Transfer::Writing,
            };
            self.cells = 0;
            if let Some(Place { disk, track }) = wires.drives.passing().filter(|_| value & WRITE == 0) {
                let (address, length) = (self.pointer & wires.ram_mask, 2 * self.words_left);
                let fields = [
                    ("disk", disk as u64),
                    ("track", track as u64),
                    ("address", address.into()),
                    ("length", length.into()),
                ];
                wires.memory.announce(|| Event::new(EventKind::DiskRead, CHANNEL, fields));
            }
            self.finish_if_done(wires);
        }
        starts
    }

    fn finish_if_done(&mut self, wires: &mut Wires) {
        if self.words_left == 0 && self.is_moving_words() {
            (self.transfer, self.length) = (Transfer::None, self.length & !DMAEN);
            wires.interrupts.raise(Source::DSKBLK, self.time);
        }
    }

    /// SplitMix64.
    fn noise(&mut self) -> u16 {
        self.seed = self.seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.seed ^ self.seed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 48) as u16
    }

    /// Lets time pass in which no track passes the head and nothing is transferred.
    #[inline]
    pub fn idle_until(&mut self, time: u64) {
        self.time = time;
    }

    /// Takes the cells that have passed the head by `time`, which is less than a turn on.
    pub fn run(&mut self, time: u64, wires: &mut Wires) {
        let (from, place) = (std::mem::replace(&mut self.time, time), wires.drives.passing());
        let track = place.and_then(|place| wires.drives.track(place.disk, place.track));
        if self.transfer == Transfer::Writing {
            let fits = |track: &&Track| track.cell_count().abs_diff(TRACK_CELLS) <= LENGTH_TOLERANCE;
            let mut track = track.filter(fits).cloned().unwrap_or_else(|| Track::erased(TRACK_CELLS));
            let (first, count) = passed(Some(&track), from, time, wires.turn);
            if wires.has_dma {
                self.write(&mut track, first, count, wires);
                if let Some(place) = place {
                    wires.drives.write_track(place.disk, place.track, track);
                }
            }
            return;
        }
        let (track, (first, count)) = (track.cloned(), passed(track, from, time, wires.turn));
        for cell in (first..first + count).step_by(WORD_CELLS.into()) {
            // An unformatted disk gives noise, and no disk gives nothing.
            let blank = (0, if place.is_some() { !0 } else { 0 });
            let (word, weak) = track.as_ref().map_or(blank, |track| (track.word(cell), track.weak_word(cell)));
            let word = if weak == 0 { word } else { word ^ weak & self.noise() };
            for offset in 0..(first + count - cell).min(WORD_CELLS.into()) {
                if self.shift_in(word << offset >> 15, wires) {
                    let ring = track.as_ref().map_or(TRACK_CELLS, |track| track.cell_count());
                    self.store(place, (cell + offset + 15 * (ring - 1)) % ring, wires);
                }
            }
        }
    }

    /// Says whether a word is ready for memory.
    #[inline]
    fn shift_in(&mut self, bit: u16, wires: &mut Wires) -> bool {
        (self.shifter, self.cells) = (self.shifter << 1 | bit, (self.cells + 1) % WORD_CELLS);
        if self.cells.is_multiple_of(8) {
            self.byte = DSKBYT | self.shifter & 0xFF;
        }
        let is_ready = self.cells == 0 && self.transfer == Transfer::Reading && wires.has_dma;
        if self.shifter == self.sync {
            wires.interrupts.raise(Source::DSKSYN, self.time);
            if wires.aligns_words {
                self.cells = 0;
            }
            if self.transfer == Transfer::AwaitingSync && wires.has_dma {
                (self.transfer, self.cells) = (Transfer::Reading, 0);
                self.finish_if_done(wires);
            }
        }
        is_ready
    }

    /// An observer is told the disk, the track and the word's first cell, at bits 48, 32 and 0 of the source.
    fn store(&mut self, place: Option<Place>, cell: usize, wires: &mut Wires) {
        let source =
            place.map_or(u64::MAX, |place| (place.disk as u64) << 48 | (place.track as u64) << 32 | cell as u64);
        let address = self.pointer & wires.ram_mask;
        wires.memory.write_for(|| Maker::Dma { channel: CHANNEL, source }, address, &self.shifter.to_be_bytes());
        (self.pointer, self.words_left) = (self.pointer.wrapping_add(2), self.words_left.saturating_sub(1));
        self.finish_if_done(wires);
    }

    fn write(&mut self, track: &mut Track, first: usize, count: usize, wires: &mut Wires) {
        for cell in first..first + count {
            if self.cells == 0 {
                self.finish_if_done(wires);
                if !self.is_transferring() {
                    return;
                }
                let address = self.pointer & wires.ram_mask;
                wires.memory.report_read(|| Maker::Dma { channel: CHANNEL, source: address.into() }, address, 2);
                self.shifter = ChipView::new(wires.memory, wires.ram_mask).word(address);
                (self.pointer, self.words_left) = (self.pointer.wrapping_add(2), self.words_left - 1);
            }
            track.set_cell(cell, self.shifter << self.cells >> 15 != 0);
            self.cells = (self.cells + 1) % WORD_CELLS;
        }
    }
}

/// The first of the cells that pass between two times, and their number. With no track the controller keeps its own pace.
fn passed(track: Option<&Track>, from: u64, to: u64, turn: u64) -> (usize, usize) {
    let steady = |time: u64| (time % turn * TRACK_CELLS as u64 / turn) as usize;
    let [first, last] = [from, to].map(|time| track.map_or_else(|| steady(time), |track| track.cell_at(time, turn)));
    let ring = track.map_or(TRACK_CELLS, Track::cell_count);
    (first, (last + ring - first) % ring)
}
