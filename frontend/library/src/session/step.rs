//! Running on: the input file, the conditions and the caller's observer.
//!
//! A machine can return more than once in one cycle, for different reasons. So that a cycle's number is enough to
//! repeat an input, input is delivered only where the machine has returned for the cycle that it was asked to reach.
//! Input that turns up anywhere else waits for the next instruction boundary. The caller's pauses count for nothing in
//! this, so they move no input.

use std::time::{Duration, Instant};

use undercroft_machine::{Core, Input, Interest, Observer, Output, Stop};

use super::pacer::Halt;
use super::{End, Event, Moment, Progress, Session, Time};
use crate::expression::Watch;
use crate::script::Cue;
use crate::session::FRAMES_TO_A_PICTURE;
use crate::{Error, Result};

/// Pauses the machine before any instruction at which a condition may hold.
struct Tripwire<'a> {
    watches: [Option<&'a mut Watch>; 2],
    interest: Interest,
}

impl Observer for Tripwire<'_> {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let pc = core.pc();
        !self.watches.iter().flatten().any(|watch| watch.may_hold_at(pc))
    }

    fn event(&mut self, event: &undercroft_machine::Event) {
        self.watches.iter_mut().flatten().for_each(|watch| watch.notice(event));
    }
}

impl Session {
    /// Runs to the end, for a caller that wants no console text or sound.
    pub fn run(&mut self) -> Result<End> {
        loop {
            if let Event::Ended(end) = self.step()? {
                return Ok(end);
            }
        }
    }

    /// Runs for up to a frame.
    pub fn step(&mut self) -> Result<Event> {
        loop {
            if let Progress::Event(event) = self.step_with(None, None)? {
                return Ok(event);
            }
        }
    }

    /// Runs for up to a frame, under an observer and no further than a goal. The observer hears of each instruction
    /// once, so it does not pause again where it stands.
    pub fn step_with(&mut self, mut observer: Option<&mut dyn Observer>, goal: Option<Moment>) -> Result<Progress> {
        self.console.clear();
        self.audio.clear();
        if let Some(event) = self.deferred.take() {
            return Ok(Progress::Event(event));
        }
        loop {
            if let Some(end) = self.attend()? {
                return Ok(Progress::Event(Event::Ended(end)));
            }
            if goal.is_some_and(|goal| self.position.pacer.has_reached(&*self.machine, goal)) {
                return Ok(Progress::Arrived);
            }
            let (event, is_paused) = self.advance(observer.as_deref_mut(), goal)?;
            if is_paused {
                self.deferred = event;
                return Ok(Progress::Paused);
            } else if let Some(event) = event {
                return Ok(Progress::Event(event));
            }
        }
    }

    /// Changes memory or a register at once. Like any input, that is recorded, and ends the history here.
    pub fn edit(&mut self, input: Input) -> Result<()> {
        self.blueprint.check_input(&*self.machine, &input)?;
        while !self.position.pacer.is_exact() {
            let halt = self.position.pacer.make_exact(&mut *self.machine);
            self.position.cover(true, true);
            self.rejoin_present();
            self.deferred = self.conclude(&halt, Duration::ZERO)?.or(self.deferred.take());
        }
        self.machine.input(&input).map_err(Error::new)?;
        self.forget_future()?;
        self.log(self.here(), input)?;
        self.mark();
        Ok(())
    }

    /// Does what is due before running on, and says whether the run has ended.
    fn attend(&mut self) -> Result<Option<End>> {
        if self.is_in_past() {
            return Ok(None);
        }
        self.play()?;
        if self.options.frames.is_some_and(|limit| self.frames_run >= limit) {
            self.end.get_or_insert(End::Frames);
        }
        self.notice_failure();
        Ok(self.end.clone())
    }

    /// A title that has given up fails the run, unless `--until` has held.
    fn notice_failure(&mut self) {
        let message = self.failure.message(self.frames_run, self.end.is_some());
        if let Some(message) = message.filter(|_| !matches!(self.end, Some(End::Until | End::Stuck(_)))) {
            self.end = Some(End::Stuck(format!("{} has stopped with `{message}`", self.blueprint.name())));
        }
    }

    /// Does what the input file has due.
    fn play(&mut self) -> Result<()> {
        while !self.position.is_callers_pause {
            if self.position.takes_input {
                self.deliver()?;
            }
            if self.end.is_some() {
                break;
            }
            let picture = self.position.watched.last_frame.then(|| self.machine.frame());
            match self.player.cue(&*self.machine, &self.position.pacer, picture) {
                None => break,
                Some(Cue::Input(input @ (Input::Poke { .. } | Input::SetRegister { .. }))) => self.edit(input)?,
                Some(Cue::Input(input)) => self.cued.push(input),
                Some(Cue::Load(path)) => self.load_state(&path)?,
                Some(Cue::Shot(label)) => self.shots.push(label),
                Some(Cue::Note(note)) => self.notes.push(note),
                Some(Cue::Stop) => self.end = Some(End::Input),
                Some(Cue::TimedOut(reason)) => self.end = Some(End::TimedOut(reason)),
            }
        }
        self.mark();
        Ok(())
    }

