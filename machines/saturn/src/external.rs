//! Accesses to what lies outside the CPUs, by a CPU or by DMA. They take no time here.

use undercroft_cpu::{Endian, Event, EventKind, Maker, WINDOW_SIZE, Width};

use crate::board::Board;
use crate::lanes::{gather, part_of, scatter};
use crate::map::{self, CD, EXTERNAL_MASK, Region, SOUND, VIDEO};
use crate::turns::Side;

impl Board {
    pub fn read_external(&mut self, address: u32, width: Width) -> u32 {
        let address = address & EXTERNAL_MASK & !(width.bytes() - 1);
        match Region::of(address) {
            Region::Cd => {
                if self.memory.is_observed() {
                    let position = self.cd.data_position(address - CD);
                    self.disc_words
                        .extend((0..width.bytes().div_ceil(2)).map(|word| Some(position? + 2 * u64::from(word))));
                }
                let value = self.cd.read(self.ticks(), address - CD, width);
                self.wire_cd();
                value
            }
            Region::Sound => {
                self.catch_up_cd();
                let value = self.sound.read(self.ticks(), address - SOUND, width);
                self.wire_sound();
                value
            }
            Region::Video => self.video.read(self.now(), address - VIDEO, width),
            Region::Scu => part_of(self.read_scu(address), address, width),
            _ => match map::place(address) {
                Some(place) => self.memory.peek(Endian::Big, width, place),
                None => gather(address, width, |address| self.peek_external(address)),
            },
        }
    }

    pub fn write_external(&mut self, address: u32, width: Width, value: u32) {
        let address = address & EXTERNAL_MASK & !(width.bytes() - 1);
        match Region::of(address) {
            Region::Smpc => scatter(address, width, value).for_each(|(address, byte)| self.write_smpc(address, byte)),
            Region::Backup => {
                for (address, byte) in scatter(address, width, value) {
                    self.backup_revision += u64::from(self.chips.backup.write(address, byte));
                }
            }
            Region::SignalSlave if width != Width::Byte => self.signal(Side::Slave),
            Region::SignalMaster if width != Width::Byte => self.signal(Side::Master),
            Region::Cd => {
                self.cd.write(self.ticks(), address - CD, width, value);
                self.wire_cd();
            }
            Region::Sound => {
                self.catch_up_cd();
                self.sound.write(self.ticks(), address - SOUND, width, value);
                self.wire_sound();
            }
            Region::Video => self.video.write(self.now(), address - VIDEO, width, value),
            Region::Scu => self.write_scu(address, width, value),
            _ => {
                if let Some(place) = ram_place(address) {
                    self.memory.poke(Endian::Big, width, place, value);
                }
            }
        }
    }

    pub fn peek_external(&self, address: u32) -> u8 {
        let address = address & EXTERNAL_MASK;
        match Region::of(address) {
            Region::Smpc => self.chips.smpc.read(address),
            Region::Backup => self.chips.backup.read(address),
            Region::Cartridge => u8::MAX,
            Region::Cd => self.cd.peek(address - CD),
            Region::Sound => self.sound.peek(address - SOUND),
            Region::Video => self.video.peek(address - VIDEO),
            Region::Scu => part_of(self.chips.scu.peek(address), address, Width::Byte) as u8,
            _ => map::place(address).map_or(0, |place| self.memory.bytes()[place as usize]),
        }
    }

    /// Reads consecutive bytes for DMA, which fetches whole longs.
    pub fn read_block(&mut self, address: u32, length: u32) -> Vec<u8> {
        match map::place(address).filter(|_| address % WINDOW_SIZE + length <= WINDOW_SIZE) {
            Some(place) => self.memory.bytes()[place as usize..][..length as usize].to_vec(),
            None => self.read_longs(address, length, 4),
        }
    }

    /// Reads bytes from longs that are `step` apart.
    pub fn read_longs(&mut self, address: u32, length: u32, step: u32) -> Vec<u8> {
        let longs = (0..).map(|index| self.read_external(address.wrapping_add(index * step), Width::Long));
        longs.flat_map(u32::to_be_bytes).skip(address as usize % 4).take(length as usize).collect()
    }

    /// Writes consecutive bytes for DMA.
    pub fn write_block(&mut self, address: u32, bytes: &[u8]) {
        let (address, length) = (address & EXTERNAL_MASK, bytes.len() as u32);
        let region = Region::of(address);
        let is_plain = (address | length) % 2 == 0 && region == Region::of(address + length.saturating_sub(1));
        match (region, ram_place(address)) {
            (_, Some(place)) if address % WINDOW_SIZE + length <= WINDOW_SIZE => self.memory.poke_bytes(place, bytes),
            (Region::Video, _) if is_plain => self.video.write_block(self.now(), address - VIDEO, bytes),
            (Region::Sound, _) if is_plain => {
                self.catch_up_cd();
                self.sound.write_block(self.ticks(), address - SOUND, bytes);
                self.wire_sound();
            }
            // DMA cannot program itself.
            _ => (address..)
                .zip(bytes)
                .filter(|&(address, _)| Region::of(address) != Region::Scu)
                .for_each(|(address, &byte)| self.write_external(address, Width::Byte, byte.into())),
        }
    }

    /// Tells the observer of a block that DMA has moved.
    pub fn report_dma(&mut self, channel: &'static str, source: u32, address: u32, length: u32) {
        self.memory.note_written(address, length);
        if !self.memory.is_observed() {
            return;
        }
        self.memory.announce(|| Event::dma(channel, source.into(), address, length));
        if Region::of(source) == Region::Cd && self.disc_words.front().is_some_and(Option::is_some) {
            return self.report_disc_words(address, length);
        }
        let maker = || Maker::Dma { channel, source: map::canonical(source).into() };
        self.memory.report_read(maker, source, length);
        self.memory.report_write(maker, address, length);
    }

    /// Tells the observer that the words read from the CD block have gone to an address, and where on the disc they were.
    pub fn report_disc_words(&mut self, mut address: u32, length: u32) {
        const SECTOR_BYTES: u64 = 2048;
        let count = (length.div_ceil(2) as usize).min(self.disc_words.len());
        let words: Vec<_> = self.disc_words.drain(..count).collect();
        for run in
            words.chunk_by(|&a, &b| a.map(|position| position + 2) == b && b.is_some_and(|b| b % SECTOR_BYTES != 0))
        {
            let length = 2 * run.len() as u32;
            if let Some(source) = run[0] {
                if source % SECTOR_BYTES == 0 {
                    self.memory
                        .announce(|| Event::new(EventKind::DiskRead, "disc", [("block", source / SECTOR_BYTES)]));
                }
                self.memory.report_write(|| Maker::Dma { channel: "disc", source }, address, length);
            }
            address = address.wrapping_add(length);
        }
    }
}

fn ram_place(address: u32) -> Option<u32> {
    map::place(address).filter(|place| map::RAM_PLACES.contains(place))
}
