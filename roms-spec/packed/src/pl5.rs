//! Captive's sheets: 320 by 200 pixels of five bits, with eight pixels in each group of five bytes.

use crate::{Damaged, Picture, Result, vga_colour};

pub const GROUP_BYTES: usize = 5;
pub const GROUP_PIXELS: usize = 8;
pub const ROW_BYTES: usize = 200;
const WIDTH: usize = 320;
const HEIGHT: usize = 200;

/// Six bits a channel. From OpenCaptive's `src/data/pl5_decoder.c`.
const PALETTE: [u32; 32] = [
    0x000000, 0x2C2C3C, 0x242424, 0x181818, 0x101010, 0x080808, 0x143C14, 0x001400, 0x180000, 0x280000, 0x343000,
    0x381C1C, 0x180018, 0x280028, 0x3C003C, 0x3C2000, 0x000000, 0x3F3F3F, 0x000000, 0x2C2014, 0x20140C, 0x181008,
    0x140C00, 0x0C0808, 0x3C0000, 0x343000, 0x303030, 0x00041C, 0x080C28, 0x181830, 0x042004, 0x0C300C,
];

/// A byte for each pixel of the whole groups.
pub fn unpack(groups: &[u8]) -> Vec<u8> {
    let pixels = |&[a, b, c, d, e]: &[u8; GROUP_BYTES]| {
        [a, b, b >> 6 << 3 | a >> 5, c << 1 | b >> 5 & 1, d, d >> 5 << 2 | c >> 6, e, e >> 5 << 2 | c >> 4 & 3]
            .map(|pixel| pixel & 0x1F)
    };
    groups.as_chunks().0.iter().map(pixels).collect::<Vec<_>>().into_flattened()
}

pub fn sheet(file: &[u8]) -> Result<Picture> {
    if file.len() != ROW_BYTES * HEIGHT {
        return Err(Damaged { format: "PL5 sheet", cause: "it is not 40,000 bytes long" });
    }
    Ok(Picture { width: WIDTH, height: HEIGHT, pixels: unpack(file) })
}

pub fn palette() -> Vec<u32> {
    PALETTE.map(u32::to_be_bytes).map(|[_, channels @ ..]| vga_colour(channels)).into()
}
