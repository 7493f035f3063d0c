//! The host's keys, by their place on the keyboard rather than by what is printed on them.

use undercroft::Key;
use winit::keyboard::KeyCode;

/// Keys with one name on both sides, then the rest.
macro_rules! by_place {
    ($code:expr; $($same:ident)+; $($host:ident => $guest:ident),+ $(,)?) => {
        match $code {
            $(KeyCode::$same => Some(Key::$same),)+
            $(KeyCode::$host => Some(Key::$guest),)+
            _ => None,
        }
    };
}

pub fn key_at(code: KeyCode) -> Option<Key> {
    by_place! { code;
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        Escape Tab Space Enter Backspace Backquote Minus Backslash Semicolon Quote Comma Period Slash
        CapsLock NumLock ScrollLock Insert Delete Home End PageUp PageDown PrintScreen Pause Help Undo;
        KeyA => A, KeyB => B, KeyC => C, KeyD => D, KeyE => E, KeyF => F, KeyG => G, KeyH => H, KeyI => I, KeyJ => J,
        KeyK => K, KeyL => L, KeyM => M, KeyN => N, KeyO => O, KeyP => P, KeyQ => Q, KeyR => R, KeyS => S, KeyT => T,
        KeyU => U, KeyV => V, KeyW => W, KeyX => X, KeyY => Y, KeyZ => Z,
        Equal => Equals, BracketLeft => LeftBracket, BracketRight => RightBracket, IntlBackslash => Iso,
        ShiftLeft => LeftShift, ShiftRight => RightShift, ControlLeft => LeftCtrl, ControlRight => RightCtrl,
        AltLeft => LeftAlt, AltRight => RightAlt,
        ArrowUp => Up, ArrowDown => Down, ArrowLeft => Left, ArrowRight => Right,
        Numpad0 => Kp0, Numpad1 => Kp1, Numpad2 => Kp2, Numpad3 => Kp3, Numpad4 => Kp4, Numpad5 => Kp5,
        Numpad6 => Kp6, Numpad7 => Kp7, Numpad8 => Kp8, Numpad9 => Kp9, NumpadDecimal => KpPeriod,
        NumpadAdd => KpPlus, NumpadSubtract => KpMinus, NumpadMultiply => KpMultiply, NumpadDivide => KpDivide,
        NumpadEnter => KpEnter, NumpadParenLeft => KpLeftParen, NumpadParenRight => KpRightParen,
    }
}
