//! The Saturn's sound: a 68000 and the SCSP, which share 512 KiB of RAM with the main CPUs.
//!
//! Time is in the 68000's cycles, 256 to a sample. Both chips run only when the board calls, which it does at times
//! that follow from the guest alone; so their state needs no catching up to be saved.

mod backlog;
mod control;
mod dsp;
mod resampler;
mod scsp;
mod slot;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{
    Access, Addressing, Bus, Clock, Endian, Event, Guest, Maker, Marks, Memory, MemoryImage, Observer, Width, settle,
};
use undercroft_jit::{Engine, EngineKind};
use undercroft_m68k::{Cpu, InterruptBus, Stop, Vector};
use undercroft_machine::{Chip, CpuView, Sample, Snapshot, SnapshotError, Voice, Watched};

use backlog::Backlog;
use resampler::Resampler;
use scsp::Scsp;

pub const TICKS_PER_SECOND: u64 = 11_289_600;
const TICKS_PER_SAMPLE: u64 = 256;
const ADDRESS_BITS: u32 = 21;
const ADDRESS_MASK: u32 = (1 << ADDRESS_BITS) - 1;
/// Nothing answers from here to the registers: there is no mirror.
const RAM_SIZE: u32 = 0x8_0000;
const REGISTERS: u32 = 0x10_0000;
const REGISTER_BYTES: u32 = 0x1000;
/// Where the main CPUs see it all.
const BASE: u32 = 0x05A0_0000;
/// After the two SH-2s.
pub const CPU_INDEX: usize = 2;
/// How often the board looks for an interrupt that the 68000 may have sent it.
const INTERRUPT_GRID: u64 = 8 * TICKS_PER_SAMPLE;

struct SoundBus {
    memory: Memory,
    clock: Clock,
    scsp: Scsp,
    resampler: Resampler,
    listening: bool,
}

impl SoundBus {
    fn run_scsp(&mut self, now: u64) {
        self.scsp.run(now / TICKS_PER_SAMPLE, &mut self.memory, self.listening.then_some(&mut self.resampler));
    }

    fn load(&self, address: u32, width: Width) -> u32 {
        let word = |address| u32::from(self.scsp.read(address));
        match (address & ADDRESS_MASK, width) {
            (..RAM_SIZE, _) => self.memory.peek(Endian::Big, width, address),
            (RAM_SIZE..REGISTERS, _) => 0,
            (address, Width::Byte) => word(address) >> (8 - address % 2 * 8) & 0xFF,
            (address, Width::Word) => word(address),
            (address, Width::Long) => word(address) << 16 | word(address + 2),
        }
    }

    fn store(&mut self, address: u32, width: Width, value: u32) {
        let lane = 8 - address % 2 * 8;
        if address & ADDRESS_MASK >= REGISTERS && width != Width::Long {
            self.memory.announce(|| Event::sound_write("SCSP", address % REGISTER_BYTES, value & width.mask()));
        }
        match (address & ADDRESS_MASK, width) {
            (..RAM_SIZE, _) => self.memory.poke(Endian::Big, width, address, value),
            (RAM_SIZE..REGISTERS, _) => {}
            (address, Width::Byte) => self.scsp.write(address, (value as u16) << lane, 0xFF << lane, &mut self.memory),
            (address, Width::Word) => self.scsp.write(address, value as u16, u16::MAX, &mut self.memory),
            (address, Width::Long) => {
                self.store(address, Width::Word, value >> 16);
                self.store(address + 2, Width::Word, value);
            }
        }
    }
}

impl Bus for SoundBus {
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn cpu_index(&self) -> usize {
        CPU_INDEX
    }

    fn read_device(&mut self, access: Access) -> u32 {
        self.run_scsp(self.clock.now);
        self.load(access.address, access.width)
    }

    fn write_device(&mut self, access: Access, value: u32) {
        self.run_scsp(self.clock.now);
        let interrupts = |scsp: &Scsp| (scsp.control.level(), scsp.control.samples_to_interrupt(scsp.sample));
        let before = interrupts(&self.scsp);
        self.store(access.address, access.width, value);
        if interrupts(&self.scsp) != before {
            self.clock.end_slice();
        }
    }
}

impl InterruptBus for SoundBus {
    fn interrupt_level(&mut self) -> u8 {
        self.scsp.control.level()
    }

    fn acknowledge_interrupt(&mut self, _level: u8) -> Vector {
        Vector::Auto
    }

    /// Drivers run `RESET`, and the SCSP does not hear it.
    fn reset_devices(&mut self) {}
}

#[derive(Serialize, Deserialize)]
struct State {
    cpu: Option<Cpu>,
    cpu_time: u64,
    #[serde(default)]
    instructions: u64,
    board_time: u64,
    scsp: Scsp,
    ram: MemoryImage,
}

