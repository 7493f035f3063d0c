//! What is at an address: the instruction there, and the program, file and symbol that it belongs to.
//!
//! Programs come and go, unpack themselves and overwrite each other. So [`Symbols`] holds names as offsets into
//! programs, and a [`Layout`] says where those programs are at one moment.

mod disassembly;
mod files;
mod hunks;
mod import;
mod labels;
mod layout;
mod program;
mod symbols;

pub use disassembly::{Flow, Instruction, LONGEST_INSTRUCTION, Shape, advance, disassemble, linear, pc_text, shape};
pub use import::{Imported, Placing, text};
pub use labels::Label;
pub use layout::{FileOffset, Layout, Location, Offset, Resident};
pub use program::same_name;
pub use symbols::{Expected, Signature, Symbol, Symbols};
pub use undercroft_titles::{Field, Structure};

/// A file of symbols, or a name, that cannot be taken.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SymbolError(String);

impl SymbolError {
    fn new(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

type Result<T> = std::result::Result<T, SymbolError>;
