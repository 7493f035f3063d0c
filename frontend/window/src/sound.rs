//! The sound card. Emulation never waits for it: the two clocks are kept together by playing very slightly faster when
//! the queue is long, and slower when it is short.

use std::error::Error;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{FromSample, SampleFormat, SizedSample};
use rtrb::{Consumer, Producer, RingBuffer};
use undercroft::{SAMPLE_RATE, Sample};

/// About three frames.
const TARGET_QUEUE: usize = SAMPLE_RATE as usize / 16;
/// The most by which the speed is changed, which is a twelfth of a semitone.
const MOST_CORRECTION: f32 = 0.005;
/// Of the queue's length, per sample: over about a second, so that the arrival of frames is not heard as vibrato.
const SMOOTHING: f32 = 1.0 / SAMPLE_RATE as f32;
/// Per sample, while the queue is dry: a fade, where a step to silence would click.
const FADE: f32 = 0.995;

pub struct Sound {
    queue: Producer<Sample>,
    _stream: cpal::Stream,
}

impl Sound {
    pub fn open() -> Result<Self, Box<dyn Error>> {
        let device = cpal::default_host().default_output_device().ok_or("there is no sound card")?;
        let config = device.default_output_config()?;
        let (queue, consumer) = RingBuffer::new(4 * TARGET_QUEUE);
        let player = Player::new(consumer, config.sample_rate());
        let stream = match config.sample_format() {
            SampleFormat::I16 => stream::<i16>(&device, config.into(), player),
            SampleFormat::I32 => stream::<i32>(&device, config.into(), player),
            _ => stream::<f32>(&device, config.into(), player),
        }?;
        stream.play()?;
        Ok(Self { queue, _stream: stream })
    }

    /// What does not fit is dropped. The volume is in hundredths, and squared since that is nearer to how it is heard.
    pub fn play(&mut self, samples: &[Sample], volume: u8) {
        let gain = (f32::from(volume) / 100.0).powi(2);
        let scaled = samples.iter().map(|sample| sample.map(|level| (f32::from(level) * gain) as i16));
        scaled.take_while(|&sample| self.queue.push(sample).is_ok()).for_each(drop);
    }
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    mut player: Player,
) -> Result<cpal::Stream, cpal::Error> {
    let fill = move |output: &mut [T], _: &cpal::OutputCallbackInfo| {
        for speakers in output.chunks_mut(config.channels.into()) {
            let [left, right] = player.next_sample();
            let levels = if speakers.len() == 1 { [(left + right) / 2.0, 0.0] } else { [left, right] };
            for (index, speaker) in speakers.iter_mut().enumerate() {
                *speaker = T::from_sample(levels.get(index).copied().unwrap_or(0.0));
            }
        }
    };
    // A card that fails or goes away leaves the game silent, and running.
    device.build_output_stream(config, fill, drop, None)
}

/// Resamples by linear interpolation.
struct Player {
    queue: Consumer<Sample>,
    /// Our samples for each of the card's.
    ratio: f32,
    usual_length: f32,
    /// The queue ran dry, and is filling.
    is_waiting: bool,
    /// The samples on both sides of now, and how far it is between them.
    pair: [[f32; 2]; 2],
    phase: f32,
}

impl Player {
    fn new(queue: Consumer<Sample>, card_rate: u32) -> Self {
        let ratio = SAMPLE_RATE as f32 / card_rate as f32;
        Self { queue, ratio, usual_length: 1.0, is_waiting: true, pair: [[0.0; 2]; 2], phase: 0.0 }
    }

    fn next_sample(&mut self) -> [f32; 2] {
        let length = self.queue.slots() as f32 / TARGET_QUEUE as f32;
        self.is_waiting = length == 0.0 || (self.is_waiting && length < 1.0);
        if !self.is_waiting {
            self.usual_length += (length - self.usual_length) * SMOOTHING;
        }
        let excess = (2.0 * (self.usual_length - 1.0)).clamp(-1.0, 1.0);
        self.phase += self.ratio * (1.0 + excess * MOST_CORRECTION);
        while self.phase >= 1.0 {
            self.phase -= 1.0;
            let sample = if self.is_waiting { None } else { self.queue.pop().ok() };
            let next = sample.map_or(self.pair[1].map(|level| level * FADE), |sample| sample.map(f32::from_sample_));
            self.pair = [self.pair[1], next];
        }
        [0, 1].map(|side| self.pair[0][side] + (self.pair[1][side] - self.pair[0][side]) * self.phase)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_with_a_drifting_clock_neither_starves_nor_overflows() {
        const FRAMES_A_SECOND: usize = 60;
        // It claims 44,100 Hz, and is 0.27% slow or fast.
        for card_samples_a_frame in [733, 737] {
            let (mut queue, consumer) = RingBuffer::new(4 * TARGET_QUEUE);
            let mut player = Player::new(consumer, 44_100);
            for frame in 0..90 * FRAMES_A_SECOND {
                (0..SAMPLE_RATE as usize / FRAMES_A_SECOND).for_each(|_| queue.push([16384, -16384]).unwrap());
                for _ in 0..card_samples_a_frame {
                    let sample = player.next_sample();
                    assert!(frame < 5 || sample == [0.5, -0.5], "{sample:?} in frame {frame}");
                }
            }
        }
    }
}
