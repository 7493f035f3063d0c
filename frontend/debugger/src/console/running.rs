//! Commands that move through the run.

use undercroft::{Moment, Result, refuse};

use super::arguments::{at_most, clause, first_word, needed};
use super::{Console, Reply};
use crate::Motion;

pub fn resume(_: &mut Console, rest: &str) -> Result<Motion> {
    at_most::<0>(rest).map(|_| Motion::Continue)
}

pub fn frames(console: &mut Console, rest: &str) -> Result<Motion> {
    let count = rest.trim_end_matches("frames").trim_end_matches(" frame");
    Ok(Motion::Frames(console.number(needed(Some(count), "a number of frames, or use `continue`")?)?))
}

pub fn step(console: &mut Console, rest: &str) -> Result<Motion> {
    Ok(Motion::Step(console.number_or(Some(rest), 1)?))
}

pub fn over(_: &mut Console, rest: &str) -> Result<Motion> {
    at_most::<0>(rest).map(|_| Motion::Over)
}

pub fn out(_: &mut Console, rest: &str) -> Result<Motion> {
    at_most::<0>(rest).map(|_| Motion::Out)
}

pub fn until(console: &mut Console, rest: &str) -> Result<Motion> {
    if console.debugger.parse(needed(Some(rest), "an address")?)?.is_condition() {
        refuse!("`until` takes an address; for a condition, write `wait {rest}`");
    }
    Ok(Motion::To(rest.into()))
}

/// Also as an input file has it: `wait until CONDITION`, and `wait 30 frames`.
pub fn wait(console: &mut Console, rest: &str) -> Result<Motion> {
    match first_word(rest) {
        ("until", condition) => Ok(Motion::Until(needed(Some(condition), "a condition")?.into())),
        (count, "frames" | "frame") => frames(console, count),
        (count, _) if rest.parse::<f64>().is_ok() => refuse!("give a condition, or write `run {count}` for frames"),
        _ => Ok(Motion::Until(needed(Some(rest), "a condition")?.into())),
    }
}

pub fn reverse_step(console: &mut Console, rest: &str) -> Result<Reply> {
    let count = console.number_or(Some(rest), 1)?;
    console.debugger.reverse_step(count).map(Reply::of)
}

pub fn reverse_continue(console: &mut Console, rest: &str) -> Result<Reply> {
    at_most::<0>(rest)?;
    console.debugger.reverse_continue().map(Reply::of)
}

pub fn go_to(console: &mut Console, rest: &str) -> Result<Reply> {
    let history = console.debugger.session().history()?;
    let (unit, amount) = first_word(rest);
    let number = |source| console.number(needed(Some(source), "a number")?);
    let moment = match (&*unit.to_lowercase(), clause(amount, "of")) {
        ("start", ("", None)) => Moment::Cycle(history.start().cycles),
        ("end", ("", None)) => Moment::Cycle(history.end().cycles),
        ("frame", _) => Moment::Frame(number(amount)?),
        ("cycle", _) => Moment::Cycle(number(amount)?),
        ("instruction", (count, None)) => Moment::Instruction { cpu: console.debugger.cpu(), count: number(count)? },
        ("instruction", (count, Some(cpu))) => Moment::Instruction {
            cpu: console.cpu_called(cpu.trim_start_matches("cpu").trim())?,
            count: number(count)?,
        },
        _ => refuse!("give a moment"),
    };
    console.debugger.go_to(moment).map(Reply::of)
}
