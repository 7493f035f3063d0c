//! From the paths that a user names to what goes in the machine's drives, and what to start.

use std::path::PathBuf;

use strum::VariantArray;
use undercroft_formats::disc::Disc;
use undercroft_formats::{DiskImage, File, Media, Node, Tree};
use undercroft_titles::Identity as Title;

use crate::choice::{self, Choice, Wishes};
use crate::error::{Result, refuse};
use crate::settings::SettingsReader;
use crate::stored::Identity;
use crate::systems::{System, amiga};
use crate::{MachineKind, Options, Settings, Source, files};

/// What comes with a game and is not the game.
const SIDE_PROGRAMS: [&str; 7] = ["install", "setup", "config", "readme", "help", "order", "catalog"];
/// The setting that names the subfolder which is drive C.
const FOLDER: &str = "folder";

pub(crate) struct Mount {
    pub machine: MachineKind,
    /// For the user.
    pub name: String,
    pub title: Option<Title>,
    /// Drive C.
    pub folder: Option<Tree>,
    /// The file in it that the user named.
    pub program: Option<String>,
    pub disks: Vec<DiskImage>,
    pub discs: Vec<Disc>,
    /// The title's or the demo's own command.
    pub launch: Option<String>,
    /// The host files and folders that all this comes from.
    pub paths: Vec<PathBuf>,
    /// What was chosen, and what is missing.
    pub notes: Vec<String>,
}

impl Mount {
    /// `made_on` is from a state or a recording.
    pub fn open(options: &Options, made_on: Option<&Identity>, settings: &mut SettingsReader) -> Result<Self> {
        let likely = made_on.and_then(|made| made.machine.parse().ok());
        let (media, name, demo_launch, mut paths, mut notes) = match &options.source {
            Source::Demo(machine) => {
                let (media, launch) = (machine.system().demo)();
                ((media, Vec::new()), format!("{machine} demo"), launch, Vec::new(), Vec::new())
            }
            Source::Media(paths) => {
                let Some(first) = paths.first() else { refuse!("there is nothing to run") };
                let name = files::name(&first.canonicalize().unwrap_or(first.clone()));
                let mut notes = Vec::new();
                let media = open_all(paths, options, made_on, &mut notes)?;
                (media, name, None, paths.iter().map(|path| Media::host_path(path).to_owned()).collect(), notes)
            }
        };
        let (media, spares) = media;
        let discs = if let Media::Discs(discs) = &media { discs.clone() } else { Vec::new() };
        notes.extend(discs.iter().filter_map(Disc::note));
        paths.extend(discs.iter().flat_map(Disc::host_files));
        let media = match media {
            Media::Disks(disks) => Media::Disks([disks, spares.clone()].concat()),
            other => other,
        };
        let title = choice::identify(&media);
        let machine = choose_machine(options, likely, &media, title.as_ref(), &name)?;
        let title = title.filter(|title| machine == title.machine.into());
        let launch = demo_launch.map(str::to_owned).or(title.as_ref().and_then(|title| title.launch.clone()));
        let (folder, program, disks) = match media {
            Media::Disks(mut disks) => {
                let boot_disk = title.as_ref().and_then(|title| title.boot_disk);
                disks[..=boot_disk.unwrap_or(0)].rotate_right(1);
                (None, None, disks)
            }
            Media::Program { folder, name, .. } => {
                paths.extend(paths.first().and_then(|path| Some(path.canonicalize().ok()?.parent()?.to_owned())));
                (Some(folder), Some(name), spares)
            }
            Media::Folder(folder) => (Some(folder), None, spares),
            Media::Discs(_) if machine == MachineKind::Saturn => (None, None, spares),
            Media::Discs(_) => refuse!("{name} is a Saturn disc, which the {machine} cannot run"),
        };
        let name = title.as_ref().map_or(name, |title| title.title.clone());
        let mut mount = Self { machine, name, title, folder, program, disks, discs, launch, paths, notes };
        mount.enter_game_folder(options, settings)?;
        if machine == MachineKind::Amiga {
            amiga::make_boot_disk(&mut mount, settings)?;
        }
        Ok(mount)
    }