    fn deliver(&mut self) -> Result<()> {
        self.due = None;
        for input in [std::mem::take(&mut self.cued), std::mem::take(&mut self.pending)].concat() {
            // First, so that the recording of a crash holds its cause.
            self.log(Moment::Cycle(self.machine.counters().cycles), input.clone())?;
            self.machine.input(&input).map_err(Error::new)?;
        }
        Ok(())
    }

    fn log(&mut self, moment: Moment, input: Input) -> Result<()> {
        self.held.follow(&input);
        let recorded = self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.input(moment, &input));
        if let Some(timeline) = &mut self.timeline {
            timeline.log(moment, input);
        }
        recorded
    }

    /// Where the next input is delivered, or else where the input file goes on.
    fn next_stop(&self) -> Option<Moment> {
        self.due.map(Moment::Cycle).or(self.player.deadline())
    }

    /// Runs the machine once. Gives what the caller is to hear of, and whether its observer has paused.
    fn advance(
        &mut self,
        observer: Option<&mut (dyn Observer + '_)>,
        goal: Option<Moment>,
    ) -> Result<(Option<Event>, bool)> {
        let began = Instant::now();
        let halt = if self.is_in_past() { self.retrace(observer, goal)? } else { self.run_live(observer, goal)? };
        self.rejoin_present();
        Ok((self.conclude(&halt, began.elapsed())?, halt.asked[0]))
    }

    fn run_live(&mut self, observer: Option<&mut (dyn Observer + '_)>, goal: Option<Moment>) -> Result<Halt> {
        if !self.cued.is_empty() || !self.pending.is_empty() {
            self.due.get_or_insert(self.machine.counters().cycles + 1);
        }
        let goals = [
            self.next_stop(),
            self.player.deadline().filter(|deadline| matches!(deadline, Moment::Instruction { .. })),
            goal,
        ];
        let watches = [self.until.as_mut(), self.player.watch()];
        let watched = watches.iter().flatten().any(|watch| watch.uses_picture());
        let observed = watches.iter().flatten().any(|watch| watch.uses_pc());
        let is_in_last_picture = self.options.frames.is_some_and(|last| self.frames_run + FRAMES_TO_A_PICTURE >= last);
        let draws_all = self.options.render_all || self.draws_frames;
        let video = draws_all || watched || (is_in_last_picture && self.timeline.is_some());
        self.machine.set_output(Output { video, audio: self.options.render_all || self.wav.is_some() });

        let interest = || Interest { every_instruction: 1, events: true, ..Interest::default() };
        let mut tripwire = observed.then(|| Tripwire { watches, interest: interest() });
        let audience = (observer, tripwire.as_mut().map(|tripwire| tripwire as &mut dyn Observer));
        let halt = self.position.pacer.run(&mut *self.machine, &goals, audience);
        self.position.cover(video, watched);
        self.collect()?;
        Ok(halt)
    }

    /// Deals with the machine's return.
    fn conclude(&mut self, halt: &Halt, work: Duration) -> Result<Option<Event>> {
        let event = match halt.stop {
            Stop::Frame => Some(Event::Frame),
            Stop::WantsConsole if !self.is_in_past() => Some(Event::WantsConsole),
            _ => None,
        };
        if self.is_in_past() {
            return Ok(event);
        }
        let is_new =
            self.timeline.as_ref().is_none_or(|timeline| Time::of(&*self.machine).frames > timeline.end().frames);
        let has_reached = |moment| self.position.pacer.has_reached(&*self.machine, moment);
        let takes_input = self.next_stop().is_some_and(|stop| matches!(stop, Moment::Cycle(_)) && has_reached(stop));
        let is_ours = halt.asked[1] || self.player.deadline().is_some_and(has_reached);
        (self.position.takes_input, self.position.is_callers_pause) =
            (takes_input, halt.stop == Stop::Paused && !is_ours);
        if takes_input {
            self.deliver()?;
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.extend(&mut *self.machine, work);
        }
        match &halt.stop {
            Stop::Paused if halt.asked[1] => self.check_conditions(Watch::uses_pc),
            Stop::Exit(status) => self.end = Some(End::GuestExit(*status)),
            Stop::Stuck(reason) => self.end = Some(End::Stuck(reason.clone())),
            Stop::Frame if is_new => self.frame_ended(),
            _ => {}
        }
        if halt.stop == Stop::Frame || halt.asked[0] {
            self.play()?;
        }
        Ok(event)
    }

    /// Takes what the machine has put out.
    fn collect(&mut self) -> Result<()> {
        let text = self.machine.take_console();
        if !text.is_empty() {
            self.player.hear(&text);
            self.until.iter_mut().for_each(|watch| watch.hear(&text));
            if let Some(failure_text) = self.blueprint.failure_text() {
                self.failure.hear(&text, failure_text, self.frames_run);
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
        if self.saves.as_mut().is_some_and(|saves| saves.is_due(&*self.machine)) {
            self.store_saves();
        }
        self.check_conditions(|_| true);
    }

    pub(super) fn check_conditions(&mut self, is_due: fn(&Watch) -> bool) {
        let picture = self.position.watched.last_frame.then(|| self.machine.frame());
        if self.player.watch().is_some_and(|watch| is_due(watch)) {
            self.player.check(&*self.machine, picture);
        }
        if self.until.as_mut().is_some_and(|watch| is_due(watch) && watch.holds(&*self.machine, picture)) {
            self.end = Some(End::Until);
        }
    }
}
