//! Our engines beside each other, on small programs of our own.

use std::process::Command;
use std::time::Duration;

use undercroft::{EngineKind, Options, Source};

use crate::Result;
use crate::table::{Table, milliseconds};
use crate::tools::{output_of, time_frames, workload};

const FRAMES: u64 = 1400;

/// A row for each kind of a program: the JIT's time, the other engine's, and their ratio.
fn compare(mut table: Table, source: &str, kinds: &[&str], other: EngineKind) -> Result<Table> {
    let folder = tempfile::tempdir()?;
    for kind in kinds {
        let program = folder.path().join("TEST.COM");
        output_of(Command::new("nasm").arg(format!("-DKIND={kind}")).arg(workload(source)).arg("-o").arg(&program))?;
        let time = |engine| -> Result<Duration> {
            time_frames(
                Options { source: Source::Media(vec![program.clone()]), engine, ..Options::default() },
                0,
                FRAMES,
            )
        };
        let (ours, theirs) = (time(EngineKind::Jit)?, time(other)?);
        let ratio = format!("{:.2}x", theirs.div_duration_f64(ours));
        table.row([(*kind).into(), milliseconds(ours), milliseconds(theirs), ratio]);
    }
    Ok(table)
}

pub fn rewriting() -> Result<Table> {
    let table = Table::new("Code that changes itself: 20 emulated seconds", &["Kind", "JIT", "Interpreter", "Ratio"]);
    compare(table, "rewriting.asm", &["variables", "operand", "opcode", "compiled", "overlays"], EngineKind::Interp)
}

pub fn loops() -> Result<Table> {
    let table = Table::new("Exact hooks for loops: 20 emulated seconds", &["Loop", "Hooked", "JIT alone", "Gain"]);
    compare(table, "loops.asm", &["copy", "fill", "retrace", "timer"], EngineKind::JitAlone)
}
