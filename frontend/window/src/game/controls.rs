//! The user's keys, buttons and motion, on their way to the guest.

use std::collections::VecDeque;
use std::fmt;
use std::str::FromStr;

use undercroft::{Input, Key, MouseButton, Result, Session};

use crate::gamepad::Pad;

/// A key or a button of the guest's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Key(Key),
    Button(MouseButton),
}

const MOUSE_PREFIX: &str = "mouse_";

impl Switch {
    fn input(self, down: bool) -> Input {
        match self {
            Self::Key(key) => Input::Key { key, down },
            Self::Button(button) => Input::MouseButton { button, down },
        }
    }
}

impl fmt::Display for Switch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(out),
            Self::Button(button) => write!(out, "{MOUSE_PREFIX}{button}"),
        }
    }
}

impl FromStr for Switch {
    type Err = strum::ParseError;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        match name.to_lowercase().strip_prefix(MOUSE_PREFIX) {
            Some(button) => button.parse().map(Self::Button),
            None => name.parse().map(Self::Key),
        }
    }
}

/// What the user presses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Own(Switch),
    Pad(Pad),
}

#[derive(Default)]
pub struct Controls {
    /// Each with what it meant when it went down. The guest has been told, or is about to be.
    held: Vec<(Control, Switch)>,
    queue: VecDeque<Input>,
    /// Not yet a whole count.
    motion: [f32; 2],
    /// Until this is set, the guest may have keys down from a state or from the past.
    is_in_step: bool,
}

impl Controls {
    fn holds(&self, switch: Switch) -> bool {
        self.held.iter().any(|(_, held)| *held == switch)
    }

    pub fn press(&mut self, control: Control, switch: Switch) {
        if self.held.iter().all(|(held, _)| *held != control) {
            self.queue.extend((!self.holds(switch)).then(|| switch.input(true)));
            self.held.push((control, switch));
        }
    }

    pub fn release(&mut self, control: Control) {
        if let Some(index) = self.held.iter().position(|(held, _)| *held == control) {
            let (_, switch) = self.held.remove(index);
            self.queue.extend((!self.holds(switch)).then(|| switch.input(false)));
        }
    }

    pub fn release_all(&mut self) {
        self.held.clone().into_iter().for_each(|(control, _)| self.release(control));
    }

    pub fn tap(&mut self, key: Key) {
        self.queue.extend([true, false].map(|down| Switch::Key(key).input(down)));
    }

    pub fn point_at(&mut self, (x, y): (u32, u32)) {
        self.queue.pop_back_if(|last| matches!(last, Input::MouseTo { .. }));
        self.queue.push_back(Input::MouseTo { x, y });
    }

    pub fn move_by(&mut self, [dx, dy]: [f32; 2]) {
        self.motion = [self.motion[0] + dx, self.motion[1] + dy];
    }

    /// Before each frame. A press and its release are kept a frame apart, or a guest that polls would miss a quick tap.
    pub fn deliver(&mut self, session: &mut Session) -> Result<()> {
        // The user's input would spoil an input file's.
        if !session.is_live() {
            *self = Self { is_in_step: true, ..Self::default() };
        }
        if !self.is_in_step && !session.is_in_past() {
            self.is_in_step = true;
            let is_stale = |release: &Input| self.held.iter().all(|(_, held)| held.input(false) != *release);
            session.releases().into_iter().filter(is_stale).try_for_each(|release| session.send(release))?;
        }
        let [dx, dy] = self.motion.map(|distance| distance as i32);
        if (dx, dy) != (0, 0) {
            self.motion = self.motion.map(f32::fract);
            session.send(Input::MouseMove { dx, dy })?;
        }
        let mut releases = Vec::new();
        while let Some(input) = self.queue.pop_front_if(|input| !releases.contains(input)) {
            match input {
                Input::Key { key, down: true } => releases.push(Switch::Key(key).input(false)),
                Input::MouseButton { button, down: true } => releases.push(Switch::Button(button).input(false)),
                _ => {}
            }
            session.send(input)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use undercroft::{MachineKind, Options, Source};

    use super::*;

    #[test]
    fn a_press_arrives_in_the_next_frame_and_lasts_while_any_control_holds_it() {
        let options = Options { source: Source::Demo(MachineKind::Pc), ..Options::default() };
        let (mut session, mut controls) = (Session::start(options).unwrap(), Controls::default());
        let mut is_down_after_a_frame = |controls: &mut Controls| {
            controls.deliver(&mut session).unwrap();
            while session.step().unwrap() != undercroft::Event::Frame {}
            !session.releases().is_empty()
        };
        let up = Switch::Key(Key::Up);
        controls.press(Control::Own(up), up);
        controls.press(Control::Pad(Pad::Up), up);
        controls.release(Control::Own(up));
        assert!(is_down_after_a_frame(&mut controls) && is_down_after_a_frame(&mut controls));
        controls.release(Control::Pad(Pad::Up));
        assert!(!is_down_after_a_frame(&mut controls));
        controls.tap(Key::Help);
        assert!(is_down_after_a_frame(&mut controls) && !is_down_after_a_frame(&mut controls));
    }
}
