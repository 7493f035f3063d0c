//! Zip, 7z and gzip, each as a [`Tree`]. An archive is read where it lies, and is never held whole.

mod seven_zip;
mod zip;

use std::io::{BufRead, BufReader};

use flate2::bufread::GzDecoder;

use crate::budget::MOST_MEMBER_BYTES;
use crate::file::Origin;
use crate::guard::survive;
use crate::store::Store;
use crate::tree::{Draft, MOST_DEPTH};
use crate::{File, FormatError, Kind, Result, Tree};

/// How many archives may wrap one another.
const MOST_NESTING: usize = 8;
const MOST_MEMBERS: usize = 65_535;
/// Where the Finder puts resource forks, under names that mimic the real files'.
const FINDER_FOLDER: &str = "__MACOSX/";
const GZIP_FIRST_BYTE: u8 = 0x1F;
const PASSWORD: &str = "it needs a password: unpack it first";

/// `None` if the file is no archive.
pub(crate) fn open(file: &File) -> Result<Option<Tree>> {
    let list = match Kind::detect("", &file.head()?) {
        Some(Kind::Zip) => zip::list,
        Some(Kind::SevenZip) => seven_zip::list,
        Some(Kind::Gzip) => gunzip,
        _ => return Ok(None),
    };
    let origin = Origin { nesting: file.origin().nesting + 1, ..file.origin().clone() };
    if origin.nesting > MOST_NESTING {
        return Err(FormatError(format!("archives are nested more than {MOST_NESTING} deep")));
    }
    let name = file.label().rsplit(['/', '\\']).next().unwrap_or_default();
    let members = guarded(|| list(name, file.store()?, &origin))?;
    let mut draft = Draft::default();
    for member in members.into_iter().filter(|member| !member.label().starts_with(FINDER_FOLDER)) {
        if member.label().matches(['/', '\\']).count() > MOST_DEPTH {
            return Err(FormatError(format!("the archive's folders nest more than {MOST_DEPTH} deep")));
        }
        draft.add(member.label(), member.clone());
    }
    Ok(Some(draft.finish()))
}

fn check_count(members: usize) -> Result<()> {
    let too_many = || FormatError(format!("the archive has more than {MOST_MEMBERS} members"));
    (members <= MOST_MEMBERS).then_some(()).ok_or_else(too_many)
}

fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    survive(call).unwrap_or_else(|| Err(FormatError::new("damaged")))
}

/// A gzip does not reliably say how much it holds, so it is unpacked at once.
fn gunzip(name: &str, packed: Store, origin: &Origin) -> Result<Vec<File>> {
    let stem = name.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && end.eq_ignore_ascii_case("gz"));
    let name = stem.map_or(name, |(stem, _)| stem);
    let mut packed = BufReader::new(packed.reader());
    let store = origin.budget.unpack(name, None, MOST_MEMBER_BYTES, |spool| {
        // Further members may follow the first, and then padding.
        while packed.fill_buf().map_err(FormatError::new)?.first() == Some(&GZIP_FIRST_BYTE) {
            spool.append(&mut GzDecoder::new(&mut packed))?;
        }
        Ok(())
    })?;
    Ok(vec![File::new(name, store.size, origin, move || Ok(store.clone()))])
}
