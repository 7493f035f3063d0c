//! Snapshots, stored as compressed pieces that they share.
//!
//! A snapshot is MessagePack, in which a counter that grows moves everything after it. So it is cut at the edges of its
//! large byte strings, which are the memories, and then into pages. A page that has been seen before costs its hash.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rmpv::ValueRef;
use undercroft_machine::Snapshot;

const PIECE_BYTES: usize = 4096;
/// Snapshots hold their chips' and firmware's as byte strings. The limit keeps a guest's bytes from posing as more.
const MOST_NESTING: usize = 4;
/// What the table and the allocator spend on a piece.
const PIECE_OVERHEAD: usize = 64;

const OURS: &str = "the pool holds what it was given";

/// The hashes of a snapshot's pieces.
pub(super) struct Packed(Box<[u128]>);

struct Piece {
    compressed: Box<[u8]>,
    users: usize,
}

#[derive(Default)]
pub(super) struct Pool {
    pieces: HashMap<u128, Piece>,
    bytes: usize,
    encoded: Vec<u8>,
}

impl Pool {
    pub fn bytes(&self) -> usize {
        self.bytes + self.encoded.capacity()
    }

    pub fn pack(&mut self, snapshot: &Snapshot) -> Packed {
        self.encoded.clear();
        rmp_serde::encode::write(&mut self.encoded, snapshot).expect("bytes always serialise");
        let mut memories = Vec::new();
        find_memories(&self.encoded, 0, &mut memories);
        let offset = |edge: *const u8| edge.addr() - self.encoded.as_ptr().addr();
        let edges = memories.iter().map(|memory| memory.as_ptr_range()).flat_map(|range| [range.start, range.end]);
        let cuts: Vec<_> = [0].into_iter().chain(edges.map(offset)).chain([self.encoded.len()]).collect();

        let mut hashes = Vec::new();
        for bytes in cuts.windows(2).flat_map(|cut| self.encoded[cut[0]..cut[1]].chunks(PIECE_BYTES)) {
            let hash = xxhash_rust::xxh3::xxh3_128(bytes);
            let piece = self.pieces.entry(hash).or_insert_with(|| {
                let compressed = Box::<[u8]>::from(&lz4_flex::block::compress(bytes)[..]);
                self.bytes += compressed.len() + PIECE_OVERHEAD;
                Piece { compressed, users: 0 }
            });
            piece.users += 1;
            hashes.push(hash);
        }
        self.bytes += size_of_val(&hashes[..]);
        Packed(hashes.into())
    }

    pub fn unpack(&self, packed: &Packed) -> Snapshot {
        let mut encoded = vec![0; packed.0.len() * PIECE_BYTES];
        let (mut end, mut previous) = (0, None);
        for hash in &packed.0 {
            // Most of a memory is one blank page after another.
            let length = match previous {
                Some((same, length)) if same == hash => {
                    encoded.copy_within(end - length..end, end);
                    length
                }
                _ => lz4_flex::block::decompress_into(&self.pieces[hash].compressed, &mut encoded[end..]).expect(OURS),
            };
            (end, previous) = (end + length, Some((hash, length)));
        }
        rmp_serde::from_slice(&encoded[..end]).expect(OURS)
    }

    pub fn release(&mut self, packed: Packed) {
        self.bytes -= size_of_val(&*packed.0);
        for hash in packed.0 {
            let Entry::Occupied(mut piece) = self.pieces.entry(hash) else { unreachable!("{OURS}") };
            piece.get_mut().users -= 1;
            if piece.get().users == 0 {
                self.bytes -= piece.remove().compressed.len() + PIECE_OVERHEAD;
            }
        }
    }
}

/// Lists, in order, the large byte strings that are not themselves MessagePack.
fn find_memories<'a>(bytes: &'a [u8], nesting: usize, memories: &mut Vec<&'a [u8]>) {
    let mut rest = bytes;
    match (nesting <= MOST_NESTING).then(|| rmpv::decode::read_value_ref(&mut rest)) {
        Some(Ok(value)) if rest.is_empty() => search(&value, nesting, memories),
        _ => memories.push(bytes),
    }
}

fn search<'a>(value: &ValueRef<'a>, nesting: usize, memories: &mut Vec<&'a [u8]>) {
    match value {
        ValueRef::Binary(bytes) if bytes.len() >= PIECE_BYTES => find_memories(bytes, nesting + 1, memories),
        ValueRef::Array(items) => items.iter().for_each(|item| search(item, nesting, memories)),
        ValueRef::Map(fields) => fields.iter().for_each(|(_, field)| search(field, nesting, memories)),
        _ => {}
    }
}

#[test]
fn memory_is_shared_although_it_has_moved() {
    let memory: Vec<u8> = (0..1u32 << 16).flat_map(|index| index.wrapping_mul(0x9E37_79B9).to_le_bytes()).collect();
    let snapshot = |counter: u64| {
        let memory = undercroft_cpu::MemoryImage { start: 0, bytes: memory.clone() };
        Snapshot::join(&[Snapshot::new(&(counter, memory), &())])
    };
    let mut pool = Pool::default();
    let first = pool.pack(&snapshot(1));
    let alone = pool.bytes;
    let second = pool.pack(&snapshot(u64::MAX));
    assert!(pool.bytes - alone < alone / 50, "{} after {alone}", pool.bytes);
    pool.release(first);
    assert_eq!(pool.unpack(&second), snapshot(u64::MAX));
    pool.release(second);
    assert_eq!((pool.bytes, pool.pieces.len()), (0, 0));
}
