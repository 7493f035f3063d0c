//! Which chip answers at which port.

use std::ops::RangeInclusive;

use undercroft_machine::Stop;
use undercroft_x86::FarPointer;

use crate::board::{Board, Event, SPEAKER_GATE, TIMER_IRQ};
use crate::keyboard::{Keyboard, Request};
use crate::rtc::Rtc;
use crate::{OPEN_BUS, opl, pit, vga};

const PORT_B_WRITABLE: u8 = 0x0F;
const PORT_B_REFRESH: u8 = 0x10;
const PORT_B_TIMER_OUT: u8 = 0x20;
/// Memory is refreshed every 15 µs, at the count that every BIOS gives counter 1.
const REFRESH_TICKS: u64 = 18;

/// The floppy controller's motors, which programs turn off before they take the timer over.
const FLOPPY_MOTORS: u16 = 0x3F2;

/// Where programs look for hardware that this PC does not have. Finding nothing is the right answer, and needs no note.
const ABSENT: [RangeInclusive<u16>; 9] = [
    0x063..=0x063, // The XT's 8255
    0x092..=0x092, // The PS/2's A20 gate
    0x0EB..=0x0FF, // Ports written for the delay alone; the coprocessor
    0x200..=0x28F, // Joystick, Sound Blaster, Game Blaster, a parallel port
    0x2E8..=0x2FF, // Serial ports; where drivers wake a Sound Blaster
    0x300..=0x36F, // MPU-401, Gravis UltraSound
    0x378..=0x38F, // A parallel port, an OPL3's second half, AdLib Gold
    0x3E8..=0x3EF, // A serial port
    0x3F8..=0x3FF, // A serial port
];

enum Device {
    Dma,
    Pics,
    Pit,
    KeyboardData,
    PortB,
    /// Where programs written for the XT read counter 2's OUT.
    PortC,
    KeyboardCommand,
    RtcIndex,
    RtcData,
    OplAddress,
    OplData,
    Vga,
    Absent,
    Unknown,
}

#[inline]
fn decode(port: u16) -> Device {
    match port {
        _ if vga::PORTS.contains(&port) => Device::Vga,
        0x00..=0x0F | 0x80..=0x8F | 0xC0..=0xDF => Device::Dma,
        0x20 | 0x21 | 0xA0 | 0xA1 => Device::Pics,
        0x40..=0x5F => Device::Pit,
        0x60 => Device::KeyboardData,
        0x61 => Device::PortB,
        0x62 => Device::PortC,
        0x64 => Device::KeyboardCommand,
        0x70 => Device::RtcIndex,
        0x71 => Device::RtcData,
        0x388 => Device::OplAddress,
        0x389 => Device::OplData,
        _ if ABSENT.iter().any(|ports| ports.contains(&port)) => Device::Absent,
        _ => Device::Unknown,
    }
}

impl Board {
    pub fn read_port(&mut self, port: u16, pc: FarPointer) -> u8 {
        self.fire_due_events();
        match decode(port) {
            Device::Vga => self.vga.read_port(port, self.clock.now),
            Device::Dma => self.chips.dma.read(port),
            Device::Pics => self.with_pics(|pics| pics.read(port)),
            Device::Pit => self.chips.pit.read(port, self.ticks(pit::TICKS_PER_SECOND)),
            Device::KeyboardData => self.with_keyboard(Keyboard::read_data),
            Device::PortB => self.read_port_b(),
            Device::PortC => self.read_port_b() & PORT_B_TIMER_OUT,
            Device::KeyboardCommand => self.chips.keyboard.read_status(),
            Device::RtcData => self.with_rtc(Rtc::read),
            Device::OplAddress => self.chips.opl.read_status(self.ticks(opl::SAMPLES_PER_SECOND)),
            Device::RtcIndex | Device::OplData | Device::Absent => OPEN_BUS,
            Device::Unknown => {
                self.unsupported.note(format_args!("read of port {port:04X}h"), pc);
                OPEN_BUS
            }
        }
    }

