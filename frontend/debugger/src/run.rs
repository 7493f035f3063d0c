//! Moving through a run, forwards and backwards.

use std::fmt::{self, Display};
use std::sync::atomic::Ordering;

use serde::Serialize;
use undercroft::{End, Event, Moment, Progress, Result, refuse};
use undercroft_machine::{Architecture, Observer, Observers};
use undercroft_symbols::{Flow, LONGEST_INSTRUCTION, advance, linear, shape};

use crate::breakpoint::{Hit, Rule, Trigger};
use crate::look::Position;
use crate::sentry::{Seen, Sentry, Suspect};
use crate::{Debugger, Message};

/// A step gives up on a CPU that runs nothing for this long, since it may be switched off.
const MOST_IDLE_FRAMES: u64 = 60;
/// So that [`Debugger::advance`] returns soon, however often breakpoints log.
const MOST_PAUSES: usize = 1024;

/// Breakpoints stop any of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Motion {
    Continue,
    /// Until that many more frames have ended.
    Frames(u64),
    /// That many instructions of the selected CPU.
    Step(u64),
    /// One instruction, with all that it calls or repeats.
    Over,
    /// Until the present routine returns.
    Out,
    /// Until any CPU comes to an address.
    To(String),
    /// Until a condition holds at the end of a frame.
    Until(String),
}

