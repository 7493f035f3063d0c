//! The main board, as the CPU's bus.
//!
//! The CPU and the shifter take turns at memory, so the CPU's bus cycles start only on multiples of four cycles.

use std::fmt::Display;
use std::ops::Range;

use undercroft_cpu::{Access, Bus, Clock, Direction, Endian, Maker, Marks, Memory, Width};
use undercroft_m68k::{InterruptBus, Vector};
use undercroft_machine::UnsupportedLog;

use crate::blitter::Words;
use crate::charset::decode_character;
use crate::chips::{Chips, MFP_LEVEL, VBL_LEVEL};
use crate::events::Event;
use crate::io::{BUS_CYCLE, e_clock_wait};
use crate::map::{self, ADDRESS_MASK, CARTRIDGE, IO, MMU_SPACE, RESET_VECTORS, SERVICE_PORT};
use crate::mfp::TimerName;
use crate::outputs::Outputs;

/// What an acknowledge cycle takes beyond a plain bus cycle. An autovector also waits for the E clock.
const MFP_ACKNOWLEDGE_WAIT: u64 = 8;
const AUTOVECTOR_WAIT: u64 = 6;
const SPURIOUS_INTERRUPT: u8 = 24;

pub struct Board {
    pub memory: Memory,
    pub clock: Clock,
    pub chips: Chips,
    pub outputs: Outputs,
    pub rom: Range<u32>,
    /// The firmware service that the last instruction called.
    pub service: Option<u16>,
    pub frame_has_ended: bool,
    pub console: String,
    pub unsupported: UnsupportedLog,
    // These serve only the notes on what is unsupported.
    /// Who last wrote to an ACIA.
    pub keyboard_pc: u32,
    /// How often in this frame the video mode has changed, and who changed it last.
    pub mode_changes: (u32, u32),
    pub frames_of_mode_changes: u32,
}

impl Board {
    pub fn new(memory: Memory, chips: Chips, rom: Range<u32>) -> Self {
        Self {
            memory,
            clock: Clock { now: chips.video.beam.time(), ..Clock::default() },
            chips,
            outputs: Outputs::default(),
            rom,
            service: None,
            frame_has_ended: false,
            console: String::new(),
            unsupported: UnsupportedLog::default(),
            keyboard_pc: 0,
            mode_changes: (0, 0),
            frames_of_mode_changes: 0,
        }
    }

    pub fn note(&mut self, what: impl Display, pc: u32) {
        self.unsupported.note(what, format_args!("${:06X}", pc & ADDRESS_MASK));
    }

    pub fn print(&mut self, bytes: &[u8]) {
        self.console.extend(bytes.iter().copied().map(decode_character));
    }

    /// The cell of RAM at an address, if there is one.
    fn cell(&self, address: u32) -> Option<u32> {
        let Chips { bank_sizes, hardware, .. } = self.chips;
        if bank_sizes.fits(hardware.ram) {
            Some(address).filter(|&address| address < hardware.ram.bytes())
        } else {
            bank_sizes.translate(hardware, address)
        }
    }

    /// Whether a block is all ordinary RAM, at its own addresses.
    pub fn is_plain_ram(&self, address: u32, length: usize) -> bool {
        let ram = self.chips.hardware.ram;
        self.chips.bank_sizes.fits(ram)
            && address >= RESET_VECTORS.end
            && address as usize + length <= ram.bytes() as usize
    }

    /// Reads anything but a chip register. Where nothing answers, the bus floats high.
    pub fn read_memory(&self, address: u32, width: Width) -> u16 {
        let cell = match address {
            _ if (RESET_VECTORS.end..MMU_SPACE.end).contains(&address) => self.cell(address),
            _ => Some(address).filter(|_| !self.memory.marks(Width::Byte, address).contains(Marks::ABSENT)),
        };
        cell.map_or(width.mask(), |cell| self.memory.peek(Endian::Big, width, cell)) as u16
    }

    /// Gets ready for a write to RAM, and gives the cell that it reaches.
    #[inline]
    fn cell_to_write(&mut self, address: u32) -> Option<u32> {
        let cell = self.cell(address).filter(|&cell| cell.min(address) >= RESET_VECTORS.end)?;
        self.outputs.before_write(cell, self.clock.now, &self.chips, &self.memory);
        Some(cell)
    }

    fn is_register(&self, address: u32, width: Width) -> bool {
        address >= IO.start && map::answers(self.chips.hardware.model, address, width)
    }

    /// Reads a byte or an even word for a master other than the CPU: at once, and with no bus error.
    pub fn load(&mut self, address: u32, width: Width) -> u16 {
        let address = address & ADDRESS_MASK;
        if self.is_register(address, width) {
            self.chips.read(address, width, self.clock.now)
        } else {
            self.read_memory(address, width)
        }
    }

    /// Writes as [`load`](Self::load) reads. `pc` is whom to blame.
    pub fn store(&mut self, address: u32, width: Width, value: u16, maker: impl FnOnce() -> Maker, pc: u32) {
        let address = address & ADDRESS_MASK;
        if self.is_register(address, width) {
            self.write_register(address, width, value, pc);
        } else if let Some(cell) = self.cell_to_write(address) {
            self.memory.write_for(maker, cell, &value.to_be_bytes()[2 - width.bytes() as usize..]);
        }
    }

