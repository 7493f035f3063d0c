//! AmigaDOS volumes on floppy disks, in the old and the fast file system.
//!
//! The root block lies in the middle of the disk. A folder is a hash table of chains of header blocks. A file's header
//! lists its data blocks backwards, and goes on in extension blocks. The old file system starts each data block with a
//! header of its own. The longs of every block but the fast system's data add up to zero.

mod format;

use std::collections::{BTreeMap, BTreeSet};

pub use format::{Layout, format, full};

use crate::big_endian::text;
use crate::tree::{Draft, MOST_DEPTH};
use crate::{Bytes, File, FormatError, Result, SECTOR_SIZE, Tree};

pub const BOOT_BLOCK_BYTES: usize = 2 * SECTOR_SIZE;
/// Where the code starts in it.
pub const BOOT_CODE: usize = 12;
const MAGIC: &[u8] = b"DOS";
/// In the byte after the magic.
const FAST: u8 = 1;
const ROOT: u32 = 880;

// The fields of a block, by their long's number.
const TYPE: usize = 0;
const OWN_KEY: usize = 1;
const COUNT: usize = 2;
const CHECKSUM: usize = 5;
const TABLE: usize = 6;
const TABLE_LENGTH: usize = 72;
const FILE_SIZE: usize = 81;
const NAME: usize = 108;
const NEXT_IN_CHAIN: usize = 124;
const PARENT: usize = 125;
const EXTENSION: usize = 126;
const SUBTYPE: usize = 127;

const HEADER_TYPE: u32 = 2;
const DATA_TYPE: u32 = 8;
const LIST_TYPE: u32 = 16;
const ROOT_SUBTYPE: u32 = 1;
const FOLDER_SUBTYPE: u32 = 2;
const FILE_SUBTYPE: u32 = -3_i32 as u32;

const MOST_NAME_BYTES: usize = 30;
const OLD_DATA_BYTES: usize = SECTOR_SIZE - 4 * TABLE;

#[derive(Clone, Copy)]
struct Block([u8; SECTOR_SIZE]);

impl Block {
    fn get(&self, field: usize) -> u32 {
        u32::from_be_bytes(self.0.as_chunks().0[field])
    }

    fn set(&mut self, field: usize, value: u32) {
        self.0.as_chunks_mut().0[field] = value.to_be_bytes();
    }

    fn sum(&self) -> u32 {
        (0..SECTOR_SIZE / 4).map(|field| self.get(field)).fold(0, u32::wrapping_add)
    }

    fn is(&self, kind: u32) -> bool {
        self.get(TYPE) == kind && self.sum() == 0
    }

    fn name(&self) -> String {
        text(&self.0[4 * NAME + 1..][..usize::from(self.0[4 * NAME]).min(MOST_NAME_BYTES)])
    }
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub name: String,
    files: Tree,
    paths: Vec<String>,
    /// For each data block, which path it belongs to and where in that file.
    places: BTreeMap<u32, (usize, u32)>,
}

