//! A capture against a run. Frame numbers never line up between emulators, so the run is searched.
//!
//! A run is deterministic. The first pass only scores; a second, with the user's outputs, stops at the best place,
//! where a capture is taken and compared like any other.

use std::path::Path;

use undercroft::{About, End, Event, Moment, Options, Progress, Result, Session, refuse};

use super::search::{Score, Target};
use super::{CompareOptions, Comparer, Item, folders};
use crate::read::Format;
use crate::receipt::{self, Receipt};
use crate::report::{Best, Comparison, Finding, Side};
use crate::write::PICTURE_FILE;
use crate::{Attendant, CaptureOptions, capture_now};

/// How far a run with no stop of its own is searched: four to six minutes.
const USUAL_FRAMES: u64 = 18_000;

struct Found {
    moment: Moment,
    frame: u64,
    score: Score,
    frames_searched: u64,
}

/// The run's outputs, such as its save state, are written at the best match, or where a trace diverges. `keys` is the
/// file of state keys, for a capture that has a state.
pub fn compare_against(
    capture: &Path,
    run: Options,
    keys: Option<&Path>,
    options: &CompareOptions,
    to: &mut dyn Attendant,
) -> Result<Comparison> {
    let item = Item::open(capture)?;
    let mut comparer = Comparer::new(options);
    comparer.audit(&item)?;
    if let Format::Trace(_) = item.format {
        let found = undercroft_trace::compare_against(capture, run, &options.traces)?;
        comparer.add(&undercroft::files::name(capture), Finding::Trace(Box::new(found)));
        return Ok(comparer.finish([item.side(), Side { path: "the run".into(), format: "live".into() }]));
    }
    if run.saves.is_some() {
        refuse!("--against runs more than once, so it cannot keep saves; start from a state with --load-state");
    }
    let mut target = comparer.target(&item)?;
    // First, so that an output that cannot be written is refused before the search.
    let mut last = Session::start(Options { frames: None, until: None, ..run.clone() })?;
    let frames = run.frames.or(Some(USUAL_FRAMES).filter(|_| run.until.is_none()));
    let (screenshot, wav, save_state, record, report) = (None, None, None, None, None);
    let quiet = Options { frames, screenshot, wav, save_state, record, report, render_all: false, ..run };

    let mut found = search(Session::start(quiet.clone())?, &mut target, &mut comparer, to)?;
    if found.score.bytes > 0 && target.picture.is_none() && target.commands.is_none() {
        let mut session = Session::start(quiet)?;
        run_to(&mut session, Moment::Frame(found.frame.saturating_sub(1)), u64::MAX)?;
        if let Some(moment) = target.nearest_write(&mut session, found.frame + 1, found.score.bytes)? {
            found.moment = moment;
        }
    }
    let end = run_to(&mut last, found.moment, found.frame.saturating_sub(2))?;
    let scratch = tempfile::tempdir().about("a folder for the run's capture")?;
    let ours = Item { path: scratch.path().join("run"), format: Format::Folder };
    let notes =
        capture_now(&last, &ours.path, &CaptureOptions { keys: keys.map(Path::to_owned), ..Default::default() })?;
    comparer.notes.extend(notes);
    comparer.is_against_run = true;
    comparer.items([&item, &ours])?;

    let (now, name) = (last.machine().counters(), last.blueprint().name().to_owned());
    last.finish(&end)?;
    let is_within_frame = !matches!(found.moment, Moment::Frame(_));
    let best = Best { frame: now.frames, cycle: now.cycles, is_within_frame, frames_searched: found.frames_searched };
    Ok(Comparison { best: Some(best), ..comparer.finish([item.side(), Side { path: name, format: "run".into() }]) })
}

fn search(mut session: Session, target: &mut Target, comparer: &mut Comparer, to: &mut dyn Attendant) -> Result<Found> {
    session.draw_frames(target.picture.is_some());
    let first_frame = session.machine().counters().frames;
    let mut goal = target.stamp.as_ref().map(|stamp| stamp.moment);
    let mut found = Found { moment: session.here(), frame: first_frame, score: Score::WORST, frames_searched: 0 };
    loop {
        let progress = session.step_with(None, goal)?;
        goal = goal.filter(|_| !matches!(progress, Progress::Arrived));
        if matches!(progress, Progress::Event(Event::WantsConsole)) {
            continue;
        }
        session.take_notes().iter().for_each(|note| to.tell(note));
        let frame = session.machine().counters().frames;
        found.frames_searched = frame.saturating_sub(first_frame);
        if let Some(score) = target.improves(&mut session, comparer.options, found.score) {
            found = Found { moment: session.here(), frame, score, ..found };
        }
        match progress {
            _ if found.score == Score::default() => break,
            Progress::Event(Event::Ended(End::Stuck(why) | End::TimedOut(why))) => {
                comparer.notes.push(format!("the search ended early: {why}"));
                break;
            }
            Progress::Event(Event::Ended(_)) => break,
            _ if !to.wants_more() => refuse!("interrupted at frame {frame}"),
            _ => {}
        }
    }
    if found.score == Score::WORST {
        refuse!("none of the run's {} frames has the picture's size, or holds the region", found.frames_searched);
    }
    Ok(found)
}

/// Draws the frames after `undrawn`.
fn run_to(session: &mut Session, moment: Moment, undrawn: u64) -> Result<End> {
    loop {
        session.draw_frames(session.machine().counters().frames >= undrawn);
        match session.step_with(None, Some(moment))? {
            Progress::Arrived => return Ok(End::Frames),
            Progress::Event(Event::Ended(end)) => return Ok(end),
            _ => {}
        }
    }
}

impl Comparer<'_> {
    fn target(&mut self, capture: &Item) -> Result<Target> {
        let (mut target, path) = (Target::default(), capture.path.display());
        let mut items = vec![capture.clone()];
        if capture.format == Format::Folder {
            self.folders.push(capture.path.clone());
            items = folders::evidence(&capture.path, true)?.into_values().collect();
            if items.iter().any(|item| item.path.ends_with(PICTURE_FILE)) {
                items.retain(|item| !item.format.is_picture() || item.path.ends_with(PICTURE_FILE));
            }
            if items.iter().filter(|item| item.format.is_picture()).count() > 1 {
                refuse!("{path}: it has pictures of several moments; name one of them");
            }
            let receipt = Receipt::open(&capture.path.join(receipt::FILE));
            target.stamp = receipt.ok().and_then(|mut receipt| receipt.shots.pop());
        }
        for item in &items {
            if self.is_for_picture(item, false) && (item.format.is_picture() || items.len() == 1) {
                target.picture = Some(self.picture_of(item)?);
            } else if item.holds_commands() {
                target.commands = Some(self.last_list(item)?);
            } else if item.format.is_memory() {
                self.memory_of(&[item])?.next()?.iter().flat_map(|record| &record.blocks).for_each(|block| {
                    target.add_memory(block);
                });
            }
        }
        match capture.format {
            _ if target.picture.is_some() || target.commands.is_some() || target.has_memory() => Ok(target),
            Format::Dump => refuse!("{path}: give the address of its first byte with --base"),
            format => refuse!("{path} ({format}) has no picture, memory, VDP1 list or trace to look for"),
        }
    }
}
