//! Runs one case of the list twice on each engine, and judges it.

use std::fs;

use undercroft::{HookMode, Options, Settings, Source};
use undercroft_machine::EngineKind;

use crate::{Case, Outcome, Result, Shelf, run, short_hash};

/// Of the 32,767 that a sample can reach: well above a chip's idle noise.
const AUDIBLE_SWING: i32 = 1000;

pub struct Checked {
    /// The first run's.
    pub outcome: Outcome,
    /// Empty if the case passed.
    pub faults: Vec<String>,
}

pub fn check(case: &Case, shelf: &Shelf) -> Result<Checked> {
    let scratch = tempfile::tempdir()?;
    let (drive, input) = (scratch.path().join("drive"), scratch.path().join("input.txt"));
    shelf.lay_out(case, &drive)?;
    fs::write(&input, &case.input)?;
    let mut settings = Settings::default();
    case.exec.iter().for_each(|line| settings.set(Settings::EXEC, line));
    case.settings.iter().for_each(|(key, value)| settings.set(key, value));
    let options = Options {
        source: Source::Media(vec![case.floppy.as_ref().map_or(Ok(drive), |hash| shelf.find(hash))?]),
        firmware: case.rom.iter().chain(&case.extension).map(|hash| shelf.find(hash)).collect::<Result<_>>()?,
        built_in_firmware: case.rom.is_none(),
        machine: Some(case.machine.parse()?),
        settings,
        input: Some(input),
        frames: Some(case.frames),
        ..Options::default()
    };

    // Only the first run is watched and heard, which must make no difference either.
    let outcome = run(Options { render_all: true, ..options.clone() })?;
    let mut faults = judge(case, &outcome);
    for (engine, hooks) in
        [(EngineKind::Jit, HookMode::Off), (EngineKind::Interp, HookMode::Exact), (EngineKind::Interp, HookMode::Off)]
    {
        if run(Options { engine, hooks, ..options.clone() })?.report.state_hash != outcome.report.state_hash {
            faults.push(format!("a further run, on {engine:?} with hooks {hooks}, ended in another state"));
        }
    }
    Ok(Checked { outcome, faults })
}

fn judge(case: &Case, outcome: &Outcome) -> Vec<String> {
    let Outcome { report, console, audio, overlay, .. } = outcome;
    let mut faults = Vec::new();
    let mut require = |holds: bool, fault: String| faults.extend((!holds).then_some(fault));

    let text = console.replace('\r', "");
    let mut rest = text.as_str();
    for piece in &case.prints {
        let found = rest.split_once(piece.as_str());
        require(found.is_some(), format!("did not print {piece:?}"));
        rest = found.map_or(rest, |(_, after)| after);
    }
    let output = short_hash(console.as_bytes());
    require(case.output.as_ref().is_none_or(|hash| *hash == output), format!("its output's hash is {output}"));
    let frame = &report.frame_hash[..output.len()];
    require(case.frame.as_ref().is_none_or(|hash| hash == frame), format!("its frame's hash is {frame}"));
    require(case.exit == report.guest_exit, format!("its exit status is {:?}", report.guest_exit));

    let stuck_as_listed = match (&case.stuck, &report.message) {
        (Some(expected), Some(message)) => message.contains(expected),
        (expected, message) => expected == message,
    };
    require(stuck_as_listed, report.message.clone().unwrap_or_else(|| "it did not stop".to_owned()));
    let notes: Vec<_> = report.unsupported.iter().map(ToString::to_string).collect();
    let expected = || case.unsupported.iter().chain(&case.notes);
    for note in &notes {
        require(expected().chain(&case.stuck).any(|listed| note.contains(listed)), note.clone());
    }
    for listed in expected() {
        require(notes.iter().any(|note| note.contains(listed)), format!("nothing was said of {listed:?}"));
    }

    if let Some(file) = &case.writes {
        let mut ends = overlay.values().filter_map(|part| Some(&part[part.len().checked_sub(file.bytes)?..]));
        require(ends.any(|end| short_hash(end) == file.sha256), "did not write the file listed".to_owned());
    }
    // The second half, as a click at the start is not music.
    let levels = || audio[audio.len() / 2..].iter().map(|&[left, _]| i32::from(left));
    let swing = levels().max().unwrap_or(0) - levels().min().unwrap_or(0);
    require(!case.sounds || swing >= AUDIBLE_SWING, "it is silent".to_owned());
    faults
}
