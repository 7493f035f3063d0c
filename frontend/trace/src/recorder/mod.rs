//! Turns a run into sections of a trace.
//!
//! An observer sees a CPU, and not the machine. So where more is needed (a trigger may hold, a program may have been
//! loaded, a block's bytes are wanted), the recorder holds back what it has heard and pauses the run, and deals with it
//! once the machine is at hand.

mod calls;
mod news;
mod observer;
mod recording;
mod selection;

use std::collections::{BTreeSet, VecDeque};

use undercroft::expression::{Expression, Scope, Watch};
use undercroft::{
    About, End, Event as RunEvent, Frame, Machine, Progress, Result, Session, Verdict, frame_hash, refuse,
};
use undercroft_cpu::{Glimpse, Interest, News};
use undercroft_symbols::Layout;

use calls::Calls;
pub use recording::{Recording, Summary};
use selection::Filter;
pub use selection::Selection;

use crate::file::{Chunk, Encoder, MOST_CPUS, Moment, Section};
use crate::{Cpu, Event, Header, Isa, Kind, LoadMap, Value};

/// A chunk is closed after so many frames, so that little is lost if the process is killed.
const OLDEST_CHUNK: u64 = 64;
/// Of a program whose file is not at hand.
const ASSUMED_MODULE_BYTES: u32 = 0x1_0000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Waiting,
    Recording,
    Done,
}

pub(crate) struct Recorder {
    header: Header,
    /// A bit for each kind, and for each CPU.
    kinds: u32,
    cpus: u8,
    code: Filter,
    data: Filter,
    ports: Filter,
    calls: Calls,
    /// What starts the recording, and what stops it.
    triggers: [Option<Watch>; 2],
    phase: Phase,
    has_started: bool,
    interest: Interest,
    /// Instructions need no more than their record.
    is_plain: bool,

    layout: Layout,
    map: LoadMap,
    /// Pages of code, in no known program, for which the map has been looked at again in this frame.
    probed: BTreeSet<u32>,
    modules_seen: BTreeSet<String>,

    held_step: Option<Glimpse>,
    held_news: Vec<News>,
    /// The boundary after the news.
    boundary: Moment,
    needs_machine: bool,

    encoder: Encoder,
    limit: u64,
    sections: VecDeque<(Section, Chunk)>,
}

