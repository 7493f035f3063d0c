//! What the window keeps in a game's saves folder: state slots, screenshots and textures.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use undercroft::{About, Error, Frame, Result, files, refuse, save_picture};
use undercroft_machine::Image;

use super::Game;

pub const SLOTS: usize = 9;
const MOST_THUMBNAIL_BYTES: u64 = 8 << 20;

/// A slot that has a state.
pub struct Slot {
    pub thumbnail: Arc<Frame>,
    pub age: Duration,
}

impl Game {
    fn own_file(&self, name: &str) -> Result<PathBuf> {
        let folder = self.session().saves_folder().ok_or(Error::new("a replay keeps nothing in the saves folder"))?;
        Ok(folder.join(name))
    }

    fn numbered_file(&self, stem: &str) -> Result<PathBuf> {
        let mut number = 1;
        loop {
            let path = self.own_file(&format!("{stem}-{number}.png"))?;
            if !path.exists() {
                return Ok(path);
            }
            number += 1;
        }
    }

    fn slot_file(&self, slot: usize) -> Result<PathBuf> {
        self.own_file(&if slot == 0 { "quick.state".to_owned() } else { format!("slot-{}.state", slot + 1) })
    }

    pub fn slot(&self, slot: usize) -> Option<Slot> {
        let path = self.slot_file(slot).ok()?;
        let age = path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        Some(Slot { thumbnail: Arc::new(read_thumbnail(&path.with_extension("png")).unwrap_or_default()), age })
    }

    pub fn save_slot(&self, slot: usize) -> Result<()> {
        let path = self.slot_file(slot)?;
        self.session().save_state(&path)?;
        save_picture(&self.shown, &path.with_extension("png"))
    }

    pub fn load_slot(&mut self, slot: usize) -> Result<()> {
        let path = self.slot_file(slot)?;
        if !path.exists() {
            refuse!("slot {} is empty; F12+S saves to it", slot + 1);
        }
        self.console.debugger_mut().load_state(&path)?;
        self.have_jumped()
    }

    pub fn screenshot(&self) -> Result<PathBuf> {
        let path = self.numbered_file("screenshot")?;
        save_picture(&self.shown, &path).map(|()| path)
    }

    pub fn export_texture(&self, image: &Image) -> Result<PathBuf> {
        let (path, mut bytes) = (self.numbered_file("texture")?, Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, image.width as u32, image.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().and_then(|mut it| it.write_image_data(image.pixels.as_flattened())).about_file(&path)?;
        files::replace(&path, &bytes).map(|()| path)
    }
}

fn read_thumbnail(path: &Path) -> Option<Frame> {
    let mut decoder = png::Decoder::new(Cursor::new(files::read(path, MOST_THUMBNAIL_BYTES).ok()?));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut bytes = vec![0; reader.output_buffer_size().filter(|&size| size as u64 <= MOST_THUMBNAIL_BYTES)?];
    let info = reader.next_frame(&mut bytes).ok().filter(|info| info.color_type == png::ColorType::Rgb)?;
    let pixels = bytes.as_chunks().0.iter().map(|&[red, green, blue]| u32::from_be_bytes([0, red, green, blue]));
    Some(Frame { width: info.width as usize, height: info.height as usize, pixels: pixels.collect() })
}
