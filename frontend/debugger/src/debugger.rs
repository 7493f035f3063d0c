//! A session under a debugger's control.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use serde::Serialize;
use undercroft::expression::{Expression, Scope};
use undercroft::{About, End, Error, Input, Machine, Result, Session, files, refuse};
use undercroft_machine::CpuView;
use undercroft_symbols::{Imported, Location, Placing, Symbols};

use crate::breakpoint::Hit;
use crate::past::{Coverage, Past, Profiler};
use crate::run::Plan;
use crate::sentry::Sentry;

const MOST_SYMBOL_FILE_BYTES: u64 = 64 << 20;

/// Runs, stops, rewinds and inspects one session. Only input and edits change what the guest does.
pub struct Debugger {
    pub(crate) session: Session,
    pub(crate) past: Past,
    pub(crate) cpu: usize,
    pub(crate) sentry: Sentry,
    pub(crate) plan: Option<Plan>,
    /// Each with the frame at whose start it is due.
    pub(crate) inputs: VecDeque<(u64, Input)>,
    pub(crate) messages: Vec<Message>,
    pub(crate) interrupt: &'static AtomicBool,
    pub(crate) profiler: Option<Profiler>,
    pub(crate) coverage: Option<Coverage>,
    /// What stopped the last run for good, unless there has been a jump since.
    pub(crate) end: Option<End>,
    labels_file: Option<PathBuf>,
}

/// A byte in one of [`Machine::spaces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub space: usize,
    pub address: u32,
}

/// What is told while a command is at work.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// From a breakpoint that logs.
    Log(Box<Hit>),
    /// What the guest has printed.
    Console(String),
    /// Such as something that the machine does not handle.
    Note(String),
    /// A line from a script.
    Print(String),
}

impl Debugger {
    /// The history starts here.
    pub fn new(mut session: Session) -> Self {
        session.keep_history();
        let interrupt: &AtomicBool = Box::leak(Box::default());
        Self {
            cpu: session.paused_cpu().unwrap_or(0),
            session,
            past: Past::new(interrupt),
            sentry: Sentry::default(),
            plan: None,
            inputs: VecDeque::new(),
            messages: Vec::new(),
            interrupt,
            profiler: None,
            coverage: None,
            end: None,
            labels_file: None,
        }
    }

    pub fn into_session(self) -> Session {
        self.session
    }

    /// For [`Session::finish`].
    pub fn end(&self) -> End {
        self.end.clone().unwrap_or(End::Quit)
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    pub fn machine(&self) -> &dyn Machine {
        self.session.machine()
    }

    /// Setting this, from any thread, stops a run within a frame and fails a question. Either then clears it.
    pub fn interrupter(&self) -> &'static AtomicBool {
        self.interrupt
    }

    /// What has been told since the last call.
    pub fn take_messages(&mut self) -> Vec<Message> {
        self.messages.extend(self.session.take_notes().into_iter().map(Message::Note));
        std::mem::take(&mut self.messages)
    }

    /// The CPU that steps, and whose registers expressions name. A breakpoint selects the one that hits it.
    pub fn cpu(&self) -> usize {
        self.cpu
    }

    pub fn select_cpu(&mut self, cpu: usize) -> Result<()> {
        if cpu >= self.machine().cpus().len() {
            refuse!("there is no CPU {cpu}");
        }
        self.cpu = cpu;
        Ok(())
    }

    /// The selected CPU's registers.
    pub fn view(&self) -> CpuView {
        self.machine().cpus().swap_remove(self.cpu)
    }

    pub fn symbols(&self) -> &Symbols {
        self.session.blueprint().symbols()
    }

    /// An address as module, file offset and symbol.
    pub fn locate(&self, place: Place) -> Location {
        self.symbols().locate(self.machine(), place.space, place.address)
    }

    /// The address by which [`past`](crate::past) knows a byte.
    pub fn canonical(&self, place: Place) -> u32 {
        self.machine().canonical(place.space, place.address)
    }