    /// See [`Bus::steady_until`](undercroft_cpu::Bus::steady_until).
    pub fn port_steady_until(&self, port: u16, value: u8, mask: u8) -> u64 {
        match decode(port) {
            Device::Vga => self.vga.steady_until(port, value, mask, self.clock.now),
            Device::KeyboardCommand if self.chips.keyboard.read_status() == value => u64::MAX,
            _ => 0,
        }
    }

    pub fn write_port(&mut self, port: u16, value: u8, pc: FarPointer) {
        self.fire_due_events();
        let mut left_out = None;
        match decode(port) {
            Device::Vga => left_out = self.vga.write_port(port, value, self.clock.now, &mut self.memory),
            Device::Dma => self.chips.dma.write(port, value),
            Device::Pics => left_out = self.with_pics(|pics| pics.write(port, value)),
            Device::Pit => self.write_pit(port, value),
            Device::KeyboardData => self.write_keyboard(pc, |keyboard, now| keyboard.write_data(value, now)),
            Device::PortB => self.write_port_b(value),
            Device::KeyboardCommand => self.write_keyboard(pc, |keyboard, _| keyboard.write_command(value)),
            Device::RtcIndex => self.chips.rtc.select(value),
            Device::RtcData => left_out = self.with_rtc(|rtc, now| rtc.write(value, now)),
            Device::OplAddress => self.chips.opl.select(value),
            Device::OplData => left_out = self.write_opl(value),
            Device::PortC | Device::Absent => {}
            Device::Unknown if port == FLOPPY_MOTORS => {}
            Device::Unknown => self.unsupported.note(format_args!("write to port {port:04X}h"), pc),
        }
        if let Some(feature) = left_out {
            self.unsupported.note(feature, pc);
        }
    }

    fn follow_speaker(&mut self) {
        if let Some(mixer) = &mut self.mixer {
            mixer.follow_speaker(&self.chips, self.clock.now);
        }
    }

    fn write_pit(&mut self, port: u16, value: u8) {
        self.follow_speaker();
        let tick = self.ticks(pit::TICKS_PER_SECOND);
        let before = self.chips.pit.timer(tick).out();
        self.chips.pit.write(port, value, tick);
        self.drive_irq(TIMER_IRQ, before, self.chips.pit.timer(tick).out());
        self.schedule(Event::Timer);
    }

    fn read_port_b(&self) -> u8 {
        let tick = self.ticks(pit::TICKS_PER_SECOND);
        let refresh = if tick / REFRESH_TICKS % 2 == 1 { PORT_B_REFRESH } else { 0 };
        self.chips.port_b | refresh | if self.chips.pit.speaker(tick).out() { PORT_B_TIMER_OUT } else { 0 }
    }

    fn write_port_b(&mut self, value: u8) {
        self.follow_speaker();
        self.chips.port_b = value & PORT_B_WRITABLE;
        self.chips.pit.set_speaker_gate(value & SPEAKER_GATE != 0, self.ticks(pit::TICKS_PER_SECOND));
    }

    fn write_keyboard(&mut self, pc: FarPointer, write: impl FnOnce(&mut Keyboard, u64) -> Option<Request>) {
        match self.with_keyboard(write) {
            Some(Request::Unsupported(what)) => self.unsupported.note(what, pc),
            Some(Request::Reset) => {
                self.unsupported.note("a reset by the keyboard controller", pc);
                self.finish(Stop::Stuck(format!("the program at {pc} reset the processor")));
            }
            None => {}
        }
    }

    fn write_opl(&mut self, value: u8) -> Option<&'static str> {
        if let Some(mixer) = &mut self.mixer {
            mixer.follow_opl(&self.chips, self.clock.now);
        }
        self.memory
            .announce(|| undercroft_cpu::Event::sound_write("OPL2", self.chips.opl.selected().into(), value.into()));
        self.chips.opl.write(value, self.ticks(opl::SAMPLES_PER_SECOND));
        self.chips.opl.is_speaking().then_some("the OPL2's composite sine mode")
    }
}
