//! A run at the pace of real time, played or debugged.

mod controls;
mod files;
mod light;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use undercroft::{End, Event, Frame, Input, MachineKind, Moment, Progress, Result, Sample, Session, Time, refuse};
use undercroft_debugger::{Console, Debugger, Message, Reply, Status};

pub use controls::{Control, Controls, Switch};
pub use files::{SLOTS, Slot};
pub use light::Activity;
use light::DriveLight;

use crate::debugger::{Transcript, Voice};

/// A host that is further behind than this gives the time up.
const MOST_LAG: Duration = Duration::from_millis(100);
/// Together, about twice the speed of play.
const REWIND_FRAMES: u64 = 4;
const REWIND_TICK: Duration = Duration::from_millis(33);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Normal,
    Fast,
    Rewind,
}

/// Why a run has stopped by itself.
pub enum Halt {
    /// The debugger has stopped it, and has said why.
    Debugger,
    Ended(End),
}

/// How the debugger is moving the run on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Motion {
    None,
    /// At the pace of play.
    Continue,
    /// Towards some goal, as fast as it can.
    Errand,
}

pub struct Game {
    console: Console,
    messages: mpsc::Receiver<Message>,
    pub transcript: Transcript,
    pub controls: Controls,
    pub light: DriveLight,
    pub shown: Arc<Frame>,
    pub pace: Pace,
    pub is_paused: bool,
    pub is_debugging: bool,
    /// Changes whenever the machine may have.
    pub revision: u64,
    /// When the next frame is due.
    pub due: Instant,
    pub end: Option<Result<End>>,
    motion: Motion,
    /// The disk last put in drive A.
    disk: usize,
    /// Ends the thread that passes Ctrl-C on.
    _alive: mpsc::Sender<()>,
}

impl Game {
    pub fn new(debugger: Debugger, quit: &'static AtomicBool) -> Self {
        let (sink, messages) = mpsc::channel();
        Self {
            light: DriveLight::new(debugger.machine()),
            _alive: interrupt_on(quit, debugger.interrupter()),
            console: Console::new(debugger, move |message| drop(sink.send(message))),
            messages,
            transcript: Transcript::default(),
            controls: Controls::default(),
            shown: Arc::default(),
            pace: Pace::Normal,
            is_paused: false,
            is_debugging: false,
            revision: 0,
            due: Instant::now(),
            end: None,
            motion: Motion::None,
            disk: 0,
        }
    }

    pub fn into_run(self) -> (Session, Result<End>) {
        let debugger = self.console.into_debugger();
        let end = self.end.unwrap_or_else(|| Ok(debugger.end()));
        (debugger.into_session(), end)
    }

    pub fn console(&self) -> &Console {
        &self.console
    }

    pub fn debugger(&self) -> &Debugger {
        self.console.debugger()
    }

    pub fn debugger_mut(&mut self) -> &mut Debugger {
        self.console.debugger_mut()
    }

    pub fn session(&self) -> &Session {
        self.debugger().session()
    }

    pub fn session_mut(&mut self) -> &mut Session {
        self.debugger_mut().session_mut()
    }

    pub fn kind(&self) -> MachineKind {
        self.session().blueprint().kind()
    }

    pub fn frame(&self) -> u64 {
        self.session().machine().counters().frames
    }

    pub fn is_moving(&self) -> bool {
        !self.is_paused || self.pace == Pace::Rewind
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        (self.is_paused, self.due, self.motion) = (is_paused, Instant::now(), Motion::None);
        if is_paused {
            self.session_mut().store_saves();
        }
    }

    /// What the user should be told. The rest of what the debugger has said goes to the transcript.
    pub fn take_notes(&mut self) -> Vec<String> {
        let waiting = self.debugger_mut().take_messages();
        let mut notes = Vec::new();
        for message in self.messages.try_iter().chain(waiting) {
            match message {
                Message::Note(note) => notes.push(note),
                Message::Console(text) => self.transcript.add(Voice::Guest, &text),
                other => self.transcript.add(Voice::Answer, &other.to_string()),
            }
        }
        notes
    }

    /// Does what is due by now. `fast` is the speed of fast-forward.
    pub fn catch_up(&mut self, fast: u32, listen: &mut dyn FnMut(&[Sample])) -> Result<Option<Halt>> {
        let start = Instant::now();
        self.due = self.due.max(start.checked_sub(MOST_LAG).unwrap_or(start));
        if self.pace == Pace::Rewind {
            if self.due <= start {
                self.due = start + REWIND_TICK;
                self.go_to_frame(self.frame().saturating_sub(REWIND_FRAMES))?;
            }
            return Ok(None);
        }
        let (mut halt, revision) = (None, self.revision);
        while self.due <= start && halt.is_none() && start.elapsed() < MOST_LAG {
            let before = self.session().machine().counters().cycles;
            let is_heard = self.pace == Pace::Normal && self.motion != Motion::Errand;
            halt = self.run_frame(&mut |samples| {
                if is_heard {
                    listen(samples)
                }
            })?;
            let machine = self.session().machine();
            let seconds = machine.counters().cycles.saturating_sub(before) as f64 / machine.cycles_per_second() as f64;
            // An input file can load a state, and so move the clock by any amount.
            let time = Duration::from_secs_f64(seconds).min(MOST_LAG);
            self.due += match self.pace {
                _ if self.motion == Motion::Errand => Duration::ZERO,
                Pace::Fast => time / fast,
                _ => time,
            };
        }
        if halt.is_some() {
            self.set_paused(true);
            self.show_still()?;
        } else if revision != self.revision && *self.session().machine().frame() != *self.shown {
            self.shown = Arc::new(self.session().machine().frame().clone());
        }
        Ok(halt)
    }

