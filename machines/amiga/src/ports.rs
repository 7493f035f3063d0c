//! How the two CIAs are wired.
//!
//! | | CIA-A, on the low byte, when A12 is low | CIA-B, on the high byte, when A13 is low |
//! |---|---|---|
//! | Port A | Overlay, power light, drive status, fire buttons | Handshake lines, with nothing on them |
//! | Port B | Parallel port, with nothing on it | Drive control |
//! | TOD | Frames | Lines |
//! | Others | The keyboard's data | The index pulse |
//! | Interrupt | PORTS, level 2 | EXTER, level 6 |

use undercroft_cpu::Marks;
use undercroft_machine::MediaError;

use crate::board::Board;
use crate::chips::{Chips, Event};
use crate::cia::{Cia, DDRB, PRA, PRB};
use crate::interrupts::Source;

// CIA-A's port A.
const OVL: u8 = 1;
const LED: u8 = 1 << 1;
const FIR0: u8 = 1 << 6;
const FIR1: u8 = 1 << 7;

const SWAP_SECONDS: u64 = 2;

fn is_selected(cia: usize, address: u32) -> bool {
    address >> (12 + cia) & 1 == 0
}

fn register_at(address: u32) -> u8 {
    (address >> 8) as u8 & 15
}

impl Chips {
    pub fn has_overlay(&self) -> bool {
        self.cias[0].output(PRA) & OVL != 0
    }

    pub fn led_is_on(&self) -> bool {
        self.cias[0].output(PRA) & LED == 0
    }

    /// The word at an address, and the CIAs as reading it leaves them.
    pub fn peek_cias(&self, address: u32) -> (u16, [Cia; 2]) {
        let (mut cias, register) = (self.cias, register_at(address));
        let mut bytes = [0xFF; 2];
        for (number, cia) in cias.iter_mut().enumerate().filter(|&(number, _)| is_selected(number, address)) {
            cia.catch_up(self.time);
            bytes[number] = cia.read(register);
        }
        if register == PRA && is_selected(0, address) {
            let pressed = (FIR0 * u8::from(self.mouse.buttons[0])) | (FIR1 * u8::from(self.joystick.fire));
            bytes[0] &= self.drives.status(self.time) & !pressed;
        }
        (u16::from_le_bytes(bytes), cias)
    }
}

impl Board {
    /// Paula sees the level of a CIA's line, so its request cannot be cleared while that stays low.
    #[inline]
    pub fn pass_on_cia_interrupt(&mut self, cia: usize, time: u64) {
        if self.chips.cias[cia].is_interrupting {
            self.chips.interrupts.raise([Source::PORTS, Source::EXTER][cia], time);
        }
    }

    /// Follows anything that may have changed a CIA's timers or its interrupts.
    pub fn wire_cia(&mut self, cia: usize, time: u64) {
        self.chips.cias[cia].catch_up(time);
        self.pass_on_cia_interrupt(cia, time);
        self.chips.scheduler.set([Event::CiaA, Event::CiaB][cia], self.chips.cias[cia].next_event());
    }

    pub fn read_cias(&mut self, address: u32) -> u16 {
        let (before, value) = (self.chips.cias.map(|cia| cia.is_interrupting), self.chips.peek_cias(address));
        self.chips.cias = value.1;
        for cia in (0..2).filter(|&cia| before[cia]) {
            if !self.chips.cias[cia].is_interrupting {
                self.wire_cia(cia, self.chips.time);
                self.clock.end_slice();
            }
        }
        value.0
    }

    pub fn write_cias(&mut self, address: u32, value: u16, pc: u32) {
        let (register, time) = (register_at(address), self.chips.time);
        for cia in (0..2).filter(|&cia| is_selected(cia, address)) {
            let mut written = self.chips.cias[cia];
            written.catch_up(time);
            written.write(register, value.to_le_bytes()[cia]);
            if written.wants_timers_on_port_b() {
                self.note("a CIA timer's output on port B", pc);
            }
            if written.counts_cnt() {
                self.note("a CIA timer that counts pulses of CNT", pc);
            }
            if cia == 0 {
                self.replace_cia_a(written);
            } else {
                self.chips.cias[1] = written;
                if matches!(register, PRB | DDRB) {
                    self.drive_floppies();
                }
            }
            self.wire_cia(cia, time);
        }
    }

    pub fn replace_cia_a(&mut self, cia: Cia) {
        let before = self.chips.cias[0];
        let changed = before.output(PRA) ^ cia.output(PRA);
        if changed & LED != 0 {
            self.mix();
        }
        self.chips.cias[0] = cia;
        if changed & OVL != 0 {
            self.mark_overlay();
        }
        if before.is_sending() && !cia.is_sending() {
            self.chips.keyboard.handshake(self.chips.time);
            self.wire_keyboard();
        }
    }

    pub fn mark_overlay(&mut self) {
        self.memory.set_marks(0..self.chips.hardware.chip.bytes(), Marks::READ_DEVICE, self.chips.has_overlay());
    }

    pub fn wire_keyboard(&mut self) {
        self.chips.scheduler.set(Event::Keyboard, self.chips.keyboard.due);
    }

    pub fn drive_floppies(&mut self) {
        self.change_drives(|chips| chips.drives.set_port(chips.cias[1].output(PRB), chips.time));
    }

    pub fn insert_disk(&mut self, drive: usize, disk: Option<usize>) -> Result<(), MediaError> {
        self.change_drives(|chips| chips.drives.insert(drive, disk))?;
        let chips = &mut self.chips;
        chips.scheduler.set(Event::Swap, Some(chips.time + SWAP_SECONDS * chips.hardware.standard.slots_per_second()));
        Ok(())
    }

    /// Surrounds anything that may put another track, or none, under the head.
    pub fn change_drives<T>(&mut self, change: impl FnOnce(&mut Chips) -> T) -> T {
        self.run_disk();
        let result = change(&mut self.chips);
        self.wire_index(self.chips.time);
        result
    }

    pub fn wire_index(&mut self, time: u64) {
        let next = self.chips.drives.passing().map(|_| (time + 1).next_multiple_of(self.chips.turn()));
        self.chips.scheduler.set(Event::Index, next);
    }
}
