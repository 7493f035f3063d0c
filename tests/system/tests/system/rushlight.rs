//! What only the ST's rehearsal has: checks of its own, two kinds of TOS, a protected disk, and Hatari as its peer.

use std::fs;
use std::path::{Path, PathBuf};

use undercroft_formats::atari_disk::Disk;
use undercroft_machine::{EngineKind, Frame, Input, Key, MouseButton};
use undercroft_st::{Config, Firmware, Floppy, Ram, Refresh, Rom, St};
use undercroft_tos::Tos;

use crate::dungeon::{
    ASKING, DEPTH, DISK_CHECKS, FACING, FAILED, Game, MOST_FRAMES, PASSED, PLAYING, POSITION, Program, STAGE,
};
use crate::hatari::Hatari;
use crate::installed;

#[rustfmt::skip]
const CHECKS: [&str; 16] = [
    "BOOT", "UNPACK", "MEMORY", "PATCH", "PALETTE", "VBL", "NESTING", "SPLIT",
    "FUZZY", "SECTORS", "DIRECT", "INDEX", "SAMPLES", "MEDIA", "MOUSE", "SAVE",
];

const SAVE_DISK: Option<usize> = Some(1);

fn emutos() -> Option<PathBuf> {
    let path = std::env::var_os("UNDERCROFT_EMUTOS").map(|path| fs::canonicalize(path).unwrap());
    if path.is_none() {
        eprintln!("skipped on EmuTOS: UNDERCROFT_EMUTOS does not name etos192uk.img");
    }
    path
}

fn rom(path: &Path) -> Box<dyn Firmware> {
    Box::new(Rom::new(fs::read(path).unwrap()).unwrap())
}

fn built_in(refresh: Refresh) -> Box<dyn Firmware> {
    Box::new(Tos::new(refresh, None).unwrap())
}

/// The built-in TOS, and EmuTOS if it is at hand.
fn firmwares() -> impl Iterator<Item = Box<dyn Firmware>> {
    [built_in(Refresh::Hz50)].into_iter().chain(emutos().as_deref().map(rom))
}

fn image() -> &'static [u8] {
    undercroft_guests::ST.files[0].1
}

fn disks(save_disk: impl Into<Floppy>) -> Config {
    Config { floppies: vec![Disk::parse(image()).unwrap().into(), save_disk.into()], ..Config::default() }
}

fn boot(config: Config, firmware: Box<dyn Firmware>) -> Game {
    // The drive's motor is the last thing to stop.
    let program = Program { magic: b"RUSH", lamps: &CHECKS, settling_frames: 250 };
    Game { machine: Box::new(St::new(config, firmware).unwrap()), program }
}

/// Runs until the party can move.
fn start(config: Config, firmware: Box<dyn Firmware>) -> Game {
    let mut game = boot(config, firmware);
    game.reach(PLAYING);
    game
}

/// Each step's key, and the stage in which it ends. The game is kept on a disk in drive B, formatted first, then kept
/// again beside its backup, and loaded. No creature wakes, so chance has no part in it.
const STEPS: [(Key, u16); 7] = [
    (Key::Q, PLAYING),
    (Key::K, ASKING),
    (Key::F, PLAYING),
    (Key::Q, PLAYING),
    (Key::K, PLAYING),
    (Key::Q, PLAYING),
    (Key::L, PLAYING),
];

/// Plays the steps. Gives the still frame before them and after each.
fn tour(config: Config, firmware: Box<dyn Firmware>) -> Vec<Frame> {
    let mut game = start(config, firmware);
    game.has_passed_all_but(&["MOUSE", "SAVE"]);
    let mut stills = vec![game.insert(1, SAVE_DISK).picture()];
    game.click(MouseButton::Right);
    stills.extend(STEPS.map(|(key, stage)| game.press(key).reach(stage).picture()));
    game.has_passed_all_but(&[]);
    assert_eq!((game.party(FACING), game.word(DISK_CHECKS)), (6, 4), "the party should face west, as when last kept");
    assert!(stills.windows(2).all(|pair| pair[0] != pair[1]), "a step changed nothing");
    stills
}

#[test]
fn every_check_passes_with_equal_frames_on_each_tos() {
    let tours: Vec<_> = firmwares().map(|firmware| tour(disks(Disk::default()), firmware)).collect();
    assert!(tours.iter().all(|stills| *stills == tours[0]), "EmuTOS shows other pictures");
}

