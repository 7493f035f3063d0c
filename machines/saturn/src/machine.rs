//! The whole machine: the run loop, and what the frontend sees.

use undercroft_cpu::{Endian, Guest, Maker, Observer, Width, settle};
use undercroft_jit::Engine;
use undercroft_machine::{
    Counters, CpuView, Frame, Input, Inspect, Machine, MediaError, MemorySpace, Module, Output, Overlay, Sample,
    Snapshot, SnapshotError, Stop, UnsupportedLog,
};
use undercroft_sh2::{self as sh2, Cpu, InterruptBus, Status};

use crate::backup::Backup;
use crate::board::Board;
use crate::inspect::{FRAMEBUFFER_SIZE, SHOWN_SPACE, SOUND_RAM_SIZE, SOUND_SPACE};
use crate::map::{Partition, VIDEO};
use crate::scu::next_hblank;
use crate::sh7604::OnChip;
use crate::state::Progress;
use crate::timebase::time_of_tick;
use crate::turns::{SLAVE_HBLANK, Side, SlaveState};
use crate::{CYCLES_PER_SECOND, Config, Disc, Firmware};

/// No slave that got there by running is further behind the master.
const LONGEST_LAG: u64 = 1 << 20;
const INSTRUCTION_SIZE: u32 = 2;

pub struct Saturn {
    /// By [`Side`].
    pub(crate) cpus: [Cpu; 2],
    engine: Engine<Cpu, Board>,
    pub(crate) board: Board,
    pub(crate) discs: Vec<Disc>,
    pub(crate) firmware: Firmware,
    pub(crate) progress: Progress,
}

fn reset_cpu(board: &mut Board) -> Cpu {
    Cpu::new(board.read_external(0, Width::Long), board.read_external(4, Width::Long))
}

fn interrupt_mask(cpu: &Cpu) -> u8 {
    ((cpu.registers().sr & Status::INTERRUPT_MASK).bits() >> 4) as u8
}

impl Saturn {
    pub fn new(config: Config, firmware: Firmware) -> Self {
        let mut board = Board::new(&config, &firmware);
        let cpu = reset_cpu(&mut board);
        Self {
            cpus: [cpu.clone(), cpu],
            engine: Engine::new(config.engine),
            board,
            progress: Progress { disc: (!config.discs.is_empty()).then_some(0), has_halted: false },
            discs: config.discs,

            firmware,
        }
    }

