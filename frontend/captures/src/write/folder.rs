//! A capture's folder. It is built under another name and appears whole, or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempDir;
use undercroft::{About, Result, files, refuse};

use crate::receipt::{self, PRODUCER, Receipt, hash_file};

const DRAFT: &str = "draft";
const REPLACED: &str = "replaced";

pub struct Folder {
    /// Beside the target. It holds the draft, and at the end what that replaces.
    scratch: TempDir,
    target: PathBuf,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Self> {
        check_replaceable(path)?;
        if let Some(parent) = std::path::absolute(path).about_file(path)?.parent() {
            fs::create_dir_all(parent).about_file(parent)?;
        }
        let target = files::resolve(path).about_file(path)?;
        let parent = target.parent().unwrap_or(&target);
        let scratch = tempfile::Builder::new().prefix(".undercroft-").tempdir_in(parent).about_file(path)?;
        fs::create_dir(scratch.path().join(DRAFT)).about_file(path)?;
        Ok(Self { scratch, target })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(DRAFT).join(name)
    }

    pub fn file(&self, name: &str) -> Result<BufWriter<File>> {
        let path = self.path(name);
        let created = fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create(&path));
        created.map(BufWriter::new).about_file(&self.target.join(name))
    }

    /// Gives the hash.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<String> {
        self.file(name)?;
        fs::write(self.path(name), &bytes).about_file(&self.target.join(name))?;
        Ok(files::hash(bytes.as_ref()))
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<String> {
        self.write(name, serde_json::to_string_pretty(value).about(name)? + "\n")
    }

    /// One of the other tools' receipts: its first line, who made it, and more `key=value` lines.
    pub fn write_receipt(&self, name: &str, first_line: &str, lines: &[String]) -> Result<()> {
        self.write(name, format!("{first_line}\nproducer={PRODUCER}\n{}\n", lines.join("\n"))).map(drop)
    }

    pub fn publish(self, mut receipt: Receipt) -> Result<()> {
        let (draft, replaced) = (self.scratch.path().join(DRAFT), self.scratch.path().join(REPLACED));
        receipt.files = hashes(&draft)?;
        self.write_json(receipt::FILE, &receipt)?;
        check_replaceable(&self.target)?;
        if self.target.exists() {
            fs::rename(&self.target, &replaced).about_file(&self.target)?;
        }
        fs::rename(draft, &self.target)
            .inspect_err(|_| drop(fs::rename(replaced, &self.target)))
            .about_file(&self.target)
    }
}

/// Of every file but the receipt.
fn hashes(folder: &Path) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry.about_file(folder)?;
        let name = crate::read::name_within(folder, entry.path());
        if !entry.file_type().is_dir() && name != receipt::FILE {
            hashes.insert(name, if entry.file_type().is_file() { hash_file(entry.path())? } else { String::new() });
        }
    }
    Ok(hashes)
}

/// Only an empty folder is, or an earlier capture to which nothing has been added and in which nothing has changed.
fn check_replaceable(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    if !path.is_dir() {
        refuse!("{}: this is not a folder", path.display());
    }
    if std::env::current_dir().is_ok_and(|here| path.canonicalize().is_ok_and(|path| here.starts_with(path))) {
        refuse!("{}: this is the working folder; name a new folder in it", path.display());
    }
    let is_spare = match Receipt::open(&path.join(receipt::FILE)) {
        Ok(receipt) => hashes(path)?.iter().all(|(name, hash)| receipt.files.get(name) == Some(hash)),
        Err(_) => path.read_dir().about_file(path)?.next().is_none(),
    };
    if !is_spare {
        refuse!("{}: this folder holds files that are not an earlier capture's; name another", path.display());
    }
    Ok(())
}
