//! Damage to a valid sample.

use fastrand::Rng;

const EDGES: [u32; 8] = [0, 1, 0x7F, 0xFF, 0x7FFF, 0xFFFF, 0x7FFF_FFFF, u32::MAX];
const WORDS: [&str; 10] = ["-1", "0", "99", "4294967296", "99999999999999999999", "\"", "\n", "(", ",", "é\u{301}"];
const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "-1",
    "64",
    "256",
    "65535",
    "1000000",
    "2147483648",
    "4294967295",
    "FFFFFFFF",
    "9223372036854775807",
    "18446744073709551615",
];

/// Headers and tables lie near a file's ends, and at the starts of sectors.
fn place(random: &mut Rng, length: usize) -> usize {
    let near = random.usize(..length.min(1 << random.clone().u32(4..14)));
    match random.u8(..4) {
        0 => near,
        1 => length - 1 - near,
        2 => (random.usize(..length) / 512 * 512 + near % 512).min(length - 1),
        _ => random.usize(..length),
    }
}

pub fn mutate(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let is_text = !sample.is_empty() && !sample.contains(&0);
    if is_text && random.bool() { reword(random, sample) } else { damage_bytes(random, sample) }
}

/// Damaged bytes seldom leave a text that parses. Here numbers go to extremes, and words and signs take others' places.
fn reword(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let words: Vec<_> = sample.chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).collect();
    let (numbers, mut changed): (Vec<_>, _) =
        ((0..words.len()).filter(|&at| words[at][0].is_ascii_digit()).collect(), words.clone());
    for _ in 0..random.u32(1..4) {
        let (anywhere, word) = (random.usize(..words.len()), words[random.usize(..words.len())]);
        match random.choice(&numbers).filter(|_| random.bool()) {
            Some(&at) => changed[at] = NUMBERS[random.usize(..NUMBERS.len())].as_bytes(),
            None => changed[anywhere] = if random.u8(..4) == 0 { b"" } else { word },
        }
    }
    changed.concat()
}

fn damage_bytes(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let (mut bytes, most_changes) = (sample.to_vec(), 1 << random.u32(..5));
    for _ in 0..random.u32(1..=most_changes) {
        if bytes.is_empty() {
            break;
        }
        let at = place(random, bytes.len());
        let stretch = at..bytes.len().min(at + random.usize(1..40));
        let edge = EDGES[random.usize(..EDGES.len())];
        match random.u8(..16) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(stretch)),
            2 => drop(bytes.splice(at..at, bytes[stretch].repeat(random.usize(1..200)))),
            3 | 4 => drop(bytes.splice(at..=at, WORDS[random.usize(..WORDS.len())].bytes())),
            5..9 => {
                let value = if random.bool() { edge.to_be_bytes() } else { edge.to_le_bytes() };
                bytes[at..].iter_mut().zip(value).for_each(|(byte, new)| *byte = new);
            }
            9..12 => bytes[at] ^= 1 << random.u8(..8),
            _ => bytes[at] = random.u8(..),
        }
    }
    bytes
}

/// Damage that no sum of bytes or words shows: a few words change places with others nearby.
pub fn shuffle(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    let words = bytes.as_chunks_mut::<2>().0;
    for _ in 0..random.u32(1..4) {
        let at = place(random, words.len());
        words.swap(at, (at + random.usize(1..16)).min(words.len() - 1));
    }
    bytes
}
