//! Drawing a line. The registers and colour RAM are decoded again only after they change.

use undercroft_machine::PixelSource;

use super::dot::{self, COLOUR, Dot, Layer, MAX_WIDTH, Palette};
use super::mix::{Extras, Mixer, Stack};
use super::picture::Picture;
use super::registers::{BGON, BKTA, LCTA, RAMCTL, RPRCTL, Registers, SCYN2, SCYN3};
use super::rotation::{A, B, Origin, Rotation, Scratch, Walk};
use super::screen::Memory;
use super::scroll::{self, MAX_CELLS, Scroll};
use super::sprite::{CASTS_SHADOW, IN_SHADOW, Sprites, Traits};
use super::window::{self, Windows};
use super::{Probe, Vdp2};
use crate::beam::{Beam, Scan};
use crate::vdp1::Displayed;

/// A row of the picture.
#[derive(Clone, Copy)]
pub struct Row {
    pub y: u32,
    /// The line of the field that shows it.
    pub line: u32,
    /// Rows of the picture for each line of a field: 1 or 2.
    pub per_line: u32,
    pub width: usize,
}

/// The registers, decoded.
struct Scene {
    scrolls: [Option<Scroll>; 4],
    rotations: [Option<Rotation>; 2],
    sprites: Sprites,
    mixer: Mixer,
}

impl Scene {
    fn new(registers: &Registers) -> Self {
        Self {
            scrolls: [0, 1, 2, 3].map(|number| Scroll::new(registers, number)),
            rotations: [Rotation::rbg0(registers), Rotation::rbg1(registers)],
            sprites: Sprites::new(registers),
            mixer: Mixer::new(registers),
        }
    }
}

struct Buffers {
    layer: [Dot; MAX_CELLS * 8],
    pixels: [u16; MAX_WIDTH],
    traits: [Traits; MAX_WIDTH],
    line_colours: [u8; MAX_WIDTH],
    scratch: Scratch,
    stack: Stack,
}

pub struct Renderer {
    pub picture: Picture,
    pub probe: Probe,
    scene: Option<Scene>,
    palette: Palette,
    palette_is_stale: bool,
    buffers: Box<Buffers>,
}

impl Renderer {
    pub fn new(picture: Picture) -> Self {
        let buffers = Box::new(Buffers {
            layer: [0; _],
            pixels: [0; _],
            traits: [0; _],
            line_colours: [0; _],
            scratch: Scratch::default(),
            stack: Stack::default(),
        });
        Self {
            picture,
            probe: Probe::default(),
            scene: None,
            palette: Palette::default(),
            palette_is_stale: true,
            buffers,
        }
    }

    pub fn reset(&mut self) {
        self.picture.restart();
        self.scene = None;
        self.palette_is_stale = true;
    }

    pub fn cram_written(&mut self) {
        self.palette_is_stale = true;
    }

    pub fn register_written(&mut self, offset: u32, old: u16, new: u16) {
        if old != new {
            self.scene = None;
        }
        match Registers::address(offset) {
            RAMCTL => self.palette_is_stale |= old != new,
            // These two screens count their lines from the value written.
            SCYN2 => self.picture.descents[2] = 0,
            SCYN3 => self.picture.descents[3] = 0,
            RPRCTL => [self.picture.origins[A].reload, self.picture.origins[B].reload] = new.to_le_bytes(),
            _ => {}
        }
    }

    pub fn draw_line(&mut self, beam: &Beam, vdp2: &Vdp2, framebuffer: Displayed) {
        let registers = &vdp2.registers;
        let line = u32::from(self.picture.line);
        if line == 0 {
            self.picture.descents = [0; 4];
            self.picture.origins.iter_mut().for_each(|origin| origin.reload = Origin::RELOAD_ALL);
        }
        let mut walks = [Walk::default(); 2];
        if registers.field(BGON, 4, 2) != 0 || framebuffer.rotated {
            walks =
                [A, B].map(|parameters| self.picture.origins[parameters].advance(&vdp2.vram, registers, parameters));
        }
        let field = u32::from(!beam.odd);
        let (per_line, rows) = match beam.scan {
            Scan::Progressive | Scan::SingleDensity => (1, 0..1),
            Scan::DoubleDensity => (2, field..field + 1),
            Scan::Exclusive => (2, 0..2),
        };
        for row in rows {
            let row = Row { y: line * per_line + row, line, per_line, width: registers.width() };
            let shows_back = !beam.blanked || registers.blank_shows_back();
            let back = if shows_back { dot::from_rgb15(table_entry(vdp2, BKTA, row)) & COLOUR } else { 0 };
            self.picture.rows[row.y as usize].resize(row.width, back);
            if self.probe.column.is_some() {
                let sources = vec![PixelSource::new("back screen", table_address(vdp2, BKTA, row), 2)];
                self.probe = Probe { sources, sprite: None, front: COLOUR, ..self.probe };
            }
            if !beam.blanked {
                self.draw_row(vdp2, framebuffer, row, &walks, back);
            }
        }
        for (number, descent) in (0..).zip(&mut self.picture.descents) {
            *descent = descent.wrapping_add(per_line * scroll::row_increment(registers, number));
        }
        self.picture.line += 1;
    }

