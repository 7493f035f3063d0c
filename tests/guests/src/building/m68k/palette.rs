//! The two palettes of 16 colours, and how the shared art's 32 are shown in them.

use undercroft_art::picture::{BLOOD, GOLD, IRON, MOSS, STONE, WHITE, brightest};
use undercroft_art::{Constants, named};

/// Black, six of stone, two of moss, three of gold, two of blood, iron and white.
#[rustfmt::skip]
pub const DUNGEON: [u16; 16] = [
    0x000, 0x111, 0x222, 0x333, 0x444, 0x554, 0x665, 0x131, 0x351, 0x210, 0x641, 0x762, 0x401, 0x721, 0x234, 0x777,
];

/// Above and below the view, the stone is slate and the lamps are bright.
#[rustfmt::skip]
pub const INTERFACE: [u16; 16] = [
    0x000, 0x012, 0x123, 0x134, 0x245, 0x456, 0x567, 0x030, 0x272, 0x320, 0x641, 0x762, 0x300, 0x700, 0x235, 0x777,
];

/// For each of the art's colours, two of ours to lay out as a chequerboard.
#[rustfmt::skip]
const CHEQUERS: [[u8; 2]; 32] = [
    [0, 0], [0, 0], [1, 0], [1, 1], [2, 1], [2, 2], [3, 2], [3, 3], [4, 4], [5, 5], [6, 5], [6, 6],
    [7, 0], [7, 7], [8, 7], [8, 8],
    [9, 0], [9, 9], [10, 9], [10, 10], [11, 11],
    [12, 0], [12, 12], [13, 13],
    [14, 1], [14, 14], [15, 14], [15, 15],
    [13, 10], [11, 10], [11, 11], [15, 15],
];

pub fn dithered(colour: u8, x: usize, y: usize) -> u8 {
    CHEQUERS[usize::from(colour)][(x + y) % 2]
}

pub fn solid(colour: u8) -> u8 {
    dithered(colour, 0, 0)
}

pub fn constants() -> Constants {
    named(
        [
            ("COLOUR_BLACK", STONE[0]),
            ("COLOUR_UNLIT", STONE[4]),
            ("COLOUR_TEXT", brightest(STONE)),
            ("COLOUR_GREEN", brightest(MOSS)),
            ("COLOUR_BROWN", GOLD[2]),
            ("COLOUR_GOLD", brightest(GOLD)),
            ("COLOUR_RED", brightest(BLOOD)),
            ("COLOUR_IRON", IRON[2]),
            ("COLOUR_WHITE", WHITE),
        ]
        .map(|(name, colour)| (name, solid(colour).into())),
    )
}
