//! What a memory notes for others: what is written, always; and transfers and events, while somebody observes.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Marks, Memory, PAGE_SIZE};
use crate::{Direction, Event, EventKind, Interest, Maker, Observer, Space, Transfer, Watched};

/// How a CPU's addresses relate to the canonical ones that observers use.
#[derive(Clone, Copy)]
pub struct Addressing {
    pub canonical: fn(u32) -> u32,
    /// Where in the array a canonical address is, if anywhere. A page stays together.
    pub place: fn(u32) -> Option<u32>,
    /// The canonical address of a place in the array.
    pub at_place: fn(u32) -> u32,
}

impl Addressing {
    pub const FLAT: Self = Self { canonical: |address| address, place: Some, at_place: |place| place };
}

/// A transfer or an event that the observer has yet to hear of.
#[derive(Clone, Debug)]
pub enum News {
    Transfer(Transfer),
    Event(Event),
}

impl News {
    pub fn tell(&self, observer: &mut dyn Observer) {
        match self {
            Self::Transfer(transfer) => observer.transfer(transfer),
            Self::Event(event) => observer.event(event),
        }
    }
}

const RECENT_PAGES: usize = 64;
const UNWATCHED_ADDRESSES: usize = 61;
const SHORT_BYTES: u32 = 16;

/// The first write to each byte in an interval is slow. So a page is recorded byte by byte for only this many,
const MOST_FIRST_WRITES: u8 = 128;
/// and a run of this many bytes, which is probably a copy or a fill,
const RUN_BYTES: usize = 32;
/// goes on in blocks of this size.
const BLOCK_BYTES: u32 = 256;

pub(super) struct Journal {
    addressing: Addressing,
    interest: Option<Interest>,
    /// The places that are watched by name.
    places: Watched,
    /// Some addresses at which no short transfer is wanted. Programs poll a few registers all the time.
    unwatched: [Option<u32>; UNWATCHED_ADDRESSES],
    news: Vec<News>,
    /// Tracked places in the array, each range within a page; and by page, how many writes have been noted.
    written: Vec<Range<u32>>,
    first_writes: Vec<u8>,
    /// Pages that were written through a device, by canonical address; and some of them as they were addressed.
    device_pages: BTreeSet<u32>,
    recent_pages: [u32; RECENT_PAGES],
}

impl Default for Journal {
    fn default() -> Self {
        Self {
            addressing: Addressing::FLAT,
            interest: None,
            places: Watched::default(),
            unwatched: [None; _],
            news: Vec::new(),
            written: Vec::new(),
            first_writes: Vec::new(),
            device_pages: BTreeSet::new(),
            recent_pages: [u32::MAX; _],
        }
    }
}

/// A range, cut at the edges of pages.
fn by_page(range: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let pages = range.start / PAGE_SIZE..range.end.div_ceil(PAGE_SIZE);
    pages.map(move |page| range.start.max(page * PAGE_SIZE)..range.end.min((page + 1).saturating_mul(PAGE_SIZE)))
}

/// Addresses.
impl Memory {
    pub fn set_addressing(&mut self, addressing: Addressing) {
        self.journal.addressing = addressing;
        self.journal.unwatched.fill(None);
    }

    #[inline]
    pub fn canonical(&self, address: u32) -> u32 {
        (self.journal.addressing.canonical)(if self.windows.is_empty() { address & self.mask } else { address })
    }

    fn place_of(&self, canonical: u32) -> Option<u32> {
        (self.journal.addressing.place)(canonical).filter(|&place| place <= self.mask)
    }

    /// Reads the array from a CPU's address on. What is not in it reads as zero.
    pub fn peek_canonical(&self, address: u32, bytes: &mut [u8]) {
        let mut rest = bytes;
        let mut address = address;
        while !rest.is_empty() {
            let (part, later) = rest.split_at_mut(rest.len().min((PAGE_SIZE - address % PAGE_SIZE) as usize));
            match self.place_of(self.canonical(address)) {
                Some(place) => part.copy_from_slice(&self.bytes()[place as usize..][..part.len()]),
                None => part.fill(0),
            }
            (address, rest) = (address.wrapping_add(part.len() as u32), later);
        }
    }
}

