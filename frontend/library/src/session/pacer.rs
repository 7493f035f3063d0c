//! Runs a machine towards moments, and remembers what kind of place it stands at.

use std::cell::Cell;

use undercroft_cpu::{Core, Event, Interest, Observer, Observers, Transfer};
use undercroft_machine::{Machine, Stop};

use super::Moment;

/// From this near, the first CPU's instructions are counted one by one.
const NEAR: u64 = 1 << 12;
/// The other CPUs catch up in bursts, of up to this many instructions, whatever cycle the machine is asked to stop at.
const LONGEST_BURST: u64 = 1 << 21;

/// Why the machine last returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Rest {
    #[default]
    Unpaused,
    Frame,
    /// A CPU that is not `running` is only being reported on, and has gone further.
    Before {
        cpu: usize,
        count: u64,
        running: bool,
    },
    /// After transfers or events.
    Settled {
        cpu: usize,
    },
}

impl Rest {
    fn before(core: &mut dyn Core) -> Self {
        Self::Before { cpu: core.cpu(), count: core.clock().instructions, running: core.control().is_some() }
    }
}

/// The observers of a run, in the order in which they hear of an instruction.
pub(crate) type Audience<'a, 'b, 'c> = (Option<&'a mut (dyn Observer + 'b)>, Option<&'a mut (dyn Observer + 'c)>);

pub(crate) struct Halt {
    pub stop: Stop,
    /// Whether each observer asked for a pause.
    pub asked: [bool; 2],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Pacer {
    rest: Rest,
    /// The instruction that each observer has heard of, and that has not run yet.
    told: [Option<Rest>; 2],
}

impl Pacer {
    pub fn new(between_frames: bool) -> Self {
        Self { rest: if between_frames { Rest::Frame } else { Rest::Unpaused }, ..Self::default() }
    }

    pub fn is_between_frames(&self) -> bool {
        self.rest == Rest::Frame
    }

    pub fn paused_cpu(&self) -> Option<usize> {
        match self.rest {
            Rest::Before { cpu, .. } | Rest::Settled { cpu } => Some(cpu),
            Rest::Unpaused | Rest::Frame => None,
        }
    }

    /// A pause between a later CPU's instructions has no cycle of its own, so the name is that of its next instruction.
    pub fn here(&self, machine: &dyn Machine) -> Moment {
        match self.rest {
            Rest::Frame => Moment::Frame(machine.counters().frames),
            Rest::Before { cpu, count, .. } => Moment::Instruction { cpu, count },
            Rest::Settled { cpu: cpu @ 1.. } => Moment::Instruction { cpu, count: completed(machine, cpu) },
            Rest::Unpaused | Rest::Settled { .. } => Moment::Cycle(machine.counters().cycles),
        }
    }

    /// Whether [`here`](Self::here) would bring a replay to exactly this state.
    pub fn is_exact(&self) -> bool {
        !matches!(self.rest, Rest::Settled { cpu: 1.. } | Rest::Before { running: false, .. })
    }

    /// Here, or else the next place that a replay can be brought to.
    pub fn next_exact(&self, machine: &dyn Machine) -> Moment {
        if self.is_exact() { self.here(machine) } else { Moment::Cycle(machine.counters().cycles) }
    }

    /// Moves to a place that is exact, without running an instruction.
    pub fn make_exact(&mut self, machine: &mut dyn Machine) -> Halt {
        let next = matches!(self.rest, Rest::Settled { cpu: 1.. }).then(|| self.here(machine));
        let goals = [next, Some(self.next_exact(machine))];
        self.run(machine, &goals, (None, None))
    }

    pub fn has_reached(&self, machine: &dyn Machine, moment: Moment) -> bool {
        match (moment, self.rest) {
            (Moment::Frame(frame), _) => machine.counters().frames >= frame,
            (Moment::Cycle(cycle), _) => self.paused_cpu().is_none() && machine.counters().cycles >= cycle,
            (Moment::Instruction { cpu, count }, Rest::Before { cpu: paused, count: done, .. }) if paused == cpu => {
                done >= count
            }
            (Moment::Instruction { cpu, count }, _) => completed(machine, cpu) > count,
        }
    }

    /// Runs to the nearest goal at most. It may return early, for no reason that the guest can see.
    pub fn run(&mut self, machine: &mut dyn Machine, goals: &[Option<Moment>], audience: Audience) -> Halt {
        let now = machine.counters().cycles;
        let rest = Cell::new(Rest::Unpaused);
        let mut until = u64::MAX;
        let mut trap = Trap { interest: Interest::default(), goals, rest: &rest };
        for goal in goals.iter().flatten() {
            match *goal {
                Moment::Frame(_) => {}
                Moment::Cycle(cycle) => until = until.min(cycle),
                Moment::Instruction { cpu, count } => {
                    let near = if cpu == 0 { NEAR } else { LONGEST_BURST };
                    match count.saturating_sub(completed(machine, cpu)).checked_sub(near) {
                        // An instruction takes at least one of its CPU's cycles, and that is over half the machine's.
                        Some(far @ 1..) => until = until.min(now.saturating_add((far + NEAR) / 2)),
                        _ => trap.interest.every_instruction |= 1u8.checked_shl(cpu as u32).unwrap_or(0),
                    }
                }
            }
        }
        let mut first = audience.0.map(|observer| Once { observer, told: self.told[0], rest: &rest, asked: false });
        let mut second = audience.1.map(|observer| Once { observer, told: self.told[1], rest: &rest, asked: false });
        let members: [Option<&mut dyn Observer>; 3] = [
            first.as_mut().map(|once| once as _),
            second.as_mut().map(|once| once as _),
            (trap.interest.every_instruction != 0).then_some(&mut trap as _),
        ];
        let stop = machine.run(until, Observers::new(members.into_iter().flatten()).simplified());

        let asked = [first.is_some_and(|once| once.asked), second.is_some_and(|once| once.asked)];
        self.rest = match stop {
            Stop::Paused => rest.get(),
            Stop::Frame => Rest::Frame,
            _ => Rest::Unpaused,
        };
        if let Rest::Before { .. } = self.rest {
            self.told = [Some(self.rest), if asked[0] { self.told[1] } else { Some(self.rest) }];
        }
        Halt { stop, asked }
    }
}

fn completed(machine: &dyn Machine, cpu: usize) -> u64 {
    machine.cpus().get(cpu).map_or(0, |view| view.instructions)
}

/// Pauses before the instructions that are goals.
struct Trap<'a> {
    interest: Interest,
    goals: &'a [Option<Moment>],
    rest: &'a Cell<Rest>,
}

impl Observer for Trap<'_> {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let (running, done) = (core.cpu(), core.clock().instructions);
        let is_here =
            |goal: &Moment| matches!(*goal, Moment::Instruction { cpu, count } if cpu == running && count <= done);
        let pauses = self.goals.iter().flatten().any(is_here);
        if pauses {
            self.rest.set(Rest::before(core));
        }
        !pauses
    }
}

/// Spares an observer from hearing again of the instruction at which the run was paused.
struct Once<'a, 'b> {
    observer: &'a mut (dyn Observer + 'b),
    told: Option<Rest>,
    rest: &'a Cell<Rest>,
    asked: bool,
}

impl Once<'_, '_> {
    fn pause(&mut self, rest: Rest) -> bool {
        self.asked = true;
        self.rest.set(rest);
        false
    }
}

impl Observer for Once<'_, '_> {
    fn interest(&self) -> &Interest {
        self.observer.interest()
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        self.told.take().is_some_and(|told| told == Rest::before(core))
            || self.observer.instruction(core)
            || self.pause(Rest::before(core))
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.observer.transfer(transfer);
    }

    fn event(&mut self, event: &Event) {
        self.observer.event(event);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.observer.settled(core) || self.pause(Rest::Settled { cpu: core.cpu() })
    }
}
