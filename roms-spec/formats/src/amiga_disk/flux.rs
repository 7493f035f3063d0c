//! From flux times to cells, as a drive's data separator does it, and from several revolutions to weak cells.
//!
//! A cell is weak if revolutions disagree about it. A misread in the dump must not make an ordinary sector unreliable, so
//! the revolution with the most good sectors is kept, and its good sectors stay stable. Only an IBM sector that is good
//! in no more than half of the revolutions is taken to be weak by design.

use std::ops::Range;

use super::cells::Cells;
use super::track::{MOST_CELLS, TIMED_CELLS, USUAL_WIDTH};
use super::{AmigaSector, TRACK_CELLS, Track};

/// Times are kept in fractions of a tick.
const FRACTION: i64 = 256;
/// How far the clock may stray from the usual cell, in hundredths.
const CLOCK_RANGE: i64 = 12;
/// The clock takes up this part of each reversal's error in its rate, and that part in its phase. It must be slow:
/// Chaos Strikes Back moves single reversals across the edge of their cell.
const RATE_DIVISOR: i64 = 20;
const PHASE_DIVISOR: i64 = 3;
/// A reversal this many hundredths of a cell from the middle of one could fall either way.
const EDGE: i64 = 38;
/// Timing is kept if so many groups of cells are so many thousandths from the track's mean.
const UNEVEN_GROUPS: usize = 16;
const UNEVEN_WIDTH: u16 = 30;
/// How far two revolutions may slip against each other at one place, and how many words show that they have.
const MOST_SLIP: isize = 160;
const SLIP_WORDS: usize = 12;
/// Unformatted tracks never line up, so the search for slips has a limit.
const MOST_SEARCHES: usize = 400;

pub(super) struct Revolution {
    pub duration: u32,
    /// Between reversals.
    pub times: Vec<u32>,
}

struct Reading {
    track: Track,
    /// The cells on both sides of each reversal that was near an edge.
    doubtful: Vec<usize>,
    good_amigados: Vec<Range<usize>>,
    /// Cells, number, and whether the CRC is right.
    ibm: Vec<(Range<usize>, u8, bool)>,
}

/// `None` if there is no flux.
pub(super) fn track(revolutions: &[Revolution]) -> Option<Track> {
    let readings: Vec<_> = revolutions.iter().filter(|revolution| !revolution.times.is_empty()).map(read).collect();
    let good_sectors = |reading: &Reading| reading.good_amigados.len() + reading.ibm.iter().filter(|s| s.2).count();
    let best = readings.iter().rev().max_by_key(|reading| good_sectors(reading))?;
    let count = best.track.cell_count();
    let mut weak = vec![false; count];
    for other in readings.iter().filter(|other| !std::ptr::eq(*other, best)) {
        differences(&best.track, &other.track, |cell| weak[cell % count] = true);
    }
    let mut stable = best.good_amigados.clone();
    for (cells, number, is_good) in &best.ibm {
        let is_good_in = |reading: &&Reading| reading.ibm.iter().any(|sector| sector.1 == *number && sector.2);
        if *is_good && 2 * readings.iter().filter(is_good_in).count() > readings.len() {
            stable.push(cells.clone());
        } else if !cells.clone().any(|cell| weak[cell % count]) {
            // One revolution cannot disagree with itself, but its timing shows what another would.
            best.doubtful.iter().filter(|cell| cells.contains(cell)).for_each(|cell| weak[cell % count] = true);
        }
    }
    stable.into_iter().flatten().for_each(|cell| weak[cell % count] = false);
    let mut track = best.track.clone();
    (0..count).filter(|&cell| weak[cell]).for_each(|cell| track.make_weak(cell));
    Some(track)
}

