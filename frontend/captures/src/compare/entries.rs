//! What comes in lists: VDP1's commands, a table's rows, and named values.

use std::collections::BTreeMap;

use undercroft::{Result, refuse};

use super::{Comparer, Item, in_order};
use crate::read::fields::{self, Fields};
use crate::read::memory::VDP1_VRAM;
use crate::read::table::Table;
use crate::read::{self, Format, number};
use crate::report::{Entries, Finding, Mismatch};
use crate::vdp1::{self, Command, List, Lists, WORD_NAMES};

/// Columns that count from wherever an emulator began, so that only their steps can agree.
const COUNTERS: [&str; 5] = ["frame", "vdp1_frame", "emulation_frame", "poll_ordinal", "transfer"];
/// Columns about the host that made a file.
const HOST_COLUMNS: [&str; 3] = ["path", "mtime_epoch_ns", "mtime_iso"];
/// Parts of the names of columns that we cannot fill in, and that count only where both sides have a value.
const UNKNOWN_COLUMNS: [&str; 7] =
    ["caller_", "_increment", "indirect", "count", "unit_size", "finished", "irq_raised"];

/// Spreadsheets and people change a number's base, padding and case.
fn agree(a: &str, b: &str) -> bool {
    a == b || number(a).is_some_and(|value| number(b) == Some(value))
}

pub(super) fn add_fields(to: &mut Entries, place: &str, [a, b]: [Fields; 2]) {
    let mut others: BTreeMap<_, _> = b.iter().map(|(key, value)| (key, value)).collect();
    let mut add = |key, values: [Option<&String>; 2]| {
        let differs = !matches!(values, [Some(a), Some(b)] if agree(a, b));
        to.add(differs.then(|| Mismatch { place: format!("{place}{key}"), values: values.map(|it| it.cloned()) }));
    };
    a.iter().for_each(|(key, value)| add(key, [Some(value), others.remove(key)]));
    b.iter().filter(|(key, _)| others.contains_key(key)).for_each(|(key, value)| add(key, [None, Some(value)]));
}

/// What is compared of a command.
fn essence(command: &Command) -> (u32, [u16; 16]) {
    (command.address, command.masked())
}

/// How many commands differ.
pub(super) fn list_distance(a: &[Command], b: &[Command]) -> usize {
    a.len().abs_diff(b.len()) + a.iter().zip(b).filter(|(a, b)| essence(a) != essence(b)).count()
}

pub(super) fn add_commands(to: &mut Entries, place: &str, lists: [&[Command]; 2]) {
    for index in 0..lists[0].len().max(lists[1].len()) {
        let title = |command: &Command| format!("{} at {:#x}", command.kind(), command.address);
        match lists.map(|list| list.get(index)) {
            [Some(a), Some(b)] if (a.kind(), a.address) == (b.kind(), b.address) => {
                let masked = [a.masked(), b.masked()];
                to.add((0..WORD_NAMES.len()).filter(|&word| masked[0][word] != masked[1][word]).map(|word| Mismatch {
                    place: format!("{place}command {index} ({}), {}", title(a), WORD_NAMES[word]),
                    values: [a, b].map(|command| Some(format!("{:#06x}", command.words[word]))),
                }));
            }
            pair => {
                to.add([Mismatch { place: format!("{place}command {index}"), values: pair.map(|it| it.map(title)) }])
            }
        }
    }
}

