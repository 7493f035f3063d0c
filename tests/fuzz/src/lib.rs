//! Seeded fuzzing. A *case* is one input, made from its seed alone, so any failure can be run again.
//! `docs/fuzzing.md` gives the method.

mod evidence;
mod gdb;
mod machines;
mod mend;
mod mutate;
mod parsers;
mod saves;
mod typed;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use cpu_time::{ProcessTime, ThreadTime};
use fastrand::Rng;
use strum::VariantArray;
use undercroft::MachineKind;

/// In CPU time, so that a busy host makes no false hang.
const LONGEST_CASE: Duration = Duration::from_secs(60);
const MOST_MEMORY_BYTES: usize = 512 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
const WRITABLE: &str = "the scratch folder can be read and written";

/// Runs one case, and says whether it got far: the input was accepted, or the JIT ran.
type Case = Box<dyn FnMut(&mut Rng) -> bool>;

/// Makes a target's samples, in a scratch folder.
type Prepare = Box<dyn Fn(&Path) -> Case + Send>;

pub struct Target {
    pub name: String,
    prepare: Prepare,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub cases: u64,
    pub got_far: u64,
    /// Spent in cases, without making the samples.
    pub cpu_time: Duration,
    /// Of the whole process.
    pub peak_memory: usize,
}

pub fn targets() -> Vec<Target> {
    let parsers =
        parsers::TABLE.iter().map(|&(name, prepare)| Target { name: name.into(), prepare: Box::new(prepare) });
    let machines = MachineKind::VARIANTS.iter().flat_map(|&kind| {
        machines::TABLE.iter().map(move |&(name, prepare)| Target {
            name: format!("{kind}-{name}"),
            prepare: Box::new(move |_| prepare(kind)),
        })
    });
    parsers.chain(machines).collect()
}

impl Target {
    /// Runs those seeds, or as many as fit the CPU time. After a hang or runaway memory the case is still running, so the
    /// caller should end the process.
    pub fn run(self, seeds: Range<u64>, time: Duration) -> Result<Counts, String> {
        let Self { name, prepare } = self;
        let (first, (is_running, watched)) = (seeds.start, mpsc::channel::<()>());
        let tally = Arc::new([AtomicU64::new(0), AtomicU64::new(0)]);
        let shared_tally = tally.clone();
        let worker = std::thread::spawn(move || {
            let scratch = tempfile::tempdir().expect("there is a temporary folder");
            let (mut case, start) = (prepare(scratch.path()), ThreadTime::now());
            let (_is_running, [cases, got_far]) = (is_running, &*shared_tally);
            for seed in seeds.take_while(|_| start.elapsed() < time) {
                got_far.fetch_add(case(&mut Rng::with_seed(seed)).into(), Relaxed);
                cases.fetch_add(1, Relaxed);
            }
            start.elapsed()
        });
        let (mut counts, mut case_start) = (Counts::default(), ProcessTime::now());
        let fault = loop {
            let has_ended = watched.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Disconnected);
            let [cases, got_far] = tally.each_ref().map(|count| count.load(Relaxed));
            let memory = memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem);
            if cases != counts.cases {
                case_start = ProcessTime::now();
            }
            counts = Counts { cases, got_far, peak_memory: counts.peak_memory.max(memory), ..counts };
            if has_ended {
                match worker.join() {
                    Ok(cpu_time) => return Ok(Counts { cpu_time, ..counts }),
                    Err(_) => break "a panic",
                }
            }
            if case_start.elapsed() > LONGEST_CASE {
                break "a hang";
            }
            if counts.peak_memory > MOST_MEMORY_BYTES {
                break "runaway memory";
            }
        };
        Err(format!("{name}: {fault} at seed {}", first + counts.cases))
    }
}

#[test]
fn the_first_cases_pass() {
    let failure = |target: Target| {
        let is_parser = parsers::TABLE.iter().any(|(name, _)| *name == target.name);
        let (name, cases) = (target.name.clone(), if is_parser { 40 } else { 12 });
        match target.run(0..cases, Duration::MAX) {
            Ok(counts) => {
                eprintln!("{name}: {counts:?}");
                (counts.got_far == 0).then(|| format!("{name}: no case got far"))
            }
            Err(failure) => Some(failure),
        }
    };
    assert_eq!(targets().into_iter().filter_map(failure).collect::<Vec<_>>(), [""; 0]);
}
