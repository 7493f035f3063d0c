//! The JIT.
//!
//! Code is interpreted until a jump's target is hot. The path that the interpreter takes from there is then recorded as
//! one block ([`builder`]), scheduled, given registers and assembled. A block runs only while its worst case fits before
//! the deadline, and hands anything unusual back to the interpreter at an instruction boundary, so the two engines
//! cannot be told apart.

mod allocate;
mod arena;
mod block;
mod builder;
mod cache;
mod context;
mod graph;
mod hints;
mod host;
mod recorder;
mod schedule;
mod shortcut;
mod simplify;
mod symbol;

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::ops::Range;

use undercroft_cpu::{Bus, Guest, Memory, Reach, Watched};

use self::block::{Block, Reason};
use self::builder::has_jumped;
use self::cache::{Cache, Translation};
use self::context::Context;
use self::hints::Hints;
use self::shortcut::{Scratch, Shortcut};
use crate::{Skipped, Translated, has_time, interpret, needs_observer, pc_of};

/// In instructions.
const LONGEST_BLOCK: usize = 96;
/// A loop is unrolled up to this many instructions.
const LONGEST_UNROLLING: usize = 32;
/// A block this long ends where another begins; a shorter one runs on into a copy of it.
const SHORTEST_BLOCK: usize = 32;

/// Among code that keeps changing, a block shorter than this costs more to enter and leave than it saves.
const SHORTEST_ISLAND: usize = 3;
/// Where a whole path keeps changing, so many instructions are interpreted before the next look.
const LONGEST_RUN: u32 = 256;

/// More code bytes than this changing at once is a program being loaded rather than patched.
const LARGEST_PATCH: usize = 4;
/// After interpreting this many instructions the JIT gives patched code another chance: it may since have been replaced.
const PATIENCE: u64 = 1 << 26;

/// In instructions.
const REST: u64 = 1 << 24;

pub(crate) struct Translator<G: Guest, B> {
    cache: Cache,
    hints: Hints,
    hot: u32,
    /// None if shortcuts are off.
    scratch: Option<Scratch>,
    skipped: Skipped,
    /// Loops whose shortcut has paid before, each with the count of translated instructions at which to try it again.
    resting: VecDeque<(u64, u32)>,
    /// The instructions interpreted since a hot entry was reached; empty if none is being followed.
    path: Vec<u32>,
    /// Where the path goes on.
    path_next: u32,
    /// What the cache was filled for: the model, and the memory's layout.
    subject: Option<(G::Model, u64)>,
    /// The places that no block stands for, and whether code has been translated round any of them.
    watched: Watched,
    has_met_watch: bool,
    interpreted: u64,
    translated: u64,
    bus: PhantomData<fn(B)>,
}

impl<G: Guest, B: Bus> Translator<G, B> {
    pub fn new(hot: u32, takes_shortcuts: bool) -> Option<Self> {
        Some(Self {
            cache: Cache::new(Context::new::<G, B>)?,
            hints: Hints::default(),
            hot,
            scratch: takes_shortcuts.then(Scratch::default),
            skipped: Skipped::default(),
            resting: VecDeque::new(),
            path: Vec::new(),
            path_next: 0,
            subject: None,
            watched: Watched::default(),
            has_met_watch: false,
            interpreted: 0,
            translated: 0,
            bus: PhantomData,
        })
    }

    pub fn translated_instructions(&self) -> u64 {
        self.translated
    }

    pub fn skipped(&self) -> Skipped {
        self.skipped
    }

    /// Runs until the deadline, or until an observer is to be told something.
    pub fn run(&mut self, cpu: &mut G, bus: &mut B) {
        self.prepare(cpu, bus);
        // A slice may resume anywhere, and translating from each such place would multiply the blocks.
        let mut at_entry = self.cache.translation(pc_of(cpu)).is_some();
        while has_time(bus) {
            if needs_observer(cpu, bus) {
                self.has_met_watch = true;
                return;
            }
            if bus.memory().has_overwritten_code() {
                self.drop_overwritten(bus);
            }
            let pc = pc_of(cpu);
            if !self.path.is_empty() {
                at_entry = self.extend_path(cpu, bus);
                continue;
            }
            if at_entry && cpu.may_translate(bus) {
                let entry = self.cache.arrive(pc);
                match entry.translation {
                    Some(Translation { code: None, loops: true, .. }) if self.take_shortcut(cpu, bus) => continue,
                    Some(Translation { code: None, needs: more @ 1.., .. }) if !bus.memory().is_observed() => {
                        self.interpret_run(cpu, bus, more + 1);
                        continue;
                    }
                    Some(translation) => {
                        at_entry = self.run_translation(cpu, bus, translation);
                        continue;
                    }
                    None if entry.is_hot(self.hot) => {
                        self.path_next = pc;
                        at_entry = self.extend_path(cpu, bus);
                        continue;
                    }
                    None => {}
                }
            }
            self.interpret(cpu, bus);
            at_entry = has_jumped(pc, pc_of(cpu));
        }
    }

