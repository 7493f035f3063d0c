//! The keyboard. It clocks each code into CIA-A's shift register, and sends the next once the CIA has answered with a
//! pulse on the data line.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use undercroft_machine::Key::{self, *};

const RELEASED: u8 = 0x80;
const CAPS_LOCK: u8 = 0x62;
/// Ctrl and both Amiga keys, which together reset the machine.
const RESET_KEYS: [u8; 3] = [0x63, 0x66, 0x67];
const MOST_CODES: usize = 1024;

/// Eight bits of 60 microseconds, and as long a pause before them.
const BYTE_SLOTS: u64 = 3_400;
/// 143 milliseconds.
const HANDSHAKE_SLOTS: u64 = 507_000;

/// Keys whose codes run on from the first given. Other keyboards lack Help and the Amiga keys, so the last stand in.
#[rustfmt::skip]
const RUNS: [(u8, &[Key]); 15] = [
    (0x00, &[
        Backquote, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0, Minus, Equals, Backslash,
    ]),
    (0x0F, &[Kp0, Q, W, E, R, T, Y, U, I, O, P, LeftBracket, RightBracket]),
    (0x1D, &[Kp1, Kp2, Kp3, A, S, D, F, G, H, J, K, L, Semicolon, Quote]),
    (0x2D, &[Kp4, Kp5, Kp6, Iso, Z, X, C, V, B, N, M, Comma, Period, Slash]),
    (0x3C, &[KpPeriod, Kp7, Kp8, Kp9, Space, Backspace, Tab, KpEnter, Enter, Escape, Delete]),
    (0x4A, &[KpMinus]),
    (0x4C, &[Up, Down, Right, Left, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10]),
    (0x5A, &[KpLeftParen, KpRightParen, KpDivide, KpMultiply, KpPlus, Help]),
    (0x60, &[LeftShift, RightShift, CapsLock, LeftCtrl, LeftAlt, RightAlt]),
    (0x63, &[RightCtrl]),
    (0x5A, &[NumLock, ScrollLock]),
    (0x5F, &[PageDown]),
    (0x66, &[Home, End]),
    (0x66, &[Insert]),
    (0x67, &[PageUp]),
];

fn code_of(key: Key) -> Option<u8> {
    RUNS.iter().find_map(|(first, keys)| Some(first + keys.iter().position(|&other| other == key)? as u8))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Line {
    #[default]
    Idle,
    Sending,
    AwaitingHandshake,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Keyboard {
    queue: VecDeque<u8>,
    line: Line,
    /// When the byte will have gone, or the wait for an answer is given up.
    pub due: Option<u64>,
    caps_lock: bool,
    reset_keys: [bool; 3],
}

impl Keyboard {
    pub fn is_idle(&self) -> bool {
        self.line == Line::Idle
    }

    /// Says whether the key completes a reset. Caps Lock is sent as down for as long as its light is on.
    pub fn key(&mut self, key: Key, mut down: bool, time: u64) -> bool {
        let Some(code) = code_of(key).filter(|&code| down || code != CAPS_LOCK) else { return false };
        if code == CAPS_LOCK {
            self.caps_lock ^= true;
            down = self.caps_lock;
        }
        if let Some(index) = RESET_KEYS.iter().position(|&other| other == code) {
            self.reset_keys[index] = down;
            if self.reset_keys == [true; 3] {
                *self = Self::default();
                return true;
            }
        }
        if self.queue.len() < MOST_CODES {
            self.queue.push_back(if down { code } else { code | RELEASED });
        }
        if self.is_idle() {
            self.send_next(time);
        }
        false
    }

    /// Presses and releases what types a character of console text, if any key does.
    pub fn type_character(&mut self, character: u8, time: u64) {
        let (key, modifier) = match character {
            b'\r' => (Some(Enter), None),
            0x08 => (Some(Backspace), None),
            0x1B => (Some(Escape), None),
            1..=26 if character != b'\t' => {
                (Key::typing((character + b'a' - 1).into()).map(|key| key.0), Some(LeftCtrl))
            }
            _ => Key::typing(character.into())
                .map_or((None, None), |(key, shift)| (Some(key), shift.then_some(LeftShift))),
        };
        for (key, down) in [(modifier, true), (key, true), (key, false), (modifier, false)] {
            key.map(|key| self.key(key, down, time));
        }
    }

    fn send_next(&mut self, time: u64) {
        (self.line, self.due) =
            if self.queue.is_empty() { (Line::Idle, None) } else { (Line::Sending, Some(time + BYTE_SLOTS)) };
    }

    /// Gives the byte that has arrived, if one has: the code, turned so that its top bit is last, and inverted.
    ///
    /// A real keyboard sends a code again until it is answered. So we wait for as long as its interrupt `is_pending`.
    pub fn wake(&mut self, time: u64, is_pending: bool) -> Option<u8> {
        if self.line != Line::Sending {
            if is_pending {
                self.due = Some(time + HANDSHAKE_SLOTS)
            } else {
                self.send_next(time)
            }
            return None;
        }
        (self.line, self.due) = (Line::AwaitingHandshake, Some(time + HANDSHAKE_SLOTS));
        self.queue.pop_front().map(|code| !code.rotate_left(1))
    }

    pub fn handshake(&mut self, time: u64) {
        if self.line == Line::AwaitingHandshake {
            self.send_next(time);
        }
    }
}
