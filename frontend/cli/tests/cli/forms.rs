//! The rehearsals, in the forms that people keep games in, show the same picture as their clean images.

use std::io::Cursor;
use std::process::Command;

use undercroft_formats::atari_disk::Disk;
use undercroft_formats::disc::{Disc, FIRST_FAD, Mode};
use undercroft_formats::{Media, amiga_disk};

use crate::packing::{Files, gzip, seven_zip, stored_zip, zip};
use crate::{Bench, amiga, guests, media};

/// Far enough for each rehearsal to have loaded a picture from its files.
const PC: &str = "--input pc.txt --frames 120";
const ST: &str = "--frames 600";
const AMIGA: &str = "--firmware builtin --frames 260";
const SATURN: &str = "--frames 100";
const PREGAP_SECTORS: usize = 150;

impl Bench {
    fn put(&self, folder: &str, files: &Files) {
        files.iter().for_each(|(name, bytes)| _ = self.write(&format!("{folder}/{name}"), bytes));
    }

    /// The frame's hash, and what was said on stderr.
    fn picture(&self, medium: &str, options: &str) -> (String, String) {
        let outcome = self.run(&format!("run `{medium}` {options} --report form.json"));
        assert_eq!(outcome.status, 0, "{medium}: {}", outcome.stderr);
        (self.json("form.json")["frame_hash"].as_str().unwrap().into(), outcome.stderr)
    }

    /// The hash of a clean image's frame, which must differ from its early ones.
    fn clean(&self, medium: &str, options: &str) -> String {
        let (hash, notes) = self.picture(medium, options);
        let early = options.rsplit_once(' ').unwrap().0.to_owned() + " 20";
        assert!(notes.is_empty() && hash != self.picture(medium, &early).0, "{notes}");
        hash
    }

    #[track_caller]
    fn shows(&self, medium: &str, options: &str, clean: &str, note: &str) {
        let (hash, notes) = self.picture(medium, options);
        assert!(hash == clean, "{medium} shows another picture: {notes}");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{medium}: {notes}");
    }

    fn disc(&self, medium: &str) -> Disc {
        let Ok(Media::Discs(mut discs)) = Media::open(&self.path(medium)) else { panic!("{medium} is no disc") };
        discs.remove(0)
    }
}

#[test]
fn pc_files_and_floppies() {
    let (bench, guest) = (Bench::new(), undercroft_guests::PC);
    bench.write("pc.txt", "wait 30 frames\npress 1 enter 1 enter");
    // The only program that is not a set-up program starts by itself.
    let program = [("GO.BAT", &b"@CD LANTERN\r\n@LANTERN 1\r\n"[..])];
    let below: Vec<_> = guest.files.iter().map(|&(name, bytes)| (format!("LANTERN/{name}"), bytes)).collect();
    let files: Vec<_> = below.iter().map(|(name, bytes)| (&**name, *bytes)).chain(program).collect();
    bench.put("clean", &files);
    let clean = bench.clean("clean", PC);

    let deep: Vec<_> = files.iter().map(|(name, bytes)| ("a/".repeat(12) + &name.to_lowercase(), *bytes)).collect();
    let deep: Vec<_> = deep.iter().map(|(name, bytes)| (&**name, *bytes)).collect();
    bench.put("deep", &deep);
    bench.write("deep.zip", seven_zip(&deep));
    bench.write("nested", gzip(&zip(&[("notes", b"text"), ("dos/x.dat", &seven_zip(&[("in", &zip(&files))]))])));
    for medium in ["deep", "deep.zip", "nested"] {
        bench.shows(medium, PC, &clean, "");
    }
    bench.run("run nested --frames 40 --save-state nested.state").ok();
    bench.run("run nested --frames 1 --load-state nested.state").ok();

    let image = media::floppy(&files);
    let cylinder = 18 * 512;
    let mut misstated = image.clone();
    misstated[24..28].copy_from_slice(&[18, 0, 1, 0]);
    bench.write("clean.img", &image);
    let clean = bench.clean("clean.img", PC);
    for (name, bytes, note) in [
        ("extra.ima", [&image[..], &vec![0xF6; 2 * cylinder]].concat(), ""),
        ("missing.st", image[..38 * cylinder].to_vec(), "may be truncated"),
        ("trailing", [&image[..], &[0x1A; 77]].concat(), ""),
        ("misstated.img", misstated, ""),
        ("padded.gz", [gzip(&image[..999]), gzip(&image[999..]), vec![0; 200]].concat(), ""),
        ("disk.imz", zip(&[("disk", &image)]), ""),
    ] {
        bench.write(name, bytes);
        bench.shows(name, PC, &clean, note);
    }
}

