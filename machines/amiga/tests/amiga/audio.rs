use std::f64::consts::TAU;

use undercroft_machine::Sample;

use super::*;

const SLOTS_PER_SECOND: f64 = 3_546_895.0;

/// A channel that plays a sine of that many bytes.
fn playing(channel: u32, bytes: u16, period: u16, volume: u16) -> Amiga {
    let mut amiga = sleeping(Config::default());
    amiga.set_output(Output { video: false, audio: true });
    let sine: Vec<_> =
        (0..bytes).map(|at| (127.0 * (TAU * f64::from(at) / f64::from(bytes)).sin()) as i8 as u8).collect();
    amiga.poke(0x1000, &sine);
    amiga.set(0xA0 + 16 * channel, &[0, 0x1000, bytes / 2, period, volume]);
    amiga.set(DMACON, &[0x8200 | 1 << channel]);
    amiga
}

/// Each side's amplitude at a frequency, over a fifth of a second.
fn amplitudes(amiga: &mut Amiga, hertz: f64) -> [f64; 2] {
    let mut samples: Vec<Sample> = Vec::new();
    amiga.run_frames(10);
    amiga.take_audio(&mut samples);
    [0, 1].map(|side| {
        let part = |wave: fn(f64) -> f64| -> f64 {
            samples
                .iter()
                .zip(0..)
                .map(|(sample, at)| f64::from(sample[side]) * wave(TAU * hertz * f64::from(at) / 48_000.0))
                .sum()
        };
        2.0 * part(f64::sin).hypot(part(f64::cos)) / samples.len() as f64
    })
}

#[test]
fn a_channel_plays_at_its_pitch_and_volume_on_its_side() {
    for (channel, volume, side) in [(0, 64, 0), (1, 32, 1), (2, 127, 1), (3, 16, 0)] {
        let heard = amplitudes(&mut playing(channel, 32, 252, volume), SLOTS_PER_SECOND / 32.0 / 252.0);
        let expected = 1.5 * 127.0 * f64::from(volume.min(64));
        assert!((heard[side] / expected - 1.0).abs() < 0.03 && heard[1 - side] == 0.0, "{channel}: {heard:?}");
    }
}

#[test]
fn the_power_light_brings_in_a_butterworth_filter() {
    for (bytes, period, decibels) in [(32, 222, 0.0), (8, 134, -3.0), (4, 134, -13.0)] {
        let (mut amiga, hertz) = (playing(0, bytes, period, 64), SLOTS_PER_SECOND / f64::from(bytes * period));
        let dim = amplitudes(&mut amiga, hertz)[0];
        amiga.poke(CIA_A, &[0]);
        let change = 20.0 * (amplitudes(&mut amiga, hertz)[0] / dim).log10();
        assert!((change - decibels).abs() < 0.5, "{hertz} Hz: {change} dB");
    }
}

#[test]
fn it_interrupts_as_it_starts_and_then_once_a_buffer() {
    let mut amiga = playing(1, 100, 300, 64);
    assert!(amiga.await_request(8, 20) < 500);
    amiga.await_request(8, 20);
    assert!(amiga.await_request(8, 20).abs_diff(100 * 300 * 2) <= 20);
}

#[test]
fn an_attached_channel_is_silent_and_sets_the_next_ones_volume() {
    let mut amiga = playing(1, 32, 252, 64);
    amiga.put(0x2000, &[16]);
    amiga.set(0xA0, &[0, 0x2000, 1, 200, 64]);
    amiga.set(ADKCON, &[0x8001]);
    amiga.set(DMACON, &[0x8001]);
    let [left, right] = amplitudes(&mut amiga, SLOTS_PER_SECOND / 32.0 / 252.0);
    assert!(left == 0.0 && (right / (1.5 * 127.0 * 16.0) - 1.0).abs() < 0.05, "{left} {right}");
}
