//! IBM's Video Graphics Array, with 256 KiB.
//!
//! The CPU reaches the [`planes`] through the sequencer and the graphics controller. The CRT controller walks them as
//! the beam moves ([`raster`], [`screen`]), and the attribute controller and the [`dac`] colour what it finds
//! ([`line`]). Nothing here ticks: the one event is the end of each frame's display.
//!
//! Left out: borders, the vertical interrupt (which most cards leave unwired), chained serializers, and wait states.

mod dac;
mod inspect;
mod line;
mod planes;
mod raster;
mod registers;
mod screen;
mod still;
#[cfg(test)]
mod tests;

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Marks, Memory};
use undercroft_machine::{Frame, SnapshotError};

use dac::Dac;
pub use inspect::PLANES_SIZE;
use line::Blink;
use planes::{DataPath, Planes, PlanesState};
use raster::{Raster, Timing};
use registers::{AttributeController, Crtc, GraphicsController, MiscellaneousOutput, OPEN_BUS, Sequencer};
pub use screen::PartialFrame;
use screen::{Geometry, Scene, Screen};

pub const PORTS: RangeInclusive<u16> = 0x3B0..=0x3DF;

/// The addresses at which video memory can appear. The VGA owns their bytes and their marks.
pub const WINDOW: Range<u32> = 0xA0000..0xC0000;

/// The ports. Those from `CRTC_INDEX` on move down by `MONOCHROME_SHIFT` when Miscellaneous Output says so.
pub mod port {
    /// Takes an index and a value by turns; reads as the index.
    pub const ATTRIBUTE: u16 = 0x3C0;
    pub const ATTRIBUTE_READ: u16 = 0x3C1;
    /// Reads as Input Status 0.
    pub const MISCELLANEOUS: u16 = 0x3C2;
    pub const SEQUENCER_INDEX: u16 = 0x3C4;
    pub const SEQUENCER_DATA: u16 = 0x3C5;
    pub const PEL_MASK: u16 = 0x3C6;
    /// Reads as the DAC's state.
    pub const DAC_READ_ADDRESS: u16 = 0x3C7;
    pub const DAC_WRITE_ADDRESS: u16 = 0x3C8;
    pub const DAC_DATA: u16 = 0x3C9;
    pub const FEATURE_CONTROL_READ: u16 = 0x3CA;
    pub const MISCELLANEOUS_READ: u16 = 0x3CC;
    pub const GRAPHICS_INDEX: u16 = 0x3CE;
    pub const GRAPHICS_DATA: u16 = 0x3CF;
    pub const CRTC_INDEX: u16 = 0x3D4;
    pub const CRTC_DATA: u16 = 0x3D5;
    /// Input Status 1; written, Feature Control.
    pub const STATUS: u16 = 0x3DA;
    pub const MONOCHROME_SHIFT: u16 = 0x20;
}

/// Input Status 0 with a monitor attached.
const SWITCH_SENSE: u8 = 0x10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Registers {
    miscellaneous: MiscellaneousOutput,
    feature_control: u8,
    sequencer: Sequencer,
    graphics: GraphicsController,
    crtc: Crtc,
    attribute: AttributeController,
    /// The attribute controller's flip-flop: its port takes a value next, not an index.
    attribute_wants_value: bool,
    dac: Dac,
    /// The start address as it was when this period's retrace began, if it has been written since.
    latched_start: Option<u16>,
    blink_counter: u8,
}

impl Registers {
    fn character_pixels(&self) -> usize {
        match (self.attribute.graphics(), self.attribute.eight_bit_colour()) {
            (false, _) => self.sequencer.character_dots(),
            (true, false) => 8,
            (true, true) => 4,
        }
    }

    /// With monochrome addresses, swaps the `3Bx` ports and the `3Dx` ones.
    #[inline]
    fn colour_port(&self, port: u16) -> u16 {
        match port {
            _ if self.miscellaneous.colour_addresses() => port,
            0x3B0..=0x3BF => port + port::MONOCHROME_SHIFT,
            0x3D0..=0x3DF => port - port::MONOCHROME_SHIFT,
            _ => port,
        }
    }

    fn scene<'a>(&'a self, planes: &'a Planes, memory: &'a Memory) -> Scene<'a> {
        let start_address = self.latched_start.unwrap_or(self.crtc.start_address());
        Scene { registers: self, planes: planes.view(memory), start_address, blink: Blink(self.blink_counter) }
    }
}

