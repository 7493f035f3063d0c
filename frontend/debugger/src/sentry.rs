//! The observer behind breakpoints.
//!
//! It watches only their bytes, so the JIT runs on, and it sees only a CPU and its RAM. It pauses the machine for a
//! *suspect*, a hit that those do not rule out; the debugger then judges that with the whole machine.

use std::collections::VecDeque;
use std::ops::Range;

use undercroft::Machine;
use undercroft::expression::{self, Anchor, Expression, Sieve};
use undercroft_machine::{Core, Event, EventKind, Interest, Maker, Module, Observer, PAGE_SIZE, Space, Transfer};
use undercroft_symbols::Signature;

use crate::Place;
use crate::breakpoint::{Breakpoint, Trigger};
use crate::past::Breaker;

/// A loader lists a program within this many firmware calls of reading it.
const CALLS_TO_LOAD: u8 = 4;
/// A search backwards keeps this many of the latest hits.
const MOST_REMEMBERED: usize = 1024;

/// A breakpoint, ready for use. Its expressions are parsed for each CPU.
pub(crate) struct Armed {
    pub breakpoint: Breakpoint,
    pub only_cpu: Option<usize>,
    pub conditions: Option<Vec<Option<Expression>>>,
    pub logged: Vec<Vec<Option<Expression>>>,
    anchor: Option<Anchor>,
    sieves: Vec<Option<Sieve>>,
    sites: Vec<Site>,
    awaits_a_program: bool,
}

#[derive(Clone, PartialEq)]
struct Site {
    place: Place,
    /// Canonical.
    ranges: Vec<Range<u32>>,
    /// With the canonical form of its address.
    signature: Option<(Signature, u32)>,
}

#[derive(Clone)]
pub(crate) struct Suspect {
    pub id: u32,
    pub cpu: usize,
    /// How many instructions that CPU had completed.
    pub count: u64,
    pub seen: Seen,
    /// The machine will not be as it was when this was seen, so the condition is taken to hold.
    pub is_judged: bool,
}

#[derive(Clone)]
pub(crate) enum Seen {
    /// At a canonical address.
    Code(u32),
    /// With the first watched byte.
    Transfer(Transfer, u32),
    Event(Event),
    Frame,
    Line(u32),
}

#[derive(Default)]
pub(crate) struct Sentry {
    pub armed: Vec<Armed>,
    pub last_id: u32,
    pub suspects: Vec<Suspect>,
    interest: Interest,
    unsettled: Vec<(u32, Seen)>,
    /// As they were when the sites were last worked out.
    modules: Vec<Module>,
    loading: u8,
    may_have_loaded: bool,
    /// The hits that a search backwards has met, while one is under way.
    search: Option<VecDeque<Suspect>>,
}

impl Seen {
    fn address(&self) -> Option<u32> {
        match *self {
            Self::Transfer(Transfer { space: Space::Memory, .. }, address) | Self::Code(address) => Some(address),
            _ => None,
        }
    }
}

impl Site {
    fn new(machine: &dyn Machine, place: Place, length: u32, signature: Option<Signature>) -> Self {
        // Mirrors may be short, and a space's bytes need not lie together, so small pieces are looked up.
        let piece = if length <= PAGE_SIZE { 1 } else { 32 };
        let (mut ranges, end) = (Vec::<Range<u32>>::new(), place.address.saturating_add(length));
        let mut address = place.address;
        while address < end {
            let (start, bytes) =
                (machine.canonical(place.space, address), (piece - address % piece).min(end - address));
            match ranges.last_mut() {
                Some(last) if last.end == start => last.end = start.saturating_add(bytes),
                _ => ranges.push(start..start.saturating_add(bytes)),
            }
            address += bytes;
        }
        let signature = signature.map(|signature| (machine.canonical(place.space, signature.0), signature));
        Self { place, ranges, signature: signature.map(|(canonical, signature)| (signature, canonical)) }
    }

