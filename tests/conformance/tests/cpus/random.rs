//! Runs random code on both engines, and compares everything that a guest or a device could see.
//!
//! The code modifies itself, a device adds wait states, raises interrupts and writes to memory, and interrupts come at
//! random cycles. Only the JIT's run is also paused at random, which must make no difference either. Some programs
//! are rich in loops that wait, copy or fill, and in some an observer watches bytes.

use std::fmt::Debug;
use std::ops::Range;

use fastrand::Rng;
use undercroft_cpu::{
    Access, Bus, Clock, Core, Guest, Interest, Marks, Memory, Observer, PAGE_SIZE, Transfer, Watched, settle,
};
use undercroft_jit::{Engine, EngineKind, HOST_HAS_JIT, Skipped};

/// Where the code is, and where most data accesses should go.
pub const CODE: Range<u32> = 0x1_0000..0x1_0400;
pub const DEVICE: Range<u32> = 0x1_2000..0x1_2400;
const TRACKED: Range<u32> = 0..0x2_0000;

const LEGS: usize = 300;

pub struct RandomBus<const ALIGNMENT: u32, const WINDOWED: bool = false> {
    pub memory: Memory,
    clock: Clock,
    /// The pending interrupt's number, which is never zero.
    pub interrupt: Option<u8>,
    /// Each device access, with its cycle and the value written.
    accesses: Vec<(u64, Access, u32)>,
    device: Rng,
}

impl<const ALIGNMENT: u32, const WINDOWED: bool> RandomBus<ALIGNMENT, WINDOWED> {
    pub fn new(memory: Memory, device: Rng) -> Self {
        Self { memory, clock: Clock::default(), interrupt: None, accesses: Vec::new(), device }
    }
}

impl<const ALIGNMENT: u32, const WINDOWED: bool> Bus for RandomBus<ALIGNMENT, WINDOWED> {
    const ALIGNMENT: u32 = ALIGNMENT;
    const WINDOWED: bool = WINDOWED;

    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn read_device(&mut self, access: Access) -> u32 {
        self.write_device(access, 0);
        self.device.u32(..)
    }

    fn write_device(&mut self, access: Access, value: u32) {
        self.accesses.push((self.clock.now, access, value));
        self.clock.now += self.device.u64(..7);
        match self.device.u8(..40) {
            0 => {
                self.interrupt = Some(self.device.u8(1..));
                self.clock.end_slice();
            }
            1 => self.memory.poke_bytes(self.device.u32(DEVICE.end..TRACKED.end), &[value as u8]),
            _ => {}
        }
    }
}

/// A CPU that can be set loose on random code.
pub trait Subject<const ALIGNMENT: u32, const WINDOWED: bool = false>: Guest + Clone + PartialEq + Debug {
    const ADDRESS_BITS: u32;

    /// Writes random code to [`CODE`], with whatever vectors and data it needs, and gives a CPU.
    fn create(rng: &mut Rng, memory: &mut Memory) -> Self;

    /// Sends the CPU back to one of a few places in the code, with registers that mostly point to useful places.
    fn restart(&mut self, rng: &mut Rng, memory: &Memory);

    fn run_slice(
        &mut self,
        engine: &mut Engine<Self, RandomBus<ALIGNMENT, WINDOWED>>,
        bus: &mut RandomBus<ALIGNMENT, WINDOWED>,
        observer: Option<&mut dyn Observer>,
    );

    /// A short loop that is, or nearly is, a wait, a copy or a fill.
    fn short_loop(rng: &mut Rng) -> Vec<u8>;
}

/// Notes what it is told of the bytes that it watches, and when.
#[derive(Default)]
struct Watcher {
    interest: Interest,
    heard: Vec<String>,
}

impl Observer for Watcher {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        self.heard.push(format!("{:X} at {} after {}", core.pc(), core.clock().now, core.clock().instructions));
        true
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.heard.push(format!("{transfer:X?}"));
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.instruction(core)
    }
}

struct Run<S: Subject<ALIGNMENT, WINDOWED>, const ALIGNMENT: u32, const WINDOWED: bool> {
    cpu: S,
    bus: RandomBus<ALIGNMENT, WINDOWED>,
    engine: Engine<S, RandomBus<ALIGNMENT, WINDOWED>>,
    script: Rng,
    watcher: Option<Watcher>,
}

impl<S: Subject<ALIGNMENT, WINDOWED>, const ALIGNMENT: u32, const WINDOWED: bool> Run<S, ALIGNMENT, WINDOWED> {
    fn new(seed: u64, engine: Engine<S, RandomBus<ALIGNMENT, WINDOWED>>) -> Self {
        let (mut script, mut memory) = (Rng::with_seed(seed), Memory::new(S::ADDRESS_BITS));
        let cpu = S::create(&mut script, &mut memory);
        for entry in CODE.step_by(CODE.len() / 16).filter(|_| seed % 4 == 3) {
            memory.poke_bytes(entry, &S::short_loop(&mut script));
        }
        memory.set_marks(DEVICE, Marks::DEVICE, true);
        memory.track_writes(TRACKED);
        Self {
            cpu,
            bus: RandomBus::new(memory, script.fork()),
            engine,
            script,
            watcher: seed.is_multiple_of(5).then(Watcher::default),
        }
    }

