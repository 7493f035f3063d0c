//! The race of `../shared/bench`, on its own workload and on ours.

use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::table::Table;
use crate::tools::{command, output_of, shared_bench, workload};

/// Each machine, its programs' ending, the peer's fastest mode, and our options. DOSBox takes all the cycles it can.
const FIELD: [(&str, &str, &str, &str); 4] = [
    ("PC", "com", "dosbox-dynamic", "--cpu-mhz 1000"),
    ("ST", "prg", "hatari-fast", ""),
    ("Amiga", "adf", "fs-uae-fast", "--firmware builtin"),
    ("Saturn", "iso", "yabause", ""),
];
const OUR_WORKLOADS: [&str; 2] = ["ledger", "garden"];

/// Our rounds a second, and the peer's.
fn race(program: &Path, peer: &str, options: &str) -> Result<[f64; 2]> {
    let mut race = Command::new(shared_bench().join("race.py"));
    race.arg(program).args(["--seconds", "2", "--laps", "1", "--peer", peer, "--ours"]);
    let text = output_of(race.arg(format!("'{}' run --headless {options} {{}}", command()?.display())))?;
    let rates = text.lines().filter_map(|line| line.split_whitespace().nth(1)?.parse().ok()).collect::<Vec<f64>>();
    Ok(rates.try_into().map_err(|_| format!("race.py said: {text}"))?)
}

pub fn run() -> Result<Table> {
    let folder = tempfile::tempdir()?;
    for name in OUR_WORKLOADS {
        output_of(
            Command::new(shared_bench().join("build.py")).arg(workload(name).with_extension("c")).arg(folder.path()),
        )?;
    }
    let mut table =
        Table::new("The race, in rounds a second", &["Machine", "Workload", "Ours", "Peer", "Its rate", "Ratio"]);
    for (machine, ending, peer, options) in FIELD {
        let dungeon = shared_bench().join("programs/dungeon");
        let ours = OUR_WORKLOADS.map(|name| (name, folder.path().join(name), ""));
        let laps = [("dungeon", dungeon.clone(), ""), ("dungeon, `--hooks off`", dungeon, "--hooks off")];
        for (name, program, more) in laps.into_iter().chain(ours) {
            let [ours, theirs] = race(&program.with_extension(ending), peer, &format!("{options} {more}"))?;
            let figures = [format!("{ours:.0}"), peer.into(), format!("{theirs:.0}"), format!("{:.1}x", ours / theirs)];
            table.row([machine.into(), name.into()].into_iter().chain(figures));
        }
    }
    Ok(table)
}
