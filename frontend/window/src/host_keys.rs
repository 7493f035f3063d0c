//! What the user asks of the emulator, rather than of the guest: a letter, with F12 held.

use undercroft::Key;

use crate::app::{Command, Panel};
use crate::game::Pace;

pub const HOST_KEY: Key = Key::F12;

pub const COMMANDS: [(char, &str, Command); 19] = [
    ('P', "Pause", Command::Pause),
    ('R', "Rewind, while held", Command::Hold(Pace::Rewind)),
    ('X', "Fast-forward, while held", Command::Hold(Pace::Fast)),
    ('S', "Save to the slot", Command::SaveState(None)),
    ('L', "Load from the slot", Command::LoadState(None)),
    ('A', "All slots", Command::Show(Panel::Slots)),
    ('C', "Screenshot", Command::Screenshot),
    ('D', "Next disk", Command::NextDisk),
    ('B', "Blank disk", Command::BlankDisk),
    ('G', "Debugger", Command::Debug),
    ('F', "Full screen", Command::FullScreen),
    ('M', "Capture the mouse", Command::CaptureMouse),
    ('K', "Keypad on the letters", Command::Keypad),
    ('H', "The guest's Help key", Command::Send(Key::Help)),
    ('U', "The guest's Undo key", Command::Send(Key::Undo)),
    ('T', "The guest's F12 key", Command::Send(Key::F12)),
    ('O', "Open", Command::Show(Panel::Open)),
    ('E', "Settings", Command::Show(Panel::Settings)),
    ('Q', "Quit", Command::Quit),
];

/// By what is printed on the key. A digit chooses a slot.
pub fn command(text: &str) -> Option<Command> {
    let letter = text.parse::<char>().ok()?.to_ascii_uppercase();
    match letter.to_digit(10) {
        Some(digit) => Some(Command::ChooseSlot((digit as usize).checked_sub(1)?)),
        None => COMMANDS.into_iter().find(|(own, ..)| *own == letter).map(|(.., command)| command),
    }
}
