//! Pictures and sound as files.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use undercroft_machine::{Frame, SAMPLE_RATE, Sample};

use crate::error::{About, Result, refuse};
use crate::files;

pub(crate) const WAV_FORMAT: hound::WavSpec = hound::WavSpec {
    channels: 2,
    sample_rate: SAMPLE_RATE,
    bits_per_sample: 16,
    sample_format: hound::SampleFormat::Int,
};

/// A WAV file's sizes are 32-bit: about six hours.
const MOST_WAV_SAMPLES: usize = (u32::MAX as usize - 1024) / size_of::<Sample>();

/// The SHA-256 of the picture as a binary PPM file, in hexadecimal.
pub fn frame_hash(frame: &Frame) -> String {
    files::hash(&encode_ppm(frame))
}

pub fn encode_ppm(frame: &Frame) -> Vec<u8> {
    [format!("P6\n{} {}\n255\n", frame.width, frame.height).into_bytes(), frame.rgb()].concat()
}

pub fn encode_png(frame: &Frame) -> Result<Vec<u8>> {
    png(frame).about("the picture")
}

fn png(frame: &Frame) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frame.width as u32, frame.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&frame.rgb())?;
    writer.finish()?;
    Ok(bytes)
}

#[derive(Clone, Copy)]
pub(crate) enum PictureFormat {
    Png,
    Ppm,
}

impl PictureFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("ppm") => Ok(Self::Ppm),
            _ => refuse!("{}: a screenshot's name ends in .png or .ppm", path.display()),
        }
    }
}

/// As PNG or PPM, by the name's ending.
pub fn save_picture(frame: &Frame, path: &Path) -> Result<()> {
    let bytes = match PictureFormat::of(path)? {
        PictureFormat::Png => png(frame).about_file(path)?,
        PictureFormat::Ppm => encode_ppm(frame),
    };
    files::replace(path, &bytes)
}

pub(crate) struct WavFile {
    path: PathBuf,
    writer: hound::WavWriter<BufWriter<File>>,
    room: usize,
}

impl WavFile {
    pub fn create(path: &Path) -> Result<Self> {
        let writer = hound::WavWriter::new(BufWriter::new(files::create(path)?), WAV_FORMAT).about_file(path)?;
        Ok(Self { path: path.to_owned(), writer, room: MOST_WAV_SAMPLES })
    }

    pub fn write(&mut self, samples: &[Sample]) -> Result<()> {
        let Some(room) = self.room.checked_sub(samples.len()) else {
            refuse!("{}: a WAV file holds no more than 4 GiB", self.path.display())
        };
        self.room = room;
        let mut block = self.writer.get_i16_writer(samples.as_flattened().len() as u32);
        samples.as_flattened().iter().for_each(|&level| block.write_sample(level));
        block.flush().about_file(&self.path)
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finalize().about_file(&self.path)
    }
}
