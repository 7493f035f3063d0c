//! What a debugger sees of VDP2.

use undercroft_machine::{Chip, PixelSource};

use super::Vdp2;
use super::dot::{COLOUR, Dot, Layer, Palette};
use super::sprite::Sprites;

/// Every register, in the order of their addresses (VDP2 manual, 16.1).
const NAMES: &str = "TVMD EXTEN TVSTAT VRSIZE HCNT VCNT - RAMCTL CYCA0L CYCA0U CYCA1L CYCA1U CYCB0L CYCB0U CYCB1L CYCB1U \
    BGON MZCTL SFSEL SFCODE CHCTLA CHCTLB BMPNA BMPNB PNCN0 PNCN1 PNCN2 PNCN3 PNCR PLSZ MPOFN MPOFR \
    MPABN0 MPCDN0 MPABN1 MPCDN1 MPABN2 MPCDN2 MPABN3 MPCDN3 MPABRA MPCDRA MPEFRA MPGHRA MPIJRA MPKLRA MPMNRA MPOPRA \
    MPABRB MPCDRB MPEFRB MPGHRB MPIJRB MPKLRB MPMNRB MPOPRB SCXIN0 SCXDN0 SCYIN0 SCYDN0 ZMXIN0 ZMXDN0 ZMYIN0 ZMYDN0 \
    SCXIN1 SCXDN1 SCYIN1 SCYDN1 ZMXIN1 ZMXDN1 ZMYIN1 ZMYDN1 SCXN2 SCYN2 SCXN3 SCYN3 ZMCTL SCRCTL VCSTAU VCSTAL \
    LSTA0U LSTA0L LSTA1U LSTA1L LCTAU LCTAL BKTAU BKTAL RPMD RPRCTL KTCTL KTAOF OVPNRA OVPNRB RPTAU RPTAL \
    WPSX0 WPSY0 WPEX0 WPEY0 WPSX1 WPSY1 WPEX1 WPEY1 WCTLA WCTLB WCTLC WCTLD LWTA0U LWTA0L LWTA1U LWTA1L \
    SPCTL SDCTL CRAOFA CRAOFB LNCLEN SFPRMD CCCTL SFCCMD PRISA PRISB PRISC PRISD PRINA PRINB PRIR - \
    CCRSA CCRSB CCRSC CCRSD CCRNA CCRNB CCRR CCRLB CLOFEN CLOFSL COAR COAG COAB COBR COBG COBB";

/// What a debugger asks of a drawing, and what it learns of the last row.
#[derive(Default)]
pub struct Probe {
    /// A bit for each [`Layer`] after the back screen.
    pub hidden: u32,
    pub column: Option<usize>,
    /// The bytes of VRAM that make the front dot in that column.
    pub sources: Vec<PixelSource>,
    /// If that dot is VDP1's: where in the framebuffer it is, should that be rotated.
    pub sprite: Option<Option<[i32; 2]>>,
    pub front: Dot,
}

impl Probe {
    pub(super) fn shows(&self, layer: Layer) -> bool {
        self.hidden >> (layer as u32 - 1) & 1 == 0
    }

    /// Looks at a layer's row, and asks for its sources if its dot is the frontmost so far.
    #[inline]
    pub(super) fn meet(&mut self, line: &[Dot], sources: impl FnOnce(usize) -> Vec<PixelSource>) -> bool {
        let Some(column) = self.column.filter(|&column| line[column] > self.front) else { return false };
        (self.front, self.sources, self.sprite) = (line[column], sources(column), None);
        true
    }
}

impl Vdp2 {
    pub fn chip(&self) -> Chip {
        Chip::new("vdp2").with_named(NAMES, (0..).step_by(2).map(|offset| self.registers.word(offset)))
    }

    fn palette(&self) -> Palette {
        let mut palette = Palette::default();
        palette.load(self);
        palette
    }

    pub fn colours(&self) -> Vec<u32> {
        let palette = self.palette();
        (0..2048).map(|index| palette.colour(index) & COLOUR).collect()
    }

    /// What VDP1's pixels would look like.
    pub fn sprite_colours(&self, texels: &[Option<u16>]) -> Vec<[u8; 4]> {
        let pixels: Vec<u16> = texels.iter().map(|texel| texel.unwrap_or(0)).collect();
        let (mut dots, mut traits) = (vec![0; pixels.len()], vec![0; pixels.len()]);
        Sprites::new(&self.registers).draw(&self.palette(), &pixels, &mut dots, &mut traits);
        dots.iter().zip(texels).map(|(dot, texel)| texel.map_or(0, |_| dot << 8 | 0xFF).to_be_bytes()).collect()
    }
}
