//! The programs that a real operating system has loaded, found through Exec's lists of tasks.
//!
//! The guest may have overwritten any of it, so every pointer is doubted and every list is cut short.

use undercroft_cpu::Width;
use undercroft_machine::Module;

use crate::board::Board;
use crate::map::{self, Target};

const ABS_EXEC_BASE: u32 = 4;
// In ExecBase.
const CHK_BASE: u32 = 38;
const THIS_TASK: u32 = 276;
const TASK_READY: u32 = 406;
const TASK_WAIT: u32 = 420;
// In a Process.
const LN_TYPE: u32 = 8;
const LN_NAME: u32 = 10;
const PR_SEG_LIST: u32 = 128;
const PR_CLI: u32 = 172;
const NT_PROCESS: u8 = 13;
/// The entry of a process's array of segment lists that is its own program.
const OWN_SEGMENTS: u32 = 3 * 4;
// In a CommandLineInterface.
const CLI_COMMAND_NAME: u32 = 16;
const CLI_MODULE: u32 = 60;

const JMP_ABSOLUTE: u32 = 0x4EF9;

const MOST_TASKS: usize = 256;
const LONGEST_NAME: u32 = 255;

impl Board {
    fn byte(&self, address: u32) -> u8 {
        self.peek(address, Width::Byte) as u8
    }

    fn is_ram(&self, address: u32) -> bool {
        matches!(map::decode(address, self.chips.hardware, &self.chips.expansion), Target::Ram(_))
    }

    fn long(&self, base: u32, offset: u32) -> u32 {
        u32::from_be_bytes([0, 1, 2, 3].map(|byte| self.byte(base.wrapping_add(offset + byte))))
    }

    /// AmigaDOS counts its pointers in longs.
    fn bcpl_pointer(&self, base: u32, offset: u32) -> Option<u32> {
        Some(self.long(base, offset) << 2).filter(|&address| address != 0)
    }

    fn text(&self, address: u32, most: u32) -> String {
        (0..most)
            .map(|offset| self.byte(address.wrapping_add(offset)))
            .take_while(|&byte| byte != 0)
            .map(char::from)
            .collect()
    }

    /// Each process's program that is in RAM, at its first hunk, by address.
    pub fn exec_modules(&self) -> Vec<Module> {
        let exec = self.long(ABS_EXEC_BASE, 0);
        if self.long(exec, CHK_BASE) != !exec {
            return Vec::new();
        }
        let nodes = |list: u32| {
            let successors = std::iter::successors(Some(self.long(exec, list)), |&node| Some(self.long(node, 0)));
            successors.take_while(|&node| self.long(node, 0) != 0).take(MOST_TASKS)
        };
        let tasks = nodes(TASK_READY).chain(nodes(TASK_WAIT)).chain([self.long(exec, THIS_TASK)]);
        let mut modules: Vec<_> = tasks.filter_map(|task| self.program(task)).collect();
        modules.sort_by_key(|module| module.base);
        modules.dedup_by_key(|module| module.base);
        modules
    }

    fn program(&self, task: u32) -> Option<Module> {
        if self.byte(task.wrapping_add(LN_TYPE)) != NT_PROCESS {
            return None;
        }
        let (segment, path) = match self.bcpl_pointer(task, PR_CLI) {
            Some(cli) => {
                let name = self.bcpl_pointer(cli, CLI_COMMAND_NAME)?;
                (self.bcpl_pointer(cli, CLI_MODULE)?, self.text(name + 1, self.byte(name).into()))
            }
            None => {
                let segment = self.bcpl_pointer(self.bcpl_pointer(task, PR_SEG_LIST)?, OWN_SEGMENTS)?;
                (segment, self.text(self.long(task, LN_NAME), LONGEST_NAME))
            }
        };
        // A segment opens with a pointer to the next.
        let base = segment.wrapping_add(4);
        // AROS starts the handlers that it has in ROM through a segment that is only a jump.
        if self.long(base, 0) >> 16 == JMP_ABSOLUTE && !self.is_ram(self.long(base, 2)) {
            return None;
        }
        let name = path.rsplit(['/', ':']).next().filter(|name| !name.is_empty())?.into();
        self.is_ram(base).then_some(Module { name, base })
    }
}
