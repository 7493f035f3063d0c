//! Captive's animations: a palette, a word that gives the end of the commands, and then frames, stacked from the end of
//! the file backwards. Each is followed by its size, which counts itself.
//!
//! In a frame a byte is XORed into the next pixel, `00 n` skips n pixels, and `00 00` is the end, as is the screen's.

use crate::{Damaged, Item, Picture, Result, Sink, vga_colour};

const WIDTH: usize = 320;
const HEIGHT: usize = 200;
const PALETTE_BYTES: usize = 768;
const MOST_FRAMES: usize = 4096;

fn damaged(cause: &'static str) -> Damaged {
    Damaged { format: "animation", cause }
}

pub fn decode(file: &[u8], sink: Sink) -> Result<()> {
    let (colours, rest) = file.split_at_checked(PALETTE_BYTES).ok_or(damaged("it ends in its palette"))?;
    let palette: Vec<_> = colours.as_chunks().0.iter().copied().map(vga_colour).collect();
    let commands_end = rest.first_chunk().map(|&word| usize::from(u16::from_le_bytes(word)));
    let frames = commands_end.filter(|&end| end >= PALETTE_BYTES + size_of::<u16>()).and_then(|end| file.get(end..));
    let mut frames = frames.ok_or(damaged("the end of its commands is wrong"))?;
    let mut picture = Picture { width: WIDTH, height: HEIGHT, pixels: vec![0; WIDTH * HEIGHT] };
    for number in 0..MOST_FRAMES {
        let Some((body, &size)) = frames.split_last_chunk() else { return Ok(()) };
        let start = frames.len().checked_sub(u16::from_le_bytes(size).into()).filter(|&start| start <= body.len());
        let (earlier, changes) = body.split_at(start.ok_or(damaged("a frame's size is wrong"))?);
        apply(changes, &mut picture.pixels);
        sink(format!("{number:03}"), Item::Picture(picture.clone(), palette.clone()));
        frames = earlier;
    }
    if frames.len() < size_of::<u16>() { Ok(()) } else { Err(damaged("it has more than the limit of 4,096 frames")) }
}

fn apply(changes: &[u8], pixels: &mut [u8]) {
    let (mut changes, mut at) = (changes.iter().copied(), 0);
    while let (Some(change), Some(pixel)) = (changes.next(), pixels.get_mut(at)) {
        if change != 0 {
            *pixel ^= change;
            at += 1;
        } else if let Some(skipped @ 1..) = changes.next() {
            at += usize::from(skipped);
        } else {
            break;
        }
    }
}
