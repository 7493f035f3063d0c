//! A run with no window: unthrottled, with the guest's console on stdout and stdin.

use std::io::{self, IsTerminal};
use std::sync::atomic::Ordering;

use undercroft::{ConsoleFilter, End, Event, Options, Result, Session};

use crate::stdin::{Patience, Stdin};
use crate::{QUIT, Status, play, print, tell};

/// For how many emulated seconds a guest may wait for input that cannot come: with nothing to stop the run,
const STARVED_SECONDS: u64 = 5;
/// and with a condition, which its timer's handler might yet bring about.
const STARVED_SECONDS_WITH_CONDITION: u64 = 600;

pub fn run(options: Options) -> Result<Status> {
    let (options, stdin) = prepare(options);
    play(options, |session| drive(session, stdin, Session::step))
}

/// Settles how the guest gets its console input.
pub fn prepare(options: Options) -> (Options, Stdin) {
    let is_scripted = options.frames.is_some() || options.input.is_some() || options.until.is_some();
    let is_terminal = io::stdin().is_terminal();
    let patience = match (is_scripted, is_terminal) {
        (true, true) => Patience::None,
        (true, false) => Patience::Brief,
        (false, _) => Patience::Endless,
    };
    // A game polls its keyboard all the time, and must not stand still for a line from a person.
    let polls_want_console = is_scripted || !is_terminal;
    (Options { polls_want_console, ..options }, Stdin::new(patience))
}

pub fn drive(session: &mut Session, stdin: Stdin, step: impl FnMut(&mut Session) -> Result<Event>) -> Result<End> {
    let end = run_to_end(session, stdin, step);
    session.unchecked_hooks().iter().for_each(|note| tell(note));
    end
}

fn run_to_end(
    session: &mut Session,
    mut stdin: Stdin,
    mut step: impl FnMut(&mut Session) -> Result<Event>,
) -> Result<End> {
    let mut filter = ConsoleFilter::default();
    let mut hunger = Hunger::default();
    let mut is_heard = true;
    loop {
        let event = step(session)?;
        if !session.console().is_empty() {
            is_heard = is_heard && print(&filter.filter(session.console()))?;
            hunger = Hunger::default();
        }
        session.take_notes().iter().for_each(|note| tell(note));
        match event {
            Event::Ended(end) => return Ok(end),
            Event::Frame if QUIT.load(Ordering::Relaxed) || !is_heard => return Ok(End::Quit),
            Event::Frame if hunger.is_fatal(session) => return Ok(End::Starved),
            Event::Frame => {}
            Event::WantsConsole if session.is_live() && !session.is_replay() && !stdin.has_ended() => {
                if let Some(input) = stdin.read(|| session.store_saves())? {
                    session.send(input)?;
                }
            }
            Event::WantsConsole if session.is_on_the_clock() => hunger = Hunger::default(),
            Event::WantsConsole => hunger.grow(session),
        }
    }
}

/// The cycles at which an unbroken wait for the console began, and was last seen.
#[derive(Default)]
struct Hunger(Option<(u64, u64)>);

impl Hunger {
    fn grow(&mut self, session: &Session) {
        let (now, second) = (session.machine().counters().cycles, session.machine().cycles_per_second());
        let unbroken = self.0.filter(|&(_, last)| now.abs_diff(last) < second);
        self.0 = Some((unbroken.map_or(now, |(first, _)| first), now));
    }

    fn is_fatal(&self, session: &Session) -> bool {
        self.0.is_some_and(|(first, last)| {
            let seconds = if session.has_condition() { STARVED_SECONDS_WITH_CONDITION } else { STARVED_SECONDS };
            last.abs_diff(first) >= seconds * session.machine().cycles_per_second()
        })
    }
}
