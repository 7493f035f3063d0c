//! Running through the past again.

use undercroft_cpu::Observer;
use undercroft_machine::{Frame, Input, Machine, Output, Snapshot};

use super::Timeline;
use crate::error::{About, Result};
use crate::session::FRAMES_TO_A_PICTURE;
use crate::session::Moment;
use crate::session::pacer::{Halt, Pacer};

const REPLAY: &str = "replaying the run";

/// Puts a machine that may have been in use into a state of its own run, with its output off.
pub fn jump(machine: &mut dyn Machine, snapshot: &Snapshot) -> Result<()> {
    machine.set_output(Output::default());
    // Drops whatever an earlier observer has yet to hear of.
    machine.run(0, None);
    machine.restore(snapshot).about(REPLAY)
}

/// How far a machine has come through the input log.
pub(crate) struct Cursor {
    pub next_input: usize,
}

impl Cursor {
    /// Puts a machine at the start of a stretch.
    pub fn restore(timeline: &Timeline, stretch: usize, machine: &mut dyn Machine) -> Result<(Self, Pacer)> {
        let stretch = &timeline.stretches[stretch];
        jump(machine, &timeline.pool.unpack(&stretch.snapshot))?;
        let (mut cursor, pacer) = (Self { next_input: stretch.inputs }, Pacer::new(stretch.between_frames));
        cursor.deliver(timeline, machine, &pacer)?;
        Ok((cursor, pacer))
    }

    /// Runs to the first of the goals or to the next input at most, and delivers what is then due.
    pub fn advance(
        &mut self,
        timeline: &Timeline,
        (machine, pacer): (&mut dyn Machine, &mut Pacer),
        [goal, limit]: [Option<Moment>; 2],
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<Halt> {
        let frames = machine.counters().frames;
        let input = timeline.inputs.get(self.next_input).map(|input| input.0);
        // Counting instructions is slow, so it waits for their frame.
        let goals = [goal, limit, input].map(|goal| goal.filter(|&goal| timeline.frame_of(goal) <= frames));
        let halt = pacer.run(machine, &goals, (observer, None));
        self.deliver(timeline, machine, pacer)?;
        Ok(halt)
    }

    fn deliver(&mut self, timeline: &Timeline, machine: &mut dyn Machine, pacer: &Pacer) -> Result<()> {
        while let Some((moment, input)) = timeline.inputs.get(self.next_input)
            && pacer.has_reached(machine, *moment)
        {
            machine.input(input).about(REPLAY)?;
            self.next_input += 1;
        }
        Ok(())
    }
}

/// Why [`Replay::advance`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leg {
    /// For no reason but that a frame, or less, has run.
    Partway,
    Paused,
    Arrived,
}

/// A spare machine on its way through a [`Timeline`]. It touches neither the session nor any file.
pub struct Replay<'a> {
    timeline: &'a Timeline,
    machine: &'a mut dyn Machine,
    cursor: Cursor,
    pacer: Pacer,
    first_input: usize,
}

impl Timeline {
    /// Starts at the snapshot that begins a stretch.
    pub fn replay<'a>(&'a self, stretch: usize, spare: &'a mut dyn Machine) -> Result<Replay<'a>> {
        let (cursor, pacer) = Cursor::restore(self, stretch, spare)?;
        Ok(Replay { timeline: self, machine: spare, cursor, pacer, first_input: self.stretches[stretch].inputs })
    }

    /// Draws the frame that brought the count to `frames`.
    pub fn draw(&self, spare: &mut dyn Machine, frames: u64) -> Result<Frame> {
        let before = frames.saturating_sub(FRAMES_TO_A_PICTURE);
        let mut replay = self.replay(self.stretch_at(before), spare)?;
        replay.run_to(Moment::Frame(before))?;
        replay.machine.set_output(Output { video: true, audio: false });
        replay.run_to(Moment::Frame(frames))?;
        Ok(spare.frame().clone())
    }
}

impl<'a> Replay<'a> {
    pub fn machine(&self) -> &dyn Machine {
        self.machine
    }

    pub fn here(&self) -> Moment {
        self.pacer.here(self.machine)
    }

    pub fn paused_cpu(&self) -> Option<usize> {
        self.pacer.paused_cpu()
    }

    /// The inputs that have been delivered since the last call.
    pub fn take_inputs(&mut self) -> &'a [(Moment, Input)] {
        &self.timeline.inputs[std::mem::replace(&mut self.first_input, self.cursor.next_input)..self.cursor.next_input]
    }

    /// Returns after each frame and each input, at the latest. An instruction that has not run yet stands for the end.
    pub fn advance(&mut self, goal: Moment, observer: Option<&mut (dyn Observer + '_)>) -> Result<Leg> {
        // An edit may be due at the very end.
        let may_overrun =
            matches!(goal, Moment::Instruction { .. }) && self.cursor.next_input == self.timeline.inputs.len();
        let limit = may_overrun.then_some(Moment::Cycle(self.timeline.end.cycles));
        let goals = [Some(goal), limit];
        if goals.into_iter().flatten().any(|goal| self.pacer.has_reached(self.machine, goal)) {
            return Ok(Leg::Arrived);
        }
        let halt = self.cursor.advance(self.timeline, (self.machine, &mut self.pacer), goals, observer)?;
        self.machine.take_console();
        Ok(if halt.asked[0] { Leg::Paused } else { Leg::Partway })
    }

    pub fn run_to(&mut self, goal: Moment) -> Result<()> {
        while self.advance(goal, None)? != Leg::Arrived {}
        Ok(())
    }
}
