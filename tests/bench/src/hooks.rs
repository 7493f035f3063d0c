//! What each routine's hook gains. All are put in their routines' places, and then all but one.

use std::fs;
use std::path::Path;
use std::time::Duration;

use undercroft::{EngineKind, HookAccount, HookMode, MachineKind, Options, Session, Source};
use undercroft_system::drills;

use crate::Result;
use crate::table::{Table, timed};

const TRIES: usize = 3;
const TABLE_START: &str = "[[hooks]]\n";

pub fn run(programs: Option<&Path>) -> Result<Table> {
    let headings = ["Machine", "Hook", "Calls", "Gain a call over the JIT alone", "Over the JIT with its loop hooks"];
    let (mut table, folder) = (Table::new("Hooks for routines", &headings), tempfile::tempdir()?);
    let folder = folder.path();
    for (machine, few, many) in [(MachineKind::Pc, 4, 50), (MachineKind::St, 12, 1000), (MachineKind::Saturn, 12, 4000)]
    {
        let bound = undercroft::bind(&drills::build(machine, few, folder)?, &|| false)?;
        compare(&mut table, machine, &drills::build(machine, many, folder)?, &bound.text, folder)?;
    }
    let input = folder.join("input.txt");
    let turns = "press kp9 for 8 frames\n".repeat(400);
    fs::write(
        &input,
        format!("wait 30 frames\npress 1 enter 1 enter\nwait 1 s\npress space\nwait 3 s\n{turns}stop\n"),
    )?;
    let lantern = Options { source: Source::Demo(MachineKind::Pc), input: Some(input), ..Options::default() };
    compare(&mut table, MachineKind::Pc, &lantern, undercroft_guests::hooks::PC, folder)?;

    if let Some(program) = programs.map(|folder| folder.join("dos/lzexe/LZEXE.EXE")).filter(|path| path.exists()) {
        let options = Options { source: Source::Media(vec![program]), frames: Some(20), ..Options::default() };
        let (without, with) = (best(&Options { hooks: HookMode::Off, ..options.clone() })?.0, best(&options)?.0);
        table.row(["pc", "LZEXE, for a whole program", "1", &gain(without, with, 1), ""].map(String::from));
    }
    Ok(table)
}

fn compare(table: &mut Table, machine: MachineKind, options: &Options, bound: &str, folder: &Path) -> Result<()> {
    let time = |engine, left_out: &str| {
        let tables = bound.split(TABLE_START).skip(1).map(|fields| {
            format!("{TABLE_START}replace = {}\n{fields}", !fields.starts_with(&format!("name = \"{left_out}\"")))
        });
        let file = folder.join("hooks.toml");
        fs::write(&file, tables.collect::<String>())?;
        best(&Options { engine, hooks: HookMode::Fast, hook_files: vec![file], ..options.clone() })
    };
    let ((alone, hooks), (usual, _)) = (time(EngineKind::JitAlone, "")?, time(EngineKind::Jit, "")?);
    for hook in hooks.into_iter().filter(|hook| hook.replaced > hook.checked && !hook.exact) {
        let over_alone = gain(time(EngineKind::JitAlone, &hook.name)?.0, alone, hook.replaced);
        let over_usual = gain(time(EngineKind::Jit, &hook.name)?.0, usual, hook.replaced);
        table.row([machine.to_string(), hook.name, hook.replaced.to_string(), over_alone, over_usual]);
    }
    Ok(())
}

fn best(options: &Options) -> Result<(Duration, Vec<HookAccount>)> {
    let mut best = (Duration::MAX, Vec::new());
    for _ in 0..TRIES {
        let mut session = Session::start(options.clone())?;
        let (ended, time) = timed(|| session.run());
        ended?;
        best = (best.0.min(time), session.hooks());
    }
    Ok(best)
}

fn gain(without: Duration, with: Duration, calls: u64) -> String {
    format!("{:+.2} µs", (without.as_secs_f64() - with.as_secs_f64()) * 1e6 / calls as f64)
}
