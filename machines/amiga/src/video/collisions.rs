//! Collisions between the odd planes, the even planes and the four pairs of sprites, inside the display window.
//!
//! CLXCON says which planes count and what they must hold. While none counts, every pixel matches, and the bitplanes
//! need not be read.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::playfield::{ODD_PLANES, Playfield};
use super::sprites::Sprites;

/// The pairs behind CLXDAT's bits from 9 up.
const PAIRS: [[u16; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Collisions {
    /// CLXCON.
    pub control: u16,
    /// CLXDAT.
    pub found: u16,
    /// This line's, if planes have counted in it.
    playfield: Option<Box<Playfield>>,
}

impl Collisions {
    fn enabled_planes(&self) -> u8 {
        (self.control >> 6) as u8 & 0x3F
    }

    #[inline]
    pub fn needs_planes(&self) -> bool {
        self.enabled_planes() != 0
    }

    /// Where bitplane data should go, if it is needed.
    #[inline]
    pub fn playfield(&mut self) -> Option<&mut Playfield> {
        self.needs_planes().then(|| &mut **self.playfield.get_or_insert_default())
    }

    /// Whether the odd planes and the even planes match, in each half of the pixel.
    fn matches(&self, x: u16) -> [[bool; 2]; 2] {
        let numbers = self.playfield.as_ref().map_or([0; 2], |playfield| playfield.numbers(&(x..x + 1))[0]);
        let wrong = numbers.map(|number| (number ^ self.control as u8) & self.enabled_planes());
        wrong.map(|wrong| [wrong & ODD_PLANES == 0, wrong & !ODD_PLANES == 0])
    }

    #[inline]
    pub fn detect(&mut self, x: Range<u16>, sprites: &Sprites) {
        if self.found & 1 == 0 && x.clone().any(|x| self.matches(x).contains(&[true; 2])) {
            self.found |= 1;
        }
        for (x, bits) in sprites.pixels(&x) {
            // The odd sprite of a pair counts only if it is enabled.
            let is_there =
                |pair: u16| bits >> (4 * pair) & if self.control >> (12 + pair) & 1 != 0 { 15 } else { 3 } != 0;
            let pairs = (0..4).fold(0, |pairs, pair| pairs | u16::from(is_there(pair)) << pair);
            for [odd, even] in self.matches(x) {
                self.found |= (pairs * u16::from(odd)) << 1 | (pairs * u16::from(even)) << 5;
            }
            for ([first, second], bit) in PAIRS.into_iter().zip(9..) {
                self.found |= (pairs >> first & pairs >> second & 1) << bit;
            }
        }
    }

    #[inline]
    pub fn end_line(&mut self) {
        self.playfield = None;
    }
}