    /// Archives often hold their game in a subfolder. `--exec` is about the folder as it was named.
    fn enter_game_folder(&mut self, options: &Options, settings: &mut SettingsReader) -> Result<()> {
        let Some(folder) = &self.folder else {
            settings.text(FOLDER, "");
            return Ok(());
        };
        let found = match &self.title {
            _ if self.program.is_some() || options.settings.get(Settings::EXEC).is_some() => None,
            Some(title) => Some(title.folder.clone()),
            None if self.machine == MachineKind::Amiga => amiga::game_folder(folder),
            None => only_folder_of_programs(folder, self.machine.system()),
        };
        let path = settings.text(FOLDER, &found.unwrap_or_default());
        let Some(Node::Folder(inner)) = folder.find(&path) else { refuse!("{} has no folder `{path}`", self.name) };
        self.folder = Some(inner);
        Ok(())
    }

    /// What to start from drive C or for a known title, unless the user says.
    pub fn command(&self, guest_name: fn(&Tree, &str) -> String) -> Option<String> {
        self.launch.clone().or_else(|| {
            let programs = self.programs();
            let only = || only_program(programs.iter().map(|(name, _)| *name), self.machine.system());
            Some(guest_name(self.folder.as_ref()?, self.program.as_deref().or_else(only)?))
        })
    }

    /// How many floppy disks or discs there are.
    pub fn image_count(&self) -> usize {
        self.disks.len() + self.discs.len()
    }

    /// Those at the top of drive C, largest first.
    pub fn programs(&self) -> Vec<(&str, &File)> {
        let entries = self.folder.iter().flat_map(Tree::entries).flatten();
        let mut programs: Vec<_> = entries
            .filter(|(name, _)| is_program(name, self.machine.system()) || self.program.as_ref() == Some(name))
            .filter_map(|(name, node)| if let Node::File(file) = node { Some((name.as_str(), file)) } else { None })
            .collect();
        programs.sort_by_key(|(_, file)| std::cmp::Reverse(file.size()));
        programs
    }
}

/// What the first path holds, with any further discs; and the further floppy disks.
fn open_all(
    paths: &[PathBuf],
    options: &Options,
    made_on: Option<&Identity>,
    notes: &mut Vec<String>,
) -> Result<(Media, Vec<DiskImage>)> {
    let mut wanted = made_on.map(|made| made.media.clone());
    let (mut disks, mut discs) = (Vec::new(), Vec::new());
    let mut choose = |path: &PathBuf, wishes: Wishes| {
        Choice::of(path, Wishes { machine: options.machine, ..wishes }).map(|choice| {
            notes.extend(choice.notes(path));
            choice.media
        })
    };
    for path in &paths[1..] {
        match choose(path, Wishes { made_on: wanted.as_deref(), ..Wishes::default() })? {
            Media::Disks(more) => disks.extend(more.into_iter().map(|disk| (path, disk))),
            Media::Discs(more) => discs.extend(more.into_iter().map(|disc| (path, disc))),
            _ if made_on.is_some() => refuse!("{}: it has none of the media that are needed", path.display()),
            _ => refuse!(
                "{}: only disk images can follow the first path; a program's arguments go in --exec",
                path.display()
            ),
        }
    }
    // What the further paths supply is not looked for in the first.
    if let Some(wanted) = &mut wanted {
        for hash in disks.iter().map(|(_, disk)| files::hash(&disk.bytes)) {
            if let Some(at) = wanted.iter().rposition(|medium| medium.sha256 == hash) {
                wanted.remove(at);
            }
        }
    }
    let names_a_file =
        [Settings::EXEC, FOLDER].iter().any(|key| options.settings.get(key).is_some_and(|text| !text.is_empty()));
    let mut media = choose(&paths[0], Wishes { machine: None, names_a_file, made_on: wanted.as_deref() })?;
    let stranger = match &mut media {
        Media::Discs(first) => {
            first.extend(discs.into_iter().map(|(_, disc)| disc));
            disks.first().map(|(path, _)| *path)
        }
        _ => discs.first().map(|(path, _)| *path),
    };
    if let Some(path) = stranger {
        refuse!("{}: it is for another machine than {}", path.display(), files::name(&paths[0]));
    }
    Ok((media, disks.into_iter().map(|(_, disk)| disk).collect()))
}

