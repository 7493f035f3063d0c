//! Looking inside a machine. None of it changes anything that the guest can see.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;

use crate::{Frame, Watched};

/// Addresses are canonical, as an [`Observer`](crate::Observer)'s are. Pictures and their sources are worked out from
/// memory as it is now, so they are the last frame's when the machine stands at its end.
pub trait Inspect {
    /// The one address, in the first space, of a byte that has several.
    fn canonical(&self, space: usize, address: u32) -> u32;

    fn regions(&self) -> Vec<Region>;

    /// The addresses that have been written since the last call, if only with the same values, and some others in their
    /// pages. A restore writes them all.
    fn take_written(&mut self) -> Watched;

    fn beam(&self) -> Beam;

    fn chips(&self) -> Vec<Chip>;

    fn voices(&self) -> Vec<Voice>;

    /// `0x00RRGGBB`.
    fn palette(&self) -> Vec<u32>;

    /// The picture with indices into the [`palette`](Self::palette) for pixels, unless the machine makes it otherwise.
    /// Video must have been on for the last frame, as for [`pixel_sources`](Self::pixel_sources).
    fn indexed_frame(&self) -> Option<Frame>;

    /// The bytes that make a pixel of the frame, the most telling first. Empty outside it.
    fn pixel_sources(&self, x: u32, y: u32) -> Vec<PixelSource>;

    /// What a chip that follows a list did to make the picture.
    fn display_list(&self) -> Vec<Command> {
        Vec::new()
    }

    /// The image that the command at this index of the display list draws.
    fn texture(&self, _command: usize) -> Option<Image> {
        None
    }

    /// The parts of the picture that [`draw_without`](Self::draw_without) can leave out.
    fn layers(&self) -> &'static [&'static str] {
        &[]
    }

    /// The picture without the layers whose bits are set in `hidden`, if it has layers.
    fn draw_without(&self, _hidden: u32) -> Option<Frame> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub name: &'static str,
    pub kind: RegionKind,
    pub range: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum RegionKind {
    Ram,
    Rom,
    Video,
    Sound,
    Registers,
}

impl RegionKind {
    pub fn at(self, name: &'static str, range: Range<u32>) -> Region {
        Region { name, kind: self, range }
    }
}

/// Lines are counted as the machine's own manuals count them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam {
    pub line: u32,
    /// In this frame.
    pub lines: u32,
    /// The cycle by which the next line has begun.
    pub next_line: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chip {
    pub name: &'static str,
    /// Each register, field or counter by name, as text. Numbers are hexadecimal and start with `0x`.
    pub registers: Vec<(String, String)>,
}

impl Chip {
    pub fn new(name: &'static str) -> Self {
        Self { name, registers: Vec::new() }
    }

    /// Adds a value, or each field of it. An empty name leaves the fields' own.
    pub fn with(mut self, name: &str, state: impl Serialize) -> Self {
        self.add(name, serde_json::to_value(state).expect("derived state always serialises"));
        self
    }

    /// Adds registers in the order of their names, which spaces divide. A `-` stands for a gap.
    pub fn with_named<T: Into<u64>>(mut self, names: &str, values: impl IntoIterator<Item = T>) -> Self {
        for (name, value) in names.split_whitespace().zip(values).filter(|&(name, _)| name != "-") {
            self.add(name, value.into().into());
        }
        self
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.registers.iter().find(|register| register.0.eq_ignore_ascii_case(name)).map(|register| &*register.1)
    }

    fn add(&mut self, name: &str, value: Value) {
        let path =
            |part: &dyn std::fmt::Display| if name.is_empty() { part.to_string() } else { format!("{name}.{part}") };
        match value {
            Value::Object(fields) => fields.into_iter().for_each(|(field, value)| self.add(&path(&field), value)),
            Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => {
                items.into_iter().enumerate().for_each(|(index, value)| self.add(&path(&index), value));
            }
            Value::Array(items) => {
                self.registers.push((name.into(), items.iter().map(text).collect::<Vec<_>>().join(" ")))
            }
            value => self.registers.push((name.into(), text(&value))),
        }
    }
}

fn text(value: &Value) -> String {
    match (value, value.as_u64()) {
        (_, Some(number)) => format!("{number:#X}"),
        (Value::String(text), _) => text.clone(),
        (Value::Null, _) => "none".into(),
        _ => value.to_string(),
    }
}

/// A channel of a sound chip, as its registers have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Voice {
    pub name: String,
    pub is_on: bool,
    /// A tone's pitch, or the rate at which samples are played.
    pub hertz: u32,
    /// The setting of its volume, in hundredths of the range.
    pub level: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PixelSource {
    /// Such as `plane 2`, `texel` or `command`.
    pub role: String,
    pub address: u32,
    pub length: u32,
}

impl PixelSource {
    pub fn new(role: impl Into<String>, address: u32, length: u32) -> Self {
        Self { role: role.into(), address, length }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub address: u32,
    pub words: Vec<u16>,
    pub text: String,
    /// Its corners on the frame, if it draws.
    pub outline: Vec<[i32; 2]>,
}

/// A picture with transparency.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    /// Red, green, blue and alpha.
    pub pixels: Vec<[u8; 4]>,
}
