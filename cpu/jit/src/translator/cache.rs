//! The translations: where each is, what links to it, and which guest bytes it stands for.

use std::ops::Range;

use rustc_hash::FxHashMap;
use undercroft_cpu::{Endian, Marks, Memory, Watched};

use super::arena::Arena;
use super::block::Block;
use super::context::{Context, LINKS, Lookup, lookup_index};
use super::host::{self, Assembler, Stubs};
use super::shortcut::Shortcut;
use super::{allocate, schedule};

/// Blocks are found from an overwritten byte through lines of this many address bits.
const LINE_BITS: u32 = 7;

/// Past this many entries everything is forgotten, so that no guest can fill the host's memory.
const MOST_ENTRIES: usize = 1 << 18;

const MOST_REWRITES: u8 = 9;

/// A place where control arrives by a jump.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// Arrivals since it last had no translation.
    pub heat: u32,
    /// How often its code has been rewritten under a translation.
    rewrites: u8,
    pub translation: Option<Translation>,
    link: Option<u32>,
}

impl Entry {
    /// Code that keeps changing must run for twice as long each time before it is worth translating again.
    #[inline]
    pub fn is_hot(self, visits: u32) -> bool {
        self.heat >> self.rewrites >= visits
    }
}

#[derive(Clone, Copy)]
pub struct Translation {
    /// None if the first instruction is for the interpreter.
    pub code: Option<usize>,
    /// The cycles that must be left; or without code, how many more instructions are for the interpreter too.
    pub needs: u32,
    /// Whether it jumps back to its own start.
    pub loops: bool,
}

/// What must be undone when a block is dropped.
struct Footprint {
    pc: u32,
    code: Vec<Range<u32>>,
}

pub struct Cache {
    pub context: Box<Context>,
    pub stubs: Stubs,
    /// The loops that have one in place of code.
    pub shortcuts: FxHashMap<u32, Shortcut>,
    arena: Arena,
    entries: FxHashMap<u32, Entry>,
    /// By block number; None once dropped.
    blocks: Vec<Option<Footprint>>,
    lines: FxHashMap<u32, Vec<u32>>,
    links_used: usize,
}

fn lines_of(code: &[Range<u32>]) -> impl Iterator<Item = u32> {
    code.iter().flat_map(|range| range.start >> LINE_BITS..=(range.end - 1) >> LINE_BITS)
}

fn mark(memory: &mut Memory, code: &[Range<u32>], on: bool) {
    for range in code {
        // A memory that has replaced the one translated from may be smaller.
        if range.end <= memory.address_mask() + 1 {
            memory.set_marks(range.clone(), Marks::CODE, on);
        }
    }
}

impl Cache {
    /// None if the host gives no executable memory.
    pub fn new(context: fn(Stubs) -> Box<Context>) -> Option<Self> {
        let mut arena = Arena::new()?;
        let (code, stubs) = host::stubs();
        let stubs = stubs.at(arena.add(&code)?);
        arena.keep();
        let (shortcuts, entries, lines) = Default::default();
        Some(Self {
            context: context(stubs),
            stubs,
            shortcuts,
            arena,
            entries,
            blocks: Vec::new(),
            lines,
            links_used: 0,
        })
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries.len().max(self.blocks.len()) > MOST_ENTRIES
    }

    #[inline]
    pub fn translation(&self, pc: u32) -> Option<Translation> {
        self.entries.get(&pc)?.translation
    }

    /// Notes that control has jumped to `pc`.
    #[inline]
    pub fn arrive(&mut self, pc: u32) -> Entry {
        let entry = self.entries.entry(pc).or_default();
        match entry.translation {
            // Another target may have taken its place in the table.
            Some(Translation { code: Some(code), .. }) => self.context.lookups[lookup_index(pc)] = Lookup { pc, code },
            _ => entry.heat = entry.heat.saturating_add(1),
        }
        *entry
    }

    /// Compiles and links the block for `pc`. If there is no room, everything is dropped instead.
    pub fn insert(&mut self, memory: &mut Memory, endian: Endian, pc: u32, block: Block) {
        let number = self.blocks.len() as u32;
        let mut code = None;
        if self.links_used + block.exits.len() >= LINKS {
            return self.clear(memory);
        }
        if let Some(assembled) = self.assemble(memory, endian, number, &block) {
            let Some(address) = self.arena.add(&assembled) else { return self.clear(memory) };
            code = Some(address);
        }
        let loops = code.is_some() && block.graph.known(block.end.pc) == Some(pc);
        self.enter(memory, pc, Translation { code, needs: block.needs, loops }, block.code);
    }

