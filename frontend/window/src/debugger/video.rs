//! The palette, the display list and the picture's layers.

use std::sync::Arc;

use egui::{Color32, Painter, Pos2, Rect, ScrollArea, Sense, Shape, Stroke, Ui, Vec2, vec2};
use undercroft::Frame;
use undercroft_debugger::Place;
use undercroft_machine::{Command as Drawing, Image};

use super::{Cached, Link, ROW, Scene, line, row};
use crate::app::Command;
use crate::paint;
use crate::screens::theme::{self, ACCENT, FAINT, TEXT, code, faint};

pub fn palette(ui: &mut Ui, scene: &Scene) {
    let colours = scene.debugger.machine().palette();
    let across = if colours.len() > 256 { 32 } else { 16 };
    let side = (ui.available_width() / across as f32).floor().max(2.0);
    ui.label(faint(format!("{} colours", colours.len())));
    let size = vec2(across as f32, colours.len().div_ceil(across) as f32) * side;
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    let mut mesh = egui::Mesh::default();
    let cell = |index: usize| {
        let corner = rect.min + vec2((index % across) as f32, (index / across) as f32) * side;
        Rect::from_min_size(corner, Vec2::splat(side - 1.0))
    };
    for (index, colour) in colours.iter().enumerate() {
        let [_, red, green, blue] = colour.to_be_bytes();
        mesh.add_colored_rect(cell(index), Color32::from_rgb(red, green, blue));
    }
    ui.painter().add(mesh);
    if let Some(index) = response.hover_pos().and_then(|at| (0..colours.len()).find(|&it| cell(it).contains(at))) {
        response.on_hover_text_at_pointer(code(format!("{index} ({index:#X})  #{:06X}", colours[index]), TEXT));
    }
}

/// As it is exported, and as it is shown.
type Texture = (Image, Arc<Frame>);

/// VDP1's commands, or the copper's.
#[derive(Default)]
pub struct DisplayList {
    commands: Cached<u64, Vec<Drawing>>,
    texture: Cached<(u64, usize), Option<Texture>>,
    chosen: Option<usize>,
    hovered: Option<usize>,
}

impl DisplayList {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        const PREVIEW: Vec2 = vec2(128.0, 96.0);
        let (machine, revision) = (scene.debugger.machine(), scene.game.revision);
        let commands = self.commands.get(revision, || machine.display_list());
        let first_textured = || (0..commands.len()).find(|&index| machine.texture(index).is_some()).unwrap_or(0);
        let number = self.chosen.filter(|&index| index < commands.len()).unwrap_or_else(first_textured);
        self.chosen = Some(number);
        let Some(chosen) = commands.get(number) else {
            ui.label(faint("Nothing here. Only the Saturn's VDP1 and the Amiga's copper follow a list."));
            return;
        };
        let texture = self.texture.get((revision, number), || {
            machine.texture(number).map(|image| (image.clone(), Arc::new(on_chequers(&image))))
        });
        ui.horizontal_top(|ui| {
            ui.set_height(PREVIEW.y);
            if let Some((image, frame)) = texture {
                let (room, _) = ui.allocate_exact_size(PREVIEW, Sense::hover());
                paint::picture(ui, paint::fit(vec2(image.width as f32, image.height as f32), room), frame);
            }
            ui.vertical(|ui| {
                let words: Vec<_> = chosen.words.iter().map(|word| format!("{word:04X}")).collect();
                ui.label(code(words.join(" "), FAINT));
                ui.horizontal(|ui| {
                    if ui.button("In memory").clicked() {
                        scene.link = Some(Link::Memory(Place { space: 0, address: chosen.address }));
                    }
                    if let Some((image, _)) = texture
                        && ui.button("Export PNG").clicked()
                    {
                        scene.commands.push(Command::ExportTexture(image.clone()));
                    }
                });
            });
        });
        ui.separator();
        self.hovered = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, commands.len(), |ui, rows| {
            for index in rows {
                let (address, text) = (format!("{:06X} ", commands[index].address), &commands[index].text);
                let response = row(ui, line(&[(&address, FAINT), (text, TEXT)]), index == number);
                self.hovered = response.hovered().then_some(index).or(self.hovered);
                if response.clicked() {
                    self.chosen = Some(index);
                    ui.ctx().request_repaint();
                }
            }
        });
    }

    /// Draws round every command, over the picture.
    pub fn outline(&self, painter: &Painter, place: impl Fn([i32; 2]) -> Pos2) {
        let Some((_, commands)) = &self.commands.0 else { return };
        let usual = (0..commands.len()).map(|index| (index, Stroke::new(1.0, Color32::from_white_alpha(70))));
        let marked = [(self.hovered, theme::NAME), (self.chosen, ACCENT)];
        let marked = marked.into_iter().filter_map(|(index, colour)| Some((index?, Stroke::new(2.0, colour))));
        for (index, stroke) in usual.chain(marked) {
            let corners = commands.get(index).map_or(&[][..], |command| &command.outline);
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            painter.extend(sides.map(|(&from, &to)| Shape::line_segment([place(from), place(to)], stroke)));
        }
    }
}