pub struct Vga {
    registers: Registers,
    path: DataPath,
    planes: Planes,
    raster: Raster,
    cycles_per_second: u64,
    video: bool,
    screen: Screen,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VgaState {
    registers: Registers,
    planes: PlanesState,
    timing: Timing,
    period_start: u64,
}

impl VgaState {
    /// Refuses a state that no VGA can be in at cycle `now`.
    pub fn check(&self, now: u64) -> Result<(), SnapshotError> {
        let possible = self.planes.is_possible(&DataPath::new(&self.registers))
            && self.timing.is_sane()
            && self.period_start <= now;
        possible.then_some(()).ok_or_else(|| SnapshotError::Mismatch("the VGA's state is impossible".into()))
    }
}

impl Vga {
    pub fn new(cycles_per_second: u64, memory: &mut Memory) -> Self {
        memory.set_marks(WINDOW, Marks::DEVICE, true);
        let registers = Registers::default();
        Self {
            path: DataPath::new(&registers),
            planes: Planes::new(),
            raster: Raster::new(Timing::new(&registers), 0, cycles_per_second),
            registers,
            cycles_per_second,
            video: false,
            screen: Screen::default(),
        }
    }

    #[inline]
    pub fn read_port(&mut self, port: u16, now: u64) -> u8 {
        let registers = &mut self.registers;
        match registers.colour_port(port) {
            port::STATUS => {
                registers.attribute_wants_value = false;
                self.raster.status(now)
            }
            port::ATTRIBUTE => registers.attribute.index,
            port::ATTRIBUTE_READ => registers.attribute.read(),
            port::MISCELLANEOUS => SWITCH_SENSE,
            port::SEQUENCER_INDEX => registers.sequencer.index,
            port::SEQUENCER_DATA => registers.sequencer.read(),
            port::PEL_MASK => registers.dac.pel_mask,
            port::DAC_READ_ADDRESS => registers.dac.state(),
            port::DAC_WRITE_ADDRESS => registers.dac.address(),
            port::DAC_DATA => registers.dac.read(),
            port::FEATURE_CONTROL_READ => registers.feature_control,
            port::MISCELLANEOUS_READ => registers.miscellaneous.0,
            port::GRAPHICS_INDEX => registers.graphics.index,
            port::GRAPHICS_DATA => registers.graphics.read(),
            port::CRTC_INDEX => registers.crtc.index,
            port::CRTC_DATA => registers.crtc.read(),
            _ => OPEN_BUS,
        }
    }

    /// Until when the bits of `mask` in the status port stay as in `value`.
    pub fn steady_until(&self, port: u16, value: u8, mask: u8, now: u64) -> u64 {
        let is_same = self.registers.colour_port(port) == port::STATUS && (self.raster.status(now) ^ value) & mask == 0;
        if is_same { self.raster.next_change(now, mask) } else { 0 }
    }

    /// Names the feature, if the write turns on one that is left out.
    pub fn write_port(&mut self, port: u16, value: u8, now: u64, memory: &mut Memory) -> Option<&'static str> {
        let port = self.registers.colour_port(port);
        if self.video && self.may_change_picture(port, value) {
            self.catch_up(now, memory);
        }
        let registers = &mut self.registers;
        match port {
            port::ATTRIBUTE => {
                if registers.attribute_wants_value {
                    registers.attribute.write(value);
                } else {
                    registers.attribute.index = value & 0x3F;
                }
                registers.attribute_wants_value ^= true;
            }
            port::MISCELLANEOUS => {
                registers.miscellaneous = MiscellaneousOutput(value);
                self.reconfigure(memory);
            }
            port::SEQUENCER_INDEX => registers.sequencer.index = value,
            port::SEQUENCER_DATA => {
                let sequencer = &mut registers.sequencer;
                sequencer.write(value);
                let chained = sequencer.selected() == Sequencer::CLOCKING_MODE && sequencer.chains_serializers();
                self.reconfigure(memory);
                return chained.then_some("the VGA's Shift Load and Shift 4 modes");
            }
            port::PEL_MASK => registers.dac.pel_mask = value,
            port::DAC_READ_ADDRESS => registers.dac.start_reading(value),
            port::DAC_WRITE_ADDRESS => registers.dac.start_writing(value),
            port::DAC_DATA => registers.dac.write(value),
            port::GRAPHICS_INDEX => registers.graphics.index = value,
            port::GRAPHICS_DATA => {
                registers.graphics.write(value);
                self.reconfigure(memory);
            }
            port::CRTC_INDEX => registers.crtc.index = value,
            port::CRTC_DATA => {
                let (selected, crtc) = (registers.crtc.selected(), &mut registers.crtc);
                let moves_start = matches!(selected, Crtc::START_ADDRESS_HIGH | Crtc::START_ADDRESS_LOW);
                if moves_start && self.raster.retrace_has_begun(now) {
                    registers.latched_start.get_or_insert(crtc.start_address());
                }
                crtc.write(value);
                let armed = selected == Crtc::VERTICAL_RETRACE_END && crtc.vertical_interrupt_armed();
                return armed.then_some("the VGA's vertical interrupt");
            }
            port::STATUS => registers.feature_control = value,
            _ => {}
        }
        None
    }

