//! The whole machine, and its run loop.

use std::ops::RangeInclusive;

use oem_cp::{Cp437, IncompleteCp};
use sha2::{Digest, Sha256};
use undercroft_cpu::{Event, EventKind, Guest, settle};
use undercroft_jit::Engine;
use undercroft_machine::{
    Counters, CpuView, Endian, EngineKind, Frame, Input, Machine, MediaError, MemorySpace, Module, Observer, Output,
    Overlay, Sample, Snapshot, SnapshotError, Stop, UnsupportedLog,
};
use undercroft_x86::{Cpu, FarPointer, Flags, Model, Reg16};

use crate::board::Board;
use crate::memory_map::MEGABYTE;
use crate::sound::{Mixer, Signal};
use crate::vga::PLANES_SIZE;
use crate::{Context, Firmware, Rom};

const MHZ: RangeInclusive<u32> = 1..=10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub cpu: Model,
    pub mhz: u32,
    pub engine: EngineKind,
    /// Gives [`Stop::WantsConsole`] for a program that only polls the keyboard too, until the console's input ends.
    pub polls_want_console: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { cpu: Model::default(), mhz: 12, engine: EngineKind::default(), polls_want_console: false }
    }
}

pub struct Pc {
    pub(crate) cpu: Cpu,
    engine: Engine<Cpu, Board>,
    pub(crate) board: Board,
    pub(crate) firmware: Box<dyn Firmware>,
    pub(crate) frames: u64,
}

impl Pc {
    pub fn new(config: Config, firmware: Box<dyn Firmware>) -> Result<Self, MediaError> {
        if !MHZ.contains(&config.mhz) {
            let (slowest, fastest) = MHZ.into_inner();
            return Err(MediaError(format!("the PC runs at {slowest} to {fastest} MHz, not {}", config.mhz)));
        }
        let rom = Rom::assemble(|rom| firmware.build(rom));
        let board = Board::new(u64::from(config.mhz) * 1_000_000, rom, config.polls_want_console);
        Ok(Self { cpu: Cpu::new(config.cpu), engine: Engine::new(config.engine), board, firmware, frames: 0 })
    }

    /// Runs the CPU up to the clock's deadline at most, and then any service that it called.
    fn run_slice(&mut self, observer: Option<&mut (dyn Observer + '_)>) {
        let Self { cpu, engine, board, firmware, .. } = self;
        match cpu.run(engine, board, observer) {
            Some(undercroft_x86::Stop::Paused) => board.stop = Some(Stop::Paused),
            Some(undercroft_x86::Stop::Unsupported { what, pc, fatal }) => {
                board.unsupported.note(&what, pc);
                if fatal {
                    board.finish(Stop::Stuck(format!("{what} at {pc}")));
                }
                board.chips.missing_opcode = Some(what);
            }
            None => {}
        }
        if let Some(pc) = cpu.take_lost_calculation() {
            board.unsupported.note("floating-point arithmetic (needs a 287 or 387 coprocessor)", pc);
        }
        if let Some((service, site)) = board.call.take() {
            board.memory.announce(|| Event::new(EventKind::Service, service, [("ax", cpu.reg16(Reg16::AX).into())]));
            firmware.service(service, &mut Context { cpu, board, service, site });
            if let Some(label) = board.missing_label.take() {
                board.finish(Stop::Stuck(format!("{service} needs the label {label:?}, which this ROM lacks")));
            }
        }
        if cpu.is_halted() && !cpu.flags().contains(Flags::IF) {
            board.finish(Stop::Stuck(format!("the processor halted with interrupts off, before {}", cpu.pc())));
        }
    }
}

impl Machine for Pc {
    fn run(&mut self, until: u64, mut observer: Option<&mut dyn Observer>) -> Stop {
        self.board.memory.observe(observer.as_deref());
        loop {
            let board = &mut self.board;
            board.fire_due_events();
            let pause = (!settle(&mut self.cpu, board, observer.as_deref_mut())).then_some(Stop::Paused);
            if let Some(stop) = board.stop.take().or(pause) {
                return stop;
            }
            if board.clock.now >= board.vga.frame_end() {
                board.vga.end_frame(&board.memory);
                self.frames += 1;
                return Stop::Frame;
            }
            if board.clock.now >= until {
                return Stop::Time;
            }
            board.clock.deadline = board.deadline().min(until);
            if board.chips.finished {
                board.clock.now = board.clock.deadline;
            } else {
                self.run_slice(observer.as_deref_mut());
            }
        }
    }

