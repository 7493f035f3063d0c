use std::fs;
use std::path::Path;

use serde_json::json;
use undercroft::{MachineKind, Options, files};
use undercroft_captures::{CaptureOptions, CompareOptions, Layout, Verdict, capture_run, compare_pairs, open_picture};

use crate::{Bench, demo, layout, plain, says};

const PRODUCER: &str = concat!("Undercroft ", env!("CARGO_PKG_VERSION"));
/// Cresset is in its dungeon by then, if Start is pressed.
const IN_DUNGEON: u64 = 200;

pub fn cresset(bench: &Bench, frames: u64) -> Options {
    let input = bench.write("start.txt", "100:start:4");
    Options { input: Some(input), ..demo(MachineKind::Saturn, IN_DUNGEON + frames) }
}

#[test]
fn everything_is_of_the_triggers_instant() {
    let bench = Bench::default();
    let keys =
        bench.write("keys.txt", "\u{FEFF}# Where it paints\r\nbrush.x = di\r\nbrush.last = byte[0xA0000 + di - 1]\r\n");
    let run = Options { until: Some("ip == 0x118 and di == 7".into()), ..bench.paint(50) };
    bench.capture("at", run, CaptureOptions { keys: Some(keys), ..CaptureOptions::default() });
    assert_eq!(bench.json("at/state.json"), json!({ "brush": { "x": 7, "last": 9 } }));
    assert!(bench.text("at/registers.json").to_lowercase().contains(r#""di": "0x7""#));
    assert_eq!(bench.read("at/MEMDUMP.BIN")[0xA_0000..][..8], [9, 9, 9, 9, 9, 9, 9, 0]);
    let indexed = png::Decoder::new(std::io::Cursor::new(bench.read("at/indexed.png")));
    let (mut reader, mut indices) = (indexed.read_info().unwrap(), vec![0; 64_000]);
    reader.next_frame(&mut indices).unwrap();
    assert_eq!(indices[..8], [9, 9, 9, 9, 9, 9, 9, 0]);
    assert_eq!(reader.info().palette.as_ref().unwrap()[27..30], [0x55, 0x55, 0xFF]);
    let receipt = bench.json("at/receipt.json");
    assert_eq!(receipt["producer"], PRODUCER);
    assert_eq!(receipt["files"]["MEMDUMP.BIN"], files::hash(&bench.read("at/MEMDUMP.BIN")));
}

#[test]
fn mistakes_in_keys_are_named() {
    let bench = Bench::default();
    for (text, words) in [
        ("a = 1\na.b = 2", ":2: `a.b` clashes with `a`"),
        ("x == 1", ":1: write KEY = EXPRESSION"),
        ("party x = 1", "is not a key"),
        ("x = nowhere", "nowhere"),
        ("# none", "it has no keys"),
    ] {
        let options = CaptureOptions { keys: Some(bench.write("keys.txt", text)), ..CaptureOptions::default() };
        let error = capture_run(bench.paint(1), &bench.path("out"), &options, &mut ()).unwrap_err().to_string();
        assert!(error.contains(words) && !bench.path("out").exists(), "{error}");
    }
}

#[test]
fn only_an_untouched_capture_is_replaced() {
    let bench = Bench::default();
    let again = || capture_run(bench.paint(2), &bench.path("out"), &CaptureOptions::default(), &mut ());
    bench.capture("out", bench.paint(1), layout(Layout::Opencaptive));
    again().unwrap();
    assert!(!bench.path("out/frame.ppm").exists());
    bench.write("out/notes.txt", "mine");
    assert!(again().is_err());
    assert_eq!(bench.text("out/notes.txt"), "mine");
}

#[test]
fn a_planted_byte_is_named_by_its_symbol_and_a_register_by_its_cpu() {
    let bench = Bench::default();
    let ours = bench.capture("ours", cresset(&bench, 0), CaptureOptions::default());
    let map = bench.json("ours/map.json");
    let is_roomy = |symbol: &&serde_json::Value| {
        symbol["address"].as_u64() > Some(0x600_0000) && symbol["size"].as_u64() > Some(3)
    };
    let symbol = map["symbols"].as_array().unwrap().iter().find(is_roomy).unwrap();
    let (address, mut ram) = (symbol["address"].as_u64().unwrap() + 3, bench.read("ours/wram-hi.bin"));
    ram[address as usize - 0x600_0000] ^= 1;
    let place = format!("1 of 1048576 bytes differ\n  {address:#X} <{}+0x3>", symbol["name"].as_str().unwrap());
    says(&plain(&bench.write("wram-hi.bin", ram), &ours), Verdict::Different, &place);

    let mut registers = bench.json("ours/registers.json");
    registers["cpus"]["slave"]["r7"] = json!("0xBAD");
    says(&plain(&ours, &bench.write("registers.json", registers.to_string())), Verdict::Different, "cpus.slave.r7");
}

#[test]
fn the_saturns_layouts_agree_with_each_other() {
    let bench = Bench::default();
    let ours = bench.capture("ours", cresset(&bench, 3), CaptureOptions::default());
    let from = |layout| CaptureOptions { layout, skip: Some(IN_DUNGEON - 3), ..CaptureOptions::default() };
    let watch = Some(0x0600_0000..0x0610_0000);
    let ymir = bench.capture("ymir", cresset(&bench, 3), CaptureOptions { watch, ..from(Layout::Ymir) });
    let mednafen = bench.capture("mednafen", cresset(&bench, 3), from(Layout::Mednafen));
    for folder in [&ymir, &mednafen] {
        says(&plain(folder, folder), Verdict::Equal, "");
    }
    let stream = mednafen.join("runtime-vdp12.raw");
    assert_eq!(fs::metadata(&stream).unwrap().len(), 42 + 6 * 1_577_630, "the layout's size");
    says(&plain(&stream, &ymir), Verdict::Equal, "vdp2-cram: 0 of 4096");
    says(&plain(&ours, &mednafen.join("sh2-memory-snapshots.raw")), Verdict::Equal, "frame 202 is nearest");
    says(&plain(&mednafen.join("frames/frame-000202.ppm"), &ours), Verdict::Equal, "0 of 71680");
    says(&plain(&ymir.join("dumps/vdp1-command-trace.csv"), &stream), Verdict::Equal, "commands differ");

    // The last write that is traced at each address is what the dump holds.
    let (ram, writes) = (bench.read("ymir/dumps/wram-hi.bin"), bench.text("ymir/dumps/sh2-memory-write-trace.csv"));
    let last: Vec<_> = writes.lines().rfind(|row| row.starts_with("master")).unwrap().split(',').collect();
    let [address, value] = [last[5], last[7]].map(|cell| usize::from_str_radix(&cell[2..], 16).unwrap());
    let held = ram[address - 0x600_0000..].iter().take(last[6].parse().unwrap());
    assert_eq!(held.fold(0, |value, &byte| value << 8 | usize::from(byte)), value);
    for receipt in
        ["ymir/dumps/vdp1-capture-bundle.txt", "ymir/dumps/vdp-register-snapshot.txt", "mednafen/manifest.txt"]
    {
        assert!(bench.text(receipt).contains(&format!("\nproducer={PRODUCER}\n")));
    }
}

#[test]
fn a_route_gives_shots_crops_and_manifests() {
    let bench = Bench::default();
    let route = bench.write("route.txt", "wait:100 shot:title enter wait:100 shot:+cmd|x shot");
    let folder =
        bench.capture("route", Options { input: Some(route), frames: None, ..bench.paint(0) }, layout(Layout::Route));
    let labels = bench.text("route/original_viewport_shot_labels.tsv");
    assert!(labels.contains("01\t01_ingame_start_original_viewport_224x136.ppm\ttitle\tshot:title\n"));
    assert!(labels.contains("\tcmd_x\t") && labels.ends_with("\t\tshot\n"), "{labels}");
    assert_eq!(bench.read("route/viewport_224x136/02_ingame_turn_right_original_viewport_224x136.ppm").len(), 91_407);
    says(&plain(&folder, &folder), Verdict::Equal, "image0003-raw.png");
    says(&plain(&folder.join("image0001-raw.png"), &folder.join("image0002-raw.png")), Verdict::Different, "");
}

#[test]
fn a_start_up_receipt_lists_its_pictures() {
    let bench = Bench::default();
    let options = CaptureOptions { seconds: vec![2, 1], ..layout(Layout::Csb) };
    let folder = bench.capture("csb", Options { frames: None, ..demo(MachineKind::St, 0) }, options);
    let hashes = ["1-1s", "2-2s"].map(|name| files::hash(&bench.read(&format!("csb/startup-{name}.png"))));
    let receipt = bench.text("csb/receipt.txt");
    assert!(receipt.starts_with(&format!("schema=firestaff.csb.atari.startup.capture.v1\nproducer={PRODUCER}\n")));
    assert!(receipt.ends_with(&format!("frame_sha256={}\nframe_sha256={}\n", hashes[0], hashes[1])));
    fs::remove_file(folder.join("receipt.json")).unwrap();
    says(&plain(&folder, &folder), Verdict::Equal, "");
    fs::remove_file(folder.join("startup-2-2s.png")).unwrap();
    says(&plain(&folder, &folder), Verdict::Incomplete, "it lists 2 pictures, and 1 are there");
}

#[test]
fn a_paired_manifest_is_measured_once_firestaffs_side_is_in() {
    let bench = Bench::default();
    let keys = Some(bench.write("keys.txt", "position.x = di\nmap = 3"));
    bench.capture("pair", bench.paint(9), CaptureOptions { keys, game: Some("dm1".into()), ..layout(Layout::Paired) });
    let masks = CompareOptions { masks: Some(bench.path("masks")), ..CompareOptions::default() };
    let mut manifest = bench.json("pair/manifest.json");
    let measure =
        |manifest: &serde_json::Value| compare_pairs(&bench.write("pair/both.json", manifest.to_string()), &masks);
    assert!(measure(&manifest).is_err_and(|error| error.to_string().contains("not filled in")));

    let mut picture = open_picture(&bench.path("pair/reference/frame9.png")).unwrap();
    picture.pixels[40 * 320] ^= 1;
    let hash = files::hash(&fs::read(bench.write("pair/f.ppm", undercroft::encode_ppm(&picture))).unwrap());
    let mut evidence = bench.json("pair/reference/frame9.state.json");
    evidence["imageSha256"] = json!(hash);
    bench.write("pair/f.json", evidence.to_string());
    let mut side = manifest["captures"][0]["reference"].clone();
    (side["path"], side["sha256"]) = (json!("f.ppm"), json!(hash));
    side["stateEvidence"]["path"] = json!("f.json");
    side["stateEvidence"]["sha256"] = json!(files::hash(&bench.read("pair/f.json")));
    manifest["captures"][0]["firestaff"] = side;
    says(&measure(&manifest).unwrap(), Verdict::Different, "viewport (0,33,224,136): 1 of 30464");
    let report = bench.json("masks/paired_capture_report.json");
    assert_eq!(report["captures"][0]["regions"][1]["differencePercent"], 0.003283);

    manifest["captures"][0]["firestaff"]["state"]["map"] = json!(4);
    assert!(measure(&manifest).is_err_and(|error| error.to_string().contains("does not bear out `map`")));
}

#[test]
fn a_capture_of_format_1_still_opens() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    says(&plain(&folder, &folder), Verdict::Equal, "0 of 64000");
}

/// The rows of one of Ymir's traces.
fn rows(bench: &Bench, name: &str) -> Vec<Vec<String>> {
    let text = bench.text(&format!("ymir/dumps/{name}-trace.csv"));
    text.lines().skip(1).map(|row| row.split(',').map(String::from).collect()).collect()
}

fn hex(cell: &str) -> usize {
    usize::from_str_radix(cell.strip_prefix("0x").unwrap(), 16).unwrap()
}

/// Whether a dump holds what was last written to each byte. Gives how many bytes that is.
#[track_caller]
fn replays_to<'a>(writes: impl Iterator<Item = &'a [String]>, base: usize, dump: &[u8]) -> usize {
    let mut bytes = std::collections::BTreeMap::new();
    for write in writes {
        let value = hex(&write[2]).to_be_bytes();
        let value = &value[value.len() - write[1].parse::<usize>().unwrap()..];
        bytes.extend((hex(&write[0])..).zip(value.iter().copied()));
    }
    bytes.retain(|address, _| (base..base + dump.len()).contains(address));
    assert_eq!(bytes.iter().find(|(address, byte)| dump[**address - base] != **byte), None);
    bytes.len()
}

