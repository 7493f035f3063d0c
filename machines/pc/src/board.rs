//! Everything that the CPU is plugged into, and the wires between the chips.

use std::cell::Cell;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Access, Bus, Clock, Memory, Space, Width};
use undercroft_machine::{Pipe, Rate, Scheduler, Stop, UnsupportedLog};
use undercroft_x86::{FarPointer, InterruptBus};

use crate::dma::Dma;
use crate::keyboard::{self, Keyboard};
use crate::opl::Opl;
use crate::pic::Pics;
use crate::pit::{self, Pit};
use crate::rom::SERVICE_PORT;
use crate::rtc::{self, Rtc};
use crate::sound::Mixer;
use crate::vga::Vga;
use crate::{Rom, memory_map};

pub const TIMER_IRQ: u8 = 0;
pub const KEYBOARD_IRQ: u8 = 1;
pub const RTC_IRQ: u8 = 8;

/// Bits of port 61h.
pub const SPEAKER_GATE: u8 = 0x01;
const SPEAKER_DATA: u8 = 0x02;

/// A byte through an 8-bit ISA port takes about a microsecond however fast the CPU is, and programs count on it.
const PORT_BYTES_PER_SECOND: u64 = 1_000_000;

/// The guest state of the board, apart from memory and the VGA. A chip's stored state moves only when the guest or an
/// event touches it, so it does not depend on where runs pause.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Chips {
    pub pics: Pics,
    pub pit: Pit,
    pub keyboard: Keyboard,
    pub rtc: Rtc,
    pub dma: Dma,
    pub opl: Opl,
    /// Port 61h, as written.
    pub port_b: u8,
    pub pipe: Pipe,
    pub missing_opcode: Option<String>,
    /// The guest has exited or is stuck, and the CPU will not run again.
    pub finished: bool,
}

impl Chips {
    pub fn speaker_enabled(&self) -> bool {
        self.port_b & SPEAKER_DATA != 0
    }
}

/// In the order that they fire on one cycle. The end of a frame comes after them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Timer,
    Keyboard,
    Rtc,
}

pub struct Board {
    pub memory: Memory,
    pub clock: Clock,
    pub cycles_per_second: u64,
    pub chips: Chips,
    pub vga: Vga,
    pub rom: Rom,
    /// One that the last service asked for.
    pub missing_label: Cell<Option<String>>,
    /// It follows from the chips, so it is not saved.
    scheduler: Scheduler<Event>,
    pub mixer: Option<Mixer>,
    /// The service that the last instruction called, and from where.
    pub call: Option<(&'static str, FarPointer)>,
    /// Why the run should return.
    pub stop: Option<Stop>,
    pub polls_want_console: bool,
    /// In code page 437.
    pub printed: Vec<u8>,
    pub unsupported: UnsupportedLog,
}

impl Board {
    pub fn new(cycles_per_second: u64, rom: Rom, polls_want_console: bool) -> Self {
        let mut memory = memory_map::new(&rom);
        Self {
            vga: Vga::new(cycles_per_second, &mut memory),
            memory,
            clock: Clock::default(),
            cycles_per_second,
            chips: Chips::default(),
            rom,
            missing_label: Cell::default(),
            scheduler: Scheduler::default(),
            mixer: None,
            call: None,
            stop: None,
            polls_want_console,
            printed: Vec::new(),
            unsupported: UnsupportedLog::default(),
        }
    }

    pub fn rate(&self, ticks_per_second: u64) -> Rate {
        Rate { ticks_per_second, cycles_per_second: self.cycles_per_second }
    }

    /// The time on a chip's own clock.
    pub fn ticks(&self, ticks_per_second: u64) -> u64 {
        self.rate(ticks_per_second).ticks_at(self.clock.now)
    }

    /// When the next event is due, or the frame ends.
    pub fn deadline(&self) -> u64 {
        self.scheduler.deadline().min(self.vga.frame_end())
    }

    /// Asks a chip when it will next do something that the guest can see.
    pub fn schedule(&mut self, event: Event) {
        let chips = &self.chips;
        let (ticks_per_second, tick) = match event {
            // While the request is latched, more edges change nothing.
            Event::Timer if chips.pics.is_latched(TIMER_IRQ) => (pit::TICKS_PER_SECOND, None),
            Event::Timer => (pit::TICKS_PER_SECOND, chips.pit.next_interrupt(self.ticks(pit::TICKS_PER_SECOND))),
            Event::Keyboard => (keyboard::TICKS_PER_SECOND, chips.keyboard.next_byte()),
            Event::Rtc => (rtc::TICKS_PER_SECOND, chips.rtc.next_interrupt()),
        };
        self.scheduler.set(event, tick.map(|tick| self.rate(ticks_per_second).cycle_of(tick)));
        self.clock.stop_by(self.scheduler.deadline());
    }

