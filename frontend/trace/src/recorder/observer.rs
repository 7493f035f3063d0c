//! The recorder within a run.

use undercroft::Machine;
use undercroft_cpu::{Core, Direction, Event, EventKind, Glimpse, Interest, Maker, News, Observer, Space, Transfer};

use super::calls::Peek;
use super::{Recorder, news};
use crate::file::Moment;
use crate::{Access, Kind};

/// Code outside every known program makes the recorder look at the load map, once a frame for each so many bytes.
const PROBE_BYTES: u32 = 256;

#[inline(always)]
fn moment(core: &dyn Core) -> Moment {
    let clock = core.clock();
    Moment { cpu: core.cpu(), cycle: clock.now, count: clock.instructions, pc: core.pc() }
}

fn glimpse(core: &mut dyn Core) -> Glimpse {
    let mut glimpse = Glimpse::default();
    core.glimpse(&mut glimpse);
    glimpse
}

impl Recorder {
    #[inline]
    fn has_room(&self) -> bool {
        !self.encoder.is_full() && !self.is_at_limit()
    }

    fn follows(&self, cpu: usize) -> bool {
        self.cpus >> cpu & 1 != 0
    }

    /// Whether code at this address may be of a program that has unpacked itself since the last look.
    fn is_uncharted(&mut self, address: u32) -> bool {
        !self.header.selection.modules.is_empty()
            && !self.map.modules.iter().any(|(start, end, _)| (*start..*end).contains(&address))
            && self.probed.insert(address / PROBE_BYTES)
    }

    fn sift(&mut self, core: &mut dyn Core) -> bool {
        let (cpu, pc) = (core.cpu(), core.pc());
        let address = self.header.cpus[cpu].canonical(pc);
        if (cpu == 0 && self.trigger().is_some_and(|watch| watch.may_hold_at(pc))) || self.is_uncharted(address) {
            self.held_step = Some(glimpse(core));
            return false;
        }
        if self.wants(Kind::Calls) || (self.wants(Kind::Instructions) && self.code.passes(address, 1)) {
            self.record_step(&glimpse(core), &|address, bytes| core.peek(address, bytes));
        }
        self.has_room()
    }

    pub(super) fn record_step(&mut self, step: &Glimpse, peek: Peek) {
        let moment = Moment::of(step);
        if !self.follows(moment.cpu) {
            return;
        }
        if self.wants(Kind::Calls) {
            let known = self.calls.return_count();
            let events = self.calls.events(step, &self.header.cpus[moment.cpu], peek);
            events.iter().flatten().for_each(|event| self.record_event(moment, event));
            if self.calls.return_count() != known {
                self.update_interest();
            }
        }
        let address = self.header.cpus[moment.cpu].canonical(moment.pc);
        if self.wants(Kind::Instructions) && self.code.passes(address, 1) && !self.is_at_limit() {
            *self.encoder.instruction() = *step;
        }
    }

    pub(super) fn record_news(&mut self, machine: Option<&dyn Machine>) {
        let (mut held, boundary) = (std::mem::take(&mut self.held_news), self.boundary);
        for news in held.drain(..) {
            match news {
                News::Event(event) => {
                    let is_of_cpu = matches!(news::kind_of_event(event.kind), Kind::Interrupts | Kind::Os);
                    if !is_of_cpu || self.follows(boundary.cpu) {
                        self.record_event(boundary, &news::event(&event));
                    }
                }
                News::Transfer(transfer @ Transfer { maker: Maker::Cpu { pc }, value: Some(value), .. }) => {
                    self.record_access(Moment { pc, ..boundary }, &transfer, value);
                }
                News::Transfer(block) => {
                    news::block(&block, machine).for_each(|event| self.record_event(boundary, &event))
                }
            }
        }
        (self.held_news, self.needs_machine) = (held, false);
    }

    fn record_access(&mut self, moment: Moment, transfer: &Transfer, value: u32) {
        let code = self.header.cpus[moment.cpu].canonical(moment.pc);
        if self.follows(moment.cpu) && self.code.passes(code, 1) && !self.is_at_limit() {
            let access = Access {
                is_write: transfer.direction == Direction::Write,
                is_port: transfer.space == Space::Port,
                size: transfer.length as u8,
                address: transfer.canonical,
                value,
                next_pc: self.boundary.pc,
            };
            self.encoder.access(moment, &access);
        }
    }
}

impl Observer for Recorder {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        if !self.is_plain {
            return self.sift(core);
        }
        core.glimpse(self.encoder.instruction());
        self.has_room()
    }

    fn transfer(&mut self, transfer: &Transfer) {
        let filter = if transfer.space == Space::Port { &self.ports } else { &self.data };
        if self.wants(news::kind_of_transfer(transfer)) && filter.passes(transfer.canonical, transfer.length) {
            self.needs_machine |= news::needs_bytes(transfer);
            self.held_news.push(News::Transfer(transfer.clone()));
        }
    }

    fn event(&mut self, event: &Event) {
        self.triggers.iter_mut().flatten().for_each(|watch| watch.notice(event));
        // Firmware may have loaded a program.
        self.needs_machine |= event.kind == EventKind::Service;
        if self.wants(news::kind_of_event(event.kind)) {
            self.held_news.push(News::Event(event.clone()));
        }
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.boundary = moment(core);
        if self.needs_machine {
            return false;
        }
        self.record_news(None);
        self.has_room()
    }
}
