//! Bad usage or bad input, in words that name the cause.

use std::fmt::Display;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

/// Returns early with a formatted [`Error`].
#[macro_export]
macro_rules! refuse {
    ($($format:tt)*) => { return Err($crate::Error::new(format_args!($($format)*))) };
}
pub(crate) use refuse;

/// Says what an error is about.
pub trait About<T>: Sized {
    fn about(self, subject: impl Display) -> Result<T>;

    fn about_file(self, path: &Path) -> Result<T> {
        self.about(path.display())
    }
}

impl<T, E: Display> About<T> for std::result::Result<T, E> {
    fn about(self, subject: impl Display) -> Result<T> {
        self.map_err(|cause| Error(format!("{subject}: {cause}")))
    }
}

/// `; did you mean ...?` for the known word nearest to a mistyped one, or nothing if none is near.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LEAST_LIKENESS: f64 = 0.8;
    let word = word.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name))
        .filter(|&(likeness, _)| likeness >= LEAST_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}
