//! A host folder as a [`Tree`]. Only plain files and folders inside it are there: a symbolic link counts if it ends at
//! one of those, and devices, pipes and sockets never do.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::file::Origin;
use crate::store::Store;
use crate::tree::Entries;
use crate::{File, FormatError, Node, Result, Tree};

struct Mount {
    /// Free of symbolic links.
    root: PathBuf,
    origin: Origin,
}

impl Tree {
    pub fn host(path: &Path) -> Result<Self> {
        let root = path.canonicalize().map_err(|error| FormatError::new(error).about(path.display()))?;
        if !root.is_dir() {
            return Err(FormatError::new("not a folder").about(path.display()));
        }
        Ok(Arc::new(Mount { root: root.clone(), origin: Origin::default() }).folder(vec![root]))
    }
}

impl Mount {
    /// `trail` holds the real path of each folder on the way here, this one last.
    fn folder(self: &Arc<Self>, trail: Vec<PathBuf>) -> Tree {
        let mount = self.clone();
        Tree::lazy(move || mount.list(&trail))
    }

    fn list(self: &Arc<Self>, trail: &[PathBuf]) -> Result<Entries> {
        let folder = trail.last().unwrap_or(&self.root);
        let listing = self.confine(folder).and_then(|folder| fs::read_dir(folder).map_err(FormatError::new));
        let mut entries: Vec<_> = listing.map_err(|error| error.about(folder.display()))?.flatten().collect();
        // Names that are not Unicode may become equal as text; sorting first makes the same one win every time.
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let named = |entry: &fs::DirEntry| Some((entry.file_name().to_string_lossy().into(), self.node(entry, trail)?));
        Ok(entries.iter().filter_map(named).collect())
    }

    fn node(self: &Arc<Self>, entry: &fs::DirEntry, trail: &[PathBuf]) -> Option<Node> {
        let path = if entry.file_type().ok()?.is_symlink() { self.confine(&entry.path()).ok()? } else { entry.path() };
        let metadata = path.symlink_metadata().ok()?;
        if metadata.is_dir() {
            // A link back to a folder on the way here would make the tree endless.
            return (!trail.contains(&path)).then(|| Node::Folder(self.folder([trail, &[path]].concat())));
        }
        let (mount, label) = (self.clone(), path.display().to_string());
        // The listing may be old by the time that the file is read, so look again then at what the path is.
        let open = move || open(&mount.confine(&path)?);
        metadata.is_file().then(|| Node::File(File::new(label, metadata.len(), &self.origin, open)))
    }

    /// Where a path really leads, provided that is inside the mount.
    fn confine(&self, path: &Path) -> Result<PathBuf> {
        let real = path.canonicalize().map_err(FormatError::new)?;
        if real.starts_with(&self.root) { Ok(real) } else { Err(FormatError::new("leads outside the mounted folder")) }
    }
}

pub(crate) fn open(path: &Path) -> Result<Store> {
    let metadata = path.metadata().map_err(FormatError::new)?;
    if !metadata.is_file() {
        return Err(FormatError::new("not a plain file"));
    }
    Ok(Store::seeking(metadata.len(), fs::File::open(path).map_err(FormatError::new)?))
}
