//! What the JIT has learnt about how to translate particular code. Hints change speed, never results.

use rustc_hash::{FxHashMap, FxHashSet};
use undercroft_cpu::Reach;

/// A byte that has been patched this often under its translation is left to the interpreter.
const PATCHES_TO_GIVE_UP: u8 = 3;

#[derive(Default)]
pub struct Hints {
    /// What each instruction has been seen to reach, unless plain.
    reaches: FxHashMap<u32, Reach>,
    patches: FxHashMap<u32, u8>,
    /// Loops whose shortcut did not pay.
    pub plain_loops: FxHashSet<u32>,
}

impl Hints {
    pub fn reach(&self, pc: u32) -> Reach {
        self.reaches.get(&pc).copied().unwrap_or_default()
    }

    /// Gives all that the instruction has reached so far.
    pub fn note_reach(&mut self, pc: u32, reach: Reach) -> Reach {
        let all = self.reach(pc).and(reach);
        if all != Reach::Plain {
            self.reaches.insert(pc, all);
        }
        all
    }

    pub fn is_volatile(&self, address: u32) -> bool {
        self.patches.get(&address).is_some_and(|&patches| patches >= PATCHES_TO_GIVE_UP)
    }

    pub fn has_volatile_code(&self) -> bool {
        self.patches.values().any(|&patches| patches >= PATCHES_TO_GIVE_UP)
    }

    pub fn note_patch(&mut self, address: u32) {
        let patches = self.patches.entry(address).or_default();
        *patches = patches.saturating_add(1);
    }
}
