//! The sounds, as the YM2149 plays them.

use undercroft_guests::building::m68k::sound::effects;
use undercroft_guests::building::{Score, big_endian};
use undercroft_packed::pak::pack_nibbles;

/// The YM2149's clock in a European ST, over 16.
pub const TONE_CLOCK: f32 = 125_332.0;

/// A word for each sound and one more, which say where it starts and ends in nibbles; then the nibbles.
pub fn samples(score: &Score) -> Vec<u8> {
    let sounds = effects(score);
    let table_nibbles = 4 * (sounds.len() + 1);
    let starts = (0..=sounds.len()).map(|sound| table_nibbles + sounds[..sound].iter().map(Vec::len).sum::<usize>());
    [big_endian(starts.map(|start| start as u16)), pack_nibbles(sounds.concat())].concat()
}

/// For each level of a sample, three longs that select and set the volumes whose amplitudes add up nearest to it. Each
/// step of volume is 3 dB.
pub fn volume_table() -> Vec<u8> {
    const VOLUME_A: u8 = 8;
    let amplitude = |volume: u8| (volume..15).fold(f32::from(volume.min(1)), |level, _| level * 0.5_f32.sqrt());
    let mixes = || (0..16).flat_map(|a| (0..=a).flat_map(move |b| (0..=b).map(move |c| [a, b, c])));
    let nearest = |level: u8| {
        let error = |mix: &[u8; 3]| (mix.map(amplitude).iter().sum::<f32>() - f32::from(level) / 15.0).abs();
        mixes().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or_default()
    };
    (0..16).flat_map(|level| (VOLUME_A..).zip(nearest(level))).flat_map(|(at, volume)| [at, 0, volume, 0]).collect()
}
