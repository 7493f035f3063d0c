//! What a firmware service can reach.

use std::fmt::Display;

use undercroft_cpu::{Endian, Event, EventKind, Maker, Width};
use undercroft_m68k::Cpu;
use undercroft_machine::{Pipe, Stop};

use crate::board::Board;
use crate::floppy::{Drives, TURN_CYCLES};
use crate::map::ADDRESS_MASK;
use crate::{FloppyError, Model, Monitor, Place};

/// What a sector takes to pass the head, with its gaps, on a track of ten.
const SECTOR_CYCLES: u64 = TURN_CYCLES / 10;

/// The machine, between two instructions. Nothing here takes emulated time, but a floppy transfer leaves the controller
/// busy for as long as a drive would need at best, and the firmware's code should wait for that.
///
/// Memory is as the CPU sees it in supervisor mode, chip registers included, but with no bus or address errors: where
/// nothing answers, reads give `$FF` and writes are lost.
pub struct Context<'a> {
    pub cpu: &'a mut Cpu,
    board: &'a mut Board,
    pipe: &'a mut Pipe,
    name: &'static str,
    stop: Option<Stop>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(cpu: &'a mut Cpu, board: &'a mut Board, pipe: &'a mut Pipe) -> Self {
        Self { cpu, board, pipe, name: "TOS", stop: None }
    }

    /// What the service has to tell whoever runs the machine.
    pub(crate) fn finish(self) -> Option<Stop> {
        self.stop
    }

    pub fn jump(&mut self, pc: u32) {
        self.cpu.set_pc(pc, &self.board.memory);
    }

    /// Names the service, as the maker of the writes that follow.
    pub fn name(&mut self, service: &'static str) {
        self.name = service;
        self.board.memory.announce(|| Event::new(EventKind::Service, service, []));
    }

    pub fn ram_size(&self) -> u32 {
        self.board.chips.hardware.ram.bytes()
    }

    pub fn model(&self) -> Model {
        self.board.chips.hardware.model
    }

    pub fn monitor(&self) -> Monitor {
        self.board.chips.hardware.monitor
    }

    pub fn drives(&self) -> usize {
        self.board.chips.floppies.drives.count()
    }

    pub fn now(&self) -> u64 {
        self.board.clock.now
    }

    pub fn read8(&mut self, address: u32) -> u8 {
        self.board.load(address, Width::Byte) as u8
    }

    pub fn read16(&mut self, address: u32) -> u16 {
        if address.is_multiple_of(2) {
            self.board.load(address, Width::Word)
        } else {
            u16::from_be_bytes([self.read8(address), self.read8(address.wrapping_add(1))])
        }
    }

    pub fn read32(&mut self, address: u32) -> u32 {
        u32::from(self.read16(address)) << 16 | u32::from(self.read16(address.wrapping_add(2)))
    }

    /// An address from a table in the ROM or the cartridge, either of which may have come with a saved state.
    pub fn rom_pointer(&self, address: u32) -> u32 {
        self.board.memory.peek(Endian::Big, Width::Long, address) & ADDRESS_MASK
    }

    pub fn read_bytes(&mut self, address: u32, bytes: &mut [u8]) {
        let address = address & ADDRESS_MASK;
        self.board.memory.report_read(
            || Maker::Firmware { service: self.name, file: None },
            address,
            bytes.len() as u32,
        );
        if self.board.is_plain_ram(address, bytes.len()) {
            bytes.copy_from_slice(&self.board.memory.bytes()[address as usize..][..bytes.len()]);
        } else {
            bytes.iter_mut().zip(0..).for_each(|(byte, offset)| *byte = self.read8(address.wrapping_add(offset)));
        }
    }

    pub fn write8(&mut self, address: u32, value: u8) {
        self.write_bytes(address, &[value]);
    }

    pub fn write16(&mut self, address: u32, value: u16) {
        self.write_bytes(address, &value.to_be_bytes());
    }

    pub fn write32(&mut self, address: u32, value: u32) {
        self.write_bytes(address, &value.to_be_bytes());
    }

    /// Chip registers get whole words where the block has them.
    pub fn write_bytes(&mut self, address: u32, bytes: &[u8]) {
        let service = self.name;
        self.write_for(address, bytes, |_| Maker::Firmware { service, file: None });
    }

    /// Writes bytes that came from `offset` in a file, which an observer is told.
    pub fn write_from_file(&mut self, address: u32, bytes: &[u8], file: &str, offset: u64) {
        let service = self.name;
        self.write_for(address, bytes, |done| Maker::Firmware { service, file: Some((file.into(), offset + done)) });
    }

    fn write_for(&mut self, address: u32, bytes: &[u8], maker: impl Fn(u64) -> Maker) {
        self.board.store_bytes(address, bytes, maker, self.cpu.pc());
    }

    /// Leaves the head and the controller as TOS's own transfer would. Programs go on from there without seeking.
    fn seek(&mut self, drive: usize, place: Place, cycles: u64) -> &mut Drives {
        let (chips, now) = (&mut self.board.chips, self.board.clock.now);
        let steps = chips.floppies.drives.seek(drive, place.cylinder);
        chips.floppies.controller.note_transfer(place.cylinder, steps, cycles, now);
        chips.wire_floppies(now);
        &mut chips.floppies.drives
    }

    /// Reads a sector into memory. Its data arrive even if its CRC is wrong.
    pub fn read_sector(&mut self, drive: usize, place: Place, sector: u8, address: u32) -> Result<(), FloppyError> {
        let (data, crc_error) = self.seek(drive, place, SECTOR_CYCLES).read_sector(drive, place, sector)?;
        let source = self.board.chips.floppies.drives.source(drive, place, sector);
        self.board.memory.announce(|| crate::floppy::read_event(source, address, data.len()));
        self.write_for(address, &data, |done| Maker::Dma { channel: "floppy", source: source + done });
        if crc_error { Err(FloppyError::Crc) } else { Ok(()) }
    }

    /// Reads a sector for the firmware's own use.
    pub fn sector(&mut self, drive: usize, place: Place, sector: u8) -> Result<Vec<u8>, FloppyError> {
        let (data, crc_error) = self.seek(drive, place, SECTOR_CYCLES).read_sector(drive, place, sector)?;
        if crc_error { Err(FloppyError::Crc) } else { Ok(data) }
    }

    pub fn write_sector(&mut self, drive: usize, place: Place, sector: u8, data: &[u8]) -> Result<(), FloppyError> {
        self.seek(drive, place, SECTOR_CYCLES).write_sector(drive, place, sector, data)
    }

    /// Makes a track of 512-byte sectors with the numbers in `order`, at most eleven, filled with a word.
    pub fn format_track(&mut self, drive: usize, place: Place, order: &[u8], fill: u16) -> Result<(), FloppyError> {
        self.seek(drive, place, TURN_CYCLES).format_track(drive, place, order, fill)
    }

    /// Changes whenever a disk goes into the drive or comes out.
    pub fn disk_swaps(&self, drive: usize) -> u64 {
        self.board.chips.floppies.drives.swaps(drive)
    }

    /// Sends the ST's characters to the host's console.
    pub fn print(&mut self, bytes: &[u8]) {
        self.board.print(bytes);
    }

    /// The next character of console text. Each line end is one carriage return.
    pub fn peek_console(&self) -> Option<u8> {
        self.pipe.peek()
    }

    pub fn take_console(&mut self) -> Option<u8> {
        self.pipe.take()
    }

    /// Whether all the console text has been taken and no more will come.
    pub fn console_ended(&self) -> bool {
        self.pipe.is_exhausted()
    }

    /// Says that the guest is waiting for console input.
    pub fn want_console(&mut self) {
        self.stop.get_or_insert(Stop::WantsConsole);
    }

    pub fn unsupported(&mut self, what: impl Display, pc: u32) {
        self.board.note(what, pc);
    }

    /// The program has ended. The CPU never runs again.
    pub fn exit(&mut self, status: u8) {
        self.stop = Some(Stop::Exit(status));
    }

    /// The guest cannot go on. The CPU never runs again.
    pub fn stuck(&mut self, reason: impl Into<String>) {
        self.stop = Some(Stop::Stuck(reason.into()));
    }
}
