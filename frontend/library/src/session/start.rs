//! Everything that can be refused is checked before the first instruction, and before any output is written.

use undercroft_machine::{Machine, Overlay};

use super::timeline::Depth;
use super::{Failure, Position, Session, hooks, outputs};
use crate::capture::WavFile;
use crate::error::{About, Error, Result, refuse};
use crate::expression::{Expression, Scope, Watch};
use crate::script::{Player, Recorder, Script};
use crate::stored::{Held, Saves, State};
use crate::{Blueprint, Options};

impl Session {
    pub fn start(mut options: Options) -> Result<Self> {
        let mut script = options.input.as_deref().map(Script::open).transpose()?.unwrap_or_default();
        let fast_hooks = hooks::choose(&mut options, script.origin.as_mut().map(|origin| &mut origin.settings));
        let origin = script.origin.as_mut();
        let recorded_start = origin.as_ref().and_then(|origin| origin.start.clone());
        let state_path = options.load_state.clone().or(recorded_start);
        let state = state_path.as_deref().map(|path| Ok((path, State::open(path)?))).transpose()?;

        // A state or a recording brings the machine and the settings that it was made with.
        let from_state = state.iter().map(|(path, state)| (path.to_path_buf(), &state.identity, &state.settings));
        let from_script = script.origin.iter().zip(options.input.clone());
        let made_with: Vec<_> =
            from_state.chain(from_script.map(|(origin, path)| (path, &origin.identity, &origin.settings))).collect();
        if let Some((.., settings)) = made_with.first() {
            options.settings = options.settings.over(settings);
        }
        let stored_media = made_with.first().map(|(path, identity, _)| (path.as_path(), *identity));
        let blueprint = Blueprint::open(&options, stored_media)?;
        let inputs = script
            .files()
            .chain(options.firmware.iter().chain(&options.restore).chain(&options.hook_files).map(AsRef::as_ref));
        outputs::check(&options, blueprint.paths(), inputs)?;
        let is_replay = script.origin.is_some();
        for (path, identity, settings) in &made_with {
            blueprint.check_same(identity, settings).about_file(path)?;
        }
        if let Some(path) = options.input.as_ref().filter(|_| is_replay) {
            hooks::check_replay(&blueprint, fast_hooks).about_file(path)?;
        }
        let (machine, saves) = build(&options, &blueprint, is_replay, state.is_some())?;
        let recorded_firmware = script.origin.as_ref().map(|origin| origin.identity.firmware.clone());

        let scope = Scope { machine: &*machine, notation: blueprint.notation(), symbols: blueprint.symbols() };
        let until = options.until.as_deref().map(|until| Expression::parse(until, scope).about("--until"));
        let mut session = Self {
            until: until.transpose()?.map(Watch::new),
            player: Player::new(script, scope, |input| blueprint.check_input(&*machine, input))?,
            notes: blueprint.notes().to_vec(),
            shots: Vec::new(),
            draws_frames: false,
            options,
            blueprint,
            machine,
            is_replay,
            recorder: None,
            wav: None,
            saves,
            timeline: None,
            marks: Vec::new(),
            future: None,
            position: Position::new(true),
            frames_run: 0,
            cued: Vec::new(),
            pending: Vec::new(),
            due: None,
            deferred: None,
            failure: Failure::default(),
            held: Held::default(),
            end: None,
            console: String::new(),
            audio: Vec::new(),
            unsupported_noted: 0,
            saves_are_failing: false,
        };
        if session.options.restore.is_some() {
            session.replace_saves()?;
        }
        if let Some((path, state)) = &state {
            session.take_on(state).about_file(path)?;
            session.notes.extend(session.player.skip_past(&*session.machine));
        }
        if recorded_firmware.is_some_and(|hash| hash != session.machine.firmware_hash()) {
            session.notes.push("the recording was made on other built-in firmware, so the replay may diverge".into());
        }
        session.open_outputs(state.is_some())?;
        session.check_conditions(|_| true);
        Ok(session)
    }

    fn open_outputs(&mut self, starts_from_state: bool) -> Result<()> {
        let options = &self.options;
        if let Some(path) = &options.record {
            let start = (starts_from_state || !self.machine.overlay().is_empty()).then(|| self.state());
            self.recorder = Some(Recorder::create(path, &self.identity(), &self.recorded_settings(), start.as_ref())?);
        }
        self.wav = options.wav.as_deref().map(WavFile::create).transpose()?;
        if !options.render_all && (options.screenshot.is_some() || options.report.is_some()) {
            self.start_timeline(Depth::LastFrame);
        }
        Ok(())
    }
}

/// The machine, on what the saves folder holds. A replay has no use for that folder, and must not write it.
fn build(
    options: &Options,
    blueprint: &Blueprint,
    is_replay: bool,
    has_state: bool,
) -> Result<(Box<dyn Machine>, Option<Saves>)> {
    let folder = options.saves.as_ref().filter(|_| !is_replay);
    let mut restored = None;
    if let Some(path) = &options.restore {
        if has_state || folder.is_none() {
            refuse!("--restore needs --saves, and cannot go with a state or a recording, which have their own");
        }
        let (identity, overlay) = Saves::read(path)?;
        blueprint.check_same_game(&identity).about_file(path)?;
        restored = Some(overlay);
    }
    let build = |saved: &Overlay| {
        if !has_state {
            return blueprint.build(saved);
        }
        // So that the saves folder learns which of its parts the state replaces.
        let mut machine = blueprint.main_machine(None)?;
        machine.load_overlay(saved).map_err(Error::new)?;
        Ok(machine)
    };
    let Some(folder) = folder else { return Ok((build(&Overlay::new())?, None)) };
    let mut saves = Saves::open(blueprint.saves_folder(folder), blueprint)?;
    Ok((saves.build(restored, build)?, Some(saves)))
}
