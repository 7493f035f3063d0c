//! `undercroft compare`.

use std::path::{Path, PathBuf};

use clap::Args;
use undercroft::{Error, MachineKind, Result, Source, files, printable, refuse};
use undercroft_captures::{Attendant, CompareOptions, Verdict, compare, compare_against, compare_pairs};

use crate::arguments::{Run, one_of};
use crate::{Status, print, tell};

const EXAMPLES: &str = "\
Examples:
  undercroft compare original.png firestaff.ppm --region viewport --html report.html
  undercroft compare control/ with-input/
  undercroft compare MEMDUMP.BIN --against games/captive --input route.txt --save-state nearest.state
  undercroft compare manifest.json --masks masks

Exit status: 0 equal; 1 different, or one side is not whole; 2 bad usage or input.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// A trace, picture, dump, table or capture folder; alone, a paired-capture manifest
    a: PathBuf,
    /// Another
    b: Option<PathBuf>,
    /// Run these media, and find where they are most like A [default: within 18000 frames]
    #[arg(long, value_name = "MEDIA", num_args = 1.., conflicts_with = "b")]
    against: Vec<PathBuf>,
    /// The same with a machine's built-in rehearsal
    #[arg(long, value_name = "MACHINE", value_parser = one_of::<MachineKind>(), conflicts_with_all = ["b", "against"])]
    demo: Option<MachineKind>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Also write it as one page, with the pictures side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    options: CompareOptions,
    /// The state keys that A was captured with
    #[arg(long, value_name = "FILE", conflicts_with = "b", help_heading = RUN_HEADING)]
    keys: Option<PathBuf>,
    #[command(flatten, next_help_heading = RUN_HEADING)]
    run: Run,
}

const RUN_HEADING: &str = "With --against; outputs are written at the best match, or where a trace diverges";

/// A search writes nothing until it ends, so Ctrl-C can be left to end the process.
struct Teller;

impl Attendant for Teller {
    fn tell(&mut self, note: &str) {
        tell(note);
    }
}

impl Compare {
    pub fn run(self) -> Result<Status> {
        self.html.as_deref().map_or(Ok(()), check_page)?;
        let options = CompareOptions { keeps_pictures: self.html.is_some(), ..self.options };
        let is_live = self.demo.is_some() || !self.against.is_empty();
        let run = self.run.options(self.demo.map_or(Source::Media(self.against), Source::Demo));
        let outputs = [&run.save_state, &run.screenshot, &run.report, &run.wav, &run.record];
        if let Some(file) = outputs.into_iter().flatten().find(|file| is_within(file, &self.a)) {
            refuse!("{}: this is part of the capture; name a file outside it", file.display());
        }
        let has_files = outputs.into_iter().chain([&run.input, &run.load_state]).any(Option::is_some);
        if !is_live && (has_files || run.frames.is_some() || run.until.is_some()) {
            refuse!("the options of a run need --against MEDIA");
        }
        let comparison = match &self.b {
            Some(b) => compare(&self.a, b, &options)?,
            None if is_live => compare_against(&self.a, run, self.keys.as_deref(), &options, &mut Teller)?,
            None => compare_pairs(&self.a, &options)?,
        };
        print(&match self.json {
            true => serde_json::to_string_pretty(&comparison).map_err(Error::new)? + "\n",
            false => printable(&comparison.to_string()),
        })?;
        if let Some(path) = &self.html {
            files::replace(path, comparison.html()?.as_bytes())?;
        }
        Ok(if comparison.verdict == Verdict::Equal { Status::Done } else { Status::Unmet })
    }
}

fn is_within(file: &Path, capture: &Path) -> bool {
    files::resolve(file).is_ok_and(|file| files::resolve(capture).is_ok_and(|capture| file.starts_with(capture)))
}

/// `compare --html a.png b.png` must not lose a picture.
fn check_page(path: &Path) -> Result<()> {
    const START: &[u8] = b"<!DOCTYPE html>";
    let head = if path.is_file() { files::head(path, START.len() as u64)? } else { Vec::new() };
    if !START.starts_with(&head) {
        refuse!("{}: this file is not a page, and would be lost; give --html another name", path.display());
    }
    Ok(())
}
