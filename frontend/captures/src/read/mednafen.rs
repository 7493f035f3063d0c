//! The binary captures of Firestaff's patched Mednafen, a record at a time. Each is lines of text between memories of
//! fixed sizes. The `FIRESTAFF` forms hold video memory as the host's 16-bit words, taken here to be little-endian.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use strum::VariantArray;
use undercroft::{About, Result, refuse};

use super::memory::{Block, CRAM, FRAMEBUFFERS, Known, Record, VDP1_VRAM, VDP2_REGISTERS, VDP2_VRAM, WRAM_HIGH};

pub const VDP1_MARKER: &str = "FIRESTAFF_NEXUS_SATURN_VDP1_RAW_V2";
const VDP1_MARKERS: [&str; 3] = [VDP1_MARKER, "FIRESTAFF_NEXUS_SATURN_VDP1_RAW_V1", "VDP1_RAW"];
pub const VDP2_MARKER: &str = "VDP2_RAW\n";
pub const VDP1_PARTS: [Known; 2] = [VDP1_VRAM, FRAMEBUFFERS];
pub const VDP2_PARTS: [Known; 3] = [VDP2_REGISTERS, VDP2_VRAM, CRAM];

const LONGEST_LINE: u64 = 512;
const MOST_SNAPSHOT_BYTES: i64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
pub enum Kind {
    #[strum(to_string = "VDP1 and VDP2 stream")]
    Runtime,
    #[strum(to_string = "VDP1 and VDP2 stream, big-endian")]
    NeutralRuntime,
    #[strum(to_string = "RAM snapshots")]
    Ram,
    #[strum(to_string = "VDP1 snapshot")]
    Vdp1,
    #[strum(to_string = "VDP2 snapshots")]
    Vdp2,
}

impl Kind {
    pub fn magic(self) -> &'static str {
        match self {
            Self::Runtime => "FIRESTAFF_NEXUS_SATURN_RUNTIME_CAPTURE_V1\n",
            Self::NeutralRuntime => "MDFN_SS_SATURN_RUNTIME_CAPTURE_V1\n",
            Self::Ram => "FIRESTAFF_NEXUS_SH2_MEMORY_SNAPSHOT_V1\n",
            Self::Vdp1 => "FIRESTAFF_NEXUS_VDP1_SNAPSHOT_V1\n",
            Self::Vdp2 => "FIRESTAFF_NEXUS_VDP2_POST_SNAPSHOT_V1\n",
        }
    }

    pub fn of(head: &[u8]) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|kind| head.starts_with(kind.magic().as_bytes()))
    }

    pub fn is_runtime(self) -> bool {
        matches!(self, Self::Runtime | Self::NeutralRuntime)
    }
}

pub fn swap_bytes(bytes: &mut [u8]) {
    bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = u16::from_le_bytes(*word).to_be_bytes());
}

pub struct Stream {
    path: PathBuf,
    kind: Kind,
    file: BufReader<File>,
    records: u64,
    /// Early captures have no VDP2 part, in any frame.
    has_vdp2: Option<bool>,
}

impl Stream {
    pub fn open(path: &Path, kind: Kind) -> Result<Self> {
        let file = BufReader::new(File::open(path).about_file(path)?);
        let mut stream = Self { path: path.to_owned(), kind, file, records: 0, has_vdp2: None };
        stream.line()?;
        Ok(stream)
    }

    pub fn next(&mut self) -> Result<Option<Record>> {
        if self.file.fill_buf().about_file(&self.path)?.is_empty() {
            return Ok(None);
        }
        let record = self.record().about(format_args!("record {} is cut off or damaged", self.records));
        self.records += 1;
        record.map(Some).about_file(&self.path)
    }

    fn record(&mut self) -> Result<Record> {
        let mut record = Record::default();
        if self.kind == Kind::Vdp1 {
            self.vdp1(&mut record)?;
            return Ok(record);
        }
        let heading = self.line()?;
        let field = |key| heading.split(' ').find_map(|word| super::number(word.strip_prefix(key)?));
        let Some(frame) = field("frame=").and_then(|frame| u64::try_from(frame).ok()) else {
            refuse!("it does not start with frame=N")
        };
        record.frame = Some(frame);
        match (self.kind, field("base=").and_then(|base| u32::try_from(base).ok()), field("size=")) {
            (Kind::Ram, Some(base), Some(size @ 1..=MOST_SNAPSHOT_BYTES)) => {
                let bytes = self.bytes(size as usize)?;
                record.blocks.push(Block { name: WRAM_HIGH.name.to_owned(), base: Some(base), bytes });
                if self.bytes(1)? != b"\n" {
                    refuse!("it is longer than it says");
                }
            }
            (Kind::Ram, ..) => refuse!("it has no base, or no size of up to 16 MiB"),
            (Kind::Vdp2, ..) => self.words(&VDP2_PARTS, &mut record)?,
            _ if frame != self.records => refuse!("it is numbered {frame}, so frames are missing"),
            _ => {
                self.vdp1(&mut record)?;
                let has_vdp2 = self.take(VDP2_MARKER)?;
                if *self.has_vdp2.get_or_insert(has_vdp2) != has_vdp2 {
                    refuse!("only some frames have a VDP2 part");
                }
                if has_vdp2 {
                    self.words(&VDP2_PARTS, &mut record)?;
                }
            }
        }
        Ok(record)
    }

    /// Which framebuffer has which number is an emulator's own affair, so the one being drawn is put first.
    fn vdp1(&mut self, record: &mut Record) -> Result<()> {
        if !VDP1_MARKERS.contains(&&*self.line()?) {
            refuse!("it has no VDP1 marker");
        }
        let mut draws_second = false;
        if self.take("state=")? {
            for (key, value) in self.line()?.split(',').filter_map(|field| field.split_once(':')) {
                match key {
                    "fb" => draws_second = value == "1",
                    _ => record.state.push((key.to_owned(), format!("0x{value}"))),
                }
            }
        }
        self.words(&VDP1_PARTS, record)?;
        // Early files say it in a byte of its own.
        if self.take("\0")? {
            draws_second = false;
        } else if self.take("\x01")? {
            draws_second = true;
        }
        if let Some(framebuffers) = record.blocks.last_mut().filter(|_| draws_second) {
            framebuffers.bytes.rotate_left(FRAMEBUFFERS.size / 2);
        }
        Ok(())
    }

    fn words(&mut self, parts: &[Known], record: &mut Record) -> Result<()> {
        for part in parts {
            let mut bytes = self.bytes(part.size)?;
            if self.kind != Kind::NeutralRuntime {
                swap_bytes(&mut bytes);
            }
            record.blocks.push(part.block(bytes));
        }
        Ok(())
    }

    /// Up to that many.
    fn some_bytes(&mut self, length: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length);
        self.file.by_ref().take(length as u64).read_to_end(&mut bytes).about("reading")?;
        Ok(bytes)
    }

    fn bytes(&mut self, length: usize) -> Result<Vec<u8>> {
        let bytes = self.some_bytes(length)?;
        if bytes.len() < length {
            refuse!("the file ends within it");
        }
        Ok(bytes)
    }

    /// Passes that text, if it is next.
    fn take(&mut self, text: &str) -> Result<bool> {
        let next = self.some_bytes(text.len())?;
        if next != text.as_bytes() {
            self.file.seek_relative(-(next.len() as i64)).about("reading")?;
        }
        Ok(next == text.as_bytes())
    }

    fn line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        self.file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).about("reading")?;
        if line.pop() != Some(b'\n') {
            refuse!("a line of text is missing");
        }
        Ok(String::from_utf8_lossy(&line).into_owned())
    }
}
