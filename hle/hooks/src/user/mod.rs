//! Users' own routines.

mod lua;
mod native;

pub(crate) use lua::Script;
pub(crate) use native::Native;
