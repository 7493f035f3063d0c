//! The operations, performed at once. This is the reference that the JIT must equal.

use crate::{Access, Bus, Direction, Event, EventKind, Guest, Marks, Ops, PC, Slot, Space, Width, Word, bus, locate};

/// One instruction's view of a CPU and its bus.
pub struct Interpreter<'a, G, B> {
    cpu: &'a mut G,
    bus: &'a mut B,
    pc: u32,
}

impl<'a, G: Guest, B: Bus> Interpreter<'a, G, B> {
    #[inline(always)]
    pub fn new(cpu: &'a mut G, bus: &'a mut B) -> Self {
        let pc = cpu.slots()[usize::from(PC.0)];
        Self { cpu, bus, pc }
    }

    #[inline(always)]
    fn access(&self, space: Space, width: Width, address: u32) -> Access {
        Access { space, address, width, pc: G::visible_pc(self.pc) }
    }

    #[inline(always)]
    fn memory_access(&mut self, width: Width, address: u32) -> Access {
        let address = if B::WINDOWED { address } else { address & self.bus.memory().address_mask() };
        self.access(Space::Memory, width, address)
    }

    /// Where in the array an access is, if it meets no mark.
    #[inline(always)]
    fn plain_place(&mut self, direction: Direction, width: Width, address: u32) -> Option<u32> {
        if self.bus.is_contended() {
            return None;
        }
        let memory = self.bus.memory();
        locate::<B>(memory, address).filter(|&place| !memory.diverts(direction, width, place))
    }

    #[inline(always)]
    fn begin_diverted(&mut self, width: Width, address: u32) -> Access {
        let access = self.memory_access(width, address);
        if self.bus.is_contended() {
            self.bus.wait_for_bus(access);
        }
        access
    }

    #[cold]
    #[inline(never)]
    fn fetch_diverted(&mut self, width: Width, address: u32) -> u32 {
        let access = self.begin_diverted(width, address);
        let memory = self.bus.memory();
        match locate::<B>(memory, address).filter(|&place| !memory.marks(width, place).contains(Marks::READ_DEVICE)) {
            Some(place) => memory.peek(G::ENDIAN, width, place),
            None => self.bus.read_device(access) & width.mask(),
        }
    }

    #[cold]
    #[inline(never)]
    fn load_diverted(&mut self, width: Width, address: u32) -> u32 {
        let access = self.begin_diverted(width, address);
        bus::read(self.bus, G::ENDIAN, access)
    }

    #[cold]
    #[inline(never)]
    fn store_diverted(&mut self, width: Width, address: u32, value: u32) {
        let access = self.begin_diverted(width, address);
        bus::write(self.bus, G::ENDIAN, access, value);
    }
}

impl<G: Guest, B: Bus> Ops for Interpreter<'_, G, B> {
    type Value = Word;

    #[inline(always)]
    fn constant(&self, value: u32) -> Word {
        Word(value)
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> Word {
        Word(self.cpu.slots()[usize::from(slot.0)])
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: Word) {
        debug_assert!(value.0 <= G::slot_width(slot).mask(), "{value:x?} is too wide for {slot:?}");
        self.cpu.slots_mut()[usize::from(slot.0)] = value.0;
    }

    #[inline(always)]
    fn pc(&self) -> u32 {
        self.pc
    }

    #[inline(always)]
    fn fetch(&mut self, width: Width, address: u32) -> u32 {
        match self.plain_place(Direction::Read, width, address) {
            Some(place) => self.bus.memory().peek(G::ENDIAN, width, place),
            None => self.fetch_diverted(width, address),
        }
    }

    #[inline(always)]
    fn fetch_ahead(&mut self, address: u32) -> Option<u64> {
        if B::WINDOWED { None } else { self.bus.memory().eight_code_bytes(address) }
    }

    #[inline(always)]
    fn load(&mut self, width: Width, address: Word) -> Word {
        let Some(place) = self.plain_place(Direction::Read, width, address.0) else {
            return Word(self.load_diverted(width, address.0));
        };
        bus::pass_window(self.bus, Direction::Read, address.0);
        Word(self.bus.memory().peek(G::ENDIAN, width, place))
    }

    #[inline(always)]
    fn store(&mut self, width: Width, address: Word, value: Word) {
        let Some(place) = self.plain_place(Direction::Write, width, address.0) else {
            return self.store_diverted(width, address.0, value.0);
        };
        bus::pass_window(self.bus, Direction::Write, address.0);
        self.bus.memory().poke_unmarked(G::ENDIAN, width, place, value.0);
    }

    fn port_in(&mut self, width: Width, port: Word) -> Word {
        let access = self.access(Space::Port, width, port.0);
        Word(bus::read(self.bus, G::ENDIAN, access))
    }

    fn port_out(&mut self, width: Width, port: Word, value: Word) {
        let access = self.access(Space::Port, width, port.0);
        bus::write(self.bus, G::ENDIAN, access, value.0);
    }

    #[inline(always)]
    fn is_plain(&mut self, direction: Direction, width: Width, address: Word) -> bool {
        self.plain_place(direction, width, address.0).is_some()
    }

    fn denied(&mut self, width: Width, address: Word, marks: Word) -> bool {
        let access = self.memory_access(width, address.0);
        let met = self.bus.memory().marks(Width::Byte, address.0) & Marks::from_bits_retain(marks.0 as u8);
        if met == Marks::ABSENT { !self.bus.answers(access) } else { !met.is_empty() }
    }

    #[inline(always)]
    fn cycles(&mut self, count: u32) {
        self.bus.clock().now += u64::from(count);
    }

    #[inline(always)]
    fn variable_cycles(&mut self, count: Word, most: u32) {
        debug_assert!(count.0 <= most, "{} cycles exceed the stated {most}", count.0);
        self.cycles(count.0);
    }

    #[inline(always)]
    fn align(&mut self) {
        let clock = self.bus.clock();
        clock.now = clock.now.next_multiple_of(B::ALIGNMENT.into());
    }

    #[inline(always)]
    fn now(&mut self) -> Word {
        Word(self.bus.clock().now as u32)
    }

    #[inline(always)]
    fn rarely(&mut self, condition: Word) -> bool {
        condition.0 != 0
    }

    #[inline(always)]
    fn branch(&mut self, condition: Word, mut arm: impl FnMut(&mut Self, bool)) {
        arm(self, condition.0 != 0);
    }

    fn end_slice(&mut self) {
        self.bus.clock().end_slice();
    }

    fn announce_exception(&mut self, vector: u8) {
        self.bus.memory().announce(|| Event::vector(EventKind::Exception, vector));
    }
}
