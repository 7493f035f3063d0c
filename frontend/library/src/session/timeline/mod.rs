//! A run's past: snapshots, and the input that leads from each to the next. Any moment is reached again by replay.
//!
//! The host's clock decides where snapshots fall, which changes no result.

mod pool;
mod replay;

use std::time::{Duration, Instant};

use undercroft_cpu::Watched;
use undercroft_machine::{Input, Machine};

use pool::{Packed, Pool};
pub(super) use replay::Cursor;
pub use replay::{Leg, Replay, jump};

use super::{Moment, Time};

/// How much a timeline keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// Enough to draw the last frame of a run that drew nothing.
    LastFrame,
    Whole {
        most_bytes: usize,
    },
}

impl Depth {
    /// How long the machine runs between snapshots that take `cost` each.
    fn interval(self, cost: Duration) -> Duration {
        match self {
            Self::LastFrame => Duration::from_millis(250).max(cost * 100),
            Self::Whole { .. } => Duration::from_millis(15).max(cost * 4),
        }
    }
}

/// Snapshots are thinned in proportion to their distance from the present, plus this many emulated seconds.
const NEAR_SECONDS: u64 = 30;

/// A snapshot, and what follows it up to the next.
struct Stretch {
    start: Time,
    between_frames: bool,
    snapshot: Packed,
    /// How many inputs came before it.
    inputs: usize,
    /// At least what was written in it. The last stretch is still open.
    written: Watched,
}

/// The clock and each CPU's instructions.
struct Tally {
    cycles: u64,
    instructions: Box<[u64]>,
}

impl Tally {
    fn of(machine: &dyn Machine) -> Self {
        let instructions = machine.cpus().iter().map(|cpu| cpu.instructions).collect();
        Self { cycles: machine.counters().cycles, instructions }
    }
}

pub struct Timeline {
    depth: Depth,
    pool: Pool,
    /// Oldest first, and never empty.
    stretches: Vec<Stretch>,
    inputs: Vec<(Moment, Input)>,
    /// At the start, then at the end of each frame.
    tallies: Vec<Tally>,
    end: Time,
    /// How long the machine has run since the last snapshot, and how long that took to make.
    work: Duration,
    cost: Duration,
}

impl Timeline {
    pub(super) fn new(machine: &mut dyn Machine, between_frames: bool, depth: Depth) -> Self {
        let mut timeline = Self {
            depth,
            pool: Pool::default(),
            stretches: Vec::new(),
            inputs: Vec::new(),
            tallies: vec![Tally::of(machine)],
            end: Time::of(machine),
            work: Duration::ZERO,
            cost: Duration::ZERO,
        };
        timeline.note_written(machine);
        timeline.insert(machine, between_frames, 0, Watched::default());
        // The first snapshot compresses everything, so it says nothing of the others.
        timeline.cost = Duration::ZERO;
        timeline
    }

    pub fn start(&self) -> Time {
        self.stretches[0].start
    }

    /// The furthest that the run has been.
    pub fn end(&self) -> Time {
        self.end
    }

    /// How much of the host's memory it takes.
    pub fn bytes(&self) -> usize {
        let written = self.stretches.iter().map(|stretch| size_of_val(stretch.written.ranges()));
        let tallies = self.tallies.len() * (size_of::<Tally>() + size_of_val(&*self.tallies[0].instructions));
        self.pool.bytes() + written.sum::<usize>() + tallies + size_of_val(&self.inputs[..])
    }

    /// How many instructions a CPU had completed at the start.
    pub fn first_instruction(&self, cpu: usize) -> Option<u64> {
        self.tallies[0].instructions.get(cpu).copied()
    }

    /// The stretch, counted from 0, from whose snapshot a moment is soonest reached.
    pub fn stretch_of(&self, moment: Moment) -> usize {
        self.stretch_at(self.frame_of(moment))
    }

    /// Where a stretch begins, and so where the one before it ends.
    pub fn stretch_start(&self, stretch: usize) -> Moment {
        let Stretch { start, between_frames, .. } = self.stretches[stretch];
        if between_frames { Moment::Frame(start.frames) } else { Moment::Cycle(start.cycles) }
    }

    /// False if nothing in that stretch wrote any of these canonical addresses.
    pub fn may_write(&self, stretch: usize, addresses: &Watched) -> bool {
        let written = &self.stretches[stretch].written;
        stretch + 1 == self.stretches.len()
            || addresses.ranges().iter().any(|range| written.touches(range.start, range.end - range.start))
    }

