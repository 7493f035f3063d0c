//! One program's coverage and names, as a script for Ghidra.

use std::ops::Range;

use serde_json::json;
use undercroft::{Result, refuse};
use undercroft_symbols::{linear, same_name};

use crate::Debugger;
use crate::past::Touch;

const SCRIPT: &str = include_str!("ghidra.py");

impl Debugger {
    /// For a program that is in memory, by default the one that is running.
    pub fn ghidra_script(&self, module: Option<&str>) -> Result<String> {
        let Some(coverage) = &self.coverage else { refuse!("nothing is noted yet; use `coverage start`, then run") };
        let (machine, view) = (self.machine(), self.view());
        let layout = self.symbols().layout(machine);
        let running = layout.locate(0, machine.canonical(view.space, view.code_address)).module;
        let wanted = module.or(running.as_ref().map(|running| &*running.name)).unwrap_or_default();
        let is_wanted =
            |name: &str| same_name(name, wanted) || name.split('.').next().is_some_and(|stem| same_name(stem, wanted));
        let Some(module) = layout.modules().iter().find(|module| is_wanted(&module.name)) else {
            let names: Vec<_> = layout.modules().iter().map(|module| &*module.name).collect();
            refuse!(
                "name a program that is in memory: {}",
                if names.is_empty() { "none is".into() } else { names.join(", ") }
            )
        };
        let whole = module.start..module.start.saturating_add(module.size.unwrap_or(u32::MAX));
        let offset = |address: u32| whole.contains(&address).then(|| address - whole.start);
        let ranges = |touch| {
            let within = |range: Range<u32>| {
                let (start, end) = (range.start.max(whole.start), range.end.min(whole.end));
                (start < end).then(|| [start - whole.start, end - whole.start])
            };
            coverage.ranges(touch).into_iter().filter_map(within).collect::<Vec<_>>()
        };
        let cpus = machine.cpus();
        let entry =
            |(cpu, pc): (usize, u32)| offset(machine.canonical(cpus[cpu].space, linear(cpus[cpu].architecture, pc)));
        // Ghidra takes no spaces in a name.
        let name = |(address, name): (u32, &str)| {
            Some((offset(address)?, name.replace(|letter: char| !letter.is_ascii_graphic(), "_")))
        };
        let run = json!({
            "program": module.name,
            "executed": ranges(Touch::Executed),
            "read": ranges(Touch::Read),
            "written": ranges(Touch::Written),
            "routines": coverage.entries().iter().copied().filter_map(entry).collect::<Vec<_>>(),
            "names": layout.symbols().filter_map(name).collect::<Vec<_>>(),
        });
        // JSON of numbers, text and lists is also Python.
        Ok(SCRIPT.replacen("RUN = None", &format!("RUN = {run}"), 1))
    }
}
