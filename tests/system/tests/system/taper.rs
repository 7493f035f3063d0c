//! What only the Amiga's rehearsal has: a disk for the built-in boot and a protected one for AROS, and FS-UAE as its
//! peer.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use undercroft::{MachineKind, Options, Session, Source};
use undercroft_formats::amiga_disk::Disk;
use undercroft_formats::amiga_dos::{self, Layout, Volume};
use undercroft_formats::{Node, Tree};
use undercroft_machine::{EngineKind, Frame, Input, Key, MouseButton, Overlay};

use crate::dungeon::{ASKING, FACING, FAILED, Game, MOST_FRAMES, PASSED, PLAYING, Program, STAGE};
use crate::fs_uae::{self, FsUae};
use crate::installed;

#[rustfmt::skip]
const CHECKS: [&str; 15] = [
    "VERTB", "COPPER", "BLITTER", "SPRITES", "AUDIO", "KEYS", "MOUSE", "SAVE",
    "MODULE", "PATCH", "VIEW", "FORMAT", "INDEX", "TRACK", "WEAK",
];
/// The first so many are on both disks.
const BARE_CHECKS: usize = 8;

/// Where Debian's package keeps AROS.
const AROS: &str = "/usr/share/fs-uae/fs-uae.dat";
const SAVE_DISK: Option<usize> = Some(1);

fn boot(options: Options, lamps: &'static [&'static str]) -> Game {
    let machine = Session::start(options).unwrap().blueprint().build(&Overlay::default()).unwrap();
    Game { machine, program: Program { magic: b"TAPR", lamps, settling_frames: 150 } }
}

fn demo(settings: &[(&str, &str)]) -> Game {
    let mut options = Options { source: Source::Demo(MachineKind::Amiga), ..Options::default() };
    settings.iter().for_each(|(key, value)| options.settings.set(key, value));
    boot(options, &CHECKS[..BARE_CHECKS])
}

fn protected_disk() -> Disk {
    Disk::parse(undercroft_guests::AMIGA_OS_DISK.1).unwrap()
}

/// A scratch folder for disk images, where AROS is installed.
struct Desk(TempDir);

impl Desk {
    fn new() -> Option<Self> {
        let has_aros = Path::new(AROS).exists();
        if !has_aros {
            eprintln!("skipped: fs-uae is not installed");
        }
        has_aros.then(|| Self(tempfile::tempdir().unwrap()))
    }

    fn image(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }

    /// With a blank disk in drive 1.
    fn boot(&self, image: &[u8], engine: EngineKind) -> Game {
        let source = Source::Media(vec![self.image("taper.disk", image)]);
        let mut game = boot(Options { source, engine, firmware: vec![AROS.into()], ..Options::default() }, &CHECKS);
        game.insert(1, SAVE_DISK);
        game
    }
}

/// Each step's key, and the stage in which it ends. The game is kept facing west, and loaded. No creature wakes.
type Steps = [(Key, u16)];
const BARE_STEPS: &Steps =
    &[(Key::Q, PLAYING), (Key::Q, PLAYING), (Key::K, PLAYING), (Key::Q, PLAYING), (Key::L, PLAYING)];
/// The save disk is formatted first, and the second game is kept beside a backup.
const AROS_STEPS: &Steps = &[
    (Key::Q, PLAYING),
    (Key::K, ASKING),
    (Key::F, PLAYING),
    (Key::Q, PLAYING),
    (Key::K, PLAYING),
    (Key::Q, PLAYING),
    (Key::L, PLAYING),
];

/// Plays the steps. Gives the still frame before them and after each.
fn tour(game: &mut Game, steps: &Steps) -> Vec<Frame> {
    let mut stills = vec![game.reach(PLAYING).picture()];
    stills.extend(steps.iter().map(|&(key, stage)| game.press(key).reach(stage).picture()));
    game.has_passed_all_but(&["MOUSE"]);
    assert_eq!(game.party(FACING), 6, "the party should face west, as when last kept");
    assert!(stills.windows(2).all(|pair| pair[0] != pair[1]), "a step changed nothing");
    stills
}

fn click_to_turn_left(game: &mut Game) {
    let facing = game.party(FACING);
    game.input(Input::MouseMove { dx: -10, dy: 90 }).frames(20).click(MouseButton::Left).has_passed_all_but(&[]);
    assert_eq!(game.party(FACING), facing - 2);
}

