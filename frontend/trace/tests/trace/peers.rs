//! Real logs of DOSBox and Hatari.

use std::process::{Command, Stdio};

use undercroft_system::dosbox_log;

use crate::*;

fn is_installed(program: &str) -> bool {
    let is_there =
        std::env::split_paths(&std::env::var_os("PATH").unwrap()).any(|folder| folder.join(program).is_file());
    if !is_there {
        eprintln!("skipped: {program} is not installed");
    }
    is_there
}

fn pixel(desk: &Desk) -> Option<PathBuf> {
    let source = shared("captures/dosbox/pixel.asm").filter(|_| is_installed("nasm"))?;
    let program = desk.write("c/PIXEL.COM", "");
    assert!(Command::new("nasm").args(["-f", "bin", "-o"]).args([&program, &source]).status().unwrap().success());
    Some(program)
}

fn captured(name: &str) -> PathBuf {
    shared(&format!("captures/dosbox/pixel-{name}.txt")).unwrap()
}

#[test]
fn pixel_matches_the_three_captured_logs() {
    let desk = Desk::default();
    let Some(program) = pixel(&desk) else { return };
    let ours = desk.record("ours", media(&program), &Selection { limit: Some(200_000), ..Selection::default() });
    for log in ["logs", "log", "logl"].map(captured) {
        // Two lines are the BIOS's.
        assert_eq!(is(compared(&ours, &log), Verdict::Equal).matched, 1998);
        assert_eq!(is(compared(&log, &ours), Verdict::Equal).matched, 1998);
        assert_eq!(is(compared(&log, &captured("logl")), Verdict::Equal).matched, 2000);
    }

    let text = fs::read_to_string(captured("logl")).unwrap();
    let changed = desk.write("changed", planted(&text, 113, "EBP:0000091C", "EBP:0000091D"));
    assert!(parting(compared(&ours, &changed)).starts_with("line 113: bp="));
    // This is the program's third frame, and its first instruction fits the first two as well.
    let tail: String = text.split_inclusive('\n').skip(1500).collect();
    assert_eq!(is(compared(&ours, &desk.write("tail", &tail)), Verdict::Equal).matched, 500);
    let found = compare_against(&desk.path("tail"), media(&program), &CompareOptions::default()).unwrap();
    assert_eq!(is(found, Verdict::Equal).matched, 500);
    let changed = desk.write("changed", planted(&tail, 480, "ESP:0000F", "ESP:0000E"));
    assert!(parting(compared(&ours, &changed)).starts_with("line 480: sp="));
    let short = desk.record("short", media(&program), &Selection { limit: Some(50_000), ..Selection::default() });
    is(compared(&short, &captured("logl")), Verdict::Incomplete);
    let bytes = fs::read(&ours).unwrap();
    is(compared(&desk.write("cut", &bytes[..bytes.len() - 5]), &captured("logl")), Verdict::Incomplete);
}

#[test]
fn a_change_planted_in_a_captured_log_is_found_on_its_line() {
    let (desk, Some(_)) = (Desk::default(), shared("captures/dosbox")) else { return };
    for log in ["logs", "log", "logl"].map(captured) {
        let text = fs::read_to_string(&log).unwrap();
        // The entry, a callback, the return from it, the middle of a REP, and the end.
        for line in [1, 3, 5, 104, 2000] {
            for register in ["AX", "CX", "DI"] {
                let changed = desk
                    .write("changed", planted(&text, line, &format!("E{register}:0000"), &format!("E{register}:0001")));
                let found = parting(compared(&log, &changed));
                assert!(found.starts_with(&format!("line {line}: {}=", register.to_lowercase())), "{found}");
            }
        }
        assert_eq!(
            parting(compared(&log, &desk.write("changed", planted(&text, 9, "012D", "012E")))),
            "line 9: pc=01DD:012D/01DD:012E"
        );
        for length in [text.len() - 3, text.len() / 2, text.len() / 2 + 20] {
            is(compared(&log, &desk.write("cut", &text[..length])), Verdict::Incomplete);
        }
        let windows = format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"));
        is(
            compared(&log, &desk.write("saved", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())),
            Verdict::Equal,
        );
    }
}

#[test]
fn pixel_matches_a_million_fresh_lines_of_dosbox() {
    let desk = Desk::default();
    let Some(program) = pixel(&desk).filter(|_| is_installed("dosbox-debug")) else { return };
    let (log, _) = dosbox_log(&program, 1_000_000, 50_000).unwrap();
    let found = is(compare_against(&log, media(&program), &CompareOptions::default()).unwrap(), Verdict::Equal);
    assert!(found.matched > 990_000 && found.to_string().contains(" interrupts"), "{found}");
}

#[test]
fn dungeon_matches_hatari_in_pcs_and_cycles() {
    let desk = Desk::default();
    let Some(original) = shared("bench/programs/dungeon.prg").filter(|_| is_installed("hatari")) else { return };
    let program = desk.write("c/DUNGEON.PRG", fs::read(original).unwrap());
    let options = "--tos none --cpu-exact on --compatible on --sound off --fast-forward on --run-vbls 10 --trace cpu_disasm --trace-file";
    let mut hatari = Command::new("hatari");
    hatari.args(options.split(' ')).args([&desk.path("log"), &program]).env("HOME", desk.path(""));
    hatari.envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy")]);
    assert!(hatari.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());

    let ours = desk.record("ours", media(&program), &Selection { limit: Some(300_000), ..Selection::default() });
    let found = is(compared(&ours, &desk.path("log")), Verdict::Equal);
    // `Super` returns within the first twenty.
    assert!(found.matched > 100_020 && found.to_string().contains("compared: PCs, cycles per instruction"), "{found}");

    let text = fs::read_to_string(desk.path("log")).unwrap();
    let cycle = read(&desk.path("log")).0[49_999].cycle;
    let late = desk.write("late", planted(&text, 50_000, &format!(" {cycle} : "), &format!(" {} : ", cycle + 4)));
    assert!(parting(compared(&ours, &late)).starts_with("line 50000: the last instruction's time"));
}