/// What is written.
impl Memory {
    /// Starts recording which bytes of `ram` are written. The range is whole pages of the array.
    pub fn track_writes(&mut self, ram: Range<u32>) {
        self.set_marks(ram, Marks::CLEAN, true);
    }

    /// Notes a write, within a page, to tracked bytes of which some are clean.
    #[cold]
    pub(super) fn note_first_write(&mut self, places: Range<u32>) {
        let Journal { written, first_writes, .. } = &mut self.journal;
        let page = (places.start / PAGE_SIZE) as usize;
        first_writes.resize(first_writes.len().max(page + 1), 0);
        first_writes[page] += 1;
        let run = written.last_mut().filter(|last| {
            (last.end == places.start || last.start == places.end) && (last.start / PAGE_SIZE) as usize == page
        });
        let unit = match &run {
            _ if first_writes[page] >= MOST_FIRST_WRITES => PAGE_SIZE,
            Some(run) if run.len() >= RUN_BYTES => BLOCK_BYTES,
            _ => 1,
        };
        let places = places.start / unit * unit..places.end.next_multiple_of(unit);
        match run {
            Some(run) => *run = run.start.min(places.start)..run.end.max(places.end),
            None => written.push(places.clone()),
        }
        if unit == PAGE_SIZE {
            first_writes[page] = 0;
        }
        self.set_marks(places, Marks::CLEAN, false);
    }

    /// Notes a write that does not go to tracked pages of the array.
    #[inline]
    pub fn note_written(&mut self, address: u32, length: u32) {
        for page in address / PAGE_SIZE..=address.saturating_add(length.max(1) - 1) / PAGE_SIZE {
            if std::mem::replace(&mut self.journal.recent_pages[page as usize % RECENT_PAGES], page) != page {
                self.note_device_page(page);
            }
        }
    }

    #[cold]
    fn note_device_page(&mut self, page: u32) {
        // Mirrors may be smaller than a page, so both ends count.
        for address in [page * PAGE_SIZE, page * PAGE_SIZE + (PAGE_SIZE - 1)] {
            self.journal.device_pages.insert(self.canonical(address) & !(PAGE_SIZE - 1));
        }
    }

    /// Ends an interval: gives the canonical addresses written in it, and some of their neighbours.
    pub fn take_written(&mut self) -> Watched {
        let (pages, places) =
            (std::mem::take(&mut self.journal.device_pages), std::mem::take(&mut self.journal.written));
        self.journal.recent_pages.fill(u32::MAX);
        self.journal.first_writes.clear();
        places.iter().for_each(|range| self.set_marks(range.clone(), Marks::CLEAN, true));
        let starts = places.iter().map(|range| ((self.journal.addressing.at_place)(range.start), range.len() as u32));
        let pages = pages.into_iter().map(|page| (page, PAGE_SIZE));
        starts.chain(pages).map(|(start, length)| start..start.saturating_add(length)).collect()
    }
}

