//! The WD1772 floppy disk controller, after its data sheet's flow charts.
//!
//! A command first starts the motor and waits six turns for it, unless it is running. Type I commands step the head.
//! Type II commands read ID fields as they pass until one matches, and then move that sector's data. Type III commands
//! take the next ID field or a whole track. Everything that can time out counts index pulses, so with no disk the
//! controller waits for ever, as the chip does.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use undercroft_formats::atari_disk::{
    ID_FIELD_BYTES, ID_TO_DATA_BYTES, Sector, SectorId, TRACK_BYTES, Track, TrackWriter,
};

use super::dma::{Dma, FIFO_SIZE, Ram};
use super::drives::{Drives, TURN_CYCLES};
use crate::CYCLES_PER_SECOND;

const MILLISECOND: u64 = CYCLES_PER_SECOND / 1000;
const BYTE_CYCLES: u64 = TURN_CYCLES / TRACK_BYTES as u64;
/// Even a command that has nothing to do takes this long (measured on an STF for Hatari's `fdc.c`).
const TYPE_I_CYCLES: u64 = 720;
const DECODING_CYCLES: u64 = 8;
const STEP_MILLISECONDS: [u64; 4] = [6, 12, 2, 3];
const SETTLING_CYCLES: u64 = 15 * MILLISECOND;
/// The sync bytes and mark, which must pass whole for an ID field to be seen.
const MARK_BYTES: u64 = 4;
const CRC_BYTES: u64 = 2;

// In index pulses.
const SPIN_UP_TURNS: u8 = 6;
const SEARCH_TURNS: u8 = 5;
const MOTOR_OFF_TURNS: u8 = 9;

