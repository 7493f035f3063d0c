//! The Saturn's CD block: a computer of its own that runs the drive, sorts sectors into a buffer and reads ISO 9660.
//!
//! The host writes a command to CR1-CR4, waits for CMOK in HIRQ and reads the response from the same addresses. Between
//! commands the block puts a report on the drive there, at each sector. Data goes through one 16-bit port.
//!
//! Time is in ticks of the sound clock, 256 to an audio sample. The block's own program is not run: its commands are
//! carried out here, after Sega's CD Communication Interface manual (ST-38).

mod buffer;
mod command;
mod drive;
mod files;
mod transfer;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;
use undercroft_cpu::Width;
use undercroft_formats::disc::{Disc, RAW_SECTOR_SIZE, RawSector};
use undercroft_machine::{Chip, Snapshot, SnapshotError};

use buffer::Buffer;
use command::Command;
use drive::Drive;
use files::Directory;
use transfer::{SectorLength, Transfer};

pub const TICKS_PER_SECOND: u64 = 11_289_600;
/// From the write to CR4 to CMOK: 40 µs.
const COMMAND_TICKS: u64 = 450;
/// `CDBLOCK`.
const SIGNATURE: [u16; 4] = [0x0043, 0x4442, 0x4C4F, 0x434B];
const MOST_NOTES: usize = 16;
const MOST_AUDIO_SECTORS: usize = 16;

bitflags::bitflags! {
    /// What has happened. The host clears a flag by writing 0 to it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Hirq: u16 {
        /// A response is ready.
        const CMOK = 1;
        /// A data transfer is ready.
        const DRDY = 1 << 1;
        /// A sector has been read.
        const CSCT = 1 << 2;
        /// The buffer is full.
        const BFUL = 1 << 3;
        /// Play has ended.
        const PEND = 1 << 4;
        /// The tray has been opened.
        const DCHG = 1 << 5;
        /// A selector command has ended.
        const ESEL = 1 << 6;
        /// A transfer or deletion of sectors has ended.
        const EHST = 1 << 7;
        /// A copy or move has ended.
        const ECPY = 1 << 8;
        /// A file system command has ended.
        const EFLS = 1 << 9;
        /// Subcode Q is new.
        const SCDQ = 1 << 10;
        /// An MPEG command has ended.
        const MPED = 1 << 11;
    }
}

impl Hirq {
    const ALL_ENDED: Self = Self::ESEL.union(Self::EHST).union(Self::ECPY).union(Self::EFLS).union(Self::MPED);
}

enum Register {
    Data,
    Hirq,
    Mask,
    Cr(usize),
    None,
}