/// With no run-length coding, which the format allows.
fn msa(image: &[u8]) -> Vec<u8> {
    let tracks = image.chunks(5120).flat_map(|track| [&[0x14, 0], track].concat());
    [0x0E, 0x0F, 0, 10, 0, 0, 0, 0, 0, 79].into_iter().chain(tracks).collect()
}

#[test]
fn st_floppies_and_collections() {
    let (bench, stx) = (Bench::new(), undercroft_guests::ST.files[0].1);
    let plain = Disk::parse(stx).unwrap().sectors();
    bench.write("clean.st", &plain);
    let clean = bench.clean("clean.st", ST);
    // The boot sector's last word makes its sum come right again.
    let misstated = |at: usize, more: u8| {
        let mut image = plain.clone();
        image[at] += more;
        let sum = undercroft_formats::atari_boot_sum(&image[..512]);
        let last = u16::from_be_bytes([image[510], image[511]]).wrapping_sub(sum);
        image[510..512].copy_from_slice(&last.to_be_bytes());
        image
    };
    for (name, bytes) in [
        ("extra.img", [&plain[..], &[0xE5; 3 * 5120]].concat()),
        ("missing.st", plain[..78 * 5120].to_vec()),
        ("trailing.msa", [&plain[..], &[0x1A; 77]].concat()),
        ("misstated.st", misstated(20, 3)),
        ("packed.st.gz", gzip(&msa(&plain))),
    ] {
        bench.write(name, bytes);
        bench.shows(name, ST, &clean, "");
    }

    bench.write("clean.stx", stx);
    let clean = bench.clean("clean.stx", ST);
    bench.put("only images", &[("Rushlight (1989).STX", stx)]);
    bench.shows("only images", ST, &clean, "");
    bench.write("pack.zip", zip(&[("Emulator.bat", b"steem"), ("disks/game", stx)]));
    bench.shows("pack.zip", ST, &clean, "chose pack.zip/disks/game");
    let exact = zip(&[("z original.dat", stx)]);
    bench.write("all.7z", seven_zip(&[("a crack.st", &plain), ("b.msa.gz", &gzip(&msa(&plain))), ("c/d.zip", &exact)]));
    let offer =
        "chose all.7z/c/d.zip/z original.dat; to run another, name it: all.7z/a crack.st, all.7z/b.msa.gz/b.msa";
    bench.shows("all.7z", ST, &clean, offer);
    let chosen = |medium| bench.report(&format!("run `{medium}` --frames 1"))["state_hash"].clone();
    assert!(chosen("all.7z") == chosen("clean.stx") && chosen("all.7z/a crack.st") == chosen("clean.st"));

    // A state finds the edition that it was made on.
    bench.run("run clean.st --frames 1 --save-state crack.state").ok();
    assert_eq!(bench.run("run all.7z --frames 1 --load-state crack.state").stderr, "");
}

#[test]
fn amiga_floppies() {
    let (bench, adf) = (Bench::new(), amiga::TAPER);
    let (disk, cylinder) = (amiga_disk::Disk::parse(adf).unwrap(), 22 * 512);
    bench.write("clean.adf", adf);
    let clean = bench.clean("clean.adf", AMIGA);
    for (name, bytes, note) in [
        ("extra and trailing.st", [adf, &vec![0; 2 * cylinder + 77]].concat(), ""),
        ("missing.adz", gzip(&adf[..78 * cylinder]), "the rest reads as zeros"),
        ("extended", disk.to_extended_adf(), ""),
        ("flux.adf", disk.to_scp(), ""),
        ("all.zip", zip(&[("a.adf", adf), ("b/c", &zip(&[("d", &disk.to_ipf())]))]), "chose all.zip/b/c/d"),
    ] {
        bench.write(name, bytes);
        bench.shows(name, AMIGA, &clean, note);
    }
}

