//! The window's logic. Input comes in as plain values, and what should be seen goes out through egui.

mod commands;
mod input;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use egui::{Rect, Ui};
use undercroft::{End, Key, Result, Session, Source, printable};

pub use commands::{Command, Panel};

use crate::debugger::Workbench;
use crate::game::{Game, Halt, Pace};
use crate::library::{Library, Recent};
use crate::notices::Notices;
use crate::screens::dialog::Dialog;
use crate::screens::{overlays, player, start};
use crate::settings::Settings;
use crate::sound::Sound;
use crate::{Launch, Mode, Surroundings};

/// How often a window with nothing to do looks for Ctrl-C and for notices to take down.
const IDLE_TICK: Duration = Duration::from_millis(200);
/// How long the host key is held alone before the list of commands shows.
const HELP_DELAY: Duration = Duration::from_millis(350);

pub struct App {
    surroundings: Surroundings,
    settings: Settings,
    /// As the file last had them.
    stored_settings: Settings,
    notices: Notices,
    screen: Screen,
    dialog: Option<Dialog>,
    sound: Option<Sound>,
    /// The window closes when its run ends.
    is_launched: bool,
    is_unattended: bool,
    is_closing: bool,
    has_warned_of_saves: bool,
    is_full_screen: bool,
    is_captured: bool,
    /// The picture has to be painted again.
    pub is_stale: bool,
    slot: usize,
    host_key: HostKey,
    /// The key that holds a pace.
    pace_key: Option<Key>,
    /// The pace that a button of the toolbar holds.
    button_pace: Option<Pace>,
    /// Where the player has its picture, and the room around it.
    stage: (Rect, Rect),
    is_pointer_on_stage: bool,
    /// A text field has the keyboard.
    is_typing: bool,
}

enum Screen {
    Start(Library, Recent),
    Run(Box<Game>, Box<Workbench>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum HostKey {
    Up,
    /// Since then, with nothing else.
    Alone(Instant),
    Helping,
    Used,
}

/// What the desktop is asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wishes {
    pub title: String,
    pub is_full_screen: bool,
    pub is_captured: bool,
    pub is_debugging: bool,
    pub is_closing: bool,
}

impl App {
    pub fn new(surroundings: Surroundings, launch: Option<Launch>) -> Self {
        let mut notices = Notices::new(surroundings.tell);
        let read = surroundings.settings_file.as_deref().map(Settings::read);
        let settings = read.and_then(|it| it.map_err(|error| notices.warn(error)).ok()).unwrap_or_default();
        let screen = |debugger| Screen::run(debugger, &surroundings);
        let (screen, launched) = match launch {
            Some(Launch { debugger, source, mode }) => (screen(debugger), Some((source, mode))),
            None => (Screen::start(&settings, &surroundings), None),
        };
        let mut app = Self {
            is_full_screen: settings.full_screen,
            stored_settings: settings.clone(),
            is_launched: launched.is_some(),
            is_unattended: matches!(launched, Some((_, Mode::Unattended))),
            surroundings,
            settings,
            notices,
            screen,
            dialog: None,
            sound: None,
            is_closing: false,
            has_warned_of_saves: false,
            is_captured: false,
            is_stale: true,
            slot: 0,
            host_key: HostKey::Up,
            pace_key: None,
            button_pace: None,
            stage: (Rect::NOTHING, Rect::NOTHING),
            is_pointer_on_stage: false,
            is_typing: false,
        };
        if let Some((source, mode)) = launched {
            app.remember(&source);
            if let Mode::Debug(script) = mode {
                [Command::Debug].into_iter().chain(script.map(Command::Script)).for_each(|command| app.obey(command));
            }
        }
        app
    }

    /// With no chance to stay.
    pub fn close(&mut self) {
        self.is_closing = true;
    }

    pub fn into_run(mut self) -> Option<(Session, Result<End>)> {
        self.store_settings();
        match self.screen {
            Screen::Run(game, _) => Some(game.into_run()),
            Screen::Start(..) => None,
        }
    }

    fn game(&self) -> Option<&Game> {
        if let Screen::Run(game, _) = &self.screen { Some(game) } else { None }
    }

    fn game_mut(&mut self) -> Option<&mut Game> {
        if let Screen::Run(game, _) = &mut self.screen { Some(game) } else { None }
    }

    fn remember(&mut self, source: &Source) {
        if let (Source::Media(media), Some(file)) = (source, &self.surroundings.recent_file) {
            Recent::add(media, file).unwrap_or_else(|error| (self.surroundings.tell)(&error.to_string()));
        }
    }

    fn store_settings(&mut self) {
        let Some(file) = self.surroundings.settings_file.as_ref().filter(|_| self.settings != self.stored_settings)
        else {
            return;
        };
        match self.settings.store(&self.stored_settings, file) {
            Ok(()) => self.stored_settings = self.settings.clone(),
            Err(error) => self.notices.warn(format!("the settings are not stored: {error}")),
        }
    }

    pub fn open_sound(&mut self, sound: std::result::Result<Sound, impl std::fmt::Display>) {
        self.sound = sound.map_err(|error| self.notices.say(format!("running without sound: {error}"))).ok();
    }

    pub fn warn(&mut self, text: &str) {
        self.notices.warn(text);
        self.is_stale = true;
    }

    pub fn wishes(&self) -> Wishes {
        Wishes {
            title: printable(&self.title()),
            is_full_screen: self.is_full_screen,
            is_captured: self.is_captured,
            is_debugging: self.game().is_some_and(|game| game.is_debugging),
            is_closing: self.is_closing || self.surroundings.quit.load(Ordering::Relaxed),
        }
    }

