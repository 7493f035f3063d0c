//! One game's place in the saves folder: its overlay, and the overlays that loading a state has replaced.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use undercroft_machine::{Machine, Overlay};

use super::boot_disk::BootDisk;
use super::{Identity, OVERLAY};
use crate::error::{About, Result, refuse};
use crate::{Blueprint, files};

const LOCK: &str = "lock";
const CURRENT: &str = "current.overlay";
const PREVIOUS: &str = "previous.overlay";

/// A guest's save is many writes, and should be stored whole. So wait for this many emulated seconds without one,
const QUIET_SECONDS: u64 = 1;
/// but no longer than this.
const MOST_SECONDS_UNSTORED: u64 = 30;
/// Writes that are closer than this may be of one save, so the overlay from before the first of them is kept.
const BURST_SECONDS: u64 = 10;
/// Spares the host's disk in an unthrottled run.
const LEAST_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Saves {
    folder: PathBuf,
    _lock: File,
    /// What the current file holds.
    stored: Overlay,
    /// The cycle of the latest write, and whether the overlay from before its burst has been kept.
    burst: Option<(u64, bool)>,
    /// Each disk's part, as the machine names it and as it is stored.
    names: Vec<(String, String)>,
    boot_disk: Option<BootDisk>,
    /// The stored parts that are for disks or drives which this run does not have.
    unmounted: Overlay,
    revision: u64,
    /// The cycles of the first and the latest write that are not stored yet.
    unstored: Option<(u64, u64)>,
    last_stored: Option<Instant>,
}

