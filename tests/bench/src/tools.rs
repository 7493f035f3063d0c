//! Finding files, and running things.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use undercroft::{Event, Options, Session};

use crate::Result;
use crate::table::timed;

pub fn workload(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads").join(name)
}

pub fn shared_bench() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/bench")
}

/// The `undercroft` command of the same build.
pub fn command() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("undercroft"))
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

pub fn run_frames(session: &mut Session, frames: u64) -> Result<()> {
    let end = session.machine().counters().frames + frames;
    while session.machine().counters().frames < end {
        if let Event::Ended(end) = session.step()? {
            return Err(format!("the run ended early: {end:?}").into());
        }
    }
    Ok(())
}

/// How long some frames take, after some others.
pub fn time_frames(options: Options, skipped: u64, frames: u64) -> Result<Duration> {
    let mut session = Session::start(options)?;
    run_frames(&mut session, skipped)?;
    let (result, time) = timed(|| run_frames(&mut session, frames));
    result.map(|()| time)
}
