//! From a suspect to a hit.

use undercroft::expression::Expression;
use undercroft_formats::disc::DATA_SECTOR_SIZE;
use undercroft_machine::{Event, EventKind, Maker, Space};
use undercroft_symbols::{Location, linear};

use crate::breakpoint::{Access, Cause, Hit, Trigger};
use crate::sentry::{Armed, Seen, Sentry, Suspect, mentions};
use crate::{Debugger, Message};

/// In the Amiga's old file system, a block's first bytes are not its file's.
const AMIGA_BLOCK_HEADER_BYTES: u64 = 24;

/// What the suspects of one pause come to.
#[derive(Default)]
pub(crate) struct Verdict {
    /// Those that stop the run.
    pub hits: Vec<Hit>,
    pub is_errand_done: bool,
}

impl Debugger {
    /// Counts and logs the hits. One for which `passes` holds does not stop the run.
    pub(crate) fn judge(&mut self, suspects: Vec<Suspect>, passes: impl Fn(&Suspect) -> bool) -> Verdict {
        let mut verdict = Verdict::default();
        for suspect in suspects {
            let Some(hit) = self.confirm(&suspect) else { continue };
            let Some(Armed { breakpoint, .. }) = self.sentry.find(suspect.id) else { continue };
            breakpoint.hits += 1;
            let (logs, once) = (breakpoint.rule.log.is_some(), breakpoint.rule.once);
            if breakpoint.hits <= breakpoint.rule.skip || (!logs && passes(&suspect)) {
                continue;
            }
            if once {
                self.sentry.remove(suspect.id);
            }
            if logs {
                self.messages.push(Message::Log(Box::new(hit)));
                continue;
            }
            self.cpu = suspect.cpu;
            match suspect.id {
                Sentry::ERRAND => verdict.is_errand_done = true,
                _ => verdict.hits.push(hit),
            }
        }
        verdict
    }

    /// The hit, if its program is there and its condition holds.
    pub(crate) fn confirm(&mut self, suspect: &Suspect) -> Option<Hit> {
        let armed = self.sentry.armed.iter().find(|armed| armed.breakpoint.id == suspect.id)?;
        let machine = self.session.machine();
        let value = |expression: &Expression| self.value_of(expression).ok().flatten();
        if !armed.holds(machine, suspect, value) {
            self.sentry.find(suspect.id).into_iter().for_each(|armed| armed.renew_sieves(machine));
            return None;
        }
        let rule = &armed.breakpoint.rule;
        let layout = self.symbols().layout(machine);
        // A search of the files is too slow for a log.
        let locate = |address| match rule.log {
            Some(_) => layout.locate(0, address),
            None => self.symbols().locate(machine, 0, address),
        };
        let view = machine.cpus().swap_remove(suspect.cpu);
        let code = match &suspect.seen {
            Seen::Code(address) => *address,
            Seen::Transfer(undercroft_machine::Transfer { maker: Maker::Cpu { pc }, .. }, _) => {
                machine.canonical(view.space, linear(view.architecture, *pc))
            }
            _ => machine.canonical(view.space, view.code_address),
        };
        let cause = self.cause(&suspect.seen, &rule.trigger, locate)?;
        let logged = rule.log.iter().flatten().zip(&armed.logged);
        Some(Hit {
            breakpoint: suspect.id,
            cpu: view.name,
            frame: machine.counters().frames,
            code: locate(code),
            cause,
            values: logged.map(|(source, each)| (source.clone(), each[suspect.cpu].as_ref().and_then(value))).collect(),
            action: rule.action.clone(),
        })
    }

    /// `None` for a drive's read of another file than the trigger's.
    fn cause(&self, seen: &Seen, trigger: &Trigger, locate: impl Fn(u32) -> Location) -> Option<Cause> {
        let describe = |event: &Event| Cause::Event {
            kind: event.kind.to_string(),
            name: event.name.clone(),
            fields: event.fields.iter().copied().collect(),
        };
        Some(match (seen, trigger) {
            (Seen::Code(_), _) => Cause::Code,
            (Seen::Frame, _) => Cause::Frame,
            (&Seen::Line(line), _) => Cause::Line { line },
            (Seen::Event(event), Trigger::File(wanted)) if event.kind == EventKind::DiskRead => {
                describe(&self.as_file_read(event).filter(|read| mentions(&read.name, wanted))?)
            }
            (Seen::Event(event), _) => describe(event),
            (Seen::Transfer(transfer, first), _) => Cause::Access {
                access: Access::of(transfer.direction),
                address: transfer.address,
                length: transfer.length,
                value: transfer.value,
                by: match &transfer.maker {
                    Maker::Cpu { .. } => "cpu".into(),
                    Maker::Dma { channel, .. } => format!("DMA ({channel})"),
                    Maker::Firmware { service, file: Some((name, _)) } => format!("firmware ({service}, from {name})"),
                    Maker::Firmware { service, .. } => format!("firmware ({service})"),
                },
                place: (transfer.space == Space::Memory).then(|| Box::new(locate(*first))),
            },
        })
    }

    fn as_file_read(&self, event: &Event) -> Option<Event> {
        let maker = match &*event.name {
            "disc" => Maker::Dma { channel: "disc", source: event.field("block")? * DATA_SECTOR_SIZE as u64 },
            "trackdisk" => {
                Maker::Dma { channel: "trackdisk", source: (event.field("disk")? << 48) + event.field("offset")? }
            }
            _ => Maker::Dma { channel: "floppy", source: event.field("source")? },
        };
        let owner = |done| {
            self.session.blueprint().file_place(self.machine(), &maker, done).filter(|place| place.file.is_some())
        };
        let place = owner(0).or_else(|| owner(AMIGA_BLOCK_HEADER_BYTES))?;
        let mut read = Event::new(EventKind::FileRead, place.file?, [("offset", place.offset)]);
        read.fields.extend(event.fields.iter().filter(|(name, _)| ["address", "length"].contains(name)));
        Some(read)
    }
}
