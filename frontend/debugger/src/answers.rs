//! What [`past`](crate::past) finds out, with the names that its addresses had at the time.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt::{self, Display};
use std::sync::atomic::Ordering;

use serde::Serialize;
use undercroft::{FilePlace, Input, Moment, Result, Session};
use undercroft_symbols::{Layout, Location, linear};

use crate::past::{Call, Coverage, Difference, Invocation, Outcome, Past, Profiler, Routine, Subject, Vectors, Writer};
use crate::{Debugger, Place};

const MOST_STEPS: usize = 100;
const MOST_CALLERS_SHOWN: usize = 16;

#[derive(Clone, Debug, Serialize)]
pub struct Author {
    /// A CPU, a DMA channel, a firmware service or the debugger.
    pub name: String,
    /// A CPU's instruction.
    pub code: Option<Location>,
}

/// The last write to a byte.
#[derive(Clone, Debug, Serialize)]
pub struct Authorship {
    pub place: Location,
    /// Its part in a pixel.
    pub role: String,
    /// Absent if nothing in the history wrote it.
    pub write: Option<Deed>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Deed {
    pub by: Author,
    pub value: u8,
    pub frame: u64,
    /// For [`Debugger::go_to`].
    pub moment: Moment,
    pub stack: Vec<Call>,
}

/// Where a byte came from.
#[derive(Clone, Debug, Serialize)]
pub struct Lineage {
    /// Each is followed by its inputs, one level deeper.
    pub steps: Vec<Step>,
    pub steps_left_out: usize,
    pub files: Vec<FilePlace>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub depth: usize,
    pub place: Location,
    pub role: String,
    pub how: String,
    pub by: Option<Author>,
    pub frame: Option<u64>,
    /// The same instruction handed it on this many times more.
    pub repeats: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cost {
    pub cpu_name: &'static str,
    /// Absent for code that was running when the count began.
    pub routine: Option<Location>,
    #[serde(flatten)]
    pub counts: Routine,
}

impl Debugger {
    /// As things are now.
    pub(crate) fn locate_code(&self, cpu: usize, pc: u32) -> Location {
        let view = self.machine().cpus().swap_remove(cpu);
        self.locate(Place { space: view.space, address: linear(view.architecture, pc) })
    }

    pub(crate) fn locate_canonical(&self, address: u32) -> Location {
        self.locate(Place { space: 0, address })
    }

    fn ask<T>(&mut self, question: impl FnOnce(&mut Past, &Session) -> Result<T>) -> Result<T> {
        question(&mut self.past, &self.session).inspect_err(|_| self.interrupt.store(false, Ordering::Relaxed))
    }

    fn author(&self, writer: &Writer, code: Option<Location>) -> Author {
        let (name, code) = match writer {
            &Writer::Cpu { cpu, .. } => (self.machine().cpus()[cpu].name.into(), code),
            Writer::Dma { channel } => (format!("DMA ({channel})"), None),
            Writer::Firmware { service } => (format!("firmware ({service})"), None),
            Writer::Debugger => ("the debugger".into(), None),
        };
        Author { name, code }
    }

    /// The selected CPU's, innermost first.
    pub fn call_stack(&mut self) -> Result<Vec<Call>> {
        let cpu = self.cpu;
        self.ask(|past, session| past.call_stack(session, cpu))
    }

    /// One answer for each byte, of which a pixel may have several. No watchpoint need have been set.
    pub fn who_wrote(&mut self, subject: Subject) -> Result<Vec<Authorship>> {
        let bytes = self.ask(|past, session| past.who_wrote(session, subject))?.into_iter().map(|written| Authorship {
            place: self.locate_canonical(written.address),
            role: written.role,
            write: written.write.map(|write| Deed {
                by: self.author(&write.writer, Some(write.location)),
                value: write.value,
                frame: write.frame,
                moment: write.moment,
                stack: write.stack,
            }),
        });
        Ok(bytes.collect())
    }

