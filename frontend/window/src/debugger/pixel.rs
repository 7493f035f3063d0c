//! Who wrote a pixel, and where it came from.

use egui::Ui;
use undercroft::Result;
use undercroft_debugger::past::Subject;
use undercroft_debugger::{Authorship, Lineage, Place};

use super::{Link, Scene, line, row};
use crate::game::Game;
use crate::screens::theme::{self, BAD, FAINT, GOOD, NAME, TEXT, code, faint};

/// Each answer takes a replay. The origin's can be long, so it waits to be asked for.
#[derive(Default)]
pub struct Inquiry {
    /// The pixel, and the frame in which it was asked about.
    question: Option<((u32, u32), u64)>,
    authors: Option<Result<Vec<Authorship>>>,
    origin: Option<Result<Lineage>>,
    wants_origin: bool,
    /// The game's, when the authors were found.
    revision: u64,
    /// The panel has said that it is looking.
    is_announced: bool,
}

impl Inquiry {
    pub fn ask(&mut self, pixel: (u32, u32)) {
        *self = Self { question: Some((pixel, 0)), ..Self::default() };
    }

    pub fn place(&self) -> Option<(u32, u32)> {
        self.question.map(|(pixel, _)| pixel)
    }

    pub fn summary(&self) -> Option<String> {
        let (x, y) = self.place()?;
        let author = self.authors.as_ref()?.as_ref().ok()?.iter().find_map(|byte| byte.write.as_ref());
        Some(format!(
            "pixel {x},{y} written by {}",
            author.map_or("nothing in the history".into(), |it| it.by.to_string())
        ))
    }

    pub fn work(&mut self, game: &mut Game) -> bool {
        let Some(((x, y), frame)) = self.question.as_mut().filter(|_| std::mem::take(&mut self.is_announced)) else {
            return false;
        };
        let subject = Subject::Pixel { x: *x, y: *y };
        if self.authors.is_none() {
            (*frame, self.revision) = (game.frame(), game.revision);
            self.authors = Some(game.debugger_mut().who_wrote(subject));
        } else {
            self.origin = Some(game.debugger_mut().origin(subject));
        }
        true
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let Some(((x, y), frame)) = self.question else {
            ui.label(faint("Click a pixel of the picture, to learn who wrote it and which file it came from."));
            return;
        };
        self.is_announced = self.authors.is_none() || (self.wants_origin && self.origin.is_none());
        ui.heading(if self.authors.is_some() {
            format!("Pixel {x},{y} of frame {frame}")
        } else {
            format!("Pixel {x},{y}")
        });
        ui.add_space(4.0);
        theme::section(ui, "Where it came from");
        if self.wants_origin {
            answer(ui, &self.origin, |ui, lineage| origin(ui, lineage, scene));
        } else {
            let is_current = self.authors.is_some() && self.revision == scene.game.revision;
            let button = ui.add_enabled(is_current, theme::main_button("Follow it back to a file"));
            self.wants_origin = button.on_disabled_hover_text("The run has moved; click the pixel again").clicked();
            if self.wants_origin {
                ui.ctx().request_repaint();
            }
        }
        ui.add_space(8.0);
        theme::section(ui, "Who wrote it");
        answer(ui, &self.authors, |ui, authors| authors.iter().for_each(|byte| author(ui, byte, scene)));
    }
}

fn answer<T>(ui: &mut Ui, answer: &Option<Result<T>>, show: impl FnOnce(&mut Ui, &T)) {
    match answer {
        None => drop(ui.label(faint("Searching the history…"))),
        Some(Err(error)) => drop(ui.colored_label(BAD, error.to_string())),
        Some(Ok(found)) => show(ui, found),
    }
}

fn author(ui: &mut Ui, byte: &Authorship, scene: &mut Scene) {
    const MOST_CALLERS: usize = 8;
    egui::Frame::new().fill(theme::BACKGROUND).inner_margin(6).corner_radius(4).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        if row(ui, line(&[(&byte.role, TEXT), ("  ", TEXT), (&byte.place.to_string(), NAME)]), false).clicked() {
            scene.link = Some(Link::Memory(Place { space: byte.place.space, address: byte.place.address }));
        }
        let Some(deed) = &byte.write else {
            ui.label(faint("Nothing in the history wrote it."));
            return;
        };
        ui.horizontal(|ui| {
            ui.label(code(format!("{:#04X} in frame {} by {}", deed.value, deed.frame, deed.by.name), TEXT));
            if ui.small_button("Go there").on_hover_text("Go back to just before the write").clicked() {
                scene.order(format!("goto {}", deed.moment));
            }
        });
        let callers = deed.stack.iter().take(MOST_CALLERS).map(|call| ("from ", &call.location));
        for (word, location) in deed.by.code.iter().map(|code| ("  at ", code)).chain(callers) {
            if row(ui, line(&[(word, FAINT), (&location.to_string(), NAME)]), false).clicked() {
                scene.link = Some(Link::Code(Place { space: location.space, address: location.address }));
            }
        }
    });
}

fn origin(ui: &mut Ui, lineage: &Lineage, scene: &mut Scene) {
    const MOST_INDENT: usize = 8;
    const MOST_FILES: usize = 6;
    lineage.files.iter().take(MOST_FILES).for_each(|file| drop(ui.label(code(file.to_string(), GOOD))));
    if lineage.files.is_empty() {
        ui.label(faint("No file is behind it."));
    }
    let title = format!("{} steps", lineage.steps.len() + lineage.steps_left_out);
    egui::CollapsingHeader::new(title).id_salt("steps").show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for step in &lineage.steps {
            let indent = " ".repeat(step.depth.min(MOST_INDENT));
            let by = step.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
            if row(ui, line(&[(&indent, TEXT), (&step.place.to_string(), NAME)]), false).clicked() {
                scene.link = Some(Link::Memory(Place { space: step.place.space, address: step.place.address }));
            }
            row(ui, line(&[(&indent, TEXT), (" ", TEXT), (&step.how, TEXT), (&by, FAINT)]), false);
        }
        lineage.files.iter().skip(MOST_FILES).for_each(|file| drop(ui.label(code(file.to_string(), GOOD))));
    });
}
