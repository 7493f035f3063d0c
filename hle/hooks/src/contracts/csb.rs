//! Chaos Strikes Back's routines on the ST, as ReDMCSB describes them.

use undercroft_cpu::Width;
use undercroft_packed::{img1, lzw, pak};

use super::Parameter::{Guessed, Number, OneOf, Source, Stacked, Target};
use super::bitmap::{self, Rows, UNIT_BYTES, UNIT_PIXELS, between, merge, solid, units_for};
use super::{Contract, Kind, Parameter, deliver};
use crate::Isa;
use crate::call::{Call, Results, apart};
use crate::study::Clues;
use crate::value::Value;

const LONG: Parameter = Stacked(Width::Long);
const WORD: Parameter = Stacked(Width::Word);
const BOX_FORM: Parameter = Guessed(box_forms);

const OPAQUE: u32 = 0xFFFF;
const NO_RESULTS: Results = [0; _];
const FONT_ROW_BYTES: usize = 128;
const FONT_HEIGHT: usize = 6;
const GLYPH_WIDTH: usize = 5;
/// The top row of text is this far above its `y`.
const ASCENT: u32 = 4;

const fn contract(
    name: &'static str,
    parameters: &'static [Parameter],
    run: fn(&mut Call, &[u32]) -> Option<Results>,
) -> Contract {
    Contract { name, isa: Some(Isa::M68000), parameters, run, kind: Kind::Block, gains: true }
}

pub const CONTRACTS: &[Contract] = &[
    contract("blit", &[LONG, LONG, LONG, WORD, WORD, WORD, WORD, WORD, BOX_FORM], blit),
    contract("shrink", &[LONG, LONG, WORD, WORD, WORD, WORD, LONG], shrink),
    contract("flip-horizontal", &[LONG, WORD, WORD], flip_horizontally),
    Contract { gains: false, ..contract("flip-vertical", &[LONG, WORD, WORD], flip_vertically) },
    Contract { gains: false, ..contract("fill", &[LONG, WORD, WORD], fill) },
    contract("fill-box", &[LONG, LONG, WORD, WORD, BOX_FORM], fill_box),
    contract("expand-image", &[LONG, LONG], expand),
    contract(
        "text",
        &[LONG, WORD, WORD, WORD, WORD, WORD, LONG, Guessed(fonts), OneOf(&[0, 1, 2, 3]), OneOf(&[6, 5])],
        text,
    ),
    Contract { kind: Kind::Buffered, gains: false, ..contract("lzw", &[Source, Number, Target], unpack_lzw) },
    contract("unpack-words", &[Source, Target, Number, Guessed(dictionaries)], unpack_words),
];

/// Whether boxes are bytes is in a global, or never changes.
fn box_forms(clues: &mut Clues, _: &[u32]) -> Vec<Value> {
    let globals = clues.first_reads().iter().take(8).map(|&address| clues.fixed(address).loaded(Width::Word));
    [0, 1].map(Value::number).into_iter().chain(globals).collect()
}

/// A global points to it.
fn fonts(clues: &mut Clues, _: &[u32]) -> Vec<Value> {
    clues.first_reads().iter().take(8).map(|&address| clues.fixed(address).loaded(Width::Long)).collect()
}

fn dictionaries(clues: &mut Clues, _: &[u32]) -> Vec<Value> {
    clues.pointers_into_reads(pak::DICTIONARY_BYTES as u32)
}

/// Inclusive.
struct Area {
    left: usize,
    right: usize,
    height: usize,
}

impl Area {
    /// With the rows of the bitmap that it covers.
    fn read(call: &mut Call, (address, is_bytes): (u32, u32), bitmap: u32, row_bytes: u32) -> Option<(Self, Rows)> {
        let size = if is_bytes == 0 { 2 } else { 1 };
        let bytes = call.read(address, 4 * size)?;
        let [left, right, top, bottom] = [0, 1, 2, 3]
            .map(|index| bytes[index * size..][..size].iter().fold(0, |side, &byte| side << 8 | usize::from(byte)));
        let area = Self { left, right, height: bottom.checked_sub(top)? + 1 };
        let rows = Rows::read(call, bitmap, row_bytes as usize, top, area.height)?;
        (left <= right && right < rows.stride * UNIT_PIXELS).then_some((area, rows))
    }

