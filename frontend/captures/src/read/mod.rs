//! Tells what a file is, and reads it.

pub mod claims;
pub mod fields;
pub mod mednafen;
pub mod memory;
pub mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use undercroft::{About, Result, files, refuse};

use table::Table;

/// Of a receipt, a log or a JSON file, which are read whole.
const MOST_TEXT_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Format {
    #[strum(to_string = "folder")]
    Folder,
    #[strum(to_string = "empty file")]
    Empty,
    #[strum(to_string = "PNG picture")]
    Png,
    #[strum(to_string = "Netpbm picture")]
    Netpbm,
    #[strum(to_string = "memory dump")]
    Dump,
    #[strum(to_string = "DOSBox text dump")]
    TextDump,
    #[strum(to_string = "Mednafen {0}")]
    Stream(mednafen::Kind),
    #[strum(to_string = "{0}")]
    Table(table::Kind),
    #[strum(to_string = "receipt")]
    Receipt,
    #[strum(to_string = "Undercroft receipt")]
    OwnReceipt,
    #[strum(to_string = "paired-capture manifest")]
    Paired,
    #[strum(to_string = "JSON")]
    Json,
    #[strum(to_string = "DOSBox route log")]
    RouteLog,
    #[strum(to_string = "DOSBox debugger screen")]
    DebuggerScreen,
    #[strum(to_string = "text")]
    Text,
    #[strum(to_string = "{0}")]
    Trace(undercroft_trace::Format),
}

impl Format {
    /// By content, except that a dump, which has no header, is known by its name.
    pub fn of(path: &Path) -> Result<Self> {
        let metadata = path.metadata().about_file(path)?;
        if metadata.is_dir() {
            return Ok(Self::Folder);
        }
        if !metadata.is_file() {
            refuse!("{}: this is not a file; a capture is read more than once, so save it first", path.display());
        }
        let head = files::head(path, undercroft_trace::HEAD_BYTES)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&head);
        if text.is_empty() || (text.trim().is_empty() && head.len() as u64 == metadata.len()) {
            return Ok(Self::Empty);
        }
        if memory::Known::named(path).is_some() {
            return Ok(Self::Dump);
        }
        let binary = match &head[..] {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [b'P', b'5' | b'6', space, ..] if space.is_ascii_whitespace() => Some(Self::Netpbm),
            _ => mednafen::Kind::of(&head).map(Self::Stream),
        };
        let is_text = !text.contains(|letter: char| letter.is_control() && !letter.is_whitespace() && letter != '\x1B');
        let format = binary.or_else(|| undercroft_trace::detect(&head).map(Self::Trace));
        Ok(format.unwrap_or_else(|| if is_text { Self::of_text(text.trim_start()) } else { Self::Dump }))
    }

    fn of_text(text: &str) -> Self {
        let first_line = text.lines().next().unwrap_or_default();
        if text.starts_with('{') || text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')) {
            let schemas = [(crate::receipt::MAGIC, Self::OwnReceipt), ("comparisonStateKeys", Self::Paired)];
            let is_report = text.contains("canonicalFrameSize");
            let known = schemas.into_iter().find(|(mark, _)| text.contains(mark) && !is_report);
            known.map_or(Self::Json, |(_, format)| format)
        } else if fields::is_receipt(first_line) {
            Self::Receipt
        } else if memory::text_line(first_line).is_some() {
            Self::TextDump
        } else if let Some(kind) = Table::detect(text) {
            Self::Table(kind)
        } else if first_line.starts_with("route-token ") {
            Self::RouteLog
        } else if text.contains("(Register Overview)") {
            Self::DebuggerScreen
        } else {
            Self::Text
        }
    }

    pub(crate) fn is_picture(self) -> bool {
        matches!(self, Self::Png | Self::Netpbm)
    }

    pub(crate) fn is_memory(self) -> bool {
        matches!(self, Self::Dump | Self::TextDump | Self::Stream(_))
    }

    /// It tells how other files were made, and holds nothing of the machine.
    pub(crate) fn is_about_files(self) -> bool {
        matches!(self, Self::Receipt | Self::OwnReceipt | Self::Paired | Self::Table(table::Kind::Shots))
    }
}

/// As UTF-8, whatever byte-order mark it has.
fn decoded(path: &Path) -> Result<impl Read + use<>> {
    let mut builder = DecodeReaderBytesBuilder::new();
    Ok(builder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(File::open(path).about_file(path)?))
}

pub fn text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&files::read(path, MOST_TEXT_BYTES)?).0.into_owned())
}

pub fn json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&text(path)?).about_file(path)
}

/// Decimal, or hexadecimal after `0x`. A spreadsheet or a data frame may have saved 12 as `12.0` or `1.2E+01`.
pub fn number(text: &str) -> Option<i64> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().or_else(|| {
            let is_whole = |real: &f64| real.fract() == 0.0 && real.abs() <= u32::MAX.into() && text.contains('.');
            text.parse().ok().filter(is_whole).map(|real| real as i64)
        }),
    }
}

/// A file's path from a folder, with `/` between the parts.
pub fn name_within(folder: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(folder).unwrap_or(file).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

/// Text that is safe in a file's name and in a spreadsheet's cell, where it cannot start a formula.
pub fn plain_name(text: &str) -> String {
    const LONGEST: usize = 100;
    let plain = |letter: char| if letter.is_ascii_alphanumeric() || "._-".contains(letter) { letter } else { '_' };
    text.trim_start_matches(|first: char| !first.is_ascii_alphanumeric()).chars().take(LONGEST).map(plain).collect()
}

/// As typed in an option: always hexadecimal.
pub fn address(text: &str) -> std::result::Result<u32, &'static str> {
    let digits = text.trim_start_matches('$').trim_start_matches("0x").trim_start_matches("0X");
    u32::from_str_radix(digits, 16).map_err(|_| "write an address in hexadecimal, as 0x06000000")
}
