//! Recording and comparing traces of the race's programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;
use undercroft::{Event, Options, Session, Source};
use undercroft_system::dosbox_log;
use undercroft_trace::{CompareOptions, Kind, Recording, Selection, Verdict, ViewOptions, compare};

use crate::Result;
use crate::table::{Table, timed};

const USUAL: u64 = 10_000_000;
const DOSBOX_LINES: u64 = 500_000;
/// So many that DOSBox is not paced by emulated time.
const DOSBOX_CYCLES: u32 = 1_000_000;

pub fn run() -> Result<Table> {
    let headings = ["Work", "Instructions", "Seconds", "Million a second", "Bytes each", "Beside DOSBox's `LOGL`"];
    let (mut table, folder) = (Table::new("Traces", &headings), TempDir::new()?);
    let mut row = |work: String, count: u64, time: Duration, bytes: Option<u64>, peer: Option<f64>| {
        let rate = count as f64 / time.as_secs_f64();
        let bytes = bytes.map(|bytes| format!("{:.2}", bytes as f64 / count as f64)).unwrap_or_default();
        let beside = peer.map(|peer| format!("{:.0}x", rate / peer)).unwrap_or_default();
        table.row([
            work,
            count.to_string(),
            format!("{:.2}", time.as_secs_f64()),
            format!("{:.2}", rate / 1e6),
            bytes,
            beside,
        ]);
        rate
    };

    let copy = folder.path().join("DUNGEON.COM");
    fs::copy(program("dungeon.com"), &copy)?;
    let logged =
        dosbox_log(&copy, DOSBOX_LINES, DOSBOX_CYCLES).inspect_err(|error| eprintln!("skipped dosbox-debug: {error}"));
    let peer = logged.ok().map(|(log, time)| {
        row("DOSBox logs `dungeon.com`".into(), DOSBOX_LINES, time, log.metadata().ok().map(|file| file.len()), None)
    });

    let [a, b] = ["a.trace", "b.trace"].map(|name| folder.path().join(name));
    for (name, count) in
        [("dungeon.prg", USUAL), ("dungeon.iso", USUAL), ("dungeon.com", USUAL), ("dungeon.com", 10 * USUAL)]
    {
        let (recorded, time) = timed(|| record(name, &[Kind::Instructions], count, &a));
        recorded?;
        row(format!("Record `{name}`"), count, time, Some(a.metadata()?.len()), peer.filter(|_| name.ends_with("com")));
        // With interrupts among its records, B's sections begin elsewhere than A's, and have other bytes.
        record(name, &[Kind::Instructions, Kind::Interrupts, Kind::Os], count, &b)?;
        forget_peak_memory();
        let (comparison, time) = timed(|| compare(&a, &b, &CompareOptions::default()));
        let comparison = comparison?;
        let has_ended = comparison.divergence.as_ref().is_none_or(|divergence| divergence.fields.is_empty());
        if !has_ended || comparison.verdict == Verdict::Incomplete {
            return Err(comparison.to_string().into());
        }
        let memory = peak_mebibytes().map(|peak| format!(", in {peak} MiB")).unwrap_or_default();
        row(format!("Compare two of those{memory}"), comparison.matched, time, None, None);
    }
    Ok(table)
}

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/bench/programs").join(name)
}

fn record(name: &str, what: &[Kind], limit: u64, path: &Path) -> Result<()> {
    let mut session = Session::start(Options { source: Source::Media(vec![program(name)]), ..Options::default() })?;
    let selection = Selection { what: what.into(), limit: Some(limit), ..Selection::default() };
    let mut recording = Recording::start(&mut session, &selection, &ViewOptions::default(), path)?;
    while !matches!(recording.step(&mut session)?, Event::Ended(_)) {}
    let records = recording.finish()?.records;
    if records == limit { Ok(()) } else { Err(format!("{name} ended after {records} records").into()) }
}

/// Linux alone keeps these figures.
fn forget_peak_memory() {
    fs::write("/proc/self/clear_refs", "5").ok();
}

fn peak_mebibytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes >> 10)
}
