//! The `undercroft` command.

mod arguments;
mod bind;
mod capture;
mod compare;
mod debug;
mod extract;
mod headless;
mod progress;
mod saves;
mod stdin;
mod trace;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{CommandFactory, Parser};
use undercroft::{Description, End, Error, Options, Result, Session, Source, Verdict, printable};

use arguments::{Arguments, Command, Run};

#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    Unmet = 1,
    BadInput = 2,
    Stuck = 3,
}

/// Set by Ctrl-C, and by a request to terminate.
static QUIT: AtomicBool = AtomicBool::new(false);

fn main() -> ExitCode {
    progress::show();
    undercroft::hush_decoder_panics();
    let outcome = match Arguments::parse().command.unwrap_or(Command::Start) {
        Command::Start => window::start_screen(),
        Command::Run { media, run } => start(&run, Source::Media(media)),
        Command::Demo { which, run } => start(&run, Source::Demo(which)),
        Command::Bind(bind) => bind.run(),
        Command::Extract(extract) => extract.run(),
        Command::Saves(saves) => saves.run(),
        Command::Trace(trace) => trace.run(),
        Command::Capture(capture) => capture.run(),
        Command::Compare(compare) => compare.run(),
        Command::Debug(debug) => debug.run(),
        Command::Completions { shell } => completions(shell),
        Command::Identify { paths, json } => identify(&paths, json),
    };
    let status = outcome.unwrap_or_else(|error| {
        tell(&error.to_string());
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

/// Our own messages go to stderr. If that is closed, nobody is there to tell.
fn tell(message: &str) {
    writeln!(io::stderr(), "undercroft: {}", printable(message)).ok();
}

/// Gives false if whoever was reading has gone.
fn print(text: &str) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::new(format!("standard output: {error}"))),
    }
}

fn catch_quit() -> Result<()> {
    ctrlc::set_handler(|| QUIT.store(true, Ordering::Relaxed)).map_err(Error::new)
}

fn start(run: &Run, source: Source) -> Result<Status> {
    let options = run.options(source);
    if run.headless { catch_quit().and_then(|()| headless::run(options)) } else { window::play(options) }
}

fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "undercroft", &mut script);
    print(&String::from_utf8_lossy(&script)).map(|_| Status::Done)
}

/// However the run ends, its saves and outputs are written.
fn play(options: Options, drive: impl FnOnce(&mut Session) -> Result<End>) -> Result<Status> {
    let mut session = Session::start(options)?;
    let end = drive(&mut session);
    conclude(session, end)
}

fn conclude(session: Session, end: Result<End>) -> Result<Status> {
    let end = end.inspect_err(|error| tell(&error.to_string()));
    if QUIT.load(Ordering::Relaxed) {
        tell(&format!("interrupted at frame {}", session.machine().counters().frames));
    }
    let (status, message) = match session.finish(end.as_ref().unwrap_or(&End::Quit))? {
        _ if end.is_err() => return Ok(Status::BadInput),
        Verdict::Done => return Ok(Status::Done),
        Verdict::Unmet(message) => (Status::Unmet, message),
        Verdict::Stuck(message) => (Status::Stuck, message),
    };
    tell(&message);
    Ok(status)
}

fn identify(paths: &[PathBuf], json: bool) -> Result<Status> {
    let described = paths.iter().map(|path| Description::of(path).inspect_err(|error| tell(&error.to_string())));
    let descriptions: Vec<_> = described.flatten().collect();
    print(&match json {
        true => serde_json::to_string_pretty(&descriptions).map_err(Error::new)? + "\n",
        false => descriptions.iter().map(|description| printable(&description.to_string())).collect(),
    })?;
    Ok(if descriptions.len() == paths.len() { Status::Done } else { Status::BadInput })
}
