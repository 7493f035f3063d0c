//! On made-up images: no Kickstart is at hand.

use undercroft_amiga_boot::roms::{Image, RomSet};
use undercroft_formats::amiga_dos::carried_sum;

fn rom(version: u8, revision: u8, text: &str) -> Vec<u8> {
    let mut bytes = vec![0x11, 0x14, 0x4E, 0xF9, 0, 0xF8, 0, 0xD2, 0, 0, 0xFF, 0xFF, 0, version, 0, revision];
    bytes.resize(24, 0);
    bytes.extend(text.as_bytes());
    bytes.resize((512 << 10) - 4, 0);
    bytes.extend((!carried_sum(&bytes)).to_be_bytes());
    bytes
}

fn images(files: &[Vec<u8>]) -> Vec<Image> {
    files.iter().flat_map(|file| Image::all_in("file", file, None).unwrap()).collect()
}

#[test]
fn swapped_and_scrambled_dumps_give_the_plain_image() {
    let (plain, key) = (rom(37, 175, ""), b"a key of odd length");
    let swapped: Vec<_> = plain.chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect();
    let body = plain.iter().zip(key.iter().cycle()).map(|(byte, key)| byte ^ key);
    let scrambled: Vec<_> = b"AMIROMTYPE1".iter().copied().chain(body).collect();
    for file in [&swapped, &scrambled] {
        assert!(Image::may_have_size(file.len() as u64));
        assert!(Image::all_in("file", file, Some(key)).unwrap()[0].bytes == plain);
    }
    let refusal = |key| Image::all_in("file", &scrambled, key).unwrap_err().0;
    assert!(refusal(None).contains("needs its owner's rom.key"));
    assert!(refusal(Some(b"another")).contains("not the one that it came with"));
}

#[test]
fn the_best_for_an_amiga_500_is_found() {
    let aros = |half, year| rom(46, 11, &format!("AROS {half} 1995-{year}"));
    let (mut damaged, for_a1200) = (rom(34, 5, ""), rom(40, 68, ""));
    damaged[999] = 1;
    let mut files = vec![damaged.clone(), for_a1200.clone(), aros("ROM", 2026), aros("EXT", 2015)];
    assert!(RomSet::best(&images(&files)).is_none());
    assert!(RomSet::chosen(&images(&files[2..])).unwrap_err().0.contains("both of its halves"));
    for (file, title) in
        [(aros("ROM", 2015), "AROS"), (rom(40, 63, ""), "Kickstart 3.1"), (rom(34, 5, ""), "Kickstart 1.3")]
    {
        files.push(file);
        let best = RomSet::best(&images(&files)).unwrap();
        assert_eq!((&*best.title(), best.doubt()), (title, None));
    }
    let doubt = |file| RomSet::chosen(&images(&[file])).unwrap().doubt().unwrap();
    assert!(doubt(damaged).contains("checksum") && doubt(for_a1200).contains("68020"));
}
