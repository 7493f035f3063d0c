//! Both chips as the bus sees them.

mod inspect;

use serde::{Deserialize, Serialize};
use undercroft_cpu::Width;
use undercroft_machine::{Frame, Snapshot, SnapshotError};

pub use self::inspect::{FRAMEBUFFER, LAYERS};
use crate::beam::{Beam, DotClock, Event, Lines, Standard};
use crate::vdp1::Vdp1;
use crate::vdp2::{Picture, Renderer, Vdp2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    VblankIn,
    VblankOut,
    DrawEnd,
}

#[derive(Clone, Copy)]
enum Region {
    Vdp1Vram,
    Framebuffer,
    Vdp1Registers,
    Vdp2Vram,
    Cram,
    Vdp2Registers,
    Unmapped,
}

impl Region {
    #[inline]
    fn of(offset: u32) -> Self {
        match offset {
            ..0x08_0000 => Self::Vdp1Vram,
            0x08_0000..0x10_0000 => Self::Framebuffer,
            0x10_0000..0x18_0000 => Self::Vdp1Registers,
            0x20_0000..0x30_0000 => Self::Vdp2Vram,
            0x30_0000..0x38_0000 => Self::Cram,
            0x38_0000..0x3C_0000 => Self::Vdp2Registers,
            _ => Self::Unmapped,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Chips {
    beam: Beam,
    vdp1: Vdp1,
    vdp2: Vdp2,
}

/// Signals that are due must be taken with [`Video::pop_signal`] before any access at that time.
pub struct Video {
    chips: Chips,
    renderer: Renderer,
    output: bool,
    next_event: u64,
    /// From when a write to VDP2 must wait for a line to be drawn.
    next_line: u64,
}

impl Video {
    pub fn new(standard: Standard) -> Self {
        let beam = Beam::new(standard, DotClock::Slow, 0);
        let chips = Chips { beam, vdp1: Vdp1::default(), vdp2: Vdp2::default() };
        let renderer = Renderer::new(Picture::default());
        let mut video = Self { chips, renderer, output: false, next_event: 0, next_line: 0 };
        video.schedule();
        video
    }

    /// A clock change: registers are reset, memories kept, and a field begins.
    pub fn reset(&mut self, now: u64, clock: DotClock) {
        self.chips.beam = Beam::new(self.chips.beam.standard, clock, now);
        self.chips.vdp1.reset();
        self.chips.vdp2.reset();
        self.renderer.reset();
        self.schedule();
    }

    fn schedule(&mut self) {
        let Chips { beam, vdp1, .. } = &self.chips;
        self.next_event = beam.event_time().min(vdp1.next_step());
        self.next_line = beam.line_time(self.renderer.picture.line).filter(|_| self.output).unwrap_or(u64::MAX);
    }

    #[inline]
    pub fn next_event(&self) -> u64 {
        self.next_event
    }

    /// The oldest signal due by `now`, with its cycle. The frame is complete at [`Signal::VblankIn`].
    pub fn pop_signal(&mut self, now: u64) -> Option<(u64, Signal)> {
        while self.next_event <= now {
            let at = self.next_event;
            let signal = self.pass_event(at);
            self.schedule();
            if let Some(signal) = signal {
                return Some((at, signal));
            }
        }
        None
    }

    fn pass_event(&mut self, now: u64) -> Option<Signal> {
        if self.chips.vdp1.step(now) {
            return Some(Signal::DrawEnd);
        }
        if now < self.chips.beam.event_time() {
            return None;
        }
        self.draw_until(now);
        let Chips { beam, vdp1, vdp2 } = &mut self.chips;
        let signal = match beam.event {
            Event::Swap => {
                vdp1.begin_field(now);
                None
            }
            Event::VblankIn => {
                self.renderer.picture.end_field(beam, self.output);
                vdp1.end_picture(beam.height);
                Some(Signal::VblankIn)
            }
            Event::Erase => {
                vdp1.erase_in_vblank(beam.vblank_cycles());
                None
            }
            Event::VblankOut => Some(Signal::VblankOut),
        };
        beam.pass_event(vdp2.registers.format());
        signal
    }

    #[inline]
    fn draw_until(&mut self, now: u64) {
        if now >= self.next_line {
            self.draw_lines(now);
        }
    }

    fn draw_lines(&mut self, now: u64) {
        let Chips { beam, vdp1, vdp2 } = &self.chips;
        while beam.line_time(self.renderer.picture.line).is_some_and(|time| time <= now) {
            self.renderer.draw_line(beam, vdp2, vdp1.displayed());
        }
        self.schedule();
    }

    pub fn read(&mut self, now: u64, offset: u32, width: Width) -> u32 {
        match (Region::of(offset), width) {
            (Region::Vdp1Vram, _) => self.chips.vdp1.vram.read(offset, width),
            (Region::Vdp2Vram, _) => self.chips.vdp2.vram.read(offset, width),
            (_, Width::Byte) => self.read_word(now, offset & !1).to_be_bytes()[offset as usize & 1].into(),
            (_, Width::Word) => self.read_word(now, offset).into(),
            (_, Width::Long) => {
                u32::from(self.read_word(now, offset)) << 16 | u32::from(self.read_word(now, offset | 2))
            }
        }
    }

    fn read_word(&mut self, now: u64, offset: u32) -> u16 {
        match Region::of(offset) {
            Region::Framebuffer => self.chips.vdp1.run(now),
            Region::Vdp1Registers => return self.chips.vdp1.read_register(offset),
            Region::Vdp2Registers => return self.chips.vdp2.read_register(offset, &self.chips.beam, now),
            _ => {}
        }
        self.peek_word(offset)
    }

    /// The status register at that offset, if only an event or a write can change the bits of `mask` in it.
    pub fn steady_status(&self, now: u64, offset: u32, mask: u16) -> Option<u16> {
        const TVSTAT: u32 = 0x38_0004;
        const VBLANK: u16 = 8;
        match Region::of(offset) {
            Region::Vdp1Registers => self.chips.vdp1.steady_status(offset),
            _ => (offset == TVSTAT && mask & !VBLANK == 0).then(|| self.chips.beam.steady_vblank(now)).flatten(),
        }
    }

    /// Write-only registers show what was last written.
    pub fn peek(&self, offset: u32) -> u8 {
        self.peek_word(offset & !1).to_be_bytes()[offset as usize & 1]
    }

    fn peek_word(&self, offset: u32) -> u16 {
        let Chips { vdp1, vdp2, .. } = &self.chips;
        match Region::of(offset) {
            Region::Vdp1Vram => vdp1.vram.word(offset),
            Region::Framebuffer => vdp1.read_framebuffer(offset),
            Region::Vdp1Registers => vdp1.peek_register(offset),
            Region::Vdp2Vram => vdp2.vram.word(offset),
            Region::Cram => vdp2.read_cram(offset),
            Region::Vdp2Registers => vdp2.registers.word(offset),
            Region::Unmapped => 0,
        }
    }

    #[inline]
    pub fn write(&mut self, now: u64, offset: u32, width: Width, value: u32) {
        match Region::of(offset) {
            Region::Vdp1Vram => {
                self.chips.vdp1.run(now);
                self.chips.vdp1.vram.write(offset, width, value);
            }
            Region::Vdp2Vram => {
                self.draw_until(now);
                self.chips.vdp2.vram.write(offset, width, value);
            }
            _ => self.write_as_words(now, offset, width, value),
        }
    }

    fn write_as_words(&mut self, now: u64, offset: u32, width: Width, value: u32) {
        match width {
            Width::Byte => {
                self.chips.vdp1.run(now);
                let mut bytes = self.peek_word(offset & !1).to_be_bytes();
                bytes[offset as usize & 1] = value as u8;
                self.write_word(now, offset & !1, u16::from_be_bytes(bytes));
            }
            Width::Word => self.write_word(now, offset, value as u16),
            Width::Long => {
                self.write_word(now, offset, (value >> 16) as u16);
                self.write_word(now, offset | 2, value as u16);
            }
        }
    }

    fn write_word(&mut self, now: u64, offset: u32, value: u16) {
        self.chips.vdp1.run(now);
        self.draw_until(now);
        let Chips { beam, vdp1, vdp2 } = &mut self.chips;
        match Region::of(offset) {
            Region::Vdp1Vram => vdp1.vram.set_word(offset, value),
            Region::Framebuffer => vdp1.write_framebuffer(offset, value),
            Region::Vdp1Registers => {
                vdp1.write_register(now, offset, value);
                self.schedule();
            }
            Region::Vdp2Vram => vdp2.vram.set_word(offset, value),
            Region::Cram => {
                vdp2.write_cram(offset, value);
                self.renderer.cram_written();
            }
            Region::Vdp2Registers => {
                self.renderer.register_written(offset, vdp2.registers.word(offset), value);
                vdp2.write_register(offset, value);
                beam.set_format(now, vdp2.registers.format());
                self.schedule();
            }
            Region::Unmapped => {}
        }
    }

    /// A DMA transfer: the same as word writes. The offset and the length are even.
    pub fn write_block(&mut self, now: u64, mut offset: u32, mut bytes: &[u8]) {
        self.chips.vdp1.run(now);
        self.draw_until(now);
        while let Some(&word) = bytes.first_chunk() {
            let memory = match Region::of(offset) {
                Region::Vdp1Vram => Some(self.chips.vdp1.vram.tail_mut(offset)),
                Region::Vdp2Vram => Some(self.chips.vdp2.vram.tail_mut(offset)),
                _ => None,
            };
            let length = if let Some(memory) = memory {
                let length = memory.len().min(bytes.len());
                memory[..length].copy_from_slice(&bytes[..length]);
                length
            } else {
                self.write_word(now, offset, u16::from_be_bytes(word));
                word.len()
            };
            bytes = &bytes[length..];
            offset = offset.wrapping_add(length as u32);
        }
    }

    pub fn lines(&self) -> Lines {
        self.chips.beam.lines()
    }

    pub fn set_output(&mut self, on: bool) {
        self.output = on;
        self.schedule();
    }

    /// The last picture completed with output on.
    pub fn frame(&self) -> &Frame {
        &self.renderer.picture.frame
    }

    /// Something that the guest asked for and that is not emulated.
    #[inline]
    pub fn take_note(&mut self) -> Option<String> {
        self.chips.vdp1.note.take().or_else(|| self.chips.vdp2.note.take()).map(String::from)
    }

    pub fn save(&self) -> Snapshot {
        Snapshot::new(&self.chips, &self.renderer.picture)
    }

    fn open(&self, snapshot: &Snapshot, now: u64) -> Result<(Chips, Picture), SnapshotError> {
        let (chips, picture): (Chips, Picture) = snapshot.open()?;
        if chips.beam.standard != self.chips.beam.standard {
            return Err(SnapshotError::Mismatch("the state is from a Saturn of the other television standard".into()));
        }
        if !(chips.beam.is_valid(now) && chips.vdp1.is_valid(now) && picture.is_valid()) {
            return Err(SnapshotError::Mismatch("the state's video chips hold an impossible value".into()));
        }
        Ok((chips, picture))
    }

    /// Would [`Video::restore`] accept this?
    pub fn check(&self, snapshot: &Snapshot, now: u64) -> Result<(), SnapshotError> {
        self.open(snapshot, now).map(drop)
    }

    pub fn restore(&mut self, snapshot: &Snapshot, now: u64) -> Result<(), SnapshotError> {
        let (chips, picture) = self.open(snapshot, now)?;
        self.chips = chips;
        self.renderer = Renderer::new(picture);
        self.schedule();
        Ok(())
    }
}
