//! The buttons that move the run, and its timeline.

use egui::{Align, Key, Layout, Modifiers, Sense, Ui, vec2};

use super::Scene;
use crate::app::Command;
use crate::screens::theme::{self, faint};

/// The caption, the debugger's line and the key. Those with Shift come first, since egui lets it pass otherwise.
const MOTIONS: [(&str, &str, Modifiers, Key); 6] = [
    ("⏮ Last hit", "reverse-continue", Modifiers::SHIFT, Key::F5),
    ("⬅ Back", "reverse-step", Modifiers::SHIFT, Key::F10),
    ("Out", "finish", Modifiers::SHIFT, Key::F11),
    ("Step", "step", Modifiers::NONE, Key::F11),
    ("Over", "next", Modifiers::NONE, Key::F10),
    ("Frame", "run 1", Modifiers::NONE, Key::F6),
];

pub fn show(ui: &mut Ui, scene: &mut Scene, has_keyboard: bool) {
    let is_paused = scene.game.is_paused;
    let is_pressed = |ui: &Ui, modifiers, key| has_keyboard && ui.input_mut(|input| input.consume_key(modifiers, key));
    let keyed = MOTIONS.map(|(_, _, modifiers, key)| is_pressed(ui, modifiers, key));
    ui.horizontal(|ui| {
        let main = theme::main_button(if is_paused { "▶ Continue" } else { "⏸ Pause" }).min_size(vec2(100.0, 0.0));
        if ui.add(main).on_hover_text("F5").clicked() || is_pressed(ui, Modifiers::NONE, Key::F5) {
            scene.commands.push(if is_paused { Command::Line("continue".into()) } else { Command::Pause });
        }
        for ((caption, line, modifiers, key), is_keyed) in MOTIONS.into_iter().zip(keyed) {
            let hint = format!("{line} ({})", ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(modifiers, key)));
            if ui.add_enabled(is_paused, egui::Button::new(caption)).on_hover_text(hint).clicked() || is_keyed {
                scene.order(line);
            }
        }
        let cpus = scene.debugger.machine().cpus();
        ui.separator();
        for (index, cpu) in cpus.iter().enumerate().filter(|_| cpus.len() > 1) {
            if ui.selectable_label(index == scene.debugger.cpu(), cpu.name).clicked() {
                scene.order(format!("cpu {}", cpu.name));
            }
        }
        let (machine, instructions) = (scene.debugger.machine(), cpus[scene.debugger.cpu()].instructions);
        let (line, cycle) = (machine.beam().line, machine.counters().cycles);
        ui.label(theme::code(format!("line {line}  cycle {cycle}  instruction {instructions}"), theme::FAINT));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let play = ui.button("🎮 Play").on_hover_text("Go on playing from here (F12+G)");
            scene.commands.extend(play.clicked().then_some(Command::Debug));
        });
    });
    ui.horizontal(|ui| timeline(ui, scene));
}

fn timeline(ui: &mut Ui, scene: &mut Scene) {
    const CAPTIONS: [f32; 2] = [100.0, 70.0];
    let Some(history) = scene.game.session().timeline() else { return };
    let (first, last, now) = (history.start().frames, history.end().frames, scene.game.frame());
    let colour = if scene.game.session().is_in_past() { theme::NAME } else { theme::ACCENT };
    ui.add_sized([CAPTIONS[0], 20.0], egui::Label::new(theme::code(format!("frame {now}"), colour)));
    let size = vec2((ui.available_width() - CAPTIONS[1]).max(1.0), 20.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    let track = rect.shrink2(vec2(7.0, 7.0));
    let share = if last > first { now.saturating_sub(first) as f32 / (last - first) as f32 } else { 1.0 };
    let head = track.lerp_inside(vec2(share, 0.5));
    ui.painter().rect_filled(track, 3, theme::EDGE);
    ui.painter().rect_filled(track.with_max_x(head.x), 3, colour.gamma_multiply(0.6));
    ui.painter().circle_filled(head, 7.0, colour);
    ui.label(faint(format!("of {last}")).monospace());

    let frame_at = |x: f32| {
        let share = ((x - track.left()) / track.width()).clamp(0.0, 1.0);
        first + (f64::from(share) * (last - first) as f64).round() as u64
    };
    if let Some(frame) = response.interact_pointer_pos().map(|pointer| frame_at(pointer.x)) {
        scene.commands.extend((frame != now).then_some(Command::Scrub(frame)));
    } else if let Some(pointer) = response.hover_pos() {
        response.on_hover_text_at_pointer(format!("frame {}", frame_at(pointer.x)));
    }
}
