//! The DAC: 256 colours of six bits a channel.
//!
//! It has one address and one buffer for both directions. A colour is stored when its third channel is written, and
//! reading fetches a colour ahead, so the address reads back one past the colour being read.

use serde::{Deserialize, Serialize};

const CHANNELS: usize = 3;
const CHANNEL_MASK: u8 = 0x3F;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dac {
    #[serde(with = "serde_bytes")]
    colours: [u8; 256 * CHANNELS],
    buffer: [u8; CHANNELS],
    channel: u8,
    address: u8,
    reading: bool,
    pub pel_mask: u8,
}

impl Default for Dac {
    fn default() -> Self {
        Self { colours: [0; _], buffer: [0; _], channel: 0, address: 0, reading: false, pel_mask: 0xFF }
    }
}

impl Dac {
    pub fn address(&self) -> u8 {
        self.address
    }

    /// The DAC State register.
    pub fn state(&self) -> u8 {
        if self.reading { 3 } else { 0 }
    }

    pub fn start_writing(&mut self, address: u8) {
        (self.address, self.channel, self.reading) = (address, 0, false);
    }

    pub fn start_reading(&mut self, address: u8) {
        (self.address, self.channel, self.reading) = (address, 0, true);
        self.fetch();
    }

    pub fn write(&mut self, value: u8) {
        self.buffer[self.next_channel()] = value & CHANNEL_MASK;
        if self.channel == 0 {
            self.colours.as_chunks_mut().0[usize::from(self.address)] = self.buffer;
            self.address = self.address.wrapping_add(1);
        }
    }

    pub fn read(&mut self) -> u8 {
        let value = self.buffer[self.next_channel()];
        if self.channel == 0 {
            self.fetch();
        }
        value
    }

    /// The colour shown for an index, as `0x00RRGGBB`.
    pub fn colour(&self, index: u8) -> u32 {
        let [red, green, blue] = self.entry(index & self.pel_mask).map(|six_bits| six_bits << 2 | six_bits >> 4);
        u32::from_be_bytes([0, red, green, blue])
    }

    fn entry(&self, index: u8) -> [u8; CHANNELS] {
        self.colours.as_chunks().0[usize::from(index)]
    }

    fn fetch(&mut self) {
        self.buffer = self.entry(self.address);
        self.address = self.address.wrapping_add(1);
    }

    fn next_channel(&mut self) -> usize {
        let channel = usize::from(self.channel) % CHANNELS;
        self.channel = ((channel + 1) % CHANNELS) as u8;
        channel
    }
}
