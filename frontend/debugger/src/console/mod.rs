//! The command language: one line in, one reply out, for the prompt, scripts, JSON and Lua alike.

mod arguments;
mod asking;
mod breaking;
mod commands;
mod files;
mod json;
mod looking;
mod lua;
mod running;

use std::fmt::{self, Display};
use std::sync::atomic::Ordering;

use serde::Serialize;
use serde_json::Value;
use undercroft::{Error, Result, refuse};

pub use commands::Completions;
use commands::{Command, Kind};
pub use json::Requests;

use crate::{Debugger, Message, Motion, Reason, Stop};

/// Of a command's line.
pub const MOST_LINE_BYTES: usize = 1 << 20;

pub struct Console {
    debugger: Debugger,
    sink: Box<dyn FnMut(Message)>,
    lua: Option<mlua::Lua>,
    /// Present while a run is under way: whether it has failed if the guest ends first.
    must_arrive: Option<bool>,
    is_in_action: bool,
    is_remote: bool,
    /// Of scripts that run scripts.
    depth: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// For people. It may quote the guest, so pass it through [`undercroft::printable`] on its way to a terminal.
    pub text: String,
    /// The same for programs.
    pub value: Value,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Done,
    /// An assertion is false, or the run ended before what was waited for.
    Unmet,
    Interrupted,
    Quit,
}

impl Reply {
    fn new(text: impl Display, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).expect("replies have no maps with odd keys");
        Self { text: text.to_string().trim_end().into(), value, status: Status::Done }
    }

    fn of(answer: impl Display + Serialize) -> Self {
        Self::new(&answer, &answer)
    }

    /// A line for each item.
    fn list<T: Serialize>(items: &[T], if_none: &str, line: impl Fn(&T) -> String) -> Self {
        let lines: Vec<_> = items.iter().map(line).collect();
        Self::new(if items.is_empty() { if_none.into() } else { lines.join("\n") }, items)
    }
}

impl Console {
    /// `sink` hears of logs, notes and the guest's console as they come.
    pub fn new(debugger: Debugger, sink: impl FnMut(Message) + 'static) -> Self {
        Self {
            debugger,
            sink: Box::new(sink),
            lua: None,
            must_arrive: None,
            is_in_action: false,
            is_remote: false,
            depth: 0,
        }
    }

    pub fn debugger(&self) -> &Debugger {
        &self.debugger
    }

    pub fn debugger_mut(&mut self) -> &mut Debugger {
        &mut self.debugger
    }

    pub fn into_debugger(self) -> Debugger {
        self.debugger
    }

    /// Carries out one command. One that is refused has changed nothing.
    pub fn execute(&mut self, line: &str) -> Result<Reply> {
        let mut reply = self.submit(line)?;
        loop {
            match reply {
                Some(reply) => return Ok(reply),
                None => reply = self.advance()?,
            }
        }
    }

    /// As [`execute`](Self::execute), for a line from the network: it reaches no file, and runs no Lua.
    pub(crate) fn execute_remote(&mut self, line: &str) -> Result<Reply> {
        self.is_remote = true;
        let reply = self.execute(line);
        self.is_remote = false;
        reply
    }

    /// As [`execute`](Self::execute), but a command that runs the machine only begins, and gives `None`.
    pub fn submit(&mut self, line: &str) -> Result<Option<Reply>> {
        if line.len() > MOST_LINE_BYTES {
            refuse!("the line is longer than the limit of {} MiB", MOST_LINE_BYTES >> 20);
        }
        self.forget_interrupt();
        let (word, rest) = arguments::first_word(line);
        if word.is_empty() || word.starts_with('#') {
            return Ok(Some(Reply::default()));
        }
        let command = Command::called(word)?;
        // In Lua, `#` is an operator.
        let has_lua = command.name() == "lua" || arguments::clause(arguments::without_comment(rest), "lua").1.is_some();
        let rest = if has_lua { rest } else { arguments::without_comment(rest) };
        if self.is_remote && (has_lua || matches!(command.kind, Kind::Host(_) | Kind::Motion(_) | Kind::Jump(_))) {
            refuse!("`{word}` cannot be used through GDB");
        } else if self.is_in_action && matches!(command.kind, Kind::Motion(_) | Kind::Jump(_)) {
            refuse!("a breakpoint's action cannot use `{word}`; it returns true to stop, and else the run goes on");
        }
        let outcome = match command.kind {
            Kind::Plain(act) | Kind::Jump(act) | Kind::Host(act) => act(self, rest).map(Some),
            Kind::Motion(plan) => plan(self, rest).and_then(|motion| self.begin(motion)).map(|()| None),
            Kind::Input => self.debugger.queue_input(line).map(|()| Some(Reply::default())),
        };
        self.flush();
        outcome.map_err(|error| command.explain(error))
    }

