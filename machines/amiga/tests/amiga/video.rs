use undercroft_amiga::Standard;
use undercroft_machine::{Inspect, MouseButton};

use super::*;

const LIST: u32 = 0x1000;
const SPRITES: u32 = 0x2000;
const END: [u16; 2] = [0xFFFF, 0xFFFE];

fn plane(number: u32) -> u32 {
    0x1_0000 + number * 0x8000
}

fn sprite(number: u32) -> u32 {
    SPRITES + number * 0x100
}

/// The manual's standard screen, in which colour `n` is `$0n0`, plus `$100` from 16 on. Each plane starts with a word.
fn screen(mode: u16, first_words: &[u16], more: &[u16]) -> Amiga {
    let mut amiga = sleeping(Config::default());
    let pointers = (0..6)
        .map(|number| (0xE0 + 4 * number, plane(number)))
        .chain((0..8).map(|number| (0x120 + 4 * number, sprite(number))));
    let moves = pointers.flat_map(|(register, at)| [register, at >> 16, register + 2, at].map(|word| word as u16));
    amiga.put(LIST, &[&moves.collect::<Vec<_>>(), more, &END].concat());
    first_words.iter().zip(0..).for_each(|(&word, number)| amiga.put(plane(number), &[word]));
    amiga.set(COLOR00, &(0..32).map(|number| number << 4).collect::<Vec<_>>());
    amiga.set(0x8E, if mode & 0x8000 == 0 { &[0x2C81, 0x2CC1, 0x38, 0xD0] } else { &[0x2C81, 0x2CC1, 0x3C, 0xD4] });
    amiga.set(BPLCON0, &[mode, 0, 0x24]);
    amiga.set(0x80, &[0, LIST as u16]);
    amiga.set(DMACON, &[0x83A0]);
    amiga.run_frames(1);
    amiga
}

/// Of the next frame, as `$RGB`.
fn row(amiga: &mut Amiga, y: usize, count: usize) -> Vec<u32> {
    amiga.run_frames(1);
    let pixels = &amiga.frame().pixels[y * amiga.frame().width..][..count];
    pixels.iter().map(|pixel| pixel >> 8 & 0xF00 | pixel >> 4 & 0xFF).collect()
}

#[test]
fn each_mode_colours_its_pixels() {
    let words = [0xA000, 0x6000, 0x1000, 0x0800, 0x3400, 0x1C00];
    for (mode, width, colours) in [
        (0x5200, 320, [0x010, 0x020, 0x130, 0x140, 0x080, 0x100]),
        (0xC200, 640, [0x010, 0x020, 0x030, 0x040, 0x080, 0x000]),
        // Half-brite, hold-and-modify, and dual playfields.
        (0x6200, 320, [0x010, 0x020, 0x130, 0x020, 0x040, 0x000]),
        (0x6A00, 320, [0x010, 0x020, 0x023, 0x043, 0x843, 0x803]),
        (0x6600, 320, [0x010, 0x090, 0x050, 0x060, 0x0E0, 0x040]),
    ] {
        let mut amiga = screen(mode, &words, &[]);
        assert_eq!(row(&mut amiga, 0, 6), colours, "{mode:X}");
        assert_eq!((amiga.frame().width, amiga.frame().height), (width, 256));
    }
}

#[test]
fn scrolling_delays_odd_and_even_planes_apart_and_modulos_skip() {
    let mut amiga = screen(0x2200, &[0x8000, 0x8000], &[0x102, 0x31, 0x108, 2]);
    amiga.put(plane(0) + 42, &[0x4000]);
    assert_eq!(row(&mut amiga, 0, 4), [0, 0x10, 0, 0x20]);
    assert_eq!(row(&mut amiga, 1, 4), [0, 0, 0x10, 0]);
    let sources: Vec<_> = amiga.pixel_sources(11, 1).iter().map(|source| source.address).collect();
    assert_eq!(sources, [plane(0) + 43, plane(1) + 41]);
    assert_eq!(amiga.indexed_frame().unwrap().pixels[..4], [0, 1, 0, 2]);
}

#[test]
fn the_copper_writes_where_it_waits_even_past_line_255() {
    let mut amiga =
        screen(0x1200, &[], &[0x180, 0, 0x3051, 0xFFFE, 0x180, 0xF00, 0xFFDF, 0xFFFE, 0x0407, 0xFFFE, 0x180, 0xF]);
    assert_eq!(row(&mut amiga, 4, 320).iter().position(|&colour| colour == 0xF00), Some(2 * 0x52 + 1 - 0x81));
    assert_eq!([215, 216].map(|y| row(&mut amiga, y, 1)[0]), [0xF00, 0xF]);
    let texts: Vec<_> = amiga.display_list().into_iter().skip(29).map(|command| command.text).collect();
    assert_eq!((texts.len(), &*texts[0], &*texts[1]), (6, "WAIT line $30, slot $50", "MOVE $0F00, COLOR00"));
}

#[test]
fn writes_that_change_nothing_leave_the_picture_as_it_is() {
    let mut random = fastrand::Rng::with_seed(2);
    let noise: Vec<_> = (0..800).map(|_| random.u16(..)).collect();
    for mode in [0x4200, 0x6A00, 0xA200] {
        // They divide each line in other places.
        let writes: Vec<_> = (0..80)
            .flat_map(|turn| [(0x2C + turn / 4) << 8 | (0x31 + turn % 4 * 32 + turn / 4 * 2), 0xFFFE, 0x102, 0x53])
            .collect();
        let [whole, divided] = [&writes[2..4], &writes].map(|list| {
            let mut amiga = screen(mode, &[], list);
            (0..6).for_each(|number| amiga.put(plane(number), &noise[number as usize..]));
            amiga.run_frames(1);
            amiga.frame().clone()
        });
        assert!(whole == divided && whole.pixels[10 * whole.width..].iter().any(|&pixel| pixel != 0), "{mode:X}");
    }
}

