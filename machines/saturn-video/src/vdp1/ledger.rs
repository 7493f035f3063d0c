//! The commands that made each framebuffer, kept so that a debugger can ask which drew a pixel. They are not guest
//! state. After a restore, until the next swap, the list in VRAM stands in for them.

use undercroft_machine::{self as machine, Event, EventKind};

use super::command::{ADDRESS_UNIT, Command, Kind, Point, Viewport};
use super::framebuffer::{Framebuffer, Layout};
use super::pen::{Area, Pen};
use super::shape::Shape;
use super::texture::Texture;
use super::{Activity, Control, Displayed, Fbcr, Vdp1};
use crate::ram::Vram;

/// As many as VRAM holds.
const MOST_ENTRIES: usize = 1 << 14;
/// More than any field has.
const MOST_CYCLES: u64 = 1 << 22;
const OPAQUE: u16 = 0x8000;

#[derive(Clone, Copy)]
pub struct Entry {
    /// In VRAM.
    pub address: u32,
    pub command: Command,
    viewport: Viewport,
    fbcr: Fbcr,
}

#[derive(Default)]
pub struct Ledger {
    drawn: Vec<Entry>,
    displayed: Vec<Entry>,
    /// Those that an observer has yet to hear of, while one listens.
    pub untold: Option<Vec<Entry>>,
}

impl Ledger {
    pub fn swap(&mut self) {
        std::mem::swap(&mut self.drawn, &mut self.displayed);
        self.drawn.clear();
    }
}

impl Vdp1 {
    #[inline]
    pub(super) fn enter(&mut self, command: Command) {
        let address = u32::from(self.control.copr) * ADDRESS_UNIT;
        let entry = Entry { address, command, viewport: self.viewport, fbcr: self.control.fbcr };
        if self.ledger.drawn.len() < MOST_ENTRIES {
            self.ledger.drawn.push(entry);
        }
        self.ledger.untold.iter_mut().for_each(|untold| untold.push(entry));
    }

    /// What drew the displayed framebuffer.
    pub fn entries(&self) -> Vec<Entry> {
        if !self.ledger.displayed.is_empty() || self.control.lopr == 0 {
            return self.ledger.displayed.clone();
        }
        let Control { tvmr, fbcr, .. } = self.control;
        let control = Control { tvmr, fbcr, activity: Activity::Fetching, ..Control::default() };
        let mut copy = Self { vram: self.vram.clone(), viewport: self.viewport, control, ..Self::default() };
        copy.run(MOST_CYCLES);
        copy.ledger.drawn
    }

    /// The displayed framebuffer is erased behind the beam, so to be looked at it is drawn again.
    pub fn redraw<'a>(&self, entries: &[Entry], pixels: &'a mut Framebuffer) -> Displayed<'a> {
        pixels.clone_from(&self.displayed);
        for entry in entries {
            entry.draw(&entry.command, &self.vram, pixels, self.layout(), None);
        }
        Displayed { pixels, ..self.displayed() }
    }

    /// Where a pixel of the frame is in the coordinates that commands use, per pixel.
    pub fn scale(&self, is_wide: bool, is_tall: bool) -> [i32; 2] {
        let fine = [self.layout() == Layout::WideBytes, self.control.fbcr.contains(Fbcr::DIE)];
        [i32::from(is_wide) - i32::from(fine[0]), i32::from(is_tall) - i32::from(fine[1])]
    }

    /// The last command that drew at a point, and the texel that it put there, with its length.
    pub fn drawer(&self, entries: &[Entry], point: Point) -> Option<(Entry, Option<(u32, u32)>)> {
        let (mut pixels, mut numbers) = (Framebuffer::default(), Vram::default());
        entries.iter().rev().find_map(|entry| {
            let Kind::Shape(shape) = entry.command.kind() else { return None };
            let mut drawn = |command: Command, vram: &Vram| {
                let place = Layout::Words.address(point[0] as u32, point[1] as u32);
                pixels.set_word(place, 0);
                let entry = Entry { fbcr: entry.fbcr - Fbcr::DIE, ..*entry };
                entry.draw(&command, vram, &mut pixels, Layout::Words, Some(point));
                Some(pixels.word(place)).filter(|word| word & OPAQUE != 0).map(|word| u32::from(word & !OPAQUE))
            };
            drawn(entry.command.as_stencil(OPAQUE, false), &numbers)?;
            if !shape.is_sprite() {
                return (drawn(entry.command.as_stencil(OPAQUE, true), &numbers).is_some()).then_some((*entry, None));
            }
            // The sprite is drawn with a texture in which each texel is its own number, 15 bits at a time.
            let (texture, [width, height]) =
                (Texture::of_sprite(&self.vram, &entry.command), entry.command.texture_size());
            let mut index = 0;
            for shift in [0, 15] {
                for texel in 0..(width * height).max(1) as u32 {
                    numbers.set_word(2 * texel, texture.stand_in(texel, OPAQUE | (texel >> shift) as u16));
                }
                index |= drawn(entry.command.as_stencil(OPAQUE, true), &numbers)? << shift;
            }
            Some((*entry, texture.place(index)))
        })
    }
}

