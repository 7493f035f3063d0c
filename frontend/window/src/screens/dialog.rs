//! Dialogs. The run stands still while one is open.

use std::path::Path;
use std::time::Duration;

use egui::{Align, Align2, Color32, Context, FontId, Grid, Id, Layout, Modal, ScrollArea, Sense, Ui, vec2};
use undercroft::{Disk, MachineKind, Source};

use super::browser::{Browser, Purpose};
use super::preferences;
use super::theme::{self, faint};
use crate::app::Command;
use crate::game::{Game, Slot};
use crate::paint;
use crate::settings::Settings;

pub enum Dialog {
    Browser(Browser),
    /// With the machine whose bindings are shown.
    Settings(MachineKind),
    Slots(Vec<Option<Slot>>),
    Disks(Vec<Disk>),
    /// Asks before a run is given up, for other media or for the start screen.
    Leave(Option<Source>),
    /// Why media did not open.
    Refused(String),
    /// Why the run cannot go on.
    Stopped(String),
}

impl Dialog {
    pub fn show(
        &mut self,
        context: &Context,
        (game, chosen_slot): (Option<&Game>, usize),
        (settings, settings_file): (&mut Settings, Option<&Path>),
        commands: &mut Vec<Command>,
    ) {
        let (title, width) = match self {
            Self::Browser(browser) if browser.purpose == Purpose::Open => ("Open", 620.0),
            Self::Browser(_) => ("Add a folder of games", 620.0),
            Self::Settings(_) => ("Settings", 620.0),
            Self::Slots(_) => ("States", 3.0 * SLOT_WIDTH + 2.0 * SLOT_GAP),
            Self::Disks(_) => ("Disks", 480.0),
            Self::Leave(_) => ("Leave this game?", 440.0),
            Self::Refused(_) => ("That cannot be opened", 520.0),
            Self::Stopped(_) => ("The run has stopped", 520.0),
        };
        let room = context.content_rect().size() - vec2(48.0, 100.0);
        let modal = Modal::new(Id::new(title)).frame(theme::card()).backdrop_color(Color32::from_black_alpha(170));
        let shown = modal.show(context, |ui| {
            ui.set_width(room.x.min(width));
            ui.horizontal(|ui| {
                ui.heading(title);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    commands.extend(ui.button("🗙").clicked().then_some(Command::CloseDialog));
                });
            });
            ui.add_space(6.0);
            ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| match self {
                Self::Browser(browser) => browser.show(ui, commands),
                Self::Settings(machine) => preferences::show(ui, settings, machine, settings_file),
                Self::Slots(all) => slots(ui, all, chosen_slot, commands),
                Self::Disks(all) => disks(ui, all, game.map(Game::kind), commands),
                Self::Leave(next) => {
                    let text = "What the game has saved is kept, and so are your states. Anything since then is lost.";
                    ask(ui, text, [("Leave", Command::Leave(next.clone())), ("Stay", Command::CloseDialog)], commands);
                }
                Self::Refused(reason) => ask(ui, reason, [("Close", Command::CloseDialog)], commands),
                Self::Stopped(reason) => {
                    let ways = [("Rewind", Command::Retry), ("Debug", Command::Debug), ("End", Command::Finish)];
                    ask(ui, reason, ways, commands);
                }
            });
        });
        commands.extend(shown.should_close().then_some(Command::CloseDialog));
    }
}

/// The first answer is the usual one.
fn ask<const N: usize>(ui: &mut Ui, text: &str, answers: [(&str, Command); N], commands: &mut Vec<Command>) {
    ui.label(text);
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        for (index, (text, command)) in answers.into_iter().enumerate() {
            let response = if index == 0 { ui.add(theme::main_button(text)) } else { ui.button(text) };
            commands.extend(response.clicked().then_some(command));
        }
    });
}

const SLOT_WIDTH: f32 = 192.0;
const SLOT_GAP: f32 = 14.0;

fn slots(ui: &mut Ui, slots: &[Option<Slot>], chosen: usize, commands: &mut Vec<Command>) {
    let across = (((ui.available_width() + SLOT_GAP) / (SLOT_WIDTH + SLOT_GAP)).round() as usize).max(1);
    Grid::new("slots").spacing([SLOT_GAP; 2]).show(ui, |ui| {
        for (index, slot) in slots.iter().enumerate() {
            ui.vertical(|ui| {
                ui.set_width(SLOT_WIDTH);
                let (rect, _) =
                    ui.allocate_exact_size(paint::MONITOR * (SLOT_WIDTH / paint::MONITOR.x), Sense::hover());
                ui.painter().rect_filled(rect, 0, theme::BACKGROUND);
                let number = (index + 1).to_string();
                ui.painter().text(
                    rect.center(),
                    Align2::CENTER_CENTER,
                    number,
                    FontId::proportional(40.0),
                    theme::EDGE,
                );
                slot.iter().for_each(|slot| paint::picture(ui, rect, &slot.thumbnail));
                if index == chosen {
                    ui.painter().rect_stroke(rect, 0, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
                }
                ui.horizontal(|ui| {
                    commands.extend(ui.button("Save").clicked().then_some(Command::SaveState(Some(index))));
                    let Some(slot) = slot else { return };
                    commands.extend(ui.button("Load").clicked().then_some(Command::LoadState(Some(index))));
                    ui.label(faint(age(slot.age)).small());
                });
            });
            if (index + 1) % across == 0 {
                ui.end_row();
            }
        }
    });
}

fn age(age: Duration) -> String {
    match age.as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

fn disks(ui: &mut Ui, disks: &[Disk], machine: Option<MachineKind>, commands: &mut Vec<Command>) {
    if disks.is_empty() {
        ui.label(faint("This game runs from a folder, and has no disks."));
        return;
    }
    let drives: &[_] = if machine == Some(MachineKind::Saturn) { &["Insert"] } else { &["Drive A", "Drive B"] };
    let used = disks.iter().enumerate().filter(|(_, disk)| !disk.is_blank);
    let mut rows: Vec<_> = used.map(|(index, disk)| (format!("{}   {}", index + 1, disk.name), Some(index))).collect();
    rows.extend(disks.iter().position(|disk| disk.is_blank).map(|blank| ("A new save disk".to_owned(), Some(blank))));
    rows.push(("No disk".to_owned(), None));
    for (name, disk) in rows {
        ui.separator();
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| ui.label(name),
            |ui| {
                for (drive, text) in drives.iter().enumerate().rev() {
                    commands.extend(ui.button(*text).clicked().then_some(Command::Insert { drive, disk }));
                }
            },
        );
    }
}
