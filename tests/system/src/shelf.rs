//! The programs at hand, by hash.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Case, Result, short_hash};

/// No listed program comes near this, so larger files are not read.
const LARGEST_PROGRAM: u64 = 4 << 20;

pub struct Shelf(BTreeMap<String, PathBuf>);

impl Shelf {
    pub fn scan(folder: &Path) -> Result<Self> {
        let mut programs = BTreeMap::new();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() && entry.metadata()?.len() <= LARGEST_PROGRAM {
                programs.entry(short_hash(&fs::read(entry.path())?)).or_insert_with(|| entry.into_path());
            }
        }
        Ok(Self(programs))
    }

    pub fn has(&self, case: &Case) -> bool {
        case.programs
            .values()
            .chain(&case.rom)
            .chain(&case.extension)
            .chain(&case.floppy)
            .all(|hash| self.0.contains_key(hash))
    }

    /// Where the file with that hash is.
    pub(crate) fn find(&self, hash: &str) -> Result<PathBuf> {
        Ok(self.0.get(hash).ok_or_else(|| format!("no file has the hash {hash}"))?.clone())
    }

    /// Fills a folder with what a case needs.
    pub(crate) fn lay_out(&self, case: &Case, drive: &Path) -> Result<()> {
        let put = |name: &Path, bytes: &[u8]| {
            fs::create_dir_all(drive.join(name).with_file_name(""))?;
            fs::write(drive.join(name), bytes)
        };
        for (name, hash) in &case.programs {
            let program = self.0.get(hash).ok_or_else(|| format!("{name} was not found"))?;
            put(name.as_ref(), &fs::read(program)?)?;
            let home = program.with_file_name("");
            for entry in case.beside.iter().flat_map(|name| WalkDir::new(home.join(name))) {
                let entry = entry?;
                if entry.file_type().is_file() {
                    put(entry.path().strip_prefix(&home)?, &fs::read(entry.path())?)?;
                }
            }
        }
        for (name, text) in &case.texts {
            put(name.as_ref(), text.replace('\n', "\r\n").as_bytes())?;
        }
        Ok(())
    }
}