impl Register {
    /// Each fills a long, and they repeat every 64 bytes.
    fn at(offset: u32) -> Self {
        const CONTROL: u32 = 0x8_0000;
        match (offset >> 2 & 15) as usize {
            _ if offset & CONTROL == 0 => Self::Data,
            0 => Self::Data,
            2 => Self::Hirq,
            3 => Self::Mask,
            number @ 6..=9 => Self::Cr(number - 6),
            _ => Self::None,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    hirq: Hirq,
    mask: Hirq,
    interrupt_rose: bool,
    command: [u16; 4],
    command_due: Option<u64>,
    response: [u16; 4],
    /// No command is being written and no response waits to be read, so periodic reports may be made.
    reporting: bool,
    drive: Drive,
    buffer: Buffer,
    transfer: Option<Transfer>,
    get_length: SectorLength,
    put_length: SectorLength,
    /// The results of the last size calculation, in words, and of the last FAD search.
    actual_size: u32,
    found: [u16; 3],
    directory: Option<Directory>,
    /// What authentication found.
    disc_type: u16,
    audio: VecDeque<(u64, Box<ByteArray<RAW_SECTOR_SIZE>>)>,
}

pub struct CdBlock {
    state: State,
    disc: Option<Disc>,
    notes: VecDeque<String>,
}

impl CdBlock {
    /// Just after power-on, with the disc spun up and paused.
    pub fn new(disc: Option<Disc>) -> Self {
        let (hirq, drive) = (Hirq::CMOK | Hirq::DCHG | Hirq::ALL_ENDED, Drive::new(disc.is_some()));
        Self { state: State { hirq, drive, response: SIGNATURE, ..State::default() }, disc, notes: VecDeque::new() }
    }

    /// Opens the tray and, given a disc, closes it on that.
    pub fn insert(&mut self, now: u64, disc: Option<Disc>) {
        self.catch_up(now);
        self.open_tray();
        self.disc = disc;
        if self.disc.is_some() {
            self.close_tray(now);
        }
    }

    /// Swaps the disc with no other effect, before a [`restore`](Self::restore).
    pub fn set_disc(&mut self, disc: Option<Disc>) {
        self.disc = disc;
    }

    pub fn read(&mut self, now: u64, offset: u32, width: Width) -> u32 {
        self.catch_up(now);
        let word = self.read_word(offset);
        match width {
            Width::Byte => word.to_be_bytes()[offset as usize & 1].into(),
            Width::Word => word.into(),
            Width::Long => u32::from(word) << 16 | u32::from(self.read_word(offset)),
        }
    }

    /// If a read there would give a word of the disc's user data, where that is: in bytes from block 0.
    pub fn data_position(&self, offset: u32) -> Option<u64> {
        self.state.transfer.as_ref().filter(|_| matches!(Register::at(offset), Register::Data))?.position()
    }

    pub fn chip(&self) -> Chip {
        let state = &self.state;
        Chip::new("cd")
            .with("hirq", state.hirq)
            .with("mask", state.mask)
            .with("cr", state.response)
            .with("drive", &state.drive)
    }

    fn read_word(&mut self, offset: u32) -> u16 {
        let word = self.peek_word(offset);
        match (Register::at(offset), &mut self.state.transfer) {
            (Register::Data, Some(transfer)) => transfer.pass_word(),
            (Register::Cr(3), _) => {
                self.state.reporting |= self.state.command_due.is_none() && self.state.response != SIGNATURE
            }
            _ => {}
        }
        word
    }

    fn peek_word(&self, offset: u32) -> u16 {
        match Register::at(offset) {
            Register::Data => self.state.transfer.as_ref().and_then(Transfer::word).unwrap_or(u16::MAX),
            Register::Hirq => self.state.hirq.bits(),
            Register::Mask => self.state.mask.bits(),
            Register::Cr(number) => self.state.response[number],
            Register::None => 0,
        }
    }

    pub fn peek(&self, offset: u32) -> u8 {
        self.peek_word(offset).to_be_bytes()[offset as usize & 1]
    }

    pub fn write(&mut self, now: u64, offset: u32, width: Width, value: u32) {
        self.catch_up(now);
        let lane = if offset & 1 == 0 { 8 } else { 0 };
        match width {
            Width::Byte => self.write_word(now, offset, (value as u16) << lane, 0xFF << lane),
            Width::Word => self.write_word(now, offset, value as u16, u16::MAX),
            Width::Long => {
                self.write_word(now, offset, (value >> 16) as u16, u16::MAX);
                self.write_word(now, offset, value as u16, u16::MAX);
            }
        }
    }

    fn write_word(&mut self, now: u64, offset: u32, value: u16, lanes: u16) {
        let merge = |old: u16| old & !lanes | value & lanes;
        let state = &mut self.state;
        match Register::at(offset) {
            Register::Data => state.transfer.iter_mut().for_each(|transfer| transfer.put_word(value)),
            Register::Hirq => state.hirq &= Hirq::from_bits_retain(merge(u16::MAX)),
            Register::Mask => {
                let mask = Hirq::from_bits_truncate(merge(state.mask.bits()));
                state.interrupt_rose |= !state.hirq.intersects(state.mask) && state.hirq.intersects(mask);
                state.mask = mask;
            }
            Register::Cr(number) => {
                state.command[number] = merge(state.command[number]);
                state.reporting = false;
                if number == 3 {
                    state.command_due = Some(now + COMMAND_TICKS);
                }
            }
            Register::None => {}
        }
    }

    /// At a tie the drive goes before the command.
    #[inline]
    pub fn catch_up(&mut self, now: u64) {
        while self.next_step() <= now {
            match self.state.command_due.take_if(|due| *due < self.state.drive.next_step) {
                Some(due) => self.execute(due, Command(self.state.command)),
                None => self.step_drive(),
            }
        }
    }

    #[inline]
    fn next_step(&self) -> u64 {
        self.state.drive.next_step.min(self.state.command_due.unwrap_or(u64::MAX))
    }

    /// When an interrupt or an audio sector may next come. Everything else can wait for an access.
    pub fn next_event(&self) -> Option<u64> {
        let is_ordered = self.state.command_due.is_some() && Command(self.state.command).is_for_drive();
        (!self.state.mask.is_empty() || is_ordered || self.is_bound_for_audio()).then(|| self.next_step())
    }

    /// Whether an unmasked flag has raised the interrupt line since the last call.
    pub fn take_interrupt(&mut self) -> bool {
        std::mem::take(&mut self.state.interrupt_rose)
    }

    /// A sector of music, with the tick at which it starts.
    pub fn take_audio_sector(&mut self) -> Option<(u64, Box<RawSector>)> {
        self.state.audio.pop_front().map(|(start, sector)| (start, Box::new(sector.into_array())))
    }

    /// Something that was asked for and could not be done.
    pub fn take_note(&mut self) -> Option<String> {
        self.notes.pop_front()
    }

    fn note(&mut self, note: String) {
        if self.notes.len() < MOST_NOTES {
            self.notes.push_back(note);
        }
    }

    fn raise(&mut self, flags: Hirq) {
        let State { hirq, mask, interrupt_rose, .. } = &mut self.state;
        *interrupt_rose |= !hirq.intersects(*mask) && flags.intersects(*mask);
        *hirq |= flags;
    }

    /// The disc is not in it.
    pub fn save(&self) -> Snapshot {
        Snapshot::new(&self.state, &())
    }

    pub fn check(&self, snapshot: &Snapshot, now: u64) -> Result<(), SnapshotError> {
        State::open(snapshot, now).map(drop)
    }

    pub fn restore(&mut self, snapshot: &Snapshot, now: u64) -> Result<(), SnapshotError> {
        self.state = State::open(snapshot, now)?;
        Ok(())
    }
}

impl State {
    fn open(snapshot: &Snapshot, now: u64) -> Result<Self, SnapshotError> {
        let (state, ()): (Self, ()) = snapshot.open()?;
        let mut times = state.command_due.into_iter().chain([state.drive.next_step]);
        let is_valid = times.all(|time| time.abs_diff(now) <= TICKS_PER_SECOND)
            && state.drive.is_valid()
            && state.buffer.is_valid()
            && state.transfer.as_ref().is_none_or(Transfer::is_valid)
            && state.directory.as_ref().is_none_or(Directory::is_valid)
            && state.audio.len() <= MOST_AUDIO_SECTORS;
        is_valid.then_some(state).ok_or(SnapshotError::Mismatch("the CD block's state is impossible".into()))
    }
}
