//! Going back through recorded windows, and turning each need into the needs that it was made from.

use std::collections::{BTreeMap, HashMap};

use undercroft::Moment;
use undercroft_cpu::{Direction, Maker, Slot, Transfer, Watched, Width};
use undercroft_machine::{Region, RegionKind};
use undercroft_symbols::Location;

use super::dataflow::{Dataflow, Source, Term};
use super::record::{Happening, Step};
use super::{How, Link};
use crate::past::writer::is_write;
use crate::past::{Study, Writer};

const MOST_LINKS: usize = 1 << 16;
/// Of the bytes that are needed at once. Indices get a part, so that they cannot crowd the data out.
const MOST_NEEDS: usize = 64;
const MOST_NEEDS_FOR_INDEX: usize = 16;
/// The windows that one chain may take up, so that a counter, which is made from itself, does not use them all.
const MOST_WINDOWS_IN_CHAIN: u32 = 48;
/// A byte is a table's index if it was loaded at most this many instructions before it went into an address.
const INDEX_REACH: u32 = 4;
/// It shifts and masks whole words.
const BLITTER: &str = "blitter";

const INDEX: &str = "index";

/// Bits of a byte, for the link that stands for it.
struct ByteNeed {
    link: usize,
    mask: u8,
    windows: u32,
}

/// Bits of a register, for the link that they went into.
struct SlotNeed {
    cpu: usize,
    slot: Slot,
    mask: u32,
    /// What the register held when it was used.
    value: u32,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Purpose {
    link: usize,
    windows: u32,
    /// For a part of an address: how many more instructions to look through.
    index_reach: Option<u32>,
}

pub struct Sweep {
    regions: Vec<Region>,
    links: Vec<Link>,
    bytes: BTreeMap<u32, ByteNeed>,
    slots: Vec<SlotNeed>,
    /// The first link that was made in this window.
    first_fresh: usize,
    has_found_write: bool,
    locations: HashMap<(usize, u32), Location>,
}

impl Sweep {
    pub fn new(regions: Vec<Region>) -> Self {
        let (bytes, locations) = Default::default();
        Self { regions, links: Vec::new(), bytes, slots: Vec::new(), first_fresh: 0, has_found_write: false, locations }
    }

    pub fn begin(&mut self, address: u32, role: &str, is_followed: bool) -> usize {
        if is_followed { self.need(address, role, u8::MAX, 0) } else { self.add_link(address, role, How::NotFollowed) }
    }

    pub fn needs_registers(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn needed_bytes(&self) -> Watched {
        self.bytes.keys().map(|&address| address..address.saturating_add(1)).collect()
    }

    /// Returns whether anything in the window wrote a needed byte.
    pub fn go_back_through(&mut self, happenings: &[(u64, Happening)], study: &Study) -> bool {
        (self.first_fresh, self.has_found_write) = (self.links.len(), false);
        self.locations.clear();
        for (index, (frame, happening)) in happenings.iter().enumerate().rev() {
            match happening {
                Happening::Step(step) => self.undo_step(step, *frame, &happenings[..index], study),
                Happening::Moved { transfer, cpu, moment } if is_write(transfer) => {
                    for (offset, need) in self.take_written(transfer) {
                        self.credit(need.link, Writer::of(&transfer.maker, *cpu), *frame, *moment, study);
                        self.undo_move(transfer, offset, &need, &happenings[..index], study);
                    }
                }
                Happening::Moved { .. } => {}
                Happening::Edited { address, moment } => {
                    if let Some(need) = self.bytes.remove(address) {
                        self.credit(need.link, Writer::Debugger, *frame, *moment, study);
                        self.links[need.link].how = How::Edited;
                    }
                }
            }
        }
        self.age();
        self.has_found_write
    }

    /// `rest` is what to say of the bytes that are still needed.
    pub fn finish(mut self, rest: &How) -> Vec<Link> {
        self.bytes.values().for_each(|need| self.links[need.link].how = rest.clone());
        for need in self.slots.iter().filter(|need| need.purpose.index_reach.is_none()) {
            self.links[need.purpose.link].how = How::NotFollowed;
        }
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let (indices, data): (Vec<_>, Vec<_>) =
                link.inputs.iter().partition(|&&input| self.links[input].role == INDEX);
            let is_same = |input: usize| link.value.zip(self.links[input].value).is_none_or(|(a, b)| a == b);
            // A decoder that copies what it wrote before uses a distance, which is no table's index.
            let is_table = |input: usize| {
                !matches!(self.links[input].writer, Some(Writer::Cpu { .. })) || !self.is_same_routine(index, input)
            };
            let (how, keeps_indices) = match data[..] {
                _ if link.how != How::Constant => continue,
                [] => (How::Constant, false),
                [input] if !indices.is_empty() && is_table(input) => (How::LookedUp, true),
                [input] if is_same(input) && !self.is_blit(index) => (How::Copied, false),
                [_] => (How::Computed, false),
                _ => (How::Combined, true),
            };
            self.links[index].how = how;
            self.links[index].inputs = if keeps_indices { [data, indices].concat() } else { data };
        }
        self.links
    }

