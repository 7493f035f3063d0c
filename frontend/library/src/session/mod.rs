//! A run: one machine, with its input, its stop conditions and its outputs.

mod failure;
mod finish;
mod hooks;
mod moment;
pub(crate) mod outputs;
mod pacer;
mod report;
mod start;
mod states;
mod step;
mod timeline;
mod travel;

use undercroft_machine::{Input, Machine, Sample};

use failure::Failure;
pub use moment::{Moment, Time};
pub(crate) use pacer::Pacer;
pub use report::{End, Report, Verdict};
pub use timeline::{Leg, Replay, Timeline, jump};
use travel::{Future, Mark};

use crate::capture::WavFile;
use crate::console::composed;
use crate::expression::Watch;
use crate::script::{Player, Recorder, Script};
use crate::stored::{Held, Saves};
use crate::{Blueprint, Disk, Options, Result};

/// An interlaced picture is woven from two.
const FRAMES_TO_A_PICTURE: u64 = 2;

/// Why [`Session::step`] returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Frame,
    /// The guest has no console input and wants some. It waits in emulated time, so stepping on is fine.
    WantsConsole,
    /// Time to [`finish`](Session::finish).
    Ended(End),
}

/// Why [`Session::step_with`] returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Event(Event),
    /// By the observer.
    Paused,
    /// At the goal.
    Arrived,
}

pub struct Session {
    options: Options,
    blueprint: Blueprint,
    machine: Box<dyn Machine>,
    player: Player,
    is_replay: bool,
    until: Option<Watch>,
    recorder: Option<Recorder>,
    wav: Option<WavFile>,
    saves: Option<Saves>,
    timeline: Option<Timeline>,
    marks: Vec<(Time, Mark)>,
    future: Option<Future>,
    position: Position,
    frames_run: u64,
    /// Input that waits for the cycle `due`: the input file's, and the caller's.
    cued: Vec<Input>,
    pending: Vec<Input>,
    due: Option<u64>,
    /// What came together with a pause, and is told after it.
    deferred: Option<Event>,
    failure: Failure,
    held: Held,
    end: Option<End>,
    console: String,
    audio: Vec<Sample>,
    notes: Vec<String>,
    shots: Vec<String>,
    draws_frames: bool,
    unsupported_noted: usize,
    saves_are_failing: bool,
}

/// Where the machine stands, and what has been seen of it since power-on or since a state was loaded.
#[derive(Default)]
struct Position {
    pacer: Pacer,
    /// The machine returned for the cycle that it was asked to reach.
    takes_input: bool,
    /// It would not have returned here but for the caller.
    is_callers_pause: bool,
    run: Coverage,
    drawn: Coverage,
    /// A condition wanted the picture. Conditions see no other frames, so that drawing more changes no result.
    watched: Coverage,
}

impl Position {
    fn new(between_frames: bool) -> Self {
        let coverage = Coverage { so_far: between_frames, last_frame: false };
        let pacer = Pacer::new(between_frames);
        Self { pacer, run: coverage, drawn: coverage, watched: coverage, ..Self::default() }
    }

    /// Notes how the machine has just run.
    fn cover(&mut self, drawn: bool, watched: bool) {
        let frame_ended = self.pacer.is_between_frames();
        self.run.extend(true, frame_ended);
        self.drawn.extend(drawn, frame_ended);
        self.watched.extend(watched, frame_ended);
    }
}

/// Whether something was true for the whole of a frame.
#[derive(Clone, Copy, Default)]
struct Coverage {
    so_far: bool,
    last_frame: bool,
}

impl Coverage {
    fn extend(&mut self, was_true: bool, frame_ended: bool) {
        self.so_far &= was_true;
        if frame_ended {
            self.last_frame = std::mem::replace(&mut self.so_far, true);
        }
    }
}

impl Session {
    pub fn machine(&self) -> &dyn Machine {
        &*self.machine
    }

    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// What has been written since the last call, unless a history is being kept, which needs that itself.
    pub fn take_written(&mut self) -> Option<undercroft_machine::Watched> {
        self.timeline.is_none().then(|| self.machine.take_written())
    }

    /// Gives the guest an input at the next instruction boundary, and records it. In the past, that ends the history.
    pub fn send(&mut self, input: Input) -> Result<()> {
        self.blueprint.check_input(&*self.machine, &input)?;
        self.forget_future()?;
        self.pending.push(if let Input::Console(text) = input { Input::Console(composed(&text)) } else { input });
        Ok(())
    }

    /// The inputs that would let go of every key and button that is down.
    pub fn releases(&self) -> Vec<Input> {
        self.held().releases()
    }

    pub fn disks(&self) -> Vec<Disk> {
        self.blueprint.disks(&self.machine.overlay())
    }

    /// Whether the input file, if any, has ended.
    pub fn is_live(&self) -> bool {
        self.player.is_done()
    }

    /// Whether the input file is a recording, which holds all the console text that the guest gets.
    pub fn is_replay(&self) -> bool {
        self.is_replay
    }

    /// Whether time alone will bring more input, or the run's end.
    pub fn is_on_the_clock(&self) -> bool {
        self.options.frames.is_some()
            || self.player.is_on_the_clock()
            || self.until.as_ref().is_some_and(Watch::uses_clock)
    }

    /// Whether the run or its input is waiting for a condition.
    pub fn has_condition(&self) -> bool {
        self.until.is_some() || !self.player.is_done()
    }

    /// What the guest printed in the last step.
    pub fn console(&self) -> &str {
        &self.console
    }

    /// The last step's sound, if any is being made.
    pub fn audio(&self) -> &[Sample] {
        &self.audio
    }

    /// What the user should be told, each thing once.
    pub fn take_notes(&mut self) -> Vec<String> {
        [std::mem::take(&mut self.notes), self.blueprint.ledger().borrow_mut().take_notes()].concat()
    }

    /// The labels of the input file's `shot` lines since the last call.
    pub fn take_shots(&mut self) -> Vec<String> {
        std::mem::take(&mut self.shots)
    }

    /// Has frames drawn from now on, as with `render_all` but with no sound. Gives what it was before.
    pub fn draw_frames(&mut self, on: bool) -> bool {
        std::mem::replace(&mut self.draws_frames, on)
    }

    /// In place of the [`Blueprint`]'s own.
    pub fn set_symbols(&mut self, symbols: undercroft_symbols::Symbols) {
        self.blueprint.symbols = symbols;
    }

    /// Where the machine stands.
    pub fn here(&self) -> Moment {
        self.position.pacer.here(&*self.machine)
    }

    /// The CPU at which an observer or a goal has paused the machine, if one has.
    pub fn paused_cpu(&self) -> Option<usize> {
        self.position.pacer.paused_cpu()
    }

    /// Reads lines of an input file. Gives each input with its delay in frames.
    pub fn timed_inputs(&self, text: &str) -> Result<Vec<(u64, Input)>> {
        let inputs = Script::timed_inputs(text)?;
        inputs.iter().try_for_each(|(_, input)| self.blueprint.check_input(&*self.machine, input))?;
        Ok(inputs)
    }

    /// Now, in the terms that bring a replay to the same place.
    fn moment(&self) -> Moment {
        self.position.pacer.next_exact(&*self.machine)
    }
}
