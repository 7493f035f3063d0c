//! The whole window but for the desktop, driven by clicks on its captions.

use std::fs;
use std::sync::atomic::AtomicBool;

use egui::{Event, PointerButton, Pos2, RawInput, Shape, vec2};
use strum::VariantArray;
use tempfile::TempDir;
use undercroft::{MachineKind, Options};
use undercroft_debugger::Debugger;

use super::*;
use crate::screens::theme;

struct Rig {
    app: App,
    context: egui::Context,
    /// Each text that is shown, with its middle. What is on top comes last.
    texts: Vec<(String, Pos2)>,
    folder: TempDir,
}

impl Rig {
    fn new() -> Self {
        static QUIT: AtomicBool = AtomicBool::new(false);
        let folder = TempDir::new().unwrap();
        let (saves, settings) = (Some(folder.path().join("saves")), folder.path().join("settings.toml"));
        fs::write(&settings, "folders = []").unwrap();
        let options = Options { saves, render_all: true, built_in_firmware: true, ..Options::default() };
        let surroundings = Surroundings {
            open: Box::new(move |source| Session::start(Options { source, ..options.clone() }).map(Debugger::new)),
            settings_file: Some(settings),
            recent_file: Some(folder.path().join("recent.toml")),
            quit: &QUIT,
            tell: |_| {},
        };
        let mut rig = Self { app: App::new(surroundings, None), context: theme::context(), texts: Vec::new(), folder };
        rig.settle();
        rig
    }

    fn pass(&mut self, input: RawInput) {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1360.0, 840.0)));
        let output = self.context.run_ui(RawInput { screen_rect, ..input }, |ui| self.app.ui(ui));
        let text = |shape: &Shape| match shape {
            Shape::Text(text) => Some((text.galley.text().to_owned(), text.visual_bounding_rect().center())),
            _ => None,
        };
        self.texts = output.shapes.iter().filter_map(|clipped| text(&clipped.shape)).collect();
    }

    /// A dialog takes a pass to find its size, and another to settle in the middle.
    fn settle(&mut self) {
        (0..3).for_each(|_| self.pass(RawInput::default()));
    }

    fn find(&self, part: &str) -> Option<Pos2> {
        let named = |is_it: &dyn Fn(&str) -> bool| self.texts.iter().rfind(|(text, _)| is_it(text)).map(|it| it.1);
        named(&|text| text == part).or_else(|| named(&|text| text.contains(part)))
    }

    #[track_caller]
    fn sees(&self, part: &str) -> Pos2 {
        let Some(place) = self.find(part) else { panic!("no `{part}` in {:?}", self.texts) };
        place
    }

    #[track_caller]
    fn click(&mut self, caption: &str) {
        self.click_at(self.sees(caption));
    }

    fn click_at(&mut self, pos: Pos2) {
        let button = |pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        self.pass(RawInput {
            events: vec![Event::PointerMoved(pos), button(true), button(false)],
            ..Default::default()
        });
        self.settle();
    }

    fn drop_file(&mut self, name: &str, content: &[u8]) {
        let path = self.folder.path().join(name);
        fs::write(&path, content).unwrap();
        let dropped_files = vec![egui::DroppedFile { path: Some(path), ..Default::default() }];
        self.pass(RawInput { dropped_files, ..RawInput::default() });
        self.settle();
    }

    fn tick_until(&mut self, is_done: impl Fn(&App) -> bool) {
        while !is_done(&self.app) {
            std::thread::sleep(self.app.tick().saturating_duration_since(Instant::now()).min(IDLE_TICK / 20));
        }
        self.settle();
    }

    fn run(&mut self, line: &str) {
        self.app.obey(Command::Line(line.into()));
        self.tick_until(|app| app.game().unwrap().is_paused);
    }

    fn state_hash(&self) -> String {
        self.app.game().unwrap().session().machine().save().state_hash()
    }
}

