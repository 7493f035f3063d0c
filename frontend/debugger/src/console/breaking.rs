//! Commands that set and manage breakpoints.

use serde_json::json;
use strum::VariantArray;
use undercroft::{Result, refuse, suggestion};
use undercroft_machine::EventKind;

use super::arguments::{self, at_most, first_word, needed, unquoted};
use super::{Console, Reply};
use crate::{Access, Debugger, Rule, Trigger};

const KEYWORDS: [&str; 5] = ["if", "after", "once", "log", "lua"];

pub fn code(console: &mut Console, rest: &str) -> Result<Reply> {
    add(console, rest, |console, address| {
        if console.debugger.parse(needed(Some(address), "an address")?)?.is_condition() {
            refuse!("give an address, and then `if {address}`");
        }
        Ok(Trigger::Code(address.into()))
    })
}

pub fn watch(console: &mut Console, rest: &str) -> Result<Reply> {
    add(console, rest, |console, what| {
        let (word, after) = first_word(what);
        let (access, what) = word.parse().map_or((Access::Write, what), |access| (access, after));
        let (word, after) = first_word(what);
        let is_port = word.eq_ignore_ascii_case("port");
        let [at, length] = at_most(if is_port { after } else { what })?;
        let at = needed(at, "a place")?;
        Ok(match is_port {
            true => Trigger::Port { first: console.number(at)?, count: console.number_or(length, 1)?.max(1), access },
            false => {
                let length = length.map(|length| console.number(length)).transpose()?;
                Trigger::Memory { at: at.into(), length, access }
            }
        })
    })
}

pub fn catch(console: &mut Console, rest: &str) -> Result<Reply> {
    add(console, rest, |console, what| {
        let (word, which) = first_word(what);
        let (word, name) = (word.to_lowercase(), unquoted(which).unwrap_or(which).to_owned());
        let kind = match &*word {
            "file" | "file-read" => return Ok(Trigger::File(name)),
            "frame" if which.is_empty() => return Ok(Trigger::Frame(None)),
            "frame" => return Ok(Trigger::Frame(Some(console.number(which)?))),
            "line" => return Ok(Trigger::Line(console.number(needed(Some(which), "a line's number")?)?)),
            "os" => Ok(EventKind::Service),
            "trap" | "int" => Ok(EventKind::Exception),
            other => other.parse(),
        };
        let Ok(kind) = kind else {
            let kinds = EventKind::VARIANTS.iter().map(ToString::to_string);
            let kinds: Vec<_> = ["os", "file", "frame", "line"].map(String::from).into_iter().chain(kinds).collect();
            refuse!("give one of {}{}", kinds.join(", "), suggestion(&word, kinds.iter().map(String::as_str)))
        };
        Ok(match kind {
            EventKind::Interrupt | EventKind::Exception if !which.is_empty() => {
                Trigger::Event { kind, vector: Some(console.number(which)?), name: String::new() }
            }
            _ => Trigger::Event { kind, vector: None, name },
        })
    })
}

fn add(console: &mut Console, line: &str, trigger: fn(&Console, &str) -> Result<Trigger>) -> Result<Reply> {
    let (head, mut next) = arguments::cut(line, &KEYWORDS);
    let mut rule = Rule::new(trigger(console, head)?);
    let mut seen = Vec::new();
    while let Some((keyword, rest)) = next {
        let (text, following) = if keyword == "lua" { (rest, None) } else { arguments::cut(rest, &KEYWORDS) };
        match keyword {
            _ if seen.contains(&keyword) => refuse!("give `{keyword}` once"),
            "if" => rule.condition = Some(needed(Some(text), "a condition after `if`")?.into()),
            "after" => rule.skip = console.number(needed(Some(text), "a count after `after`")?)?,
            "once" => rule.once = at_most::<0>(text).map(|_| true)?,
            "log" => rule.log = Some(arguments::list(text).into_iter().map(String::from).collect()),
            _ if rule.log.is_some() => refuse!("give `log` or `lua`, not both; Lua can print"),
            _ => rule.action = Some(console.check_lua(needed(Some(text), "code after `lua`")?)?.into()),
        }
        seen.push(keyword);
        next = following;
    }
    console.debugger.add_breakpoint(rule)?;
    let (text, value) = describe(&console.debugger).pop().unwrap_or_default();
    Ok(Reply::new(text, value))
}

fn describe(debugger: &Debugger) -> Vec<(String, serde_json::Value)> {
    let described = debugger.breakpoints().map(|breakpoint| {
        let places: Vec<_> =
            debugger.breakpoint_places(breakpoint.id).into_iter().map(|place| debugger.locate(place)).collect();
        let at = match (&breakpoint.rule.trigger, &places[..]) {
            (Trigger::Code(_) | Trigger::Memory { .. }, []) => ", when its program is in memory".into(),
            _ => places.iter().map(|place| format!(", at {place}")).collect::<String>(),
        };
        let mut value = json!(breakpoint);
        value["places"] = json!(places);
        (format!("{breakpoint}{at}"), value)
    });
    described.collect()
}

pub fn list(console: &mut Console, rest: &str) -> Result<Reply> {
    at_most::<0>(rest)?;
    let (lines, values): (Vec<_>, Vec<_>) = describe(&console.debugger).into_iter().unzip();
    Ok(Reply::new(if lines.is_empty() { "there are no breakpoints".into() } else { lines.join("\n") }, values))
}

/// Changes none unless all exist.
fn change(console: &mut Console, rest: &str, act: fn(&mut Debugger, u32) -> Result<()>) -> Result<Reply> {
    let all: Vec<_> = console.debugger.breakpoints().map(|breakpoint| breakpoint.id).collect();
    let named =
        || arguments::split(rest).into_iter().map(|number| console.number(number)).collect::<Result<Vec<u32>>>();
    let ids = if needed(Some(rest), "breakpoints' numbers, or `all`")?.eq_ignore_ascii_case("all") {
        all.clone()
    } else {
        named()?
    };
    if let Some(id) = ids.iter().find(|id| !all.contains(id)) {
        refuse!("there is no breakpoint {id}; `breakpoints` lists them");
    }
    all.into_iter().filter(|id| ids.contains(id)).try_for_each(|id| act(&mut console.debugger, id))?;
    Ok(Reply::default())
}

pub fn delete(console: &mut Console, rest: &str) -> Result<Reply> {
    change(console, rest, Debugger::remove_breakpoint)
}

pub fn disable(console: &mut Console, rest: &str) -> Result<Reply> {
    change(console, rest, |debugger, id| debugger.enable_breakpoint(id, false))
}

pub fn enable(console: &mut Console, rest: &str) -> Result<Reply> {
    change(console, rest, |debugger, id| debugger.enable_breakpoint(id, true))
}
