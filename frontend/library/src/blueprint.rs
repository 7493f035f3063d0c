//! A machine with its media and settings, from which any number of equal machines can be built.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use undercroft_formats::{File, Node};
use undercroft_hooks::{HookMode, Hooked, Hooks, Ledger};
use undercroft_machine::{Input, Machine, Maker, Overlay, floppy_part};
use undercroft_symbols::Symbols;

use crate::error::{About, Error, Result, refuse};
use crate::expression::Notation;
use crate::mount::{Mount, is_side_program};
use crate::settings::SettingsReader;
use crate::stored::{Identity, MediumHash, Saves};
use crate::systems::Plan;
use crate::{FilePlace, Options, Settings, Source, files};

/// A larger file is no program of these machines, and is not worth hashing to tell a folder by.
const MOST_PROGRAM_BYTES: u64 = 2 << 20;
/// Of a hash, where people see it.
const SHORT_HASH: usize = 12;

pub struct Blueprint {
    mount: Mount,
    plan: Plan,
    settings: Settings,
    /// The program that stands for drive C. The machine itself checks each file that its guest has read.
    program: Option<MediumHash>,
    disks: Vec<MediumHash>,
    second_disk: Option<usize>,
    pub(crate) symbols: Symbols,
    hooks: Rc<Hooks>,
    hook_mode: HookMode,
    /// Of the machine that is run, and not of spares.
    ledger: Rc<RefCell<Ledger>>,
}

/// One of the disks that can go in a drive.
#[derive(Clone, Debug)]
pub struct Disk {
    pub name: String,
    /// It is one of the blank disks, and nothing has been written to it.
    pub is_blank: bool,
}

impl Blueprint {
    /// Refuses media other than those that the stored file at that path was made on.
    pub(crate) fn open(options: &Options, made_on: Option<(&Path, &Identity)>) -> Result<Self> {
        let mut reader = SettingsReader::new(&options.settings);
        let mount = Mount::open(options, made_on.map(|(_, made)| made), &mut reader)?;
        if let Some((path, identity)) = made_on {
            check_media(&mount, identity).about_file(path)?;
        }
        let mut plan = (mount.machine.system().plan)(&mount, options, &mut reader)?;
        let count = mount.image_count() + plan.blank_disks;
        let allowed = format!("`none`, `blank` or a disk's number; there are {count} disks and {} drives", plan.drives);
        let second_disk = reader.take("drive-b", "none", &allowed, |text| {
            let index = match &*text.to_lowercase() {
                "none" => return Some((None, "none".to_owned())),
                "blank" => mount.image_count(),
                number => number.parse::<usize>().ok()?.checked_sub(1)?,
            };
            (index < count && plan.drives > 1).then(|| (Some(index), (index + 1).to_string()))
        })?;
        let settings = reader.finish(&mount.machine.to_string())?;
        plan.notes.extend(mount.notes.iter().cloned());
        plan.notes.extend(mount.title.iter().flat_map(|title| title.warnings.clone()));
        if let (Some(title), Some(program), None) = (&mount.title, &mount.program, options.settings.get(Settings::EXEC))
            && let Some(launch) = mount.launch.as_ref().filter(|launch| !launch.starts_with(&program.to_uppercase()))
        {
            plan.notes.push(format!("{} starts with `{launch}`; --exec {program} runs that alone", title.title));
        }
        let symbols = symbols(options, &mount)?;
        let hooks = crate::hooks::load(options, mount.machine, &symbols)?;
        if hooks.is_empty() && matches!(options.hooks, HookMode::Fast | HookMode::Verify) {
            plan.notes.push("no routines are bound here; `undercroft bind` finds them, for --hook-file".into());
        }
        Ok(Self {
            program: main_program(&mount, &settings).map(|(name, file)| hash_file(name, file)).transpose()?,
            disks: disk_hashes(&mount),
            symbols,
            hooks: hooks.into(),
            hook_mode: options.hooks,
            ledger: Rc::default(),
            mount,
            plan,
            settings,
            second_disk,
        })
    }

    /// A machine to restore a snapshot on.
    pub fn spare(&self) -> Result<Box<dyn Machine>> {
        Ok(Hooked::wrap((self.plan.build)(None)?, &self.hooks, self.hook_mode, Rc::default()))
    }