pub struct Sound {
    /// `None` while it is held in reset.
    cpu: Option<Cpu>,
    engine: Engine<Cpu, SoundBus>,
    bus: SoundBus,
    /// The last catch-up. The 68000 may be part of an instruction beyond it.
    now: u64,
    note: Option<String>,
    backlog: Option<Backlog>,
}

impl Sound {
    pub fn new(engine: EngineKind) -> Self {
        let mut memory = Memory::new(ADDRESS_BITS);
        memory.set_marks(RAM_SIZE..ADDRESS_MASK + 1, Marks::DEVICE, true);
        memory.track_writes(0..RAM_SIZE);
        memory.set_addressing(Addressing {
            canonical: |address| {
                BASE + if address < REGISTERS { address } else { REGISTERS + address % REGISTER_BYTES }
            },
            place: |address| address.checked_sub(BASE).filter(|&place| place < RAM_SIZE),
            at_place: |place| BASE + place,
        });
        let (clock, scsp, resampler) = Default::default();
        let bus = SoundBus { memory, clock, scsp, resampler, listening: false };
        Self { cpu: None, engine: Engine::new(engine), bus, now: 0, note: None, backlog: None }
    }

    /// Resets the registers and holds the 68000. RAM is kept.
    pub fn reset(&mut self, now: u64) {
        self.set_cpu_running(now, false);
        self.bus.scsp = Scsp::at(self.bus.scsp.sample);
    }

    /// Releases the 68000's reset line, or holds it. One that is running already goes on.
    pub fn set_cpu_running(&mut self, now: u64, on: bool) {
        self.catch_up(now);
        self.cpu = on.then(|| self.cpu.take().unwrap_or_else(|| Cpu::new(&self.bus.memory)));
    }

    pub fn read(&mut self, now: u64, offset: u32, width: Width) -> u32 {
        self.catch_up(now);
        self.bus.load(offset, width)
    }

    pub fn peek(&self, offset: u32) -> u8 {
        self.bus.load(offset, Width::Byte) as u8
    }

    pub fn write(&mut self, now: u64, offset: u32, width: Width, value: u32) {
        self.catch_up(now);
        self.bus.store(offset, width, value);
    }

    pub fn write_block(&mut self, now: u64, offset: u32, bytes: &[u8]) {
        self.catch_up(now);
        let offset = offset & ADDRESS_MASK;
        if offset as usize + bytes.len() <= RAM_SIZE as usize {
            return self.bus.memory.poke_bytes(offset, bytes);
        }
        for (word, address) in bytes.as_chunks().0.iter().zip((offset..).step_by(2)) {
            self.bus.store(address, Width::Word, u16::from_be_bytes(*word).into());
        }
    }

    pub fn catch_up(&mut self, now: u64) {
        let bus = &mut self.bus;
        self.now = self.now.max(now);
        while let Some(cpu) = self.cpu.as_mut().filter(|_| bus.clock.now < now) {
            bus.run_scsp(bus.clock.now);
            let wait = bus.scsp.control.samples_to_interrupt(bus.scsp.sample);
            bus.clock.deadline = wait.map_or(now, |wait| now.min((bus.scsp.sample + wait) * TICKS_PER_SAMPLE));
            let mut observer = self.backlog.as_mut().map(|backlog| backlog as &mut dyn Observer);
            bus.memory.observe(observer.as_deref());
            if let Some(Stop::Halted { pc }) = cpu.run(&mut self.engine, bus, observer.as_deref_mut()) {
                self.note = Some(format!("a double fault of the sound CPU at {pc:06X}"));
            }
            settle(cpu, bus, observer);
        }
        bus.clock.now = bus.clock.now.max(now);
        bus.run_scsp(now);
    }

    /// Passes on what was noted outside the 68000's instructions, such as the SH-2s' writes to registers.
    pub fn pass_news(&mut self, to: &mut Memory) {
        to.take_news_from(&mut self.bus.memory);
    }

    /// `space` is the index of its address space.
    pub fn view(&self, space: usize) -> CpuView {
        match self.backlog.as_ref().and_then(|backlog| backlog.shown.as_ref()) {
            Some(shown) => CpuView::of("sound", &shown.cpu, space, shown.clock.instructions),
            None => {
                let cpu = self.cpu.clone().unwrap_or_else(|| Cpu::new(&self.bus.memory));
                CpuView::of("sound", &cpu, space, self.bus.clock.instructions)
            }
        }
    }

    pub fn set_register(&mut self, register: usize, value: u32) {
        self.cpu.iter_mut().for_each(|cpu| cpu.set_register(register, value, &self.bus.memory));
    }

    pub fn take_written(&mut self) -> Watched {
        self.bus.memory.take_written()
    }

