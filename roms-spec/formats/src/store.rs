//! Bytes that are read a little at a time: a host file, an archive's member, or what a CHD unpacks to.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use crate::Bytes;

type Fill = dyn FnMut(u64, &mut [u8]) -> io::Result<()> + Send;

#[derive(Clone)]
pub(crate) struct Store {
    pub size: u64,
    fill: Arc<Mutex<Fill>>,
}

impl Store {
    /// `fill` is never asked for anything past `size`.
    pub fn new(size: u64, fill: impl FnMut(u64, &mut [u8]) -> io::Result<()> + Send + 'static) -> Self {
        Self { size, fill: Arc::new(Mutex::new(fill)) }
    }

    pub fn seeking(size: u64, mut file: impl Read + Seek + Send + 'static) -> Self {
        Self::new(size, move |offset, bytes| {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(bytes)
        })
    }

    pub fn in_memory(all: Bytes) -> Self {
        Self::new(all.len() as u64, move |offset, bytes| (&all[offset as usize..]).read_exact(bytes))
    }

    /// As much of that stretch as there is.
    pub fn part(&self, start: u64, size: u64) -> Self {
        let whole = self.clone();
        Self::new(size.min(self.size.saturating_sub(start)), move |offset, bytes| {
            whole.read(start + offset, bytes).map(drop)
        })
    }

    /// Gives how many bytes there were; the rest of `bytes` is left alone.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.size.saturating_sub(offset).min(bytes.len() as u64) as usize;
        if count > 0 {
            self.fill.lock().unwrap_or_else(PoisonError::into_inner)(offset, &mut bytes[..count])?;
        }
        Ok(count)
    }

    pub fn has(&self, offset: u64, mark: &[u8]) -> bool {
        let mut found = vec![0; mark.len()];
        self.read(offset, &mut found).is_ok_and(|count| found[..count] == *mark)
    }

    pub fn reader(&self) -> Reader {
        Reader { store: self.clone(), position: 0 }
    }
}

#[derive(Clone)]
pub(crate) struct Reader {
    store: Store,
    pub position: u64,
}

impl Read for Reader {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.store.read(self.position, bytes).inspect(|&count| self.position += count as u64)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(step) => self.store.size.checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
