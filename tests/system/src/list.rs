//! The committed list of third-party programs, and what each must do.

use std::collections::BTreeMap;

use serde::Deserialize;

const LISTS: [&str; 3] = [
    include_str!("../compatibility/pc.toml"),
    include_str!("../compatibility/st.toml"),
    include_str!("../compatibility/amiga.toml"),
];

/// `docs/compatibility.md` explains the fields.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub origin: String,
    pub shows: String,
    #[serde(default)]
    pub machine: String,

    /// The hash of a ROM to use in place of the built-in firmware.
    pub rom: Option<String>,
    /// The hash of its second half.
    pub extension: Option<String>,
    /// The hash of a disk image to start from, in place of a folder of programs.
    pub floppy: Option<String>,
    #[serde(default)]
    pub programs: BTreeMap<String, String>,
    #[serde(default)]
    pub beside: Vec<String>,
    #[serde(default)]
    pub texts: BTreeMap<String, String>,
    pub exec: Option<String>,
    #[serde(default)]
    pub settings: BTreeMap<String, String>,
    #[serde(default)]
    pub input: String,
    #[serde(default = "a_minute")]
    pub frames: u64,

    #[serde(default)]
    pub prints: Vec<String>,
    pub output: Option<String>,
    pub frame: Option<String>,
    pub exit: Option<u8>,
    pub stuck: Option<String>,
    pub writes: Option<Written>,
    #[serde(default)]
    pub sounds: bool,
    #[serde(default)]
    pub unsupported: Vec<String>,
    /// As `unsupported`, for a program that runs all the same.
    #[serde(default)]
    pub notes: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    pub bytes: usize,
    pub sha256: String,
}

fn a_minute() -> u64 {
    4200
}

pub fn cases() -> Vec<Case> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct List {
        machine: String,
        case: Vec<Case>,
    }
    let lists = LISTS.map(|text| toml::from_str::<List>(text).expect("the committed lists are well formed"));
    let of_machine =
        |List { machine, case }| case.into_iter().map(move |case| Case { machine: machine.clone(), ..case });
    lists.into_iter().flat_map(of_machine).collect()
}
