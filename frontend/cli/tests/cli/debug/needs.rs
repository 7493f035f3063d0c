//! What the authors of the games' reimplementations need to ask, on each machine's rehearsal.

use super::{Talk, symbol};
use crate::Bench;

struct Rehearsal {
    machine: &'static str,
    /// Commands that lead to the dungeon, by way of a read of `file`.
    start: &'static str,
    catch: &'static str,
    file: &'static str,
    /// The main program, and a routine in it that runs once the party can move.
    program: &'static str,
    ready: &'static str,
    /// Frames from then until it takes keys.
    settling: u32,
    /// A key that turns the party to the right, and the routine that does it.
    turn: &'static str,
    turning: &'static str,
    /// A pixel of the view, and part of the name of the file behind it.
    pixel: &'static str,
    art: &'static str,
    /// A routine, its generator's state, and the step of that generator.
    random: (&'static str, &'static str, fn(u32) -> u32),
}

fn answers(rehearsal: &Rehearsal, more: impl FnOnce(&mut Talk)) {
    let Rehearsal { machine, start, catch, file, program, ready, settling, turn, turning, pixel, art, random } =
        *rehearsal;
    let bench = Bench::new();
    let mut talk = bench.talk(&format!("--demo {machine} --record route.txt --report debugged.json"));

    // Reach a scene, and know it: by a read of a file, by a place in code that is not loaded yet, and by memory.
    talk.ask(&format!("{start}; catch {catch} once"));
    talk.says("continue", file);
    let here = talk.ask(&format!("until {ready}"))["position"]["next"]["location"].take();
    assert_eq!(
        (symbol(&here), &here["module"]["name"], &here["file"]["name"]),
        (ready, &program.into(), &program.into())
    );
    talk.ask(&format!("wait party.health > 0; run {settling}; save-state scene.state"));
    let facing = talk.value("party.facing");

    // What does this button change?
    talk.says(&format!("what-if 20 press {turn}"), "they part in frame");
    let changed = talk.ask(&format!("what-if 20 press {turn}"))["changed"].take();
    let byte =
        talk.value("&party.facing") + talk.value("&party.health - &party.facing - 1") * i64::from(machine != "pc");
    assert!(
        changed
            .as_array()
            .unwrap()
            .iter()
            .any(|range| (range["start"].as_i64()..range["end"].as_i64()).contains(&Some(byte)))
    );

    // Who writes this address? With a watchpoint, backwards, and with none.
    let hit = talk.ask(&format!("watch party.facing; press {turn}; continue"))["hits"][0].take();
    assert_eq!((symbol(&hit["code"]), hit["by"].as_str()), (turning, Some("cpu")));
    assert!(!talk.ask("backtrace").as_array().unwrap().is_empty());
    talk.ask("disable 2; run 24; enable 2");
    assert_eq!(talk.ask("print party")["fields"]["facing"], (facing + 1) % 4);
    let back = talk.ask("reverse-continue");
    assert_eq!(symbol(&back["position"]["next"]["location"]), turning);
    assert_eq!(back["hits"][0]["code"], back["position"]["next"]["location"]);
    talk.ask("delete all; step 2; reverse-step 2; next; finish; disassemble; registers; chips; goto end");
    let write = talk.ask("who-wrote party.facing")[0]["write"].take();
    assert_eq!((&write["by"]["code"], &write["frame"]), (&back["hits"][0]["code"], &back["hits"][0]["frame"]));

    // Where did these bytes come from?
    let files = talk.ask(&format!("origin pixel {pixel}"))["files"].to_string();
    assert!(files.contains(art), "{files}");

    // Evidence on a routine: its calls as they happen, and its results for chosen inputs.
    let logs = talk.reply(&format!("break {turning} log party.facing"))["result"]["id"].take();
    talk.ask(&format!("press {turn}"));
    let messages = talk.reply("run 24")["messages"].take();
    assert_eq!(messages[0]["log"]["values"][0][1], (facing + 1) % 4, "{messages}");
    talk.ask(&format!("delete {logs}"));
    let (routine, state, next) = random;
    talk.ask(&format!("call {routine} {state}=1..3 to vectors.json"));
    let (vectors, address) = (bench.json("vectors.json"), talk.value(&format!("&{state}")));
    let size = if machine == "pc" { 2 } else { 4 };
    for (seed, case) in (1..=3).map(|seed: u32| (seed, &vectors["cases"][seed as usize - 1])) {
        let bytes = |value: u32| if machine == "pc" { value.to_le_bytes() } else { value.to_be_bytes() };
        let mut after = bytes(seed);
        for change in case["changes"].as_array().unwrap() {
            for (byte, at) in change["after"].as_array().unwrap().iter().zip(change["address"].as_i64().unwrap()..) {
                after[(at - address) as usize] = byte.as_u64().unwrap() as u8;
            }
        }
        assert_eq!(after[..size], bytes(next(seed))[..size]);
    }

    // A line of the picture, and an interrupt.
    assert_eq!(talk.ask("catch line 100 once; continue")["position"]["line"], 100);
    assert_eq!(talk.ask("catch interrupt once; continue")["hits"][0]["kind"], "interrupt");
    more(&mut talk);

    // One capture of one instant.
    let status = talk.ask("run 2; dump party.bin party; screenshot view.ppm; status");
    let side = bench.json("party.bin.json");
    assert_eq!((&side["state_hash"], &side["frame_hash"]), (&status["state_hash"], &status["frame_hash"]));
    assert!(side["modules"].to_string().contains(program) && !side["palette"].as_array().unwrap().is_empty());
    assert_eq!(
        talk.ask(&format!("x party {}", bench.read("party.bin").len()))["bytes"],
        serde_json::json!(bench.read("party.bin"))
    );
    drop(talk);

    // None of that has changed the run.
    let plain = bench.report(&format!("demo {machine} --input route.txt"));
    assert_eq!(crate::hashes(&plain), crate::hashes(&bench.json("debugged.json")));
    assert_eq!(plain["state_hash"], status["state_hash"]);
}

