//! The 8520 CIA: two ports, two timers on the E clock, a 24-bit event counter with an alarm, and a shift register.
//!
//! Nothing pulses its CNT pin, and the timers' outputs do not reach port B.

mod timer;

use serde::{Deserialize, Serialize};

use timer::Timer;

/// The E clock is a tenth of the CPU's.
pub const SLOTS_PER_TICK: u64 = 5;

pub const PRA: u8 = 0;
pub const PRB: u8 = 1;
const DDRA: u8 = 2;
pub const DDRB: u8 = 3;
const TALO: u8 = 4;
const TAHI: u8 = 5;
const TBLO: u8 = 6;
const TBHI: u8 = 7;
const TODLOW: u8 = 8;
const TODHI: u8 = 10;
const SDR: u8 = 12;
const ICR: u8 = 13;
const CRA: u8 = 14;
const CRB: u8 = 15;

// ICR's bits.
const TA: u8 = 1;
const TB: u8 = 1 << 1;
const ALRM: u8 = 1 << 2;
const SP: u8 = 1 << 3;
const FLG: u8 = 1 << 4;
/// IR when read, and SET when written.
const TOP_BIT: u8 = 1 << 7;

const PBON: u8 = 1 << 1;
const INMODE_CNT: u8 = 1 << 5;
/// In CRA.
const SPMODE_OUTPUT: u8 = 1 << 6;
/// In CRB.
const INMODE_TIMER_A: u8 = 1 << 6;
const ALARM: u8 = 1 << 7;

