//! Every gamepad, as one.

use gilrs::{Axis, Button, Gilrs};
use strum::VariantArray;

/// Beyond this, the left stick presses a direction.
const STICK_PRESS: f32 = 0.5;

/// A button, by its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString, VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Pad {
    Up,
    Down,
    Left,
    Right,
    South,
    East,
    West,
    North,
    L1,
    R1,
    L2,
    R2,
    Select,
    Start,
}

#[derive(Default)]
pub struct PadState {
    pub pressed: Vec<Pad>,
    /// The right stick, from -1 to 1; right and down are positive.
    pub pointer: [f32; 2],
}

pub struct Gamepads(Gilrs);

impl Gamepads {
    pub fn open() -> Option<Self> {
        Gilrs::new().ok().map(Self)
    }

    pub fn read(&mut self) -> PadState {
        while self.0.next_event().is_some() {}
        let axis = |axis| self.0.gamepads().map(|(_, pad)| pad.value(axis)).sum::<f32>();
        let is_down = |button| self.0.gamepads().any(|(_, pad)| pad.is_pressed(button));
        let is_pressed = |pad: &Pad| match pad {
            Pad::Up => is_down(Button::DPadUp) || axis(Axis::LeftStickY) > STICK_PRESS,
            Pad::Down => is_down(Button::DPadDown) || axis(Axis::LeftStickY) < -STICK_PRESS,
            Pad::Left => is_down(Button::DPadLeft) || axis(Axis::LeftStickX) < -STICK_PRESS,
            Pad::Right => is_down(Button::DPadRight) || axis(Axis::LeftStickX) > STICK_PRESS,
            Pad::South => is_down(Button::South),
            Pad::East => is_down(Button::East),
            Pad::West => is_down(Button::West),
            Pad::North => is_down(Button::North),
            Pad::L1 => is_down(Button::LeftTrigger),
            Pad::R1 => is_down(Button::RightTrigger),
            Pad::L2 => is_down(Button::LeftTrigger2),
            Pad::R2 => is_down(Button::RightTrigger2),
            Pad::Select => is_down(Button::Select),
            Pad::Start => is_down(Button::Start),
        };
        PadState {
            pressed: Pad::VARIANTS.iter().copied().filter(is_pressed).collect(),
            pointer: [axis(Axis::RightStickX), -axis(Axis::RightStickY)],
        }
    }
}
