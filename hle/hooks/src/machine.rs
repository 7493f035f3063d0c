//! A machine with its hooks. To everything above, it is just a machine.

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use undercroft_cpu::{Core, Event, Interest, Observer, Transfer, Watched};
use undercroft_machine::{
    Beam, Chip, Command, Counters, CpuView, Frame, Image, Input, Inspect, Machine, MediaError, MemorySpace, Module,
    Output, Overlay, PixelSource, Region, Sample, Snapshot, SnapshotError, Stop, UnsupportedLog, Voice,
};

use crate::dispatch::{Dispatcher, Knowledge};
use crate::lzexe::Lzexe;
use crate::{HookMode, Hooks, Isa, Ledger};

/// Ends a snapshot that holds what fast hooks know. The last byte is the version.
const TRAILER_MARK: &[u8] = b"UNDERCROFT HOOKS\x01";

pub struct Hooked {
    machine: Box<dyn Machine>,
    dispatcher: Dispatcher,
}

impl Hooked {
    /// Gives the machine back as it is, if no hook could ever apply.
    pub fn wrap(
        machine: Box<dyn Machine>,
        hooks: &Rc<Hooks>,
        mode: HookMode,
        ledger: Rc<RefCell<Ledger>>,
    ) -> Box<dyn Machine> {
        if mode == HookMode::Off || (hooks.is_empty() && hooks.isa != Isa::X86) {
            return machine;
        }
        let mut dispatcher = Dispatcher::new(hooks.clone(), mode, ledger);
        dispatcher.resume(&*machine, None);
        Box::new(Self { machine, dispatcher })
    }

    fn run_dispatching(&mut self, until: u64, mut observer: Option<&mut (dyn Observer + '_)>) -> Stop {
        self.dispatcher.before = None;
        loop {
            let mut joined = Joined::new(observer.as_deref_mut(), &mut self.dispatcher);
            let stop = self.machine.run(until, Some(&mut joined));
            if !joined.has_paused || stop != Stop::Paused {
                return stop;
            }
            self.dispatcher.before = Some(Rc::new(self.save()));
        }
    }
}

/// The caller's observer and then the dispatcher. Before both, it pauses if the dispatcher needs a state.
struct Joined<'a, 'b> {
    caller: Option<&'a mut (dyn Observer + 'b)>,
    dispatcher: &'a mut Dispatcher,
    /// Each one's interest, and their union.
    interests: [Interest; 3],
    has_paused: bool,
}

impl<'a, 'b> Joined<'a, 'b> {
    fn new(caller: Option<&'a mut (dyn Observer + 'b)>, dispatcher: &'a mut Dispatcher) -> Self {
        let mut joined = Self { caller, dispatcher, interests: Default::default(), has_paused: false };
        joined.follow_interests();
        joined
    }

    fn follow_interests(&mut self) {
        let Some(caller) = &self.caller else { return };
        let (first, second) = (caller.interest(), self.dispatcher.interest());
        if [first, second] != [&self.interests[0], &self.interests[1]] {
            self.interests = [first.clone(), second.clone(), first.union(second)];
        }
    }
}

impl Observer for Joined<'_, '_> {
    fn interest(&self) -> &Interest {
        if self.caller.is_some() { &self.interests[2] } else { self.dispatcher.interest() }
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        self.has_paused = core.control().is_some() && self.dispatcher.wants_state(core);
        let goes_on = !self.has_paused
            && self.caller.as_mut().is_none_or(|caller| caller.instruction(core))
            && (core.is_changed() || self.dispatcher.instruction(core));
        self.follow_interests();
        goes_on
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.caller.iter_mut().for_each(|caller| caller.transfer(transfer));
        self.dispatcher.transfer(transfer);
    }

    fn event(&mut self, event: &Event) {
        self.caller.iter_mut().for_each(|caller| caller.event(event));
        self.dispatcher.event(event);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.dispatcher.settled(core);
        let goes_on = self.caller.as_mut().is_none_or(|caller| caller.settled(core));
        self.follow_interests();
        goes_on
    }
}

/// A [`Snapshot`], taken apart. What fast hooks know follows the second half, which is not hashed and of which a
/// machine reads only the start. So the state opens with any hooks, or with none.
#[derive(Serialize, Deserialize)]
struct Halves {
    guest: ByteBuf,
    output: ByteBuf,
}

fn recast<T: serde::de::DeserializeOwned>(value: &impl Serialize) -> T {
    const SAME: &str = "both types have the same fields";
    rmp_serde::from_slice(&rmp_serde::to_vec_named(value).expect(SAME)).expect(SAME)
}

