//! What receipts and manifests say of the files beside them, and whether that is so.

use std::path::{Path, PathBuf};

use undercroft::{About, Result, files};

use super::mednafen::Stream;
use super::table::{self, Table};
use super::{Format, fields};
use crate::receipt::{self, Receipt};

pub const RUNTIME_STREAM: &str = "runtime-vdp12.raw";
pub const MEDNAFEN_MANIFEST: &str = "manifest.txt";
pub const CROP_FOLDER: &str = "viewport_224x136";
pub const STARTUP_PREFIX: &str = "startup-";

const ROW_COUNT_KEYS: [&str; 3] = ["trace_rows", "rows", "row_count"];

#[derive(Default)]
pub struct Claims {
    /// Each with the file that it is about, if it is about one.
    losses: Vec<(Option<PathBuf>, String)>,
    files: Vec<(PathBuf, Claim)>,
    /// Other people's manifests are published without the files that they list.
    needs_files: bool,
}

enum Claim {
    Sha256(String),
    /// Rows of a table, or records of a stream.
    Count(i64),
}

impl Claims {
    pub fn of(path: &Path, format: Format) -> Result<Self> {
        let mut claims = Self::default();
        match format {
            Format::OwnReceipt => {
                let receipt = Receipt::open(path)?;
                let listed = receipt.files.into_iter();
                claims.files.extend(listed.map(|(name, hash)| (path.with_file_name(name), Claim::Sha256(hash))));
                claims.losses.extend(receipt.shortfall.map(|reason| (None, reason)));
                claims.needs_files = true;
            }
            Format::Receipt => claims.add_receipt(path)?,
            Format::Table(kind @ (table::Kind::Shots | table::Kind::Crops)) => {
                let mut table = Table::open(path)?;
                while table.advance()? {
                    let listed = table.named_cell(if kind == table::Kind::Shots { "path" } else { "filename" });
                    let name = listed.rsplit(['/', '\\']).next().unwrap_or_default();
                    let crop = Some(path.with_file_name(CROP_FOLDER).join(name)).filter(|crop| crop.is_file());
                    let hash = Claim::Sha256(table.named_cell("sha256").to_owned());
                    claims.files.push((crop.unwrap_or_else(|| path.with_file_name(name)), hash));
                }
            }
            _ => {}
        }
        Ok(claims)
    }

    fn add_receipt(&mut self, path: &Path) -> Result<()> {
        let fields = fields::receipt(path)?;
        let get = |wanted: &str| fields.iter().find(|(key, _)| key == wanted).map(|(_, value)| &**value);
        let bundled = get("format").and_then(|format| Some(format.strip_prefix("ymir-")?.split_once("-bundle")?.0));
        let subject = (get("trace_file").map(|name| files::name(name.as_ref())))
            .or(bundled.map(|name| files::name(format!("{}-trace.csv", name.trim_end_matches("-trace")).as_ref())))
            .or(get("frame_limit").map(|_| RUNTIME_STREAM.to_owned()))
            .map(|name| path.with_file_name(name));
        // Ymir's debug bundle speaks of several traces, each with its own start to its keys.
        let part_of = |key: &str| {
            let (start, _) = key.split_once("_trace_")?;
            Some(path.with_file_name(files::name(get(&format!("{start}_trace_file"))?.as_ref())))
        };
        for (key, value) in &fields {
            let rows = super::number(value).filter(|_| key.ends_with("_trace_rows"));
            let table = part_of(key).filter(|file| !matches!(Format::of(file), Ok(Format::Text)));
            self.files.extend(table.zip(rows.map(Claim::Count)));
            let is_zero = matches!(&**value, "0" | "false");
            let is_short = key == "captured_native_frames" && get("requested_native_frames") != Some(value);
            if (key.contains("dropped") && !is_zero) || (key.ends_with("_complete") && is_zero) || is_short {
                self.losses.push((part_of(key).or(subject.clone()), format!("it is not whole: {key}={value}")));
            }
        }
        let count = ROW_COUNT_KEYS.into_iter().chain(["frame_limit"]).find_map(get).and_then(super::number);
        self.files.extend(subject.zip(count.map(Claim::Count)));

        let hashes: Vec<_> = fields.iter().filter(|(key, _)| key == "frame_sha256").collect();
        if !hashes.is_empty() {
            let shots = beside(path, |name| name.starts_with(STARTUP_PREFIX) && name.ends_with(".png"))?;
            if !shots.is_empty() && shots.len() != hashes.len() {
                self.losses.push((None, format!("it lists {} pictures, and {} are there", hashes.len(), shots.len())));
            }
            self.files.extend(shots.into_iter().zip(hashes.iter().map(|(_, hash)| Claim::Sha256(hash.clone()))));
        }
        Ok(())
    }

    /// Keeps what it says of one file.
    pub fn about(mut self, file: &Path) -> Self {
        let is_it = |path: &Path| path.file_name() == file.file_name() && path.parent() == file.parent();
        self.losses.retain(|(subject, _)| subject.as_deref().is_some_and(is_it));
        self.files.retain(|(path, _)| is_it(path));
        self
    }

    /// Keeps what it says with no file's help.
    pub fn alone(self) -> Self {
        Self { files: Vec::new(), ..self }
    }

    /// What is wrong, and how many of the files are not there to check.
    pub fn check(&self) -> Result<(Vec<String>, usize)> {
        let mut flaws: Vec<_> = self.losses.iter().map(|(_, loss)| loss.clone()).collect();
        let mut absent = 0;
        for (path, claim) in &self.files {
            let name = path.display();
            match claim {
                _ if !path.is_file() && self.needs_files => flaws.push(format!("{name} is missing")),
                _ if !path.is_file() => absent += 1,
                Claim::Sha256(hash) if !receipt::hash_file(path)?.eq_ignore_ascii_case(hash) => {
                    flaws.push(format!("{name} does not have the hash that is listed"));
                }
                Claim::Sha256(_) => {}
                Claim::Count(due) => {
                    let found = count(path)?;
                    flaws.extend((found != *due).then(|| format!("{name} has {found} whole records, not {due}")));
                }
            }
        }
        Ok((flaws, absent))
    }
}

/// The receipts that may speak of a file.
pub fn receipts_beside(file: &Path) -> Result<Vec<PathBuf>> {
    beside(file, |name| [receipt::FILE, MEDNAFEN_MANIFEST].contains(&name) || name.ends_with("-bundle.txt"))
}

/// Sorted by name.
fn beside(file: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let folder = file.with_file_name(".");
    let names = folder.read_dir().about_file(&folder)?.flatten().map(|entry| entry.file_name());
    let wanted = names.filter(|name| name.to_str().is_some_and(&is_wanted));
    let mut paths: Vec<_> = wanted.map(|name| file.with_file_name(name)).filter(|path| path.is_file()).collect();
    paths.sort();
    Ok(paths)
}

/// Up to any damage.
fn count(path: &Path) -> Result<i64> {
    Ok(match Format::of(path)? {
        Format::Table(_) => {
            let mut table = Table::open(path)?;
            std::iter::from_fn(|| table.advance().unwrap_or(false).then_some(())).count()
        }
        Format::Stream(kind) => {
            let mut stream = Stream::open(path, kind)?;
            std::iter::from_fn(|| stream.next().ok()?).count()
        }
        _ => 0,
    } as i64)
}
