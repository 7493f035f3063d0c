//! Pictures, their files, and the rectangles of the screen that have names.

use std::io::Cursor;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use undercroft::{About, Error, Frame, Result, files, refuse};

/// Marks a pixel that is not wholly opaque, and so says nothing of the screen.
pub const SEE_THROUGH: u32 = 1 << 24;
/// Firestaff's limit.
pub const LONGEST_SIDE: usize = 8192;
const MOST_FILE_BYTES: u64 = 512 << 20;

/// Where a `MEMDUMP.BIN` holds the screen.
const VGA_WINDOW: usize = 0xA_0000;
const VGA_SIZE: [usize; 2] = [320, 200];

/// Captive's colours, which OpenCaptive gives to a dump, since that has no DAC. Each channel is the DAC's six bits.
#[rustfmt::skip]
const CAPTIVE_PALETTE: [u32; 32] = [
    0x000000, 0x2C2C3C, 0x242424, 0x181818, 0x101010, 0x080808, 0x143C14, 0x001400,
    0x180000, 0x280000, 0x343000, 0x381C1C, 0x180018, 0x280028, 0x3C003C, 0x3C2000,
    0x000000, 0x3F3F3F, 0x000000, 0x2C2014, 0x20140C, 0x181008, 0x140C00, 0x0C0808,
    0x3C0000, 0x343000, 0x303030, 0x00041C, 0x080C28, 0x181830, 0x042004, 0x0C300C,
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

/// Firestaff's names for parts of a 320 by 200 screen, and OpenCaptive's viewport.
const NAMED_REGIONS: [(&str, [usize; 4]); 5] = [
    (Region::VIEWPORT, [0, 33, 224, 136]),
    ("side_column", [224, 0, 96, 200]),
    ("message_area", [0, 169, 320, 31]),
    ("top_strip", [0, 0, 320, 33]),
    ("captive_viewport", [32, 55, 144, 112]),
];

impl Region {
    const FULL: &str = "full";
    pub(crate) const VIEWPORT: &str = "viewport";

    fn new(name: &str, [x, y, width, height]: [usize; 4]) -> Self {
        Self { name: name.to_owned(), x, y, width, height }
    }

    pub(crate) fn full([width, height]: [usize; 2]) -> Self {
        Self::new(Self::FULL, [0, 0, width, height])
    }

    /// Those that have a meaning on a screen of that size, after the whole.
    pub(crate) fn named(size: [usize; 2]) -> impl Iterator<Item = Self> {
        NAMED_REGIONS.iter().filter(move |_| size == VGA_SIZE).map(|&(name, bounds)| Self::new(name, bounds))
    }

    pub(crate) fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Gives `full` its size, and refuses what lies outside.
    pub(crate) fn within(&self, [width, height]: [usize; 2]) -> Result<Self> {
        if *self == Self::full([0, 0]) {
            return Ok(Self::full([width, height]));
        }
        let fits = |start: usize, length, side| length > 0 && start.checked_add(length).is_some_and(|end| end <= side);
        if !(fits(self.x, self.width, width) && fits(self.y, self.height, height)) {
            refuse!("the region {self} does not lie within a picture of {width}x{height}");
        }
        Ok(self.clone())
    }
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace('-', "_");
        if name == Self::FULL {
            return Ok(Self::full([0, 0]));
        }
        if let Some(region) = Self::named(VGA_SIZE).find(|region| region.name == name) {
            return Ok(region);
        }
        let numbers: Option<Vec<usize>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[x, y, width, height]) if width > 0 && height > 0 => {
                Ok(Self::new(&format!("{x}-{y}-{width}-{height}"), [x, y, width, height]))
            }
            _ => refuse!("write X,Y,W,H or one of full, {}", NAMED_REGIONS.map(|(name, _)| name).join(", ")),
        }
    }
}

impl std::fmt::Display for Region {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            write!(formatter, "{} ", self.name)?;
        }
        write!(formatter, "({},{},{},{})", self.x, self.y, self.width, self.height)
    }
}

pub fn size(picture: &Frame) -> [usize; 2] {
    [picture.width, picture.height]
}

