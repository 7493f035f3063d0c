//! Makes pixels of the playfields and the sprites, while somebody looks. It never touches the guest's state.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use undercroft_machine::Frame;

use super::playfield::{ODD_PLANES, Playfield, shown_at};
use super::sprites::WIDTH;
use super::{Extent, Fetch, Mode, PLANES, SPRITES, VISIBLE, Video, overlap};

const MOST_LINES: u16 = 313;
const COLUMNS: usize = (VISIBLE.end - VISIBLE.start) as usize;

/// One `x`, as two high-resolution pixels of `$RGB`.
type Pair = [u16; 2];

/// The colour that each combination of six planes gives as dual playfields, with the first or the second in front.
static DUAL: [[u8; 64]; 2] = {
    let (mut table, mut number) = ([[0; 64]; 2], 0);
    while number < 64 {
        let first = (number & 1 | number >> 1 & 2 | number >> 2 & 4) as u8;
        let second = (number >> 1 & 1 | number >> 2 & 2 | number >> 3 & 4) as u8;
        let behind = if second != 0 { 8 + second } else { 0 };
        table[0][number] = if first != 0 { first } else { behind };
        table[1][number] = if second != 0 { behind } else { first };
        number += 1;
    }
    table
};

/// Where a line's data came from.
#[derive(Clone, Copy, Debug, Default)]
struct LineOrigin {
    /// Each plane's first word, and the `x` at which it showed.
    planes: [Option<(u32, u16)>; PLANES],
    words: u16,
    mode: Mode,
    /// Each sprite's data, and its `x`.
    sprites: [Option<(u32, u16)>; SPRITES],
}

/// What a bit of memory is to a pixel. Both count from 0.
#[derive(Clone, Copy)]
pub enum Role {
    Plane(usize),
    Sprite(usize),
}

/// The lines of one field.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Field {
    pixels: Vec<Pair>,
    #[serde(skip)]
    origins: Vec<LineOrigin>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Painter {
    playfield: Playfield,
    /// Hold-and-modify's colour.
    held: u16,
    field: Field,
    /// The last field, if it was interlaced.
    other: Option<Field>,
    #[serde(skip)]
    origin: LineOrigin,
    /// The last frame's, for each of its rows.
    #[serde(skip)]
    shown: Vec<LineOrigin>,
}

impl Painter {
    pub fn playfield(&mut self) -> &mut Playfield {
        &mut self.playfield
    }

    pub(super) fn note_fetch(&mut self, video: &Video, fetch: Fetch, slots: &Range<u16>) {
        for plane in (0..fetch.planes).filter(|&plane| fetch.words_in(plane, slots).contains(&0)) {
            let x = shown_at(fetch.first_load(), plane % 2, video.mode, video.scroll);
            self.origin.planes[plane] = Some((video.bitplanes.pointers[plane], x));
        }
        (self.origin.words, self.origin.mode) = (fetch.words_in(0, slots).end, video.mode);
    }

    pub(super) fn note_sprite(&mut self, number: usize, address: u32) {
        self.origin.sprites[number] = Some((address, 0));
    }

    pub(super) fn paint(&mut self, video: &Video, line: u16, stretch: Range<u16>) {
        let end = COLUMNS * usize::from(line + 1);
        if self.field.pixels.len() < end {
            self.field.pixels.resize(end, [0; 2]);
            self.held = video.colours[0];
        }
        for (origin, sprite) in self.origin.sprites.iter_mut().zip(&video.sprites.each) {
            origin.iter_mut().for_each(|(_, x)| *x = sprite.x());
        }
        let stretch = overlap(&stretch, &VISIBLE);
        let open = overlap(&stretch, &video.open_x());
        let row = &mut self.field.pixels[end - COLUMNS..end];
        let columns = |x: &Range<u16>| usize::from(x.start - VISIBLE.start)..usize::from(x.end - VISIBLE.start);
        if stretch.is_empty() {
            return;
        }
        let open = if open.is_empty() { stretch.end..stretch.end } else { open };
        // A held colour is modified under the border too.
        let coloured = if video.mode.is_ham() { &stretch } else { &open };
        colour(&mut row[columns(coloured)], self.playfield.numbers(coloured), video, &mut self.held);
        for border in [stretch.start..open.start, open.end..stretch.end] {
            row[columns(&border)].fill([video.colours[0]; 2]);
        }
        for (x, bits) in video.sprites.pixels(&open) {
            let (pair, number) = video.sprites.front(bits);
            let pixels = row[usize::from(x - VISIBLE.start)].iter_mut();
            for (pixel, &planes) in pixels.zip(&self.playfield.numbers(&(x..x + 1))[0]) {
                if !hides(planes, pair, video.mode, video.priority) {
                    *pixel = video.colours[usize::from(number)];
                }
            }
        }
    }

    pub(super) fn end_line(&mut self, line: u16, latches: [u16; PLANES]) {
        self.playfield.clear();
        self.playfield.latches = latches;
        self.field.origins.resize(line.min(MOST_LINES).into(), LineOrigin::default());
        self.field.origins.push(std::mem::take(&mut self.origin));
    }

