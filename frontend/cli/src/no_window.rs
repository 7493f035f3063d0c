//! Stands for the window in a build without one.

use std::path::{Path, PathBuf};

use undercroft::{Options, Result, refuse};

use crate::Status;

pub fn start_screen() -> Result<Status> {
    refuse!("this build has no window; `undercroft --help` lists the commands")
}

pub fn play(_: Options) -> Result<Status> {
    refuse!("this build has no window; use --headless")
}

pub fn debug(_: Options, _: Option<&Path>, _: Option<PathBuf>) -> Result<Status> {
    refuse!("this build has no window; leave --gui out")
}
