//! Plays an input file's steps as their times come.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use undercroft_machine::{Counters, Frame, Input, Machine};

use super::{Moment, Script, Step, Time};
use crate::console::keep_end;
use crate::error::{About, Error, Result};
use crate::expression::{Expression, Scope, Watch};
use crate::session::Pacer;

/// How much console text a wait can look back over.
const BACKLOG_BYTES: usize = 1 << 16;

/// What the session is to do now.
pub(crate) enum Cue {
    Input(Input),
    Load(PathBuf),
    Note(String),
    Shot(String),
    Stop,
    TimedOut(String),
}

#[derive(Default)]
pub(crate) struct Player {
    script: Script,
    /// By step.
    conditions: BTreeMap<usize, Expression>,
    next: usize,
    /// The end of the wait in progress.
    deadline: Option<Moment>,
    watch: Option<Watch>,
    /// The end of what the console has shown.
    console: String,
    /// Which of all its bytes came since the last wait on it ended.
    backlog: Range<usize>,
    has_been_late: bool,
}

/// How far a [`Player`] has come.
#[derive(Clone, PartialEq)]
pub(crate) struct Bookmark {
    next: usize,
    deadline: Option<Moment>,
    is_watching: bool,
    backlog: Range<usize>,
}

impl Player {
    /// Checks the conditions, and with `check` the inputs, so that no mistake waits for its line to come up.
    pub fn new(script: Script, scope: Scope, check: impl Fn(&Input) -> Result<()>) -> Result<Self> {
        let mut conditions = BTreeMap::new();
        for (index, (line, step)) in script.steps.iter().enumerate() {
            let checked = match step {
                Step::Until { condition, .. } => {
                    Expression::parse(condition, scope).map(|condition| drop(conditions.insert(index, condition)))
                }
                Step::Input(input) => check(input),
                Step::At(Time::Instruction { cpu, .. }) if *cpu >= scope.machine.cpus().len() => {
                    Err(Error::new(format_args!("there is no CPU {cpu}")))
                }
                _ => Ok(()),
            };
            if checked.is_err() {
                checked.about(script.place(*line))?;
            }
        }
        Ok(Self { script, conditions, ..Self::default() })
    }

    /// For a run that starts from a state: if some `at` lies behind it, goes on from the first that lies ahead.
    pub fn skip_past(&mut self, machine: &dyn Machine) -> Option<String> {
        let (now, rate) = (machine.counters(), machine.cycles_per_second());
        let steps = &self.script.steps;
        let mut times = steps.iter().enumerate().filter_map(|(index, (_, step))| match step {
            Step::At(time) => Some((index, time.after(Counters::default(), rate))),
            _ => None,
        });
        // Input for a frame comes just after that frame ends, and input for a cycle came before the state was saved.
        let is_past =
            |moment: Moment| Pacer::default().has_reached(machine, moment) && moment != Moment::Frame(now.frames);
        times.next().filter(|&(_, first)| is_past(first))?;
        self.next = times.find(|&(_, moment)| !is_past(moment)).map_or(steps.len(), |(index, _)| index);
        let place = self.script.place(steps[self.next - 1].0);
        let note = format!("{place}: skipped up to here, since `at` counts from power-on and the state is at frame");
        self.script.origin.is_none().then(|| format!("{note} {}", now.frames))
    }

    /// The file and line that it has reached, unless it is done.
    pub fn place(&self) -> Option<String> {
        self.script.steps.get(self.next).map(|(line, _)| self.script.place(*line))
    }

    pub fn is_done(&self) -> bool {
        self.next == self.script.steps.len()
    }

    /// Whether time alone will make it do something more.
    pub fn is_on_the_clock(&self) -> bool {
        !self.is_done() && self.watch.as_ref().is_none_or(|watch| watch.uses_clock() || self.deadline.is_some())
    }

    /// The end of the wait in progress.
    pub fn deadline(&self) -> Option<Moment> {
        self.deadline
    }

