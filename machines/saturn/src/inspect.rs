//! What a debugger sees of the Saturn.

use undercroft_machine::{Beam, Chip, Command, Frame, Image, Inspect, PixelSource, Region, RegionKind, Voice, Watched};
use undercroft_saturn_video::{FRAMEBUFFER, LAYERS};

use crate::Saturn;
use crate::map::{self, SOUND, VIDEO};
use crate::turns::Side;

pub const SOUND_RAM_SIZE: u32 = 512 << 10;
pub const FRAMEBUFFER_SIZE: u32 = 256 << 10;

/// Indices of spaces.
pub const SOUND_SPACE: usize = 1;
pub const SHOWN_SPACE: usize = 2;

impl Inspect for Saturn {
    fn canonical(&self, space: usize, address: u32) -> u32 {
        map::canonical(match space {
            SOUND_SPACE => SOUND + address % (VIDEO - SOUND),
            SHOWN_SPACE => VIDEO + FRAMEBUFFER + address % FRAMEBUFFER_SIZE,
            _ => address,
        })
    }

    fn regions(&self) -> Vec<Region> {
        let region =
            |&(name, kind, start, size, _): &(_, RegionKind, u32, u32, u32)| kind.at(name, start..start + size);
        map::PARTS.iter().map(region).collect()
    }

    fn take_written(&mut self) -> Watched {
        self.board.memory.take_written().union(&self.board.sound.take_written())
    }

    fn beam(&self) -> Beam {
        let beam = self.board.video.beam(self.board.now());
        Beam { next_line: self.board.chips.timebase.time_at(beam.next_line), ..beam }
    }

    fn chips(&self) -> Vec<Chip> {
        let (board, chips) = (&self.board, &self.board.chips);
        let own = [
            Chip::new("scu").with("", &chips.scu),
            Chip::new("smpc").with("", &chips.smpc),
            Chip::new("master").with("", &chips.on_chip[Side::Master as usize]),
            Chip::new("slave").with("", &chips.on_chip[Side::Slave as usize]),
        ];
        board.video.chips().into_iter().chain([board.sound.chip(), board.cd.chip()]).chain(own).collect()
    }

    fn voices(&self) -> Vec<Voice> {
        self.board.sound.voices()
    }

    fn palette(&self) -> Vec<u32> {
        self.board.video.palette()
    }

    /// Layers of different depths are blended, so no index stands for a pixel.
    fn indexed_frame(&self) -> Option<Frame> {
        None
    }

    fn pixel_sources(&self, x: u32, y: u32) -> Vec<PixelSource> {
        let sources = self.board.video.pixel_sources(x, y).into_iter();
        sources.map(|source| PixelSource { address: map::canonical(VIDEO + source.address), ..source }).collect()
    }

    fn display_list(&self) -> Vec<Command> {
        let list = self.board.video.display_list().into_iter();
        list.map(|command| Command { address: VIDEO + command.address, ..command }).collect()
    }

    fn texture(&self, command: usize) -> Option<Image> {
        self.board.video.texture(command)
    }

    fn layers(&self) -> &'static [&'static str] {
        &LAYERS
    }

    fn draw_without(&self, hidden: u32) -> Option<Frame> {
        Some(self.board.video.draw_without(hidden))
    }
}