pub fn channels(pixel: u32) -> [u8; 3] {
    let [_, red, green, blue] = pixel.to_be_bytes();
    [red, green, blue]
}

pub fn rows<'a>(picture: &'a Frame, region: &Region) -> impl Iterator<Item = &'a [u32]> + use<'a> {
    let columns = region.x..region.x + region.width;
    picture.pixels.chunks(picture.width).skip(region.y).take(region.height).map(move |row| &row[columns.clone()])
}

pub fn crop(picture: &Frame, region: &Region) -> Frame {
    Frame { width: region.width, height: region.height, pixels: rows(picture, region).collect::<Vec<_>>().concat() }
}

/// A PNG or Netpbm file.
pub fn open(path: &Path) -> Result<Frame> {
    let bytes = files::read(path, MOST_FILE_BYTES)?;
    if bytes.starts_with(b"P") { from_netpbm(&bytes) } else { from_png(&bytes) }.about_file(path)
}

/// The screen as OpenCaptive sees it in a PC's first megabyte.
pub fn from_dos_memory(memory: &[u8]) -> Option<Frame> {
    let [width, height] = VGA_SIZE;
    let widen = |colour: u32| colour << 2 | colour >> 4 & 0x03_0303;
    let indices = memory.get(VGA_WINDOW..VGA_WINDOW + width * height)?;
    let pixels = indices.iter().map(|&index| widen(CAPTIVE_PALETTE[usize::from(index) % CAPTIVE_PALETTE.len()]));
    Some(Frame { width, height, pixels: pixels.collect() })
}

fn check_size(width: usize, height: usize) -> Result<()> {
    if ![width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        refuse!("a picture's sides are from 1 to {LONGEST_SIDE} pixels, and this is {width}x{height}");
    }
    Ok(())
}

fn from_samples(width: usize, height: usize, samples: &[u8], per_pixel: usize) -> Frame {
    let pixels = samples.chunks_exact(per_pixel).take(width * height).map(|pixel| {
        let is_opaque = per_pixel % 2 == 1 || pixel[per_pixel - 1] == u8::MAX;
        let [red, green, blue] = if per_pixel < 3 { [pixel[0]; 3] } else { [pixel[0], pixel[1], pixel[2]] };
        u32::from_be_bytes([0, red, green, blue]) | if is_opaque { 0 } else { SEE_THROUGH }
    });
    Frame { width, height, pixels: pixels.collect() }
}

fn from_png(bytes: &[u8]) -> Result<Frame> {
    const DAMAGED: &str = "the picture is cut off or damaged";
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().about(DAMAGED)?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    check_size(width, height)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let layout = reader.next_frame(&mut samples).about(DAMAGED)?;
    reader.finish().about(DAMAGED)?;
    Ok(from_samples(width, height, &samples, layout.color_type.samples()))
}

/// P5 and P6, with a byte for each sample.
fn from_netpbm(bytes: &[u8]) -> Result<Frame> {
    let mut rest = bytes.get(2..).unwrap_or_default();
    let mut number = || -> Option<usize> {
        rest = rest.trim_ascii_start();
        while rest.starts_with(b"#") {
            rest = rest[rest.iter().position(|&byte| byte == b'\n')?..].trim_ascii_start();
        }
        let end = rest.iter().position(u8::is_ascii_whitespace)?;
        let value = str::from_utf8(&rest[..end]).ok()?.parse().ok();
        rest = &rest[end + 1..];
        value
    };
    let (Some(width), Some(height), Some(most @ 1..=255)) = (number(), number(), number()) else {
        refuse!("the picture's header is damaged, or it has more than eight bits a sample");
    };
    check_size(width, height)?;
    let per_pixel = if bytes[1] == b'5' { 1 } else { 3 };
    if rest.len() != width * height * per_pixel {
        let due = width * height * per_pixel;
        refuse!("the picture is cut off or damaged: it has {} bytes of pixels, not {due}", rest.len());
    }
    let widen = |&sample: &u8| ((usize::from(sample) * 255 + most / 2) / most).min(255) as u8;
    Ok(from_samples(width, height, &rest.iter().map(widen).collect::<Vec<_>>(), per_pixel))
}