#[derive(Clone, Debug, Serialize)]
pub struct Stop {
    #[serde(flatten)]
    pub reason: Reason,
    pub hits: Vec<Hit>,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Reason {
    Done,
    Breakpoint,
    Interrupted,
    /// The CPU that was to step is halted or switched off.
    Idle,
    StartOfHistory,
    /// The run can go no further, but its past is still there.
    Ended {
        #[serde(skip)]
        end: End,
        why: String,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    goal: Option<Moment>,
    /// The CPU and instruction that a step leaves, where no breakpoint stops it.
    start: Option<(usize, u64)>,
    /// A frame, and the stepping CPU's count then.
    last_progress: (u64, u64),
    /// The stack pointer in a handler that is being left.
    handler_stack: Option<i64>,
    needs_pictures: bool,
    line: u32,
}

impl Debugger {
    /// [`begin`](Self::begin), then [`advance`](Self::advance) until it stops.
    pub fn run(&mut self, motion: Motion) -> Result<Stop> {
        self.begin(motion)?;
        loop {
            if let Some(stop) = self.advance()? {
                return Ok(stop);
            }
        }
    }

    /// Says how the run is to go on. Nothing runs yet.
    pub fn begin(&mut self, motion: Motion) -> Result<()> {
        let (view, frames, cpu) = (self.view(), self.machine().counters().frames, self.cpu);
        let step = |count: u64| Some(Moment::Instruction { cpu, count: view.instructions.saturating_add(count) });
        let start = matches!(motion, Motion::Step(_) | Motion::Over | Motion::Out).then_some((cpu, view.instructions));
        let mut handler_stack = None;
        let (goal, errand) = match motion {
            Motion::Continue => (None, None),
            Motion::Frames(count) => (Some(Moment::Frame(frames.saturating_add(count))), None),
            Motion::Step(count) => (step(count), None),
            Motion::Over => self.way_over(view.pc, true).map_or((step(1), None), |rule| (None, Some(rule))),
            Motion::Out => {
                let calls = self.call_stack()?;
                let Some(call) = calls.first() else { refuse!("nothing has called this code, as far as can be told") };
                let rule = self.way_over(call.site, false).filter(|_| !call.is_interrupt);
                handler_stack = rule.is_none().then(|| self.evaluate("sp")).transpose()?;
                (handler_stack.and(step(0)), rule)
            }
            Motion::To(address) => (None, Some(Rule::new(Trigger::Code(address)))),
            Motion::Until(condition) => {
                let parsed = self.parse(&condition)?;
                if parsed.uses_pc() {
                    refuse!("this is checked only as frames end; for a place in the code, use `until` or `break`");
                }
                let holds_now = self.value_of(&parsed)?.is_some_and(|value| value != 0);
                let rule = Rule { condition: Some(condition), ..Rule::new(Trigger::Frame(None)) };
                if holds_now { (Some(Moment::Frame(frames)), None) } else { (None, Some(rule)) }
            }
        };
        let errand = errand.map(|rule| self.arm(Sentry::ERRAND, rule)).transpose()?;
        self.abandon_plan();
        if let Some(mut errand) = errand {
            errand.only_cpu = start.map(|_| cpu);
            self.sentry.add(errand, self.session.machine());
        }
        let conditions = self.sentry.armed.iter().flat_map(|armed| armed.conditions.iter().flatten().flatten());
        self.plan = Some(Plan {
            goal,
            start,
            handler_stack,
            last_progress: (frames, view.instructions),
            needs_pictures: conditions.into_iter().any(|condition| condition.uses_picture()),
            line: self.machine().beam().line,
        });
        self.sentry.follow(self.session.machine());
        Ok(())
    }

    /// A breakpoint after the instruction at `site`, if that calls, or repeats and `is_next`.
    fn way_over(&self, site: u32, is_next: bool) -> Option<Rule> {
        let (view, line) = (self.view(), self.disassemble(site, 1).pop()?);
        let shape = line.instruction.shape;
        let repeats = is_next && line.instruction.text.starts_with("rep");
        if !repeats && !matches!(shape.flow, Flow::Call | Flow::Trap) {
            return None;
        }
        let length = u32::from(shape.length) * if shape.has_delay_slot { 2 } else { 1 };
        let after = linear(view.architecture, advance(view.architecture, site, length));
        // A recursive call comes to the same place with a deeper stack.
        let depth = format!("sp >= {}", self.evaluate("sp").ok()?);
        let condition = match view.architecture {
            Architecture::I8086 | Architecture::I80286 => format!("{depth} or ss != {}", self.evaluate("ss").ok()?),
            _ => depth,
        };
        let condition = (shape.flow == Flow::Call).then_some(condition);
        Some(Rule { condition, ..Rule::new(Trigger::Code(after.to_string())) })
    }

    /// Nothing tells where an interrupt will return to, so its handler is stepped through.
    fn step_through_handler(&self, plan: &mut Plan) -> Result<()> {
        let view = self.view();
        let mut bytes = [0; LONGEST_INSTRUCTION];
        self.machine().peek(view.space, view.code_address, &mut bytes);
        let next = shape(view.architecture, view.pc, &bytes);
        if next.flow == Flow::ExceptionReturn && Some(self.evaluate("sp")?) >= plan.handler_stack {
            plan.handler_stack = None;
        }
        let count = view.instructions + 1 + u64::from(next.has_delay_slot);
        plan.goal = Some(Moment::Instruction { cpu: self.cpu, count });
        Ok(())
    }

    fn abandon_plan(&mut self) {
        self.plan = None;
        if self.sentry.find(Sentry::ERRAND).is_some() {
            self.sentry.remove(Sentry::ERRAND);
        }
    }

    /// Runs for up to a frame. After a stop at a breakpoint, calling it again carries the same motion on.
    pub fn advance(&mut self) -> Result<Option<Stop>> {
        let Some(mut plan) = self.plan else { refuse!("nothing is running") };
        let was_rendering = plan.needs_pictures.then(|| self.session.draw_frames(true));
        let outcome = self.pursue(&mut plan);
        if let Some(was_rendering) = was_rendering {
            self.session.draw_frames(was_rendering);
        }
        self.plan = Some(plan);
        let Some((reason, hits)) = outcome? else { return Ok(None) };
        if let Reason::Ended { end, .. } = &reason {
            self.end = Some(end.clone());
        }
        if reason != Reason::Breakpoint {
            self.abandon_plan();
        }
        Ok(Some(self.stop(reason, hits)))
    }

    fn stop(&self, reason: Reason, hits: Vec<Hit>) -> Stop {
        Stop { reason, hits, position: self.position() }
    }

    fn pursue(&mut self, plan: &mut Plan) -> Result<Option<(Reason, Vec<Hit>)>> {
        let plain = |reason| Ok(Some((reason, Vec::new())));
        for _ in 0..MOST_PAUSES {
            let frames = self.machine().counters().frames;
            if matches!(plan.goal, Some(Moment::Frame(goal)) if frames >= goal) {
                return plain(Reason::Done);
            } else if self.interrupt.swap(false, Ordering::Relaxed) {
                return plain(Reason::Interrupted);
            }
            while let Some((_, input)) = self.inputs.pop_front_if(|(due, _)| *due <= frames) {
                self.session.send(input)?;
            }
            let step = plan.goal.filter(|goal| matches!(goal, Moment::Instruction { .. }));
            let progress = self.step_session(step.or_else(|| self.next_line()))?;
            let has_frame_ended = progress == Progress::Event(Event::Frame);
            let suspects = self.gather_suspects(plan, has_frame_ended);
            let is_start = |suspect: &Suspect| {
                matches!(suspect.seen, Seen::Code(_)) && plan.start == Some((suspect.cpu, suspect.count))
            };
            let verdict = self.judge(suspects, is_start);
            if verdict.is_errand_done {
                // Should a breakpoint's action carry the run on, it is then at its goal.
                plan.goal = Some(Moment::Frame(0));
            }
            match progress {
                _ if !verdict.hits.is_empty() => return Ok(Some((Reason::Breakpoint, verdict.hits))),
                _ if verdict.is_errand_done => return plain(Reason::Done),
                Progress::Arrived if plan.handler_stack.is_some() => self.step_through_handler(plan)?,
                Progress::Arrived if step.is_some() => return plain(Reason::Done),
                Progress::Event(Event::Ended(end)) => return plain(Reason::Ended { why: describe(&end), end }),
                _ if has_frame_ended && step.is_some() && self.is_stuck(plan) => return plain(Reason::Idle),
                _ if has_frame_ended => break,
                _ => {}
            }
        }
        Ok(None)
    }

    fn is_stuck(&self, plan: &mut Plan) -> bool {
        let (frame, count) = (self.machine().counters().frames, self.view().instructions);
        if count != plan.last_progress.1 {
            plan.last_progress = (frame, count);
        }
        frame - plan.last_progress.0 >= MOST_IDLE_FRAMES
    }

    fn next_line(&self) -> Option<Moment> {
        let follows_beam = self.sentry.armed.iter().any(|armed| matches!(armed.trigger(), Some(Trigger::Line(_))));
        follows_beam.then(|| Moment::Cycle(self.machine().beam().next_line.max(self.machine().counters().cycles + 1)))
    }

    fn step_session(&mut self, goal: Option<Moment>) -> Result<Progress> {
        let sentry = (!self.sentry.is_idle()).then_some(&mut self.sentry as &mut dyn Observer);
        let progress = if self.profiler.is_none() && self.coverage.is_none() {
            self.session.step_with(sentry, goal)?
        } else {
            // The sentry is last, as the others would not hear of an instruction at which it pauses.
            let profiler = self.profiler.as_mut().map(|profiler| profiler as &mut dyn Observer);
            let coverage = self.coverage.as_mut().map(|coverage| coverage as &mut dyn Observer);
            self.session
                .step_with(Observers::new([profiler, coverage, sentry].into_iter().flatten()).simplified(), goal)?
        };
        if !self.session.console().is_empty() {
            self.messages.push(Message::Console(self.session.console().to_owned()));
        }
        Ok(progress)
    }

    /// The sentry's, and those of frames and lines.
    fn gather_suspects(&mut self, plan: &mut Plan, has_frame_ended: bool) -> Vec<Suspect> {
        let machine = self.session.machine();
        let mut suspects = std::mem::take(&mut self.sentry.suspects);
        self.sentry.follow(machine);
        let line = self.next_line().map(|_| machine.beam().line);
        let new_line = line.filter(|&line| line != std::mem::replace(&mut plan.line, line));
        suspects.extend(self.sentry.armed.iter().filter_map(|armed| {
            let seen = match *armed.trigger()? {
                Trigger::Frame(frame) if has_frame_ended && frame.is_none_or(|at| at == machine.counters().frames) => {
                    Seen::Frame
                }
                Trigger::Line(line) if new_line == Some(line) => Seen::Line(line),
                _ => return None,
            };
            Some(Suspect { id: armed.breakpoint.id, cpu: self.cpu, count: 0, seen, is_judged: false })
        }));
        suspects
    }

    /// Goes back that many instructions of the selected CPU.
    pub fn reverse_step(&mut self, count: u64) -> Result<Stop> {
        let has_room = self.past.reverse_step(&mut self.session, self.cpu, count)?;
        self.have_jumped();
        Ok(self.stop(if has_room { Reason::Done } else { Reason::StartOfHistory }, Vec::new()))
    }

    /// Goes back to the last hit of a breakpoint that does not log. For an access, that is before the instruction that
    /// made it. Counts and actions play no part, nor do frames and lines.
    pub fn reverse_continue(&mut self) -> Result<Stop> {
        self.abandon_plan();
        loop {
            self.sentry.begin_search();
            let has_found = self.past.reverse_continue(&mut self.session, &mut self.sentry);
            let cpu = self.session.paused_cpu().unwrap_or(0);
            let suspects = self.sentry.end_search(cpu, self.session.machine().cpus()[cpu].instructions);
            self.have_jumped();
            if self.interrupt.swap(false, Ordering::Relaxed) {
                return Ok(self.stop(Reason::Interrupted, Vec::new()));
            } else if !has_found? {
                return Ok(self.stop(Reason::StartOfHistory, Vec::new()));
            }
            // Only now can a drive's read turn out to be of another file.
            let hits: Vec<_> = suspects.iter().filter_map(|suspect| self.confirm(suspect)).collect();
            if !hits.is_empty() {
                self.cpu = cpu;
                return Ok(self.stop(Reason::Breakpoint, hits));
            }
        }
    }

    /// Jumps to a moment in the history, past any breakpoint.
    pub fn go_to(&mut self, moment: Moment) -> Result<Stop> {
        self.session.go_to(moment)?;
        if let Moment::Instruction { cpu, .. } = moment {
            self.cpu = cpu;
        }
        self.have_jumped();
        Ok(self.stop(Reason::Done, Vec::new()))
    }

    /// Input that still waited would cut the history short as soon as the run went on.
    pub(crate) fn have_jumped(&mut self) {
        self.end = None;
        self.abandon_plan();
        if !std::mem::take(&mut self.inputs).is_empty() {
            self.messages.push(Message::Note("input that had not reached the guest yet is dropped".into()));
        }
        self.sentry.follow(self.session.machine());
    }
}

fn describe(end: &End) -> String {
    match end {
        End::Frames => "the frames that --frames allows have run".into(),
        End::Until => "the condition of --until holds".into(),
        End::Input => "the input file says `stop`".into(),
        End::GuestExit(status) => format!("the guest has exited with status {status}"),
        End::Stuck(reason) => format!("the guest cannot go on: {reason}"),
        End::TimedOut(reason) => reason.clone(),
        End::Starved | End::Quit => "it was stopped".into(),
    }
}

impl Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_HITS_SHOWN: usize = 4;
        self.hits.iter().take(MOST_HITS_SHOWN).try_for_each(|hit| writeln!(out, "{hit}"))?;
        if self.hits.len() > MOST_HITS_SHOWN {
            writeln!(out, "and {} more", self.hits.len() - MOST_HITS_SHOWN)?;
        }
        match &self.reason {
            Reason::Done | Reason::Breakpoint => {}
            Reason::Interrupted => writeln!(out, "interrupted")?,
            Reason::Idle => writeln!(out, "{} has run nothing for {MOST_IDLE_FRAMES} frames", self.position.cpu)?,
            Reason::StartOfHistory => writeln!(out, "this is the start of the history")?,
            Reason::Ended { why, .. } => writeln!(out, "the run has ended: {why}")?,
        }
        self.position.fmt(out)
    }
}
