//! Packs words as nibbles against a dictionary of the commonest, in the form that `m68k/unpack.s` describes.

use undercroft_art::{Constants, named};
use undercroft_packed::pak::{DICTIONARY_BYTES, Dictionary};

fn word_count(bytes: &[u8]) -> Vec<u8> {
    (bytes.len() as u32 / 2).to_be_bytes().to_vec()
}

/// The count of words, a header, the dictionary and the stream.
pub fn code(header: &[u8], body: &[u8]) -> Vec<u8> {
    let dictionary = Dictionary::of([body]);
    [word_count(body), header.to_vec(), dictionary.bytes().to_vec(), dictionary.pack(body)].concat()
}

/// `PICTURES.DAT`: where each item starts and the last one ends, one dictionary, then each item's count of words and
/// stream. Also gives the numbers of the items that have names.
pub fn archive(items: &[(&str, Vec<u8>)]) -> (Vec<u8>, Constants) {
    let dictionary = Dictionary::of(items.iter().map(|(_, bytes)| &bytes[..]));
    let packed: Vec<_> = items.iter().map(|(_, bytes)| [word_count(bytes), dictionary.pack(bytes)].concat()).collect();
    let first = 4 * (items.len() + 1) + DICTIONARY_BYTES;
    let starts = (0..=items.len()).map(|item| first + packed[..item].iter().map(Vec::len).sum::<usize>());
    let starts: Vec<u8> = starts.flat_map(|start| (start as u32).to_be_bytes()).collect();

    let mut constants = named([
        ("ITEMS", items.len()),
        ("LARGEST_PACKED_ITEM", packed.iter().map(Vec::len).fold(0, usize::max)),
        ("ALL_ITEMS_BYTES", items.iter().map(|(_, bytes)| bytes.len()).sum()),
    ]);
    let numbered = items.iter().zip(0..).filter(|((name, _), _)| !name.is_empty());
    constants.extend(numbered.map(|((name, _), number)| (format!("ITEM_{name}"), number)));
    ([starts, dictionary.bytes().to_vec(), packed.concat()].concat(), constants)
}
