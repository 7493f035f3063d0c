//! What a debugger sees of the VGA.

use undercroft_cpu::Memory;
use undercroft_machine::{Beam, Chip, Frame, PixelSource};

use super::Vga;
use super::line::{Painter, cell_addresses, panning};
use super::registers::ShiftMode;

/// The planes as a space of their own, one after another.
pub const PLANES_SIZE: u32 = 4 << 16;

impl Vga {
    pub fn peek_planes(&self, address: u32, memory: &Memory) -> u8 {
        self.planes.view(memory).cell(address as u16).to_le_bytes()[(address >> 16) as usize % 4]
    }

    pub fn poke_planes(&mut self, address: u32, value: u8, memory: &mut Memory) {
        self.planes.poke(address as u16, (address >> 16) as usize % 4, value, memory);
    }

    /// Where the CPU reaches a byte of the planes just now. Unless they are chained, all four share an address.
    pub fn address_in_window(&self, address: u32) -> u32 {
        self.path.address_of(address as u16, (address >> 16) as u16 % 4)
    }

    pub fn beam(&self, now: u64) -> Beam {
        self.raster.position(now)
    }

    pub fn chip(&self) -> Chip {
        let registers = &self.registers;
        Chip::new("vga")
            .with("miscellaneous", registers.miscellaneous.0)
            .with_named("reset clocking_mode map_mask character_map_select memory_mode", registers.sequencer.all())
            .with_named(
                "set_reset enable_set_reset color_compare data_rotate read_map_select graphics_mode \
                 graphics_miscellaneous color_dont_care bit_mask",
                registers.graphics.all(),
            )
            .with_named(
                "horizontal_total horizontal_display_end start_horizontal_blanking end_horizontal_blanking \
                 start_horizontal_retrace end_horizontal_retrace vertical_total overflow preset_row_scan \
                 maximum_scan_line cursor_start cursor_end start_address_high start_address_low cursor_location_high \
                 cursor_location_low vertical_retrace_start vertical_retrace_end vertical_display_end offset \
                 underline_location start_vertical_blanking end_vertical_blanking crtc_mode_control line_compare",
                registers.crtc.all(),
            )
            .with("internal_palette", &registers.attribute.all()[..16])
            .with_named(
                "attribute_mode_control overscan_color color_plane_enable pel_panning color_select",
                registers.attribute.all().into_iter().skip(16),
            )
            .with("pel_mask", registers.dac.pel_mask)
            .with("dac_address", registers.dac.address())
            .with("frame_size", self.frame_size())
    }

    pub fn palette(&self) -> Vec<u32> {
        (0..=u8::MAX).map(|index| self.registers.dac.colour(index)).collect()
    }

    pub fn indexed_frame(&self, memory: &Memory) -> Option<Frame> {
        let (lines, (width, _)) = (self.screen.lines_shown(), self.frame_size());
        if lines.is_empty() || width != self.frame().width {
            return None;
        }
        let (scene, mut painter) = (self.registers.scene(&self.planes, memory), Painter::default());
        painter.prepare(&scene, u32::from);
        let mut pixels = vec![0; width * lines.len()];
        pixels.chunks_mut(width).zip(lines).for_each(|(row, &line)| painter.paint(&scene, line, row));
        Some(Frame { width, height: lines.len(), pixels })
    }

    pub fn pixel_sources(&self, x: usize, y: usize) -> Vec<PixelSource> {
        let Some(&line) = self.screen.lines_shown().get(y).filter(|_| x < self.frame().width) else {
            return Vec::new();
        };
        let (registers, x) = (&self.registers, x + panning(&self.registers, line));
        let (character, dot) = (x / registers.character_pixels(), (x % registers.character_pixels()) as u16);
        let cell = cell_addresses(&registers.crtc, line)(character);
        let source = |role: &str, plane: u16| PixelSource::new(role, self.path.address_of(cell, plane), 1);
        match (registers.attribute.graphics(), registers.graphics.shift_mode()) {
            (false, _) => vec![source("character", 0), source("attribute", 1)],
            (true, ShiftMode::Packed) if registers.sequencer.chain_4() => vec![source("pixel", dot % 4)],
            (true, ShiftMode::Packed) => vec![source(&format!("plane {}", dot % 4), dot % 4)],
            (true, ShiftMode::Interleaved) => vec![source("pixels", dot / 4)],
            (true, ShiftMode::Planar) => vec![source("planes", 0)],
        }
    }
}