    #[inline]
    pub fn fire_due_events(&mut self) {
        while let Some((_, event)) = self.scheduler.pop_due(self.clock.now) {
            match event {
                Event::Timer => self.chips.pics.raise(TIMER_IRQ),
                Event::Keyboard => self.with_keyboard(Keyboard::receive_byte),
                Event::Rtc => self.with_rtc(Rtc::catch_up),
            }
        }
    }

    /// Passes on a change in a chip's IRQ line.
    pub fn drive_irq(&mut self, irq: u8, before: bool, after: bool) {
        match (before, after) {
            (false, true) => self.chips.pics.raise(irq),
            (true, false) => self.chips.pics.withdraw(irq),
            _ => {}
        }
    }

    pub fn with_keyboard<T>(&mut self, action: impl FnOnce(&mut Keyboard, u64) -> T) -> T {
        let (before, now) = (self.chips.keyboard.is_interrupting(), self.ticks(keyboard::TICKS_PER_SECOND));
        let result = action(&mut self.chips.keyboard, now);
        self.drive_irq(KEYBOARD_IRQ, before, self.chips.keyboard.is_interrupting());
        self.schedule(Event::Keyboard);
        result
    }

    pub fn with_rtc<T>(&mut self, action: impl FnOnce(&mut Rtc, u64) -> T) -> T {
        let (before, now) = (self.chips.rtc.is_interrupting(), self.ticks(rtc::TICKS_PER_SECOND));
        let result = action(&mut self.chips.rtc, now);
        self.drive_irq(RTC_IRQ, before, self.chips.rtc.is_interrupting());
        self.schedule(Event::Rtc);
        result
    }

    pub fn with_pics<T>(&mut self, action: impl FnOnce(&mut Pics) -> T) -> T {
        let latched = self.chips.pics.is_latched(TIMER_IRQ);
        let result = action(&mut self.chips.pics);
        if latched != self.chips.pics.is_latched(TIMER_IRQ) {
            self.schedule(Event::Timer);
        }
        result
    }

    /// Stops the CPU for good.
    pub fn finish(&mut self, stop: Stop) {
        if !std::mem::replace(&mut self.chips.finished, true) {
            self.stop = Some(stop);
        }
        self.clock.end_slice();
    }

    /// One byte of the CPU's access to a port.
    fn port_cycle<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.clock.now += self.cycles_per_second / PORT_BYTES_PER_SECOND;
        let requesting = self.chips.pics.is_requesting();
        let result = action(self);
        if requesting != self.chips.pics.is_requesting() {
            self.clock.end_slice();
        }
        result
    }
}

impl Bus for Board {
    #[inline(always)]
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    #[inline(always)]
    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn read_device(&mut self, access: Access) -> u32 {
        (0..access.width.bytes()).fold(0, |value, index| {
            let address = access.address + index;
            let byte = match access.space {
                Space::Memory => self.read_byte(address),
                Space::Port => self.port_cycle(|board| board.read_port(address as u16, access.pc.into())),
            };
            value | u32::from(byte) << (8 * index)
        })
    }

    fn steady_until(&mut self, access: Access, value: u32, mask: u32) -> u64 {
        match (access.space, access.width) {
            (Space::Port, Width::Byte) => self.port_steady_until(access.address as u16, value as u8, mask as u8),
            _ => 0,
        }
    }

    fn write_device(&mut self, access: Access, value: u32) {
        let pc = FarPointer::from(access.pc);
        if (access.space, access.address) == (Space::Port, SERVICE_PORT.into())
            && let Some(service) = self.rom.service_at(pc)
        {
            self.call = Some((service, pc));
            return self.clock.end_slice();
        }
        for (address, byte) in (access.address..access.address + access.width.bytes()).zip(value.to_le_bytes()) {
            match access.space {
                Space::Memory => self.write_byte(address, byte),
                Space::Port => self.port_cycle(|board| board.write_port(address as u16, byte, pc)),
            }
        }
    }
}

impl InterruptBus for Board {
    #[inline]
    fn interrupt_requested(&mut self) -> bool {
        self.chips.pics.is_requesting()
    }

    fn acknowledge_interrupt(&mut self) -> u8 {
        self.with_pics(Pics::acknowledge)
    }
}
