//! Who wrote a byte. The timeline knows which stretches may have, and the latest of those is replayed under a watch.

use serde::Serialize;
use undercroft::{Input, Leg, Moment, Result, Session};
use undercroft_machine::{Core, Direction, Event, EventKind, Interest, Maker, Observer, Space, Transfer, Watched};
use undercroft_symbols::Location;

use super::{Bound, Call, Past, Study, Subject, moment_of};

/// The name under which a machine reports an edit. That comes late or never, so edits are taken from the input log.
const EDIT: &str = "debugger";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Writer {
    Cpu { cpu: usize, pc: u32 },
    Dma { channel: &'static str },
    Firmware { service: &'static str },
    Debugger,
}

impl Writer {
    /// `cpu` is the one that was running.
    pub(super) fn of(maker: &Maker, cpu: usize) -> Self {
        match *maker {
            Maker::Cpu { pc } => Self::Cpu { cpu, pc },
            Maker::Dma { channel, .. } => Self::Dma { channel },
            Maker::Firmware { service, .. } => Self::Firmware { service },
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Written {
    pub address: u32,
    /// Its part in a pixel, such as `plane 2` or `texel`.
    pub role: String,
    /// None if nothing in the history wrote it.
    pub write: Option<Write>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Write {
    pub writer: Writer,
    /// Of the writer's instruction; for DMA and firmware, of what the CPU was about to run.
    pub location: Location,
    /// The byte, just after the write.
    pub value: u8,
    /// How many frames had ended.
    pub frame: u64,
    pub cycle: u64,
    /// Just before a CPU's write, and just after any other.
    pub moment: Moment,
    pub stack: Vec<Call>,
}

/// A write, as a search finds it.
#[derive(Clone)]
pub(super) struct Hit {
    writer: Writer,
    cpu: usize,
    moment: Moment,
    value: Option<u8>,
    /// The machine's, by which it was done.
    pub cycles: u64,
}

impl Past {
    /// Finds the last write, whether or not it changed the value. For a pixel, there is an answer for each of its parts.
    pub fn who_wrote(&mut self, session: &Session, subject: Subject) -> Result<Vec<Written>> {
        let (sources, end) = self.bytes_of(session, subject)?;
        let mut study = self.study(session)?;
        let mut answers = Vec::new();
        for source in sources {
            let hit =
                study.last_write(std::iter::once(source.address..source.address.saturating_add(1)).collect(), end)?;
            let write = hit.map(|hit| study.describe(hit, source.address)).transpose()?;
            answers.push(Written { address: source.address, role: source.role, write });
        }
        Ok(answers)
    }
}

impl Study<'_> {
    pub(super) fn last_write(&mut self, watched: Watched, end: Bound) -> Result<Option<Hit>> {
        let (timeline, stretches) = (self.timeline, self.stretches_before(end.moment));
        let is_big_endian = self.spare.spaces()[0].endian == undercroft_machine::Endian::Big;
        for (stretch, end) in stretches.into_iter().filter(|&(stretch, _)| timeline.may_write(stretch, &watched)) {
            let interest = Interest { watched: watched.clone(), events: true, ..Interest::default() };
            let mut lookout = Lookout { interest, is_big_endian, told: None, is_interrupt: false, last: None };
            let mut rerun = self.replay(stretch)?;
            let mut leg = Leg::Partway;
            loop {
                let cycles = rerun.replay.machine().counters().cycles;
                if let Some(hit) = lookout.last.as_mut().filter(|_| leg == Leg::Paused) {
                    hit.cycles = cycles;
                }
                for (moment, input) in rerun.replay.take_inputs() {
                    if edited(rerun.replay.machine(), input).any(|(address, _)| watched.touches(address, 1)) {
                        lookout.last =
                            Some(Hit { writer: Writer::Debugger, cpu: 0, moment: *moment, value: None, cycles });
                    }
                }
                if leg == Leg::Arrived {
                    break;
                }
                leg = rerun.advance(end, Some(&mut lookout))?;
            }
            if lookout.last.is_some() {
                return Ok(lookout.last);
            }
        }
        Ok(None)
    }

    fn describe(&mut self, Hit { writer, cpu, moment, value, cycles }: Hit, address: u32) -> Result<Write> {
        let stack = self.call_stack(cpu, Bound { moment, cycles })?;
        let pc = if let Writer::Cpu { pc, .. } = writer { pc } else { self.spare.cpus()[cpu].pc };
        let (mut after, now) = ([0], self.spare.counters());
        self.spare.peek(0, address, &mut after);
        let (location, value) = (self.locate(cpu, pc), value.unwrap_or(after[0]));
        Ok(Write { writer, location, value, frame: now.frames, cycle: now.cycles, moment, stack })
    }
}

/// Each address that an input writes, with its byte.
pub(super) fn edited<'a>(machine: &'a dyn undercroft::Machine, input: &'a Input) -> impl Iterator<Item = (u32, u8)> {
    let (space, start, bytes) = match input {
        Input::Poke { space, address, bytes } => (*space, *address, &bytes[..]),
        _ => (0, 0, &[][..]),
    };
    (0..).zip(bytes).map(move |(offset, &byte)| (machine.canonical(space, start.wrapping_add(offset)), byte))
}

/// Whether it is a write to memory that the machine itself made.
pub(super) fn is_write(transfer: &Transfer) -> bool {
    (transfer.direction, transfer.space) == (Direction::Write, Space::Memory)
        && !matches!(transfer.maker, Maker::Firmware { service: EDIT, .. })
}

/// The byte that a CPU moved at an offset into its access.
pub(super) fn byte_of(transfer: &Transfer, offset: u32, is_big_endian: bool) -> Option<u8> {
    let from_end = transfer.length.checked_sub(offset.checked_add(1)?)?;
    Some((transfer.value? >> (8 * if is_big_endian { from_end } else { offset })) as u8)
}

struct Lookout {
    interest: Interest,
    is_big_endian: bool,
    told: Option<Transfer>,
    is_interrupt: bool,
    last: Option<Hit>,
}

impl Observer for Lookout {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn transfer(&mut self, transfer: &Transfer) {
        if is_write(transfer) && self.interest.watched.touches(transfer.canonical, transfer.length) {
            self.told = Some(transfer.clone());
        }
    }

    fn event(&mut self, event: &Event) {
        self.is_interrupt |= event.kind == EventKind::Interrupt;
    }

    /// Only the first CPU's clock is the machine's, so for the others it pauses to have that read.
    fn settled(&mut self, core: &mut dyn Core) -> bool {
        let is_interrupt = std::mem::take(&mut self.is_interrupt);
        let Some(transfer) = self.told.take() else { return true };
        let (cpu, cycles) = (core.cpu(), core.clock().now);
        let is_instructions = matches!(transfer.maker, Maker::Cpu { .. }) && !is_interrupt;
        let moment = if is_instructions || cpu != 0 { moment_of(core, is_instructions) } else { Moment::Cycle(cycles) };
        let offset = self.interest.watched.ranges()[0].start.wrapping_sub(transfer.canonical);
        let value = byte_of(&transfer, offset, self.is_big_endian);
        self.last = Some(Hit { writer: Writer::of(&transfer.maker, cpu), cpu, moment, value, cycles });
        cpu == 0
    }
}
