//! The start screen.

use std::path::{Path, PathBuf};

use egui::{Align, Align2, Button, CentralPanel, FontId, Frame, Layout, Rect, RichText, ScrollArea, Sense, Ui, vec2};
use strum::VariantArray;
use undercroft::{MachineKind, Source, files};

use super::machine_name;
use super::theme::{self, faint};
use crate::app::{Command, Panel};
use crate::library::{Library, Recent};
use crate::paint;
use crate::settings::Settings;

const MOST_WIDTH: f32 = 1100.0;
const GAP: f32 = 14.0;

pub fn show(ui: &mut Ui, library: &Library, recent: &Recent, settings: &Settings, commands: &mut Vec<Command>) {
    let side = ((ui.available_width() - MOST_WIDTH) / 2.0).max(36.0);
    CentralPanel::default().frame(Frame::new().fill(theme::BACKGROUND)).show_inside(ui, |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let page = ui.available_rect_before_wrap().shrink2(vec2(side, 28.0));
            ui.scope_builder(egui::UiBuilder::new().max_rect(page), |ui| {
                heading(ui, commands);
                ui.add_space(24.0);
                theme::section(ui, "Demos: our own small dungeons");
                demos(ui, library, commands);
                ui.add_space(24.0);
                ui.spacing_mut().item_spacing.x = GAP;
                ui.columns_const(|[left, right]| {
                    games(left, library, settings, commands);
                    recent_media(right, recent, commands);
                });
            });
        });
    });
}

fn heading(ui: &mut Ui, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Undercroft").size(38.0).color(theme::ACCENT));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding = vec2(14.0, 7.0);
            commands.extend(ui.button("⚙ Settings").clicked().then_some(Command::Show(Panel::Settings)));
            commands.extend(ui.add(theme::main_button("🗁 Open…")).clicked().then_some(Command::Show(Panel::Open)));
        });
    });
    ui.label(faint(
        "Drop a disk image, an archive, a folder or a program on this window. Your files are never written.",
    ));
}

fn demos(ui: &mut Ui, library: &Library, commands: &mut Vec<Command>) {
    const CAPTION: f32 = 34.0;
    let count = MachineKind::VARIANTS.len() as f32;
    let width = ((ui.available_width() - GAP * (count - 1.0)) / count).floor().max(1.0);
    let picture_size = paint::MONITOR * (width / paint::MONITOR.x);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        for &machine in MachineKind::VARIANTS {
            let (rect, response) = ui.allocate_exact_size(picture_size + vec2(0.0, CAPTION), Sense::click());
            let (picture, painter) = (Rect::from_min_size(rect.min, picture_size), ui.painter());
            painter.rect_filled(rect, 4, theme::RAISED);
            painter.rect_filled(picture, 0, egui::Color32::BLACK);
            if let Some((_, preview)) = library.previews.iter().find(|(own, _)| *own == machine) {
                paint::picture(ui, picture, preview);
            }
            let (middle, font) = (vec2(10.0, -CAPTION / 2.0), FontId::proportional(15.0));
            let caption = format!("▶  {}", machine_name(machine));
            painter.text(rect.left_bottom() + middle, Align2::LEFT_CENTER, caption, font, theme::TEXT);
            if response.hovered() || response.has_focus() {
                painter.rect_stroke(rect, 4, (2.0, theme::ACCENT), egui::StrokeKind::Outside);
            }
            commands.extend(response.clicked().then_some(Command::Open(Source::Demo(machine))));
        }
    });
}

fn games(ui: &mut Ui, library: &Library, settings: &Settings, commands: &mut Vec<Command>) {
    theme::section(ui, "Your games");
    for game in &library.games {
        row(ui, &game.name, machine_name(game.machine), std::slice::from_ref(&game.path), commands);
    }
    let folders: Vec<_> = settings.folders.iter().map(|folder| folder.display().to_string()).collect();
    if library.is_searching() {
        ui.label(faint("Looking…"));
    } else if library.games.is_empty() && !folders.is_empty() {
        ui.label(faint(format!("None were found in {}.", folders.join(", "))));
    }
    let add = ui.horizontal(|ui| ui.button("Add a folder…")).inner;
    commands.extend(add.clicked().then_some(Command::Show(Panel::AddFolder)));
}

fn recent_media(ui: &mut Ui, recent: &Recent, commands: &mut Vec<Command>) {
    theme::section(ui, "Recent");
    for media in &recent.media {
        let names: Vec<_> = media.iter().map(|path| files::name(path)).collect();
        row(ui, &names.join(", "), &files::name(media[0].parent().unwrap_or(Path::new(""))), media, commands);
    }
    if recent.media.is_empty() {
        ui.label(faint("What you open will be listed here."));
    }
}

fn row(ui: &mut Ui, name: &str, aside: &str, media: &[PathBuf], commands: &mut Vec<Command>) {
    let button = Button::new(name).right_text(faint(aside)).truncate().min_size(vec2(ui.available_width(), 32.0));
    if ui.add(button).on_hover_text(media[0].display().to_string()).clicked() {
        commands.push(Command::Open(Source::Media(media.to_vec())));
    }
}
