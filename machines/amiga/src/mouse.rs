//! The mouse in port 1 and the joystick in port 2.
//!
//! Denise counts the mouse's motion in two bytes, which programs read once a frame. So what the user does waits in a
//! queue and is let out frame by frame: no motion is lost, and each click comes where it was made.
//!
//! Only the guest knows where its pointer is and how far a count moves it. To bring it to a pixel, we push it into the
//! top left corner, move it a little, and see which sprite follows and how far. With none, a count is taken for a pixel.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use undercroft_machine::{Key, MouseButton};

use crate::video::SPRITES;

const MOST_STEPS: usize = 1024;
/// Well within what a signed byte can tell.
const COUNTS_PER_FRAME: i16 = 100;
/// Enough to cross any screen at two counts a pixel.
const TO_THE_CORNER: [i16; 2] = [-800, -600];
const PROBE_COUNTS: i16 = 32;
/// How long a guest may take to move its sprite.
const SETTLING_FRAMES: u8 = 5;
const CORRECTIONS: u8 = 3;
/// For this long after we have placed the pointer, we take it to be where we left it.
const TRUSTED_FRAMES: u8 = 100;
/// A button stays as it is for this many frames, so that a program that polls it sees every click.
const BUTTON_FRAMES: u8 = 2;

type Point = [i16; 2];
type Places = [Option<[u16; 2]>; SPRITES];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Step {
    Move(Point),
    Wait(u8),
    Button(MouseButton, bool),
    /// Goes to a low-resolution pixel, and may then correct itself this often.
    Place(Point, u8),
    NoteCorner,
    NoteProbe,
    /// Compares where the sprite is with where it was sent.
    Check(Point, u8),
}

/// What we know of the guest's pointer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Pointer {
    sprite: Option<u8>,
    /// How many pixels [`PROBE_COUNTS`] move it.
    gain: [u8; 2],
    position: Point,
    trusted_frames: u8,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mouse {
    pub counters: [u8; 2],
    /// Left, right and middle.
    pub buttons: [bool; 3],
    steps: VecDeque<Step>,
    /// Where the sprites were with the pointer in the corner.
    corner: Places,
    pointer: Option<Pointer>,
}

impl Mouse {
    fn push(&mut self, step: Step) {
        match (step, self.steps.back_mut()) {
            (Step::Move(more), Some(Step::Move(last))) => {
                *last = [0, 1].map(|axis| last[axis].saturating_add(more[axis]))
            }
            (Step::Place(..), Some(last @ Step::Place(..))) => *last = step,
            _ => {
                if self.steps.len() >= MOST_STEPS {
                    self.steps.pop_front();
                }
                self.steps.push_back(step);
            }
        }
    }

    fn do_first(&mut self, steps: &[Step]) {
        steps.iter().rev().for_each(|&step| self.steps.push_front(step));
    }

    pub fn press(&mut self, button: MouseButton, down: bool) {
        if self.steps.is_empty() {
            self.buttons[button as usize] = down;
        } else {
            self.push(Step::Button(button, down));
        }
        self.push(Step::Wait(BUTTON_FRAMES));
    }

    pub fn move_by(&mut self, dx: i32, dy: i32) {
        self.pointer = None;
        self.push(Step::Move([dx, dy].map(|delta| delta.clamp(i16::MIN.into(), i16::MAX.into()) as i16)));
    }

    /// To a low-resolution pixel, from the top left of the frame.
    pub fn move_to(&mut self, point: Point) {
        // A pointer that is being led along needs no correcting on the way.
        if self.steps.pop_back_if(|step| matches!(step, Step::Check(..))).is_some() {
            self.steps.pop_back_if(|step| matches!(step, Step::Wait(_)));
        }
        self.push(Step::Place(point, CORRECTIONS));
    }

