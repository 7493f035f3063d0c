//! What the host keys and the buttons do.

use std::path::PathBuf;

use undercroft::{End, Key, MachineKind, Result, Source, Verdict, refuse};
use undercroft_machine::Image;

use super::{App, Screen};
use crate::game::{Pace, SLOTS};
use crate::screens::browser::{Browser, Purpose};
use crate::screens::dialog::Dialog;

/// How far back a run that has stopped is taken, to try again.
const RETRY_FRAMES: u64 = 600;

#[derive(Clone, Debug)]
pub enum Command {
    Quit,
    FullScreen,
    Keypad,
    Show(Panel),
    CloseDialog,
    AddFolder(PathBuf),
    /// These two ask first, if a run would be lost.
    Open(Source),
    Home,
    /// Ends the run, for other media or else for the start screen.
    Leave(Option<Source>),
    /// The run is over.
    Finish,
    Retry,
    Pause,
    Hold(Pace),
    CaptureMouse,
    /// A key that the host's keyboard lacks, or that is taken.
    Send(Key),
    ChooseSlot(usize),
    /// With no slot, the chosen one.
    SaveState(Option<usize>),
    LoadState(Option<usize>),
    Screenshot,
    NextDisk,
    BlankDisk,
    Insert {
        drive: usize,
        disk: Option<usize>,
    },
    /// Opens the debugger, or goes back to playing.
    Debug,
    /// A line of the debugger's language.
    Line(String),
    Script(PathBuf),
    Scrub(u64),
    ExportTexture(Image),
}

#[derive(Clone, Copy, Debug)]
pub enum Panel {
    Open,
    AddFolder,
    Settings,
    Slots,
    Disks,
}

impl App {
    pub fn obey(&mut self, command: Command) {
        self.is_stale = true;
        match self.try_to(command) {
            Ok(news) => news.into_iter().for_each(|news| self.notices.say(news)),
            Err(error) => self.notices.warn(error),
        }
    }

    /// Gives what to tell the user.
    fn try_to(&mut self, command: Command) -> Result<Option<String>> {
        match command {
            Command::Quit => self.is_closing = self.is_unattended || !self.holds_on_to_saves(),
            Command::Finish if self.is_launched => self.is_closing = true,
            Command::FullScreen => self.is_full_screen = !self.is_full_screen,
            Command::Keypad => {
                self.settings.keypad = !self.settings.keypad;
                self.store_settings();
                let meaning = if self.settings.keypad { "the keypad" } else { "letters" };
                return Ok(Some(format!("QWE, ASD and ZXC are {meaning}")));
            }
            Command::Show(panel) => self.show(panel),
            Command::CloseDialog => {
                self.dialog = None;
                let has_new_folders = self.settings.folders != self.stored_settings.folders;
                self.store_settings();
                if has_new_folders && self.game().is_none() {
                    self.screen = Screen::start(&self.settings, &self.surroundings);
                }
            }
            Command::AddFolder(folder) => {
                if !self.settings.game_folders().contains(&folder) {
                    self.settings.folders.push(folder);
                }
                return self.try_to(Command::CloseDialog);
            }
            Command::Open(source) if self.game().is_some() => self.open_dialog(Dialog::Leave(Some(source))),
            Command::Home => self.open_dialog(Dialog::Leave(None)),
            Command::Open(source) => self.leave_for(Some(source)),
            Command::Leave(source) => self.leave_for(source),
            Command::Finish => self.leave_for(None),
            command => return self.try_in_game(command),
        }
        Ok(None)
    }

    fn show(&mut self, panel: Panel) {
        let dialog = match (panel, self.game()) {
            (Panel::Open, _) => Dialog::Browser(Browser::new(Purpose::Open)),
            (Panel::AddFolder, _) => Dialog::Browser(Browser::new(Purpose::AddFolder)),
            (Panel::Settings, game) => Dialog::Settings(game.map_or(MachineKind::Pc, |game| game.kind())),
            (Panel::Slots, Some(game)) => Dialog::Slots((0..SLOTS).map(|slot| game.slot(slot)).collect()),
            (Panel::Disks, Some(game)) => Dialog::Disks(game.session().disks()),
            (Panel::Slots | Panel::Disks, None) => return,
        };
        self.open_dialog(dialog);
    }