fn read(revolution: &Revolution) -> Reading {
    let duration = i64::from(revolution.duration) * FRACTION;
    let usual = (duration / TRACK_CELLS as i64).max(FRACTION);
    let (shortest, longest) = (usual * (100 - CLOCK_RANGE) / 100, usual * (100 + CLOCK_RANGE) / 100);
    let (mut cells, mut doubtful, mut group_starts) = (Cells::default(), Vec::new(), vec![0]);
    let (mut width, mut reversal, mut clock) = (usual, 0, 0);
    let mut add = |cells: &mut Cells, clock: &mut i64, width: i64, has_flux: bool| {
        *clock += width;
        cells.cell(has_flux);
        if cells.count().is_multiple_of(TIMED_CELLS) {
            group_starts.push(*clock);
        }
    };
    for &time in &revolution.times {
        reversal += i64::from(time) * FRACTION;
        let steps = (reversal - clock + width / 2) / width;
        if cells.count() as i64 + steps > MOST_CELLS as i64 {
            break;
        }
        if steps > 0 {
            (1..=steps).for_each(|step| add(&mut cells, &mut clock, width, step == steps));
            let (error, cell) = (reversal - clock, cells.count() - 1);
            if error.abs() * 100 >= width * EDGE {
                doubtful.extend([cell, cell.saturating_add_signed(error.signum() as isize)]);
            }
            clock += error / PHASE_DIVISOR;
            width = (width + error / steps / RATE_DIVISOR).clamp(shortest, longest);
        }
    }
    while clock + width / 2 <= duration && cells.count() < MOST_CELLS {
        add(&mut cells, &mut clock, width, false);
    }
    let mut track = cells.into_track(0);
    let mean = (clock * TIMED_CELLS as i64 / track.cell_count() as i64).max(1);
    let widths: Vec<_> =
        group_starts.windows(2).map(|pair| ((pair[1] - pair[0]) * i64::from(USUAL_WIDTH) / mean) as u16).collect();
    if widths.iter().filter(|width| width.abs_diff(USUAL_WIDTH) > UNEVEN_WIDTH).count() >= UNEVEN_GROUPS {
        track.set_widths(|group| widths.get(group).copied().unwrap_or(USUAL_WIDTH));
    }
    let amigados = track.amigados_sectors().into_iter().filter(|sector| sector.is_good);
    let good_amigados: Vec<_> = amigados.map(|sector| sector.cell..sector.cell + AmigaSector::CELLS).collect();
    let ibm = if good_amigados.is_empty() { track.placed_ibm_sectors() } else { Vec::new() };
    let ibm = ibm.into_iter().map(|(cells, sector)| (cells, sector.number, sector.is_good)).collect();
    Reading { track, doubtful, good_amigados, ibm }
}

/// Tells of each cell of `track` that `other` has otherwise. The two start a little apart, and slip at write splices.
fn differences(track: &Track, other: &Track, mut differs: impl FnMut(usize)) {
    let (mut slip, mut searches) = (0, 0);
    let unlike = |cell: usize, slip: isize| {
        let there = (cell as isize + slip).rem_euclid(other.cell_count() as isize);
        track.word(cell) ^ other.word(there as usize)
    };
    let cost = |cell: usize, slip| (0..SLIP_WORDS).map(|word| unlike(cell + 16 * word, slip).count_ones()).sum::<u32>();
    let mut next_search = 0;
    for cell in (0..track.cell_count().saturating_sub(15)).step_by(16) {
        let mut mask = unlike(cell, slip);
        // One reversal that falls the other way changes two cells; a slip changes more.
        let may_have_slipped = || (0..SLIP_WORDS).any(|word| unlike(cell + 16 * word, slip).count_ones() > 2);
        if mask != 0 && cell >= next_search && searches < MOST_SEARCHES && may_have_slipped() {
            searches += 1;
            // The slip may lie within this word, so the words after it decide.
            let slips = (slip - MOST_SLIP..=slip + MOST_SLIP).map(|to| (cost(cell + 16, to), to.abs_diff(slip), to));
            match slips.min() {
                Some((least, _, to)) if least <= 2 && 4 * least < cost(cell + 16, slip) => {
                    slip = to;
                    mask &= unlike(cell, slip);
                }
                _ => next_search = cell + 16 * SLIP_WORDS / 2,
            }
        }
        (0..16).filter(|place| mask << place & 0x8000 != 0).for_each(|place| differs(cell + place));
    }
}