    fn title(&self) -> String {
        let Screen::Run(game, bench) = &self.screen else { return "Undercroft".to_owned() };
        let status = match self.notices.shown.last() {
            _ if game.is_debugging => bench.status(game),
            _ if game.pace == Pace::Rewind => format!("rewinding to frame {}", game.frame()),
            Some(notice) => notice.text.clone(),
            None if game.is_paused => "paused: F12+P goes on".to_owned(),
            None if self.is_captured => "F12+M frees the mouse".to_owned(),
            None if !game.session().is_live() => "playing the input file".to_owned(),
            None => "hold F12 for commands".to_owned(),
        };
        format!("Undercroft - {} - {status}", game.session().blueprint().name())
    }

    /// Does what is due. Gives the time at which to come again.
    pub fn tick(&mut self) -> Instant {
        let idle = Instant::now() + IDLE_TICK;
        self.is_stale |= self.notices.expire();
        if matches!(self.host_key, HostKey::Alone(since) if since.elapsed() >= HELP_DELAY) {
            (self.host_key, self.is_stale) = (HostKey::Helping, true);
        }
        let (game, bench) = match &mut self.screen {
            Screen::Run(game, bench) => (game, bench),
            Screen::Start(library, _) => {
                self.is_stale |= library.gather();
                return idle;
            }
        };
        let (shown, revision) = (game.shown.clone(), game.revision);
        let outcome = if game.is_moving() && self.dialog.is_none() {
            let volume = self.settings.volume;
            let mut listen = |samples: &_| self.sound.iter_mut().for_each(|sound| sound.play(samples, volume));
            game.catch_up(self.settings.fast_forward, &mut listen)
        } else {
            game.due = Instant::now();
            self.is_stale |= bench.work(game);
            Ok(None)
        };
        self.is_stale |= game.follow_light() || !Arc::ptr_eq(&shown, &game.shown);
        self.is_stale |= game.is_debugging && revision != game.revision;
        game.take_notes().iter().for_each(|note| self.warn(note));
        outcome.transpose().into_iter().for_each(|halt| self.halt(halt));
        self.game().filter(|game| game.is_moving() && self.dialog.is_none()).map_or(idle, |game| game.due)
    }

    fn halt(&mut self, halt: Result<Halt>) {
        let Screen::Run(game, _) = &mut self.screen else { return };
        self.is_stale = true;
        let end = match halt {
            Ok(Halt::Debugger) if game.is_debugging => return,
            Ok(Halt::Debugger) => return self.obey(Command::Debug),
            Err(error) if game.is_debugging => {
                game.set_paused(true);
                return self.notices.warn(error);
            }
            Ok(Halt::Ended(end)) => Ok(end),
            Err(error) => Err(error),
        };
        let problem = match &end {
            Ok(End::Stuck(reason)) => Some(format!("The guest cannot go on: {reason}")),
            Ok(_) => None,
            Err(error) => Some(error.to_string()),
        };
        game.set_paused(true);
        (game.end, game.pace) = (Some(end), Pace::Normal);
        match problem.filter(|_| !self.is_unattended) {
            Some(problem) => self.open_dialog(Dialog::Stopped(problem)),
            None => self.obey(Command::Finish),
        }
    }

    fn open_dialog(&mut self, dialog: Dialog) {
        self.let_go();
        self.dialog = Some(dialog);
        self.game_mut().into_iter().for_each(|game| game.debugger_mut().session_mut().store_saves());
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let mut commands = Vec::new();
        let mut button_pace = None;
        match &mut self.screen {
            Screen::Start(library, recent) => start::show(ui, library, recent, &self.settings, &mut commands),
            Screen::Run(game, bench) if game.is_debugging => {
                bench.show(ui, game, self.dialog.is_none(), &mut commands);
            }
            Screen::Run(game, _) => {
                let has_toolbar = !self.is_full_screen || (game.is_paused && game.pace == Pace::Normal);
                if has_toolbar {
                    button_pace = player::toolbar(ui, game, self.is_captured, &mut commands);
                }
                self.stage = player::stage(ui, game, self.is_captured, has_toolbar);
            }
        }
        if let Some(dialog) = &mut self.dialog {
            let game = if let Screen::Run(game, _) = &self.screen { Some(&**game) } else { None };
            let settings_file = self.surroundings.settings_file.as_deref();
            dialog.show(ui.ctx(), (game, self.slot), (&mut self.settings, settings_file), &mut commands);
        }
        self.is_typing = ui.ctx().egui_wants_keyboard_input();
        overlays::notices(ui.ctx(), &self.notices);
        if self.host_key == HostKey::Helping {
            overlays::host_keys(ui.ctx(), self.slot);
        }
        let dropped = overlays::dropped_files(ui.ctx());
        commands.extend((!dropped.is_empty()).then_some(Command::Open(Source::Media(dropped))));
        if button_pace != std::mem::replace(&mut self.button_pace, button_pace) {
            commands.push(Command::Hold(button_pace.unwrap_or(Pace::Normal)));
        }
        commands.into_iter().for_each(|command| self.obey(command));
    }
}

impl Screen {
    fn start(settings: &Settings, surroundings: &Surroundings) -> Self {
        let recent = surroundings.recent_file.as_deref().map(Recent::read).unwrap_or_default();
        Self::Start(Library::search(settings.game_folders()), recent)
    }

    fn run(debugger: undercroft_debugger::Debugger, surroundings: &Surroundings) -> Self {
        Self::Run(Box::new(Game::new(debugger, surroundings.quit)), Box::default())
    }
}
