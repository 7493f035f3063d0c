//! Finds where two traces first part, reading each once and keeping only a few records.

mod align;
mod cursor;
mod exact;
mod peer;
mod registers;
mod report;

use std::path::Path;

use undercroft::{Error, Result, refuse};

use cursor::{Cursor, Window};
use report::SIDES;
pub use report::{Comparison, Divergence, FieldDifference, Side, Verdict};

use crate::record::{Cpu, Record};
use crate::trace::{self, Facts, Format, Source};
use crate::{Isa, Kind, firestaff};

const USUAL_CONTEXT: usize = 8;
const MOST_CONTEXT: usize = 1000;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct CompareOptions {
    /// Traces: how many records to show before the divergence [default: 8]
    #[arg(long, value_name = "N")]
    pub context: Option<usize>,
    /// Traces: compare only this CPU [default, against a log: the first that fits]
    #[arg(long = "trace-cpu", value_name = "NAME", id = "trace_cpu")]
    pub cpu: Option<String>,
    /// Traces: leave out a register, flag or field, `cycles`, or the results of `firmware` calls
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Traces: start where each first reaches this address, in hexadecimal or as SEG:OFF
    #[arg(long, value_name = "PC")]
    pub from: Option<String>,
    /// Traces: the same for B alone, if it is loaded elsewhere
    #[arg(long, value_name = "PC")]
    pub from_b: Option<String>,
}

impl CompareOptions {
    fn ignores(&self, name: &str) -> bool {
        self.ignore.iter().any(|ignored| ignored.eq_ignore_ascii_case(name))
    }
}

pub fn compare(a: &Path, b: &Path, options: &CompareOptions) -> Result<Comparison> {
    let (mut first, mut second) = (trace::open(a)?, trace::open(b)?);
    match (first.facts().format, second.facts().format) {
        (Format::Undercroft, Format::Firestaff) => first = firestaff::like(b, first)?,
        (Format::Firestaff, Format::Undercroft) => second = firestaff::like(a, second)?,
        _ => {}
    }
    Ok(sources([&mut *first, &mut *second], false, options)?.0)
}

/// How a walk along two traces ended.
#[derive(Default)]
struct Walk {
    matched: u64,
    notes: Vec<String>,
    /// Without this, one trace or both came to an end.
    parting: Option<Parting>,
}

struct Parting {
    windows: [Window; 2],
    fields: Vec<FieldDifference>,
}

impl Parting {
    fn at(cursors: &[Cursor; 2], fields: Vec<FieldDifference>) -> Self {
        Self { windows: cursors.each_ref().map(|cursor| cursor.window().clone()), fields }
    }
}

/// Also gives B's record at the divergence. If B is a run, it may go on past A's end.
pub(crate) fn sources(
    sources: [&mut dyn Source; 2],
    b_is_run: bool,
    options: &CompareOptions,
) -> Result<(Comparison, Option<Record>)> {
    let context = options.context.unwrap_or(USUAL_CONTEXT);
    if context > MOST_CONTEXT {
        refuse!("--context is at most {MOST_CONTEXT}");
    }
    let facts = sources.each_ref().map(|source| source.facts().clone());
    let plan = Plan::new(&facts, options)?;
    let [a, b] = sources;
    let mut cursors =
        [Cursor::new(a, &plan.kinds, plan.cpus[0], context)?, Cursor::new(b, &plan.kinds, plan.cpus[1], context)?];
    let starts = [options.from.as_ref(), options.from_b.as_ref().or(options.from.as_ref())];
    for ((cursor, start), side) in cursors.iter_mut().zip(starts).zip(SIDES) {
        if let Some(start) = start {
            go_to(cursor, start, side)?;
        }
    }
    let mut walk = match plan.peer_isa {
        Some(isa) => peer::walk(&mut cursors, isa, starts[1].is_some(), options)?,
        None if plan.kinds == [Kind::Rows] => exact::walk_rows(&mut cursors, options)?,
        None => exact::walk(&mut cursors, options)?,
    };
    walk.notes.splice(..0, plan.notes);
    conclude(walk, &mut cursors, b_is_run)
}

