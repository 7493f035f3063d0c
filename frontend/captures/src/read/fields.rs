//! Receipts, JSON files and logs, each as a list of named values.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use undercroft::{Result, refuse};

use super::Format;

pub const MEDNAFEN_PLAN: &str = "FIRESTAFF_NEXUS_SATURN_RAW_CAPTURE_PLAN_V1";

pub type Fields = Vec<(String, String)>;

pub fn is_receipt(first_line: &str) -> bool {
    ["format=ymir-", "schema=firestaff.", MEDNAFEN_PLAN].iter().any(|start| first_line.starts_with(start))
}

/// Its `key=value` lines. A key may be repeated.
pub fn receipt(path: &Path) -> Result<Fields> {
    let text = super::text(path)?;
    let mut fields = Fields::new();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)) {
        match line.split_once('=') {
            Some((key, value)) => fields.push((key.trim().to_owned(), value.trim().to_owned())),
            None if line.is_empty() || line == MEDNAFEN_PLAN => {}
            None => refuse!("{}:{number}: the receipt is cut off or damaged: this is not KEY=VALUE", path.display()),
        }
    }
    Ok(fields)
}

/// With no name twice.
pub fn open(path: &Path, format: Format) -> Result<Fields> {
    let mut fields = Fields::new();
    match format {
        Format::Receipt => {
            let mut seen = BTreeMap::<String, usize>::new();
            for (key, value) in receipt(path)? {
                let count = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
                fields.push((if count == 1 { key } else { format!("{key} ({count})") }, value));
            }
        }
        Format::Json | Format::Paired | Format::OwnReceipt => flatten("", &super::json(path)?, &mut fields),
        _ => {
            let text = super::text(path)?;
            let lines = (1..).zip(text.trim_end().lines());
            fields.extend(lines.map(|(number, line)| (format!("line {number}"), line.trim_end().to_owned())));
        }
    }
    Ok(fields)
}

/// Each value under its dotted path.
pub fn flatten(path: &str, value: &Value, fields: &mut Fields) {
    let dot = if path.is_empty() { "" } else { "." };
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| flatten(&format!("{path}{dot}{key}"), member, fields));
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| flatten(&format!("{path}[{index}]"), item, fields));
        }
        _ => fields.push((path.to_owned(), value.to_string())),
    }
}
