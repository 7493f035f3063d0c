//! Commands that show and change the machine as it is.

use serde_json::{Map, Value, json};
use undercroft::{Error, Result, frame_hash, refuse, suggestion};
use undercroft_machine::{Chip, CpuView};
use undercroft_symbols::pc_text;

use super::arguments::{self, at_most, clause, first_word, needed, unquoted};
use super::{Console, Reply, Status};
use crate::Debugger;
use crate::Place;
use crate::look::number;
use crate::sentry::mentions;

const USUAL_BYTES: u32 = 64;
const MOST_SHOWN_BYTES: u32 = 64 << 10;
const USUAL_INSTRUCTIONS: usize = 10;
const MOST_FOUND: usize = 256;

pub(super) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

pub fn print(console: &mut Console, rest: &str) -> Result<Reply> {
    let debugger = &console.debugger;
    let value = debugger.evaluate(needed(Some(rest), "an expression")?)?;
    let expression = debugger.parse(rest)?;
    if expression.is_hash() {
        return Ok(Reply::new(format!("\"{value:015x}\""), json!({ "value": value })));
    }
    let Some((place, length)) = debugger.place(rest).ok().filter(|_| expression.is_address()) else {
        return Ok(Reply::new(number(value), json!({ "value": value })));
    };
    let location = debugger.locate(place);
    let mut text = format!("{value:#X}, which is {location}");
    let mut reply = json!({ "value": value, "location": location });
    if let Some(record) = debugger.record(rest)? {
        if record.count == Some(1) {
            let fields = record.fields.iter().map(|(name, value)| format!("\n  {name} = {}", number(*value)));
            text += &fields.collect::<String>();
            reply["fields"] = record.fields.into_iter().map(|(name, value)| (name, Value::from(value))).collect();
        } else {
            text += &format!(", an array of {}: see {rest}[0]", record.structure);
        }
    } else if let Some(length) = length {
        let held = debugger.read_integer(place, length)?;
        text += &format!(", and holds {}", number(held.into()));
        reply["holds"] = held.into();
    }
    Ok(Reply::new(text, reply))
}

pub fn assert(console: &mut Console, rest: &str) -> Result<Reply> {
    let expression = console.debugger.parse(needed(Some(rest), "a condition")?)?;
    if console.debugger.value_of(&expression)?.is_some_and(|value| value != 0) {
        return Ok(Reply::new("", true));
    }
    let value = |source| console.debugger.evaluate(source).map_or_else(|_| "unknown".into(), number);
    let compared: String = expression.compared().map(|source| format!("; {source} is {}", value(source))).collect();
    Ok(Reply { status: Status::Unmet, ..Reply::new(format!("`{rest}` does not hold{compared}"), false) })
}

pub(super) fn register_values(view: &CpuView) -> Value {
    view.registers.iter().map(|register| (register.name, register.value)).collect()
}

pub fn registers(console: &mut Console, rest: &str) -> Result<Reply> {
    const TO_A_LINE: usize = 8;
    at_most::<0>(rest)?;
    let view = console.debugger.view();
    let each =
        view.registers.iter().map(|each| format!("{}={:02$X}", each.name, each.value, usize::from(each.bits / 4)));
    let lines: Vec<_> = each.collect::<Vec<_>>().chunks(TO_A_LINE).map(|line| line.join(" ")).collect();
    Ok(Reply::new(lines.join("\n"), register_values(&view)))
}

impl Console {
    /// By its name or its number.
    pub(super) fn cpu_called(&self, word: &str) -> Result<usize> {
        let names: Vec<_> = self.debugger.machine().cpus().iter().map(|cpu| cpu.name).collect();
        let found = names.iter().position(|name| name.eq_ignore_ascii_case(word)).or(word.parse().ok());
        let unknown = || Error::new(format!("no CPU is called `{word}`; there are: {}", names.join(", ")));
        found.filter(|&cpu| cpu < names.len()).ok_or_else(unknown)
    }
}

