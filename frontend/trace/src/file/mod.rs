//! Our own format: a row of sections, each compressed alone. `docs/traces.md` gives the layout.

mod chunk;
mod feed;
mod reader;
mod writer;

pub(crate) use chunk::{Chunk, Decoder, Encoder, MOST_CPUS, Moment};
pub(crate) use feed::Feed;
pub(crate) use reader::Reader;
pub(crate) use writer::write;

pub const MAGIC: &[u8; 16] = b"UNDERCROFT TRACE";
const VERSION: u32 = 1;

/// Of a section, packed or not.
const MOST_SECTION_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u32)]
pub(crate) enum Section {
    Header,
    Records,
    Map,
    End,
}

/// What comes before each section.
#[derive(Clone, Copy)]
struct Heading {
    section: Section,
    length: u32,
    /// How many records come before the section, and how many frames had ended at its start.
    records: u64,
    frame: u64,
}

impl Heading {
    const BYTES: usize = 28;

    fn to_bytes(self) -> Vec<u8> {
        let Self { section, length, records, frame } = self;
        let mut bytes = [(section as u32).to_le_bytes(), length.to_le_bytes()].concat();
        bytes.extend([records.to_le_bytes(), frame.to_le_bytes()].as_flattened());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (section, rest) = bytes.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (records, rest) = rest.split_first_chunk()?;
        let heading = Self {
            section: Section::from_repr(u32::from_le_bytes(*section))?,
            length: u32::from_le_bytes(*length),
            records: u64::from_le_bytes(*records),
            frame: u64::from_le_bytes(*rest.first_chunk()?),
        };
        (heading.to_bytes() == bytes && u64::from(heading.length) <= MOST_SECTION_BYTES).then_some(heading)
    }
}