    pub(crate) fn parse_for(&self, source: &str, cpu: usize) -> Result<Expression> {
        let notation = self.session.blueprint().notation();
        Expression::parse_for(source, Scope { machine: self.machine(), notation, symbols: self.symbols() }, cpu)
    }

    pub(crate) fn parse(&self, source: &str) -> Result<Expression> {
        self.parse_for(source, self.cpu)
    }

    /// Takes names from an ELF file, a map, a CSV table or title data.
    pub fn load_symbols(&mut self, path: &Path, placing: &Placing) -> Result<Imported> {
        let bytes = files::read(path, MOST_SYMBOL_FILE_BYTES)?;
        let mut symbols = self.symbols().clone();
        let imported = symbols.import(&files::name(path), &bytes, placing).about_file(path)?;
        self.session.set_symbols(symbols);
        Ok(imported)
    }

    /// Reads the labels in that file, if it exists, and stores every later change there.
    pub fn keep_labels(&mut self, path: &Path) -> Result<()> {
        let mut symbols = self.symbols().clone();
        read_labels(&mut symbols, path)?;
        self.session.set_symbols(symbols);
        self.labels_file = Some(path.to_owned());
        Ok(())
    }

    /// Names an address, or moves the label that has that name.
    pub fn label(&mut self, name: &str, place: Place) -> Result<()> {
        let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word {
            refuse!("`{name}` cannot be a label, which has letters, digits and `_`, and starts with no digit");
        }
        let label = self.symbols().label_for(self.machine(), name, place.space, place.address);
        let is_ours = self.symbols().labels().any(|label| label.name.eq_ignore_ascii_case(name));
        if !is_ours && self.parse(name).is_ok() {
            refuse!("`{name}` already has a meaning; choose another name");
        }
        self.change_labels(|symbols| symbols.add_label(label).map_err(Error::new))
    }

    pub fn unlabel(&mut self, name: &str) -> Result<()> {
        self.change_labels(|symbols| match symbols.remove_label(name) {
            true => Ok(()),
            false => refuse!("there is no label `{name}`"),
        })
    }

    /// The file is read again first, since another debugger may have added to it.
    fn change_labels(&mut self, change: impl FnOnce(&mut Symbols) -> Result<()>) -> Result<()> {
        let mut symbols = self.symbols().clone();
        self.labels_file.iter().try_for_each(|path| read_labels(&mut symbols, path))?;
        change(&mut symbols)?;
        if let Some(path) = &self.labels_file {
            path.parent().map_or(Ok(()), std::fs::create_dir_all).about_file(path)?;
            files::replace(path, symbols.labels_text().as_bytes())?;
        }
        self.session.set_symbols(symbols);
        Ok(())
    }

    /// Queues lines of an input file, after any that are waiting. They reach the guest as it runs on.
    pub fn queue_input(&mut self, lines: &str) -> Result<()> {
        /// As after a key press in an input file.
        const PAUSE_FRAMES: u64 = 4;
        let inputs = self.session.timed_inputs(lines)?;
        let now = self.machine().counters().frames;
        let start = self.inputs.back().map_or(now, |(last, _)| last.saturating_add(PAUSE_FRAMES));
        self.inputs.extend(inputs.into_iter().map(|(delay, input)| (start.saturating_add(delay), input)));
        Ok(())
    }

    /// Starts the history afresh.
    pub fn load_state(&mut self, path: &Path) -> Result<()> {
        self.session.load_state(path)?;
        self.have_jumped();
        Ok(())
    }

    /// Replaces a file, unless it is one of the media or of the run's own.
    pub fn write_file(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.session.check_output(path)?;
        files::replace(path, bytes)
    }
}

fn read_labels(symbols: &mut Symbols, path: &Path) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    symbols.read_labels(&files::read(path, MOST_SYMBOL_FILE_BYTES)?).about("these are not labels").about_file(path)
}
