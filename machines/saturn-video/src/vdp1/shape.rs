//! Shapes.
//!
//! Every sprite and polygon is a quadrilateral ABCD. Two points walk the edges AD and BC, the longer edge setting the
//! pace, and at each step a line is drawn between them with one row of the texture.

use super::command::{Command, Mode, Point, Viewport, wrap};
use super::line::{End, Liner};
use super::pen::Pen;
use super::ramp::Ramp;
use super::texture::Texture;
use crate::ram::Vram;

/// A shape is put aside once it has taken this long, so that drawing never runs far ahead of the clock.
const SLICE_CYCLES: u32 = 4096;
const GOURAUD_TABLE_CYCLES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    NormalSprite,
    ScaledSprite,
    DistortedSprite,
    Polygon,
    Polyline,
    Line,
}

pub struct Progress {
    pub cycles: u32,
    /// Where to go on, if the shape is unfinished.
    pub next_line: Option<u16>,
}

impl Shape {
    pub fn is_sprite(self) -> bool {
        matches!(self, Self::NormalSprite | Self::ScaledSprite | Self::DistortedSprite)
    }

    pub fn draw(self, command: &Command, vram: &Vram, viewport: &Viewport, pen: &mut Pen, first_line: u16) -> Progress {
        let textured = self.is_sprite();
        let texture = if textured { Texture::of_sprite(vram, command) } else { Texture::flat(vram, command.colour()) };
        let mut cycles = 0;
        if first_line == 0 {
            cycles = texture.cycles + u32::from(command.mode().contains(Mode::GOURAUD)) * GOURAUD_TABLE_CYCLES;
        }
        let last_texel = if textured { command.texture_size().map(|size| (size - 1).max(0)) } else { [0, 0] };
        let [columns, rows] =
            [0, 1].map(|axis| if command.flips()[axis] { [last_texel[axis], 0] } else { [0, last_texel[axis]] });
        let points = self.corners(command, last_texel);
        let corners: [End; 4] = std::array::from_fn(|index| {
            let shade = vram.word(command.gouraud_address() + 2 * index as u32);
            End {
                point: [0, 1].map(|axis| wrap(points[index][axis] + i32::from(viewport.origin[axis]))),
                shade: [0, 5, 10].map(|shift| i32::from(shade >> shift & 31)),
                column: columns[usize::from(matches!(index, 1 | 2))],
            }
        });

        if matches!(self, Self::Line | Self::Polyline) {
            let mut liner = Liner::new(pen, texture, false);
            for side in 0..if self == Self::Line { 1 } else { 4 } {
                cycles += liner.draw(corners[side], corners[(side + 1) % 4], 0);
            }
            return Progress { cycles, next_line: None };
        }

        let [a, b, c, d] = corners;
        let steps = length(a, d).max(length(b, c)) & 0xFFF;
        let (left, right) = (Edge::new(a, d, steps), Edge::new(b, c, steps));
        let row = Ramp::spread(rows[0], rows[1], steps);
        let mut liner = Liner::new(pen, texture, true);
        for line in first_line.into()..=steps {
            if cycles >= SLICE_CYCLES {
                return Progress { cycles, next_line: Some(line as u16) };
            }
            cycles += liner.draw(left.at(line), right.at(line), row.at(line));
        }
        Progress { cycles, next_line: None }
    }

    pub fn corners(self, command: &Command, last_texel: Point) -> [Point; 4] {
        let vertices @ [a, size, c, _] = command.vertices();
        let [[left, right], [top, bottom]] = match self {
            Self::NormalSprite => [0, 1].map(|axis| [a[axis], a[axis] + last_texel[axis]]),
            Self::ScaledSprite => [0, 1].map(|axis| {
                let (fixed, size) = (a[axis], size[axis]);
                match command.zoom_point()[axis] {
                    0 => [fixed, c[axis]],
                    1 => [fixed, fixed + size],
                    2 => [fixed - (size >> 1), fixed + ((size + 1) >> 1)],
                    _ => [fixed - size, fixed],
                }
            }),
            _ => return vertices,
        };
        [[left, top], [right, top], [right, bottom], [left, bottom]]
    }
}

fn delta(from: End, to: End) -> Point {
    [0, 1].map(|axis| wrap(to.point[axis] - from.point[axis]))
}

fn length(from: End, to: End) -> i32 {
    let [dx, dy] = delta(from, to);
    dx.abs().max(dy.abs())
}

struct Edge {
    /// How many of its own steps the edge has taken at each line of the shape.
    pace: Ramp,
    x: Ramp,
    y: Ramp,
    shade: [Ramp; 3],
    column: i32,
}

impl Edge {
    fn new(from: End, to: End, shape_steps: i32) -> Self {
        let ([dx, dy], steps) = (delta(from, to), length(from, to));
        let backwards = (if dy.abs() > dx.abs() { dy } else { dx }) < 0;
        Self {
            pace: Ramp::coordinate(0, steps, shape_steps, backwards),
            x: Ramp::coordinate(from.point[0], dx, steps, dy < 0),
            y: Ramp::coordinate(from.point[1], dy, steps, dx < 0),
            shade: [0, 1, 2].map(|field| Ramp::spread(from.shade[field], to.shade[field], steps)),
            column: from.column,
        }
    }

    #[inline(always)]
    fn at(&self, line: i32) -> End {
        let step = self.pace.at(line);
        End {
            point: [wrap(self.x.at(step)), wrap(self.y.at(step))],
            shade: [self.shade[0].at(step), self.shade[1].at(step), self.shade[2].at(step)],
            column: self.column,
        }
    }
}