    /// Translates the next instruction alone and runs that.
    pub fn step(&mut self, cpu: &mut G, bus: &mut B) -> Translated {
        self.prepare(cpu, bus);
        self.cache.clear(bus.memory());
        self.path = vec![pc_of(cpu)];
        self.hints.plain_loops.insert(pc_of(cpu));
        self.translate_path(cpu, bus);
        let code = self.cache.translation(pc_of(cpu)).and_then(|translation| translation.code);
        let Some(code) = code.filter(|_| cpu.may_translate(bus)) else { return Translated::Declined };
        // With its own links gone, the block cannot loop.
        self.cache.unlink(pc_of(cpu));
        let (before, deadline) = (self.translated, std::mem::replace(&mut bus.clock().deadline, u64::MAX));
        self.enter(cpu, bus, code);
        bus.clock().stop_by(deadline);
        if self.translated > before { Translated::Wholly } else { Translated::HandedOver }
    }

    /// Drops what no longer applies, or has grown too large.
    #[inline]
    fn prepare(&mut self, cpu: &G, bus: &mut B) {
        let memory = bus.memory();
        let subject = Some((cpu.model(), memory.layout()));
        if self.subject != subject {
            self.subject = subject;
            self.cache.clear(memory);
        } else if self.cache.is_full() || self.interpreted >= PATIENCE {
            if self.cache.is_full() || self.hints.has_volatile_code() {
                self.cache.clear(memory);
                self.hints = Hints::default();
            }
            self.interpreted = 0;
        }
        if let Some((_, pc)) = self.resting.pop_front_if(|(end, _)| *end <= self.translated) {
            self.hints.plain_loops.remove(&pc);
            self.cache.unlink(pc);
        }
        if self.watched != *memory.watched_places() {
            self.follow_watch(memory);
        }
    }

    #[cold]
    fn follow_watch(&mut self, memory: &mut Memory) {
        let new = memory.watched_places().clone();
        let kept = |old: &Range<u32>| new.ranges().iter().any(|new| new.start <= old.start && old.end <= new.end);
        // What was translated round a watch that has gone would stay slow.
        if self.has_met_watch && !self.watched.ranges().iter().all(kept) {
            self.cache.clear(memory);
            (self.hints, self.has_met_watch) = (Hints::default(), false);
        }
        self.cache.remove_touching(memory, &new);
        self.path.clear();
        self.watched = new;
    }

    #[cold]
    fn drop_overwritten(&mut self, bus: &mut B) {
        let addresses = bus.memory().take_overwritten_code();
        for &address in &addresses {
            self.cache.remove_covering(bus.memory(), address);
            if addresses.len() <= LARGEST_PATCH {
                self.hints.note_patch(address);
            }
        }
    }

    #[inline(always)]
    fn interpret(&mut self, cpu: &mut G, bus: &mut B) {
        self.interpreted += 1;
        interpret(cpu, bus);
    }

    fn interpret_run(&mut self, cpu: &mut G, bus: &mut B, count: u32) {
        let end = bus.clock().instructions + u64::from(count);
        while has_time(bus) && bus.clock().instructions < end {
            interpret(cpu, bus);
        }
        self.interpreted += u64::from(count);
    }