#[test]
fn ymirs_traces_replay_to_its_dumps() {
    let bench = Bench::default();
    let folder = bench.capture("ymir", cresset(&bench, 0), CaptureOptions { skip: Some(98), ..layout(Layout::Ymir) });
    let writes = rows(&bench, "vdp2-memory-write");
    for (memory, file) in [("VRAM", "vdp2-vram"), ("CRAM", "vdp2-cram")] {
        let writes = writes.iter().filter(|row| row[1] == memory).map(|row| &row[2..]);
        assert!(replays_to(writes, 0, &bench.read(&format!("ymir/dumps/{file}.bin"))) > 30, "{memory}");
    }
    let (transfers, payload) = (rows(&bench, "scu-dma"), rows(&bench, "scu-dma-payload"));
    let vram = bench.read("ymir/dumps/vdp1-vram.bin");
    assert!(replays_to(payload.iter().map(|row| &row[2..]), 0x05C0_0000, &vram) > 1000);
    assert_eq!(payload.chunk_by(|a, b| a[0] == b[0]).count(), transfers.len());
    for (transfer, words) in transfers.iter().zip(payload.chunk_by(|a, b| a[0] == b[0])) {
        assert_eq!((&transfer[3], &transfer[4]), (&words[0][2], &(2 * words.len()).to_string()));
    }

    // Start is bit 11, and is 0 while it is held.
    let polls = rows(&bench, "smpc-input");
    let pressed: Vec<_> = polls.iter().filter(|row| row[6] != "65528").map(|row| [&*row[0], &*row[6]]).collect();
    assert_eq!(pressed, ["100", "101", "102", "103"].map(|frame| [frame, "63480"]));
    let input = folder.join("dumps/smpc-input-trace.csv");
    says(&plain(&input, &input), Verdict::Equal, "");
    let receipt = bench.text("ymir/dumps/ymir-debug-trace-bundle.txt");
    for (old, new, words) in
        [("dropped_total=0", "dropped_total=7", "not whole"), ("_rows=", "_rows=1", "whole records")]
    {
        bench.write("ymir/dumps/ymir-debug-trace-bundle.txt", receipt.replace(old, new));
        says(&plain(&input, &input), Verdict::Incomplete, words);
    }
}

