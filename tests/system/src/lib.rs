//! Runs whole machines and looks at what comes out. `docs/compatibility.md` describes the list of programs.

mod check;
mod dosbox_log;
pub mod drills;
mod list;
mod run;
mod scratch;
mod shelf;

pub use check::{Checked, check};
pub use dosbox_log::dosbox_log;
pub use list::{Case, cases};
pub use run::{Outcome, run};
pub use scratch::Scratch;
pub use shelf::Shelf;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The first twelve digits of a SHA-256, as the list writes it.
pub fn short_hash(bytes: &[u8]) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}
