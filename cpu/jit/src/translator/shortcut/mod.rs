//! The exact hooks that any program can have: loops that only wait, copy or fill are not run round by round.
//!
//! One round of such a loop is interpreted, which shows how long it takes and how its registers move. Its IR then says,
//! through [`lines`], for how many more rounds every branch will go the same way. Those are done at once, but for the
//! last: interpreting that one sets the flags, and whatever else each round overwrites. So registers, memory, cycles
//! and instruction counts are just as if every round had run. No CPU's instructions are known here.

mod demand;
mod lines;
mod moves;

use undercroft_cpu::{Access, Bus, Direction, Guest, Marks, Slot, Space, WINDOW_SIZE, Width, locate};

use self::demand::{demanded_bits, passes_on};
use self::lines::{Line, Lines, Term};
use self::moves::{Effect, Moves};
use super::block::{Block, BusAccess, Check, Step};
use super::graph::{Id, Node};
use crate::{Skipped, has_time, interpret, needs_observer, pc_of};

/// Costs and gains are in the time of one translated instruction. A loop that runs out of credit is translated instead.
const FIRST_CREDIT: i64 = 8_000;
const MOST_CREDIT: i64 = 200_000;
const INTERPRETED_COST: i64 = 40;
const NODE_COST: i64 = 12;
/// What a skipped call to a device saves.
const DEVICE_GAIN: i64 = 25;
/// One move is at most this many rounds, which bounds what is looked at in vain.
const MOST_ROUNDS: u64 = 1 << 24;

pub struct Shortcut {
    /// The instructions of one round.
    path: Vec<u32>,
    round: Block,
    /// The node of each slot as a round begins.
    inputs: Vec<(Slot, Id)>,
    /// The slots that one round changes and the next uses, with their new values.
    carried: Vec<(Slot, Id)>,
    /// For each node, the bits that decide what later rounds do.
    significant: Vec<u32>,
    credit: i64,
    /// Whether it has ever had all the credit that it can.
    pub has_paid: bool,
}

/// Kept between attempts to save allocating.
#[derive(Default)]
pub struct Scratch {
    before: Vec<u32>,
    terms: Vec<Option<Term>>,
    moves: Moves,
    bytes: Vec<u8>,
}

/// What a step needs to know exactly.
fn operands(step: &Step) -> impl Iterator<Item = (Id, u32)> + use<> {
    let whole = |id| Some((id, u32::MAX));
    let operands = match *step {
        Step::ExitIf(Check::NonZero(id), _) | Step::Spend(id) => [whole(id), None],
        Step::Load { address, .. } | Step::Marks { address, .. } => [whole(address), None],
        Step::Store { address, value, width } => [whole(address), Some((value, width.mask()))],
        Step::Bus { access, address, value } => {
            [whole(address), (access.direction == Direction::Write).then_some((value, access.width.mask()))]
        }
        Step::ExitIf(..) | Step::Now(_) => [None, None],
    };
    operands.into_iter().flatten()
}

impl Shortcut {
    /// `round` is the block for `path`, which leads back to its start. None if it cannot be such a loop.
    pub fn new(path: Vec<u32>, round: Block) -> Option<Self> {
        let (graph, end) = (&round.graph, &round.end);
        let is_whole =
            end.reason.is_none() && end.instructions as usize == path.len() && graph.known(end.pc) == Some(path[0]);
        let writes_port = |step: &Step| {
            matches!(step, Step::Bus { access: BusAccess { direction: Direction::Write, space: Space::Port, .. }, .. })
        };
        if !is_whole || round.steps.iter().any(writes_port) {
            return None;
        }
        let inputs: Vec<_> = graph
            .ids()
            .filter_map(|id| if let Node::Slot(slot) = graph.node(id) { Some((slot, id)) } else { None })
            .collect();
        let whole = |&(_, value): &(Slot, Id)| (value, u32::MAX);
        let deciding = || round.steps.iter().flat_map(operands).chain([(end.cycles, u32::MAX)]);
        let used = demanded_bits(graph, deciding().chain(end.slots.iter().map(whole)));
        let is_carried = |&(slot, value): &(Slot, Id)| {
            let input = inputs.iter().find(|input| input.0 == slot);
            let bits = input.map_or(0, |&(_, id)| used[id.index()] & graph.possible(id));
            bits != 0 && !passes_on(graph, value, slot, bits)
        };
        let carried: Vec<_> = end.slots.iter().copied().filter(is_carried).collect();
        let significant = demanded_bits(graph, deciding().chain(carried.iter().map(whole)));
        let inputs = inputs.into_iter().filter(|&(_, id)| significant[id.index()] != 0).collect();
        Some(Self { path, round, inputs, carried, significant, credit: FIRST_CREDIT, has_paid: false })
    }

