//! Commands that read and write the host's files.

use std::path::Path;

use serde_json::{Value, json};
use undercroft::{About, Error, Result, files, refuse, save_picture};
use undercroft_symbols::{Label, Placing};

use super::arguments::{self, at_most, needed, only_path};
use super::looking::{chip_values, commands_drawn, instant, register_values};
use super::{Console, Reply, Status};
use crate::Message;

const MOST_SCRIPT_BYTES: u64 = 16 << 20;
const MOST_DEPTH: usize = 8;

pub fn label(console: &mut Console, rest: &str) -> Result<Reply> {
    let [Some(name), address] = at_most(rest)? else {
        let labels: Vec<_> = console.debugger.symbols().labels().collect();
        let line = |Label { name, module, offset, .. }: &&Label| {
            format!("{name}  {}{offset:#X}", module.as_ref().map_or_else(String::new, |module| format!("{module}+")))
        };
        return Ok(Reply::list(&labels, "you have no labels", line));
    };
    let (place, _) = console.debugger.pointed_place(address.unwrap_or("pc"))?;
    console.debugger.label(name, place)?;
    Ok(Reply::of(console.debugger.locate(place)))
}

pub fn unlabel(console: &mut Console, rest: &str) -> Result<Reply> {
    console.debugger.unlabel(needed(Some(rest), "a label's name")?).map(|()| Reply::default())
}

pub fn load_symbols(console: &mut Console, rest: &str) -> Result<Reply> {
    let (path, rest) = arguments::path(rest)?;
    let (debugger, mut placing) = (&console.debugger, Placing::default());
    let space = debugger.view().space;
    placing.space = (space != 0).then(|| debugger.machine().spaces()[space].name.into());
    let (extra, mut next) = arguments::cut(rest, &["in", "at"]);
    at_most::<0>(extra)?;
    while let Some((keyword, rest)) = next {
        let (text, following) = arguments::cut(rest, &["in", "at"]);
        match keyword {
            "in" => placing.module = Some(needed(Some(text), "a program after `in`")?.into()),
            _ => placing.shift = Some(console.number(needed(Some(text), "an address after `at`")?)?),
        }
        next = following;
    }
    let imported = console.debugger.load_symbols(&path, &placing)?;
    let whose =
        if imported.modules.is_empty() { String::new() } else { format!(" in {}", imported.modules.join(", ")) };
    Ok(Reply::new(format!("{} names{whose}", imported.count), imported))
}

pub(super) fn written(path: &Path) -> Reply {
    Reply::new(format!("wrote {}", path.display()), json!({ "file": path.to_string_lossy() }))
}

pub fn ghidra(console: &mut Console, rest: &str) -> Result<Reply> {
    let (path, module) = arguments::path(rest)?;
    let script = console.debugger.ghidra_script(Some(module).filter(|module| !module.is_empty()))?;
    console.debugger.write_file(&path, script.as_bytes()).map(|()| written(&path))
}

pub fn dump(console: &mut Console, rest: &str) -> Result<Reply> {
    let (path, rest) = arguments::path(rest)?;
    let [address, length] = at_most(rest)?;
    let (debugger, machine) = (&console.debugger, console.debugger.machine());
    let (place, known) = debugger.pointed_place(needed(address, "an address")?)?;
    let length = known.filter(|_| length.is_none()).map_or_else(|| console.number(needed(length, "a length")?), Ok)?;
    let bytes = debugger.read(place, length)?;
    let mut facts = Value::from(instant(debugger)?);
    facts["start"] = json!(debugger.locate(place));
    facts["length"] = length.into();
    facts["cpus"] = machine.cpus().iter().map(|cpu| (cpu.name, register_values(cpu))).collect();
    facts["chips"] = machine.chips().iter().map(|chip| (chip.name, chip_values(chip))).collect();
    facts["palette"] = machine.palette().into();
    facts["modules"] = json!(debugger.symbols().layout(machine).modules());
    facts["display_list"] = commands_drawn(debugger).into();
    let side = path.with_added_extension("json");
    [&path, &side].into_iter().try_for_each(|path| debugger.session().check_output(path))?;
    files::replace(&path, &bytes)?;
    files::replace(&side, format!("{facts:#}\n").as_bytes()).map(|()| written(&path))
}

pub fn screenshot(console: &mut Console, rest: &str) -> Result<Reply> {
    let (path, session) = (only_path(rest)?, console.debugger.session());
    session.check_output(&path)?;
    save_picture(&session.picture()?, &path).map(|()| written(&path))
}

pub fn save_state(console: &mut Console, rest: &str) -> Result<Reply> {
    let (path, session) = (only_path(rest)?, console.debugger.session());
    session.check_output(&path)?;
    session.save_state(&path).map(|()| written(&path))
}

pub fn load_state(console: &mut Console, rest: &str) -> Result<Reply> {
    console.debugger.load_state(&only_path(rest)?)?;
    Ok(Reply::of(console.debugger.position()))
}

pub fn source(console: &mut Console, rest: &str) -> Result<Reply> {
    console.run_script(&only_path(rest)?)
}

impl Console {
    /// Runs a file of commands, whose replies go to the sink, or of Lua if its name ends in `.lua`. It ends at the
    /// first command that is refused or whose status is not `Done`.
    pub fn run_script(&mut self, path: &Path) -> Result<Reply> {
        let bytes = files::read(path, MOST_SCRIPT_BYTES)?;
        let text = undercroft_symbols::text(&bytes).about_file(path)?;
        match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("lua")) {
            true => self.run_lua(&text, &format!("@{}", path.display())),
            false => self.nested(|console| console.run_lines(&text, path)),
        }
    }

    pub(super) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MOST_DEPTH {
            refuse!("scripts run each other more than {MOST_DEPTH} deep");
        }
        self.depth += 1;
        let outcome = run(self);
        self.depth -= 1;
        outcome
    }

    fn run_lines(&mut self, text: &str, path: &Path) -> Result<Reply> {
        let lines = || (1..).zip(text.lines().flat_map(|line| line.split('\r')));
        let at = |number: u32, message: &dyn std::fmt::Display| format!("{}:{number}: {message}", path.display());
        // A slip of the pen is better found before a long run than after it.
        for (number, line) in lines().filter(|(_, line)| !arguments::without_comment(line).is_empty()) {
            super::Command::called(arguments::first_word(line).0).map_err(|error| Error::new(at(number, &error)))?;
        }
        for (number, line) in lines() {
            let reply = self.execute(line).map_err(|error| Error::new(at(number, &error)))?;
            match reply.status {
                Status::Done if reply.text.is_empty() => {}
                Status::Done => (self.sink)(Message::Print(reply.text)),
                Status::Quit => return Ok(reply),
                Status::Unmet | Status::Interrupted => return Ok(Reply { text: at(number, &reply.text), ..reply }),
            }
        }
        Ok(Reply::default())
    }
}
