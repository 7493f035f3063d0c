//! Compares two captures, whatever they are.

mod against;
mod entries;
mod folders;
mod memory;
mod paired;
mod pictures;
mod search;

use std::path::{Path, PathBuf};

use undercroft::{Result, files, refuse};
use undercroft_trace::Verdict;

pub use against::compare_against;
pub use paired::compare_pairs;

use crate::Region;
use crate::read::claims::{self, Claims};
use crate::read::{Format, table};
use crate::report::{self, Comparison, Finding, Part, Side};

#[derive(Clone, Default, clap::Args)]
#[group(skip)]
pub struct CompareOptions {
    /// Compare only this part of a picture: X,Y,W,H, or full, viewport, side_column, message_area, top_strip or
    /// captive_viewport. May be repeated
    #[arg(long = "region", value_name = "NAME|X,Y,W,H")]
    pub regions: Vec<Region>,
    /// By how much a colour's channel may differ
    #[arg(long, value_name = "0-255", default_value_t)]
    pub tolerance: u8,
    /// Pair each colour of A with one of B, for pictures whose palettes differ
    #[arg(long, conflicts_with = "tolerance")]
    pub map_palette: bool,
    /// Write a mask of each region there, as Firestaff does: white for equal and red for different
    #[arg(long, value_name = "DIR")]
    pub masks: Option<PathBuf>,
    /// The address of a bare dump's first byte
    #[arg(long, value_name = "ADDRESS", value_parser = crate::read::address)]
    pub base: Option<u32>,
    /// Name dumps' addresses by the symbols in a capture's map.json [default: the one beside either dump]
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// Pass over that many of B's frames or command lists; if negative, of A's
    #[arg(long, value_name = "N", default_value_t, allow_negative_numbers = true)]
    pub offset: i64,
    /// Keep the pictures, for [`Comparison::html`].
    #[arg(skip)]
    pub keeps_pictures: bool,
    #[command(flatten)]
    pub traces: undercroft_trace::CompareOptions,
}

/// A file or a folder, and what it is.
#[derive(Clone, Debug)]
struct Item {
    path: PathBuf,
    format: Format,
}

impl Item {
    fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), format: Format::of(path)? })
    }

    fn side(&self) -> Side {
        Side { path: self.path.display().to_string(), format: self.format.to_string() }
    }

    fn holds_commands(&self) -> bool {
        self.format == Format::Table(table::Kind::Commands)
    }
}

/// Gathers what is found.
struct Comparer<'a> {
    options: &'a CompareOptions,
    parts: Vec<Part>,
    flaws: Vec<String>,
    notes: Vec<String>,
    /// How many pairs of pictures have been compared.
    pictures: usize,
    /// How many of those are kept to be shown.
    views: usize,
    /// The sides that are folders.
    folders: Vec<PathBuf>,
    /// B is one instant of a run, which holds whatever A may.
    is_against_run: bool,
}

pub fn compare(a: &Path, b: &Path, options: &CompareOptions) -> Result<Comparison> {
    let (a, b) = (Item::open(a)?, Item::open(b)?);
    let mut comparer = Comparer::new(options);
    comparer.audit(&a)?;
    if b.path != a.path {
        comparer.audit(&b)?;
    }
    comparer.items([&a, &b])?;
    Ok(comparer.finish([a.side(), b.side()]))
}

impl<'a> Comparer<'a> {
    fn new(options: &'a CompareOptions) -> Self {
        Self {
            options,
            parts: Vec::new(),
            flaws: Vec::new(),
            notes: Vec::new(),
            pictures: 0,
            views: 0,
            folders: Vec::new(),
            is_against_run: false,
        }
    }

    fn add(&mut self, name: &str, finding: Finding) {
        self.parts.push(Part { name: name.to_owned(), finding });
    }

    fn unlike(&mut self, name: &str, reason: String) {
        self.add(name, Finding::Unlike { reason });
    }

