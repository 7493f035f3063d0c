use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{Talk, symbol};
use crate::Bench;

/// Straight into Lantern's dungeon.
pub const DELVE: &str = "--demo pc --exec DELVE";

pub fn delve(bench: &Bench) -> Talk {
    let mut talk = bench.talk(DELVE);
    talk.ask("until redraw");
    talk
}

#[test]
fn who_wrote_and_a_watchpoint_find_the_write_that_changes_nothing() {
    let (bench, source) =
        (Bench::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/captures/dosbox/pixel.asm"));
    if !Command::new("nasm")
        .arg(source)
        .arg("-o")
        .arg(bench.path("game/PIXEL.COM"))
        .status()
        .is_ok_and(|end| end.success())
    {
        return eprintln!("skipped: it needs nasm and ../shared");
    }
    let mut talk = bench.talk("game/PIXEL.COM");
    // In the second round, the pattern puts 1 over the 1 that the clear has left.
    talk.ask("break pixel.com + 0x5B if di + bx == 0x7DA0 after 1 once; continue");
    assert_eq!(talk.value("byte[A000:7DA0]"), 1);
    let hit = talk.ask("watch A000:7DA0; continue")["hits"][0].take();
    assert_eq!((&hit["value"], &hit["code"]["file"]["offset"]), (&json!(1), &json!(0x5B)));
    let write = talk.ask("delete all; step 20; who-wrote A000:7DA0")[0]["write"].take();
    assert_eq!((&write["value"], &write["by"]["code"]), (&json!(1), &hit["code"]));
}

#[test]
fn mistakes_are_explained_and_lose_nothing() {
    let bench = Bench::new();
    let mut talk = delve(&bench);
    talk.ask("break step");
    let (before, breakpoints) = (talk.state_hash(), talk.ask("breakpoints"));
    for (line, advice) in [
        ("contineu", "did you mean `continue`"),
        ("break redrw", "did you mean `redraw`"),
        ("break", "usage: break ADDRESS"),
        ("break step if", "give a condition"),
        ("break step if helth > 1", "did you mean `health`"),
        ("break step lua if then", "action:1:"),
        ("x 7DA0", "write hexadecimal as 0x7da0"),
        ("x 0x100000", "ends at 0xFFFFF"),
        ("x party 1 2", "unexpected `2`"),
        ("print party.z", "its fields are: x, y, facing"),
        ("print dig_halls", "WARREN.EXE, which is not in memory"),
        ("set party.x = 32", "does not fit the 5 bits"),
        ("set 0x400 = 1", "write `word[0x400]`"),
        ("poke party 12 3G", "`3G` is not bytes"),
        ("poke rom 00", "ROM"),
        ("delete 1 9", "no breakpoint 9"),
        ("goto frame 99999", "not in the history"),
        ("until party.x == 4", "write `wait party.x == 4`"),
        ("catch intrrupt", "did you mean `interrupt`"),
        ("press kp88", "kp8"),
        ("who-wrote pixel 900,1", "outside the frame"),
        ("load-state missing.state", "missing.state"),
        ("label ax", "already has a meaning"),
        (r#"{"id": 1, "comand": "step"}"#, "a request is"),
    ] {
        talk.refuses(line, advice);
    }
    assert_eq!((talk.state_hash(), talk.ask("breakpoints")), (before, breakpoints));
    bench.talk("game/KEYS.COM").refuses("dump game/ODD.COM 0 4", "part of the media");
}

#[test]
fn stepping_editing_and_searching() {
    let bench = Bench::new();
    let mut talk = delve(&bench);
    let start = talk.value("pc");
    talk.says("step", "<compose_view>");
    talk.ask("finish");
    let returned = talk.state_hash();
    assert_eq!(talk.value("pc"), start + 3);
    talk.ask("break redraw once; reverse-continue; delete all; next");
    assert_eq!(talk.state_hash(), returned);

    talk.ask("set party.y = 5; set ah = -1; poke party + 4 \"Zq\"");
    assert_eq!(
        [talk.value("word[position]"), talk.value("ax >> 8"), talk.value("party.health")],
        [5 * 32 + 3, 255, 0x715A]
    );
    assert_eq!(symbol(&talk.ask("find 5A 71 ?? 00 in party 16")[0]), "health");
    talk.says("who-wrote party.health", "the debugger");
    talk.ask("set pc = turn_right; step 2");
    assert_eq!(talk.value("party.facing"), 2);
}

#[test]
fn lua_scripts_and_actions() {
    let bench = Bench::new();
    let script = r#"
        seen = {}
        command "break dig_from lua seen[#seen + 1] = value('si'); return #seen == 3"
        local stop = command "continue"
        print(stop.hits[1].code.module.name, #seen, seen[3] == value("si"))
        poke("0x4F8", "\1\2")
        print(peek(0x4F8, 2):byte(1, 2))
        command "assert frame == 12345"
    "#;
    bench.write("ask.lua", script);
    let outcome = crate::Outcome::from(bench.debugger(&format!("{DELVE} --script ask.lua")).output().unwrap());
    assert_eq!(
        outcome.says(1, "ask.lua:8: `frame == 12345` does not hold; frame is").stdout,
        "WARREN.EXE\t3\ttrue\n1\t2\n"
    );
}

#[test]
fn a_script_ends_at_its_first_failure() {
    let bench = Bench::new();
    assert_eq!(bench.script(DELVE, "\u{FEFF}# Sums\r\n\r\nPRINT 1 + 1  # two\r\n").ok(), "2\n");
    assert_eq!(bench.script(DELVE, "print 1\nstpe\n").says(2, "script.txt:2: there is no command `stpe`").stdout, "");
    bench.script(&format!("{DELVE} --report report.json"), "run 3\nassert frame == 4\nrun 1\n").says(1, "frame is 3");
    assert_eq!(bench.json("report.json")["frames"], 3);
    bench.script(DELVE, "source script.txt").says(2, "more than 8 deep");
}

#[test]
fn the_profile_and_the_coverage_name_what_ran() {
    let bench = Bench::new();
    let mut talk = delve(&bench);
    let costs = talk.ask("profile start; coverage start; finish; profile");
    let calls = |name| {
        costs.as_array().unwrap().iter().find(|cost| symbol(&cost["routine"]) == name).map(|cost| &cost["calls"])
    };
    assert_eq!((calls("copy_view"), calls("step")), (Some(&json!(1)), None));
    talk.ask("ghidra run.py");
    let script = bench.text("run.py");
    let run = script.lines().find_map(|line| line.strip_prefix("RUN = ")?.strip_suffix("  # type: dict")).unwrap();
    let run: serde_json::Value = serde_json::from_str(run).unwrap();
    let [ran, idle] = ["copy_view", "step"].map(|name| json!(talk.value(&format!("{name} - delve.exe"))));
    assert!(run["routines"].as_array().unwrap().contains(&ran) && !run["routines"].as_array().unwrap().contains(&idle));
    assert!(run["names"].as_array().unwrap().contains(&json!([idle, "step"])));
}

#[cfg(unix)]
#[test]
fn ctrl_c_breaks_in() {
    use std::io::{BufRead, BufReader, Write};
    let bench = Bench::new();
    let mut command = bench.command(&format!("debug {DELVE} --labels labels.toml"));
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"catch frame 2 log\ncontinue\nprint 7\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains("it has ended")).unwrap();
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success());
    let rest: Vec<_> = lines.collect();
    assert!(rest[0] == "interrupted" && rest[rest.len() - 1] == "7" && child.wait().unwrap().success(), "{rest:?}");
}