/// Cresset's tracks, with the music cut short so that the archives are quick to make.
struct Tracks {
    iso: &'static [u8],
    pcm: Vec<u8>,
    sheet: String,
}

impl Tracks {
    fn on(bench: &Bench) -> Self {
        let [(_, iso), (_, sheet), _] = *undercroft_guests::SATURN.files else { panic!() };
        let pcm = undercroft_guests::SATURN.laid_out().last().unwrap().1[..300 * 2352].to_vec();
        bench.put("clean", &[("CRESSET.ISO", iso), ("CRESSET.PCM", &pcm), ("CRESSET.CUE", sheet)]);
        Self { iso, pcm, sheet: String::from_utf8(sheet.into()).unwrap() }
    }

    fn files(&self) -> [(&str, &[u8]); 3] {
        [("CRESSET.CUE", self.sheet.as_bytes()), ("CRESSET.ISO", self.iso), ("CRESSET.PCM", &self.pcm)]
    }

    /// Whole sectors, laid out by hand from ECMA-130 and CD-ROM XA. Their error codes are left as zeros.
    fn raw(&self, mode: u8) -> Vec<u8> {
        let sector = |(fad, data): (u32, &[u8])| {
            let time = [fad / 4500, fad / 75 % 60, fad % 75].map(|part| (part / 10 * 16 + part % 10) as u8);
            let subheader: &[u8] = if mode == 2 { &[0, 0, 8, 0, 0, 0, 8, 0] } else { &[] };
            let mut sector = [&[0][..], &[255; 10], &[0], &time, &[mode], subheader, data].concat();
            sector.resize(2352, 0);
            sector
        };
        (FIRST_FAD..).zip(self.iso.chunks(2048)).flat_map(sector).collect()
    }

    fn wav(&self) -> Vec<u8> {
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: 44_100,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        self.pcm.as_chunks().0.iter().for_each(|&sample| writer.write_sample(i16::from_le_bytes(sample)).unwrap());
        writer.finalize().unwrap();
        // Taggers put a chunk after the samples.
        [bytes.into_inner(), b"LIST\x04\0\0\0INFO".into()].concat()
    }
}

/// The picture does not show the music, or where it starts.
#[track_caller]
fn assert_same_disc(ours: &Disc, clean: &Disc) {
    assert_eq!(ours.identity(), clean.identity());
    let music = clean.tracks()[1];
    assert!(
        ours.tracks()[1].mode == Mode::Audio && (music.pregap..music.end).all(|fad| ours.read(fad) == clean.read(fad))
    );
}

