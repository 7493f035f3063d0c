//! The Saturn, with the built-in BIOS or a ROM.

use undercroft_formats::disc::Disc;
use undercroft_formats::{Media, Tree};
use undercroft_machine::{Machine, Overlay};
use undercroft_saturn::{Config, Firmware, ROM_SIZE, Saturn, Standard};

use super::{Plan, System};
use crate::error::{About, Result, refuse};
use crate::expression::Notation;
use crate::mount::Mount;
use crate::settings::SettingsReader;
use crate::stored::MediumHash;
use crate::{Options, files};

pub(super) static SYSTEM: System = System {
    notation: Notation { linear_pc: |pc| pc, segment_shift: None, pc_fields: &[], register_fields: &[] },
    program_endings: &[],
    demo: || {
        let disc = Disc::open(&Tree::from_files(undercroft_guests::SATURN.laid_out()), "CRESSET.CUE");
        (Media::Discs(vec![disc.ok().flatten().expect("the tests play the built-in disc")]), None)
    },
    demo_symbols: undercroft_guests::SATURN.symbols,
    plan,
};

fn plan(mount: &Mount, options: &Options, settings: &mut SettingsReader) -> Result<Plan> {
    if mount.discs.is_empty() {
        refuse!("the Saturn runs disc images (CUE, ISO or CHD), and {} has none", mount.name);
    }
    let firmware = match &options.firmware[..] {
        [] => undercroft_saturn_bios::firmware(),
        [path] => Firmware::new(files::read(path, 2 * ROM_SIZE as u64)?).about_file(path)?,
        _ => refuse!("the Saturn has one ROM; give --firmware once"),
    };
    let roms = options.firmware.iter().map(|path| MediumHash::of(&files::name(path), firmware.rom())).collect();
    let standards = [("disc", None), ("ntsc", Some(Standard::Ntsc)), ("pal", Some(Standard::Pal))];
    let standard = settings.choice("video", "disc", &standards)?;
    let config = Config { engine: options.engine, discs: mount.discs.clone(), standard };
    let build = move |_: Option<&Overlay>| -> Result<Box<dyn Machine>> {
        Ok(Box::new(Saturn::new(config.clone(), firmware.clone())))
    };
    Ok(Plan { build: Box::new(build), drives: 1, blank_disks: 0, roms, notes: Vec::new() })
}
