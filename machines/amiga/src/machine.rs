//! The whole machine: the run loop, input, and saved states.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Clock, Endian, Guest, Maker, MemoryImage, Observer, Width, settle};
use undercroft_jit::Engine;
use undercroft_m68k::{self as m68k, Cpu, InterruptBus};
use undercroft_machine::{
    Counters, CpuView, Frame, Input, Machine, MediaError, MemorySpace, Module, Output, Overlay, Pipe, Sample, Snapshot,
    SnapshotError, Stop, UnsupportedLog,
};

use crate::audio::Mixer;
use crate::board::Board;
use crate::chips::Chips;
use crate::config::Hardware;
use crate::firmware::Fitted;
use crate::floppy::Drives;
use crate::ftl::FtlModules;
use crate::map::{self, ADDRESS_MASK, ROM};
use crate::video::Painter;
use crate::{CYCLES_PER_SLOT, Config, Context, Firmware};

/// Some 5,000 years, which leaves room for any sum of times.
const LAST_CYCLE: u64 = 1 << 60;
/// How often a character of console text is typed.
const FRAMES_PER_CHARACTER: u64 = 2;
/// More than the longest blit can keep an instruction waiting.
const MOST_FRAMES_ENDED: u32 = 1 << 12;

pub struct Amiga {
    cpu: Cpu,
    engine: Engine<Cpu, Board>,
    pub(crate) board: Board,
    firmware: Box<dyn Firmware>,
    rom: Fitted,
    ftl_modules: FtlModules,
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
    rom: Fitted,
    cycles: u64,
    instructions: u64,
    frames_ended: u32,
    progress: Progress,
    cpu: Cpu,
    chips: Chips,
    /// Chip, slow and fast.
    rams: [MemoryImage; 3],
    firmware: Snapshot,
}

/// The part of a frame and of a sample that has been made so far.
#[derive(Serialize, Deserialize)]
struct OutputState {
    painter: Option<Painter>,
    mixer: Option<Mixer>,
}

fn rams(chips: &Chips) -> [Range<u32>; 3] {
    [0..chips.hardware.chip.bytes(), map::slow_ram(chips.hardware), chips.expansion.bytes()]
}

/// A CPU just out of reset, which finds the ROM at address 0.
fn reset_cpu(board: &Board) -> Cpu {
    let [stack, pc] = [0, 4].map(|offset| board.memory.peek(Endian::Big, Width::Long, ROM.start + offset));
    let mut cpu = Cpu::new(&board.memory);
    cpu.set_ssp(stack);
    cpu.set_pc(pc, &board.memory);
    cpu.set_prefetch([0, 2].map(|offset| board.peek(pc.wrapping_add(offset), Width::Word)));
    cpu
}

fn encode_character(character: char) -> u8 {
    character.try_into().unwrap_or(b'?')
}

impl Amiga {
    pub fn new(config: Config, firmware: Box<dyn Firmware>) -> Result<Self, MediaError> {
        let Config { standard, chip, slow, fast, timing, drives, joystick, border, .. } = config;
        if !(1..=4).contains(&drives) {
            return Err(MediaError(format!("an Amiga has 1 to 4 floppy drives, not {drives}")));
        }
        let hardware = Hardware { standard, chip, slow, fast, timing, joystick, border };
        let chips = Chips::new(hardware, Drives::new(drives, config.floppies));
        let (mut board, rom) = (Board::new(chips, firmware.has_built_in_rom()), Fitted::of(&*firmware));
        rom.install(&*firmware, &mut board.memory);
        let (cpu, engine) = (reset_cpu(&board), Engine::new(config.engine));
        Ok(Self {
            cpu,
            engine,
            board,
            firmware,
            rom,
            ftl_modules: FtlModules::new(config.ftl_modules),
            progress: Progress::default(),
        })
    }

