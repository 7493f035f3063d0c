//! From a path that a user names to something that a machine can take.

use std::path::Path;

use crate::disc::Disc;
use crate::file::Origin;
use crate::hunk::Executable;
use crate::kind::unsupported;
use crate::{Bytes, DosProgram, File, FormatError, Kind, Node, Prg, Result, Tree, host_folder};

#[derive(Clone, Debug)]
pub enum Media {
    /// A host folder or an archive. [`Collection`](crate::Collection) says what is in it.
    Folder(Tree),
    /// An executable, by its name in the folder that it came from.
    Program {
        kind: Kind,
        folder: Tree,
        name: String,
    },
    Disks(Vec<DiskImage>),
    /// The Saturn's.
    Discs(Vec<Disc>),
}

#[derive(Clone, Debug)]
pub struct DiskImage {
    pub name: String,
    pub kind: Kind,
    pub bytes: Bytes,
}

impl Media {
    /// The path may go on into an archive, as if that were a folder.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Tree::host(path).map(Self::Folder);
        }
        Self::open_file(path).map_err(|error| error.about(path.display()))
    }

    /// The part of a path that is on the host: all of it, or up to the archive that it goes into.
    pub fn host_path(path: &Path) -> &Path {
        path.ancestors().find(|ancestor| ancestor.is_file()).unwrap_or(path)
    }

    fn open_file(path: &Path) -> Result<Self> {
        let on_host = Self::host_path(path);
        // A program that is named through a link belongs with the files beside its target.
        let real = on_host.canonicalize().map_err(FormatError::new)?;
        let (Some(parent), Some(name), true) = (real.parent(), real.file_name(), real.is_file()) else {
            return Err(FormatError::new("neither a file nor a folder"));
        };
        let (mut folder, mut name) = (Tree::host(parent)?, name.to_string_lossy().into_owned());
        let store = host_folder::open(&real)?;
        let mut node = Node::File(File::new(&name, store.size, &Origin::default(), move || Ok(store.clone())));
        for next in path.iter().skip(on_host.iter().count()).map(|next| next.to_string_lossy()) {
            folder = match node {
                Node::Folder(inner) => inner,
                Node::File(file) => file.members()?.ok_or_else(|| FormatError(format!("{name} is not an archive")))?,
            };
            let (found, inner) = folder.entry(&next).ok_or_else(|| FormatError(format!("{name} has no {next}")))?;
            (name, node) = (found.to_owned(), inner.clone());
        }
        match node {
            Node::Folder(inner) => Ok(Self::Folder(inner)),
            Node::File(file) => Self::recognise(folder, &name, &file).map_err(|error| error.without(file.label())),
        }
    }

    fn recognise(folder: Tree, name: &str, file: &File) -> Result<Self> {
        let head = file.head()?;
        if let Some(members) = file.members()? {
            return match (Kind::detect(name, &head), members.entries()?.first_key_value()) {
                (Some(Kind::Gzip), Some((name, Node::File(file)))) => Self::recognise(members.clone(), name, file),
                _ => Ok(Self::Folder(members)),
            };
        }
        match Disc::open(&folder, name)? {
            Some(disc) if disc.is_for_saturn() => return Ok(Self::Discs(vec![disc])),
            Some(disc) => return Err(FormatError(format!("a {}, but not of a Saturn disc", disc.format()))),
            None => {}
        }
        let unknown = || {
            FormatError::new(if head.is_empty() {
                "the file is empty"
            } else {
                "not a program, disk image or archive of a known format"
            })
        };
        let bytes = file.contents().map_err(|error| unsupported(&head).unwrap_or(error))?;
        let kind = Kind::detect(name, &bytes).ok_or_else(|| unsupported(&head).unwrap_or_else(unknown))?;
        match kind {
            _ if kind.is_disk() => return Ok(Self::Disks(vec![DiskImage { name: name.into(), kind, bytes }])),
            Kind::Mz | Kind::Com => drop(DosProgram::parse(&bytes)?),
            Kind::Prg => drop(Prg::parse(&bytes)?),
            Kind::Hunk => drop(Executable::parse(&bytes)?),
            _ => {}
        }
        Ok(Self::Program { kind, folder, name: name.into() })
    }
}
