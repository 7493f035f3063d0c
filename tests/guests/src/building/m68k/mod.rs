//! What the builders of Rushlight and Taper share, as the two programs share the source in `m68k`.

pub mod pack;
pub mod palette;
pub mod panels;
pub mod screen;
pub mod sound;

use std::fs;
use std::path::Path;
use std::process::Command;

use undercroft_art::{Constants, cells, font, scene};

use super::{Result, equates, run};

/// Assembles programs from a folder of source, with the files that the builder has made for them to include.
pub struct Assembler<'a> {
    pub source: &'a str,
    pub scratch: &'a Path,
}

impl Assembler<'_> {
    pub fn provide(&self, files: impl IntoIterator<Item = (&'static str, Vec<u8>)>) -> Result<()> {
        Ok(files.into_iter().try_for_each(|(name, bytes)| fs::write(self.scratch.join(name), bytes))?)
    }

    /// Provides what the shared source includes.
    pub fn provide_art(&self, screen: screen::Screen, items: Constants) -> Result<()> {
        let constants = [palette::constants(), font::constants(), screen.constants(), cells::constants(), items];
        self.provide([
            ("art.inc", equates(&constants.concat())),
            ("font.bin", font::table()),
            ("cell_colours.bin", cells::map_colours().into_iter().map(palette::solid).collect()),
            ("places.bin", scene::places().flat_map(|place| [place.ahead as u8, place.right as u8]).collect()),
        ])
    }

    pub fn assemble(&self, name: &str) -> Result<Vec<u8>> {
        let (object, binary) = (self.scratch.join("assembled.o"), self.scratch.join("assembled.bin"));
        let options = ["-m68000", "--register-prefix-optional", "--fatal-warnings", name, "-I"];
        run(self.source, Command::new("m68k-linux-gnu-as").args(options).arg(self.scratch).arg("-o").arg(&object))?;
        let options = ["--oformat=binary", "-Ttext=0", "-e0", "-o"];
        run(self.source, Command::new("m68k-linux-gnu-ld").args(options).args([&binary, &object]))?;
        Ok(fs::read(binary)?)
    }

    /// Of what was last assembled, from that offset on.
    pub fn names(&self, origin: usize) -> Result<super::listing::Names> {
        super::listing::Names::read("m68k-linux-gnu", &self.scratch.join("assembled.o"), origin)
    }
}

/// `LEVELS.DAT`.
pub fn levels() -> Vec<u8> {
    include_str!("../../../m68k/levels.txt").split_whitespace().flat_map(str::bytes).collect()
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes)
}

/// Sets the last word, which is zero, so that all of them add up to `$1234`.
pub fn balance(bytes: &mut [u8]) {
    let last = words(bytes).fold(0x1234, u16::wrapping_sub);
    *bytes.last_chunk_mut().expect("there is a last word") = last.to_be_bytes();
}