    /// Planar drawing changes masks and modes all the time, and must not cut the frame into batches.
    #[inline]
    fn may_change_picture(&self, port: u16, value: u8) -> bool {
        match port {
            port::ATTRIBUTE | port::PEL_MASK | port::DAC_DATA | port::CRTC_DATA => true,
            port::SEQUENCER_DATA => self.registers.sequencer.selected() != Sequencer::MAP_MASK,
            port::GRAPHICS_DATA => self.registers.graphics.changes_shift_mode(value),
            _ => false,
        }
    }

    fn catch_up(&mut self, now: u64, memory: &Memory) {
        let lines = self.raster.lines_begun(now);
        if lines > self.screen.lines_drawn() {
            self.screen.draw_until(lines, &self.registers.scene(&self.planes, memory));
        }
    }

    fn reconfigure(&mut self, memory: &mut Memory) {
        self.path = DataPath::new(&self.registers);
        self.planes.reconfigure(&self.path, memory);
    }

    #[inline]
    pub fn read(&mut self, address: u32, memory: &Memory) -> u8 {
        self.planes.read(&self.path, address, memory)
    }

    /// What [`read`](Self::read) would give, leaving the latches alone.
    pub fn peek(&self, address: u32, memory: &Memory) -> u8 {
        self.planes.peek(&self.path, address, memory)
    }

    /// Right whether or not the address is marked just now.
    #[inline]
    pub fn write(&mut self, address: u32, value: u8, memory: &mut Memory) {
        self.planes.write(&self.path, address, value, memory);
    }

    /// The cycle at which [`end_frame`](Self::end_frame) is due. No access moves it.
    pub fn frame_end(&self) -> u64 {
        self.raster.end
    }

    pub fn end_frame(&mut self, memory: &Memory) {
        if self.video {
            self.screen.finish(&self.registers.scene(&self.planes, memory));
        }
        self.registers.latched_start = None;
        self.registers.blink_counter = self.registers.blink_counter.wrapping_add(1);
        self.raster = Raster::new(Timing::new(&self.registers), self.raster.end, self.cycles_per_second);
    }

    pub fn set_video(&mut self, on: bool) {
        if on != self.video {
            self.video = on;
            self.screen.restart();
        }
    }

    pub fn frame(&self) -> &Frame {
        self.screen.frame()
    }

    /// The width and height that the registers give a frame, whether or not any is drawn.
    pub fn frame_size(&self) -> (usize, usize) {
        let geometry = Geometry::new(&self.registers);
        (geometry.width, geometry.height())
    }

    pub fn save(&self, memory: &Memory) -> VgaState {
        VgaState {
            registers: self.registers.clone(),
            planes: self.planes.save(memory),
            timing: self.raster.timing.clone(),
            period_start: self.raster.start,
        }
    }

    pub fn save_output(&self) -> Option<PartialFrame> {
        self.screen.save()
    }

    /// Takes on a state that has passed [`VgaState::check`].
    pub fn restore(&mut self, state: VgaState, output: Option<PartialFrame>, memory: &mut Memory) {
        self.planes.restore(&state.planes, memory);
        self.path = DataPath::new(&state.registers);
        self.registers = state.registers;
        self.raster = Raster::new(state.timing, state.period_start, self.cycles_per_second);
        self.screen.restore(output, &self.registers);
    }
}
