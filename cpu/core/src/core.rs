//! A CPU on its bus at an instruction boundary, as observers and hooks see it.

use crate::{Bus, Clock, Guest, Interpreter, Memory, Observer, Ops, PC, Width, Word, locate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Architecture {
    #[strum(serialize = "8086")]
    I8086,
    #[strum(serialize = "80286")]
    I80286,
    #[strum(serialize = "68000")]
    M68000,
    #[strum(serialize = "SH-2")]
    Sh2,
}

/// No CPU has more.
pub const MOST_REGISTERS: usize = 24;

/// An instruction that is about to run.
#[derive(Clone, Copy, Default)]
pub struct Glimpse {
    pub cpu: usize,
    pub clock: Clock,
    pub pc: u32,
    /// From its address on.
    pub code: [u8; 16],
    pub registers: [u32; MOST_REGISTERS],
}

pub trait Core {
    /// Its index among the machine's CPUs.
    fn cpu(&self) -> usize;

    fn architecture(&self) -> Architecture;

    /// On the x86, CS in the high half and IP in the low.
    fn pc(&self) -> u32;

    /// The canonical address of the next instruction.
    fn code_address(&self) -> u32;

    /// `now` is in the machine's cycles. `instructions` counts this CPU's, and so names a point in time.
    fn clock(&self) -> Clock;

    /// Each register's name and bits.
    fn register_names(&self) -> &'static [(&'static str, u8)];

    /// Fills in the registers, in that order.
    fn registers(&self, values: &mut [u32; MOST_REGISTERS]);

    /// In one call, for an observer of every instruction. Registers that the CPU lacks are left as they are.
    fn glimpse(&mut self, glimpse: &mut Glimpse);

    /// What [`Guest::execute`] works on.
    fn slots(&self) -> &[u32];

    /// The canonical form of an address that this CPU might use.
    fn canonical(&self, address: u32) -> u32;

    /// Reads RAM or ROM with no side effects. A device's bytes read as zero.
    fn peek(&self, address: u32, bytes: &mut [u8]);

    /// The way to change things, for hooks. A CPU that is only being reported on has none.
    fn control(&mut self) -> Option<&mut dyn Control>;

    /// Whether a hook has done something in the instruction's place.
    fn is_changed(&self) -> bool;
}

/// What a hook can do. Any of it takes the place of the instruction that was about to run.
pub trait Control {
    fn set_register(&mut self, index: usize, value: u32);

    /// As the CPU would, with devices and wait states.
    fn load(&mut self, width: Width, address: u32) -> u32;

    fn store(&mut self, width: Width, address: u32, value: u32);

    /// Counts the CPU's own cycles, and instructions, as having passed.
    fn spend(&mut self, cycles: u64, instructions: u64);

    /// In the CPU's own cycles, with the deadline of the slice.
    fn own_clock(&mut self) -> Clock;

    /// The array, and where in it an address is.
    fn place(&mut self, address: u32) -> Option<(&mut Memory, u32)>;
}

/// The [`Core`] of a running CPU.
pub struct Attached<'a, G, B> {
    cpu: &'a mut G,
    /// Reaching its parts takes a mutable borrow, although reading them changes nothing.
    bus: std::cell::RefCell<&'a mut B>,
    is_changed: bool,
    is_past: bool,
}

impl<'a, G: Guest, B: Bus> Attached<'a, G, B> {
    #[inline(always)]
    pub fn new(cpu: &'a mut G, bus: &'a mut B) -> Self {
        Self { cpu, bus: bus.into(), is_changed: false, is_past: false }
    }

    /// For a copy of a CPU that has since gone on, so that nothing can be changed.
    pub fn in_the_past(self) -> Self {
        Self { is_past: true, ..self }
    }

    fn change(&mut self) -> (&mut G, &mut B) {
        self.is_changed = true;
        (self.cpu, self.bus.get_mut())
    }
}

impl<G: Guest, B: Bus> Core for Attached<'_, G, B> {
    fn cpu(&self) -> usize {
        self.bus.borrow().cpu_index()
    }

    fn architecture(&self) -> Architecture {
        self.cpu.architecture()
    }

    fn pc(&self) -> u32 {
        G::visible_pc(self.cpu.slots()[usize::from(PC.0)])
    }

    fn code_address(&self) -> u32 {
        self.canonical(G::code_address(self.pc()))
    }

    fn clock(&self) -> Clock {
        self.bus.borrow_mut().machine_clock()
    }

    fn register_names(&self) -> &'static [(&'static str, u8)] {
        G::REGISTERS
    }

    fn registers(&self, values: &mut [u32; MOST_REGISTERS]) {
        self.cpu.read_registers(values);
    }

    fn glimpse(&mut self, glimpse: &mut Glimpse) {
        let (pc, bus) = (self.pc(), self.bus.get_mut());
        (glimpse.cpu, glimpse.clock, glimpse.pc) = (bus.cpu_index(), bus.machine_clock(), pc);
        let (memory, address) = (bus.memory(), G::code_address(pc));
        match locate::<B>(memory, address).and_then(|place| memory.plain_bytes(place)) {
            Some(code) => glimpse.code = code,
            None => memory.peek_canonical(address, &mut glimpse.code),
        }
        self.cpu.read_registers(&mut glimpse.registers);
    }

    fn slots(&self) -> &[u32] {
        self.cpu.slots()
    }

    fn canonical(&self, address: u32) -> u32 {
        self.bus.borrow_mut().memory().canonical(address)
    }

    fn peek(&self, address: u32, bytes: &mut [u8]) {
        self.bus.borrow_mut().memory().peek_canonical(address, bytes);
    }

    fn control(&mut self) -> Option<&mut dyn Control> {
        if self.is_past { None } else { Some(self) }
    }

    fn is_changed(&self) -> bool {
        self.is_changed
    }
}

impl<G: Guest, B: Bus> Control for Attached<'_, G, B> {
    fn set_register(&mut self, index: usize, value: u32) {
        let (cpu, bus) = self.change();
        cpu.set_register(index, value, bus.memory());
    }

    fn load(&mut self, width: Width, address: u32) -> u32 {
        let (cpu, bus) = self.change();
        Interpreter::new(cpu, bus).load(width, Word(address)).0
    }

    fn store(&mut self, width: Width, address: u32, value: u32) {
        let (cpu, bus) = self.change();
        Interpreter::new(cpu, bus).store(width, Word(address), Word(value));
    }

    fn spend(&mut self, cycles: u64, instructions: u64) {
        let clock = self.change().1.clock();
        clock.now += cycles;
        clock.instructions += instructions;
    }

    fn own_clock(&mut self) -> Clock {
        *self.bus.get_mut().clock()
    }

    fn place(&mut self, address: u32) -> Option<(&mut Memory, u32)> {
        let memory = self.bus.get_mut().memory();
        let place = locate::<B>(memory, address)? & memory.address_mask();
        Some((memory, place))
    }
}

/// Tells an observer what has been noted since the last call. Returns false if it pauses the run. The engine does this
/// between instructions, and a machine between slices.
#[inline(always)]
pub fn settle<G: Guest, B: Bus>(cpu: &mut G, bus: &mut B, observer: Option<&mut (dyn Observer + '_)>) -> bool {
    let Some(observer) = observer.filter(|_| bus.memory().has_news()) else { return true };
    bus.memory().tell(observer);
    let goes_on = observer.settled(&mut Attached::new(cpu, bus));
    bus.memory().observe(Some(observer));
    goes_on
}
