//! Writes captures, in one layout or another.

mod firestaff;
mod folder;
mod mednafen;
mod own;
mod ymir;
mod ymir_traces;

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use undercroft::{End, Event, MachineKind, Options, Progress, Report, Result, Session, Verdict, files, refuse};

use crate::capture::Capture;
use crate::keys::Keys;
use crate::receipt::{self, Receipt, Stamp};
use crate::{Attendant, paired, read};
use folder::Folder;
pub(crate) use own::PICTURE_FILE;
use ymir_traces::Traces;

/// How the name of a shot's folder starts.
pub(crate) const SHOT_FOLDER: &str = "shot";
pub(crate) const STATE_FILE: &str = "state.json";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Layout {
    /// Picture, memory, registers, commands and state
    #[default]
    Undercroft,
    /// The reference side of Firestaff's paired-capture manifest; needs --keys
    Paired,
    /// Saturn: Ymir's dump folder, CSV traces and receipts
    Ymir,
    /// Saturn: runtime-vdp12.raw, RAM snapshots and frames
    Mednafen,
    /// ST and Amiga: start-up pictures and receipt.txt
    Csb,
    /// PC: a route's shots, viewport crops and TSV manifests
    Route,
    /// PC: MEMDUMP.BIN and a PPM frame
    Opencaptive,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct CaptureOptions {
    /// Whose layout to write
    #[arg(long = "format", value_enum, default_value_t, value_name = "FORMAT")]
    pub layout: Layout,
    /// Game-state values to capture: lines of KEY = EXPRESSION
    #[arg(long, value_name = "FILE")]
    pub keys: Option<PathBuf>,
    /// Take a shot at each of these emulated seconds since power-on
    #[arg(long, value_name = "S,S...", value_delimiter = ',')]
    pub seconds: Vec<u64>,
    /// After this many frames since power-on, capture every frame; for ymir, write the CSV traces from there
    #[arg(long, value_name = "N")]
    pub skip: Option<u64>,
    /// For ymir, also trace the SH-2s' reads and writes from START up to END, both hexadecimal
    #[arg(long, value_name = "START-END", value_parser = address_range, requires = "skip")]
    pub watch: Option<Range<u32>>,
    /// For paired, Firestaff's name for the game [default: that of the title]
    #[arg(long, value_parser = paired::GAME_IDS)]
    pub game: Option<String>,
}

fn address_range(text: &str) -> std::result::Result<Range<u32>, &'static str> {
    let (start, end) = text.split_once('-').ok_or("write it as 0x06000000-0x06001000")?;
    Some(read::address(start)?..read::address(end)?).filter(|range| !range.is_empty()).ok_or("END must be above START")
}

/// What one layout writes.
trait Sink {
    /// `place` is the capture's own part of the folder, for layouts that repeat their files' names: empty, or with `/`.
    fn add(&mut self, folder: &Folder, place: &str, capture: &Capture) -> Result<()>;

    fn finish(&mut self, _folder: &Folder, _run: &Report) -> Result<()> {
        Ok(())
    }
}

struct Writer {
    layout: Layout,
    keys: Keys,
    folder: Folder,
    sink: Box<dyn Sink>,
    stamps: Vec<Stamp>,
    last: Option<Report>,
}

impl Writer {
    fn create(path: &Path, session: &Session, options: &CaptureOptions, wav: Option<&Path>) -> Result<Self> {
        let (layout, machine) = (options.layout, session.blueprint().kind());
        let fits = match layout {
            Layout::Undercroft | Layout::Paired => true,
            Layout::Ymir | Layout::Mednafen => machine == MachineKind::Saturn,
            Layout::Route | Layout::Opencaptive => machine == MachineKind::Pc,
            Layout::Csb => !matches!(machine, MachineKind::Pc | MachineKind::Saturn),
        };
        if !fits {
            refuse!("--format {layout} is not for the machine `{machine}`");
        }
        if options.watch.is_some() && layout != Layout::Ymir {
            refuse!("--watch goes with --format ymir; `undercroft trace` records any machine's accesses");
        }
        let keys = options.keys.as_deref().map(|path| Keys::open(path, session)).transpose()?.unwrap_or_default();
        let folder = Folder::create(path)?;
        let sink: Box<dyn Sink> = match layout {
            Layout::Undercroft => Box::new(own::Own),
            Layout::Opencaptive => Box::new(own::OpenCaptive),
            Layout::Ymir => Box::new(ymir::Dumps { has_traces: options.skip.is_some() }),
            Layout::Mednafen => Box::new(mednafen::Streams::create(&folder)?),
            Layout::Paired => Box::new(firestaff::Pairs::new(session, &keys, options.game.clone())?),
            Layout::Csb => Box::new(firestaff::StartUp::new(machine, wav)),
            Layout::Route => Box::new(firestaff::Route::default()),
        };
        Ok(Self { layout, keys, folder, sink, stamps: Vec::new(), last: None })
    }

    /// Whether the layout keeps each capture in a folder of its own, and the one at the stop at the top.
    fn has_places(&self) -> bool {
        matches!(self.layout, Layout::Undercroft | Layout::Opencaptive | Layout::Ymir)
    }

    /// A shot has a label, which may be empty; the capture at the stop has none. Gives what the user should be told.
    fn add(&mut self, session: &Session, label: Option<&str>) -> Result<Vec<String>> {
        let capture = Capture::take(session, &self.keys, label.map(read::plain_name))?;
        let place = capture.stamp.label.as_ref().map_or_else(String::new, |label| {
            format!("{SHOT_FOLDER}{:04}{}{label}/", self.stamps.len() + 1, if label.is_empty() { "" } else { "-" })
        });
        self.sink.add(&self.folder, &place, &capture)?;
        if self.keys.names().next().is_some() && self.layout != Layout::Paired {
            self.folder.write_json(&format!("{place}{STATE_FILE}"), &capture.state)?;
        }
        self.stamps.push(capture.stamp);
        self.last = Some(capture.report);
        Ok(capture.unknown)
    }

