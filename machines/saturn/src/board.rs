//! The main board, as the bus of whichever CPU is running.

use std::collections::VecDeque;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Access, Bus, Clock, Direction, Memory, Width};
use undercroft_machine::{Scheduler, UnsupportedLog};
use undercroft_saturn_cd::CdBlock;
use undercroft_saturn_sound::Sound;
use undercroft_saturn_video::Video;
use undercroft_sh2::InterruptBus;

use crate::backup::Backup;
use crate::events::Event;
use crate::lanes::part_of;
use crate::map::{self, EXTERNAL_MASK, Partition, Region};
use crate::scu::Scu;
use crate::sh7604::{FTCSR, OnChip, Request};
use crate::smpc::Smpc;
use crate::timebase::{LAST_CYCLE, Timebase};
use crate::turns::{Side, SlaveState, Turns};
use crate::{Config, Firmware};

/// What fetching an interrupt's vector from the SCU adds.
const VECTOR_FETCH_WAIT: u64 = 5;

/// The state of the chips in this crate.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chips {
    pub timebase: Timebase,
    pub scheduler: Scheduler<Event>,
    pub turns: Turns,
    /// By [`Side`].
    pub on_chip: [OnChip; 2],
    pub scu: Scu,
    pub smpc: Smpc,
    pub backup: Backup,
    pub frames: u64,
    pub frame_has_ended: bool,
    /// The master has yet to fetch its reset vectors.
    pub master_is_starting: bool,
}

pub struct Board {
    pub memory: Memory,
    /// The running CPU's.
    pub clock: Clock,
    /// The other's.
    pub parked: Clock,
    pub chips: Chips,
    pub video: Video,
    pub sound: Sound,
    pub cd: CdBlock,
    /// For how long DMA has just taken the bus. The clock moves on once the access or event that began it is over.
    pub stall: u64,
    /// While observed, where on the disc each word was that has just been read from the CD block.
    pub disc_words: VecDeque<Option<u64>>,
    pub backup_revision: u64,
    pub unsupported: UnsupportedLog,
    /// Who last touched a device, for the notes on what is unsupported.
    pub pc: u32,
}

impl Board {
    pub fn new(config: &Config, firmware: &Firmware) -> Self {
        let (area, standard) = config.area();
        let chips = Chips {
            timebase: Timebase::POWER_ON,
            scheduler: Scheduler::default(),
            turns: Turns::default(),
            on_chip: [Side::Master, Side::Slave].map(|side| OnChip::new(side, 0)),
            scu: Scu::new(0),
            smpc: Smpc::new(area),
            backup: Backup::formatted(),
            frames: 0,
            frame_has_ended: false,
            master_is_starting: false,
        };
        Self {
            memory: map::build(firmware.rom()),
            clock: Clock::default(),
            parked: Clock::default(),
            chips,
            video: Video::new(standard),
            sound: Sound::new(config.engine),
            cd: CdBlock::new(config.discs.first().cloned()),
            stall: 0,
            disc_words: VecDeque::new(),
            backup_revision: 0,
            unsupported: UnsupportedLog::default(),
            pc: 0,
        }
    }

    #[inline(always)]
    pub fn clock_of(&self, side: Side) -> &Clock {
        if side == self.chips.turns.running { &self.clock } else { &self.parked }
    }

    pub fn clock_of_mut(&mut self, side: Side) -> &mut Clock {
        if side == self.chips.turns.running { &mut self.clock } else { &mut self.parked }
    }

    /// The cycle, as the chips that both CPUs share see it.
    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.clock_of(Side::Master).now
    }

    pub fn ticks(&self) -> u64 {
        self.chips.timebase.ticks_at(self.now())
    }

    /// The running CPU's.
    #[inline(always)]
    pub fn on_chip(&mut self) -> &mut OnChip {
        &mut self.chips.on_chip[self.chips.turns.running as usize]
    }

    #[cold]
    pub fn note(&mut self, what: impl Display) {
        self.unsupported.note(what, format_args!("0x{:08X}", self.pc));
    }

    /// Where the running CPU's slice must end.
    #[inline]
    pub fn slice_end(&mut self) -> u64 {
        let own = self.on_chip().next_event();
        match self.chips.turns.running {
            Side::Master => own.min(self.next_event()).min(self.chips.turns.handover()),
            Side::Slave if self.chips.turns.slave == SlaveState::Running => own.min(self.parked.now),
            Side::Slave => 0,
        }
    }

    /// A sleeping slave has done nothing up to now, and looks at its interrupts from here on.
    pub fn rouse_slave(&mut self) {
        if self.chips.turns.slave == SlaveState::Asleep {
            let now = self.now();
            self.parked.now = self.parked.now.max(now);
            self.chips.turns.hand_over(now);
        }
    }

    /// Fires a CPU's input capture.
    pub fn signal(&mut self, side: Side) {
        if side == Side::Slave {
            self.rouse_slave();
        }
        let (now, own_now) = (self.now(), self.clock_of(side).now);
        self.chips.on_chip[side as usize].capture(own_now);
        self.chips.turns.signal(now);
    }

    /// Lets the time pass for which DMA had the bus. The slave follows the master, and so waits with it.
    #[inline]
    pub fn serve_stall(&mut self) {
        let stall = std::mem::take(&mut self.stall);
        self.clock.now += stall;
        if self.chips.turns.running == Side::Master && self.chips.turns.slave == SlaveState::Running {
            self.parked.now += stall;
        }
    }

    #[inline]
    fn external_request(&self) -> Option<Request> {
        match self.chips.turns.running {
            Side::Master => self.chips.scu.interrupts.request(),
            Side::Slave => self.chips.turns.slave_request(),
        }
    }

    /// Surrounds a CPU's dealings with a chip: what was due happens first, and the slice is cut to what comes of them.
    #[inline]
    fn with_chips<T>(&mut self, pc: u32, deal: impl FnOnce(&mut Self) -> T) -> T {
        self.pc = pc;
        let level = self.interrupt_level();
        self.fire_events();
        let result = deal(self);
        self.serve_stall();
        let end = if self.interrupt_level() > level { 0 } else { self.slice_end() };
        self.clock.stop_by(end);
        result
    }

    #[inline(never)]
    fn write_chip(&mut self, Access { address, width, pc, .. }: Access, value: u32) {
        match Partition::of(address) {
            Partition::Cached | Partition::Through if Region::of(address) == Region::Rom => {}
            Partition::Cached | Partition::Through => {
                self.with_chips(pc, |board| {
                    board.write_external(address, width, value);
                    board.clock.now += u64::from(Region::of(address).wait(Direction::Write, width));
                });
            }
            Partition::Purge => self.on_chip().cache.purge_line(address),
            Partition::AddressArray => self.on_chip().cache.write_tag(address, value),
            Partition::DataArray => self.on_chip().cache.write_data(address, width, value),
            Partition::OnChip => self.with_chips(pc, |board| board.write_on_chip(address, width, value)),
        }
    }
}