    fn begin(&mut self, motion: Motion) -> Result<()> {
        let must_arrive = matches!(motion, Motion::To(_) | Motion::Until(_));
        self.debugger.begin(motion)?;
        self.must_arrive = Some(must_arrive);
        Ok(())
    }

    /// Runs for up to a frame, and gives the reply when the command that was submitted has ended.
    pub fn advance(&mut self) -> Result<Option<Reply>> {
        let must_arrive = self.must_arrive;
        Ok(self.advance_to_stop()?.map(|stop| {
            let status = match stop.reason {
                Reason::Ended { .. } if must_arrive == Some(true) => Status::Unmet,
                Reason::Interrupted => Status::Interrupted,
                _ => Status::Done,
            };
            Reply { status, ..Reply::of(stop) }
        }))
    }

    /// [`Debugger::advance`], with the breakpoints' actions.
    pub(crate) fn advance_to_stop(&mut self) -> Result<Option<Stop>> {
        let stop = self.debugger.advance();
        self.flush();
        let Some(mut stop) = stop? else { return Ok(None) };
        for hit in std::mem::take(&mut stop.hits) {
            let stops = hit.action.as_ref().map_or(Ok(true), |action| self.act(action, &hit));
            if stops.map_err(|error| Error::new(format!("the action of breakpoint {}: {error}", hit.breakpoint)))? {
                stop.hits.push(hit);
            }
        }
        Ok((stop.reason != Reason::Breakpoint || !stop.hits.is_empty()).then_some(stop))
    }

    /// One that came between commands. Within a script, it is for the script.
    fn forget_interrupt(&self) {
        if self.depth == 0 {
            self.debugger.interrupter().store(false, Ordering::Relaxed);
        }
    }

    fn flush(&mut self) {
        self.debugger.take_messages().into_iter().for_each(&mut self.sink);
    }

    /// An expression whose value must fit a type.
    fn number<T: TryFrom<i64>>(&self, source: &str) -> Result<T> {
        let value = self.debugger.evaluate(source)?;
        T::try_from(value).map_err(|_| Error::new(format!("{value} is out of range here")))
    }

    fn number_or<T: TryFrom<i64>>(&self, source: Option<&str>, default: T) -> Result<T> {
        source.filter(|source| !source.is_empty()).map_or(Ok(default), |source| self.number(source))
    }

    /// An address as the selected CPU's program counter. `segment:offset` keeps its segment.
    fn program_counter(&self, source: &str) -> Result<u32> {
        let value = self.debugger.evaluate(source)?;
        let place = self.debugger.checked(self.debugger.view().space, value, 1)?;
        let segment =
            source.split_once(':').filter(|_| self.debugger.session().blueprint().notation().segment_shift.is_some());
        let base =
            segment.and_then(|(segment, _)| u32::try_from(self.debugger.evaluate(&format!("{segment}:0")).ok()?).ok());
        let segmented =
            base.and_then(|base| Some(base << 12 | u32::from(u16::try_from(place.address.checked_sub(base)?).ok()?)));
        Ok(segmented.unwrap_or_else(|| self.debugger.pc_of(place)))
    }
}

impl Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Log(hit) => hit.fmt(out),
            Self::Console(text) | Self::Note(text) | Self::Print(text) => out.write_str(text),
        }
    }
}