/// What can be compared, and how.
struct Plan {
    kinds: Vec<Kind>,
    cpus: [Option<u8>; 2],
    /// The instructions of one CPU are compared with allowance for where and how it ran.
    peer_isa: Option<Isa>,
    notes: Vec<String>,
}

impl Plan {
    fn new([a, b]: &[Facts; 2], options: &CompareOptions) -> Result<Self> {
        let [in_a, in_b] = [a, b].map(|facts| facts.header.selection.kinds());
        let mut kinds: Vec<_> = in_a.intersection(&in_b).copied().collect();
        if kinds.is_empty() {
            let [in_a, in_b] = [in_a, in_b].map(|kinds| list(kinds.iter()));
            refuse!("there is nothing to compare: A ({}) holds {in_a}, and B ({}) {in_b}", a.format, b.format);
        }
        if kinds == [Kind::Rows] {
            return Ok(Self { kinds, cpus: [None; 2], peer_isa: None, notes: Vec::new() });
        }
        let are_ours = a.format == Format::Undercroft && b.format == Format::Undercroft;
        if are_ours && a.header.machine != b.header.machine {
            refuse!("A is a trace of the {}, and B of the {}", a.header.machine, b.header.machine);
        }
        let place = |facts: &Facts| {
            (facts.header.firmware.clone(), facts.header.settings.get("load-segment").map(str::to_owned))
        };
        let is_peer = !are_ours || (place(a) != place(b) && kinds.contains(&Kind::Instructions));
        let cpus = [choose_cpu(a, b, options)?, choose_cpu(b, a, options)?];
        check_ignored(&a.header.cpus, &kinds, options)?;
        if is_peer {
            kinds = vec![Kind::Instructions];
        }
        let mut notes = Vec::new();
        if are_ours && a.header.media != b.header.media {
            notes.push("the traces are of different media".into());
        }
        let left_out: Vec<_> = in_a.union(&in_b).filter(|kind| !kinds.contains(kind)).collect();
        if !left_out.is_empty() {
            notes.push(format!("not compared: {}", list(left_out.into_iter())));
        }
        let peer_isa = is_peer.then(|| a.header.cpus[usize::from(cpus[0])].isa);
        Ok(Self { kinds, cpus: cpus.map(|cpu| (is_peer || options.cpu.is_some()).then_some(cpu)), peer_isa, notes })
    }
}

fn list(words: impl Iterator<Item = impl ToString>) -> String {
    words.map(|word| word.to_string()).collect::<Vec<_>>().join(", ")
}

/// Which of a trace's CPUs is set beside the other's.
fn choose_cpu(facts: &Facts, other: &Facts, options: &CompareOptions) -> Result<u8> {
    let name = options.cpu.as_ref().filter(|_| facts.format == Format::Undercroft);
    let fits = |cpu: &Cpu| {
        other.header.cpus.iter().any(|other| other.isa == cpu.isa)
            && name.is_none_or(|name| name.eq_ignore_ascii_case(&cpu.name))
    };
    let index = facts.header.cpus.iter().position(fits).ok_or_else(|| {
        let [own, others] = [facts, other].map(|facts| list(facts.header.cpus.iter().map(|cpu| &cpu.name)));
        let called = name.map(|name| format!(" called `{name}`")).unwrap_or_default();
        Error::new(format!("the traces have no CPU{called} in common: one has {own}, and the other {others}"))
    })?;
    Ok(index as u8)
}

/// Only events have fields of any name.
fn check_ignored(cpus: &[Cpu], kinds: &[Kind], options: &CompareOptions) -> Result<()> {
    let names =
        |cpu: &Cpu| cpu.isa.registers().map(|(_, name)| name).chain(cpu.isa.flags().1.iter().map(|flag| flag.0));
    let known: Vec<_> = cpus.iter().flat_map(names).chain(["cycles", "firmware"]).collect();
    let is_known = |name: &&String| known.iter().any(|known| known.eq_ignore_ascii_case(name));
    match options.ignore.iter().find(|name| !is_known(name)).filter(|_| kinds == [Kind::Instructions]) {
        Some(name) => refuse!("--ignore: `{name}` is not one of {}", list(known.iter())),
        None => Ok(()),
    }
}

