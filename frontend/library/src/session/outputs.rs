//! Checks, before a run, that its outputs can be written and would destroy nothing that it reads.

use std::path::{Path, PathBuf};

use crate::capture::{PictureFormat, WAV_FORMAT};
use crate::error::{About, Result, refuse};
use crate::{Options, files, script, stored};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Picture,
    Sound,
    State,
    Recording,
    Report,
    Trace,
}

impl Kind {
    /// Whether a file looks like one that an earlier run wrote as this kind of output.
    fn made(self, path: &Path) -> bool {
        const HEAD_BYTES: u64 = 32;
        let starts = |starts: &[&[u8]]| {
            files::head(path, HEAD_BYTES).is_ok_and(|head| starts.iter().any(|start| head.starts_with(start)))
        };
        match self {
            Self::Picture => starts(&[b"\x89PNG", b"P6\n"]),
            Self::Sound => hound::WavReader::open(path).is_ok_and(|wav| wav.spec() == WAV_FORMAT),
            Self::State => starts(&[stored::STATE.magic]),
            Self::Recording => starts(&[script::MAGIC.as_bytes()]),
            Self::Report => starts(&[b"{\n  \"machine\":"]),
            Self::Trace => starts(&[b"UNDERCROFT TRACE"]),
        }
    }
}

pub(crate) fn listed(options: &Options) -> impl Iterator<Item = (Kind, &Path)> {
    let outputs = [
        (Kind::Picture, &options.screenshot),
        (Kind::Sound, &options.wav),
        (Kind::State, &options.save_state),
        (Kind::Recording, &options.record),
        (Kind::Report, &options.report),
        (Kind::Trace, &options.trace),
    ];
    outputs.into_iter().filter_map(|(kind, path)| Some((kind, path.as_deref()?)))
}

/// `media` are the files and folders that are mounted, and `inputs` the other files that the run reads.
pub(super) fn check<'a>(options: &Options, media: &[PathBuf], inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let media: Vec<_> = media.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut taken: Vec<_> = inputs.filter_map(|path| path.canonicalize().ok()).collect();
    let state = options.load_state.as_ref().and_then(|path| path.canonicalize().ok());
    for (kind, path) in listed(options) {
        if kind == Kind::Picture {
            PictureFormat::of(path)?;
        }
        if !files::is_device(path) {
            let resolved = files::resolve(path).about("its folder cannot be reached").about_file(path)?;
            if taken.contains(&resolved) || (kind != Kind::State && state.as_ref() == Some(&resolved)) {
                refuse!("{}: this run already reads or writes that file; give each output its own", path.display());
            }
            check_one(kind, &resolved, &media).about_file(path)?;
            taken.push(resolved);
        }
    }
    Ok(())
}

impl super::Session {
    /// Refuses a path that cannot be written, or that is part of the media or another file that this run uses.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        if files::is_device(path) {
            return Ok(());
        }
        let resolved = files::resolve(path).about("its folder cannot be reached").about_file(path)?;
        let Options { input, firmware, restore, record, wav, .. } = &self.options;
        let mut used = [input, restore, record, wav].into_iter().flatten().chain(firmware);
        if used.any(|used| used.canonicalize().is_ok_and(|used| used == resolved)) {
            refuse!("{}: this run already reads or writes that file; choose another name", path.display());
        }
        let media: Vec<_> = self.blueprint.paths().iter().filter_map(|path| path.canonicalize().ok()).collect();
        let kind = if Kind::State.made(&resolved) { Kind::State } else { Kind::Picture };
        check_one(kind, &resolved, &media).about_file(path)
    }
}

fn check_one(kind: Kind, path: &Path, media: &[PathBuf]) -> Result<()> {
    if let Ok(existing) = path.metadata() {
        if existing.is_dir() {
            refuse!("this is a folder; name a file");
        }
        if media.iter().any(|medium| path == medium || (path.starts_with(medium) && !kind.made(path))) {
            refuse!("this file is part of the media, which are never written; choose another name");
        }
        if existing.permissions().readonly() {
            refuse!("this file is read-only");
        }
    }
    files::draft_beside(path).map(drop).map_err(|error| error.kind()).about("its folder cannot be written")
}
