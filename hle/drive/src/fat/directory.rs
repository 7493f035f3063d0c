//! Folders on a FAT volume: arrays of 32-byte slots. The root has a fixed place, and is known as cluster 0.

use undercroft_formats::{DIRECTORY_ENTRY_SIZE, SECTOR_SIZE};

use super::FatVolume;
use crate::name::LENGTH;
use crate::{Attributes, Entry, Error, Name, Path, Result, Stamp};

const ROOT: u16 = 0;
const SLOTS_PER_SECTOR: usize = SECTOR_SIZE / DIRECTORY_ENTRY_SIZE;

// What a slot's first byte may mean.
const NEVER_USED: u8 = 0;
const DELETED: u8 = 0xE5;
const ESCAPED_E5: u8 = 0x05;

/// The attributes of a slot that holds part of a long name.
const LONG_NAME: u8 = 0x0F;

// Offsets in a slot.
const ATTRIBUTES: usize = 11;
const TIME: usize = 22;
const DATE: usize = 24;
const CLUSTER: usize = 26;
const SIZE: usize = 28;

type Slot = [u8; DIRECTORY_ENTRY_SIZE];

/// An entry, with where it and its contents are.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub entry: Entry,
    pub cluster: u16,
    pub sector: u32,
    pub slot: usize,
}

fn decode(slot: &Slot) -> Option<(Entry, u16)> {
    let word = |at: usize| u16::from_le_bytes([slot[at], slot[at + 1]]);
    let mut name = Name(*slot.first_chunk()?);
    if name.0[0] == ESCAPED_E5 {
        name.0[0] = DELETED;
    }
    let entry = Entry {
        name,
        attributes: Attributes::from_bits_truncate(slot[ATTRIBUTES]),
        stamp: Stamp { time: word(TIME), date: word(DATE) },
        size: u32::from(word(SIZE)) | u32::from(word(SIZE + 2)) << 16,
    };
    (slot[0] != DELETED && slot[ATTRIBUTES] != LONG_NAME).then_some((entry, word(CLUSTER)))
}

fn encode(entry: &Entry, cluster: u16) -> Slot {
    let mut slot = [0; DIRECTORY_ENTRY_SIZE];
    slot[..LENGTH].copy_from_slice(&entry.name.0);
    if slot[0] == DELETED {
        slot[0] = ESCAPED_E5;
    }
    slot[ATTRIBUTES] = entry.attributes.bits();
    for (at, word) in [(TIME, entry.stamp.time), (DATE, entry.stamp.date), (CLUSTER, cluster)] {
        slot[at..at + 2].copy_from_slice(&word.to_le_bytes());
    }
    slot[SIZE..].copy_from_slice(&entry.size.to_le_bytes());
    slot
}

