//! The games' own packed formats, as their researchers describe them. Hooks and `extract --decode` share these
//! decoders. None has met a game's file; `docs/media.md` names the sources.

pub mod anm;
pub mod bpk;
pub mod graphics;
pub mod img1;
pub mod lzw;
pub mod pak;
pub mod pl5;
pub mod prs3;

/// No machine that these formats are for could hold more of one thing.
pub const MOST_BYTES: usize = 4 << 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("damaged {format}: {cause}")]
pub struct Damaged {
    format: &'static str,
    cause: &'static str,
}

pub type Result<T> = std::result::Result<T, Damaged>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// A byte for each pixel, row by row from the top.
    pub pixels: Vec<u8>,
}

/// A part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// With a colour, `0x00RRGGBB`, for each index that it uses.
    Picture(Picture, Vec<u32>),
    Bytes(Vec<u8>),
}

/// Gives each item with its name.
pub type Sink<'a> = &'a mut dyn FnMut(String, Item);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pl5,
    Anm,
    Graphics,
    Pak,
    Prs3,
    Bpk,
}

impl Format {
    /// By a file's first four bytes, or for the formats that have no mark, by its name.
    pub fn of(name: &str, head: &[u8]) -> Option<Self> {
        let name = name.to_ascii_uppercase();
        Some(match name.rsplit_once('.').unwrap_or_default() {
            _ if head.starts_with(prs3::MAGIC) => Self::Prs3,
            _ if head.starts_with(bpk::MAGIC) => Self::Bpk,
            (_, "PL5") => Self::Pl5,
            (_, "ANM") => Self::Anm,
            (_, "PAK") => Self::Pak,
            ("GRAPHICS", "DAT") => Self::Graphics,
            _ => return None,
        })
    }

    /// What came before any damage has been given.
    pub fn decode(self, file: &[u8], sink: Sink) -> Result<()> {
        match self {
            Self::Pl5 => sink("sheet".into(), Item::Picture(pl5::sheet(file)?, pl5::palette())),
            Self::Pak => sink("program".into(), Item::Bytes(pak::program(file)?)),
            Self::Prs3 => sink("unpacked".into(), Item::Bytes(prs3::block(file)?)),
            Self::Anm => return anm::decode(file, sink),
            Self::Graphics => return graphics::decode(file, sink),
            Self::Bpk => return bpk::decode(file, sink),
        }
        Ok(())
    }
}

/// A big-endian number.
fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..size)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// From black to white, for pictures whose colours are not in their file.
fn greys(count: u32) -> Vec<u32> {
    (0..count).map(|index| index * 255 / (count - 1) * 0x01_0101).collect()
}

/// From the VGA's six bits a channel.
fn vga_colour(channels: [u8; 3]) -> u32 {
    channels.into_iter().map(|level| u32::from(level & 63)).fold(0, |all, level| all << 8 | level << 2 | level >> 4)
}
