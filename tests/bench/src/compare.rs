//! Capturing, and comparing captures, at a usual size and at ten times that.

use std::path::Path;

use undercroft::{MachineKind, Options, Source};
use undercroft_captures::{CaptureOptions, CompareOptions, Layout, Verdict, capture_run, compare, compare_against};

use crate::Result;
use crate::table::{Table, milliseconds, timed};

/// By then the Saturn's rehearsal is in its dungeon.
const FIRST_FRAME: u64 = 300;
const SKIP_OPENING: &str = "100:start:4";
const TURN_AND_WALK: &str = "wait 10 s\npress space\nwait 2 s\npress right right up";

/// Each with how many frames are usual.
const STREAMS: [(&str, Layout, u64, &str); 3] = [
    ("Mednafen stream", Layout::Mednafen, 20, "runtime-vdp12.raw"),
    ("Folder of pictures", Layout::Mednafen, 20, "frames"),
    ("Ymir VDP1 trace", Layout::Ymir, 70, "dumps/vdp1-command-trace.csv"),
];
const SEARCHED_FRAMES: u64 = 1200;

pub fn run() -> Result<Table> {
    let mut table = Table::new("Captures", &["Job", "Usual size", "Time", "Ten times that"]);
    let scratch = tempfile::tempdir()?;
    let demo = |machine, input: &str, frames| -> Result<Options> {
        let path = scratch.path().join(format!("{machine}.txt"));
        std::fs::write(&path, input)?;
        Ok(Options { source: Source::Demo(machine), input: Some(path), frames: Some(frames), ..Options::default() })
    };
    let mut row = |job: String, frames: u64, time: &dyn Fn(u64) -> Result<String>| -> Result<()> {
        table.row([job, format!("{frames} frames"), time(frames)?, time(10 * frames)?]);
        Ok(())
    };
    for (name, layout, frames, file) in STREAMS {
        row(format!("{name}: compare"), frames, &|frames| {
            let folder = scratch.path().join(format!("{layout}-{frames}"));
            if !folder.exists() {
                let options = CaptureOptions { layout, skip: Some(FIRST_FRAME), ..CaptureOptions::default() };
                capture_run(
                    demo(MachineKind::Saturn, SKIP_OPENING, FIRST_FRAME + frames)?,
                    &folder,
                    &options,
                    &mut (),
                )?;
            }
            time_equal(&folder.join(file))
        })?;
    }
    for (name, file) in [("picture", "frame.ppm"), ("1 MiB dump", "MEMDUMP.BIN")] {
        row(format!("PC {name}: search a run that never matches"), SEARCHED_FRAMES, &|frames| {
            let (folder, layout) = (scratch.path().join("sought"), Layout::Opencaptive);
            let options = CaptureOptions { layout, ..CaptureOptions::default() };
            capture_run(demo(MachineKind::Pc, TURN_AND_WALK, SEARCHED_FRAMES)?, &folder, &options, &mut ())?;
            let (run, sought) = (demo(MachineKind::Pc, "", frames)?, folder.join(file));
            let (found, time) = timed(|| compare_against(&sought, run, None, &CompareOptions::default(), &mut ()));
            match found?.best {
                Some(best) if best.frames_searched == frames => Ok(milliseconds(time)),
                _ => Err("the search ended early".into()),
            }
        })?;
    }
    Ok(table)
}

fn time_equal(path: &Path) -> Result<String> {
    let (found, time) = timed(|| compare(path, path, &CompareOptions::default()));
    match found? {
        found if found.verdict == Verdict::Equal => Ok(milliseconds(time)),
        found => Err(found.to_string().into()),
    }
}
