//! Floppy disks: the drives, which CIA-B commands and CIA-A senses, and Paula's controller, which moves raw cells.

mod controller;
mod drives;

pub use controller::{Controller, Wires};
pub use drives::{Drives, Floppy, FloppyError};