fn tour_in_fs_uae(desk: &Desk, disks: &[&Path], steps: &Steps, stills: &[Frame]) {
    if !installed(&fs_uae::TOOLS) {
        return;
    }
    let peer = FsUae::start(desk.0.path(), disks);
    assert_eq!(peer.shows(&stills[0]), Ok(()), "at the start");
    for (step, ((key, _), still)) in steps.iter().zip(&stills[1..]).enumerate() {
        peer.press(&key.to_string());
        assert_eq!(peer.shows(still), Ok(()), "after step {step}");
    }
}

#[test]
fn the_demo_passes_every_check_with_the_stills_of_fs_uae() {
    let mut game = demo(&[]);
    let stills = tour(&mut game, BARE_STEPS);
    click_to_turn_left(&mut game);
    let Some(desk) = Desk::new() else { return };
    tour_in_fs_uae(&desk, &[&desk.image("taper.adf", undercroft_guests::AMIGA.files[0].1)], BARE_STEPS, &stills);
}

#[test]
fn the_demo_passes_in_half_a_megabyte_at_60_hz_and_with_exact_timing() {
    let mut game = demo(&[("slow", "0"), ("video", "ntsc"), ("timing", "exact")]);
    game.reach(PLAYING).press(Key::K).reach(PLAYING).has_passed_all_but(&["MOUSE"]);
}

/// FS-UAE cannot read an IPF, and is given the same disk as flux.
#[test]
fn on_aros_the_ipf_passes_every_check_with_the_stills_of_fs_uae() {
    let Some(desk) = Desk::new() else { return };
    let mut game = desk.boot(undercroft_guests::AMIGA_OS_DISK.1, EngineKind::Jit);
    let stills = tour(&mut game, AROS_STEPS);
    click_to_turn_left(&mut game);
    assert_eq!(game.machine.overlay().len(), 1, "only the save disk should have been written");
    let disks =
        [desk.image("taper.scp", &protected_disk().to_scp()), desk.image("blank.adf", &Disk::blank().sectors())];
    tour_in_fs_uae(&desk, &[&disks[0], &disks[1]], AROS_STEPS, &stills);
}

#[test]
fn aros_boots_to_a_shell_and_a_plain_copy_started_there_fails_its_disk_checks_alone() {
    const BOOTING_FRAMES: usize = 1500;
    let Some(desk) = Desk::new() else { return };
    let files = Volume::read(&protected_disk().sectors()).unwrap().files().walk().into_iter();
    let files = files.filter_map(|(path, node)| match node {
        Node::File(file) if !path.ends_with("Startup-sequence") => Some((path, file.contents().unwrap())),
        _ => None,
    });
    let layout = Layout { name: "Taper".into(), bootable: true, ..Layout::default() };
    let mut game = desk.boot(&amiga_dos::format(&Tree::from_files(files), &layout).unwrap(), EngineKind::Jit);
    game.frames(BOOTING_FRAMES);
    for key in [Key::L, Key::O, Key::A, Key::D, Key::E, Key::R, Key::Enter] {
        game.press(key);
    }
    assert_eq!(game.reach(PLAYING).checks(FAILED), ["TRACK", "WEAK"]);
}

/// The stretches are picked at random, so that some fall in AROS's boot and some in the formatting.
#[test]
fn an_scp_passes_on_aros_and_a_restored_state_goes_on_alike_on_the_interpreter() {
    const STRETCH_FRAMES: usize = 10;
    let Some(desk) = Desk::new() else { return };
    let mut rng = fastrand::Rng::with_seed(6);
    let image = protected_disk().to_scp();
    let [mut game, mut other] = [EngineKind::Jit, EngineKind::Interp].map(|engine| desk.boot(&image, engine));
    while !game.checks(PASSED).contains(&"SAVE") {
        let cycle = game.frames(rng.usize(1..600)).machine.counters().cycles + rng.u64(..100_000);
        game.machine.run(cycle, None);
        other.machine.restore(&game.machine.save()).unwrap();
        let key = if game.word(STAGE) == ASKING { Key::F } else { Key::K };
        let hashes =
            [&mut game, &mut other].map(|game| game.press(key).frames(STRETCH_FRAMES).machine.save().state_hash());
        assert_eq!(hashes[0], hashes[1], "from cycle {cycle}");
        assert!(game.machine.counters().frames < 2 * MOST_FRAMES as u64, "the game was never kept");
    }
    game.has_passed_all_but(&["MOUSE"]);
}
