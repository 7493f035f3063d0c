//! What many rounds of a loop do to memory, if that is one copy or one fill.

use std::ops::Range;

use undercroft_cpu::{Direction, Marks, Memory, Width};

use super::lines::{Line, Term};

/// The accesses of one round, by their places in the array.
#[derive(Default)]
pub struct Moves {
    pub loads: Vec<(Line, Width)>,
    pub stores: Vec<(Line, Width, Term)>,
}

pub enum Effect {
    Nothing,
    /// Round 0 wrote `size` bytes from the start of this line.
    Fill {
        to: Line,
        size: u32,
    },
    Copy {
        to: Line,
        size: u32,
        distance: u32,
    },
}

/// All that an access covers in these rounds. It has been confined to the array.
fn span(place: Line, size: u32, rounds: Range<u64>) -> Range<u32> {
    let (first, last) = (place.at(rounds.start), place.at(rounds.end - 1));
    first.min(last)..first.max(last) + size
}

/// How many of the first `rounds` meet no mark.
fn plain_rounds(memory: &Memory, direction: Direction, place: Line, size: u32, rounds: u64) -> u64 {
    let marks = Marks::from_bits_retain(Marks::diverting(direction, Width::Byte) as u8) - Marks::CLEAN;
    // Round 0 has shown that the CPU may use this very place.
    let marks = if place.step == 0 { marks - Marks::PRIVILEGED } else { marks };
    let plain = memory.unmarked_run(span(place, size, 0..rounds), marks, place.step < 0);
    let later = |room: u32| room.checked_div(place.step.unsigned_abs()).map_or(rounds, u64::from);
    plain.checked_sub(size).map_or(0, |room| rounds.min(later(room) + 1))
}

impl Moves {
    /// What the rounds come to, and how many of the first `rounds` it holds for.
    pub fn effect(&mut self, memory: &Memory, mut rounds: u64) -> Option<(Effect, u64)> {
        let effect = self.pattern()?;
        let written = match effect {
            Effect::Nothing => None,
            Effect::Fill { to, size } | Effect::Copy { to, size, .. } => Some((to, size)),
        };
        if let Some((to, size)) = written {
            rounds = plain_rounds(memory, Direction::Write, to, size, rounds);
        }
        // Loads that go side by side are looked at together, since a round may have dozens.
        self.loads.sort_unstable_by_key(|(place, _)| (place.step, place.start));
        let together =
            |a: &(Line, Width), b: &(Line, Width)| a.0.step == b.0.step && b.0.start <= a.0.start + a.1.bytes();
        for group in self.loads.chunk_by(together) {
            let place = group[0].0;
            let size = group.iter().map(|(other, width)| other.start + width.bytes()).max()? - place.start;
            rounds = plain_rounds(memory, Direction::Read, place, size, Some(rounds).filter(|&rounds| rounds > 0)?);
            if let Some((to, written)) = written.filter(|_| rounds > 0) {
                let (read, written) = (span(place, size, 0..rounds), span(to, written, 0..rounds));
                if read.start < written.end && written.start < read.end {
                    return None;
                }
            }
        }
        Some((effect, rounds))
    }

    fn pattern(&mut self) -> Option<Effect> {
        self.stores.sort_unstable_by_key(|(place, ..)| place.start);
        let Some(&(to, ..)) = self.stores.first() else { return Some(Effect::Nothing) };
        let mut size = 0;
        for &(place, width, _) in &self.stores {
            (place == Line { start: to.start + size, ..to }).then(|| size += width.bytes())?;
        }
        let distance = |&(place, width, value): &(Line, Width, Term)| match value {
            Term::Loaded(from, loaded) if (loaded, from.step) == (width, place.step) => {
                Some(from.start.wrapping_sub(place.start))
            }
            _ => None,
        };
        if size != to.step.unsigned_abs() {
            None
        } else if self.stores.iter().all(|store| matches!(store.2, Term::Line(Line { step: 0, .. }))) {
            Some(Effect::Fill { to, size })
        } else {
            let first = distance(&self.stores[0])?;
            self.stores.iter().all(|store| distance(store) == Some(first)).then_some(Effect::Copy {
                to,
                size,
                distance: first,
            })
        }
    }
}

impl Effect {
    /// Does the `rounds` that follow round 0.
    pub fn apply(&self, memory: &mut Memory, rounds: u64, buffer: &mut Vec<u8>) {
        let (Self::Fill { to, size } | Self::Copy { to, size, .. }) = *self else { return };
        let target = span(to, size, 1..rounds + 1);
        buffer.clear();
        if let Self::Copy { distance, .. } = *self {
            buffer.extend_from_slice(&memory.bytes()[target.start.wrapping_add(distance) as usize..][..target.len()]);
        } else {
            buffer.extend_from_slice(&memory.bytes()[to.start as usize..][..size as usize]);
            while buffer.len() < target.len() {
                buffer.extend_from_within(..buffer.len().min(target.len() - buffer.len()));
            }
        }
        memory.poke_bytes(target.start, buffer);
    }
}
