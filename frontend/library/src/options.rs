//! What to run, and how.

use std::path::PathBuf;

use undercroft_hooks::HookMode;
use undercroft_machine::EngineKind;

use crate::{MachineKind, Settings};

/// Each field is the option of `undercroft run` with that name; see `docs/running.md`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub source: Source,
    pub machine: Option<MachineKind>,
    pub settings: Settings,
    pub engine: EngineKind,
    pub hooks: HookMode,
    pub hook_files: Vec<PathBuf>,
    /// ROM images. With none, the firmware is built in, unless an Amiga's is installed.
    pub firmware: Vec<PathBuf>,
    /// No ROM is looked for: `--firmware builtin`.
    pub built_in_firmware: bool,
    pub frames: Option<u64>,
    pub until: Option<String>,
    pub input: Option<PathBuf>,
    pub record: Option<PathBuf>,
    pub render_all: bool,
    pub screenshot: Option<PathBuf>,
    pub wav: Option<PathBuf>,
    pub load_state: Option<PathBuf>,
    pub save_state: Option<PathBuf>,
    pub saves: Option<PathBuf>,
    pub restore: Option<PathBuf>,
    pub report: Option<PathBuf>,
    /// Where the caller will write a trace. A session only checks it, as it does its own outputs.
    pub trace: Option<PathBuf>,
    /// A guest that only polls its keyboard also gives [`Event::WantsConsole`](crate::Event::WantsConsole).
    pub polls_want_console: bool,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// An image, archive, folder or executable, then spare disks.
    Media(Vec<PathBuf>),
    /// A machine's built-in rehearsal.
    Demo(MachineKind),
}

impl Default for Source {
    fn default() -> Self {
        Self::Media(Vec::new())
    }
}