    pub fn block(&self) -> &Block {
        &self.round
    }

    pub fn pays(&self) -> bool {
        self.credit > 0
    }

    /// Runs the loop from its start for a round at most, and then for as many more as can be skipped.
    pub fn take<G: Guest, B: Bus>(&mut self, cpu: &mut G, bus: &mut B, scratch: &mut Scratch, skipped: &mut Skipped) {
        let (start, length) = (bus.clock().now, self.path.len() as u64);
        scratch.before.clear();
        scratch.before.extend_from_slice(cpu.slots());
        if !self.run_round(cpu, bus) || !may_go_on(cpu, bus) {
            return;
        }
        let period = bus.clock().now - start;
        let Some((effect, rounds, reads_device)) = self.foresee(cpu, bus, scratch, start, period) else {
            return;
        };
        // Round 0 has been run, and the last is run below.
        let Some(rounds) = rounds.checked_sub(2).filter(|&rounds| rounds > 0) else { return };
        effect.apply(bus.memory(), rounds, &mut scratch.bytes);
        for &(Slot(slot), _) in &self.carried {
            let value = &mut cpu.slots_mut()[usize::from(slot)];
            *value = Line::through(scratch.before[usize::from(slot)], *value).at(rounds + 1);
        }
        let clock = bus.clock();
        (clock.now, clock.instructions) = (clock.now + rounds * period, clock.instructions + rounds * length);
        *match effect {
            Effect::Nothing => &mut skipped.waiting,
            Effect::Fill { .. } => &mut skipped.filling,
            Effect::Copy { .. } => &mut skipped.copying,
        } += rounds * length;
        let gain = rounds as i64 * (length as i64 + i64::from(reads_device) * DEVICE_GAIN);
        self.credit = (self.credit + gain).min(MOST_CREDIT);
        self.has_paid |= self.credit == MOST_CREDIT;
        let is_whole = self.run_round(cpu, bus);
        debug_assert!(is_whole, "the last round was foreseen");
    }

    /// Returns whether it went all the way round.
    fn run_round<G: Guest, B: Bus>(&mut self, cpu: &mut G, bus: &mut B) -> bool {
        for &pc in &self.path {
            if pc_of(cpu) != pc || !may_go_on(cpu, bus) {
                return false;
            }
            self.credit -= INTERPRETED_COST;
            interpret(cpu, bus);
        }
        pc_of(cpu) == self.path[0]
    }

