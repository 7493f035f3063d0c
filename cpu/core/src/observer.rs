//! Watching a run. Observation changes nothing that the guest can see, and costs nothing when off.
//!
//! An [`Observer`] states its [`Interest`]. While that is only some watched bytes, the JIT runs as usual, and stops at
//! the instructions that start on them or touch them. Addresses here are *canonical*: a byte has one, whichever mirror,
//! segment or CPU reaches it.

use std::ops::Range;
use std::sync::Arc;

use crate::{Core, Direction, Space};

/// Who made an access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Maker {
    Cpu {
        pc: u32,
    },
    /// A DMA channel, with the position in its source: a canonical address, or for a drive a place on its medium.
    Dma {
        channel: &'static str,
        source: u64,
    },
    /// A firmware service, with the file and offset when it is moving a file's bytes.
    Firmware {
        service: &'static str,
        file: Option<(String, u64)>,
    },
}

/// One access, or one block moved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub maker: Maker,
    pub direction: Direction,
    pub space: Space,
    /// As its maker gave it.
    pub address: u32,
    pub canonical: u32,
    pub length: u32,
    /// What a CPU read or wrote.
    pub value: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum EventKind {
    /// A CPU takes a device's interrupt. Field: `vector`.
    Interrupt,
    /// A CPU takes a fault, or a trap such as `INT` or `TRAP`, by which programs call their OS. Field: `vector`.
    Exception,
    /// A service of the built-in firmware runs. The name is its own.
    Service,
    /// The built-in firmware reads the named file. Fields: `offset`, `address`, `length`.
    FileRead,
    /// A drive delivers data.
    DiskRead,
    /// A DMA channel moves a block. Fields: `source`, `address`, `length`.
    Dma,
    /// A drawing chip starts a command.
    Draw,
    /// A sound chip's register is written. Fields: `register`, `value`.
    SoundWrite,
}

/// Something that happens less often than an access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub kind: EventKind,
    pub name: String,
    pub fields: Vec<(&'static str, u64)>,
}

impl Event {
    pub fn new<const N: usize>(kind: EventKind, name: impl Into<String>, fields: [(&'static str, u64); N]) -> Self {
        Self { kind, name: name.into(), fields: fields.into() }
    }

    /// An interrupt or an exception.
    pub fn vector(kind: EventKind, vector: u8) -> Self {
        Self::new(kind, format!("{vector:02X}"), [("vector", vector.into())])
    }

    pub fn sound_write(chip: &str, register: u32, value: u32) -> Self {
        Self::new(EventKind::SoundWrite, chip, [("register", register.into()), ("value", value.into())])
    }

    pub fn dma(channel: &str, source: u64, address: u32, length: u32) -> Self {
        Self::new(EventKind::Dma, channel, [("source", source), ("address", address.into()), ("length", length.into())])
    }

    pub fn field(&self, name: &str) -> Option<u64> {
        self.fields.iter().find(|field| field.0 == name).map(|field| field.1)
    }
}

/// What an observer must be told of. It may be told more, so it filters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interest {
    /// A bit for each CPU, of which every instruction is wanted. Those CPUs are interpreted.
    pub every_instruction: u8,
    /// Every transfer in memory. All CPUs are interpreted.
    pub every_access: bool,
    /// Every access to a port.
    pub ports: bool,
    pub events: bool,
    /// Instructions that start on these bytes, and transfers that touch them.
    pub watched: Watched,
    /// Hearing of an instruction never changes this interest, so it need not be asked for again after each.
    pub is_steady: bool,
}

impl Interest {
    pub const ALL_CPUS: u8 = u8::MAX;

    pub fn everything() -> Self {
        Self { every_instruction: Self::ALL_CPUS, every_access: true, ports: true, events: true, ..Self::default() }
    }

    pub fn watching(ranges: impl IntoIterator<Item = Range<u32>>) -> Self {
        Self { watched: ranges.into_iter().collect(), ..Self::default() }
    }

    #[inline(always)]
    pub fn follows(&self, cpu: usize) -> bool {
        self.every_instruction >> cpu & 1 != 0
    }

