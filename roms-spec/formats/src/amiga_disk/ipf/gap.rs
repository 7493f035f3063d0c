//! The gap after an IPF block. It is filled from both ends, and the two fills meet at the write splice.
//!
//! Each end has a stream of patterns, each repeated for a stated number of bits. The pattern nearest the splice repeats
//! to take up whatever is left. A gap with no streams is one byte, repeated from both ends.

use super::{BACKWARD_GAP, END, FORWARD_GAP, Streams, check};
use crate::Result;
use crate::amiga_disk::cells::Cells;
use crate::amiga_disk::track::bit;

const LENGTH: u8 = 1;
const PATTERN: u8 = 2;

struct Run<'a> {
    /// Without one, it is the stream's stated filling.
    length: Option<usize>,
    pattern: &'a [u8],
    pattern_bits: usize,
}

impl Run<'_> {
    fn length(&self) -> usize {
        if self.pattern_bits == 0 { 0 } else { self.length.unwrap_or(self.pattern_bits) }
    }
}

/// From one end of the gap towards the splice.
struct Fill<'a> {
    runs: Vec<Run<'a>>,
    is_backward: bool,
}

impl<'a> Fill<'a> {
    fn read(streams: &mut Streams<'a>, is_present: bool, is_backward: bool) -> Result<Self> {
        let (mut runs, mut length) = (Vec::new(), None);
        if is_present {
            loop {
                match streams.sample()? {
                    (END, _) => break,
                    (LENGTH, bits) => length = Some(bits),
                    (kind, pattern_bits) => {
                        check(kind == PATTERN, "a gap has a sample of unknown type")?;
                        let pattern = streams.reader.take(pattern_bits.div_ceil(8))?;
                        runs.push(Run { length: length.take(), pattern, pattern_bits });
                    }
                }
            }
        }
        if is_backward {
            runs.reverse();
        }
        Ok(Self { runs, is_backward })
    }

    fn length(&self) -> usize {
        self.runs.iter().map(Run::length).fold(0, usize::saturating_add)
    }

    /// A stated filling has first claim on what is left; one of no bits has none.
    fn claim(&self) -> u8 {
        self.runs.last().filter(|run| run.pattern_bits > 0).map_or(0, |run| if run.length.is_none() { 2 } else { 1 })
    }

    /// In the order in which they pass the head.
    fn bits(&self, count: usize) -> Vec<bool> {
        let mut bits = Vec::new();
        for (index, run) in self.runs.iter().enumerate().filter(|(_, run)| run.pattern_bits > 0) {
            let left = count - bits.len();
            let length = if index + 1 == self.runs.len() { left } else { run.length().min(left) };
            let places = (0..length).map(|place| place % run.pattern_bits);
            bits.extend(
                places.map(|at| bit(run.pattern, if self.is_backward { run.pattern_bits - 1 - at } else { at })),
            );
        }
        bits.resize(count, false);
        if self.is_backward {
            bits.reverse();
        }
        bits
    }
}

pub(super) fn add(cells: &mut Cells, count: usize, streams: &mut Streams, flags: u32, value: u8) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    let value = [value];
    let mut forward = Fill::read(streams, flags & FORWARD_GAP != 0, false)?;
    let mut backward = Fill::read(streams, flags & BACKWARD_GAP != 0, true)?;
    if flags & (FORWARD_GAP | BACKWARD_GAP) == 0 {
        for fill in [&mut forward, &mut backward] {
            fill.runs.push(Run { length: None, pattern: &value, pattern_bits: 8 });
        }
    }
    let bits = count / 2;
    let (ahead, behind) = (forward.length(), backward.length());
    let before_splice = match bits.checked_sub(ahead.saturating_add(behind)) {
        Some(left) if forward.claim() > backward.claim() => ahead + left,
        Some(_) if forward.claim() < backward.claim() => ahead,
        // Both grow, or both are cut, by the same number of bits.
        _ => (bits.saturating_add(ahead).saturating_sub(behind) / 2).min(bits),
    };
    forward.bits(before_splice).into_iter().for_each(|value| cells.bit(value));
    if count % 2 == 1 {
        cells.cell(false);
    }
    backward.bits(bits - before_splice).into_iter().for_each(|value| cells.bit(value));
    Ok(())
}
