use undercroft_formats::atari_disk::Disk;

use crate::media::floppy;
use crate::{Bench, hashes};

/// Prints "ST" and ends with status 5.
#[rustfmt::skip]
const PROGRAM: &[u8] = &[
    0x60, 0x1A, 0, 0, 0, 24, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF,
    0x48, 0x7A, 0x00, 0x12,     // pea text(pc)
    0x3F, 0x3C, 0x00, 0x09,     // move.w #Cconws,-(sp)
    0x4E, 0x41,                 // trap #1
    0x3F, 0x3C, 0x00, 0x05,     // move.w #5,-(sp)
    0x3F, 0x3C, 0x00, 0x4C,     // move.w #Pterm,-(sp)
    0x4E, 0x41,                 // trap #1
    b'S', b'T', 0, 0,           // text
];

/// TOS's header, for 60 Hz, and then a loop.
fn rom() -> Vec<u8> {
    let mut rom = vec![0; 192 << 10];
    rom[..12].copy_from_slice(&[0x60, 0x2E, 0x01, 0x04, 0x00, 0xFC, 0x00, 0x30, 0x00, 0xFC, 0x00, 0x00]);
    rom[0x30..0x32].copy_from_slice(&[0x60, 0xFE]);
    rom
}

#[test]
fn a_program_or_its_folder_runs_as_a_hard_disk() {
    let bench = Bench::new();
    bench.write("atari/hello.prg", PROGRAM);
    for media in ["atari/hello.prg", "atari"] {
        assert_eq!(bench.run(&format!("run {media} --report report.json")).ok(), "ST");
        let report = bench.json("report.json");
        assert_eq!((&report["machine"], &report["guest_exit"]), (&"st".into(), &5.into()));
    }
}

#[test]
fn settings_reach_the_machine() {
    let bench = Bench::new();
    bench.write("atari/hello.prg", PROGRAM);
    // 0x42E is TOS's `phystop`.
    bench
        .run("run atari --set ram=512K --set monitor=mono --until `long[0x42E] == 0x80000` --screenshot mono.ppm")
        .ok();
    assert!(bench.read("mono.ppm").starts_with(b"P6\n640 400\n"));
    for (video, hertz) in [("pal", 50), ("60", 60)] {
        let cycles = bench.report(&format!("demo st --set video={video} --frames {hertz}"))["cycles"].as_u64().unwrap();
        assert!(cycles.abs_diff(8_000_000) < 100_000, "{cycles} cycles in a second at {video}");
    }
    bench.run("demo st --set drives=1 --set drive-b=blank").says(2, "drive-b");
    bench.run("demo st --cpu 8086").says(2, "the st has no setting `cpu`");
}

#[test]
fn a_state_needs_its_firmware() {
    let bench = Bench::new();
    bench.write("tos.img", rom());
    assert_eq!(bench.report("demo st --firmware tos.img --frames 2 --save-state rom.state")["settings"]["video"], "60");
    bench.run("demo st --firmware tos.img --load-state rom.state --frames 1").ok();
    bench.run("demo st --firmware builtin --load-state rom.state --frames 1").says(2, "other firmware");
    bench.run("demo st --firmware tos.img --frames 2 --record rom.txt").ok();
    bench.run("demo st --firmware tos.img --input rom.txt").ok();
    bench.run("demo st --input rom.txt").says(2, "give --firmware with tos.img");
    bench.run("demo st --frames 2 --save-state own.state").ok();
    bench.run("demo st --firmware tos.img --load-state own.state").says(2, "give --firmware builtin");
    bench.run("demo pc --load-state rom.state").says(2, "made on the st");
}

#[test]
fn the_demo_replays_and_resumes_exactly() {
    let bench = Bench::new();
    // The rehearsal keeps its stage at 0x304, where 2 is playing.
    let play =
        "wait until word[0x304] == 2 timeout 2 min\npress up\nclick at 250,150\ninsert disk 2\nwait 9 frames\nstop";
    bench.write("play.txt", play);
    let whole = bench.report("demo st --input play.txt --record game.txt");
    let cut = whole["frames"].as_u64().unwrap() - 19;
    bench.run(&format!("demo st --input game.txt --frames {cut} --save-state cut.state")).ok();
    for options in ["", "--render all --engine interp"] {
        let rest = bench.report(&format!("demo st --input game.txt --load-state cut.state {options}"));
        assert_eq!(hashes(&rest), hashes(&whole), "{options}");
    }
}

/// Files that are taken for Chaos Strikes Back's, by their names and sizes.
fn title_files(program: &[u8]) -> [(&str, &[u8]); 3] {
    [("START.PRG", program), ("GRAPHICS.DAT", b"none"), ("DUNGEON.DAT", &[0; 2098])]
}

#[test]
fn a_title_that_gives_up_fails_the_run() {
    let mut exits = [&PROGRAM[..48], b"\x1BHSYSTEM ERROR 60\0"].concat();
    exits[5] = exits.len() as u8 - 28;
    let mut hangs = exits.clone();
    hangs[38..40].copy_from_slice(&[0x60, 0xFE]);
    let bench = Bench::new();
    for program in [exits, hangs] {
        title_files(&program).iter().for_each(|(name, bytes)| _ = bench.write(&format!("title/{name}"), bytes));
        bench.run("run title --frames 500").says(3, "Chaos Strikes Back has stopped with `SYSTEM ERROR 60`");
        bench.write("other/start.prg", program);
        assert!(bench.run("run other --frames 20").ok().contains("SYSTEM ERROR 60"));
    }
}

#[test]
fn a_protected_title_in_a_plain_image_says_why_it_will_fail() {
    let plain = floppy(&title_files(PROGRAM));
    let tracks = plain.chunks(9 * 512).flat_map(|track| [&[0x12, 0], track].concat());
    let msa: Vec<u8> = [0x0E, 0x0F, 0, 9, 0, 1, 0, 0, 0, 39].into_iter().chain(tracks).collect();
    let stx = Disk::parse(&plain).unwrap().to_stx();
    let bench = Bench::new();
    for (image, form) in [(plain, Some("plain ST")), (msa, Some("MSA")), (stx, None)] {
        bench.write("disk", image);
        let outcome = bench.run("run disk --frames 1 --report report.json");
        assert_eq!(bench.json("report.json")["title"], "Chaos Strikes Back");
        assert_eq!(outcome.stderr.contains("will fail its disk check"), form.is_some(), "{}", outcome.stderr);
        if let Some(form) = form {
            outcome.says(0, &format!("numbered 247, on track 0, which this {form} floppy image cannot hold"));
        }
    }
}
