//! FTL's modules, in which Chaos Strikes Back keeps its code on the Amiga and on the ST's utility disk.
//!
//! A header lists three sections, each with a checksum: facts, data with its runs of zeros packed, and code, which may be
//! packed by a dictionary of words. In memory the data comes first and A5 points to its end. A region with the jump table
//! follows, and then the code, which is never relocated. The description followed is `docs/formats/ftl.md` in
//! github.com/peterkmet/dm, which is of Dungeon Master 3.6.

use undercroft_packed::pak::{self, Dictionary};

use crate::big_endian::{Reader, put_longs};
use crate::{FormatError, Result};

const MAGIC: [u8; 2] = [0x61, 0x60];
const VERSION: [u8; 4] = [0, 2, 1, 0];
const HEADER_BYTES: usize = 0x14;
const ENTRY_BYTES: usize = 12;
const TAGS: [u32; 3] = [0x10, 0x11, 0x12];
const FACTS_CHECKSUM: usize = 0x22;

const PACKED_MAGIC: u16 = 0x5223;

const JUMP_BYTES: u32 = 8;
/// `jmp abs.l`, after an entry's first word.
const JUMP: [u8; 2] = [0x4E, 0xF9];
/// More than an Amiga 500 or an ST could load.
const MOST_BYTES: u32 = 8 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// What lies below A5.
    pub data: Vec<u8>,
    /// The longs that have A5 added to them, by their distance from it.
    pub relocations: Vec<i16>,
    /// From A5 to the code.
    pub region_size: u32,
    /// From A5.
    pub jump_table_offset: u32,
    pub stack_size: u32,
    pub code: Vec<u8>,
    /// Where each entry of the jump table leads, from the start of the code.
    pub exports: Vec<u32>,
    pub is_packed: bool,
}

impl Module {
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC) && bytes.get(4..8) == Some(&VERSION)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if !Self::has_magic(bytes) {
            return Err(FormatError::new("not an FTL module of version 2"));
        }
        let mut file = Reader::new("the FTL module", bytes);
        let (sum, count) = (file.at(2).word()?, file.at(HEADER_BYTES - 2).word()?);
        let (header, table) = (file.take(HEADER_BYTES)?, file.take(ENTRY_BYTES * usize::from(count))?);
        check(header_sum(header, table) == sum, "its header's checksum is wrong")?;
        let [facts, data, code] = TAGS.map(|tag| {
            let mut entries = table.chunks(ENTRY_BYTES).flat_map(|entry| Reader::new("", entry).longs());
            let entry = entries.find(|[kind, _, _]| kind >> 16 == tag);
            let [_, offset, size] =
                entry.ok_or_else(|| FormatError(format!("the FTL module has no section {tag:X}")))?;
            file.at(offset as usize).take(size as usize)
        });
        let (facts, data, code) = (facts?, data?, code?);
        let mut fields = Reader::new("an FTL module's facts", facts);
        let [region_size, data_size, table_size, jump_table_offset, stack_size, code_size, _, packing] =
            fields.longs()?;
        let [_, facts_sum, code_sum, data_sum] = [fields.word()?, fields.word()?, fields.word()?, fields.word()?];
        check(word_sum(facts).wrapping_sub(facts_sum) == facts_sum, "the checksum of its facts is wrong")?;
        check(region_size.max(data_size).max(code_size) <= MOST_BYTES, "it is too large to load")?;
        let mut exports = Vec::new();
        while !fields.is_empty() && exports.len() < (table_size / JUMP_BYTES) as usize {
            exports.push(fields.long()?);
        }
        let is_packed = packing as u16 != 0;
        let code = if is_packed { unpack_code(code)? } else { code.to_vec() };
        check(byte_sum(&code) == code_sum && byte_sum(data) == data_sum, "its code's or data's checksum is wrong")?;
        let (data, relocations) = unpack_data(data, data_size as usize)?;
        Ok(Self { data, relocations, region_size, jump_table_offset, stack_size, code, exports, is_packed })
    }

    /// Where its code starts, if its jump table is at that offset in memory that begins at `base`. A copy of the file
    /// does not count: the loader's table must be there, and lead into this code.
    pub fn code_for_table(&self, memory: &[u8], base: u32, table: usize) -> Option<u32> {
        let first = *self.exports.first()?;
        let code = (table as u32).checked_sub(self.jump_table_offset)?.checked_add(self.region_size)?;
        let mut entries = memory.get(table..)?.as_chunks::<{ JUMP_BYTES as usize }>().0.iter();
        let leads_to = |entry: &[u8; 8], export: u32| {
            entry[2..4] == JUMP && entry[4..] == base.wrapping_add(code).wrapping_add(export).to_be_bytes()
        };
        let has_table = self.exports.iter().all(|&export| entries.next().is_some_and(|entry| leads_to(entry, export)));
        // The game keeps variables in its code, so only one instruction is compared.
        let opcode = |code: &[u8]| code.get(first as usize..)?.first_chunk::<2>().copied();
        (has_table && opcode(memory.get(code as usize..)?) == opcode(&self.code)).then(|| base.wrapping_add(code))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let even = |bytes: &[u8]| [bytes, &[0][..bytes.len() % 2]].concat();
        let (plain_data, plain_code) = (even(&self.data), even(&self.code));
        let data = pack_data(&plain_data, &self.relocations);
        let code = if self.is_packed { pack_code(&plain_code) } else { plain_code.clone() };
        let mut facts = Vec::new();
        let table_size = JUMP_BYTES * self.exports.len() as u32;
        put_longs(&mut facts, &[self.region_size, plain_data.len() as u32, table_size, self.jump_table_offset]);
        put_longs(&mut facts, &[self.stack_size, plain_code.len() as u32, data.len() as u32]);
        put_words(&mut facts, [1, self.is_packed.into(), 0, 0, byte_sum(&plain_code), byte_sum(&data)]);
        put_longs(&mut facts, &self.exports);
        let sum = word_sum(&facts);
        facts[FACTS_CHECKSUM..][..2].copy_from_slice(&sum.to_be_bytes());

        let (mut table, mut offset) = (Vec::new(), HEADER_BYTES + TAGS.len() * ENTRY_BYTES);
        for (tag, section) in TAGS.iter().zip([&facts, &data, &code]) {
            put_longs(&mut table, &[tag << 16 | 1, offset as u32, section.len() as u32]);
            offset += section.len();
        }
        let mut header = [&MAGIC[..], &[0; 2], &VERSION, &[0; 11], &[TAGS.len() as u8]].concat();
        let sum = header_sum(&header, &table);
        header[2..4].copy_from_slice(&sum.to_be_bytes());
        [header, table, facts, data, code].concat()
    }
}

