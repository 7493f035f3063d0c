//! `undercroft capture`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use clap::Args;
use undercroft::{Error, MachineKind, Result, Source, Verdict};
use undercroft_captures::{Attendant, CaptureOptions, capture_run};

use crate::arguments::{Run, one_of};
use crate::{QUIT, Status, tell};

const EXAMPLES: &str = "\
Examples:
  undercroft capture games/captive --until 'pc == 0824:6633' --keys keys.txt -o here
  undercroft capture nexus.cue --frames 500 --skip 430 --format ymir -o title
  undercroft capture csb.stx --seconds 18,36 --format csb -o startup
  undercroft capture --demo pc --frames 900 -o lantern";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Capture {
    /// What to run; further images are spare disks
    #[arg(required_unless_present = "demo")]
    media: Vec<PathBuf>,
    /// Run a machine's built-in rehearsal instead
    #[arg(long, value_name = "MACHINE", value_parser = one_of::<MachineKind>(), conflicts_with = "media")]
    demo: Option<MachineKind>,
    /// The folder to make. An earlier capture there is replaced, unless it has been changed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    options: CaptureOptions,
    #[command(flatten, next_help_heading = "The run, which is always headless")]
    run: Run,
}

/// Puts notes on stderr, and ends a run at Ctrl-C.
pub struct Terminal;

impl Terminal {
    pub fn attend() -> Result<Self> {
        ctrlc::set_handler(|| QUIT.store(true, Ordering::Relaxed)).map(|()| Self).map_err(Error::new)
    }
}

impl Attendant for Terminal {
    fn tell(&mut self, note: &str) {
        tell(note);
    }

    fn wants_more(&mut self) -> bool {
        !QUIT.load(Ordering::Relaxed)
    }
}

impl Capture {
    pub fn run(self) -> Result<Status> {
        let run = self.run.options(self.demo.map_or(Source::Media(self.media), Source::Demo));
        let (status, message) = match capture_run(run, &self.output, &self.options, &mut Terminal::attend()?)? {
            Verdict::Done => return Ok(Status::Done),
            Verdict::Unmet(message) => (Status::Unmet, message),
            Verdict::Stuck(message) => (Status::Stuck, message),
        };
        tell(&format!("{message}; the capture's receipt says so"));
        Ok(status)
    }
}