impl Recorder {
    pub fn new(session: &mut Session, selection: &Selection) -> Result<Self> {
        let (machine, blueprint) = (session.machine(), session.blueprint());
        let scope = Scope { machine, notation: blueprint.notation(), symbols: blueprint.symbols() };
        let trigger = |option: &str, text: &Option<String>| {
            text.as_deref().map(|text| Expression::parse(text, scope).map(Watch::new).about(option)).transpose()
        };
        let (header, kinds, cpus) = (header(session, selection)?, selection.kinds(), selection.cpu_mask(machine)?);
        let cpu = if selection.cpus.is_empty() { 0 } else { cpus.trailing_zeros() as usize };
        if kinds.contains(&Kind::Calls) && selection.calls.is_empty() {
            refuse!("--what calls: name the routines with --call");
        }
        if kinds.contains(&Kind::Ports) && header.cpus[0].isa != Isa::X86 {
            refuse!("only the PC has ports; this machine's chips are reached with --address");
        }
        let mut recorder = Self {
            kinds: Kind::bits(&kinds),
            cpus,
            code: Filter::new("--pc", &selection.pcs, &selection.modules, scope, cpu)?,
            data: Filter::new("--address", &selection.addresses, &[], scope, cpu)?,
            ports: Filter::new("--port", &selection.ports, &[], scope, cpu)?,
            calls: Calls::new(&selection.calls, scope, cpu)?,
            triggers: [trigger("--start", &selection.start)?, trigger("--stop", &selection.stop)?],
            phase: if selection.start.is_some() { Phase::Waiting } else { Phase::Recording },
            has_started: selection.start.is_none(),
            interest: Interest::default(),
            is_plain: false,
            layout: Layout::default(),
            map: LoadMap::default(),
            probed: BTreeSet::new(),
            modules_seen: BTreeSet::new(),
            held_step: None,
            held_news: Vec::new(),
            boundary: Moment::default(),
            needs_machine: false,
            encoder: Encoder::new(&header.cpus, machine.counters().frames),
            limit: selection.limit.unwrap_or(u64::MAX),
            sections: VecDeque::new(),
            header,
        };
        recorder.follow_programs(session);
        recorder.test_trigger(machine, None, |watch| !watch.uses_pc());
        recorder.update_interest();
        if kinds.contains(&Kind::Hashes) || recorder.triggers.iter().flatten().any(Watch::uses_picture) {
            session.draw_frames(true);
        }
        Ok(recorder)
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn next_section(&mut self) -> Option<(Section, Chunk)> {
        self.sections.pop_front()
    }

    /// Runs on, for up to a frame.
    pub fn advance(&mut self, session: &mut Session) -> Result<Option<RunEvent>> {
        if self.phase == Phase::Done || self.is_at_limit() {
            return Ok(Some(RunEvent::Ended(End::Until)));
        }
        let progress = session.step_with(Some(self), None)?;
        let machine = session.machine();
        self.triggers.iter_mut().flatten().for_each(|watch| watch.hear(session.console()));
        self.record_news(Some(machine));
        self.follow_programs(session);
        if let Some(step) = self.held_step.take() {
            self.test_trigger(machine, None, |watch| step.cpu == 0 && watch.uses_pc());
            let space = machine.cpus()[step.cpu].space;
            self.record_step(&step, &|address, bytes| machine.peek(space, address, bytes));
        }
        if progress == Progress::Event(RunEvent::Frame) {
            self.end_frame(machine);
        }
        if self.encoder.is_full() || self.encoder.age() >= OLDEST_CHUNK {
            self.close_chunk();
        }
        self.update_interest();
        Ok(if let Progress::Event(event) = progress { Some(event) } else { None })
    }

    pub fn finish(&mut self) {
        self.close_chunk();
        self.sections.push_back((Section::End, self.encoder.take()));
    }

    #[inline]
    fn wants(&self, kind: Kind) -> bool {
        self.phase == Phase::Recording && self.kinds & kind.bit() != 0
    }

    #[inline]
    fn is_at_limit(&self) -> bool {
        self.encoder.records() >= self.limit
    }

    fn record_event(&mut self, moment: Moment, event: &Event) {
        if !self.is_at_limit() {
            self.encoder.event(moment, event);
        }
        // One batch of blocks can be larger than a section may be.
        if self.encoder.is_full() {
            self.close_chunk();
        }
    }

    fn close_chunk(&mut self) {
        self.sections.extend(
            Some(self.encoder.take()).filter(|chunk| !chunk.bytes.is_empty()).map(|chunk| (Section::Records, chunk)),
        );
    }

    fn end_frame(&mut self, machine: &dyn Machine) {
        let (counters, cpu) = (machine.counters(), &machine.cpus()[0]);
        if self.wants(Kind::Hashes) {
            let hashes = [("picture", frame_hash(machine.frame())), ("state", machine.save().state_hash())];
            let fields = hashes.map(|(name, hash)| (name.into(), Value::Text(hash))).into();
            let moment = Moment { cpu: 0, cycle: counters.cycles, count: cpu.instructions, pc: cpu.pc };
            self.record_event(moment, &Event { kind: Kind::Hashes, name: "frame".into(), fields });
        }
        self.encoder.frame(counters.frames);
        self.probed.clear();
        self.test_trigger(machine, Some(machine.frame()), |watch| !watch.uses_pc());
    }

    fn trigger(&mut self) -> Option<&mut Watch> {
        self.triggers.get_mut(self.phase as usize)?.as_mut()
    }

    fn test_trigger(&mut self, machine: &dyn Machine, picture: Option<&Frame>, is_due: impl Fn(&Watch) -> bool) {
        if self.trigger().is_some_and(|watch| is_due(watch) && watch.holds(machine, picture)) {
            self.has_started = true;
            self.phase = match self.phase {
                Phase::Waiting => Phase::Recording,
                _ if self.header.selection.repeat => Phase::Waiting,
                _ => Phase::Done,
            };
        }
    }

    /// Brings the load map and the filters up to date.
    fn follow_programs(&mut self, session: &Session) {
        let machine = session.machine();
        let layout = session.blueprint().symbols().layout(machine);
        if layout != self.layout {
            let extent = |module: &undercroft_symbols::Resident| module.size.unwrap_or(ASSUMED_MODULE_BYTES);
            let modules = layout
                .modules()
                .iter()
                .map(|each| (each.start, each.start.saturating_add(extent(each)), each.name.clone()));
            let mut symbols: Vec<_> = layout.symbols().map(|(address, name)| (address, name.to_owned())).collect();
            symbols.sort_by_key(|symbol| symbol.0);
            let map = LoadMap { modules: modules.collect(), symbols };
            if map != self.map {
                self.modules_seen.extend(map.modules.iter().map(|module| module.2.clone()));
                self.close_chunk();
                self.sections.push_back((Section::Map, self.encoder.take().holding(&map)));
            }
            (self.layout, self.map) = (layout, map);
        }
        [&mut self.code, &mut self.data, &mut self.ports]
            .into_iter()
            .for_each(|filter| filter.follow(machine, &self.map));
        self.calls.follow(machine);
    }

    fn update_interest(&mut self) {
        let wants_data = self.wants(Kind::Reads) || self.wants(Kind::Writes);
        let is_tripwired = self.trigger().is_some_and(|watch| watch.uses_pc());
        let is_filtered = self.code.now().is_some() || !self.header.selection.cpus.is_empty();
        self.is_plain = self.wants(Kind::Instructions) && !is_tripwired && !is_filtered && self.calls.is_empty();
        let data = self.data.now().filter(|_| wants_data).map_or(&[][..], |watched| watched.ranges());
        let calls = self.calls.addresses().map(|address| address..address.saturating_add(1));
        self.interest = Interest {
            every_instruction: u8::from(is_tripwired) | if self.wants(Kind::Instructions) { self.cpus } else { 0 },
            every_access: wants_data && self.data.now().is_none(),
            ports: self.wants(Kind::Ports),
            events: true,
            watched: data.iter().cloned().chain(calls).collect(),
            is_steady: self.is_plain,
        };
    }
}

fn header(session: &Session, selection: &Selection) -> Result<Header> {
    let machine = session.machine();
    let mut cpus = Vec::new();
    for view in machine.cpus().iter().take(MOST_CPUS) {
        let isa = Isa::from(view.architecture);
        if !view
            .registers
            .iter()
            .zip(isa.register_names())
            .all(|(register, name)| register.name.eq_ignore_ascii_case(name))
        {
            refuse!("the trace format does not know the registers of the {}", view.name);
        }
        cpus.push(Cpu { name: view.name.into(), isa, origin: machine.canonical(view.space, 0) });
    }
    let report = session.report(&End::Quit, &Verdict::Done, &Frame::default());
    Ok(Header {
        producer: format!("Undercroft {}", report.version),
        machine: report.machine,
        media: report.media,
        firmware: report.firmware_hash,
        settings: report.settings,
        cpus,
        selection: selection.clone(),
    })
}
