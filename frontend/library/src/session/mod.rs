//! A run: one machine, with its input, its stop conditions and its outputs.
//!
//! A machine can return more than once in one cycle, for different reasons. So that a cycle's number is enough to
//! repeat an input, input is delivered only where the machine has returned for the cycle that it was asked to reach.
//! Input that turns up anywhere else waits for the next instruction boundary.

mod failure;
mod finish;
mod history;
pub(crate) mod outputs;
mod report;
mod start;
mod states;

use undercroft_machine::{Core, Input, Interest, Machine, Observer, Output, Sample, Stop};

use failure::Failure;
use history::History;
pub use report::{End, Report, Verdict};

use crate::capture::WavFile;
use crate::console::composed;
use crate::expression::Watch;
use crate::script::{Cue, Moment, Player, Recorder};
use crate::stored::{Held, Saves};
use crate::{Blueprint, Disk, Error, Options, Result};

/// Why [`Session::step`] returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Frame,
    /// The guest has no console input and wants some. It waits in emulated time, so stepping on is fine.
    WantsConsole,
    /// Time to [`finish`](Session::finish).
    Ended(End),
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
    history: Option<History>,
    position: Position,
    frames_run: u64,
    pending: Vec<Input>,
    held: Held,
    end: Option<End>,
    console: String,
    audio: Vec<Sample>,
    notes: Vec<String>,
    unsupported_noted: usize,
    saves_are_failing: bool,
}

/// Where the machine stands, and what has been seen of it since power-on or since a state was loaded.
#[derive(Default)]
struct Position {
    between_frames: bool,
    /// The machine returned for the cycle that it was asked to reach.
    takes_input: bool,
    /// The program counter and cycle at which the observer last paused it.
    paused_at: Option<(u32, u64)>,
    run: Coverage,
    drawn: Coverage,
    /// A condition wanted the picture. Conditions see no other frames, so that drawing more changes no result.
    watched: Coverage,
    failure: Failure,
}

impl Position {
    fn new(between_frames: bool) -> Self {
        let coverage = Coverage { so_far: between_frames, last_frame: false };
        Self { between_frames, run: coverage, drawn: coverage, watched: coverage, ..Self::default() }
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

/// Pauses the machine before any instruction at which a condition may hold.
struct Tripwire<'a> {
    watches: [Option<&'a mut Watch>; 2],
    paused_at: &'a mut Option<(u32, u64)>,
    interest: Interest,
}

impl Observer for Tripwire<'_> {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let pc = core.pc();
        let here = Some((pc, core.clock().now));
        let pauses = self.watches.iter().flatten().any(|watch| watch.may_hold_at(pc)) && *self.paused_at != here;
        if pauses {
            *self.paused_at = here;
        }
        !pauses
    }

    fn event(&mut self, event: &undercroft_machine::Event) {
        self.watches.iter_mut().flatten().for_each(|watch| watch.notice(event));
    }
}

impl Session {
    pub fn machine(&self) -> &dyn Machine {
        &*self.machine
    }

    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// Gives the guest an input at the next instruction boundary, and records it.
    pub fn send(&mut self, input: Input) -> Result<()> {
        self.blueprint.check_input(&input)?;
        self.pending.push(if let Input::Console(text) = input { Input::Console(composed(&text)) } else { input });
        Ok(())
    }

    /// The inputs that would let go of every key and button that is down.
    pub fn releases(&self) -> Vec<Input> {
        self.held.releases()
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
        std::mem::take(&mut self.notes)
    }

    /// Runs for up to a frame.
    pub fn step(&mut self) -> Result<Event> {
        self.console.clear();
        self.audio.clear();
        loop {
            self.play()?;
            if self.options.frames.is_some_and(|limit| self.frames_run >= limit) {
                self.end.get_or_insert(End::Frames);
            }
            self.notice_failure();
            if let Some(end) = &self.end {
                return Ok(Event::Ended(end.clone()));
            }
            let stop = self.advance()?;
            self.collect()?;
            match stop {
                Stop::Time => {}
                Stop::Paused => self.check_conditions(Watch::uses_pc),
                Stop::WantsConsole => return Ok(Event::WantsConsole),
                Stop::Exit(status) => self.end = Some(End::GuestExit(status)),
                Stop::Stuck(reason) => self.end = Some(End::Stuck(reason)),
                Stop::Frame => {
                    self.frame_ended();
                    self.play()?;
                    return Ok(Event::Frame);
                }
            }
        }
    }