    /// An interlaced frame has the long field above the short one. Lacking the other field, it shows this one twice.
    pub fn finish(&mut self, extent: &Extent, is_long_field: bool, frame: &mut Frame) {
        let other = self.other.as_ref().unwrap_or(&self.field);
        let fields = match (extent.is_interlaced, is_long_field) {
            (false, _) => &[&self.field][..],
            (true, true) => &[&self.field, other],
            (true, false) => &[other, &self.field],
        };
        frame.width = extent.x.len() << u8::from(extent.is_hires);
        frame.height = extent.lines.len() * fields.len();
        frame.pixels.resize(frame.width * frame.height, 0);
        self.shown.clear();
        let rows = extent.lines.clone().flat_map(|line| fields.iter().map(move |field| (usize::from(line), field)));
        for ((line, field), pixels) in rows.zip(frame.pixels.chunks_exact_mut(frame.width)) {
            let start = COLUMNS * line + usize::from(extent.x.start - VISIBLE.start);
            let pairs = field.pixels.get(start..start + extent.x.len()).unwrap_or(&[[0; 2]; COLUMNS]);
            if extent.is_hires {
                pixels.iter_mut().zip(pairs.as_flattened()).for_each(|(pixel, &colour)| *pixel = rgb(colour));
            } else {
                pixels.iter_mut().zip(pairs).for_each(|(pixel, pair)| *pixel = rgb(pair[0]));
            }
            self.shown.push(field.origins.get(line).copied().unwrap_or_default());
        }
        if extent.is_interlaced {
            std::mem::swap(self.other.get_or_insert_default(), &mut self.field);
        } else {
            self.other = None;
        }
        self.field.pixels.clear();
        self.field.origins.clear();
    }

    /// The mode of each row of the last frame.
    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        self.shown.iter().map(|origin| origin.mode)
    }

    /// The bits behind a pixel of the last frame, which had that extent: each one's role, address and place in its byte.
    pub fn bits(&self, extent: &Extent, column: u32, row: u32) -> impl Iterator<Item = (Role, u32, u32)> {
        let origin = self.shown.get(row as usize).copied().unwrap_or_default();
        // In high-resolution pixels.
        let here = 2 * u32::from(extent.x.start) + (column << u8::from(!extent.is_hires));
        let locate = move |role: Role, (address, x): (u32, u16), words: u16, is_hires: bool| {
            let pixel = here.checked_sub(2 * u32::from(x))? >> u8::from(!is_hires);
            (pixel < u32::from(words * WIDTH)).then_some((role, address.wrapping_add(pixel / 8), 7 - pixel % 8))
        };
        let planes = (0..PLANES).filter_map(move |plane| {
            locate(Role::Plane(plane), origin.planes[plane]?, origin.words, origin.mode.is_hires())
        });
        let sprites = (0..2 * SPRITES).filter_map(move |word| {
            let (address, x) = origin.sprites[word / 2]?;
            locate(Role::Sprite(word / 2), (address.wrapping_add(2 * (word % 2) as u32), x), 1, false)
        });
        planes.chain(sprites)
    }
}

#[inline(always)]
pub fn rgb(colour: u16) -> u32 {
    let colour = u32::from(colour);
    let low = (colour & 0xF00) << 8 | (colour & 0xF0) << 4 | colour & 0xF;
    low << 4 | low
}

#[inline(always)]
pub fn half_bright(colour: u16) -> u16 {
    colour >> 1 & 0x777
}

/// Whether the playfields are in front of a pair of sprites. A single playfield goes by the second's priority.
fn hides(planes: u8, pair: u16, mode: Mode, priority: u16) -> bool {
    let first = if mode.is_dual() { planes & ODD_PLANES } else { 0 };
    first != 0 && pair >= priority & 7 || planes != first && pair >= priority >> 3 & 7
}

fn colour(pixels: &mut [Pair], numbers: &[[u8; 2]], video: &Video, held: &mut u16) {
    const PF2PRI: u16 = 1 << 6;
    let (mode, palette) = (video.mode, |number: u8| video.colours[usize::from(number % 32)]);
    if mode.is_ham() && !mode.is_hires() {
        look_up(pixels, numbers, false, |number| {
            let level = u16::from(number & 15);
            *held = match number >> 4 {
                0 => palette(number),
                1 => *held & 0xFF0 | level,
                2 => *held & 0x0FF | level << 8,
                _ => *held & 0xF0F | level << 4,
            };
            *held
        });
    } else if mode.is_dual() {
        let table = &DUAL[usize::from(video.priority & PF2PRI != 0)];
        look_up_through_table(pixels, numbers, mode.is_hires(), |number| palette(table[usize::from(number % 64)]));
    } else if mode.planes_shown() == PLANES {
        let either = |number| if number < 32 { palette(number) } else { half_bright(palette(number)) };
        look_up_through_table(pixels, numbers, mode.is_hires(), either);
    } else {
        look_up_through_table(pixels, numbers, mode.is_hires(), palette);
    }
}

/// In a long stretch it pays to work out each number's colour first.
#[inline(always)]
fn look_up_through_table(pixels: &mut [Pair], numbers: &[[u8; 2]], is_hires: bool, colour: impl Fn(u8) -> u16) {
    const NUMBERS: usize = 1 << PLANES;
    if pixels.len() < 2 * NUMBERS {
        return look_up(pixels, numbers, is_hires, colour);
    }
    let table: [Pair; NUMBERS] = std::array::from_fn(|number| [colour(number as u8); 2]);
    let pair = |number: u8| table[usize::from(number) % NUMBERS];
    if is_hires {
        look_up(pixels, numbers, true, |number| pair(number)[0]);
    } else {
        pixels.iter_mut().zip(numbers).for_each(|(pixel, numbers)| *pixel = pair(numbers[0]));
    }
}

#[inline(always)]
fn look_up(pixels: &mut [Pair], numbers: &[[u8; 2]], is_hires: bool, mut colour: impl FnMut(u8) -> u16) {
    if is_hires {
        pixels.iter_mut().zip(numbers).for_each(|(pair, numbers)| *pair = [colour(numbers[0]), colour(numbers[1])]);
    } else {
        pixels.iter_mut().zip(numbers).for_each(|(pair, numbers)| *pair = [colour(numbers[0]); 2]);
    }
}