    /// What the rounds from round 0, which began at cycle `start`, do to memory; how many do just as it did; and whether
    /// they read a device.
    fn foresee<G: Guest, B: Bus>(
        &mut self,
        cpu: &G,
        bus: &mut B,
        Scratch { before, terms, moves, .. }: &mut Scratch,
        start: u64,
        period: u64,
    ) -> Option<(Effect, u64, bool)> {
        let fitting = |end: u64| (end.saturating_sub(start) / period).min(MOST_ROUNDS);
        let rounds = Some(fitting(bus.clock().deadline)).filter(|&rounds| rounds > 2)?;
        self.credit -= self.round.graph.len() as i64 * NODE_COST;
        if !period.is_multiple_of(B::ALIGNMENT.into()) {
            return None;
        }
        let slot_line = |Slot(slot)| Line::through(before[usize::from(slot)], cpu.slots()[usize::from(slot)]);
        let mut lines = Lines::new(&self.round.graph, terms, rounds);
        for &(slot, id) in &self.inputs {
            let moves = self.carried.iter().any(|carried| carried.0 == slot);
            lines
                .define(id, Term::Line(Line { step: if moves { slot_line(slot).step } else { 0 }, ..slot_line(slot) }));
        }
        moves.loads.clear();
        moves.stores.clear();
        let (mut now, mut reads_device) = (Some(start as u32), false);
        for &step in &self.round.steps {
            match step {
                Step::ExitIf(Check::NonZero(condition), _) => (lines.constant(condition)? == 0).then_some(())?,
                Step::ExitIf(..) => {}
                Step::Spend(cycles) => {
                    now = Some(lines.constant(cycles)?).zip(now).map(|(cycles, now)| now.wrapping_add(cycles))
                }
                // Once the bus has been called the time is not known. But a wait for alignment is the same in every round.
                Step::Now(result) if self.significant[result.index()] < B::ALIGNMENT => {
                    lines.define(result, Term::Line(Line::level(now.unwrap_or(0))));
                }
                Step::Now(result) => lines
                    .define(result, now.map_or(Term::Unknown, |start| Term::Line(Line { start, step: period as i32 }))),
                Step::Marks { result, address } => {
                    let place = lines.line(address)?;
                    let marks = place.constant().map(|place| bus.memory().marks(Width::Byte, place));
                    lines.define(result, Term::Line(Line::level(marks.unwrap_or(Marks::empty()).bits().into())));
                }
                Step::Load { result, width, address } => {
                    let place = lines.line(address)?;
                    load::<G, B>(bus, &mut lines, moves, result, width, place)?;
                }
                Step::Store { width, address, value } => {
                    let place = lines.line(address)?;
                    moves.stores.push((in_array(bus, &mut lines, place, width)?, width, lines.term(value)));
                }
                Step::Bus { access: BusAccess { direction, space, width, pc, .. }, address, value } => {
                    let address = lines.line(address)?;
                    let place = locate::<B>(bus.memory(), address.start).filter(|_| space == Space::Memory);
                    let is_device =
                        place.is_none_or(|place| bus.memory().marks(width, place).contains(Marks::READ_DEVICE));
                    now = None;
                    if is_device && direction == Direction::Read && !std::mem::replace(&mut reads_device, true) {
                        let (access, read) =
                            (Access { space, address: address.constant()?, width, pc }, bus.memory().last_read());
                        let end = bus.steady_until(access, read, self.significant[value.index()] & width.mask());
                        lines.rounds = lines.rounds.min(fitting(end));
                        lines.define(value, Term::Line(Line::level(read)));
                        continue;
                    }
                    if B::WINDOWED {
                        let room = WINDOW_SIZE.checked_sub(address.start % WINDOW_SIZE + width.bytes())?;
                        lines.confine(address, address.start - address.start % WINDOW_SIZE, address.start + room);
                    }
                    let place = Line { start: place?, ..address };
                    if direction == Direction::Read {
                        load::<G, B>(bus, &mut lines, moves, value, width, place)?;
                    } else {
                        moves.stores.push((in_array(bus, &mut lines, place, width)?, width, lines.term(value)));
                    }
                }
            }
        }
        lines.constant(self.round.end.cycles)?;
        for &(slot, value) in &self.carried {
            let line = slot_line(slot);
            (lines.line(value)? == Line { start: line.at(1), ..line }).then_some(())?;
        }
        let rounds = Some(lines.rounds).filter(|&rounds| rounds > 2)?;
        let (effect, rounds) = moves.effect(bus.memory(), rounds)?;
        Some((effect, rounds, reads_device))
    }
}

#[inline]
fn may_go_on<G: Guest, B: Bus>(cpu: &G, bus: &mut B) -> bool {
    has_time(bus) && !bus.memory().has_overwritten_code() && !needs_observer(cpu, bus) && cpu.may_translate(bus)
}

/// Stops before an access leaves the array.
fn in_array<B: Bus>(bus: &mut B, lines: &mut Lines, place: Line, width: Width) -> Option<Line> {
    let highest = bus.memory().address_mask() - (width.bytes() - 1);
    (place.start <= highest).then(|| lines.confine(place, 0, highest))?;
    Some(place)
}

fn load<G: Guest, B: Bus>(
    bus: &mut B,
    lines: &mut Lines,
    moves: &mut Moves,
    result: Id,
    width: Width,
    place: Line,
) -> Option<()> {
    moves.loads.push((in_array(bus, lines, place, width)?, width));
    let value = place.constant().map(|place| Line::level(bus.memory().peek(G::ENDIAN, width, place)));
    lines.define(result, value.map_or(Term::Loaded(place, width), Term::Line));
    Some(())
}
