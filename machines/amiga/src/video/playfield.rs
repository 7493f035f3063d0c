//! Denise's shifters, which turn a word of each plane into sixteen colour numbers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{LINE_PIXELS, Mode, PLANES};

/// Two for each `x`, and room for a word that starts at the last.
const HIRES_PIXELS: usize = 2 * (LINE_PIXELS as usize + 48);
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
/// Planes 1, 3 and 5, which are the first of dual playfields.
pub const ODD_PLANES: u8 = 0x15;

/// For each value, its bits from the top, each repeated so that they fill eight bytes.
const fn spread<const VALUES: usize>() -> [u64; VALUES] {
    let (mut table, mut index, bits) = ([0; VALUES], 0, VALUES.ilog2() as usize);
    while index < 8 * VALUES {
        let (value, byte) = (index / 8, index % 8);
        table[value] |= ((value >> (bits - 1 - byte * bits / 8) & 1) as u64) << (8 * byte);
        index += 1;
    }
    table
}

static LORES: [u64; 16] = spread();
static HIRES: [u64; 256] = spread();

/// The `x` at which the odd (0) or even (1) planes of a word show, when its plane 1 came in that slot. The shifters
/// load when the beam's low bits next match BPLCON1.
#[inline]
pub fn shown_at(slot: u16, group: usize, mode: Mode, scroll: u16) -> u16 {
    let ready = 2 * slot + 2;
    ready + ((scroll >> (4 * group)).wrapping_sub(ready) & if mode.is_hires() { 7 } else { 15 }) + 1
}

/// One line's colour numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Playfield {
    pub latches: [u16; PLANES],
    #[serde(with = "serde_bytes")]
    numbers: [u8; HIRES_PIXELS],
}

impl Default for Playfield {
    fn default() -> Self {
        Self { latches: [0; PLANES], numbers: [0; HIRES_PIXELS] }
    }
}

impl Playfield {
    /// Two numbers for each `x`.
    #[inline]
    pub fn numbers(&self, x: &Range<u16>) -> &[[u8; 2]] {
        &self.numbers.as_chunks().0[x.start.into()..x.end.into()]
    }

    /// Shifts the latches out, as plane 1's arrival in that slot makes Denise do.
    #[inline]
    pub fn load(&mut self, slot: u16, mode: Mode, scroll: u16) {
        for group in 0..2 {
            let x = shown_at(slot, group, mode, scroll);
            if mode.is_hires() {
                self.place::<2>(x, group, mode, |word, part| HIRES[usize::from(word >> (8 - 8 * part) & 255)]);
            } else {
                self.place::<4>(x, group, mode, |word, part| LORES[usize::from(word >> (12 - 4 * part) & 15)]);
            }
        }
    }

    /// Converts eight pixels at a time.
    #[inline(always)]
    fn place<const PARTS: usize>(&mut self, x: u16, group: usize, mode: Mode, spread: impl Fn(u16, usize) -> u64) {
        let mut parts = [0; PARTS];
        for plane in [group, group + 2, group + 4].into_iter().filter(|&plane| plane < mode.planes_shown()) {
            (0..PARTS).for_each(|part| parts[part] |= spread(self.latches[plane], part) << plane);
        }
        let others = EACH_BYTE * u64::from(ODD_PLANES << (1 - group));
        for (bytes, part) in self.numbers[2 * usize::from(x)..][..8 * PARTS].as_chunks_mut().0.iter_mut().zip(parts) {
            *bytes = (u64::from_le_bytes(*bytes) & others | part).to_le_bytes();
        }
    }

    pub fn clear(&mut self) {
        self.numbers.fill(0);
    }
}
