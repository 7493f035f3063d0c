//! Memories, byte by byte. Blocks are matched by address, so a dump, a snapshot stream and a folder can all meet.

use std::collections::BTreeMap;
use std::ops::Range;

use undercroft::Result;

use super::entries::{add_commands, add_fields};
use super::{Comparer, Item, in_order};
use crate::read::Format;
use crate::read::mednafen::Stream;
use crate::read::memory::{self, Block, FRAMEBUFFERS, Map, Record, VDP1_VRAM};
use crate::report::{Changed, Entries, Finding, MOST_LISTED, Memory};
use crate::vdp1;

/// Equal stretches are passed over in pieces of this size.
const PIECE: usize = 256;
const BYTES_SHOWN: usize = 8;

pub(super) enum Source {
    Instant(Option<Record>),
    Stream(Stream),
}

impl Source {
    pub fn next(&mut self) -> Result<Option<Record>> {
        match self {
            Self::Instant(record) => Ok(record.take()),
            Self::Stream(stream) => stream.next(),
        }
    }
}

/// What two blocks both hold.
struct Overlap<'a> {
    name: &'a str,
    address: Option<u32>,
    bytes: [&'a [u8]; 2],
}

impl<'a> Overlap<'a> {
    fn of([a, b]: [&'a Block; 2], are_alone: bool) -> Option<Self> {
        let starts = match (a.base, b.base) {
            (Some(base_a), Some(base_b)) => [base_b.saturating_sub(base_a), base_a.saturating_sub(base_b)],
            _ if are_alone || a.name == b.name => [0, 0],
            _ => return None,
        };
        let tails = [a.bytes.get(starts[0] as usize..)?, b.bytes.get(starts[1] as usize..)?];
        let length = tails[0].len().min(tails[1].len());
        let bytes = tails.map(|tail| &tail[..length]);
        (length > 0).then_some(Self { name: &a.name, address: a.base.max(b.base), bytes })
    }

    fn all([a, b]: [&'a Record; 2]) -> impl Iterator<Item = Self> {
        let are_alone = a.blocks.len() == 1 && b.blocks.len() == 1;
        a.blocks.iter().flat_map(move |a| b.blocks.iter().filter_map(move |b| Self::of([a, b], are_alone)))
    }

    fn describe(&self, map: &Map, found: &mut Memory) {
        let [a, b] = self.bytes;
        let address = |offset: usize| u64::from(self.address.unwrap_or(0)) + offset as u64;
        let symbol = |offset| map.symbol_at(address(offset).try_into().ok().filter(|_| self.address.is_some())?);
        let pieces = a.chunks(PIECE).zip(b.chunks(PIECE)).enumerate().filter(|(_, (a, b))| a != b);
        let offsets = pieces.flat_map(|(index, (piece, _))| index * PIECE..index * PIECE + piece.len());
        let mut offsets = offsets.filter(|&offset| a[offset] != b[offset]).peekable();
        while let Some(start) = offsets.next() {
            let owner = symbol(start);
            let is_owned = |offset| symbol(offset).map(|it| it.address) == owner.map(|it| it.address);
            let mut end = start + 1;
            while offsets.next_if(|&offset| offset == end && is_owned(offset)).is_some() {
                end += 1;
            }
            found.differing_bytes += end - start;
            found.range_count += 1;
            if found.ranges.len() < MOST_LISTED {
                let symbol = owner.map(|owner| match address(start) - u64::from(owner.address) {
                    0 => owner.name.clone(),
                    offset => format!("{}+0x{offset:X}", owner.name),
                });
                let bytes = self.bytes.map(|bytes| shown(bytes, start..end));
                found.ranges.push(Changed { address: address(start), length: end - start, symbol, bytes });
            }
        }
    }
}

fn shown(bytes: &[u8], range: Range<usize>) -> String {
    let more = (range.len() > BYTES_SHOWN).then(|| "...".to_owned());
    bytes[range].iter().take(BYTES_SHOWN).map(|byte| format!("{byte:02X}")).chain(more).collect::<Vec<_>>().join(" ")
}

pub(super) fn distance(a: &[u8], b: &[u8]) -> usize {
    let pieces = a.chunks(PIECE).zip(b.chunks(PIECE)).filter(|(a, b)| a != b);
    pieces.map(|(a, b)| a.iter().zip(b).filter(|(a, b)| a != b).count()).sum()
}

/// What has been found in all records so far.
struct Tally {
    map: Map,
    memories: BTreeMap<String, Memory>,
    state: Entries,
    commands: Entries,
}

impl Tally {
    fn add(&mut self, records @ [a, b]: [&Record; 2]) {
        let place = a.frame.or(b.frame).map_or_else(String::new, |frame| format!("frame {frame}, "));
        for overlap in Overlap::all(records) {
            let found = self.memories.entry(overlap.name.to_owned()).or_default();
            let differs = overlap.bytes[0] != overlap.bytes[1];
            if found.differing_records == 0 {
                (found.compared_bytes, found.is_placed) = (overlap.bytes[0].len(), overlap.address.is_some());
                found.frames = records.map(|record| record.frame);
                overlap.describe(&self.map, found);
            }
            found.records += 1;
            found.differing_records += u64::from(differs);
            if differs
                && overlap.address == VDP1_VRAM.base
                && let [Some(a), Some(b)] = overlap.bytes.map(vdp1::chain_in)
            {
                add_commands(&mut self.commands, &place, [&a, &b]);
            }
        }
        // Older files lack some of the fields.
        let shared = [[a, b], [b, a]].map(|[one, other]| {
            let is_shared = |(key, _): &&(String, String)| other.state.iter().any(|(name, _)| name == key);
            one.state.iter().filter(is_shared).cloned().collect()
        });
        add_fields(&mut self.state, &place, shared);
    }
}

impl Comparer<'_> {
    /// One stream, or dumps of one instant.
    pub(super) fn memory_of(&mut self, items: &[&Item]) -> Result<Source> {
        let mut record = Record::default();
        for &Item { path, format } in items {
            record.blocks.push(match *format {
                Format::Stream(kind) => return Ok(Source::Stream(Stream::open(path, kind)?)),
                Format::TextDump => memory::text_dump(path)?,
                _ => {
                    let (block, due) = memory::dump(path, self.options.base.filter(|_| !self.is_in_folder(path)))?;
                    if let Some(due) = due.filter(|&due| due != block.bytes.len()) {
                        self.flaws.push(format!("{}: it has {} bytes, not {due}", path.display(), block.bytes.len()));
                    }
                    block
                }
            });
        }
        Ok(Source::Instant(Some(record)))
    }

    fn is_in_folder(&self, path: &std::path::Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    pub(super) fn memories(&mut self, name: Option<&str>, sides: [Vec<&Item>; 2]) -> Result<()> {
        let map = self.symbols(sides.iter().filter_map(|side| side.first().copied()))?;
        let (state, commands) = (Entries::new("values"), Entries::new("commands"));
        let mut tally = Tally { map, memories: BTreeMap::new(), state, commands };
        match [self.memory_of(&sides[0])?, self.memory_of(&sides[1])?] {
            [Source::Instant(Some(a)), Source::Instant(Some(mut b))] => {
                if let (Some(name), [a_item], [b_item]) = (name, &sides[0][..], &sides[1][..]) {
                    self.check_extents(name, [a_item, b_item], [&a.blocks[0], &b.blocks[0]]);
                }
                self.order_framebuffers(&a, &mut b, &sides);
                tally.add([&a, &b]);
            }
            [Source::Instant(Some(instant)), stream] => self.in_stream(instant, stream, false, &sides, &mut tally),
            [stream, Source::Instant(Some(instant))] => self.in_stream(instant, stream, true, &sides, &mut tally),
            [mut a, mut b] => {
                let (name, mut is_uneven) = (name.unwrap_or_default(), false);
                let is_runtime = |item: &Item| matches!(item.format, Format::Stream(kind) if kind.is_runtime());
                let is_one_kind =
                    sides[0][0].format == sides[1][0].format || sides.iter().all(|side| is_runtime(side[0]));
                self.in_step(name, "records", [&mut || a.next(), &mut || b.next()], |comparer, [a, b]| {
                    let extent = |record: &Record| record.blocks.iter().map(|block| block.bytes.len()).sum::<usize>();
                    if is_one_kind && extent(&a) != extent(&b) && !std::mem::replace(&mut is_uneven, true) {
                        comparer.flaws.push(format!("{name}: one side's records hold less memory than the other's"));
                    }
                    tally.add([&a, &b]);
                });
            }
        }
        let title = |part: &str| name.map_or_else(|| part.to_owned(), |name| format!("{name} {part}"));
        let is_one = tally.memories.len() == 1;
        if tally.memories.is_empty() {
            let [a, b] = sides.each_ref().map(|side| side.first().map_or("", |item| item.path.to_str().unwrap_or("")));
            self.flaws.push(format!("{a} and {b} hold no memory in common; a bare dump's address is given by --base"));
        }
        for (block, found) in tally.memories {
            self.add(&name.filter(|_| is_one).map_or_else(|| title(&block), str::to_owned), Finding::Memory(found));
        }
        for (part, entries) in [("vdp1-state", tally.state), ("commands", tally.commands)] {
            if entries.compared > 0 {
                self.add(&title(part), Finding::Entries(entries));
            }
        }
        Ok(())
    }

    /// Two dumps of one kind should cover the same. A text dump is by its nature a part of a whole one.
    fn check_extents(&mut self, name: &str, items: [&Item; 2], blocks @ [a, b]: [&Block; 2]) {
        if a.bytes.len() == b.bytes.len() && a.base.zip(b.base).is_none_or(|(a, b)| a == b) {
            return;
        }
        let [a, b] = blocks.map(|block| {
            let from = block.base.map_or_else(String::new, |base| format!(" from 0x{base:05X}"));
            format!("{} bytes{from}", block.bytes.len())
        });
        if (items[0].format == Format::TextDump) == (items[1].format == Format::TextDump) {
            self.unlike(name, format!("A holds {a}, and B {b}"));
        } else {
            self.notes.push(format!("{name}: A holds {a}, and B {b}; what both hold is compared"));
        }
    }

    /// Which of Ymir's framebuffers comes first is not established, so they are put in the order that fits better.
    fn order_framebuffers(&mut self, one: &Record, other: &mut Record, sides: &[Vec<&Item>; 2]) {
        let is_it = |block: &Block| block.name == FRAMEBUFFERS.name && block.bytes.len() == FRAMEBUFFERS.size;
        let found = one.blocks.iter().find(|block| is_it(block)).zip(other.blocks.iter_mut().find(|it| is_it(it)));
        let Some((one, other)) = found else { return };
        let is_ymirs = |item: &&Item| item.format == Format::Dump && !item.path.with_file_name(Map::FILE).exists();
        let mut swapped = other.bytes.clone();
        swapped.rotate_left(FRAMEBUFFERS.size / 2);
        if sides.iter().flatten().any(is_ymirs) && distance(&one.bytes, &swapped) < distance(&one.bytes, &other.bytes) {
            other.bytes = swapped;
            self.notes.push("VDP1's two framebuffers are in the other order on one side".into());
        }
    }

    /// Frame numbers do not line up between emulators, so an instant is held to the record that is most like it.
    fn in_stream(
        &mut self,
        instant: Record,
        mut stream: Source,
        is_first: bool,
        sides: &[Vec<&Item>; 2],
        to: &mut Tally,
    ) {
        let (mut best, mut count) = (None::<(usize, Record)>, 0);
        while let Some(Some(record)) = self.up_to_damage(stream.next()) {
            let overlaps = Overlap::all([&instant, &record]).filter(|overlap| overlap.name != FRAMEBUFFERS.name);
            let score = overlaps.map(|overlap| distance(overlap.bytes[0], overlap.bytes[1])).sum();
            let drawn = |record: &Record| {
                let overlap = Overlap::all([&instant, record]).find(|overlap| overlap.name == FRAMEBUFFERS.name);
                overlap.map_or(0, |overlap| distance(overlap.bytes[0], overlap.bytes[1]))
            };
            if best.as_ref().is_none_or(|(least, old)| score < *least || score == *least && drawn(&record) < drawn(old))
            {
                best = Some((score, record));
            }
            count += 1;
        }
        let Some((_, mut record)) = best else { return };
        if let Some(frame) = record.frame.filter(|_| count > 1) {
            self.notes.push(format!("of the stream's {count} records, frame {frame} is nearest, and is compared"));
        }
        self.order_framebuffers(&instant, &mut record, sides);
        to.add(in_order(&instant, &record, is_first));
    }

    /// Takes an entry from each side in turn, after `--offset`.
    pub(super) fn in_step<T>(
        &mut self,
        name: &str,
        unit: &str,
        mut sides: [&mut dyn FnMut() -> Result<Option<T>>; 2],
        mut each: impl FnMut(&mut Self, [T; 2]),
    ) {
        let offset = self.options.offset;
        for _ in 0..offset.unsigned_abs() {
            let Some(Some(_)) = self.up_to_damage(sides[usize::from(offset > 0)]()) else {
                return self.flaws.push(format!("{name}: there are not enough {unit} for --offset {offset}"));
            };
        }
        for count in 0_u64.. {
            match sides.each_mut().map(|next| self.up_to_damage(next())) {
                [Some(Some(a)), Some(Some(b))] => each(self, [a, b]),
                [Some(a), Some(b)] if a.is_some() != b.is_some() => {
                    let [ended, longer] = in_order("A", "B", a.is_some());
                    let extent = format!("{ended} ends after {count} {unit}, and {longer} goes on");
                    if offset == 0 {
                        return self.unlike(name, extent);
                    }
                    let rest = &mut sides[usize::from(b.is_some())];
                    while let Some(Some(_)) = self.up_to_damage(rest()) {}
                    return self.notes.push(format!("{name}: {extent}"));
                }
                _ => return,
            }
        }
    }

    /// The user's, or those of the first side that has any.
    fn symbols<'a>(&self, items: impl Iterator<Item = &'a Item>) -> Result<Map> {
        if let Some(path) = &self.options.map {
            let mut map: Map = crate::read::json(path)?;
            map.symbols.sort_by_key(|symbol| symbol.address);
            return Ok(map);
        }
        Ok(items.map(|item| Map::beside(&item.path)).find(|map| !map.symbols.is_empty()).unwrap_or_default())
    }
}
