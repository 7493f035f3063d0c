//! A FAT12 volume, read and written in place.
//!
//! After the boot sector come copies of the file allocation table, the root folder, then clusters, numbered from 2. A
//! folder's entry names a file's first cluster, and the table has 12 bits for each cluster that name the next.
//!
//! Only the sectors that an operation needs are touched, since a protected disk has others that cannot be read.

mod directory;
mod owner;
mod table;

use serde::{Deserialize, Serialize};
use undercroft_formats::{Bpb, SECTOR_SIZE};

use self::directory::Record;
use self::table::Table;
use crate::drive::{check_creatable, check_free, check_removable, check_renamable};
use crate::{Attributes, Cursor, DeviceError, Drive, Entry, Error, Name, Path, Result, Space, Stamp};

/// A disk as numbered sectors of 512 bytes. Transfers are of whole sectors.
pub trait SectorDevice {
    fn read(&mut self, first: u32, buffer: &mut [u8]) -> std::result::Result<(), DeviceError>;

    fn write(&mut self, first: u32, bytes: &[u8]) -> std::result::Result<(), DeviceError>;
}

/// Where a volume's parts are, in sectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub fat_start: u16,
    pub fat_sectors: u16,
    pub fats: u8,
    /// The copy that is read. All are written.
    pub trusted_fat: u8,
    pub root_sectors: u16,
    pub data_start: u16,
    pub sectors_per_cluster: u8,
    pub clusters: u16,
}

impl From<Bpb> for Layout {
    fn from(bpb: Bpb) -> Self {
        let data_start = bpb.data_start() as u16;
        Self {
            fat_start: bpb.reserved_sectors,
            fat_sectors: bpb.sectors_per_fat,
            fats: bpb.fats,
            trusted_fat: 0,
            root_sectors: bpb.root_sectors() as u16,
            data_start,
            sectors_per_cluster: bpb.sectors_per_cluster,
            clusters: bpb.total_sectors.saturating_sub(data_start) / u16::from(bpb.sectors_per_cluster.max(1)),
        }
    }
}

impl Layout {
    fn start_of_fat(&self, copy: u8) -> u32 {
        u32::from(self.fat_start) + u32::from(copy) * u32::from(self.fat_sectors)
    }

    fn root_start(&self) -> u32 {
        self.start_of_fat(self.fats)
    }

    fn cluster_size(&self) -> usize {
        usize::from(self.sectors_per_cluster) * SECTOR_SIZE
    }

    fn sectors_of(&self, chain: &[u16]) -> Vec<u32> {
        let size = u32::from(self.sectors_per_cluster);
        let starts = chain.iter().map(|&cluster| u32::from(self.data_start) + u32::from(cluster - 2) * size);
        starts.flat_map(|start| start..start + size).collect()
    }
}

/// It keeps nothing unwritten, so mount one for each call and whatever else happens to the disk is seen.
pub struct FatVolume<'a> {
    device: &'a mut dyn SectorDevice,
    layout: Layout,
    table: Table,
}

impl<'a> FatVolume<'a> {
    /// As the boot sector describes it.
    pub fn mount(device: &'a mut dyn SectorDevice) -> Result<Self> {
        let mut sector = [0; SECTOR_SIZE];
        device.read(0, &mut sector)?;
        let mut bpb = Bpb::parse(&sector);
        if bpb.is_none() {
            device.read(1, &mut sector)?;
            bpb = Bpb::from_fat(&sector);
        }
        Self::with_layout(device, bpb.ok_or(Error::Damaged("it has no FAT file system"))?.into())
    }