impl Saves {
    /// Takes the folder for this process alone.
    pub fn open(folder: PathBuf, blueprint: &Blueprint) -> Result<Self> {
        let (names, boot_disk) = (blueprint.overlay_names(), BootDisk::of(blueprint));
        fs::create_dir_all(&folder).about_file(&folder)?;
        let lock = File::create(folder.join(LOCK)).about_file(&folder)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                refuse!("{}: another run is using these saves; close it, or give other --saves", folder.display())
            }
            locked => locked.about_file(&folder)?,
        }
        // A run that was killed may have left a draft. With the lock held, nobody is writing one.
        for draft in names_in(&folder).filter(|name| name.starts_with(files::DRAFT_PREFIX)) {
            fs::remove_file(folder.join(&draft)).about_file(&folder.join(&draft))?;
        }
        let current = Self::current(&folder);
        let stored = match current.try_exists().about_file(&current)? {
            true => Self::read(&current).about("move this file away to start without it")?.1,
            false => Overlay::new(),
        };
        let unmounted = Overlay::new();
        Ok(Self {
            folder,
            _lock: lock,
            stored,
            burst: None,
            boot_disk,
            names,
            unmounted,
            revision: 0,
            unstored: None,
            last_stored: None,
        })
    }

    /// Whether anything is kept in a game's place.
    pub fn is_used(folder: &Path) -> bool {
        names_in(folder).any(|name| name != LOCK)
    }

    pub fn current(folder: &Path) -> PathBuf {
        folder.join(CURRENT)
    }

    pub fn stored(&self) -> &Overlay {
        &self.stored
    }

    pub fn read(path: &Path) -> Result<(Identity, Overlay)> {
        OVERLAY.open(path)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Builds a machine on the stored overlay, or on another.
    pub fn build(
        &mut self,
        other: Option<Overlay>,
        build: impl FnOnce(&Overlay) -> Result<Box<dyn Machine>>,
    ) -> Result<Box<dyn Machine>> {
        let mut stored = other.unwrap_or_else(|| self.stored.clone());
        self.boot_disk.iter().try_for_each(|disk| disk.adopt(&mut stored))?;
        let own_name = |part: &String| self.names.iter().find(|names| names.1 == *part).map(|names| &names.0);
        let overlay = stored.iter().map(|(part, bytes)| (own_name(part).unwrap_or(part).clone(), bytes.clone()));
        let machine = build(&overlay.collect())?;
        let mounted = self.to_store(&*machine);
        stored.retain(|part, _| !mounted.contains_key(part));
        self.unmounted = stored;
        self.revision = machine.overlay_revision();
        Ok(machine)
    }

    fn to_store(&self, machine: &dyn Machine) -> Overlay {
        let stored_name = |part| self.names.iter().find(|names| names.0 == part).map_or(part, |names| names.1.clone());
        let mounted = machine.overlay().into_iter().map(|(part, bytes)| (stored_name(part), bytes));
        let mut overlay = self.unmounted.clone().into_iter().chain(mounted).collect();
        self.boot_disk.iter().for_each(|disk| disk.accompany(&mut overlay));
        overlay
    }

    /// Whether it is time to [`store`](Self::store). To be asked at each frame.
    pub fn is_due(&mut self, machine: &dyn Machine) -> bool {
        let (now, second) = (machine.counters().cycles, machine.cycles_per_second());
        self.notice_writes(machine);
        self.unstored.is_some_and(|(first, latest)| {
            now.abs_diff(latest) >= QUIET_SECONDS * second || now.abs_diff(first) >= MOST_SECONDS_UNSTORED * second
        }) && self.last_stored.is_none_or(|last| last.elapsed() >= LEAST_INTERVAL)
    }

    fn notice_writes(&mut self, machine: &dyn Machine) {
        let now = machine.counters().cycles;
        if std::mem::replace(&mut self.revision, machine.overlay_revision()) != self.revision {
            self.unstored = Some((self.unstored.map_or(now, |(first, _)| first), now));
            let goes_on = |latest: u64| now.abs_diff(latest) < BURST_SECONDS * machine.cycles_per_second();
            self.burst = Some((now, self.burst.is_some_and(|(latest, is_kept)| is_kept && goes_on(latest))));
        }
    }

    /// The guest may be in the middle of a save, as when the user quits during one, so the last whole one is kept too.
    pub fn store(&mut self, machine: &dyn Machine, identity: impl FnOnce() -> Identity) -> Result<()> {
        let (overlay, current) = (self.to_store(machine), Self::current(&self.folder));
        self.notice_writes(machine);
        self.last_stored = Some(Instant::now());
        if overlay != self.stored {
            if self.burst.is_some_and(|(_, is_kept)| !is_kept) && !self.stored.is_empty() {
                files::replace(&self.folder.join(PREVIOUS), &fs::read(&current).about_file(&current)?)?;
            }
            files::replace(&current, &OVERLAY.encode(&identity(), &overlay))?;
            (self.stored, self.burst) = (overlay, self.burst.map(|(latest, _)| (latest, true)));
        }
        self.unstored = None;
        Ok(())
    }

    /// Before a machine's overlay that does not follow from the stored one takes its place: keeps that, and says where.
    pub fn keep_from(&self, machine: &dyn Machine) -> Result<Option<PathBuf>> {
        if self.stored.is_empty() || self.stored == self.to_store(machine) {
            return Ok(None);
        }
        let current = self.folder.join(CURRENT);
        let bytes = fs::read(&current).about_file(&current)?;
        let number = |name: String| name.strip_prefix("kept-")?.strip_suffix(".overlay")?.parse::<u32>().ok();
        let numbers: BTreeSet<_> = names_in(&self.folder).filter_map(number).map(u64::from).collect();
        let path_of = |number: u64| self.folder.join(format!("kept-{number}.overlay"));
        let same =
            numbers.iter().map(|&number| path_of(number)).find(|path| fs::read(path).is_ok_and(|kept| kept == bytes));
        let path = same.unwrap_or_else(|| path_of(numbers.last().map_or(1, |last| last + 1)));
        files::replace(&path, &bytes)?;
        Ok(Some(path))
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name().to_string_lossy().into_owned())
}
