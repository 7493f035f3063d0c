//! The framebuffers' layouts, and erasure.

use serde::{Deserialize, Serialize};

use crate::ram::Ram;

/// 256 rows.
pub type Framebuffer = Ram<0x4_0000>;

const ROW_BYTES: u32 = 1024;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// 512 by 256 pixels of 16 bits.
    #[default]
    Words,
    /// 1024 by 256 pixels of 8 bits.
    WideBytes,
    /// 512 by 512 pixels of 8 bits. The lower half lies to the right of the upper.
    SquareBytes,
}

impl Layout {
    #[inline(always)]
    pub fn address(self, x: u32, y: u32) -> u32 {
        y % 256 * ROW_BYTES
            + match self {
                Self::Words => x % 512 * 2,
                Self::WideBytes => x % 1024,
                Self::SquareBytes => x % 512 + (y & 256) * 2,
            }
    }

    /// The CPUs see every layout row after row.
    pub fn bus_address(self, offset: u32) -> u32 {
        if self == Self::SquareBytes { self.address(offset % 512, offset / 512) } else { offset }
    }
}

/// The framebuffer that VDP2 reads.
#[derive(Clone, Copy)]
pub struct Displayed<'a> {
    pub(super) pixels: &'a Framebuffer,
    pub(super) layout: Layout,
    pub rotated: bool,
}

impl Displayed<'_> {
    /// An 8-bit pixel reaches VDP2 with its upper lines high.
    fn byte(&self, address: u32) -> u16 {
        0xFF00 | u16::from(self.pixels.byte(address))
    }

    pub fn peek(&self, offset: u32) -> u8 {
        self.pixels.byte(offset)
    }

    /// A pixel's offset and length.
    pub fn place(&self, x: u32, y: u32) -> (u32, u32) {
        (self.layout.address(x, y), if self.layout == Layout::Words { 2 } else { 1 })
    }

    /// Fills a line of the picture, which has two dots to a word if it is `high_resolution`.
    pub fn read_line(&self, y: u32, high_resolution: bool, line: &mut [u16]) {
        let row: [u8; ROW_BYTES as usize] = self.pixels.group(y * ROW_BYTES);
        let words = row.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
        match (self.layout, high_resolution) {
            (Layout::Words, false) => line.iter_mut().zip(words).for_each(|(dot, word)| *dot = word),
            (Layout::Words, true) => {
                line.as_chunks_mut().0.iter_mut().zip(words).for_each(|(dots, word)| *dots = [word; 2])
            }
            _ => {
                for (x, dot) in (0..).zip(line) {
                    *dot = self.byte(y * ROW_BYTES + (x << u32::from(!high_resolution)));
                }
            }
        }
    }

    /// One pixel of a rotated framebuffer, which is transparent all around.
    pub fn pixel(&self, x: u32, y: u32) -> u16 {
        match self.layout {
            Layout::Words if x < 512 && y < 256 => self.pixels.word(self.layout.address(x, y)),
            Layout::SquareBytes if x < 512 && y < 512 => self.byte(self.layout.address(x, y)),
            _ => 0,
        }
    }
}

/// The word to fill with, and the upper left and lower right corners. X counts groups of eight words.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Erase {
    pub ewdr: u16,
    pub ewlr: u16,
    pub ewrr: u16,
}

impl Erase {
    fn top(self) -> u32 {
        u32::from(self.ewlr & 0x1FF)
    }

    fn bottom(self) -> u32 {
        u32::from(self.ewrr & 0x1FF)
    }

    fn left(self) -> u32 {
        u32::from(self.ewlr >> 9 & 0x3F) * 8
    }

    fn width(self) -> u32 {
        (u32::from(self.ewrr >> 9) * 8).saturating_sub(self.left())
    }

    fn fill(self, framebuffer: &mut Framebuffer, layout: Layout, y: u32, words: u32) {
        let row_words = if layout == Layout::SquareBytes { 256 } else { 512 };
        let row = &mut framebuffer.words_mut()[layout.address(0, y) as usize / 2..][..row_words];
        let (wrapped, straight) = row.split_at_mut(self.left() as usize % row_words);
        let straight_words = straight.len().min(words as usize);
        let wrapped_words = wrapped.len().min(words as usize - straight_words);
        straight[..straight_words].fill(self.ewdr.to_be_bytes());
        wrapped[..wrapped_words].fill(self.ewdr.to_be_bytes());
    }

    /// One row is erased for each line shown.
    pub(super) fn behind_beam(self, framebuffer: &mut Framebuffer, layout: Layout, lines: u16) {
        for y in (self.top()..=self.bottom()).take(lines.into()) {
            self.fill(framebuffer, layout, y, self.width().max(2));
        }
    }

    /// A word takes a cycle, and what does not fit into V-blank is left.
    pub(super) fn in_vblank(self, framebuffer: &mut Framebuffer, layout: Layout, mut cycles: u32) {
        const ROW_CYCLES: u32 = 8;
        for y in self.top()..=self.bottom().max(self.top()) {
            cycles = cycles.saturating_sub(ROW_CYCLES);
            let words = self.width().max(8).min(cycles.next_multiple_of(8));
            self.fill(framebuffer, layout, y, words);
            cycles = cycles.saturating_sub(words);
        }
    }
}
