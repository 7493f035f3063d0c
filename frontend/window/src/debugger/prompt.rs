//! The command prompt, and what has been said at it.

use std::collections::VecDeque;

use egui::text::{CCursor, CCursorRange};
use egui::{Frame, Id, Key, Modifiers, Panel, ScrollArea, TextEdit, TextStyle, Ui};
use undercroft::printable;

use super::Scene;
use crate::screens::theme::{self, code};

const MOST_LINES: usize = 1000;
const MOST_LINE_LETTERS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    User,
    Answer,
    Problem,
    Guest,
}

#[derive(Default)]
pub struct Transcript(pub VecDeque<(Voice, String)>);

impl Transcript {
    pub fn add(&mut self, voice: Voice, text: &str) {
        for line in text.lines() {
            let line: String = line.replace('\t', "    ").chars().take(MOST_LINE_LETTERS).collect();
            self.0.push_back((voice, printable(&line)));
            self.0.drain(..self.0.len().saturating_sub(MOST_LINES));
        }
    }
}

#[derive(Default)]
pub struct Prompt {
    typed: String,
    history: Vec<String>,
    /// How many lines back the one in the field is.
    recalled: usize,
    candidates: Vec<String>,
    was_paused: bool,
}

impl Prompt {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene, has_keyboard: bool) {
        let below = Panel::bottom("prompt").frame(Frame::new()).show_separator_line(false);
        below.show_inside(ui, |ui| self.field(ui, scene, has_keyboard));
        let lines = &scene.game.transcript.0;
        if lines.is_empty() {
            ui.label(theme::faint("Type `help` for the commands. Tab completes, and Up recalls."));
        }
        ui.spacing_mut().item_spacing.y = 1.0;
        let height = ui.text_style_height(&TextStyle::Monospace);
        let scrolled = ScrollArea::both().auto_shrink(false).stick_to_bottom(true).min_scrolled_height(0.0);
        scrolled.show_rows(ui, height, lines.len(), |ui, rows| {
            for (voice, text) in lines.range(rows) {
                let colour = match voice {
                    Voice::User => theme::ACCENT,
                    Voice::Answer => theme::TEXT,
                    Voice::Problem => theme::BAD,
                    Voice::Guest => theme::GOOD,
                };
                ui.add(egui::Label::new(code(text, colour)).extend());
            }
        });
    }

    fn field(&mut self, ui: &mut Ui, scene: &mut Scene, has_keyboard: bool) {
        let (id, is_paused) = (Id::new("prompt field"), scene.game.is_paused);
        // The keyboard is the guest's while it runs, and the prompt's while no other field wants it.
        if std::mem::replace(&mut self.was_paused, is_paused) && !is_paused {
            ui.memory_mut(|memory| memory.surrender_focus(id));
        } else if is_paused && has_keyboard && ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let is_pressed = |key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [is_entered, completes, older, newer] =
            [Key::Enter, Key::Tab, Key::ArrowUp, Key::ArrowDown].map(is_pressed);
        let hint = if is_paused { "A command" } else { "The guest has the keyboard; F5 pauses" };
        let edit = TextEdit::singleline(&mut self.typed).id(id).font(TextStyle::Monospace).hint_text(hint);
        let mut output = edit.lock_focus(true).desired_width(f32::INFINITY).margin(5).show(ui);
        if output.response.changed() {
            self.candidates.clear();
        }
        if is_entered && !self.typed.trim().is_empty() {
            scene.order(self.typed.trim());
            self.history.push(std::mem::take(&mut self.typed));
            (self.recalled, self.candidates) = Default::default();
        } else if completes {
            self.complete(scene);
        } else if older || newer {
            self.recalled = self.recalled.saturating_add_signed(if older { 1 } else { -1 }).min(self.history.len());
            self.typed = self.history.get(self.history.len() - self.recalled).cloned().unwrap_or_default();
        }
        if completes || older || newer {
            output.state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.typed.chars().count()))));
            output.state.store(ui.ctx(), id);
            ui.ctx().request_repaint();
        }
        if self.candidates.len() > 1 {
            ui.add(egui::Label::new(code(self.candidates.join("  "), theme::NAME)).truncate());
        }
    }

    /// As far as the candidates agree.
    fn complete(&mut self, scene: &Scene) {
        let Some((start, candidates)) = scene.game.console().completions().complete(&self.typed) else { return };
        if let Some(first) = candidates.first() {
            let is_shared = |prefix: &&str| candidates.iter().all(|other| other.starts_with(prefix));
            let shared = (0..=first.len()).rev().filter_map(|end| first.get(..end)).find(is_shared).unwrap_or_default();
            if shared.len() >= self.typed.len() - start {
                self.typed.replace_range(start.., shared);
            }
        }
        self.candidates = candidates;
    }
}