fn go_to(cursor: &mut Cursor, start: &str, side: &str) -> Result<()> {
    let hex =
        |digits: &str| u32::from_str_radix(digits.trim().trim_start_matches("0x").trim_start_matches('$'), 16).ok();
    let address = match start.split_once(':') {
        Some((segment, offset)) => {
            hex(segment).zip(hex(offset)).map(|(segment, offset)| (segment << 4).wrapping_add(offset))
        }
        None => hex(start),
    };
    let Some(address) = address else { refuse!("--from: `{start}` is neither hexadecimal nor SEG:OFF") };
    let cpus = cursor.facts().header.cpus.clone();
    let goal = |isa: Isa| if isa == Isa::X86 { address } else { isa.linear(address) };
    cursor.skip_while(|record| {
        cpus.get(usize::from(record.cpu)).is_none_or(|cpu| cpu.isa.linear(record.pc) != goal(cpu.isa))
    })?;
    if cursor.record().is_none() {
        refuse!("--from: {side} never reaches {start}");
    }
    Ok(())
}

fn conclude(mut walk: Walk, cursors: &mut [Cursor; 2], b_is_run: bool) -> Result<(Comparison, Option<Record>)> {
    let formats = cursors.each_ref().map(|cursor| cursor.facts().format);
    let longer = cursors.iter().position(|cursor| cursor.record().is_some());
    // A peer's log is a window on a run, so ours may go on past its end.
    let may_be_longer = |side: usize| {
        (b_is_run && side == 1) || (formats[side] == Format::Undercroft && formats[1 - side] != formats[side])
    };
    let is_stranded = longer.is_some_and(|side| !may_be_longer(side));
    let parting = walk.parting.take();
    let has_parted = parting.is_some();
    let parting = parting.or_else(|| is_stranded.then(|| Parting::at(cursors, Vec::new())));
    let record = parting.as_ref().and_then(|parting| parting.windows[1].record().cloned());
    let divergence = parting.map(|Parting { windows, fields }| Divergence {
        sides: [0, 1].map(|side| windows[side].describe(cursors[side].facts())),
        fields,
        state: None,
    });
    if divergence.is_none() {
        cursors.iter_mut().try_for_each(Cursor::drain)?;
    }
    let flaw = |(cursor, side): (&Cursor, &str)| Some(format!("{side}: {}", cursor.facts().flaw.as_ref()?));
    let flaws: Vec<_> = cursors.iter().zip(SIDES).filter_map(flaw).collect();
    let Walk { matched, mut notes, .. } = walk;
    let (verdict, summary) = match (&divergence, longer) {
        (Some(Divergence { sides: [a, b], .. }), _) if has_parted => (
            Verdict::Different,
            format!("different at {} of A and {} of B, after {matched} records agreed", a.place, b.place),
        ),
        _ if !flaws.is_empty() => {
            (Verdict::Incomplete, format!("incomplete: {matched} records agree, but in {}", flaws[0]))
        }
        _ if matched == 0 => (Verdict::Incomplete, "incomplete: a trace has no records to compare".into()),
        (Some(_), Some(side)) => {
            // Our files say where they end. A log or a run may just have been stopped early.
            let is_whole = formats == [Format::Undercroft; 2] && !b_is_run;
            let (verdict, word) =
                if is_whole { (Verdict::Different, "different") } else { (Verdict::Incomplete, "incomplete") };
            (
                verdict,
                format!(
                    "{word}: {matched} records agree, and then {} ends while {} goes on",
                    SIDES[1 - side],
                    SIDES[side]
                ),
            )
        }
        (_, Some(side)) => {
            (Verdict::Equal, format!("equal: {matched} records agree, to the end of {}", SIDES[1 - side]))
        }
        _ => (Verdict::Equal, format!("equal: all {matched} records agree")),
    };
    notes.extend(flaws.into_iter().skip(usize::from(verdict == Verdict::Incomplete)));
    Ok((Comparison { verdict, summary, formats, matched, notes, divergence }, record))
}
