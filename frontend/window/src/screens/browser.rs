//! Chooses media, or a folder. It needs no toolkit or portal on the desktop.

use std::path::{Path, PathBuf};

use egui::{Align, Button, Layout, ScrollArea, TextEdit, Ui, vec2};
use undercroft::{Result, Source, files};

use super::theme::{self, faint};
use crate::app::Command;
use crate::library::{entries, with_home};

const ROW: f32 = 24.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    AddFolder,
}

pub struct Browser {
    pub purpose: Purpose,
    folder: PathBuf,
    typed: String,
    /// Each with whether it is a folder.
    entries: Result<Vec<(PathBuf, bool)>>,
    /// In the order of their choosing, which is that of the disks.
    chosen: Vec<PathBuf>,
}

impl Browser {
    pub fn new(purpose: Purpose) -> Self {
        Self::at(purpose, &std::env::current_dir().unwrap_or_default())
    }

    fn at(purpose: Purpose, folder: &Path) -> Self {
        let kinds = |paths: Vec<PathBuf>| paths.into_iter().map(|path| (path.clone(), path.is_dir())).collect();
        let typed = folder.display().to_string();
        Self { purpose, folder: folder.into(), typed, entries: entries(folder).map(kinds), chosen: Vec::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let mut entered = None;
        ui.horizontal(|ui| {
            if ui.button("⬆ Up").clicked() {
                entered = self.folder.parent().map(Path::to_owned);
            }
            if ui.button("🏠").on_hover_text("Your home folder").clicked() {
                entered = std::env::home_dir();
            }
            let field = ui.add(TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY).margin(4));
            if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
                entered = Some(self.folder.join(with_home(Path::new(self.typed.trim()))));
            }
        });
        let height = (ui.ctx().content_rect().height() - 220.0).clamp(ROW, 380.0);
        egui::Frame::new().fill(theme::BACKGROUND).inner_margin(4).corner_radius(4).show(ui, |ui| {
            ui.set_height(height);
            ui.set_width(ui.available_width());
            entered = self.list(ui).or(entered.take());
        });
        ui.horizontal(|ui| self.buttons(ui, commands));
        match entered {
            Some(path) if path.is_dir() || self.purpose == Purpose::AddFolder => *self = Self::at(self.purpose, &path),
            Some(path) => commands.push(Command::Open(Source::Media(vec![path]))),
            None => {}
        }
    }

    /// Gives a folder to go into, or a file to open.
    fn list(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let entries = self.entries.as_ref().map_err(|error| ui.colored_label(theme::BAD, error.to_string())).ok()?;
        let mut entered = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false).show_rows(
            ui,
            ROW,
            entries.len(),
            |ui, rows| {
                for (path, is_folder) in &entries[rows] {
                    let place = self.chosen.iter().position(|chosen| chosen == path);
                    let name = format!("{}  {}", if *is_folder { "🗀" } else { "🗋" }, files::name(path));
                    let aside = place.map(|place| format!("disk {}", place + 1)).filter(|_| self.chosen.len() > 1);
                    let button = Button::selectable(place.is_some(), name).right_text(aside.unwrap_or_default());
                    let button = button.truncate().min_size(vec2(ui.available_width(), ROW));
                    let response = ui.add_enabled(*is_folder || self.purpose == Purpose::Open, button);
                    match place {
                        _ if !response.clicked() => {}
                        _ if *is_folder || response.double_clicked() => entered = Some(path.clone()),
                        Some(place) => drop(self.chosen.remove(place)),
                        None => self.chosen.push(path.clone()),
                    }
                }
            },
        );
        entered
    }

    fn buttons(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let open = |media| Command::Open(Source::Media(media));
        let (text, command) = match self.purpose {
            Purpose::AddFolder => ("Add this folder", Command::AddFolder(self.folder.clone())),
            Purpose::Open if self.chosen.is_empty() => ("Open this folder", open(vec![self.folder.clone()])),
            Purpose::Open => ("Open", open(self.chosen.clone())),
        };
        if self.purpose == Purpose::Open {
            ui.label(faint("For several disks, click each in turn."));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            commands
                .extend(ui.add_enabled(self.entries.is_ok(), theme::main_button(text)).clicked().then_some(command));
        });
    }
}
