//! What the start screen offers: the demos, the games in the user's folders, and recent media.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use undercroft::{About, Description, Frame, Input, Key, MachineKind, Options, Result, Session, Source, files};

use crate::settings::{read_text, write_text};

const MOST_RECENT: usize = 8;
/// In each folder.
const MOST_LOOKED_AT: usize = 200;

pub struct Game {
    pub name: String,
    pub machine: MachineKind,
    pub path: PathBuf,
    pub is_known: bool,
}

enum Finding {
    Preview(MachineKind, Frame),
    Game(Game),
}

/// Filled by a thread of its own, since a large archive is slow to identify.
pub struct Library {
    pub previews: Vec<(MachineKind, Arc<Frame>)>,
    pub games: Vec<Game>,
    findings: Option<mpsc::Receiver<Finding>>,
}

impl Library {
    pub fn search(folders: Vec<PathBuf>) -> Self {
        let (sender, findings) = mpsc::channel();
        std::thread::spawn(move || {
            let previews = MachineKind::VARIANTS.iter().flat_map(|&it| preview(it).map(|to| Finding::Preview(it, to)));
            let paths = folders.iter().flat_map(|folder| entries(folder).into_iter().flatten().take(MOST_LOOKED_AT));
            previews.chain(paths.filter_map(identify).map(Finding::Game)).try_for_each(|found| sender.send(found)).ok();
        });
        Self { previews: Vec::new(), games: Vec::new(), findings: Some(findings) }
    }

    pub fn is_searching(&self) -> bool {
        self.findings.is_some()
    }

    /// Takes what has been found. Returns whether anything has changed.
    pub fn gather(&mut self) -> bool {
        let mut has_changed = false;
        while let Some(findings) = &self.findings {
            match findings.try_recv() {
                Ok(Finding::Preview(machine, frame)) => self.previews.push((machine, Arc::new(frame))),
                Ok(Finding::Game(game)) => {
                    self.games.push(game);
                    self.games.sort_by_key(|game| !game.is_known);
                }
                Err(mpsc::TryRecvError::Empty) => break,
                Err(mpsc::TryRecvError::Disconnected) => self.findings = None,
            }
            has_changed = true;
        }
        has_changed
    }
}

/// A demo's dungeon, reached by tapping through its opening.
fn preview(machine: MachineKind) -> Result<Frame> {
    const TAP_FRAMES: u64 = 10;
    let frames = match machine {
        MachineKind::Pc | MachineKind::Amiga => 900,
        MachineKind::St => 1800,
        MachineKind::Saturn => 480,
    };
    let options = Options { source: Source::Demo(machine), built_in_firmware: true, ..Options::default() };
    let mut session = Session::start(options)?;
    for frame in 0..frames {
        if frame % TAP_FRAMES == 0 && frame < frames * 2 / 3 {
            let tap = frame / TAP_FRAMES;
            session.send(Input::Key {
                key: if tap % 4 < 2 { Key::Enter } else { Key::Space },
                down: tap.is_multiple_of(2),
            })?;
        }
        session.step()?;
    }
    session.picture()
}

fn identify(path: PathBuf) -> Option<Game> {
    let Description { machine, title, .. } = Description::of(&path).ok()?;
    let name = title.as_ref().map_or_else(|| files::name(&path), |title| title.title.clone());
    Some(Game { name, machine: machine?, path, is_known: title.is_some() })
}

/// What is in a folder and not hidden: its folders, then its files, each by name.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder).about_file(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !files::name(path).starts_with('.') && (path.is_dir() || path.is_file()));
    paths.sort_by_cached_key(|path| (!path.is_dir(), files::name(path).to_lowercase()));
    Ok(paths)
}

pub fn with_home(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// The media of the last runs, the latest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Recent {
    pub media: Vec<Vec<PathBuf>>,
}

impl Recent {
    /// Nothing here is worth an error: a list that cannot be read starts afresh.
    pub fn read(path: &Path) -> Self {
        let mut recent: Self = read_text(path).ok().and_then(|text| toml::from_str(&text).ok()).unwrap_or_default();
        recent.media.retain(|media| !media.is_empty());
        recent
    }

    pub fn add(media: &[PathBuf], path: &Path) -> Result<()> {
        let media = media.iter().map(std::path::absolute).collect::<std::io::Result<Vec<_>>>().about_file(path)?;
        let mut recent = Self::read(path);
        recent.media.retain(|other| *other != media);
        recent.media.insert(0, media);
        recent.media.truncate(MOST_RECENT);
        write_text(path, &toml::to_string_pretty(&recent).about_file(path)?)
    }
}
