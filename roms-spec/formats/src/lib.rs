//! Disk, archive and executable formats. Content decides what a file is, and the user's files are never written.

pub mod amiga_disk;
pub mod amiga_dos;
mod archive;
pub mod atari_disk;
mod big_endian;
mod bpb;
mod budget;
mod collection;
pub mod disc;
mod dos_program;
mod file;
pub mod ftl;
mod guard;
mod host_folder;
pub mod hunk;
mod kind;
mod media;
mod pc_floppy;
mod prg;
mod progress;
mod store;
mod tree;

use std::fmt::Display;
use std::sync::Arc;

pub use bpb::{Bpb, DIRECTORY_ENTRY_SIZE, SECTOR_SIZE};
pub use budget::MOST_UNPACKED_BYTES;
pub use collection::Collection;
pub use dos_program::{DosProgram, Mz};
pub use file::File;
pub use guard::hush_decoder_panics;
pub use kind::{Kind, Platform, atari_boot_sum};
pub use media::{DiskImage, Media};
pub use pc_floppy::{Geometry, PcFloppy};
pub use prg::Prg;
pub use progress::Progress;
pub use tree::{Node, Tree};

/// A file's contents, shared.
pub type Bytes = Arc<[u8]>;

/// Why something could not be read, in words for its owner.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FormatError(pub String);

impl FormatError {
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    /// The same cause, after the name of the file that it is about.
    pub fn about(self, name: impl Display) -> Self {
        Self(format!("{name}: {self}"))
    }

    /// Undoes [`about`](Self::about), so that the file can be named another way.
    fn without(self, name: &str) -> Self {
        self.0.strip_prefix(name).and_then(|rest| rest.strip_prefix(": ")).map(Self::new).unwrap_or(self)
    }

    fn truncated(what: &str, needed: usize, length: usize) -> Self {
        Self(format!("truncated: {what} needs {needed} bytes and the file has {length}"))
    }
}

type Result<T> = std::result::Result<T, FormatError>;