    /// A title that has given up fails the run, unless `--until` has held.
    fn notice_failure(&mut self) {
        let message = self.position.failure.message(self.frames_run, self.end.is_some());
        if let Some(message) = message.filter(|_| !matches!(self.end, Some(End::Until | End::Stuck(_)))) {
            self.end = Some(End::Stuck(format!("{} has stopped with `{message}`", self.blueprint.name())));
        }
    }

    /// Does what the input file has due.
    fn play(&mut self) -> Result<()> {
        loop {
            if self.position.takes_input {
                self.deliver()?;
            }
            let picture = self.position.watched.last_frame.then(|| self.machine.frame());
            if self.end.is_some() {
                return Ok(());
            }
            match self.player.cue(&*self.machine, picture) {
                None => return Ok(()),
                Some(Cue::Input(input)) => self.pending.push(input),
                Some(Cue::Load(path)) => self.load_state(&path)?,
                Some(Cue::Note(note)) => self.notes.push(note),
                Some(Cue::Stop) => self.end = Some(End::Input),
                Some(Cue::TimedOut(reason)) => self.end = Some(End::TimedOut(reason)),
            }
        }
    }

    fn deliver(&mut self) -> Result<()> {
        for input in self.pending.drain(..) {
            let cycle = self.machine.counters().cycles;
            // First, so that the recording of a crash holds its cause.
            if let Some(recorder) = &mut self.recorder {
                recorder.input(cycle, &input)?;
            }
            self.machine.input(&input).map_err(Error::new)?;
            self.held.follow(&input);
            if let Some(history) = &mut self.history {
                history.log(cycle, input);
            }
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<Stop> {
        let until = if self.pending.is_empty() { self.player.next_cycle() } else { self.machine.counters().cycles + 1 };
        let watches = [self.until.as_mut(), self.player.watch()];
        let watched = watches.iter().flatten().any(|watch| watch.uses_picture());
        let observed = watches.iter().flatten().any(|watch| watch.uses_pc());
        let is_last_frame = self.options.frames == Some(self.frames_run + 1);
        let video = self.options.render_all || watched || (is_last_frame && self.history.is_some());
        self.machine.set_output(Output { video, audio: self.options.render_all || self.wav.is_some() });

        let position = &mut self.position;
        let interest = Interest { every_instruction: 1, events: true, ..Interest::default() };
        let mut tripwire = Tripwire { watches, paused_at: &mut position.paused_at, interest };
        let stop = self.machine.run(until, observed.then_some(&mut tripwire));

        position.between_frames = stop == Stop::Frame;
        position.takes_input = self.machine.counters().cycles >= until;
        position.run.extend(true, position.between_frames);
        position.drawn.extend(video, position.between_frames);
        position.watched.extend(watched, position.between_frames);
        if position.takes_input {
            self.deliver()?;
        }
        Ok(stop)
    }

    /// Takes what the machine has put out.
    fn collect(&mut self) -> Result<()> {
        let text = self.machine.take_console();
        if !text.is_empty() {
            self.player.hear(&text);
            self.until.iter_mut().for_each(|watch| watch.hear(&text));
            if let Some(failure_text) = self.blueprint.failure_text() {
                self.position.failure.hear(&text, failure_text, self.frames_run);
            }
            self.console.push_str(&text);
        }
        let unsupported = self.machine.unsupported().entries();
        self.notes.extend(unsupported.iter().skip(self.unsupported_noted).map(ToString::to_string));
        self.unsupported_noted = unsupported.len();
        let heard = self.audio.len();
        self.machine.take_audio(&mut self.audio);
        self.wav.as_mut().map_or(Ok(()), |wav| wav.write(&self.audio[heard..]))
    }

    fn frame_ended(&mut self) {
        self.frames_run += 1;
        if let Some(history) = &mut self.history {
            history.frame_ended(&*self.machine);
        }
        if self.saves.as_mut().is_some_and(|saves| saves.is_due(&*self.machine)) {
            self.store_saves();
        }
        self.check_conditions(|_| true);
    }

    fn check_conditions(&mut self, is_due: fn(&Watch) -> bool) {
        let picture = self.position.watched.last_frame.then(|| self.machine.frame());
        if self.player.watch().is_some_and(|watch| is_due(watch)) {
            self.player.check(&*self.machine, picture);
        }
        if self.until.as_mut().is_some_and(|watch| is_due(watch) && watch.holds(&*self.machine, picture)) {
            self.end = Some(End::Until);
        }
    }

    /// Now, in the terms that bring a replay to the same place.
    fn moment(&self) -> Moment {
        let now = self.machine.counters();
        if self.position.between_frames { Moment::Frame(now.frames) } else { Moment::Cycle(now.cycles) }
    }
}
