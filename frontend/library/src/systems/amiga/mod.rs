//! The Amiga 500, with the built-in boot, AROS or a Kickstart.

pub(crate) mod disks;
mod firmware;
mod folder;

use undercroft_amiga::{Amiga, ChipRam, Config, FastRam, Firmware, Floppy, SlowRam, Standard, Timing};
use undercroft_amiga_boot::Boot;
use undercroft_formats::amiga_disk::{ADF_BYTES, Disk};
use undercroft_formats::amiga_dos::Volume;
use undercroft_formats::{DiskImage, Kind, Media, Node, ftl};
use undercroft_machine::{Machine, Overlay};

pub(crate) use folder::{carry_over, game_folder, is_program, make_boot_disk};

use super::{Plan, System, USUAL_BLANK_DISKS, blank_disks, st};
use crate::Options;
use crate::error::{About, Error, Result};
use crate::mount::Mount;
use crate::settings::SettingsReader;
use crate::stored::MediumHash;

pub(super) static SYSTEM: System = System {
    notation: st::NOTATION,
    program_endings: &[],
    demo: || {
        let disk =
            |&(name, bytes): &(&str, &[u8])| DiskImage { name: name.into(), kind: Kind::Adf, bytes: bytes.into() };
        (Media::Disks(undercroft_guests::AMIGA.files.iter().map(disk).collect()), None)
    },
    demo_symbols: undercroft_guests::AMIGA.symbols,
    plan,
};

fn plan(mount: &Mount, options: &Options, settings: &mut SettingsReader) -> Result<Plan> {
    let mut notes = Vec::new();
    let set = firmware::choose(options, &mut notes)?;
    let rom = set.as_ref().map(|set| set.rom().about(&set.main.name)).transpose()?;
    let roms = set.iter().flat_map(|set| set.images()).map(|image| MediumHash::of(&image.name, &image.bytes)).collect();

    let standard = settings.parse::<Standard>("video", "pal", "pal or 50, ntsc or 60")?;
    let chip = settings.parse::<ChipRam>("chip", "512k", "512k, 1m")?;
    let slow = settings.parse::<SlowRam>("slow", "512k", "0, 512k, 1m, 1536k")?;
    // On 1 MiB, AROS leaves a program far less than Kickstart 1.3 does.
    let usual_fast = if set.is_some_and(|set| set.is_aros()) { "2m" } else { "0" };
    let fast = settings.parse::<FastRam>("fast", usual_fast, "0, 1m, 2m, 4m, 8m")?;
    let timing = settings.parse::<Timing>("timing", "fast", "fast, exact")?;
    let switch = [("false", false), ("true", true)];
    let joystick = settings.choice("joystick", "false", &switch)?;
    let border = settings.choice("border", "false", &switch)?;
    let drives = settings.number("drives", 2, 1..=4)? as usize;
    let blank_disks = blank_disks(settings, USUAL_BLANK_DISKS)?;

    mount.disks.first().map(disks::check_machine).transpose()?;
    let mut disks: Vec<_> = mount.disks.iter().map(Some).map(disks::original).collect::<Result<_>>()?;
    notes.extend(mount.disks.iter().filter(|disk| disk.kind == Kind::Adf && disk.bytes.len() < ADF_BYTES).map(
        |disk| format!("{} has {} of a disk's {ADF_BYTES} bytes; the rest reads as zeros", disk.name, disk.bytes.len()),
    ));
    let ftl_modules = disks.iter().flat_map(ftl_modules).collect();
    disks.extend(vec![Disk::blank(); blank_disks]);

    let floppies = disks.into_iter().map(Floppy::from).collect();
    let config = Config {
        standard,
        chip,
        slow,
        fast,
        timing,
        drives,
        joystick,
        border,
        floppies,
        ftl_modules,
        engine: options.engine,
    };
    let build = move |_: Option<&Overlay>| -> Result<Box<dyn Machine>> {
        let firmware: Box<dyn Firmware> = match rom.clone() {
            Some(rom) => Box::new(rom),
            None => Box::new(Boot::default()),
        };
        Ok(Box::new(Amiga::new(config.clone(), firmware).map_err(Error::new)?))
    };
    Ok(Plan { build: Box::new(build), drives, blank_disks, roms, notes })
}

/// The game's own loader brings these in, so the system has no record of them.
fn ftl_modules(disk: &Disk) -> Vec<(String, ftl::Module)> {
    let module = |(path, node): (String, Node)| {
        let Node::File(file) = node else { return None };
        // A few bytes can stand for megabytes of data, which finding the code has no use for.
        let module = ftl::Module { data: Vec::new(), ..ftl::Module::parse(&file.contents().ok()?).ok()? };
        Some((path.rsplit('/').next()?.to_owned(), module))
    };
    Volume::read(&disk.sectors()).iter().flat_map(|volume| volume.files().walk()).filter_map(module).collect()
}
