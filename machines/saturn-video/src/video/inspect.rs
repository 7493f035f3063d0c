//! What a debugger sees of the two chips. Pictures are drawn afresh, with the registers as they are now.

use undercroft_machine::{Beam, Chip, Command, Event, Frame, Image, PixelSource};

use super::Video;
use crate::vdp1::{Entry, Framebuffer};
use crate::vdp2::{Picture, Probe, Renderer};

/// Offsets.
pub const FRAMEBUFFER: u32 = 0x08_0000;
const VDP2_VRAM: u32 = 0x20_0000;

/// In the order of their bits in a mask of hidden layers.
pub const LAYERS: [&str; 6] = ["NBG3", "NBG2", "NBG1", "NBG0", "RBG0", "sprites"];

const COMMAND_BYTES: u32 = 32;

impl Video {
    /// Line 0 is the picture's first.
    pub fn beam(&self, now: u64) -> Beam {
        self.chips.beam.view(now)
    }

    pub fn chips(&self) -> [Chip; 2] {
        [self.chips.vdp1.chip(), self.chips.vdp2.chip()]
    }

    pub fn peek_shown(&self, offset: u32) -> u8 {
        self.chips.vdp1.displayed().peek(offset)
    }

    /// The commands begun since the last call, as events. They are noted only while `wanted`.
    #[inline]
    pub fn take_commands(&mut self, wanted: bool, base: u32) -> impl Iterator<Item = Event> + use<> {
        let untold = std::mem::replace(&mut self.chips.vdp1.ledger.untold, wanted.then(Vec::new));
        untold.into_iter().flatten().map(move |entry| entry.event(base))
    }

    pub fn palette(&self) -> Vec<u32> {
        self.chips.vdp2.colours()
    }

    fn scale(&self) -> [i32; 2] {
        self.chips.vdp1.scale(self.frame().width > 352, self.frame().height > 256)
    }

    pub fn display_list(&self) -> Vec<Command> {
        self.chips.vdp1.entries().iter().map(|entry| entry.describe(self.scale())).collect()
    }

    pub fn texture(&self, index: usize) -> Option<Image> {
        let (width, texels) = self.chips.vdp1.texels(&self.chips.vdp1.entries().get(index)?.command)?;
        Some(Image { width, height: texels.len() / width, pixels: self.chips.vdp2.sprite_colours(&texels) })
    }

    /// Draws the first lines of a field, or all.
    fn redraw(&self, entries: &[Entry], probe: Probe, lines: u16) -> Renderer {
        let (mut renderer, mut pixels) = (Renderer::new(Picture::default()), Framebuffer::default());
        let framebuffer = self.chips.vdp1.redraw(entries, &mut pixels);
        let beam = self.chips.beam.showing(self.chips.vdp2.registers.format());
        renderer.probe = probe;
        for _ in 0..lines.min(beam.height) {
            renderer.draw_line(&beam, &self.chips.vdp2, framebuffer);
        }
        renderer.picture.end_field(&beam, true);
        renderer
    }

    pub fn draw_without(&self, hidden: u32) -> Frame {
        self.redraw(&self.chips.vdp1.entries(), Probe { hidden, ..Probe::default() }, u16::MAX).picture.frame
    }

    pub fn pixel_sources(&self, x: u32, y: u32) -> Vec<PixelSource> {
        let (frame, entries) = (self.frame(), self.chips.vdp1.entries());
        if x as usize >= frame.width.min(self.chips.vdp2.registers.width()) || y as usize >= frame.height {
            return Vec::new();
        }
        let line = y >> u32::from(frame.height > 256);
        let probe = Probe { column: Some(x as usize), ..Probe::default() };
        let Probe { sources, sprite, .. } = self.redraw(&entries, probe, line as u16 + 1).probe;
        let Some(rotated) = sprite else {
            let in_vram =
                |source: PixelSource| PixelSource { address: VDP2_VRAM + source.address % 0x8_0000, ..source };
            return sources.into_iter().map(in_vram).collect();
        };
        let scale = self.scale();
        let point = rotated.unwrap_or([0, 1].map(|axis| ([x, y][axis] as i32) << 1 >> (1 + scale[axis])));
        let Some((entry, texel)) = self.chips.vdp1.drawer(&entries, point) else {
            let (offset, length) = self.chips.vdp1.displayed().place(point[0] as u32, line);
            return vec![PixelSource::new("framebuffer", FRAMEBUFFER + offset, length)];
        };
        let texel = texel.map(|(address, length)| PixelSource::new("texel", address % FRAMEBUFFER, length));
        texel.into_iter().chain([PixelSource::new("command", entry.address, COMMAND_BYTES)]).collect()
    }
}