    /// How many frames end before a moment; for a frame's own end, with that one.
    pub(super) fn frame_of(&self, moment: Moment) -> u64 {
        let ends = &self.tallies[1..];
        let before = match moment {
            Moment::Frame(frame) => return frame,
            Moment::Cycle(cycle) => ends.partition_point(|end| end.cycles < cycle),
            Moment::Instruction { cpu, count } => {
                ends.partition_point(|end| end.instructions.get(cpu).is_some_and(|&done| done <= count))
            }
        };
        self.start().frames + before as u64
    }

    pub(super) fn stretch_at(&self, frames: u64) -> usize {
        self.stretches.partition_point(|stretch| stretch.start.frames <= frames).saturating_sub(1)
    }

    pub(super) fn depth(&self) -> Depth {
        self.depth
    }

    pub(super) fn input_count(&self) -> usize {
        self.inputs.len()
    }

    pub(super) fn log(&mut self, moment: Moment, input: Input) {
        self.inputs.push((moment, input));
    }

    /// The machine has run beyond the end, for that long.
    pub(super) fn extend(&mut self, machine: &mut dyn Machine, work: Duration) {
        let frames = std::mem::replace(&mut self.end, Time::of(machine)).frames;
        self.work += work;
        if self.end.frames == frames {
            return;
        }
        if self.depth != Depth::LastFrame {
            self.tallies.push(Tally::of(machine));
        }
        if self.work >= self.depth.interval(self.cost) {
            self.note_written(machine);
            self.insert(machine, true, self.inputs.len(), Watched::default());
            self.thin(machine);
        }
    }

    /// Adds what the machine has written to the last stretch.
    pub(super) fn note_written(&mut self, machine: &mut dyn Machine) {
        if self.depth != Depth::LastFrame {
            let written = machine.take_written();
            if let Some(last) = self.stretches.last_mut() {
                last.written = last.written.union(&written);
            }
        }
    }

    /// Whether a replay that has run for so long has earned a snapshot, near its goal or on the way there.
    pub(super) fn deserves_snapshot(&self, work: Duration, is_near: bool) -> bool {
        let interval = self.depth.interval(self.cost);
        work >= if is_near { interval / 2 } else { interval * 2 }
    }

    /// Divides a stretch at the frame's end to which it has been replayed.
    pub(super) fn divide(&mut self, machine: &dyn Machine, cursor: &Cursor) {
        let (frames, inputs) = (machine.counters().frames, cursor.next_input);
        let Stretch { start, written, .. } = &self.stretches[self.stretch_at(frames)];
        if start.frames != frames {
            self.insert(machine, true, inputs, written.clone());
            self.thin(machine);
        }
    }

    /// Ends the timeline where it has been replayed to.
    pub(super) fn cut(&mut self, machine: &dyn Machine, cursor: &Cursor) {
        self.end = Time::of(machine);
        self.inputs.truncate(cursor.next_input);
        self.tallies.truncate((self.end.frames - self.start().frames) as usize + 1);
        for stretch in self.stretches.split_off(self.stretch_at(self.end.frames) + 1) {
            self.pool.release(stretch.snapshot);
        }
        self.work = self.depth.interval(self.cost);
    }

    fn insert(&mut self, machine: &dyn Machine, between_frames: bool, inputs: usize, written: Watched) {
        let (began, start) = (Instant::now(), Time::of(machine));
        let stretch = Stretch { start, between_frames, snapshot: self.pool.pack(&machine.save()), inputs, written };
        self.stretches.insert(self.stretches.partition_point(|other| other.start <= start), stretch);
        // A busy host can make one snapshot look dear, and the next would then be far off.
        let cost = began.elapsed();
        (self.work, self.cost) = (Duration::ZERO, cost.min(self.cost * 2 + Duration::from_millis(2)));
    }

    fn thin(&mut self, machine: &dyn Machine) {
        let Depth::Whole { most_bytes } = self.depth else { return self.keep_last_two() };
        let (now, near) = (machine.counters().cycles, NEAR_SECONDS * machine.cycles_per_second());
        while self.bytes() > most_bytes {
            let at = |index: usize| self.stretches[index].start.cycles;
            let loss =
                |index: &usize| (at(index + 1) - at(index - 1)) as f64 / (at(*index).abs_diff(now) + near) as f64;
            let Some(index) = (1..self.stretches.len() - 1).min_by(|a, b| loss(a).total_cmp(&loss(b))) else { return };
            let removed = self.stretches.remove(index);
            let before = &mut self.stretches[index - 1].written;
            *before = before.union(&removed.written);
            self.pool.release(removed.snapshot);
        }
    }

    fn keep_last_two(&mut self) {
        if self.stretches.len() > 2 {
            self.pool.release(self.stretches.remove(0).snapshot);
            let forgotten = self.inputs.drain(..self.stretches[0].inputs).count();
            self.stretches.iter_mut().for_each(|stretch| stretch.inputs -= forgotten);
        }
    }
}
