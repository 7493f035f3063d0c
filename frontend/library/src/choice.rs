//! Which of the things in a folder or an archive to run. `docs/media.md` gives the order.

use std::path::Path;

use undercroft_formats::disc::Format;
use undercroft_formats::{Collection, DiskImage, Kind, Media, Node, Platform, Tree};
use undercroft_titles::{Identity as Title, Shortfall};

use crate::error::{Error, Result, refuse};
use crate::mount::detect_machine;
use crate::{MachineKind, MediumHash, files};

/// Of the other choices, and of the problems.
const MOST_TOLD: usize = 8;

/// What is known of the run, before the media are looked at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wishes<'a> {
    pub machine: Option<MachineKind>,
    /// There is a guest command, or a subfolder to enter.
    pub names_a_file: bool,
    /// What a state or a recording was made on.
    pub made_on: Option<&'a [MediumHash]>,
}

pub(crate) struct Choice {
    pub media: Media,
    /// Where it is in the folder or archive. Empty if it is all of that.
    pub path: String,
    /// The paths there of what else could be run.
    pub others: Vec<String>,
    /// What is there and cannot be used.
    pub problems: Vec<String>,
}

/// Between things that are equally well known, the first is the likeliest to be the game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Disc,
    DataTrack,
    /// The PC programs beside them are an emulator, or tools for images.
    OtherMachinesDisks,
    Programs,
    Disks,
    ProgramsInArchive,
}

struct Candidate {
    media: Media,
    paths: Vec<String>,
    form: Form,
    title: Option<Title>,
}

impl Choice {
    pub fn of(path: &Path, wishes: Wishes) -> Result<Self> {
        let whole = |media| Self { media, path: String::new(), others: Vec::new(), problems: Vec::new() };
        let top = match Media::open(path).map_err(Error::new)? {
            Media::Folder(top) => top,
            media => return Ok(whole(media)),
        };
        if let Some(media) = wishes.made_on {
            return Ok(whole(made_on(media, Collection::of(&top)).unwrap_or(Media::Folder(top))));
        }
        if wishes.names_a_file && path.is_dir() {
            return Ok(whole(Media::Folder(top)));
        }
        let collection = Collection::of(&top);
        let problems: Vec<_> = collection.problems.iter().map(ToString::to_string).collect();
        let (mut candidates, mut copies) = candidates(collection);
        candidates.sort_by_cached_key(|candidate| candidate.rank(wishes));
        let mut candidates = candidates.into_iter();
        let Some(mut best) = candidates.next() else {
            if problems.is_empty() || wishes.names_a_file {
                return Ok(whole(Media::Folder(top)));
            }
            refuse!("{}: {}", path.display(), some_of(&problems, "; "));
        };
        let path = best.paths.swap_remove(0);
        let within = |folder: String| if path.is_empty() { folder } else { format!("{path}/{folder}") };
        copies.extend(best.title.into_iter().flat_map(|title| title.other_folders).map(within));
        copies.extend(candidates.flat_map(|candidate| candidate.paths));
        Ok(Self { media: best.media, path, others: copies, problems })
    }

    /// For somebody who has asked to run it.
    pub fn notes(&self, named: &Path) -> Vec<String> {
        let at = |path: &String| if path.is_empty() { named.to_owned() } else { named.join(path) };
        let others: Vec<_> = self.others.iter().map(|path| at(path).display().to_string()).collect();
        let offer = (!others.is_empty()).then(|| {
            let hint = if self.others.contains(&String::new()) { " (its programs, with --exec)" } else { "" };
            format!("chose {}; to run another, name it: {}{hint}", at(&self.path).display(), some_of(&others, ", "))
        });
        // A drive's files are the guest's business, and are reported if it asks for one that cannot be read.
        let is_worth_telling = !self.problems.is_empty() && !matches!(self.media, Media::Folder(_));
        let problems = is_worth_telling.then(|| format!("left out: {}", some_of(&self.problems, "; ")));
        offer.into_iter().chain(problems).collect()
    }
}

impl Candidate {
    fn new(media: Media, paths: Vec<String>, form: Form) -> Self {
        Self { title: identify(&media), media, paths, form }
    }

    fn rank(&self, wishes: Wishes) -> (bool, bool, bool, Option<Shortfall>, Form) {
        (
            wishes.names_a_file && self.form != Form::Programs,
            wishes.machine.is_some_and(|wish| detect_machine(&self.media, self.title.as_ref()) != Some(wish)),
            self.title.is_none(),
            self.title.as_ref().map(|title| title.shortfall),
            self.form,
        )
    }
}

pub(crate) fn identify(media: &Media) -> Option<Title> {
    undercroft_titles::identify(media, undercroft_drive::files_on)
}

