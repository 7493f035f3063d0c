//! Where a byte came from: a backward slice through the run.
//!
//! The [sweep] goes back through time with a set of needs: bits of memory and of registers whose sources are wanted. It
//! reads only short [windows](record) of the past. While no register is needed, it skips to the last write of a needed
//! byte, as `who-wrote` finds it.

mod dataflow;
mod record;
mod sweep;

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use undercroft::{FilePlace, Leg, Moment, Result, Session};
use undercroft_symbols::Location;

use super::writer::edited;
use super::{Bound, Past, Study, Subject, Writer};
use record::{Happening, Record};
use sweep::Sweep;

const WINDOW_CYCLES: u64 = 1 << 16;
const MOST_WINDOWS: usize = 512;
/// Of a pixel's source that is longer, such as a drawing command, only the place is given.
const LONGEST_SOURCE: u32 = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    /// The bytes that were asked about. These and each link's inputs are indices into `links`.
    pub roots: Vec<usize>,
    pub links: Vec<Link>,
}

/// A byte at some time, and the write that made it.
#[derive(Clone, Debug, Serialize)]
pub struct Link {
    pub address: u32,
    /// Its part in a pixel, or else `data`, `index` or `port`.
    pub role: String,
    /// If a CPU read or wrote it.
    pub value: Option<u8>,
    pub how: How,
    pub writer: Option<Writer>,
    /// Of a CPU's instruction.
    pub location: Option<Location>,
    pub frame: Option<u64>,
    pub moment: Option<Moment>,
    /// How many more copies by the same instructions have been left out between it and its input.
    pub repeats: usize,
    pub inputs: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Copied,
    /// From one byte.
    Computed,
    Combined,
    /// From a table, with another byte for its index.
    LookedUp,
    Constant,
    Read(FilePlace),
    /// Nothing in the history wrote it.
    Initial,
    /// By built-in firmware, or by a CPU as it took an exception.
    Firmware,
    Device,
    Edited,
    /// The search met one of its limits, so there may be more inputs.
    NotFollowed,
}

impl fmt::Display for How {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Read(place) => return write!(formatter, "read from {place}"),
            Self::Copied => "copied",
            Self::Computed => "computed",
            Self::Combined => "combined",
            Self::LookedUp => "looked up",
            Self::Constant => "made from constants",
            Self::Initial => "not written in the history",
            Self::Firmware => "made by firmware or an exception",
            Self::Device => "read from a device",
            Self::Edited => "edited in the debugger",
            Self::NotFollowed => "not followed further",
        })
    }
}

impl Origin {
    /// Each link once, before its inputs, with its depth.
    pub fn walk(&self) -> Vec<(usize, &Link)> {
        self.order().into_iter().map(|(depth, index)| (depth, &self.links[index])).collect()
    }

    /// The places on the media that the chains end at, in that order.
    pub fn files(&self) -> Vec<&FilePlace> {
        let mut places = Vec::new();
        for (_, link) in self.walk() {
            match &link.how {
                How::Read(place) if !places.contains(&place) => places.push(place),
                _ => {}
            }
        }
        places
    }

    fn order(&self) -> Vec<(usize, usize)> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.links.len()]);
        let mut waiting: Vec<_> = self.roots.iter().rev().map(|&root| (0, root)).collect();
        while let Some((depth, index)) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[index], true) {
                order.push((depth, index));
                waiting.extend(self.links[index].inputs.iter().rev().map(|&input| (depth + 1, input)));
            }
        }
        order
    }

    /// A decoder copies its own output over and over. Of each run of copies, this keeps each instruction's latest.
    fn shorten(&mut self) {
        let copied_from = |link: &Link| link.inputs.first().copied().filter(|_| link.how == How::Copied);
        let mut is_done = vec![false; self.links.len()];
        for start in 0..self.links.len() {
            let (mut writers, mut at) = (Vec::new(), start);
            while let Some(mut next) =
                copied_from(&self.links[at]).filter(|_| !std::mem::replace(&mut is_done[at], true))
            {
                writers.push(self.links[at].writer.clone());
                while let Some(after) =
                    copied_from(&self.links[next]).filter(|_| writers.contains(&self.links[next].writer))
                {
                    self.links[at].repeats += 1 + self.links[next].repeats;
                    (is_done[next], next) = (true, after);
                }
                self.links[at].inputs = vec![next];
                at = next;
            }
        }
        let kept: Vec<_> = self.order().into_iter().map(|(_, index)| index).collect();
        let places: HashMap<_, _> = kept.iter().zip(0..).collect();
        self.links = kept.iter().map(|&index| self.links[index].clone()).collect();
        let indices = self.links.iter_mut().flat_map(|link| &mut link.inputs).chain(&mut self.roots);
        indices.for_each(|index| *index = places[index]);
    }
}

impl Past {
    pub fn origin(&mut self, session: &Session, subject: Subject) -> Result<Origin> {
        let (sources, mut end) = self.bytes_of(session, subject)?;
        let mut study = self.study(session)?;
        let mut sweep = Sweep::new(study.spare.regions());
        let mut roots = Vec::new();
        for source in sources {
            let is_followed = source.length <= LONGEST_SOURCE;
            for offset in 0..if is_followed { source.length } else { 1 } {
                roots.push(sweep.begin(source.address.wrapping_add(offset), &source.role, is_followed));
            }
        }
        let mut rest = How::NotFollowed;
        for _ in 0..MOST_WINDOWS {
            let skips = !sweep.needs_registers();
            if skips && sweep.needed_bytes().ranges().is_empty() {
                break;
            } else if skips {
                let Some(hit) = study.last_write(sweep.needed_bytes(), end)? else {
                    rest = How::Initial;
                    break;
                };
                end = if hit.cycles + 1 < end.cycles { Bound::cycle(hit.cycles + 1) } else { end };
            }
            let (happenings, start) = study.record(end)?;
            // A write that was found and then not seen would otherwise pass for no write at all.
            if !sweep.go_back_through(&happenings, &study) && skips {
                break;
            }
            if start.cycles <= study.timeline.start().cycles {
                rest = How::Initial;
                break;
            }
            end = start;
        }
        let mut origin = Origin { roots, links: sweep.finish(&rest) };
        origin.shorten();
        Ok(origin)
    }
}

impl Study<'_> {
    /// Gives a window and its start, and leaves the spare machine at its end.
    fn record(&mut self, end: Bound) -> Result<(Vec<(u64, Happening)>, Bound)> {
        let (mut rerun, start) = self.replay_before(end, WINDOW_CYCLES)?;
        let mut record = Record::new(rerun.replay.machine().cpus().len());
        let mut leg = Leg::Partway;
        loop {
            let machine = rerun.replay.machine();
            record.frame = machine.counters().frames;
            for (moment, input) in rerun.replay.take_inputs() {
                let edits = edited(rerun.replay.machine(), input);
                edits.for_each(|(address, _)| record.push(Happening::Edited { address, moment: *moment }));
            }
            if leg == Leg::Arrived {
                break;
            }
            leg = rerun.advance(end.moment, Some(&mut record))?;
        }
        let cpus = rerun.replay.machine().cpus();
        record.finish(|cpu| cpus[cpu].instructions);
        Ok((record.happenings, start))
    }
}
