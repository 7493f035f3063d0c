//! The whole machine: the run loop, input, and saved states.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Clock, Endian, Guest, Maker, MemoryImage, Observer, Width, settle};
use undercroft_jit::Engine;
use undercroft_m68k::{self as m68k, Cpu};
use undercroft_machine::{
    Counters, CpuView, Frame, Input, Machine, MediaError, MemorySpace, Module, Output, Overlay, Pipe, Sample, Snapshot,
    SnapshotError, Stop, UnsupportedLog,
};

use crate::board::Board;
use crate::charset::encode_character;
use crate::chips::Chips;
use crate::config::Hardware;
use crate::floppy::Drives;
use crate::map::{self, ADDRESS_MASK, CARTRIDGE, IO, RESET_VECTORS};
use crate::outputs::OutputState;
use crate::roms::Roms;
use crate::{CYCLES_PER_SECOND, Config, Context, Firmware, Model};

/// Some 4,000 years, which leaves room for any sum of times.
const LAST_CYCLE: u64 = 1 << 60;
/// How often a character of console text is typed, for firmware that does not read it.
const FRAMES_PER_CHARACTER: u64 = 2;

pub struct St {
    cpu: Cpu,
    engine: Engine<Cpu, Board>,
    pub(crate) board: Board,
    firmware: Box<dyn Firmware>,
    roms: Roms,
    progress: Progress,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Progress {
    frames: u64,
    pipe: Pipe,
    /// The program has ended or is stuck, and the CPU no longer runs.
    is_over: bool,
}

#[derive(Serialize, Deserialize)]
struct State {
    roms: Roms,
    cycles: u64,
    instructions: u64,
    frame_has_ended: bool,
    progress: Progress,
    cpu: Cpu,
    chips: Chips,
    ram: MemoryImage,
    firmware: Snapshot,
}

impl St {
    pub fn new(config: Config, firmware: Box<dyn Firmware>) -> Result<Self, MediaError> {
        let (rom, cartridge) = (firmware.rom(), firmware.cartridge());
        let refuse = |cause: String| Err(MediaError(cause));
        let model = config.model.unwrap_or(rom.model());
        let refresh = rom.refresh().or(config.refresh).unwrap_or_default();
        if (model, rom.model()) == (Model::St, Model::Ste) {
            return refuse("this TOS runs only on an STE".into());
        } else if let Some(asked) = config.refresh.filter(|&asked| asked != refresh) {
            return refuse(format!("this ROM sets {refresh} Hz; for {asked} Hz use one for another country"));
        } else if !(1..=2).contains(&config.drives) {
            return refuse(format!("an ST has 1 or 2 floppy drives, not {}", config.drives));
        } else if cartridge.len() > CARTRIDGE.len() {
            return refuse("a cartridge holds at most 128 KiB".into());
        }
        let hardware = Hardware { model, ram: config.ram, monitor: config.monitor };
        let chips = Chips::new(hardware, refresh, Drives::new(config.drives, config.floppies));
        let mut board = Board::new(map::build(hardware, rom), chips, rom.window());
        let roms = Roms::of(&*firmware);
        roms.install(&*firmware, &mut board.memory);
        Ok(Self {
            cpu: Cpu::new(&board.memory),
            engine: Engine::new(config.engine),
            board,
            roms,
            firmware,
            progress: Progress::default(),
        })
    }

