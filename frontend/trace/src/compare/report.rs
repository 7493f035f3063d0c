//! What a comparison found.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use undercroft::printable;

use crate::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Equal,
    Different,
    /// They agree as far as they go, but one is cut off, lossy or empty.
    Incomplete,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub verdict: Verdict,
    /// One line.
    pub summary: String,
    pub formats: [Format; 2],
    /// Pairs of records that agreed.
    pub matched: u64,
    /// The allowances that were made, and the traces' flaws.
    pub notes: Vec<String>,
    pub divergence: Option<Divergence>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Divergence {
    pub sides: [Side; 2],
    pub fields: Vec<FieldDifference>,
    /// The save state that was left there.
    pub state: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Side {
    /// Such as `line 1204` or `record 88123`.
    pub place: String,
    pub symbol: Option<String>,
    /// The records before, oldest first.
    pub context: Vec<String>,
    /// The one that differs, unless the trace has ended.
    pub record: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FieldDifference {
    pub name: String,
    pub values: [String; 2],
}

pub(super) const SIDES: [&str; 2] = ["A", "B"];

impl FieldDifference {
    pub(super) fn new(name: &str, values: [impl fmt::Display; 2]) -> Self {
        Self { name: name.to_owned(), values: values.map(|value| value.to_string()) }
    }
}

impl fmt::Display for FieldDifference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is {} in A and {} in B", self.name, self.values[0], self.values[1])
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |text: String| writeln!(formatter, "{}", printable(&text));
        line(self.summary.clone())?;
        if let Some(divergence) = &self.divergence {
            divergence.fields.iter().try_for_each(|field| line(format!("  {field}")))?;
            for ((side, name), format) in divergence.sides.iter().zip(SIDES).zip(self.formats) {
                let symbol = side.symbol.as_ref().map(|symbol| format!(", {symbol}")).unwrap_or_default();
                line(format!("{name} ({format}), {}{symbol}:", side.place))?;
                side.context.iter().try_for_each(|record| line(format!("  {record}")))?;
                line(format!("> {}", side.record.as_deref().unwrap_or("(the end)")))?;
            }
            divergence.state.iter().try_for_each(|path| line(format!("the state there is in {}", path.display())))?;
        }
        self.notes.iter().try_for_each(|note| line(format!("note: {note}")))
    }
}
