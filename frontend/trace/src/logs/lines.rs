//! A text file of any size, line by line.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use undercroft::{About, Error, Result, refuse};

const LONGEST_LINE: usize = 64 << 10;

pub struct Lines {
    path: PathBuf,
    reader: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    line: String,
    number: u64,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::new)?;
        let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file);
        Ok(Self { path: path.to_owned(), reader: BufReader::new(text), line: String::new(), number: 0 })
    }

    /// Gives false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        self.number += 1;
        let length = (&mut self.reader).take(LONGEST_LINE as u64).read_line(&mut self.line).about_file(&self.path)?;
        if length == LONGEST_LINE {
            refuse!("{}: line {} is longer than {LONGEST_LINE} bytes", self.path.display(), self.number);
        }
        Ok(length > 0)
    }

    /// Without the space around it.
    pub fn text(&self) -> &str {
        self.line.trim()
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn is_ended(&self) -> bool {
        self.line.ends_with('\n')
    }

    /// What to say of this line if it cannot be read.
    pub fn flaw(&self) -> String {
        format!("line {} is {}", self.number, if self.is_ended() { "malformed" } else { "cut off" })
    }
}
