//! Runs fuzzing targets for a time, and prints a Markdown table of counts.

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use undercroft_fuzz::{Counts, targets};

#[derive(Parser)]
#[command(about = "Fuzzes parsers and machines, and stops at the first panic, hang, runaway memory or difference")]
struct Arguments {
    /// All of them, if none is named
    targets: Vec<String>,
    /// For each target
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// The first case's
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> ExitCode {
    let (arguments, mut all) = (Arguments::parse(), targets());
    let names: Vec<_> = all.iter().map(|target| target.name.clone()).collect();
    if let Some(unknown) = arguments.targets.iter().find(|name| !names.contains(name)) {
        eprintln!("there is no target {unknown}, only {}", names.join(", "));
        return ExitCode::from(2);
    }
    all.retain(|target| arguments.targets.is_empty() || arguments.targets.contains(&target.name));
    println!("| Target | Cases | Got far | Peak memory |\n|---|---|---|---|");
    for target in all {
        let name = target.name.clone();
        match target.run(arguments.seed..u64::MAX, Duration::from_secs(arguments.seconds)) {
            Ok(Counts { cases, got_far, peak_memory }) => {
                println!("| {name} | {cases} | {got_far} | {} MiB |", peak_memory >> 20);
            }
            Err(failure) => {
                eprintln!("{failure}");
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}