    fn first_touched(&self, address: u32, length: u32) -> Option<u32> {
        let touches = |range: &&Range<u32>| range.start < address.saturating_add(length) && address < range.end;
        Some(self.ranges.iter().find(touches)?.start.max(address))
    }

    fn is_signed(&self, peek: impl FnOnce(u32, &mut [u8])) -> bool {
        self.signature.as_ref().is_none_or(|((address, bytes), _)| {
            let mut found = vec![0; bytes.len()];
            peek(*address, &mut found);
            found == *bytes
        })
    }

    fn may_be_resident(&self, core: &dyn Core) -> bool {
        let is_out_of_sight = |((address, _), canonical): &(Signature, u32)| core.canonical(*address) != *canonical;
        self.signature.as_ref().is_some_and(is_out_of_sight)
            || self.is_signed(|address, bytes| core.peek(address, bytes))
    }

    fn is_resident(&self, machine: &dyn Machine) -> bool {
        self.is_signed(|address, bytes| machine.peek(self.place.space, address, bytes))
    }
}

impl Armed {
    pub fn new(
        breakpoint: Breakpoint,
        anchor: Option<Anchor>,
        conditions: Option<Vec<Option<Expression>>>,
        logged: Vec<Vec<Option<Expression>>>,
    ) -> Self {
        let (sieves, sites) = Default::default();
        Self { breakpoint, only_cpu: None, conditions, logged, anchor, sieves, sites, awaits_a_program: false }
    }

    pub fn trigger(&self) -> Option<&Trigger> {
        self.breakpoint.is_enabled.then_some(&self.breakpoint.rule.trigger)
    }

    /// Those at which its program is now.
    pub fn places(&self, machine: &dyn Machine) -> Vec<Place> {
        self.find_sites(machine).iter().filter(|site| site.is_resident(machine)).map(|site| site.place).collect()
    }

    /// Whether a canonical address is one of its own, with its program there now.
    pub fn covers(&self, machine: &dyn Machine, address: u32) -> bool {
        self.sites.iter().any(|site| site.first_touched(address, 1).is_some() && site.is_resident(machine))
    }

    pub fn renew_sieves(&mut self, machine: &dyn Machine) {
        self.sieves =
            self.conditions.iter().flatten().map(|condition| Some(condition.as_ref()?.sieve(machine))).collect();
    }

    fn find_sites(&self, machine: &dyn Machine) -> Vec<Site> {
        let places = self.anchor.iter().flat_map(|anchor| anchor.places(machine));
        let site = |(expression::Place { space, address, length }, signature)| {
            Site::new(machine, Place { space, address }, length.unwrap_or(1), signature)
        };
        places.map(site).collect()
    }

    fn follow(&mut self, machine: &dyn Machine) {
        let sites = self.find_sites(machine);
        let symbol = self.anchor.as_ref().and_then(|anchor| anchor.symbol.as_ref());
        self.awaits_a_program = symbol.is_some_and(|symbol| symbol.programs().count() > sites.len());
        self.sites = sites;
        self.renew_sieves(machine);
    }

    /// Whether its program is there and its condition holds, with `value` to work that out.
    pub fn holds(
        &self,
        machine: &dyn Machine,
        suspect: &Suspect,
        value: impl FnOnce(&Expression) -> Option<i64>,
    ) -> bool {
        let is_resident = suspect.seen.address().is_none_or(|address| self.covers(machine, address));
        let conditions = self.conditions.as_ref().filter(|_| !suspect.is_judged);
        is_resident
            && conditions.is_none_or(|each| each[suspect.cpu].as_ref().and_then(value).is_some_and(|value| value != 0))
    }

