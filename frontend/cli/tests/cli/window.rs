use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{fs, str};

use crate::{Bench, Outcome, eventually, hashes};

/// Ends its process, also when a test fails.
struct Running(Option<Child>);

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            Command::new("kill").arg(child.id().to_string()).status().ok();
            child.wait().ok();
        }
    }
}

/// The binary's window on an X server of its own.
struct Desktop<'a> {
    bench: &'a Bench,
    player: Running,
    _server: Running,
    display: String,
    window: String,
}

impl<'a> Desktop<'a> {
    fn open(bench: &'a Bench, line: &str) -> Option<Self> {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]);
        let tools = Command::new("xdotool").arg("version").output();
        let Ok(mut server) = tools.and_then(|_| server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()) else {
            eprintln!("skipped: Xvfb and xdotool are needed");
            return None;
        };
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (_server, display) = (Running(Some(server)), format!(":{number}"));
        let outputs = if line.is_empty() { "" } else { "--saves saves --record live.txt --report live.json" };
        let mut player = bench.command(&format!("{line} {outputs}"));
        player.env("XDG_CONFIG_HOME", bench.path("config")).env("XDG_DATA_HOME", bench.path("data"));
        player.env("HOME", bench.path("home")).env("WINIT_X11_SCALE_FACTOR", "1");
        let player = Running(Some(player.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").spawn().unwrap()));
        let mut desktop = Self { bench, player, _server, display, window: String::new() };
        desktop.window = eventually(|| Some(desktop.xdotool("search --name Undercroft")).filter(|id| !id.is_empty()));
        desktop.xdotool(&format!("windowfocus --sync {}", desktop.window));
        Some(desktop)
    }

    fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output().unwrap();
        str::from_utf8(&output.stdout).unwrap().trim().to_owned()
    }

    fn host_key(&self, letter: char, message: &str) {
        self.xdotool(&format!("keydown F12 key {letter} keyup F12"));
        self.titled(message);
    }

    /// Gives what follows that text in the title.
    fn titled(&self, text: &str) -> String {
        eventually(|| Some(self.xdotool(&format!("getwindowname {}", self.window)).split_once(text)?.1.to_owned()))
    }

    fn point(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove --window {} {x} {y}", self.window));
    }

    /// Clicks until the title has that text, since what is to be clicked may not have been laid out yet.
    fn click_for(&self, x: u32, y: u32, text: &str) {
        eventually(|| {
            self.point(x, y);
            self.xdotool("click 1 sleep 0.2");
            self.xdotool(&format!("getwindowname {}", self.window)).contains(text).then_some(())
        });
    }

    fn recorded(&self, text: &str, times: usize) {
        eventually(|| (self.bench.text("live.txt").matches(text).count() >= times).then_some(()));
    }

    fn own_file(&self, name: &str) -> PathBuf {
        fs::read_dir(self.bench.path("saves")).unwrap().next().unwrap().unwrap().path().join(name)
    }

    fn quit(mut self) {
        self.xdotool("keydown F12 key q");
        eventually(|| self.player.0.as_mut().unwrap().try_wait().unwrap());
        Outcome::from(self.player.0.take().unwrap().wait_with_output().unwrap()).ok();
    }
}

#[test]
fn the_demo_answers_real_keys_and_its_recording_replays_headless() {
    let bench = Bench::new();
    bench.write("start.txt", "wait 20 frames\npress enter enter\nwait 1 s\npress space\nwait 3 s\nstop\n");
    bench.run("demo pc --input start.txt --save-state dungeon.state").ok();
    let Some(desktop) = Desktop::open(&bench, "demo pc --load-state dungeon.state") else { return };
    desktop.host_key('s', "saved");
    desktop.xdotool("key KP_Up");
    desktop.recorded("release kp8", 1);
    desktop.host_key('l', "loaded");
    desktop.xdotool("key KP_Home");
    desktop.recorded("release kp7", 1);
    // Each tap takes a frame or more, which gives the turn time to show.
    desktop.xdotool(&format!("key{}", " z".repeat(20)));
    desktop.recorded("release z", 20);
    desktop.host_key('c', "screenshot-1.png");
    assert!(desktop.own_file("screenshot-1.png").exists());
    desktop.quit();

    let live = bench.json("live.json");
    for engine in ["jit", "interp"] {
        assert_eq!(hashes(&bench.report(&format!("demo pc --input live.txt --engine {engine}"))), hashes(&live));
    }
    bench.write("unturned.txt", bench.text("live.txt").replace("kp7", "z"));
    assert_ne!(bench.report("demo pc --input unturned.txt")["frame_hash"], live["frame_hash"]);
}

/// Plays, saves, rewinds, opens the debugger and clicks a pixel.
fn tour(machine: &str, loading_frames: u32) {
    let (bench, demo) = (Bench::new(), format!("demo {machine} --firmware builtin"));
    let opening = "wait 20 frames\npress enter enter\nwait 1 s\npress space";
    bench.write("start.txt", format!("{opening}\nwait {loading_frames} frames\npress i\n"));
    bench.write("config/undercroft/settings.toml", "fast-forward = 32");
    let Some(desktop) = Desktop::open(&bench, &format!("{demo} --input start.txt")) else { return };
    desktop.xdotool("keydown F12 keydown x");
    desktop.recorded("release i", 1);
    desktop.xdotool("keyup x keyup F12");
    desktop.titled("hold F12");
    desktop.point(480, 300);
    desktop.xdotool("key Left j j j j click 1");
    desktop.recorded("release mouse_left", 1);
    desktop.xdotool(&format!("key{}", " j".repeat(10)));
    desktop.recorded("release j", 14);
    desktop.host_key('2', "slot 2");
    desktop.host_key('s', "saved slot 2");
    assert!(desktop.own_file("slot-2.png").exists());
    let state = desktop.own_file("slot-2.state");
    let debug = format!("debug --demo {machine} --firmware builtin --labels none.toml");
    // The party starts facing east, and has turned north.
    bench.write("turned.txt", "run 20\nassert party.facing == 0\n");
    let saved = bench.report(&format!("{debug} --load-state `{}` --script turned.txt", state.display()));
    let saved = saved["frames"].as_u64().unwrap() - 20;

    desktop.xdotool("keydown F12 key p keydown r");
    eventually(|| (desktop.titled("rewinding to frame ").parse::<u64>().unwrap() < saved).then_some(()));
    desktop.xdotool("keyup r key g keyup F12");
    let stopped: u64 = desktop.titled("debugger: frame ").parse().unwrap();
    assert!(stopped < saved);

    desktop.click_for(680, 260, "pixel");
    let answer = desktop.titled("pixel ");
    let (pixel, author) = answer.split_once(" written by ").unwrap();
    desktop.quit();

    // The recording ends where the window stood, and the command line gives the same answer there.
    let live = bench.json("live.json");
    assert_eq!(live["frames"], stopped);
    bench.write("ask.txt", format!("continue\nwho-wrote pixel {pixel}\n"));
    let said = bench.run(&format!("{debug} --input live.txt --script ask.txt --report again.json")).ok();
    assert!(said.contains(author), "{answer}: {said}");
    assert_eq!(hashes(&bench.json("again.json")), hashes(&live));
}

#[test]
fn the_pc_demo_is_played_rewound_and_questioned() {
    tour("pc", 200);
}

#[test]
fn the_st_demo_is_played_rewound_and_questioned() {
    tour("st", 1100);
}

#[test]
fn the_amiga_demo_is_played_rewound_and_questioned() {
    tour("amiga", 250);
}

#[test]
fn the_saturn_demo_is_played_rewound_and_questioned() {
    tour("saturn", 300);
}

#[test]
fn the_start_screen_starts_a_demo_and_a_broken_settings_file_stops_nothing() {
    let bench = Bench::new();
    bench.write("config/undercroft/settings.toml", "volume = loud");
    let Some(desktop) = Desktop::open(&bench, "") else { return };
    desktop.click_for(130, 240, "Undercroft - ");
    desktop.host_key('s', "saved slot 1");
    desktop.quit();
    assert!(bench.path("data/undercroft/saves").is_dir());
    assert_eq!(bench.text("config/undercroft/settings.toml"), "volume = loud");
}

#[test]
fn the_debugger_opens_after_its_script_and_takes_typed_commands() {
    let bench = Bench::new();
    bench.write("first.txt", "run 5\n");
    let Some(desktop) = Desktop::open(&bench, "debug --demo pc --gui --script first.txt") else { return };
    desktop.titled("debugger: frame 5");
    desktop.xdotool("key F6");
    desktop.titled("debugger: frame 6");
    desktop.xdotool("key r u n space 3 Return");
    desktop.titled("debugger: frame 9");
    desktop.quit();
}

#[test]
fn completions_name_the_commands_and_their_options() {
    let script = Bench::new().tool("completions bash").ok();
    assert!(script.contains("identify") && script.contains("--gui"));
}

#[test]
fn the_pointer_maps_onto_the_picture_and_losing_focus_lets_keys_go() {
    let bench = Bench::new();
    bench.run("run game/MOUSE.COM --frames 9 --save-state ready.state").ok();
    let Some(desktop) = Desktop::open(&bench, "run game/MOUSE.COM --load-state ready.state") else { return };
    desktop.xdotool("keydown w");
    desktop.recorded("hold w", 1);
    // The picture is 960x720.
    desktop.xdotool(&format!("mousemove --window {} 301 182 mousedown 1", desktop.window));
    desktop.recorded("hold mouse_left", 1);
    desktop.xdotool(&format!("key{}", " z".repeat(8)));
    desktop.recorded("release z", 8);
    desktop.xdotool("windowfocus 0");
    desktop.recorded("release w", 1);
    desktop.recorded("release mouse_left", 1);
    desktop.xdotool(&format!("keyup w mouseup 1 windowfocus --sync {}", desktop.window));
    desktop.host_key('m', "frees the mouse");
    desktop.xdotool("mousemove_relative 7 0");
    desktop.recorded("move by", 1);
    desktop.host_key('p', "paused");
    desktop.quit();
    bench.run("run game/MOUSE.COM --input live.txt --until `ip == 0x116 and bx == 1 and cx == 200 and dx == 50`").ok();
}

#[test]
fn with_no_display_the_advice_is_headless() {
    let mut command = Bench::new().command("demo pc --saves saves");
    command.current_dir(".").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    Outcome::from(command.output().unwrap()).says(2, "use --headless");
}
