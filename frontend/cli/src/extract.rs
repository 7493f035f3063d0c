//! `undercroft extract`.

use std::path::PathBuf;

use undercroft::{Extraction, OutputFolder, Result};

use crate::{Status, tell};

#[derive(clap::Args)]
#[group(skip)]
pub struct Extract {
    /// An image, archive or folder
    media: PathBuf,
    /// Nothing is written outside it, and nothing in it is replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also turn the games' own formats into PNG, or unpack them
    #[arg(long)]
    decode: bool,
}

impl Extract {
    pub fn run(self) -> Result<Status> {
        let extraction = Extraction::of(&self.media)?;
        extraction.notes.iter().for_each(|note| tell(note));
        let output = OutputFolder::create(&self.output)?;
        let mut errors = extraction.write_to(&output);
        if self.decode {
            let (count, failures) = extraction.decode_to(&output);
            errors.extend(failures);
            if count == 0 {
                tell("no file here is in a format that can be decoded");
            }
        }
        errors.iter().for_each(|error| tell(&error.to_string()));
        Ok(if errors.is_empty() { Status::Done } else { Status::BadInput })
    }
}