    /// The machine that is run: on these saves, or with none, to restore a state on.
    pub(crate) fn main_machine(&self, saved: Option<&Overlay>) -> Result<Box<dyn Machine>> {
        Ok(Hooked::wrap((self.plan.build)(saved)?, &self.hooks, self.hook_mode, self.ledger.clone()))
    }

    pub(crate) fn ledger(&self) -> &RefCell<Ledger> {
        &self.ledger
    }

    pub(crate) fn hook_names(&self) -> impl Iterator<Item = &str> {
        self.hooks.names()
    }

    /// Tells which hooks change this run's timing, if any can.
    pub(crate) fn fast_hooks(&self) -> Option<String> {
        (self.hook_mode == HookMode::Fast && !self.hooks.is_empty()).then(|| self.hooks.digest())
    }

    /// A machine at power-on, with what earlier runs have saved.
    pub fn build(&self, saved: &Overlay) -> Result<Box<dyn Machine>> {
        let mut machine = self.main_machine(Some(saved))?;
        if !saved.is_empty() {
            machine.load_overlay(saved).map_err(Error::new)?;
        }
        // A machine starts with its first disk in drive A, which a blank one should not be.
        if self.disks.is_empty() && self.plan.blank_disks > 0 {
            machine.input(&Input::Disk { drive: 0, disk: None }).map_err(Error::new)?;
        }
        if self.second_disk.is_some() {
            machine.input(&Input::Disk { drive: 1, disk: self.second_disk }).about("drive-b")?;
        }
        Ok(machine)
    }

    /// The title, or else the name of the media.
    pub fn name(&self) -> &str {
        &self.mount.name
    }

    pub fn kind(&self) -> crate::MachineKind {
        self.mount.machine
    }

    pub fn title(&self) -> Option<&str> {
        self.mount.title.as_ref().map(|title| title.title.as_str())
    }

    /// What the title prints when it gives up.
    pub(crate) fn failure_text(&self) -> Option<&str> {
        self.mount.title.as_ref()?.failure_text.as_deref()
    }

    /// With every default filled in.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn notation(&self) -> &'static Notation {
        &self.mount.machine.system().notation
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// Where on the media the byte came from that is `done` bytes into a transfer, if that is from a medium.
    pub fn file_place(&self, machine: &dyn Machine, maker: &Maker, done: u64) -> Option<FilePlace> {
        FilePlace::of(&self.mount, machine, maker, done)
    }

    pub(crate) fn mount(&self) -> &Mount {
        &self.mount
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.mount.paths
    }

    pub(crate) fn notes(&self) -> &[String] {
        &self.plan.notes
    }

    pub(crate) fn disks(&self, overlay: &Overlay) -> Vec<Disk> {
        let images = self.disks.iter().map(|disk| Disk { name: disk.name.clone(), is_blank: false });
        let blanks = (0..self.plan.blank_disks).map(|blank| {
            let is_blank = !overlay.contains_key(&floppy_part(self.disks.len() + blank));
            Disk { name: format!("{} disk {}", if is_blank { "blank" } else { "save" }, blank + 1), is_blank }
        });
        images.chain(blanks).collect()
    }

