//! Who gets the user's input: the emulator, the guest, or else the widgets.

use std::time::Instant;

use egui::Pos2;
use strum::VariantArray;
use undercroft::{Key, MouseButton};

use super::{App, Command, HostKey};
use crate::game::{Control, Game, Pace, Switch};
use crate::gamepad::{Pad, PadState};
use crate::host_keys::{self, HOST_KEY};
use crate::{debugger, paint};

/// The mouse's counts in a second, with the stick all the way over.
const STICK_SPEED: f32 = 400.0;

impl App {
    /// The game, while it is there to take presses.
    fn listening_game(&mut self) -> Option<&mut Game> {
        let has_dialog = self.dialog.is_some();
        self.game_mut().filter(|game| !has_dialog && !game.is_paused && game.pace != Pace::Rewind)
    }

    /// A key by its place, with what is printed on it. Returns false if it is for the widgets.
    pub fn key(&mut self, key: Key, text: Option<&str>, is_down: bool, is_repeat: bool) -> bool {
        let control = Control::Own(Switch::Key(key));
        if key == HOST_KEY {
            if !is_repeat {
                self.is_stale |= self.host_key == HostKey::Helping;
                self.host_key = if is_down { HostKey::Alone(Instant::now()) } else { HostKey::Up };
            }
            return true;
        } else if !is_down {
            if self.pace_key.take_if(|held| *held == key).is_some() {
                self.obey(Command::Hold(Pace::Normal));
            }
            self.game_mut().into_iter().for_each(|game| game.controls.release(control));
            return false;
        } else if self.host_key != HostKey::Up || self.pace_key == Some(key) {
            // By its place, on a keyboard with no Latin letters.
            let command = text.and_then(host_keys::command).or_else(|| host_keys::command(&key.to_string()));
            if let Some(command) = command.filter(|_| !is_repeat) {
                self.pace_key = matches!(command, Command::Hold(_)).then_some(key).or(self.pace_key);
                self.host_key = HostKey::Used;
                self.obey(command);
            }
            return true;
        }
        let Some(game) = self.game().filter(|_| self.dialog.is_none()) else { return false };
        if game.is_debugging && (game.is_paused || self.is_typing || key == debugger::PAUSE_KEY) {
            return false;
        }
        let switch = self.settings.key(game.kind(), key);
        // The guest's keyboard makes its own repeats.
        self.listening_game().filter(|_| !is_repeat).into_iter().for_each(|game| game.controls.press(control, switch));
        true
    }

    pub fn pointer_moved(&mut self, place: Pos2) {
        let ((picture, room), is_captured) = (self.stage, self.is_captured);
        self.is_pointer_on_stage = room.contains(place);
        let is_followed = self.is_pointer_on_stage && !is_captured && picture.is_positive();
        if let Some(game) = self.listening_game().filter(|it| is_followed && !it.is_debugging && it.shown.width > 0) {
            game.controls.point_at(paint::pixel_at(place, picture, &game.shown));
        }
    }

    /// In the mouse's own counts.
    pub fn mouse_moved(&mut self, motion: [f32; 2]) {
        let is_captured = self.is_captured;
        self.listening_game().filter(|_| is_captured).into_iter().for_each(|game| game.controls.move_by(motion));
    }

    pub fn mouse_button(&mut self, button: MouseButton, is_down: bool) {
        let (switch, is_on_stage) = (Switch::Button(button), self.is_captured || self.is_pointer_on_stage);
        if !is_down {
            self.game_mut().into_iter().for_each(|game| game.controls.release(Control::Own(switch)));
        } else if let Some(game) = self.listening_game().filter(|game| is_on_stage && !game.is_debugging) {
            game.controls.press(Control::Own(switch), switch);
        }
    }

    /// How the gamepads have been for that many seconds.
    pub fn gamepad(&mut self, state: &PadState, seconds: f32) {
        let Some(machine) = self.listening_game().map(|game| game.kind()) else { return };
        let switches: Vec<_> = Pad::VARIANTS.iter().map(|&pad| (pad, self.settings.pad(machine, pad))).collect();
        let Some(game) = self.listening_game() else { return };
        for (pad, switch) in switches {
            match state.pressed.contains(&pad) {
                true => game.controls.press(Control::Pad(pad), switch),
                false => game.controls.release(Control::Pad(pad)),
            }
        }
        // Squared, for fine aim near the middle.
        game.controls.move_by(state.pointer.map(|tilt| tilt * tilt.abs() * STICK_SPEED * seconds));
    }

    pub fn focus_lost(&mut self) {
        self.host_key = HostKey::Up;
        self.let_go();
    }

    /// Of every key, and of the mouse.
    pub fn let_go(&mut self) {
        (self.is_captured, self.pace_key, self.is_stale) = (false, None, true);
        if let Some(game) = self.game_mut() {
            game.controls.release_all();
            game.pace = Pace::Normal;
        }
    }
}
