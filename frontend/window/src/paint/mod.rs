//! Draws egui's meshes and the guest's pictures on the CPU, so that the window needs no GPU.

mod scaler;
mod triangle;

use std::ops::Range;
use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, ImageData, Primitive};
use egui::{PaintCallback, Pos2, Rect, TexturesDelta, Ui, Vec2, vec2};
use undercroft::Frame;

/// The shape of every machine's monitor.
pub const MONITOR: Vec2 = vec2(4.0, 3.0);

/// The largest rectangle of that shape, centred.
pub fn fit(shape: Vec2, room: Rect) -> Rect {
    Rect::from_center_size(room.center(), shape * (room.size() / shape).min_elem().max(0.0))
}

/// Stretches a picture over a rectangle, sharply.
pub fn picture(ui: &Ui, rect: Rect, frame: &Arc<Frame>) {
    ui.painter().add(PaintCallback { rect, callback: frame.clone() });
}

/// The pixel at a place in a [`picture`], or the nearest.
pub fn pixel_at(place: Pos2, rect: Rect, frame: &Frame) -> (u32, u32) {
    let along = |offset: f32, length: f32, pixels: usize| {
        ((offset * pixels as f32 / length) as u32).min(pixels.saturating_sub(1) as u32)
    };
    let offset = place - rect.min;
    (along(offset.x, rect.width(), frame.width), along(offset.y, rect.height(), frame.height))
}

/// Pixels of `0x00RRGGBB`, and the part of them that may be drawn on.
struct Canvas<'a> {
    pixels: &'a mut [u32],
    stride: usize,
    columns: Range<usize>,
    rows: Range<usize>,
}

/// How much of each texel the glyphs cover. This is the only texture, since pictures go round egui.
#[derive(Default)]
struct Atlas {
    size: [usize; 2],
    coverage: Vec<u8>,
}

#[derive(Default)]
pub struct Painter {
    atlas: Atlas,
}

impl Painter {
    pub fn update_textures(&mut self, textures: &TexturesDelta) {
        for (_, delta) in textures.set.iter().filter(|(id, _)| *id == egui::TextureId::default()) {
            let ImageData::Color(image) = &delta.image;
            if delta.pos.is_none() {
                self.atlas = Atlas { size: image.size, coverage: vec![0; image.pixels.len()] };
            }
            let [left, top] = delta.pos.unwrap_or_default();
            let lines = self.atlas.coverage.chunks_exact_mut(self.atlas.size[0]).skip(top);
            for (line, row) in lines.zip(image.pixels.chunks_exact(image.size[0].max(1))) {
                line[left..].iter_mut().zip(row).for_each(|(coverage, texel)| *coverage = texel.a());
            }
        }
    }

    /// `scale` is the pixels in one of egui's points.
    pub fn paint(&self, primitives: &[ClippedPrimitive], scale: f32, pixels: &mut [u32], stride: usize) {
        let height = pixels.len() / stride;
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let clip = *clip_rect * scale;
            let span = |from: f32, to: f32, most| (from.round() as usize).min(most)..(to.round() as usize).min(most);
            let (columns, rows) = (span(clip.left(), clip.right(), stride), span(clip.top(), clip.bottom(), height));
            let mut canvas = Canvas { pixels, stride, columns, rows };
            match primitive {
                Primitive::Mesh(mesh) => {
                    for corners in mesh.indices.as_chunks::<3>().0 {
                        let vertices = corners.map(|index| &mesh.vertices[index as usize]);
                        triangle::draw(&mut canvas, &self.atlas, vertices, scale);
                    }
                }
                Primitive::Callback(PaintCallback { rect, callback }) => {
                    callback.downcast_ref().into_iter().for_each(|it| scaler::draw(&mut canvas, it, *rect * scale));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn a_wide_window_has_bars_and_the_pointer_stops_at_them() {
        let rect = fit(MONITOR, Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        assert_eq!(rect, Rect::from_min_size(pos2(240.0, 0.0), vec2(1440.0, 1080.0)));
        let frame = Frame { width: 320, height: 200, pixels: Vec::new() };
        let places = [pos2(0.0, 0.0), pos2(960.0, 540.0), pos2(1919.0, 1079.0)];
        assert_eq!(places.map(|place| pixel_at(place, rect, &frame)), [(0, 0), (160, 100), (319, 199)]);
    }

    #[test]
    fn a_translucent_rectangle_covers_each_pixel_once_and_keeps_within_its_clip() {
        let mut mesh = egui::Mesh::default();
        let colour = egui::Color32::from_rgba_premultiplied(0x40, 0, 0, 0x80);
        mesh.add_colored_rect(Rect::from_min_max(pos2(1.0, -3.0), pos2(9.0, 5.0)), colour);
        let clip_rect = Rect::from_min_max(Pos2::ZERO, pos2(7.0, 99.0));
        let painter = Painter { atlas: Atlas { size: [1, 1], coverage: vec![0xFF] } };
        let mut pixels = [0; 64];
        painter.paint(&[ClippedPrimitive { clip_rect, primitive: Primitive::Mesh(mesh) }], 1.0, &mut pixels, 8);
        let expected = |index| if (1..7).contains(&(index % 8)) && index / 8 < 5 { 0x40_0000 } else { 0 };
        assert_eq!(pixels, std::array::from_fn(expected));
    }
}
