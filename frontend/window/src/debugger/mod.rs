//! The debugger's panels. They read through the debugger's API, and nearly all that they do is a line of its language,
//! so the transcript shows how to do the same from a script.

mod bitmap;
mod code;
mod data;
mod pixel;
mod prompt;
mod transport;
mod video;

use egui::{CentralPanel, Frame, Panel, ScrollArea, Sense, Ui};
use strum::VariantArray;
use undercroft::Key;
use undercroft_debugger::{Debugger, Place};

pub use prompt::{Transcript, Voice};

use crate::app::Command;
use crate::game::Game;
use crate::paint;
use crate::screens::theme;

/// It stops a running guest, which so does not get it.
pub const PAUSE_KEY: Key = Key::F5;
/// Of a line of code or data.
const ROW: f32 = 16.0;

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, VariantArray)]
enum Tab {
    #[default]
    Pixel,
    Memory,
    Structures,
    Chips,
    Sound,
    Palette,
    #[strum(to_string = "Video memory")]
    VideoMemory,
    #[strum(to_string = "Display list")]
    DisplayList,
    Layers,
}

/// What the panels keep between paintings.
#[derive(Default)]
pub struct Workbench {
    tab: Tab,
    code: code::Code,
    memory: data::Memory,
    structures: data::Structures,
    pixel: pixel::Inquiry,
    bitmap: bitmap::Bitmap,
    list: video::DisplayList,
    layers: video::Layers,
    prompt: prompt::Prompt,
}

/// What a panel has to hand.
struct Scene<'a> {
    game: &'a Game,
    debugger: &'a Debugger,
    commands: &'a mut Vec<Command>,
    /// Another panel is asked to show this.
    link: Option<Link>,
}

enum Link {
    Code(Place),
    Memory(Place),
}

impl Scene<'_> {
    fn order(&mut self, line: impl Into<String>) {
        self.commands.push(Command::Line(line.into()));
    }
}

/// A value that is worked out again only when its key changes.
struct Cached<K, V>(Option<(K, V)>);

impl<K, V> Default for Cached<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Cached<K, V> {
    fn get(&mut self, key: K, make: impl FnOnce() -> V) -> &V {
        self.0.take_if(|(known, _)| *known != key);
        &self.0.get_or_insert_with(|| (key, make())).1
    }
}

impl Workbench {
    /// For the title bar.
    pub fn status(&self, game: &Game) -> String {
        match self.pixel.summary() {
            _ if !game.is_paused => "debugger: running".to_owned(),
            Some(summary) => format!("debugger: frame {}, {summary}", game.frame()),
            None => format!("debugger: frame {}", game.frame()),
        }
    }

    /// Answers a question that takes a replay, once the panels have said that it is coming. Returns whether it did.
    pub fn work(&mut self, game: &mut Game) -> bool {
        game.is_debugging && (self.pixel.work(game) || self.code.work(game))
    }

    pub fn show(&mut self, ui: &mut Ui, game: &Game, has_keyboard: bool, commands: &mut Vec<Command>) {
        let scene = &mut Scene { game, debugger: game.debugger(), commands, link: None };
        let (frame, width) = (Frame::new().fill(theme::PANEL).inner_margin(8), ui.available_width());
        let sides = width * 0.15..=width * 0.42;
        Panel::top("transport").frame(frame).show_inside(ui, |ui| transport::show(ui, scene, has_keyboard));
        Panel::left("code").frame(frame).default_size(420.0).size_range(sides.clone()).show_inside(ui, |ui| {
            self.code.show(ui, scene);
        });
        Panel::right("tabs").frame(frame).default_size(420.0).size_range(sides).show_inside(ui, |ui| {
            self.tabs(ui, scene);
        });
        CentralPanel::default().frame(frame.fill(theme::BACKGROUND)).show_inside(ui, |ui| {
            self.picture(ui, scene);
            ui.separator();
            self.prompt.show(ui, scene, has_keyboard);
        });
        match scene.link {
            Some(Link::Code(place)) => self.code.look_at(scene.debugger.pc_of(place)),
            Some(Link::Memory(place)) => {
                self.tab = Tab::Memory;
                self.memory.look_at(place);
            }
            None => return,
        }
        ui.ctx().request_repaint();
    }

