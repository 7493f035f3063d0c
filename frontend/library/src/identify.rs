//! What a path holds.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use undercroft_formats::{Media, Node};
use undercroft_titles::Identity as Title;

use crate::choice::{self, Choice, Wishes};
use crate::error::{About, Result};
use crate::mount::{detect_machine, is_program};
use crate::systems::amiga;
use crate::{MachineKind, files};

#[derive(Debug, Serialize)]
pub struct Description {
    pub path: String,
    /// Such as `folder` or `DOS EXE program`.
    pub format: String,
    pub machine: Option<MachineKind>,
    /// The program or the disk images, or a folder's programs.
    pub contents: Vec<Item>,
    pub title: Option<Title>,
    /// In a folder or an archive, the path of what a run would start from, unless that is the whole.
    pub chosen: Option<String>,
    /// The paths there of what else could be run. An empty one is the whole, as a drive.
    pub others: Vec<String>,
    /// What is there and cannot be used, and what is missing from a disc.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub name: String,
    pub bytes: usize,
    pub sha256: String,
}

impl Description {
    pub fn of(path: &Path) -> Result<Self> {
        const MOST_LISTED: usize = 100;
        let Choice { media, path: chosen, others, mut problems } = Choice::of(path, Wishes::default())?;
        let title = choice::identify(&media);
        let machine = detect_machine(&media, title.as_ref());
        let container = if path.is_dir() { "folder" } else { "archive" };
        let (format, nodes) = match &media {
            Media::Program { kind, folder, name } => {
                (kind.to_string(), Vec::from_iter(folder.find(name).map(|node| (name.clone(), node))))
            }
            Media::Folder(folder) => {
                let mut nodes = folder.walk();
                nodes.retain(|(name, node)| {
                    machine.is_some_and(|machine| is_program(name, machine.system()) || amiga::is_program(node))
                });
                (container.to_owned(), nodes)
            }
            Media::Discs(discs) => (discs[0].format().to_string(), discs[0].files().unwrap_or_default().walk()),
            Media::Disks(disks) if disks.len() == 1 => (disks[0].kind.to_string(), Vec::new()),
            Media::Disks(_) => (format!("{container} of disk images"), Vec::new()),
        };
        let item =
            |name: &str, bytes: &[u8]| Item { name: name.into(), bytes: bytes.len(), sha256: files::hash(bytes) };
        let mut contents = Vec::new();
        for (name, node) in nodes.iter().take(MOST_LISTED) {
            if let Node::File(file) = node {
                contents.push(item(name, &file.contents().about(name).about_file(path)?));
            }
        }
        if let Media::Disks(disks) = &media {
            contents.extend(disks.iter().map(|disk| item(&disk.name, &disk.bytes)));
            problems.extend(amiga::disks::check_machine(&disks[0]).err().map(|error| error.to_string()));
        }
        if let Media::Discs(discs) = &media {
            problems.extend(discs.iter().filter_map(|disc| disc.note()));
        }
        let chosen = Some(chosen).filter(|chosen| !chosen.is_empty());
        Ok(Self { path: path.display().to_string(), format, machine, contents, title, chosen, others, problems })
    }
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let machine = self.machine.map_or("with no programs".to_owned(), |machine| format!("for the {machine}"));
        writeln!(formatter, "{}: {}, {machine}", self.path, self.format)?;
        for Item { name, bytes, sha256 } in &self.contents {
            writeln!(formatter, "  {sha256}  {bytes:>8}  {name}")?;
        }
        let title = self.title.as_ref().map_or("not a known title".to_owned(), ToString::to_string);
        title.lines().try_for_each(|line| writeln!(formatter, "  {line}"))?;
        self.chosen.iter().try_for_each(|path| writeln!(formatter, "  chosen: {path}"))?;
        let others = self.others.iter().map(|path| if path.is_empty() { "its programs" } else { path });
        others.into_iter().try_for_each(|path| writeln!(formatter, "  also here: {path}"))?;
        self.problems.iter().try_for_each(|problem| writeln!(formatter, "  problem: {problem}"))
    }
}
