//! What a debugger sees of the Amiga.

use std::collections::BTreeSet;

use undercroft_machine::{Beam, Chip, Command, Frame, Inspect, PixelSource, Region, RegionKind, Voice, Watched};

use crate::copper::Instruction;
use crate::map::{self, CIAS, CUSTOM, ChipView, EXTENSION, ROM};
use crate::registers::{COP1LCH, COP2LCL, COPJMP1, COPJMP2, DMACONR};
use crate::video::{PLANES, Role, half_bright, rgb};
use crate::{Amiga, CYCLES_PER_SLOT};

/// More than the copper can fetch in a frame.
const MOST_COMMANDS: usize = 20_000;

impl Amiga {
    /// The bits behind a pixel of the frame.
    fn bits(&self, x: u32, y: u32) -> impl Iterator<Item = (Role, u32, u32)> {
        let (board, mask) = (&self.board, self.board.chips.ram_mask() | 1);
        let painter = board.painter.as_ref().filter(|_| (x as usize) < board.frame.width);
        let bits = painter.into_iter().flat_map(move |painter| painter.bits(&board.chips.video.shown, x, y));
        bits.map(move |(role, address, bit)| (role, address & mask, bit))
    }

    fn bit(&self, address: u32, bit: u32) -> u32 {
        u32::from(self.board.memory.bytes()[address as usize] >> bit & 1)
    }
}

impl Inspect for Amiga {
    fn canonical(&self, _space: usize, address: u32) -> u32 {
        self.board.memory.canonical(address)
    }

    fn regions(&self) -> Vec<Region> {
        let chips = &self.board.chips;
        let regions = [
            RegionKind::Ram.at("chip", 0..chips.hardware.chip.bytes()),
            RegionKind::Ram.at("fast", chips.expansion.bytes()),
            RegionKind::Registers.at("cias", CIAS),
            RegionKind::Ram.at("slow", map::slow_ram(chips.hardware)),
            RegionKind::Registers.at("custom", CUSTOM),
            RegionKind::Rom.at("extension", EXTENSION),
            RegionKind::Rom.at("rom", ROM),
        ];
        regions.into_iter().filter(|region| !region.range.is_empty()).collect()
    }

    fn take_written(&mut self) -> Watched {
        self.board.memory.take_written()
    }

    fn beam(&self) -> Beam {
        let beam = &self.board.chips.beam;
        Beam { line: beam.line.into(), lines: beam.lines().into(), next_line: beam.line_end() * CYCLES_PER_SLOT }
    }

    fn chips(&self) -> Vec<Chip> {
        let chips = self.board.chips.caught_up();
        let (video, blitter, copper) = (&chips.video, &chips.blitter, &chips.copper);
        vec![
            Chip::new("agnus")
                .with_named("DMACON VPOS HPOS", [chips.peek_custom(DMACONR), chips.beam.line, chips.position().into()])
                .with_named("DIWSTRT DIWSTOP DDFSTRT DDFSTOP", [video.window, video.bitplanes.limits].concat())
                .with_named("BPL1PT BPL2PT BPL3PT BPL4PT BPL5PT BPL6PT", video.bitplanes.pointers)
                .with_named("BPL1MOD BPL2MOD", video.bitplanes.modulos.map(i16::cast_unsigned)),
            Chip::new("copper")
                .with_named("COP1LC COP2LC", copper.locations)
                .with("PC", copper.pc)
                .with("CDANG", copper.is_dangerous),
            Chip::new("blitter")
                .with_named("BLTCON0 BLTCON1", [blitter.control.0, blitter.control.1])
                .with_named("BLTAFWM BLTALWM", blitter.masks)
                .with_named("BLTCPT BLTBPT BLTAPT BLTDPT", blitter.pointers)
                .with_named("BLTCMOD BLTBMOD BLTAMOD BLTDMOD", blitter.modulos.map(i16::cast_unsigned))
                .with_named("BLTCDAT BLTBDAT BLTADAT", blitter.data)
                .with("steps_left", blitter.steps_left()),
            Chip::new("denise")
                .with_named("BPLCON0 BPLCON1 BPLCON2", [video.mode.0, video.scroll, video.priority])
                .with_named("CLXCON CLXDAT", [video.collisions.control, video.collisions.found])
                .with("COLOR", video.colours)
                .with("sprite", video.sprites.each),
            Chip::new("paula")
                .with_named("INTENA INTREQ", [chips.interrupts.enabled, chips.interrupts.requested])
                .with_named("ADKCON POTGO", [chips.adkcon, chips.potgo])
                .with("audio", chips.audio.channels)
                .with("serial", &chips.serial),
            Chip::new("disk").with("", &chips.disk).with("drive", &chips.drives.each),
            Chip::new("cia-a").with("", chips.cias[0]),
            Chip::new("cia-b").with("", chips.cias[1]),
        ]
    }

