//! Runs fuzzing targets for a time, and prints a Markdown table of counts.

use std::num::NonZeroUsize;
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, thread};

use clap::Parser;
use undercroft_fuzz::{Counts, Target, targets};

#[derive(Parser)]
#[command(about = "Fuzzes parsers and machines, each up to its first panic, hang, runaway memory or difference")]
struct Arguments {
    /// All of them, if none is named
    targets: Vec<String>,
    /// Of CPU time, for each target
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// The first case's
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many targets run at once
    #[arg(long, short, default_value = "1")]
    jobs: NonZeroUsize,
    /// Run the targets in this process, and print only their rows
    #[arg(long, hide = true)]
    here: bool,
}

impl Arguments {
    fn run_here(&self, target: Target) -> bool {
        let name = target.name.clone();
        match target.run(self.seed..u64::MAX, Duration::from_secs(self.seconds)) {
            Ok(Counts { cases, got_far, cpu_time, peak_memory }) => {
                let (seconds, mebibytes) = (cpu_time.as_secs_f64(), peak_memory >> 20);
                println!("| {name} | {seconds:.0} | {cases} | {got_far} | {mebibytes} MiB |");
                true
            }
            Err(failure) => {
                eprintln!("{failure}");
                false
            }
        }
    }

    /// In a process of its own, a target's memory can be measured, and its hang or abort leaves the others running.
    fn run_apart(&self, name: &str) -> bool {
        let options = ["--here".into(), format!("--seconds={}", self.seconds), format!("--seed={}", self.seed)];
        let status = env::current_exe().and_then(|this| Command::new(this).arg(name).args(options).status());
        let has_passed = status.as_ref().is_ok_and(|status| status.success());
        if !has_passed {
            println!(
                "| {name} | failed: {} |",
                status.map_or_else(|error| error.to_string(), |status| status.to_string())
            );
        }
        has_passed
    }
}

fn main() -> ExitCode {
    let (arguments, mut all) = (Arguments::parse(), targets());
    let names: Vec<_> = all.iter().map(|target| target.name.clone()).collect();
    if let Some(unknown) = arguments.targets.iter().find(|name| !names.contains(name)) {
        eprintln!("there is no target {unknown}, only {}", names.join(", "));
        return ExitCode::from(2);
    }
    all.retain(|target| arguments.targets.is_empty() || arguments.targets.contains(&target.name));
    let have_passed = if arguments.here {
        all.into_iter().all(|target| arguments.run_here(target))
    } else {
        println!("| Target | CPU seconds | Cases | Got far | Peak memory |\n|---|---|---|---|---|");
        let (jobs, waiting) = (arguments.jobs.get().min(all.len()), Mutex::new(all.into_iter()));
        let next = || waiting.lock().ok()?.next();
        let failures = || std::iter::from_fn(next).filter(|target| !arguments.run_apart(&target.name)).count();
        thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(failures)).collect();
            workers.into_iter().all(|worker| worker.join().is_ok_and(|failures| failures == 0))
        })
    };
    if have_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