    /// Follows a byte back through copies, DMA and decoders.
    pub fn origin(&mut self, subject: Subject) -> Result<Lineage> {
        let origin = self.ask(|past, session| past.origin(session, subject))?;
        let (links, history) = (origin.walk(), self.session.history()?);
        let mut spare = self.session.blueprint().spare()?;
        // The program that held a byte may have gone, so each frame's are looked up by a replay.
        let mut layouts = BTreeMap::<_, Layout>::from([(None, self.symbols().layout(self.machine()))]);
        let mut steps = Vec::new();
        for &(depth, link) in links.iter().take(MOST_STEPS) {
            let key = link
                .frame
                .map(|frame| (frame, link.location.as_ref().and_then(|code| Some(code.module.as_ref()?.name.clone()))));
            let layout = match layouts.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    let moment = link.moment.unwrap_or(self.session.here());
                    let mut replay = history.replay(history.stretch_of(moment), &mut *spare)?;
                    replay.run_to(moment)?;
                    unknown.insert(self.symbols().layout(replay.machine()))
                }
            };
            steps.push(Step {
                depth,
                place: layout.locate(0, link.address),
                role: link.role.clone(),
                how: link.how.to_string(),
                by: link.writer.as_ref().map(|writer| self.author(writer, link.location.clone())),
                frame: link.frame,
                repeats: link.repeats,
            });
        }
        Ok(Lineage {
            steps_left_out: links.len() - steps.len(),
            steps,
            files: origin.files().into_iter().cloned().collect(),
        })
    }

    /// Calls a routine on a copy of the machine.
    pub fn call(&mut self, invocation: &Invocation) -> Result<Outcome> {
        self.ask(|past, session| past.call(session, invocation))
    }

    /// Calls it with each combination of its arguments' values.
    pub fn vectors(&mut self, invocation: &Invocation) -> Result<Vectors> {
        self.ask(|past, session| past.vectors(session, invocation))
    }

    /// Runs two copies for that many frames. Each input comes after its number of frames.
    pub fn what_if(&mut self, inputs: [&[(u64, Input)]; 2], frames: u64) -> Result<Difference> {
        self.ask(|past, session| past.what_if(session, inputs, frames))
    }

    /// Starts a fresh count of cycles by routine, or ends it. Every CPU is interpreted meanwhile.
    pub fn set_profiling(&mut self, is_on: bool) {
        self.profiler = is_on.then(|| Profiler::new(self.machine()));
    }

    /// The costliest first. `None` unless a count is under way.
    pub fn profile(&self) -> Option<Vec<Cost>> {
        let cpus = self.machine().cpus();
        let cost = |counts: Routine| Cost {
            cpu_name: cpus[counts.cpu].name,
            routine: counts.entry.map(|entry| self.locate_code(counts.cpu, entry)),
            counts,
        };
        Some(self.profiler.as_ref()?.routines().into_iter().map(cost).collect())
    }

    /// Starts afresh to note the code that runs and the data that is touched, or stops.
    pub fn set_covering(&mut self, is_on: bool) {
        self.coverage = is_on.then(|| Coverage::new(self.machine()));
    }
}

impl Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = if self.is_interrupt { "entered by an interrupt after" } else { "called from" };
        write!(out, "{}{way} {}", if self.is_guess { "probably " } else { "" }, self.location)
    }
}

impl Display for Author {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        self.code.iter().try_for_each(|code| write!(out, " at {code}"))
    }
}

fn with_role(place: &Location, role: &str) -> String {
    if ["byte", "data"].contains(&role) { place.to_string() } else { format!("{place} ({role})") }
}

impl Display for Authorship {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = with_role(&self.place, &self.role);
        let Some(Deed { by, value, frame, moment, stack }) = &self.write else {
            return write!(out, "{place}: nothing in the history wrote it");
        };
        write!(out, "{place}: {value:#04X}, written in frame {frame} (goto {moment})\n  by {by}")?;
        stack.iter().take(MOST_CALLERS_SHOWN).try_for_each(|caller| write!(out, "\n  {caller}"))
    }
}

impl Display for Lineage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Step { depth, place, role, how, by, frame, repeats } in &self.steps {
            write!(out, "{:depth$}{}: {how}", "", with_role(place, role))?;
            frame.iter().try_for_each(|frame| write!(out, ", in frame {frame}"))?;
            by.iter().try_for_each(|by| write!(out, " by {by}"))?;
            writeln!(out, "{}", if *repeats > 0 { format!(", and {repeats} times more") } else { String::new() })?;
        }
        if self.steps_left_out > 0 {
            writeln!(out, "and {} more steps", self.steps_left_out)?;
        }
        if self.files.is_empty() {
            out.write_str("no file is behind it")?;
        }
        self.files.iter().try_for_each(|file| writeln!(out, "from {file}"))
    }
}