    fn voices(&self) -> Vec<Voice> {
        let chips = &self.board.chips;
        let rate = chips.hardware.standard.slots_per_second();
        chips.audio.channels.iter().enumerate().map(|(number, channel)| channel.voice(number, rate)).collect()
    }

    /// The 32 registers, and their halves if the last frame had a sixth plane.
    fn palette(&self) -> Vec<u32> {
        let colours = self.board.chips.video.colours;
        let mut modes = self.board.painter.iter().flat_map(|painter| painter.modes());
        let halves = modes.any(|mode| mode.planes_shown() == PLANES).then(|| colours.map(half_bright));
        colours.into_iter().chain(halves.into_iter().flatten()).map(rgb).collect()
    }

    /// The bitplanes, without sprites.
    fn indexed_frame(&self) -> Option<Frame> {
        let Frame { width, height, .. } = self.board.frame;
        if width == 0 || self.board.painter.as_ref()?.modes().any(|mode| mode.is_ham() || mode.is_dual()) {
            return None;
        }
        let index = |pixel: usize| {
            let bits = self.bits((pixel % width) as u32, (pixel / width) as u32);
            bits.fold(0, |index, (role, address, bit)| match role {
                Role::Plane(plane) => index | self.bit(address, bit) << plane,
                Role::Sprite(_) => index,
            })
        };
        Some(Frame { width, height, pixels: (0..width * height).map(index).collect() })
    }

    /// Sprites that are opaque there, then the planes.
    fn pixel_sources(&self, x: u32, y: u32) -> Vec<PixelSource> {
        let (mut sprites, mut planes) = (Vec::new(), Vec::new());
        for (role, address, bit) in self.bits(x, y) {
            match role {
                Role::Plane(plane) => planes.push(PixelSource::new(format!("plane {}", plane + 1), address, 1)),
                Role::Sprite(_) if self.bit(address, bit) == 0 => {}
                Role::Sprite(sprite) => sprites.push(PixelSource::new(format!("sprite {sprite}"), address, 1)),
            }
        }
        [sprites, planes].concat()
    }

    /// From COP1LC, through its jumps, to where it ends or comes round.
    fn display_list(&self) -> Vec<Command> {
        let (mask, mut copper) = (self.board.chips.ram_mask(), self.board.chips.copper.clone());
        let (ram, mut seen, mut list) = (ChipView::new(&self.board.memory, mask), BTreeSet::new(), Vec::new());
        copper.strobe(COPJMP1, 0);
        while list.len() < MOST_COMMANDS && seen.insert(copper.pc & mask) {
            let address = copper.pc & mask;
            let words = [address, address + 2].map(|address| ram.word(address));
            let instruction = Instruction::decode(words);
            list.push(Command { address, words: words.into(), text: instruction.to_string(), outline: Vec::new() });
            copper.pc = address + 4;
            match instruction {
                Instruction::Wait(condition) if condition.is_impossible() => break,
                Instruction::Move { register, .. } if !copper.may_write(register) => break,
                Instruction::Move { register: register @ COP1LCH..=COP2LCL, value } => {
                    copper.set_location(register, value)
                }
                Instruction::Move { register: register @ (COPJMP1 | COPJMP2), .. } => copper.strobe(register, 0),
                _ => {}
            }
        }
        list
    }
}
