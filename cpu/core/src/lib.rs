//! What every CPU shares.
//!
//! A CPU is a [`Guest`]: an array of 32-bit [`Slot`]s, and each instruction's meaning written once, generic over
//! [`Ops`]. The [`Interpreter`] performs those operations at once; the JIT records them. Either way the CPU knows only
//! a [`Bus`]: a [`Memory`], a [`Clock`], and the devices behind marked addresses.

mod bus;
mod core;
mod interpreter;
mod memory;
mod observer;
mod ops;
mod value;
mod window;

pub use self::core::{Architecture, Attached, Control, Core, Glimpse, MOST_REGISTERS, settle};
pub use bus::{Access, Bus, Clock, Direction, Endian, Space, locate, read, write};
pub use interpreter::Interpreter;
pub use memory::{Addressing, Marks, Memory, MemoryImage, News, PAGE_SIZE};
pub use observer::{Event, EventKind, Interest, Maker, Observer, Observers, Transfer, Watched};
pub use ops::{Guest, Ops, PC, Slot};
pub use value::{Binary, Function, Relation, Value, Width, Word};
pub use window::{Reach, WINDOW_BITS, WINDOW_SIZE, Window};
