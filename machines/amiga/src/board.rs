//! The main board, as the CPU's bus.
//!
//! A bus cycle lasts two slots, and needs chip RAM's bus in the second. The CIAs take theirs in step with the E clock.

use std::fmt::Display;

use undercroft_cpu::{Access, Bus, Clock, Endian, Maker, Memory, Width};
use undercroft_m68k::{InterruptBus, Vector};
use undercroft_machine::{Frame, Sample, UnsupportedLog};

use crate::CYCLES_PER_SLOT;
use crate::audio::Mixer;
use crate::chips::{Chips, Event};
use crate::cia::{Cia, SLOTS_PER_TICK};
use crate::map::{self, ADDRESS_MASK, CHIP_SPACE, ROM, ROM_BYTES, SERVICE_PORT, SLOW_SPACE, Target};
use crate::registers::{ADKCON, BPLCON0, COPCON, DMACON, INTENA, INTREQ, POTGO, REGISTER_MASK};
use crate::slots::Slots;
use crate::video::Painter;

const SLOTS_PER_ACCESS: u64 = 2;
/// The least that an access in step with the E clock takes beyond a plain one, in cycles.
const E_CLOCK_WAIT: u64 = 6;

pub struct Board {
    pub memory: Memory,
    pub clock: Clock,
    pub chips: Chips,
    pub slots: Slots,
    /// For the present slice.
    pub is_contended: bool,
    /// Those that the machine has yet to announce. One instruction can wait through several.
    pub frames_ended: u32,
    /// Whether the ROM may call services, and the one that the last instruction called.
    pub has_services: bool,
    pub service: Option<u16>,
    // The picture and the sound are made only while somebody wants them.
    pub painter: Option<Painter>,
    pub frame: Frame,
    pub mixer: Option<Mixer>,
    pub samples: Vec<Sample>,
    pub console: String,
    pub unsupported: UnsupportedLog,
}

/// The byte or the word at an address, from the word that holds it.
fn pick(word: u16, address: u32, width: Width) -> u16 {
    match width {
        Width::Byte => word.to_be_bytes()[address as usize % 2].into(),
        _ => word,
    }
}

impl Board {
    pub fn new(chips: Chips, has_services: bool) -> Self {
        let (clock, slots, painter, frame, mixer, samples, console, unsupported) = Default::default();
        let mut board = Self {
            memory: map::build(chips.hardware),
            clock,
            chips,
            slots,
            is_contended: false,
            frames_ended: 0,
            has_services,
            service: None,
            painter,
            frame,
            mixer,
            samples,
            console,
            unsupported,
        };
        board.mark_overlay();
        board
    }

    pub fn note(&mut self, what: impl Display, pc: u32) {
        self.unsupported.note(what, format_args!("${:06X}", pc & ADDRESS_MASK));
    }

    /// The Amiga's characters are Latin-1.
    pub fn print(&mut self, bytes: &[u8]) {
        self.console.extend(bytes.iter().copied().map(char::from));
    }

    /// Lets all happen that is due by `time`.
    #[inline(always)]
    fn catch_up(&mut self, time: u64) {
        if self.chips.scheduler.deadline() <= time {
            self.fire_events(time);
        }
        self.run_dma(time);
    }

    fn fire_events(&mut self, time: u64) {
        loop {
            // The copper may meanwhile set an event of its own.
            self.run_dma(self.chips.scheduler.deadline().min(time));
            let Some((due, event)) = self.chips.scheduler.pop_due(self.chips.time) else { return };
            match event {
                Event::CiaA => self.wire_cia(0, due),
                Event::CiaB => self.wire_cia(1, due),
                Event::Serial => self.shift_serial(due),
                Event::Keyboard => {
                    if let Some(byte) = self.chips.keyboard.wake(due, self.chips.cias[0].owes_serial()) {
                        self.chips.cias[0].receive(byte);
                        self.pass_on_cia_interrupt(0, due);
                    }
                    self.wire_keyboard();
                }
                Event::Swap => self.change_drives(|chips| chips.drives.finish_swaps()),
                Event::Index => {
                    self.chips.cias[1].pulse_flag();
                    self.pass_on_cia_interrupt(1, due);
                    self.wire_index(due);
                }
            }
        }
    }

