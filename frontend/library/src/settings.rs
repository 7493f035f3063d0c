//! The choices that a machine's state depends on, as `--set` gives them and as states and recordings carry them.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse, suggestion};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// The guest command to start.
    pub const EXEC: &str = "exec";

    pub fn set(&mut self, key: &str, value: &str) {
        self.0.insert(key.trim().to_lowercase().replace('_', "-"), value.trim().to_owned());
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<String> {
        self.0.remove(key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// These, and for the other keys those of `base`.
    pub(crate) fn over(&self, base: &Self) -> Self {
        Self(base.0.clone().into_iter().chain(self.0.clone()).collect())
    }

    /// Refuses a run with these settings of something that was made with others. Settings that it does not name came
    /// with later releases.
    pub(crate) fn check_same(&self, stored: &Self) -> Result<()> {
        match stored.iter().find(|&(key, value)| self.get(key) != Some(value)) {
            Some((key, value)) => {
                refuse!("it was made with {key}={value}; leave that setting out, and it is taken over")
            }
            None => Ok(()),
        }
    }
}

/// Takes a machine's settings one by one, and writes each down in one spelling, defaults included.
pub(crate) struct SettingsReader<'a> {
    given: &'a Settings,
    taken: Settings,
}

impl<'a> SettingsReader<'a> {
    pub fn new(given: &'a Settings) -> Self {
        Self { given, taken: Settings::default() }
    }

    /// `read` gives the value and its spelling; `allowed` describes what it takes.
    pub fn take<T>(
        &mut self,
        key: &str,
        default: &str,
        allowed: &str,
        read: impl FnOnce(&str) -> Option<(T, String)>,
    ) -> Result<T> {
        let given = self.given.get(key).unwrap_or(default);
        let Some((value, spelling)) = read(given) else { refuse!("{key} cannot be `{given}`; it takes {allowed}") };
        self.taken.set(key, &spelling);
        Ok(value)
    }

    pub fn choice<T: Copy>(&mut self, key: &str, default: &str, choices: &[(&str, T)]) -> Result<T> {
        let allowed = choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        self.take(key, default, &allowed, |given| {
            let &(name, value) = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given))?;
            Some((value, name.to_owned()))
        })
    }

    pub fn parse<T: FromStr + ToString>(&mut self, key: &str, default: &str, allowed: &str) -> Result<T> {
        self.take(key, default, allowed, |given| {
            let value: T = given.to_lowercase().parse().ok()?;
            let spelling = value.to_string();
            Some((value, spelling))
        })
    }

    pub fn number(&mut self, key: &str, default: u32, range: std::ops::RangeInclusive<u32>) -> Result<u32> {
        let allowed = format!("a whole number from {} to {}", range.start(), range.end());
        self.take(key, &default.to_string(), &allowed, |given| {
            let value = given.parse().ok().filter(|value| range.contains(value))?;
            Some((value, value.to_string()))
        })
    }

    pub fn text(&mut self, key: &str, default: &str) -> String {
        let value = self.given.get(key).unwrap_or(default);
        self.taken.set(key, value);
        value.to_owned()
    }

    pub fn finish(self, machine: &str) -> Result<Settings> {
        if let Some((key, _)) = self.given.iter().find(|(key, _)| self.taken.get(key).is_none()) {
            let known: Vec<_> = self.taken.iter().map(|(key, _)| key).collect();
            let hint = suggestion(key, known.iter().copied());
            refuse!("the {machine} has no setting `{key}` (it has {}){hint}", known.join(", "));
        }
        Ok(self.taken)
    }
}
