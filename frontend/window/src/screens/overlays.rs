//! What floats over any screen, and takes no input.

use std::path::PathBuf;

use egui::{Align2, Area, Context, Grid, Id, Margin, Order, Stroke, Ui, Vec2, vec2};

use super::theme;
use crate::host_keys::COMMANDS;
use crate::notices::Notices;

fn float(context: &Context, name: &str, anchor: Align2, offset: Vec2, content: impl FnOnce(&mut Ui)) {
    Area::new(Id::new(name)).order(Order::Tooltip).interactable(false).anchor(anchor, offset).show(context, content);
}

pub fn notices(context: &Context, notices: &Notices) {
    const MOST_WIDTH: f32 = 620.0;
    if notices.shown.is_empty() {
        return;
    }
    float(context, "notices", Align2::LEFT_BOTTOM, vec2(14.0, -50.0), |ui| {
        ui.set_max_width(MOST_WIDTH.min(context.content_rect().width() - 28.0));
        for notice in &notices.shown {
            let stroke = Stroke::new(1.0, if notice.is_problem { theme::BAD } else { theme::EDGE });
            theme::card().stroke(stroke).inner_margin(Margin::symmetric(12, 8)).show(ui, |ui| ui.label(&notice.text));
        }
    });
}

pub fn host_keys(context: &Context, slot: usize) {
    let commands = COMMANDS.map(|(letter, meaning, _)| (letter.to_string(), meaning.to_owned()));
    let mut entries = commands.to_vec();
    entries.insert(5, ("1-9".to_owned(), format!("Choose the slot (now {})", slot + 1)));
    let (left, right) = entries.split_at(entries.len() / 2);
    float(context, "host keys", Align2::CENTER_CENTER, Vec2::ZERO, |ui| {
        theme::card().show(ui, |ui| {
            ui.heading("Keep F12 held, and press");
            ui.add_space(6.0);
            Grid::new("keys").spacing([14.0, 2.0]).min_col_width(24.0).show(ui, |ui| {
                for pair in left.iter().zip(right) {
                    for (key, meaning) in <[_; 2]>::from(pair) {
                        ui.label(theme::code(key, theme::ACCENT).size(15.0));
                        ui.label(format!("{meaning}      "));
                    }
                    ui.end_row();
                }
            });
        });
    });
}

/// Also says what dropping will do, while files hover.
pub fn dropped_files(context: &Context) -> Vec<PathBuf> {
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        float(context, "drop", Align2::CENTER_CENTER, Vec2::ZERO, |ui| {
            theme::card().stroke(Stroke::new(2.0, theme::ACCENT)).show(ui, |ui| ui.heading("Drop to open"));
        });
    }
    context.input(|input| input.raw.dropped_files.iter().filter_map(|file| file.path.clone()).collect())
}