impl Bus for Board {
    const WINDOWED: bool = true;

    #[inline(always)]
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    #[inline(always)]
    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    #[inline]
    fn cpu_index(&self) -> usize {
        self.chips.turns.running as usize
    }

    fn machine_clock(&mut self) -> Clock {
        let [now, deadline] =
            [self.clock.now, self.clock.deadline.min(LAST_CYCLE)].map(|cycle| self.chips.timebase.time_at(cycle));
        Clock { now, deadline, ..self.clock }
    }

    fn read_device(&mut self, Access { address, width, pc, .. }: Access) -> u32 {
        let address = address & !(width.bytes() - 1);
        match Partition::of(address) {
            Partition::Cached | Partition::Through => self.with_chips(pc, |board| {
                board.disc_words.clear();
                let value = board.read_external(address, width);
                if !board.disc_words.is_empty() {
                    // As if the disc had written to the port, so that what is read there has a source.
                    board.report_disc_words(address, width.bytes());
                }
                board.clock.now += u64::from(Region::of(address).wait(Direction::Read, width));
                value
            }),
            Partition::Purge => u32::MAX,
            Partition::AddressArray => self.on_chip().cache.read_tag(address),
            Partition::DataArray => self.on_chip().cache.read_data(address, width),
            // A read raises no interrupt before its event, and brings no event nearer.
            Partition::OnChip => self.read_on_chip(address, width),
        }
    }

    fn steady_until(&mut self, Access { address, width, .. }: Access, value: u32, mask: u32) -> u64 {
        let (external, now) = (address & EXTERNAL_MASK, self.now());
        let (present, until): (u32, u64) = match (Partition::of(address).is_external(), Region::of(address), width) {
            (false, _, Width::Byte) if address == FTCSR => {
                let now = self.clock.now;
                (self.on_chip().peek(now, address).into(), self.on_chip().next_ftcsr_change())
            }
            (true, Region::Smpc, Width::Byte) => (self.peek_external(address).into(), u64::MAX),
            (true, Region::Video, Width::Word) => {
                match self.video.steady_status(now, external - map::VIDEO, mask as u16) {
                    Some(status) => (status.into(), u64::MAX),
                    None => return 0,
                }
            }
            _ => return 0,
        };
        if (present ^ value) & mask == 0 { until } else { 0 }
    }

    #[inline]
    fn write_device(&mut self, access: Access, value: u32) {
        let (address, width, now) = (access.address & !(access.width.bytes() - 1), access.width, self.clock.now);
        // Before the master's slice ends no event is due, and pictures are written by the million.
        if map::is_video(address) && now < self.clock.deadline && self.chips.turns.running == Side::Master {
            self.pc = access.pc;
            self.video.write(now, (address & EXTERNAL_MASK) - map::VIDEO, width, value);
            self.clock.now = now + u64::from(Region::Video.wait(Direction::Write, width));
            self.clock.stop_by(self.video.next_event());
        } else {
            self.write_chip(Access { address, ..access }, value);
        }
    }
}

impl InterruptBus for Board {
    #[inline]
    fn interrupt_level(&mut self) -> u8 {
        let level = |request: Option<Request>| request.map_or(0, |request: Request| request.level);
        level(self.external_request()).max(level(self.on_chip().request()))
    }

    fn acknowledge_interrupt(&mut self) -> u8 {
        let own_level = self.on_chip().request().map_or(0, |request| request.level);
        let Some(external) = self.external_request().filter(|external| external.level >= own_level) else {
            return self.on_chip().acknowledge();
        };
        match self.chips.turns.running {
            Side::Master => self.chips.scu.interrupts.acknowledge(),
            Side::Slave => self.chips.turns.acknowledge_slave(),
        }
        self.clock.now += VECTOR_FETCH_WAIT;
        self.on_chip().external_vector(external)
    }
}

impl Board {
    /// A byte as the master would read it, without side effects.
    pub fn peek(&self, address: u32) -> u8 {
        let on_chip = &self.chips.on_chip[Side::Master as usize];
        match Partition::of(address) {
            Partition::Cached | Partition::Through => self.peek_external(address),
            Partition::Purge => u8::MAX,
            Partition::AddressArray => part_of(on_chip.cache.read_tag(address), address, Width::Byte) as u8,
            Partition::DataArray => on_chip.cache.read_data(address, Width::Byte) as u8,
            Partition::OnChip => on_chip.peek(self.now(), address),
        }
    }
}