    fn counters(&self) -> Counters {
        Counters {
            frames: self.frames,
            cycles: self.board.clock.now,
            instructions: self.board.clock.instructions,
            jit_instructions: self.engine.translated_instructions(),
            skipped: self.engine.skipped(),
        }
    }

    fn cycles_per_second(&self) -> u64 {
        self.board.cycles_per_second
    }

    fn set_output(&mut self, output: Output) {
        let Board { vga, mixer, chips, cycles_per_second, clock, .. } = &mut self.board;
        vga.set_video(output.video);
        if output.audio != mixer.is_some() {
            *mixer = output.audio.then(|| Mixer::new(Signal::new(chips), *cycles_per_second, clock.now));
        }
    }

    fn frame(&self) -> &Frame {
        self.board.vga.frame()
    }

    fn take_audio(&mut self, samples: &mut Vec<Sample>) {
        if let Some(mixer) = &mut self.board.mixer {
            mixer.take(&self.board.chips, self.board.clock.now, samples);
        }
    }

    fn take_console(&mut self) -> String {
        self.board.printed.drain(..).map(|byte| char::from(Cp437(byte))).collect()
    }

    fn input(&mut self, input: &Input) -> Result<(), MediaError> {
        let Self { cpu, board, firmware, .. } = self;
        match input {
            Input::Key { key, down } => board.with_keyboard(|keyboard, now| keyboard.set_key(*key, *down, now)),
            Input::Console(text) => board.chips.pipe.write(text, |letter| Cp437::from_char_lossy(letter).0),
            Input::ConsoleEnd => board.chips.pipe.close(),
            Input::Poke { space, address, bytes } => {
                for (index, &byte) in (0..).zip(bytes) {
                    let address = address.wrapping_add(index);
                    match space {
                        0 => board.write_byte(address, byte),
                        _ => board.vga.poke_planes(address, byte, &mut board.memory),
                    }
                }
                let start = if *space == 0 { *address } else { board.vga.address_in_window(*address) };
                board.memory.note_written(start, bytes.len() as u32);
            }
            Input::SetRegister { register, value, .. } => cpu.set_register(*register, *value, &board.memory),
            Input::MouseButton { .. } | Input::MouseMove { .. } | Input::MouseTo { .. } | Input::Disk { .. } => {
                firmware.input(input, &mut Context { cpu, board, service: "input", site: FarPointer::default() })?;
            }
        }
        board.fire_due_events();
        Ok(())
    }

    fn cpus(&self) -> Vec<CpuView> {
        vec![CpuView::of("x86", &self.cpu, 0, self.board.clock.instructions)]
    }

    fn spaces(&self) -> Vec<MemorySpace> {
        let space = |name, size| MemorySpace { name, size, endian: Endian::Little };
        vec![space("memory", MEGABYTE), space("planes", PLANES_SIZE)]
    }

    fn peek(&self, space: usize, address: u32, bytes: &mut [u8]) {
        let board = &self.board;
        for (index, byte) in (0..).zip(bytes) {
            let address = address.wrapping_add(index);
            *byte = if space == 0 { board.peek_byte(address) } else { board.vga.peek_planes(address, &board.memory) };
        }
    }

    fn modules(&self) -> Vec<Module> {
        self.firmware.modules()
    }

    fn unsupported(&self) -> &UnsupportedLog {
        &self.board.unsupported
    }

    fn firmware_hash(&self) -> String {
        format!("{:x}", Sha256::digest(self.board.rom.image()))
    }

    fn overlay(&self) -> Overlay {
        self.firmware.overlay()
    }

    fn overlay_revision(&self) -> u64 {
        self.firmware.overlay_revision()
    }

    fn load_overlay(&mut self, overlay: &Overlay) -> Result<(), MediaError> {
        self.firmware.load_overlay(overlay)
    }

    fn save(&self) -> Snapshot {
        self.save_state()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.restore_state(snapshot)
    }
}
