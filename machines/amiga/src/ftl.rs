//! The FTL modules that a game's own loader has brought in, which the operating system knows nothing of.

use std::cell::RefCell;

use undercroft_formats::ftl;
use undercroft_machine::Module;

use crate::board::Board;
use crate::map::slow_ram;

/// Searching all of RAM is slow, so it is done at most once a frame. None of this is guest state.
pub(crate) struct FtlModules {
    files: Vec<(String, ftl::Module)>,
    /// With the frame in which they were found.
    found: RefCell<Option<(u64, Vec<Module>)>>,
}

impl FtlModules {
    pub fn new(files: Vec<(String, ftl::Module)>) -> Self {
        Self { files, found: RefCell::default() }
    }

    pub fn forget(&mut self) {
        self.found.take();
    }

    pub fn loaded(&self, board: &Board, frame: u64) -> Vec<Module> {
        let mut found = self.found.borrow_mut();
        found.take_if(|(searched, _)| *searched != frame);
        found.get_or_insert_with(|| (frame, self.search(board))).1.clone()
    }

    fn search(&self, board: &Board) -> Vec<Module> {
        let (chips, mut modules) = (&board.chips, Vec::new());
        let rams = [0..chips.hardware.chip.bytes(), chips.expansion.mapped(), slow_ram(chips.hardware)];
        for ram in rams.into_iter().filter(|_| !self.files.is_empty()) {
            let memory = &board.memory.bytes()[ram.start as usize..ram.end as usize];
            for table in ftl::possible_tables(memory) {
                modules.extend(self.files.iter().filter_map(|(name, file)| {
                    Some(Module { name: name.clone(), base: file.code_for_table(memory, ram.start, table)? })
                }));
            }
        }
        modules.dedup();
        modules
    }
}
