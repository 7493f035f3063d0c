//! The picture, and the toolbar below it.

use egui::{Align, Align2, Button, CentralPanel, Color32, FontId, Frame, Layout, Margin, Pos2, Rect, Sense, Ui, vec2};

use super::theme;
use crate::app::{Command, Panel};
use crate::game::{Activity, Game, Pace};
use crate::paint;

pub const TOOLBAR_HEIGHT: f32 = 36.0;
/// Below this, the buttons lose their words.
const WORDY_WIDTH: f32 = 900.0;

/// Gives the pace whose button is held.
pub fn toolbar(ui: &mut Ui, game: &Game, is_captured: bool, commands: &mut Vec<Command>) -> Option<Pace> {
    let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(8, 0));
    let panel = egui::Panel::bottom("toolbar").frame(frame).exact_size(TOOLBAR_HEIGHT).show_separator_line(false);
    let is_wordy = ui.available_width() >= WORDY_WIDTH;
    let button = |ui: &mut Ui, icon: &str, word: &str, hint: &str| {
        let text = if is_wordy && !word.is_empty() { format!("{icon} {word}") } else { icon.to_owned() };
        ui.add(Button::new(text).frame_when_inactive(false)).on_hover_text(hint)
    };
    let mut pace = None;
    let mut row = |ui: &mut Ui, items: &[(&str, &str, &str, Command)]| {
        for (icon, word, hint, command) in items {
            let response = button(ui, icon, word, hint);
            match command {
                Command::Hold(held) if response.is_pointer_button_down_on() => pace = Some(*held),
                Command::Hold(_) => {}
                _ => commands.extend(response.clicked().then(|| command.clone())),
            }
        }
    };
    panel.show_inside(ui, |ui| {
        ui.horizontal_centered(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if is_captured {
                ui.colored_label(theme::ACCENT, "🖱 The game has the mouse. Hold F12 and press M to free it.");
                return ui.with_layout(Layout::right_to_left(Align::Center), |ui| light(ui, game)).inner;
            }
            row(
                ui,
                &[
                    ("⏪", "", "Hold to rewind (F12+R)", Command::Hold(Pace::Rewind)),
                    (if game.is_paused { "▶" } else { "⏸" }, "", "Pause, or go on (F12+P)", Command::Pause),
                    ("⏩", "", "Hold to fast-forward (F12+X)", Command::Hold(Pace::Fast)),
                    ("💾", "States", "Save and load states (F12+A)", Command::Show(Panel::Slots)),
                    ("📷", "Screenshot", "Save the picture (F12+C)", Command::Screenshot),
                    ("🖱", "Capture", "Give the game the mouse (F12+M)", Command::CaptureMouse),
                    ("🖴", "Disks", "Change disks (F12+D, F12+B)", Command::Show(Panel::Disks)),
                ],
            );
            light(ui, game);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                row(
                    ui,
                    &[
                        ("⛶", "", "Full screen (F12+F)", Command::FullScreen),
                        ("⚙", "", "Settings (F12+E)", Command::Show(Panel::Settings)),
                        ("🏠", "", "The start screen", Command::Home),
                        ("🔍", "Debugger", "Stop, and look inside (F12+G)", Command::Debug),
                    ],
                );
                if is_wordy {
                    ui.label(theme::faint("Hold F12 for keys    "));
                }
            });
        });
    });
    pace
}

fn light(ui: &mut Ui, game: &Game) {
    let (rect, response) = ui.allocate_exact_size(vec2(22.0, 22.0), Sense::hover());
    lamp(ui, rect.center(), game.light.activity);
    response.on_hover_text("The drive: green while it reads, red while it writes");
}

fn lamp(ui: &Ui, centre: Pos2, activity: Activity) {
    let colour = match activity {
        Activity::Idle => theme::EDGE,
        Activity::Reading => theme::GOOD,
        Activity::Writing => theme::BAD,
    };
    ui.painter().rect_filled(Rect::from_center_size(centre, vec2(16.0, 7.0)), 2, colour);
}

/// Gives the picture's place, and the room that it is in.
pub fn stage(ui: &mut Ui, game: &Game, is_captured: bool, has_toolbar: bool) -> (Rect, Rect) {
    if is_captured {
        ui.ctx().set_cursor_icon(egui::CursorIcon::None);
    }
    let shown = CentralPanel::default().frame(Frame::new().fill(Color32::BLACK)).show_inside(ui, |ui| {
        let (room, picture) = (ui.max_rect(), paint::fit(paint::MONITOR, ui.max_rect()));
        paint::picture(ui, picture, &game.shown);
        if !has_toolbar && game.light.activity != Activity::Idle {
            lamp(ui, room.right_bottom() - vec2(24.0, 16.0), game.light.activity);
        }
        match game.pace {
            Pace::Rewind => badge(ui, room, "⏪ Rewinding"),
            _ if game.is_paused => badge(ui, room, "⏸ Paused"),
            Pace::Fast => badge(ui, room, "⏩ Fast-forward"),
            Pace::Normal => {}
        }
        (picture, room)
    });
    shown.inner
}

fn badge(ui: &Ui, room: Rect, text: &str) {
    let galley = ui.painter().layout_no_wrap(text.to_owned(), FontId::proportional(18.0), theme::ACCENT);
    let rect = Align2::RIGHT_TOP.anchor_size(room.right_top() + vec2(-26.0, 20.0), galley.size());
    ui.painter().rect_filled(rect.expand2(vec2(12.0, 7.0)), 6, theme::PANEL);
    ui.painter().galley(rect.min, galley, theme::ACCENT);
}
