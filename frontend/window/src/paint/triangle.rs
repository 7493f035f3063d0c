//! Fills triangles a row at a time. A pixel is inside if its centre is, and an edge belongs to what lies right of it or
//! below it, so that neighbours neither overlap nor leave a gap.

use std::array;
use std::ops::Range;

use egui::Pos2;
use egui::epaint::Vertex;

use super::{Atlas, Canvas};

/// Red, green and blue, already multiplied by the alpha that follows them; then the texel's column and row.
type Attributes = [f32; 6];

pub(super) fn draw(canvas: &mut Canvas, atlas: &Atlas, mut vertices: [&Vertex; 3], scale: f32) {
    vertices.sort_unstable_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [top, middle, bottom] = vertices.map(|vertex| vertex.pos * scale);
    let (near, far) = (middle - top, bottom - top);
    let area = near.x * far.y - far.x * near.y;
    if !area.is_normal() {
        return;
    }
    let [origin, second, third] = vertices.map(|vertex| attributes(vertex, atlas));
    let slope = |near: f32, far: f32| -> Attributes {
        array::from_fn(|index| ((second[index] - origin[index]) * far - (third[index] - origin[index]) * near) / area)
    };
    let (rightward, downward) = (slope(near.y, far.y), slope(-near.x, -far.x));
    let flat = (origin == second && origin == third).then(|| shade(&origin, atlas));

    for row in centres_within(top.y, bottom.y, &canvas.rows) {
        let y = row as f32 + 0.5;
        let crossing = |from: Pos2, to: Pos2| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        let long = crossing(top, bottom);
        let short = if y < middle.y { crossing(top, middle) } else { crossing(middle, bottom) };
        let columns = centres_within(long.min(short), long.max(short), &canvas.columns);
        let x = columns.start as f32 + 0.5;
        let Some(span) = canvas.pixels[row * canvas.stride..].get_mut(columns) else { continue };
        match flat {
            Some(colour) if colour >> 24 == 0xFF => span.fill(colour & 0xFF_FFFF),
            Some(colour) => span.iter_mut().for_each(|pixel| *pixel = over(colour, *pixel)),
            None => {
                let mut here: Attributes = array::from_fn(|index| {
                    origin[index] + rightward[index] * (x - top.x) + downward[index] * (y - top.y)
                });
                for pixel in span {
                    *pixel = over(shade(&here, atlas), *pixel);
                    here = array::from_fn(|index| here[index] + rightward[index]);
                }
            }
        }
    }
}

fn attributes(vertex: &Vertex, atlas: &Atlas) -> Attributes {
    let [red, green, blue, alpha] = vertex.color.to_array().map(f32::from);
    [red, green, blue, alpha, vertex.uv.x * atlas.size[0] as f32, vertex.uv.y * atlas.size[1] as f32]
}

fn centres_within(from: f32, to: f32, clip: &Range<usize>) -> Range<usize> {
    ((from - 0.5).ceil() as usize).max(clip.start)..((to - 0.5).ceil() as usize).min(clip.end)
}

/// `0xAARRGGBB`. egui puts glyphs on whole pixels, so the nearest texel is the right one.
fn shade(&[red, green, blue, alpha, column, row]: &Attributes, atlas: &Atlas) -> u32 {
    let coverage = atlas.coverage.get(row as usize * atlas.size[0] + column as usize).copied().unwrap_or(0);
    let share = f32::from(coverage) / 255.0;
    let level = |channel: f32| (channel * share + 0.5) as u8;
    u32::from_be_bytes([level(alpha), level(red), level(green), level(blue)])
}

fn over(colour: u32, below: u32) -> u32 {
    let alpha = colour >> 24;
    let rest = 256 - alpha - (alpha >> 7);
    let dimmed = |mask: u32| (((below & mask) * rest) >> 8) & mask;
    let [_, red, green, blue] = (dimmed(0xFF_00FF) | dimmed(0x00_FF00)).to_be_bytes();
    let [_, more_red, more_green, more_blue] = colour.to_be_bytes();
    u32::from_be_bytes([
        0,
        red.saturating_add(more_red),
        green.saturating_add(more_green),
        blue.saturating_add(more_blue),
    ])
}