fn with_trailer(snapshot: &Snapshot, digest: &str, knowledge: &Knowledge) -> Snapshot {
    let mut halves: Halves = recast(snapshot);
    let trailer = rmp_serde::to_vec_named(&(digest, knowledge)).expect("derived state always serialises");
    halves.output.extend([&trailer[..], &(trailer.len() as u32).to_le_bytes(), TRAILER_MARK].concat());
    recast(&halves)
}

/// None unless it was made with the same hooks.
fn trailer_of(snapshot: &Snapshot, digest: &str) -> Option<Knowledge> {
    let halves: Halves = recast(snapshot);
    let (rest, &length) = halves.output.strip_suffix(TRAILER_MARK)?.split_last_chunk()?;
    let trailer = &rest[rest.len().checked_sub(u32::from_le_bytes(length) as usize)?..];
    let (made_with, knowledge): (String, _) = rmp_serde::from_slice(trailer).ok()?;
    (made_with == digest).then_some(knowledge)
}

/// Passes methods on to the machine.
macro_rules! pass_on {
    ($(fn $name:ident(&$($change:ident)? $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        $(pass_on!(@ $($change)?; $name($($argument: $type),*) $(-> $result)?);)*
    };
    (@ ; $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {
        fn $name(&self, $($argument: $type),*) $(-> $result)? { self.machine.$name($($argument),*) }
    };
    (@ mut; $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {
        fn $name(&mut self, $($argument: $type),*) $(-> $result)? { self.machine.$name($($argument),*) }
    };
}

impl Machine for Hooked {
    fn run(&mut self, until: u64, observer: Option<&mut dyn Observer>) -> Stop {
        let stop = if !self.dispatcher.is_idle() {
            self.run_dispatching(until, observer)
        } else if observer.is_none()
            && self.dispatcher.hooks.isa == Isa::X86
            && let Some(mut lzexe) = Lzexe::at_work_in(&*self.machine, &self.dispatcher.ledger)
        {
            self.machine.run(until, Some(&mut lzexe))
        } else {
            self.machine.run(until, observer)
        };
        if stop == Stop::Frame && !self.dispatcher.hooks.is_empty() {
            self.dispatcher.frame_ended(&*self.machine);
        }
        stop
    }

    fn save(&self) -> Snapshot {
        let (snapshot, Dispatcher { hooks, mode, knowledge, .. }) = (self.machine.save(), &self.dispatcher);
        if *mode == HookMode::Fast { with_trailer(&snapshot, &hooks.digest(), knowledge) } else { snapshot }
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.machine.restore(snapshot)?;
        let is_fast = self.dispatcher.mode == HookMode::Fast;
        let knowledge = is_fast.then(|| trailer_of(snapshot, &self.dispatcher.hooks.digest())).flatten();
        self.dispatcher.resume(&*self.machine, knowledge);
        Ok(())
    }

    pass_on! {
        fn counters(&) -> Counters;
        fn cycles_per_second(&) -> u64;
        fn set_output(&mut, output: Output);
        fn frame(&) -> &Frame;
        fn take_audio(&mut, samples: &mut Vec<Sample>);
        fn take_console(&mut) -> String;
        fn input(&mut, input: &Input) -> Result<(), MediaError>;
        fn cpus(&) -> Vec<CpuView>;
        fn spaces(&) -> Vec<MemorySpace>;
        fn peek(&, space: usize, address: u32, bytes: &mut [u8]);
        fn modules(&) -> Vec<Module>;
        fn unsupported(&) -> &UnsupportedLog;
        fn firmware_hash(&) -> String;
        fn overlay(&) -> Overlay;
        fn overlay_revision(&) -> u64;
        fn load_overlay(&mut, overlay: &Overlay) -> Result<(), MediaError>;
    }
}

#[deny(clippy::missing_trait_methods)]
impl Inspect for Hooked {
    pass_on! {
        fn canonical(&, space: usize, address: u32) -> u32;
        fn regions(&) -> Vec<Region>;
        fn take_written(&mut) -> Watched;
        fn beam(&) -> Beam;
        fn chips(&) -> Vec<Chip>;
        fn voices(&) -> Vec<Voice>;
        fn palette(&) -> Vec<u32>;
        fn indexed_frame(&) -> Option<Frame>;
        fn pixel_sources(&, x: u32, y: u32) -> Vec<PixelSource>;
        fn display_list(&) -> Vec<Command>;
        fn texture(&, command: usize) -> Option<Image>;
        fn layers(&) -> &'static [&'static str];
        fn draw_without(&, hidden: u32) -> Option<Frame>;
    }
}
