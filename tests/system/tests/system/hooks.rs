//! Hooks against the guests' own routines.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use undercroft::{Event, HookAccount, HookMode, MachineKind, Moment, Options, Session, Settings, Source};
use undercroft_system::{drills, run};

use crate::rehearsal::{LANTERN, Stage, play, stages};
use crate::{installed, succeed};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../hle/hooks/examples");
/// Past the calls that are always checked.
const ROUNDS: u32 = 12;
/// The rehearsals that come with bindings.
const BOUND: [MachineKind; 2] = [MachineKind::Pc, MachineKind::St];
const TURNS: &str = "press kp9 kp9 kp9 kp9 kp7 kp7 kp7 kp7 kp8 kp2 kp9 kp7 for 8 frames\n";

fn with(options: &Options, hooks: HookMode, file: Option<&Path>) -> Options {
    Options { hooks, hook_files: file.into_iter().map(Path::to_owned).collect(), ..options.clone() }
}

fn names(accounts: &[HookAccount], is_wanted: impl Fn(&HookAccount) -> bool) -> Vec<&str> {
    let mut names: Vec<_> = accounts.iter().filter(|hook| is_wanted(hook)).map(|hook| &*hook.name).collect();
    names.sort_unstable();
    names
}

/// Binds a run that has no symbols, and checks every call of what was found.
fn bind_and_verify(options: &Options, folder: &Path, expected: &[&str]) -> PathBuf {
    let (bound, file) = (undercroft::bind(options, &|| false).unwrap(), folder.join("hooks.toml"));
    fs::write(&file, &bound.text).unwrap();
    let verified = run(with(options, HookMode::Verify, Some(&file))).unwrap().report;
    let agreeing = names(&verified.hooks, |hook| hook.checked > 1 && hook.mismatch.is_none());
    assert_eq!(agreeing, expected, "{}\n{:?}", bound.text, bound.notes);
    assert_eq!(verified.state_hash, run(with(options, HookMode::Off, None)).unwrap().report.state_hash);
    file
}

/// With every hook in its routine's place, a drill gives the same picture and the same sums of its work and its code.
fn drill(machine: MachineKind, rounds: u32, expected: &[&str]) {
    if !installed(drills::TOOLS) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let options = drills::build(machine, rounds, folder.path()).unwrap();
    let file = bind_and_verify(&options, folder.path(), expected);
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("[[hooks]]", "[[hooks]]\nreplace = true")).unwrap();
    let (plain, fast) = (run(options.clone()).unwrap(), run(with(&options, HookMode::Fast, Some(&file))).unwrap());
    assert_eq!(names(&fast.report.hooks, |hook| (hook.replaced > 0 || hook.calls < 8) && hook.checked > 0), expected);
    assert!(fast.report.instructions < plain.report.instructions);
    assert_eq!(fast.console, plain.console);
    assert!(
        fast.picture == plain.picture && plain.picture.pixels.iter().any(|&pixel| pixel != plain.picture.pixels[0])
    );
}

#[test]
fn the_pc_s_drill() {
    drill(MachineKind::Pc, 4, &["random", "random-2", "random-3"]);
}

#[test]
fn the_st_s_drill() {
    let expected =
        ["blit", "expand-image", "fill", "fill-box", "flip-horizontal", "flip-vertical", "lzw", "shrink", "text"];
    drill(MachineKind::St, ROUNDS, &expected);
}

#[test]
fn the_saturn_s_drill() {
    // The first copy is the BIOS's, which is called too seldom to be replaced.
    drill(MachineKind::Saturn, ROUNDS, &["clear", "copy", "copy-2", "prs3"]);
}

/// Lantern's dungeon alone.
fn delve(stage: &Stage, folder: &Path, input: &str) -> Options {
    let mut options = stage.on(folder, &["wait 1 s\npress space\nwait 1 s\n", input]);
    options.settings.set(Settings::EXEC, "DELVE 2");
    options
}

#[test]
fn lantern_s_routines_are_found_on_random_sheets() {
    let (stage, mut random) = (Stage::new(LANTERN), fastrand::Rng::with_seed(9));
    let folder = stage.folder("lantern");
    for sheet in 0..5 {
        let bytes: Vec<_> = (0..40_000).map(|_| random.u8(..)).collect();
        fs::write(folder.join(format!("SHEETS/SHEET{sheet}.PL5")), bytes).unwrap();
    }
    let options = delve(&stage, &folder, "press kp9 kp7 for 8 frames\n");
    bind_and_verify(&options, &stage.path(""), &["copy", "pl5-panel", "pl5-unpack"]);
}

