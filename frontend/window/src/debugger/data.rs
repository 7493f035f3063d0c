//! Memory, structures, chips and sound.

use egui::{CollapsingHeader, Grid, ProgressBar, Ui};
use undercroft::{Error, Result};
use undercroft_debugger::Place;

use super::{ROW, Scene, field, line, row, wheel_rows};
use crate::screens::theme::{self, ACCENT, BAD, FAINT, NAME, TEXT, code, faint};

#[derive(Default)]
pub struct Memory {
    typed: String,
    top: Option<Place>,
    chosen: Option<Place>,
    problem: Option<Error>,
    wheel: f32,
    new_bytes: String,
}

impl Memory {
    pub fn look_at(&mut self, place: Place) {
        (self.top, self.chosen, self.problem) = (Some(place), Some(place), None);
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        const LETTER: f32 = 7.23;
        const ADDRESS_LETTERS: usize = 10;
        let (debugger, spaces) = (scene.debugger, scene.debugger.machine().spaces());
        match field(ui, &mut self.typed, "An address, a symbol or an expression").map(|text| debugger.place(text)) {
            Some(Ok((place, _))) => self.look_at(place),
            Some(Err(error)) => self.problem = Some(error),
            None => {}
        }
        ui.horizontal_wrapped(|ui| {
            for region in debugger.machine().regions() {
                if ui.small_button(region.name).clicked() {
                    self.look_at(Place { space: 0, address: region.range.start });
                }
            }
        });
        self.problem.iter().for_each(|problem| drop(ui.colored_label(BAD, problem.to_string())));
        if let Some(place) = self.chosen {
            self.chosen_byte(ui, place, scene);
        }
        ui.separator();

        let across: u32 = if ui.available_width() > (ADDRESS_LETTERS + 16 * 4) as f32 * LETTER { 16 } else { 8 };
        let Place { space, address } = self.top.unwrap_or(Place { space: 0, address: 0 });
        let last_row = spaces[space].size.saturating_sub(across);
        let moved = address.saturating_add_signed(wheel_rows(ui, &mut self.wheel) * across as i32);
        let top = moved.min(last_row) / across * across;
        self.top = Some(Place { space, address: top });
        ui.spacing_mut().item_spacing.y = 0.0;
        for address in (top..=last_row).step_by(across as usize).take((ui.available_height() / ROW) as usize) {
            let bytes = debugger.read(Place { space, address }, across).unwrap_or_default();
            let shown = |byte: &u8| if byte.is_ascii_graphic() { char::from(*byte) } else { '.' };
            let (label, letters) =
                (format!("{address:08X}  "), " ".to_owned() + &String::from_iter(bytes.iter().map(shown)));
            let cells: Vec<_> = bytes.iter().map(|byte| format!("{byte:02X} ")).collect();
            let colours = bytes.iter().zip(address..).map(|(&byte, address)| match byte {
                _ if self.chosen == Some(Place { space, address }) => ACCENT,
                0 => FAINT,
                _ => TEXT,
            });
            let cells = cells.iter().map(String::as_str).zip(colours);
            let parts: Vec<_> = [(&*label, NAME)].into_iter().chain(cells).chain([(&*letters, FAINT)]).collect();
            let response = row(ui, line(&parts), false);
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                let letter = (pointer.x - response.rect.left()) / LETTER - ADDRESS_LETTERS as f32;
                self.chosen = Some(Place { space, address: address + ((letter / 3.0) as u32).min(across - 1) });
            }
        }
    }

    fn chosen_byte(&mut self, ui: &mut Ui, place: Place, scene: &mut Scene) {
        let address = match place.space {
            0 => format!("{:#X}", place.address),
            space => format!("{}:{:#X}", scene.debugger.machine().spaces()[space].name, place.address),
        };
        ui.add(egui::Label::new(code(scene.debugger.locate(place).to_string(), ACCENT)).truncate());
        ui.horizontal(|ui| {
            for (caption, word) in [("Who wrote it?", "who-wrote"), ("Origin", "origin"), ("Watch", "watch")] {
                if ui.button(caption).clicked() {
                    scene.order(format!("{word} {address}"));
                }
            }
            if let Some(bytes) = field(ui, &mut self.new_bytes, "New bytes").filter(|bytes| !bytes.is_empty()) {
                scene.order(format!("poke {address} {bytes}"));
                self.new_bytes.clear();
            }
        });
    }
}

#[derive(Default)]
pub struct Structures {
    typed: String,
    watched: Vec<String>,
}

impl Structures {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        if let Some(text) = field(ui, &mut self.typed, "Show an expression").filter(|text| !text.is_empty()) {
            self.watched.push(text.to_owned());
            self.typed.clear();
        }
        self.watched.retain(|expression| {
            let shown = ui.horizontal(|ui| {
                let remove = ui.small_button("🗙");
                ui.vertical(|ui| value(ui, expression, true, scene));
                remove
            });
            !shown.inner.clicked()
        });
        let structures = scene.debugger.symbols().structures();
        // Those that have no place in memory are only shapes.
        let placed = structures.iter().filter(|it| matches!(scene.debugger.record(&it.name), Ok(Some(_))));
        if placed.enumerate().map(|(index, it)| value(ui, &it.name, index == 0, scene)).count() == 0 {
            ui.label(faint("No structure is known to be in memory."));
        }
    }
}

fn value(ui: &mut Ui, expression: &str, is_open: bool, scene: &Scene) {
    const MOST_ELEMENTS: u32 = 256;
    let number = |ui: &mut Ui, name: &str, value: Result<i64>| match value {
        Ok(value) => ui.label(line(&[(&format!("{name:<20}"), FAINT), (&format!("{value:>8}  {value:#X}"), TEXT)])),
        Err(error) => ui.label(code(format!("{name}: {error}"), BAD)),
    };
    let Ok(Some(record)) = scene.debugger.record(expression) else {
        number(ui, expression, scene.debugger.evaluate(expression));
        return;
    };
    CollapsingHeader::new(code(expression, NAME)).default_open(is_open).show(ui, |ui| match record.count {
        Some(count @ 2..) if !expression.ends_with(']') => {
            (0..count.min(MOST_ELEMENTS)).for_each(|index| value(ui, &format!("{expression}[{index}]"), false, scene));
        }
        _ => record.fields.iter().for_each(|(name, value)| drop(number(ui, name, Ok(*value)))),
    });
}

pub fn chips(ui: &mut Ui, scene: &Scene) {
    for (index, chip) in scene.debugger.machine().chips().iter().enumerate() {
        CollapsingHeader::new(chip.name).id_salt(index).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (name, value) in &chip.registers {
                row(ui, line(&[(&format!("{name:<27} "), FAINT), (value, TEXT)]), false);
            }
        });
    }
}

pub fn voices(ui: &mut Ui, scene: &Scene) {
    Grid::new("voices").spacing([14.0, 2.0]).min_row_height(ROW).show(ui, |ui| {
        for voice in scene.debugger.machine().voices() {
            let colour = if voice.is_on { TEXT } else { FAINT };
            ui.label(code(voice.name, colour));
            ui.label(code(format!("{:>6} Hz", voice.hertz), colour));
            let fill = if voice.is_on { theme::GOOD } else { theme::EDGE };
            ui.add(
                ProgressBar::new(f32::from(voice.level) / 100.0).desired_width(130.0).desired_height(8.0).fill(fill),
            );
            ui.label(code(if voice.is_on { "on" } else { "off" }, colour));
            ui.end_row();
        }
    });
}
