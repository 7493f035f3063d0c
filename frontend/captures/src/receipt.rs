//! `receipt.json`, which every capture has, whatever its layout: who made it, from what, and every file's hash.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use undercroft::{About, MediumHash, Moment, Result, Settings, refuse};

use crate::{Layout, read};

pub const FILE: &str = "receipt.json";
pub const MAGIC: &str = "undercroft_capture";
pub const VERSION: u32 = 1;
pub const PRODUCER: &str = concat!("Undercroft ", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(rename = "undercroft_capture")]
    pub version: u32,
    pub producer: String,
    pub layout: Layout,
    pub machine: String,
    pub title: Option<String>,
    pub media: Vec<MediumHash>,
    pub firmware_hash: String,
    pub settings: Settings,
    pub shots: Vec<Stamp>,
    /// Why the run did not reach what was asked for.
    pub shortfall: Option<String>,
    /// The SHA-256 of each, by its path from here.
    pub files: BTreeMap<String, String>,
}

/// When a capture was taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub label: Option<String>,
    pub moment: Moment,
    pub frames: u64,
    pub cycles: u64,
    pub instructions: u64,
    pub state_hash: String,
    pub frame_hash: String,
}

impl Receipt {
    pub fn open(path: &Path) -> Result<Self> {
        let value: serde_json::Value = read::json(path)?;
        if value[MAGIC].as_u64().is_some_and(|version| version > VERSION.into()) {
            refuse!("{}: this capture is from a later release of Undercroft", path.display());
        }
        let receipt: Self = serde_json::from_value(value).about_file(path)?;
        let is_inside = |name: &&String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if let Some(name) = receipt.files.keys().find(|name| !is_inside(name)) {
            refuse!("{}: `{name}` is outside the capture", path.display());
        }
        Ok(receipt)
    }
}

pub fn hash_file(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    File::open(path).and_then(|mut file| std::io::copy(&mut file, &mut hasher)).about_file(path)?;
    Ok(format!("{:x}", hasher.finalize()))
}
