//! A read-only tree of files, whatever holds them.
//!
//! A folder is listed, and a file is read, when first asked for and never again. So a huge folder costs nothing until
//! it is looked at, and what has been seen does not change under a running guest.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::{Bytes, File, FormatError, Result};

/// How deep folders nest in an archive. Anything deeper is refused.
pub(crate) const MOST_DEPTH: usize = 64;
/// Where [`Tree::walk`] gives up.
pub(crate) const WALK_NODES: usize = 20_000;

pub(crate) type Entries = BTreeMap<String, Node>;

struct Listing {
    entries: OnceLock<Result<Entries>>,
    list: Box<dyn Fn() -> Result<Entries> + Send + Sync>,
}

#[derive(Clone, Debug)]
pub enum Node {
    File(File),
    Folder(Tree),
}

/// A folder. Clones share what has been read.
#[derive(Clone)]
pub struct Tree(Arc<Listing>);

impl Tree {
    pub(crate) fn lazy(list: impl Fn() -> Result<Entries> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Listing { entries: OnceLock::new(), list: Box::new(list) }))
    }

    /// Files in memory, by `/`-separated path. A path that ends in `/` is a folder.
    pub fn from_files(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Bytes>)>) -> Self {
        Self::from_attempts(files.into_iter().map(|(path, bytes)| (path, Ok(bytes.into()))))
    }

    /// The same, where some could not be read. Those are listed as empty, and give their error when they are asked for.
    pub fn from_attempts(files: impl IntoIterator<Item = (impl AsRef<str>, Result<Bytes>)>) -> Self {
        let mut draft = Draft::default();
        for (path, bytes) in files {
            let (path, size) = (path.as_ref(), bytes.as_ref().map_or(0, |bytes| bytes.len() as u64));
            draft.add(path, File::in_memory(path, size, bytes));
        }
        draft.finish()
    }

    pub fn entries(&self) -> Result<&BTreeMap<String, Node>> {
        self.0.entries.get_or_init(&self.0.list).as_ref().map_err(FormatError::clone)
    }

    /// Follows a `/`-separated path, in any letter case; an exact match is preferred.
    pub fn find(&self, path: &str) -> Option<Node> {
        path.split('/').filter(|name| !name.is_empty()).try_fold(Node::Folder(self.clone()), |node, name| {
            let Node::Folder(folder) = node else { return None };
            Some(folder.entry(name)?.1.clone())
        })
    }

    /// One name, in the same way, with its own spelling.
    pub(crate) fn entry(&self, name: &str) -> Option<(&str, &Node)> {
        let entries = self.entries().ok()?;
        let in_any_case = || entries.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        entries.get_key_value(name).or_else(in_any_case).map(|(name, node)| (name.as_str(), node))
    }

    /// What lies within, by path, shallowest first. It is for finding a game: it passes over folders that cannot be
    /// listed, and goes no further than 64 levels or 20,000 entries.
    pub fn walk(&self) -> Vec<(String, Node)> {
        let mut found = Vec::new();
        let mut folders = VecDeque::from([(String::new(), self.clone(), 1)]);
        while let Some((prefix, folder, depth)) = folders.pop_front().filter(|_| found.len() < WALK_NODES) {
            for (name, node) in folder.entries().into_iter().flatten() {
                if let (Node::Folder(child), ..=MOST_DEPTH) = (node, depth) {
                    folders.push_back((format!("{prefix}{name}/"), child.clone(), depth + 1));
                }
                found.push((format!("{prefix}{name}"), node.clone()));
            }
        }
        found
    }
}

impl Default for Tree {
    fn default() -> Self {
        Draft::default().finish()
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Tree")
    }
}

/// A tree being put together from a flat list of paths.
#[derive(Default)]
pub(crate) struct Draft {
    files: BTreeMap<String, File>,
    folders: BTreeMap<String, Draft>,
}

impl Draft {
    /// Either slash separates, since archivers for Windows have written both. `..` and a leading slash are dropped, so
    /// every entry lands inside the tree.
    pub(crate) fn add(&mut self, path: &str, file: File) {
        let mut names: Vec<_> = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | "..")).collect();
        let file_name = names.pop_if(|_| !path.ends_with(['/', '\\']));
        let folder = names.into_iter().fold(self, |folder, name| folder.folders.entry(name.into()).or_default());
        folder.files.extend(file_name.map(|name| (name.into(), file)));
    }

    pub(crate) fn finish(self) -> Tree {
        let files = self.files.into_iter().map(|(name, file)| (name, Node::File(file)));
        let folders = self.folders.into_iter().map(|(name, draft)| (name, Node::Folder(draft.finish())));
        let entries: Entries = files.chain(folders).collect();
        Tree::lazy(move || Ok(entries.clone()))
    }
}

/// A path's folder, and its last name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
