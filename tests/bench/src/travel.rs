//! Going back and asking about the past, after one and after ten emulated minutes of each rehearsal.

use std::time::Duration;

use strum::VariantArray;
use undercroft::{Input, Key, MachineKind, Moment, Options, Progress, Session, Source};
use undercroft_debugger::past::{Past, Subject};
use undercroft_machine::{Interest, Observer};

use crate::Result;
use crate::table::{Table, milliseconds, timed};

/// By now every rehearsal has left its opening, and the party starts to turn on the spot.
const OPENING_SECONDS: u64 = 50;
/// The left wall, which all of them draw here.
const WALL: Subject = Subject::Pixel { x: 40, y: 90 };
const STEPS: usize = 10;
const REWOUND_FRAMES: u32 = 120;

/// Breakpoints on routines that a party which only turns never runs.
struct Unhit(Interest);

impl Observer for Unhit {
    fn interest(&self) -> &Interest {
        &self.0
    }
}

pub fn run() -> Result<Table> {
    let headings = [
        "Machine",
        "Minutes",
        "History",
        "Reverse step, worst of 10",
        "Rewind, a frame",
        "`who-wrote` of code",
        "`who-wrote` of the party",
        "`origin` of a pixel",
        "Cost of history",
        "Cost of breakpoints",
    ];
    let mut table = Table::new("Time travel", &headings);
    for &kind in MachineKind::VARIANTS {
        let start = || Session::start(Options { source: Source::Demo(kind), ..Options::default() });
        let (mut session, mut past) = (start()?, Past::default());
        session.keep_history();
        for minutes in [1, 10] {
            play(&mut session, 60 * minutes, None)?;
            let history = format!("{} MiB", session.history()?.bytes() >> 20);
            let times = ask(&mut session, &mut past)?.map(milliseconds);
            let costs = if minutes == 1 { costs(start()?, start()?, start()?)? } else { Default::default() };
            table.row([kind.to_string(), minutes.to_string(), history].into_iter().chain(times).chain(costs));
        }
    }
    Ok(table)
}

/// Up to a number of seconds from power-on.
fn play(session: &mut Session, seconds: u64, mut observer: Option<&mut dyn Observer>) -> Result<()> {
    let second = session.machine().cycles_per_second();
    for half in 2 * session.machine().counters().cycles / second..2 * seconds {
        if half >= 2 * OPENING_SECONDS {
            session.send(Input::Key { key: Key::Left, down: half % 2 == 0 })?;
        }
        let goal = Some(Moment::Cycle(((half + 1) * second).div_ceil(2)));
        loop {
            match session.step_with(observer.as_mut().map(|observer| &mut **observer as _), goal)? {
                Progress::Arrived => break,
                Progress::Event(undercroft::Event::Ended(end)) => return Err(format!("the run ended: {end:?}").into()),
                _ => {}
            }
        }
    }
    Ok(())
}

fn address(session: &Session, name: &str) -> Result<u32> {
    let found = session.blueprint().symbols().find(name).and_then(|symbol| symbol.address(session.machine()));
    Ok(found.ok_or_else(|| format!("the rehearsal has no `{name}`"))?)
}

fn ask(session: &mut Session, past: &mut Past) -> Result<[Duration; 5]> {
    let minute = 60 * session.machine().cycles_per_second();
    let mut who_wrote = |name| -> Result<Duration> {
        let subject = Subject::Byte(address(session, name)?);
        let (written, time) = timed(|| past.who_wrote(session, subject));
        let is_early = written?[0].write.as_ref().is_some_and(|write| write.cycle < minute);
        if is_early { Ok(time) } else { Err(format!("`{name}` was not last written in the first minute").into()) }
    };
    let (code, party) = (who_wrote("strike")?, who_wrote("party")?);
    let (origin, tracing) = timed(|| past.origin(session, WALL));
    if origin?.files().is_empty() {
        return Err("the pixel was traced to no file".into());
    }
    let end = session.here();
    let mut step = Duration::ZERO;
    for _ in 0..STEPS {
        let (stepped, time) = timed(|| past.reverse_step(session, 0, 1));
        stepped?;
        step = step.max(time);
    }
    let (rewound, rewinding) = timed(|| (0..REWOUND_FRAMES).try_for_each(|_| session.rewind(1).map(drop)));
    rewound?;
    session.go_to(end)?;
    Ok([step, rewinding / REWOUND_FRAMES, code, party, tracing])
}

/// Over the second minute, run a second at a time in turn: of history over a plain run, and of breakpoints over that.
fn costs(plain: Session, mut kept: Session, mut watched: Session) -> Result<[String; 2]> {
    kept.keep_history();
    watched.keep_history();
    let mut runs = [(plain, None), (kept, None), (watched, None)];
    runs.iter_mut().try_for_each(|(session, _)| play(session, 60, None))?;
    let sites = ["strike", "new_game", "bump", "take"].map(|name| address(&runs[2].0, name));
    let sites = sites.into_iter().map(|site| site.map(|site| site..site + 1)).collect::<Result<Vec<_>>>()?;
    runs[2].1 = Some(Unhit(Interest::watching(sites)));
    let mut totals = [0.0; 3];
    for second in 61..=120 {
        for ((session, observer), total) in runs.iter_mut().zip(&mut totals) {
            let (played, time) = timed(|| play(session, second, observer.as_mut().map(|observer| observer as _)));
            played?;
            *total += time.as_secs_f64();
        }
    }
    Ok([1, 2].map(|run| format!("{:+.0}%", 100.0 * (totals[run] / totals[run - 1] - 1.0))))
}
