//! The process's resident memory while each rehearsal runs for ten emulated hours, or for as long as there is time.

use std::time::{Duration, Instant};

use strum::VariantArray;
use undercroft::{Event, MachineKind, Options, Session, Source};

use crate::Result;
use crate::table::Table;

const MINUTES: u64 = 600;
/// By then the rehearsal is loaded and its code is translated.
const SETTLED_MINUTES: u64 = 2;
/// For each machine, unless this variable gives other seconds.
const USUAL_SECONDS: u64 = 20;
const SECONDS_VARIABLE: &str = "BENCHMARK_MEMORY_SECONDS";

pub fn run() -> Result<Table> {
    let limit = Duration::from_secs(std::env::var(SECONDS_VARIABLE).map_or(Ok(USUAL_SECONDS), |text| text.parse())?);
    let mut table = Table::new("Memory", &["Machine", "Emulated minutes", "After 2 minutes", "Half way", "At the end"]);
    for &kind in MachineKind::VARIANTS {
        let mut session = Session::start(Options { source: Source::Demo(kind), ..Options::default() })?;
        let (start, minute, mut sizes) = (Instant::now(), session.machine().cycles_per_second() * 60, Vec::new());
        for end in 1..=MINUTES {
            while session.machine().counters().cycles < end * minute {
                if let Event::Ended(_) = session.step()? {
                    return Err(format!("the {kind}'s rehearsal ended").into());
                }
            }
            sizes.push(
                memory_stats::memory_stats().ok_or("this host does not say how much memory is used")?.physical_mem,
            );
            if end >= SETTLED_MINUTES && start.elapsed() > limit {
                break;
            }
        }
        let shown = [SETTLED_MINUTES as usize - 1, sizes.len() / 2, sizes.len() - 1]
            .map(|at| format!("{} KiB", sizes[at] >> 10));
        table.row([kind.to_string(), sizes.len().to_string()].into_iter().chain(shown));
    }
    Ok(table)
}