fn choose_machine(
    options: &Options,
    likely: Option<MachineKind>,
    media: &Media,
    title: Option<&Title>,
    name: &str,
) -> Result<MachineKind> {
    let certain = match (&options.source, media) {
        (Source::Demo(machine), _) => Some(*machine),
        (_, Media::Program { .. }) => detect_machine(media, title),
        _ => None,
    };
    match (options.machine, certain) {
        (Some(given), Some(certain)) if given != certain => refuse!("{name} is for the {certain}, not the {given}"),
        (given, _) => {
            Ok(given.or(certain).or(likely).or_else(|| detect_machine(media, title)).unwrap_or(MachineKind::Pc))
        }
    }
}

/// A folder is for the machine of its shallowest program.
pub(crate) fn detect_machine(media: &Media, title: Option<&Title>) -> Option<MachineKind> {
    let of_file = |name: &str, node: &Node| {
        let by_name = || MachineKind::VARIANTS.iter().copied().find(|kind| is_program(name, kind.system()));
        amiga::is_program(node).then_some(MachineKind::Amiga).or_else(by_name)
    };
    match (title, media) {
        (Some(title), _) => Some(title.machine.into()),
        (None, Media::Program { kind, .. }) => kind.platform().map(Into::into),
        (None, Media::Disks(disks)) => disks[0].kind.platform().map(Into::into),
        (None, Media::Discs(_)) => Some(MachineKind::Saturn),
        (None, Media::Folder(folder)) => {
            let at_top = folder.entries().ok()?.iter().find_map(|(name, node)| of_file(name, node));
            at_top.or_else(|| folder.walk().iter().find_map(|(path, node)| of_file(path, node)))
        }
    }
}

/// macOS leaves a `._NAME` beside each file that it copies or zips.
pub(crate) fn is_program(path: &str, system: &System) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let ending = name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
    !name.starts_with('.') && ending.is_some_and(|ending| system.program_endings.contains(&&*ending))
}

pub(crate) fn is_side_program(name: &str) -> bool {
    SIDE_PROGRAMS.iter().any(|side| name.to_lowercase().starts_with(&format!("{side}.")))
}

pub(crate) fn only_program<'a>(names: impl Iterator<Item = &'a str>, system: &System) -> Option<&'a str> {
    let mut programs: Vec<_> = names.filter(|name| is_program(name, system)).collect();
    if programs.len() > 1 {
        programs.retain(|name| !is_side_program(name));
    }
    if let [only] = programs[..] { Some(only) } else { None }
}

/// The subfolder that has programs, if all of them are in it or under it.
fn only_folder_of_programs(folder: &Tree, system: &System) -> Option<String> {
    if folder.entries().ok()?.keys().any(|name| is_program(name, system)) {
        return None;
    }
    let mut programs = folder.walk().into_iter().map(|(path, _)| path).filter(|path| is_program(path, system));
    let first = programs.next()?;
    let (parent, _) = first.rsplit_once('/')?;
    // TOS looks for AUTO at the top of the drive.
    let parent =
        if parent.to_lowercase().rsplit('/').next() == Some("auto") { parent.rsplit_once('/')?.0 } else { parent };
    programs.all(|path| path.starts_with(&format!("{parent}/"))).then(|| parent.to_owned())
}