#[test]
fn cue_sheets() {
    let bench = Bench::new();
    let tracks = Tracks::on(&bench);
    let (clean, disc) = (bench.clean("clean/CRESSET.CUE", SATURN), bench.disc("clean/CRESSET.CUE"));
    let (sheet, iso, pcm, raw) = (&tracks.sheet, tracks.iso, &tracks.pcm[..], tracks.raw(1));
    let time = |sectors: usize| format!("00:{:02}:{:02}", sectors / 75, sectors % 75);
    let data_sectors = iso.len() / 2048;
    let one_bin = |bin: &str, stored_gap: usize| {
        let pregap = time(PREGAP_SECTORS - stored_gap);
        let (zero, one) = (time(data_sectors), time(data_sectors + stored_gap));
        format!(
            "FILE \"{bin}\" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n\
             TRACK 02 AUDIO\nPREGAP {pregap}\nINDEX 00 {zero}\nINDEX 01 {one}\n"
        )
    };
    let whole = [&raw, &[0; 75 * 2352][..], pcm].concat();
    let typed = "\u{FEFF}REM GENRE Game\nCATALOG 0000000000000\n".to_owned()
        + &sheet.replace("AUDIO", "AUDIO\n FLAGS DCP").to_lowercase().replace(' ', "\t").replace('\n', "\r\n");
    let elsewhere = sheet.replace("CRESSET.ISO", r"D:\Rips\cresset.Iso").replace("CRESSET.PCM", "/home/x/Cresset.pcm");
    let foreign = sheet.replace("CRESSET.ISO", "ダンジョン 1.iso").replace("CRESSET.PCM", "Café.bin");
    let many = sheet.replace("MODE1/2048", "MODE1/2352").replace("PREGAP 00:02:00", "INDEX 00 00:00:00");
    let many = many.strip_suffix("00:00:00\n").unwrap().to_owned() + "00:02:00";
    let (gapped, mode_2) = ([&[0; PREGAP_SECTORS * 2352][..], pcm].concat(), tracks.raw(2));
    let headless: Vec<_> = mode_2.chunks(2352).flat_map(|sector| &sector[16..]).copied().collect();
    let forms: [(&str, String, &Files); 9] = [
        ("typed", typed, &tracks.files()[1..]),
        ("elsewhere", elsewhere, &tracks.files()[1..]),
        // As macOS spells them.
        ("foreign", foreign, &[("タ\u{3099}ンシ\u{3099}ョン 1.iso", iso), ("Cafe\u{301}.bin", pcm)]),
        ("wav", sheet.replace("PCM\" BINARY", "wav\" WAVE"), &[("CRESSET.ISO", iso), ("CRESSET.wav", &tracks.wav())]),
        ("one", one_bin("all.bin", 75), &[("all.bin", &whole)]),
        ("renamed", one_bin("old name.bin", 75), &[("sheet.bin", &whole)]),
        ("many", many, &[("CRESSET.ISO", &raw), ("CRESSET.PCM", &gapped)]),
        ("mode 2", sheet.replace("MODE1/2048", "MODE2/2352"), &[("CRESSET.ISO", &mode_2), ("CRESSET.PCM", pcm)]),
        ("2336", sheet.replace("MODE1/2048", "MODE2/2336"), &[("CRESSET.ISO", &headless), ("CRESSET.PCM", pcm)]),
    ];
    for (folder, sheet, files) in forms {
        let path = format!("{folder}/sheet.txt");
        bench.put(folder, files);
        bench.write(&path, sheet);
        assert_same_disc(&bench.disc(&path), &disc);
        bench.shows(&path, SATURN, &clean, "");
    }
    assert_same_disc(&bench.disc("one/all.bin"), &disc);
    bench.run("run one/sheet.txt --frames 1 --wav one/all.bin").says(2, "part of the media");

    // In Shift-JIS, the second byte of this letter is a backslash's.
    let (before, after) = sheet.split_once("CRESSET.PCM").unwrap();
    bench.put("japanese", &[("CRESSET.ISO", iso), ("ソ.bin", pcm)]);
    bench.write("japanese/sheet.cue", [before.as_bytes(), b"\x83\x5C.bin", after.as_bytes()].concat());
    assert_same_disc(&bench.disc("japanese/sheet.cue"), &disc);

    bench.put("cut", &tracks.files());
    let cuts = (data_sectors / 2..data_sectors).step_by(7).filter_map(|sectors| {
        bench.write("cut/CRESSET.ISO", &iso[..sectors * 2048]);
        bench.disc("cut/CRESSET.CUE").note()
    });
    assert!(cuts.take(1).any(|note| note.contains("is truncated: its data ends within")));

    bench.write("bare.bin", &raw);
    bench.shows("bare.bin", SATURN, &clean, "any music is missing");
    bench.put("lost", &tracks.files()[..2]);
    bench.shows("lost", SATURN, &clean, "\"CRESSET.PCM\" is not in the cue sheet's folder");
    bench.run("run lost/CRESSET.CUE").says(2, "line 4: \"CRESSET.PCM\" is not in");
}