    /// Brings every chip to the CPU's time, between two slices.
    pub fn settle(&mut self) {
        self.catch_up(self.clock.now / CYCLES_PER_SLOT);
        self.flush_blitter();
        self.run_audio();
    }

    #[inline(always)]
    fn target(&self, address: u32) -> Target {
        map::decode(address, self.chips.hardware, &self.chips.expansion)
    }

    /// Reads a byte or an even word with no side effects.
    pub fn peek(&self, address: u32, width: Width) -> u16 {
        let (address, chips) = (address & ADDRESS_MASK, &self.chips);
        let cell = |place: u32| self.memory.peek(Endian::Big, Width::Word, place & !1) as u16;
        let word = match self.target(address) {
            Target::Ram(_) if CHIP_SPACE.contains(&address) && chips.has_overlay() => {
                cell(ROM.start + address % ROM_BYTES)
            }
            Target::Ram(place) => cell(place),
            Target::Rom => cell(address),
            Target::Cias => chips.peek_cias(address).0,
            Target::Custom => chips.peek_custom(address as u16 & REGISTER_MASK),
            Target::Autoconfig => chips.expansion.read(address),
            Target::Nothing => 0,
        };
        pick(word, address, width)
    }

    /// Reads a byte or an even word at the chips' time. `pc` is whom to blame.
    #[inline]
    pub fn load(&mut self, address: u32, width: Width, pc: u32) -> u16 {
        match self.target(address & ADDRESS_MASK) {
            Target::Custom => pick(self.read_custom(address as u16 & REGISTER_MASK, pc), address, width),
            Target::Cias => pick(self.read_cias(address), address, width),
            _ => self.peek(address, width),
        }
    }

    /// Writes as [`load`](Self::load) reads. The 68000 puts a byte on both halves of the bus, and the chips take both.
    fn store(&mut self, address: u32, width: Width, value: u16, pc: u32) {
        let word = if width == Width::Byte { (value & 0xFF) * 0x101 } else { value };
        match self.target(address) {
            Target::Ram(place) => return self.memory.poke(Endian::Big, width, place, value.into()),
            Target::Rom | Target::Nothing => return,
            Target::Custom => {
                let register = address as u16 & REGISTER_MASK;
                self.write_custom(register, word, pc);
                if Self::is_inert(register) {
                    return;
                }
            }
            Target::Cias => self.write_cias(address, word, pc),
            Target::Autoconfig => {
                let written = self.chips.expansion.written(address, word);
                self.chips.expansion.change_to(written, &mut self.memory);
            }
        }
        self.clock.end_slice();
    }

    /// Writes a block for firmware or a debugger. Registers get whole words where the block has them. The maker is told
    /// how far into the block a part lies.
    pub fn store_bytes(&mut self, address: u32, bytes: &[u8], maker: impl Fn(u64) -> Maker, pc: u32) {
        let mut done = 0;
        while let Some(&byte) = bytes.get(done) {
            let (at, rest) = (address.wrapping_add(done as u32) & ADDRESS_MASK, &bytes[done..]);
            let maker = || maker(done as u64);
            done += if let Target::Ram(place) = self.target(at) {
                // Every RAM is made of banks as large as the ROM.
                let part = &rest[..rest.len().min((ROM_BYTES - place % ROM_BYTES) as usize)];
                self.memory.write_for(maker, place, part);
                part.len()
            } else {
                let (width, value) = match rest.get(1) {
                    Some(&low) if at.is_multiple_of(2) => (Width::Word, u16::from_be_bytes([byte, low])),
                    _ => (Width::Byte, byte.into()),
                };
                self.memory.report_write(maker, at, width.bytes());
                self.store(at, width, value, pc);
                width.bytes() as usize
            };
        }
    }

