//! What a CPU is plugged into.

use crate::{Maker, Marks, Memory, Reach, WINDOW_BITS, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endian {
    Little,
    Big,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Memory,
    /// The x86's I/O ports.
    Port,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Read,
    Write,
}

/// An access by the instruction at `pc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub space: Space,
    pub address: u32,
    pub width: Width,
    pub pc: u32,
}

/// A CPU's time, in its own cycles. It starts instructions while `now` is before `deadline`; that stretch is a slice.
/// Where slices end is invisible to the guest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub now: u64,
    pub deadline: u64,
    /// Instructions completed. Each round of a repeated string instruction is one. Exact only between slices.
    pub instructions: u64,
}

impl Clock {
    /// Brings the deadline forward to `time`, unless it is earlier already.
    #[inline]
    pub fn stop_by(&mut self, time: u64) {
        self.deadline = self.deadline.min(time);
    }

    /// Returns to the machine after the current instruction.
    #[inline]
    pub fn end_slice(&mut self) {
        self.deadline = 0;
    }
}

/// A machine, as its CPU sees it. Plain RAM and ROM are reached without asking; the rest comes to the device methods,
/// which see the exact cycle and may add wait states to it or bring the deadline forward.
pub trait Bus {
    /// The CPU gets the bus only on multiples of this many cycles, a power of two.
    const ALIGNMENT: u32 = 1;

    /// Whether addresses reach the memory through its [windows](crate::Window), rather than wrapping at its size.
    const WINDOWED: bool = false;

    fn memory(&mut self) -> &mut Memory;

    fn clock(&mut self) -> &mut Clock;

    /// The running CPU's index among the machine's.
    #[inline(always)]
    fn cpu_index(&self) -> usize {
        0
    }

    /// The clock, with its times in the machine's cycles.
    #[inline(always)]
    fn machine_clock(&mut self) -> Clock {
        *self.clock()
    }

    /// Reads a port, or memory of which some byte is marked [`Marks::READ_DEVICE`].
    fn read_device(&mut self, access: Access) -> u32;

    /// Writes a port, or memory of which some byte is marked [`Marks::WRITE_DEVICE`].
    fn write_device(&mut self, access: Access, value: u32);

    /// Whether the CPU is competing for the bus, so that what an access costs depends on its cycle. It is then
    /// interpreted, and no access is plain. This must follow from the machine's state alone, and an access that makes
    /// it true must end the slice.
    #[inline(always)]
    fn is_contended(&self) -> bool {
        false
    }

    /// While the bus is contended, comes before each fetch, load and store, to move the clock on to a free cycle.
    fn wait_for_bus(&mut self, _access: Access) {}

    /// Lets a loop that polls a device be skipped. The device has just given `value`. Until the cycle returned, and
    /// unless an event comes first, each further read must give the same in the bits of `mask`, take as long, and leave
    /// nothing different from what the last of them alone would.
    fn steady_until(&mut self, _access: Access, _value: u32, _mask: u32) -> u64 {
        0
    }

    /// Whether a device takes an access although its first byte is marked [`Marks::ABSENT`]: some take only words.
    fn answers(&mut self, _access: Access) -> bool {
        false
    }
}

/// Where in the memory's array an address is, if anywhere.
#[inline(always)]
pub fn locate<B: Bus>(memory: &Memory, address: u32) -> Option<u32> {
    if B::WINDOWED { memory.window(address).map(|window| window.place(address)) } else { Some(address) }
}

/// Spends the wait states of a load or store in a window.
#[inline(always)]
pub(crate) fn pass_window<B: Bus>(bus: &mut B, direction: Direction, address: u32) {
    let memory = bus.memory();
    if let Some(window) = memory.window(address).filter(|_| B::WINDOWED) {
        memory.reach = memory.reach.and(Reach::Window(address >> WINDOW_BITS));
        bus.clock().now += u64::from(window.wait(direction));
    }
}

/// A CPU's read that cannot take the fast path.
pub fn read<B: Bus>(bus: &mut B, endian: Endian, access: Access) -> u32 {
    let (place, marks) = begin(bus, Direction::Read, access);
    let value = if marks.contains(Marks::READ_DEVICE) {
        let value = bus.read_device(access) & access.width.mask();
        bus.memory().last_read = value;
        value
    } else {
        bus.memory().peek(endian, access.width, place)
    };
    report(bus, Direction::Read, access, value);
    value
}

/// A CPU's write that cannot take the fast path.
pub fn write<B: Bus>(bus: &mut B, endian: Endian, access: Access, value: u32) {
    let ((place, marks), value) = (begin(bus, Direction::Write, access), value & access.width.mask());
    report(bus, Direction::Write, access, value);
    if marks.contains(Marks::WRITE_DEVICE) {
        if access.space == Space::Memory {
            bus.memory().note_written(access.address, access.width.bytes());
        }
        bus.write_device(access, value);
    } else {
        bus.memory().poke(endian, access.width, place, value);
    }
}

/// Gives an access's place in the array, and its marks. What is not in the array is a device.
#[inline(always)]
fn begin<B: Bus>(bus: &mut B, direction: Direction, access: Access) -> (u32, Marks) {
    let memory = bus.memory();
    let Some(place) = locate::<B>(memory, access.address).filter(|_| access.space == Space::Memory) else {
        memory.reach = Reach::Bus;
        return (0, Marks::DEVICE);
    };
    let marks = memory.marks(access.width, place);
    let lasting = marks.difference(Marks::CODE | Marks::CLEAN);
    if u32::from(lasting.bits()) & Marks::diverting(direction, Width::Byte) != 0 {
        memory.reach = Reach::Bus;
    }
    pass_window(bus, direction, access.address);
    (place, marks)
}

#[inline(always)]
fn report<B: Bus>(bus: &mut B, direction: Direction, Access { space, address, width, pc }: Access, value: u32) {
    bus.memory().report(|| Maker::Cpu { pc }, direction, space, (address, width.bytes()), Some(value));
}
