//! The schema of the files in `data/`.

use std::sync::LazyLock;

use serde::Deserialize;
use undercroft_formats::Platform;

pub fn titles() -> &'static [Title] {
    static TITLES: LazyLock<[Title; 4]> = LazyLock::new(|| {
        [
            include_str!("../data/captive.toml"),
            // The Amiga's folder also has the files that the ST's is known by, so it is tried first.
            include_str!("../data/csb-amiga.toml"),
            include_str!("../data/csb-st.toml"),
            include_str!("../data/nexus.toml"),
        ]
        .map(|text| toml::from_str(text).expect("a test parses the built-in titles"))
    });
    &*TITLES
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Title {
    pub id: String,
    pub name: String,
    pub machine: Platform,
    /// The guest command that starts it, from the first part's folder.
    pub launch: String,
    /// Its disks start themselves, so `launch` is only for loose files.
    #[serde(default)]
    pub boots: bool,
    /// What it prints on the console when it gives up.
    pub failure_text: Option<String>,
    /// The one to start from is first.
    pub parts: Vec<Part>,
    #[serde(default)]
    pub modules: Vec<Module>,
    #[serde(default)]
    pub structures: Vec<Structure>,
}

/// One of a title's disks, or its folder.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    /// What the game looks for on the original disk that plain sectors cannot hold.
    pub protection: Option<String>,
    /// A folder that has all of these is this part, whatever their contents.
    pub recognised_by: Vec<FileFacts>,
    /// The first that matches is taken.
    pub editions: Vec<Edition>,
    pub files: Vec<FileFacts>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edition {
    pub name: String,
    /// Of the disk image, or of one of the files that the part is recognised by.
    pub sha256: String,
    /// Somebody has reworked it: it has no protection, and its files are not the original's.
    #[serde(default)]
    pub adapted: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileFacts {
    /// Without its folder.
    pub name: String,
    /// The name is a guess, so any file with the right size and hash will do.
    #[serde(default)]
    pub inferred: bool,
    pub size: Option<u64>,
    /// Each hash that an unaltered copy is known to have.
    #[serde(default)]
    pub sha256: Vec<String>,
}

/// A program as it is in memory, once it has unpacked itself.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Module {
    /// The file that is loaded.
    pub name: String,
    /// Where it lies, on a machine with no system to say so. Only its signature then shows that it is resident.
    pub base: Option<u32>,
    /// The loaded program whose place it takes, if it is not loaded under its own name.
    pub replaces: Option<String>,
    /// The memory space that it lies in, if not the first.
    pub space: Option<String>,
    /// With its variables. A module that gives its size is taken to list all its symbols.
    pub size: Option<u32>,
    pub file: Option<Stored>,
    pub signature: Option<Signature>,
    pub sections: Vec<Section>,
}

/// Where a module's image lies in its file.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    /// The file, if it has another name than the module.
    pub name: Option<String>,
    pub start: u32,
    pub size: Option<u32>,
    /// The file is packed, and these are its figures once unpacked.
    #[serde(default)]
    pub unpacked: bool,
}

/// Code whose presence shows that a module has been unpacked.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    pub offset: u32,
    /// In hexadecimal, with spaces between.
    pub bytes: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub name: String,
    /// From the module's first byte, where it is known.
    pub start: Option<u32>,
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Symbol {
    /// From the start of its section.
    pub offset: u32,
    pub name: String,
    #[serde(default)]
    pub inferred: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    pub name: String,
    /// The symbol at which an array of them lies.
    pub at: Option<String>,
    pub size: u32,
    pub count: Option<u32>,
    /// Those that are known.
    #[serde(default)]
    pub fields: Vec<Field>,
}

/// An integer in the machine's byte order.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub offset: u32,
    pub size: u32,
    pub name: String,
    /// For a bit field: its lowest bit, and how many it has.
    pub bits: Option<[u32; 2]>,
}
