//! The ISO 9660 file system (ECMA-119). A directory is a file of records, none of which crosses a sector's end; its
//! first two are itself and its parent.

use std::io::{self, Write};

use super::{DATA_SECTOR_SIZE, DataSector, Disc, FIRST_FAD, Mode};
use crate::file::Origin;
use crate::store::Store;
use crate::{File, FormatError, Node, Result, Tree};

pub(super) const SYSTEM_AREA_SECTORS: u32 = 16;
/// How the primary volume descriptor starts.
pub(super) const VOLUME_MARK: &[u8] = b"\x01CD001";
const MOST_DESCRIPTORS: u32 = 16;
const ROOT_RECORD_OFFSET: usize = 156;
const NAME_OFFSET: usize = 33;
const DIRECTORY_FLAG: u8 = 2;
/// Room for some 10,000 files.
const MOST_DIRECTORY_SECTORS: u32 = 256;
/// The standard's limit, which also ends a directory that holds itself.
const MOST_LEVELS: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Without its version.
    pub name: String,
    pub fad: u32,
    pub size: u32,
    pub is_directory: bool,
    /// An interleaved file's sectors come in units, with gaps between.
    pub unit_size: u8,
    pub gap_size: u8,
    /// CD-ROM XA's high byte of attributes and its file number; zero on other discs.
    pub xa_attributes: u8,
    pub file_number: u8,
}

impl Record {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.get(..usize::from(*bytes.first()?))?;
        let (head, rest) = bytes.split_first_chunk::<NAME_OFFSET>()?;
        let name = String::from_utf8_lossy(rest.get(..usize::from(head[32]))?);
        let long = |at: usize| u32::from_le_bytes([head[at], head[at + 1], head[at + 2], head[at + 3]]);
        let (xa_attributes, file_number) = match rest.get(usize::from(head[32] | 1)..) {
            Some(&[_, _, _, _, attributes, _, b'X', b'A', number, ..]) => (attributes, number),
            _ => (0, 0),
        };
        Some(Self {
            name: name.split(';').next()?.trim_end_matches('.').to_owned(),
            fad: long(2).saturating_add(FIRST_FAD + u32::from(head[1])),
            size: long(10),
            is_directory: head[25] & DIRECTORY_FLAG != 0,
            unit_size: head[26],
            gap_size: head[27],
            xa_attributes,
            file_number,
        })
    }
}

fn records_in(sectors: impl IntoIterator<Item = DataSector>) -> Vec<Record> {
    let mut records = Vec::new();
    for sector in sectors {
        let mut rest = &sector[..];
        while let Some(record) = Record::parse(rest) {
            records.push(record);
            rest = &rest[rest[0].into()..];
        }
    }
    records
}

impl Disc {
    pub fn root_directory(&self) -> Option<Record> {
        let mut descriptors =
            (0..MOST_DESCRIPTORS).map_while(|n| self.read_data(FIRST_FAD + SYSTEM_AREA_SECTORS + n).ok());
        Record::parse(&descriptors.find(|sector| sector.starts_with(VOLUME_MARK))?[ROOT_RECORD_OFFSET..])
    }

    /// The records of the directory that has `size` bytes at `fad`, as far as it can be read.
    pub fn directory(&self, fad: u32, size: u32) -> Vec<Record> {
        records_in(self.data_of(fad, size).take(MOST_DIRECTORY_SECTORS as usize).map_while(Result::ok))
    }

    fn whole_directory(&self, fad: u32, size: u32) -> Result<Vec<Record>> {
        const MOST_BYTES: u32 = MOST_DIRECTORY_SECTORS * DATA_SECTOR_SIZE as u32;
        if size > MOST_BYTES {
            return Err(FormatError(format!("its directory is larger than the limit of {} KiB", MOST_BYTES >> 10)));
        }
        self.data_of(fad, size).collect::<Result<Vec<_>>>().map(records_in)
    }

    fn data_of(&self, fad: u32, size: u32) -> impl Iterator<Item = Result<DataSector>> {
        (fad..fad.saturating_add(size.div_ceil(DATA_SECTOR_SIZE as u32))).map(|fad| self.read_data(fad))
    }

    /// A file at the top in which the data tracks end. One that lies wholly past them may stand for an audio track.
    pub(super) fn cut_file(&self) -> Option<String> {
        let (root, tracks) = (self.root_directory()?, self.tracks());
        let mut records = self.directory(root.fad, root.size).into_iter();
        let data_end = tracks.iter().take_while(|track| track.mode != Mode::Audio).last()?.end;
        let is_cut = |record: &Record| {
            record.fad < data_end && record.size.div_ceil(DATA_SECTOR_SIZE as u32) > data_end - record.fad
        };
        records.find(is_cut).map(|record| record.name)
    }

    /// The disc's files, if it has a file system.
    pub fn files(&self) -> Option<Tree> {
        Some(self.folder(&self.root_directory()?, 1, Origin::default()))
    }

    fn folder(&self, &Record { fad, size, .. }: &Record, level: u32, origin: Origin) -> Tree {
        let disc = self.clone();
        Tree::lazy(move || {
            let records = disc.whole_directory(fad, size)?.into_iter().skip(2);
            let is_plain = |name: &str| !name.is_empty() && !name.contains(['/', '\\', '\0']);
            let records =
                records.filter(|record| is_plain(&record.name) && (level < MOST_LEVELS || !record.is_directory));
            let node = |record: &Record| match record.is_directory {
                true => Node::Folder(disc.folder(record, level + 1, origin.clone())),
                false => Node::File(disc.file(record, &origin)),
            };
            Ok(records.map(|record| (record.name.clone(), node(&record))).collect())
        })
    }

    fn file(&self, record: &Record, origin: &Origin) -> File {
        const SECTOR: u64 = DATA_SECTOR_SIZE as u64;
        let (disc, &Record { fad: first, unit_size, gap_size, .. }) = (self.clone(), record);
        let store = Store::new(record.size.into(), move |mut offset, mut bytes| {
            while !bytes.is_empty() {
                let index = (offset / SECTOR) as u32;
                let gaps = index.checked_div(unit_size.into()).unwrap_or(0) * u32::from(gap_size);
                let sector = disc.read_data(first.saturating_add(index + gaps)).map_err(io::Error::other)?;
                offset += bytes.write(&sector[(offset % SECTOR) as usize..])? as u64;
            }
            Ok(())
        });
        File::new(&record.name, store.size, origin, move || Ok(store.clone()))
    }
}