    fn finish(mut self, shortfall: Option<String>) -> Result<()> {
        let Some(run) = self.last else { refuse!("nothing was captured") };
        self.sink.finish(&self.folder, &run)?;
        drop(self.sink);
        self.folder.publish(Receipt {
            version: receipt::VERSION,
            producer: receipt::PRODUCER.into(),
            layout: self.layout,
            machine: run.machine,
            title: run.title,
            media: run.media,
            firmware_hash: run.firmware_hash,
            settings: run.settings,
            shots: self.stamps,
            shortfall,
            files: Default::default(),
        })
    }
}

/// Captures the machine where it stands into a new folder. Gives what the user should be told.
pub fn capture_now(session: &Session, folder: &Path, options: &CaptureOptions) -> Result<Vec<String>> {
    let mut writer = Writer::create(folder, session, &CaptureOptions { skip: None, ..options.clone() }, None)?;
    let notes = writer.add(session, None)?;
    writer.finish(None)?;
    Ok(notes)
}

/// Runs, and captures each shot and the stop. With neither `frames` nor `until`, the run stops when its input and
/// `seconds` are used up. A run that falls short is captured too, and its receipt says so.
pub fn capture_run(run: Options, folder: &Path, options: &CaptureOptions, to: &mut dyn Attendant) -> Result<Verdict> {
    let has_own_stop = run.frames.is_some() || run.until.is_some();
    if !has_own_stop && run.input.is_none() && options.seconds.is_empty() {
        refuse!("say when to capture, with --frames, --until, --seconds or --input");
    }
    check_outside(folder, &run)?;
    let (frames, wav) = (run.frames, run.wav.clone());
    // Frames are drawn only if one of them may be wanted.
    let may_stop_anywhere = run.until.is_some() || run.input.is_some() || !options.seconds.is_empty();
    let mut session = Session::start(run)?;
    let mut writer = Writer::create(folder, &session, options, wav.as_deref())?;
    let traces = options.skip.filter(|_| options.layout == Layout::Ymir);
    let mut traces = traces.map(|_| Traces::create(&writer.folder, options.watch.clone())).transpose()?;
    let last_frame = frames.map(|frames| frames.saturating_add(session.machine().counters().frames));
    let mut seconds = options.seconds.clone();
    seconds.sort_unstable_by_key(|&second| std::cmp::Reverse(second));
    let mut is_open = false;

    let end = loop {
        let frame = session.machine().counters().frames;
        is_open |= options.skip.is_some_and(|skip| frame >= skip);
        let takes_all = is_open && traces.is_none();
        session.draw_frames(may_stop_anywhere || takes_all || last_frame == Some(frame + 1));
        let progress = match traces.as_mut().filter(|_| is_open) {
            Some(traces) => traces.step(&mut session)?,
            None => session.step_with(None, None)?,
        };
        let Progress::Event(event @ (Event::Frame | Event::Ended(_))) = progress else { continue };

        let (mut shots, machine) = (session.take_shots(), session.machine());
        while let Some(second) = seconds.pop_if(|due| *due <= machine.counters().cycles / machine.cycles_per_second()) {
            shots.push(format!("{second}s"));
        }
        if takes_all && shots.is_empty() && event == Event::Frame {
            shots.push(String::new());
        }
        for label in &shots {
            writer.add(&session, Some(label))?.iter().for_each(|note| to.tell(note));
        }
        session.take_notes().iter().for_each(|note| to.tell(note));
        match event {
            Event::Ended(end) => break end,
            _ if !to.wants_more() => break End::Quit,
            _ if !has_own_stop && session.is_live() && seconds.is_empty() => break End::Input,
            _ => {}
        }
    };

    if writer.has_places() || writer.stamps.is_empty() {
        writer.add(&session, None)?.iter().for_each(|note| to.tell(note));
    }
    traces.map_or(Ok(()), |traces| traces.finish(&writer.folder))?;
    let stopped = format!("the run stopped at frame {}", session.machine().counters().frames);
    let verdict = match (session.finish(&end)?, seconds.last(), options.skip) {
        (Verdict::Done, ..) if end == End::Quit => Verdict::Unmet(format!("{stopped}, when it was interrupted")),
        (Verdict::Done, Some(second), _) => Verdict::Unmet(format!("{stopped}, before second {second}")),
        (Verdict::Done, _, Some(skip)) if !is_open => Verdict::Unmet(format!("{stopped}, before --skip {skip}")),
        (verdict, ..) => verdict,
    };
    writer.finish(if let Verdict::Unmet(why) | Verdict::Stuck(why) = &verdict { Some(why.clone()) } else { None })?;
    Ok(verdict)
}

/// The folder is replaced whole, so the run's other outputs cannot go in it.
fn check_outside(folder: &Path, run: &Options) -> Result<()> {
    let place = |path: &Path| files::resolve(path).or_else(|_| std::path::absolute(path)).unwrap_or_default();
    let outputs = [&run.screenshot, &run.wav, &run.save_state, &run.record, &run.report, &run.saves];
    match outputs.into_iter().flatten().find(|output| place(output).starts_with(place(folder))) {
        Some(output) => refuse!("{}: this is inside the capture's folder; put it beside that", output.display()),
        None => Ok(()),
    }
}
