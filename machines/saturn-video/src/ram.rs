//! Big-endian memory that mirrors every address into itself.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use undercroft_cpu::Width;

/// Each chip has 512 KiB.
pub type Vram = Ram<0x8_0000>;

/// `SIZE` is a power of two.
#[derive(Clone)]
pub struct Ram<const SIZE: usize>(Box<[u8; SIZE]>);

impl<const SIZE: usize> Ram<SIZE> {
    /// The aligned group of `N` bytes that holds an address.
    #[inline(always)]
    pub fn group<const N: usize>(&self, address: u32) -> [u8; N] {
        self.0.as_chunks().0[address as usize % SIZE / N]
    }

    #[inline(always)]
    fn set_group<const N: usize>(&mut self, address: u32, bytes: [u8; N]) {
        self.0.as_chunks_mut().0[address as usize % SIZE / N] = bytes;
    }

    #[inline(always)]
    pub fn byte(&self, address: u32) -> u8 {
        self.0[address as usize % SIZE]
    }

    #[inline(always)]
    pub fn word(&self, address: u32) -> u16 {
        u16::from_be_bytes(self.group(address))
    }

    #[inline(always)]
    pub fn long(&self, address: u32) -> u32 {
        u32::from_be_bytes(self.group(address))
    }

    #[inline(always)]
    pub fn set_byte(&mut self, address: u32, value: u8) {
        self.set_group(address, [value]);
    }

    #[inline(always)]
    pub fn set_word(&mut self, address: u32, value: u16) {
        self.set_group(address, value.to_be_bytes());
    }

    #[inline]
    pub fn read(&self, address: u32, width: Width) -> u32 {
        match width {
            Width::Byte => self.byte(address).into(),
            Width::Word => self.word(address).into(),
            Width::Long => self.long(address),
        }
    }

    #[inline]
    pub fn write(&mut self, address: u32, width: Width, value: u32) {
        match width {
            Width::Byte => self.set_byte(address, value as u8),
            Width::Word => self.set_word(address, value as u16),
            Width::Long => self.set_group(address, value.to_be_bytes()),
        }
    }

    /// Everything from an address to the end of its mirror.
    #[inline]
    pub fn tail_mut(&mut self, address: u32) -> &mut [u8] {
        &mut self.0[address as usize % SIZE..]
    }

    /// The bytes as words, for loops that must not reload the pointer after each store.
    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [[u8; 2]] {
        self.0.as_chunks_mut().0
    }
}

impl<const SIZE: usize> Default for Ram<SIZE> {
    fn default() -> Self {
        Self(vec![0; SIZE].try_into().expect("the vector has the array's size"))
    }
}

impl<const SIZE: usize> Serialize for Ram<SIZE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&*self.0)
    }
}

impl<'de, const SIZE: usize> Deserialize<'de> for Ram<SIZE> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = ByteBuf::deserialize(deserializer)?.into_vec();
        bytes.try_into().map(Self).map_err(|_| D::Error::custom("a video memory has the wrong size"))
    }
}