#[test]
fn on_the_pc() {
    let rehearsal = Rehearsal {
        machine: "pc",
        start: "run 30; press 1 enter 1 enter; run 90; press space",
        catch: "file sheet2",
        file: "SHEET2.PL5",
        program: "DELVE.EXE",
        ready: "redraw",
        settling: 30,
        turn: "kp9",
        turning: "turn_right",
        pixel: "40,100",
        art: ".PL5",
        random: ("delve.random_below", "word[delve.random_state]", |seed| seed * 25173 + 13849),
    };
    answers(&rehearsal, |talk| {
        // A child that has gone wrote the map, and a breakpoint in it is found backwards.
        talk.says("who-wrote delve.map + 355", "WARREN.EXE");
        talk.ask("break warren.dig_halls");
        talk.says("reverse-continue", "<dig_halls>");
        talk.ask("delete all; goto end; watch port 0x3C8 once");
        talk.says("continue", "to port 0x3C8");
        talk.ask("catch exception 0x33 once");
        talk.says("continue", "exception 33");
    });
}

const RUSHLIGHT: Rehearsal = Rehearsal {
    machine: "st",
    start: "run 1",
    catch: "file pictures",
    file: "PICTURES.DAT",
    program: "BEGIN.PAK",
    ready: "compose_view",
    settling: 300,
    turn: "right",
    turning: "turn_right",
    pixel: "20,100",
    art: ".DAT",
    random: ("random_below", "long[random_state]", |seed| seed.wrapping_mul(3_141_592_621).wrapping_add(11)),
};

#[test]
fn on_the_st() {
    answers(&RUSHLIGHT, |talk| talk.says("finish", "68000 at"));
}

#[test]
fn on_the_amiga() {
    let rehearsal =
        Rehearsal { machine: "amiga", start: "run 180", program: "TAPER", art: "PICTURES.DAT", ..RUSHLIGHT };
    answers(&rehearsal, |talk| {
        talk.says("who-wrote pixel 20,100", "DMA (blitter)");
        assert!(!talk.ask("display-list").as_array().unwrap().is_empty());
    });
}

#[test]
fn on_the_saturn() {
    let rehearsal = Rehearsal {
        machine: "saturn",
        start: "press start for 200 frames",
        catch: "file walls",
        file: "WALLS.PRS",
        program: "DUNGEON.BIN",
        ready: "take_turn",
        settling: 30,
        turn: "right",
        turning: "turn",
        pixel: "20,80",
        art: "WALLS.PRS",
        random: ("toss", "long[state+24]", |seed| seed.wrapping_mul(1_103_515_245).wrapping_add(1)),
    };
    answers(&rehearsal, |talk| {
        talk.ask("watch vdp1_vram + 0x200 0x10000 once");
        talk.says("continue", "DMA");
        talk.says("cpu sound", "SOUND.TSK");
        talk.ask("cpu master");
        // Two programs have had this address.
        talk.says("where 0x6010010", "DUNGEON.BIN+0x10");
        talk.ask("break film.bin + 16");
        talk.says("reverse-continue", "FILM.BIN+0x10");
        talk.ask("delete all; goto end");
    });
}