#[test]
fn discs_in_folders_and_archives() {
    let bench = Bench::new();
    let tracks = Tracks::on(&bench);
    let (clean, files) = (bench.clean("clean/CRESSET.CUE", SATURN), tracks.files());
    bench.write("stored.zip", stored_zip(&files));
    bench.write("nested.7z", zip(&[("saturn/Cresset (J).rar", &seven_zip(&files))]));
    for medium in ["stored.zip", "nested.7z"] {
        bench.shows(medium, SATURN, &clean, "");
    }
    assert_same_disc(&bench.disc("nested.7z/saturn/Cresset (J).rar/CRESSET.CUE"), &bench.disc("clean/CRESSET.CUE"));
    bench.put("patched", &[&files[..], &[("PATCH.BAT", b"@ECHO patched"), ("X.COM", guests::EXIT7)]].concat());
    bench.shows("patched", SATURN, &clean, "chose patched/CRESSET.CUE");
    assert_eq!(bench.run("run patched --exec PATCH").ok(), "patched\n");

    // chdman takes a gap that no file holds from the sheet, and stores samples with their high byte first.
    bench.write("clean/CRESSET.ISO", tracks.raw(1));
    bench.write("clean/CRESSET.CUE", tracks.sheet.replace("2048", "2352"));
    let mut chdman = Command::new("chdman");
    chdman.args(["createcd", "-i", "clean/CRESSET.CUE", "-o", "disc.dat"]).current_dir(bench.path(""));
    let Ok(made) = chdman.output() else { return eprintln!("skipped: chdman is not installed") };
    assert!(made.status.success());
    assert_same_disc(&bench.disc("disc.dat"), &bench.disc("clean/CRESSET.CUE"));
    bench.shows("disc.dat", SATURN, &clean, "");
}

#[test]
fn a_titles_disks_are_grouped_and_its_best_edition_is_chosen() {
    let bench = Bench::new();
    // Our own bytes under the names of Chaos Strikes Back's files.
    let plain = |files: &Files| media::floppy(&[files, &[("START.PRG", b"")]].concat());
    let exact = |image: &[u8]| {
        let geometry = undercroft_formats::atari_disk::Geometry { cylinders: 40, sides: 2, sectors: 9 };
        Disk::from_sectors(image, geometry).to_stx()
    };
    let game = |graphics| plain(&[("GRAPHICS.DAT", graphics), ("DUNGEON.DAT", &[0; 2098])]);
    let utility = plain(&[("CHAOS.FTL", b"1"), ("HINT.FTL", b"2")]);
    let installed: &Files =
        &[("GRAPHICS.DAT", b"hd"), ("DUNGEON.DAT", &[0; 2098]), ("START.TOS", b""), ("GO.BAT", b"x")];
    let all: &Files = &[
        ("1 crack.st", &game(b"cracked")),
        ("2 utility.zip", &zip(&[("u.st", &utility)])),
        ("3 hard disk.zip", &zip(installed)),
        ("4 original.stx", &exact(&game(b"original"))),
        ("5 other.rar", b"Rar!\x1A\x07\0"),
    ];
    bench.write("csb.7z", seven_zip(all));
    let found: serde_json::Value = serde_json::from_str(&bench.tool("identify --json csb.7z").ok()).unwrap();
    let disks: Vec<_> = found[0]["contents"].as_array().unwrap().iter().map(|disk| &disk["name"]).collect();
    assert_eq!(disks, ["2 utility.zip/u.st", "4 original.stx"]);
    assert_eq!((&found[0]["title"]["id"], &found[0]["chosen"]), (&"csb-st".into(), &"4 original.stx".into()));
    assert_eq!(found[0]["others"], serde_json::json!(["1 crack.st", "3 hard disk.zip"]));
    assert_eq!(found[0]["problems"][0], "5 other.rar: RAR archives are not supported: unpack it first");

    bench.write("rar.zip", zip(&all[4..]));
    bench.run("run rar.zip").says(2, "5 other.rar: RAR archives are not supported");
}
