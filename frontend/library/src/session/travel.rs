//! Going back, and coming forward again.
//!
//! While the machine is in the past it gets its input from the timeline, and the input file, the conditions, the
//! recording and the saves all wait at the timeline's end. Only new input brings them back to where the machine is.

use std::time::Instant;

use undercroft_cpu::Observer;
use undercroft_machine::{Input, Output, Stop};

use super::pacer::Halt;
use super::timeline::{Cursor, Depth, Timeline};
use super::{Coverage, Moment, Position, Session, Time};
use crate::error::{Error, Result, refuse};
use crate::script::{Bookmark, Recorder};
use crate::stored::Held;

/// With the machine and a spare one, this keeps the process under 512 MiB.
const USUAL_HISTORY_BYTES: usize = 320 << 20;
/// A jump may leave a snapshot this many frames before its goal, since the next will probably be near.
const FRAMES_TO_SPARE: u64 = 4;

/// What lies ahead of a machine that is in the past.
pub(super) struct Future {
    cursor: Cursor,
    end: Moment,
    /// Each CPU's, at the end.
    instructions: Vec<u64>,
    watched: Coverage,
}

/// What the session knows that the machine does not, from some time on.
#[derive(Clone, PartialEq)]
pub(super) struct Mark {
    inputs: usize,
    bookmark: Bookmark,
    cued: Vec<Input>,
    due: Option<u64>,
    held: Held,
    recorded_bytes: u64,
}

impl Session {
    /// From now on, keeps what it takes to go back. Loading a state starts the history afresh.
    pub fn keep_history(&mut self) {
        self.keep_history_within(USUAL_HISTORY_BYTES);
    }

    /// Less memory makes jumps slower, and loses nothing.
    pub fn keep_history_within(&mut self, most_bytes: usize) {
        if self.timeline().is_none() {
            self.start_timeline(Depth::Whole { most_bytes });
        }
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref().filter(|timeline| timeline.depth() != Depth::LastFrame)
    }

    /// Whether stepping would replay what has already run.
    pub fn is_in_past(&self) -> bool {
        self.future.is_some()
    }

    /// Goes back that many frames, or as far as it can. Returns false if it was there already.
    pub fn rewind(&mut self, frames: u64) -> Result<bool> {
        let (start, now) = (self.history()?.start(), Time::of(&*self.machine));
        let begun = now.frames + u64::from(!self.position.pacer.is_between_frames());
        if now != start {
            self.go_to(Moment::Frame(begun.saturating_sub(frames).clamp(start.frames, now.frames)))?;
        }
        Ok(now != start)
    }

    /// Jumps to any moment in the history, and draws the frame that ended last before it.
    pub fn go_to(&mut self, moment: Moment) -> Result<()> {
        self.check_is_in_history(moment)?;
        if self.future.is_none() {
            self.leave_present()?;
        }
        let Self { machine, timeline: Some(timeline), future: Some(future), position, .. } = self else {
            unreachable!("there is a history, and it has been left")
        };
        let (machine, drawn_from) = (&mut **machine, timeline.frame_of(moment).saturating_sub(1));
        let (cursor, pacer) = Cursor::restore(timeline, timeline.stretch_at(drawn_from), machine)?;
        future.cursor = cursor;
        *position = Position::new(pacer.is_between_frames());
        let mut began = Instant::now();
        while !position.pacer.has_reached(machine, moment) {
            let video = machine.counters().frames >= drawn_from;
            machine.set_output(Output { video, audio: false });
            let halt = future.cursor.advance(timeline, (machine, &mut position.pacer), [Some(moment), None], None)?;
            position.cover(video, video);
            machine.take_console();
            let frames = machine.counters().frames;
            let is_near = frames + FRAMES_TO_SPARE == drawn_from;
            if halt.stop == Stop::Frame && !video && timeline.deserves_snapshot(began.elapsed(), is_near) {
                timeline.divide(machine, &future.cursor);
                began = Instant::now();
            }
        }
        machine.take_audio(&mut self.audio);
        machine.take_written();
        self.audio.clear();
        self.console.clear();
        self.deferred = None;
        self.rejoin_present();
        Ok(())
    }

    /// Makes this the present: drops the history after it, takes the input file and the recording back to it, and
    /// keeps any saves that are newer.
    pub fn forget_future(&mut self) -> Result<()> {
        if self.cut()? { self.replace_saves() } else { Ok(()) }
    }

    /// Returns false if there was nothing to cut.
    pub(super) fn cut(&mut self) -> Result<bool> {
        let Some(index) = self.present_mark() else { return Ok(false) };
        self.marks.truncate(index + 1);
        let Mark { bookmark, cued, due, held, recorded_bytes, .. } = self.marks[index].1.clone();
        if let Some(recorder) = &mut self.recorder {
            recorder.truncate(recorded_bytes)?;
        }
        if let Some((timeline, future)) = self.timeline.as_mut().zip(self.future.take()) {
            let undone = timeline.end().frames - self.machine.counters().frames;
            self.frames_run = self.frames_run.saturating_sub(undone);
            timeline.cut(&*self.machine, &future.cursor);
        }
        self.player.return_to(&bookmark);
        self.pending.clear();
        (self.cued, self.due, self.held, self.end) = (cued, due, held, None);
        self.failure = Default::default();
        Ok(true)
    }

