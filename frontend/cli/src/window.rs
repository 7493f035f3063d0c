//! Runs in a window. `docs/window.md` explains it.

use std::path::{Path, PathBuf};

use undercroft::{Options, Result, Session};
use undercroft_debugger::Debugger;
use undercroft_window::{Desktop, Launch, Mode, Surroundings};

use crate::debug::{data_folder, keep_labels};
use crate::{QUIT, Status, catch_quit, conclude, saves, tell};

pub fn start_screen() -> Result<Status> {
    show(Desktop::connect()?, None, None)
}

pub fn play(options: Options) -> Result<Status> {
    let is_scripted = options.frames.is_some() || options.until.is_some() || options.input.is_some();
    launch(options, if is_scripted { Mode::Unattended } else { Mode::Play }, open)
}

pub fn debug(options: Options, labels: Option<&Path>, script: Option<PathBuf>) -> Result<Status> {
    launch(options, Mode::Debug(script), |options| {
        let mut debugger = start(options)?;
        keep_labels(&mut debugger, labels).map(|()| debugger)
    })
}

fn launch(options: Options, mode: Mode, open: impl FnOnce(Options) -> Result<Debugger>) -> Result<Status> {
    let (desktop, source, saves) = (Desktop::connect()?, options.source.clone(), options.saves.clone());
    show(desktop, saves, Some(Launch { debugger: open(options)?, source, mode }))
}

fn start(options: Options) -> Result<Debugger> {
    let saves = Some(options.saves.clone().map_or_else(saves::usual_folder, Ok)?);
    Session::start(Options { render_all: true, saves, ..options }).map(Debugger::new)
}

/// Labels that cannot be read keep nobody from playing.
fn open(options: Options) -> Result<Debugger> {
    let mut debugger = start(options)?;
    keep_labels(&mut debugger, None).unwrap_or_else(|error| tell(&error.to_string()));
    Ok(debugger)
}

fn show(desktop: Desktop, saves: Option<PathBuf>, launch: Option<Launch>) -> Result<Status> {
    catch_quit()?;
    let surroundings = Surroundings {
        open: Box::new(move |source| open(Options { source, saves: saves.clone(), ..Options::default() })),
        settings_file: dirs::config_dir().map(|folder| folder.join("undercroft").join("settings.toml")),
        recent_file: data_folder().map(|folder| folder.join("recent.toml")),
        quit: &QUIT,
        tell,
    };
    desktop.show(surroundings, launch)?.map_or(Ok(Status::Done), |(session, end)| conclude(session, end))
}
