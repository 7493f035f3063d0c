//! The settings' dialog.

use std::fmt::Display;
use std::hash::Hash;
use std::path::Path;

use egui::{ComboBox, Grid, Slider, Ui};
use strum::VariantArray;
use undercroft::{Key, MachineKind};

use super::machine_name;
use super::theme::{self, faint};
use crate::game::Switch;
use crate::gamepad::Pad;
use crate::host_keys::HOST_KEY;
use crate::settings::{FAST_SPEEDS, Named, Settings, VOLUMES, switches};

pub fn show(ui: &mut Ui, settings: &mut Settings, machine: &mut MachineKind, file: Option<&Path>) {
    ui.horizontal(|ui| {
        ui.label("Volume");
        ui.add(Slider::new(&mut settings.volume, VOLUMES).suffix("%"));
        ui.add_space(20.0);
        ui.label("Fast-forward");
        ui.add(Slider::new(&mut settings.fast_forward, FAST_SPEEDS).suffix("×"));
    });
    ui.checkbox(&mut settings.full_screen, "Start in full screen");
    ui.checkbox(&mut settings.keypad, "QWE, ASD and ZXC are the keypad, for a laptop (F12+K)");
    ui.add_space(8.0);
    theme::section(ui, "Folders of games");
    settings.folders.retain(|folder| {
        let row = ui.horizontal(|ui| {
            ui.label(folder.display().to_string());
            ui.small_button("Remove")
        });
        !row.inner.clicked()
    });
    ui.separator();
    ui.horizontal(|ui| {
        for &kind in MachineKind::VARIANTS {
            ui.selectable_value(machine, kind, machine_name(kind));
        }
    });
    ui.add_space(4.0);
    keys(ui, settings, *machine);
    ui.add_space(8.0);
    gamepad(ui, settings, *machine);
    if let Some(file) = file {
        ui.separator();
        ui.label(faint(format!("Kept in {}", file.display())).small());
    }
}

fn choose<T: Display>(ui: &mut Ui, id: impl Hash, shown: &str, choices: impl Iterator<Item = T>) -> Option<T> {
    let list = |ui: &mut Ui| {
        let clicked = |choice: &T| ui.selectable_label(choice.to_string() == shown, choice.to_string()).clicked();
        choices.filter(clicked).collect::<Vec<_>>().pop()
    };
    ComboBox::from_id_salt(id).selected_text(shown).width(120.0).show_ui(ui, list).inner?
}

fn keys(ui: &mut Ui, settings: &mut Settings, machine: MachineKind) {
    theme::section(ui, "Keys");
    let keys = &mut settings.bindings_mut(machine).keys;
    Grid::new("keys").show(ui, |ui| {
        keys.retain(|Named(key), Named(switch)| {
            ui.label(format!("{key} presses"));
            *switch = choose(ui, key.to_string(), &switch.to_string(), switches()).unwrap_or(*switch);
            let is_kept = !ui.small_button("Remove").clicked();
            ui.end_row();
            is_kept
        });
    });
    let free = Key::VARIANTS.iter().filter(|&&key| key != HOST_KEY && !keys.contains_key(&Named(key)));
    if let Some(&key) = choose(ui, "new key", "Remap a key…", free) {
        keys.insert(Named(key), Named(Switch::Key(key)));
    }
}

fn gamepad(ui: &mut Ui, settings: &mut Settings, machine: MachineKind) {
    const ACROSS: usize = 3;
    theme::section(ui, "Gamepad");
    Grid::new("gamepad").spacing([10.0, 5.0]).show(ui, |ui| {
        for row in Pad::VARIANTS.chunks(ACROSS) {
            for &pad in row {
                ui.label(pad.to_string());
                if let Some(switch) = choose(ui, pad as u8, &settings.pad(machine, pad).to_string(), switches()) {
                    settings.bindings_mut(machine).gamepad.insert(Named(pad), Named(switch));
                }
            }
            ui.end_row();
        }
    });
    ui.label(faint("The left stick is the directions, and the right stick moves the mouse."));
}
