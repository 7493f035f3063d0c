//! trackdisk.device. It decodes and encodes whole AmigaDOS tracks on the host, and takes no emulated time.

use std::ops::Range;

use undercroft_amiga::{Context, FloppyError};
use undercroft_formats::SECTOR_SIZE;
use undercroft_formats::amiga_disk::{STANDARD_TRACKS, TRACK_BYTES, TRACKS, Track};

use crate::exec::note_absent;
use crate::layout::{LN_TYPE, Record, TRACKDISK_BASE, UNIT_SIZE, UNITS, name_at, system};
use crate::rom::Library;
use crate::{caller, missing};

const BEGIN_IO: u16 = 30;
const NT_REPLY_MSG: u8 = 7;

pub const MN_REPLY_PORT: u32 = 14;
const IO_DEVICE: u32 = 20;
const IO_UNIT: u32 = 24;
const IO_COMMAND: u32 = 28;
pub const IO_ERROR: u32 = 31;
const IO_ACTUAL: u32 = 32;
const IO_LENGTH: u32 = 36;
const IO_DATA: u32 = 40;
const IO_OFFSET: u32 = 44;
const IOTD_COUNT: u32 = 48;
/// Marks the commands that also check for a change of disk.
const EXTENDED: u16 = 1 << 15;
const DRIVE_3_5: u32 = 1;

#[derive(Clone, Copy, strum::FromRepr)]
#[repr(u16)]
enum Command {
    Read = 2,
    Write = 3,
    Update = 4,
    Clear = 5,
    Motor = 9,
    Seek = 10,
    Format = 11,
    ChangeNumber = 13,
    ChangeState = 14,
    ProtectionStatus = 15,
    DriveType = 18,
    TrackCount = 19,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i8)]
pub enum Error {
    OpenFailed = -1,
    NoCommand = -3,
    BadLength = -4,
    NoSectorHeader = 21,
    BadSectorSum = 25,
    TooFewSectors = 26,
    WriteProtected = 28,
    /// Or there is none.
    DiskChanged = 29,
    BadUnit = 32,
}

impl From<FloppyError> for Error {
    fn from(error: FloppyError) -> Self {
        match error {
            FloppyError::NoDisk => Self::DiskChanged,
            FloppyError::WriteProtected => Self::WriteProtected,
            FloppyError::NoTrack => Self::NoSectorHeader,
        }
    }
}

pub fn call(guest: &mut Context, offset: u16) {
    match offset {
        BEGIN_IO => _ = perform(guest, Record(guest.cpu.a(1))),
        _ => missing(guest, Library::Trackdisk.name(), offset),
    }
}

pub fn open(guest: &mut Context, name: u32, unit: u32, request: Record) -> u8 {
    let name = name_at(guest, name);
    let outcome = if name != Library::Trackdisk.name() {
        note_absent(guest, &name);
        Err(Error::OpenFailed)
    } else if unit as usize >= guest.drives() {
        Err(Error::BadUnit)
    } else {
        attach(guest, request, unit);
        Ok(())
    };
    finish(guest, request, outcome)
}

fn attach(guest: &mut Context, request: Record, unit: u32) {
    request.set(guest, IO_DEVICE, system(guest, TRACKDISK_BASE));
    request.set(guest, IO_UNIT, system(guest, UNITS + unit * UNIT_SIZE));
}

/// Reads the start of the first drive's disk, and leaves the request as it was used: boot blocks count on its command.
pub fn read_start(guest: &mut Context, request: Record, address: u32, length: u32) -> u8 {
    attach(guest, request, 0);
    guest.write16(request.at(IO_COMMAND), Command::Read as u16);
    for (field, value) in [(IO_LENGTH, length), (IO_DATA, address), (IO_OFFSET, 0)] {
        request.set(guest, field, value);
    }
    perform(guest, request)
}

/// Gives the request's error.
pub fn perform(guest: &mut Context, request: Record) -> u8 {
    let outcome = run(guest, request);
    request.set(guest, IO_ACTUAL, outcome.unwrap_or(0));
    guest.write8(request.at(LN_TYPE), NT_REPLY_MSG);
    finish(guest, request, outcome.map(drop))
}

