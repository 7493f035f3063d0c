//! The drive light: lit for a moment whenever the guest reads or writes its media.

use std::time::{Duration, Instant};

use undercroft::Machine;
use undercroft_machine::{Event, EventKind, Interest, Observer};

const GLOW: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Idle,
    Reading,
    Writing,
}

pub struct DriveLight {
    pub activity: Activity,
    interest: Interest,
    has_read: bool,
    overlay_revision: u64,
    since: Instant,
}

impl DriveLight {
    pub fn new(machine: &dyn Machine) -> Self {
        Self {
            activity: Activity::Idle,
            interest: Interest { events: true, ..Interest::default() },
            has_read: false,
            overlay_revision: machine.overlay_revision(),
            since: Instant::now(),
        }
    }

    /// Returns whether the light has changed.
    pub fn follow(&mut self, machine: &dyn Machine) -> bool {
        let (before, is_glowing) = (self.activity, self.since.elapsed() < GLOW);
        let has_written =
            std::mem::replace(&mut self.overlay_revision, machine.overlay_revision()) != self.overlay_revision;
        let has_read = std::mem::take(&mut self.has_read);
        if has_written {
            (self.activity, self.since) = (Activity::Writing, Instant::now());
        } else if has_read && !(is_glowing && before == Activity::Writing) {
            (self.activity, self.since) = (Activity::Reading, Instant::now());
        } else if !is_glowing {
            self.activity = Activity::Idle;
        }
        self.activity != before
    }
}

impl Observer for DriveLight {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn event(&mut self, event: &Event) {
        self.has_read |= matches!(event.kind, EventKind::DiskRead | EventKind::FileRead);
    }
}
