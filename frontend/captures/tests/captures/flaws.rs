//! A lossy, truncated or empty capture is never equal, even to itself.

use std::fs;
use std::path::Path;

use undercroft::Options;
use undercroft_captures::{CaptureOptions, CompareOptions, Verdict, capture_run, compare};

use crate::{Bench, plain, says};

const WRITES: &str = "vdp1_frame,memory,address,width,value\n3,VRAM,0x10,2,0x1234\n4,CRAM,0x2,2,0x7fff\n";

#[track_caller]
fn never_equal(a: &Path, b: &Path) {
    for [a, b] in [[a, b], [b, a]] {
        if let Ok(found) = compare(a, b, &CompareOptions::default()) {
            assert_ne!(found.verdict, Verdict::Equal, "{found}");
        }
    }
}

fn runtime(magic: &str, vdp1_heading: &str, after_vdp1: &[u8], word: [u8; 2], frames: usize) -> Vec<u8> {
    let frame = |number| {
        let heading = format!("frame={number}\n{vdp1_heading}");
        [heading.as_bytes(), &word.repeat(0x8_0000), after_vdp1, b"VDP2_RAW\n", &word.repeat(0x4_0900)].concat()
    };
    [magic.as_bytes(), b"\n", &(0..frames).map(frame).collect::<Vec<_>>().concat()].concat()
}

#[test]
fn mednafens_variants_are_read_and_cuts_are_seen() {
    let bench = Bench::default();
    let own = "FIRESTAFF_NEXUS_SATURN_RUNTIME_CAPTURE_V1";
    let old_state = "FIRESTAFF_NEXUS_SATURN_VDP1_RAW_V2\nstate=tvmr:00,fbcr:00,ptmr:02,edsr:03,lopr:0004,copr:000004,ret:ffffffff,fb:1";
    let bytes = runtime(own, &format!("{old_state},sysclipx:013f,sysclipy:00df\n"), b"", [1, 0x80], 2);
    let whole = bench.write("whole.raw", &bytes);
    for variant in [
        runtime(own, &format!("{old_state}\n"), b"\x01", [1, 0x80], 2),
        runtime(own, "FIRESTAFF_NEXUS_SATURN_VDP1_RAW_V1\n", b"", [1, 0x80], 2),
        runtime("MDFN_SS_SATURN_RUNTIME_CAPTURE_V1", "VDP1_RAW\n", b"", [0x80, 1], 2),
    ] {
        says(&plain(&whole, &bench.write("variant.raw", variant)), Verdict::Equal, "vdp2-cram: 0 of 2 records");
    }
    let mut planted = bytes.clone();
    *planted.last_mut().unwrap() = 0x81;
    let found = plain(&whole, &bench.write("planted.raw", planted));
    says(&found, Verdict::Different, "first A's frame 1 and B's 1, where 1 of 4096 bytes differ\n  0x5F00FFE: 80 > 81");

    let header = own.len() + 1;
    let frame = (bytes.len() - header) / 2;
    for length in
        [header, header + 20, header + frame - 0x8_1209, header + frame + 3, bytes.len() - 0x8_1209, bytes.len() - 1]
    {
        let cut = bench.write("cut.raw", &bytes[..length]);
        never_equal(&cut, &whole);
        // One frame with no VDP2 part is what early captures were.
        if length != header + frame - 0x8_1209 {
            never_equal(&cut, &cut);
        }
    }
    let one_frame = bench.write("cut.raw", &bytes[..header + frame]);
    says(&plain(&whole, &one_frame), Verdict::Different, "B ends after 1 records");
    let offset = CompareOptions { offset: -1, ..CompareOptions::default() };
    says(&compare(&whole, &one_frame, &offset).unwrap(), Verdict::Equal, "");
    let no_vdp2 = bench.write("cut.raw", &bytes[..header + frame - 0x8_1209]);
    never_equal(&no_vdp2, &bench.write("one.raw", &bytes[..header + frame]));
}

