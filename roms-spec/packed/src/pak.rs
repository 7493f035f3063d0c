//! `START.PAK`: a count of words, a program's header, a dictionary, and a code of nibbles for each word.
//!
//! A first nibble of 0 to 7 and one more are an index; 8 to 14 and two more are an index plus the dictionary's length;
//! 15 is followed by the word itself.

use crate::{Damaged, MOST_BYTES, Result, number};

pub const DICTIONARY_BYTES: usize = 2 * DICTIONARY_WORDS;
const DICTIONARY_WORDS: usize = 1920;
const HEADER: std::ops::Range<usize> = 4..32;
const PROGRAM_MARK: &[u8] = &[0x60, 0x1A];

/// None if the stream ends too soon.
pub fn unpack(dictionary: &[u8; DICTIONARY_BYTES], stream: impl Iterator<Item = u8>, words: usize) -> Option<Vec<u8>> {
    let mut nibbles = stream.flat_map(|byte| [byte >> 4, byte & 15]).map(usize::from);
    let mut more = |start: usize, count: usize| (0..count).try_fold(start, |code, _| Some(code << 4 | nibbles.next()?));
    let entries = dictionary.as_chunks::<2>().0;
    let mut word = || match more(0, 1)? {
        first @ ..8 => Some(entries[more(first, 1)?]),
        first @ ..15 => Some(entries[more(first, 2)? - DICTIONARY_WORDS]),
        _ => Some((more(0, 4)? as u16).to_be_bytes()),
    };
    (0..words).map(|_| word()).collect::<Option<Vec<_>>>().map(Vec::into_flattened)
}

/// The program, with its header.
pub fn program(file: &[u8]) -> Result<Vec<u8>> {
    let unpacked = || {
        let header = file.get(HEADER).filter(|header| header.starts_with(PROGRAM_MARK))?;
        let words = number(file, 0, 4).filter(|&words| words <= MOST_BYTES / 2)?;
        let (dictionary, stream) = file[HEADER.end..].split_first_chunk()?;
        Some([header, &unpack(dictionary, stream.iter().copied(), words)?].concat())
    };
    unpacked().ok_or(Damaged { format: "PAK file", cause: "it holds no whole program packed as START.PAK is" })
}
