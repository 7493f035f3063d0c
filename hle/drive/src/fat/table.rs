//! The file allocation table. Nothing in it is trusted: a chain ends where it leaves the disk or meets itself.

use std::ops::Range;

use undercroft_formats::SECTOR_SIZE;

use super::{Layout, SectorDevice};
use crate::{Error, Result};

const FIRST_CLUSTER: u16 = 2;
const FREE: u16 = 0;
const END_OF_CHAIN: u16 = 0xFFF;
const LEAST_END_MARK: u16 = 0xFF8;
/// With more, a volume is FAT16.
const MOST_CLUSTERS: u16 = 4084;

pub(super) struct Table {
    bytes: Vec<u8>,
    /// As it is on the disk, once `bytes` differs.
    stored: Option<Vec<u8>>,
    clusters: Range<u16>,
}

impl Table {
    pub(super) fn load(device: &mut dyn SectorDevice, layout: &Layout) -> Result<Self> {
        if layout.clusters > MOST_CLUSTERS {
            return Err(Error::Damaged("it has too many clusters for FAT12"));
        }
        let end = usize::from(FIRST_CLUSTER + layout.clusters);
        let sectors = (end * 3).div_ceil(2 * SECTOR_SIZE).min(layout.fat_sectors.into());
        let mut bytes = vec![0; sectors * SECTOR_SIZE];
        device.read(layout.start_of_fat(layout.trusted_fat), &mut bytes)?;
        let clusters = FIRST_CLUSTER..end.min(bytes.len() * 2 / 3) as u16;
        Ok(Self { bytes, stored: None, clusters })
    }

    /// Writes the sectors that have changed, to every copy.
    pub(super) fn store(&mut self, device: &mut dyn SectorDevice, layout: &Layout) -> Result<()> {
        let Some(stored) = &self.stored else { return Ok(()) };
        for start in (0..layout.fats).map(|copy| layout.start_of_fat(copy)) {
            for (index, (new, old)) in (start..).zip(self.bytes.chunks(SECTOR_SIZE).zip(stored.chunks(SECTOR_SIZE))) {
                if new != old {
                    device.write(index, new)?;
                }
            }
        }
        self.stored = None;
        Ok(())
    }

    pub(super) fn clusters(&self) -> Range<u16> {
        self.clusters.clone()
    }

    /// The byte at which a cluster's entry starts, and the bit within it.
    fn place(cluster: u16) -> (usize, u16) {
        (usize::from(cluster) * 3 / 2, cluster % 2 * 4)
    }

    fn word(&self, at: usize) -> u16 {
        u16::from_le_bytes([self.bytes[at], self.bytes[at + 1]])
    }

    fn get(&self, cluster: u16) -> u16 {
        let (at, shift) = Self::place(cluster);
        self.word(at) >> shift & 0xFFF
    }

    fn set(&mut self, cluster: u16, value: u16) {
        self.stored.get_or_insert_with(|| self.bytes.clone());
        let (at, shift) = Self::place(cluster);
        let word = self.word(at) & !(0xFFF << shift) | value << shift;
        self.bytes[at..at + 2].copy_from_slice(&word.to_le_bytes());
    }

    pub(super) fn chain(&self, first: u16) -> impl Iterator<Item = u16> {
        let mut visited = vec![false; self.clusters.end.into()];
        let mut next = first;
        std::iter::from_fn(move || {
            let cluster = Some(next).filter(|cluster| self.clusters.contains(cluster))?;
            next = self.get(cluster);
            (!std::mem::replace(&mut visited[usize::from(cluster)], true)).then_some(cluster)
        })
    }

    pub(super) fn is_whole(&self, first: u16) -> bool {
        self.chain(first).last().is_some_and(|last| self.get(last) >= LEAST_END_MARK)
    }

    pub(super) fn free(&self) -> impl Iterator<Item = u16> {
        self.clusters().filter(|&cluster| self.get(cluster) == FREE)
    }

    /// Adds clusters to a chain until it has `length`.
    pub(super) fn extend(&mut self, chain: &mut Vec<u16>, length: usize) -> Result<()> {
        let wanted = length.saturating_sub(chain.len());
        let fresh: Vec<_> = self.free().take(wanted).collect();
        if fresh.len() < wanted {
            return Err(Error::DiskFull);
        }
        for cluster in fresh {
            if let Some(&last) = chain.last() {
                self.set(last, cluster);
            }
            self.set(cluster, END_OF_CHAIN);
            chain.push(cluster);
        }
        Ok(())
    }

    /// Frees all of a chain but its first `kept` clusters.
    pub(super) fn cut(&mut self, first: u16, kept: usize) {
        let chain: Vec<_> = self.chain(first).collect();
        for (count, &cluster) in (1..).zip(&chain).filter(|&(count, _)| count >= kept) {
            self.set(cluster, if count == kept { END_OF_CHAIN } else { FREE });
        }
    }
}