impl Comparer<'_> {
    pub(super) fn fields(&mut self, name: &str, pair @ [a, b]: [&Item; 2]) -> Result<()> {
        let is_json = matches!(a.format, Format::Json | Format::Paired | Format::OwnReceipt);
        let mut found = Entries::new(if is_json || a.format == Format::Receipt { "values" } else { "lines" });
        add_fields(&mut found, "", [fields::open(&a.path, a.format)?, fields::open(&b.path, b.format)?]);
        self.add(name, Finding::Entries(found));
        if a.format == Format::Receipt {
            self.check_line_ends(pair, [read::text(&a.path)?.ends_with('\n'), read::text(&b.path)?.ends_with('\n')]);
        }
        Ok(())
    }

    /// A last line that has its end vouches for an equal one that lacks it.
    fn check_line_ends(&mut self, pair: [&Item; 2], have_ends: [bool; 2]) {
        if have_ends == [false; 2] {
            let cut = |item: &Item| format!("{}: the last line has no end, so it may be cut off", item.path.display());
            self.flaws.extend(pair.map(cut));
        }
    }

    pub(super) fn tables(&mut self, name: &str, pair: [&Item; 2]) -> Result<()> {
        let (mut a, mut b) = (Table::open(&pair[0].path)?, Table::open(&pair[1].path)?);
        self.check_line_ends(pair, [a.has_last_line_end()?, b.has_last_line_end()?]);
        let is_compared = |column: &String| !column.is_empty() && !HOST_COLUMNS.contains(&&**column);
        for (letter, one, other) in [("A", &a, &b), ("B", &b, &a)] {
            let own = one.columns.iter().filter(|column| is_compared(column) && other.column(column).is_none());
            self.notes.extend(own.map(|column| format!("{name}: only {letter} has the column {column}")));
        }
        let shared = a.columns.iter().enumerate().filter(|(_, column)| is_compared(column));
        let mut columns: Vec<_> =
            shared.filter_map(|(at, name)| Some(Column::new(name, [at, b.column(name)?]))).collect();
        let mut found = Entries::new("rows");
        loop {
            match [a.advance(), b.advance()].map(|read| self.up_to_damage(read)) {
                [Some(true), Some(true)] => {
                    let mut mismatches = Vec::new();
                    for column in &mut columns {
                        let cells = [a.cell(column.places[0]), b.cell(column.places[1])];
                        if !column.agrees(cells) {
                            let place = format!("line {}, {}", a.line(), column.name);
                            mismatches.push(Mismatch { place, values: cells.map(|cell| Some(cell.to_owned())) });
                        }
                    }
                    found.add(mismatches);
                }
                [Some(has_a), Some(has_b)] if has_a != has_b => {
                    let [ended, longer] = in_order("A", "B", has_a);
                    self.unlike(name, format!("{ended} ends after {} rows, and {longer} goes on", found.compared));
                    break;
                }
                _ => break,
            }
        }
        for Column { name: column, lead, .. } in &columns {
            let lead = lead.filter(|&lead| lead != 0);
            self.notes.extend(lead.map(|lead| format!("{name}: B's {column} runs {lead:+} from A's")));
        }
        self.add(name, Finding::Entries(found));
        Ok(())
    }

    /// A flaw if the list is not whole.
    fn check_list(&mut self, item: &Item, list: &List) {
        if !(list.is_in_order && vdp1::is_whole(&list.commands)) && self.flaws.len() < MOST_BROKEN_LISTS {
            let frame = list.frame.map_or("a frame".into(), |frame| format!("frame {frame}"));
            self.flaws
                .push(format!("{}: rows of {frame} are missing: its links do not lead to an end", item.path.display()));
        }
    }

    /// A trace's last list, which is the one that a dump made with it holds.
    pub(super) fn last_list(&mut self, trace: &Item) -> Result<Vec<Command>> {
        let (mut lists, mut last, mut count) = (Lists::open(&trace.path)?, List::default(), 0);
        while let Some(Some(list)) = self.up_to_damage(lists.next()) {
            self.check_list(trace, &list);
            (last, count) = (list, count + 1);
        }
        match count {
            0 => refuse!("{}: it has no commands", trace.path.display()),
            1 => {}
            _ => self.notes.push(format!("{}: the last of its {count} lists is compared", trace.path.display())),
        }
        Ok(last.commands)
    }

    pub(super) fn command_files(&mut self, name: &str, pair: [&Item; 2]) -> Result<()> {
        let mut found = Entries::new("commands");
        if let Some(side) = pair.iter().position(|item| !item.holds_commands()) {
            let (traced, mut memory) = (self.last_list(pair[1 - side])?, self.memory_of(&[pair[side]])?);
            let mut best = None::<Vec<Command>>;
            while let Some(Some(record)) = self.up_to_damage(memory.next()) {
                let vram = record.blocks.iter().filter(|block| block.base.is_none() || block.base == VDP1_VRAM.base);
                let chain = vram.take(1).find_map(|vram| vdp1::chain_in(&vram.bytes));
                best = best.into_iter().chain(chain).min_by_key(|chain| list_distance(&traced, chain));
            }
            let Some(best) = best else { refuse!("{}: it does not hold VDP1's VRAM", pair[side].path.display()) };
            add_commands(&mut found, "", in_order(&traced, &best, side == 0));
        } else {
            let (mut a, mut b) = (Lists::open(&pair[0].path)?, Lists::open(&pair[1].path)?);
            self.in_step(name, "lists", [&mut || a.next(), &mut || b.next()], |comparer, lists| {
                pair.iter().zip(&lists).for_each(|(item, list)| comparer.check_list(item, list));
                let place = lists[0].frame.map_or_else(String::new, |frame| format!("frame {frame}, "));
                add_commands(&mut found, &place, lists.each_ref().map(|list| &*list.commands));
            });
        }
        self.add(name, Finding::Entries(found));
        Ok(())
    }
}

const MOST_BROKEN_LISTS: usize = 10;

/// One that both tables have.
struct Column {
    name: String,
    places: [usize; 2],
    is_counter: bool,
    /// How far B's counter is ahead of A's.
    lead: Option<i64>,
}

impl Column {
    fn new(name: &str, places: [usize; 2]) -> Self {
        Self { name: name.to_owned(), places, is_counter: COUNTERS.contains(&name), lead: None }
    }

    fn agrees(&mut self, [a, b]: [&str; 2]) -> bool {
        if self.is_counter
            && let (Some(a), Some(b)) = (number(a), number(b))
        {
            return *self.lead.get_or_insert(b.wrapping_sub(a)) == b.wrapping_sub(a);
        }
        agree(a, b) || ((a.is_empty() || b.is_empty()) && UNKNOWN_COLUMNS.iter().any(|part| self.name.contains(part)))
    }
}
