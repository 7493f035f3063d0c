//! Chaos Strikes Back's images: a word each for width and height, then codes with a colour in the low nibble.
//!
//! A high nibble of `0nnn` is a run of n + 1. Otherwise a count N follows, a word if bit 6 is set and else a byte. With
//! bit 4 clear it is a run of N + 1. With bits 5 and 4 set, N + 1 pixels are copied from the row above, and one of the
//! colour follows. With bit 4 alone there are N + 1 literal nibbles, of which the colour is the first if that is odd.

use crate::Picture;

/// An item is at most 32 KiB once expanded; this leaves room for a whole screen and more.
const MOST_PIXELS: usize = 1 << 18;
const COUNTED: u8 = 0x80;
const WORD_COUNT: u8 = 0x40;
const FROM_ABOVE: u8 = 0x20;
const NOT_A_RUN: u8 = 0x10;

/// The game's routine draws rows of whole units, and its images' codes cover the padding too (ReDMCSB, F466).
pub const UNIT_PIXELS: usize = 16;

/// Gives the picture, with its rows padded to a multiple of `unit`, and its stated width. As in the game, the last code
/// ends where the picture is full.
pub fn expand(bytes: &mut impl Iterator<Item = u8>, unit: usize) -> Option<(Picture, usize)> {
    let (stated_width, height) = (word(bytes)?, word(bytes)?);
    let width = stated_width.next_multiple_of(unit);
    let size = Some(width * height).filter(|size| (1..=MOST_PIXELS).contains(size))?;
    let mut pixels = Vec::with_capacity(size);
    while pixels.len() < size {
        let code = bytes.next()?;
        let colour = code & 15;
        let count = 1 + match code {
            ..COUNTED => usize::from(code >> 4),
            _ if code & WORD_COUNT != 0 => word(bytes)?,
            _ => bytes.next()?.into(),
        };
        if code < COUNTED || code & NOT_A_RUN == 0 {
            pixels.resize(pixels.len() + count, colour);
        } else if code & FROM_ABOVE != 0 {
            let above = pixels.len().checked_sub(width)?;
            (above..above + count).for_each(|at| pixels.push(pixels[at]));
            pixels.push(colour);
        } else {
            pixels.extend((count % 2 == 1).then_some(colour));
            for _ in 0..(count / 2).min((size - pixels.len()).div_ceil(2)) {
                pixels.extend(bytes.next().map(|pair| [pair >> 4, pair & 15])?);
            }
        }
    }
    pixels.truncate(size);
    Some((Picture { width, height, pixels }, stated_width))
}

fn word(bytes: &mut impl Iterator<Item = u8>) -> Option<usize> {
    Some(u16::from_be_bytes([bytes.next()?, bytes.next()?]).into())
}
