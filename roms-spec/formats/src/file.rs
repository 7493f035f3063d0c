//! A file, whatever holds it. It can be sampled, read whole, streamed, read at random, or opened as an archive.

use std::fmt;
use std::io::{self, Read, Write};
use std::sync::{Arc, OnceLock};

use crate::budget::{Budget, MOST_MEMBER_BYTES, check_size, read_up_to};
use crate::store::Store;
use crate::{Bytes, FormatError, Result, Tree, archive};

/// Enough to tell what a file may be.
const HEAD_BYTES: u64 = 4096;

pub(crate) type Consumer<'a> = dyn FnMut(&mut dyn Read) -> Result<()> + 'a;

/// Where a file's bytes come from.
pub(crate) trait Source: Send + Sync + 'static {
    fn stream(&self, consume: &mut Consumer) -> Result<()>;

    /// `None` if they would have to be unpacked.
    fn store(&self) -> Result<Option<Store>>;
}

impl<F: Fn() -> Result<Store> + Send + Sync + 'static> Source for F {
    fn stream(&self, consume: &mut Consumer) -> Result<()> {
        consume(&mut self()?.reader())
    }

    fn store(&self) -> Result<Option<Store>> {
        self().map(Some)
    }
}

/// What the files of one folder or archive share.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub budget: Arc<Budget>,
    /// How many archives they are in.
    pub nesting: usize,
}

/// Clones share what has been read.
#[derive(Clone)]
pub struct File(Arc<Shared>);

struct Shared {
    /// For messages.
    label: String,
    size: u64,
    origin: Origin,
    source: Box<dyn Source>,
    contents: OnceLock<Result<Bytes>>,
    unpacked: OnceLock<Result<Store>>,
    members: OnceLock<Result<Option<Tree>>>,
}

impl File {
    pub(crate) fn new(label: impl fmt::Display, size: u64, origin: &Origin, source: impl Source) -> Self {
        Self(Arc::new(Shared {
            label: label.to_string(),
            size,
            origin: origin.clone(),
            source: Box::new(source),
            contents: OnceLock::new(),
            unpacked: OnceLock::new(),
            members: OnceLock::new(),
        }))
    }

    /// One that has been read already, or has failed to be.
    pub(crate) fn in_memory(label: &str, size: u64, contents: Result<Bytes>) -> Self {
        Self::new(label, size, &Origin::default(), move || contents.clone().map(Store::in_memory))
    }

    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// Exactly [`size`](Self::size) bytes, which are kept.
    pub fn contents(&self) -> Result<Bytes> {
        self.0.contents.get_or_init(|| self.read(|reader| self.0.origin.budget.read(self.size(), reader))).clone()
    }

    /// For a file of any size. Nothing is kept.
    pub fn copy_to(&self, writer: &mut dyn Write) -> Result<()> {
        self.read(|reader| {
            let copied = io::copy(&mut reader.take(self.size().saturating_add(1)), writer);
            check_size(self.size(), copied.map_err(FormatError::new)?)
        })
    }

    /// What it holds, if it is a zip, a 7z or a gzip.
    pub fn members(&self) -> Result<Option<Tree>> {
        self.0.members.get_or_init(|| archive::open(self)).clone()
    }

    pub fn head(&self) -> Result<Vec<u8>> {
        self.read(|reader| read_up_to(HEAD_BYTES.min(self.size()), reader).map_err(FormatError::new))
    }

    pub(crate) fn store(&self) -> Result<Store> {
        let Shared { label, size, origin, source, unpacked, .. } = &*self.0;
        let unpack = || {
            origin.budget.unpack(label, Some(*size), MOST_MEMBER_BYTES, |spool| {
                source.stream(&mut |reader| spool.append(reader))
            })
        };
        let store = source.store().transpose().unwrap_or_else(|| unpacked.get_or_init(unpack).clone());
        store.map_err(|error| error.about(label))
    }

    pub(crate) fn label(&self) -> &str {
        &self.0.label
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    fn read<T: Default>(&self, mut read: impl FnMut(&mut dyn Read) -> Result<T>) -> Result<T> {
        let mut value = T::default();
        let streamed = self.0.source.stream(&mut |reader| read(reader).map(|read| value = read));
        streamed.map(|()| value).map_err(|error| error.about(self.label()))
    }
}

impl fmt::Debug for File {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "File of {} bytes", self.size())
    }
}
