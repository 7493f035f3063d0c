//! The [`Machine`] interface, which is all that the debugger, the tracer and the window see, and the parts that every
//! machine is built from.

mod floppy;
mod frame;
mod input;
mod inspect;
mod machine;
mod pipe;
mod scheduler;
mod snapshot;
mod unsupported;

pub use floppy::{Floppy, check_insertion, floppy_part};
pub use frame::Frame;
pub use input::{Input, Key, MouseButton};
pub use inspect::{Beam, Chip, Command, Image, Inspect, PixelSource, Region, RegionKind, Voice};
pub use machine::{
    Counters, CpuView, Machine, MediaError, MemorySpace, Module, Output, Overlay, Register, SAMPLE_RATE, Sample, Stop,
};
pub use pipe::Pipe;
pub use scheduler::{Rate, Scheduler};
pub use snapshot::{Snapshot, SnapshotError};
pub use undercroft_cpu::{
    Architecture, Clock, Control, Core, Direction, Endian, Event, EventKind, Interest, MOST_REGISTERS, Maker, Observer,
    Observers, PAGE_SIZE, Space, Transfer, Watched, Width,
};
pub use undercroft_jit::{EngineKind, Skipped};
pub use unsupported::{Unsupported, UnsupportedLog};