    pub fn union(&self, other: &Self) -> Self {
        Self {
            every_instruction: self.every_instruction | other.every_instruction,
            every_access: self.every_access | other.every_access,
            ports: self.ports | other.ports,
            events: self.events | other.events,
            watched: self.watched.union(&other.watched),
            is_steady: false,
        }
    }
}

/// A set of addresses. Copies are cheap to make and to compare.
#[derive(Clone, Debug, Default, Eq)]
pub struct Watched(Arc<[Range<u32>]>);

impl PartialEq for Watched {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Watched {
    /// In order, and apart.
    pub fn ranges(&self) -> &[Range<u32>] {
        &self.0
    }

    pub fn union(&self, other: &Self) -> Self {
        self.ranges().iter().chain(other.ranges()).cloned().collect()
    }

    #[inline]
    pub fn touches(&self, address: u32, length: u32) -> bool {
        let first = self.0.partition_point(|range| range.end <= address);
        self.0.get(first).is_some_and(|range| range.start < address.saturating_add(length))
    }
}

impl FromIterator<Range<u32>> for Watched {
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, range| {
            let touches = next.start <= range.end;
            range.end = if touches { range.end.max(next.end) } else { range.end };
            touches
        });
        Self(ranges.into())
    }
}

/// Told of what happens in a run, in order.
pub trait Observer {
    /// It may change after any call.
    fn interest(&self) -> &Interest;

    /// An instruction is about to run. Returning false pauses the machine before it; it is then offered again when the
    /// run goes on. If a hook changes the core, the instruction does not run, and whatever is at the PC is next.
    fn instruction(&mut self, _core: &mut dyn Core) -> bool {
        true
    }

    fn transfer(&mut self, _transfer: &Transfer) {}

    fn event(&mut self, _event: &Event) {}

    /// Follows each batch of transfers and events, at the first instruction boundary after them. Returning false makes
    /// the machine return there: as paused, unless it has something else to say.
    fn settled(&mut self, _core: &mut dyn Core) -> bool {
        true
    }
}

/// Several observers as one. An instruction goes to each in turn until one pauses, so put those that pause first.
pub struct Observers<'a> {
    members: Vec<(&'a mut dyn Observer, Interest)>,
    union: Interest,
}

impl<'a> Observers<'a> {
    pub fn new(observers: impl IntoIterator<Item = &'a mut dyn Observer>) -> Self {
        let members = observers.into_iter().map(|observer| (observer, Interest::default())).collect();
        let mut joined = Self { members, union: Interest::default() };
        joined.follow_interests();
        joined
    }

    /// The cheapest observer that does the same, if any is needed.
    pub fn simplified(&mut self) -> Option<&mut dyn Observer> {
        match self.members.len() {
            0 => None,
            1 => Some(&mut *self.members[0].0),
            _ => Some(self),
        }
    }

    #[inline]
    fn follow_interests(&mut self) {
        if self.members.iter().any(|(observer, known)| observer.interest() != known) {
            self.members.iter_mut().for_each(|(observer, known)| known.clone_from(observer.interest()));
            self.union = self.members.iter().fold(Interest::default(), |all, member| all.union(&member.1));
        }
    }
}

impl Observer for Observers<'_> {
    fn interest(&self) -> &Interest {
        &self.union
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let goes_on = self.members.iter_mut().all(|(observer, _)| core.is_changed() || observer.instruction(core));
        self.follow_interests();
        goes_on
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.members.iter_mut().for_each(|(observer, _)| observer.transfer(transfer));
    }

    fn event(&mut self, event: &Event) {
        self.members.iter_mut().for_each(|(observer, _)| observer.event(event));
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        let pausing = self.members.iter_mut().map(|(observer, _)| observer.settled(core)).filter(|goes_on| !goes_on);
        let goes_on = pausing.count() == 0;
        self.follow_interests();
        goes_on
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn watched_ranges_merge_and_are_found() {
        let watched: Watched = [30..40, 10..20, 15..22, 22..23, 5..5].into_iter().collect();
        assert_eq!(watched.ranges(), [10..23, 30..40]);
        let touched =
            [(9, 1), (9, 2), (22, 1), (23, 7), (39, 4), (40, 1)].map(|(at, length)| watched.touches(at, length));
        assert_eq!(touched, [false, true, true, false, true, false]);
    }
}
