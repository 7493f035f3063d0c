//! `undercroft bind`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use undercroft::{MachineKind, Result, Source, files, refuse};

use crate::arguments::{Run, one_of};
use crate::{QUIT, Status, catch_quit, tell};

#[derive(clap::Args)]
#[group(skip)]
pub struct Bind {
    /// What to run; further images are spare disks
    #[arg(required_unless_present = "demo")]
    media: Vec<PathBuf>,
    /// A built-in rehearsal, in place of media
    #[arg(long, value_name = "MACHINE", conflicts_with = "media", value_parser = one_of::<MachineKind>())]
    demo: Option<MachineKind>,
    /// A new file, for --hook-file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    run: Run,
}

impl Bind {
    pub fn run(self) -> Result<Status> {
        if self.output.symlink_metadata().is_ok() {
            refuse!("{}: it is there already, and is left as it is", self.output.display());
        }
        if let Err(cause) = files::resolve(&self.output) {
            refuse!("{}: its folder cannot be reached: {cause}", self.output.display());
        }
        catch_quit()?;
        let options = self.run.options(self.demo.map_or(Source::Media(self.media), Source::Demo));
        let bound = undercroft::bind(&options, &|| QUIT.load(Ordering::Relaxed))?;
        bound.notes.iter().for_each(|note| tell(note));
        if bound.count == 0 {
            tell("no routine was seen to keep a contract; try a run that draws or unpacks more");
            return Ok(Status::Unmet);
        }
        files::replace(&self.output, bound.text.as_bytes())?;
        tell(&format!(
            "routines bound: {}; use them with --hooks fast --hook-file {}",
            bound.count,
            self.output.display()
        ));
        Ok(Status::Done)
    }
}
