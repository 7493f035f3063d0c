//! Real files from Firestaff, OpenCaptive and DOSBox.

use std::fs;

use undercroft::{encode_ppm, files};
use undercroft_captures::{CompareOptions, Format, Verdict, compare, crop, open_picture};

use crate::{Bench, plain, sample, says};

const COMMANDS: &str = "firestaff/nexus-ymir/vdp1-command-trace.frame430.csv";

#[test]
fn every_sample_is_recognised_and_equals_itself() {
    let Some(root) = sample("") else { return };
    let kinds = [
        (".png", "PNG picture"),
        (".ppm", "Netpbm picture"),
        (".pgm", "Netpbm picture"),
        ("raw_manifest.tsv", "route manifest"),
        ("labels.tsv", "route label table"),
        (".tsv", "picture manifest"),
        ("smpc-input-trace.csv", "Ymir input trace"),
        (".csv", "Ymir VDP1 command trace"),
        (".json", "JSON"),
        (".log", "DOSBox route log"),
        ("MEMDUMP.TXT", "DOSBox text dump"),
        ("clean.txt", "DOSBox debugger screen"),
        ("bundle.txt", "receipt"),
        ("snapshot.txt", "receipt"),
        (".txt", "DOSBox"),
        (".md", "text"),
        (".asm", "text"),
        (".conf", "text"),
        ("", "folder"),
    ];
    let paths: Vec<_> = walkdir::WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path()).collect();
    assert!(paths.len() > 35);
    for path in paths {
        let (_, kind) = kinds.iter().find(|(ending, _)| files::name(&path).ends_with(ending)).unwrap();
        let format = Format::of(&path).unwrap().to_string();
        assert!(format.starts_with(kind), "{}: {format}", path.display());
        says(&plain(&path, &path), Verdict::Equal, "");
    }
}

#[test]
fn cropping_the_routes_shots_gives_the_published_hashes() {
    let Some(route) = sample("firestaff/dos-route") else { return };
    let manifest = fs::read_to_string(route.join("original_viewport_224x136_manifest.tsv")).unwrap();
    let published: Vec<_> = manifest.lines().skip(1).map(|row| row.rsplit('\t').next().unwrap()).collect();
    let shot = |number| route.join(format!("image{number:04}-raw.png"));
    let cropped = |number| crop(&open_picture(&shot(number)).unwrap(), &"viewport".parse().unwrap());
    assert_eq!((1..=6).map(|number| files::hash(&encode_ppm(&cropped(number)))).collect::<Vec<_>>(), published);

    let crop = route.join("viewport_224x136/03_ingame_move_forward_original_viewport_224x136.ppm");
    says(&plain(&crop, &shot(3)), Verdict::Equal, "viewport (0,33,224,136): 0 of 30464");
    says(&plain(&shot(2), &crop), Verdict::Different, "viewport");
}

#[test]
fn planted_changes_are_found_where_they_are() {
    let (Some(root), bench) = (sample(""), Bench::default()) else { return };
    let planted = |name: &str, old: &str, new: &str| {
        let text = fs::read_to_string(root.join(name)).unwrap();
        assert!(text.contains(old));
        plain(&root.join(name), &bench.write("planted", text.replacen(old, new, 1)))
    };
    let different = |name, old, new, words| says(&planted(name, old, new), Verdict::Different, words);
    different("firestaff/dosbox-debugger/MEMDUMP.TXT", "5E 58 62", "5E 59 62", "0x2FE99: 58 > 59");
    different(
        "firestaff/nexus-ymir/smpc-input-trace.csv",
        "13,1,3,1,shuttle_mouse,6,0",
        "13,1,3,1,shuttle_mouse,6,1",
        "line 4, value0: 0 > 1",
    );
    different("firestaff/nexus-ymir/vdp-register-snapshot.txt", "local_y=0", "local_y=1", "vdp1_local_y: 0 > 1");
    different(
        COMMANDS,
        "0x420,0xff71",
        "0x420,0xff72",
        "command 8 (distorted_sprite at 0x100), CMDXA: 0xff71 > 0xff72",
    );
    // A local origin has no texture, and `local_x` follows from the commands.
    says(&planted(COMMANDS, "0x60,0xa,0x0,0x28,0x0,0xc7c0", "0x60,0xa,0x0,0x28,0x0,0x1"), Verdict::Equal, "0 of 174");
    says(&planted(COMMANDS, ",160,112", ",0,0"), Verdict::Equal, "0 of 174");

    let log = fs::read_to_string(root.join("dosbox/pixel-logl.txt")).unwrap();
    let line = log.lines().nth(49).unwrap();
    let at = line.find("EDX:").unwrap() + 11;
    let changed = format!("{}{}{}", &line[..at], if &line[at..=at] == "1" { 2 } else { 1 }, &line[at + 1..]);
    let found = planted("dosbox/pixel-logl.txt", line, &changed);
    says(&found, Verdict::Different, "line 50");
    assert!(found.html().unwrap().to_lowercase().contains("dx</td>"));

    let frame = root.join("firestaff/firestaff-frames/party_hud_statusbox_gfx_vga.ppm");
    let mut bytes = fs::read(&frame).unwrap();
    bytes[15 + 3 * (100 * 320 + 160) + 2] ^= 1;
    says(
        &plain(&frame, &bench.write("planted", bytes)),
        Verdict::Different,
        "1 of 64000 pixels differ (0.0016%), within 160,100,1,1",
    );
}

#[test]
fn a_screenshot_in_other_colours_matches_by_mapping() {
    let (Some(orbit), bench) = (sample("opencaptive/orbit-reference.png"), Bench::default()) else { return };
    let mut picture = open_picture(&orbit).unwrap();
    picture.pixels.iter_mut().for_each(|pixel| *pixel = *pixel & 0xFF_FFFF ^ 0x10_2030);
    let recoloured = bench.write("other.ppm", encode_ppm(&picture));
    let mapped = CompareOptions { map_palette: true, ..CompareOptions::default() };
    says(&plain(&orbit, &recoloured), Verdict::Different, "63946 of 64000");
    says(&compare(&orbit, &recoloured, &mapped).unwrap(), Verdict::Equal, "54 that are not opaque were ignored");
    let other = orbit.with_file_name("landing-transition-reference.png");
    says(&compare(&other, &recoloured, &mapped).unwrap(), Verdict::Different, "");
}

#[test]
fn a_command_trace_with_rows_missing_is_not_whole() {
    let (Some(path), bench) = (sample(COMMANDS), Bench::default()) else { return };
    let text = fs::read_to_string(&path).unwrap();
    for lost in [1, 90, 174] {
        let rows = text.lines().enumerate().filter(|&(row, _)| row != lost);
        let holed = bench.write("holed.csv", rows.map(|(_, line)| format!("{line}\n")).collect::<String>());
        says(&plain(&holed, &holed), Verdict::Incomplete, "rows of frame 430 are missing");
    }
    let bundle = fs::read(path.with_file_name("vdp1-capture-bundle.txt")).unwrap();
    bench.write("dumps/vdp1-capture-bundle.txt", bundle);
    let excerpt = bench.write("dumps/vdp1-command-trace.csv", text);
    says(&plain(&excerpt, &path), Verdict::Incomplete, "has 174 whole records, not 11896");
}
