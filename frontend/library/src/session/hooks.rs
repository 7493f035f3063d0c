//! What a session must do about hooks: keep replays true, and report.

use std::path::Path;

use undercroft_hooks::{Account, HookMode};
use undercroft_machine::EngineKind;

use super::Session;
use crate::error::{Result, refuse};
use crate::stored::State;
use crate::{Blueprint, Options, Settings, files};

/// A recording has this among its settings if it was made with fast hooks, and its value tells which.
const FAST_HOOKS: &str = "fast-hooks";

/// Settles the engine and the mode. Gives which fast hooks the recording, if there is one, was made with.
pub(super) fn choose(options: &mut Options, recorded: Option<&mut Settings>) -> Option<String> {
    let fast_hooks = recorded.and_then(|settings| settings.take(FAST_HOOKS));
    match options.hooks {
        HookMode::Exact if fast_hooks.is_some() => options.hooks = HookMode::Fast,
        HookMode::Off if options.engine == EngineKind::Jit => options.engine = EngineKind::JitAlone,
        _ => {}
    }
    fast_hooks
}

/// Fast hooks change timing, so a recording's input fits only a run that has the same.
pub(super) fn check_replay(blueprint: &Blueprint, recorded: Option<String>) -> Result<()> {
    match (recorded, blueprint.fast_hooks()) {
        (None, Some(_)) => refuse!("it was made without fast hooks, which change timing; leave --hooks fast out"),
        (Some(recorded), ours) if ours.as_ref() != Some(&recorded) => {
            refuse!("it was made with fast hooks, which change timing; give --hooks fast and the same hook files")
        }
        _ => Ok(()),
    }
}

impl Session {
    /// The hooks that have run.
    pub fn hooks(&self) -> Vec<Account> {
        let mut accounts = self.blueprint.ledger().borrow().accounts(self.machine.counters().skipped);
        let mismatches = accounts.iter_mut().filter_map(|account| account.mismatch.as_mut());
        for (number, mismatch) in (1..).zip(mismatches.filter(|mismatch| mismatch.snapshot.is_some())) {
            let report = self.options.report.as_ref().filter(|report| !files::is_device(report));
            mismatch.state = report.map(|report| format!("{}.mismatch-{number}.state", report.display()));
        }
        accounts
    }

    /// A note about the user's hooks that have not been compared with the guest, which would otherwise seem right.
    pub fn unchecked_hooks(&self) -> Option<String> {
        let accounts = self.hooks();
        let is_tried = |name: &str| {
            accounts.iter().any(|account| account.name == name && (account.checked > 0 || account.mismatch.is_some()))
        };
        let names: Vec<_> = self.blueprint.hook_names().filter(|name| !is_tried(name)).collect();
        (self.options.hooks == HookMode::Verify && !self.options.hook_files.is_empty() && !names.is_empty())
            .then(|| format!("no call was checked of: {}", names.join(", ")))
    }

    /// Beside the report.
    pub(super) fn write_mismatch_states(&self) -> Result<()> {
        for mismatch in self.hooks().into_iter().filter_map(|account| account.mismatch) {
            let Some((path, snapshot)) = mismatch.state.zip(mismatch.snapshot) else { continue };
            let state = State { between_frames: false, snapshot: (*snapshot).clone(), ..self.state() };
            files::replace(Path::new(&path), &state.encode())?;
        }
        Ok(())
    }

    pub(super) fn recorded_settings(&self) -> Settings {
        let mut settings = self.blueprint.settings().clone();
        self.blueprint.fast_hooks().iter().for_each(|digest| settings.set(FAST_HOOKS, digest));
        settings
    }
}
