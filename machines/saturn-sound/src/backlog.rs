//! Observing the 68000, which runs only when it is caught up, and that may be in the middle of an SH-2's instruction.
//!
//! So what it does is written down, and told at the next boundary. A pause there shows the registers as they were at
//! the time, but sound RAM as it is now: up to a frame later.

use std::collections::VecDeque;

use undercroft_cpu::{Attached, Clock, Core, Event, Interest, News, Observer, Transfer};
use undercroft_m68k::Cpu;

use crate::Sound;

#[derive(Clone)]
pub struct Moment {
    pub cpu: Cpu,
    pub clock: Clock,
}

enum Note {
    News(News),
    Instruction(Moment),
    Settled(Moment),
}

#[derive(Default)]
pub struct Backlog {
    interest: Interest,
    notes: VecDeque<Note>,
    /// Where the observer has paused.
    pub shown: Option<Moment>,
}

fn moment(core: &dyn Core) -> Moment {
    Moment { cpu: Cpu::from_slots(core.slots()), clock: core.clock() }
}

impl Observer for Backlog {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        self.notes.push_back(Note::Instruction(moment(core)));
        true
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.notes.push_back(Note::News(News::Transfer(transfer.clone())));
    }

    fn event(&mut self, event: &Event) {
        self.notes.push_back(Note::News(News::Event(event.clone())));
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.notes.push_back(Note::Settled(moment(core)));
        true
    }
}

impl Sound {
    /// Writes down from now on what this observer wants.
    #[inline]
    pub fn observe(&mut self, observer: Option<&(dyn Observer + '_)>) {
        self.bus.memory.observe(observer);
        match observer {
            Some(observer) if self.backlog.as_ref().is_some_and(|backlog| backlog.interest == *observer.interest()) => {
            }
            Some(observer) => self.backlog.get_or_insert_default().interest.clone_from(observer.interest()),
            None => self.backlog = None,
        }
    }

    #[inline]
    pub fn has_backlog(&self) -> bool {
        self.backlog.as_ref().is_some_and(|backlog| !backlog.notes.is_empty())
    }

    /// Returns false if the observer pauses the run. `machine_time` converts ticks.
    pub fn tell(&mut self, observer: &mut dyn Observer, machine_time: impl Fn(u64) -> u64) -> bool {
        let Some(backlog) = &mut self.backlog else { return true };
        backlog.shown = None;
        while let Some(note) = backlog.notes.pop_front() {
            let mut moment = match &note {
                Note::News(news) => {
                    news.tell(observer);
                    continue;
                }
                Note::Instruction(moment) | Note::Settled(moment) => moment.clone(),
            };
            let then = Clock { now: machine_time(moment.clock.now), deadline: 0, ..moment.clock };
            let present = std::mem::replace(&mut self.bus.clock, then);
            let mut core = Attached::new(&mut moment.cpu, &mut self.bus).in_the_past();
            let is_instruction = matches!(note, Note::Instruction(_));
            let goes_on = if is_instruction { observer.instruction(&mut core) } else { observer.settled(&mut core) };
            self.bus.clock = present;
            if !goes_on {
                if is_instruction {
                    backlog.notes.push_front(note);
                }
                backlog.shown = Some(moment);
                return false;
            }
        }
        true
    }
}
