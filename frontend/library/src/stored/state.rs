//! A save state.

use std::path::Path;

use serde::{Deserialize, Serialize};
use undercroft_machine::{Input, Key, MouseButton, Snapshot};

use super::{Identity, STATE};
use crate::{Result, Settings};

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    /// It is stored in the envelope.
    #[serde(skip)]
    pub identity: Identity,
    pub settings: Settings,
    /// A frame had just ended, so the next can be drawn whole.
    pub between_frames: bool,
    /// The keys and buttons that were down.
    pub held: Held,
    pub snapshot: Snapshot,
}

impl State {
    pub fn open(path: &Path) -> Result<Self> {
        STATE.open(path).map(|(identity, state)| Self { identity, ..state })
    }

    pub fn encode(&self) -> Vec<u8> {
        STATE.encode(&self.identity, self)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Held {
    keys: Vec<Key>,
    buttons: Vec<MouseButton>,
}

impl Held {
    pub fn follow(&mut self, input: &Input) {
        fn set<T: PartialEq>(held: &mut Vec<T>, switch: T, down: bool) {
            held.retain(|other| *other != switch);
            held.extend(down.then_some(switch));
        }
        match *input {
            Input::Key { key, down } => set(&mut self.keys, key, down),
            Input::MouseButton { button, down } => set(&mut self.buttons, button, down),
            _ => {}
        }
    }

    pub fn releases(&self) -> Vec<Input> {
        let keys = self.keys.iter().map(|&key| Input::Key { key, down: false });
        keys.chain(self.buttons.iter().map(|&button| Input::MouseButton { button, down: false })).collect()
    }
}
