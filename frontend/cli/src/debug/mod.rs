//! `undercroft debug`. `docs/debugger.md` explains it.

mod lines;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use clap::Args;
use undercroft::{About, ConsoleFilter, MachineKind, Result, Session, Source, Verdict, printable};
use undercroft_debugger::{self as debugger, Console, Debugger, Message, Reply, Requests, gdb};

use crate::arguments::{Run, one_of};
use crate::{Status, print, tell};
use lines::Lines;

const EXAMPLES: &str = "\
Examples:
  undercroft debug --demo pc
  undercroft debug --demo saturn --gui
  undercroft debug games/captive.zip --input route.txt --script questions.txt
  undercroft debug CSB.STX --gdb 1234

At the prompt, `help` lists the commands.

Exit status: 0 done; 1 an assertion or a wait failed; 2 bad usage or a refused command; 3 the guest cannot go on.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Debug {
    /// What to run; further images are spare disks
    #[arg(required_unless_present = "demo", conflicts_with = "demo")]
    media: Vec<PathBuf>,
    /// Debug a machine's built-in rehearsal
    #[arg(long, value_name = "MACHINE", value_parser = one_of::<MachineKind>())]
    demo: Option<MachineKind>,
    /// Run these commands, or Lua if the name ends in .lua; then leave, unless --json, --gdb or --gui follows
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Take one request and give one reply per line, on stdin and stdout
    #[arg(long, conflicts_with = "gdb")]
    json: bool,
    /// Serve one GDB, on 127.0.0.1 unless an IP address is given; 0 takes any free port
    #[arg(long, value_name = "[IP:]PORT", value_parser = socket)]
    gdb: Option<SocketAddr>,
    /// Debug in a window, with the picture, the code and a timeline
    #[arg(long, conflicts_with_all = ["json", "gdb", "headless"])]
    gui: bool,
    /// Where your labels are kept [default: your data folder]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    run: Run,
}

fn socket(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let on_loopback = text
        .trim_start_matches("localhost")
        .trim_start_matches(':')
        .parse()
        .map(|port| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| "write a port such as 1234, or 127.0.0.1:1234")
}

pub fn data_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("undercroft"))
}

/// In the file that is given, or else in the data folder.
pub fn keep_labels(debugger: &mut Debugger, file: Option<&Path>) -> Result<()> {
    let blueprint = debugger.session().blueprint();
    let usual = || Some(blueprint.saves_folder(&data_folder()?.join("labels")).with_added_extension("toml"));
    file.map(Path::to_owned).or_else(usual).map_or(Ok(()), |path| debugger.keep_labels(&path))
}

impl Debug {
    /// However it ends, the run's saves and outputs are written.
    pub fn run(&self) -> Result<Status> {
        let listener = self.gdb.map(|address| TcpListener::bind(address).about(address)).transpose()?;
        let source = self.demo.map_or_else(|| Source::Media(self.media.clone()), Source::Demo);
        if self.gui {
            return crate::window::debug(self.run.options(source), self.labels.as_deref(), self.script.clone());
        }
        let mut debugger = Debugger::new(Session::start(self.run.options(source))?);
        keep_labels(&mut debugger, self.labels.as_deref())?;

        let mut lines = Lines::new(debugger.interrupter())?;
        let (outcome, console) = if self.json {
            let mut requests = Requests::new(debugger);
            let outcome = self
                .script(requests.console())
                .and_then(|ended| ended.map_or_else(|| answer(&mut requests, &mut lines), Ok));
            (outcome, requests.into_console())
        } else {
            let mut console = Console::new(debugger, showing());
            let outcome = self.script(&mut console).and_then(|ended| match (ended, &listener) {
                (Some(status), _) => Ok(status),
                (None, Some(listener)) => serve(&mut console, listener),
                (None, None) if self.script.is_some() => Ok(Status::Done),
                (None, None) => converse(&mut console, &mut lines),
            });
            (outcome, console)
        };
        let status = outcome.unwrap_or_else(|error| {
            tell(&error.to_string());
            Status::BadInput
        });
        let debugger = console.into_debugger();
        let end = debugger.end();
        let (failure, message) = match debugger.into_session().finish(&end)? {
            Verdict::Done => return Ok(status),
            Verdict::Unmet(message) => (Status::Unmet, message),
            Verdict::Stuck(message) => (Status::Stuck, message),
        };
        tell(&message);
        Ok(if matches!(status, Status::Done) { failure } else { status })
    }

    /// Gives a status if nothing is to follow.
    fn script(&self, console: &mut Console) -> Result<Option<Status>> {
        let Some(path) = &self.script else { return Ok(None) };
        let Reply { text, status, .. } = console.run_script(path)?;
        Ok(match status {
            debugger::Status::Done => None,
            debugger::Status::Quit => Some(Status::Done),
            debugger::Status::Unmet | debugger::Status::Interrupted => {
                tell(&text);
                Some(Status::Unmet)
            }
        })
    }
}

fn show(text: &str) -> Result<bool> {
    print(&(text.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n"))
}

fn showing() -> impl FnMut(Message) {
    let mut filter = ConsoleFilter::default();
    move |message| {
        let shown = match message {
            Message::Console(text) => print(&filter.filter(&text)),
            Message::Note(note) => return tell(&note),
            line => show(&line.to_string()),
        };
        // With nobody to read a log, a run that only logs would never end.
        if !shown.unwrap_or(false) {
            lines::interrupt();
        }
    }
}

/// A refused command ends nothing. From a pipe, it sets the exit status.
fn converse(console: &mut Console, lines: &mut Lines) -> Result<Status> {
    let mut status = Status::Done;
    if lines.is_terminal() {
        show(&format!("{}\n`help` lists the commands; Ctrl-C breaks in.", console.debugger().position()))?;
    }
    while let Some(line) = lines.next(Some(console)) {
        match line.and_then(|line| console.execute(&line)) {
            Ok(reply) if reply.status == debugger::Status::Quit => break,
            Ok(reply) if !reply.text.is_empty() && !show(&reply.text)? => break,
            Ok(reply) if reply.status == debugger::Status::Unmet && matches!(status, Status::Done) => {
                status = Status::Unmet
            }
            Ok(_) => {}
            Err(error) => {
                tell(&error.to_string());
                status = Status::BadInput;
            }
        }
    }
    Ok(if lines.is_terminal() { Status::Done } else { status })
}

fn answer(requests: &mut Requests, lines: &mut Lines) -> Result<Status> {
    while let Some(line) = lines.next(None) {
        let (reply, quits) = requests.answer(line);
        if !print(&format!("{reply}\n"))? || quits {
            break;
        }
    }
    Ok(Status::Done)
}

fn serve(console: &mut Console, listener: &TcpListener) -> Result<Status> {
    tell(&format!("waiting for {}", gdb::greeting(console, listener)?));
    gdb::serve(console, listener).map(|()| Status::Done)
}
