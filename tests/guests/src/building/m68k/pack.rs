//! Packs words as nibbles against a dictionary of the commonest, in the form that `m68k/unpack.s` describes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use undercroft_art::{Constants, named};

use super::words;
use crate::building::big_endian;

const DICTIONARY_WORDS: usize = 1920;
const SHORT_CODES: usize = 128;
const LITERAL: usize = 15;

struct Dictionary(Vec<u16>);

impl Dictionary {
    fn of(words: impl Iterator<Item = u16>) -> Self {
        let mut counts = BTreeMap::<u16, usize>::new();
        words.for_each(|word| *counts.entry(word).or_default() += 1);
        let mut commonest: Vec<u16> = counts.keys().copied().collect();
        commonest.sort_by_key(|word| Reverse(counts[word]));
        commonest.resize(DICTIONARY_WORDS, 0);
        Self(commonest)
    }

    fn bytes(&self) -> Vec<u8> {
        big_endian(self.0.iter().copied())
    }

    /// The stream, padded to a whole word.
    fn pack(&self, bytes: &[u8]) -> Vec<u8> {
        let indices: BTreeMap<u16, usize> = self.0.iter().copied().zip(0..DICTIONARY_WORDS).rev().collect();
        let code = |word: u16| match indices.get(&word) {
            Some(&index) if index < SHORT_CODES => (index, 2),
            Some(&index) => (index + DICTIONARY_WORDS, 3),
            None => (LITERAL << 16 | usize::from(word), 5),
        };
        let split = |(code, length): (usize, usize)| (0..length).rev().map(move |at| (code >> (4 * at) & 15) as u8);
        pack_nibbles(words(bytes).map(code).flat_map(split).collect())
    }
}

/// Two to a byte, the high one first, padded to a whole word.
pub fn pack_nibbles(mut nibbles: Vec<u8>) -> Vec<u8> {
    nibbles.resize(nibbles.len().next_multiple_of(4), 0);
    nibbles.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect()
}

fn word_count(bytes: &[u8]) -> Vec<u8> {
    (bytes.len() as u32 / 2).to_be_bytes().to_vec()
}

/// The count of words, a header, the dictionary and the stream.
pub fn code(header: &[u8], body: &[u8]) -> Vec<u8> {
    let dictionary = Dictionary::of(words(body));
    [word_count(body), header.to_vec(), dictionary.bytes(), dictionary.pack(body)].concat()
}

/// `PICTURES.DAT`: where each item starts and the last one ends, one dictionary, then each item's count of words and
/// stream. Also gives the numbers of the items that have names.
pub fn archive(items: &[(&str, Vec<u8>)]) -> (Vec<u8>, Constants) {
    let dictionary = Dictionary::of(items.iter().flat_map(|(_, bytes)| words(bytes)));
    let packed: Vec<_> = items.iter().map(|(_, bytes)| [word_count(bytes), dictionary.pack(bytes)].concat()).collect();
    let first = 4 * (items.len() + 1) + 2 * DICTIONARY_WORDS;
    let starts = (0..=items.len()).map(|item| first + packed[..item].iter().map(Vec::len).sum::<usize>());
    let starts: Vec<u8> = starts.flat_map(|start| (start as u32).to_be_bytes()).collect();

    let mut constants = named([
        ("ITEMS", items.len()),
        ("LARGEST_PACKED_ITEM", packed.iter().map(Vec::len).fold(0, usize::max)),
        ("ALL_ITEMS_BYTES", items.iter().map(|(_, bytes)| bytes.len()).sum()),
    ]);
    let numbered = items.iter().zip(0..).filter(|((name, _), _)| !name.is_empty());
    constants.extend(numbered.map(|((name, _), number)| (format!("ITEM_{name}"), number)));
    ([starts, dictionary.bytes(), packed.concat()].concat(), constants)
}
