//! Commands that put questions to the past, and to copies of the machine.

use serde_json::json;
use undercroft::expression::Target as Assigned;
use undercroft::{Error, Input, Result, refuse};

use super::arguments::{self, at_most, clause, first_word, needed};
use super::looking::hexadecimal;
use super::{Console, Reply};
use crate::past::{Argument, Invocation, Subject, Target, Touch};
use crate::{Authorship, Debugger, Place};

/// Of a list that may be long. JSON has all of it.
const MOST_SHOWN: usize = 20;

fn shown(lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = lines.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    lines.take(MOST_SHOWN).chain(more).map(|line| format!("  {line}\n")).collect()
}

pub fn backtrace(console: &mut Console, rest: &str) -> Result<Reply> {
    at_most::<0>(rest)?;
    let callers = console.debugger.call_stack()?;
    let lines: String = callers.iter().map(|caller| format!("\n  {caller}")).collect();
    Ok(Reply::new(format!("at {}{lines}", console.debugger.position().next.location), callers))
}

/// A pixel, or each byte of a field, the least significant first.
fn subjects(console: &Console, text: &str) -> Result<Vec<Subject>> {
    let lower = needed(Some(text), "an address, or `pixel X,Y`")?.to_lowercase();
    if let Some(pair) = lower.strip_prefix("pixel").filter(|pair| pair.is_empty() || pair.starts_with([' ', '('])) {
        let pair = pair.trim();
        let [x, y] = at_most(pair.strip_prefix('(').and_then(|pair| pair.strip_suffix(')')).unwrap_or(pair))?;
        return Ok(vec![Subject::Pixel {
            x: console.number(needed(x, "X,Y")?)?,
            y: console.number(needed(y, "X,Y")?)?,
        }]);
    }
    let (place, length) = console.debugger.place(text)?;
    let mut offsets: Vec<u8> = (0..length.filter(|&length| length <= 4).unwrap_or(1) as u8).collect();
    console.debugger.order_bytes(place.space, &mut offsets);
    let byte = |offset: u8| {
        Subject::Byte(console.debugger.canonical(Place { address: place.address.wrapping_add(offset.into()), ..place }))
    };
    Ok(offsets.into_iter().map(byte).collect())
}

pub fn who_wrote(console: &mut Console, rest: &str) -> Result<Reply> {
    let mut answers: Vec<Authorship> = Vec::new();
    for subject in subjects(console, rest)? {
        answers.extend(console.debugger.who_wrote(subject)?);
    }
    // One instruction that wrote several of the bytes is told once.
    let moment = |answer: &Authorship| answer.write.as_ref().map(|write| write.moment);
    let distinct = answers.chunk_by(|a, b| moment(a) == moment(b)).map(|same| same[0].to_string());
    Ok(Reply::new(distinct.collect::<Vec<_>>().join("\n"), &answers))
}

pub fn origin(console: &mut Console, rest: &str) -> Result<Reply> {
    let subject = subjects(console, rest)?.swap_remove(0);
    console.debugger.origin(subject).map(Reply::of)
}

fn argument(console: &Console, text: &str) -> Result<Argument> {
    let Some((name, values)) = text.split_once('=') else { refuse!("unexpected `{text}`") };
    let (name, debugger) = (name.trim().to_lowercase(), &console.debugger);
    let (target, bits) = match &*name {
        "arg.w" => (Target::Stack { bytes: 2 }, 16),
        "arg.l" => (Target::Stack { bytes: 4 }, 32),
        _ => match debugger.parse(&name)?.target(debugger.machine()) {
            Some(Assigned::Register { cpu, index, bits }) if cpu == debugger.cpu() => {
                let register = debugger.view().registers[index];
                if bits.len() < register.bits.into() {
                    refuse!("set the whole of `{}`, not only `{name}`", register.name);
                }
                (Target::Register(register.name.into()), register.bits.into())
            }
            Some(Assigned::Memory { space, address, length, bits }) if bits == (0..8 * length) => (
                Target::Memory { address: debugger.canonical(Place { space, address }), bytes: length as u8 },
                bits.end,
            ),
            _ => refuse!("`{name}` is not one of this CPU's registers, whole bytes of memory, arg.w or arg.l"),
        },
    };
    let value = |source: &str| match (debugger.evaluate(source)?, 1i64 << bits) {
        (value, span) if (-span / 2..span).contains(&value) => Ok(value.rem_euclid(span) as u32),
        (value, _) => refuse!("{value} does not fit the {bits} bits of `{name}`"),
    };
    let (first, last) = values.split_once("..").unwrap_or((values, values));
    let values = value(first)?..=value(last)?;
    if values.is_empty() {
        refuse!("the range of `{name}` runs backwards; write its ends without signs");
    }
    Ok(Argument { target, values })
}