    /// Each unit's index in a row, with its pixels that are inside.
    fn units(&self) -> impl Iterator<Item = (usize, u16)> {
        (self.left / UNIT_PIXELS..=self.right / UNIT_PIXELS).map(|index| (index, between(index, self.left, self.right)))
    }
}

fn blit(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, target, area, x, y, source_bytes, target_bytes, clear, is_bytes] = arguments else { return None };
    let (area, mut to) = Area::read(call, (area, is_bytes), target, target_bytes)?;
    let mut from = Rows::read(call, source, source_bytes as usize, y as usize, area.height)?;
    let fits = x as usize + area.right - area.left < from.stride * UNIT_PIXELS && (clear < 16 || clear == OPAQUE);
    apart(from.block(), to.block()).filter(|()| fits)?;
    for (to, from) in to.rows().zip(from.rows()) {
        for (index, inside) in area.units() {
            let unit = bitmap::unit_at(from, (index * UNIT_PIXELS + x as usize) as isize - area.left as isize);
            merge(
                &mut to[index],
                unit,
                if clear == OPAQUE { inside } else { inside & bitmap::other_than(unit, clear) },
            );
        }
    }
    to.write(call).map(|()| NO_RESULTS)
}

/// Which of `from` places each of `to` takes.
fn samples(from: u32, to: u32) -> Option<Vec<usize>> {
    let step = u64::from(from.checked_mul(1 << 10)?.checked_div(to)?) << 6;
    Some((0..u64::from(to)).map(|index| ((step / 2 + 0x7FFF + index * step) >> 16) as usize).collect())
}

/// The table holds ten times each new colour.
fn shrink(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, target, width, height, new_width, new_height @ 1..=u32::MAX, table] = arguments else { return None };
    let stride = units_for(new_width as usize);
    call.afford(stride.max(1).checked_mul(new_height as usize * UNIT_BYTES)?)?;
    let (columns, rows) = (samples(width, new_width)?, samples(height, new_height)?);
    let from = Rows::read(call, source, units_for(width as usize) * UNIT_BYTES, 0, height as usize)?;
    let (table, mut to) = (call.read(table, 16)?, Rows::blank(target, stride, rows.len()));
    apart(from.block(), to.block())?;
    for (row, y) in to.rows().zip(rows) {
        let old = from.units.chunks(from.stride).nth(y)?;
        for (x, &column) in columns.iter().enumerate() {
            bitmap::add_pixel(row, x, table[usize::from(bitmap::pixel(old, column)?)] / 10 % 16);
        }
    }
    to.write(call).map(|()| NO_RESULTS)
}

fn flip(call: &mut Call, arguments: &[u32], change: fn(&mut Rows)) -> Option<Results> {
    let &[bitmap, row_bytes, height] = arguments else { return None };
    let mut rows = Rows::read(call, bitmap, row_bytes as usize, 0, height as usize)?;
    change(&mut rows);
    rows.write(call).map(|()| NO_RESULTS)
}

fn flip_horizontally(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    const ODD_PLANES: u64 = 0x0000_FFFF_0000_FFFF;
    flip(call, arguments, |rows| {
        rows.rows().for_each(<[_]>::reverse);
        for unit in &mut rows.units {
            // Reversing all the bits reverses the planes too.
            let reversed = unit.reverse_bits().rotate_left(32);
            *unit = (reversed & ODD_PLANES) << 16 | reversed >> 16 & ODD_PLANES;
        }
    })
}

fn flip_vertically(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    flip(call, arguments, |rows| rows.units = rows.units.rchunks(rows.stride).collect::<Vec<_>>().concat())
}

