//! Reading the Amiga's files from front to back.

use crate::{FormatError, Result};

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    /// What is being read, for the message when it ends too soon.
    what: &'static str,
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(what: &'static str, bytes: &'a [u8]) -> Self {
        Self { what, bytes, position: 0 }
    }

    pub fn at(&self, position: usize) -> Self {
        Self { position, ..*self }
    }

    pub fn is_empty(&self) -> bool {
        self.position >= self.bytes.len()
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let end = self.position.saturating_add(length);
        let taken = self.bytes.get(self.position..end);
        self.position = end;
        taken.ok_or_else(|| FormatError::truncated(self.what, end, self.bytes.len()))
    }

    /// A number of up to four bytes.
    pub fn number(&mut self, length: usize) -> Result<u32> {
        Ok(self.take(length)?.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.number(1)? as u8)
    }

    pub fn word(&mut self) -> Result<u16> {
        Ok(self.number(2)? as u16)
    }

    pub fn long(&mut self) -> Result<u32> {
        self.number(4)
    }

    pub fn longs<const N: usize>(&mut self) -> Result<[u32; N]> {
        let longs = self.take(4 * N)?.as_chunks().0;
        Ok(std::array::from_fn(|index| u32::from_be_bytes(longs[index])))
    }
}

pub(crate) fn put_longs(file: &mut Vec<u8>, longs: &[u32]) {
    file.extend(longs.iter().flat_map(|long| long.to_be_bytes()));
}

/// The Amiga's text is ISO 8859-1.
pub(crate) fn text(bytes: &[u8]) -> String {
    encoding_rs::mem::decode_latin1(bytes).into_owned()
}
