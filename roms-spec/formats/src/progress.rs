//! How far long work has got. Files are unpacked wherever they are first needed, so one listener serves the process.

use std::sync::OnceLock;

/// Told again and again while work goes on, and then once with `None`.
type Listener = Box<dyn Fn(Option<Progress>) + Send + Sync>;

static LISTENER: OnceLock<Listener> = OnceLock::new();

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// Such as `unpacking`.
    pub doing: &'static str,
    pub name: &'a str,
    pub bytes: u64,
    /// A gzip does not say.
    pub total: Option<u64>,
}

impl Progress<'_> {
    /// Only the first call counts.
    pub fn listen(listener: impl Fn(Option<Progress>) + Send + Sync + 'static) {
        LISTENER.get_or_init(|| Box::new(listener));
    }

    pub fn advance(&mut self, bytes: u64) {
        self.bytes += bytes;
        LISTENER.get().inspect(|listener| listener(Some(*self)));
    }

    pub fn finish() {
        LISTENER.get().inspect(|listener| listener(None));
    }
}