    pub(super) fn held(&self) -> &Held {
        self.present_mark().map_or(&self.held, |index| &self.marks[index].1.held)
    }

    /// The mark that holds where the machine is, if that is in the past.
    fn present_mark(&self) -> Option<usize> {
        let (now, inputs) = (Time::of(&*self.machine), self.future.as_ref()?.cursor.next_input);
        Some(self.marks.partition_point(|(time, mark)| *time <= now && mark.inputs <= inputs).saturating_sub(1))
    }

    pub(super) fn mark(&mut self) {
        let Some(timeline) = self.timeline() else { return };
        let mark = Mark {
            inputs: timeline.input_count(),
            bookmark: self.player.bookmark(),
            cued: self.cued.clone(),
            due: self.due,
            held: self.held.clone(),
            recorded_bytes: self.recorder.as_ref().map_or(0, Recorder::length),
        };
        if self.marks.last().is_none_or(|last| last.1 != mark) {
            self.marks.push((Time::of(&*self.machine), mark));
        }
    }

    pub(super) fn start_timeline(&mut self, depth: Depth) {
        self.timeline = Some(Timeline::new(&mut *self.machine, self.position.pacer.is_between_frames(), depth));
        self.marks.clear();
        self.mark();
    }

    /// Runs on through the past, for up to a frame.
    pub(super) fn retrace(&mut self, observer: Option<&mut (dyn Observer + '_)>, goal: Option<Moment>) -> Result<Halt> {
        let Self { machine, timeline: Some(timeline), future: Some(future), position, .. } = self else {
            unreachable!("the machine is in the past")
        };
        // A condition may want the picture of the frame that was under way at the end.
        let video = self.options.render_all || machine.counters().frames + 1 >= timeline.end().frames;
        machine.set_output(Output { video, audio: self.options.render_all });
        let goals = [goal, Some(future.end)];
        let halt = future.cursor.advance(timeline, (&mut **machine, &mut position.pacer), goals, observer)?;
        position.cover(video, video);
        self.console.push_str(&machine.take_console());
        machine.take_audio(&mut self.audio);
        if halt.stop == Stop::Frame && Time::of(&**machine) <= timeline.end() {
            machine.take_written();
        }
        Ok(halt)
    }

    /// Leaves the past if the machine has come to its end.
    pub(super) fn rejoin_present(&mut self) {
        let Some(timeline) = &self.timeline else { return };
        let has_ended = |future: &mut Future| {
            future.cursor.next_input == timeline.input_count()
                && (Time::of(&*self.machine) >= timeline.end()
                    || self.position.pacer.has_reached(&*self.machine, future.end))
        };
        if let Some(future) = self.future.take_if(has_ended) {
            self.position.watched = future.watched;
        }
    }

    fn leave_present(&mut self) -> Result<()> {
        self.flush_saves()?;
        self.mark();
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        timeline.note_written(&mut *self.machine);
        self.future = Some(Future {
            cursor: Cursor { next_input: timeline.input_count() },
            end: self.position.pacer.next_exact(&*self.machine),
            instructions: self.machine.cpus().iter().map(|cpu| cpu.instructions).collect(),
            watched: self.position.watched,
        });
        Ok(())
    }

    /// The timeline, for what cannot do without one.
    pub fn history(&self) -> Result<&Timeline> {
        self.timeline().ok_or_else(|| Error::new("this run keeps no history"))
    }

    fn check_is_in_history(&self, moment: Moment) -> Result<()> {
        let timeline = self.history()?;
        let (start, end) = (timeline.start(), timeline.end());
        let (wanted, first, last, unit) = match moment {
            Moment::Frame(frame) => (frame, start.frames, end.frames, "frame"),
            Moment::Cycle(cycle) => (cycle, start.cycles, end.cycles, "cycle"),
            Moment::Instruction { cpu, count } => {
                let Some(first) = timeline.first_instruction(cpu) else { refuse!("there is no CPU {cpu}") };
                let (done, last) = match &self.future {
                    Some(future) => (future.instructions[cpu], future.end),
                    None => (self.machine.cpus()[cpu].instructions, self.position.pacer.next_exact(&*self.machine)),
                };
                let begun = done + u64::from(last == Moment::Instruction { cpu, count: done });
                if begun == first {
                    refuse!("that CPU has run no instruction in the history");
                }
                (count, first, begun - 1, "instruction")
            }
        };
        if !(first..=last).contains(&wanted) {
            refuse!("{moment} is not in the history, which runs from {unit} {first} to {last}");
        }
        Ok(())
    }
}
