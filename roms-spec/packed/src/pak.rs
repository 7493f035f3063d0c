//! `START.PAK`: a count of words, a program's header, a dictionary, and a code of nibbles for each word.
//!
//! A first nibble of 0 to 7 and one more are an index; 8 to 14 and two more are an index plus the dictionary's length;
//! 15 is followed by the word itself. FTL's modules pack their code in the same way.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::{Damaged, MOST_BYTES, Result, number};

pub const DICTIONARY_BYTES: usize = 2 * DICTIONARY_WORDS;
const DICTIONARY_WORDS: usize = 1920;
/// So many words of the dictionary take two nibbles, and the rest three.
const SHORT_CODES: usize = 128;
const LITERAL: usize = 15;
const HEADER: std::ops::Range<usize> = 4..32;
const PROGRAM_MARK: &[u8] = &[0x60, 0x1A];

/// None if the stream ends too soon.
pub fn unpack(dictionary: &[u8; DICTIONARY_BYTES], stream: impl Iterator<Item = u8>, words: usize) -> Option<Vec<u8>> {
    let mut nibbles = stream.flat_map(|byte| [byte >> 4, byte & 15]).map(usize::from);
    let mut more = |start: usize, count: usize| (0..count).try_fold(start, |code, _| Some(code << 4 | nibbles.next()?));
    let entries = dictionary.as_chunks::<2>().0;
    let mut word = || match more(0, 1)? {
        first @ ..8 => Some(entries[more(first, 1)?]),
        first @ ..LITERAL => Some(entries[more(first, 2)? - DICTIONARY_WORDS]),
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

/// The commonest words of some data.
pub struct Dictionary(Vec<[u8; 2]>);

impl Dictionary {
    pub fn of<'a>(items: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut counts = BTreeMap::<[u8; 2], usize>::new();
        items.into_iter().flat_map(|item| item.as_chunks().0).for_each(|&word| *counts.entry(word).or_default() += 1);
        let mut commonest: Vec<_> = counts.keys().copied().collect();
        commonest.sort_by_key(|word| Reverse(counts[word]));
        commonest.resize(DICTIONARY_WORDS, [0; 2]);
        Self(commonest)
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }

    /// The stream, padded to a whole word.
    pub fn pack(&self, bytes: &[u8]) -> Vec<u8> {
        let indices: BTreeMap<_, _> = self.0.iter().zip(0..DICTIONARY_WORDS).rev().collect();
        let code = |word: &[u8; 2]| match indices.get(word) {
            Some(&index @ ..SHORT_CODES) => (index, 2),
            Some(&index) => (index + DICTIONARY_WORDS, 3),
            None => (LITERAL << 16 | usize::from(u16::from_be_bytes(*word)), 5),
        };
        let split = |(code, length): (usize, usize)| (0..length).rev().map(move |at| (code >> (4 * at) & 15) as u8);
        pack_nibbles(bytes.as_chunks().0.iter().map(code).flat_map(split).collect())
    }
}

/// Two to a byte, the high one first, padded to a whole word.
pub fn pack_nibbles(mut nibbles: Vec<u8>) -> Vec<u8> {
    nibbles.resize(nibbles.len().next_multiple_of(4), 0);
    nibbles.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect()
}
