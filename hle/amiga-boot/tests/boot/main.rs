mod roms;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use undercroft_amiga::{Amiga, Config, FastRam, SlowRam};
use undercroft_amiga_boot::Boot;
use undercroft_formats::Tree;
use undercroft_formats::amiga_disk::{ADF_BYTES, Disk, Track};
use undercroft_formats::amiga_dos::{Layout, format, seal_boot_block};
use undercroft_machine::{Machine, Stop};

/// `None` without an assembler.
fn assemble(source: &str, base: u32) -> Option<Vec<u8>> {
    let work = tempfile::tempdir().unwrap();
    let mut assemble = Command::new("m68k-linux-gnu-as");
    assemble.args(["-m68000", "--register-prefix-optional"]).arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
    let mut link = Command::new("m68k-linux-gnu-ld");
    link.args(["--oformat=binary", "-e0", &format!("-Ttext={base:#x}"), "-o", "image", "a.out"]);
    for mut command in [assemble, link] {
        let Ok(status) = command.current_dir(&work).status() else {
            eprintln!("skipped: binutils-m68k-linux-gnu is not installed");
            return None;
        };
        assert!(status.success());
    }
    Some(fs::read(work.path().join("image")).unwrap())
}

fn run(disk: Disk, config: Config) -> (Stop, Amiga) {
    let config = Config { floppies: vec![disk.into(), Disk::blank().into()], ..config };
    let mut amiga = Amiga::new(config, Box::new(Boot::default())).unwrap();
    amiga.input(&undercroft_machine::Input::Disk { drive: 1, disk: Some(1) }).unwrap();
    let stop = (0..100).map(|_| amiga.run(u64::MAX, None)).find(|stop| matches!(stop, Stop::Exit(_) | Stop::Stuck(_)));
    (stop.expect("the boot never ended"), amiga)
}

fn booting(boot_block: &[u8]) -> Disk {
    let mut image: Vec<_> = (0..ADF_BYTES as u32).step_by(4).flat_map(u32::to_be_bytes).collect();
    image[..boot_block.len()].copy_from_slice(boot_block);
    seal_boot_block(&mut image);
    Disk::from_sectors(&image)
}

#[test]
fn the_image_is_built_from_its_source() {
    let Some(built) = assemble("rom/boot.s", 0xFC_0000) else { return };
    if env::var_os("REBUILD_ROMS").is_some() {
        fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("rom/boot.bin"), built).unwrap();
    } else {
        assert!(built == include_bytes!("../../rom/boot.bin"), "rom/boot.bin is stale: run with REBUILD_ROMS=1");
    }
}

#[test]
fn a_boot_block_gets_the_answers_that_it_expects() {
    let Some(boot_block) = assemble("tests/boot/services.s", 0) else { return };
    let mut disk = booting(&boot_block);
    disk.set_track(2, Track::ibm(1, 0, &[]));
    for (slow, fast) in [(SlowRam::Half, FastRam::None), (SlowRam::None, FastRam::None), (SlowRam::None, FastRam::Two)]
    {
        let (stop, amiga) = run(disk.clone(), Config { slow, fast, ..Config::default() });
        assert_eq!((stop, amiga.unsupported().entries()), (Stop::Exit(0), &[][..]));
        assert_eq!(amiga.overlay().keys().collect::<Vec<_>>(), ["floppy 1"]);
    }
}

#[test]
fn a_disk_that_cannot_run_says_why() {
    let dos = format(&Tree::default(), &Layout { bootable: true, ..Layout::default() }).unwrap();
    for (disk, expected) in [
        (Disk::from_sectors(&dos), "needs AmigaDOS, which the built-in boot lacks. Install FS-UAE"),
        (Disk::blank(), "has no boot block"),
        (booting(b"DOS\0........\x4E\xAE\xFE\xE6"), "calls exec.library's function -282"),
        (booting(b"DOS\0........\x4A\xFC"), "crashed near $001564 (Guru Meditation 00000004)"),
        (booting(b"DOS\0........\x70\xFF\x4E\x75"), "boot block gave up"),
    ] {
        let (stop, _) = run(disk, Config::default());
        assert!(matches!(&stop, Stop::Stuck(reason) if reason.contains(expected)), "{stop:?}");
    }
}
