//! What the frontend knows of each machine. A new machine is one more module here, and one more [`MachineKind`].

pub(crate) mod amiga;
mod pc;
mod saturn;
mod st;

use undercroft_formats::{Platform, Tree};
use undercroft_machine::{Machine, Overlay};

pub(crate) use pc::blank_floppy as blank_pc_floppy;

use crate::expression::Notation;
use crate::mount::Mount;
use crate::settings::SettingsReader;
use crate::stored::MediumHash;
use crate::{Options, Result};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum MachineKind {
    Pc,
    St,
    Amiga,
    Saturn,
}

impl From<Platform> for MachineKind {
    fn from(platform: Platform) -> Self {
        match platform {
            Platform::Pc => Self::Pc,
            Platform::St => Self::St,
            Platform::Amiga => Self::Amiga,
            Platform::Saturn => Self::Saturn,
        }
    }
}

impl MachineKind {
    pub(crate) fn system(self) -> &'static System {
        match self {
            Self::Pc => &pc::SYSTEM,
            Self::St => &st::SYSTEM,
            Self::Amiga => &amiga::SYSTEM,
            Self::Saturn => &saturn::SYSTEM,
        }
    }
}

/// The built-in rehearsal's files and command.
type Demo = fn() -> (undercroft_formats::Media, Option<&'static str>);

pub(crate) struct System {
    pub notation: Notation,
    /// How its programs' file names end.
    pub program_endings: &'static [&'static str],
    pub demo: Demo,
    pub demo_symbols: &'static str,
    /// Takes the machine's settings, and checks them and the media.
    pub plan: fn(&Mount, &Options, &mut SettingsReader) -> Result<Plan>,
}

/// Gives a machine at power-on. The overlay is only looked at, since the program to start may be one that an earlier run
/// installed. With none, the machine is for taking on a state, and what it would start does not matter.
type Build = dyn Fn(Option<&Overlay>) -> Result<Box<dyn Machine>>;

pub(crate) struct Plan {
    pub build: Box<Build>,
    pub drives: usize,
    /// How many blank disks follow the user's.
    pub blank_disks: usize,
    /// The user's ROM files that the machine runs on.
    pub roms: Vec<MediumHash>,
    pub notes: Vec<String>,
}

const MOST_BLANK_DISKS: u32 = 16;
const USUAL_BLANK_DISKS: u32 = 3;

fn blank_disks(settings: &mut SettingsReader, default: u32) -> Result<usize> {
    Ok(settings.number("blank-disks", default, 0..=MOST_BLANK_DISKS)? as usize)
}

/// The name under which the guest sees a host file.
fn guest_name(folder: &Tree, name: &str) -> String {
    undercroft_drive::guest_name(folder, name).map_or_else(|| name.to_owned(), |name| name.to_string())
}