const TOD_MASK: u32 = 0xFF_FFFF;
/// Timer A's underflows to shift a byte out.
const SHIFTS_PER_BYTE: u8 = 16;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Tod {
    count: u32,
    alarm: u32,
    /// Reading the top byte holds all three until the lowest is read.
    held: Option<u32>,
    /// Writing the top byte stops the count until the lowest is written.
    is_stopped: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cia {
    ports: [u8; 2],
    directions: [u8; 2],
    timers: [Timer; 2],
    tod: Tod,
    serial: u8,
    /// For the byte that is going out, and any that waits behind it.
    shifts_left: u8,
    flags: u8,
    mask: u8,
    /// The interrupt pin, which only reading ICR releases.
    pub is_interrupting: bool,
    /// The tick up to which the timers have run.
    tick: u64,
}

impl Cia {
    pub fn at_reset(time: u64) -> Self {
        Self { tick: time / SLOTS_PER_TICK, ..Self::default() }
    }

    pub fn is_valid(&self, time: u64) -> bool {
        self.tick == time / SLOTS_PER_TICK
    }

    fn flag(&mut self, flags: u8) {
        self.flags |= flags;
        self.is_interrupting |= self.flags & self.mask != 0;
    }

    fn awaits(&self, flags: u8) -> bool {
        self.mask & flags != 0 && !self.is_interrupting
    }

    pub fn catch_up(&mut self, time: u64) {
        let ticks = (time / SLOTS_PER_TICK).saturating_sub(self.tick);
        self.tick += ticks;
        let pulses = |timer: &Timer| if timer.control & INMODE_CNT == 0 { ticks } else { 0 };
        let [a, b] = &mut self.timers;
        let a_underflows = a.count(pulses(a));
        let b_underflows = b.count(if b.control & INMODE_TIMER_A != 0 { a_underflows } else { pulses(b) });
        let bytes_left = self.shifts_left.div_ceil(SHIFTS_PER_BYTE);
        self.shifts_left -= a_underflows.min(self.shifts_left.into()) as u8;
        let has_sent = self.shifts_left.div_ceil(SHIFTS_PER_BYTE) < bytes_left;
        self.flag((TA * u8::from(a_underflows > 0)) | (TB * u8::from(b_underflows > 0)) | (SP * u8::from(has_sent)));
    }

    /// When a timer may next interrupt.
    pub fn next_event(&self) -> Option<u64> {
        let [a, b] = &self.timers;
        let b_follows_a = b.control & INMODE_TIMER_A != 0;
        let a_matters = self.awaits(TA)
            || self.awaits(SP) && self.shifts_left > 0
            || self.awaits(TB) && b_follows_a && b.pulses_left().is_some();
        let mattering = [(a, a_matters), (b, self.awaits(TB) && !b_follows_a)].into_iter();
        let on_e_clock = mattering.filter(|&(timer, matters)| matters && timer.control & INMODE_CNT == 0);
        on_e_clock.filter_map(|(timer, _)| timer.pulses_left()).min().map(|ticks| (self.tick + ticks) * SLOTS_PER_TICK)
    }

    fn pulses_to_alarm(&self) -> u32 {
        (self.tod.alarm.wrapping_sub(self.tod.count).wrapping_sub(1) & TOD_MASK) + 1
    }

    /// The pulses of the TOD pin up to an alarm that will interrupt.
    #[inline]
    pub fn pulses_to_interrupt(&self) -> Option<u32> {
        (self.awaits(ALRM) && !self.tod.is_stopped).then(|| self.pulses_to_alarm())
    }

    #[inline]
    pub fn pulse_tod(&mut self, pulses: u32) {
        if !self.tod.is_stopped {
            if pulses >= self.pulses_to_alarm() {
                self.flag(ALRM);
            }
            self.tod.count = self.tod.count.wrapping_add(pulses) & TOD_MASK;
        }
    }

    pub fn pulse_flag(&mut self) {
        self.flag(FLG);
    }

    /// Whether it drives its SP pin, which is how the keyboard is answered.
    pub fn is_sending(&self) -> bool {
        self.timers[0].control & SPMODE_OUTPUT != 0
    }

    pub fn listens_to_serial(&self) -> bool {
        self.mask & SP != 0
    }

    /// Whether a byte has interrupted, and has yet to be seen to.
    pub fn owes_serial(&self) -> bool {
        self.flags & self.mask & SP != 0
    }

    pub fn receive(&mut self, byte: u8) {
        if !self.is_sending() {
            self.serial = byte;
            self.flag(SP);
        }
    }

    pub fn wants_timers_on_port_b(&self) -> bool {
        self.timers.iter().any(|timer| timer.control & PBON != 0)
    }

    pub fn counts_cnt(&self) -> bool {
        let [a, b] = &self.timers;
        let counts = |timer: &Timer| timer.pulses_left().is_some() && timer.control & INMODE_CNT != 0;
        counts(a) || counts(b) && b.control & INMODE_TIMER_A == 0
    }

    /// A port's pins. Those that it does not drive float high.
    #[inline]
    pub fn output(&self, port: u8) -> u8 {
        self.ports[usize::from(port)] | !self.directions[usize::from(port)]
    }

    /// The timers must have caught up. A port reads as it is driven from here.
    pub fn read(&mut self, register: u8) -> u8 {
        match register {
            PRA | PRB => self.output(register),
            DDRA | DDRB => self.directions[usize::from(register - DDRA)],
            TALO..=TBHI => {
                self.timers[usize::from(register - TALO) / 2].counter.to_le_bytes()[usize::from(register % 2)]
            }
            TODLOW..=TODHI => {
                let count = self.tod.held.unwrap_or(self.tod.count);
                match register {
                    TODHI if self.timers[1].control & ALARM == 0 => self.tod.held = Some(count),
                    TODLOW => self.tod.held = None,
                    _ => {}
                }
                count.to_le_bytes()[usize::from(register - TODLOW)]
            }
            SDR => self.serial,
            ICR => std::mem::take(&mut self.flags) | (TOP_BIT * u8::from(std::mem::take(&mut self.is_interrupting))),
            CRA | CRB => self.timers[usize::from(register - CRA)].control,
            _ => 0,
        }
    }

    pub fn write(&mut self, register: u8, value: u8) {
        match register {
            PRA | PRB => self.ports[usize::from(register)] = value,
            DDRA | DDRB => self.directions[usize::from(register - DDRA)] = value,
            TALO | TBLO => self.timers[usize::from(register == TBLO)].write_low(value),
            TAHI | TBHI => self.timers[usize::from(register == TBHI)].write_high(value),
            TODLOW..=TODHI => self.write_tod(register, value),
            SDR => {
                self.serial = value;
                if self.is_sending() && self.shifts_left <= SHIFTS_PER_BYTE {
                    self.shifts_left += SHIFTS_PER_BYTE;
                }
            }
            ICR => {
                self.mask = if value & TOP_BIT != 0 { self.mask | value & !TOP_BIT } else { self.mask & !value };
                self.flag(0);
            }
            CRA | CRB => {
                self.timers[usize::from(register - CRA)].write_control(value);
                self.shifts_left *= u8::from(self.is_sending());
            }
            _ => {}
        }
    }

    fn write_tod(&mut self, register: u8, value: u8) {
        let (tod, sets_alarm) = (&mut self.tod, self.timers[1].control & ALARM != 0);
        let matched = tod.count == tod.alarm;
        let (target, shift) = (if sets_alarm { &mut tod.alarm } else { &mut tod.count }, 8 * (register - TODLOW));
        *target = *target & !(0xFF << shift) | u32::from(value) << shift;
        if !sets_alarm && matches!(register, TODLOW | TODHI) {
            tod.is_stopped = register == TODHI;
        }
        if !matched && tod.count == tod.alarm && !tod.is_stopped {
            self.flag(ALRM);
        }
    }
}
