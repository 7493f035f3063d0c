//! VDP2, the background chip.
//!
//! For each line it makes up to six layers: the scrolling screens NBG0 to NBG3, the rotating screens RBG0 and RBG1
//! (which takes NBG0's place), and VDP1's framebuffer. Windows cut holes in them, priorities order them over a back
//! screen, and the top dot may be blended with those below it. None of this can be read back, so [`Vdp2`] holds only
//! memories and registers, and the [`Renderer`] runs only when a picture is wanted.
//!
//! Where Sega's VDP2 manual is silent, the behaviour is Mednafen's (`ss/vdp2_render`).

mod access;
mod dot;
mod inspect;
mod map;
mod mix;
mod picture;
mod registers;
mod render;
mod rotation;
mod screen;
mod scroll;
mod sprite;
mod window;

use serde::{Deserialize, Serialize};

use crate::beam::{Beam, Scan};
use crate::ram::{Ram, Vram};
pub use inspect::Probe;
pub use picture::Picture;
use registers::{CramMode, EXTEN, HCNT, RAMCTL, Registers, TVMD, TVSTAT, VCNT, VRSIZE};
pub use render::Renderer;

/// Colour RAM is two halves. They mirror each other, follow each other, or hold the two words of each colour.
const CRAM_HALF: u32 = 0x800;

#[derive(Default, Serialize, Deserialize)]
pub struct Vdp2 {
    pub vram: Vram,
    cram: Ram<0x1000>,
    pub registers: Registers,
    #[serde(skip)]
    pub note: Option<&'static str>,
}

impl Vdp2 {
    pub fn reset(&mut self) {
        self.registers = Registers::default();
    }

    fn cram_address(&self, offset: u32) -> u32 {
        match self.registers.cram_mode() {
            CramMode::Rgb24 => offset / 4 * 2 % CRAM_HALF + offset / 2 % 2 * CRAM_HALF,
            _ => offset,
        }
    }

    pub fn read_cram(&self, offset: u32) -> u16 {
        self.cram.word(self.cram_address(offset))
    }

    pub fn write_cram(&mut self, offset: u32, value: u16) {
        self.cram.set_word(self.cram_address(offset), value);
        if self.registers.cram_mode() == CramMode::Mirrored {
            self.cram.set_word(offset ^ CRAM_HALF, value);
        }
    }

    pub fn read_register(&mut self, offset: u32, beam: &Beam, now: u64) -> u16 {
        const EXLTEN: u32 = 9;
        let readable = match Registers::address(offset) {
            TVMD => 0x81F7,
            EXTEN => {
                if !self.registers.bit(EXTEN, EXLTEN) {
                    let (hcnt, vcnt) = beam.counters(now);
                    self.registers.set(HCNT, hcnt);
                    self.registers.set(VCNT, vcnt);
                }
                0x0303
            }
            TVSTAT => return beam.tvstat(now),
            VRSIZE => 0x8000,
            HCNT | VCNT => 0x03FF,
            RAMCTL => 0xB3FF,
            _ => 0,
        };
        self.registers.word(offset) & readable
    }

    pub fn write_register(&mut self, offset: u32, value: u16) {
        const EXSYEN_AND_EXBGEN: u16 = 0x0101;
        let address = Registers::address(offset);
        if !matches!(address, TVSTAT | HCNT | VCNT) {
            self.registers.set(address, value);
        }
        if address == EXTEN && value & EXSYEN_AND_EXBGEN != 0 {
            self.note = Some("VDP2 external video input");
        } else if address == TVMD && self.registers.format().scan == Scan::Exclusive {
            self.note = Some("VDP2 exclusive monitor timing (the picture is drawn at television rates)");
        }
    }
}