// A command's flags.
const NO_SPIN_UP: u8 = 0x08;
/// In type I, verify the track; in types II and III, let the head settle.
const VERIFY_OR_SETTLE: u8 = 0x04;
/// In a step command, update the track register; in type II, go on to the next sector.
const UPDATE_OR_MULTIPLE: u8 = 0x10;
const WRITE_DELETED: u8 = 0x01;
const INTERRUPT_AT_INDEX: u8 = 0x04;
const INTERRUPT_NOW: u8 = 0x08;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Register {
    /// Status, when read.
    Command,
    Track,
    Sector,
    Data,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    struct Status: u8 {
        const BUSY = 0x01;
        /// After a type I command.
        const INDEX = 0x02;
        /// After a type I command.
        const TRACK_0 = 0x04;
        const CRC_ERROR = 0x08;
        const NOT_FOUND = 0x10;
        /// After a type I command.
        const SPUN_UP = 0x20;
        /// After a read.
        const DELETED = 0x20;
        const WRITE_PROTECT = 0x40;
        const MOTOR_ON = 0x80;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Command {
    Restore,
    Seek,
    /// Inwards, outwards, or the same way as last time.
    Step(Option<bool>),
    ReadSector,
    WriteSector,
    ReadAddress,
    ForceInterrupt,
    ReadTrack,
    WriteTrack,
}

impl Command {
    fn decode(byte: u8) -> Self {
        match byte >> 4 {
            0x0 => Self::Restore,
            0x1 => Self::Seek,
            0x2 | 0x3 => Self::Step(None),
            0x4 | 0x5 => Self::Step(Some(true)),
            0x6 | 0x7 => Self::Step(Some(false)),
            0x8 | 0x9 => Self::ReadSector,
            0xA | 0xB => Self::WriteSector,
            0xC => Self::ReadAddress,
            0xD => Self::ForceInterrupt,
            0xE => Self::ReadTrack,
            _ => Self::WriteTrack,
        }
    }

    fn is_type_i(self) -> bool {
        matches!(self, Self::Restore | Self::Seek | Self::Step(_))
    }
}

/// What the controller is waiting for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Idle,
    SpinningUp,
    Decoding,
    Seeking,
    /// The one step of a step command.
    Stepping,
    Settling,
    /// The end of the ID field of the track's sector with this index.
    Searching(usize),
    AwaitingIndex,
    /// The next FIFO's worth of `data`, all of which passes in `cycles` from `start`.
    Reading {
        #[serde(with = "serde_bytes")]
        data: Vec<u8>,
        done: usize,
        start: u64,
        cycles: u32,
        outcome: Status,
    },
    Writing {
        index: usize,
        id: SectorId,
        #[serde(with = "serde_bytes")]
        data: Vec<u8>,
    },
    Formatting(TrackWriter),
    /// The end of a data field's CRC.
    Checking(Status),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controller {
    command: u8,
    track: u8,
    sector: u8,
    data: u8,
    status: Status,
    /// The status register has its meanings for types II and III.
    reports_transfer: bool,
    steps_inwards: bool,
    interrupt: bool,
    /// The conditions of the last Force Interrupt.
    forced: u8,
    phase: Phase,
    timer: Option<u64>,
    /// Index pulses in this phase.
    turns: u8,
}

impl Controller {
    pub fn is_valid(&self, now: u64) -> bool {
        match &self.phase {
            Phase::Reading { data, done, start, .. } => *done < data.len() && start.abs_diff(now) < CYCLES_PER_SECOND,
            _ => true,
        }
    }

    pub fn is_interrupting(&self) -> bool {
        self.interrupt || self.forced & INTERRUPT_NOW != 0
    }

    pub fn motor_is_on(&self) -> bool {
        self.status.contains(Status::MOTOR_ON)
    }

    pub fn timer(&self) -> Option<u64> {
        self.timer
    }

    /// For firmware that has made a transfer itself: is busy for the steps to that cylinder and `cycles` more, after any
    /// such transfers before it. A program's own command is broken off, as TOS would end by doing.
    pub fn note_transfer(&mut self, cylinder: u8, steps: u8, cycles: u64, now: u64) {
        const READ_SECTOR: u8 = 0x80;
        const TOS_STEP_RATE: usize = 3;
        let start = self.timer.filter(|_| matches!(self.phase, Phase::Checking(_))).unwrap_or(now);
        let seeking = u64::from(steps) * STEP_MILLISECONDS[TOS_STEP_RATE] * MILLISECOND;
        self.accept(READ_SECTOR, now);
        self.track = cylinder;
        self.wait(Phase::Checking(Status::empty()), start.saturating_add(seeking + cycles));
    }

    pub fn read(&mut self, register: Register, drives: &Drives, now: u64) -> u8 {
        match register {
            Register::Command => {
                self.interrupt = false;
                let mut status = self.status;
                if !self.reports_transfer {
                    status.set(Status::INDEX, self.motor_is_on() && drives.is_at_index(now));
                    status.set(Status::TRACK_0, drives.is_at_track_0());
                    status.set(Status::WRITE_PROTECT, drives.senses_protection(now));
                }
                status.bits()
            }
            Register::Track => self.track,
            Register::Sector => self.sector,
            Register::Data => self.data,
        }
    }

    pub fn write(&mut self, register: Register, value: u8, now: u64) {
        match register {
            Register::Command if Command::decode(value) == Command::ForceInterrupt => self.force_interrupt(value),
            // Until the chip has set about one command, another can take its place.
            Register::Command if matches!(self.phase, Phase::Idle | Phase::SpinningUp | Phase::Decoding) => {
                self.accept(value, now);
            }
            Register::Command => {}
            Register::Track => self.track = value,
            Register::Sector => self.sector = value,
            Register::Data => self.data = value,
        }
    }

    fn force_interrupt(&mut self, conditions: u8) {
        if self.phase == Phase::Idle {
            (self.status, self.reports_transfer) = (Status::MOTOR_ON, false);
        }
        self.finish(Status::empty());
        (self.interrupt, self.forced) = (false, conditions & (INTERRUPT_NOW | INTERRUPT_AT_INDEX));
    }

    fn accept(&mut self, command: u8, now: u64) {
        let must_spin_up = command & NO_SPIN_UP == 0 && (!self.motor_is_on() || self.phase == Phase::SpinningUp);
        (self.command, self.status, self.interrupt) = (command, Status::MOTOR_ON | Status::BUSY, false);
        (self.reports_transfer, self.forced) = (!self.command().is_type_i(), self.forced & INTERRUPT_NOW);
        if must_spin_up { self.await_turns(Phase::SpinningUp) } else { self.decode(now) }
    }

    fn command(&self) -> Command {
        Command::decode(self.command)
    }

    fn flag(&self, flag: u8) -> bool {
        self.command & flag != 0
    }

    fn wait(&mut self, phase: Phase, until: u64) {
        (self.phase, self.timer) = (phase, Some(until));
    }

    fn await_turns(&mut self, phase: Phase) {
        (self.phase, self.timer, self.turns) = (phase, None, 0);
    }

    fn decode(&mut self, now: u64) {
        self.wait(Phase::Decoding, now + if self.command().is_type_i() { TYPE_I_CYCLES } else { DECODING_CYCLES });
    }

    fn finish(&mut self, outcome: Status) {
        (self.status, self.interrupt) = ((self.status | outcome) - Status::BUSY, true);
        self.await_turns(Phase::Idle);
    }

    pub fn index_pulse(&mut self, drives: &mut Drives, now: u64) {
        self.interrupt |= self.forced & INTERRUPT_AT_INDEX != 0;
        self.turns = self.turns.saturating_add(1);
        match self.phase {
            Phase::Idle if self.turns >= MOTOR_OFF_TURNS => {
                self.status -=
                    if self.reports_transfer { Status::MOTOR_ON } else { Status::MOTOR_ON | Status::SPUN_UP };
            }
            Phase::SpinningUp if self.turns >= SPIN_UP_TURNS => self.decode(now),
            Phase::Searching(_) if self.turns >= SEARCH_TURNS => self.finish(Status::NOT_FOUND),
            Phase::AwaitingIndex if self.command() == Command::WriteTrack => {
                self.wait(Phase::Formatting(TrackWriter::default()), now);
            }
            Phase::AwaitingIndex => {
                let data = match drives.track_under_head().cloned() {
                    Some(track) => track.bytes(|sector| drives.read_data(sector)),
                    None => (0..TRACK_BYTES).map(|_| drives.random_byte()).collect(),
                };
                self.read_on(data, 0, now, TURN_CYCLES as u32, Status::empty());
            }
            _ => {}
        }
    }

    pub fn track_changed(&mut self, drives: &Drives, now: u64) {
        if matches!(self.phase, Phase::Searching(_)) {
            self.await_id(drives, now);
        }
    }

    pub fn wake(&mut self, drives: &mut Drives, dma: &mut Dma, ram: &mut impl Ram, now: u64) {
        self.timer = None;
        match std::mem::take(&mut self.phase) {
            Phase::Decoding => self.start(drives, now),
            Phase::Seeking => self.seek(drives, now),
            Phase::Stepping => self.arrive(now),
            Phase::Settling => self.use_head(drives, now),
            Phase::Searching(index) => match drives.track_under_head().and_then(|track| track.sectors.get(index)) {
                Some(sector) if self.command() == Command::ReadAddress => {
                    dma.push(&sector.id_field(), source(drives, sector.id.sector, 0), ram);
                    self.sector = sector.id.track;
                    self.finish(if sector.id_is_sound() { Status::empty() } else { Status::CRC_ERROR });
                }
                Some(sector) if self.matches(sector.id) => self.found(index, &sector.clone(), drives, now),
                _ => self.await_id(drives, now),
            },
            Phase::Reading { data, done, start, cycles, outcome } => {
                let end = data.len().min(done + FIFO_SIZE);
                dma.push(&data[done..end], source(drives, self.sector, done), ram);
                self.data = data[end - 1];
                self.read_on(data, end, start, cycles, outcome);
            }
            Phase::Writing { index, id, mut data } if data.len() < id.data_size() => {
                data.extend((0..FIFO_SIZE).map(|_| dma.pull(ram)));
                self.wait(Phase::Writing { index, id, data }, now + FIFO_SIZE as u64 * BYTE_CYCLES);
            }
            Phase::Writing { index, id, data } => {
                let still_there = |track: &&Track| track.sectors.get(index).is_some_and(|sector| sector.id == id);
                let mut track = drives.track_under_head().filter(still_there).cloned();
                if let Some(track) = &mut track {
                    track.write_sector(index, data, self.flag(WRITE_DELETED));
                }
                let outcome = track.map_or(Status::NOT_FOUND, |track| record(drives, track));
                self.wait(Phase::Checking(outcome), now + CRC_BYTES * BYTE_CYCLES);
            }
            Phase::Formatting(mut writer) if writer.written() < TRACK_BYTES.into() => {
                let before = writer.written();
                while writer.written() < (before + FIFO_SIZE).min(TRACK_BYTES.into()) {
                    writer.push(dma.pull(ram));
                }
                let cycles = (writer.written() - before) as u64 * BYTE_CYCLES;
                self.wait(Phase::Formatting(writer), now + cycles);
            }
            Phase::Formatting(writer) => self.finish(record(drives, writer.finish())),
            Phase::Checking(outcome) => self.end_field(outcome, drives, now),
            phase @ (Phase::Idle | Phase::SpinningUp | Phase::AwaitingIndex) => self.phase = phase,
        }
    }

    fn start(&mut self, drives: &mut Drives, now: u64) {
        self.status.set(Status::SPUN_UP, self.command().is_type_i());
        match self.command() {
            Command::Restore => {
                (self.track, self.data) = (0xFF, 0);
                self.seek(drives, now);
            }
            Command::Seek => self.seek(drives, now),
            Command::Step(direction) => {
                self.steps_inwards = direction.unwrap_or(self.steps_inwards);
                self.step(Phase::Stepping, self.flag(UPDATE_OR_MULTIPLE), drives, now);
            }
            _ if self.flag(VERIFY_OR_SETTLE) => self.wait(Phase::Settling, now + SETTLING_CYCLES),
            _ => self.use_head(drives, now),
        }
    }

    fn seek(&mut self, drives: &mut Drives, now: u64) {
        if self.track != self.data {
            self.steps_inwards = self.data > self.track;
            self.step(Phase::Seeking, true, drives, now);
        } else if self.command() == Command::Restore && !drives.is_at_track_0() {
            self.finish(Status::NOT_FOUND);
        } else {
            self.arrive(now);
        }
    }

    fn step(&mut self, next: Phase, updates_track: bool, drives: &mut Drives, now: u64) {
        if !self.steps_inwards && drives.is_at_track_0() {
            self.track = 0;
            return self.arrive(now);
        }
        if updates_track {
            self.track = self.track.wrapping_add_signed(if self.steps_inwards { 1 } else { -1 });
        }
        drives.step(self.steps_inwards);
        self.wait(next, now + STEP_MILLISECONDS[usize::from(self.command & 3)] * MILLISECOND);
    }

    fn arrive(&mut self, now: u64) {
        if self.flag(VERIFY_OR_SETTLE) {
            self.wait(Phase::Settling, now + SETTLING_CYCLES)
        } else {
            self.finish(Status::empty())
        }
    }

    fn use_head(&mut self, drives: &Drives, now: u64) {
        match self.command() {
            Command::WriteSector | Command::WriteTrack if drives.refuses_writes() => self.finish(Status::WRITE_PROTECT),
            Command::ReadTrack | Command::WriteTrack => self.await_turns(Phase::AwaitingIndex),
            _ => {
                self.turns = 0;
                self.await_id(drives, now);
            }
        }
    }

    fn await_id(&mut self, drives: &Drives, now: u64) {
        let next = drives.track_under_head().and_then(|track| {
            let wait = |sector: &Sector| {
                let mark = u64::from(sector.position) * TURN_CYCLES / u64::from(track.length.max(1));
                (mark + 2 * TURN_CYCLES - MARK_BYTES * BYTE_CYCLES - now % TURN_CYCLES) % TURN_CYCLES
            };
            track.sectors.iter().map(wait).zip(0..).min()
        });
        self.phase = Phase::Searching(next.map_or(0, |(_, index)| index));
        self.timer = next.map(|(wait, _)| now + wait + (MARK_BYTES + u64::from(ID_FIELD_BYTES)) * BYTE_CYCLES);
    }

    /// The side is not compared.
    fn matches(&self, id: SectorId) -> bool {
        id.track == self.track && (self.command().is_type_i() || id.sector == self.sector)
    }

    fn found(&mut self, index: usize, sector: &Sector, drives: &mut Drives, now: u64) {
        self.status.set(Status::CRC_ERROR, !sector.id_is_sound());
        let start = now + u64::from(ID_TO_DATA_BYTES) * BYTE_CYCLES;
        match self.command() {
            _ if !sector.id_is_sound() => self.await_id(drives, now),
            Command::WriteSector => self.wait(Phase::Writing { index, id: sector.id, data: Vec::new() }, start),
            Command::ReadSector => {
                let Some(data) = drives.read_data(sector) else { return self.await_id(drives, now) };
                let length = drives.track_under_head().map_or(TRACK_BYTES, |track| track.length.max(TRACK_BYTES));
                let usual = data.len() as u64 * TURN_CYCLES / u64::from(length);
                let cycles = sector.read_time.map_or(usual, |time| u64::from(time) * MILLISECOND / 1000);
                let mut outcome = Status::empty();
                outcome.set(Status::CRC_ERROR, sector.crc_error);
                outcome.set(Status::DELETED, sector.deleted);
                self.read_on(data, 0, start, cycles as u32, outcome);
            }
            _ => self.finish(Status::empty()),
        }
    }

    /// Waits for the next FIFO's worth of data, or after the last for the CRC.
    fn read_on(&mut self, data: Vec<u8>, done: usize, start: u64, cycles: u32, outcome: Status) {
        if done < data.len() {
            let due = start + u64::from(cycles) * data.len().min(done + FIFO_SIZE) as u64 / data.len() as u64;
            self.wait(Phase::Reading { data, done, start, cycles, outcome }, due);
        } else {
            self.wait(Phase::Checking(outcome), start + u64::from(cycles) + CRC_BYTES * BYTE_CYCLES);
        }
    }

    fn end_field(&mut self, outcome: Status, drives: &Drives, now: u64) {
        let is_multiple =
            matches!(self.command(), Command::ReadSector | Command::WriteSector) && self.flag(UPDATE_OR_MULTIPLE);
        if is_multiple && (outcome - Status::DELETED).is_empty() {
            (self.sector, self.status) = (self.sector.wrapping_add(1), self.status | outcome);
            self.use_head(drives, now);
        } else {
            self.finish(outcome);
        }
    }
}

/// Replaces the track under the head.
fn record(drives: &mut Drives, track: Track) -> Status {
    match drives.head().map(|(drive, place)| drives.write_track(drive, place, track)) {
        Some(Ok(())) => Status::empty(),
        _ => Status::WRITE_PROTECT,
    }
}

fn source(drives: &Drives, sector: u8, offset: usize) -> u64 {
    let (drive, place) = drives.head().unwrap_or_default();
    drives.source(drive, place, sector) + offset as u64
}
