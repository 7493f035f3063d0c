//! Writes an input file that repeats a run exactly. Each line goes to the file at once, so a crash loses none.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use undercroft_machine::Input;

use super::keys::BUTTON_PREFIX;
use super::{MAGIC, Moment, VERSION};
use crate::Settings;
use crate::blueprint::drive_letter;
use crate::error::{About, Result};
use crate::files;
use crate::stored::{Identity, State};
use crate::words::quoted;

pub(crate) struct Recorder {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Recorder {
    pub fn create(path: &Path, identity: &Identity, settings: &Settings, start: Option<&State>) -> Result<Self> {
        let mut recorder = Self { path: path.to_owned(), file: files::create(path)?, length: 0 };
        let mut lines = vec![format!("{MAGIC} {VERSION}"), format!("machine {}", identity.machine)];
        for (word, files) in [("media", &identity.media), ("rom", &identity.roms)] {
            lines.extend(files.iter().map(|file| format!("{word} {} {}", file.sha256, quoted(&file.name))));
        }
        lines.push(format!("firmware {}", identity.firmware));
        lines.extend(settings.iter().map(|(key, value)| format!("set {} {}", quoted(key), quoted(value))));
        if let Some(state) = start {
            lines.push(format!("start {}", recorder.keep(state)?));
        }
        recorder.write(lines.join("\n") + "\n")?;
        Ok(recorder)
    }

    pub fn input(&mut self, moment: Moment, input: &Input) -> Result<()> {
        let verb = |down: &bool| if *down { "hold" } else { "release" };
        let command = match input {
            Input::Key { key, down } => format!("{} {key}", verb(down)),
            Input::MouseButton { button, down } => format!("{} {BUTTON_PREFIX}_{button}", verb(down)),
            Input::MouseMove { dx, dy } => format!("move by {dx},{dy}"),
            Input::MouseTo { x, y } => format!("move to {x},{y}"),
            Input::Disk { drive, disk: Some(disk) } => format!("insert disk {} in {}", disk + 1, drive_letter(*drive)),
            Input::Disk { drive, disk: None } => format!("eject {}", drive_letter(*drive)),
            Input::Console(text) => format!("console {}", quoted(text)),
            Input::ConsoleEnd => "console end".to_owned(),
            Input::Poke { space, address, bytes } => {
                format!(
                    "poke {space} {address:#X}{}",
                    bytes.iter().map(|byte| format!(" {byte:#04X}")).collect::<String>()
                )
            }
            Input::SetRegister { cpu, register, value } => format!("register {cpu} {register} {value:#X}"),
        };
        self.command(moment, &command)
    }

    pub fn load(&mut self, moment: Moment, state: &State) -> Result<()> {
        let name = self.keep(state)?;
        self.command(moment, &format!("load {name}"))
    }

    pub fn stop(&mut self, moment: Moment) -> Result<()> {
        self.command(moment, "stop")
    }

    /// In bytes.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Takes back what was written since it had that length.
    pub fn truncate(&mut self, length: u64) -> Result<()> {
        if length < self.length {
            self.file.set_len(length).and_then(|()| self.file.seek(SeekFrom::Start(length))).about_file(&self.path)?;
            self.length = length;
        }
        Ok(())
    }

    /// Copies a state beside the recording, and gives its quoted name.
    fn keep(&self, state: &State) -> Result<String> {
        const NAME_DIGITS: usize = 8;
        let bytes = state.encode();
        let path = self.path.with_added_extension(format!("{}.state", &files::hash(&bytes)[..NAME_DIGITS]));
        files::replace(&path, &bytes)?;
        Ok(quoted(&files::name(&path)))
    }

    fn command(&mut self, moment: Moment, command: &str) -> Result<()> {
        self.write(format!("at {moment} {command}"))
    }

    fn write(&mut self, line: String) -> Result<()> {
        self.length += line.len() as u64 + 1;
        self.file.write_all((line + "\n").as_bytes()).about_file(&self.path)
    }
}