#[test]
fn mednafens_input_trace_gives_back_the_masks() {
    let bench = Bench::default();
    let run = Options { input: Some(bench.write("pad.txt", "1:2:0x812,2:0:0x1c5")), ..demo(MachineKind::Saturn, 4) };
    bench.capture("out", run, CaptureOptions { skip: Some(0), ..layout(Layout::Mednafen) });
    let rows = "FIRESTAFF_NEXUS_INPUT_TRACE_V1\nframe=1 mask=0x0812\nframe=2 mask=0x09d7\n";
    assert_eq!(bench.text("out/input-trace.txt"), rows);
}

#[test]
fn an_amigas_receipt_names_its_firmware_and_disk() {
    let bench = Bench::default();
    let folder = bench.capture("csb", demo(MachineKind::Amiga, 20), layout(Layout::Csb));
    let (receipt, ours) = (bench.text("csb/receipt.txt"), bench.json("csb/receipt.json"));
    assert!(receipt.starts_with("schema=firestaff.csb.amiga.startup.capture.v1\n"));
    for (key, hash) in [("kickstart", &ours["firmware_hash"]), ("disk1", &ours["media"][0]["sha256"])] {
        assert!(receipt.contains(&format!("\n{key}_sha256={}\n", hash.as_str().unwrap())), "{receipt}");
    }
    says(&plain(&folder, &folder), Verdict::Equal, "startup-1-0s.png");
}