    pub fn with_layout(device: &'a mut dyn SectorDevice, layout: Layout) -> Result<Self> {
        if layout.sectors_per_cluster == 0 || layout.fat_sectors == 0 {
            return Err(Error::Damaged("it has no FAT file system"));
        }
        Ok(Self { table: Table::load(device, &layout)?, device, layout })
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Reads sectors, neighbours together.
    fn read_sectors(&mut self, sectors: &[u32]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for run in sectors.chunk_by(|a, b| a + 1 == *b) {
            let start = bytes.len();
            bytes.resize(start + run.len() * SECTOR_SIZE, 0);
            self.device.read(run[0], &mut bytes[start..])?;
        }
        Ok(bytes)
    }

    fn write_sectors(&mut self, sectors: &[u32], mut bytes: &[u8]) -> Result<()> {
        for run in sectors.chunk_by(|a, b| a + 1 == *b) {
            let (now, rest) = bytes.split_at(run.len() * SECTOR_SIZE);
            self.device.write(run[0], now)?;
            bytes = rest;
        }
        Ok(())
    }

    fn file(&mut self, path: &Path) -> Result<Record> {
        Some(self.record(path)?).filter(|record| !record.entry.is_folder()).ok_or(Error::AccessDenied)
    }

    /// The clusters that hold a file's first `size` bytes.
    fn clusters(&self, record: &Record, size: usize) -> Result<Vec<u16>> {
        let needed = size.div_ceil(self.layout.cluster_size());
        let chain: Vec<_> = self.table.chain(record.cluster).take(needed).collect();
        if chain.len() < needed { Err(Error::Damaged("a file's chain of clusters is broken")) } else { Ok(chain) }
    }

    /// Puts bytes into a file at or before its end, as far as there is room.
    fn write_within(&mut self, mut record: Record, start: usize, bytes: &[u8]) -> Result<()> {
        let (size, end) = (record.entry.size as usize, start + bytes.len());
        let mut chain = self.clusters(&record, size)?;
        self.table.extend(&mut chain, end.div_ceil(self.layout.cluster_size()))?;
        let sectors = self.layout.sectors_of(&chain);
        let sectors = &sectors[start / SECTOR_SIZE..end.div_ceil(SECTOR_SIZE)];
        let mut whole = Vec::new();
        if !start.is_multiple_of(SECTOR_SIZE) {
            whole.extend(&self.read_sectors(&sectors[..1])?[..start % SECTOR_SIZE]);
        }
        whole.extend(bytes);
        if !end.is_multiple_of(SECTOR_SIZE) && end < size {
            whole.extend(&self.read_sectors(&sectors[sectors.len() - 1..])?[end % SECTOR_SIZE..]);
        }
        whole.resize(sectors.len() * SECTOR_SIZE, 0);
        self.write_sectors(sectors, &whole)?;
        record.cluster = chain.first().copied().unwrap_or(0);
        record.entry.size = size.max(end) as u32;
        record.entry.attributes |= Attributes::ARCHIVE;
        self.commit(&record)
    }

    /// The size to which a file can grow.
    fn room(&self, record: &Record) -> Result<usize> {
        let held = self.clusters(record, record.entry.size as usize)?.len();
        Ok((held + self.table.free().count()) * self.layout.cluster_size())
    }

    fn cut(&mut self, record: &mut Record, size: u32) {
        let kept = (size as usize).div_ceil(self.layout.cluster_size());
        self.table.cut(record.cluster, kept);
        record.entry.size = size;
        if kept == 0 {
            record.cluster = 0;
        }
    }

    /// Stores the table, then the entry that relies on it.
    fn commit(&mut self, record: &Record) -> Result<()> {
        self.table.store(self.device, &self.layout)?;
        self.store(record)
    }

    fn erase(&mut self, path: &Path) -> Result<()> {
        let record = self.record(path)?;
        self.unlink(&record)?;
        self.table.cut(record.cluster, 0);
        self.table.store(self.device, &self.layout)
    }
}

impl Drive for FatVolume<'_> {
    fn entry(&mut self, path: &Path) -> Result<Entry> {
        if path.is_root() { Ok(Entry::folder(Name::DOT, Stamp::FIXED)) } else { Ok(self.record(path)?.entry) }
    }

    /// The cursor counts the slots that have been passed.
    fn next(&mut self, folder: &Path, after: Cursor) -> Result<Option<(Entry, Cursor)>> {
        let [a, b, c, d, ..] = after.0;
        let cluster = self.folder_cluster(folder)?;
        let found = self.scan(cluster, u32::from_le_bytes([a, b, c, d]) as usize, |_| true)?;
        Ok(found.map(|(index, record)| {
            let mut cursor = Cursor::default();
            cursor.0[..4].copy_from_slice(&(index as u32 + 1).to_le_bytes());
            (record.entry, cursor)
        }))
    }

