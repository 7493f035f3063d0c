//! What a debugger sees of the PC.

use undercroft_machine::{Beam, Chip, Frame, Inspect, PixelSource, Region, RegionKind, Voice, Watched};

use crate::memory_map::RAM;
use crate::{Pc, pit, rom, vga};

impl Inspect for Pc {
    fn canonical(&self, space: usize, address: u32) -> u32 {
        if space == 0 { self.board.memory.canonical(address) } else { self.board.vga.address_in_window(address) }
    }

    fn regions(&self) -> Vec<Region> {
        vec![
            RegionKind::Ram.at("ram", RAM),
            RegionKind::Video.at("vga", vga::WINDOW),
            RegionKind::Rom.at("rom", rom::AREA),
        ]
    }

    fn take_written(&mut self) -> Watched {
        self.board.memory.take_written()
    }

    fn beam(&self) -> Beam {
        self.board.vga.beam(self.board.clock.now)
    }

    fn chips(&self) -> Vec<Chip> {
        let (chips, tick) = (&self.board.chips, self.board.ticks(pit::TICKS_PER_SECOND));
        vec![
            self.board.vga.chip(),
            Chip::new("pic").with("", &chips.pics),
            Chip::new("pit").with("timer", chips.pit.timer(tick)).with("speaker", chips.pit.speaker(tick)),
            Chip::new("keyboard").with("", &chips.keyboard).with("port_b", chips.port_b),
            Chip::new("rtc").with("", &chips.rtc),
            Chip::new("dma").with("", &chips.dma),
            Chip::new("opl").with("", &chips.opl),
        ]
    }

    fn voices(&self) -> Vec<Voice> {
        let chips = &self.board.chips;
        let wave = chips.pit.speaker(self.board.ticks(pit::TICKS_PER_SECOND)).wave();
        let speaker = Voice {
            name: "speaker".into(),
            is_on: chips.speaker_enabled(),
            hertz: wave.map_or(0, |(_, period)| pit::TICKS_PER_SECOND as u32 / period),
            level: 100,
        };
        chips.opl.voices().chain([speaker]).collect()
    }

    fn palette(&self) -> Vec<u32> {
        self.board.vga.palette()
    }

    fn indexed_frame(&self) -> Option<Frame> {
        self.board.vga.indexed_frame(&self.board.memory)
    }

    fn pixel_sources(&self, x: u32, y: u32) -> Vec<PixelSource> {
        self.board.vga.pixel_sources(x as usize, y as usize)
    }
}
