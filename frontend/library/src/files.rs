//! Reading and replacing host files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::error::{About, Result, refuse};

/// How the name of a file that is still being written starts.
pub(crate) const DRAFT_PREFIX: &str = ".undercroft-";

/// SHA-256, in hexadecimal.
pub fn hash(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The same of a file of any size.
pub(crate) fn hash_of(path: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    File::open(path).and_then(|mut file| io::copy(&mut file, &mut hash)).about_file(path)?;
    Ok(format!("{:x}", hash.finalize()))
}

/// Without the folder.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Up to that many bytes from the start.
pub fn head(path: &Path, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes)).about_file(path)?;
    Ok(bytes)
}

/// The whole file, unless it has more than `most` bytes.
pub fn read(path: &Path, most: u64) -> Result<Vec<u8>> {
    if fs::metadata(path).about_file(path)?.len() <= most {
        let bytes = head(path, most + 1)?;
        if bytes.len() as u64 <= most {
            return Ok(bytes);
        }
    }
    refuse!("{}: the file is larger than the limit of {} MiB", path.display(), most >> 20)
}

/// The path with links followed. The file need not exist, but its folder must.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

/// Such as a pipe or `/dev/null`, which is written where it is. So is standard output, even when that is a file.
pub(crate) fn is_device(path: &Path) -> bool {
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream));
    is_stream || (path.exists() && !path.is_file() && !path.is_dir())
}

/// A new file in the same folder as a resolved path.
pub(crate) fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |draft| File::create_new(draft))
}

/// Whenever the host stops, the file holds either what it held or all of `bytes`.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        if is_device(path) {
            return File::options().append(true).open(path)?.write_all(bytes);
        }
        let path = resolve(path)?;
        let mut draft = draft_beside(&path)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        // So that the new name outlasts a power cut. Not every host can open a folder, and the file is whole anyway.
        path.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    };
    write().about_file(path)
}

/// An empty file, to be written as the run goes. Other links to a file of that name keep their content.
pub fn create(path: &Path) -> Result<File> {
    let is_device = is_device(path);
    if !is_device {
        replace(path, &[])?;
    }
    File::options().write(true).append(is_device).open(path).about_file(path)
}