#[test]
fn every_panel_shows_on_every_machine_and_changes_nothing() {
    let mut rig = Rig::new();
    for &machine in MachineKind::VARIANTS {
        rig.app.obey(Command::Leave(Some(Source::Demo(machine))));
        rig.settle();
        rig.click("Debugger");
        rig.run("run 40");
        rig.sees("frame 40");
        let before = rig.state_hash();
        let has_layers = machine == MachineKind::Saturn;
        let panels = [
            ("Memory", "00000000"),
            ("Structures", "Show an expression"),
            ("Chips", "Chips"),
            ("Sound", " Hz"),
            ("Palette", " colours"),
            ("Video memory", " wide"),
            ("Display list", "Display list"),
            ("Layers", if has_layers { "0" } else { "Bit 0" }),
        ];
        for (tab, text) in panels {
            rig.click(tab);
            rig.sees(text);
        }
        assert_eq!(rig.state_hash(), before);

        // The timeline starts right of its caption.
        rig.click_at(rig.sees("frame 40") + vec2(600.0, 0.0));
        assert!((15..25).contains(&rig.app.game().unwrap().frame()));
        rig.run("goto end");
        assert_eq!(rig.state_hash(), before);
    }
}

#[test]
fn a_breakpoint_brings_a_player_back_to_the_debugger() {
    let mut rig = Rig::new();
    rig.drop_file("LOOP.COM", &[0x40, 0xEB, 0xFD]);
    rig.click("Debugger");
    rig.run("run 10");
    let row = rig.texts.iter().find(|(text, _)| text.contains("inc ax") && text.starts_with("   ")).unwrap().1;
    rig.click_at(egui::pos2(18.0, row.y));
    rig.sees("Breakpoints (1)");
    rig.click("🎮 Play");
    rig.tick_until(|app| app.wishes().is_debugging);
    assert_eq!(rig.app.game().unwrap().debugger().evaluate("ip").unwrap(), 0x100);
}

#[test]
fn errors_show_in_the_window_and_only_what_opened_is_recent() {
    let mut rig = Rig::new();
    rig.drop_file("broken.zip", b"PK\x03\x04 and no more");
    rig.sees("That cannot be opened");
    rig.sees("broken.zip");
    rig.click("Close");

    rig.drop_file("EXIT.COM", &[0xCD, 0x20]);
    rig.tick_until(|app| app.game().is_none());
    assert!(rig.find("EXIT.COM").is_some() && rig.find("broken.zip").is_none() && !rig.app.wishes().is_closing);

    rig.click("Atari ST");
    rig.app.obey(Command::LoadState(Some(4)));
    rig.settle();
    rig.sees("slot 5 is empty");
}

#[test]
fn the_window_stays_open_until_the_saves_can_be_stored() {
    let mut rig = Rig::new();
    // Creates the file `S`, and spins.
    rig.drop_file("SAVE.COM", b"\xB4\x3C\x31\xC9\xBA\x0B\x01\xCD\x21\xEB\xFES\0");
    let place = fs::read_dir(rig.folder.path().join("saves")).unwrap().next().unwrap().unwrap().path();
    let overlay = place.join("current.overlay");
    fs::create_dir(&overlay).unwrap();
    rig.tick_until(|app| app.game().unwrap().session().machine().overlay_revision() > 0);
    rig.app.obey(Command::Quit);
    rig.settle();
    rig.sees("Your saves are not stored");
    assert!(!rig.app.wishes().is_closing);

    fs::remove_dir(&overlay).unwrap();
    rig.app.obey(Command::Quit);
    assert!(rig.app.wishes().is_closing && overlay.is_file());
}

#[test]
fn a_slot_has_its_thumbnail_and_a_remapped_key_reaches_the_guest() {
    let mut rig = Rig::new();
    rig.click("Atari ST");
    rig.click("⚙");
    rig.click("are the keypad");
    rig.click("🗙");
    assert!(Settings::read(&rig.folder.path().join("settings.toml")).unwrap().keypad);
    rig.app.key(Key::W, Some("w"), true, false);
    rig.tick_until(|app| app.game().unwrap().frame() > 1);
    let releases = rig.app.game().unwrap().session().releases();
    assert_eq!(releases, [undercroft::Input::Key { key: Key::Kp8, down: false }]);

    rig.click("States");
    let (saved, picture) = (rig.state_hash(), rig.app.game().unwrap().shown.clone());
    rig.click("Save");
    let frame = rig.app.game().unwrap().frame();
    rig.tick_until(|app| app.game().unwrap().frame() > frame);
    assert_eq!(rig.app.game().unwrap().slot(8).unwrap().thumbnail, picture);
    rig.click("States");
    rig.click("Load");
    assert_eq!(rig.state_hash(), saved);
}
