//! The command line. `docs/running.md` explains it.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use strum::VariantNames;
use undercroft::{EngineKind, HookMode, MachineKind, Options, Settings, Source};

const EXAMPLES: &str = "\
Examples:
  undercroft demo pc
  undercroft run games/captive.zip
  undercroft run GAME.EXE --headless --frames 700 --screenshot title.png
  undercroft run tools --headless --exec 'SORT' < names.txt

In the window, hold F12 to see its keys.

Exit status: 0 done; 1 a condition never held; 2 bad usage or input; 3 the guest cannot go on.";

const FIRST_EXAMPLES: &str = "\
Examples:
  undercroft                              the start screen
  undercroft demo amiga                   play one of our own dungeons
  undercroft run game.stx utility.stx     play your own disks; hold F12 for the window's keys
  undercroft debug --demo pc --gui        stop it, and click a pixel for who wrote it
  undercroft run GAME.EXE --headless --frames 700 --screenshot title.png
  undercroft compare ours.png theirs.png

`undercroft COMMAND --help` has each command's options and examples.";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  undercroft completions bash > ~/.local/share/bash-completion/completions/undercroft
  undercroft completions fish > ~/.config/fish/completions/undercroft.fish";

/// Plays, debugs and compares DOS, Atari ST, Amiga and Saturn programs, repeatably.
#[derive(Parser)]
#[command(name = "undercroft", version, after_help = FIRST_EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the start screen, as with no command
    Start,
    /// Run an image, archive, folder or executable
    #[command(after_help = EXAMPLES)]
    Run {
        /// What to run; further images are spare disks
        #[arg(required = true)]
        media: Vec<PathBuf>,
        #[command(flatten)]
        run: Run,
    },
    /// Run a machine's built-in rehearsal
    #[command(after_help = EXAMPLES)]
    Demo {
        #[arg(value_name = "MACHINE", value_parser = one_of::<MachineKind>())]
        which: MachineKind,
        #[command(flatten)]
        run: Run,
    },
    /// Copy the files on an image or in an archive to a folder
    #[command(after_help = "Example:\n  undercroft extract game.stx -o files --decode")]
    Extract(crate::extract::Extract),
    /// List saves, or export and import them in the forms that other emulators use
    Saves(crate::saves::Saves),
    /// Record what a run does, or show such a trace
    Trace(Box<crate::trace::Trace>),
    /// Run, and write the picture, memory, registers and game state of one instant
    Capture(crate::capture::Capture),
    /// Find where two traces, pictures, dumps or capture folders differ, or where a run is most like one
    Compare(crate::compare::Compare),
    /// Stop, rewind and question a run
    Debug(crate::debug::Debug),
    /// Watch a run for routines that hooks can stand in for, and write where they are
    Bind(crate::bind::Bind),
    /// Say what something is, which title and edition, and what is missing
    #[command(after_help = "Examples:\n  undercroft identify captive.zip\n  undercroft identify --json disks/*")]
    Identify {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        /// Print a JSON list, with an object for each path
        #[arg(long)]
        json: bool,
    },
    /// Print a shell's completions for this command
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[group(skip)]
pub struct Run {
    /// No window or audio device; unthrottled; the guest's console is stdout and stdin
    #[arg(long)]
    pub headless: bool,
    /// Otherwise detected from the content
    #[arg(long, value_parser = one_of::<MachineKind>())]
    machine: Option<MachineKind>,
    /// The guest command to start, with the folder or the executable's folder as C:
    #[arg(long, value_name = "LINE")]
    exec: Option<String>,
    /// Stop after this many frames of this run
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Stop when this holds, such as 'console contains "OK"' or 'pc == 0824:6633'
    #[arg(long, value_name = "EXPR")]
    until: Option<String>,
    /// Play timed input from a text file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write the run's input as such a file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Both give the same result
    #[arg(long, default_value_t, value_parser = PossibleValuesParser::new(["jit", "interp"]).try_map(|name| name.parse::<EngineKind>()))]
    engine: EngineKind,
    /// Host code for guest routines; only `fast` changes the result
    #[arg(long, default_value_t, value_parser = one_of::<HookMode>())]
    hooks: HookMode,
    /// Where routines are, for `fast` and `verify`: what `bind` wrote, or your own hooks; may be repeated
    #[arg(long, value_name = "FILE")]
    hook_file: Vec<PathBuf>,
    /// A ROM in place of the default; `builtin` turns the search for an Amiga's off
    #[arg(long, value_name = "FILE|builtin")]
    firmware: Vec<PathBuf>,
    /// PC: load-segment. ST: model, ram, video, monitor, drives. Both: blank-disks, drive-b
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Draw every frame and mix all sound, even headless
    #[arg(long, value_name = "WHAT", value_parser = ["all"])]
    render: Option<String>,
    /// The PC's processor [default: 286]
    #[arg(long, value_parser = ["286", "8086"])]
    cpu: Option<String>,
    /// Its speed [default: 12]
    #[arg(long, value_name = "N")]
    cpu_mhz: Option<String>,
    /// Write the last frame at native size, as .png or .ppm
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Write the whole run's sound
    #[arg(long, value_name = "FILE")]
    wav: Option<PathBuf>,
    /// Start from a save state
    #[arg(long, value_name = "FILE")]
    load_state: Option<PathBuf>,
    /// Write a save state at the stop
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
    /// Where the guest's writes are kept [default: your data folder; headless, nowhere]
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// Start from an overlay that was kept when a state replaced it
    #[arg(long, value_name = "FILE")]
    restore: Option<PathBuf>,
    /// Write the run's counters, hashes and unsupported requests as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Has no effect: the CPU draws the window
    #[arg(long, hide = true, value_parser = ["auto", "gpu", "software"])]
    renderer: Option<String>,
}

impl Run {
    pub fn options(&self, source: Source) -> Options {
        let mut settings = Settings::default();
        self.set.iter().for_each(|(key, value)| settings.set(key, value));
        for (key, value) in [(Settings::EXEC, &self.exec), ("cpu", &self.cpu), ("cpu-mhz", &self.cpu_mhz)] {
            value.iter().for_each(|value| settings.set(key, value));
        }
        Options {
            source,
            machine: self.machine,
            settings,
            engine: self.engine,
            hooks: self.hooks,
            hook_files: self.hook_file.clone(),
            firmware: self.firmware.iter().filter(|path| path.as_os_str() != "builtin").cloned().collect(),
            built_in_firmware: self.firmware.iter().any(|path| path.as_os_str() == "builtin"),
            frames: self.frames,
            until: self.until.clone(),
            input: self.input.clone(),
            record: self.record.clone(),
            render_all: self.render.is_some(),
            screenshot: self.screenshot.clone(),
            wav: self.wav.clone(),
            load_state: self.load_state.clone(),
            save_state: self.save_state.clone(),
            saves: self.saves.clone(),
            restore: self.restore.clone(),
            report: self.report.clone(),
            ..Options::default()
        }
    }
}

pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}
