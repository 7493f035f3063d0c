//! Copying the files on media to a host folder.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use undercroft_formats::{File, MOST_UNPACKED_BYTES, Media, Node, Progress, Tree};
use undercroft_packed::{Format, Item, MOST_BYTES, Picture};

use crate::choice::{Choice, Wishes};
use crate::error::{About, Result, refuse};
use crate::{Frame, encode_png, files};

/// Folders that share their records could otherwise multiply without end.
const MOST_ENTRIES: usize = 100_000;
/// A packed file has its mark, if any, in this many.
const MARK_BYTES: u64 = 4;

/// A folder that is written only from within: no name leads out of it, no link in it is followed, and nothing in it is
/// replaced.
pub struct OutputFolder(PathBuf);

impl OutputFolder {
    pub fn create(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).about_file(path).map(|()| Self(path.to_owned()))
    }

    /// A file that is already there with the same content is fine.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.write_with(path, |file| file.write_all(bytes).about(path))
    }

    fn write_with(&self, path: &str, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let target = self.folder(folder)?.join(plain(name)?);
        let mut draft = files::draft_beside(&target).about_file(&target)?;
        let mut writer = BufWriter::new(&mut draft);
        fill(&mut writer)?;
        writer.flush().about_file(&target)?;
        drop(writer);
        match draft.persist_noclobber(&target) {
            Err(clash) if clash.error.kind() == io::ErrorKind::AlreadyExists => {
                let is_plain = target.symlink_metadata().is_ok_and(|found| found.is_file());
                if !is_plain || files::hash_of(&target)? != files::hash_of(clash.file.path())? {
                    refuse!("{}: something else of that name is there, and is left as it is", target.display());
                }
                Ok(())
            }
            persisted => persisted.map(drop).about_file(&target),
        }
    }

    fn folder(&self, path: &str) -> Result<PathBuf> {
        path.split('/').filter(|name| !name.is_empty()).try_fold(self.0.clone(), |parent, name| {
            let folder = parent.join(plain(name)?);
            if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                fs::create_dir(&folder).about("a folder cannot be made here").about_file(&folder)?;
            }
            Ok(folder)
        })
    }
}

fn plain(name: &str) -> Result<&str> {
    match Path::new(name).components().collect::<Vec<_>>()[..] {
        [Component::Normal(only)] if only == name => Ok(name),
        _ => refuse!("{name:?} cannot be a file's name on this host"),
    }
}

fn write_item(output: &OutputFolder, stem: &str, item: Item) -> Result<()> {
    match item {
        Item::Bytes(bytes) => output.write(&format!("{stem}.bin"), &bytes),
        Item::Picture(picture, palette) => {
            let pixels = picture.pixels.iter().map(|&index| palette[usize::from(index)]).collect();
            let frame = Frame { width: picture.width, height: picture.height, pixels };
            output.write(&format!("{stem}.png"), &encode_png(&frame)?)
        }
    }
}

/// The files on some media, as `run` would choose them.
#[derive(Default)]
pub struct Extraction {
    /// By `/`-separated path. Several disks or discs each have a folder.
    pub files: Vec<(String, File)>,
    folders: Vec<String>,
    /// Why some folders could not be listed.
    unlisted: Vec<String>,
    /// What was chosen, and what has no files to give.
    pub notes: Vec<String>,
}

impl Extraction {
    pub fn of(path: &Path) -> Result<Self> {
        let name = files::name(path);
        if path.is_file() && Format::of(&name, &files::head(path, MARK_BYTES)?).is_some() {
            let mut alone = Self::default();
            alone.list(String::new(), &Tree::from_files([(name, files::read(path, MOST_BYTES as u64)?)]))?;
            return Ok(alone);
        }
        let choice = Choice::of(path, Wishes::default())?;
        let mut extraction = Self { notes: choice.notes(path), ..Self::default() };
        let volumes: Vec<(&str, Option<Tree>)> = match &choice.media {
            Media::Folder(folder) => vec![("", Some(folder.clone()))],
            Media::Program { folder, name, .. } => {
                let Some(Node::File(file)) = folder.find(name) else { refuse!("{}: it has gone", path.display()) };
                return Ok(Self { files: vec![(name.clone(), file)], ..extraction });
            }
            Media::Disks(disks) => disks.iter().map(|disk| (&*disk.name, undercroft_drive::files_on(disk))).collect(),
            Media::Discs(discs) => discs.iter().map(|disc| (disc.name(), disc.files())).collect(),
        };
        if volumes.iter().all(|(_, files)| files.is_none()) {
            refuse!("{}: it has no file system, so there are no files to extract", path.display());
        }
        for (number, (name, files)) in (1..).zip(&volumes) {
            let prefix = if volumes.len() == 1 { String::new() } else { format!("disk{number}/") };
            match files {
                Some(files) => extraction.list(prefix.clone(), files).about_file(path)?,
                None => extraction.notes.push(format!("{name} has no file system")),
            }
            extraction.notes.extend(files.iter().filter(|_| volumes.len() > 1).map(|_| format!("{prefix} is {name}")));
        }
        if extraction.bytes() > MOST_UNPACKED_BYTES {
            refuse!("{}: its files come to more than the limit of {} GiB", path.display(), MOST_UNPACKED_BYTES >> 30);
        }
        Ok(extraction)
    }

