//! Making a volume in the old file system, which every Kickstart reads.

use std::collections::BTreeSet;

use encoding_rs::mem::{encode_latin1_lossy, is_str_latin1};

use super::*;
use crate::Node;
use crate::amiga_disk::{ADF_BYTES, SECTORS};

const BLOCKS: u32 = (ADF_BYTES / SECTOR_SIZE) as u32;
const BITMAP: u32 = ROOT + 1;
/// The bitmap starts after the boot block.
const FIRST_MAPPED: u32 = 2;

const TABLE_SIZE: usize = 3;
const DATA_SIZE: usize = 3;
const NEXT_DATA: usize = 4;
const BITMAP_IS_VALID: usize = 78;
const FIRST_BITMAP: usize = 79;
const CHANGED: usize = 105;
const VOLUME_CHANGED: usize = 118;
const VOLUME_MADE: usize = 121;
/// 1 January 1990, in days since 1978.
const DAY: u32 = 4383;

/// Hands the machine to AmigaDOS, by returning the entry of its resident module.
const BOOT_PROGRAM: [&[u8]; 7] = [
    &[0x43, 0xFA, 0x00, 0x10], // lea name(pc),a1
    &[0x4E, 0xAE, 0xFF, 0xA0], // jsr FindResident(a6)
    &[0x20, 0x40],             // movea.l d0,a0
    &[0x20, 0x68, 0x00, 0x16], // movea.l RT_INIT(a0),a0
    &[0x70, 0x00],             // moveq #0,d0
    &[0x4E, 0x75],             // rts
    b"dos.library\0",
];

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub name: String,
    /// It starts AmigaDOS, which runs `s/Startup-sequence`.
    pub bootable: bool,
    /// Tracks that are marked as in use and hold no files.
    pub reserved_tracks: Vec<usize>,
}

/// A flat image with those files on it.
pub fn format(files: &Tree, layout: &Layout) -> Result<Vec<u8>> {
    // Files start beside the root, as they do when AmigaDOS writes them.
    let mut free: Vec<_> = (BITMAP + 1..BLOCKS).chain(FIRST_MAPPED..ROOT).rev().collect();
    free.retain(|&block| !layout.reserved_tracks.contains(&(block as usize / SECTORS)));
    let mut writer = Writer { image: vec![0; ADF_BYTES], free };
    let mut root = header(&layout.name, ROOT_SUBTYPE)?;
    writer.add_entries(ROOT, &mut root, files, 0)?;
    root.set(TABLE_SIZE, TABLE_LENGTH as u32);
    root.set(BITMAP_IS_VALID, u32::MAX);
    root.set(FIRST_BITMAP, BITMAP);
    root.set(VOLUME_CHANGED, DAY);
    // AmigaDOS tells volumes apart by name and date, so two disks with one name must differ here.
    root.set(VOLUME_MADE, DAY - writer.free.len() as u32);
    writer.put(ROOT, root, CHECKSUM);
    let mut bitmap = Block([0; SECTOR_SIZE]);
    for bit in writer.free.iter().map(|block| (block - FIRST_MAPPED) as usize) {
        bitmap.set(1 + bit / 32, bitmap.get(1 + bit / 32) | 1 << (bit % 32));
    }
    writer.put(BITMAP, bitmap, 0);
    let mut image = writer.image;
    image[..MAGIC.len()].copy_from_slice(MAGIC);
    if layout.bootable {
        let program = [&ROOT.to_be_bytes()[..], &BOOT_PROGRAM.concat()].concat();
        image[BOOT_CODE - 4..][..program.len()].copy_from_slice(&program);
        seal_boot_block(&mut image);
    }
    Ok(image)
}

struct Writer {
    image: Vec<u8>,
    /// The next to be used is last.
    free: Vec<u32>,
}

impl Writer {
    fn allocate(&mut self) -> Result<u32> {
        self.free.pop().ok_or_else(full)
    }

    fn put(&mut self, number: u32, mut block: Block, checksum: usize) {
        block.set(checksum, block.sum().wrapping_neg());
        self.image.as_chunks_mut().0[number as usize] = block.0;
    }

