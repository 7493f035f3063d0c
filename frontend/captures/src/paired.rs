//! Firestaff's paired-capture manifest: pictures from the original and from Firestaff, each bound to a game state.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Region;

pub const SCHEMA: &str = "firestaff.parity.paired_capture.v2";
pub const GAME_IDS: [&str; 5] = ["dm1", "csb", "dm2", "theron", "nexus"];
/// Bindings that every side has, besides its state keys.
pub const CAPTURE_ID: &str = "captureId";
pub const IMAGE_HASH: &str = "imageSha256";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub schema: String,
    pub game_id: String,
    pub platform_id: String,
    pub reference_build_id: String,
    pub firestaff_build_id: Option<String>,
    pub frame_size: [usize; 2],
    pub comparison_state_keys: Vec<String>,
    pub regions: Vec<Region>,
    pub captures: Vec<Pair>,
}

#[derive(Serialize, Deserialize)]
pub struct Pair {
    pub id: String,
    pub reference: Side,
    pub firestaff: Option<Side>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Side {
    #[serde(flatten)]
    pub picture: Hashed,
    pub state: Value,
    pub state_evidence: Evidence,
}

#[derive(Serialize, Deserialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub file: Hashed,
    /// JSON Pointers into the file.
    pub bindings: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Hashed {
    /// From the manifest.
    pub path: String,
    pub sha256: String,
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter))
}

/// The JSON Pointer for a dotted key.
pub fn pointer(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1").replace('.', "/"))
}
