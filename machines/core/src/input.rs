//! What a user can do to a machine.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A key that the machine's keyboard lacks is ignored.
    Key {
        key: Key,
        down: bool,
    },
    MouseButton {
        button: MouseButton,
        down: bool,
    },
    /// Relative motion in the mouse's own counts; right and down are positive.
    MouseMove {
        dx: i32,
        dy: i32,
    },
    /// Brings the guest's pointer to a pixel of the frame.
    MouseTo {
        x: u32,
        y: u32,
    },
    /// Puts the disk at that index of the machine's media into a drive, or with `None` empties the drive.
    Disk {
        drive: usize,
        disk: Option<usize>,
    },
    /// Text for the guest's console, as from a pipe.
    Console(String),
    /// No more console text will come.
    ConsoleEnd,
    /// A debugger's write to a space, which reaches devices as the CPU's would, but takes no time.
    Poke {
        space: usize,
        address: u32,
        bytes: Vec<u8>,
    },
    /// A debugger's change to a register, by the indices in [`Machine::cpus`](crate::Machine::cpus).
    SetRegister {
        cpu: usize,
        register: usize,
        value: u32,
    },
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum MouseButton {
    Left,
    Right,
    Middle,
}

/// A key, by its place on a US keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[rustfmt::skip]
pub enum Key {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    #[strum(serialize = "0")] Digit0,
    #[strum(serialize = "1")] Digit1,
    #[strum(serialize = "2")] Digit2,
    #[strum(serialize = "3")] Digit3,
    #[strum(serialize = "4")] Digit4,
    #[strum(serialize = "5")] Digit5,
    #[strum(serialize = "6")] Digit6,
    #[strum(serialize = "7")] Digit7,
    #[strum(serialize = "8")] Digit8,
    #[strum(serialize = "9")] Digit9,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    Escape, Tab, Space, Enter, Backspace,
    Backquote, Minus, Equals, LeftBracket, RightBracket, Backslash, Semicolon, Quote, Comma, Period, Slash,
    LeftShift, RightShift, LeftCtrl, RightCtrl, LeftAlt, RightAlt, CapsLock, NumLock, ScrollLock,
    Insert, Delete, Home, End, PageUp, PageDown, Up, Down, Left, Right, PrintScreen, Pause,
    Kp0, Kp1, Kp2, Kp3, Kp4, Kp5, Kp6, Kp7, Kp8, Kp9, KpPeriod, KpPlus, KpMinus, KpMultiply, KpDivide, KpEnter,
    // The key beside the left Shift on European keyboards.
    Iso,
    // The Atari's and the Amiga's own.
    Help, Undo, KpLeftParen, KpRightParen,
}

/// A US keyboard's keys other than letters: what each types alone, and with Shift.
#[rustfmt::skip]
const CAPS: [(Key, char, char); 24] = [
    (Key::Digit1, '1', '!'), (Key::Digit2, '2', '@'), (Key::Digit3, '3', '#'), (Key::Digit4, '4', '$'),
    (Key::Digit5, '5', '%'), (Key::Digit6, '6', '^'), (Key::Digit7, '7', '&'), (Key::Digit8, '8', '*'),
    (Key::Digit9, '9', '('), (Key::Digit0, '0', ')'), (Key::Minus, '-', '_'), (Key::Equals, '=', '+'),
    (Key::LeftBracket, '[', '{'), (Key::RightBracket, ']', '}'), (Key::Backslash, '\\', '|'),
    (Key::Semicolon, ';', ':'), (Key::Quote, '\'', '"'), (Key::Backquote, '`', '~'), (Key::Comma, ',', '<'),
    (Key::Period, '.', '>'), (Key::Slash, '/', '?'),
    (Key::Space, ' ', ' '), (Key::Enter, '\n', '\n'), (Key::Tab, '\t', '\t'),
];

impl Key {
    /// The key that types a character, and whether it needs Shift.
    pub fn typing(letter: char) -> Option<(Self, bool)> {
        match CAPS.iter().find(|&&(_, plain, shifted)| letter == plain || letter == shifted) {
            Some(&(key, plain, _)) => Some((key, letter != plain)),
            None => Some((letter.to_string().parse().ok()?, letter.is_ascii_uppercase())),
        }
    }
}
