//! Compresses and writes sections.

use std::io::{self, Write};

use super::{Chunk, Heading, MAGIC, Section, VERSION};
use crate::Header;

const LEVEL: i32 = 1;

/// A cut loses the compressed block that it falls in. So a block is at most this fraction of what came before it,
const BLOCK_SHARE: usize = 16;
/// and no smaller than this.
const LEAST_BLOCK_BYTES: usize = 256;

pub fn write(
    header: &Header,
    sections: impl IntoIterator<Item = (Section, Chunk)>,
    out: &mut impl Write,
) -> io::Result<()> {
    out.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
    let (mut so_far, first) = (0, (Section::Header, Chunk::default().holding(header)));
    for (section, Chunk { bytes, records, frame }) in std::iter::once(first).chain(sections) {
        let packed =
            if section == Section::Records { pack(&bytes, &mut so_far) } else { pack(&bytes, &mut { usize::MAX }) }?;
        out.write_all(&Heading { section, length: packed.len() as u32, records, frame }.to_bytes())?;
        out.write_all(&packed)?;
        out.flush()?;
    }
    Ok(())
}

fn pack(mut bytes: &[u8], so_far: &mut usize) -> io::Result<Vec<u8>> {
    let mut packer = zstd::Encoder::new(Vec::new(), LEVEL)?;
    packer.include_checksum(true)?;
    while let Some(block) = bytes.chunks((*so_far / BLOCK_SHARE).max(LEAST_BLOCK_BYTES)).next() {
        packer.write_all(block)?;
        packer.flush()?;
        *so_far = so_far.saturating_add(block.len());
        bytes = &bytes[block.len()..];
    }
    packer.finish()
}
