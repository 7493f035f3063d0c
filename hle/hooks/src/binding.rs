//! Hooks as title data gives them. `docs/hooks.md` explains the fields.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use crate::{HookError, Result};

#[derive(Clone, Debug, Default, Deserialize)]
pub struct HookFile {
    pub hooks: Vec<Binding>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Binding {
    pub name: String,

    pub contract: Option<String>,
    pub lua: Option<PathBuf>,
    pub library: Option<PathBuf>,
    pub function: Option<String>,
    /// Whether `fast` uses it. Without this it does, unless it is a contract that gains nothing.
    pub replace: Option<bool>,

    pub symbol: Option<String>,
    pub module: Option<String>,
    /// In the module, if there is one.
    pub address: Option<u32>,
    pub signature: Option<Pattern>,

    pub far: bool,
    pub pops: u16,
    pub arguments: Vec<String>,
    pub results: BTreeMap<String, String>,
    pub scratch: Vec<String>,
    /// Each address with a length.
    pub scratch_memory: Vec<(String, u32)>,
}

/// Bytes, of which some may be anything: `A1 ?? ?? BA E5 05`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Vec<Option<u8>>);

impl Pattern {
    pub fn matches(&self, bytes: &[u8]) -> bool {
        self.0.iter().zip(bytes).all(|(wanted, byte)| wanted.is_none_or(|wanted| wanted == *byte))
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let byte = |digits| if digits == "??" { Some(None) } else { u8::from_str_radix(digits, 16).ok().map(Some) };
        let bytes: Option<Vec<_>> = text.split_whitespace().map(byte).collect();
        let bytes = bytes.filter(|bytes| bytes.iter().any(Option::is_some));
        bytes.map(Self).ok_or_else(|| format!("`{text}` is not bytes such as `A1 ?? ?? BA`"))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let bytes: Vec<_> = self.0.iter().map(|byte| byte.map_or("??".into(), |byte| format!("{byte:02X}"))).collect();
        formatter.write_str(&bytes.join(" "))
    }
}

impl HookFile {
    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(HookError::new)
    }
}

/// As a table of a file, with the fields that a [`Study`](crate::Study) finds.
impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &String| toml::Value::from(text.as_str()).to_string();
        writeln!(out, "[[hooks]]\nname = {}", quoted(&self.name))?;
        let signature = self.signature.as_ref().map(Pattern::to_string);
        for (key, text) in [("contract", &self.contract), ("module", &self.module), ("signature", &signature)] {
            text.iter().try_for_each(|text| writeln!(out, "{key} = {}", quoted(text)))?;
        }
        self.address.iter().try_for_each(|address| writeln!(out, "address = {address:#X}"))?;
        if self.far || self.pops != 0 {
            writeln!(out, "far = {}\npops = {}", self.far, self.pops)?;
        }
        let results = self.results.iter().map(|(register, value)| format!("{} = {}", quoted(register), quoted(value)));
        let areas = self.scratch_memory.iter().map(|(start, length)| format!("[{}, {length}]", quoted(start)));
        let lists: [(_, _, Vec<_>); 4] = [
            ("arguments", ["[", "]"], self.arguments.iter().map(quoted).collect()),
            ("results", ["{ ", " }"], results.collect()),
            ("scratch", ["[", "]"], self.scratch.iter().map(quoted).collect()),
            ("scratch_memory", ["[", "]"], areas.collect()),
        ];
        let mut lists = lists.iter().filter(|(.., items)| !items.is_empty());
        lists.try_for_each(|(key, [open, close], items)| writeln!(out, "{key} = {open}{}{close}", items.join(", ")))
    }
}