impl Volume {
    /// A file with damaged data is listed, and fails when it is read. So does a damaged header, under its block's number.
    pub fn read(image: &[u8]) -> Result<Self> {
        let mut blocks = Blocks { image, seen: BTreeSet::new() };
        let root = blocks.take(ROOT).filter(|root| root.is(HEADER_TYPE) && root.get(SUBTYPE) == ROOT_SUBTYPE);
        let root = root.ok_or_else(|| FormatError::new("the disk has no AmigaDOS file system"))?;
        let is_fast = image.starts_with(MAGIC) && image[MAGIC.len()] & FAST != 0;
        let (mut draft, mut paths, mut places) = (Draft::default(), Vec::new(), BTreeMap::new());
        let mut folders = vec![(String::new(), root, 0)];
        while let Some((prefix, folder, depth)) = folders.pop() {
            for mut next in (TABLE..TABLE + TABLE_LENGTH).map(|slot| folder.get(slot)) {
                while let Some(header) = blocks.take(next).filter(|header| header.is(HEADER_TYPE)) {
                    let path = format!("{prefix}{}", header.name());
                    next = header.get(NEXT_IN_CHAIN);
                    if header.get(SUBTYPE) == FOLDER_SUBTYPE && depth < MOST_DEPTH {
                        draft.add(&format!("{path}/"), File::in_memory(&path, 0, Ok(Bytes::default())));
                        folders.push((path + "/", header, depth + 1));
                    } else if header.get(SUBTYPE) == FILE_SUBTYPE {
                        let place = |block, offset| _ = places.insert(block, (paths.len(), offset));
                        let contents = blocks.contents(header, is_fast, place);
                        let contents = contents.ok_or_else(|| FormatError::new("its blocks are damaged"));
                        let size = header.get(FILE_SIZE).min(image.len() as u32);
                        draft.add(&path, File::in_memory(&path, size.into(), contents));
                        paths.push(path);
                    }
                }
                if next != 0 {
                    let (path, cause) = (format!("{prefix}block {next}"), "this file's or folder's header is damaged");
                    draft.add(&path, File::in_memory(&path, 0, Err(FormatError::new(cause))));
                }
            }
        }
        Ok(Self { name: root.name(), files: draft.finish(), paths, places })
    }

    pub fn files(&self) -> Tree {
        self.files.clone()
    }

    /// The file that a block holds data of, and how far into the file that data is.
    pub fn locate(&self, block: u32) -> Option<(&str, u32)> {
        self.places.get(&block).map(|&(path, offset)| (self.paths[path].as_str(), offset))
    }
}

/// Gives each block once, so that chains cannot loop and files cannot multiply.
struct Blocks<'a> {
    image: &'a [u8],
    seen: BTreeSet<u32>,
}

impl Blocks<'_> {
    fn take(&mut self, number: u32) -> Option<Block> {
        let block = self.image.as_chunks().0.get(number as usize)?;
        (number != 0 && self.seen.insert(number)).then_some(Block(*block))
    }

    fn contents(&mut self, header: Block, is_fast: bool, mut place: impl FnMut(u32, u32)) -> Option<Bytes> {
        let (size, mut list, mut bytes) = (header.get(FILE_SIZE) as usize, header, Vec::new());
        let mut slots = (TABLE..TABLE + TABLE_LENGTH).rev().cycle();
        while bytes.len() < size {
            let slot = slots.next()?;
            let block = self.take(list.get(slot)).filter(|block| is_fast || block.is(DATA_TYPE))?;
            place(list.get(slot), bytes.len() as u32);
            bytes.extend(&block.0[if is_fast { 0 } else { 4 * TABLE }..]);
            if slot == TABLE && bytes.len() < size {
                list = self.take(list.get(EXTENSION)).filter(|list| list.is(LIST_TYPE))?;
            }
        }
        Some(bytes[..size].into())
    }
}

/// Longs, added with the carry brought round. Those of a boot block, and of a ROM, come to all ones.
pub fn carried_sum(bytes: &[u8]) -> u32 {
    bytes.as_chunks().0.iter().fold(0, |sum: u32, long| {
        let (sum, carry) = sum.overflowing_add(u32::from_be_bytes(*long));
        sum + u32::from(carry)
    })
}

/// Whether Kickstart would run its boot block.
pub fn is_bootable(image: &[u8]) -> bool {
    image.starts_with(MAGIC)
        && image.get(..BOOT_BLOCK_BYTES).is_some_and(|boot_block| carried_sum(boot_block) == u32::MAX)
}

/// Gives the boot block the checksum that makes Kickstart run it.
pub fn seal_boot_block(image: &mut [u8]) {
    if let Some(boot_block) = image.get_mut(..BOOT_BLOCK_BYTES) {
        boot_block[4..8].fill(0);
        let sum = !carried_sum(boot_block);
        boot_block[4..8].copy_from_slice(&sum.to_be_bytes());
    }
}
