//! From a sector back to its file.

use undercroft_formats::SECTOR_SIZE;

use super::FatVolume;
use crate::{Drive, Path};

/// Folders that share clusters could otherwise multiply without end.
const MOST_ENTRIES: usize = 4096;

impl FatVolume<'_> {
    /// The file that holds a byte of the volume, and how far into the file that is.
    pub fn owner(&mut self, position: u64) -> Option<(Path, u64)> {
        let (sector, within) = (u32::try_from(position / SECTOR_SIZE as u64).ok()?, position % SECTOR_SIZE as u64);
        let (mut folders, mut budget) = (vec![Path::default()], 0..MOST_ENTRIES);
        while let Some(folder) = folders.pop() {
            for entry in self.list(&folder).into_iter().flatten() {
                budget.next()?;
                let path = folder.join(entry.name);
                if entry.is_folder() {
                    folders.extend(path.is_valid().then_some(path));
                } else if let Some(index) = self.sectors_in(&path).iter().position(|&other| other == sector) {
                    let offset = (index * SECTOR_SIZE) as u64 + within;
                    return (offset < entry.size.into()).then_some((path, offset));
                }
            }
        }
        None
    }

    fn sectors_in(&mut self, path: &Path) -> Vec<u32> {
        let clusters = self.file(path).and_then(|record| self.clusters(&record, record.entry.size as usize));
        self.layout.sectors_of(&clusters.unwrap_or_default())
    }
}
