//! How far long work has got. Files are unpacked wherever they are first needed, so one listener serves the process.

use std::io::{self, Write};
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

    /// Advances by whatever is written.
    pub fn counting(&mut self, writer: impl Write) -> impl Write {
        Counting(self, writer)
    }

    pub fn finish() {
        LISTENER.get().inspect(|listener| listener(None));
    }
}

struct Counting<'a, 'name, W>(&'a mut Progress<'name>, W);

impl<W: Write> Write for Counting<'_, '_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes).inspect(|&count| self.0.advance(count as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
