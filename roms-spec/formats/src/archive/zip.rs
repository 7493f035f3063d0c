//! A zip's members are unpacked one by one, when asked for. PKZIP 1's methods (shrink, reduce and implode) are read
//! too, since archives of the games' own time use them.

use std::sync::Arc;

use zip::{CompressionMethod, ZipArchive};

use super::{PASSWORD, check_count, guarded};
use crate::file::{Consumer, Origin, Source};
use crate::store::{Reader, Store};
use crate::{File, FormatError, Result};

struct Member {
    archive: Arc<ZipArchive<Reader>>,
    index: usize,
    is_encrypted: bool,
    /// Its place in the archive, if it is not compressed.
    stored: Option<Store>,
}

impl Source for Member {
    fn stream(&self, consume: &mut Consumer) -> Result<()> {
        if self.is_encrypted {
            return Err(FormatError::new(PASSWORD));
        }
        guarded(|| consume(&mut ZipArchive::clone(&self.archive).by_index(self.index).map_err(FormatError::new)?))
    }

    fn store(&self) -> Result<Option<Store>> {
        Ok(self.stored.clone())
    }
}

pub(super) fn list(_: &str, store: Store, origin: &Origin) -> Result<Vec<File>> {
    let damaged = |error| FormatError(format!("damaged or truncated zip: {error}"));
    let mut archive = ZipArchive::new(store.reader()).map_err(damaged)?;
    check_count(archive.len())?;
    let (shared, mut files) = (Arc::new(archive.clone()), Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let (size, is_encrypted) = (entry.size(), entry.encrypted());
        let start = entry.data_start().filter(|_| entry.compression() == CompressionMethod::Stored && !is_encrypted);
        let member =
            Member { archive: shared.clone(), index, is_encrypted, stored: start.map(|at| store.part(at, size)) };
        if !entry.is_symlink() {
            files.push(File::new(entry.name().map_err(damaged)?, size, origin, member));
        }
    }
    Ok(files)
}
