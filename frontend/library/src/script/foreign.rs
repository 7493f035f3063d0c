//! The input schedules of Firestaff's capture scripts, put into our own commands. Those on a wall clock run on emulated
//! time from power-on.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{About, Result, refuse};
use crate::words::{number, quoted};

const YMIR_OPTION: &str = "--capture-pad-input";
/// The lines of a route's log: those that hold a step, and those that do not.
const LOGGED_STEP: &str = "route-token";
const LOGGED_CLICK: &str = "click-mapped";

/// From bit 0 of Mednafen's pad word. These are the buttons that its masks press, which are not those that Firestaff's
/// notes name. Bit 12 presses nothing.
const MEDNAFEN_BUTTONS: [&str; 12] = ["z", "y", "x", "r", "up", "down", "left", "right", "b", "c", "a", "start"];
const MEDNAFEN_MASK: u64 = 0x1FFF;
const PAD_BUTTONS: [&str; 13] = ["up", "down", "left", "right", "start", "a", "b", "c", "x", "y", "z", "l", "r"];
const ROUTE_DIGITS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const ROUTE_COMMANDS: [&str; 4] = ["wait:", "shot:", "click:", "rclick:"];

/// X's names that are not ours once their underscores are gone.
#[rustfmt::skip]
const KEYSYMS: [(&str, &str); 19] = [
    ("shift_l", "leftshift"), ("shift_r", "rightshift"), ("control_l", "leftctrl"), ("control_r", "rightctrl"),
    ("alt_l", "leftalt"), ("alt_r", "rightalt"), ("prior", "pageup"), ("next", "pagedown"), ("print", "printscreen"),
    ("kp_add", "kpplus"), ("kp_subtract", "kpminus"), ("kp_decimal", "kpperiod"), ("equal", "equals"),
    ("grave", "backquote"), ("apostrophe", "quote"), ("bracketleft", "leftbracket"), ("bracketright", "rightbracket"),
    ("kp_begin", "kp5"), ("less", "iso"),
];

/// How long a timed key or click is held if the schedule does not say, and how long before a click the pointer moves.
const USUAL_MILLISECONDS: u64 = 80;

/// One of our commands, with the number of the line that it came from.
type Line = (usize, String);
/// The same for one word of a schedule.
type Entry<'a> = (usize, &'a str);

/// None if the text is in our own language. An error comes with its line's number in front.
pub(super) fn translate(text: &str) -> Result<Option<Vec<Line>>> {
    if text.trim_start().starts_with('[') {
        return from_key_log(text).map(Some);
    }
    let Some((_, first)) = entries(text).next() else { return Ok(None) };
    let is_route_command = |(_, word): Entry| ROUTE_COMMANDS.iter().any(|start| word.to_lowercase().starts_with(start));
    // `shot` is in both languages, and a bare key's name is more likely a forgotten `press`.
    let is_shot = |word: &str| word.eq_ignore_ascii_case("shot");
    let is_route = match super::parse::is_command(first) {
        true => is_shot(first) && entries(text).any(is_route_command),
        false => entries(text).any(|entry| is_route_command(entry) || (is_shot(entry.1) && route_key(first).is_ok())),
    };
    if first.starts_with(|digit: char| digit.is_ascii_digit()) && first.contains(':') {
        timed(entries(text)).map(Some)
    } else if is_route {
        entries(text).map(route_step).collect::<Result<Vec<_>>>().map(|steps| Some(steps.concat()))
    } else {
        Ok(None)
    }
}

/// The words, without what a schedule is pasted with: a variable's name, quotes, backslashes and Ymir's option.
fn entries(text: &str) -> impl Iterator<Item = Entry<'_>> {
    let lines = super::lines(text).filter(|(_, line)| !line.starts_with(LOGGED_CLICK));
    lines.flat_map(|(number, line)| {
        let words = line.split('#').next().unwrap_or_default().split_whitespace();
        let words = words.map(|word| word.rsplit('=').next().unwrap_or(word).trim_matches(['"', '\'', '\\']));
        words.filter(|word| !["", "export", YMIR_OPTION, LOGGED_STEP].contains(word)).map(move |word| (number, word))
    })
}

fn from_key_log(text: &str) -> Result<Vec<Line>> {
    #[derive(Deserialize)]
    struct Logged {
        event: String,
        route_item: Option<String>,
    }
    let log: Vec<Logged> = serde_json::from_str(text).about("1: this is not a route's key log")?;
    let steps = log.iter().filter(|logged| logged.event == "route_step").filter_map(|it| it.route_item.as_deref());
    Ok(steps.map(|step| route_step((1, step))).collect::<Result<Vec<_>>>()?.concat())
}

fn route_key(word: &str) -> Result<String> {
    let word = word.to_lowercase();
    let key = ROUTE_DIGITS.iter().position(|&name| name == word).map_or(word, |digit| digit.to_string());
    super::keys::Switch::named(&key).map(|_| key)
}