    /// [`store`](Self::store) for a block. The maker is told how far into it a part lies.
    pub fn store_bytes(&mut self, address: u32, bytes: &[u8], maker: impl Fn(u64) -> Maker, pc: u32) {
        let address = address & ADDRESS_MASK;
        if self.is_plain_ram(address, bytes.len()) {
            self.outputs.catch_up(self.clock.now, &self.chips, &self.memory);
            return self.memory.write_for(|| maker(0), address, bytes);
        }
        let mut done = 0;
        while let Some(&byte) = bytes.get(done) {
            let at = address.wrapping_add(done as u32);
            let (width, value) = match bytes.get(done + 1) {
                Some(&low) if at.is_multiple_of(2) => (Width::Word, u16::from_be_bytes([byte, low])),
                _ => (Width::Byte, byte.into()),
            };
            self.store(at, width, value, || maker(done as u64), pc);
            done += width.bytes() as usize;
        }
    }

    /// Lets the blitter have the bus.
    pub fn blit(&mut self, pc: u32) {
        let (mut blitter, now) = (self.chips.blitter, self.clock.now);
        self.memory.announce(|| blitter.event());
        self.clock.now = blitter.take_turn(&mut BlitterBus { board: self, pc }, now);
        self.chips.blitter = blitter;
        self.chips.wire_blitter();
    }

    /// Surrounds the CPU's dealings with a chip: what was due happens first, and the slice is cut to what comes of them.
    #[inline]
    fn with_chips<T>(&mut self, wait: u64, deal: impl FnOnce(&mut Self) -> T) -> T {
        self.clock.now += wait;
        self.fire_events();
        let level = self.chips.interrupt_level();
        let result = deal(self);
        self.clock.stop_by(if self.chips.interrupt_level() > level { 0 } else { self.chips.deadline() });
        result
    }

    fn acknowledge(&mut self, level: u8) -> Vector {
        let (chips, now) = (&mut self.chips, self.clock.now);
        if level == VBL_LEVEL {
            chips.vbl_is_pending = false;
        } else if level == MFP_LEVEL {
            // A timer that has run out again while pending interrupts only once.
            let involves_lines = chips.mfp.is_pending(TimerName::B);
            if involves_lines {
                chips.count_lines(now);
            }
            chips.mfp.catch_up(now);
            let vector = chips.mfp.acknowledge().unwrap_or(SPURIOUS_INTERRUPT);
            chips.wire_timers();
            if involves_lines {
                chips.wire_line_count();
            }
            return Vector::Number(vector);
        } else {
            chips.hbl_is_pending = false;
            chips.video.catch_up(now);
            chips.scheduler.set(Event::Hbl, Some(chips.video.beam.line_end(&chips.video.registers)));
        }
        Vector::Auto
    }
}

impl Bus for Board {
    const ALIGNMENT: u32 = BUS_CYCLE as u32;

    #[inline(always)]
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    #[inline(always)]
    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn read_device(&mut self, Access { address, width, .. }: Access) -> u32 {
        if address < IO.start {
            return self.read_memory(address, width).into();
        }
        let wait = self.chips.wait_states(address, Direction::Read, self.clock.now);
        self.with_chips(wait, |board| board.chips.read(address, width, board.clock.now)).into()
    }

    fn write_device(&mut self, Access { address, width, pc, .. }: Access, value: u32) {
        let is_firmware = || [&self.rom, &CARTRIDGE].iter().any(|range| range.contains(&(pc & ADDRESS_MASK)));
        if address < IO.start {
            if let Some(cell) = self.cell_to_write(address) {
                self.memory.poke(Endian::Big, width, cell, value);
            }
        } else if address == SERVICE_PORT && width == Width::Word && is_firmware() {
            self.service = Some(value as u16);
            self.clock.end_slice();
        } else {
            let wait = self.chips.wait_states(address, Direction::Write, self.clock.now);
            self.with_chips(wait, |board| board.write_register(address, width, value as u16, pc));
        }
    }

    fn steady_until(&mut self, Access { address, width, .. }: Access, value: u32, _mask: u32) -> u64 {
        if self.chips.is_steady(address, width, value as u8) { u64::MAX } else { 0 }
    }

    fn answers(&mut self, access: Access) -> bool {
        self.is_register(access.address, access.width)
    }
}

impl InterruptBus for Board {
    #[inline]
    fn interrupt_level(&mut self) -> u8 {
        self.chips.interrupt_level()
    }

    fn acknowledge_interrupt(&mut self, level: u8) -> Vector {
        let (before, after) = match level {
            MFP_LEVEL => (0, MFP_ACKNOWLEDGE_WAIT),
            _ => (e_clock_wait(self.clock.now), AUTOVECTOR_WAIT),
        };
        let vector = self.with_chips(before, |board| board.acknowledge(level));
        self.clock.now += after;
        vector
    }

    fn reset_devices(&mut self) {
        self.with_chips(0, |board| {
            board.outputs.mix(board.clock.now, &board.chips, &board.memory);
            board.chips.reset(board.clock.now);
        });
    }
}

struct BlitterBus<'a> {
    board: &'a mut Board,
    pc: u32,
}

impl Words for BlitterBus<'_> {
    fn load(&mut self, address: u32) -> u16 {
        self.board.memory.report_read(|| Maker::Dma { channel: "blitter", source: address.into() }, address & !1, 2);
        self.board.load(address & !1, Width::Word)
    }

    fn store(&mut self, address: u32, word: u16, source: u32) {
        let maker = || Maker::Dma { channel: "blitter", source: source.into() };
        self.board.store(address & !1, Width::Word, word, maker, self.pc);
    }
}
