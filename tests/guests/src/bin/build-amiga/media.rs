//! The sounds and the pictures that the Amiga has in forms of its own.

use undercroft_art::controls;
use undercroft_art::picture::{Area, CLEAR, GOLD, IRON, Picture, WHITE, brightest};
use undercroft_guests::building::m68k::panels::{GROUP_PIXELS, PLANES, plane_word};
use undercroft_guests::building::m68k::sound::effects;
use undercroft_guests::building::{Score, big_endian};

/// One cycle of a triangle, which each voice repeats.
pub const WAVE: [i8; 16] = [0, 30, 60, 90, 120, 90, 60, 30, 0, -30, -60, -90, -120, -90, -60, -30];
/// The colour clock of a PAL Amiga, over the wave's length.
pub const TONE_CLOCK: f32 = 3_546_895.0 / WAVE.len() as f32;
pub const POINTER: Area = Area::new(0, 0, 2 * GROUP_PIXELS, 16);

/// The item `SOUNDS`, as `common/sound.s` describes it.
pub fn sounds(score: &Score) -> Vec<u8> {
    const LOUDNESS: u8 = 8;
    let sounds = effects(score);
    let table_bytes = 2 * (sounds.len() + 1);
    let starts = (0..=sounds.len()).map(|sound| table_bytes + sounds[..sound].iter().map(Vec::len).sum::<usize>());
    let samples = sounds.concat().into_iter().map(|level| level * LOUDNESS);
    big_endian(starts.map(|start| start as u16)).into_iter().chain(samples).collect()
}

/// Four bits to a component, from the ST's three.
pub fn palette(colours: [u16; 16]) -> Vec<u8> {
    big_endian(colours.map(|colour| colour << 1 | colour >> 2 & 0x111))
}

/// One whole plane after another.
pub fn bitmap(picture: &Picture) -> Vec<u8> {
    let groups = Area::new(0, 0, picture.width / GROUP_PIXELS, picture.height);
    big_endian((0..PLANES).flat_map(|plane| groups.points().map(move |at| plane_word(picture, plane, at))))
}

/// Two attached pairs of sprites, side by side, with room for their control words: the arrow, and a lit taper.
pub fn pointer() -> Vec<u8> {
    const ARROW: usize = 8;
    let arrow = controls::pointer();
    let picture = Picture::paint(POINTER, |x, y| match (x, y) {
        // The arrow's outline is black, which a sprite cannot have as its colour 0.
        (..ARROW, ..ARROW) => match arrow[y * ARROW + x] {
            colour @ (CLEAR | WHITE) => colour,
            _ => IRON[2],
        },
        (15, 3..8) | (14 | 16, 5..8) => brightest(GOLD),
        (14..16, 8..) => WHITE,
        (16, 8..) => IRON[2],
        _ => CLEAR,
    });
    let sprite = |number: usize| {
        let (group, first_plane) = (number / 2, number % 2 * 2);
        let row = |y| [first_plane, first_plane + 1].map(|plane| plane_word(&picture, plane, (group, y)));
        big_endian([[0; 2]].into_iter().chain((0..POINTER.height).map(row)).chain([[0; 2]]).flatten())
    };
    (0..4).flat_map(sprite).collect()
}
