//! Compares a trace with a run, which is recorded as the trace was and never stored.

use std::path::Path;

use undercroft::{End, Event, Moment, Options, Progress, Result, Session, refuse};

use crate::file::Feed;
use crate::recorder::Recorder;
use crate::trace::{self, Source};
use crate::{CompareOptions, Comparison, Format, Record, Selection, Verdict, compare, firestaff};

/// Unless the user bounds the run, it ends so many frames after the last of our own trace,
const SPARE_FRAMES: u64 = 600;
/// and for a peer's, whose frames say nothing of ours, after so many.
const FRAMES_FOR_A_PEER: u64 = 10_000;

/// The trace is A, and the run B. The run's outputs, such as its save state, are written at the divergence, and only if
/// there is one.
pub fn compare_against(path: &Path, mut run: Options, options: &CompareOptions) -> Result<Comparison> {
    if run.saves.is_some() {
        refuse!("a comparison never uses the saves folder; start it with --load-state");
    }
    let mut theirs = trace::open(path)?;
    let facts = theirs.facts().clone();
    for (key, value) in facts.header.settings.iter() {
        if run.settings.get(key).is_none() {
            run.settings.set(key, value);
        }
    }
    let is_bounded = run.frames.is_some() || run.until.is_some();
    if !is_bounded {
        run.frames =
            Some(if facts.format == Format::Undercroft { last_frame(path)? + SPARE_FRAMES } else { FRAMES_FOR_A_PEER });
    }
    let selection = match facts.format {
        Format::Firestaff => Selection { what: firestaff::table_of(path)?.kinds.into(), ..Selection::default() },
        _ => facts.header.selection,
    };
    let mut session = Session::start(Options { wav: None, record: None, ..run.clone() })?;
    let mut recorder = Recorder::new(&mut session, &selection)?;
    let (header, mut end, mut notes) = (recorder.header().clone(), None, Vec::new());
    let next_section = || loop {
        let section = recorder.next_section();
        if section.is_some() || end.is_some() {
            return Ok(section);
        }
        if let Some(Event::Ended(reason)) = recorder.advance(&mut session)? {
            end = Some(reason);
            recorder.finish();
        }
        notes.extend(session.take_notes());
    };
    let mut ours: Box<dyn Source> = Box::new(Feed::new(header, next_section));
    if facts.format == Format::Firestaff {
        ours = firestaff::like(path, ours)?;
    }
    let (mut comparison, record) = compare::sources([&mut *theirs, &mut *ours], true, options)?;
    drop(ours);
    comparison.notes.extend(notes);
    match (end, run.frames) {
        (Some(End::Stuck(reason)), _) => comparison.notes.push(format!("the guest cannot go on: {reason}")),
        (Some(End::Frames), Some(frames)) if !is_bounded && comparison.verdict == Verdict::Incomplete => {
            comparison.notes.push(format!("the run was stopped after {frames} frames; --frames gives it more"));
        }
        _ => {}
    }
    let has_outputs =
        [&run.save_state, &run.screenshot, &run.report, &run.wav, &run.record].iter().any(|path| path.is_some());
    if let (Some(divergence), Some(record), true) = (&mut comparison.divergence, record, has_outputs) {
        divergence.state.clone_from(&run.save_state);
        run_to(run, &record)?;
    }
    Ok(comparison)
}

fn last_frame(path: &Path) -> Result<u64> {
    let (mut source, mut record) = (trace::open(path)?, Record::default());
    while source.read(&mut record)? {}
    Ok(record.frame.min(u32::MAX.into()))
}

/// The comparison reads ahead, so the place is reached by running again.
fn run_to(options: Options, record: &Record) -> Result<()> {
    let mut session = Session::start(options)?;
    let goal = Moment::Instruction { cpu: record.cpu.into(), count: record.count };
    while !matches!(session.step_with(None, Some(goal))?, Progress::Arrived | Progress::Event(Event::Ended(_))) {}
    session.finish(&End::Until).map(drop)
}
