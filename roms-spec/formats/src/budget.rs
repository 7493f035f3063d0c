//! Limits on what one folder or archive, with all that is nested in it, may take of the host.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::SpooledTempFile;

use crate::store::Store;
use crate::{Bytes, FormatError, Progress, Result};

/// The largest file that is read whole.
const MOST_FILE_BYTES: u64 = 256 << 20;
const MOST_HELD_BYTES: u64 = 1 << 30;
/// The largest disc or inner archive that is unpacked. No compact disc's image reaches 1.1 GiB.
pub(crate) const MOST_MEMBER_BYTES: u64 = 2 << 30;
pub const MOST_UNPACKED_BYTES: u64 = 8 << 30;
/// What is unpacked stays in memory while it is this small, and while there is no more than this of it in all.
const SMALL_BYTES: usize = 16 << 20;
const MOST_SMALL_BYTES: u64 = 256 << 20;
const CHUNK_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Budget {
    held: AtomicU64,
    unpacked: AtomicU64,
}

impl Budget {
    /// Reads a file that is said to have `size` bytes.
    pub fn read(&self, size: u64, reader: impl Read) -> Result<Bytes> {
        if size > MOST_FILE_BYTES {
            return Err(too_large(MOST_FILE_BYTES));
        }
        if self.held.fetch_add(size, Ordering::Relaxed) + size > MOST_HELD_BYTES {
            return Err(FormatError(format!("more than {} MiB read from one folder", MOST_HELD_BYTES >> 20)));
        }
        let bytes = read_up_to(size + 1, reader).map_err(FormatError::new)?;
        check_size(size, bytes.len() as u64).map(|()| bytes.into())
    }

    /// Unpacks at most `most` bytes, to memory or to a temporary file that has no name and so cannot be left behind.
    pub fn unpack(
        &self,
        name: &str,
        size: Option<u64>,
        most: u64,
        write: impl FnOnce(&mut Spool) -> Result<()>,
    ) -> Result<Store> {
        let so_far = self.unpacked.load(Ordering::Relaxed);
        let file = SpooledTempFile::new(if so_far < MOST_SMALL_BYTES { SMALL_BYTES } else { 0 });
        let progress = Progress { doing: "unpacking", name, bytes: 0, total: size };
        let mut spool = Spool { file, progress, most, budget: self };
        spool.check_room(size.unwrap_or(0))?;
        let written = write(&mut spool);
        Progress::finish();
        written?;
        check_size(size.unwrap_or(spool.progress.bytes), spool.progress.bytes)?;
        Ok(Store::seeking(spool.progress.bytes, spool.file))
    }
}

pub(crate) struct Spool<'a> {
    file: SpooledTempFile,
    progress: Progress<'a>,
    most: u64,
    budget: &'a Budget,
}

impl Spool<'_> {
    pub fn append(&mut self, reader: &mut dyn Read) -> Result<()> {
        loop {
            let chunk = read_up_to(CHUNK_BYTES as u64, &mut *reader)
                .map_err(|error| FormatError(format!("damaged or truncated: {error}")))?;
            let count = chunk.len() as u64;
            if count == 0 {
                return Ok(());
            }
            self.check_room(count)?;
            if let Some(size) = self.progress.total {
                check_size(size, size.max(self.progress.bytes + count))?;
            }
            self.file.write_all(&chunk).map_err(|error| {
                FormatError(format!("cannot unpack it into {} (set TMPDIR): {error}", std::env::temp_dir().display()))
            })?;
            self.budget.unpacked.fetch_add(count, Ordering::Relaxed);
            self.progress.advance(count);
        }
    }

    fn check_room(&self, more: u64) -> Result<()> {
        if more > self.most - self.progress.bytes {
            Err(too_large(self.most))
        } else if self.budget.unpacked.load(Ordering::Relaxed) + more > MOST_UNPACKED_BYTES {
            Err(FormatError(format!("the archives unpack to more than the limit of {} GiB", MOST_UNPACKED_BYTES >> 30)))
        } else {
            Ok(())
        }
    }
}

pub(crate) fn read_up_to(most: u64, reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(most.min(CHUNK_BYTES as u64) as usize);
    reader.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn check_size(listed: u64, found: u64) -> Result<()> {
    let differs = || FormatError(format!("it was listed with {listed} bytes and now has another size"));
    (listed == found).then_some(()).ok_or_else(differs)
}

fn too_large(limit: u64) -> FormatError {
    FormatError(format!("larger than the limit of {} MiB", limit >> 20))
}
