use std::path::Path;

use undercroft::{MachineKind, Options, Session};
use undercroft_captures::{CaptureOptions, CompareOptions, Comparison, Layout, Verdict, compare_against};

use crate::layouts::cresset;
use crate::{Bench, demo, layout, says};

fn against(capture: &Path, run: Options) -> Comparison {
    compare_against(capture, run, None, &CompareOptions::default(), &mut ()).unwrap()
}

#[test]
fn a_picture_is_found_at_its_frame_and_a_state_is_left_there() {
    let bench = Bench::default();
    bench.capture("at", bench.paint(23), layout(Layout::Opencaptive));
    let mut picture = bench.read("at/frame.ppm");
    says(&against(&bench.write("exact.ppm", &picture), bench.paint(60)), Verdict::Equal, "at frame 23 ");

    *picture.last_mut().unwrap() = 1;
    let run = Options { save_state: Some(bench.path("best.state")), ..bench.paint(60) };
    let found = against(&bench.write("near.ppm", picture), run);
    says(&found, Verdict::Different, "within 319,199,1,1");
    says(&found, Verdict::Different, "of 60 frames searched");
    let resumed = Session::start(Options { load_state: Some(bench.path("best.state")), ..bench.paint(1) }).unwrap();
    assert_eq!(resumed.machine().counters().frames, 23);
}

#[test]
fn a_dump_and_a_folder_are_found_between_frames() {
    let bench = Bench::default();
    let run = Options { until: Some("ip == 0x118 and di == 20".into()), ..bench.paint(60) };
    let folder = bench.capture("at", run, CaptureOptions::default());
    let found = against(&folder, bench.paint(60));
    says(&found, Verdict::Equal, "registers.json: 0 of");
    assert_eq!(found.best.unwrap().cycle, bench.json("at/receipt.json")["shots"][0]["cycles"]);

    // Two ticks fall in some frames, so only a search of the writes sees every count of pixels.
    let mut within_frames = 0;
    for pixels in 20..26 {
        let row = bench.write("row.bin", [vec![9; pixels], vec![0; 40 - pixels]].concat());
        let options = CompareOptions { base: Some(0xA_0000), ..CompareOptions::default() };
        let found = compare_against(&row, bench.paint(40), None, &options, &mut ()).unwrap();
        says(&found, Verdict::Equal, "0 of 40 bytes");
        within_frames += usize::from(found.best.unwrap().is_within_frame);
    }
    assert!(within_frames > 0);
}

#[test]
fn a_ymir_folder_and_its_commands_are_found() {
    let bench = Bench::default();
    let folder = bench.capture("ymir", cresset(&bench, 0), layout(Layout::Ymir));
    says(&against(&folder, cresset(&bench, 20)), Verdict::Equal, "at frame 200 ");
    says(
        &against(&folder.join("dumps/vdp1-command-trace.csv"), cresset(&bench, 20)),
        Verdict::Equal,
        "commands differ",
    );
}

#[test]
fn an_amigas_capture_and_its_chip_ram_are_found() {
    let bench = Bench::default();
    let folder = bench.capture("at", demo(MachineKind::Amiga, 600), CaptureOptions::default());
    assert_eq!(bench.read("at/chip.bin")[0x300..0x304], *b"TAPR");
    assert!(!bench.text("at/commands.txt").is_empty());
    for capture in [folder.clone(), folder.join("chip.bin")] {
        says(&against(&capture, demo(MachineKind::Amiga, 650)), Verdict::Equal, "at frame 600 ");
    }
}

#[test]
fn a_trace_is_held_to_a_run() {
    let bench = Bench::default();
    let log = |last: &str| bench.write("LOGCPU.TXT", format!("0200:00000105\n0200:00000108\n0200:{last}\n"));
    says(&against(&log("0000010A"), bench.paint(2)), Verdict::Equal, "3 records agree");
    let found = against(&log("0000010C"), bench.paint(2));
    says(&found, Verdict::Different, "line 3 of A");
    assert!(found.html().unwrap().contains("PAINT.COM+0xA"));
}
