//! What the view is made of: maps, textures and a table of sines.

use std::cmp::Reverse;

use undercroft_art::cells::cells;
use undercroft_art::masonry::{self, Surface};
use undercroft_art::picture::{Area, CLEAR, DARK, PALETTE, Picture, shade};
use undercroft_art::scene::{self, Eye, Place, Shape};
use undercroft_art::{Constants, named};
use undercroft_guests::building::big_endian;

use crate::rgb;

const LEVELS: &str = include_str!("../../../m68k/levels.txt");
/// The marks of the levels' text, in the order of the cells' numbers, and then where the party starts.
const MARKS: &str = ".#%!=>$kfsw@";
const MAP: Area = Area::new(0, 0, 22, 16);
const MAP_STRIDE: usize = 32;
const ANGLES: usize = 64;

/// Where they go in VDP1's memory.
const TEXTURES: usize = 0x2_0000;
const SIDE: usize = 64;
const TILE_SIDE: usize = SIDE / 2;
const TABLE_COLOURS: usize = 16;
/// The floor, five kinds of block, and the ceiling.
const SURFACES: usize = 7;
/// Values of CMDPMOD. Both have Gouraud shading, user clipping and no end codes.
const OPAQUE_FROM_TABLE: u16 = 0x04CC;
const MASKED_RGB: u16 = 0x04AC;
/// Frames a figure in the next cell, at a scale that the constants give in 1,024ths of a cell.
const PORTRAIT: Eye = Eye { view: Area::new(0, 0, SIDE, SIDE), focal_length: 110.0, horizon: 26.0 };

pub fn constants() -> Constants {
    named([
        ("LEVELS", LEVELS.split_whitespace().count() / MAP.height),
        ("START_MARK", MARKS.len() - 1),
        ("MAP_COLUMNS", MAP.width),
        ("MAP_ROWS", MAP.height),
        ("MAP_STRIDE", MAP_STRIDE),
        ("MAP_SIZE", MAP_STRIDE * MAP.height),
        ("ANGLES", ANGLES),
        ("TEXTURES", TEXTURES),
        ("CEILING_SURFACE", SURFACES - 1),
        ("FIRST_FIGURE_STYLE", 4 * SURFACES),
        ("FIGURE_SIDE", 922),
        ("FIGURE_TOP", 375),
    ])
}

pub fn maps() -> Vec<u8> {
    let marks = LEVELS.split_whitespace().map(|row| format!("{row:#<MAP_STRIDE$}")).collect::<String>();
    marks.chars().map(|mark| MARKS.find(mark).expect("a mark stands for a cell") as u8).collect()
}

/// By rotation, because the host's own sine need not be exact.
pub fn sines() -> Vec<u8> {
    const SINE: f64 = 0.098_017_140_329_560_6;
    let cosine = (1.0 - SINE * SINE).sqrt();
    let points = std::iter::successors(Some((1.0, 0.0)), |(x, y)| Some((x * cosine - y * SINE, x * SINE + y * cosine)));
    big_endian(points.take(ANGLES + ANGLES / 4).map(|(_, y)| (y * 16_384.0_f64).round() as i16 as u16))
}

fn paint(surface: impl Fn(f32, f32) -> Option<Surface>) -> Picture {
    let along = |pixel: usize| (pixel as f32 + 0.5) / SIDE as f32;
    Picture::paint(PORTRAIT.view, |x, y| {
        surface(along(x), along(y)).map_or(DARK, |at| shade(at.ramp, at.glow + 0.95 * at.albedo, x, y))
    })
}

/// The commonest colours, and each pixel as the nearest of them.
fn four_bit(pixels: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let mut table: Vec<_> = (0..PALETTE.len() as u8).collect();
    table.sort_by_cached_key(|colour| Reverse(pixels.iter().filter(|&pixel| pixel == colour).count()));
    table.truncate(TABLE_COLOURS);
    let distance = |a: u8, b: u8| -> u8 {
        PALETTE[usize::from(a)].into_iter().zip(PALETTE[usize::from(b)]).map(|(a, b)| a.abs_diff(b)).sum()
    };
    let nearest = |pixel| (0..TABLE_COLOURS).min_by_key(|&index| distance(table[index], pixel)).unwrap_or(0) as u8;
    let nibbles = pixels.chunks(2).map(|pair| nearest(pair[0]) << 4 | nearest(pair[1])).collect();
    (big_endian(table.iter().map(|&colour| rgb(colour, 1.0))), nibbles)
}

/// The textures, and each one's style: four for each surface, then one for each figure.
pub fn textures() -> (Vec<u8>, Vec<u8>) {
    let (mut surfaces, mut figures) = (vec![paint(|u, v| Some(masonry::floor(u, v)))], Vec::new());
    for cell in cells() {
        match cell.shape {
            Shape::Block(face) => surfaces.push(paint(face)),
            Shape::Figure(_) => figures.push(scene::draw(PORTRAIT, &cell.shape, Place { ahead: 1, right: 0 })),
        }
    }
    surfaces.push(paint(|u, v| Some(masonry::ceiling(u, v))));
    assert_eq!(surfaces.len(), SURFACES);

    let (mut memory, mut styles) = (Vec::new(), Vec::new());
    let mut add = |mode: u16, side: usize, (table, pixels): (Vec<u8>, Vec<u8>)| {
        let [table, pixels] = [table, pixels].map(|bytes| {
            let address = TEXTURES + memory.len();
            memory.extend(bytes);
            (address / 8) as u16
        });
        styles.extend([mode, table, pixels, ((side / 8) << 8 | side) as u16]);
    };
    for surface in surfaces {
        for (column, row) in Area::new(0, 0, 2, 2).points() {
            let tile = Area::new(column * TILE_SIDE, row * TILE_SIDE, TILE_SIDE, TILE_SIDE);
            let pixels: Vec<_> = tile.points().map(|(x, y)| surface.get(x, y)).collect();
            add(OPAQUE_FROM_TABLE, TILE_SIDE, four_bit(&pixels));
        }
    }
    for figure in figures {
        let pixels = figure.pixels.iter().map(|&colour| if colour == CLEAR { 0 } else { rgb(colour, 1.0) });
        add(MASKED_RGB, SIDE, (Vec::new(), big_endian(pixels)));
    }
    (memory, big_endian(styles))
}