#[test]
fn each_rehearsal_has_one_result_with_exact_hooks_with_none_and_verified() {
    for stage in stages() {
        let options = stage.demo(&[stage.rehearsal.start, stage.rehearsal.walk]);
        let [exact, off, verified] =
            [HookMode::Exact, HookMode::Off, HookMode::Verify].map(|mode| play(with(&options, mode, None)).report);
        assert!(exact.state_hash == off.state_hash && verified.state_hash == off.state_hash);
        assert!(!exact.hooks.is_empty() && off.hooks.is_empty());
        assert_eq!(names(&verified.hooks, |hook| hook.mismatch.is_some()), [""; 0]);
        let is_bound = BOUND.contains(&stage.rehearsal.machine);
        assert_eq!(verified.hooks.iter().any(|hook| hook.checked > 0), is_bound);
    }
}

#[test]
fn fast_hooks_keep_one_result_through_engines_states_recordings_and_going_back() {
    let stage = Stage::new(LANTERN);
    let options = with(&stage.demo(&[LANTERN.start, TURNS]), HookMode::Fast, None);
    let recording = stage.path("recording.txt");
    let first = play(Options { record: Some(recording.clone()), ..options.clone() }).report;
    assert!(first.hooks.iter().any(|hook| hook.replaced > 0 && hook.cycles_saved > 0));
    let replay = Options { input: Some(recording), hooks: HookMode::Exact, ..options.clone() };
    let interpreted = Options { engine: undercroft::EngineKind::Interp, render_all: true, ..replay.clone() };
    assert_eq!(play(interpreted).report.state_hash, first.state_hash);
    let refusal = Session::start(with(&replay, HookMode::Verify, None)).err().unwrap();
    assert!(refusal.to_string().contains("made with fast hooks"));

    let mut session = Session::start(options).unwrap();
    session.keep_history();
    session.run().unwrap();
    let state = stage.path("state");
    for sevenths in [6, 3, 5] {
        session.go_to(Moment::Instruction { cpu: 0, count: first.instructions * sevenths / 7 }).unwrap();
        session.save_state(&state).unwrap();
        assert_eq!(
            play(Options { load_state: Some(state.clone()), ..replay.clone() }).report.state_hash,
            first.state_hash
        );
        session.run().unwrap();
        assert_eq!(session.machine().save().state_hash(), first.state_hash);
    }
}

/// The worked examples, with one edit to each source. None without a C compiler.
fn examples(stage: &Stage, edits: [(&str, &str); 2]) -> Option<PathBuf> {
    installed(&["cc"]).then_some(())?;
    for (name, (old, new)) in ["unpack.c", "view.lua", "lantern.toml"].into_iter().zip([edits[0], edits[1], ("", "")]) {
        fs::write(stage.path(name), fs::read_to_string(Path::new(EXAMPLES).join(name)).unwrap().replace(old, new))
            .unwrap();
    }
    let flags = ["-shared", "-fPIC", "-Wall", "-Werror", "-o", "unpack.so", "unpack.c", "-I", EXAMPLES];
    succeed(Command::new("cc").args(flags).current_dir(stage.path("")));
    Some(stage.path("lantern.toml"))
}

#[test]
fn users_hooks_stand_in_for_the_guest() {
    let stage = Stage::new(LANTERN);
    let Some(file) = examples(&stage, [("", ""); 2]) else { return };
    let options = stage.demo(&[LANTERN.start, TURNS]);
    let fast = play(with(&options, HookMode::Fast, Some(&file)));
    let standing_in = names(&fast.report.hooks, |hook| hook.replaced > 0 && hook.mismatch.is_none());
    assert_eq!(standing_in, ["unpack in C", "view in Lua"], "{:?}", fast.report.hooks);
    assert!(stage.status(&fast.picture) == stage.status(&play(options).picture));
}

#[test]
fn wrong_hooks_are_caught_and_the_run_ends_as_with_none() {
    let stage = Stage::new(LANTERN);
    let Some(file) = examples(&stage, [("in[4] & 31", "in[4] & 15"), ("0, 111", "0, 110")]) else { return };
    let options = Options { report: Some(stage.path("report.json")), ..stage.demo(&[LANTERN.start, TURNS]) };
    let plain = play(with(&options, HookMode::Off, None)).report;
    for mode in [HookMode::Fast, HookMode::Verify] {
        let report = play(with(&options, mode, Some(&file))).report;
        assert_eq!(report.state_hash, plain.state_hash);
        let mismatches: Vec<_> = report.hooks.iter().filter_map(|hook| hook.mismatch.as_ref()).collect();
        assert!(mismatches[0].what.contains("the hook gave") && mismatches[1].what.contains("the hook did not"));
        for mismatch in mismatches {
            let load_state = mismatch.state.as_ref().map(PathBuf::from);
            let again = Options { load_state, input: None, report: None, frames: Some(20), ..options.clone() };
            let found = play(with(&again, HookMode::Verify, Some(&file))).report.hooks;
            let mut found = found.into_iter().filter_map(|hook| hook.mismatch);
            assert!(found.any(|same| (same.instruction, &same.what) == (mismatch.instruction, &mismatch.what)));
        }
    }
}

