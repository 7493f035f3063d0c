//! The Atari ST, with the built-in TOS or a ROM.

use undercroft_formats::atari_disk::Disk;
use undercroft_formats::{DiskImage, Kind, Media, Tree};
use undercroft_machine::{Machine, Overlay};
use undercroft_st::{Config, Firmware, Floppy, Model, Monitor, Ram, Refresh, Rom, St};
use undercroft_tos::{Cartridge, HardDisk, Tos};

use super::{Plan, System, USUAL_BLANK_DISKS, blank_disks, guest_name};
use crate::error::{About, Error, Result, refuse};
use crate::expression::Notation;
use crate::mount::{Mount, only_program};
use crate::settings::SettingsReader;
use crate::stored::MediumHash;
use crate::{Options, Settings, files};

/// The 68000 has 24 address lines.
const ADDRESS_MASK: u32 = 0xFF_FFFF;
const MOST_ROM_BYTES: u64 = 1 << 20;

pub(super) const NOTATION: Notation =
    Notation { linear_pc: |pc| pc & ADDRESS_MASK, segment_shift: None, pc_fields: &[], register_fields: &[] };

pub(super) static SYSTEM: System = System {
    notation: NOTATION,
    program_endings: &["prg", "tos", "ttp", "app"],
    demo: || {
        let disk =
            |&(name, bytes): &(&str, &[u8])| DiskImage { name: name.into(), kind: Kind::Stx, bytes: bytes.into() };
        (Media::Disks(undercroft_guests::ST.files.iter().map(disk).collect()), None)
    },
    demo_symbols: undercroft_guests::ST.symbols,
    plan,
};

fn plan(mount: &Mount, options: &Options, settings: &mut SettingsReader) -> Result<Plan> {
    let rom = match &options.firmware[..] {
        [] => None,
        [path] => Some(Rom::new(files::read(path, MOST_ROM_BYTES)?).about_file(path)?),
        _ => refuse!("the ST has one ROM; give --firmware once"),
    };
    let roms =
        options.firmware.iter().zip(&rom).map(|(path, rom)| MediumHash::of(&files::name(path), rom.bytes())).collect();
    let usual_model = rom.as_ref().map_or(Model::St, Rom::model).to_string();
    let usual_refresh = rom.as_ref().and_then(Rom::refresh).unwrap_or(Refresh::Hz50).to_string();
    let model = settings.choice("model", &usual_model, &[("st", Model::St), ("ste", Model::Ste)])?;
    let ram = settings.parse::<Ram>("ram", "1m", "512k, 1m")?;
    let monitor = settings.parse::<Monitor>("monitor", "colour", "colour, mono")?;
    let refresh = settings.take("video", &usual_refresh, "50 or pal, 60 or ntsc", |text| {
        let refresh = match &*text.to_lowercase() {
            "pal" => Refresh::Hz50,
            "ntsc" => Refresh::Hz60,
            hertz => hertz.trim_end_matches("hz").parse().ok()?,
        };
        Some((refresh, refresh.to_string()))
    })?;
    let drives = settings.number("drives", 2, 1..=2)? as usize;
    let blank_disks = blank_disks(settings, USUAL_BLANK_DISKS)?;

    let images = mount.disks.iter().map(|disk| Disk::parse(&disk.bytes).about(&disk.name));
    let mut disks: Vec<_> = images.collect::<Result<_>>()?;
    disks.extend(vec![Disk::blank(); blank_disks]);

    // TOS has no shell, so a floppy that does not start itself is started by its only program.
    let on_floppy = mount.disks.first().filter(|_| mount.folder.is_none() && mount.title.is_none() && rom.is_none());
    let on_floppy = on_floppy.filter(|_| !disks[0].is_bootable()).and_then(undercroft_drive::files_on);
    let usual_command = mount.command(guest_name).or_else(|| floppy_command(&on_floppy?));
    let command =
        Some(settings.text(Settings::EXEC, &usual_command.unwrap_or_default())).filter(|line| !line.is_empty());
    let folder = mount.folder.clone().or(command.as_ref().map(|_| Tree::default()));
    let engine = options.engine;
    let build = move |saved: Option<&Overlay>| -> Result<Box<dyn Machine>> {
        let hard_disk = folder.clone().map(|files| HardDisk { files, command: saved.and(command.clone()) });
        let firmware: Box<dyn Firmware> = match (rom.clone(), hard_disk) {
            (None, hard_disk) => Box::new(Tos::new(refresh, hard_disk).map_err(Error::new)?),
            (Some(rom), Some(hard_disk)) => Box::new(Cartridge::new(rom, hard_disk).map_err(Error::new)?),
            (Some(rom), None) => Box::new(rom),
        };
        let floppies = disks.iter().cloned().map(Floppy::from).collect();
        let config = Config { model: Some(model), ram, monitor, refresh: Some(refresh), drives, floppies, engine };
        Ok(Box::new(St::new(config, firmware).map_err(Error::new)?))
    };
    Ok(Plan { build: Box::new(build), drives, blank_disks, roms, notes: Vec::new() })
}

fn floppy_command(files: &Tree) -> Option<String> {
    let names = files.entries().ok().filter(|_| files.find("AUTO").is_none())?.keys();
    only_program(names.map(String::as_str), &SYSTEM).map(|name| format!("A:\\{name}"))
}