/// The images that are among those media, as they are listed, or else the folder that has the program.
fn made_on(media: &[MediumHash], collection: Collection) -> Option<Media> {
    fn listed<T>(media: &[MediumHash], images: impl Iterator<Item = (String, T)>) -> Vec<T> {
        let mut images: Vec<_> = images.collect();
        let take = |medium: &MediumHash| Some(images.remove(images.iter().position(|it| it.0 == medium.sha256)?).1);
        media.iter().filter_map(take).collect()
    }
    let disks = listed(media, collection.disks.into_iter().map(|disk| (files::hash(&disk.bytes), disk)));
    let discs = listed(media, collection.discs.into_iter().map(|(_, disc)| (disc.identity(), disc)));
    let is_program = |(path, node): &(String, Node)| match (media.first(), node) {
        (Some(program), Node::File(file)) if path.to_lowercase().ends_with(&program.name.to_lowercase()) => {
            file.contents().is_ok_and(|bytes| files::hash(&bytes) == program.sha256)
        }
        _ => false,
    };
    let mut folders = collection.programs.into_iter().map(|(_, folder)| folder);
    (!disks.is_empty())
        .then_some(Media::Disks(disks))
        .or((!discs.is_empty()).then_some(Media::Discs(discs)))
        .or_else(|| folders.find(|folder| folder.walk().iter().any(is_program)).map(Media::Folder))
}

/// And the paths of disks that are lesser copies of a candidate's.
fn candidates(Collection { programs, disks, discs, .. }: Collection) -> (Vec<Candidate>, Vec<String>) {
    let folder = |(path, tree): (String, Tree)| {
        let form = if path.is_empty() { Form::Programs } else { Form::ProgramsInArchive };
        Candidate::new(Media::Folder(tree), vec![path], form)
    };
    let mut candidates: Vec<_> = programs.into_iter().map(folder).collect();
    let on_top = candidates.iter().find(|candidate| candidate.form == Form::Programs);
    let on_top = on_top.map(|programs| detect_machine(&programs.media, None).unwrap_or(MachineKind::Pc));

    // The PC and the ST format disks for each other, so those stay together.
    let is_fat = |disk: &DiskImage| matches!(disk.kind.platform(), Some(Platform::Pc | Platform::St));
    let (mut copies, sets) = (Vec::new(), <[Vec<_>; 2]>::from(disks.into_iter().partition(is_fat)));
    for set in sets.into_iter().filter(|set| !set.is_empty()) {
        // A program's data may happen to have a disk's size.
        let is_plain = |disk: &DiskImage| matches!(disk.kind, Kind::St | Kind::PcFloppy);
        if on_top.is_some() && set.iter().all(|disk| is_plain(disk) && content_of(disk).is_empty()) {
            continue;
        }
        let set = without_copies(set, &mut copies);
        let paths = set.iter().map(|disk| disk.name.clone()).collect();
        let mut candidate = Candidate::new(Media::Disks(set), paths, Form::Disks);
        candidate.paths.swap(0, candidate.title.as_ref().and_then(|title| title.boot_disk).unwrap_or(0));
        if on_top == Some(MachineKind::Pc) && detect_machine(&candidate.media, None) != on_top {
            candidate.form = Form::OtherMachinesDisks;
        }
        candidates.push(candidate);
    }

    // A known title is one disc. Others may belong together.
    for (path, disc) in discs {
        let form = if disc.format() == Format::Bare { Form::DataTrack } else { Form::Disc };
        let new = Candidate::new(Media::Discs(vec![disc.clone()]), vec![path], form);
        match candidates.iter_mut().find(|old| old.form == form && old.title.is_none() && new.title.is_none()) {
            Some(Candidate { media: Media::Discs(set), paths, .. }) => {
                set.push(disc);
                paths.extend(new.paths);
            }
            _ => candidates.push(new),
        }
    }
    (candidates, copies)
}

/// Leaves out a title's other editions, and any disk whose files an STX, IPF or SCP has too.
fn without_copies(disks: Vec<DiskImage>, copies: &mut Vec<String>) -> Vec<DiskImage> {
    let editions = identify(&Media::Disks(disks.clone())).map(|title| title.other_copies).unwrap_or_default();
    let exact =
        disks.iter().enumerate().filter(|(index, disk)| disk.kind.holds_weak_bits() && !editions.contains(index));
    let exact: Vec<_> = exact.map(|(_, disk)| content_of(disk)).filter(|content| !content.is_empty()).collect();
    let (kept, lesser): (Vec<_>, Vec<_>) = disks.into_iter().enumerate().partition(|(index, disk)| {
        !editions.contains(index)
            && (disk.kind.holds_weak_bits() || exact.is_empty() || !exact.contains(&content_of(disk)))
    });
    copies.extend(lesser.into_iter().map(|(_, disk)| disk.name));
    kept.into_iter().map(|(_, disk)| disk).collect()
}

/// Each file's path and hash.
fn content_of(disk: &DiskImage) -> Vec<(String, String)> {
    let hashed = |(path, node)| match node {
        Node::File(file) => Some((path, files::hash(&file.contents().ok()?))),
        Node::Folder(_) => None,
    };
    undercroft_drive::files_on(disk).iter().flat_map(Tree::walk).filter_map(hashed).collect()
}

fn some_of(items: &[String], separator: &str) -> String {
    let listed = items[..items.len().min(MOST_TOLD)].join(separator);
    match items.len().saturating_sub(MOST_TOLD) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
