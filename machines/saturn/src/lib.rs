//! The Sega Saturn: two SH-2s, the SCU and the SMPC, wired to the video, sound and CD crates, around a boot ROM.

mod backup;
mod board;
mod config;
mod events;
mod external;
mod firmware;
mod inspect;
mod lanes;
mod machine;
mod map;
mod scu;
mod sh7604;
mod smpc;
mod state;
#[cfg(test)]
mod tests;
mod timebase;
mod turns;

pub use config::Config;
pub use firmware::{Firmware, ROM_SIZE};
pub use machine::Saturn;
pub use timebase::CYCLES_PER_SECOND;
pub use undercroft_formats::disc::Disc;
pub use undercroft_saturn_video::Standard;