    /// Runs the CPU, or whatever has the bus in its place, until the next event at the latest.
    fn run_slice(&mut self, until: u64, observer: Option<&mut (dyn Observer + '_)>) -> Option<Stop> {
        let board = &mut self.board;
        board.clock.deadline = board.chips.deadline().min(until);
        if board.clock.deadline <= board.clock.now {
            board.blit(self.cpu.pc());
            return None;
        }
        if self.progress.is_over {
            board.clock.now = board.clock.deadline;
            return None;
        }
        let stop = self.cpu.run(&mut self.engine, board, observer).map(|stop| match stop {
            m68k::Stop::Paused => Stop::Paused,
            m68k::Stop::Halted { pc } => Stop::Stuck(format!("the 68000 has halted on a double fault, at ${pc:06X}")),
        });
        let served = board.service.take().and_then(|number| {
            board.fire_events();
            let mut context = Context::new(&mut self.cpu, board, &mut self.progress.pipe);
            self.firmware.service(number, &mut context);
            context.finish()
        });
        let stop = served.or(stop);
        self.progress.is_over = matches!(stop, Some(Stop::Exit(_) | Stop::Stuck(_)));
        stop
    }

    fn end_frame(&mut self) {
        self.progress.frames += 1;
        if self.progress.frames.is_multiple_of(FRAMES_PER_CHARACTER)
            && self.progress.pipe.peek().is_some()
            && !self.firmware.reads_console()
            && let Some(character) = self.progress.pipe.take()
        {
            self.board.chips.keyboard.type_character(character);
            self.board.chips.wire_keyboard(self.board.clock.now);
        }
    }

    fn ram(&self) -> std::ops::Range<u32> {
        RESET_VECTORS.end..self.board.chips.hardware.ram.bytes()
    }

    /// Why a state cannot be this machine's, if it cannot.
    fn objection(&self, state: &mut State, output: &OutputState) -> Option<String> {
        let Hardware { model, ram, monitor } = state.chips.hardware;
        if let Some(objection) = self.roms.objection(&state.roms, self.firmware.rom().window()) {
            Some(objection)
        } else if state.chips.hardware != self.board.chips.hardware {
            Some(format!("the state is from a machine with model={model}, ram={ram} and monitor={monitor}"))
        } else if !state.chips.floppies.drives.take_over_from(&self.board.chips.floppies.drives) {
            Some("the state is from a machine with other disks or drives".into())
        } else {
            let is_valid = state.cycles.max(state.instructions).max(state.progress.frames) < LAST_CYCLE
                && (state.ram.start, state.ram.bytes.len()) == (self.ram().start, self.ram().len())
                && state.chips.is_valid(state.cycles)
                && output.is_valid(&state.chips);
            (!is_valid).then(|| "the state holds values that no ST can have".into())
        }
    }
}

impl Machine for St {
    fn run(&mut self, until: u64, mut observer: Option<&mut dyn Observer>) -> Stop {
        let mut stop = None;
        self.board.memory.observe(observer.as_deref());
        loop {
            self.board.fire_events();
            let pause = (!settle(&mut self.cpu, &mut self.board, observer.as_deref_mut())).then_some(Stop::Paused);
            if let Some(stop) = stop.or(pause) {
                return stop;
            }
            if std::mem::take(&mut self.board.frame_has_ended) {
                self.end_frame();
                return Stop::Frame;
            }
            if self.board.clock.now >= until {
                return Stop::Time;
            }
            stop = self.run_slice(until, observer.as_deref_mut());
        }
    }

    fn counters(&self) -> Counters {
        let Clock { now: cycles, instructions, .. } = self.board.clock;
        let jit_instructions = self.engine.translated_instructions();
        Counters {
            frames: self.progress.frames,
            cycles,
            instructions,
            jit_instructions,
            skipped: self.engine.skipped(),
        }
    }

    fn cycles_per_second(&self) -> u64 {
        CYCLES_PER_SECOND
    }

    fn set_output(&mut self, output: Output) {
        let board = &mut self.board;
        board.outputs.set(output, board.clock.now, &mut board.chips, &mut board.memory);
    }

    fn frame(&self) -> &Frame {
        &self.board.outputs.frame
    }

    fn take_audio(&mut self, samples: &mut Vec<Sample>) {
        let board = &mut self.board;
        board.outputs.take_audio(samples, board.clock.now, &board.chips, &board.memory);
    }

    fn take_console(&mut self) -> String {
        std::mem::take(&mut self.board.console)
    }

