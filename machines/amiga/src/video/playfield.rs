//! Denise's shifters, which turn a word of each plane into sixteen colour numbers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{LINE_PIXELS, Mode, PLANES};

/// Two for each `x`, and room for a word that starts at the last.
const HIRES_PIXELS: usize = 2 * (LINE_PIXELS as usize + 48);
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
/// Planes 1, 3 and 5, which are the first of dual playfields.
pub const ODD_PLANES: u8 = 0x15;

/// For each byte, its bits from the top, each in `PARTS` bytes of its own.
const fn spread<const PARTS: usize>() -> [[u64; PARTS]; 256] {
    let (mut table, mut index) = ([[0; PARTS]; 256], 0);
    while index < 256 * 8 * PARTS {
        let (value, byte) = (index / (8 * PARTS), index % (8 * PARTS));
        table[value][byte / 8] |= ((value >> (7 - byte / PARTS) & 1) as u64) << (8 * (byte % 8));
        index += 1;
    }
    table
}

static LORES: [[u64; 2]; 256] = spread();
static HIRES: [[u64; 1]; 256] = spread();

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
    pub fn load(&mut self, slot: u16, mode: Mode, scroll: u16) {
        (0..PLANES).for_each(|plane| self.shift_out(plane, &[self.latches[plane]], slot, mode, scroll));
    }

    /// Shows a run of one plane's words, for the first of which plane 1 came in that slot.
    #[inline]
    pub fn shift_out(&mut self, plane: usize, words: &[u16], slot: u16, mode: Mode, scroll: u16) {
        if plane < mode.planes_shown() {
            let pixels = self.numbers[2 * usize::from(shown_at(slot, plane % 2, mode, scroll))..].as_chunks_mut().0;
            if mode.is_hires() { place(pixels, plane, words, &HIRES) } else { place(pixels, plane, words, &LORES) }
        }
    }

    pub fn clear(&mut self) {
        self.numbers.fill(0);
    }
}

/// Sets one plane's bit in eight pixels at a time.
#[inline(always)]
fn place<const PARTS: usize>(pixels: &mut [[u8; 8]], plane: usize, words: &[u16], spread: &[[u64; PARTS]; 256]) {
    for (halves, word) in pixels.as_chunks_mut::<PARTS>().0.as_chunks_mut::<2>().0.iter_mut().zip(words) {
        for (parts, byte) in halves.iter_mut().zip(word.to_be_bytes()) {
            let bits = spread[usize::from(byte)];
            let merged = |part: usize| u64::from_le_bytes(parts[part]) & !(EACH_BYTE << plane) | bits[part] << plane;
            *parts = std::array::from_fn(|part| merged(part).to_le_bytes());
        }
    }
}
