//! What the last frame was drawn from. Most frames equal the one before, and comparing is quicker than drawing.

use super::Registers;
use super::screen::Scene;

#[derive(Default)]
pub struct Still {
    registers: Option<Registers>,
    cells: Vec<u32>,
    lent: Vec<u8>,
}

/// Says whether it was different.
fn update<T: Clone + PartialEq>(copy: &mut Vec<T>, present: &[T]) -> bool {
    let differs = copy != present;
    if differs {
        present.clone_into(copy);
    }
    differs
}

impl Still {
    /// For a frame that no one scene gives.
    pub fn forget(&mut self) {
        self.registers = None;
    }

    /// Remembers a scene, and says whether it differs from the last.
    pub fn change_to(&mut self, scene: &Scene<'_>) -> bool {
        let registers = Some(Registers { blink_counter: scene.blink.phases(), ..scene.registers.clone() });
        let (cells, lent) = scene.planes.parts();
        let differs = update(&mut self.cells, cells) | update(&mut self.lent, lent) | (self.registers != registers);
        self.registers = registers;
        differs
    }
}