    pub(crate) fn check_input(&self, machine: &dyn Machine, input: &Input) -> Result<()> {
        let count = self.disks.len() + self.plan.blank_disks;
        match *input {
            Input::Disk { drive, .. } if drive >= self.plan.drives => {
                refuse!("there is no drive {}; the last is {}", drive_letter(drive), drive_letter(self.plan.drives - 1))
            }
            Input::Disk { disk: Some(disk), .. } if disk >= count => refuse!(
                "there is no disk {}, only {} from the command line and then {} blank (--set blank-disks=N)",
                disk + 1,
                self.disks.len(),
                self.plan.blank_disks
            ),
            Input::Poke { space, address, ref bytes } => match machine.spaces().get(space) {
                None => refuse!("there is no space {space}; they are numbered from 0"),
                Some(space) if u64::from(address) + bytes.len() as u64 > space.size.into() => {
                    refuse!("that goes beyond the end of {}, at {:#X}", space.name, space.size)
                }
                Some(_) => Ok(()),
            },
            Input::SetRegister { cpu, register, value } => {
                match machine.cpus().get(cpu).and_then(|view| view.registers.get(register)) {
                    None => refuse!("there is no register {register} of CPU {cpu}; both are numbered from 0"),
                    Some(it) if u64::from(value) >> it.bits != 0 => refuse!("{} has only {} bits", it.name, it.bits),
                    Some(_) => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn identity(&self, machine: &dyn Machine) -> Identity {
        Identity {
            machine: self.mount.machine.to_string(),
            media: self.program.iter().chain(&self.disks).cloned().collect(),
            roms: self.plan.roms.clone(),
            firmware: machine.firmware_hash(),
        }
    }

    /// Refuses a state or a recording that was made on anything else. Built-in firmware may be another release's.
    pub(crate) fn check_same(&self, identity: &Identity, settings: &Settings) -> Result<()> {
        check_media(&self.mount, identity)?;
        check_roms(&self.plan.roms, identity)?;
        self.settings.check_same(settings)
    }

    /// Refuses an overlay that has no program or disk in common with these media.
    pub(crate) fn check_same_game(&self, identity: &Identity) -> Result<()> {
        let is_here = |medium: &MediumHash| {
            self.disks.iter().any(|disk| disk.sha256 == medium.sha256) || has_file(&self.mount, medium)
        };
        if !identity.media.is_empty() && !identity.media.iter().any(is_here) {
            refuse!("it is from other media: {}", describe(&identity.media));
        }
        Ok(())
    }

    /// This game's place in a saves folder, by its title or its content and never by where it is. Any of its programs
    /// or disks finds a place that is in use, so that a set-up program shares its game's, and new files lose nothing.
    pub fn saves_folder(&self, saves: &Path) -> PathBuf {
        if let Some(title) = &self.mount.title {
            return saves.join(&title.id);
        }
        let place = |medium: &MediumHash| saves.join(short(&medium.sha256));
        let programs = self.mount.programs().into_iter().filter(|(_, file)| file.size() <= MOST_PROGRAM_BYTES);
        let others = programs.filter(|(name, _)| !is_common(name)).flat_map(|(name, file)| hash_file(name, file));
        let named = self.program.iter().filter(|program| !is_common(&program.name)).cloned();
        let common = self.mount.programs().into_iter().filter(|(name, _)| is_side_program(name));
        let common = common.flat_map(|(name, file)| hash_file(name, file));
        let own = named.chain(others).chain(self.disks.clone());
        let mut places = own.chain(self.program.clone()).chain(common).map(|medium| place(&medium));
        let Some(first) = places.next() else { return saves.join(self.listing_hash()) };
        if Saves::is_used(&first) { first } else { places.find(|place| Saves::is_used(place)).unwrap_or(first) }
    }

    /// For a folder with no programs at its top.
    fn listing_hash(&self) -> String {
        let names = self.mount.folder.iter().flat_map(|folder| folder.entries()).flatten().map(|(name, _)| name);
        short(&files::hash(names.map(|name| name.to_lowercase() + "/").collect::<String>().as_bytes())).to_owned()
    }

    /// A machine names a disk's part of the overlay by the disk's place in the list, and the saves folder by what the
    /// disk is, so that the next run may list its disks in another order. Gives both names of each.
    pub(crate) fn overlay_names(&self) -> Vec<(String, String)> {
        let images = self.disks.iter().enumerate().map(|(index, disk)| {
            let copies = self.disks[..=index].iter().filter(|other| other.sha256 == disk.sha256).count();
            disk_part(&disk.sha256, copies)
        });
        let blanks = (1..=self.plan.blank_disks).map(|blank| format!("blank {blank}"));
        images.chain(blanks).enumerate().map(|(index, stored)| (floppy_part(index), stored)).collect()
    }
}

fn symbols(options: &Options, mount: &Mount) -> Result<Symbols> {
    let mut symbols = mount.title.as_ref().map_or_else(Symbols::default, |title| Symbols::of_title(&title.id));
    if let Source::Demo(machine) = options.source {
        symbols.add_data(machine.system().demo_symbols).map_err(Error::new)?;
    }
    if mount.machine == crate::MachineKind::Amiga {
        symbols = symbols.with_hunk_names();
    }
    let (folder, disks, discs) = (mount.folder.clone(), mount.disks.clone(), mount.discs.clone());
    Ok(symbols.with_files(move || {
        let on_disks = disks.iter().filter_map(undercroft_drive::files_on);
        folder.into_iter().chain(on_disks).chain(discs.iter().filter_map(|disc| disc.files())).collect()
    }))
}

pub(crate) fn drive_letter(drive: usize) -> char {
    ('A'..='Z').nth(drive).unwrap_or('?')
}

pub(crate) fn disk_part(sha256: &str, copy: usize) -> String {
    format!("disk {sha256} {copy}")
}

fn short(hash: &str) -> &str {
    hash.get(..SHORT_HASH).unwrap_or(hash)
}

/// Two games can have the same one.
fn is_common(name: &str) -> bool {
    name.to_lowercase().ends_with(".bat") || is_side_program(name)
}

/// The one that is started, or else the largest.
fn main_program<'a>(mount: &'a Mount, settings: &Settings) -> Option<(&'a str, &'a File)> {
    let command = settings.get(Settings::EXEC).unwrap_or_default().to_lowercase();
    let first_word = command.split_whitespace().next().unwrap_or_default();
    let is_started = |name: &str| match &mount.program {
        Some(program) => program == name,
        None => {
            name.to_lowercase().strip_prefix(first_word).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        }
    };
    let programs = mount.programs();
    let started = programs.iter().find(|(name, _)| is_started(name));
    started.or(programs.iter().find(|(_, file)| file.size() <= MOST_PROGRAM_BYTES)).copied()
}

fn hash_file(name: &str, file: &File) -> Result<MediumHash> {
    Ok(MediumHash::of(name, &file.contents().about(name)?))
}

fn disk_hashes(mount: &Mount) -> Vec<MediumHash> {
    let disks = mount.disks.iter().map(|disk| MediumHash::of(&disk.name, &disk.bytes));
    let discs = mount.discs.iter().map(|disc| MediumHash { name: disc.name().into(), sha256: disc.identity() });
    disks.chain(discs).collect()
}

fn has_file(mount: &Mount, medium: &MediumHash) -> bool {
    let Some(Node::File(file)) = mount.folder.as_ref().and_then(|folder| folder.find(&medium.name)) else {
        return false;
    };
    hash_file(&medium.name, &file).is_ok_and(|found| found.sha256 == medium.sha256)
}

fn check_media(mount: &Mount, identity: &Identity) -> Result<()> {
    if identity.machine != mount.machine.to_string() {
        refuse!("it was made on the {}, not the {}", identity.machine, mount.machine);
    }
    let (programs, disks) = identity.media.split_at(identity.media.len().saturating_sub(mount.image_count()));
    let programs_fit = match (programs, &mount.program) {
        ([], None) => true,
        ([program], named) => {
            has_file(mount, program) && named.as_ref().is_none_or(|named| named.eq_ignore_ascii_case(&program.name))
        }
        _ => false,
    };
    if !programs_fit || !disks.iter().map(|disk| &disk.sha256).eq(disk_hashes(mount).iter().map(|disk| &disk.sha256)) {
        refuse!("it is from other media; it needs {}", describe(&identity.media));
    }
    Ok(())
}

fn check_roms(roms: &[MediumHash], identity: &Identity) -> Result<()> {
    let hashes = |roms: &[MediumHash]| roms.iter().map(|rom| rom.sha256.clone()).collect::<BTreeSet<_>>();
    match &identity.roms[..] {
        made if hashes(made) == hashes(roms) => Ok(()),
        [] => refuse!("it was made on other firmware, the built-in one; give --firmware builtin"),
        made => refuse!("it was made on other firmware; give --firmware with {}", describe(made)),
    }
}

fn describe(media: &[MediumHash]) -> String {
    let each: Vec<_> =
        media.iter().map(|medium| format!("{} (SHA-256 {})", medium.name, short(&medium.sha256))).collect();
    if each.is_empty() { "a folder with no programs".to_owned() } else { each.join(", then ") }
}
