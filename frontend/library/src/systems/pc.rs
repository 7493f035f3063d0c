//! The PC, with the built-in BIOS and DOS.

use undercroft_dos::{Dos, Launch, Mounts};
use undercroft_drive::{Drive, FatVolume, FloppyDisk, Path};
use undercroft_formats::{DiskImage, Media, PcFloppy, SECTOR_SIZE, Tree};
use undercroft_machine::{Machine, Overlay};
use undercroft_pc::{Config, FarPointer, Firmware, Model, Pc};
use undercroft_pc_bios::Bios;

use super::{Plan, System, USUAL_BLANK_DISKS, blank_disks};
use crate::error::{About, Error, Result, refuse};
use crate::expression::{Field, Notation};
use crate::mount::{Mount, only_program};
use crate::settings::SettingsReader;
use crate::{Options, Settings};

const fn byte(name: &'static str, shift: u32) -> Field {
    Field { name, shift, bits: 8 }
}

pub(super) static SYSTEM: System = System {
    notation: Notation {
        linear_pc: |pc| FarPointer::from(pc).linear(),
        segment_shift: Some(4),
        pc_fields: &[Field { name: "cs", shift: 16, bits: 16 }, Field { name: "ip", shift: 0, bits: 16 }],
        register_fields: &[
            ("ax", byte("al", 0)),
            ("ax", byte("ah", 8)),
            ("bx", byte("bl", 0)),
            ("bx", byte("bh", 8)),
            ("cx", byte("cl", 0)),
            ("cx", byte("ch", 8)),
            ("dx", byte("dl", 0)),
            ("dx", byte("dh", 8)),
        ],
    },
    program_endings: &["exe", "com", "bat"],
    demo: || {
        let guest = undercroft_guests::PC;
        (Media::Folder(Tree::from_files(guest.files.iter().copied())), Some(guest.launch))
    },
    demo_symbols: undercroft_guests::PC.symbols,
    plan,
};

/// A disk with one of these boots a DOS of its own.
const KERNELS: [&str; 4] = ["IO.SYS", "IBMBIO.COM", "DRBIO.SYS", "KERNEL.SYS"];

fn plan(mount: &Mount, options: &Options, settings: &mut SettingsReader) -> Result<Plan> {
    if !options.firmware.is_empty() {
        refuse!("the PC runs only on its built-in BIOS; leave --firmware out");
    }
    let cpu = settings.parse::<Model>("cpu", "286", "286, 8086")?;
    let mhz = settings.number("cpu-mhz", 12, 1..=10_000)?;
    let load_segment = settings.take("load-segment", "auto", "`auto`, or hexadecimal such as 0824", load_segment)?;
    let blank_disks = blank_disks(settings, if mount.disks.is_empty() { 0 } else { USUAL_BLANK_DISKS })?;

    let images = mount.disks.iter().map(|disk| PcFloppy::parse(disk.bytes.clone()).about(&disk.name));
    let mut floppies: Vec<_> = images.map(|image| image.map(FloppyDisk::new)).collect::<Result<_>>()?;
    let notes =
        mount.disks.iter().zip(&mut floppies).filter_map(|(image, floppy)| note_if_cut(image, floppy)).collect();
    let on_floppy = floppies.first_mut().filter(|_| mount.folder.is_none()).map(root_names);
    floppies.extend(std::iter::once_with(blank_floppy).take(blank_disks).flat_map(|disk| vec![disk; blank_disks]));

    let known = mount.command(super::guest_name);
    let boots_itself = |names: &Vec<String>| names.is_empty() || names.iter().any(|name| KERNELS.contains(&&**name));
    let is_boot_disk = known.is_none() && on_floppy.as_ref().is_some_and(boots_itself);
    let usual_boot = if is_boot_disk && options.settings.get(Settings::EXEC).is_none() { "floppy" } else { "dos" };
    let boots_floppy = settings.choice("boot", usual_boot, &[("dos", false), ("floppy", true)])?;
    let found = on_floppy.as_ref().and_then(|names| only_program(names.iter().map(String::as_str), &SYSTEM));
    let usual_command = known.as_deref().or(found).filter(|_| !boots_floppy);
    let command =
        Some(settings.text(Settings::EXEC, usual_command.unwrap_or_default())).filter(|line| !line.is_empty());
    if boots_floppy && (command.is_some() || mount.disks.is_empty()) {
        refuse!("boot=floppy needs a floppy image, and has no DOS to run --exec");
    }

    let on_title_disk = mount.title.as_ref().filter(|title| mount.folder.is_none() && !title.folder.is_empty());
    let directory = on_title_disk.map(|title| format!("A:\\{}", title.folder.replace('/', "\\")));
    let launch = Launch { command, directory, load_segment };
    let (folder, engine, polls_want_console) = (mount.folder.clone(), options.engine, options.polls_want_console);
    let build = move |saved: Option<&Overlay>| -> Result<Box<dyn Machine>> {
        let firmware: Box<dyn Firmware> = if boots_floppy {
            Box::new(Bios::new(floppies.clone()))
        } else {
            let mounts = Mounts { folder: folder.clone(), floppies: floppies.clone(), saved };
            let launch = if saved.is_some() { launch.clone() } else { Launch::default() };
            Box::new(Dos::new(mounts, launch).map_err(Error::new)?)
        };
        Ok(Box::new(Pc::new(Config { cpu, mhz, engine, polls_want_console }, firmware).map_err(Error::new)?))
    };
    Ok(Plan { build: Box::new(build), drives: 2, blank_disks, roms: Vec::new(), notes })
}