    /// Runs the CPU until the chips' deadline at the latest.
    fn run_slice(&mut self, until: u64, observer: Option<&mut (dyn Observer + '_)>) -> Option<Stop> {
        let board = &mut self.board;
        board.clock.deadline = (board.deadline() * CYCLES_PER_SLOT).min(until);
        if self.progress.is_over {
            board.clock.now = board.clock.deadline.next_multiple_of(CYCLES_PER_SLOT);
            return None;
        }
        board.is_contended = board.is_bus_contended();
        let stop = self.cpu.run(&mut self.engine, board, observer).map(|stop| match stop {
            m68k::Stop::Paused => Stop::Paused,
            m68k::Stop::Halted { pc } => Stop::Stuck(format!("the 68000 has halted on a double fault, at ${pc:06X}")),
        });
        let served = board.service.take().and_then(|number| {
            board.settle();
            let mut context = Context::new(&mut self.cpu, board);
            self.firmware.service(number, &mut context);
            context.finish()
        });
        let stop = served.or(stop);
        self.progress.is_over = matches!(stop, Some(Stop::Exit(_) | Stop::Stuck(_)));
        stop
    }

    /// Console text is typed only while something takes the keyboard's interrupts, and keeps up with them.
    fn end_frame(&mut self) {
        let chips = &mut self.board.chips;
        self.progress.frames += 1;
        if self.progress.frames.is_multiple_of(FRAMES_PER_CHARACTER)
            && chips.keyboard.is_idle()
            && chips.cias[0].listens_to_serial()
            && let Some(character) = self.progress.pipe.take()
        {
            chips.keyboard.type_character(character, chips.time);
            self.board.wire_keyboard();
        }
    }

    /// Why a state cannot be this machine's, if it cannot.
    fn objection(&self, state: &mut State, output: &OutputState) -> Option<String> {
        let (chips, time) = (&mut state.chips, state.cycles / CYCLES_PER_SLOT);
        if let Some(objection) = self.rom.objection(&state.rom) {
            Some(objection)
        } else if chips.hardware != self.board.chips.hardware {
            Some(format!("the state is from a machine with {}", chips.hardware))
        } else if !chips.drives.take_over_from(&self.board.chips.drives) {
            Some("the state is from a machine with other disks or drives".into())
        } else {
            let fits =
                |(ram, image): (&Range<u32>, &MemoryImage)| (ram.start, ram.len()) == (image.start, image.bytes.len());
            let is_valid = state.cycles.max(state.instructions).max(state.progress.frames) < LAST_CYCLE
                && state.frames_ended < MOST_FRAMES_ENDED
                && chips.is_valid(time)
                && rams(chips).iter().zip(&state.rams).all(fits)
                && output.mixer.as_ref().is_none_or(|mixer| mixer.is_valid(chips.hardware.standard, time));
            (!is_valid).then(|| "the state holds values that no Amiga can have".into())
        }
    }
}

impl Machine for Amiga {
    fn run(&mut self, until: u64, mut observer: Option<&mut dyn Observer>) -> Stop {
        let mut stop = None;
        self.board.memory.observe(observer.as_deref());
        loop {
            self.board.settle();
            let pause = (!settle(&mut self.cpu, &mut self.board, observer.as_deref_mut())).then_some(Stop::Paused);
            if let Some(stop) = stop.or(pause) {
                return stop;
            }
            if self.board.frames_ended > 0 {
                self.board.frames_ended -= 1;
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
        self.board.chips.hardware.standard.slots_per_second() * CYCLES_PER_SLOT
    }

    fn set_output(&mut self, output: Output) {
        let board = &mut self.board;
        board.mix();
        let new_mixer = || Mixer::new(board.chips.hardware.standard, board.chips.time);
        board.mixer = output.audio.then(|| board.mixer.take().unwrap_or_else(new_mixer));
        board.painter = output.video.then(|| board.painter.take().unwrap_or_default());
    }

    fn frame(&self) -> &Frame {
        &self.board.frame
    }

    fn take_audio(&mut self, samples: &mut Vec<Sample>) {
        self.board.mix();
        samples.append(&mut self.board.samples);
    }

    fn take_console(&mut self) -> String {
        std::mem::take(&mut self.board.console)
    }

    fn input(&mut self, input: &Input) -> Result<(), MediaError> {
        let (board, pc) = (&mut self.board, self.cpu.pc());
        let chips = &mut board.chips;
        match *input {
            Input::Key { key, down } if chips.hardware.joystick && chips.joystick.key(key, down) => {}
            Input::Key { key, down } => {
                if chips.keyboard.key(key, down, chips.time) {
                    board.reset_devices();
                    (self.cpu, self.progress.is_over) = (reset_cpu(board), false);
                }
                board.wire_keyboard();
            }
            Input::MouseButton { button, down } => chips.mouse.press(button, down),
            Input::MouseMove { dx, dy } => chips.mouse.move_by(dx, dy),
            Input::MouseTo { x, y } => chips.mouse.move_to(chips.video.pointer_place(x, y)),
            Input::Disk { drive, disk } => board.insert_disk(drive, disk)?,
            Input::Console(ref text) => self.progress.pipe.write(text, encode_character),
            Input::ConsoleEnd => self.progress.pipe.close(),
            Input::SetRegister { register, value, .. } => self.cpu.set_register(register, value, &board.memory),
            Input::Poke { address, ref bytes, .. } => {
                board.store_bytes(address, bytes, |_| Maker::Firmware { service: "debugger", file: None }, pc);
                self.cpu.notice_poke(address, bytes.len() as u32, &board.memory);
            }
        }
        Ok(())
    }

    fn cpus(&self) -> Vec<CpuView> {
        vec![CpuView::of("68000", &self.cpu, 0, self.board.clock.instructions)]
    }

    fn spaces(&self) -> Vec<MemorySpace> {
        vec![MemorySpace { name: "memory", size: ADDRESS_MASK + 1, endian: Endian::Big }]
    }

    fn peek(&self, _space: usize, address: u32, bytes: &mut [u8]) {
        for (byte, offset) in bytes.iter_mut().zip(0..) {
            *byte = self.board.peek(address.wrapping_add(offset), Width::Byte) as u8;
        }
    }

    fn modules(&self) -> Vec<Module> {
        [self.firmware.modules(), self.board.exec_modules(), self.ftl_modules.loaded(&self.board, self.progress.frames)]
            .concat()
    }

    fn unsupported(&self) -> &UnsupportedLog {
        &self.board.unsupported
    }

    fn firmware_hash(&self) -> String {
        self.rom.hash()
    }

    fn overlay(&self) -> Overlay {
        self.board.chips.drives.overlay()
    }

    fn overlay_revision(&self) -> u64 {
        self.board.chips.drives.revision
    }

    fn load_overlay(&mut self, overlay: &Overlay) -> Result<(), MediaError> {
        self.board.chips.drives.load_overlay(overlay)
    }

    fn save(&self) -> Snapshot {
        let board = &self.board;
        let state = State {
            rom: self.rom.clone(),
            cycles: board.clock.now,
            instructions: board.clock.instructions,
            frames_ended: board.frames_ended,
            progress: self.progress.clone(),
            cpu: self.cpu.clone(),
            chips: board.chips.caught_up(),
            rams: rams(&board.chips).map(|ram| board.memory.save(ram)),
            firmware: self.firmware.save(),
        };
        let mut mixer = board.mixer.clone();
        mixer.iter_mut().for_each(|mixer| mixer.mix(board.chips.time, board.chips.led_is_on(), &mut Vec::new()));
        Snapshot::new(&state, &OutputState { painter: board.painter.clone(), mixer })
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let (mut state, output): (State, OutputState) = snapshot.open()?;
        if let Some(objection) = self.objection(&mut state, &output) {
            return Err(SnapshotError::Mismatch(objection));
        }
        self.firmware.restore(&state.firmware)?;
        let board = &mut self.board;
        let wanted = Output { video: board.painter.is_some(), audio: board.mixer.is_some() };
        board.mix();
        board.chips.expansion.change_to(state.chips.expansion, &mut board.memory);
        state.rams.iter().for_each(|image| board.memory.restore(image));
        if state.rom != self.rom {
            self.rom = state.rom;
            self.rom.install(&*self.firmware, &mut board.memory);
        }
        board.clock = Clock { now: state.cycles, deadline: 0, instructions: state.instructions };
        (board.chips, board.frames_ended, board.slots.is_stale) = (state.chips, state.frames_ended, true);
        (board.painter, board.mixer) = (output.painter, output.mixer);
        board.mark_overlay();
        (self.cpu, self.progress) = (state.cpu, state.progress);
        self.ftl_modules.forget();
        self.set_output(wanted);
        Ok(())
    }
}
