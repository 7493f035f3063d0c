//! The engines that run a CPU: a loop around its interpreter, and a JIT that gives the same result.

#[cfg_attr(
    not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little", unix))),
    path = "no_translator.rs"
)]
mod translator;

use undercroft_cpu::{Attached, Bus, Core, Guest, Interest, Marks, Observer, PC, Width, locate, settle};

use crate::translator::Translator;

/// Whether this host has a JIT. Others interpret, whichever engine is asked for.
pub const HOST_HAS_JIT: bool =
    cfg!(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little", unix)));

/// How often a jump's target is reached before it is translated. Translating costs about as much as interpreting a few
/// hundred times.
const HOT: u32 = 48;

/// Which engine runs the guest. Both give the same result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum EngineKind {
    #[default]
    Jit,
    Interp,
    /// The JIT without the exact hooks for loops.
    #[strum(serialize = "jit-alone")]
    JitAlone,
}

/// How many instructions the exact hooks for loops have stood in for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// In loops that write nothing: polls and delays.
    pub waiting: u64,
    pub copying: u64,
    pub filling: u64,
}

/// How far translated code took an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Translated {
    Wholly,
    /// It met something rare, such as a fault, and handed the instruction to the interpreter.
    HandedOver,
    /// The instruction is one that is always interpreted.
    Declined,
}

/// Runs one CPU on one bus. It holds no guest state, so it needs no saving and survives a restore.
pub struct Engine<G: Guest, B: Bus> {
    translator: Option<Translator<G, B>>,
}

impl<G: Guest, B: Bus> Engine<G, B> {
    pub fn new(kind: EngineKind) -> Self {
        match kind {
            EngineKind::Jit => Self::translating_after(HOT),
            EngineKind::JitAlone => Self { translator: Translator::new(HOT, false) },
            EngineKind::Interp => Self { translator: None },
        }
    }

    /// A JIT that translates code once it has been reached `visits` times.
    pub fn translating_after(visits: u32) -> Self {
        Self { translator: Translator::new(visits, true) }
    }

    /// Runs until the clock's deadline. Returns false if the observer paused the run. What the last instruction did is
    /// left for the machine to [`settle`], once it has dealt with the end of the slice. The memory must have been told
    /// to [observe](undercroft_cpu::Memory::observe) for this observer.
    pub fn run(&mut self, cpu: &mut G, bus: &mut B, observer: Option<&mut (dyn Observer + '_)>) -> bool {
        match (observer, &mut self.translator) {
            (Some(observer), _) => return self.run_observed(cpu, bus, observer),
            (None, Some(translator)) if !bus.is_contended() => translator.run(cpu, bus),
            (None, _) => {
                while has_time(bus) {
                    interpret(cpu, bus);
                }
            }
        }
        true
    }

    fn run_observed(&mut self, cpu: &mut G, bus: &mut B, observer: &mut dyn Observer) -> bool {
        while has_time(bus) {
            if !settle(cpu, bus, Some(observer)) {
                return false;
            }
            let index = bus.cpu_index();
            let wishes = |interest: &Interest| (interest.follows(index), interest.every_access, interest.is_steady);
            let (is_followed, wants_accesses, is_steady) = bus.memory().interest().map(wishes).unwrap_or_default();
            if is_followed || starts_on_watch(cpu, bus) {
                let mut core = Attached::new(cpu, bus);
                if !observer.instruction(&mut core) {
                    return false;
                }
                let is_replaced = core.is_changed();
                if !is_steady {
                    bus.memory().observe(Some(observer));
                }
                if !is_replaced {
                    interpret(cpu, bus);
                }
            } else if let Some(translator) = self.translator.as_mut().filter(|_| !wants_accesses && !bus.is_contended())
            {
                translator.run(cpu, bus);
            } else {
                interpret(cpu, bus);
            }
        }
        true
    }

    /// Runs exactly one instruction, whatever the deadline; a JIT translates it alone first.
    pub fn step(&mut self, cpu: &mut G, bus: &mut B) -> Translated {
        let translated = self.translator.as_mut().map_or(Translated::Declined, |translator| translator.step(cpu, bus));
        if translated != Translated::Wholly {
            interpret(cpu, bus);
        }
        translated
    }

    pub fn skipped(&self) -> Skipped {
        self.translator.as_ref().map(Translator::skipped).unwrap_or_default()
    }

    /// How many instructions have run as translated code, or in a loop that has an exact hook.
    pub fn translated_instructions(&self) -> u64 {
        self.translator.as_ref().map_or(0, Translator::translated_instructions)
    }
}

#[inline(always)]
fn starts_on_watch<G: Guest, B: Bus>(cpu: &G, bus: &mut B) -> bool {
    let (address, memory) = (G::code_address(pc_of(cpu)), bus.memory());
    // Marks rule most addresses out more quickly.
    let may_be = |place| memory.marks(Width::Byte, place).intersects(Marks::WATCHED | Marks::READ_DEVICE);
    locate::<B>(memory, address).is_none_or(may_be) && memory.is_watched(address)
}

/// Whether an observer must hear of something before the next instruction runs.
#[inline(always)]
fn needs_observer<G: Guest, B: Bus>(cpu: &G, bus: &mut B) -> bool {
    bus.memory().is_observed() && (bus.memory().has_news() || starts_on_watch(cpu, bus))
}

#[inline(always)]
fn has_time<B: Bus>(bus: &mut B) -> bool {
    let clock = bus.clock();
    clock.now < clock.deadline
}

#[inline(always)]
fn pc_of<G: Guest>(cpu: &G) -> u32 {
    cpu.slots()[usize::from(PC.0)]
}

/// Never inlined, so that the interpreter is compiled once.
#[inline(never)]
fn interpret<G: Guest, B: Bus>(cpu: &mut G, bus: &mut B) {
    cpu.step(bus);
    bus.clock().instructions += 1;
}