/// The stretches are picked at random, so that some fall in the loading and some in the formatting.
#[test]
fn a_restored_state_goes_on_alike_on_the_interpreter() {
    const STRETCH_FRAMES: usize = 30;
    let mut rng = fastrand::Rng::with_seed(4);
    for (firmware, twin) in firmwares().zip(firmwares()) {
        let mut game = boot(disks(Disk::default()), firmware);
        let mut other = boot(Config { engine: EngineKind::Interp, ..disks(Disk::default()) }, twin);
        game.insert(1, SAVE_DISK);
        while !game.checks(PASSED).contains(&"SAVE") {
            let cycle = game.frames(rng.usize(1..200)).machine.counters().cycles + rng.u64(..100_000);
            game.machine.run(cycle, None);
            other.machine.restore(&game.machine.save()).unwrap();
            let key = if game.word(STAGE) == ASKING { Key::F } else { Key::K };
            let hashes =
                [&mut game, &mut other].map(|game| game.press(key).frames(STRETCH_FRAMES).machine.save().state_hash());
            assert_eq!(hashes[0], hashes[1], "from cycle {cycle}");
            assert!(game.machine.counters().frames < 2 * MOST_FRAMES as u64, "the game was never kept");
        }
        assert_eq!(game.checks(FAILED), [""; 0]);
    }
}

#[test]
fn it_passes_in_half_a_megabyte_and_at_60_hz() {
    for firmware in firmwares().chain([built_in(Refresh::Hz60)]) {
        start(Config { ram: Ram::Half, ..disks(Disk::blank()) }, firmware).has_passed_all_but(&["MOUSE", "SAVE"]);
    }
}

#[test]
fn still_frames_equal_those_of_hatari() {
    let Some(path) = emutos().filter(|_| installed(&["hatari"])) else { return };
    let folder = tempfile::tempdir().unwrap();
    let mut peer = Hatari::start(folder.path(), &path, [image(), &Disk::blank().to_stx()]);
    let stills = tour(disks(Disk::blank()), rom(&path));
    assert_eq!(peer.shows(&stills[0]), Ok(()), "at the start");
    peer.event("rightdown");
    peer.event("rightup");
    for (step, ((key, _), still)) in STEPS.iter().zip(&stills[1..]).enumerate() {
        peer.event(&format!("keypress {key}"));
        assert_eq!(peer.shows(still), Ok(()), "after step {step}");
    }
}

#[test]
fn a_plain_copy_fails_its_disk_checks_and_no_others() {
    let copy = Disk::parse(&Disk::parse(image()).unwrap().sectors()).unwrap();
    for firmware in firmwares() {
        let game = start(Config { floppies: vec![copy.clone().into()], ..Config::default() }, firmware);
        assert_eq!(game.checks(FAILED), ["FUZZY", "SECTORS", "DIRECT"]);
    }
}

#[test]
fn with_one_drive_the_disks_are_swapped_and_the_mouse_works_the_buttons() {
    for firmware in firmwares() {
        let mut game = start(Config { drives: 1, ..disks(Disk::blank()) }, firmware);
        // From ENTER to KEEP.
        game.input(Input::MouseMove { dx: 0, dy: 128 }).frames(20).click(MouseButton::Left).reach(ASKING);
        game.insert(0, SAVE_DISK).press(Key::Enter).reach(ASKING).press(Key::Enter).reach(ASKING);
        game.insert(0, Some(0)).press(Key::Enter).reach(PLAYING).has_passed_all_but(&[]);
        assert_eq!(game.machine.overlay().len(), 1, "only the save disk should have been written");
    }
}

#[test]
fn a_protected_save_disk_is_left_alone() {
    for firmware in firmwares() {
        let mut game = start(disks(Floppy { disk: Disk::blank(), write_protected: true }), firmware);
        game.insert(1, SAVE_DISK).press(Key::K).reach(PLAYING).has_passed_all_but(&["MOUSE", "SAVE"]);
        assert!(game.word(DISK_CHECKS) == 2 && game.machine.overlay().is_empty());
    }
}

#[test]
fn the_first_level_can_be_won_and_the_disk_is_checked_again_on_the_way() {
    // By both keys and both gates, facing east throughout. A step into a creature is a blow, so each is repeated.
    const ROUTE: &str = "wwwdddsssdddwwwwwwwwwwwwaaawwwwwwwaaaaaaaassssddddwwaaddssaaaawwwwddddddddsssssssddd\
        ssssssssssadssaaawwwaaawwwwwwwddddss";
    let mut game = start(disks(Disk::blank()), built_in(Refresh::Hz50));
    for (step, letter) in ROUTE.chars().enumerate() {
        let (key, from) = (Key::typing(letter).unwrap().0, game.party(POSITION));
        assert!((0..20).any(|_| game.press(key).party(POSITION) != from), "stuck at step {step}");
    }
    game.reach(PLAYING).has_passed_all_but(&["MOUSE", "SAVE"]);
    assert_eq!(game.party(DEPTH), 2);
    assert_eq!(game.word(DISK_CHECKS), 3, "at the start, after 88 sounds and on the new level");
}
