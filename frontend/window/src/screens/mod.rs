//! What is seen outside the debugger. A screen only shows things, and answers with commands.

pub mod browser;
pub mod dialog;
pub mod overlays;
pub mod player;
mod preferences;
pub mod start;
pub mod theme;

use undercroft::MachineKind;

pub fn machine_name(machine: MachineKind) -> &'static str {
    match machine {
        MachineKind::Pc => "PC",
        MachineKind::St => "Atari ST",
        MachineKind::Amiga => "Amiga",
        MachineKind::Saturn => "Saturn",
    }
}