    /// Something happens, and then the CPU runs for a while, in slices of at most `slice` cycles.
    fn leg(&mut self, mut slice: impl FnMut() -> u64) {
        match self.script.u8(..8) {
            0 | 1 => self.bus.interrupt = Some(self.script.u8(1..)),
            2 => self.bus.memory.poke_bytes(self.script.u32(CODE), &[self.script.u8(..)]),
            _ => self.cpu.restart(&mut self.script, &self.bus.memory),
        }
        if let Some(watcher) = self.watcher.as_mut().filter(|_| self.script.u8(..20) == 0) {
            let (code, data) = (self.script.u32(CODE), self.script.u32(CODE.end..TRACKED.end));
            watcher.interest = Interest::watching([code..code + 8, data..data + 0x400]);
        }
        let end = self.bus.clock.now + self.script.u64(1..1500);
        while self.bus.clock.now < end {
            self.bus.clock.deadline = end.min(self.bus.clock.now.saturating_add(slice()));
            let mut observer = self.watcher.as_mut().map(|watcher| watcher as &mut dyn Observer);
            self.cpu.run_slice(&mut self.engine, &mut self.bus, observer.as_deref_mut().map(|observer| observer as _));
            settle(&mut self.cpu, &mut self.bus, observer);
        }
    }
}

/// Compares the engines on `programs` random programs, or on as many as `UNDERCROFT_RANDOM_PROGRAMS` says.
pub fn engines_agree<S: Subject<ALIGNMENT, WINDOWED>, const ALIGNMENT: u32, const WINDOWED: bool>(programs: u64) {
    let programs = std::env::var("UNDERCROFT_RANDOM_PROGRAMS").map_or(programs, |count| count.parse().unwrap());
    let (mut translated, mut total, mut modified) = (0, 0, 0);
    let (mut skipped, mut heard) = ([0; 3], 0);
    for seed in 0..programs {
        let mut reference = Run::<S, ALIGNMENT, WINDOWED>::new(seed, Engine::new(EngineKind::Interp));
        let mut jit = Run::<S, ALIGNMENT, WINDOWED>::new(seed, Engine::translating_after(1 + seed as u32 % 2));
        let mut pauses = Rng::with_seed(!seed);
        let code = |run: &Run<S, ALIGNMENT, WINDOWED>| run.bus.memory.save(CODE);
        for leg in 0..LEGS {
            let before = code(&reference);
            reference.leg(|| u64::MAX);
            jit.leg(|| if pauses.bool() { u64::MAX } else { pauses.u64(1..400) });
            let (ours, theirs, at) = (&mut jit.bus, &mut reference.bus, format!("seed {seed}, leg {leg}"));
            assert_eq!(std::mem::take(&mut ours.accesses), std::mem::take(&mut theirs.accesses), "{at}");
            assert_eq!(jit.cpu, reference.cpu, "{at}");
            assert_eq!(
                (ours.clock.now, ours.clock.instructions),
                (theirs.clock.now, theirs.clock.instructions),
                "{at}"
            );
            if let (Some(ours), Some(theirs)) = (&mut jit.watcher, &mut reference.watcher) {
                heard += ours.heard.len();
                assert_eq!(std::mem::take(&mut ours.heard), std::mem::take(&mut theirs.heard), "{at}");
            }
            if leg % 50 == 49 {
                assert!(ours.memory.bytes() == theirs.memory.bytes(), "memory differs at {at}");
                assert_eq!(written_pages(&mut ours.memory), written_pages(&mut theirs.memory), "{at}");
            }
            modified += u64::from(before.bytes.iter().zip(code(&reference).bytes).filter(|(a, b)| *a != b).count() > 1);
        }
        translated += jit.engine.translated_instructions();
        let Skipped { waiting, copying, filling } = jit.engine.skipped();
        skipped = [skipped[0] + waiting, skipped[1] + copying, skipped[2] + filling];
        total += jit.bus.clock.instructions;
    }
    println!("{translated} of {total} instructions were translated; the code modified itself in {modified} legs");
    println!("{skipped:?} were skipped in waits, copies and fills; observers heard {heard} things");
    assert!(heard > 0 && (!HOST_HAS_JIT || !skipped.contains(&0)));
    assert!(modified >= programs, "the code seldom modified itself");
    assert!(!HOST_HAS_JIT || translated * 3 > total, "only {translated} of {total} instructions were translated");
}

/// Within a page, the record depends on how the writes were divided.
fn written_pages(memory: &mut Memory) -> Watched {
    memory.take_written().ranges().iter().map(|range| range.start / PAGE_SIZE..range.end.div_ceil(PAGE_SIZE)).collect()
}
