//! How far a running machine is from a capture, cheaply enough to ask at every frame.

use std::cmp::Reverse;
use std::ops::Range;

use undercroft::{Frame, Machine, Moment, Progress, Result, Session};
use undercroft_machine::{Core, Direction, Interest, Observer, RegionKind, Space, Transfer};

use super::CompareOptions;
use super::entries::list_distance;
use super::memory::distance;
use super::pictures::Aligned;
use crate::capture::{peek, vdp1_list};
use crate::read::memory::Block;
use crate::receipt::Stamp;
use crate::vdp1::Command;

const PAGE: usize = 4096;

/// Less is nearer, and an earlier field outweighs all later ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    pixels: usize,
    commands: usize,
    pub bytes: usize,
    /// From when our own capture was taken.
    cycles: u64,
}

impl Score {
    pub const WORST: Self = Self { pixels: usize::MAX, commands: usize::MAX, bytes: usize::MAX, cycles: u64::MAX };
}

struct Page {
    address: u32,
    bytes: Vec<u8>,
    /// When it was last looked at.
    differing: usize,
}

impl Page {
    fn span(&self) -> Range<u32> {
        self.address..self.address.saturating_add(self.bytes.len() as u32)
    }

    fn look(&mut self, machine: &dyn Machine) -> usize {
        self.differing = distance(&self.bytes, &peek(machine, 0, self.address, self.bytes.len()));
        self.differing
    }
}

/// What is looked for.
#[derive(Default)]
pub struct Target {
    pub picture: Option<Frame>,
    pub commands: Option<Vec<Command>>,
    pub stamp: Option<Stamp>,
    pages: Vec<Page>,
    /// How many pages at the end were equal when all were last scored.
    equal_pages: usize,
    /// The last picture that was scored, and how.
    seen: (Frame, usize),
}

impl Target {
    pub fn add_memory(&mut self, block: &Block) {
        let Some(base) = block.base else { return };
        let pages = block.bytes.chunks(PAGE).zip((base..=u32::MAX).step_by(PAGE));
        self.pages.extend(pages.map(|(bytes, address)| Page { address, bytes: bytes.to_vec(), differing: 0 }));
    }

    pub fn has_memory(&self) -> bool {
        !self.pages.is_empty()
    }

    /// The score, if it is better than `best`, which never gets worse. Each part gives up as soon as it cannot be.
    pub fn improves(&mut self, session: &mut Session, options: &CompareOptions, best: Score) -> Option<Score> {
        let machine = session.machine();
        let pixels = self.pixels(machine.frame(), options, best.pixels);
        if pixels == usize::MAX || pixels > best.pixels {
            return None;
        }
        let commands =
            self.commands.as_ref().map_or(0, |list| list_distance(list, &vdp1_list(&machine.display_list())));
        let cycles = self.stamp.as_ref().map_or(0, |stamp| stamp.cycles.abs_diff(machine.counters().cycles));
        let mut score = Score { pixels, commands, bytes: 0, cycles };
        // Pages that differed most are likely to again, so they come first.
        let suspects = self.pages.len() - self.equal_pages;
        let (suspects, others) = self.pages.split_at_mut(suspects);
        for page in suspects {
            score.bytes += page.look(machine);
            if score >= best {
                return None;
            }
        }
        if score >= best {
            return None;
        }
        // RAM that was equal still is, unless it has been written.
        let (written, machine) = (session.take_written(), session.machine());
        let rams: Vec<_> = machine.regions().into_iter().filter(|region| region.kind == RegionKind::Ram).collect();
        let is_unwritten = |page: &Page| {
            rams.iter().any(|ram| ram.range.start <= page.address && page.span().end <= ram.range.end)
                && written.as_ref().is_some_and(|written| !written.touches(page.address, page.bytes.len() as u32))
        };
        for page in others.iter_mut().filter(|page| !is_unwritten(page)) {
            score.bytes += page.look(machine);
        }
        self.pages.sort_by_key(|page| Reverse(page.differing));
        self.equal_pages = self.pages.len() - self.pages.partition_point(|page| page.differing > 0);
        (score < best).then_some(score)
    }

    fn pixels(&mut self, frame: &Frame, options: &CompareOptions, limit: usize) -> usize {
        let Some(picture) = &self.picture else { return 0 };
        if self.seen.0 != *frame || frame.pixels.is_empty() {
            // A region may lie outside the picture of one video mode and inside that of the next.
            let aligned = Aligned::new([picture, frame], &options.regions).ok().flatten();
            self.seen = (frame.clone(), aligned.map_or(usize::MAX, |aligned| aligned.distance(options, limit)));
        }
        self.seen.1
    }

    /// Follows every write up to the end of that frame. Gives the first place with the fewest differing bytes, if
    /// that is fewer than `least`.
    pub fn nearest_write(
        &mut self,
        session: &mut Session,
        last_frame: u64,
        mut least: usize,
    ) -> Result<Option<Moment>> {
        self.pages.sort_by_key(|page| page.address);
        let mut writes = Writes { interest: Interest::watching(self.pages.iter().map(Page::span)), ranges: Vec::new() };
        let now = |page: &Page| peek(session.machine(), 0, page.address, page.bytes.len());
        let mut copies: Vec<_> = self.pages.iter().map(now).collect();
        let mut differing: usize = self.pages.iter().zip(&copies).map(|(page, copy)| distance(&page.bytes, copy)).sum();
        let mut nearest = None;
        while least > 0 && session.machine().counters().frames < last_frame {
            let progress = session.step_with(Some(&mut writes), None)?;
            for written in writes.ranges.drain(..) {
                let first = self.pages.partition_point(|page| page.span().end <= written.start);
                let touched = self.pages.iter().zip(&mut copies).skip(first);
                for (page, copy) in touched.take_while(|(page, _)| page.address < written.end) {
                    let start = written.start.max(page.address);
                    let part =
                        (start - page.address) as usize..(written.end.min(page.span().end) - page.address) as usize;
                    differing -= distance(&page.bytes[part.clone()], &copy[part.clone()]);
                    session.machine().peek(0, start, &mut copy[part.clone()]);
                    differing += distance(&page.bytes[part.clone()], &copy[part]);
                }
            }
            if differing < least {
                (least, nearest) = (differing, Some(session.here()));
            }
            if matches!(progress, Progress::Event(undercroft::Event::Ended(_))) {
                break;
            }
        }
        Ok(nearest)
    }
}

/// Pauses after each write.
struct Writes {
    interest: Interest,
    ranges: Vec<Range<u32>>,
}

impl Observer for Writes {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn transfer(&mut self, transfer: &Transfer) {
        if transfer.direction == Direction::Write && transfer.space == Space::Memory {
            self.ranges.push(transfer.canonical..transfer.canonical.saturating_add(transfer.length));
        }
    }

    fn settled(&mut self, _: &mut dyn Core) -> bool {
        self.ranges.is_empty()
    }
}
