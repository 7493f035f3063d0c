//! A place in a trace, with the few records before it.

use std::collections::VecDeque;

use undercroft::Result;

use super::report::Side;
use crate::record::Record;
use crate::trace::{Facts, Format, Source};
use crate::{Kind, view};

pub struct Cursor<'a> {
    source: &'a mut dyn Source,
    /// A bit for each kind that is compared.
    kinds: u32,
    cpu: Option<u8>,
    window: Window,
    replay: Option<Box<Replay>>,
}

/// What has been read since a mark, so that a stream can be gone over again.
#[derive(Default)]
struct Replay {
    records: VecDeque<Record>,
    next: usize,
    /// The window there. It is forgotten once `reach` records are kept.
    mark: Option<Window>,
    reach: usize,
}

/// A ring of records, of which the newest is the present one.
#[derive(Clone)]
pub struct Window {
    records: Vec<Record>,
    newest: usize,
    read: u64,
    has_ended: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a mut dyn Source, kinds: &[Kind], cpu: Option<u8>, context: usize) -> Result<Self> {
        let window = Window { records: vec![Record::default(); context + 1], newest: 0, read: 0, has_ended: false };
        let kinds = Kind::bits(kinds);
        let mut cursor = Self { source, kinds, cpu, window, replay: None };
        cursor.advance()?;
        Ok(cursor)
    }

    pub fn facts(&self) -> &Facts {
        self.source.facts()
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    #[inline]
    pub fn record(&self) -> Option<&Record> {
        self.window.record()
    }

    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        let window = &mut self.window;
        window.newest = if window.newest + 1 == window.records.len() { 0 } else { window.newest + 1 };
        window.read += 1;
        if self.replay.is_some() { self.replay() } else { self.fetch() }
    }

    #[inline]
    fn fetch(&mut self) -> Result<()> {
        let record = &mut self.window.records[self.window.newest];
        while self.source.read(record)? {
            if self.kinds & record.kind().bit() != 0 && self.cpu.is_none_or(|cpu| cpu == record.cpu) {
                return Ok(());
            }
        }
        self.window.has_ended = true;
        Ok(())
    }

    #[cold]
    fn replay(&mut self) -> Result<()> {
        let Some(mut replay) = self.replay.take() else { return self.fetch() };
        if let Some(record) = replay.records.get(replay.next) {
            self.window.records[self.window.newest].clone_from(record);
        } else {
            self.fetch()?;
            if replay.mark.is_none() || replay.records.len() >= replay.reach {
                return Ok(());
            }
            replay.records.extend(self.record().cloned());
        }
        replay.next = replay.records.len().min(replay.next + 1);
        self.replay = Some(replay);
        Ok(())
    }

    /// Makes this the place that [`rewind`](Self::rewind) goes back to, from up to `reach` records on.
    pub fn mark(&mut self, reach: usize) {
        let replay = self.replay.get_or_insert_default();
        replay.records.drain(..replay.next);
        (replay.next, replay.mark, replay.reach) = (0, Some(self.window.clone()), reach);
    }

    /// Gives by how many records, or nothing if the mark is out of reach.
    pub fn rewind(&mut self) -> Option<u64> {
        let replay = self.replay.as_mut()?;
        self.window = replay.mark.take()?;
        Some(std::mem::take(&mut replay.next) as u64)
    }

    /// Gives how many it passed over.
    pub fn skip_while(&mut self, mut is_skipped: impl FnMut(&Record) -> bool) -> Result<u64> {
        let start = self.window.read;
        while self.record().is_some_and(&mut is_skipped) {
            self.advance()?;
        }
        Ok(self.window.read - start)
    }

    pub fn drain(&mut self) -> Result<()> {
        self.source.drain()
    }
}

impl Window {
    #[inline]
    pub fn record(&self) -> Option<&Record> {
        (!self.has_ended).then(|| &self.records[self.newest])
    }

    pub fn describe(&self, facts: &Facts) -> Side {
        let size = self.records.len();
        let earlier = (1..size.min(self.read as usize)).rev();
        let unit = if facts.format == Format::Undercroft { "record" } else { "line" };
        Side {
            place: self.record().map_or("its end".into(), |record| format!("{unit} {}", record.number)),
            symbol: self.record().and_then(|record| facts.symbol(record)),
            context: earlier.map(|back| view::text(&self.records[(self.newest + size - back) % size], facts)).collect(),
            record: self.record().map(|record| view::text(record, facts)),
        }
    }
}
