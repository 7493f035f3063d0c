//! What a saves folder holds.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Saves;
use crate::error::{About, Result};

/// One overlay.
#[derive(Debug, Serialize)]
pub struct StoredSaves {
    pub path: PathBuf,
    /// When it was stored, in seconds since 1970.
    pub stored_at: Option<i64>,
    pub machine: String,
    /// The names of the program and the disks that it was made on.
    pub media: Vec<String>,
    /// The files, disks and memories that the guest has changed.
    pub parts: Vec<String>,
    /// Why it cannot be opened.
    pub error: Option<String>,
}

impl StoredSaves {
    /// Those of every game, or those in one game's place, in the order of their paths.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for path in listed(folder)? {
            let paths = if path.is_dir() { listed(&path)? } else { vec![path] };
            found.extend(paths.into_iter().filter(|path| path.extension() == Some("overlay".as_ref())).map(Self::at));
        }
        Ok(found)
    }

    fn at(path: PathBuf) -> Self {
        let modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
        let stored_at =
            modified.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs().try_into().ok());
        let read = Saves::read(&path);
        let error = read.as_ref().err().map(ToString::to_string);
        let (identity, overlay) = read.unwrap_or_default();
        let describe = |part: String| {
            let hash = part.strip_prefix("disk ").and_then(|rest| rest.split(' ').next());
            identity
                .media
                .iter()
                .find(|disk| Some(&*disk.sha256) == hash)
                .map_or(part.clone(), |disk| disk.name.clone())
        };
        let parts = overlay.into_keys().map(describe).collect();
        let media = identity.media.into_iter().map(|medium| medium.name).collect();
        Self { path, stored_at, machine: identity.machine, media, parts, error }
    }
}

fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.try_exists().about_file(folder)? {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.about_file(folder)?;
    paths.sort();
    Ok(paths)
}

impl fmt::Display for StoredSaves {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(error) = &self.error {
            return writeln!(formatter, "{error}");
        }
        write!(formatter, "{}", self.path.display())?;
        if let Some(at) = self.stored_at.and_then(|seconds| time::UtcDateTime::from_unix_timestamp(seconds).ok()) {
            write!(formatter, ", {} {:02}:{:02} UTC", at.date(), at.hour(), at.minute())?;
        }
        writeln!(formatter, "\n  {}: {}\n  changed: {}", self.machine, self.media.join(", "), self.parts.join(", "))
    }
}