/// So that what is transparent can be seen to be.
fn on_chequers(image: &Image) -> Frame {
    let shown = |(index, &[red, green, blue, alpha]): (usize, &[u8; 4])| match alpha {
        0 if (index % image.width / 4 + index / image.width / 4).is_multiple_of(2) => 0x30_3030,
        0 => 0x48_4848,
        _ => u32::from_be_bytes([0, red, green, blue]),
    };
    Frame { width: image.width, height: image.height, pixels: image.pixels.iter().enumerate().map(shown).collect() }
}

/// Leaves parts out of the picture: the machine's layers, or else the bitplanes of its colour indices.
#[derive(Default)]
pub struct Layers {
    hidden: u32,
    picture: Cached<(u64, u32), Option<Arc<Frame>>>,
    planes: Cached<u64, Vec<Arc<Frame>>>,
}

impl Layers {
    pub fn picture(&mut self, scene: &Scene) -> Arc<Frame> {
        let (machine, hidden) = (scene.debugger.machine(), self.hidden);
        let without_planes = || {
            let (mut frame, palette) = (machine.indexed_frame()?, machine.palette());
            frame.pixels.iter_mut().for_each(|it| *it = palette.get((*it & !hidden) as usize).copied().unwrap_or(0));
            Some(frame)
        };
        let draw =
            || (hidden != 0).then(|| machine.draw_without(hidden).or_else(without_planes)).flatten().map(Arc::new);
        self.picture.get((scene.game.revision, hidden), draw).clone().unwrap_or_else(|| scene.game.shown.clone())
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        let (machine, hidden) = (scene.debugger.machine(), &mut self.hidden);
        let mut switch = |ui: &mut Ui, bit: usize, name: &str| {
            if ui.checkbox(&mut (*hidden >> bit & 1 == 0), name).changed() {
                *hidden ^= 1 << bit;
            }
        };
        ui.label(faint("What is turned off is left out of the picture. The guest sees no difference."));
        if !machine.layers().is_empty() {
            return machine.layers().iter().enumerate().for_each(|(bit, name)| switch(ui, bit, name));
        }
        let planes = self.planes.get(scene.game.revision, || machine.indexed_frame().map(planes).unwrap_or_default());
        let size = paint::MONITOR * ((ui.available_width() - 10.0) / 2.0 / paint::MONITOR.x).floor().max(1.0);
        egui::Grid::new("planes").show(ui, |ui| {
            for (bit, plane) in planes.iter().enumerate() {
                ui.vertical(|ui| {
                    switch(ui, bit, &format!("Bit {bit}"));
                    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
                    paint::picture(ui, rect, plane);
                });
                if bit % 2 == 1 {
                    ui.end_row();
                }
            }
        });
    }
}

/// Each bit that the indices use, in black and white.
fn planes(indexed: Frame) -> Vec<Arc<Frame>> {
    let used = indexed.pixels.iter().fold(1, |used, index| used | index).ilog2();
    let plane = |bit| indexed.pixels.iter().map(|index| (index >> bit & 1) * 0xE0_E0E0).collect();
    (0..=used).map(|bit| Arc::new(Frame { pixels: plane(bit), ..indexed })).collect()
}
