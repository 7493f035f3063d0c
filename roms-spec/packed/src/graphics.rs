//! `GRAPHICS.DAT`: a count, each item's stored size, each one's true size, and the items. Later editions start with a
//! mark, and have two more words for each item (dmweb.free.fr, "Data files").
//!
//! The file does not say what an item is, nor give colours. What fills an image with its last byte is taken for one.

use crate::{Damaged, Item, Picture, Result, Sink, greys, img1, lzw, number};

const LATER_MARK: usize = 0x8001;
/// Editions have under 800.
const MOST_ITEMS: usize = 2048;

fn damaged(cause: &'static str) -> Damaged {
    Damaged { format: "GRAPHICS.DAT", cause }
}

pub fn decode(file: &[u8], sink: Sink) -> Result<()> {
    let word = |index: usize| number(file, 2 * index, 2).ok_or(damaged("it ends in its header"));
    let (first, words_each) = if word(0)? == LATER_MARK { (2, 4) } else { (1, 2) };
    let count = word(first - 1)?;
    if count > MOST_ITEMS {
        return Err(damaged("it has too many items, or is for a little-endian machine"));
    }
    let mut items = file.get(2 * (first + words_each * count)..).ok_or(damaged("it ends in its header"))?;
    for index in 0..count {
        let stored = items.split_off(..word(first + index)?).ok_or(damaged("it ends in an item"))?;
        let size = word(first + count + index)?;
        let bytes = match lzw::unpack(stored, size) {
            Some(bytes) if bytes.len() == size => bytes,
            _ if stored.len() == size => stored.to_vec(),
            _ => return Err(damaged("an item does not unpack to its size")),
        };
        // ReDMCSB's routine pads rows, and dmweb's description does not.
        match [img1::UNIT_PIXELS, 1].into_iter().find_map(|unit| image(&bytes, unit)) {
            Some(picture) => sink(format!("{index:03}"), Item::Picture(picture, greys(16))),
            None if bytes.is_empty() => {}
            None => sink(format!("{index:03}"), Item::Bytes(bytes)),
        }
    }
    Ok(())
}

/// An item may be padded to a whole word.
fn image(item: &[u8], unit: usize) -> Option<Picture> {
    let mut codes = item.iter().copied();
    let (padded, width) = img1::expand(&mut codes, unit).filter(|_| codes.len() <= 1)?;
    let pixels = padded.pixels.chunks(padded.width).flat_map(|row| &row[..width]).copied().collect();
    Some(Picture { width, pixels, ..padded })
}
