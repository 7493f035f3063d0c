//! What a firmware service can reach.

use std::fmt::Display;
use std::ops::Range;

use undercroft_cpu::{Event, EventKind, Maker, Width};
use undercroft_formats::amiga_disk::{TRACKS, Track};
use undercroft_m68k::Cpu;
use undercroft_machine::Stop;

use crate::board::Board;
use crate::{FloppyError, Standard, map};

/// The machine, between two instructions. Nothing here takes emulated time. Memory is as the CPU sees it, chip registers
/// included, but with no address errors.
pub struct Context<'a> {
    pub cpu: &'a mut Cpu,
    board: &'a mut Board,
    name: &'static str,
    stop: Option<Stop>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(cpu: &'a mut Cpu, board: &'a mut Board) -> Self {
        Self { cpu, board, name: "boot", stop: None }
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

    pub fn now(&self) -> u64 {
        self.board.clock.now
    }

    pub fn standard(&self) -> Standard {
        self.board.chips.hardware.standard
    }

    pub fn drives(&self) -> usize {
        self.board.chips.drives.each.len()
    }

    pub fn chip_ram(&self) -> Range<u32> {
        0..self.board.chips.hardware.chip.bytes()
    }

    /// Empty if there is none.
    pub fn slow_ram(&self) -> Range<u32> {
        map::slow_ram(self.board.chips.hardware)
    }

    /// Gives the fast RAM its usual address, as autoconfig would. Empty if there is none.
    pub fn configure_fast_ram(&mut self) -> Range<u32> {
        let expansion = &mut self.board.chips.expansion;
        expansion.change_to(expansion.configured(), &mut self.board.memory);
        expansion.mapped()
    }

    pub fn read8(&mut self, address: u32) -> u8 {
        self.board.load(address, Width::Byte, self.cpu.pc()) as u8
    }

    pub fn read16(&mut self, address: u32) -> u16 {
        if address.is_multiple_of(2) {
            self.board.load(address, Width::Word, self.cpu.pc())
        } else {
            u16::from_be_bytes([self.read8(address), self.read8(address.wrapping_add(1))])
        }
    }

    pub fn read32(&mut self, address: u32) -> u32 {
        u32::from(self.read16(address)) << 16 | u32::from(self.read16(address.wrapping_add(2)))
    }

    pub fn read_bytes(&mut self, address: u32, bytes: &mut [u8]) {
        let maker = || Maker::Firmware { service: self.name, file: None };
        self.board.memory.report_read(maker, address, bytes.len() as u32);
        bytes.iter_mut().zip(0..).for_each(|(byte, offset)| *byte = self.read8(address.wrapping_add(offset)));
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
        self.board.store_bytes(address, bytes, |_| Maker::Firmware { service: self.name, file: None }, self.cpu.pc());
    }

    /// Writes bytes that came from `offset` in a file, which an observer is told.
    pub fn write_from_file(&mut self, address: u32, bytes: &[u8], file: &str, offset: u64) {
        let maker = |done| Maker::Firmware { service: self.name, file: Some((file.into(), offset + done)) };
        self.board.store_bytes(address, bytes, maker, self.cpu.pc());
    }

    /// Writes sector data from the disk in a drive. An observer is told the disk's index at bit 48 of the source, and
    /// below it `offset`, which is where an ADF has the bytes.
    pub fn write_from_disk(&mut self, address: u32, bytes: &[u8], drive: usize, offset: u64) {
        const CHANNEL: &str = "trackdisk";
        let disk = self.board.chips.drives.disk(drive).unwrap_or_default() as u64;
        let fields = [("disk", disk), ("offset", offset), ("address", address.into()), ("length", bytes.len() as u64)];
        self.board.memory.announce(|| Event::new(EventKind::DiskRead, CHANNEL, fields));
        let maker = |done| Maker::Dma { channel: CHANNEL, source: (disk << 48) + offset + done };
        self.board.store_bytes(address, bytes, maker, self.cpu.pc());
    }

    /// Programs go on from wherever the firmware leaves a head.
    pub fn seek(&mut self, drive: usize, cylinder: u8) {
        self.board.change_drives(|chips| chips.drives.each.get_mut(drive).map(|drive| drive.seek(cylinder)));
    }

    /// Says whether it was on.
    pub fn set_motor(&mut self, drive: usize, on: bool) -> bool {
        self.board.change_drives(|chips| {
            chips.drives.each.get_mut(drive).is_some_and(|drive| drive.set_motor(on, chips.time))
        })
    }

    fn seek_track(&mut self, drive: usize, track: usize) -> Result<(), FloppyError> {
        (track < TRACKS).then(|| self.seek(drive, (track / 2) as u8)).ok_or(FloppyError::NoTrack)
    }

    /// As the guest last wrote it. A track's number is twice its cylinder, plus its head.
    pub fn track(&mut self, drive: usize, track: usize) -> Result<Track, FloppyError> {
        let disk = self.board.chips.drives.disk(drive)?;
        self.seek_track(drive, track)?;
        self.board.chips.drives.track(disk, track).cloned().ok_or(FloppyError::NoTrack)
    }

    pub fn write_track(&mut self, drive: usize, track: usize, cells: Track) -> Result<(), FloppyError> {
        let disk = self.board.chips.drives.writable(drive)?;
        self.seek_track(drive, track)?;
        self.board.chips.drives.write_track(disk, track, cells);
        Ok(())
    }

    pub fn has_disk(&self, drive: usize) -> bool {
        self.board.chips.drives.disk(drive).is_ok()
    }

    pub fn is_write_protected(&self, drive: usize) -> bool {
        self.board.chips.drives.writable(drive) == Err(FloppyError::WriteProtected)
    }

    /// Changes whenever a disk goes into the drive or comes out.
    pub fn disk_swaps(&self, drive: usize) -> u64 {
        self.board.chips.drives.each.get(drive).map_or(0, |drive| drive.swaps)
    }

    /// Sends Latin-1 text to the host's console.
    pub fn print(&mut self, bytes: &[u8]) {
        self.board.print(bytes);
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