/// Observation.
impl Memory {
    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        self.journal.interest.is_some()
    }

    #[inline(always)]
    pub fn interest(&self) -> Option<&Interest> {
        self.journal.interest.as_ref()
    }

    /// Notes from now on what this observer wants, or with none, nothing.
    #[inline(always)]
    pub fn observe(&mut self, observer: Option<&(dyn Observer + '_)>) {
        let interest = observer.map(Observer::interest);
        if interest != self.interest() {
            self.change_interest(interest);
        }
    }

    #[cold]
    fn change_interest(&mut self, interest: Option<&Interest>) {
        let marked = |memory: &Self| match memory.interest() {
            Some(interest) if interest.every_access => std::iter::once(0..memory.mask + 1).collect(),
            _ => memory.journal.places.clone(),
        };
        let before = marked(self);
        let ranges = interest.iter().flat_map(|interest| interest.watched.ranges()).cloned().flat_map(by_page);
        let places = ranges.filter_map(|part| self.place_of(part.start).map(|place| place..place + part.len() as u32));
        self.journal.places = places.collect();
        self.journal.interest = interest.cloned();
        self.journal.unwatched.fill(None);
        let after = marked(self);
        if before != after {
            for (places, on) in [(before, false), (after, true)] {
                places.ranges().iter().for_each(|range| self.set_marks(range.clone(), Marks::WATCHED, on));
            }
        }
        if interest.is_none() {
            self.journal.news.clear();
        }
    }

    /// The places in the array that the interest's watched bytes have.
    #[inline]
    pub fn watched_places(&self) -> &Watched {
        &self.journal.places
    }

    /// Whether a CPU's address is that of a watched byte.
    #[inline]
    pub fn is_watched(&self, address: u32) -> bool {
        self.interest().is_some_and(|interest| interest.watched.touches(self.canonical(address), 1))
    }

    #[inline(always)]
    pub fn has_news(&self) -> bool {
        !self.journal.news.is_empty()
    }

    /// False if the observer does not want a transfer.
    #[inline(always)]
    fn may_want(&mut self, space: Space, address: u32, length: u32) -> bool {
        match &self.journal.interest {
            None => false,
            Some(interest) if space == Space::Port => interest.ports,
            Some(interest) if interest.every_access || length > SHORT_BYTES => true,
            _ if self.journal.unwatched[address as usize % UNWATCHED_ADDRESSES] == Some(address) => false,
            Some(interest) => {
                let is_watched = interest.watched.touches(self.canonical(address), SHORT_BYTES);
                self.journal.unwatched[address as usize % UNWATCHED_ADDRESSES] = (!is_watched).then_some(address);
                is_watched
            }
        }
    }

    /// Notes a transfer, if the observer wants it.
    #[inline(always)]
    pub fn report(
        &mut self,
        maker: impl FnOnce() -> Maker,
        direction: Direction,
        space: Space,
        (address, length): (u32, u32),
        value: Option<u32>,
    ) {
        if length == 0 || !self.may_want(space, address, length) {
            return;
        }
        let canonical = if space == Space::Port { address } else { self.canonical(address) };
        let is_wanted = |interest: &Interest| interest.every_access || interest.watched.touches(canonical, length);
        if space == Space::Port || self.interest().is_some_and(is_wanted) {
            let transfer = Transfer { maker: maker(), direction, space, address, canonical, length, value };
            self.journal.news.push(News::Transfer(transfer));
        }
    }

    /// Notes a block that DMA or firmware has written, wherever it went.
    #[inline]
    pub fn report_write(&mut self, maker: impl FnOnce() -> Maker, address: u32, length: u32) {
        self.note_written(address, length);
        if self.is_observed() {
            let maker = maker();
            if let Maker::Firmware { file: Some((name, offset)), .. } = &maker {
                let fields = [("offset", *offset), ("address", address.into()), ("length", length.into())];
                self.announce(|| Event::new(EventKind::FileRead, name, fields));
            }
            self.report(|| maker, Direction::Write, Space::Memory, (address, length), None);
        }
    }

    /// Notes a block that DMA or firmware has read.
    #[inline]
    pub fn report_read(&mut self, maker: impl FnOnce() -> Maker, address: u32, length: u32) {
        self.report(maker, Direction::Read, Space::Memory, (address, length), None);
    }

    /// [`poke_bytes`](Self::poke_bytes) on behalf of DMA or firmware, in a flat memory.
    pub fn write_for(&mut self, maker: impl FnOnce() -> Maker, address: u32, bytes: &[u8]) {
        self.poke_bytes(address, bytes);
        if self.is_observed() {
            self.report_write(maker, address, bytes.len() as u32);
        }
    }

    #[inline(always)]
    pub fn wants_events(&self) -> bool {
        self.interest().is_some_and(|interest| interest.events)
    }

    /// Notes an event, if the observer wants events.
    #[inline]
    pub fn announce(&mut self, event: impl FnOnce() -> Event) {
        if self.wants_events() {
            self.journal.news.push(News::Event(event()));
        }
    }

    /// Takes over what another CPU's memory has noted.
    pub fn take_news_from(&mut self, other: &mut Self) {
        self.journal.news.append(&mut other.journal.news);
    }

    /// Passes on what has been noted since the last call.
    pub fn tell(&mut self, observer: &mut dyn Observer) {
        self.journal.news.drain(..).for_each(|news| news.tell(observer));
    }
}
