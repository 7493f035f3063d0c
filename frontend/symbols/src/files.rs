//! The files on the media, which tell what is in memory when nothing else does.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock};

use undercroft_formats::hunk::Executable;
use undercroft_formats::{Bytes, DosProgram, File, Node, Prg, Tree};
use undercroft_machine::Machine;

use crate::hunks;
use crate::program::{Program, same_name, stem};

/// A larger file is no program of these machines.
const MOST_FILE_BYTES: u64 = 2 << 20;
/// Of all the files that are searched by content.
const MOST_SEARCHED_BYTES: u64 = 64 << 20;
const PROGRAM_ENDINGS: [&str; 7] = ["exe", "com", "prg", "tos", "ttp", "app", "bin"];

/// This much must be equal, with enough different bytes to mean something.
const WINDOW: usize = 24;
const LEAST_VARIETY: usize = 8;
/// Matches are told apart by this many bytes on each side.
const SURROUNDINGS: usize = 2048;
const MOST_MATCHES_IN_A_FILE: usize = 8;

type Listing = LazyLock<Vec<Entry>, Box<dyn FnOnce() -> Vec<Entry> + Send>>;

/// Programs first. Nothing is read until it is needed.
#[derive(Clone)]
pub(crate) struct Files {
    entries: Arc<Listing>,
    hunk_tables: Arc<OnceLock<Vec<Arc<Program>>>>,
}

pub(crate) struct Entry {
    /// Without its folder.
    pub name: String,
    file: File,
    contents: OnceLock<Option<Bytes>>,
}

/// How the system lays an executable out.
pub(crate) struct Image<'a> {
    pub header: u32,
    pub bytes: &'a [u8],
    /// With its variables.
    pub size: u32,
}

impl Entry {
    pub fn contents(&self) -> Option<&[u8]> {
        self.contents.get_or_init(|| self.file.contents().ok()).as_deref()
    }

    fn ending(&self) -> String {
        self.name.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_lowercase())
    }

    /// If it is an executable that the system may load anywhere.
    pub fn image(&self) -> Option<Image<'_>> {
        const PRG_HEADER: usize = 28;
        const PARAGRAPH: u32 = 16;
        let contents = self.contents()?;
        if let Ok(prg) = Prg::parse(contents) {
            let stored = prg.text_size + prg.data_size;
            let bytes = &contents[PRG_HEADER..][..stored as usize];
            return Some(Image { header: PRG_HEADER as u32, bytes, size: stored.saturating_add(prg.bss_size) });
        }
        if Executable::has_magic(contents) {
            return hunks::image(contents);
        }
        match DosProgram::parse(contents).ok()? {
            DosProgram::Mz(mz) => Some(Image {
                header: contents.element_offset(mz.image.first()?)? as u32,
                bytes: mz.image,
                size: (mz.image_paragraphs + u32::from(mz.min_extra)) * PARAGRAPH,
            }),
            DosProgram::Com(bytes) => self.is_com().then_some(Image { header: 0, bytes, size: bytes.len() as u32 }),
        }
    }

    pub fn is_com(&self) -> bool {
        self.ending() == "com"
    }
}

impl Default for Files {
    fn default() -> Self {
        Self::new(Vec::new)
    }
}

impl Files {
    pub fn new(trees: impl FnOnce() -> Vec<Tree> + Send + 'static) -> Self {
        let entries: Listing = LazyLock::new(Box::new(|| {
            let entry = |(path, node): (String, Node)| match node {
                Node::File(file) if file.size() <= MOST_FILE_BYTES => {
                    let name = path.rsplit('/').next()?.to_uppercase();
                    Some(Entry { name, file, contents: OnceLock::new() })
                }
                _ => None,
            };
            let mut entries: Vec<_> = trees().iter().flat_map(Tree::walk).filter_map(entry).collect();
            entries.sort_by_key(|entry| !PROGRAM_ENDINGS.contains(&&*entry.ending()));
            entries
        }));
        Self { entries: Arc::new(entries), hunk_tables: Arc::default() }
    }

    /// Of files with one name, the first counts.
    pub fn hunk_tables(&self) -> &[Arc<Program>] {
        self.hunk_tables.get_or_init(|| {
            let is_program = |entry: &&Entry| entry.file.head().is_ok_and(|head| Executable::has_magic(&head));
            let mut names = BTreeSet::new();
            let programs = self.entries.iter().filter(is_program).filter(|entry| names.insert(&entry.name));
            programs.flat_map(|entry| hunks::tables(&entry.name, entry.contents().unwrap_or_default())).collect()
        })
    }

    pub fn named(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| same_name(&entry.name, name))
    }

    /// By its name, with or without the ending.
    pub fn executable(&self, word: &str) -> Option<&Entry> {
        let is_called = |entry: &&Entry| same_name(&entry.name, word) || same_name(stem(&entry.name), word);
        self.entries.iter().filter(is_called).find(|entry| entry.image().is_some())
    }

    /// The one place in the files that is most like the memory around a canonical address.
    pub fn holding(&self, machine: &dyn Machine, address: u32) -> Option<(&Entry, u32)> {
        let before = SURROUNDINGS.min(address as usize);
        let mut memory = vec![0; before + SURROUNDINGS];
        machine.peek(0, address - before as u32, &mut memory);
        // The second window serves near the end of a file.
        [before, (before + 1).saturating_sub(WINDOW)].into_iter().find_map(|start| {
            let window = &memory[start..][..WINDOW];
            let variety = (0..WINDOW).filter(|&index| !window[..index].contains(&window[index])).count();
            let places = (variety >= LEAST_VARIETY).then(|| self.places(window))?;
            let score = |(entry, found): (&'_ Entry, usize)| {
                let (contents, back) = (entry.contents().unwrap_or_default(), found.min(start));
                contents[found - back..].iter().zip(&memory[start - back..]).filter(|(a, b)| a == b).count()
            };
            let mut scored: Vec<_> = places.into_iter().map(|place| (score(place), place)).collect();
            scored.sort_by_key(|&(score, _)| score);
            let (best, (entry, found)) = scored.pop()?;
            let is_rival = |&(score, (other, at)): &(usize, (&Entry, usize))| {
                score == best && (other.name != entry.name || at != found)
            };
            (!scored.iter().any(is_rival)).then_some((entry, (found + before - start) as u32))
        })
    }

    fn places(&self, window: &[u8]) -> Vec<(&Entry, usize)> {
        let (finder, mut total) = (memchr::memmem::Finder::new(window), 0);
        let searched = self.entries.iter().take_while(|entry| {
            total += entry.file.size();
            total <= MOST_SEARCHED_BYTES
        });
        let mut places = Vec::new();
        for entry in searched {
            let found = finder.find_iter(entry.contents().unwrap_or_default());
            places.extend(found.take(MOST_MATCHES_IN_A_FILE).map(|found| (entry, found)));
        }
        places
    }
}
