//! Saves: our own files, and other emulators' that are imported.

use std::fs;
use std::path::Path;

use undercroft::{GameSaves, Options, Source, StoredSaves};
use undercroft_formats::SECTOR_SIZE;
use undercroft_guests::{SATURN, ST};
use undercroft_machine::Overlay;

use crate::mutate::mutate;
use crate::parsers::{amiga_disk, st_disk};
use crate::{Case, WRITABLE, mend};

/// States have the same envelope as overlays.
pub fn stored_files(scratch: &Path) -> Case {
    let (folder, media) = (scratch.to_owned(), [("game.adf", "0123")]);
    let identity = rmp_serde::to_vec(&("amiga", media, media, "4567")).expect("text serialises");
    let body = rmp_serde::to_vec(&Overlay::from([("disk 0123 1".into(), vec![7; 40].into())])).expect("so do bytes");
    let head = [&b"UNDERCROFT SAVES\x01\0\0\0"[..], &identity].concat();
    Box::new(move |random| {
        let bytes = match random.u8(..5) {
            0 => mutate(random, &mend::envelope(&head, &body)),
            1 | 2 => mend::envelope(&mutate(random, &head), &body),
            _ => mend::envelope(&head, &mutate(random, &body)),
        };
        fs::write(folder.join("case.overlay"), bytes).expect(WRITABLE);
        StoredSaves::all_in(&folder).is_ok_and(|all| !all[0].to_string().is_empty() && all[0].error.is_none())
    })
}

/// What is taken in must come out again.
pub fn imports(scratch: &Path) -> Case {
    let backup = [b"BackUpRam Format".repeat(4), vec![0; (32 << 10) - 64]].concat();
    let mut pc_floppy = vec![0; 720 * SECTOR_SIZE];
    pc_floppy[SECTOR_SIZE - 2..][..5].copy_from_slice(b"\x55\xAA\xFD\xFF\xFF");
    let games = [
        (pc_floppy.clone(), vec![pc_floppy]),
        (ST.files[0].1.into(), vec![st_disk().sectors(), st_disk().to_stx()]),
        (amiga_disk().to_ipf(), vec![amiga_disk().to_extended_adf(), amiga_disk().to_ipf(), amiga_disk().to_scp()]),
        (SATURN.files[0].1.into(), vec![backup.iter().flat_map(|&byte| [0xFF, byte]).collect(), backup]),
    ];
    let (from, folder) = (scratch.join("case"), scratch.join("saves"));
    let open = |(number, (image, samples))| {
        let medium = scratch.join(format!("medium{number}"));
        fs::write(&medium, image).expect(WRITABLE);
        let options = Options { source: Source::Media(vec![medium]), built_in_firmware: true, ..Options::default() };
        (GameSaves::of(&options, &folder).expect("the sample is valid"), samples)
    };
    let games: Vec<_> = games.into_iter().enumerate().map(open).collect();
    Box::new(move |random| {
        let (saves, samples) = &games[random.usize(..games.len())];
        let sample = &samples[random.usize(..samples.len())];
        fs::write(&from, mend::amiga_image(&mutate(random, sample))).expect(WRITABLE);
        let is_taken = saves.import(&from, random.bool().then_some(1)).is_ok();
        if saves.folder().join("current.overlay").exists() {
            saves.export(None, &folder.join("out")).expect("imported saves can be exported");
        }
        fs::remove_dir_all(&folder).expect(WRITABLE);
        is_taken
    })
}
