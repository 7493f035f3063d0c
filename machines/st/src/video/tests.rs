use undercroft_machine::Frame;

use super::*;

const WORD: Lanes = Lanes { high: true, low: true };
const LINE: u64 = 512;
const FRAME: u64 = 313 * LINE;

fn counter(video: &mut Video, now: u64) -> u32 {
    [4, 6, 8].into_iter().fold(0, |sum, offset| sum << 8 | u32::from(video.read(Model::Ste, offset, now) as u8))
}

/// The first frame of a memory of those words, with register writes at those cycles.
fn picture(resolution: Resolution, words: &[u16], writes: &[(u64, u32, u16)]) -> Frame {
    let mut memory: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    memory.resize(1 << 17, 0);
    let mut video = Video::new(true, resolution);
    let (mut painter, mut frame) = (Painter::new(&video), Frame::default());
    for &(now, offset, value) in writes {
        painter.catch_up(now, &video.registers, &memory);
        video.write(Model::Ste, offset, value, WORD, now);
        painter.follow(&video);
    }
    video.catch_up(LINE);
    painter.catch_up(video.beam.frame_end(&video.registers), &video.registers, &memory);
    painter.finish(&video.registers, &mut frame, &mut Rows::default());
    frame
}

#[test]
fn each_mode_has_its_frame_length_and_lines() {
    for (is_50_hz, resolution, cycles, lines) in [
        (true, Resolution::Low, 160_256, 200),
        (false, Resolution::Medium, 133_604, 200),
        (true, Resolution::High, 112_224, 400),
    ] {
        let mut video = Video::new(is_50_hz, resolution);
        video.catch_up(Video::POWER_ON_CYCLE);
        assert_eq!(video.beam.frame_end(&video.registers), Video::POWER_ON_CYCLE + cycles);
        assert_eq!(video.beam.screen(&video.registers), 0..32_000);
        video.catch_up(3 * cycles);
        assert_eq!([Edge::Falling, Edge::Rising].map(|edge| video.beam.edges_seen(edge)), [3 * lines; 2]);
    }
}

#[test]
fn the_counter_moves_a_word_in_four_cycles_and_reloads_before_the_vbl() {
    let mut video = Video::new(true, Resolution::Low);
    video.write(Model::St, BASE_HIGH, 7, WORD, 0);
    let times = [63 * LINE + 60, 63 * LINE + 64, 63 * LINE + 376, 63 * LINE + 380, 309 * LINE, 310 * LINE];
    assert_eq!(times.map(|now| counter(&mut video, now)), [0, 2, 158, 160, 32_000, 0x7_0000]);
}

#[test]
fn a_mode_change_round_a_check_opens_a_border() {
    let line_bytes = |changes: &[(u64, u32, u16)]| {
        let mut video = Video::new(true, Resolution::Low);
        changes.iter().for_each(|&(at, offset, value)| video.write(Model::St, offset, value, WORD, 100 * LINE + at));
        counter(&mut video, 101 * LINE) - 37 * 160
    };
    assert_eq!(line_bytes(&[(0, SHIFT_MODE, 0x200), (8, SHIFT_MODE, 0)]), 186);
    assert_eq!(line_bytes(&[(372, SYNC_MODE, 0), (384, SYNC_MODE, 0x200)]), 204);
    assert_eq!(line_bytes(&[(380, SYNC_MODE, 0), (392, SYNC_MODE, 0x200)]), 160);
}

#[test]
fn skipping_lines_and_foreseeing_edges_agree_with_every_step() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut video, mut now) = (Video::new(true, Resolution::Low), 0);
    for _ in 0..300 {
        let offset = *random.choice(&[SYNC_MODE, SHIFT_MODE, LINE_OFFSET, SCROLL]).unwrap();
        video.write(Model::Ste, offset, random.u16(..), WORD, now);
        let (mut slow, edge, count) =
            (video.beam, *random.choice(&[Edge::Falling, Edge::Rising]).unwrap(), random.u64(1..99));
        let (target, foreseen) = (slow.edges_seen(edge) + count, slow.time_of_edge(edge, count, &video.registers));
        let (start, frame_end) = (now, slow.frame_end(&video.registers));
        now += 4 * random.u64(..FRAME / 4);
        for time in (start..=now).step_by(4) {
            slow.run_to(time, &video.registers);
            if time < frame_end && frame_end - start > Video::POWER_ON_CYCLE {
                assert_eq!(slow.edges_seen(edge) >= target, foreseen.is_some_and(|due| due <= time));
            }
            assert!(time != frame_end || (slow.line, slow.position) == (0, 64));
        }
        video.catch_up(now);
        assert_eq!(video.beam, slow);
    }
}

#[test]
fn planes_make_colour_numbers_in_each_resolution() {
    let palette = [(0, PALETTE + 2, 0x700), (0, PALETTE + 4, 0x080), (0, PALETTE + 6, 0x00F), (0, PALETTE + 16, 0x777)];
    let words = [0xA000, 0x6000, 0, 0x1000];
    let low = picture(Resolution::Low, &words, &palette);
    assert_eq!((low.width, low.height, &low.pixels[..5]), (320, 200, &[0xEE_0000, 0x1100, 0xFF, 0xEE_EEEE, 0][..]));
    let medium = picture(Resolution::Medium, &words, &palette);
    assert_eq!((medium.width, medium.height, medium.pixels[3], medium.pixels[19]), (640, 200, 0, 0x1100));
    let high = picture(Resolution::High, &words, &[(0, PALETTE, 1)]);
    assert_eq!((high.width, high.height, &high.pixels[..2]), (640, 400, &[0, 0xFF_FFFF][..]));
}

#[test]
fn a_medium_line_widens_the_low_ones() {
    let frame = picture(Resolution::Low, &[0x4000], &[(0, PALETTE + 2, 7), (100 * LINE + 400, SHIFT_MODE, 0x100)]);
    assert_eq!((frame.width, &frame.pixels[..5]), (640, &[0, 0, 0xEE, 0xEE, 0][..]));
}

#[test]
fn the_ste_scrolls_by_pixels_and_skips_words() {
    let mut words = [0; 100];
    (words[0], words[80], words[88]) = (0x1000, 0x2000, 0x0800);
    let frame = picture(Resolution::Low, &words, &[(0, PALETTE + 2, 7), (0, SCROLL, 3), (0, LINE_OFFSET, 4)]);
    let lit: Vec<_> = (0..frame.pixels.len()).filter(|&index| frame.pixels[index] != 0).collect();
    assert_eq!(lit, [0, 319, 321]);
}
