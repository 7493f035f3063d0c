//! The pictures that Rushlight alone has.

use undercroft_art::picture::{Area, CLEAR, DARK, Picture, SCREEN};
use undercroft_guests::building::m68k::screen::centre;

use crate::RUSHLIGHT;

pub fn logo() -> Picture {
    let mut picture = Picture::paint(SCREEN, |_, _| CLEAR);
    centre(&mut picture, "UNDERCROFT", 88, 4);
    picture
}

/// Its black rows wipe out its last place as it rises.
pub fn banner() -> Picture {
    let mut picture = Picture::paint(Area::new(0, 0, SCREEN.width, 36), |_, _| DARK);
    centre(&mut picture, RUSHLIGHT.name, 0, 5);
    picture
}

/// A byte for each row of eight pixels, with ones where they have that colour.
pub fn stencil(pixels: &[u8], colour: u8) -> Vec<u8> {
    pixels.chunks(8).map(|row| row.iter().fold(0, |bits, &pixel| bits << 1 | u8::from(pixel == colour))).collect()
}
