//! Host code in place of guest routines. `docs/hooks.md` is the manual.
//!
//! A hook is a routine on the host, with a [`Binding`] that says where the guest's is and how it is called. [`Hooked`]
//! runs any machine with an observer that watches those entries, so no guest byte changes. There it either follows the
//! guest's routine and compares, or takes its place. A [`Study`] finds bindings by watching a run.

mod binding;
mod call;
mod contracts;
mod dispatch;
mod hook;
mod isa;
mod ledger;
mod lzexe;
mod machine;
mod record;
mod study;
mod user;
mod value;

pub use binding::{Binding, HookFile, Pattern};
pub use hook::{Hooks, Locator};
pub use isa::Isa;
pub use ledger::{Account, Ledger, Mismatch};
pub use machine::Hooked;
pub use study::Study;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum HookMode {
    /// Only those that change nothing that the guest can see.
    #[default]
    Exact,
    Off,
    /// Bound routines are replaced too, once their first calls have been checked.
    Fast,
    /// Every call of a bound routine is checked, and none is replaced.
    Verify,
    /// As `Verify`, and then what a binding calls scratch is spoiled. A run that stays the same did not need it.
    Trial,
}

impl strum::VariantNames for HookMode {
    const VARIANTS: &[&str] = &["exact", "off", "fast", "verify"];
}

/// A file of hooks that cannot be taken.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct HookError(String);

impl HookError {
    fn new(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

type Result<T> = std::result::Result<T, HookError>;
