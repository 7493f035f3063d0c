//! Finds where in our trace another begins. In a loop its first record fits at every pass, so each is tried.

use undercroft::Result;

use super::report::SIDES;
use super::{Cursor, Walk};
use crate::record::Record;

/// The search gives up once the places that failed have cost so many records.
const MOST_WASTED: u64 = 50_000_000;

/// Walks from each place that `fits`, until one leads to the other trace's end. Failing that, gives the walk that went
/// furthest, or nothing if no place fits. A walk that reads more than `reach` records is the last.
pub fn best_walk(
    cursors: &mut [Cursor; 2],
    ours: usize,
    reach: usize,
    fits: impl Fn(&Record) -> bool,
    mut walk_on: impl FnMut(&mut [Cursor; 2]) -> Result<Walk>,
) -> Result<Option<Walk>> {
    let (mut best, mut passed, mut places, mut wasted) = (None::<(u64, Walk)>, 0, 0, 0);
    let mut is_thorough = true;
    loop {
        passed += cursors[ours].skip_while(|record| !fits(record))?;
        if cursors[ours].record().is_none() {
            break;
        }
        cursors.iter_mut().for_each(|cursor| cursor.mark(reach));
        let walk = walk_on(cursors)?;
        let (has_parted, is_whole) = (walk.parting.is_some(), cursors[1 - ours].record().is_none());
        if (is_whole && !has_parted) || best.as_ref().is_none_or(|(_, best)| walk.matched > best.matched) {
            best = Some((passed, walk));
        }
        places += 1;
        if !has_parted {
            break;
        }
        match cursors.each_mut().map(Cursor::rewind) {
            [Some(a), Some(b)] if wasted < MOST_WASTED => wasted += a + b,
            _ => {
                is_thorough = false;
                break;
            }
        }
        cursors[ours].advance()?;
        passed += 1;
    }
    Ok(best.map(|(passed, mut walk)| {
        let (theirs, ours) = (SIDES[1 - ours], SIDES[ours]);
        let choice = if places > 1 { format!(", the best of {places} places where it fits") } else { String::new() };
        let doubt = if is_thorough { "" } else { "; later places were not tried, and it may be of a later pass" };
        walk.notes.insert(0, format!("{theirs} is set {passed} records into {ours}{choice}{doubt}"));
        walk
    }))
}
