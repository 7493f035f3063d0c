//! What a user waits for before and after a run.

use strum::VariantArray;
use undercroft::{MachineKind, Options, Session, Source};

use crate::Result;
use crate::table::{Table, milliseconds, timed};

pub fn run() -> Result<Table> {
    let mut table = Table::new("Starting", &["Machine", "To the first frame"]);
    for &kind in MachineKind::VARIANTS {
        let (first, time) =
            timed(|| Session::start(Options { source: Source::Demo(kind), ..Options::default() })?.step());
        first?;
        table.row([kind.to_string(), milliseconds(time)]);
    }
    Ok(table)
}