    fn input(&mut self, input: &Input) -> Result<(), MediaError> {
        let (chips, now) = (&mut self.board.chips, self.board.clock.now);
        match *input {
            Input::Key { key, down } => chips.keyboard.key(key, down),
            Input::MouseButton { button, down } => chips.keyboard.mouse.press(button, down),
            Input::MouseMove { dx, dy } => chips.keyboard.mouse.move_by(dx, dy),
            Input::MouseTo { x, y } => chips.keyboard.mouse.move_to(x, y, chips.video.frame_size(), now),
            Input::Disk { drive, disk } => {
                chips.floppies.drives.insert(drive, disk, now)?;
                chips.floppies.track_changed(now);
                chips.wire_floppies(now);
            }
            Input::Console(ref text) => self.progress.pipe.write(text, encode_character),
            Input::ConsoleEnd => self.progress.pipe.close(),
            Input::SetRegister { register, value, .. } => self.cpu.set_register(register, value, &self.board.memory),
            Input::Poke { address, ref bytes, .. } => {
                let maker = || Maker::Firmware { service: "debugger", file: None };
                self.board.store_bytes(address, bytes, |_| maker(), self.cpu.pc());
                self.cpu.notice_poke(address, bytes.len() as u32, &self.board.memory);
            }
        }
        self.board.chips.wire_keyboard(now);
        Ok(())
    }

    fn cpus(&self) -> Vec<CpuView> {
        vec![CpuView::of("68000", &self.cpu, 0, self.board.clock.instructions)]
    }

    fn spaces(&self) -> Vec<MemorySpace> {
        vec![MemorySpace { name: "memory", size: ADDRESS_MASK + 1, endian: Endian::Big }]
    }

    fn peek(&self, _space: usize, address: u32, bytes: &mut [u8]) {
        let board = &self.board;
        for (byte, offset) in bytes.iter_mut().zip(0..) {
            let address = address.wrapping_add(offset) & ADDRESS_MASK;
            *byte = if address >= IO.start && map::answers(board.chips.hardware.model, address, Width::Word) {
                // Reading a register can change a chip, so a copy is read.
                board.chips.clone().read(address, Width::Byte, board.clock.now)
            } else {
                board.read_memory(address, Width::Byte)
            } as u8;
        }
    }

    fn modules(&self) -> Vec<Module> {
        self.firmware.modules()
    }

    fn unsupported(&self) -> &UnsupportedLog {
        &self.board.unsupported
    }

    fn firmware_hash(&self) -> String {
        self.roms.hash(&*self.firmware)
    }

    fn overlay(&self) -> Overlay {
        self.firmware.overlay().into_iter().chain(self.board.chips.floppies.drives.overlay()).collect()
    }

    fn overlay_revision(&self) -> u64 {
        self.firmware.overlay_revision().wrapping_add(self.board.chips.floppies.drives.revision)
    }

    fn load_overlay(&mut self, overlay: &Overlay) -> Result<(), MediaError> {
        let (mut rest, mut drives) = (overlay.clone(), self.board.chips.floppies.drives.clone());
        drives.load_overlay(&mut rest)?;
        self.firmware.load_overlay(&rest)?;
        self.board.chips.floppies.drives = drives;
        Ok(())
    }

    fn save(&self) -> Snapshot {
        let (board, now) = (&self.board, self.board.clock.now);
        let mut chips = board.chips.clone();
        chips.catch_up(now);
        let state = State {
            roms: self.roms.clone(),
            cycles: now,
            instructions: board.clock.instructions,
            frame_has_ended: board.frame_has_ended,
            progress: self.progress.clone(),
            cpu: self.cpu.clone(),
            chips,
            ram: board.memory.save(self.ram()),
            firmware: self.firmware.save(),
        };
        Snapshot::new(&state, &board.outputs.save(now, &board.chips, &board.memory))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let (mut state, output): (State, OutputState) = snapshot.open()?;
        if let Some(objection) = self.objection(&mut state, &output) {
            return Err(SnapshotError::Mismatch(objection));
        }
        self.firmware.restore(&state.firmware)?;
        let board = &mut self.board;
        board.outputs.mix(board.clock.now, &board.chips, &board.memory);
        board.set_bank_sizes(state.chips.bank_sizes);
        board.memory.restore(&state.ram);
        if state.roms != self.roms {
            self.roms = state.roms;
            self.roms.install(&*self.firmware, &mut board.memory);
        }
        board.clock = Clock { now: state.cycles, deadline: 0, instructions: state.instructions };
        (board.chips, board.frame_has_ended) = (state.chips, state.frame_has_ended);
        board.outputs.restore(output, state.cycles, &mut board.chips, &mut board.memory);
        (self.cpu, self.progress) = (state.cpu, state.progress);
        Ok(())
    }
}
