//! The window: a start screen, the player and the debugger. `docs/window.md` is the manual.
//!
//! `app` is all of its logic, and knows no display: `host` feeds it the desktop's events, and `paint` draws what it
//! shows on the CPU.

mod app;
mod debugger;
mod game;
mod gamepad;
mod host;
mod host_keys;
mod keyboard;
mod library;
mod notices;
mod paint;
mod screens;
mod settings;
mod sound;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use undercroft::{End, Error, Result, Session, Source};
use undercroft_debugger::Debugger;
use winit::event_loop::EventLoop;

/// What the window needs of the program around it.
pub struct Surroundings {
    /// Starts what the user has chosen in the window. The session must render everything.
    pub open: Box<dyn Fn(Source) -> Result<Debugger>>,
    pub settings_file: Option<PathBuf>,
    /// Where the list of recent media is kept.
    pub recent_file: Option<PathBuf>,
    /// Closes the window once it is set.
    pub quit: &'static AtomicBool,
    /// Gets a copy of each notice.
    pub tell: fn(&str),
}

/// A run that the window opens on, and closes with.
pub struct Launch {
    /// Its session must render everything.
    pub debugger: Debugger,
    pub source: Source,
    pub mode: Mode,
}

pub enum Mode {
    Play,
    /// Nobody may be there to read why the run has ended, so the window closes whatever the reason.
    Unattended,
    /// Stopped in the debugger, after any script.
    Debug(Option<PathBuf>),
}

/// The connection to the desktop. A process has only one.
pub struct Desktop(EventLoop<()>);

impl Desktop {
    pub fn connect() -> Result<Self> {
        EventLoop::new().map(Self).map_err(|_| Error::new("there is no display to open a window on; use --headless"))
    }

    /// Shows a run, or else the start screen, until the window closes. Gives the run that was then open, to be
    /// finished, and how it ended.
    pub fn show(self, surroundings: Surroundings, launch: Option<Launch>) -> Result<Option<(Session, Result<End>)>> {
        let mut host = host::Host::new(app::App::new(surroundings, launch));
        let shown = self.0.run_app(&mut host).map_err(Error::new);
        let (app, failure) = host.close();
        match (app.into_run(), shown.and(failure)) {
            (Some((session, end)), shown) => Ok(Some((session, shown.and(end)))),
            (None, shown) => shown.map(|()| None),
        }
    }
}
