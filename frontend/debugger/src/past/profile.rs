//! Where the time goes, by routine. A routine is whatever is called, so no symbols are needed.

use rustc_hash::FxHashMap;
use serde::Serialize;
use undercroft::Machine;
use undercroft_machine::{Core, Event, Interest, Observer};

use super::stack::Calls;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Routine {
    pub cpu: usize,
    /// Its first instruction. None for the code that was running already, and for its callers.
    pub entry: Option<u32>,
    pub calls: u64,
    pub instructions: u64,
    /// The machine's cycles in it, and in it or in whatever it called or was interrupted by.
    pub own_cycles: u64,
    pub total_cycles: u64,
}

/// One CPU's time since its stack last changed.
#[derive(Clone, Default)]
struct Stay {
    /// Outermost first.
    entries: Vec<Option<u32>>,
    revision: u64,
    instructions: u64,
    cycles: u64,
    last_cycle: Option<u64>,
}

type Routines = FxHashMap<(usize, Option<u32>), Routine>;

fn routine(routines: &mut Routines, cpu: usize, entry: Option<u32>) -> &mut Routine {
    routines.entry((cpu, entry)).or_insert_with(|| Routine { cpu, entry, ..Routine::default() })
}

impl Stay {
    fn book(&self, cpu: usize, routines: &mut Routines) {
        for (depth, &entry) in self.entries.iter().enumerate() {
            let routine = routine(routines, cpu, entry);
            routine.total_cycles += if self.entries[..depth].contains(&entry) { 0 } else { self.cycles };
            if depth + 1 == self.entries.len() {
                routine.own_cycles += self.cycles;
                routine.instructions += self.instructions;
            }
        }
    }
}

/// An observer that counts every instruction of every CPU.
pub struct Profiler {
    calls: Calls,
    stays: Vec<Stay>,
    routines: Routines,
}

impl Profiler {
    pub fn new(machine: &dyn Machine) -> Self {
        let stays = vec![Stay { entries: vec![None], ..Stay::default() }; machine.cpus().len()];
        Self { calls: Calls::new(machine, Interest::ALL_CPUS), stays, routines: Routines::default() }
    }

    /// Costliest first.
    pub fn routines(&self) -> Vec<Routine> {
        let mut routines = self.routines.clone();
        self.stays.iter().enumerate().for_each(|(cpu, stay)| stay.book(cpu, &mut routines));
        let mut routines: Vec<_> = routines.into_values().filter(|routine| routine.instructions > 0).collect();
        routines.sort_by_key(|routine| (std::cmp::Reverse(routine.own_cycles), routine.cpu, routine.entry));
        routines
    }
}

impl Observer for Profiler {
    fn interest(&self) -> &Interest {
        self.calls.interest()
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        self.calls.instruction(core);
        let (cpu, now) = (core.cpu(), core.clock().now);
        let (tracker, stay) = (&self.calls.trackers[cpu], &mut self.stays[cpu]);
        stay.cycles += stay.last_cycle.replace(now).map_or(0, |last| now.saturating_sub(last));
        if stay.revision != tracker.revision {
            stay.book(cpu, &mut self.routines);
            stay.entries.splice(1.., tracker.open.iter().map(|open| open.routine));
            (stay.revision, stay.instructions, stay.cycles) = (tracker.revision, 0, 0);
        }
        if tracker.has_entered {
            routine(&mut self.routines, cpu, Some(core.pc())).calls += 1;
        }
        stay.instructions += 1;
        true
    }

    fn event(&mut self, event: &Event) {
        self.calls.event(event);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.calls.settled(core)
    }
}
