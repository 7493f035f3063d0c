//! A trace of any format, read as a stream.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use undercroft::{About, Error, Result};

use crate::record::{Detail, Header, LoadMap, Record};
use crate::{Kind, file, firestaff, logs};

/// How much of a file's start [`detect`] may need.
pub const HEAD_BYTES: u64 = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[strum(serialize = "Undercroft trace")]
    Undercroft,
    #[strum(serialize = "DOSBox log")]
    DosBox,
    #[strum(serialize = "Hatari log")]
    Hatari,
    #[strum(serialize = "Mednafen log")]
    Mednafen,
    #[strum(serialize = "Firestaff trace")]
    Firestaff,
}

/// From the first [`HEAD_BYTES`] of a file.
pub fn detect(head: &[u8]) -> Option<Format> {
    if head.starts_with(file::MAGIC) {
        return Some(Format::Undercroft);
    }
    let text = encoding_rs::UTF_8.decode(head).0;
    firestaff::name_in(&text).map(|_| Format::Firestaff).or_else(|| logs::detect(&text))
}

/// What is known of a trace, as far as it has been read.
#[derive(Clone, Debug)]
pub struct Facts {
    pub format: Format,
    pub header: Header,
    pub detail: Detail,
    pub map: LoadMap,
    /// Why it cannot be trusted to be whole.
    pub flaw: Option<String>,
}

impl Facts {
    pub(crate) fn new(format: Format, header: Header, detail: Detail) -> Self {
        Self { format, header, detail, map: LoadMap::default(), flaw: None }
    }

    /// The module and symbol at a record's PC.
    pub fn symbol(&self, record: &Record) -> Option<String> {
        self.map.name(self.header.cpus.get(usize::from(record.cpu))?.canonical(record.pc))
    }
}

/// Where to start reading.
#[derive(Clone, Copy, Debug)]
pub enum Position {
    Record(u64),
    Frame(u64),
}

pub(crate) trait Source {
    fn facts(&self) -> &Facts;

    /// Gives false at the end, or at a flaw that nothing can be read past.
    fn read(&mut self, record: &mut Record) -> Result<bool>;

    /// Passes over what is quick to pass over before that position.
    fn approach(&mut self, _position: Position) -> Result<()> {
        Ok(())
    }

    /// Looks through the rest for a flaw.
    fn drain(&mut self) -> Result<()> {
        let mut record = Record::default();
        while self.read(&mut record)? {}
        Ok(())
    }
}

fn head(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).about_file(path)?;
    Ok(head)
}

pub fn format_of(path: &Path) -> Result<Option<Format>> {
    Ok(detect(&head(path)?))
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Source>> {
    // Reading the head of a pipe would lose it.
    if path.exists() && !path.is_file() {
        return Err(Error::new("a trace is read from a plain file")).about_file(path);
    }
    let head = head(path)?;
    let text = encoding_rs::UTF_8.decode(&head).0;
    let source: Result<Box<dyn Source>> = match detect(&head) {
        Some(Format::Undercroft) => file::Reader::open(path).map(|reader| Box::new(reader) as _),
        Some(Format::Firestaff) => firestaff::Reader::open(path).map(|reader| Box::new(reader) as _),
        Some(format) => logs::open(path, format, &text),
        None if head.is_empty() => Err(Error::new("the file is empty")),
        None => Err(Error::new("this is not a trace of Undercroft, DOSBox, Hatari, Mednafen or Firestaff")),
    };
    source.about_file(path)
}

/// A trace being read.
pub struct Trace {
    source: Box<dyn Source>,
    start: Position,
    /// A bit for each that is wanted.
    kinds: u32,
}

impl Trace {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { source: open(path)?, start: Position::Record(0), kinds: u32::MAX })
    }

    pub fn facts(&self) -> &Facts {
        self.source.facts()
    }

    /// From now on, passes over records of other kinds.
    pub fn keep(&mut self, kinds: &[Kind]) {
        self.kinds = Kind::bits(kinds);
    }

    /// Goes forward to there. In our own format, that reads only the sections' headings.
    pub fn seek(&mut self, position: Position) -> Result<()> {
        self.start = position;
        self.source.approach(position)
    }

    /// Fills in the next record. Gives false at the end; then look at [`Facts::flaw`].
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.source.read(record)? {
            let is_reached = match self.start {
                Position::Record(number) => record.number >= number,
                Position::Frame(frame) => record.frame >= frame,
            };
            if is_reached && self.kinds & record.kind().bit() != 0 {
                self.start = Position::Record(0);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Source for Trace {
    fn facts(&self) -> &Facts {
        self.facts()
    }

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.read(record)
    }
}
