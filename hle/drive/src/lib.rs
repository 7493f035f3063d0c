//! The drives that DOS and GEMDOS share: one [`Drive`] interface over a folder with a write overlay, and over a FAT12
//! volume.
//!
//! A [`Path`] is a list of 8.3 names from a drive's root, and is only ever looked up in listings, so nothing that a
//! guest says becomes a host path.

mod alias;
mod disk_files;
mod drive;
mod fat;
mod floppy;
mod folder;
mod name;
mod path;
mod search;

pub use alias::guest_name;
pub use disk_files::{amiga_tracks, files_on};
pub use drive::{Attributes, Cursor, DeviceError, Drive, Entry, Error, Result, Space, Stamp};
pub use fat::{FatVolume, Layout, SectorDevice};
pub use floppy::FloppyDisk;
pub use folder::FolderDrive;
pub use name::{Name, Pattern};
pub use path::{Path, split_drive};
pub use search::{Search, Searches, Ticket};
