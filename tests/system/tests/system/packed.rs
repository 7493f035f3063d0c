//! The decoders of the games' formats, beside other programs and the rehearsals' packers.

use std::fs;
use std::process::Command;

use undercroft::{Extraction, Settings};
use undercroft_packed::{Format, Item, Picture, lzw, pl5};
use undercroft_system::drills::random_lzw;

use crate::installed;
use crate::rehearsal::{LANTERN, Stage, play};

fn items(format: Format, file: &[u8]) -> Vec<Item> {
    let mut items = Vec::new();
    format.decode(file, &mut |_, item| items.push(item)).unwrap();
    items
}

#[test]
fn lzw_equals_that_of_gzip() {
    if !installed(&["gzip"]) {
        return;
    }
    let file = tempfile::NamedTempFile::with_suffix(".Z").unwrap();
    for seed in 0..8 {
        // No literal starts a run.
        let stream = random_lzw(&mut fastrand::Rng::with_seed(seed), 12_000, ..=0x8F);
        fs::write(&file, [b"\x1F\x9D\x8C", &stream[..]].concat()).unwrap();
        let theirs = Command::new("gzip").arg("-dc").arg(file.path()).output().unwrap().stdout;
        assert!(theirs.len() > 12_000 && lzw::unpack(&stream, theirs.len()) == Some(theirs), "seed {seed}");
    }
}

#[test]
fn an_animation_ends_on_the_picture_that_the_guest_shows() {
    let stage = Stage::new(LANTERN);
    let folder = stage.folder("lantern");
    let mut options = stage.on(&folder, &["wait 5 s\n"]);
    options.settings.set(Settings::EXEC, "FILM FILMS\\OPENING.ANM /W");
    let frames = items(Format::Anm, &fs::read(folder.join("FILMS/OPENING.ANM")).unwrap());
    let Some(Item::Picture(last, palette)) = frames.last() else { panic!("there is no frame") };
    assert!(last.pixels.iter().map(|&index| palette[usize::from(index)]).eq(play(options).picture.pixels));
    assert_eq!(pl5::palette()[17..20], [0xFFFFFF, 0, 0xB28251]);
}

#[test]
fn the_rehearsals_packed_files_unpack() {
    let mut formats = Vec::new();
    for (guest, medium) in [(undercroft_guests::ST, "RUSHLITE.STX"), (undercroft_guests::SATURN, "CRESSET.ISO")] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(medium), guest.files[0].1).unwrap();
        for (name, file) in Extraction::of(&folder.path().join(medium)).unwrap().files {
            let bytes = file.contents().unwrap();
            let Some(format) = Format::of(&name, &bytes) else { continue };
            let [Item::Bytes(unpacked)] = &items(format, &bytes)[..] else { panic!("{name}") };
            if format == Format::Pak {
                // The signature in the rehearsal's symbols.
                assert_eq!(unpacked[28 + 0x17EC..][..6], [0x39, 0x7C, 0, 0x1E, 0, 0x18]);
            }
            formats.push(format);
        }
    }
    assert!(formats.contains(&Format::Pak) && formats.contains(&Format::Prs3));
}

#[test]
fn archives_give_their_pictures() {
    let picture = |item: &Item| if let Item::Picture(picture, _) = item { Some(picture.clone()) } else { None };
    let graphics = items(Format::Graphics, b"\0\x02\0\x09\0\x03\0\x09\0\x03\0\x02\0\x02\x91\x01\x23\xB4\0\x41\x02\x02");
    assert_eq!(picture(&graphics[0]), Some(Picture { width: 2, height: 2, pixels: vec![2, 3, 2, 4] }));
    assert_eq!(graphics[1], Item::Bytes(b"AAA".into()));
    let bpk = b"BPPK\0\0\0\x45\0\0\0\0BMPD\0\0\0\0\0\0\0\x01\0\0\0\x1Cabcdefghijkl\0\x03\0\x02\0\0\0\x06\
        PRS3\0\0\0\x01\0\0\0\x06\0\0\0\x05\x03ab\xEE\xF1";
    assert_eq!(picture(&items(Format::Bpk, bpk)[0]), Some(Picture { width: 3, height: 2, pixels: b"ababab".into() }));
}

#[test]
fn an_image_has_padded_rows_and_ends_when_it_is_full() {
    let image = |codes: &[u8]| {
        let size = [0, codes.len() as u8];
        match items(Format::Graphics, &[&[0, 1][..], &size, &size, codes].concat()).remove(0) {
            Item::Picture(picture, _) => picture.pixels,
            Item::Bytes(_) => panic!("{codes:02X?} is no image"),
        }
    };
    assert_eq!(image(b"\0\x02\0\x02\x81\x0F\x82\x0F"), [1, 1, 2, 2]);
    assert_eq!(image(b"\0\x02\0\x02\x03\x81\x0E\xB2\x0F"), [3, 1, 3, 1]);
}

#[test]
fn a_frame_ends_with_the_screen_and_an_animation_at_its_limit() {
    let film = |frames: &[u8]| [&[0; 768][..], b"\x02\x03", frames].concat();
    let overlong = [&b"\x07"[..], &b"\0\xFF".repeat(251), b"\x01\xFA\x01"].concat();
    assert!(matches!(&items(Format::Anm, &film(&overlong))[..], [Item::Picture(frame, _)] if frame.pixels[0] == 7));
    for (frames, is_whole) in [(4096, true), (4097, false)] {
        let mut count = 0;
        let result = Format::Anm.decode(&film(&b"\x02\0".repeat(frames)), &mut |_, _| count += 1);
        assert_eq!((count, result.is_ok()), (4096, is_whole));
    }
}
