//! One state, run with two inputs.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Serialize;
use undercroft::{Error, Input, Machine, Result, Session};
use undercroft_machine::{Core, Event, EventKind, Interest, Observer, RegionKind, Stop, Watched};

use super::{Past, go_on};

/// Both runs are interpreted.
const MOST_FRAMES: u64 = 3600;

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// Where the two first run different instructions. For a key, that is usually its interrupt.
    pub first_branch: Option<Branch>,
    /// For each input, the ways into code that the other never ran, in the order first taken.
    pub only_in: [Vec<Reached>; 2],
    /// Where memory differs at the end.
    pub changed: Vec<Range<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Branch {
    pub cpu: usize,
    pub frame: u64,
    /// The last instruction that both ran, and the next of each.
    pub pc: u32,
    pub next: [u32; 2],
    /// One of them took an interrupt there.
    pub is_interrupt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Reached {
    pub cpu: usize,
    pub frame: u64,
    /// An instruction that both ran, and the one that it led to.
    pub from: u32,
    pub pc: u32,
}

/// One CPU's way through one of the runs.
#[derive(Clone, Default)]
struct Path {
    /// What has yet to be compared: each instruction, and whether an interrupt led to it.
    steps: VecDeque<(u32, bool)>,
    last: u32,
    is_interrupted: bool,
}

struct Run {
    interest: Interest,
    paths: Vec<Path>,
    keeps_steps: bool,
    is_interrupt: bool,
    frame: u64,
    /// How each instruction was first reached, and after how many others.
    seen: FxHashMap<(usize, u32), (usize, Reached)>,
}

impl Run {
    fn new(machine: &dyn Machine) -> Self {
        Self {
            interest: Interest { every_instruction: Interest::ALL_CPUS, events: true, ..Interest::default() },
            paths: machine.cpus().iter().map(|view| Path { last: view.pc, ..Path::default() }).collect(),
            keeps_steps: true,
            is_interrupt: false,
            frame: 0,
            seen: FxHashMap::default(),
        }
    }

    fn not_in(&self, other: &Self) -> Vec<Reached> {
        let is_shared = |cpu, pc| other.seen.contains_key(&(cpu, pc));
        let mut ways: Vec<_> = self.seen.values().copied().collect();
        ways.retain(|(_, way)| is_shared(way.cpu, way.from) && !is_shared(way.cpu, way.pc));
        ways.sort_unstable_by_key(|&(order, _)| order);
        ways.into_iter().map(|(_, way)| way).collect()
    }
}

impl Observer for Run {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let (cpu, pc, order) = (core.cpu(), core.pc(), self.seen.len());
        let path = &mut self.paths[cpu];
        let from = std::mem::replace(&mut path.last, pc);
        self.seen.entry((cpu, pc)).or_insert((order, Reached { cpu, frame: self.frame, from, pc }));
        if self.keeps_steps {
            path.steps.push_back((pc, std::mem::take(&mut path.is_interrupted)));
        }
        true
    }

    fn event(&mut self, event: &Event) {
        self.is_interrupt |= event.kind == EventKind::Interrupt;
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.paths[core.cpu()].is_interrupted |= std::mem::take(&mut self.is_interrupt);
        true
    }
}

impl Past {
    /// Runs copies of the machine for some frames. Each input has its delay in frames.
    pub fn what_if(&mut self, session: &Session, inputs: [&[(u64, Input)]; 2], frames: u64) -> Result<Difference> {
        if !(1..=MOST_FRAMES).contains(&frames) {
            return Err(Error::new(format_args!("a what-if runs for 1 to {MOST_FRAMES} frames")));
        }
        let (cancel, snapshot) = (self.cancel, session.machine().save());
        let mut second = session.blueprint().spare()?;
        let mut machines = [self.copy(session, &snapshot)?, &mut *second];
        machines[1].restore(&snapshot).map_err(Error::new)?;
        let mut runs = [(); 2].map(|()| Run::new(session.machine()));
        let mut shared: Vec<_> = session.machine().cpus().iter().map(|view| view.pc).collect();
        let mut first_branch = None;
        for delay in 0..frames {
            go_on(cancel)?;
            for ((machine, run), inputs) in machines.iter_mut().zip(&mut runs).zip(inputs) {
                for (_, input) in inputs.iter().filter(|input| input.0 == delay) {
                    machine.input(input).map_err(Error::new)?;
                }
                (run.frame, run.keeps_steps) = (machine.counters().frames, first_branch.is_none());
                while machine.run(u64::MAX, Some(run)) != Stop::Frame {}
                machine.take_console();
            }
            first_branch = first_branch.or_else(|| compare(&mut runs, &mut shared));
        }
        let only_in = [runs[0].not_in(&runs[1]), runs[1].not_in(&runs[0])];
        Ok(Difference { first_branch, only_in, changed: changed([&*machines[0], &*machines[1]]) })
    }
}

/// Uses up the steps that both runs have made. `shared` has each CPU's last.
fn compare([first, second]: &mut [Run; 2], shared: &mut [u32]) -> Option<Branch> {
    for (cpu, (a, b)) in first.paths.iter_mut().zip(&mut second.paths).enumerate() {
        let both = a.steps.len().min(b.steps.len());
        for (a, b) in a.steps.drain(..both).zip(b.steps.drain(..both)) {
            if a != b {
                return Some(Branch {
                    cpu,
                    frame: first.frame,
                    pc: shared[cpu],
                    next: [a.0, b.0],
                    is_interrupt: a.1 || b.1,
                });
            }
            shared[cpu] = a.0;
        }
    }
    None
}

fn changed(machines: [&dyn Machine; 2]) -> Vec<Range<u32>> {
    let memories = machines[0]
        .regions()
        .into_iter()
        .filter(|region| !matches!(region.kind, RegionKind::Rom | RegionKind::Registers));
    let differing = memories.flat_map(|region| {
        let [a, b] = machines.map(|machine| {
            let mut bytes = vec![0; region.range.len()];
            machine.peek(0, region.range.start, &mut bytes);
            bytes
        });
        region.range.zip(a.into_iter().zip(b)).filter(|(_, (a, b))| a != b).map(|(address, _)| address..address + 1)
    });
    differing.collect::<Watched>().ranges().to_vec()
}