    pub fn chip(&self) -> Chip {
        self.bus.scsp.chip()
    }

    pub fn voices(&self) -> Vec<Voice> {
        self.bus.scsp.voices()
    }

    /// When to look for an interrupt to the main CPU.
    pub fn next_event(&self) -> Option<u64> {
        self.bus.scsp.control.may_interrupt_main().then(|| (self.now + 1).next_multiple_of(INTERRUPT_GRID))
    }

    /// Whether the request to the SCU has risen since the last call.
    pub fn take_interrupt(&mut self) -> bool {
        std::mem::take(&mut self.bus.scsp.control.main_request_rose)
    }

    /// 588 little-endian stereo samples that play from tick `start`.
    pub fn queue_cd_audio(&mut self, start: u64, sector: &[u8; 2352]) {
        self.catch_up(start);
        self.bus.scsp.queue_external(sector);
    }

    pub fn set_output(&mut self, on: bool) {
        self.bus.listening = on;
    }

    pub fn take_audio(&mut self, samples: &mut Vec<Sample>) {
        samples.append(&mut self.bus.resampler.made);
    }

    pub fn take_note(&mut self) -> Option<String> {
        self.note.take()
    }

    pub fn save(&self) -> Snapshot {
        let SoundBus { memory, clock, scsp, resampler, .. } = &self.bus;
        let (cpu, scsp, ram) = (self.cpu.clone(), scsp.clone(), memory.save(0..RAM_SIZE));
        Snapshot::new(
            &State { cpu, cpu_time: clock.now, instructions: clock.instructions, board_time: self.now, scsp, ram },
            resampler,
        )
    }

    pub fn check(&self, snapshot: &Snapshot, now: u64) -> Result<(), SnapshotError> {
        open(snapshot, now).map(drop)
    }

    pub fn restore(&mut self, snapshot: &Snapshot, now: u64) -> Result<(), SnapshotError> {
        let (state, resampler) = open(snapshot, now)?;
        self.bus.memory.restore(&state.ram);
        (self.cpu, self.now, self.bus.clock.now) = (state.cpu, state.board_time, state.cpu_time);
        (self.bus.clock.instructions, self.backlog) = (state.instructions, None);
        (self.bus.scsp, self.bus.resampler) = (state.scsp, resampler);
        Ok(())
    }
}

fn open(snapshot: &Snapshot, now: u64) -> Result<(State, Resampler), SnapshotError> {
    let (state, resampler): (State, Resampler) = snapshot.open()?;
    let times = [state.cpu_time, state.board_time, state.scsp.sample.saturating_mul(TICKS_PER_SAMPLE)];
    let is_valid = times.iter().all(|time| time.abs_diff(now) <= TICKS_PER_SECOND)
        && (state.ram.start, state.ram.bytes.len()) == (0, RAM_SIZE as usize)
        && state.instructions < u64::MAX / 2
        && state.scsp.dsp.is_valid();
    is_valid.then_some((state, resampler)).ok_or(SnapshotError::Mismatch("the sound's state is impossible".into()))
}

/// `count` bits from bit `low` up.
#[inline(always)]
fn field(word: u16, low: u32, count: u32) -> u32 {
    u32::from(word) >> low & ((1 << count) - 1)
}

#[inline(always)]
fn sign_extend(value: i32, bits: u32) -> i32 {
    value << (32 - bits) >> (32 - bits)
}

/// RAM as the SCSP addresses it: 20 bits, of which the upper half is empty.
#[inline(always)]
fn read_ram(memory: &Memory, width: Width, address: u32) -> u32 {
    memory.peek(Endian::Big, width, address % REGISTERS)
}

fn write_ram(memory: &mut Memory, address: u32, word: u16) {
    if address % REGISTERS < RAM_SIZE {
        memory.poke(Endian::Big, Width::Word, address % REGISTERS, word.into());
        if memory.is_observed() {
            let maker = || Maker::Dma { channel: "SCSP", source: (BASE + REGISTERS).into() };
            memory.report_write(maker, address % REGISTERS, 2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_held_cpu_starts_again() {
        const STARTS: u32 = 0x100;
        let mut sound = Sound::new(EngineKind::Interp);
        // The vectors, then `ADDQ.W #1,STARTS` and an endless loop.
        sound.write_block(0, 0, &[0, 0, 0x10, 0, 0, 0, 0, 8, 0x52, 0x78, 1, 0, 0x60, 0xFE]);
        for (now, on, starts) in [(0, true, 1), (1000, true, 1), (2000, false, 1), (3000, true, 2)] {
            sound.set_cpu_running(now, on);
            assert_eq!(sound.read(now + 500, STARTS, Width::Word), starts);
        }
    }
}
