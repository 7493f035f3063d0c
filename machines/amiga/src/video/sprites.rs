//! The eight sprites.
//!
//! Agnus fetches two words for a sprite in each line from its first to its last, and then two control words for its
//! next use. In Denise, writing the data arms a sprite, and an armed one is launched whenever the beam reaches its `x`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{LINE_PIXELS, Painter};
use crate::beam::Beam;
use crate::map::ChipView;
use crate::registers::{SPR0POS, SPR0PTH, set_pointer};
use crate::slots::sprite_position;

pub const SPRITES: usize = 8;
pub const WIDTH: u16 = 16;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sprite {
    pub pointer: u32,
    pub position: u16,
    pub control: u16,
    pub data: [u16; 2],
    is_armed: bool,
    /// Agnus's copy of the line in which it next fetches control words.
    stop_line: u16,
    /// Whether the beam is between its first and last lines.
    is_active: bool,
}

impl Sprite {
    fn start_line(&self) -> u16 {
        self.position >> 8 | (self.control & 4) << 6
    }

    pub fn x(&self) -> u16 {
        ((self.position & 0xFF) << 1 | self.control & 1) + 1
    }

    fn set_control(&mut self, value: u16) {
        (self.control, self.stop_line, self.is_armed) = (value, value >> 8 | (value & 2) << 7, false);
    }

    fn compare(&mut self, line: u16) {
        self.is_active = (self.is_active || line == self.start_line()) && line != self.stop_line;
    }

    fn fetches_in(&self, beam: &Beam) -> bool {
        beam.line >= beam.sprite_line() && (self.is_active || beam.line == self.stop_line)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sprites {
    pub each: [Sprite; SPRITES],
    /// For each `x` of this line, up to the last that a sprite covers, two bits of each sprite.
    layer: Vec<u16>,
    /// The first `x` that a sprite covers.
    first_x: u16,
    /// The `x` and the line at which each first showed in this frame, and in the last.
    places: [Option<[u16; 2]>; SPRITES],
    pub last_places: [Option<[u16; 2]>; SPRITES],
}

impl Sprites {
    pub fn is_valid(&self) -> bool {
        self.layer.len() <= usize::from(LINE_PIXELS + WIDTH)
    }

    pub fn is_any_armed(&self) -> bool {
        self.each.iter().any(|sprite| sprite.is_armed)
    }

    pub fn write(&mut self, register: u16, value: u16, line: u16) {
        if register < SPR0POS {
            return set_pointer(&mut self.each[usize::from(register - SPR0PTH) / 4].pointer, register, value);
        }
        let sprite = &mut self.each[usize::from(register - SPR0POS) / 8];
        match register / 2 % 4 {
            0 => sprite.position = value,
            1 => sprite.set_control(value),
            2 => return (sprite.data[0], sprite.is_armed) = (value, true),
            _ => return sprite.data[1] = value,
        }
        sprite.compare(line);
    }

    /// A bit for each slot that the sprites take in this line.
    pub fn slots(&self, beam: &Beam) -> u64 {
        let fetching = (0..SPRITES).filter(|&number| self.each[number].fetches_in(beam));
        fetching.fold(0, |slots, number| slots | 0b101 << sprite_position(number))
    }

    /// The next line that must be started by itself for their DMA's sake.
    pub fn next_busy_line(&self, beam: &Beam) -> u16 {
        let later = |line: u16| if line > beam.line { line } else { u16::MAX };
        let next = |sprite: &Sprite| match sprite.fetches_in(beam) {
            true => beam.line + 1,
            false => later(sprite.start_line()).min(later(sprite.stop_line)),
        };
        self.each.iter().map(next).fold(later(beam.sprite_line()), u16::min)
    }

    pub fn start_line(&mut self, beam: &Beam) {
        for sprite in &mut self.each {
            if beam.line == beam.sprite_line() {
                sprite.stop_line = beam.line;
            }
            sprite.compare(beam.line);
        }
    }

    pub fn fetch(&mut self, slots: &Range<u16>, beam: &Beam, ram: ChipView, mut painter: Option<&mut Painter>) {
        for (number, sprite) in self.each.iter_mut().enumerate() {
            if sprite.fetches_in(beam) && slots.contains(&(sprite_position(number) + 2)) {
                let words = [0, 2].map(|offset| ram.word(sprite.pointer.wrapping_add(offset)));
                if sprite.is_active {
                    (sprite.data, sprite.is_armed) = (words, true);
                    painter.iter_mut().for_each(|painter| painter.note_sprite(number, sprite.pointer));
                } else {
                    sprite.position = words[0];
                    sprite.set_control(words[1]);
                }
                sprite.pointer = sprite.pointer.wrapping_add(4);
            }
        }
    }

    #[inline]
    pub fn launch(&mut self, stretch: &Range<u16>, line: u16) {
        for (number, sprite) in self.each.iter().enumerate() {
            let x = sprite.x();
            if sprite.is_armed && stretch.contains(&x) {
                self.places[number].get_or_insert([x, line]);
                self.first_x = if self.layer.is_empty() { x } else { self.first_x.min(x) };
                self.layer.resize(self.layer.len().max(usize::from(x + WIDTH)), 0);
                for (pixel, bit) in self.layer[x.into()..].iter_mut().zip((0..WIDTH).rev()) {
                    let colour = sprite.data[0] >> bit & 1 | (sprite.data[1] >> bit & 1) << 1;
                    *pixel = *pixel & !(3 << (2 * number)) | colour << (2 * number);
                }
            }
        }
    }

    /// Each `x` in a range where some sprite is opaque, with the two bits of every sprite.
    #[inline]
    pub fn pixels(&self, x: &Range<u16>) -> impl Iterator<Item = (u16, u16)> {
        let covered = x.start.max(self.first_x)..x.end.min(self.layer.len() as u16);
        covered.map(|x| (x, self.layer[usize::from(x)])).filter(|&(_, bits)| bits != 0)
    }

    /// The pair that is in front at a pixel with those bits, and its colour number.
    pub fn front(&self, bits: u16) -> (u16, u8) {
        const ATTACH: u16 = 0x80;
        let pair = bits.trailing_zeros() as u16 / 4;
        let both = bits >> (4 * pair) & 15;
        let colour = match both {
            _ if self.each[usize::from(2 * pair + 1)].control & ATTACH != 0 => both,
            _ if both & 3 != 0 => 4 * pair + (both & 3),
            _ => 4 * pair + (both >> 2),
        };
        (pair, 16 + colour as u8)
    }

    pub fn end_line(&mut self) {
        self.layer.clear();
        self.first_x = 0;
    }

    pub fn end_frame(&mut self) {
        self.last_places = std::mem::take(&mut self.places);
        self.each.iter_mut().for_each(|sprite| sprite.is_active = false);
    }
}