fn finish(guest: &mut Context, request: Record, outcome: Result<(), Error>) -> u8 {
    let error = outcome.map_or_else(|error| error as u8, |()| 0);
    guest.write8(request.at(IO_ERROR), error);
    error
}

/// Gives `io_Actual`.
fn run(guest: &mut Context, request: Record) -> Result<u32, Error> {
    let drive = (request.get(guest, IO_UNIT).wrapping_sub(system(guest, UNITS)) / UNIT_SIZE) as usize;
    if drive >= guest.drives() {
        return Err(Error::BadUnit);
    }
    let [length, data, offset] = [IO_LENGTH, IO_DATA, IO_OFFSET].map(|field| request.get(guest, field));
    let number = guest.read16(request.at(IO_COMMAND));
    let Some(command) = Command::from_repr(number & !EXTENDED) else {
        let pc = caller(guest);
        guest.unsupported(format_args!("trackdisk.device command {number}"), pc);
        return Err(Error::NoCommand);
    };
    if number & EXTENDED != 0 && u64::from(request.get(guest, IOTD_COUNT)) < guest.disk_swaps(drive) {
        return Err(Error::DiskChanged);
    }
    let truth = |holds: bool| if holds { 0xFF } else { 0 };
    Ok(match command {
        Command::Read | Command::Write | Command::Format => {
            let end = offset.checked_add(length).filter(|&end| end as usize <= TRACKS * TRACK_BYTES);
            let (mut start, end) = (offset as usize, end.ok_or(Error::BadLength)? as usize);
            guest.set_motor(drive, true);
            while start < end {
                let (index, within) = (start / TRACK_BYTES, start % TRACK_BYTES);
                let part = within..TRACK_BYTES.min(within + end - start);
                let address = data.wrapping_add(start as u32 - offset);
                start += part.len();
                let transfer = if matches!(command, Command::Read) { read } else { write };
                transfer(guest, drive, index, part, address)?;
            }
            length
        }
        Command::Update | Command::Clear => 0,
        Command::Motor => guest.set_motor(drive, length != 0).into(),
        Command::Seek => {
            guest.seek(drive, ((offset as usize / TRACK_BYTES).min(TRACKS - 1) / 2) as u8);
            0
        }
        Command::ChangeNumber => guest.disk_swaps(drive) as u32,
        Command::ChangeState => truth(!guest.has_disk(drive)),
        Command::ProtectionStatus if !guest.has_disk(drive) => return Err(Error::DiskChanged),
        Command::ProtectionStatus => truth(guest.is_write_protected(drive)),
        Command::DriveType => DRIVE_3_5,
        Command::TrackCount => STANDARD_TRACKS as u32,
    })
}

/// A track's bytes. The sectors that `needed` touches must be good.
fn decode(guest: &mut Context, drive: usize, index: usize, needed: &Range<usize>) -> Result<Vec<u8>, Error> {
    let (sectors, mut bytes) = (guest.track(drive, index)?.amigados_sectors(), vec![0; TRACK_BYTES]);
    for number in needed.start / SECTOR_SIZE..needed.end.div_ceil(SECTOR_SIZE) {
        match sectors.iter().filter(|sector| usize::from(sector.number) == number).max_by_key(|sector| sector.is_good) {
            Some(sector) if sector.is_good => {
                bytes[number * SECTOR_SIZE..][..SECTOR_SIZE].copy_from_slice(&sector.data)
            }
            Some(_) => return Err(Error::BadSectorSum),
            None => return Err(if sectors.is_empty() { Error::NoSectorHeader } else { Error::TooFewSectors }),
        }
    }
    Ok(bytes)
}

fn read(guest: &mut Context, drive: usize, index: usize, part: Range<usize>, address: u32) -> Result<(), Error> {
    let bytes = decode(guest, drive, index, &part)?;
    guest.write_from_disk(address, &bytes[part.clone()], drive, (index * TRACK_BYTES + part.start) as u64);
    Ok(())
}

fn write(guest: &mut Context, drive: usize, index: usize, part: Range<usize>, address: u32) -> Result<(), Error> {
    let whole = 0..TRACK_BYTES;
    let mut bytes = if part == whole { vec![0; TRACK_BYTES] } else { decode(guest, drive, index, &whole)? };
    guest.read_bytes(address, &mut bytes[part]);
    Ok(guest.write_track(drive, index, Track::amigados(index, &bytes))?)
}
