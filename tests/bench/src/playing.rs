//! What emulation costs in the window: with picture and sound, a history to rewind, and the drive light's observer.

use strum::VariantArray;
use undercroft::{Event, Input, Key, MachineKind, Options, Progress, Session, Source};
use undercroft_machine::{Interest, Observer};

use crate::Result;
use crate::table::{Table, timed};

const FRAMES: u64 = 3600;
/// A key goes down or up this often: through the opening, then round the dungeon.
const TAP_FRAMES: u64 = 15;
const KEYS: [Key; 5] = [Key::Enter, Key::Space, Key::Up, Key::Left, Key::Up];

struct Listener(Interest);

impl Observer for Listener {
    fn interest(&self) -> &Interest {
        &self.0
    }
}

pub fn run() -> Result<Table> {
    let mut table = Table::new("Playing in real time", &["Demo", "Share of a core"]);
    for &kind in MachineKind::VARIANTS {
        let options =
            Options { source: Source::Demo(kind), render_all: true, built_in_firmware: true, ..Options::default() };
        let mut session = Session::start(options)?;
        session.keep_history();
        let (played, time) = timed(|| play(&mut session));
        played?;
        let seconds = session.machine().counters().cycles as f64 / session.machine().cycles_per_second() as f64;
        table.row([kind.to_string(), format!("{:.1}%", time.as_secs_f64() / seconds * 100.0)]);
    }
    Ok(table)
}

fn play(session: &mut Session) -> Result<()> {
    let mut listener = Listener(Interest { events: true, ..Interest::default() });
    for frame in 0..FRAMES {
        if frame % TAP_FRAMES == 0 {
            let turn = (frame / TAP_FRAMES) as usize;
            session.send(Input::Key { key: KEYS[turn / 2 % KEYS.len()], down: turn.is_multiple_of(2) })?;
        }
        loop {
            match session.step_with(Some(&mut listener), None)? {
                Progress::Event(Event::Frame) => break,
                Progress::Event(Event::Ended(end)) => return Err(format!("the demo ended: {end:?}").into()),
                _ => {}
            }
        }
    }
    Ok(())
}