impl Entry {
    fn draw(&self, command: &Command, vram: &Vram, pixels: &mut Framebuffer, layout: Layout, only: Option<Point>) {
        let Kind::Shape(shape) = command.kind() else { return };
        let mut pen = Pen::new(pixels, layout, self.fbcr, command.mode(), &self.viewport);
        if let Some(point) = only {
            if !pen.window.contains(point) {
                return;
            }
            (pen.window, pen.plain) = (Area { from: point, to: point }, false);
        }
        let mut next = Some(0);
        while let Some(line) = next {
            next = shape.draw(command, vram, &self.viewport, &mut pen, line).next_line;
        }
    }

    fn name(&self) -> &'static str {
        match self.command.kind() {
            Kind::Shape(Shape::NormalSprite) => "normal sprite",
            Kind::Shape(Shape::ScaledSprite) => "scaled sprite",
            Kind::Shape(Shape::DistortedSprite) => "distorted sprite",
            Kind::Shape(Shape::Polygon) => "polygon",
            Kind::Shape(Shape::Polyline) => "polyline",
            Kind::Shape(Shape::Line) => "line",
            Kind::UserClip => "user clipping",
            Kind::SystemClip => "system clipping",
            Kind::LocalOrigin => "local coordinates",
            Kind::Skip => "skip",
            Kind::End => "end",
            Kind::Invalid => "invalid",
        }
    }

    /// `scale` is from the command's coordinates to the frame's, as powers of two.
    pub fn describe(&self, scale: [i32; 2]) -> machine::Command {
        let (command, mut text, mut outline) = (&self.command, self.name().to_owned(), Vec::new());
        if let Kind::Shape(shape) = command.kind() {
            let [width, height] = command.texture_size();
            text += &match shape.is_sprite() {
                true => {
                    format!(" {width}x{height} from {:05X}, mode {}", command.texture_address(), command.colour_mode())
                }
                false => format!(" in {:04X}", command.colour()),
            };
            let corners = shape.corners(command, [width, height].map(|size| (size - 1).max(0)));
            let place = |corner: &Point| {
                [0, 1].map(|axis| (corner[axis] + i32::from(self.viewport.origin[axis])) << 1 >> (1 - scale[axis]))
            };
            outline = corners[..if shape == Shape::Line { 2 } else { 4 }].iter().map(place).collect();
        }
        machine::Command { address: self.address, words: command.words().into(), text, outline }
    }

    /// `base` is VRAM's address.
    pub fn event(&self, base: u32) -> Event {
        const NAMES: [&str; 16] = [
            "ctrl", "link", "pmod", "colr", "srca", "size", "xa", "ya", "xb", "yb", "xc", "yc", "xd", "yd", "grda",
            "spare",
        ];
        let mut event = Event::new(EventKind::Draw, self.name(), [("address", (base + self.address).into())]);
        event.fields.extend(NAMES.into_iter().zip(self.command.words().map(u64::from)));
        event
    }
}