    /// Tells the observer what every chip has noted. Returns false if it pauses the run.
    #[inline]
    fn settle(&mut self, observer: Option<&mut (dyn Observer + '_)>) -> bool {
        let Some(observer) = observer else { return true };
        let board = &mut self.board;
        for event in board.video.take_commands(observer.interest().events, VIDEO) {
            board.memory.announce(|| event);
        }
        let goes_on = board.sound.tell(observer, time_of_tick)
            && settle(&mut self.cpus[board.chips.turns.running as usize], board, Some(observer));
        board.memory.observe(Some(observer));
        board.sound.observe(Some(observer));
        goes_on
    }

    /// Runs the CPU whose turn it is for one slice. Returns false if the observer paused the run.
    fn run_slice(&mut self, until: u64, observer: Option<&mut (dyn Observer + '_)>) -> bool {
        let board = &mut self.board;
        board.clock.deadline = board.slice_end().min(until);
        let cpu = &mut self.cpus[board.chips.turns.running as usize];
        match cpu.run(&mut self.engine, board, observer) {
            Some(sh2::Stop::Paused) => return false,
            Some(sh2::Stop::Illegal { opcode, pc }) => {
                board.pc = pc;
                board.note(format_args!("illegal SH-2 instruction 0x{opcode:04X}"));
            }
            Some(sh2::Stop::AddressError { next_pc }) => {
                board.pc = next_pc;
                board.note("a misaligned access by an SH-2");
            }
            None => {}
        }
        true
    }

    fn begin_slave_turn(&mut self) {
        let (now, board) = (self.board.now(), &mut self.board);
        match board.chips.turns.slave {
            SlaveState::Starting => {
                self.cpus[Side::Slave as usize] = reset_cpu(board);
                board.chips.on_chip[Side::Slave as usize] = OnChip::new(Side::Slave, now);
                board.parked.now = now;
            }
            // It has slept up to the cycle before, so that it sees an H-blank that begins on this one.
            SlaveState::Asleep => {
                board.parked.now = board.parked.now.max(board.chips.turns.handover().saturating_sub(1).min(now))
            }
            SlaveState::Off | SlaveState::Running => {}
        }
        if board.chips.turns.slave != SlaveState::Off {
            board.chips.turns.slave = SlaveState::Running;
        }
        board.chips.turns.begin_slave_turn(board.parked.now, now, board.video.lines());
        std::mem::swap(&mut board.clock, &mut board.parked);
    }

    /// Returns false if the observer paused the run.
    fn run_slave_turn(&mut self, mut observer: Option<&mut (dyn Observer + '_)>) -> bool {
        let now = self.board.now();
        self.board.clock.now = self.board.clock.now.max(now.saturating_sub(LONGEST_LAG));
        loop {
            if !self.settle(observer.as_deref_mut()) {
                return false;
            }
            if self.board.chips.turns.slave != SlaveState::Running || self.board.clock.now >= now {
                break;
            }
            self.board.fire_on_chip_events();
            self.board.serve_stall();
            if !self.run_slice(now, observer.as_deref_mut()) {
                return false;
            }
        }
        let (board, slave) = (&mut self.board, &self.cpus[Side::Slave as usize]);
        let mut wakes = None;
        if board.chips.turns.slave == SlaveState::Running && slave.is_sleeping() {
            let mask = interrupt_mask(slave);
            if board.interrupt_level() <= mask {
                board.chips.turns.slave = SlaveState::Asleep;
                let hblank = (mask < SLAVE_HBLANK.level).then(|| next_hblank(board.video.lines(), now));
                wakes = Some(board.on_chip().next_event().saturating_add(1).min(hblank.unwrap_or(u64::MAX)));
            }
        }
        board.chips.turns.end_slave_turn(now, wakes);
        std::mem::swap(&mut board.clock, &mut board.parked);
        true
    }

    /// Says, once, that the master sleeps with nothing to wake it and nobody else at work.
    fn halt(&mut self) -> Option<Stop> {
        let (master, chips) = (&self.cpus[Side::Master as usize], &self.board.chips);
        if self.progress.has_halted || !master.is_sleeping() || interrupt_mask(master) < 15 || chips.smpc.is_busy() {
            return None;
        }
        let address = master.pc().wrapping_sub(INSTRUCTION_SIZE);
        let is_alone = chips.turns.slave == SlaveState::Off && self.board.interrupt_level() <= 15;
        let stuck = || Stop::Stuck(format!("the master SH-2 sleeps with its interrupts masked, at 0x{address:08X}"));
        let stop = self.firmware.meaning_of_halt(address).or_else(|| is_alone.then(stuck));
        self.progress.has_halted = stop.is_some();
        stop
    }
}

impl Machine for Saturn {
    fn run(&mut self, until: u64, mut observer: Option<&mut dyn Observer>) -> Stop {
        self.board.memory.observe(observer.as_deref());
        self.board.sound.observe(observer.as_deref());
        if observer.is_none() {
            drop(self.board.video.take_commands(false, VIDEO));
        }
        loop {
            if self.board.chips.turns.running == Side::Slave && !self.run_slave_turn(observer.as_deref_mut()) {
                return Stop::Paused;
            }
            let board = &mut self.board;
            board.fire_events();
            board.fire_on_chip_events();
            board.serve_stall();
            if std::mem::take(&mut board.chips.master_is_starting) {
                self.cpus[Side::Master as usize] = reset_cpu(board);
            }
            if !self.settle(observer.as_deref_mut()) {
                return Stop::Paused;
            }
            let board = &mut self.board;
            if board.chips.frame_has_ended {
                let halt = self.halt();
                self.board.chips.frame_has_ended = halt.is_some();
                return halt.unwrap_or(Stop::Frame);
            }
            let now = board.clock.now;
            if board.chips.turns.handover() <= now {
                self.begin_slave_turn();
            } else if board.slice_end() > now {
                let until = if until == u64::MAX { until } else { board.chips.timebase.cycle_of(until) };
                if now >= until {
                    return Stop::Time;
                }
                if !self.run_slice(until, observer.as_deref_mut()) {
                    return Stop::Paused;
                }
            }
        }
    }

    fn counters(&self) -> Counters {
        let board = &self.board;
        Counters {
            // An observer can pause the machine after the blank has begun, and before the frame's end has been said.
            frames: board
                .chips
                .frames
                .saturating_sub((board.chips.frame_has_ended && !self.progress.has_halted).into()),
            cycles: board.chips.timebase.time_at(board.now()),
            instructions: board.clock.instructions + board.parked.instructions,
            jit_instructions: self.engine.translated_instructions(),
            skipped: self.engine.skipped(),
        }
    }

    fn cycles_per_second(&self) -> u64 {
        CYCLES_PER_SECOND
    }

    fn set_output(&mut self, output: Output) {
        self.board.video.set_output(output.video);
        self.board.sound.set_output(output.audio);
    }

    fn frame(&self) -> &Frame {
        self.board.video.frame()
    }

    fn take_audio(&mut self, samples: &mut Vec<Sample>) {
        self.board.sound.take_audio(samples);
    }

    fn take_console(&mut self) -> String {
        String::new()
    }

    fn input(&mut self, input: &Input) -> Result<(), MediaError> {
        match *input {
            Input::Key { key, down } => self.board.chips.smpc.pad.key(key, down),
            Input::Disk { drive: 1.., .. } => return Err(MediaError("the Saturn has one drive".into())),
            Input::Disk { disk, .. } => {
                let disc = self.disc(disk).ok_or_else(|| MediaError("there is no such disc".into()))?;
                self.progress.disc = disk;
                self.board.cd.insert(self.board.ticks(), disc);
                self.board.wire_cd();
            }
            Input::SetRegister { cpu, register, value } => match self.cpus.get_mut(cpu) {
                Some(cpu) => cpu.set_register(register, value, &self.board.memory),
                None => self.board.sound.set_register(register, value),
            },
            Input::Poke { space: SHOWN_SPACE, .. } => {
                return Err(MediaError("the shown framebuffer is read-only".into()));
            }
            Input::Poke { space, address, ref bytes } => {
                let address = self.canonical(space, address);
                if !Partition::of(address).is_external() {
                    return Err(MediaError("what is inside an SH-2 cannot be written from outside".into()));
                }
                self.board.write_block(address, bytes);
                let maker = || Maker::Firmware { service: "debugger", file: None };
                self.board.memory.report_write(maker, address, bytes.len() as u32);
            }
            _ => {}
        }
        Ok(())
    }

    fn cpus(&self) -> Vec<CpuView> {
        let view =
            |name, side: Side| CpuView::of(name, &self.cpus[side as usize], 0, self.board.clock_of(side).instructions);
        vec![view("master", Side::Master), view("slave", Side::Slave), self.board.sound.view(SOUND_SPACE)]
    }

    fn spaces(&self) -> Vec<MemorySpace> {
        let space = |name, size| MemorySpace { name, size, endian: Endian::Big };
        vec![space("memory", u32::MAX), space("sound", SOUND_RAM_SIZE), space("shown", FRAMEBUFFER_SIZE)]
    }

    fn peek(&self, space: usize, address: u32, bytes: &mut [u8]) {
        for (byte, offset) in bytes.iter_mut().zip(0..) {
            let address = address.wrapping_add(offset);
            *byte = match space {
                SHOWN_SPACE => self.board.video.peek_shown(address),
                SOUND_SPACE => self.board.peek(self.canonical(space, address)),
                _ => self.board.peek(address),
            };
        }
    }

    fn modules(&self) -> Vec<Module> {
        Vec::new()
    }

    fn unsupported(&self) -> &UnsupportedLog {
        &self.board.unsupported
    }

    fn firmware_hash(&self) -> String {
        self.firmware.hash()
    }

    fn overlay(&self) -> Overlay {
        self.board.chips.backup.overlay()
    }

    fn overlay_revision(&self) -> u64 {
        self.board.backup_revision
    }

    fn load_overlay(&mut self, overlay: &Overlay) -> Result<(), MediaError> {
        self.board.chips.backup = Backup::from_overlay(overlay)?;
        Ok(())
    }

    fn save(&self) -> Snapshot {
        self.save_state()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.restore_state(snapshot)
    }
}
