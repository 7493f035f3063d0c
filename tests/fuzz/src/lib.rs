//! Seeded fuzzing. A *case* is one input, made from its seed alone, so any failure can be run again.
//! `docs/fuzzing.md` gives the method.

mod machines;
mod mend;
mod mutate;
mod parsers;

use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use fastrand::Rng;
use strum::VariantArray;
use undercroft::MachineKind;

const LONGEST_CASE: Duration = Duration::from_secs(60);
const MOST_MEMORY_BYTES: usize = 2 << 30;
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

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
        let (first, (results, watched)) = (seeds.start, mpsc::channel());
        let worker = std::thread::spawn(move || {
            let scratch = tempfile::tempdir().expect("there is a temporary folder");
            let (mut case, start) = (prepare(scratch.path()), ThreadTime::now());
            for seed in seeds.take_while(|_| start.elapsed() < time) {
                results.send(case(&mut Rng::with_seed(seed))).ok();
            }
            start.elapsed()
        });
        let (mut counts, mut case_start, mut last_look) = (Counts::default(), Instant::now(), Instant::now());
        let fault = loop {
            match watched.recv_timeout(WATCH_INTERVAL) {
                Ok(got_far) => {
                    (counts.cases, case_start) = (counts.cases + 1, Instant::now());
                    counts.got_far += u64::from(got_far);
                }
                Err(RecvTimeoutError::Disconnected) => match worker.join() {
                    Ok(cpu_time) => return Ok(Counts { cpu_time, ..counts }),
                    Err(_) => break "a panic",
                },
                Err(RecvTimeoutError::Timeout) if case_start.elapsed() > LONGEST_CASE => break "a hang",
                Err(RecvTimeoutError::Timeout) => {}
            }
            if last_look.elapsed() >= WATCH_INTERVAL {
                last_look = Instant::now();
                let memory = memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem);
                counts.peak_memory = counts.peak_memory.max(memory);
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