    /// Damage ends what can be read of a file, and leaves standing what was found before it.
    fn up_to_damage<T>(&mut self, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| self.flaws.push(error.to_string())).ok()
    }

    fn finish(mut self, sides: [Side; 2]) -> Comparison {
        let empty = self.parts.iter().filter(|part| part.finding.verdict() == Verdict::Incomplete);
        let empty = empty.filter(|part| !matches!(part.finding, Finding::Trace(_)));
        self.flaws.extend(empty.map(|part| format!("{}: there is nothing in it to compare", part.name)));
        if self.parts.is_empty() && self.flaws.is_empty() {
            self.flaws.push("the two have nothing in common to compare".into());
        }
        for list in [&mut self.flaws, &mut self.notes] {
            let mut seen = std::collections::BTreeSet::new();
            list.retain(|line| seen.insert(line.clone()));
        }
        let has = |verdict| self.parts.iter().any(|part| part.finding.verdict() == verdict);
        let verdict = report::verdict(has(Verdict::Different), has(Verdict::Incomplete) || !self.flaws.is_empty());
        Comparison { verdict, sides, best: None, parts: self.parts, flaws: self.flaws, notes: self.notes }
    }

    /// Holds a capture to what its receipts say.
    fn audit(&mut self, item: &Item) -> Result<()> {
        if item.format == Format::Folder {
            for member in folders::members(&item.path)?.values() {
                self.check(&member.path, Claims::of(&member.path, member.format));
            }
        } else if item.format.is_about_files() {
            self.check(&item.path, Claims::of(&item.path, item.format).map(Claims::alone));
        } else {
            for receipt in claims::receipts_beside(&item.path)? {
                // One that cannot be read need not be about this file.
                if let Ok(claims) = Format::of(&receipt).and_then(|format| Claims::of(&receipt, format)) {
                    self.check(&receipt, Ok(claims.about(&item.path)));
                }
            }
        }
        Ok(())
    }

    fn check(&mut self, receipt: &Path, claims: Result<Claims>) {
        let Some((flaws, absent)) = self.up_to_damage(claims.and_then(|claims| claims.check())) else { return };
        self.flaws.extend(flaws.iter().map(|flaw| format!("{}: {flaw}", receipt.display())));
        if absent > 0 {
            self.notes.push(format!("{}: {absent} of the files that it lists are not there", receipt.display()));
        }
    }

    fn items(&mut self, pair: [&Item; 2]) -> Result<()> {
        self.folders.extend(pair.iter().filter(|item| item.format == Format::Folder).map(|item| item.path.clone()));
        match pair.map(|item| item.format) {
            [Format::Folder, Format::Folder] => self.folders(pair),
            [_, Format::Folder] => self.file_and_folder(pair[0], pair[1], false),
            [Format::Folder, _] => self.file_and_folder(pair[1], pair[0], true),
            _ => self.files(&files::name(&pair[0].path), pair),
        }
    }

    fn files(&mut self, name: &str, pair @ [a, b]: [&Item; 2]) -> Result<()> {
        let formats = pair.map(|item| item.format);
        let any = |test: fn(Format) -> bool| formats.into_iter().any(test);
        let is_plain = |format| matches!(format, Format::Text | Format::RouteLog | Format::DebuggerScreen);
        match formats {
            _ if any(|format| format == Format::Empty) => {
                let empty = pair.into_iter().filter(|item| item.format == Format::Empty);
                self.flaws.extend(empty.map(|item| format!("{}: the file is empty", item.path.display())));
                Ok(())
            }
            [Format::Trace(_), Format::Trace(_)] => {
                let comparison = undercroft_trace::compare(&a.path, &b.path, &self.options.traces)?;
                self.add(name, Finding::Trace(Box::new(comparison)));
                Ok(())
            }
            _ if pair.iter().all(|item| self.is_for_picture(item, any(Format::is_picture))) => {
                self.picture_files(name, pair)
            }
            _ if pair.iter().any(|item| item.holds_commands())
                && pair.iter().all(|item| item.holds_commands() || item.format.is_memory()) =>
            {
                self.command_files(name, pair)
            }
            [Format::Table(kind), Format::Table(other)] if kind == other => self.tables(name, pair),
            [first, second] if first.is_memory() && second.is_memory() => {
                self.memories(Some(name), pair.map(|item| vec![item]))
            }
            // A dump may happen to hold nothing but text.
            [Format::Dump, Format::Text] | [Format::Text, Format::Dump] => {
                self.memories(Some(name), pair.map(|item| vec![item]))
            }
            [first, second] if first == second || (is_plain(first) && is_plain(second)) => self.fields(name, pair),
            [first, second] => {
                refuse!("{} ({first}) cannot be compared with {} ({second})", a.path.display(), b.path.display())
            }
        }
    }
}

/// A and B, given as the one and the other.
fn in_order<T>(one: T, other: T, other_is_first: bool) -> [T; 2] {
    if other_is_first { [other, one] } else { [one, other] }
}