    /// The first time that the saves cannot be stored, the run stays, so that the user can make room.
    fn holds_on_to_saves(&mut self) -> bool {
        let Screen::Run(game, _) = &mut self.screen else { return false };
        let failure = game.session_mut().flush_saves().err();
        let is_warned = std::mem::replace(&mut self.has_warned_of_saves, failure.is_some());
        let Some(error) = failure.filter(|_| !is_warned) else { return false };
        game.set_paused(true);
        self.notices
            .warn(format!("Your saves are not stored: {error}. Make room and leave again; they are lost otherwise."));
        true
    }

    /// The old run ends first, since the new one may want its saves folder.
    fn leave_for(&mut self, source: Option<Source>) {
        self.let_go();
        if self.holds_on_to_saves() {
            return;
        }
        (self.dialog, self.is_launched, self.is_unattended) = (None, false, false);
        if self.game().is_some()
            && let Screen::Run(game, _) =
                std::mem::replace(&mut self.screen, Screen::start(&self.settings, &self.surroundings))
        {
            let (session, end) = game.into_run();
            match session.finish(&end.unwrap_or(End::Quit)) {
                Ok(Verdict::Done | Verdict::Stuck(_)) => {}
                Ok(Verdict::Unmet(message)) => self.notices.warn(message),
                Err(error) => self.notices.warn(error),
            }
        }
        let Some(source) = source else { return };
        match (self.surroundings.open)(source.clone()) {
            Ok(debugger) => {
                self.screen = Screen::run(debugger, &self.surroundings);
                self.remember(&source);
            }
            Err(error) => self.open_dialog(Dialog::Refused(error.to_string())),
        }
    }

    fn try_in_game(&mut self, command: Command) -> Result<Option<String>> {
        use Command::{BlankDisk, Insert, LoadState, NextDisk};
        if matches!(command, Command::Pause | Command::Debug) {
            self.let_go();
        }
        let Screen::Run(game, _) = &mut self.screen else { return Ok(None) };
        if matches!(command, LoadState(_) | NextDisk | BlankDisk | Insert { .. }) && !game.session().is_live() {
            refuse!("not while the input file is playing");
        }
        if matches!(command, Command::SaveState(_) | LoadState(_) | Insert { .. } | BlankDisk | Command::Debug) {
            self.dialog = None;
        }
        match command {
            Command::Pause => game.set_paused(!game.is_paused),
            Command::Hold(pace) => game.pace = pace,
            Command::Retry => {
                self.dialog = None;
                game.go_to_frame(game.frame().saturating_sub(RETRY_FRAMES))?;
            }
            Command::CaptureMouse => {
                self.is_captured = !self.is_captured && !game.is_debugging && self.dialog.is_none();
                return Ok(self.is_captured.then(|| "the mouse is captured; F12+M frees the mouse".to_owned()));
            }
            Command::Send(key) if !game.is_paused => game.controls.tap(key),
            Command::ChooseSlot(slot) => {
                self.slot = slot;
                return Ok(Some(format!("slot {}: F12+S saves, F12+L loads", slot + 1)));
            }
            Command::SaveState(slot) => {
                self.slot = slot.unwrap_or(self.slot);
                return game.save_slot(self.slot).map(|()| Some(format!("saved slot {}", self.slot + 1)));
            }
            LoadState(slot) => {
                self.slot = slot.unwrap_or(self.slot);
                return game.load_slot(self.slot).map(|()| Some(format!("loaded slot {}", self.slot + 1)));
            }
            Command::Screenshot => return Ok(Some(format!("saved {}", game.screenshot()?.display()))),
            Command::ExportTexture(image) => {
                return Ok(Some(format!("saved {}", game.export_texture(&image)?.display())));
            }
            NextDisk => return game.insert_next().map(Some),
            BlankDisk => return game.insert_blank().map(Some),
            Insert { drive, disk } => return game.insert(drive, disk).map(Some),
            Command::Debug => {
                game.is_debugging = !game.is_debugging;
                game.set_paused(game.is_debugging);
                game.show_still()?;
            }
            Command::Line(line) => self.is_closing |= game.command(&line)?,
            Command::Script(path) => self.is_closing |= game.run_script(&path)?,
            Command::Scrub(frame) => {
                game.set_paused(true);
                game.go_to_frame(frame)?;
            }
            _ => {}
        }
        Ok(None)
    }
}