    fn tabs(&mut self, ui: &mut Ui, scene: &mut Scene) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(2.0);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            Tab::VARIANTS.iter().for_each(|&tab| drop(ui.selectable_value(&mut self.tab, tab, tab.to_string())));
        });
        ui.separator();
        let scrolled = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        match self.tab {
            Tab::Memory => self.memory.show(ui, scene),
            Tab::VideoMemory => self.bitmap.show(ui, scene),
            Tab::DisplayList => self.list.show(ui, scene),
            tab => drop(scrolled.show(ui, |ui| match tab {
                Tab::Structures => self.structures.show(ui, scene),
                Tab::Chips => data::chips(ui, scene),
                Tab::Sound => data::voices(ui, scene),
                Tab::Palette => video::palette(ui, scene),
                Tab::Layers => self.layers.show(ui, scene),
                _ => self.pixel.show(ui, scene),
            })),
        }
    }

    fn picture(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let width = ui.available_width();
        let height = (width * paint::MONITOR.y / paint::MONITOR.x).min(ui.available_height() * 0.7);
        let (room, _) = ui.allocate_exact_size(egui::vec2(width, height), Sense::hover());
        let rect = paint::fit(paint::MONITOR, room);
        let response = ui.interact(rect, ui.id().with("picture"), Sense::CLICK);
        let frame = &self.layers.picture(scene);
        paint::picture(ui, rect, frame);
        if frame.pixels.is_empty() {
            return;
        }
        let scale = rect.size() / egui::vec2(frame.width as f32, frame.height as f32);
        let place = |[x, y]: [i32; 2]| rect.min + egui::vec2(x as f32 + 0.5, y as f32 + 0.5) * scale;
        let painter = ui.painter_at(rect);
        if self.tab == Tab::DisplayList {
            self.list.outline(&painter, place);
        } else if let Some((x, y)) = self.pixel.place() {
            let mark = egui::Rect::from_center_size(place([x as i32, y as i32]), scale).expand(4.0);
            painter.rect_stroke(mark, 2, (1.0, egui::Color32::BLACK), egui::StrokeKind::Outside);
            painter.rect_stroke(mark, 2, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
        }
        let pointed = response.hover_pos().map(|pointer| paint::pixel_at(pointer, rect, frame));
        ui.label(match pointed {
            Some((x, y)) => {
                let colour = frame.pixels[y as usize * frame.width + x as usize];
                theme::code(format!("{x},{y}  #{colour:06X}"), theme::TEXT)
            }
            None => theme::code(format!("{}×{}", frame.width, frame.height), theme::FAINT),
        });
        if let Some(pixel) = pointed.filter(|_| response.on_hover_cursor(egui::CursorIcon::Crosshair).clicked()) {
            scene.commands.extend((!scene.game.is_paused).then_some(Command::Pause));
            self.pixel.ask(pixel);
            self.tab = Tab::Pixel;
            ui.ctx().request_repaint();
        }
    }
}

/// One line of text in several colours, which is never wrapped.
fn line(parts: &[(&str, egui::Color32)]) -> egui::text::LayoutJob {
    let mut job = egui::text::LayoutJob::default();
    for &(text, colour) in parts {
        job.append(text, 0.0, egui::TextFormat::simple(egui::FontId::monospace(12.0), colour));
    }
    job
}

/// A clickable row of a list, across its panel.
fn row(ui: &mut Ui, text: egui::text::LayoutJob, is_chosen: bool) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), ROW), Sense::CLICK);
    let painter = ui.painter_at(rect);
    if is_chosen || response.hovered() {
        painter.rect_filled(rect, 0, if is_chosen { theme::CHOSEN } else { theme::RAISED });
    }
    let (whole, galley) = (text.text.trim().to_owned(), painter.layout_job(text));
    let is_cut = galley.size().x > rect.width();
    painter.galley(rect.min + egui::vec2(0.0, 1.0), galley, theme::TEXT);
    if is_cut { response.on_hover_text(theme::code(whole, theme::TEXT)) } else { response }
}

/// Gives the text when Enter is pressed in it.
fn field<'a>(ui: &mut Ui, text: &'a mut String, hint: &str) -> Option<&'a str> {
    let edit = egui::TextEdit::singleline(text).font(egui::TextStyle::Monospace).hint_text(hint);
    let response = ui.add(edit.desired_width(f32::INFINITY).margin(4));
    (response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))).then(|| text.trim())
}

/// The rows by which the wheel has turned over the rest of the panel, downwards. `rest` carries the fractions.
fn wheel_rows(ui: &Ui, rest: &mut f32) -> i32 {
    if ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
        *rest -= ui.input(|input| input.smooth_scroll_delta.y) / ROW;
    }
    std::mem::replace(rest, rest.fract()) as i32
}