pub fn cpu(console: &mut Console, rest: &str) -> Result<Reply> {
    if !rest.is_empty() {
        console.debugger.select_cpu(console.cpu_called(rest)?)?;
        return Ok(Reply::of(console.debugger.position()));
    }
    let (debugger, cpus) = (&console.debugger, console.debugger.machine().cpus());
    let lines = cpus.iter().enumerate().map(|(index, cpu)| {
        let (mark, at) = (
            if index == debugger.cpu() { '*' } else { ' ' },
            debugger.locate(Place { space: cpu.space, address: cpu.code_address }),
        );
        format!("{mark} {} ({}) at {}, {at}\n", cpu.name, cpu.architecture, pc_text(cpu.architecture, cpu.pc))
    });
    Ok(Reply::new(lines.collect::<String>(), cpus.iter().map(|cpu| cpu.name).collect::<Vec<_>>()))
}

pub(super) fn chip_values(chip: &Chip) -> Value {
    chip.registers.iter().cloned().collect()
}

pub fn chips(console: &mut Console, rest: &str) -> Result<Reply> {
    let chips = console.debugger.machine().chips();
    let names: Vec<_> = chips.iter().map(|chip| chip.name).collect();
    match chips.iter().find(|chip| chip.name.eq_ignore_ascii_case(rest)) {
        _ if rest.is_empty() => Ok(Reply::new(names.join(", "), &names)),
        Some(chip) => {
            let lines = chip.registers.iter().map(|(name, value)| format!("{name} = {value}\n"));
            Ok(Reply::new(lines.collect::<String>(), chip_values(chip)))
        }
        None => refuse!("the chips are {}{}", names.join(", "), suggestion(rest, names.iter().copied())),
    }
}

pub(super) fn commands_drawn(debugger: &Debugger) -> Vec<Value> {
    let list = debugger.machine().display_list().into_iter();
    list.map(|command| json!({ "address": command.address, "words": command.words, "text": command.text })).collect()
}

pub fn display_list(console: &mut Console, rest: &str) -> Result<Reply> {
    at_most::<0>(rest)?;
    let line = |command: &Value| {
        format!("{:08X}  {}", command["address"].as_u64().unwrap_or(0), command["text"].as_str().unwrap_or(""))
    };
    Ok(Reply::list(&commands_drawn(&console.debugger), "no chip is following a list", line))
}

pub fn memory(console: &mut Console, rest: &str) -> Result<Reply> {
    const TO_A_LINE: usize = 16;
    let [address, length] = at_most(rest)?;
    let (place, _) = console.debugger.pointed_place(needed(address, "an address")?)?;
    let room = console.debugger.machine().spaces()[place.space].size - place.address;
    let length = console.number_or(length, USUAL_BYTES.min(room))?;
    if length > MOST_SHOWN_BYTES {
        refuse!("that is more than the {} KiB that are shown; `dump` writes a file", MOST_SHOWN_BYTES >> 10);
    }
    let (bytes, location) = (console.debugger.read(place, length)?, console.debugger.locate(place));
    let lines = bytes.chunks(TO_A_LINE).enumerate().map(|(row, bytes)| {
        let letters: String =
            bytes.iter().map(|&byte| if byte.is_ascii_graphic() { byte.into() } else { '.' }).collect();
        format!("\n{:08X}  {:<47}  {letters}", place.address as usize + row * TO_A_LINE, hexadecimal(bytes))
    });
    Ok(Reply::new(format!("{location}{}", lines.collect::<String>()), json!({ "location": location, "bytes": bytes })))
}