    fn suspect(&self, core: &mut dyn Core, seen: Seen) -> Option<Suspect> {
        let (cpu, address) = (core.cpu(), seen.address());
        let is_there = |address| {
            self.sites.iter().any(|site| site.first_touched(address, 1).is_some() && site.may_be_resident(core))
        };
        let may_hold =
            || self.sieves.get(cpu).is_none_or(|sieve| sieve.as_ref().is_some_and(|sieve| sieve.may_hold(core)));
        let is_suspect = self.only_cpu.is_none_or(|only| only == cpu) && address.is_none_or(is_there) && may_hold();
        is_suspect.then(|| {
            // A CPU that is only reported on has run ahead, so the sieve has the last word.
            let is_judged = matches!(seen, Seen::Code(_)) && core.control().is_none();
            Suspect { id: self.breakpoint.id, cpu, count: core.clock().instructions, seen, is_judged }
        })
    }
}

impl Sentry {
    /// The number of the breakpoint that a run sets for its own end.
    pub const ERRAND: u32 = 0;

    pub fn add(&mut self, mut armed: Armed, machine: &dyn Machine) {
        armed.follow(machine);
        self.armed.push(armed);
        self.follow(machine);
        self.state_interest();
    }

    pub fn remove(&mut self, id: u32) {
        self.armed.retain(|armed| armed.breakpoint.id != id);
        self.state_interest();
    }

    pub fn enable(&mut self, id: u32, is_enabled: bool) {
        self.find(id).into_iter().for_each(|armed| armed.breakpoint.is_enabled = is_enabled);
        self.state_interest();
    }

    pub fn find(&mut self, id: u32) -> Option<&mut Armed> {
        self.armed.iter_mut().find(|armed| armed.breakpoint.id == id)
    }

    pub fn is_idle(&self) -> bool {
        !self.interest.events && !self.interest.ports && self.interest.watched.ranges().is_empty()
    }

    /// Moves the breakpoints after their programs, if the system has loaded or freed any.
    pub fn follow(&mut self, machine: &dyn Machine) {
        if self.armed.is_empty() {
            return;
        }
        let modules = machine.modules();
        if modules != self.modules {
            self.modules = modules;
            self.armed.iter_mut().for_each(|armed| armed.follow(machine));
            self.state_interest();
        }
    }

    /// Until [`end_search`](Self::end_search), it passes over breakpoints that log.
    pub fn begin_search(&mut self) {
        self.search = Some(VecDeque::new());
        self.state_interest();
    }

    /// Gives the hits for which a search has stopped with that CPU at that instruction.
    pub fn end_search(&mut self, cpu: usize, count: u64) -> Vec<Suspect> {
        let mut found = self.search.take().unwrap_or_default();
        self.unsettled.clear();
        self.suspects.clear();
        self.state_interest();
        let is_here = |suspect: &&Suspect| {
            let has_run = matches!(suspect.seen, Seen::Transfer(Transfer { maker: Maker::Cpu { .. }, .. }, _));
            suspect.cpu == cpu && suspect.count == count + u64::from(has_run)
        };
        let here: Vec<_> = found.iter().filter(is_here).cloned().collect();
        if here.is_empty() { found.pop_back().into_iter().collect() } else { here }
    }

    fn active(&self) -> impl Iterator<Item = (&Armed, &Trigger)> {
        let counts = |armed: &&Armed| self.search.is_none() || armed.breakpoint.rule.log.is_none();
        self.armed.iter().filter(counts).filter_map(|armed| Some((armed, armed.trigger()?)))
    }

    fn state_interest(&mut self) {
        let sites = self.active().flat_map(|(armed, _)| &armed.sites);
        let watching = Interest::watching(sites.flat_map(|site| site.ranges.iter().cloned()));
        let ports = self.active().any(|(_, trigger)| matches!(trigger, Trigger::Port { .. }));
        let events = self.active().any(|(armed, trigger)| {
            matches!(trigger, Trigger::Event { .. } | Trigger::File(_)) || armed.awaits_a_program
        });
        self.interest = Interest { ports, events, ..watching };
    }

