//! The screens: where everything is, and the pictures of frames, labels, buttons and titles.

use undercroft_art::controls::{self, MOVES};
use undercroft_art::picture::{Area, DARK, GOLD, IRON, Picture, SCREEN, STONE, brightest, shade};
use undercroft_art::scene::{self, Eye};
use undercroft_art::{Constants, font, masonry, named};

/// What differs between the programs' screens.
#[derive(Clone, Copy)]
pub struct Screen {
    pub name: &'static str,
    /// In the order of their verdicts in memory, and down each column in turn.
    pub checks: &'static [&'static str],
}

const VIEW: Area = Area::new(0, 33, 224, 136);
pub const EYE: Eye = Eye { view: VIEW, focal_length: 168.0, horizon: 64.0 };

const MESSAGES: Area = Area::new(0, 172, 224, 28);
/// Black, so that it does not matter where in them the palette changes.
const GUTTERS: [Area; 2] = [Area::new(0, 31, 320, 2), Area::new(0, 169, 320, 2)];

/// What the program draws in, with the label to the left of it.
const WINDOWS: [(&str, Area, &str); 5] = [
    ("CHART", Area::new(228, 36, 88, 64), ""),
    ("HEALTH", Area::new(256, 106, 60, 7), "LIFE"),
    ("GOLD", Area::new(256, 120, 25, 7), "GOLD"),
    ("KEYS", Area::new(309, 120, 7, 7), "KEY"),
    ("DEPTH", Area::new(303, 190, 13, 7), "DEPTH"),
];

const SAVE_BUTTONS: [(&str, Area); 2] = [("KEEP", Area::new(226, 174, 45, 11)), ("LOAD", Area::new(273, 174, 45, 11))];

const FIRST_LAMP: Area = Area::new(118, 2, 4, 5);
const LAMPS_DOWN: usize = 4;
const LAMP_COLUMN_STEP: usize = 51;
const LAMP_ROW_STEP: usize = 7;

fn move_button(index: usize) -> Area {
    Area::new(226 + index % 3 * 31, 133 + index / 3 * 18, 30, 17)
}

pub fn centre(picture: &mut Picture, text: &str, top: usize, scale: usize) {
    let left = (picture.width - text.len() * font::ADVANCE * scale) / 2;
    font::emboss(picture, text, left, top, scale, GOLD);
}

impl Screen {
    pub fn constants(self) -> Constants {
        let moves = MOVES.iter().enumerate().map(|(index, (name, _))| (*name, move_button(index)));
        let windows = WINDOWS.map(|(name, area, _)| (name, area));
        let areas = [("VIEW", VIEW), ("MESSAGES", MESSAGES), ("LAMP", FIRST_LAMP)].into_iter();
        let mut constants = named([
            ("PLACES", scene::places().count()),
            ("CHECKS", self.checks.len()),
            ("LAMPS_DOWN", LAMPS_DOWN),
            ("LAMP_COLUMN_STEP", LAMP_COLUMN_STEP),
            ("LAMP_ROW_STEP", LAMP_ROW_STEP),
        ]);
        constants.extend(
            areas.chain(windows).chain(SAVE_BUTTONS).chain(moves).flat_map(|(name, area)| area.constants(name)),
        );
        constants.extend(self.checks.iter().zip(0..).map(|(name, number)| (format!("CHECK_{name}"), number)));
        constants
    }

    pub fn surround(self) -> Picture {
        let mut screen = Picture::paint(SCREEN, |x, y| {
            shade(STONE, 0.42 * masonry::wall(x as f32 / 96.0, y as f32 / 80.0).albedo, x, y)
        });
        screen.fill(Area::new(FIRST_LAMP.x - 3, 0, SCREEN.width + 3 - FIRST_LAMP.x, GUTTERS[0].y), STONE[2]);
        for area in [VIEW, MESSAGES].into_iter().chain(GUTTERS) {
            screen.fill(area, DARK);
        }
        font::emboss(&mut screen, self.name, 4, 3, 2, GOLD);
        font::write(&mut screen, "A REHEARSAL FOR", 12, 17, brightest(STONE));
        font::write(&mut screen, "UNDERCROFT", 27, 24, brightest(STONE));
        for (index, name) in self.checks.iter().enumerate() {
            let (x, y) = (index / LAMPS_DOWN * LAMP_COLUMN_STEP, index % LAMPS_DOWN * LAMP_ROW_STEP);
            font::write(&mut screen, name, FIRST_LAMP.x + FIRST_LAMP.width + 2 + x, FIRST_LAMP.y + y, STONE[8]);
        }
        for (_, area, label) in WINDOWS {
            controls::window(&mut screen, area);
            font::write(&mut screen, label, area.x - 4 - label.len() * font::ADVANCE, area.y + 1, brightest(STONE));
        }
        for (label, area) in SAVE_BUTTONS {
            controls::button(&mut screen, area);
            font::write(&mut screen, label, area.x + 11, area.y + 3, brightest(GOLD));
        }
        for index in 0..MOVES.len() {
            controls::move_button(&mut screen, move_button(index), index);
        }
        screen
    }

    /// Planks with two studded bands of iron.
    pub fn door(self) -> Picture {
        const PLANK: usize = 28;
        let mut picture = Picture::paint(VIEW, |x, y| {
            let light = 1.0 - masonry::length(x as f32 - 112.0, y as f32 - 60.0) / 200.0;
            let band = (y + 80) % 96;
            let grain = masonry::speckle(x as f32 / 2.0, y as f32 / 40.0 + masonry::speckle(x as f32, 0.0));
            match (band, x % PLANK) {
                (3..7, 12..16) => shade(IRON, 1.1 - 0.15 * (band + x % PLANK - 15) as f32, x, y),
                (..10, _) => shade(IRON, light * (0.7 - 0.04 * band as f32), x, y),
                (10 | 11, _) | (_, 0) => DARK,
                _ => shade(GOLD, light * (0.3 + 0.2 * grain), x, y),
            }
        });
        centre(&mut picture, self.name, 58, 3);
        picture
    }
}