#[test]
fn a_table_cut_anywhere_is_not_the_whole() {
    let bench = Bench::default();
    let whole = bench.write("whole.csv", WRITES);
    for length in 0..WRITES.len() - 1 {
        let cut = bench.write("cut.csv", &WRITES[..length]);
        never_equal(&cut, &whole);
        let header = WRITES.find('\n').unwrap();
        if length >= header && (length == header + 1 || !WRITES[..length].ends_with('\n')) {
            never_equal(&cut, &cut);
        }
    }
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_is_the_same() {
    let bench = Bench::default();
    let saved = "\u{FEFF}Title;;;;\r\n\"Value\";Memory;Address;Width;VDP1_frame\r\n4660;VRAM;0X10;2;103\r\n;;;;\r\n0x7FFF; CRAM ;2;2;104";
    let utf16: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [saved.as_bytes(), &utf16] {
        says(
            &plain(&bench.write("a.csv", WRITES), &bench.write("b.csv", bytes)),
            Verdict::Equal,
            "vdp1_frame runs +100",
        );
    }
}

#[test]
fn a_receipt_that_owns_to_a_loss_spoils_its_trace() {
    let bench = Bench::default();
    let trace = bench.write("dumps/vdp2-memory-write-trace.csv", WRITES);
    for (lines, verdict) in [
        ("dropped_rows=0\nbundle_complete=1", Verdict::Equal),
        ("dropped_rows=7\nbundle_complete=1", Verdict::Incomplete),
        ("dropped_rows=0\nbundle_complete=0", Verdict::Incomplete),
    ] {
        let text = format!("format=ymir-vdp2-memory-write-bundle-v1\n{lines}\n");
        let receipt = bench.write("dumps/vdp2-memory-write-bundle.txt", text);
        [&trace, &receipt, &bench.path("dumps")].iter().for_each(|path| says(&plain(path, path), verdict, ""));
    }
}

#[test]
fn each_file_of_a_capture_is_missed_when_cut_emptied_or_gone() {
    let bench = Bench::default();
    let whole = bench.capture("whole", bench.paint(5), CaptureOptions::default());
    let other = bench.capture("other", bench.paint(5), CaptureOptions::default());
    says(&plain(&whole, &other), Verdict::Equal, "MEMDUMP.BIN: 0 of 1048576 bytes");
    for name in ["frame.png", "MEMDUMP.BIN", "registers.json"] {
        let (path, bytes) = (other.join(name), fs::read(other.join(name)).unwrap());
        for length in [0, bytes.len() / 2, bytes.len() - 2] {
            fs::write(&path, &bytes[..length]).unwrap();
            never_equal(&other, &other);
            let alone = bench.write(name, &bytes[..length]);
            never_equal(&alone, &alone);
            never_equal(&alone, &whole);
        }
        fs::remove_file(&path).unwrap();
        never_equal(&other, &other);
        fs::write(path, bytes).unwrap();
    }
    fs::create_dir(bench.path("empty")).unwrap();
    never_equal(&bench.path("empty"), &bench.path("empty"));
    never_equal(&bench.path("empty"), &whole);
}

#[test]
fn a_run_that_falls_short_says_so() {
    let bench = Bench::default();
    let (run, folder) = (Options { until: Some("di == 5000".into()), ..bench.paint(3) }, bench.path("short"));
    let verdict = capture_run(run, &folder, &CaptureOptions::default(), &mut ()).unwrap();
    assert!(matches!(verdict, undercroft::Verdict::Unmet(_)));
    says(&plain(&folder, &folder), Verdict::Incomplete, "never held");
}

#[test]
fn whole_numbers_may_be_saved_with_a_point() {
    let bench = Bench::default();
    let with = |width: &str| bench.write("saved.csv", WRITES.replace(",2,", &format!(",{width},")));
    for (width, verdict) in [("2.0", Verdict::Equal), ("2.00E+00", Verdict::Equal), ("2.5", Verdict::Different)] {
        says(&plain(&bench.write("writes.csv", WRITES), &with(width)), verdict, "");
    }
}
