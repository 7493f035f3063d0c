//! Which Amiga to build.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use undercroft_formats::ftl;
use undercroft_machine::EngineKind;

use crate::Floppy;

#[derive(Clone, Debug)]
pub struct Config {
    pub standard: Standard,
    pub chip: ChipRam,
    pub slow: SlowRam,
    pub fast: FastRam,
    pub timing: Timing,
    /// From one to four.
    pub drives: usize,
    /// Whether the cursor keys and the right Ctrl key are a joystick in port 2, rather than keys.
    pub joystick: bool,
    /// Whether a frame is the whole raster, rather than the display window.
    pub border: bool,
    /// The first starts in DF0.
    pub floppies: Vec<Floppy>,
    /// Those on the floppies, by their files' names, to be listed as modules while they are in RAM.
    pub ftl_modules: Vec<(String, ftl::Module)>,
    pub engine: EngineKind,
}

impl Default for Config {
    fn default() -> Self {
        let (standard, chip, slow, fast, timing, floppies, ftl_modules, engine) = Default::default();
        Self {
            standard,
            chip,
            slow,
            fast,
            timing,
            drives: 2,
            joystick: false,
            border: false,
            floppies,
            ftl_modules,
            engine,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum Standard {
    #[default]
    #[strum(to_string = "pal", serialize = "50")]
    Pal,
    #[strum(to_string = "ntsc", serialize = "60")]
    Ntsc,
}

impl Standard {
    /// An eighth of the crystal.
    pub(crate) fn slots_per_second(self) -> u64 {
        match self {
            Self::Pal => 3_546_895,
            Self::Ntsc => 3_579_545,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum ChipRam {
    #[default]
    #[strum(to_string = "512k", serialize = "512")]
    Half,
    #[strum(to_string = "1m", serialize = "1024k", serialize = "1024")]
    One,
}

impl ChipRam {
    pub fn bytes(self) -> u32 {
        (512 << 10) << self as u32
    }
}

/// The trapdoor's RAM, which the CPU reaches through Agnus, and the other chips not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum SlowRam {
    #[strum(to_string = "0", serialize = "none")]
    None,
    #[default]
    #[strum(to_string = "512k", serialize = "512")]
    Half,
    #[strum(to_string = "1m", serialize = "1024k", serialize = "1024")]
    One,
    #[strum(to_string = "1536k", serialize = "1.5m", serialize = "1536")]
    OneAndHalf,
}

impl SlowRam {
    pub fn bytes(self) -> u32 {
        (512 << 10) * self as u32
    }
}

/// A board on the expansion bus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
pub enum FastRam {
    #[default]
    #[strum(to_string = "0", serialize = "none")]
    None,
    #[strum(to_string = "1m", serialize = "1024k", serialize = "1024")]
    One,
    #[strum(to_string = "2m", serialize = "2048k", serialize = "2048")]
    Two,
    #[strum(to_string = "4m", serialize = "4096k", serialize = "4096")]
    Four,
    #[strum(to_string = "8m", serialize = "8192k", serialize = "8192")]
    Eight,
}

impl FastRam {
    pub fn bytes(self) -> u32 {
        if self == Self::None { 0 } else { (512 << 10) << self as u32 }
    }
}

/// When the CPU waits for its turn at chip RAM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Timing {
    /// While the blitter, the copper or many bitplanes take the slots that are the CPU's by design.
    #[default]
    Fast,
    /// Always: also when it has drifted out of step, onto the slots of refresh, sprites or a few bitplanes.
    Exact,
}

/// What was built. A state fits only its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hardware {
    pub standard: Standard,
    pub chip: ChipRam,
    pub slow: SlowRam,
    pub fast: FastRam,
    pub timing: Timing,
    pub joystick: bool,
    pub border: bool,
}

impl fmt::Display for Hardware {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { standard, chip, slow, fast, timing, joystick, border } = self;
        write!(formatter, "video={standard}, chip={chip}, slow={slow}, fast={fast}, timing={timing}, ")?;
        write!(formatter, "joystick={joystick} and border={border}")
    }
}
