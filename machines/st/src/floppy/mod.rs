//! Floppy disks: the WD1772 controller, the DMA chip through which the CPU reaches it, and the drives.

mod controller;
mod dma;
mod drives;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use undercroft_cpu::Direction;
use undercroft_cpu::{Event, EventKind};

use controller::Controller;
use dma::Dma;
pub use dma::Ram;
pub use drives::{Drives, Floppy, FloppyError, TURN_CYCLES};

use crate::Place;
use crate::map::{Lanes, address_byte, with_address_byte};

// Offsets from $FF8600.
const DATA: u32 = 0x04;
const MODE: u32 = 0x06;
const ADDRESS: u32 = 0x08;
const ADDRESS_END: u32 = 0x0E;

impl Drives {
    /// How an observer is told where bytes came from: `$DD_00_CC_HH_SS_0000`, which is the disk's index, cylinder, head
    /// and sector, and to which their offset is added.
    pub fn source(&self, drive: usize, place: Place, sector: u8) -> u64 {
        u64::from_be_bytes([0, self.disk(drive).unwrap_or(0) as u8, 0, place.cylinder, place.side, sector, 0, 0])
    }
}

/// Says that bytes from such a source have reached memory.
pub fn read_event(source: u64, address: u32, length: usize) -> Event {
    let [.., cylinder, side, sector, _, _] = source.to_be_bytes().map(u64::from);
    let fields = [
        ("cylinder", cylinder),
        ("side", side),
        ("sector", sector),
        ("address", address.into()),
        ("length", length as u64),
        ("source", source),
    ];
    Event::new(EventKind::DiskRead, "floppy", fields)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Floppies {
    pub controller: Controller,
    pub dma: Dma,
    pub drives: Drives,
}

impl Floppies {
    pub fn new(drives: Drives) -> Self {
        Self { controller: Controller::default(), dma: Dma::default(), drives }
    }

    pub fn reset(&mut self) {
        (self.controller, self.dma) = Default::default();
    }

    pub fn is_valid(&self, now: u64) -> bool {
        self.controller.is_valid(now) && self.dma.is_valid()
    }

    /// Whether the CPU waits for an access to that register.
    pub fn is_slow(offset: u32, direction: Direction) -> bool {
        offset == DATA || (offset, direction) == (MODE, Direction::Write)
    }

    pub fn read(&mut self, offset: u32, now: u64) -> u16 {
        match offset {
            DATA => {
                let register = self.dma.controller_register();
                0xFF00 | u16::from(register.map_or(0xFF, |register| self.controller.read(register, &self.drives, now)))
            }
            MODE => self.dma.status(),
            ADDRESS..ADDRESS_END => 0xFF00 | u16::from(address_byte(self.dma.address, offset - ADDRESS)),
            _ => 0xFFFF,
        }
    }

    pub fn write(&mut self, offset: u32, value: u16, lanes: Lanes, now: u64) {
        match (offset, self.dma.controller_register()) {
            (DATA, Some(register)) => self.controller.write(register, value as u8, now),
            (DATA, None) => self.dma.write_data(value as u8),
            (MODE, _) => self.dma.set_mode(value),
            (ADDRESS..ADDRESS_END, _) if lanes.low => {
                self.dma.address = with_address_byte(self.dma.address, offset - ADDRESS, value as u8);
            }
            _ => {}
        }
    }

    /// When the next index pulse starts, after `now`.
    pub fn next_index(&self, now: u64) -> Option<u64> {
        (self.controller.motor_is_on() && self.drives.has_disk()).then(|| drives::next_turn(now))
    }

    pub fn index_pulse(&mut self, now: u64) {
        self.controller.index_pulse(&mut self.drives, now);
    }

    /// Does what the controller has set its timer for.
    pub fn wake(&mut self, ram: &mut impl Ram, now: u64) {
        self.controller.wake(&mut self.drives, &mut self.dma, ram, now);
    }

    /// Tells the controller that another track, or none, is under the head.
    pub fn track_changed(&mut self, now: u64) {
        self.controller.track_changed(&self.drives, now);
    }
}