    fn wait_for_e_clock(&mut self) {
        self.clock.now = self.clock.now.next_multiple_of(SLOTS_PER_TICK * CYCLES_PER_SLOT) + E_CLOCK_WAIT;
    }

    /// Brings the chips to the end of the CPU's access, if it reaches one.
    #[inline(always)]
    fn reach(&mut self, address: u32) {
        match self.target(address) {
            Target::Cias => self.wait_for_e_clock(),
            Target::Custom => {}
            _ => return,
        }
        self.catch_up(self.clock.now / CYCLES_PER_SLOT + SLOTS_PER_ACCESS);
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

    fn read_device(&mut self, Access { address, width, pc, .. }: Access) -> u32 {
        let address = address & ADDRESS_MASK;
        self.reach(address);
        self.load(address, width, pc).into()
    }

    fn write_device(&mut self, Access { address, width, pc, .. }: Access, value: u32) {
        let address = address & ADDRESS_MASK;
        if address == SERVICE_PORT && width == Width::Word && self.has_services && ROM.contains(&(pc & ADDRESS_MASK)) {
            self.service = Some(value as u16);
            return self.clock.end_slice();
        }
        self.reach(address);
        self.store(address, width, value as u16, pc);
    }

    fn steady_until(&mut self, Access { address, width, .. }: Access, _value: u32, mask: u32) -> u64 {
        if self.target(address & ADDRESS_MASK) != Target::Custom {
            return 0;
        }
        let bits = if width == Width::Byte && address.is_multiple_of(2) { mask << 8 } else { mask };
        self.chips.steady_until(address as u16 & REGISTER_MASK, bits as u16).saturating_mul(CYCLES_PER_SLOT)
    }

    #[inline(always)]
    fn is_contended(&self) -> bool {
        self.is_contended
    }

    #[inline(always)]
    fn wait_for_bus(&mut self, Access { address, .. }: Access) {
        let is_chip_ram = CHIP_SPACE.contains(&address);
        if is_chip_ram || SLOW_SPACE.contains(&address) {
            let slot = self.claim_slot(self.clock.now / CYCLES_PER_SLOT + 1);
            self.clock.now = (slot - 1) * CYCLES_PER_SLOT;
            if is_chip_ram {
                self.flush_blitter_at(address);
            }
        }
    }
}

impl InterruptBus for Board {
    #[inline]
    fn interrupt_level(&mut self) -> u8 {
        self.chips.interrupts.level(self.chips.time)
    }

    /// On the board, the ROM's last bytes answer. They hold the autovectors' numbers.
    fn acknowledge_interrupt(&mut self, _level: u8) -> Vector {
        Vector::Auto
    }

    /// The RESET line stops DMA, interrupts and the drives, and brings the overlay back. The beam runs on.
    fn reset_devices(&mut self) {
        self.settle();
        let time = self.chips.time;
        self.replace_cia_a(Cia::at_reset(time));
        self.chips.cias[1] = Cia::at_reset(time);
        (0..2).for_each(|cia| self.wire_cia(cia, time));
        self.drive_floppies();
        self.change_drives(|chips| chips.drives.stop_motors());
        self.chips.disk.reset();
        for (register, value) in [DMACON, INTENA, INTREQ, ADKCON].map(|register| (register, 0x7FFF)) {
            self.write_custom(register, value, 0);
        }
        [BPLCON0, COPCON, POTGO].into_iter().for_each(|register| self.write_custom(register, 0, 0));
        self.chips.blitter = Default::default();
        let expansion = self.chips.expansion.reset();
        self.chips.expansion.change_to(expansion, &mut self.memory);
    }
}
