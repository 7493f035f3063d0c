//! A trace that is read as it is recorded, with no file between.

use undercroft::{Error, Result};

use super::{Chunk, Decoder, Section};
use crate::record::{Detail, Header, Record};
use crate::trace::{Facts, Format, Source};

pub struct Feed<F> {
    facts: Facts,
    decoder: Decoder,
    next_section: F,
}

impl<F: FnMut() -> Result<Option<(Section, Chunk)>>> Feed<F> {
    pub fn new(header: Header, next_section: F) -> Self {
        Self {
            decoder: Decoder::new(&header.cpus),
            facts: Facts::new(Format::Undercroft, header, Detail::FULL),
            next_section,
        }
    }
}

impl<F: FnMut() -> Result<Option<(Section, Chunk)>>> Source for Feed<F> {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while !self.decoder.read(record).ok_or_else(|| Error::new("a record of the run cannot be decoded"))? {
            match (self.next_section)()? {
                Some((Section::Records, chunk)) => self.decoder.load(chunk),
                Some((Section::Map, chunk)) => {
                    self.facts.map = rmp_serde::from_slice(&chunk.bytes).map_err(Error::new)?
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// A run has no flaws to find, and may have no end.
    fn drain(&mut self) -> Result<()> {
        Ok(())
    }
}