    fn is_blit(&self, link: usize) -> bool {
        self.links[link].writer == Some(Writer::Dma { channel: BLITTER })
    }

    fn is_same_routine(&self, a: usize, b: usize) -> bool {
        const NEAR_BYTES: u32 = 256;
        match (&self.links[a].writer, &self.links[b].writer) {
            (Some(Writer::Cpu { pc: a, .. }), Some(Writer::Cpu { pc: b, .. })) => a.abs_diff(*b) < NEAR_BYTES,
            _ => false,
        }
    }

    /// Counts the window against each chain that it has been a part of, and ends those that have had enough.
    fn age(&mut self) {
        let Self { links, first_fresh, .. } = self;
        let mut goes_on = |link: usize, windows: &mut u32| {
            *windows += 1;
            if *windows > MOST_WINDOWS_IN_CHAIN {
                links[link].how = How::NotFollowed;
            }
            *windows <= MOST_WINDOWS_IN_CHAIN
        };
        self.bytes.retain(|_, need| need.link < *first_fresh || goes_on(need.link, &mut need.windows));
        self.slots.retain_mut(|need| {
            need.purpose.index_reach.is_none() && goes_on(need.purpose.link, &mut need.purpose.windows)
        });
    }

    fn add_link(&mut self, address: u32, role: &str, how: How) -> usize {
        let (writer, location, frame, moment, value) = Default::default();
        self.links.push(Link {
            address,
            role: role.into(),
            value,
            how,
            writer,
            location,
            frame,
            moment,
            repeats: 0,
            inputs: Vec::new(),
        });
        self.links.len() - 1
    }

    /// Gives the byte's link, which counts as a constant until it has inputs.
    fn need(&mut self, address: u32, role: &str, mask: u8, windows: u32) -> usize {
        if let Some(need) = self.bytes.get_mut(&address) {
            need.mask |= mask;
            if role != INDEX && self.links[need.link].role == INDEX {
                self.links[need.link].role = role.into();
            }
            return need.link;
        }
        let most = if role == INDEX { MOST_NEEDS_FOR_INDEX } else { MOST_NEEDS };
        if self.bytes.len() >= most || self.links.len() >= MOST_LINKS {
            return self.add_link(address, role, How::NotFollowed);
        }
        let link = self.add_link(address, role, How::Constant);
        self.bytes.insert(address, ByteNeed { link, mask, windows });
        link
    }

    fn join(&mut self, link: usize, input: usize) {
        if !self.links[link].inputs.contains(&input) {
            self.links[link].inputs.push(input);
        }
    }

    /// A device's register holds what was last written to it only if a drive has just put it there.
    fn is_memory(&self, address: u32, before: &[(u64, Happening)]) -> bool {
        let is_fed = matches!(before.last(), Some((_, Happening::Moved { transfer, .. }))
            if is_write(transfer) && address.wrapping_sub(transfer.canonical) < transfer.length);
        is_fed
            || self.regions.iter().any(|region| region.kind != RegionKind::Registers && region.range.contains(&address))
    }

    fn read(&mut self, address: u32, mask: u8, purpose: Purpose, before: &[(u64, Happening)]) -> usize {
        let role = if purpose.index_reach.is_some() { INDEX } else { "data" };
        let input = match self.is_memory(address, before) {
            true => self.need(address, role, mask, purpose.windows),
            false => self.add_link(address, role, How::Device),
        };
        self.join(purpose.link, input);
        input
    }

    /// The needs that a write meets, each with its offset into it.
    fn take_written(&mut self, write: &Transfer) -> Vec<(u32, ByteNeed)> {
        let met = self.bytes.extract_if(write.canonical..write.canonical.saturating_add(write.length), |_, _| true);
        met.map(|(address, need)| (address - write.canonical, need)).collect()
    }

    fn credit(&mut self, link: usize, writer: Writer, frame: u64, moment: Moment, study: &Study) {
        let link = &mut self.links[link];
        if let Writer::Cpu { cpu, pc } = writer {
            link.location = Some(self.locations.entry((cpu, pc)).or_insert_with(|| study.locate(cpu, pc)).clone());
        }
        (link.writer, link.frame, link.moment) = (Some(writer), Some(frame), Some(moment));
        self.has_found_write = true;
    }