#[test]
fn a_hook_is_found_by_its_signature_alone_and_detaches_when_overwritten() {
    if !installed(drills::TOOLS) {
        return;
    }
    let stage = Stage::new(LANTERN);
    let options = drills::build(MachineKind::Pc, 200, &stage.path("")).unwrap();
    let file = stage.path("hooks.toml");
    let hook = "[[hooks]]\nname = 'map'\ncontract = 'random'\nreplace = true\nscratch = ['dx']\nresults.ax = 'result1'\n\
        signature = 'A1 ?? ?? BA E5 05 F7 E2 83 C0 29 A3 ?? ?? D1 C8 D1 C8 D1 C8 D1 C8'\n";
    let state = fs::metadata(stage.path("DRILL.COM")).unwrap().len() + 0x100 - 2;
    fs::write(&file, format!("\u{FEFF}{hook}arguments = ['ds:ax - ax + {state}', '4', '0x800', '0']\n")).unwrap();
    assert!(Session::start(with(&options, HookMode::Fast, Some(&file))).err().unwrap().to_string().contains("`-ax`"));

    let code = fs::read(stage.path("DRILL.COM")).unwrap();
    let entry = code.windows(8).position(|bytes| bytes == [0xD1, 0xC8].repeat(4)).unwrap() - 14;
    let arguments = format!("arguments = ['entry + {}', '4', '0x800', '0']\n", code.len() - 2 - entry);
    fs::write(&file, hook.to_owned() + &arguments).unwrap();
    // Within the signature; and beyond it, where the bits that are inverted change.
    for (offset, is_checked_anew) in [(4, false), (23, true)] {
        let mut session = Session::start(with(&options, HookMode::Fast, Some(&file))).unwrap();
        let map = |session: &Session| session.hooks().into_iter().find(|hook| hook.name == "map").unwrap_or_default();
        while map(&session).replaced == 0 {
            assert_eq!(session.step().unwrap(), Event::Frame);
        }
        let address = session.machine().modules().last().unwrap().base + (entry + offset) as u32;
        session.edit(undercroft::Input::Poke { space: 0, address, bytes: vec![0x77] }).unwrap();
        let before = map(&session);
        (0..3).for_each(|_| _ = session.step().unwrap());
        let after = map(&session);
        assert_eq!((after.replaced, after.mismatch.is_some()), (before.replaced, is_checked_anew));
    }
}

#[test]
fn lzexe_is_exact_at_every_stop_on_both_processors() {
    let Some(samples) = std::env::var_os("UNDERCROFT_LZEXE") else {
        return eprintln!("skipped: UNDERCROFT_LZEXE does not list programs that are packed by LZEXE 0.91");
    };
    for (program, cpu) in
        std::env::split_paths(&samples).flat_map(|path| ["8086", "286"].map(|cpu| (path.clone(), cpu)))
    {
        let mut options = Options { source: Source::Media(vec![program]), ..Options::default() };
        options.settings.set("cpu", cpu);
        let mut sessions =
            [HookMode::Exact, HookMode::Off].map(|mode| Session::start(with(&options, mode, None)).unwrap());
        for goal in (1..150).map(|step| Moment::Cycle(step * 41_113)) {
            let states = sessions.each_mut().map(|session| {
                while session.step_with(None, Some(goal)).unwrap() == undercroft::Progress::Event(Event::Frame) {}
                session.machine().save()
            });
            assert!(states[0] == states[1], "{cpu}, {goal}");
        }
        assert!(sessions[0].hooks().iter().any(|hook| hook.name == "LZEXE" && hook.instructions_saved > 10_000));
    }
}

#[test]
#[ignore = "takes minutes; it writes tests/guests/hooks"]
fn bind_the_rehearsals() {
    for stage in stages().filter(|stage| BOUND.contains(&stage.rehearsal.machine)) {
        let bound = undercroft::bind(&stage.demo(&[stage.rehearsal.start, stage.rehearsal.walk]), &|| false).unwrap();
        assert!(bound.count > 0, "{:?}", bound.notes);
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../guests/hooks");
        fs::write(folder.join(format!("{}.toml", stage.rehearsal.machine)), bound.text).unwrap();
    }
}