    pub fn insert_shortcut(&mut self, memory: &mut Memory, pc: u32, shortcut: Shortcut) {
        self.enter(memory, pc, Translation { code: None, needs: 0, loops: true }, shortcut.block().code.clone());
        self.shortcuts.insert(pc, shortcut);
    }

    fn enter(&mut self, memory: &mut Memory, pc: u32, translation: Translation, code: Vec<Range<u32>>) {
        self.point(pc, Some(translation));
        mark(memory, &code, true);
        for line in lines_of(&code) {
            self.lines.entry(line).or_default().push(self.blocks.len() as u32);
        }
        self.blocks.push(Some(Footprint { pc, code }));
    }

    fn assemble(&mut self, memory: &Memory, endian: Endian, number: u32, block: &Block) -> Option<Vec<u8>> {
        if block.end.instructions == 0 {
            return None;
        }
        let mut link = |pc| {
            let entry = self.entries.entry(pc).or_default();
            *entry.link.get_or_insert_with(|| {
                let code = entry.translation.and_then(|translation| translation.code);
                self.context.links[self.links_used] = code.unwrap_or(self.stubs.untranslated);
                self.links_used += 1;
                self.links_used as u32 - 1
            }) as usize
        };
        let mut assembler = Assembler::new(endian, memory.marks_offset(), number, &mut link);
        allocate::emit(&block.graph, &schedule::schedule(block), &mut assembler).ok()?;
        assembler.finish()
    }

    /// Sends every jump to `pc` back to the interpreter. Its code stays until the cache is cleared.
    pub fn unlink(&mut self, pc: u32) {
        self.point(pc, None);
    }

    /// Sends every jump to `pc` to a translation, if there is one.
    fn point(&mut self, pc: u32, translation: Option<Translation>) {
        self.shortcuts.remove(&pc);
        let entry = self.entries.entry(pc).or_default();
        (entry.translation, entry.heat) = (translation, 0);
        let code = translation.and_then(|translation| translation.code).unwrap_or(self.stubs.untranslated);
        if let Some(link) = entry.link {
            self.context.links[link as usize] = code;
        }
        self.context.lookups[lookup_index(pc)] = Lookup { pc, code };
    }

    /// Drops the blocks that stand for the byte at `address`.
    pub fn remove_covering(&mut self, memory: &mut Memory, address: u32) {
        let covers = |&number: &u32| {
            let block = self.blocks[number as usize].as_ref();
            block.is_some_and(|block| block.code.iter().any(|range| range.contains(&address)))
        };
        let line = self.lines.get(&(address >> LINE_BITS));
        for number in line.into_iter().flatten().copied().filter(covers).collect::<Vec<_>>() {
            if let Some(entry) = self.blocks[number as usize].as_ref().and_then(|block| self.entries.get_mut(&block.pc))
            {
                entry.rewrites = (entry.rewrites + 1).min(MOST_REWRITES);
            }
            self.remove(memory, number);
        }
    }

    /// Drops the blocks that stand for any of these places.
    pub fn remove_touching(&mut self, memory: &mut Memory, places: &Watched) {
        let touches = |block: &Footprint| block.code.iter().any(|code| places.touches(code.start, code.len() as u32));
        let numbers = (0..).zip(&self.blocks).filter(|(_, block)| block.as_ref().is_some_and(touches));
        for number in numbers.map(|(number, _)| number).collect::<Vec<_>>() {
            self.remove(memory, number);
        }
    }

    pub fn remove(&mut self, memory: &mut Memory, number: u32) {
        let Some(Footprint { pc, code }) = self.blocks[number as usize].take() else { return };
        self.point(pc, None);
        mark(memory, &code, false);
        // Other blocks may stand for some of the same bytes.
        for line in lines_of(&code) {
            let others = self.lines.entry(line).or_default();
            others.retain(|&other| other != number);
            for other in others.iter().filter_map(|&other| self.blocks[other as usize].as_ref()) {
                mark(memory, &other.code, true);
            }
        }
    }

    pub fn clear(&mut self, memory: &mut Memory) {
        for block in self.blocks.iter().flatten() {
            mark(memory, &block.code, false);
        }
        self.blocks.clear();
        self.shortcuts.clear();
        self.lines.clear();
        self.links_used = 0;
        for (pc, _) in self.entries.drain() {
            self.context.lookups[lookup_index(pc)].code = self.stubs.untranslated;
        }
        self.arena.clear();
    }
}
