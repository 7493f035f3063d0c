//! Recognising a title. Names find it, so that an edition nobody has hashed still runs; hashes then say which edition
//! it is and what has been altered.

use std::cell::OnceCell;
use std::fmt;

use serde::Serialize;
use sha2::{Digest, Sha256};
use undercroft_formats::{DiskImage, File, Media, Node, Platform, Tree};

use crate::{Edition, FileFacts, Part, Title, titles};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Identity {
    pub title: String,
    pub id: String,
    pub machine: Platform,
    /// `None` if it is known only by the names of its files.
    pub edition: Option<String>,
    /// Where the game is within the folder, archive or disk: `/`-separated, and empty at the top.
    pub folder: String,
    /// The guest command that starts it from there, unless its disk boots.
    pub launch: Option<String>,
    /// Which of the disks to start from.
    pub boot_disk: Option<usize>,
    /// A run that prints this on the console has failed.
    pub failure_text: Option<String>,
    /// Files, and whole disks.
    pub missing: Vec<String>,
    pub altered: Vec<String>,
    /// Why it will not work as it is given.
    pub warnings: Vec<String>,
    /// Those of the disks that are lesser copies or editions of the ones used.
    #[serde(skip)]
    pub other_copies: Vec<usize>,
    /// Folders that hold lesser copies or editions.
    #[serde(skip)]
    pub other_folders: Vec<String>,
    #[serde(skip)]
    pub shortfall: Shortfall,
}

/// How far a copy is from a working original, worst fault first. Of two copies, the lesser is the better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shortfall {
    lacks_first_part: bool,
    lacks_protection: bool,
    is_adapted: bool,
    altered_files: usize,
    is_unknown_edition: bool,
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edition = self.edition.as_deref().unwrap_or("unknown edition, recognised by its file names");
        write!(formatter, "{} ({edition})", self.title)?;
        let lines = [
            ("folder", self.folder.escape_debug().to_string()),
            ("starts with", self.launch.clone().unwrap_or_default()),
            ("missing", self.missing.join(", ")),
            ("altered", self.altered.join(", ")),
        ];
        let warnings = self.warnings.iter().map(|warning| ("warning", warning.clone()));
        let mut lines = lines.into_iter().chain(warnings).filter(|(_, text)| !text.is_empty());
        lines.try_for_each(|(label, text)| write!(formatter, "\n  {label}: {text}"))
    }
}

/// The first of the built-in titles that the media hold. `files_on` reads a disk's file system.
pub fn identify(media: &Media, files_on: impl Fn(&DiskImage) -> Option<Tree>) -> Option<Identity> {
    let sources = Source::all(media, files_on);
    titles().iter().find_map(|title| title.identify_among(media, &sources))
}

/// A folder, an archive or one disk.
struct Source<'a> {
    disk: Option<&'a DiskImage>,
    disk_hash: Option<String>,
    files: Tree,
    /// Whether the game may be below the top.
    searched: bool,
    subfolders: OnceCell<Vec<(String, Tree)>>,
}

impl<'a> Source<'a> {
    fn all(media: &'a Media, files_on: impl Fn(&DiskImage) -> Option<Tree>) -> Vec<Self> {
        let source = |disk: Option<&'a DiskImage>, files, searched| Self {
            disk,
            disk_hash: disk.map(|disk| sha256(&disk.bytes)),
            files,
            searched,
            subfolders: OnceCell::new(),
        };
        match media {
            Media::Folder(tree) => vec![source(None, tree.clone(), true)],
            Media::Program { folder, .. } => vec![source(None, folder.clone(), false)],
            Media::Discs(discs) => {
                discs.iter().map(|disc| source(None, disc.files().unwrap_or_default(), false)).collect()
            }
            Media::Disks(disks) => {
                disks.iter().map(|disk| source(Some(disk), files_on(disk).unwrap_or_default(), true)).collect()
            }
        }
    }

    /// The folders that are the part, shallowest first.
    fn locate(&self, part: &Part) -> Vec<(String, Tree)> {
        let is_part = |folder: &Tree| part.recognised_by.iter().all(|facts| marker(folder, facts).is_some());
        let known_image = part.editions.iter().any(|edition| Some(&edition.sha256) == self.disk_hash.as_ref());
        if known_image || is_part(&self.files) {
            return vec![(String::new(), self.files.clone())];
        }
        let subfolders = self.subfolders.get_or_init(|| {
            let nodes = if self.searched { self.files.walk() } else { Vec::new() };
            let folder = |(path, node)| if let Node::Folder(tree) = node { Some((path, tree)) } else { None };
            nodes.into_iter().filter_map(folder).collect()
        });
        subfolders.iter().filter(|(_, folder)| is_part(folder)).cloned().collect()
    }

    fn holds_protection(&self) -> bool {
        self.disk.is_some_and(|disk| disk.kind.holds_weak_bits())
    }
}