    /// Gives whether the run goes on.
    fn report(&mut self, suspects: Vec<Suspect>) -> bool {
        let goes_on = suspects.is_empty();
        self.suspects.extend(suspects);
        goes_on
    }
}

impl Breaker for Sentry {
    fn is_hit(&mut self, machine: &dyn Machine) -> bool {
        self.follow(machine);
        let mut hits = std::mem::take(&mut self.suspects);
        hits.retain(|suspect| {
            let armed = self.find(suspect.id);
            armed.is_some_and(|armed| {
                armed.renew_sieves(machine);
                armed.holds(machine, suspect, |condition| condition.value(machine))
            })
        });
        let (is_hit, found) = (!hits.is_empty(), self.search.get_or_insert_default());
        found.extend(hits.into_iter().map(|hit| Suspect { is_judged: true, ..hit }));
        found.drain(..found.len().saturating_sub(MOST_REMEMBERED));
        is_hit
    }

    fn look(&mut self, machine: &dyn Machine) {
        self.follow(machine);
    }
}

impl Observer for Sentry {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let address = core.code_address();
        if !self.interest.watched.touches(address, 1) {
            return true;
        }
        let breakpoints = self.active().filter(|(_, trigger)| matches!(trigger, Trigger::Code(_)));
        let suspects = breakpoints.filter_map(|(armed, _)| armed.suspect(core, Seen::Code(address)));
        let suspects = suspects.collect();
        self.report(suspects)
    }

    fn transfer(&mut self, transfer: &Transfer) {
        let Transfer { space, direction, canonical, length, .. } = *transfer;
        let touched = self.active().filter_map(|(armed, trigger)| {
            let first = match (trigger, space) {
                (Trigger::Memory { access, .. }, Space::Memory) if access.includes(direction) => {
                    armed.sites.iter().find_map(|site| site.first_touched(canonical, length))?
                }
                (&Trigger::Port { first, count, access }, Space::Port) if access.includes(direction) => {
                    (canonical..canonical + length).find(|port| port.wrapping_sub(first.into()) < count.into())?
                }
                _ => return None,
            };
            Some((armed.breakpoint.id, Seen::Transfer(transfer.clone(), first)))
        });
        let touched: Vec<_> = touched.collect();
        self.unsettled.extend(touched);
    }

    fn event(&mut self, event: &Event) {
        if event.kind == EventKind::FileRead || (event.kind == EventKind::Service && self.loading > 0) {
            self.loading = if event.kind == EventKind::FileRead { CALLS_TO_LOAD } else { self.loading - 1 };
            self.may_have_loaded = self.armed.iter().any(|armed| armed.awaits_a_program);
        }
        let is_caught = |trigger: &Trigger| match trigger {
            Trigger::Event { kind, vector, name } => {
                *kind == event.kind
                    && vector.is_none_or(|vector| event.field("vector") == Some(vector.into()))
                    && mentions(&event.name, name)
            }
            Trigger::File(name) => {
                event.kind == EventKind::DiskRead || (event.kind == EventKind::FileRead && mentions(&event.name, name))
            }
            _ => false,
        };
        let caught = self.active().filter(|(_, trigger)| is_caught(trigger));
        let caught: Vec<_> = caught.map(|(armed, _)| (armed.breakpoint.id, Seen::Event(event.clone()))).collect();
        self.unsettled.extend(caught);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        let suspects = std::mem::take(&mut self.unsettled)
            .into_iter()
            .filter_map(|(id, seen)| self.armed.iter().find(|armed| armed.breakpoint.id == id)?.suspect(core, seen));
        let suspects = suspects.collect();
        self.report(suspects) & !std::mem::take(&mut self.may_have_loaded)
    }
}

pub(crate) fn mentions(name: &str, part: &str) -> bool {
    name.to_lowercase().contains(&part.to_lowercase())
}
