//! Folders of captures. Files are paired by name. Receipts are not compared but checked, since they tell how the other
//! files were made.

use std::collections::BTreeMap;
use std::path::Path;

use undercroft::{About, Result, files, refuse};

use super::{Comparer, Item, in_order};
use crate::Layout;
use crate::read::Format;
use crate::read::memory::{Map, YMIR_ONLY};
use crate::receipt::{self, Receipt};
use crate::write::{PICTURE_FILE, SHOT_FOLDER, STATE_FILE};

const MOST_FILES: usize = 100_000;

/// By path from the folder.
pub(super) type Members = BTreeMap<String, Item>;

/// All but hidden files, and those that a file manager leaves.
pub(super) fn members(folder: &Path) -> Result<Members> {
    let is_clutter = |name: &str| name.starts_with('.') || ["Thumbs.db", "desktop.ini", "__MACOSX"].contains(&name);
    let walk = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    let mut members = Members::new();
    for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
        let path = entry.about_file(folder)?.into_path();
        if members.len() == MOST_FILES {
            refuse!("{}: a capture has at most {MOST_FILES} files", folder.display());
        }
        if path.is_file() {
            members.insert(crate::read::name_within(folder, &path), Item::open(&path)?);
        }
    }
    Ok(members)
}

/// Those that hold something of the machine. Emulators' own logs differ from run to run, and may be empty. Of our own
/// captures, `stop_only` leaves out the shots before the stop.
pub(super) fn evidence(folder: &Path, stop_only: bool) -> Result<Members> {
    let mut members = members(folder)?;
    if stop_only && layout(folder).is_some() {
        members.retain(|name, _| !(name.starts_with(SHOT_FOLDER) && name.contains('/')));
    }
    members.retain(|name, item| {
        let is_log = name.ends_with(".log") && !matches!(item.format, Format::Trace(_));
        !(item.format.is_about_files() || is_log || files::name(&item.path) == Map::FILE)
    });
    Ok(members)
}

/// None unless it is ours.
fn layout(folder: &Path) -> Option<Layout> {
    Receipt::open(&folder.join(receipt::FILE)).ok().map(|receipt| receipt.layout)
}

fn is_ymir_only(item: &Item) -> bool {
    YMIR_ONLY.iter().any(|start| files::name(&item.path).starts_with(start))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl Comparer<'_> {
    pub(super) fn folders(&mut self, pair: [&Item; 2]) -> Result<()> {
        let sides = [evidence(&pair[0].path, self.is_against_run)?, evidence(&pair[1].path, false)?];
        let layouts = pair.map(|folder| layout(&folder.path));
        for (folder, _) in pair.iter().zip(&sides).filter(|(_, side)| side.is_empty()) {
            self.flaws.push(format!("{}: there is no capture in it", folder.path.display()));
        }
        // Our own layout holds more than any other, under other names: each of the other's files is looked for in it.
        let whole = only((0..2).filter(|&side| layouts[side] == Some(Layout::Undercroft)));
        if let Some(whole) = whole.or(self.is_against_run.then_some(1)) {
            for (name, item) in &sides[1 - whole] {
                match self.counterparts(item, &sides[whole]) {
                    found if found.is_empty() => self.lone(name, item, 1 - whole, true),
                    found => {
                        let compared = self.with_counterparts(name, item, found, whole == 0);
                        self.up_to_damage(compared);
                    }
                }
            }
            return Ok(());
        }
        for (name, a) in &sides[0] {
            match sides[1].get(name) {
                Some(b) => {
                    let compared = self.files(name, [a, b]);
                    self.up_to_damage(compared);
                }
                None => self.lone(name, a, 0, layouts[1].is_some()),
            }
        }
        for (name, b) in sides[1].iter().filter(|(name, _)| !sides[0].contains_key(*name)) {
            self.lone(name, b, 1, layouts[0].is_some());
        }
        Ok(())
    }

    fn lone(&mut self, name: &str, item: &Item, side: usize, other_is_ours: bool) {
        if other_is_ours && is_ymir_only(item) {
            self.notes.push(format!("{name} is not compared: Undercroft does not write it"));
        } else if self.is_against_run && name == STATE_FILE {
            self.notes.push(format!("{name} is not compared: that needs --keys"));
        } else if self.is_against_run && matches!(item.format, Format::Table(_) | Format::Trace(_)) {
            self.notes.push(format!("{name} is not compared: it is of a stretch of time, and the match is an instant"));
        } else {
            self.unlike(name, format!("only {} has this {}", ["A", "B"][side], item.format));
        }
    }

    pub(super) fn file_and_folder(&mut self, file: &Item, folder: &Item, folder_is_first: bool) -> Result<()> {
        if file.format == Format::Empty {
            return self.files("", [file, file]);
        }
        let members = evidence(&folder.path, false)?;
        let found = self.counterparts(file, &members);
        if found.is_empty() {
            let (folder, format) = (folder.path.display(), file.format);
            refuse!("{folder} has no one file to set beside {} ({format}); name the file", file.path.display());
        }
        self.with_counterparts(&files::name(&file.path), file, found, folder_is_first)
    }

    /// What in a folder holds the same as a file: one of its name, or the one of its kind, or the dumps of one instant.
    fn counterparts<'a>(&self, file: &Item, members: &'a Members) -> Vec<&'a Item> {
        let namesake = only(members.values().filter(|member| member.path.file_name() == file.path.file_name()));
        let depth = |name: &String| name.matches('/').count();
        let topmost = |is_wanted: &dyn Fn(&Item) -> bool| -> Vec<&Item> {
            let wanted = || members.iter().filter(|(_, member)| is_wanted(member));
            let least = wanted().map(|(name, _)| depth(name)).min();
            wanted().filter(|(name, _)| Some(depth(name)) == least).map(|(_, member)| member).collect()
        };
        let the_one = |is_wanted: &dyn Fn(&Item) -> bool| only(topmost(is_wanted).into_iter());
        let found = match file.format {
            _ if namesake.is_some() => namesake,
            _ if self.is_for_picture(file, false) => the_one(&|member| member.path.ends_with(PICTURE_FILE))
                .or_else(|| the_one(&|member| member.format.is_picture())),
            _ if is_ymir_only(file) => None,
            format if format.is_memory() => {
                let dumps = topmost(&|member| member.format == Format::Dump && !is_ymir_only(member));
                if dumps.first().is_some_and(|first| dumps.iter().all(|dump| dump.path.parent() == first.path.parent()))
                {
                    return dumps;
                }
                let is_runtime = |format| matches!(format, Format::Stream(kind) if kind.is_runtime());
                the_one(&|member| member.format == format).or_else(|| the_one(&|member| is_runtime(member.format)))
            }
            Format::Table(_) => the_one(&|member| member.format == file.format),
            _ => the_one(&|member| member.path.file_name() == file.path.file_name()),
        };
        found.into_iter().collect()
    }

    fn with_counterparts(&mut self, name: &str, file: &Item, found: Vec<&Item>, found_is_first: bool) -> Result<()> {
        let is_namesake = |item: &Item| item.path.file_name() == file.path.file_name();
        match found[..] {
            [one] if one.format != Format::Dump || is_namesake(one) => {
                self.files(name, in_order(file, one, found_is_first))
            }
            _ => self.memories(None, in_order(vec![file], found, found_is_first)),
        }
    }
}
