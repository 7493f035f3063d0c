//! Other people's programs, with every frame drawn and all sound made, beside the peers doing the same.

use std::path::{Path, PathBuf};

use undercroft::MachineKind::{self, Amiga, Pc, Saturn, St};
use undercroft::{Options, Session, Source};

use crate::Result;
use crate::peers::{cost, measured_seconds};
use crate::table::{Table, milliseconds, timed};
use crate::tools::run_frames;

const EMUTOS: &str = "st/etos192uk.img";

/// Each needs no input, and after so many seconds goes on doing the same.
const PROGRAMS: [(MachineKind, &str, u64); 16] = [
    (Pc, "dos/invaders/invaders.com", 2),
    (Pc, "dos/cubicdoom/doom.com", 2),
    (Pc, "dos/lge/PLAY.EXE", 6),
    (Pc, "dos/atoms/ATOMSVGA.EXE", 3),
    (St, "st/flixfull.prg", 15),
    (St, "st/BOMBONE2.ST", 30),
    (St, "st/DRAUGHTS.PRG", 20),
    (St, "st/keytest.prg", 20),
    (Amiga, "amiga/music.adf", 14),
    (Amiga, "amiga/anim_blit.adf", 14),
    (Amiga, "amiga/dual_playfield_mode.adf", 14),
    (Amiga, "amiga/scroll_text.adf", 14),
    (Saturn, "saturn/seniriu.iso", 15),
    (Saturn, "saturn/sbl-ndiddy.iso", 10),
    (Saturn, "saturn/fprpg.iso", 10),
    (Saturn, "saturn/obb.iso", 6),
];

fn run_seconds(session: &mut Session, seconds: u64) -> Result<()> {
    let end = session.machine().counters().cycles + seconds * session.machine().cycles_per_second();
    while session.machine().counters().cycles < end {
        run_frames(session, 1)?;
    }
    Ok(())
}

pub fn run(folder: Option<&Path>) -> Result<Table> {
    let folder = folder.ok_or("say with --programs where the third-party programs are")?.canonicalize()?;
    let title = "Third-party programs with picture and sound: the cost of an emulated second";
    let mut table = Table::new(title, &["Machine", "Program", "Ours", "Peer", "Its cost", "Ratio"]);
    for programs in PROGRAMS.chunk_by(|a, b| a.0 == b.0) {
        let mut product = 1.0;
        for &(machine, name, skipped) in programs {
            let (program, rom) = (folder.join(name), (machine == St).then(|| folder.join(EMUTOS)));
            let (source, firmware) = (Source::Media(vec![program.clone()]), Vec::<PathBuf>::from_iter(rom.clone()));
            let mut session = Session::start(Options { source, firmware, render_all: true, ..Options::default() })?;
            run_seconds(&mut session, skipped)?;
            let (result, ours) = timed(|| run_seconds(&mut session, measured_seconds(machine)));
            let (peer, theirs) = result.and_then(|()| cost(machine, &program, rom.as_deref(), skipped))?;
            let (ratio, [ours, theirs]) =
                (theirs.div_duration_f64(ours), [ours, theirs].map(|time| time / measured_seconds(machine) as u32));
            product *= ratio;
            table.row([
                machine.to_string(),
                name.into(),
                milliseconds(ours),
                peer.into(),
                milliseconds(theirs),
                format!("{ratio:.1}x"),
            ]);
        }
        let mean = format!("**{:.1}x**", product.powf(1.0 / programs.len() as f64));
        table.row([
            programs[0].0.to_string(),
            "geometric mean".into(),
            String::new(),
            String::new(),
            String::new(),
            mean,
        ]);
    }
    Ok(table)
}
