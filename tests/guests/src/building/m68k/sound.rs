//! Turns Lantern's score into notes for a tone generator, and its effects into 4-bit samples.

use undercroft_art::masonry::speckle;

use crate::building::{Score, big_endian, hertz};

// As in score.asm.
const PATCH_NOISE: u8 = 5;
const PATCH_BELL: u8 = 6;
const GATE_EFFECT: usize = 5;

const SAMPLE_RATE: f32 = 5486.0;
const SAMPLES_PER_TICK: usize = 78;
const RELEASE_TICKS: usize = 3;
/// The entrance door is the gate's sound, drawn out.
const DOOR_STRETCH: usize = 2;

/// Pairs of words: a tone period, which is zero for a rest, and ticks. Zero ticks end the part.
pub fn part(score: &Score, number: usize, tone_clock: f32) -> Vec<u8> {
    let period = |note| if note == Score::HUSH { 0 } else { (tone_clock / hertz(note) + 0.5) as u16 };
    let notes = score.part(number).1.map(|[note, ticks]| [period(note), ticks.into()]);
    big_endian(notes.chain([[0, 0]]).flatten())
}

/// Each sound's levels, from 0 to 15, in the order of `SOUND_*`.
pub fn effects(score: &Score) -> Vec<Vec<u8>> {
    let effects = (0..Score::EFFECTS).map(|effect| render(score, effect, 1));
    effects.chain([render(score, GATE_EFFECT, DOOR_STRETCH)]).collect()
}

/// The wave rides on its envelope, so that it ends at level zero, where the music rests.
fn render(score: &Score, effect: usize, stretch: usize) -> Vec<u8> {
    let (patch, notes) = score.effect(effect);
    let notes: Vec<_> = notes.collect();
    let (mut levels, mut phase) = (Vec::new(), 0.0_f32);
    for (index, &[note, ticks]) in notes.iter().enumerate() {
        let is_last = index == notes.len() - 1;
        let length = (usize::from(ticks) * stretch + if is_last { RELEASE_TICKS } else { 0 }) * SAMPLES_PER_TICK;
        for sample in 0..length {
            phase += hertz(note) / SAMPLE_RATE;
            let triangle = 2.0 * (phase.fract() - 0.5).abs();
            let wave = if patch == PATCH_NOISE { speckle(phase * 6.0, 0.0) } else { triangle };
            let decay = if is_last {
                1.0
            } else if patch == PATCH_BELL {
                0.6
            } else {
                0.2
            };
            levels.push((15.0 * wave * (1.0 - decay * sample as f32 / length as f32) + 0.5) as u8);
        }
    }
    levels
}