    fn run_frame(&mut self, listen: &mut dyn FnMut(&[Sample])) -> Result<Option<Halt>> {
        self.revision += 1;
        let session = self.console.debugger_mut().session_mut();
        // Play goes on afresh from the past, where the debugger replays it.
        if !self.is_debugging {
            session.forget_future()?;
        }
        self.controls.deliver(session)?;
        if self.is_debugging || self.debugger().breakpoints().any(|breakpoint| breakpoint.is_enabled) {
            return self.run_watched(listen);
        }
        let session = self.console.debugger_mut().session_mut();
        loop {
            let progress = session.step_with(Some(&mut self.light), None)?;
            listen(session.audio());
            match progress {
                Progress::Event(Event::Frame) => return Ok(None),
                Progress::Event(Event::Ended(end)) => return Ok(Some(Halt::Ended(end))),
                _ => {}
            }
        }
    }

    fn run_watched(&mut self, listen: &mut dyn FnMut(&[Sample])) -> Result<Option<Halt>> {
        if self.motion == Motion::None {
            self.console.submit("continue")?;
            self.motion = Motion::Continue;
        }
        let reply = self.console.advance()?;
        listen(self.session().audio());
        Ok(reply.map(|reply| {
            self.note_reply(&reply);
            Halt::Debugger
        }))
    }

    fn note_reply(&mut self, reply: &Reply) {
        // What was logged on the way comes first.
        self.messages.try_iter().for_each(|message| self.transcript.add(Voice::Answer, &message.to_string()));
        self.transcript.add(if reply.status == Status::Unmet { Voice::Problem } else { Voice::Answer }, &reply.text);
    }

    /// Carries out a line of the debugger's. Returns whether it asks to quit.
    pub fn command(&mut self, line: &str) -> Result<bool> {
        self.transcript.add(Voice::User, &format!("> {line}"));
        let is_continue = ["continue", "c"].contains(&line.trim());
        self.converse(is_continue, |console| console.submit(line))
    }

    pub fn run_script(&mut self, path: &Path) -> Result<bool> {
        self.converse(false, |console| console.run_script(path).map(Some))
    }

    fn converse(&mut self, is_continue: bool, ask: impl FnOnce(&mut Console) -> Result<Option<Reply>>) -> Result<bool> {
        let before = Time::of(self.session().machine());
        let answer = ask(&mut self.console);
        self.revision += 1;
        match &answer {
            Ok(Some(reply)) => self.note_reply(reply),
            Ok(None) => {
                self.set_paused(false);
                self.motion = if is_continue { Motion::Continue } else { Motion::Errand };
            }
            Err(error) => self.transcript.add(Voice::Problem, &error.to_string()),
        }
        if before != Time::of(self.session().machine()) {
            self.set_paused(true);
            self.have_jumped()?;
        }
        Ok(matches!(answer, Ok(Some(Reply { status: Status::Quit, .. }))))
    }

    /// Or to the nearest that the history has.
    pub fn go_to_frame(&mut self, frame: u64) -> Result<()> {
        let history = self.session().history()?;
        let frame = frame.clamp(history.start().frames, history.end().frames);
        if self.session().here() == Moment::Frame(frame) {
            return Ok(());
        }
        self.debugger_mut().go_to(Moment::Frame(frame))?;
        self.have_jumped()
    }

    /// Input that still waited was meant for another time.
    fn have_jumped(&mut self) -> Result<()> {
        (self.controls, self.motion, self.end) = (Controls::default(), Motion::None, None);
        self.light = DriveLight::new(self.session().machine());
        self.revision += 1;
        self.show_still()
    }

    /// The picture of a machine that may not have drawn one.
    pub fn show_still(&mut self) -> Result<()> {
        self.shown = Arc::new(self.session().picture()?);
        Ok(())
    }

    /// Returns whether the light has changed.
    pub fn follow_light(&mut self) -> bool {
        self.light.follow(self.console.debugger().machine())
    }

    /// Gives what to tell the user.
    pub fn insert(&mut self, drive: usize, disk: Option<usize>) -> Result<String> {
        self.session_mut().send(Input::Disk { drive, disk })?;
        let letter = if drive == 0 { 'A' } else { 'B' };
        let Some(disk) = disk else { return Ok(format!("drive {letter} is empty")) };
        if drive == 0 {
            self.disk = disk;
        }
        Ok(format!("disk {} is in drive {letter}: {}", disk + 1, self.session().disks()[disk].name))
    }

    pub fn insert_next(&mut self) -> Result<String> {
        let disks = self.session().disks();
        match (1..=disks.len()).map(|step| (self.disk + step) % disks.len()).find(|&index| !disks[index].is_blank) {
            None => refuse!("there are no disks"),
            next => self.insert(0, next),
        }
    }

    pub fn insert_blank(&mut self) -> Result<String> {
        match self.session().disks().iter().position(|disk| disk.is_blank) {
            None => refuse!("no blank disk is left; start with a higher --set blank-disks=N"),
            blank => self.insert(0, blank),
        }
    }
}

/// A script or a search keeps the window's thread, so another has to break in. It ends when the result is dropped.
fn interrupt_on(quit: &'static AtomicBool, interrupter: &'static AtomicBool) -> mpsc::Sender<()> {
    const LOOK: Duration = Duration::from_millis(500);
    let (alive, ending) = mpsc::channel();
    std::thread::spawn(move || {
        while ending.recv_timeout(LOOK) == Err(mpsc::RecvTimeoutError::Timeout) {
            interrupter.fetch_or(quit.load(Ordering::Relaxed), Ordering::Relaxed);
        }
    });
    alive
}
