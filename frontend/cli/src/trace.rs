//! `undercroft trace`: records a run, or shows a trace. `docs/traces.md` explains it.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use undercroft::{About, MachineKind, Options, Result, Source, files, refuse};
use undercroft_trace::{Recording, Selection, Trace as TraceFile, ViewOptions, format_of, show};

use crate::arguments::{Run, one_of};
use crate::{Status, catch_quit, headless, play, tell};

const EXAMPLES: &str = "\
Examples:
  undercroft trace GAME.EXE --frames 100 -o game.trace
  undercroft trace --demo pc --frames 900 --address party.x --call step -o moves.csv
  undercroft trace game.trace --from-frame 50 --limit 20
  undercroft compare game.trace LOGCPU.TXT";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Trace {
    /// What to run; or a trace, ours or another emulator's, to show
    #[arg(required_unless_present = "demo", conflicts_with = "demo")]
    media: Vec<PathBuf>,
    /// Trace a machine's built-in rehearsal
    #[arg(long, value_name = "MACHINE", value_parser = one_of::<MachineKind>())]
    demo: Option<MachineKind>,
    /// Where the trace goes: as text if this ends in .txt, .csv or .jsonl [default, when showing: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    view: ViewOptions,
    #[command(flatten, next_help_heading = "What to record")]
    selection: Selection,
    #[command(flatten, next_help_heading = "The run")]
    run: Run,
}

impl Trace {
    pub fn run(&self) -> Result<Status> {
        match (&self.media[..], &self.output) {
            ([path], _) if path.is_file() && format_of(path).is_ok_and(|format| format.is_some()) => self.show(path),
            (_, Some(output)) => self.record(output),
            (_, None) => refuse!("this is not a trace to show; to record a run of it, give -o FILE"),
        }
    }

    fn record(&self, output: &Path) -> Result<Status> {
        if self.view.start().is_some() {
            refuse!("--from-record and --from-frame are for showing a trace; a recording begins at --start");
        }
        catch_quit()?;
        let source = self.demo.map_or_else(|| Source::Media(self.media.clone()), Source::Demo);
        let (options, stdin) = headless::prepare(Options { trace: Some(output.into()), ..self.run.options(source) });
        let mut unmet = None;
        let status = play(options, |session| {
            let mut recording = Recording::start(session, &self.selection, &self.view, output)?;
            let end = headless::drive(session, stdin, |session| recording.step(session))?;
            let summary = recording.finish()?;
            tell(&format!("recorded {} records", summary.records));
            unmet = summary.unmet;
            Ok(end)
        })?;
        unmet.iter().for_each(|message| tell(message));
        Ok(if matches!(status, Status::Done) && unmet.is_some() { Status::Unmet } else { status })
    }

    fn show(&self, path: &Path) -> Result<Status> {
        let Selection { what, limit, .. } = &self.selection;
        if self.selection != (Selection { what: what.clone(), limit: *limit, ..Selection::default() }) {
            refuse!("filters and triggers are for recording; a trace is shown with --what, --from-frame and --limit");
        }
        let (trace, output) = (TraceFile::open(path)?, self.output.as_deref());
        let style = self.view.style(output)?;
        let out: Box<dyn Write> = match output {
            None => Box::new(io::stdout().lock()),
            Some(output) if output.canonicalize().ok() == Some(path.canonicalize().about_file(path)?) => {
                refuse!("{}: that is the trace itself; choose another name", output.display())
            }
            Some(output) => Box::new(files::create(output)?),
        };
        let start = self.view.start();
        let Some(flaw) = show(trace, style, start, what, *limit, BufWriter::new(out))? else { return Ok(Status::Done) };
        tell(&format!("{}: {flaw}", path.display()));
        Ok(Status::Unmet)
    }
}
