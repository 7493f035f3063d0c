//! Questions about the past, and about what would happen. Each is answered by running a spare machine, so the session's
//! own is left as it is, unless the question is to go somewhere. `docs/time-travel.md` has the methods and their limits.
//!
//! Addresses are canonical, and a `pc` is as an [`Observer`] is given it.

mod call;
mod coverage;
mod origin;
mod profile;
mod reverse;
mod stack;
mod what_if;
mod writer;

use std::sync::atomic::{AtomicBool, Ordering};

use undercroft::{Error, Leg, Machine, Moment, Replay, Result, Session, Timeline};
use undercroft_machine::{Core, Observer, PixelSource};
use undercroft_symbols::Location;

pub use call::{Argument, Change, Invocation, Outcome, Target, Vectors};
pub use coverage::{Coverage, Touch};
pub use origin::{How, Link, Origin};
pub use profile::{Profiler, Routine};
pub use reverse::Breaker;
pub use stack::Call;
pub use what_if::{Branch, Difference, Reached};
pub use writer::{Write, Writer, Written};

/// What a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Byte(u32),
    /// Of the frame that ended last.
    Pixel {
        x: u32,
        y: u32,
    },
}

/// Asks questions of one session, which must [keep its history](Session::keep_history) for those about the past.
pub struct Past {
    /// Kept for its translated code.
    spare: Option<Box<dyn Machine>>,
    cancel: &'static AtomicBool,
}

impl Default for Past {
    fn default() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self::new(&NEVER)
    }
}

impl Past {
    /// A question fails once `cancel` is set.
    pub fn new(cancel: &'static AtomicBool) -> Self {
        Self { spare: None, cancel }
    }

    fn spare(&mut self, session: &Session) -> Result<&mut dyn Machine> {
        let spare = self.spare.take().map_or_else(|| session.blueprint().spare(), Ok)?;
        Ok(&mut **self.spare.insert(spare))
    }

    fn study<'a>(&'a mut self, session: &'a Session) -> Result<Study<'a>> {
        Ok(Study { timeline: session.history()?, cancel: self.cancel, spare: self.spare(session)?, session })
    }

    /// The bytes that a question is about, and the moment at which it is asked.
    fn bytes_of(&mut self, session: &Session, subject: Subject) -> Result<(Vec<PixelSource>, Bound)> {
        let (x, y) = match subject {
            Subject::Byte(address) => return Ok((vec![PixelSource::new("byte", address, 1)], Bound::now(session))),
            Subject::Pixel { x, y } => (x, y),
        };
        let Study { timeline, spare, .. } = self.study(session)?;
        let frames = session.machine().counters().frames;
        if frames == timeline.start().frames {
            return Err(Error::new("no frame has ended yet, so there are no pixels"));
        }
        let frame = timeline.draw(spare, frames)?;
        let sources = spare.pixel_sources(x, y);
        if sources.is_empty() {
            let (width, height) = (frame.width, frame.height);
            return Err(Error::new(match (x as usize) < width && (y as usize) < height {
                true => format!("pixel {x},{y} is blank or the backdrop, and comes from no memory"),
                false => format!("pixel {x},{y} is outside the frame, which is {width} by {height}"),
            }));
        }
        Ok((sources, Bound { moment: Moment::Frame(frames), cycles: spare.counters().cycles }))
    }
}

/// The end of the part of the past that a question is about.
#[derive(Clone, Copy)]
struct Bound {
    moment: Moment,
    cycles: u64,
}

impl Bound {
    fn now(session: &Session) -> Self {
        Self { moment: session.here(), cycles: session.machine().counters().cycles }
    }

    fn cycle(cycles: u64) -> Self {
        Self { moment: Moment::Cycle(cycles), cycles }
    }
}

/// What a question about the past needs.
struct Study<'a> {
    session: &'a Session,
    timeline: &'a Timeline,
    spare: &'a mut dyn Machine,
    cancel: &'static AtomicBool,
}

impl Study<'_> {
    /// The stretches of the timeline before a moment, latest first, each with where it ends.
    fn stretches_before(&self, end: Moment) -> Vec<(usize, Moment)> {
        let last = self.timeline.stretch_of(end);
        let earlier = (0..last).rev().map(|stretch| (stretch, self.timeline.stretch_start(stretch + 1)));
        [(last, end)].into_iter().chain(earlier).collect()
    }

    fn replay(&mut self, stretch: usize) -> Result<Rerun<'_>> {
        Ok(Rerun { replay: self.timeline.replay(stretch, self.spare)?, cancel: self.cancel })
    }

    /// A replay that has come to some cycles before a bound, or stands at the history's start.
    fn replay_before(&mut self, end: Bound, cycles: u64) -> Result<(Rerun<'_>, Bound)> {
        let start = Bound::cycle(end.cycles.saturating_sub(cycles).max(self.timeline.start().cycles));
        let mut rerun = self.replay(self.timeline.stretch_of(start.moment))?;
        while rerun.advance(start.moment, None)? != Leg::Arrived {}
        rerun.replay.take_inputs();
        Ok((rerun, start))
    }

    /// The code at a CPU's `pc`, as the spare machine has it.
    fn locate(&self, cpu: usize, pc: u32) -> Location {
        let view = &self.spare.cpus()[cpu];
        let address = undercroft_symbols::linear(view.architecture, pc);
        self.session.blueprint().symbols().locate(self.spare, view.space, address)
    }
}

/// A replay that the user can interrupt.
struct Rerun<'a> {
    replay: Replay<'a>,
    cancel: &'static AtomicBool,
}

impl Rerun<'_> {
    fn advance(&mut self, goal: Moment, observer: Option<&mut dyn Observer>) -> Result<Leg> {
        go_on(self.cancel)?;
        self.replay.advance(goal, observer)
    }
}

fn go_on(cancel: &AtomicBool) -> Result<()> {
    if cancel.load(Ordering::Relaxed) { Err(Error::new("interrupted")) } else { Ok(()) }
}

fn check_cpu(machine: &dyn Machine, cpu: usize) -> Result<()> {
    if cpu < machine.cpus().len() { Ok(()) } else { Err(Error::new(format_args!("there is no CPU {cpu}"))) }
}

/// Just before the instruction that a CPU has completed, or else before its next.
fn moment_of(core: &dyn Core, completed: bool) -> Moment {
    Moment::Instruction { cpu: core.cpu(), count: core.clock().instructions.saturating_sub(completed.into()) }
}
