//! Traces: recording them, reading ours and other emulators', showing them, and finding where two first part.
//! `docs/traces.md` describes the commands and the file format.

mod against;
mod compare;
mod file;
mod firestaff;
mod isa;
mod logs;
mod record;
mod recorder;
mod trace;
mod view;

pub use against::compare_against;
pub use compare::{CompareOptions, Comparison, Divergence, FieldDifference, Side, Verdict, compare};
pub use isa::{Isa, Registers};
pub use record::{Access, Body, Cpu, Detail, Event, Header, Instruction, Kind, LoadMap, Record, Value};
pub use recorder::{Recording, Selection, Summary};
pub use trace::{Facts, Format, HEAD_BYTES, Position, Trace, detect, format_of};
pub use view::{Style, ViewOptions, show};