    pub fn bookmark(&self) -> Bookmark {
        let backlog = if self.is_done() { 0..0 } else { self.backlog.clone() };
        Bookmark { next: self.next, deadline: self.deadline, is_watching: self.watch.is_some(), backlog }
    }

    pub fn return_to(&mut self, bookmark: &Bookmark) {
        let unheard = self.backlog.end.saturating_sub(bookmark.backlog.end);
        self.console.truncate(self.console.floor_char_boundary(self.console.len().saturating_sub(unheard)));
        (self.next, self.deadline, self.backlog) = (bookmark.next, bookmark.deadline, bookmark.backlog.clone());
        self.watch = bookmark.is_watching.then(|| self.new_watch());
    }

    fn new_watch(&self) -> Watch {
        let mut watch = Watch::new(self.conditions[&self.next].clone());
        let start = self.console.floor_char_boundary(self.console.len().saturating_sub(self.backlog.len()));
        watch.hear(&self.console[start..]);
        watch
    }

    pub fn watch(&mut self) -> Option<&mut Watch> {
        self.watch.as_mut()
    }

    pub fn take_watch(&mut self) -> Option<Watch> {
        self.watch.take()
    }

    pub fn hear(&mut self, console: &str) {
        self.console.push_str(console);
        self.backlog.end += console.len();
        if self.console.len() > 2 * BACKLOG_BYTES {
            keep_end(&mut self.console, BACKLOG_BYTES);
        }
        if let Some(watch) = &mut self.watch {
            watch.hear(console);
        }
    }

    /// Ends the wait in progress if its condition holds.
    pub fn check(&mut self, machine: &dyn Machine, picture: Option<&Frame>) {
        if let Some(watch) = self.watch.take_if(|watch| watch.holds(machine, picture)) {
            if watch.uses_console() {
                self.backlog.start = self.backlog.end;
            }
            (self.deadline, self.next) = (None, self.next + 1);
        }
    }

    /// The next thing that is due, if any.
    pub fn cue(&mut self, machine: &dyn Machine, pacer: &Pacer, picture: Option<&Frame>) -> Option<Cue> {
        let (now, rate) = (machine.counters(), machine.cycles_per_second());
        loop {
            if self.deadline.is_some() || self.watch.is_some() {
                self.deadline.take_if(|deadline| pacer.has_reached(machine, *deadline))?;
                if let Some(watch) = &self.watch {
                    return Some(Cue::TimedOut(format!("{}: {}", self.place()?, watch.describe(machine, picture))));
                }
                self.next += 1;
            }
            let cue = match &self.script.steps.get(self.next)?.1 {
                Step::At(time) => {
                    let moment = time.after(Counters::default(), rate);
                    self.deadline = Some(moment);
                    if is_long_past(moment, now) && !std::mem::replace(&mut self.has_been_late, true) {
                        let (place, frame) = (self.place()?, now.frames);
                        return Some(Cue::Note(format!("{place}: late, since the lines above run to frame {frame}")));
                    }
                    continue;
                }
                Step::Wait(time) => {
                    self.deadline = Some(time.after(now, rate));
                    continue;
                }
                Step::Until { timeout, .. } => {
                    self.deadline = timeout.map(|timeout| timeout.after(now, rate));
                    self.watch = Some(self.new_watch());
                    self.check(machine, None);
                    continue;
                }
                Step::Input(input) => Cue::Input(input.clone()),
                Step::Load(path) => Cue::Load(path.clone()),
                Step::Shot(label) => Cue::Shot(label.clone()),
                Step::Stop => Cue::Stop,
            };
            self.next += 1;
            return Some(cue);
        }
    }
}

/// By a frame or more.
fn is_long_past(moment: Moment, now: Counters) -> bool {
    match moment {
        Moment::Instruction { .. } => false,
        Moment::Frame(frame) => frame < now.frames,
        Moment::Cycle(cycle) => now.cycles.saturating_sub(cycle) > now.cycles / now.frames.max(1),
    }
}