fn fill(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[address, colour @ ..16, count] = arguments else { return None };
    call.afford(count as usize * UNIT_BYTES)?;
    Rows { address, stride: 1, units: vec![solid(colour); count as usize] }.write(call).map(|()| NO_RESULTS)
}

/// Bit 15 of the colour asks for alternate pixels. Which ones is not known, so that is left to the guest.
fn fill_box(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[bitmap, area, colour @ ..16, row_bytes, is_bytes] = arguments else { return None };
    let ((area, mut rows), unit) = (Area::read(call, (area, is_bytes), bitmap, row_bytes)?, solid(colour));
    rows.rows().for_each(|row| area.units().for_each(|(index, inside)| merge(&mut row[index], unit, inside)));
    rows.write(call).map(|()| NO_RESULTS)
}

fn expand(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, target @ 1..=u32::MAX] = arguments else { return None };
    let ((picture, _), read) = call.stream(source, |stream| img1::expand(stream, img1::UNIT_PIXELS))?;
    let mut rows = Rows::blank(target, units_for(picture.width), picture.height);
    apart((source, read), rows.block())?;
    for (row, pixels) in rows.rows().zip(picture.pixels.chunks(picture.width)) {
        pixels.iter().enumerate().for_each(|(x, &colour)| bitmap::add_pixel(row, x, colour));
    }
    rows.write(call).map(|()| NO_RESULTS)
}

/// The font has a byte for each letter in each row, with the glyph from `column` on. The game advances by 6, and leaves
/// the gap as it was (ReDMCSB, F040).
fn text(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[bitmap, row_bytes, x, y, ink @ ..16, paper @ ..16, string, font, column @ ..8, advance @ 1..=8] = arguments
    else {
        return None;
    };
    let mut rows = Rows::read(call, bitmap, row_bytes as usize, y.checked_sub(ASCENT)? as usize, FONT_HEIGHT)?;
    let letters = call.stream(string, |stream| Some(stream.take_while(|&letter| letter != 0).collect::<Vec<_>>()))?.0;
    let (font, ink, paper) = (call.read(font, FONT_ROW_BYTES * FONT_HEIGHT)?, solid(ink), solid(paper));
    for (row, glyphs) in rows.rows().zip(font.chunks(FONT_ROW_BYTES)) {
        for (left, &letter) in (x as usize..).step_by(advance as usize).zip(&letters) {
            let (right, glyph) = (left + GLYPH_WIDTH - 1, *glyphs.get(usize::from(letter))? << column);
            let shape = u32::from(glyph) << 24 >> (left % UNIT_PIXELS);
            for (index, shape) in (left / UNIT_PIXELS..=right / UNIT_PIXELS).zip([(shape >> 16) as u16, shape as u16]) {
                let mut unit = paper;
                merge(&mut unit, ink, shape);
                merge(row.get_mut(index)?, unit, between(index, left, right));
            }
        }
    }
    rows.write(call).map(|()| NO_RESULTS)
}

/// From memory. The game's own routine reads its file as it goes, which no hook can do for it.
fn unpack_lzw(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, length, target] = arguments else { return None };
    let bytes = lzw::unpack(&call.read(source, length as usize)?, call.allowance())?;
    deliver(call, (source, length as usize), target, &bytes)
}

/// The packing of `START.PAK`.
fn unpack_words(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, target, words, dictionary] = arguments else { return None };
    call.afford(2 * words as usize).filter(|_| (source | target).is_multiple_of(2))?;
    apart((dictionary, pak::DICTIONARY_BYTES), (target, 2 * words as usize))?;
    let dictionary = call.read(dictionary, pak::DICTIONARY_BYTES)?.try_into().ok()?;
    let (bytes, read) = call.stream(source, |stream| pak::unpack(&dictionary, stream, words as usize))?;
    deliver(call, (source, read), target, &bytes)
}
