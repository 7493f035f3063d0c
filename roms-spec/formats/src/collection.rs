//! Everything in a folder or an archive that a machine could take, however deep and however named.

use std::collections::VecDeque;

use crate::amiga_disk::has_adf_size;
use crate::disc::{self, Disc};
use crate::kind::{MOST_DISK_BYTES, unsupported};
use crate::tree::{WALK_NODES, split_path};
use crate::{Bpb, DiskImage, File, FormatError, Kind, Node, Platform, Result, Tree};

/// Paths go through archives as through folders. Disks are in the order of their paths; the other lists have the
/// shallowest first.
#[derive(Debug, Default)]
pub struct Collection {
    /// The folder or archive itself, with an empty path, and each archive in it, if it holds programs.
    pub programs: Vec<(String, Tree)>,
    pub disks: Vec<DiskImage>,
    /// Only the Saturn's.
    pub discs: Vec<(String, Disc)>,
    /// What might have been one of these, and why it cannot be used.
    pub problems: Vec<FormatError>,
}

enum Finding {
    Program,
    Archive,
    Other,
}

impl Collection {
    pub fn of(top: &Tree) -> Self {
        let (mut collection, mut archives) = (Self::default(), VecDeque::new());
        let mut seen = collection.search("", top, &mut archives);
        while let Some((path, file)) = archives.pop_front().filter(|_| seen < WALK_NODES) {
            match file.members() {
                Ok(members) => seen += collection.search(&path, &members.unwrap_or_default(), &mut archives),
                Err(error) => collection.problems.push(error.about(path)),
            }
        }
        if seen >= WALK_NODES {
            let limit = format!("the search stopped at its limit of {WALK_NODES} entries; name a path inside");
            collection.problems.push(FormatError(limit));
        }
        collection.settle_disks();
        collection
    }

    fn settle_disks(&mut self) {
        self.disks.sort_by_cached_key(|disk| natural_order(&disk.name));
        // An Amiga game's further disks may have no mark.
        if self.disks.iter().any(|disk| disk.kind.platform() == Some(Platform::Amiga)) {
            let plain = self.disks.iter_mut().filter(|disk| disk.kind == Kind::St && has_adf_size(&disk.bytes));
            plain.filter(|disk| Bpb::parse(&disk.bytes).is_none()).for_each(|disk| disk.kind = Kind::Adf);
        }
    }

    /// Gives how many entries it looked at.
    fn search(&mut self, place: &str, tree: &Tree, archives: &mut VecDeque<(String, File)>) -> usize {
        let (nodes, mut has_programs, mut is_installed) = (tree.walk(), false, false);
        for (inner, node) in &nodes {
            let Node::File(file) = node else { continue };
            let path = if place.is_empty() { inner.clone() } else { format!("{place}/{inner}") };
            match self.examine(tree, inner, &path, file) {
                Ok(Finding::Program) => {
                    has_programs = true;
                    is_installed |= file.origin().nesting == 0 && !inner.contains('/');
                }
                Ok(Finding::Archive) => archives.push_back((path, file.clone())),
                Ok(Finding::Other) => {}
                Err(error) => self.problems.push(error.without(file.label()).about(path)),
            }
        }
        // Archives that lie with a program on the host are its data, or other downloads, and may be huge.
        if is_installed {
            archives.clear();
        }
        self.programs.extend(has_programs.then(|| (place.to_owned(), tree.clone())));
        nodes.len()
    }

    /// Reads only a file's head, unless that shows it to be worth more.
    fn examine(&mut self, tree: &Tree, inner: &str, path: &str, file: &File) -> Result<Finding> {
        let (parent, name) = split_path(inner);
        // macOS leaves a `._NAME` beside each file that it copies.
        if name.starts_with("._") {
            return Ok(Finding::Other);
        }
        let head = file.head()?;
        if let (true, Some(Node::Folder(folder))) = (disc::may_start(&head), tree.find(parent))
            && let Some(disc) = Disc::open(&folder, name)?
        {
            // A data track that has a cue sheet is found through the sheet.
            self.discs.extend((disc.is_for_saturn() && disc.name() == name).then(|| (path.to_owned(), disc)));
            return Ok(Finding::Other);
        }
        // A plain disk image is told by its size too. Zeros stand for what has not been read.
        let mut sketch = vec![0; if file.size() <= MOST_DISK_BYTES as u64 { file.size() as usize } else { head.len() }];
        sketch.iter_mut().zip(&head).for_each(|(byte, read)| *byte = *read);
        let mut kind = Kind::detect(name, &sketch)
            .filter(|kind| !kind.is_disk() || *kind == Kind::Scp || sketch.len() as u64 == file.size());
        if kind.is_some_and(Kind::is_disk) {
            kind = Kind::detect(name, &file.contents()?);
        }
        match kind {
            Some(kind) if kind.is_disk() => {
                self.disks.push(DiskImage { name: path.into(), kind, bytes: file.contents()? });
                Ok(Finding::Other)
            }
            Some(kind) if kind.platform().is_some() => Ok(Finding::Program),
            Some(_) => Ok(Finding::Archive),
            None => unsupported(&head).map_or(Ok(Finding::Other), Err),
        }
    }
}

/// Whatever the letter case, and with `disk2` before `disk10`.
fn natural_order(path: &str) -> Vec<(usize, Vec<u8>)> {
    let path = path.to_lowercase().into_bytes();
    let runs = path.chunk_by(|one, next| one.is_ascii_digit() && next.is_ascii_digit());
    runs.map(|run| (run.len(), run.to_vec())).collect()
}
