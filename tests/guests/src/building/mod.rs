//! What the builders of the rehearsals share.

pub mod listing;
pub mod m68k;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use undercroft_art::Constants;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Builds files with the help of a scratch folder. They go into the folder that the command line names, or else over
/// those committed beside the source.
pub fn write_built(source: &str, build: impl FnOnce(&Path) -> Result<Vec<(&'static str, Vec<u8>)>>) -> Result<()> {
    let output = std::env::args_os().nth(1).map_or_else(|| Path::new(source).join("built"), PathBuf::from);
    let scratch = std::path::absolute(output.join("scratch"))?;
    fs::create_dir_all(&scratch)?;
    let files = build(&scratch);
    fs::remove_dir_all(&scratch)?;
    Ok(files?.into_iter().try_for_each(|(name, bytes)| fs::write(output.join(name), bytes))?)
}

/// Runs a tool in a folder of source.
pub fn run(source: &str, command: &mut Command) -> Result<()> {
    let status = command.current_dir(source).status();
    let status = status.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// For GNU as.
pub fn equates(constants: &Constants) -> Vec<u8> {
    constants.iter().flat_map(|(name, value)| format!("{name} = {value}\n").into_bytes()).collect()
}

pub fn big_endian(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    words.into_iter().flat_map(u16::to_be_bytes).collect()
}

/// Lantern's tune and effects. `st/score.asm` gives where the table of effects is, then where each part is.
pub struct Score(Vec<u8>);

impl Score {
    pub const EFFECTS: usize = 7;
    /// The note that is a rest.
    pub const HUSH: u8 = 0xFC;
    const PATCH: u8 = 0xFD;
    const END: u8 = 0xFE;

    pub fn assemble(scratch: &Path) -> Result<Self> {
        let (source, binary) = (concat!(env!("CARGO_MANIFEST_DIR"), "/st"), scratch.join("score.bin"));
        run(source, Command::new("nasm").args(["-f", "bin", "-Werror", "score.asm", "-o"]).arg(&binary))?;
        Ok(Self(fs::read(binary)?))
    }

    /// A part's patch, and its notes with their ticks.
    pub fn part(&self, number: usize) -> (u8, impl Iterator<Item = [u8; 2]>) {
        self.track(2 + 2 * number)
    }

    pub fn effect(&self, number: usize) -> (u8, impl Iterator<Item = [u8; 2]>) {
        self.track(self.pointer(0) + 2 * number)
    }

    fn pointer(&self, at: usize) -> usize {
        u16::from_le_bytes([self.0[at], self.0[at + 1]]).into()
    }

    fn track(&self, at: usize) -> (u8, impl Iterator<Item = [u8; 2]>) {
        let events = self.0[self.pointer(at)..].as_chunks().0;
        assert_eq!(events[0][0], Self::PATCH);
        (events[0][1], events[1..].iter().copied().take_while(|&[note, _]| note != Self::END))
    }
}

/// A note has its octave in the high half and its semitone in the low.
pub fn hertz(note: u8) -> f32 {
    const C0_HERTZ: f32 = 16.351_6;
    const SEMITONE: f32 = 1.059_463;
    (0..note & 15).fold(C0_HERTZ * (1 << (note >> 4)) as f32, |hertz, _| hertz * SEMITONE)
}
