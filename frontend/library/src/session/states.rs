//! Save states, and the saves folder.

use std::path::Path;

use super::{Failure, Position, Session, Timeline};
use crate::error::{About, Error, Result};
use crate::files;
use crate::stored::{Identity, Saves, State};

impl Session {
    /// This game's own place in the saves folder, if the run keeps anything.
    pub fn saves_folder(&self) -> Option<&Path> {
        self.saves.as_ref().map(Saves::folder)
    }

    pub fn save_state(&self, path: &Path) -> Result<()> {
        files::replace(path, &self.state().encode())
    }

    /// A state that is refused changes nothing.
    pub fn load_state(&mut self, path: &Path) -> Result<()> {
        let state = State::open(path)?;
        self.blueprint.check_same(&state.identity, &state.settings).about_file(path)?;
        if self.is_in_past() {
            self.blueprint.spare()?.restore(&state.snapshot).about_file(path)?;
            self.forget_future()?;
        }
        let moment = self.moment();
        self.flush_saves()?;
        self.take_on(&state).about_file(path)?;
        let recorded = self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.load(moment, &state));
        self.mark();
        recorded
    }

    /// Stores what the guest has written, now: for when the run is about to stand still. A failure becomes a note, and
    /// is tried again.
    pub fn store_saves(&mut self) {
        let failure = self.flush_saves().err();
        if let Some(error) = failure.as_ref().filter(|_| !self.saves_are_failing) {
            self.notes.push(format!("the guest's writes are not stored yet: {error}"));
        }
        self.saves_are_failing = failure.is_some();
    }

    pub fn flush_saves(&mut self) -> Result<()> {
        let Some(saves) = self.saves.as_mut().filter(|_| self.future.is_none()) else { return Ok(()) };
        saves.store(&*self.machine, || self.blueprint.identity(&*self.machine))
    }

    pub(super) fn identity(&self) -> Identity {
        self.blueprint.identity(&*self.machine)
    }

    pub(super) fn state(&self) -> State {
        State {
            identity: self.identity(),
            settings: self.blueprint.settings().clone(),
            between_frames: self.position.pacer.is_between_frames(),
            held: self.held().clone(),
            snapshot: self.machine.save(),
        }
    }

    pub(super) fn take_on(&mut self, state: &State) -> Result<()> {
        let before = self.machine.save();
        self.machine.restore(&state.snapshot).map_err(Error::new)?;
        if let Err(error) = self.replace_saves() {
            self.machine.restore(&before).map_err(Error::new)?;
            return Err(error);
        }
        self.position = Position::new(state.between_frames);
        (self.cued, self.pending, self.due, self.deferred) = Default::default();
        (self.held, self.failure) = (state.held.clone(), Failure::default());
        if let Some(depth) = self.timeline.as_ref().map(Timeline::depth) {
            self.start_timeline(depth);
        }
        Ok(())
    }

    /// Stores an overlay that does not follow from the stored one, and keeps that one.
    pub(super) fn replace_saves(&mut self) -> Result<()> {
        let Some(saves) = &self.saves else { return Ok(()) };
        if let Some(kept) = saves.keep_from(&*self.machine)? {
            self.notes.push(format!("the saves that this replaces are kept: --restore {}", kept.display()));
        }
        self.flush_saves()
    }
}