    fn undo_move(
        &mut self,
        write: &Transfer,
        offset: u32,
        need: &ByteNeed,
        before: &[(u64, Happening)],
        study: &Study,
    ) {
        let place = study.session.blueprint().file_place(study.spare, &write.maker, offset.into());
        let (Maker::Dma { channel, source }, None) = (&write.maker, &place) else {
            self.links[need.link].how = place.map_or(How::Firmware, How::Read);
            return;
        };
        let reads = before.iter().rev().map_while(|(_, happening)| match happening {
            Happening::Moved { transfer, .. } if transfer.direction == Direction::Read => Some(transfer),
            _ => None,
        });
        let own = reads.filter(|read| matches!(read.maker, Maker::Dma { channel: reader, .. } if reader == *channel));
        let mut addresses: Vec<_> = match *channel {
            BLITTER => own.flat_map(|read| (read.canonical..read.canonical + read.length).rev()).collect(),
            _ => vec![(*source as u32).wrapping_add(offset)],
        };
        let purpose = Purpose { link: need.link, windows: need.windows, index_reach: None };
        while let Some(address) = addresses.pop() {
            self.read(address, if *channel == BLITTER { u8::MAX } else { need.mask }, purpose, before);
        }
    }

    fn undo_step(&mut self, step: &Step, frame: u64, before: &[(u64, Happening)], study: &Study) {
        let mut written = Vec::new();
        for write in step.accesses.iter().rev().filter(|access| is_write(access)) {
            let needs = self.take_written(write).into_iter();
            written.extend(needs.map(|(offset, need)| (write.address.wrapping_add(offset), need)));
        }
        let slots: Vec<_> = self.slots.extract_if(.., |need| need.cpu == step.cpu).collect();
        if written.is_empty() && slots.is_empty() {
            return;
        }
        let flow = Dataflow::of(step);
        let undoing = Undoing { step, flow: &flow, before };
        for mut need in slots {
            need.purpose.index_reach = match need.purpose.index_reach {
                Some(0) => continue,
                reach => reach.map(|reach| reach - 1),
            };
            let index = usize::from(need.slot.0);
            let result = flow.slots[index];
            if (result.map_or(step.slots[index], |term| term.value) ^ need.value) & need.mask != 0 {
                if need.purpose.index_reach.is_none() {
                    self.links[need.purpose.link].how = How::Firmware;
                }
            } else if let Some(term) = result {
                self.follow(term, need.mask, need.purpose, &undoing);
            } else {
                self.need_slot(need);
            }
        }
        for (address, ByteNeed { link, mask, windows }) in written {
            let (cpu, value) = (step.cpu, step.moved(Direction::Write, address).map(|moved| moved.1));
            self.credit(
                link,
                Writer::Cpu { cpu, pc: step.pc },
                frame,
                Moment::Instruction { cpu, count: step.count },
                study,
            );
            self.links[link].value = value;
            match flow.stored(address).filter(|&(term, shift)| Some((term.value >> shift) as u8) == value) {
                Some((term, shift)) => {
                    self.follow(term, u32::from(mask) << shift, Purpose { link, windows, index_reach: None }, &undoing)
                }
                None => self.links[link].how = How::Firmware,
            }
        }
    }

    fn need_slot(&mut self, new: SlotNeed) {
        let is_same = |need: &&mut SlotNeed| (need.cpu, need.slot, need.purpose) == (new.cpu, new.slot, new.purpose);
        match self.slots.iter_mut().find(is_same) {
            Some(need) => {
                (need.mask, need.value) = (need.mask | new.mask, need.value & !new.mask | new.value & new.mask)
            }
            None => self.slots.push(new),
        }
    }

    fn follow(&mut self, term: Term, mask: u32, purpose: Purpose, undoing: &Undoing) {
        let (step, is_index) = (undoing.step, purpose.index_reach.is_some());
        for source in undoing.flow.sources(term, mask) {
            match source {
                Source::Slot { slot, mask } => {
                    self.need_slot(SlotNeed {
                        cpu: step.cpu,
                        slot,
                        mask,
                        value: step.slots[usize::from(slot.0)],
                        purpose,
                    });
                }
                Source::Byte { address, mask, width, lookup } if !is_index || width == Width::Byte => {
                    let Some((address, value)) = step.moved(Direction::Read, address) else { continue };
                    let input = self.read(address, mask, purpose, undoing.before);
                    self.links[input].value = Some(value);
                    if !is_index {
                        self.follow(lookup, u32::MAX, Purpose { index_reach: Some(INDEX_REACH), ..purpose }, undoing);
                    }
                }
                Source::Port(port) if !is_index => {
                    let input = self.add_link(port, "port", How::Device);
                    self.join(purpose.link, input);
                }
                Source::Byte { .. } | Source::Port(_) => {}
            }
        }
    }
}

/// An instruction that the sweep is going back over.
struct Undoing<'a> {
    step: &'a Step,
    flow: &'a Dataflow,
    before: &'a [(u64, Happening)],
}