    fn add_entries(&mut self, parent: u32, folder: &mut Block, files: &Tree, depth: usize) -> Result<()> {
        if depth > MOST_DEPTH {
            return Err(FormatError(format!("folders nest more than {MOST_DEPTH} deep")));
        }
        let mut names = BTreeSet::new();
        for (name, node) in files.entries()? {
            if !names.insert(name.to_ascii_uppercase()) {
                return Err(FormatError::new("AmigaDOS cannot tell apart names that differ only in case").about(name));
            }
            let number = self.allocate()?;
            let mut entry = header(name, if matches!(node, Node::File(_)) { FILE_SUBTYPE } else { FOLDER_SUBTYPE })?;
            match node {
                Node::File(file) => self.add_data(number, &mut entry, file).map_err(|error| error.about(name))?,
                Node::Folder(files) => self.add_entries(number, &mut entry, files, depth + 1)?,
            }
            let slot = TABLE + hash(&encode_latin1_lossy(name));
            entry.set(OWN_KEY, number);
            entry.set(PARENT, parent);
            entry.set(NEXT_IN_CHAIN, folder.get(slot));
            folder.set(slot, number);
            self.put(number, entry, CHECKSUM);
        }
        Ok(())
    }

    fn add_data(&mut self, owner: u32, header: &mut Block, file: &File) -> Result<()> {
        if file.size() > ADF_BYTES as u64 {
            return Err(full());
        }
        let contents = file.contents()?;
        let numbers: Vec<_> = contents.chunks(OLD_DATA_BYTES).map(|_| self.allocate()).collect::<Result<_>>()?;
        for (index, data) in contents.chunks(OLD_DATA_BYTES).enumerate() {
            let mut block = Block([0; SECTOR_SIZE]);
            block.set(TYPE, DATA_TYPE);
            block.set(OWN_KEY, owner);
            block.set(COUNT, index as u32 + 1);
            block.set(DATA_SIZE, data.len() as u32);
            block.set(NEXT_DATA, numbers.get(index + 1).copied().unwrap_or(0));
            block.0[4 * TABLE..][..data.len()].copy_from_slice(data);
            self.put(numbers[index], block, CHECKSUM);
        }
        let mut next_list = 0;
        for listed in numbers.chunks(TABLE_LENGTH).skip(1).rev() {
            let (number, mut list) = (self.allocate()?, Block([0; SECTOR_SIZE]));
            list.set(TYPE, LIST_TYPE);
            list.set(OWN_KEY, number);
            list.set(PARENT, owner);
            list.set(SUBTYPE, FILE_SUBTYPE);
            set_list(&mut list, listed, std::mem::replace(&mut next_list, number));
            self.put(number, list, CHECKSUM);
        }
        set_list(header, &numbers[..numbers.len().min(TABLE_LENGTH)], next_list);
        header.set(NEXT_DATA, numbers.first().copied().unwrap_or(0));
        header.set(FILE_SIZE, contents.len() as u32);
        Ok(())
    }
}

fn set_list(list: &mut Block, numbers: &[u32], next: u32) {
    list.set(COUNT, numbers.len() as u32);
    list.set(EXTENSION, next);
    (TABLE..TABLE + TABLE_LENGTH).rev().zip(numbers).for_each(|(slot, &number)| list.set(slot, number));
}

fn header(name: &str, subtype: u32) -> Result<Block> {
    if !is_str_latin1(name) || name.chars().count() > MOST_NAME_BYTES || name.contains([':', '/']) {
        let rule = format!("an Amiga name has at most {MOST_NAME_BYTES} Latin-1 characters, and no colon or slash");
        return Err(FormatError(rule).about(name));
    }
    let (name, mut block) = (encode_latin1_lossy(name), Block([0; SECTOR_SIZE]));
    block.set(TYPE, HEADER_TYPE);
    block.set(SUBTYPE, subtype);
    block.set(CHANGED, DAY);
    block.0[4 * NAME] = name.len() as u8;
    block.0[4 * NAME + 1..][..name.len()].copy_from_slice(&name);
    Ok(block)
}

fn hash(name: &[u8]) -> usize {
    name.iter().fold(name.len(), |hash, byte| (hash * 13 + usize::from(byte.to_ascii_uppercase())) & 0x7FF)
        % TABLE_LENGTH
}

/// The error for too much.
pub fn full() -> FormatError {
    FormatError::new("the files do not fit on an 880 KiB Amiga disk")
}
