//! The user's file of game-state values: on each line a dotted key, `=` and an expression.

use std::path::Path;

use serde_json::{Map, Value};
use undercroft::expression::{Expression, Scope};
use undercroft::{About, Frame, Machine, Result, Session, refuse};

use crate::paired::{CAPTURE_ID, IMAGE_HASH, is_identifier};
use crate::read;

const MOST_KEYS: usize = 10_000;
const MOST_PARTS: usize = 16;

#[derive(Default)]
pub struct Keys(Vec<(String, Expression)>);

impl Keys {
    pub fn open(path: &Path, session: &Session) -> Result<Self> {
        let (machine, blueprint) = (session.machine(), session.blueprint());
        let scope = Scope { machine, notation: blueprint.notation(), symbols: blueprint.symbols() };
        let (text, mut keys) = (read::text(path)?, Self::default());
        if text.contains('\0') {
            refuse!("{}: this is not Unicode text; save it as UTF-8", path.display());
        }
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)) {
            if !line.is_empty() && !line.starts_with('#') {
                keys.add(line, scope).about(format_args!("{}:{number}", path.display()))?;
            }
        }
        if keys.0.is_empty() {
            refuse!("{}: it has no keys; write lines such as `position.x = word[party_x]`", path.display());
        }
        Ok(keys)
    }

    fn add(&mut self, line: &str, scope: Scope) -> Result<()> {
        let Some((key, source)) = line.split_once('=').filter(|(_, source)| !source.starts_with('=')) else {
            refuse!("write KEY = EXPRESSION, such as `position.x = word[party_x]`")
        };
        let key = key.trim();
        if !key.split('.').all(is_identifier) || key.split('.').count() > MOST_PARTS {
            refuse!("`{key}` is not a key: write up to {MOST_PARTS} words of letters, digits, _ and -, joined by dots");
        }
        if [CAPTURE_ID, IMAGE_HASH].contains(&key) {
            refuse!("Firestaff's manifests keep the name `{key}` for themselves");
        }
        let holds = |outer: &str, inner: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'));
        if let Some(other) = self.names().find(|other| *other == key || holds(other, key) || holds(key, other)) {
            refuse!("`{key}` clashes with `{other}` above");
        }
        if self.0.len() == MOST_KEYS {
            refuse!("a file has at most {MOST_KEYS} keys");
        }
        self.0.push((key.to_owned(), Expression::parse(source.trim(), scope)?));
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| &**key)
    }

    /// Nested at the dots, with null for what is unknown; and why each of those is.
    pub fn values(&self, machine: &dyn Machine, picture: &Frame) -> (Value, Vec<String>) {
        let (mut state, mut unknown) = (Value::Object(Map::new()), Vec::new());
        for (key, expression) in &self.0 {
            let value = expression.value_with(machine, Some(picture));
            *key.split('.').fold(&mut state, |outer, part| &mut outer[part]) = value.into();
            if value.is_none() {
                unknown.push(format!("`{key}` has no value: {}", expression.why_unknown(machine)));
            }
        }
        (state, unknown)
    }
}