impl FatVolume<'_> {
    fn folder_sectors(&self, cluster: u16) -> Vec<u32> {
        match cluster {
            ROOT => (self.layout.root_start()..).take(self.layout.root_sectors.into()).collect(),
            _ => self.layout.sectors_of(&self.table.chain(cluster).collect::<Vec<_>>()),
        }
    }

    /// Shows `visit` each slot from the one at index `from`, with its index and sector, until it answers.
    fn visit_slots<T>(
        &mut self,
        folder: u16,
        from: usize,
        mut visit: impl FnMut(&Slot, usize, u32) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut bytes = [0; SECTOR_SIZE];
        for (count, sector) in self.folder_sectors(folder).into_iter().enumerate().skip(from / SLOTS_PER_SECTOR) {
            self.device.read(sector, &mut bytes)?;
            let mut slots = (count * SLOTS_PER_SECTOR..).zip(bytes.as_chunks().0).filter(|&(index, _)| index >= from);
            if let Some(answer) = slots.find_map(|(index, slot)| visit(slot, index, sector)) {
                return Ok(Some(answer));
            }
        }
        let is_whole = folder == ROOT || self.table.is_whole(folder);
        if is_whole { Ok(None) } else { Err(Error::Damaged("a folder's chain of clusters is broken")) }
    }

    /// The first entry that is `wanted`, at or after a slot, with its slot's index.
    pub(super) fn scan(
        &mut self,
        folder: u16,
        from: usize,
        wanted: impl Fn(&Entry) -> bool,
    ) -> Result<Option<(usize, Record)>> {
        let found = self.visit_slots(folder, from, |slot, index, sector| {
            if slot[0] == NEVER_USED {
                return Some(None);
            }
            let (entry, cluster) = decode(slot).filter(|(entry, _)| wanted(entry))?;
            Some(Some((index, Record { entry, cluster, sector, slot: index % SLOTS_PER_SECTOR })))
        });
        Ok(found?.flatten())
    }

    fn child(&mut self, folder: u16, name: Name) -> Result<Option<Record>> {
        let wanted =
            |entry: &Entry| entry.name.0.eq_ignore_ascii_case(&name.0) && !entry.attributes.contains(Attributes::LABEL);
        Ok(self.scan(folder, 0, wanted)?.map(|(_, record)| record))
    }

    pub(super) fn folder_cluster(&mut self, folder: &Path) -> Result<u16> {
        folder.names().iter().try_fold(ROOT, |cluster, &name| {
            let record = self.child(cluster, name)?.filter(|record| record.entry.is_folder());
            Ok(record.ok_or(Error::PathNotFound)?.cluster)
        })
    }

    /// The root has none.
    pub(super) fn record(&mut self, path: &Path) -> Result<Record> {
        let (parent, name) = path.parent().zip(path.name()).ok_or(Error::AccessDenied)?;
        let folder = self.folder_cluster(&parent)?;
        self.child(folder, name)?.ok_or(Error::FileNotFound)
    }

    /// An empty file in a free slot, not yet stored. The folder grows if it must and can.
    pub(super) fn new_record(&mut self, path: &Path) -> Result<Record> {
        let (parent, name) = path.parent().zip(path.name()).ok_or(Error::AccessDenied)?;
        let folder = self.folder_cluster(&parent)?;
        let free = self.visit_slots(folder, 0, |slot, index, sector| {
            matches!(slot[0], NEVER_USED | DELETED).then_some((sector, index % SLOTS_PER_SECTOR))
        })?;
        let (sector, slot) = match free {
            Some(place) => place,
            None => {
                let chain: Vec<_> = self.table.chain(folder).collect();
                if chain.is_empty() {
                    return Err(Error::DiskFull);
                }
                let cluster = self.append_cluster(chain, &[])?;
                self.table.store(self.device, &self.layout)?;
                (self.layout.sectors_of(&[cluster])[0], 0)
            }
        };
        let entry = Entry { name, attributes: Attributes::empty(), stamp: Stamp::FIXED, size: 0 };
        Ok(Record { entry, cluster: 0, sector, slot })
    }

    /// The first cluster of a folder that holds only `.` and `..`.
    pub(super) fn new_folder(&mut self, parent: u16, stamp: Stamp) -> Result<u16> {
        let own = self.table.free().next().ok_or(Error::DiskFull)?;
        let dots = [(Name::DOT, own), (Name::DOT_DOT, parent)];
        self.append_cluster(Vec::new(), &dots.map(|(name, cluster)| encode(&Entry::folder(name, stamp), cluster)))
    }

    /// Gives a chain the first free cluster, holding `slots` and no others.
    fn append_cluster(&mut self, mut chain: Vec<u16>, slots: &[Slot]) -> Result<u16> {
        let index = chain.len();
        self.table.extend(&mut chain, index + 1)?;
        let mut bytes = slots.concat();
        bytes.resize(self.layout.cluster_size(), NEVER_USED);
        self.write_sectors(&self.layout.sectors_of(&chain[index..]), &bytes)?;
        Ok(chain[index])
    }

    fn edit_slot(&mut self, record: &Record, edit: impl FnOnce(&mut Slot)) -> Result<()> {
        let mut bytes = [0; SECTOR_SIZE];
        self.device.read(record.sector, &mut bytes)?;
        edit(&mut bytes.as_chunks_mut().0[record.slot]);
        Ok(self.device.write(record.sector, &bytes)?)
    }

    pub(super) fn store(&mut self, record: &Record) -> Result<()> {
        self.edit_slot(record, |slot| *slot = encode(&record.entry, record.cluster))
    }

    pub(super) fn unlink(&mut self, record: &Record) -> Result<()> {
        self.edit_slot(record, |slot| slot[0] = DELETED)
    }
}