fn load_segment(text: &str) -> Option<(Option<u16>, String)> {
    let text = text.to_lowercase();
    if text == "auto" {
        return Some((None, text));
    }
    let segment = u16::from_str_radix(text.trim_start_matches("0x").trim_end_matches('h'), 16).ok()?;
    Some((Some(segment), format!("{segment:04X}")))
}

/// Some tools leave out a disk's unused end, so a short image is taken. A lone boot sector has no files to lose.
fn note_if_cut(image: &DiskImage, floppy: &mut FloppyDisk) -> Option<String> {
    let (name, length, whole) =
        (&image.name, image.bytes.len(), floppy.geometry().total_sectors() as usize * SECTOR_SIZE);
    (length < whole && !root_names(floppy).is_empty())
        .then(|| format!("{name} may be truncated: it has {length} of {whole} bytes, and the rest read as zeros"))
}

/// None if the disk has no file system.
fn root_names(floppy: &mut FloppyDisk) -> Vec<String> {
    let entries = FatVolume::mount(floppy).and_then(|mut volume| volume.list(&Path::default()));
    entries.unwrap_or_default().iter().map(|entry| entry.name.to_string()).collect()
}

/// 720 KiB, as DOS formats it.
pub(crate) fn blank_floppy() -> FloppyDisk {
    const SECTORS: usize = 1440;
    const MEDIA: u8 = 0xF9;
    const FAT_STARTS: [usize; 2] = [1, 4];
    // A jump to itself and the maker's name; then 512-byte sectors, 2 a cluster, 1 reserved, 2 FATs, 112 root entries,
    // 1,440 sectors, the media byte, 3 sectors a FAT, 9 a track, 2 heads.
    const BOOT: &[u8] = b"\xEB\xFE\x90UNDERCRF\x00\x02\x02\x01\x00\x02\x70\x00\xA0\x05\xF9\x03\x00\x09\x00\x02\x00";
    let mut bytes = vec![0; SECTORS * SECTOR_SIZE];
    bytes[..BOOT.len()].copy_from_slice(BOOT);
    for start in FAT_STARTS {
        bytes[start * SECTOR_SIZE..][..3].copy_from_slice(&[MEDIA, 0xFF, 0xFF]);
    }
    FloppyDisk::new(PcFloppy::parse(bytes.into()).expect("this is a standard disk"))
}