/// Text in quotes, `word N`, `long N`, or pairs of hexadecimal digits and `??`.
fn pattern(console: &Console, text: &str) -> Result<Vec<Option<u8>>> {
    if let Some(inside) = unquoted(needed(Some(text), "some bytes")?) {
        let read = || serde_json::from_str::<String>(text).ok();
        let text = if text.starts_with('"') { read() } else { Some(inside.into()) };
        return match text.filter(|text| text.is_ascii()) {
            Some(text) => Ok(text.bytes().map(Some).collect()),
            None => refuse!("text must be ASCII, with a backslash written as \\\\; give other bytes in hexadecimal"),
        };
    }
    let (word, value) = first_word(text);
    if let Some(shift) = ["byte", "word", "long"].iter().position(|size| size.eq_ignore_ascii_case(word)) {
        let (value, length) = (console.debugger.evaluate(value)?, 1usize << shift);
        if !(-1 << (8 * length - 1)..1 << (8 * length)).contains(&value) {
            refuse!("{value} does not fit a {word}");
        }
        let mut bytes = value.to_le_bytes()[..length].to_vec();
        console.debugger.order_bytes(console.debugger.view().space, &mut bytes);
        return Ok(bytes.into_iter().map(Some).collect());
    }
    let mut bytes = Vec::new();
    for word in text.split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
        let digits = word.trim_start_matches("0x").trim_start_matches("0X").trim_start_matches('$');
        let is_digit = |letter: char| letter.is_ascii_hexdigit() || letter == '?';
        if digits.is_empty() || (digits.len() > 1 && digits.len() % 2 != 0) || !digits.chars().all(is_digit) {
            refuse!("`{word}` is not bytes in hexadecimal; text goes in quotes, and a number after `word` or `long`");
        }
        let pairs = (0..digits.len()).step_by(2).map(|at| &digits[at..digits.len().min(at + 2)]);
        bytes.extend(pairs.map(|pair| u8::from_str_radix(pair, 16).ok()));
    }
    Ok(bytes)
}

pub fn find(console: &mut Console, rest: &str) -> Result<Reply> {
    let (what, within) = clause(rest, "in");
    let within = within.map(|range| {
        let [address, length] = at_most(range)?;
        let (place, known) = console.debugger.pointed_place(needed(address, "an address after `in`")?)?;
        Ok((place, known.filter(|_| length.is_none()).map_or_else(|| console.number(needed(length, "a length")?), Ok)?))
    });
    let found = console.debugger.search(&pattern(console, what)?, within.transpose()?, MOST_FOUND)?;
    let layout = console.debugger.symbols().layout(console.debugger.machine());
    let locations: Vec<_> = found.iter().map(|place| layout.locate(place.space, place.address)).collect();
    let mut reply =
        Reply::list(&locations, "it is not there", |location| format!("{:08X}  {location}", location.address));
    if found.len() == MOST_FOUND {
        reply.text += &format!("\nthese are the first {MOST_FOUND}");
    }
    Ok(reply)
}

pub fn poke(console: &mut Console, rest: &str) -> Result<Reply> {
    let address = needed(arguments::split(rest).first().copied(), "an address")?;
    let (place, _) = console.debugger.pointed_place(address)?;
    let bytes = pattern(console, rest[address.len()..].trim_start_matches([',', ' ', '\t']))?;
    let Some(bytes) = bytes.into_iter().collect::<Option<Vec<_>>>() else { refuse!("`??` cannot be written") };
    console.debugger.write(place, &bytes).map(|()| Reply::default())
}

pub fn set(console: &mut Console, rest: &str) -> Result<Reply> {
    let Some((target, value)) = rest.split_once('=') else { refuse!("give a target, `=` and a value") };
    let (target, value) = (target.trim(), needed(Some(value.trim()), "a value")?);
    if target.eq_ignore_ascii_case("pc") {
        console.debugger.set_pc(console.program_counter(value)?)?;
    } else {
        console.debugger.assign(target, console.debugger.evaluate(value)?)?;
    }
    Ok(Reply::default())
}