/// Where a part was found.
struct Find<'a> {
    index: usize,
    source: &'a Source<'a>,
    path: String,
    folder: Tree,
    edition: Option<&'a Edition>,
}

impl Find<'_> {
    fn is_adapted(&self) -> bool {
        self.edition.is_some_and(|edition| edition.adapted)
    }
}

impl Part {
    /// Of several copies, the best by the order of [`Shortfall`].
    fn find<'a>(&'a self, machine: Platform, sources: &'a [Source<'a>]) -> Option<Find<'a>> {
        let fits = |source: &Source| source.disk.is_none_or(|disk| disk.kind.platform() == Some(machine));
        let places = sources.iter().enumerate().filter(|(_, source)| fits(source));
        let places =
            places.flat_map(|(index, source)| source.locate(self).into_iter().map(move |at| (index, source, at)));
        let finds = places.map(|(index, source, (path, folder))| {
            let markers = self.recognised_by.iter().filter_map(|facts| file_hash(&marker(&folder, facts)?));
            let hashes: Vec<_> = source.disk_hash.clone().into_iter().chain(markers).collect();
            let edition = self.editions.iter().find(|edition| hashes.contains(&edition.sha256));
            Find { index, source, path, folder, edition }
        });
        let mut finds: Vec<_> = finds.collect();
        finds.sort_by_cached_key(|find| {
            (!find.source.holds_protection(), find.is_adapted(), self.altered_in(find), find.edition.is_none())
        });
        finds.into_iter().next()
    }

    fn altered_in(&self, find: &Find) -> usize {
        let files = files_below(&find.folder);
        let is_altered = |facts: &&FileFacts| {
            let mut named = files.iter().filter(|(name, _)| name.eq_ignore_ascii_case(&facts.name)).peekable();
            named.peek().is_some() && !named.any(|(_, file)| file.matches(facts))
        };
        self.files.iter().filter(is_altered).count()
    }

    fn check(&self, find: &Find, sources: &[Source], identity: &mut Identity) {
        if find.is_adapted() {
            return;
        }
        let own = files_below(&find.folder);
        // A game may be spread over several disks.
        let other_disks = sources.iter().filter(|source| source.disk.is_some() && !std::ptr::eq(*source, find.source));
        let others: Vec<_> = other_disks.flat_map(|source| files_below(&source.files)).collect();
        for facts in &self.files {
            let named = |(name, _): &&Named| name.eq_ignore_ascii_case(&facts.name);
            let has_name = own.iter().any(|file| named(&file));
            let mut candidates = own.iter().chain(others.iter().filter(|_| !has_name));
            if !candidates.any(|file| (facts.inferred || named(&file)) && file.1.matches(facts)) {
                if has_name { &mut identity.altered } else { &mut identity.missing }.push(facts.name.clone());
            }
        }
        if let Some(protection) = self.protection.as_ref().filter(|_| !find.source.holds_protection()) {
            let form = find.source.disk.map_or_else(|| "folder of files".into(), |disk| disk.kind.to_string());
            let exact = if identity.machine == Platform::Amiga { "IPF or SCP" } else { "STX" };
            identity.warnings.push(format!(
                "the {} is copy-protected by {protection}, which this {form} cannot hold. Unless this copy has been \
                 cracked, the game will fail its disk check, perhaps late and without a message. Use an {exact} image.",
                self.name
            ));
        }
    }
}

