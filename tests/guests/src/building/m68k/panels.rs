//! Pictures in the forms that `st/common/panel.s` and `amiga/common/blitter.s` draw.

use undercroft_art::picture::{Area, CLEAR, Picture};
use undercroft_art::{cells, scene};

use super::palette;
use super::screen::{EYE, Screen};
use crate::building::big_endian;

pub const GROUP_PIXELS: usize = 16;
pub const PLANES: usize = 4;

/// The order of a panel's words.
#[derive(Clone, Copy)]
pub enum Layout {
    /// For each group, its mask and then its planes.
    Interleaved,
    /// The whole mask, and then each whole plane.
    Planar,
}

/// A word with ones where a group of pixels has a property.
fn bits(group: usize, is_set: impl Fn(usize) -> bool) -> u16 {
    (group * GROUP_PIXELS..(group + 1) * GROUP_PIXELS).fold(0, |word, x| word << 1 | u16::from(is_set(x)))
}

pub fn plane_word(picture: &Picture, plane: usize, (group, y): (usize, usize)) -> u16 {
    bits(group, |x| palette::dithered(picture.get(x, y), x, y) >> plane & 1 != 0)
}

impl Layout {
    /// The pictures in `PICTURES.DAT` that are drawn in the view. Each kind of cell follows the first, which alone has
    /// a name.
    pub fn view_items(self, screen: Screen) -> Vec<(&'static str, Vec<u8>)> {
        let backdrop = scene::backdrop(EYE);
        let mirrored = Picture::paint(EYE.view, |x, y| backdrop.get(backdrop.width - 1 - x, y));
        let pictures = [("DOOR", screen.door()), ("BACKDROP", backdrop), ("MIRRORED_BACKDROP", mirrored)];
        let names = ["CELLS"].into_iter().chain(std::iter::repeat(""));
        let cells = names.zip(cells::cells().map(|cell| self.places_of(&cell.shape)));
        pictures.iter().map(|(name, picture)| (*name, self.encode(picture))).chain(cells).collect()
    }

    /// A long for each place, which is its panel's offset or zero, and then the panels. A place on the right has its twin's
    /// on the left, which the program mirrors.
    fn places_of(self, shape: &scene::Shape) -> Vec<u8> {
        let table_bytes = 4 * scene::places().count();
        let (mut table, mut panels, mut offset) = (Vec::new(), Vec::new(), 0);
        for place in scene::places() {
            if place.right <= 0 {
                let panel = self.encode(&scene::draw(EYE, shape, place));
                offset = if panel.is_empty() { 0 } else { (table_bytes + panels.len()) as u32 };
                panels.extend(panel);
            }
            table.extend(offset.to_be_bytes());
        }
        [table, panels].concat()
    }

    /// The whole groups that hold what is drawn in a picture. Empty if nothing is.
    pub fn encode(self, picture: &Picture) -> Vec<u8> {
        let Some(Area { x, y, width, height }) = picture.drawn_area() else { return Vec::new() };
        let first = x / GROUP_PIXELS;
        let groups = Area::new(first, y, (x + width).div_ceil(GROUP_PIXELS) - first, height);
        let word = |layer: usize, (group, y)| match layer.checked_sub(1) {
            None => bits(group, |x| picture.get(x, y) == CLEAR),
            Some(plane) => plane_word(picture, plane, (group, y)),
        };
        let mut words = [first, y, groups.width, height].map(|value| value as u16).to_vec();
        match self {
            Self::Interleaved => {
                words.extend(groups.points().flat_map(|at| (0..=PLANES).map(move |layer| word(layer, at))))
            }
            Self::Planar => words.extend((0..=PLANES).flat_map(|layer| groups.points().map(move |at| word(layer, at)))),
        }
        big_endian(words)
    }
}