pub fn disassemble(console: &mut Console, rest: &str) -> Result<Reply> {
    const BEFORE: usize = 3;
    let [address, count] = at_most(rest)?;
    let (debugger, pc) = (&console.debugger, console.debugger.view().pc);
    let start =
        address.map_or_else(|| Ok(debugger.pc_before(pc, BEFORE)), |address| console.program_counter(address))?;
    let lines = debugger.disassemble(start, console.number_or(count, USUAL_INSTRUCTIONS as u16)?.into());
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        if index == 0 || line.location.symbol.as_ref().is_some_and(|symbol| symbol.offset == 0) {
            text += &format!("{}:\n", line.location);
        }
        text += &format!(
            "{} {line}\n",
            if line.pc == pc {
                "=>"
            } else if line.has_breakpoint {
                " *"
            } else {
                "  "
            }
        );
    }
    Ok(Reply::new(text, lines))
}

pub fn locate(console: &mut Console, rest: &str) -> Result<Reply> {
    let debugger = &console.debugger;
    let (place, _) = debugger.pointed_place(if rest.is_empty() { "pc" } else { rest })?;
    let (location, view) = (debugger.locate(place), debugger.view());
    let pc = if rest.is_empty() { view.pc } else { debugger.pc_of(place) };
    let is_segmented = pc != place.address;
    let label = if is_segmented { format!(" ({})", pc_text(view.architecture, pc)) } else { String::new() };
    Ok(Reply::new(format!("{:#X}{label} is {location}", place.address), location))
}

pub fn modules(console: &mut Console, rest: &str) -> Result<Reply> {
    at_most::<0>(rest)?;
    let machine = console.debugger.machine();
    let layout = console.debugger.symbols().layout(machine);
    let line = |start: u32, size: Option<u32>, name: &str| {
        let end = size.map_or_else(|| "?".into(), |size| format!("{:08X}", start.wrapping_add(size).wrapping_sub(1)));
        format!("{start:08X}-{end:<8}  {name}\n")
    };
    let programs = layout.modules().iter().map(|module| line(module.start, module.size, &module.name));
    let part = |region: undercroft_machine::Region| {
        line(region.range.start, Some(region.range.len() as u32), &region.name.replace('-', "_"))
    };
    let spaces: Vec<_> = machine.spaces().iter().map(|space| space.name).collect();
    let (programs, parts): (String, String) = (programs.collect(), machine.regions().into_iter().map(part).collect());
    Ok(Reply::new(format!("Programs\n{programs}Parts\n{parts}Spaces: {}", spaces.join(", ")), layout.modules()))
}

pub fn symbols(console: &mut Console, rest: &str) -> Result<Reply> {
    let layout = console.debugger.symbols().layout(console.debugger.machine());
    let mut found: Vec<_> = layout.symbols().filter(|(_, name)| mentions(name, rest)).collect();
    found.sort_unstable();
    Ok(Reply::list(&found, "no such symbol is in memory now", |(address, name)| format!("{address:08X}  {name}")))
}

/// The time and the hashes.
pub(super) fn instant(debugger: &Debugger) -> Result<Map<String, Value>> {
    let (counters, history) = (debugger.machine().counters(), debugger.session().history()?);
    let fields = [
        ("frame", json!(counters.frames)),
        ("line", json!(debugger.machine().beam().line)),
        ("cycle", json!(counters.cycles)),
        ("instruction", json!(debugger.view().instructions)),
        ("history_first_frame", json!(history.start().frames)),
        ("history_last_frame", json!(history.end().frames)),
        ("history_bytes", json!(history.bytes())),
        ("state_hash", json!(debugger.machine().save().state_hash())),
        ("frame_hash", json!(frame_hash(&debugger.session().picture()?))),
    ];
    Ok(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

pub fn status(console: &mut Console, rest: &str) -> Result<Reply> {
    at_most::<0>(rest)?;
    let fields = instant(&console.debugger)?;
    let text: String = fields.iter().map(|(name, value)| format!("{name} = {value}\n")).collect();
    Ok(Reply::new(text, fields))
}