    fn draw_row(&mut self, vdp2: &Vdp2, framebuffer: Displayed, row: Row, walks: &[Walk; 2], back: Dot) {
        if std::mem::take(&mut self.palette_is_stale) {
            self.palette.load(vdp2);
        }
        let registers = &vdp2.registers;
        let Scene { scrolls, rotations, sprites, mixer } = self.scene.get_or_insert_with(|| Scene::new(registers));
        let Buffers { layer: buffer, pixels, traits, line_colours, scratch, stack } = &mut *self.buffers;
        let memory = Memory { vram: &vdp2.vram, palette: &self.palette };
        let (width, doubled) = (row.width, registers.high_resolution());
        let (pixels, traits) = (&mut pixels[..width], &mut traits[..width]);
        mixer.begin(stack, width, back);

        if framebuffer.rotated {
            for (x, pixel) in (0..).zip(pixels.iter_mut()) {
                let [x, y] = walks[A].framebuffer_position(x >> u32::from(doubled));
                *pixel = framebuffer.pixel(x, y);
            }
        } else {
            framebuffer.read_line(row.line, doubled, pixels);
        }
        let line = &mut buffer[..width];
        let has_shadows = sprites.draw(memory.palette, pixels, line, traits) & (CASTS_SHADOW | IN_SHADOW) != 0;
        let windows = Windows::new(registers, memory.vram, row, traits);
        let probe = &mut self.probe;
        let shown = Probe { hidden: probe.hidden, ..Probe::default() };
        let cut = |layer: Layer, line: &mut [Dot]| {
            if !shown.shows(layer) {
                line.fill(0);
            } else if let Some(covered) = &windows.cover(window::user(layer)) {
                line.iter_mut().zip(covered).for_each(|(dot, &covered)| *dot = if covered { 0 } else { *dot });
            }
        };
        cut(Layer::Sprite, line);
        if has_shadows {
            Mixer::lift_shadows(stack, line, traits);
        }
        if let Some(column) = probe.column.filter(|_| probe.meet(line, |_| Vec::new())) {
            let rotated = || walks[A].framebuffer_position(column as i32 >> u32::from(doubled)).map(|part| part as i32);
            probe.sprite = Some(framebuffer.rotated.then(rotated));
        }
        mixer.add(stack, Layer::Sprite, line);

        let line_colour = table_entry(vdp2, LCTA, row);
        line_colours.fill(line_colour as u8 & 0x7F);
        for rotation in rotations.iter().flatten() {
            let window = rotation.by_window.then(|| windows.cover(window::ROTATION_PARAMETERS)).flatten();
            let in_window = |x: usize| window.as_ref().is_some_and(|covered| covered[x << u32::from(doubled)]);
            rotation.draw(
                vdp2,
                memory,
                walks,
                in_window,
                scratch,
                line_colours,
                &mut line[..width >> u32::from(doubled)],
            );
            if doubled {
                dot::double(line);
                if rotation.layer == Layer::Rbg0 {
                    dot::double(&mut line_colours[..width]);
                }
            }
            cut(rotation.layer, line);
            probe.meet(line, |x| rotation.sources(vdp2, walks, scratch, x >> u32::from(doubled), in_window));
            mixer.add(stack, rotation.layer, line);
        }

        for (scroll, descent) in scrolls.iter().zip(self.picture.descents) {
            if let Some(scroll) = scroll
                && let Some(line) = scroll.draw(memory, row, descent, &mut scratch.positions, buffer)
            {
                cut(scroll.layer, line);
                probe.meet(line, |x| scroll.sources(memory, row, descent, x as u32));
                mixer.add(stack, scroll.layer, line);
            }
        }

        let extras = Extras {
            palette: memory.palette,
            line_colour_base: line_colour & 0x780,
            line_colours,
            sprites: traits,
            has_shadows,
            uncalculated: windows.cover(window::COLOUR_CALCULATION),
        };
        mixer.finish(stack, &extras, &mut self.picture.rows[row.y as usize]);
    }
}

/// The word for a row of the back screen or the line colour screen.
fn table_entry(vdp2: &Vdp2, register: u32, row: Row) -> u32 {
    vdp2.vram.word(table_address(vdp2, register, row)).into()
}

fn table_address(vdp2: &Vdp2, register: u32, row: Row) -> u32 {
    vdp2.registers.table(register) + if vdp2.registers.per_line(register) { 2 * row.y } else { 0 }
}