pub fn call(console: &mut Console, rest: &str) -> Result<Reply> {
    let (rest, file) = clause(rest, "to");
    let file = file.map(arguments::only_path).transpose()?;
    if console.is_remote && file.is_some() {
        refuse!("files cannot be written through GDB");
    }
    let mut words = arguments::split(rest);
    let mut flag = |flag: &str| words.extract_if(.., |word| word.eq_ignore_ascii_case(flag)).count() > 0;
    let (is_far, allows_interrupts) = (flag("far"), flag("interrupts"));
    let routine = console.program_counter(needed(words.first().copied(), "a routine")?)?;
    let arguments = words[1..].iter().map(|word| argument(console, word)).collect::<Result<Vec<_>>>()?;
    let has_range = arguments.iter().any(|argument| argument.values.start() != argument.values.end());
    let invocation = Invocation { cpu: console.debugger.cpu(), routine, arguments, is_far, allows_interrupts };
    if let Some(path) = file {
        console.debugger.session().check_output(&path)?;
        let vectors = serde_json::to_string(&console.debugger.vectors(&invocation)?).map_err(Error::new)?;
        console.debugger.write_file(&path, (vectors + "\n").as_bytes())?;
        return Ok(super::files::written(&path));
    } else if has_range {
        refuse!("give `to FILE` for a range's results");
    }
    let (outcome, debugger) = (console.debugger.call(&invocation)?, &console.debugger);
    let registers: Vec<_> = outcome.registers.iter().map(|(name, value)| format!("{name}={value:X}")).collect();
    let changes = outcome.changes.iter().map(|change| {
        let [before, after] = [&change.before, &change.after].map(|bytes| hexadecimal(&bytes[..bytes.len().min(8)]));
        format!("{}, {} bytes: {before} -> {after}", debugger.locate_canonical(change.address), change.after.len())
    });
    let (instructions, cycles) = (outcome.instructions, outcome.cycles);
    let text = format!(
        "returned after {instructions} instructions, {cycles} cycles\n{}\n{}",
        registers.join(" "),
        shown(changes)
    );
    Ok(Reply::new(text, &outcome))
}

fn inputs(debugger: &Debugger, mut text: &str) -> Result<Vec<(u64, Input)>> {
    let mut lines = String::new();
    while let (line, Some(rest)) = clause(text, "then") {
        (lines, text) = (lines + line + "\n", rest);
    }
    debugger.session().timed_inputs(&(lines + text))
}

pub fn what_if(console: &mut Console, rest: &str) -> Result<Reply> {
    let (frames, rest) = first_word(rest);
    let frames = frames.parse().map_err(|_| Error::new("give a number of frames first"))?;
    let (first, second) = clause(rest.trim_start_matches("frames"), "vs");
    let debugger = &mut console.debugger;
    let [first, second] =
        [inputs(debugger, needed(Some(first), "some input")?)?, inputs(debugger, second.unwrap_or_default())?];
    let difference = debugger.what_if([&first, &second], frames)?;
    let mut value = json!(difference);
    let mut text = match &difference.first_branch {
        None => "both ran the same instructions\n".into(),
        Some(branch) => {
            let [at, first, second] =
                [branch.pc, branch.next[0], branch.next[1]].map(|pc| debugger.locate_code(branch.cpu, pc));
            value["first_branch"]["locations"] = json!([at, first, second]);
            let cause = if branch.is_interrupt { ", by an interrupt" } else { "" };
            format!(
                "they part in frame {} after {at}{cause}\n  the first goes to {first}\n  the second to {second}\n",
                branch.frame
            )
        }
    };
    for (which, reached) in
        ["first", "second"].iter().zip(&difference.only_in).filter(|(_, reached)| !reached.is_empty())
    {
        let lines = reached
            .iter()
            .map(|reached| format!("{} in frame {}", debugger.locate_code(reached.cpu, reached.pc), reached.frame));
        text += &format!("only the {which} reaches\n{}", shown(lines));
    }
    let changed = difference
        .changed
        .iter()
        .map(|range| format!("{}, {} bytes", debugger.locate_canonical(range.start), range.len()));
    text += &format!("{} ranges of memory differ\n{}", changed.len(), shown(changed));
    Ok(Reply::new(text, value))
}

/// Whether to turn something on, off or neither.
fn switch(word: &str) -> Result<Option<bool>> {
    match &*word.to_lowercase() {
        "" => Ok(None),
        "start" | "on" => Ok(Some(true)),
        "stop" | "off" => Ok(Some(false)),
        _ => refuse!("unexpected `{word}`"),
    }
}

pub fn profile(console: &mut Console, rest: &str) -> Result<Reply> {
    let (switch, costs) = (switch(rest)?, console.debugger.profile());
    switch.into_iter().for_each(|is_on| console.debugger.set_profiling(is_on));
    if switch == Some(true) {
        return Ok(Reply::default());
    }
    let Some(costs) = costs else { refuse!("nothing is counted yet; use `profile start`, then run") };
    let lines = costs.iter().map(|cost| {
        let (counts, name) =
            (&cost.counts, cost.routine.as_ref().map_or_else(|| "(already running)".into(), ToString::to_string));
        format!("{:>12} {:>12} {:>8}  {} {name}", counts.own_cycles, counts.total_cycles, counts.calls, cost.cpu_name)
    });
    Ok(Reply::new(format!("    own cycles   with calls    calls\n{}", shown(lines)), &costs))
}

pub fn coverage(console: &mut Console, rest: &str) -> Result<Reply> {
    let debugger = &mut console.debugger;
    if let Some(is_on) = switch(rest)? {
        debugger.set_covering(is_on);
        return Ok(Reply::default());
    }
    let Some(coverage) = &debugger.coverage else { refuse!("nothing is noted yet; use `coverage start`, then run") };
    let count = |touch| coverage.ranges(touch).iter().map(|range| range.len()).sum::<usize>();
    let [executed, read, written] = [Touch::Executed, Touch::Read, Touch::Written].map(count);
    let text = format!("{executed} instructions have run; {read} bytes are read and {written} written");
    Ok(Reply::new(text, json!({ "executed": executed, "read": read, "written": written })))
}
