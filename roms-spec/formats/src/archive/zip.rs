//! A zip's members are unpacked one by one, when asked for. PKZIP 1's methods (shrink, reduce and implode) are read
//! too, since archives of the games' own time use them.

use std::sync::Arc;

use zip::{CompressionMethod, ZipArchive};

use super::{PASSWORD, check_count, guarded};
use crate::file::{Consumer, Origin, Source};
use crate::store::{Reader, Store};
use crate::{File, FormatError, Result};

/// The library holds a member of any other method whole, packed and unpacked.
const STREAMED: [CompressionMethod; 3] =
    [CompressionMethod::STORE, CompressionMethod::DEFLATE, CompressionMethod::DEFLATE64];
const MOST_HELD_BYTES: u64 = 256 << 20;
const TOO_LARGE: &str = "the limit for a member that is neither stored nor deflated is 256 MiB: unpack it first";

struct Member {
    archive: Arc<ZipArchive<Reader>>,
    index: usize,
    /// Why it cannot be unpacked.
    objection: Option<&'static str>,
    /// Its place in the archive, if it is not compressed.
    stored: Option<Store>,
}

impl Source for Member {
    fn stream(&self, consume: &mut Consumer) -> Result<()> {
        if let Some(objection) = self.objection {
            return Err(FormatError::new(objection));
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
        let is_streamed = STREAMED.contains(&entry.compression());
        let is_too_large = !is_streamed && size.max(entry.compressed_size()) > MOST_HELD_BYTES;
        let objection = is_encrypted.then_some(PASSWORD).or(is_too_large.then_some(TOO_LARGE));
        let member = Member { archive: shared.clone(), index, objection, stored: start.map(|at| store.part(at, size)) };
        if !entry.is_symlink() {
            files.push(File::new(entry.name().map_err(damaged)?, size, origin, member));
        }
    }
    Ok(files)
}