    /// Interprets an instruction, and says whether its next translation will call the bus.
    fn interpret_noting_bus(&mut self, cpu: &mut G, bus: &mut B) -> bool {
        let pc = pc_of(cpu);
        bus.memory().take_reach();
        self.interpret(cpu, bus);
        self.hints.note_reach(pc, bus.memory().take_reach()) == Reach::Bus
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "runs translated code")]
    fn enter(&mut self, cpu: &mut G, bus: &mut B, code: usize) -> (Reason, u32) {
        let layout = bus.memory().layout();
        assert!(self.subject.is_some_and(|subject| subject.1 == layout), "the memory was replaced in a slice");
        let before = bus.clock().instructions;
        // SAFETY: the context was made for `G` and `B`. The cache holds only live code and links, and all of it was
        // compiled for the memory that has just been checked.
        let outcome = unsafe { self.cache.context.enter(self.cache.stubs, code, cpu, bus) };
        self.translated += bus.clock().instructions - before;
        outcome
    }

    /// Runs a translation, then any instruction that it hands over. Returns whether the PC is at an entry.
    #[inline(always)]
    fn run_translation(&mut self, cpu: &mut G, bus: &mut B, translation: Translation) -> bool {
        let clock = bus.clock();
        let (reason, block) = match translation.code {
            Some(_) if clock.now + u64::from(translation.needs) > clock.deadline => (Reason::Late, 0),
            Some(code) => self.enter(cpu, bus, code),
            None => (Reason::Interpret, 0),
        };
        if reason == Reason::Untranslated
            || !has_time(bus)
            || bus.memory().has_overwritten_code()
            || needs_observer(cpu, bus)
        {
            return reason != Reason::Late;
        }
        let pc = pc_of(cpu);
        if reason != Reason::Marked {
            self.interpret(cpu, bus);
        } else if self.interpret_noting_bus(cpu, bus) {
            self.cache.remove(bus.memory(), block);
        }
        reason != Reason::Late || has_jumped(pc, pc_of(cpu))
    }

    /// Returns false if the loop at the PC has none.
    #[inline(never)]
    fn take_shortcut(&mut self, cpu: &mut G, bus: &mut B) -> bool {
        let (pc, before) = (pc_of(cpu), bus.clock().instructions);
        let Some((shortcut, scratch)) = self.cache.shortcuts.get_mut(&pc).zip(self.scratch.as_mut()) else {
            return false;
        };
        shortcut.take(cpu, bus, scratch, &mut self.skipped);
        self.translated += bus.clock().instructions - before;
        if !shortcut.pays() {
            self.hints.plain_loops.insert(pc);
            self.resting.extend(shortcut.has_paid.then_some((self.translated + REST, pc)));
            self.cache.unlink(pc);
        }
        true
    }

    /// Interprets one more instruction of the path, or translates it if it is complete. Returns whether the PC is at an
    /// entry.
    #[cold]
    fn extend_path(&mut self, cpu: &mut G, bus: &mut B) -> bool {
        let pc = pc_of(cpu);
        // An interrupt may have come between two slices.
        if pc != self.path_next || !cpu.may_translate(bus) {
            self.translate_path(cpu, bus);
            return false;
        }
        if self.path_ends_at(pc) {
            self.translate_path(cpu, bus);
            return true;
        }
        self.path.push(pc);
        self.interpret_noting_bus(cpu, bus);
        self.path_next = pc_of(cpu);
        false
    }

    fn path_ends_at(&self, pc: u32) -> bool {
        let (Some(&start), Some(&last)) = (self.path.first(), self.path.last()) else { return false };
        let length = self.path.len();
        if pc == start {
            let rounds = self.path.iter().filter(|&&pc| pc == start).count();
            return length + length / rounds > LONGEST_UNROLLING;
        }
        let joins = self.cache.translation(pc).is_some_and(|other| other.loops || length >= SHORTEST_BLOCK);
        // Ending at a jump's target keeps the number of entries down.
        joins || length >= LONGEST_BLOCK || (length >= LONGEST_BLOCK * 2 / 3 && has_jumped(last, pc))
    }

    fn translate_path(&mut self, cpu: &G, bus: &mut B) {
        let path = std::mem::take(&mut self.path);
        let start = path[0];
        let round = path.iter().chain([&self.path_next]).skip(1).position(|&pc| pc == start).map(|last| &path[..=last]);
        if let Some(round) = round.filter(|_| self.scratch.is_some() && !self.hints.plain_loops.contains(&start))
            && let block = builder::build::<G, B>(cpu, bus.memory(), &self.hints, round, start)
            && let Some(shortcut) = Shortcut::new(round.into(), block)
        {
            return self.cache.insert_shortcut(bus.memory(), start, shortcut);
        }
        let mut build = |path: &[u32]| builder::build::<G, B>(cpu, bus.memory(), &self.hints, path, self.path_next);
        let mut block = build(&path);
        let is_futile = |block: &Block| {
            block.end.instructions == 0 || (block.meets_volatile && (block.end.instructions as usize) < SHORTEST_ISLAND)
        };
        if is_futile(&block) {
            // Looking each of them up would make code that keeps changing slower than the interpreter.
            let islands = (1..path.len()).map(|start| &path[start..path.len().min(start + SHORTEST_ISLAND)]);
            block.needs = islands.take_while(|island| is_futile(&build(island))).count() as u32;
            if path.len() > 1 && block.needs as usize + SHORTEST_ISLAND > path.len() && block.meets_volatile {
                block.needs = LONGEST_RUN;
            }
            (block.end.instructions, block.code) = (0, Vec::new());
        }
        self.cache.insert(bus.memory(), G::ENDIAN, start, block);
    }
}