    fn list(&mut self, prefix: String, top: &Tree) -> Result<()> {
        let mut waiting = vec![(prefix, top.clone())];
        while let Some((prefix, folder)) = waiting.pop() {
            let entries = folder.entries().map_err(|error| self.unlisted.push(format!("./{prefix}: {error}")));
            for (name, node) in entries.into_iter().flatten() {
                match node {
                    Node::File(file) => self.files.push((format!("{prefix}{name}"), file.clone())),
                    Node::Folder(inner) => waiting.push((format!("{prefix}{name}/"), inner.clone())),
                }
            }
            self.folders.push(prefix);
            if self.files.len() + self.folders.len() + waiting.len() > MOST_ENTRIES {
                refuse!("it has more than the limit of {MOST_ENTRIES} files and folders");
            }
        }
        Ok(())
    }

    fn bytes(&self) -> u64 {
        self.files.iter().fold(0, |sum, (_, file)| sum.saturating_add(file.size()))
    }

    /// Puts the parts of each file that is in a game's own format into a folder `NAME.decoded`. Gives how many such
    /// files there were, and the errors.
    pub fn decode_to(&self, output: &OutputFolder) -> (usize, Vec<crate::Error>) {
        let (mut count, mut errors) = (0, Vec::new());
        let (mut items, mut item_bytes) = (0, 0);
        for (path, file) in &self.files {
            // Copying it has said why it cannot be read.
            let Ok(head) = file.head() else { continue };
            let Some(format) = Format::of(path.rsplit('/').next().unwrap_or(path), &head) else { continue };
            count += 1;
            if file.size() > MOST_BYTES as u64 {
                errors.push(crate::Error::new(format!("{path}: the limit for decoding is {} MiB", MOST_BYTES >> 20)));
                continue;
            }
            let Ok(bytes) = file.contents() else { continue };
            let mut written = Ok(());
            let mut is_within_limits = true;
            let decoded = format.decode(&bytes, &mut |name, item| {
                let (Item::Bytes(bytes) | Item::Picture(Picture { pixels: bytes, .. }, _)) = &item;
                (items, item_bytes) = (items + 1, item_bytes + bytes.len() as u64);
                is_within_limits = items <= MOST_ENTRIES && item_bytes <= MOST_UNPACKED_BYTES;
                if written.is_ok() && is_within_limits {
                    written = write_item(output, &format!("{path}.decoded/{name}"), item);
                }
            });
            errors.extend(written.and(decoded.about(path)).err());
            if !is_within_limits {
                let limit = format!("{MOST_ENTRIES} parts or {} GiB", MOST_UNPACKED_BYTES >> 30);
                errors.push(crate::Error::new(format!("{path}: decoding stopped here, at its limit of {limit}")));
                break;
            }
        }
        (count, errors)
    }

    /// Goes on past what cannot be read or written, and gives those errors. No file is left half written.
    pub fn write_to(&self, output: &OutputFolder) -> Vec<crate::Error> {
        let mut errors: Vec<_> = self.unlisted.iter().map(crate::Error::new).collect();
        errors.extend(self.folders.iter().filter_map(|folder| output.folder(folder).err()));
        let mut progress = Progress { doing: "extracting", name: "", bytes: 0, total: Some(self.bytes()) };
        for (path, file) in &self.files {
            progress.name = path;
            let copy = |writer: &mut dyn Write| file.copy_to(&mut progress.counting(writer)).map_err(crate::Error::new);
            errors.extend(output.write_with(path, copy).err());
        }
        Progress::finish();
        errors
    }
}