/// A DOSBox route's step. A shot waits for a frame's end, so that what follows comes after it.
fn route_step((line, word): Entry) -> Result<Vec<Line>> {
    let (command, rest) = word.split_once(':').unwrap_or((word, ""));
    let commands = match &*command.to_lowercase() {
        "wait" if number(rest).is_some() => vec![format!("wait {rest} ms")],
        "shot" => vec!["wait 1 frame".into(), format!("shot {}", quoted(rest))],
        "click" if is_point(rest) => vec![format!("click at {rest}")],
        "rclick" if is_point(rest) => vec![format!("click right at {rest}")],
        _ if word.contains(':') => refuse!("{line}: `{word}` is not wait:MS, shot:LABEL, click:X,Y or rclick:X,Y"),
        _ => vec![format!("press {}", route_key(word).about(line)?)],
    };
    Ok(commands.into_iter().map(|command| (line, command)).collect())
}

fn is_point(text: &str) -> bool {
    text.split_once(',').is_some_and(|(x, y)| number(x).and(number(y)).is_some())
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Frames,
    Milliseconds,
}

/// A key or a button, held for a time.
struct Hold {
    unit: Unit,
    start: u64,
    length: u64,
    switch: String,
    /// Where the pointer is to be.
    point: Option<String>,
}

/// Ymir's `FRAME:BUTTON:HOLD`, Mednafen's `FRAME:LENGTH:MASK`, and Hatari's and FS-UAE's `SECOND:WHAT[@MS]`.
fn holds(entry: &str) -> Result<Vec<Hold>> {
    let on_pad = |start, length, button: &str| -> Option<Hold> {
        let (start, length) = (number(start)?, number(length).filter(|&length| length > 0)?);
        Some(Hold { unit: Unit::Frames, start, length, switch: button.to_owned(), point: None })
    };
    let holds = match entry.to_lowercase().split(':').collect::<Vec<_>>()[..] {
        [start, button, length] if PAD_BUTTONS.contains(&button) => {
            on_pad(start, length, button).map(|hold| vec![hold])
        }
        [start, length, mask] => number(mask).filter(|&mask| mask <= MEDNAFEN_MASK).and_then(|mask| {
            let pressed = (0..).zip(MEDNAFEN_BUTTONS).filter(|(bit, _)| mask >> bit & 1 != 0);
            // The patch takes no frames for one.
            let length = if number(length)? == 0 { "1" } else { length };
            on_pad(start, length, "")?;
            pressed.map(|(_, button)| on_pad(start, length, button)).collect()
        }),
        [second, action] => {
            let (what, length) = action.split_once('@').map_or((action, None), |(what, ms)| (what, Some(number(ms))));
            let point = is_point(what).then(|| what.to_owned());
            let key = KEYSYMS.iter().find(|(keysym, _)| *keysym == what).map_or(what, |(_, ours)| ours);
            let switch = if point.is_some() { "mouse_left" } else { key }.to_owned();
            super::keys::Switch::named(&switch)?;
            let start = second.parse::<f64>().ok().filter(|second| second.is_finite() && *second >= 0.0);
            start.zip(length.unwrap_or(Some(USUAL_MILLISECONDS))).map(|(second, length)| {
                let start = (second * 1e3).round() as u64;
                vec![Hold { unit: Unit::Milliseconds, start, length: length.max(1), switch, point }]
            })
        }
        _ => None,
    };
    let Some(holds) = holds else {
        refuse!("`{entry}` is not FRAME:BUTTON:HOLD, FRAME:LENGTH:MASK, SECOND:KEY[@MS] or SECOND:X,Y[@MS]")
    };
    Ok(holds)
}

/// Entries may come in any order, and may overlap: a switch is down while any of them holds it.
fn timed<'a>(words: impl Iterator<Item = Entry<'a>>) -> Result<Vec<Line>> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Edge {
        Move,
        Down,
        Up,
    }
    let (mut edges, mut unit) = (Vec::new(), None);
    for (line, word) in words {
        // A comma parts Mednafen's entries, but also a click's X and Y.
        let word = word.trim_end_matches(',');
        let entries = if word.matches(':').count() > 1 { word.split(',').collect() } else { vec![word] };
        for entry in entries {
            for hold in holds(entry).about(line)? {
                if *unit.get_or_insert(hold.unit) != hold.unit {
                    refuse!("{line}: `{entry}`: a schedule is in frames or in seconds, not both");
                }
                let ahead = hold.start.saturating_sub(USUAL_MILLISECONDS);
                edges.extend(hold.point.map(|point| (ahead, Edge::Move, line, point)));
                edges.push((hold.start, Edge::Down, line, hold.switch.clone()));
                edges.push((hold.start.saturating_add(hold.length), Edge::Up, line, hold.switch));
            }
        }
    }
    edges.sort();
    let unit = if unit == Some(Unit::Frames) { "frames" } else { "ms" };
    let mut holders = BTreeMap::<String, usize>::new();
    let commands = edges.into_iter().filter_map(|(time, edge, line, what)| {
        let count = holders.entry(what.clone()).or_default();
        let (command, is_due) = match edge {
            Edge::Move => ("move to", true),
            Edge::Down => ("hold", std::mem::replace(count, *count + 1) == 0),
            Edge::Up => ("release", std::mem::replace(count, count.saturating_sub(1)) == 1),
        };
        is_due.then(|| (line, format!("at {time} {unit} {command} {what}")))
    });
    Ok(commands.collect())
}
