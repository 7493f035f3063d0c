//! Our own layout, and OpenCaptive's, which is a part of it.

use undercroft::{About, Result, encode_png, encode_ppm};

use super::{Folder, Sink, ymir};
use crate::capture::{Capture, Indexed};
use crate::picture::channels;
use crate::read::memory::{DOS_MEMORY, Map};

pub const PICTURE_FILE: &str = "frame.png";
const DOS_MEMORY_FILE: &str = "MEMDUMP.BIN";

pub struct Own;

impl Sink for Own {
    fn add(&mut self, folder: &Folder, place: &str, capture: &Capture) -> Result<()> {
        folder.write(&format!("{place}{PICTURE_FILE}"), shown_png(capture)?)?;
        if let Some(indexed) = capture.indexed.as_ref().filter(|indexed| indexed.coloured() != capture.picture) {
            folder.write(&format!("{place}indexed.png"), indexed_png(indexed)?)?;
        }
        for block in &capture.memory {
            let name =
                if block.name == DOS_MEMORY.name { DOS_MEMORY_FILE.into() } else { format!("{}.bin", block.name) };
            folder.write(&format!("{place}{name}"), &block.bytes)?;
        }
        folder.write_json(&format!("{place}registers.json"), &capture.registers)?;
        folder.write_json(&format!("{place}{}", Map::FILE), &capture.map)?;
        if ymir::write_commands(folder, place, capture)? == 0 && !capture.commands.is_empty() {
            let lines = capture.commands.iter().map(|command| format!("{:06X} {}\n", command.address, command.text));
            folder.write(&format!("{place}commands.txt"), lines.collect::<String>())?;
        }
        Ok(())
    }
}

pub struct OpenCaptive;

impl Sink for OpenCaptive {
    /// The frame is the dump's own, even in the middle of drawing.
    fn add(&mut self, folder: &Folder, place: &str, capture: &Capture) -> Result<()> {
        let picture = capture.indexed.as_ref().map_or_else(|| capture.picture.clone(), Indexed::coloured);
        folder.write(&format!("{place}{DOS_MEMORY_FILE}"), capture.dump(DOS_MEMORY))?;
        folder.write(&format!("{place}frame.ppm"), encode_ppm(&picture)).map(drop)
    }
}

/// The picture as it was shown: indexed, unless the palette or video memory changed while it was.
pub fn shown_png(capture: &Capture) -> Result<Vec<u8>> {
    let indexed = capture.indexed.as_ref().filter(|indexed| indexed.coloured() == capture.picture);
    indexed.map_or_else(|| encode_png(&capture.picture), indexed_png)
}

fn indexed_png(Indexed { indices, palette }: &Indexed) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, indices.width as u32, indices.height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.iter().flat_map(|&colour| channels(colour)).collect::<Vec<_>>());
    let data: Vec<_> = indices.pixels.iter().map(|&index| index as u8).collect();
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&data)?;
        writer.finish()
    });
    written.about("the indexed picture")?;
    Ok(bytes)
}
