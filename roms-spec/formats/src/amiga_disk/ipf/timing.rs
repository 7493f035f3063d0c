//! Cell timing in an IPF. The file only names a protection scheme; which blocks have longer or shorter cells, and by how
//! much, is as in MAME's `ipf_dsk.cpp`.

use std::ops::Range;

use crate::amiga_disk::Track;
use crate::amiga_disk::track::{TIMED_CELLS, USUAL_WIDTH};
use crate::{FormatError, Result};

/// An unformatted track.
pub(super) const NOISE: u32 = 1;
pub(super) const EVEN: u32 = 2;
const COPYLOCK: u32 = 3;
const NEW_COPYLOCK: u32 = 4;
const ST_COPYLOCK: u32 = 5;
const SPEEDLOCK: u32 = 6;
const OLD_SPEEDLOCK: u32 = 7;
const BRIERLEY: u32 = 8;
const BRIERLEY_KEY: u32 = 9;

pub(super) struct Block {
    /// Its cells before its gap, counted from the first block.
    pub data: Range<usize>,
    pub gap_value: u32,
}

pub(super) fn apply(track: &mut Track, density: u32, blocks: &[Block], start: usize) -> Result<()> {
    let widths: Vec<(usize, u16)> = match density {
        EVEN => return Ok(()),
        COPYLOCK => vec![(4, 945), (5, 995), (6, 1045)],
        NEW_COPYLOCK => vec![(0, 945), (1, 995), (2, 1045)],
        ST_COPYLOCK => vec![(5, 1050)],
        SPEEDLOCK => vec![(1, 1100), (2, 900)],
        OLD_SPEEDLOCK => vec![(1, 1050)],
        BRIERLEY => vec![(1, 1100), (2, 1050), (4, 950), (5, 900), (6, 850)],
        BRIERLEY_KEY => {
            let key = blocks.first().map_or(0, |block| block.gap_value);
            (0..32).map(|bit| (bit + 1, if key >> bit & 1 != 0 { 950 } else { 1050 })).collect()
        }
        _ => return Err(FormatError(format!("IPF cell timing of unknown type {density}"))),
    };
    let (count, times_gaps) = (track.cell_count(), matches!(density, COPYLOCK | NEW_COPYLOCK));
    track.set_widths(|group| {
        let cell = (group * TIMED_CELLS + count - start) % count;
        // Copylock times a gap with the block that follows it.
        let index = blocks.partition_point(|block| block.data.end <= cell) % blocks.len();
        let is_timed = times_gaps || blocks[index].data.contains(&cell);
        widths.iter().find(|(block, _)| is_timed && *block == index).map_or(USUAL_WIDTH, |(_, width)| *width)
    });
    Ok(())
}
