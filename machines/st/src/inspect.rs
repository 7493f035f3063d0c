//! What a debugger sees of the ST.

use undercroft_machine::{Beam, Chip, Frame, Inspect, PixelSource, Region, RegionKind, Voice, Watched};

use crate::map::{ADDRESS_MASK, CARTRIDGE, IO};
use crate::{Model, St};

impl Inspect for St {
    fn canonical(&self, _space: usize, address: u32) -> u32 {
        address & ADDRESS_MASK
    }

    fn regions(&self) -> Vec<Region> {
        vec![
            RegionKind::Ram.at("ram", 0..self.board.chips.hardware.ram.bytes()),
            RegionKind::Rom.at("rom", self.board.rom.clone()),
            RegionKind::Rom.at("cartridge", CARTRIDGE),
            RegionKind::Registers.at("io", IO),
        ]
    }

    fn take_written(&mut self) -> Watched {
        self.board.memory.take_written()
    }

    fn beam(&self) -> Beam {
        let mut video = self.board.chips.video.clone();
        video.catch_up(self.board.clock.now);
        video.position()
    }

    fn chips(&self) -> Vec<Chip> {
        let mut chips = self.board.chips.clone();
        chips.catch_up(self.board.clock.now);
        let mut all = vec![
            Chip::new("shifter").with("", chips.video.registers).with("counter", chips.video.beam.counter()),
            Chip::new("mfp").with("", &chips.mfp),
            chips.psg.chip(),
            Chip::new("fdc").with("", &chips.floppies.controller).with("dma", &chips.floppies.dma),
            Chip::new("acia").with("keyboard", &chips.acias[0]).with("midi", &chips.acias[1]),
            Chip::new("ikbd").with("", &chips.keyboard),
        ];
        if chips.hardware.model == Model::Ste {
            all.extend([chips.blitter.chip(), Chip::new("dma-sound").with("", &chips.dma_sound)]);
        }
        all
    }

    fn voices(&self) -> Vec<Voice> {
        let chips = &self.board.chips;
        chips.psg.voices().chain((chips.hardware.model == Model::Ste).then(|| chips.dma_sound.voice())).collect()
    }

    fn palette(&self) -> Vec<u32> {
        self.board.chips.video.registers.colours().into()
    }

    fn indexed_frame(&self) -> Option<Frame> {
        let Frame { width, height, .. } = self.board.outputs.frame;
        let memory = self.board.memory.bytes();
        let index = |pixel: usize| {
            let bits = self.board.outputs.rows.bits(pixel % width, pixel / width, width);
            bits.rev().fold(0, |index, (address, bit)| index << 1 | u32::from(memory[address as usize] >> bit & 1))
        };
        (width > 0).then(|| Frame { width, height, pixels: (0..width * height).map(index).collect() })
    }

    fn pixel_sources(&self, x: u32, y: u32) -> Vec<PixelSource> {
        let outputs = &self.board.outputs;
        let bits = outputs.rows.bits(x as usize, y as usize, outputs.frame.width).enumerate();
        bits.map(|(plane, (address, _))| PixelSource::new(format!("plane {plane}"), address, 1)).collect()
    }
}
