//! The data port. A command opens a transfer and raises DRDY; the host moves as many words as it likes, then ends it.

use serde::{Deserialize, Serialize};
use undercroft_formats::disc::{DATA_SECTOR_SIZE, RAW_SECTOR_SIZE, RawSector, user_data};

use crate::buffer::{CAPACITY, Sector};
use crate::command::{Command, Outcome, Refusal, Response, long_words};
use crate::{CdBlock, Hirq};

/// The word count when there was no transfer.
const NO_TRANSFER: u32 = 0xFF_FFFF;

/// How much of each sector is moved.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum SectorLength {
    #[default]
    UserData,
    FromSubheader,
    FromHeader,
    Whole,
}

impl SectorLength {
    /// `None` leaves it as it is.
    fn decode(code: u8) -> Result<Option<Self>, Refusal> {
        let length = [Self::UserData, Self::FromSubheader, Self::FromHeader, Self::Whole].get(usize::from(code));
        if length.is_some() || code == 0xFF { Ok(length.copied()) } else { Err(Refusal::Reject) }
    }

    /// Where the host's bytes lie in a sector. Its user data is placed as in mode 2.
    fn place(self) -> std::ops::Range<usize> {
        match self {
            Self::UserData => 24..24 + DATA_SECTOR_SIZE,
            Self::FromSubheader => 16..RAW_SECTOR_SIZE,
            Self::FromHeader => 12..RAW_SECTOR_SIZE,
            Self::Whole => 0..RAW_SECTOR_SIZE,
        }
    }

    pub fn part(self, sector: &RawSector) -> &[u8] {
        if let Self::UserData = self { user_data(sector) } else { &sector[self.place()] }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Purpose {
    Information,
    Get,
    Put { filter: u8, length: SectorLength },
}

#[derive(Serialize, Deserialize)]
pub struct Transfer {
    purpose: Purpose,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    words_moved: u32,
    /// Where on the disc each sector was, when it is their user data that is moved.
    #[serde(default)]
    fads: Vec<u32>,
}

impl Transfer {
    pub fn is_valid(&self) -> bool {
        self.bytes.len() <= CAPACITY * RAW_SECTOR_SIZE
    }

    /// The next word for the host.
    pub fn word(&self) -> Option<u16> {
        let pair = self.bytes.as_chunks().0.get(self.words_moved as usize)?;
        (!matches!(self.purpose, Purpose::Put { .. })).then(|| u16::from_be_bytes(*pair))
    }

    /// Where the next word is in the disc's user data, counted in bytes from block 0.
    pub fn position(&self) -> Option<u64> {
        /// The frame address of block 0.
        const FIRST_FAD: u32 = 150;
        let (sector, offset) =
            (2 * self.words_moved as usize / DATA_SECTOR_SIZE, 2 * self.words_moved as usize % DATA_SECTOR_SIZE);
        Some(u64::from(self.fads.get(sector)?.checked_sub(FIRST_FAD)?) * DATA_SECTOR_SIZE as u64 + offset as u64)
    }

    pub fn pass_word(&mut self) {
        self.words_moved += u32::from(self.word().is_some());
    }

    pub fn put_word(&mut self, word: u16) {
        let pair = self.bytes.as_chunks_mut().0.get_mut(self.words_moved as usize);
        if let (Purpose::Put { .. }, Some(pair)) = (self.purpose, pair) {
            *pair = word.to_be_bytes();
            self.words_moved += 1;
        }
    }
}

impl CdBlock {
    fn open_transfer(&mut self, purpose: Purpose, bytes: Vec<u8>) -> Outcome {
        if self.state.transfer.is_some() {
            return Err(Refusal::Wait);
        }
        self.state.transfer = Some(Transfer { purpose, bytes, words_moved: 0, fads: Vec::new() });
        self.raise(Hirq::DRDY);
        Ok(Response::Report)
    }

    /// Opens a transfer of something other than sectors.
    pub(crate) fn offer(&mut self, bytes: Vec<u8>) -> Outcome {
        let words = (bytes.len() / 2) as u16;
        self.open_transfer(Purpose::Information, bytes).map(|_| Response::Words([0, words, 0, 0]))
    }

    pub(crate) fn set_sector_length(&mut self, command: Command) -> Outcome {
        let (get, put) = (SectorLength::decode(command.low(0))?, SectorLength::decode(command.high(1))?);
        self.state.get_length = get.unwrap_or(self.state.get_length);
        self.state.put_length = put.unwrap_or(self.state.put_length);
        self.raise(Hirq::ESEL);
        Ok(Response::Report)
    }

    /// Sectors to be deleted leave their partition at once, read or not, and their room is free when the transfer ends.
    pub(crate) fn get_sectors(&mut self, command: Command, then_delete: bool) -> Outcome {
        let (partition, span) = self.state.buffer.span(command)?;
        let sectors = self.state.buffer.partitions[partition][span.clone()].iter();
        let parts: Vec<_> = sectors.map(|sector| self.state.get_length.part(&sector.bytes)).collect();
        let response = self.open_transfer(Purpose::Get, parts.concat())?;
        if let (Some(transfer), SectorLength::UserData) = (&mut self.state.transfer, self.state.get_length) {
            transfer.fads =
                self.state.buffer.partitions[partition][span.clone()].iter().map(|sector| sector.fad).collect();
            transfer.fads.retain(|_| transfer.bytes.len() == span.len() * DATA_SECTOR_SIZE);
        }
        if then_delete {
            self.state.buffer.reserved = self.state.buffer.partitions[partition].drain(span).count();
        }
        Ok(response)
    }

    pub(crate) fn put_sectors(&mut self, command: Command) -> Outcome {
        let (filter, length, count) = (command.selector()? as u8, self.state.put_length, usize::from(command.0[3]));
        if !(1..=self.state.buffer.free()).contains(&count) {
            return Err(Refusal::Wait);
        }
        let response = self.open_transfer(Purpose::Put { filter, length }, vec![0; count * length.place().len()])?;
        self.state.buffer.reserved = count;
        self.state.buffer.free_input(filter);
        Ok(response)
    }

    pub(crate) fn end_transfer(&mut self) -> Outcome {
        let transfer = self.state.transfer.take();
        let [cr1, cr2] = long_words(0, transfer.as_ref().map_or(NO_TRANSFER, |transfer| transfer.words_moved));
        let reserved = std::mem::take(&mut self.state.buffer.reserved);
        if let Some(Transfer { purpose: Purpose::Put { filter, length }, bytes, .. }) = &transfer {
            for part in bytes.chunks_exact(length.place().len()).take(reserved) {
                let mut sector = [0; RAW_SECTOR_SIZE];
                sector[length.place()].copy_from_slice(part);
                self.state.buffer.sort(*filter, Sector::new(0, sector));
            }
        }
        if transfer.is_some_and(|transfer| !matches!(transfer.purpose, Purpose::Information)) {
            self.raise(Hirq::EHST);
        }
        Ok(Response::Words([cr1, cr2, 0, 0]))
    }
}
