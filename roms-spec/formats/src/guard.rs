//! The libraries for archives and CHDs index by values from the file, so damage can make them panic.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// `None` if the call panics.
pub(crate) fn survive<T>(call: impl FnOnce() -> T) -> Option<T> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    outcome.ok()
}

/// Keeps those panics off stderr, since each becomes an error that names the file. The hook is the whole process's, so
/// this is for a program to call.
pub fn hush_decoder_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            usual(panic);
        }
    }));
}