impl Title {
    /// As [`identify`], for this title alone.
    pub fn identify(&self, media: &Media, files_on: impl Fn(&DiskImage) -> Option<Tree>) -> Option<Identity> {
        self.identify_among(media, &Source::all(media, files_on))
    }

    fn identify_among(&self, media: &Media, sources: &[Source]) -> Option<Identity> {
        if let Media::Program { name, .. } = media {
            // Any other program that happens to lie beside the game is not the game.
            let mut files = self.parts.iter().flat_map(|part| &part.files);
            files.find(|facts| facts.name.eq_ignore_ascii_case(name))?;
        }
        let finds: Vec<_> = self.parts.iter().map(|part| part.find(self.machine, sources)).collect();
        let first = finds.iter().flatten().next()?;
        let mut identity = Identity {
            title: self.name.clone(),
            id: self.id.clone(),
            machine: self.machine,
            edition: first.edition.map(|edition| edition.name.clone()),
            folder: first.path.clone(),
            launch: (!self.boots || first.source.disk.is_none() && !matches!(media, Media::Discs(_)))
                .then(|| self.launch.clone()),
            boot_disk: first.source.disk.map(|_| first.index),
            failure_text: self.failure_text.clone(),
            missing: Vec::new(),
            altered: Vec::new(),
            warnings: Vec::new(),
            other_copies: Vec::new(),
            other_folders: Vec::new(),
            shortfall: Shortfall::default(),
        };
        for (part, find) in self.parts.iter().zip(&finds) {
            match find {
                Some(find) => part.check(find, sources, &mut identity),
                None => identity.missing.push(format!("the {}", part.name)),
            }
        }
        let is_copy = |&index: &usize| {
            finds.iter().flatten().all(|find| find.index != index)
                && self.parts.iter().any(|part| !sources[index].locate(part).is_empty())
        };
        identity.other_copies = (0..sources.len()).filter(is_copy).collect();
        if let Media::Folder(_) = media {
            let folders = first.source.locate(&self.parts[0]).into_iter().map(|(path, _)| path);
            identity.other_folders = folders.filter(|path| *path != first.path).collect();
        }
        identity.shortfall = Shortfall {
            lacks_first_part: finds[0].is_none(),
            lacks_protection: !identity.warnings.is_empty(),
            is_adapted: first.is_adapted(),
            altered_files: identity.altered.len(),
            is_unknown_edition: first.edition.is_none(),
        };
        Some(identity)
    }
}

type Named = (String, Hashed);

/// A file that is hashed only if its size is right, and then once.
struct Hashed {
    file: File,
    hash: OnceCell<Option<String>>,
}

impl Hashed {
    fn matches(&self, facts: &FileFacts) -> bool {
        let hash = || self.hash.get_or_init(|| file_hash(&self.file));
        facts.size.is_none_or(|size| size == self.file.size())
            && (facts.sha256.is_empty() || hash().as_ref().is_some_and(|hash| facts.sha256.contains(hash)))
    }
}

fn files_below(folder: &Tree) -> Vec<Named> {
    let named = |(path, node): (String, Node)| {
        let Node::File(file) = node else { return None };
        Some((path.rsplit('/').next()?.into(), Hashed { file, hash: OnceCell::new() }))
    };
    folder.walk().into_iter().filter_map(named).collect()
}

fn marker(folder: &Tree, facts: &FileFacts) -> Option<File> {
    let Node::File(file) = folder.find(&facts.name)? else { return None };
    facts.size.is_none_or(|size| size == file.size()).then_some(file)
}

fn file_hash(file: &File) -> Option<String> {
    Some(sha256(&file.contents().ok()?))
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
