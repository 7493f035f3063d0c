//! Reads sections in turn, as far as they are sound.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use undercroft::{About, Error, Result, refuse};

use super::{Chunk, Decoder, Heading, MAGIC, MOST_CPUS, MOST_SECTION_BYTES, Section, VERSION};
use crate::record::{Detail, Header, Record};
use crate::trace::{Facts, Format, Position, Source};

const CUT: &str = "is cut off";
const DAMAGED: &str = "is damaged";

pub struct Reader {
    path: PathBuf,
    file: File,
    facts: Facts,
    decoder: Decoder,
    has_ended: bool,
    /// What lies at the end of the chunk being decoded.
    flaw_ahead: Option<&'static str>,
}

/// A section's heading or content, or what is wrong with it.
type Checked<T> = std::result::Result<T, &'static str>;

fn take(file: &mut File, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

fn read_heading(file: &mut File) -> io::Result<Checked<Heading>> {
    let bytes = take(file, Heading::BYTES as u64)?;
    Ok(Heading::from_bytes(&bytes).ok_or(if bytes.len() < Heading::BYTES { CUT } else { DAMAGED }))
}

/// As much as can be trusted, and what is wrong with the rest.
fn read_content(file: &mut File, heading: Heading) -> io::Result<(Vec<u8>, Option<&'static str>)> {
    let packed = take(file, heading.length.into())?;
    let mut bytes = Vec::new();
    let unpacked = zstd::Decoder::with_buffer(&packed[..])?.take(MOST_SECTION_BYTES).read_to_end(&mut bytes);
    Ok(match unpacked {
        _ if packed.len() < heading.length as usize => (bytes, Some(CUT)),
        Ok(length) if (length as u64) < MOST_SECTION_BYTES => (bytes, None),
        _ => (Vec::new(), Some(DAMAGED)),
    })
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::new)?;
        let start = take(&mut file, (MAGIC.len() + size_of_val(&VERSION)) as u64).map_err(Error::new)?;
        let version =
            start.last_chunk().filter(|_| start.len() > MAGIC.len() + 3).map(|bytes| u32::from_le_bytes(*bytes));
        if let Some(version) = version.filter(|&version| version > VERSION) {
            refuse!("this is a trace of format {version}, from a later release of Undercroft");
        }
        let header = Self::read_header(&mut file).map_err(Error::new)?;
        let header = header.map_err(|flaw| Error::new(format!("the trace {flaw} before its first record")))?;
        let decoder = Decoder::new(&header.cpus);
        let facts = Facts::new(Format::Undercroft, header, Detail::FULL);
        Ok(Self { path: path.to_owned(), file, facts, decoder, has_ended: false, flaw_ahead: None })
    }

    fn read_header(file: &mut File) -> io::Result<Checked<Header>> {
        let (bytes, flaw) = match read_heading(file)? {
            Ok(heading) => read_content(file, heading)?,
            Err(flaw) => return Ok(Err(flaw)),
        };
        let header = rmp_serde::from_slice::<Header>(&bytes).ok();
        let header = header.filter(|header| flaw.is_none() && (1..=MOST_CPUS).contains(&header.cpus.len()));
        Ok(header.ok_or(flaw.unwrap_or(DAMAGED)))
    }

    fn end(&mut self, flaw: Option<&str>) {
        let records = self.decoder.records();
        self.facts.flaw = flaw.map(|flaw| format!("the trace {flaw} after record {records}"));
        self.decoder.load(Chunk { records, ..Chunk::default() });
        self.has_ended = true;
    }

    fn next_section(&mut self) -> io::Result<()> {
        let heading = match self.flaw_ahead.map_or_else(|| read_heading(&mut self.file), |flaw| Ok(Err(flaw)))? {
            Ok(heading) if heading.records == self.decoder.records() => heading,
            heading => {
                self.end(heading.err().or(Some(DAMAGED)));
                return Ok(());
            }
        };
        let (bytes, flaw) = read_content(&mut self.file, heading)?;
        self.flaw_ahead = flaw;
        match heading.section {
            Section::Records => self.decoder.load(Chunk { bytes, records: heading.records, frame: heading.frame }),
            Section::Map => match rmp_serde::from_slice(&bytes) {
                Ok(map) => self.facts.map = map,
                Err(_) => self.end(flaw.or(Some(DAMAGED))),
            },
            Section::End => self.end(flaw),
            Section::Header => self.end(Some(DAMAGED)),
        }
        Ok(())
    }

    /// Passes over the next section, unless what follows it is past the position. Load maps are taken in.
    fn pass_section(&mut self, position: Position) -> io::Result<bool> {
        let start = self.file.stream_position()?;
        let Ok(heading) = read_heading(&mut self.file)? else {
            return self.file.seek(SeekFrom::Start(start)).map(|_| false);
        };
        let end = self.file.seek(SeekFrom::Current(heading.length.into()))?;
        let following = read_heading(&mut self.file)?.ok().filter(|following| match position {
            Position::Record(number) => following.records < number,
            Position::Frame(frame) => following.frame < frame,
        });
        self.file.seek(SeekFrom::Start(start))?;
        let Some(following) = following else { return Ok(false) };
        if heading.section == Section::Records {
            self.file.seek(SeekFrom::Start(end))?;
            self.decoder.load(Chunk { records: following.records, ..Chunk::default() });
        } else {
            self.decoder.load(Chunk { records: heading.records, ..Chunk::default() });
            self.next_section()?;
        }
        Ok(true)
    }
}

impl Source for Reader {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    #[inline]
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            match self.decoder.read(record) {
                Some(true) => return Ok(true),
                _ if self.has_ended => return Ok(false),
                Some(false) => self.next_section().about_file(&self.path)?,
                None => self.end(self.flaw_ahead.or(Some(DAMAGED))),
            }
        }
    }

    fn approach(&mut self, position: Position) -> Result<()> {
        while !self.has_ended && self.flaw_ahead.is_none() && self.pass_section(position).about_file(&self.path)? {}
        Ok(())
    }
}
