//! A 7z packs runs of files together in *blocks*. A block is unpacked whole when one of its files is first asked for.

use std::sync::{Arc, OnceLock};

use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, Error, Password};

use super::{PASSWORD, check_count, guarded};
use crate::budget::MOST_UNPACKED_BYTES;
use crate::file::Origin;
use crate::store::Store;
use crate::{Bytes, File, FormatError, Result};

/// For the list of files, and for a dictionary. 7-Zip's highest preset needs 256 MiB.
const MOST_HEADER_KIB: usize = 128 << 10;
const MOST_DICTIONARY_KIB: usize = 1600 << 10;
/// Archivers for Unix keep a file's mode in the high half of its attributes.
const MODE_TYPE: u32 = 0o170_000 << 16;
const MODE_LINK: u32 = 0o120_000 << 16;

struct Blocks {
    name: String,
    archive: Archive,
    packed: Store,
    origin: Origin,
    /// Each one's size, and its files end to end.
    unpacked: Vec<(u64, OnceLock<Result<Store>>)>,
}

impl Blocks {
    fn get(&self, block: usize) -> Result<Store> {
        let (size, store) = &self.unpacked[block];
        store.get_or_init(|| guarded(|| self.unpack(block, *size))).clone()
    }

    fn unpack(&self, block: usize, size: u64) -> Result<Store> {
        self.origin.budget.unpack(&self.name, Some(size), MOST_UNPACKED_BYTES, |spool| {
            let (password, mut reader, mut appended) = (Password::empty(), self.packed.reader(), Ok(()));
            let mut reader = std::io::BufReader::new(&mut reader);
            BlockDecoder::new_with_memory_limit(1, MOST_DICTIONARY_KIB, block, &self.archive, &password, &mut reader)
                .for_each_entries(&mut |_, file| {
                    appended = spool.append(file);
                    Ok(appended.is_ok())
                })
                .map_err(explain)?;
            appended
        })
    }
}

pub(super) fn list(name: &str, packed: Store, origin: &Origin) -> Result<Vec<File>> {
    let archive =
        Archive::read_with_memory_limit(&mut packed.reader(), &Password::empty(), MOST_HEADER_KIB).map_err(explain)?;
    check_count(archive.files.len())?;
    let mut sizes = vec![0u64; archive.blocks.len()];
    let place = |(entry, block): (&ArchiveEntry, &Option<usize>)| {
        let block = block.filter(|_| entry.has_stream)?;
        let start = *sizes.get(block)?;
        sizes[block] = start.saturating_add(entry.size);
        Some((block, start))
    };
    let places: Vec<_> = archive.files.iter().zip(&archive.stream_map.file_block_index).map(place).collect();
    let unpacked = sizes.into_iter().map(|size| (size, OnceLock::new())).collect();
    let blocks = Arc::new(Blocks { name: name.into(), archive, packed, origin: origin.clone(), unpacked });
    let file = |(entry, place): (&ArchiveEntry, Option<(usize, u64)>)| {
        let (blocks, size) = (blocks.clone(), entry.size);
        let open = move || match place {
            Some((block, start)) => Ok(blocks.get(block)?.part(start, size)),
            None => Ok(Store::in_memory(Bytes::default())),
        };
        File::new(format_args!("{}{}", entry.name, if entry.is_directory { "/" } else { "" }), size, origin, open)
    };
    let is_plain = |entry: &ArchiveEntry| !entry.is_anti_item && entry.windows_attributes & MODE_TYPE != MODE_LINK;
    Ok(blocks.archive.files.iter().zip(places).filter(|(entry, _)| is_plain(entry)).map(file).collect())
}

fn explain(error: Error) -> FormatError {
    FormatError(match error {
        Error::PasswordRequired => PASSWORD.into(),
        Error::UnsupportedCompressionMethod(method) if method.contains("AES") => PASSWORD.into(),
        Error::UnsupportedCompressionMethod(method) => {
            format!("the 7z method {method} is not supported: unpack it first")
        }
        Error::MaxMemLimited { max_kb, .. } => {
            format!("the 7z needs more memory than the limit of {} MiB", max_kb >> 10)
        }
        Error::Io(error, _) => format!("damaged or truncated 7z: {error}"),
        other => format!("damaged or truncated 7z: {other}"),
    })
}
