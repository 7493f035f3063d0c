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
}

impl Extract {
    pub fn run(self) -> Result<Status> {
        let extraction = Extraction::of(&self.media)?;
        extraction.notes.iter().for_each(|note| tell(note));
        let output = OutputFolder::create(&self.output)?;
        let errors = extraction.write_to(&output);
        errors.iter().for_each(|error| tell(&error.to_string()));
        Ok(if errors.is_empty() { Status::Done } else { Status::BadInput })
    }
}
