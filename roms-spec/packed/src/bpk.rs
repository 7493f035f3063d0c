//! Dungeon Master Nexus's menu pictures, as Firestaff's `nexus_v1_bpk_archive.c` reads them: `BPPK`, then `BMPD` with a
//! count and each entry's offset. An entry has 20 bytes that hold its width and height, then a PRS3 block.
//!
//! How the palette at the file's end applies is not known, so pictures are given in greys.

use crate::{Damaged, Item, Picture, Result, Sink, greys, number, prs3};

pub const MAGIC: &[u8] = b"BPPK";
const DIRECTORY_MARK: (usize, &[u8]) = (12, b"BMPD");
const COUNT: usize = 20;
const OFFSETS: usize = 24;
const WIDTH: usize = 12;
const HEIGHT: usize = 15;
const PREFIX_BYTES: usize = 20;
/// As in Firestaff's reader.
const MOST_ENTRIES: usize = 4096;

pub fn decode(file: &[u8], sink: Sink) -> Result<()> {
    let entries = entries(file).ok_or(Damaged { format: "BPK archive", cause: "its directory is wrong" })?;
    for (index, entry) in entries.into_iter().enumerate() {
        let Some(block) = entry.get(PREFIX_BYTES..).filter(|block| block.starts_with(prs3::MAGIC)) else {
            sink(format!("{index:03}"), Item::Bytes(entry.to_vec()));
            continue;
        };
        let (width, height) = (number(entry, WIDTH, 2).unwrap_or(0), usize::from(entry[HEIGHT]));
        let item = match prs3::block(block)? {
            pixels if pixels.is_empty() || pixels.len() != width * height => Item::Bytes(pixels),
            pixels => Item::Picture(Picture { width, height, pixels }, greys(256)),
        };
        sink(format!("{index:03}"), item);
    }
    Ok(())
}

/// Each runs up to the next.
fn entries(file: &[u8]) -> Option<Vec<&[u8]>> {
    let count = number(file, COUNT, 4)
        .filter(|&count| count <= MOST_ENTRIES && file[DIRECTORY_MARK.0..].starts_with(DIRECTORY_MARK.1))?;
    let offset = |index| if index == count { Some(file.len()) } else { number(file, OFFSETS + 4 * index, 4) };
    (0..count).map(|index| file.get(offset(index)?..offset(index + 1)?).filter(|entry| !entry.is_empty())).collect()
}
