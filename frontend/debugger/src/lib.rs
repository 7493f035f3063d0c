//! The debugger. A [`Debugger`] has the operations, a [`Console`] the command language over them, and [`gdb`] serves
//! them to GDB. `docs/debugger.md` is the manual.
//!
//! ```
//! use undercroft::{MachineKind, Options, Session, Source};
//! use undercroft_debugger::past::Subject;
//! use undercroft_debugger::{Debugger, Motion};
//!
//! let options = Options { source: Source::Demo(MachineKind::Pc), ..Options::default() };
//! let mut debugger = Debugger::new(Session::start(options)?);
//! debugger.run(Motion::To("redraw".into()))?;
//! assert_eq!(debugger.evaluate("party.x")?, 3);
//!
//! let (place, _) = debugger.place("party.x")?;
//! let answer = debugger.who_wrote(Subject::Byte(debugger.canonical(place)))?.remove(0);
//! assert!(answer.to_string().contains("WARREN.EXE"));
//! # Ok::<(), undercroft::Error>(())
//! ```

mod answers;
mod breakpoint;
mod console;
mod debugger;
pub mod gdb;
mod ghidra;
mod judge;
mod look;
pub mod past;
mod run;
mod sentry;

pub use answers::{Author, Authorship, Cost, Deed, Lineage, Step};
pub use breakpoint::{Access, Breakpoint, Cause, Hit, Rule, Trigger};
pub use console::{Completions, Console, MOST_LINE_BYTES, Reply, Requests, Status};
pub use debugger::{Debugger, Message, Place};
pub use look::{Line, MOST_BYTES, Position};
pub use run::{Motion, Reason, Stop};
