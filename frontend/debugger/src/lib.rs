//! The debugger.

pub mod past;
