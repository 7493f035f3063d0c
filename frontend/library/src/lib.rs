//! The library that embedders call. A [`Session`] is one run of one machine:
//!
//! ```no_run
//! use undercroft::{MachineKind, Options, Session, Source};
//!
//! let options = Options { source: Source::Demo(MachineKind::Pc), frames: Some(100), ..Options::default() };
//! let mut session = Session::start(options)?;
//! let end = session.run()?; // or `step`, for a frame at a time
//! println!("{}", undercroft::frame_hash(&session.picture()?));
//! session.finish(&end)?;
//! # Ok::<(), undercroft::Error>(())
//! ```

mod blueprint;
mod capture;
mod choice;
mod console;
mod error;
pub mod expression;
mod extract;
mod file_place;
pub mod files;
mod hooks;
mod identify;
mod mount;
mod options;
mod script;
mod session;
mod settings;
mod stored;
mod systems;
mod words;

pub use blueprint::{Blueprint, Disk};
pub use capture::{encode_png, encode_ppm, frame_hash, save_picture};
pub use console::{ConsoleFilter, printable};
pub use error::{About, Error, Result, suggestion};
pub use extract::{Extraction, OutputFolder};
pub use file_place::FilePlace;
pub use hooks::{Bound, bind};
pub use identify::Description;
pub use options::{Options, Source};
pub use session::{End, Event, Leg, Moment, Progress, Replay, Report, Session, Time, Timeline, Verdict, jump};
pub use settings::Settings;
pub use stored::{GameSaves, MediumHash, StoredSaves};
pub use systems::MachineKind;
pub use undercroft_formats::{Progress as MediaProgress, hush_decoder_panics};
pub use undercroft_hooks::{Account as HookAccount, HookMode};
pub use undercroft_machine::{EngineKind, Frame, Input, Key, Machine, MouseButton, SAMPLE_RATE, Sample};
