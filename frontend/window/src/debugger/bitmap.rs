//! Any memory as a picture, in the layouts that the four machines use.

use std::sync::Arc;

use egui::{ComboBox, DragValue, Rect, Sense, Ui, vec2};
use strum::VariantArray;
use undercroft::{Frame, MachineKind, Result};
use undercroft_debugger::{Debugger, Place};

use super::{Cached, Link, Scene, field, wheel_rows};
use crate::paint;
use crate::screens::theme::{BAD, FAINT, code};

const ROWS_A_NOTCH: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
enum Layout {
    #[strum(to_string = "One bitplane")]
    Plane,
    /// A word of each plane in turn.
    #[strum(to_string = "Four planes, as the ST")]
    Interleaved,
    #[strum(to_string = "4 bits a pixel")]
    Nibbles,
    #[strum(to_string = "8 bits a pixel")]
    Bytes,
    /// Big-endian, with red in the low bits.
    #[strum(to_string = "15-bit colour")]
    Rgb555,
}

impl Layout {
    fn bits(self) -> usize {
        match self {
            Self::Plane => 1,
            Self::Interleaved | Self::Nibbles => 4,
            Self::Bytes => 8,
            Self::Rgb555 => 16,
        }
    }

    /// The colour of the pixel that is so many from the start.
    fn colour(self, bytes: &[u8], pixel: usize, palette: &[u32]) -> u32 {
        let byte = |at: usize| usize::from(bytes.get(at).copied().unwrap_or(0));
        let bit = |at: usize| byte(at) >> (7 - pixel % 8) & 1;
        let index = match self {
            Self::Plane => return bit(pixel / 8) as u32 * 0xE0_E0E0,
            Self::Interleaved => (0..4).map(|plane| bit(pixel / 16 * 8 + plane * 2 + pixel / 8 % 2) << plane).sum(),
            Self::Nibbles => byte(pixel / 2) >> (4 - pixel % 2 * 4) & 0xF,
            Self::Bytes => byte(pixel),
            Self::Rgb555 => {
                let level = |shift: usize| ((byte(pixel * 2) << 8 | byte(pixel * 2 + 1)) >> shift << 3) as u8;
                return u32::from_be_bytes([0, level(0), level(5), level(10)]);
            }
        };
        palette.get(index).copied().unwrap_or(0)
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Window {
    start: Place,
    layout: Layout,
    width: usize,
    first_colour: usize,
}

impl Window {
    /// On what is being shown.
    fn usual(scene: &Scene) -> Self {
        let machine = scene.debugger.machine();
        let (layout, region) = match scene.game.kind() {
            MachineKind::Pc => (Layout::Bytes, None),
            MachineKind::St => (Layout::Interleaved, None),
            MachineKind::Amiga => (Layout::Plane, None),
            MachineKind::Saturn => (Layout::Rgb555, machine.regions().into_iter().find(|it| it.name.contains("frame"))),
        };
        let shown = || machine.pixel_sources(0, 0).first().map_or(0, |source| source.address);
        let (address, width) = region.map_or_else(|| (shown(), 320), |framebuffer| (framebuffer.range.start, 512));
        Self { start: Place { space: 0, address }, layout, width, first_colour: 0 }
    }

    fn row_bytes(self) -> usize {
        self.width * self.layout.bits() / 8
    }

    fn draw(self, debugger: &Debugger, height: usize) -> Result<Arc<Frame>> {
        let left = debugger.machine().spaces()[self.start.space].size.saturating_sub(self.start.address);
        let bytes = debugger.read(self.start, left.min((self.row_bytes() * height) as u32))?;
        let palette = debugger.machine().palette();
        let palette = palette.get(self.first_colour..).unwrap_or_default();
        let pixels = (0..self.width * height).map(|pixel| self.layout.colour(&bytes, pixel, palette)).collect();
        Ok(Arc::new(Frame { width: self.width, height, pixels }))
    }
}

#[derive(Default)]
pub struct Bitmap {
    typed: String,
    problem: Option<String>,
    window: Option<Window>,
    wheel: f32,
    picture: Cached<(u64, Window, usize), Result<Arc<Frame>>>,
}

impl Bitmap {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        const MOST_HEIGHT: usize = 2048;
        let window = self.window.get_or_insert_with(|| Window::usual(scene));
        if let Some(text) = field(ui, &mut self.typed, "An address, a symbol or an expression") {
            let found = scene.debugger.place(text);
            self.problem = found.map(|(place, _)| window.start = place).err().map(|error| error.to_string());
        }
        ui.horizontal_wrapped(|ui| {
            ComboBox::from_id_salt("layout").selected_text(window.layout.to_string()).show_ui(ui, |ui| {
                Layout::VARIANTS
                    .iter()
                    .for_each(|&it| drop(ui.selectable_value(&mut window.layout, it, it.to_string())));
            });
            ui.add(DragValue::new(&mut window.width).range(8..=1024).suffix(" wide"));
            ui.add(DragValue::new(&mut window.first_colour).range(0..=2047).prefix("from colour "));
        });
        window.width = window.width.next_multiple_of(8);
        self.problem.iter().for_each(|problem| drop(ui.colored_label(BAD, problem)));
        ui.add(egui::Label::new(code(scene.debugger.locate(window.start).to_string(), FAINT)).truncate());

        let moved = wheel_rows(ui, &mut self.wheel) * ROWS_A_NOTCH * window.row_bytes() as i32;
        let last = scene.debugger.machine().spaces()[window.start.space].size - 1;
        window.start.address = window.start.address.saturating_add_signed(moved).min(last);
        let room = ui.available_rect_before_wrap();
        let fitting = (room.width() / window.width as f32).max(f32::EPSILON);
        let scale = if fitting >= 1.0 { fitting.floor() } else { fitting };
        let height = ((room.height() / scale) as usize).min(MOST_HEIGHT);
        match self.picture.get((scene.game.revision, *window, height), || window.draw(scene.debugger, height)) {
            Ok(frame) => {
                let rect = Rect::from_min_size(room.min, vec2(window.width as f32, height as f32) * scale);
                paint::picture(ui, rect, frame);
                let response = ui.allocate_rect(rect, Sense::CLICK);
                if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                    let (x, y) = paint::pixel_at(pointer, rect, frame);
                    let offset = (y * window.width as u32 + x) * window.layout.bits() as u32 / 8;
                    let address = window.start.address.saturating_add(offset).min(last);
                    scene.link = Some(Link::Memory(Place { address, ..window.start }));
                }
            }
            Err(error) => drop(ui.colored_label(BAD, error.to_string())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_finds_its_pixel() {
        let palette: Vec<u32> = (0..256).collect();
        let bytes = [0x00, 0x40, 0x7C, 0x00, 0x00, 0x40, 0x00, 0x40];
        assert_eq!(Layout::Interleaved.colour(&bytes, 9, &palette), 0b1101);
        assert_eq!([4, 5].map(|pixel| Layout::Nibbles.colour(&bytes, pixel, &palette)), [0x7, 0xC]);
        assert_eq!(Layout::Rgb555.colour(&bytes, 1, &palette), 0x00_00F8);
        assert_eq!([8, 9].map(|pixel| Layout::Plane.colour(&bytes, pixel, &palette) != 0), [false, true]);
    }
}
