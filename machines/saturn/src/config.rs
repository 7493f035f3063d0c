//! What a Saturn is built from.

use undercroft_machine::EngineKind;

use crate::{Disc, Standard};

const HEADER_SECTOR: u32 = 150;
const AREA_LETTERS: std::ops::Range<usize> = 0x40..0x4A;
/// Each area's letter in a disc's header, its code in the SMPC, and its television.
const AREAS: [(u8, u8, Standard); 8] = [
    (b'J', 0x1, Standard::Ntsc),
    (b'U', 0x4, Standard::Ntsc),
    (b'T', 0x2, Standard::Ntsc),
    (b'B', 0x5, Standard::Ntsc),
    (b'K', 0x6, Standard::Ntsc),
    (b'E', 0xC, Standard::Pal),
    (b'A', 0xA, Standard::Pal),
    (b'L', 0xD, Standard::Pal),
];

#[derive(Clone, Default)]
pub struct Config {
    pub engine: EngineKind,
    /// The first is in the drive.
    pub discs: Vec<Disc>,
    /// By default, that of the first disc's area.
    pub standard: Option<Standard>,
}

impl Config {
    /// The area code and television of a console that takes the first disc.
    pub(crate) fn area(&self) -> (u8, Standard) {
        let header = self.discs.first().and_then(|disc| disc.read_data(HEADER_SECTOR).ok());
        let allowed = AREAS.iter().filter(|area| header.is_some_and(|header| header[AREA_LETTERS].contains(&area.0)));
        let best = allowed.min_by_key(|area| self.standard.is_some_and(|standard| standard != area.2));
        let &(_, code, standard) = best.unwrap_or(&AREAS[0]);
        (code, self.standard.unwrap_or(standard))
    }
}