/// The offsets at which a jump table may start.
pub fn possible_tables(memory: &[u8]) -> impl Iterator<Item = usize> {
    let words = memory.as_chunks().0.iter().skip(1).enumerate();
    words.filter(|(_, word)| **word == JUMP).map(|(index, _)| 2 * index)
}

fn check(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(FormatError(format!("damaged FTL module: {otherwise}"))) }
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|word| u16::from_be_bytes(*word))
}

fn put_words(file: &mut Vec<u8>, words: impl IntoIterator<Item = u16>) {
    file.extend(words.into_iter().flat_map(u16::to_be_bytes));
}

fn byte_sum(bytes: &[u8]) -> u16 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte.into()))
}

fn word_sum(bytes: &[u8]) -> u16 {
    words(bytes).fold(0, u16::wrapping_add)
}

fn header_sum(header: &[u8], table: &[u8]) -> u16 {
    let weighed = header.iter().zip(0..).skip(4).chain(table.iter().zip((1..=256).cycle()));
    weighed.fold(0, |sum, (&byte, weight)| sum.wrapping_add(u16::from(byte) * weight))
}

/// A zero word is followed by a count of further zero bytes.
fn unpack_data(section: &[u8], size: usize) -> Result<(Vec<u8>, Vec<i16>)> {
    let mut section = Reader::new("an FTL module's data", section).at(2);
    let [packed_length, relocations_length] = section.longs()?;
    let (mut packed, mut data) = (words(section.take(packed_length as usize)?), Vec::new());
    while let Some(word) = packed.next().filter(|_| data.len() < size) {
        data.extend(word.to_be_bytes());
        if word == 0 {
            data.resize(data.len() + usize::from(packed.next().unwrap_or(0)), 0);
        }
    }
    data.resize(size, 0);
    Ok((data, words(section.take(relocations_length as usize)?).map(u16::cast_signed).collect()))
}

fn pack_data(data: &[u8], relocations: &[i16]) -> Vec<u8> {
    let (words, mut packed): (Vec<_>, _) = (words(data).collect(), Vec::new());
    for run in words.chunk_by(|&one, &next| one == 0 && next == 0).flat_map(|run| run.chunks(i16::MAX as usize / 2)) {
        put_words(&mut packed, [run[0]].into_iter().chain((run[0] == 0).then(|| 2 * (run.len() as u16 - 1))));
    }
    let mut section = vec![0; 2];
    put_longs(&mut section, &[packed.len() as u32, 2 * relocations.len() as u32]);
    section.extend(packed);
    put_words(&mut section, relocations.iter().map(|place| place.cast_unsigned()));
    section
}

fn unpack_code(section: &[u8]) -> Result<Vec<u8>> {
    let mut header = Reader::new("an FTL module's packed code", section);
    let [magic, count] = header.longs()?;
    check(magic >> 16 == u32::from(PACKED_MAGIC), "its code is packed in an unknown way")?;
    let unpacked = section[2 * size_of::<u32>()..].split_first_chunk().filter(|_| count <= MOST_BYTES / 2);
    let unpacked = unpacked.and_then(|(words, stream)| pak::unpack(words, stream.iter().copied(), count as usize));
    unpacked.ok_or_else(|| FormatError::new("damaged FTL module: its packed code ends too soon"))
}

fn pack_code(code: &[u8]) -> Vec<u8> {
    let (dictionary, mut header) = (Dictionary::of([code]), Vec::new());
    put_longs(&mut header, &[u32::from(PACKED_MAGIC) << 16, code.len() as u32 / 2]);
    [&header, dictionary.bytes(), &dictionary.pack(code)].concat()
}