#[test]
fn skip_jump_and_a_forbidden_move() {
    let colour = |list: &[u16]| row(&mut screen(0x1200, &[], list), 100, 1)[0];
    assert_eq!(colour(&[0x0001, 0xFFFF, 0x180, 0xF00]), 0);
    assert_eq!(colour(&[0x8001, 0xFFFF, 0x180, 0xF00]), 0xF00);
    assert_eq!(colour(&[0x86, LIST as u16 + 4 * 31, 0x8A, 0, END[0], END[1], 0x180, 0xF]), 0xF);
    assert_eq!(colour(&[0x40, 0, 0x180, 0xF00]), 0);
}

#[test]
fn sprites_have_priorities_attach_and_collide() {
    let mut amiga = screen(0x1200, &[0x3000], &[]);
    amiga.put(sprite(0), &[0x2C40, 0x2D00, 0x8000, 0x0000, 0, 0]);
    amiga.put(sprite(4), &[0x2C40, 0x2D00, 0xE000, 0x2000, 0, 0]);
    amiga.put(sprite(5), &[0x2C40, 0x2D80, 0x0000, 0x4000, 0, 0]);
    assert_eq!(row(&mut amiga, 0, 5), [0x110, 0x190, 0x130, 0x010, 0]);
    assert_eq!(amiga.pixel_sources(0, 0)[0].address, sprite(0) + 4);
    amiga.set(0x104, &[0x10]);
    assert_eq!(row(&mut amiga, 0, 3), [0x110, 0x190, 0x010]);
    assert_eq!(row(&mut amiga, 1, 3), [0; 3]);

    // Only where plane 1 is set do the odd planes collide; and that with nobody looking.
    let mut amiga = screen(0x1200, &[0x3000], &[]);
    amiga.set_output(Output::default());
    amiga.set(0x98, &[0x0041]);
    amiga.put(sprite(0), &[0x2C40, 0x2D00, 0x8000, 0x0000, 0, 0]);
    amiga.put(sprite(4), &[0x2C40, 0x2D00, 0xE000, 0x2000, 0, 0]);
    amiga.run_frames(1);
    assert_eq!(amiga.get(0x0E), 0x8000 | 1 << 10 | 1 << 7 | 1 << 5 | 1 << 3 | 1);
}

#[test]
fn an_early_fetch_costs_sprite_7() {
    for (start, colours) in [(0x38, [0x1D0, 0x1D0]), (0x30, [0x1D0, 0])] {
        let mut amiga = screen(0x1200, &[], &[0x92, start]);
        amiga.put(sprite(6), &[0x2C40, 0x2D00, 0x8000, 0, 0, 0]);
        amiga.put(sprite(7), &[0x2C40, 0x2D00, 0x4000, 0, 0, 0]);
        assert_eq!(row(&mut amiga, 0, 2), colours);
    }
}

#[test]
fn frames_have_their_standards_lengths_and_interlace_weaves_them() {
    for (standard, mode, slots) in
        [(Standard::Pal, 0, 2 * 313 * 227), (Standard::Pal, 4, 625 * 227), (Standard::Ntsc, 0, 263 * 455)]
    {
        let mut amiga = sleeping(Config { standard, ..Config::default() });
        amiga.set(BPLCON0, &[mode]);
        let start = amiga.counters().cycles;
        amiga.run_frames(2);
        assert!((amiga.counters().cycles - start).abs_diff(2 * slots) < 4, "{standard}");
    }
    let mut amiga = screen(0x1204, &[0x8000], &[]);
    amiga.run_frames(1);
    amiga.put(plane(0), &[0]);
    amiga.run_frames(1);
    assert_eq!((amiga.frame().height, amiga.frame().pixels[0], amiga.frame().pixels[320]), (512, 0, 0x1100));
}

#[test]
fn the_pointer_is_brought_to_a_pixel_before_the_click() {
    for counts_per_pixel in [1, 2] {
        let mut amiga = screen(0x1200, &[], &[]);
        amiga.set_output(Output::default());
        let (mut counts, mut last) = ([200, 100], [0u8; 2]);
        amiga.input(&Input::MouseTo { x: 251, y: 77 }).unwrap();
        amiga.input(&Input::MouseButton { button: MouseButton::Left, down: true }).unwrap();
        let mut frames = 0..60;
        while amiga.byte(CIA_A) & 0x40 != 0 {
            frames.next().expect("the click comes");
            amiga.run_frames(1);
            let now = amiga.get(0x0A).to_le_bytes();
            counts = [0, 1].map(|axis| {
                (counts[axis] + i16::from(now[axis].wrapping_sub(last[axis]) as i8))
                    .clamp(0, [319, 199][axis] * counts_per_pixel)
            });
            let [x, y] = counts.map(|count| (count / counts_per_pixel) as u16);
            amiga.put(sprite(2), &[(0x2C + y) << 8 | (0x7A + x) >> 1, (0x2D + y) << 8 | x & 1, 1, 1, 0, 0]);
            last = now;
        }
        assert_eq!(counts.map(|count| count / counts_per_pixel), [251, 77]);
    }
}
