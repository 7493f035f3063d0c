//! Stepping and running backwards.

use undercroft::{Leg, Machine, Moment, Result, Session, Time};
use undercroft_machine::{Core, Event, EventKind, Interest, Maker, Observer, Transfer};

use super::{Past, check_cpu, moment_of};

/// Breakpoints, for running backwards. Stretches of the past are run out of order, so they should count nothing.
pub trait Breaker: Observer {
    /// Judges a place at which it has paused.
    fn is_hit(&mut self, machine: &dyn Machine) -> bool;

    /// The machine has jumped or run on, so other programs may be resident.
    fn look(&mut self, _machine: &dyn Machine) {}
}

impl Past {
    /// Goes back that many of a CPU's instructions. Returns false if the history starts later, and goes there.
    pub fn reverse_step(&mut self, session: &mut Session, cpu: usize, count: u64) -> Result<bool> {
        check_cpu(session.machine(), cpu)?;
        let first = session.history()?.first_instruction(cpu);
        let count = session.machine().cpus()[cpu].instructions.checked_sub(count).filter(|&count| Some(count) >= first);
        go_back(session, count.map(|count| Moment::Instruction { cpu, count }))
    }

    /// Goes to the last earlier hit: for a CPU's access, to just before its instruction. Returns false if there is none,
    /// and goes to the history's start.
    pub fn reverse_continue(&mut self, session: &mut Session, breaker: &mut dyn Breaker) -> Result<bool> {
        let (here, now) = (session.here(), Time::of(session.machine()));
        let mut study = self.study(session)?;
        let mut hit = None;
        for (stretch, end) in study.stretches_before(here) {
            let mut rerun = study.replay(stretch)?;
            breaker.look(rerun.replay.machine());
            loop {
                let mut witness = Witness { breaker, is_access: false, is_interrupt: false, cause: None };
                let leg = rerun.advance(end, Some(&mut witness))?;
                let (cause, machine) = (witness.cause, rerun.replay.machine());
                match leg {
                    Leg::Arrived => break,
                    Leg::Partway => breaker.look(machine),
                    Leg::Paused => {
                        let place = cause.or((Time::of(machine) < now).then(|| rerun.replay.here()));
                        if breaker.is_hit(machine) {
                            hit = place.filter(|&place| place != here).or(hit);
                        }
                    }
                }
            }
            if hit.is_some() {
                break;
            }
        }
        go_back(session, hit)
    }
}

fn go_back(session: &mut Session, moment: Option<Moment>) -> Result<bool> {
    match moment {
        Some(moment) => session.go_to(moment).map(|()| true),
        None => session.rewind(u64::MAX).map(|_| false),
    }
}

/// Notes which instruction a pause is about, if any.
struct Witness<'a> {
    breaker: &'a mut dyn Breaker,
    /// Of what has been told since the machine last settled.
    is_access: bool,
    is_interrupt: bool,
    cause: Option<Moment>,
}

impl Observer for Witness<'_> {
    fn interest(&self) -> &Interest {
        self.breaker.interest()
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let goes_on = self.breaker.instruction(core);
        if !goes_on {
            self.cause = Some(moment_of(core, false));
        }
        goes_on
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.is_access |= matches!(transfer.maker, Maker::Cpu { .. });
        self.breaker.transfer(transfer);
    }

    fn event(&mut self, event: &Event) {
        self.is_interrupt |= event.kind == EventKind::Interrupt;
        self.breaker.event(event);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        let is_instructions = std::mem::take(&mut self.is_access) & !std::mem::take(&mut self.is_interrupt);
        let goes_on = self.breaker.settled(core);
        if !goes_on && is_instructions {
            self.cause = Some(moment_of(core, true));
        }
        goes_on
    }
}