    /// Does a frame's worth. `places` are where the sprites showed in it.
    pub fn end_frame(&mut self, places: &Places) {
        if let Some(pointer) = self.pointer.as_mut().filter(|_| self.buttons == [false; 3]) {
            pointer.trusted_frames = pointer.trusted_frames.saturating_sub(1);
        }
        while let Some(step) = self.steps.pop_front() {
            match step {
                Step::Move(motion) => {
                    let part = motion.map(|counts| counts.clamp(-COUNTS_PER_FRAME, COUNTS_PER_FRAME));
                    self.counters = [0, 1].map(|axis| self.counters[axis].wrapping_add(part[axis] as u8));
                    if part != motion {
                        self.do_first(&[Step::Move([0, 1].map(|axis| motion[axis] - part[axis]))]);
                    }
                    return;
                }
                Step::Wait(frames @ 2..) => return self.do_first(&[Step::Wait(frames - 1)]),
                Step::Wait(_) => {}
                Step::Button(button, down) => return self.buttons[button as usize] = down,
                Step::Place(point, corrections) => self.place(point, corrections),
                Step::NoteCorner => self.corner = *places,
                Step::NoteProbe => self.note_probe(places),
                Step::Check(point, corrections) => self.check(point, corrections, places),
            }
        }
    }

    fn place(&mut self, point: Point, corrections: u8) {
        const SETTLE: Step = Step::Wait(SETTLING_FRAMES);
        let Some(pointer) = self.pointer.as_mut().filter(|pointer| pointer.trusted_frames > 0) else {
            let (corner, probe) = (Step::Move(TO_THE_CORNER), Step::Move([PROBE_COUNTS; 2]));
            let retry = Step::Place(point, corrections);
            return self.do_first(&[corner, SETTLE, Step::NoteCorner, probe, SETTLE, Step::NoteProbe, retry]);
        };
        // Both ends are rounded from the corner, so that roundings do not add up.
        let counts =
            |pixel: i16, gain: u8| (i32::from(pixel) * i32::from(PROBE_COUNTS) / i32::from(gain.max(1))) as i16;
        let Pointer { sprite, gain, position, .. } = *pointer;
        let motion =
            [0, 1].map(|axis| counts(point[axis], gain[axis]).wrapping_sub(counts(position[axis], gain[axis])));
        (pointer.position, pointer.trusted_frames) = (point, TRUSTED_FRAMES);
        if sprite.is_some() && corrections > 0 && !matches!(self.steps.front(), Some(Step::Place(..))) {
            self.do_first(&[SETTLE, Step::Check(point, corrections - 1)]);
        }
        self.do_first(&[Step::Move(motion)]);
    }

    /// How far a sprite is from where it was in the corner.
    fn offset(&self, sprite: u8, places: &Places) -> Option<Point> {
        let (now, then) = ((*places.get(usize::from(sprite))?)?, self.corner[usize::from(sprite)]?);
        Some([0, 1].map(|axis| now[axis].wrapping_sub(then[axis]) as i16))
    }

    fn note_probe(&mut self, places: &Places) {
        let is_plausible = |pixels: &i16| (PROBE_COUNTS / 8..=PROBE_COUNTS * 4).contains(pixels);
        let follower = (0..SPRITES as u8).find_map(|sprite| {
            self.offset(sprite, places).filter(|offset| offset.iter().all(is_plausible)).map(|offset| (sprite, offset))
        });
        let (sprite, position) = (follower.map(|found| found.0), follower.map_or([PROBE_COUNTS; 2], |found| found.1));
        self.pointer = Some(Pointer {
            sprite,
            gain: position.map(|pixels| pixels as u8),
            position,
            trusted_frames: TRUSTED_FRAMES,
        });
    }

    fn check(&mut self, point: Point, corrections: u8, places: &Places) {
        let seen = self.pointer.and_then(|pointer| self.offset(pointer.sprite?, places));
        if let (Some(pointer), Some(seen)) = (&mut self.pointer, seen.filter(|&seen| seen != point)) {
            pointer.position = seen;
            self.place(point, corrections);
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Joystick {
    /// Up, down, left and right.
    directions: [bool; 4],
    pub fire: bool,
    /// What JOYTEST has put in the counters' upper bits.
    pub counters: u16,
}

impl Joystick {
    /// Says whether the key is one of the joystick's.
    pub fn key(&mut self, key: Key, down: bool) -> bool {
        let switch = match [Key::Up, Key::Down, Key::Left, Key::Right].iter().position(|&other| other == key) {
            Some(direction) => &mut self.directions[direction],
            None if key == Key::RightCtrl => &mut self.fire,
            None => return false,
        };
        *switch = down;
        true
    }

    /// JOY1DAT: the switches, as the quadrature counters take them.
    pub fn data(self) -> u16 {
        let [up, down, left, right] = self.directions.map(u16::from);
        self.counters | left << 9 | (left ^ up) << 8 | right << 1 | right ^ down
    }
}