    fn create(&mut self, path: &Path, attributes: Attributes, stamp: Stamp) -> Result<()> {
        let attributes = attributes.of_new_file();
        let mut record = match check_creatable(self, path) {
            Ok(true) if attributes != Attributes::LABEL => self.record(path)?,
            checked => checked.and_then(|_| self.new_record(path))?,
        };
        self.cut(&mut record, 0);
        record.entry = Entry { attributes, stamp, ..record.entry };
        self.commit(&record)
    }

    fn read(&mut self, path: &Path, offset: u32, buffer: &mut [u8]) -> Result<usize> {
        let record = self.file(path)?;
        let length = buffer.len().min(record.entry.size.saturating_sub(offset) as usize);
        if length > 0 {
            let (start, end) = (offset as usize, offset as usize + length);
            let sectors = self.layout.sectors_of(&self.clusters(&record, end)?);
            let bytes = self.read_sectors(&sectors[start / SECTOR_SIZE..end.div_ceil(SECTOR_SIZE)])?;
            buffer[..length].copy_from_slice(&bytes[start % SECTOR_SIZE..][..length]);
        }
        Ok(length)
    }

    fn write(&mut self, path: &Path, offset: u32, bytes: &[u8]) -> Result<usize> {
        let record = self.file(path)?;
        let length = bytes.len().min(self.room(&record)?.saturating_sub(offset as usize));
        if length > 0 {
            let start = offset.min(record.entry.size);
            let gap = vec![0; (offset - start) as usize];
            self.write_within(record, start as usize, &[&gap, &bytes[..length]].concat())?;
        }
        Ok(length)
    }

    fn set_size(&mut self, path: &Path, size: u32) -> Result<()> {
        let mut record = self.file(path)?;
        if size <= record.entry.size {
            self.cut(&mut record, size);
            return self.commit(&record);
        }
        if self.write(path, size - 1, &[0])? == 0 { Err(Error::DiskFull) } else { Ok(()) }
    }

    fn delete(&mut self, path: &Path) -> Result<()> {
        self.open(path, true)?;
        self.erase(path)
    }

    fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        check_renamable(self, from, to)?;
        let old = self.record(from)?;
        let entry = Entry { name: to.name().ok_or(Error::AccessDenied)?, ..old.entry };
        if from.parent() == to.parent() {
            return self.store(&Record { entry, ..old });
        }
        let new = Record { entry, cluster: old.cluster, ..self.new_record(to)? };
        self.commit(&new)?;
        self.unlink(&old)?;
        if entry.is_folder()
            && let Some((_, up)) = self.scan(new.cluster, 0, |entry| entry.name == Name::DOT_DOT)?
        {
            let cluster = self.folder_cluster(&to.parent().unwrap_or_default())?;
            self.store(&Record { cluster, ..up })?;
        }
        Ok(())
    }

    fn make_folder(&mut self, path: &Path, stamp: Stamp) -> Result<()> {
        check_free(self, path)?;
        let parent = self.folder_cluster(&path.parent().unwrap_or_default())?;
        let record = self.new_record(path)?;
        let cluster = self.new_folder(parent, stamp)?;
        self.commit(&Record { entry: Entry::folder(record.entry.name, stamp), cluster, ..record })
    }

    fn remove_folder(&mut self, path: &Path) -> Result<()> {
        check_removable(self, path)?;
        self.erase(path)
    }

    fn set_attributes(&mut self, path: &Path, attributes: Attributes) -> Result<()> {
        let mut record = self.record(path)?;
        record.entry.attributes = record.entry.attributes.changed_to(attributes);
        self.store(&record)
    }

    fn set_stamp(&mut self, path: &Path, stamp: Stamp) -> Result<()> {
        let mut record = self.record(path)?;
        record.entry.stamp = stamp;
        self.store(&record)
    }

    fn space(&mut self) -> Result<Space> {
        Ok(Space {
            sectors_per_cluster: self.layout.sectors_per_cluster.into(),
            free_clusters: self.table.free().count() as u16,
            clusters: self.table.clusters().len() as u16,
        })
    }
}
