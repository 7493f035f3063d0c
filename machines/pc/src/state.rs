//! Saving and restoring.

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Clock, Guest, MemoryImage};
use undercroft_machine::{Snapshot, SnapshotError};
use undercroft_x86::Cpu;

use crate::board::{Chips, Event};
use crate::memory_map::RAM;
use crate::sound::{Mixer, Signal};
use crate::vga::{PartialFrame, VgaState};
use crate::{Pc, pit, rom, rtc};

/// Far beyond any run, and far enough below the clock's end that sums of times cannot overflow.
const LARGEST_COUNT: u64 = 1 << 58;

#[derive(Serialize, Deserialize)]
struct State {
    cycles_per_second: u64,
    cycles: u64,
    instructions: u64,
    frames: u64,
    cpu: Cpu,
    ram: MemoryImage,
    rom: rom::Layout,
    chips: Chips,
    vga: VgaState,
    firmware: Snapshot,
}

#[derive(Serialize, Deserialize)]
struct OutputState {
    signal: Option<Signal>,
    picture: Option<PartialFrame>,
}

impl Pc {
    pub(crate) fn save_state(&self) -> Snapshot {
        let board = &self.board;
        let state = State {
            cycles_per_second: board.cycles_per_second,
            cycles: board.clock.now,
            instructions: board.clock.instructions,
            frames: self.frames,
            cpu: self.cpu.clone(),
            ram: board.memory.save(RAM),
            rom: board.rom.layout().clone(),
            chips: board.chips.clone(),
            vga: board.vga.save(&board.memory),
            firmware: self.firmware.save(),
        };
        let signal = board.mixer.as_ref().map(|mixer| mixer.save(&board.chips, board.clock.now));
        Snapshot::new(&state, &OutputState { signal, picture: board.vga.save_output() })
    }

    fn check(&self, state: &State) -> Result<(), SnapshotError> {
        let describe =
            |cpu: &Cpu, cycles_per_second: u64| format!("{} at {} MHz", cpu.model(), cycles_per_second / 1_000_000);
        if (state.cpu.model(), state.cycles_per_second) != (self.cpu.model(), self.board.cycles_per_second) {
            let saved = describe(&state.cpu, state.cycles_per_second);
            let present = describe(&self.cpu, self.board.cycles_per_second);
            return Err(SnapshotError::Mismatch(format!("the state's processor is {saved}, not {present}")));
        }
        if let Some(objection) = self.board.rom.objection(&state.rom) {
            return Err(SnapshotError::Mismatch(objection));
        }
        let ticks = |ticks_per_second| self.board.rate(ticks_per_second).ticks_at(state.cycles);
        let possible = state.cycles.max(state.instructions).max(state.frames) < LARGEST_COUNT
            && (state.ram.start, state.ram.bytes.len()) == (RAM.start, RAM.len())
            && state.chips.pit.is_possible_at(ticks(pit::TICKS_PER_SECOND))
            && state.chips.rtc.is_possible_at(ticks(rtc::TICKS_PER_SECOND));
        if !possible {
            return Err(SnapshotError::Mismatch("the state holds a time or a size that a PC cannot have".into()));
        }
        state.vga.check(state.cycles)
    }

    pub(crate) fn restore_state(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let (state, OutputState { signal, picture }): (State, _) = snapshot.open()?;
        self.check(&state)?;
        self.firmware.restore(&state.firmware)?;
        let board = &mut self.board;
        (self.cpu, self.frames, board.chips, board.stop) = (state.cpu, state.frames, state.chips, None);
        board.clock = Clock { now: state.cycles, deadline: 0, instructions: state.instructions };
        board.memory.restore(&state.ram);
        board.rom.set_layout(state.rom);
        board.memory.poke_bytes(rom::AREA.start, board.rom.image());
        board.vga.restore(state.vga, picture, &mut board.memory);
        if let Some(mixer) = &mut board.mixer {
            *mixer =
                Mixer::new(signal.unwrap_or_else(|| Signal::new(&board.chips)), board.cycles_per_second, state.cycles);
        }
        for event in [Event::Timer, Event::Keyboard, Event::Rtc] {
            board.schedule(event);
        }
        Ok(())
    }
}
