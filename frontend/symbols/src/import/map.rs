//! Linkers' maps and lists of symbols. They hold much else, so a line that is no symbol is passed over.

use super::{Row, Value};

pub(super) fn rows(text: &str) -> Vec<Row> {
    text.split(['\n', '\r']).filter_map(row).collect()
}

fn row(line: &str) -> Option<Row> {
    let line = line.split([';', '#']).next()?.replace('=', " = ");
    let words: Vec<_> = line.split_whitespace().collect();
    let is_marked = |word: &str| word.starts_with("0x") || word.starts_with("0X") || word.starts_with('$');
    // Of nm's letters, A is a constant and U has no address.
    let is_kind = |word: &str| word.len() == 1 && !"aAUN=".contains(word);
    let (value, name) = match words[..] {
        [name, "=" | "equ" | "EQU", value] if !is_marked(name) => (value, name),
        [name, value] if is_marked(value) => (value, name),
        [value, name] | [value, name, "=", ..] => (value, name),
        [value, kind, name] | [value, _, kind, name] if is_kind(kind) => (value, name),
        // Borland marks what nothing refers to.
        [value, "idle" | "Idle", name] => (value, name),
        // NASM gives a real address and a virtual one.
        [real, value, name] if !is_marked(real) && value.len() > 1 && Value::parse(real).is_some() => (value, name),
        _ => return None,
    };
    let name = name.trim_end_matches(':');
    // A heading can begin with a word that is all hexadecimal digits, but not with so short a one that has no figure.
    let is_number = value.contains(|letter: char| letter.is_ascii_digit()) || value.len() >= 4;
    let is_name = name.starts_with(|first: char| first.is_alphabetic() || "_@?".contains(first));
    (is_number && is_name).then_some(Row { name: name.into(), value: Value::parse(value)?, module: None })
}
