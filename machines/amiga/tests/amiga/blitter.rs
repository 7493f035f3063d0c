use fastrand::Rng;

use super::*;

const BLTCON0: u32 = 0x40;
const BLTSIZE: u32 = 0x58;
/// C, B, A and D.
const AREAS: [u16; 4] = [0x1000, 0x2000, 0x3000, 0x4000];

fn blitter() -> Amiga {
    let mut amiga = sleeping(Config::default());
    amiga.set(DMACON, &[0x8240]);
    amiga
}

/// Gives the cycles taken.
fn blit(amiga: &mut Amiga, control: [u16; 4], [c, b, a, d]: [u16; 4], size: u16) -> u64 {
    amiga.set(BLTCON0, &[&control[..], &[0, c, 0, b, 0, a, 0, d]].concat());
    amiga.set(BLTSIZE, &[size]);
    amiga.run_until(40, |amiga| amiga.get(DMACONR) & 0x4000 == 0)
}

#[test]
fn a_blit_equals_one_done_bit_by_bit() {
    let (mut amiga, mut random) = (blitter(), Rng::with_seed(1));
    for _ in 0..200 {
        let (width, rows, is_descending) = (random.usize(1..5), random.usize(1..5), random.bool());
        let (minterms, shifts, masks) =
            (random.u16(..256), [random.u16(..16), random.u16(..16)], [random.u16(..), random.u16(..)]);
        let [c, b, a]: [Vec<u16>; 3] = [0; 3].map(|_| (0..width * rows).map(|_| random.u16(..)).collect());
        // Descending is the same in a mirror.
        let mirror = |words: &[u16]| match is_descending {
            true => words.iter().rev().map(|word| word.reverse_bits()).collect(),
            false => words.to_vec(),
        };
        [&c, &b, &a].into_iter().zip(AREAS).for_each(|(words, area)| amiga.put(area.into(), &mirror(words)));
        let [first, last] = masks.map(|mask| mirror(&[mask])[0]);
        let control =
            [shifts[0] << 12 | 0xF00 | minterms, shifts[1] << 12 | u16::from(is_descending) << 1, first, last];
        let starts = AREAS.map(|area| area + if is_descending { 2 * (width * rows - 1) as u16 } else { 0 });
        blit(&mut amiga, control, starts, (rows << 6 | width) as u16);

        let mask = |word: usize| if word.is_multiple_of(width) { masks[0] } else { !0 } & if word % width == width - 1 { masks[1] } else { !0 };
        let masked: Vec<_> = a.iter().enumerate().map(|(index, word)| word & mask(index)).collect();
        let bit = |words: &[u16], at: usize, shift: u16| {
            at.checked_sub(shift.into()).map_or(0, |at| words[at / 16] >> (15 - at % 16) & 1)
        };
        let term = |at| bit(&masked, at, shifts[0]) << 2 | bit(&b, at, shifts[1]) << 1 | bit(&c, at, 0);
        let word =
            |index: usize| (16 * index..16 * index + 16).fold(0, |word, at| word << 1 | minterms >> term(at) & 1);
        let expected: Vec<u16> = (0..width * rows).map(word).collect();
        assert_eq!(amiga.words(0x4000, expected.len() as u32), mirror(&expected));
        assert_eq!(amiga.get(DMACONR) & 0x2000 != 0, expected.iter().all(|&word| word == 0));
    }
}

#[test]
fn fills_keep_or_drop_the_left_edge() {
    let mut amiga = blitter();
    amiga.put(0x3000, &[0x0024, 0x1800]);
    for (mode, filled) in [(0x0A, [0x003C, 0x1800]), (0x12, [0x001C, 0x0800]), (0x0E, [0xFFE7, 0xFFFF])] {
        blit(&mut amiga, [0x09F0, mode, !0, !0], AREAS.map(|area| area + 2), 1 << 6 | 2);
        assert_eq!(amiga.words(0x4000, 2), filled, "{mode:X}");
    }
}

#[test]
fn lines_are_bresenhams_in_every_octant() {
    let mut amiga = blitter();
    for (dx, dy, octant) in
        [(20, -7, 6), (7, -20, 1), (-7, -20, 3), (-20, -7, 7), (-20, 7, 5), (-7, 20, 2), (7, 20, 0), (20, 7, 4)]
    {
        amiga.put(0x4000, &[0; 256]);
        let (start, (major, minor)) = (0x4000 + 30 * 8 + 2, (20i16, 7i16));
        let error = 4 * minor - 2 * major;
        amiga.set(0x60, &[8, 4 * minor as u16, (4 * (minor - major)) as u16, 8]);
        amiga.set(0x72, &[0xFFFF, 0x8000]);
        blit(&mut amiga, [14 << 12 | 0xBCA, octant << 2 | 0x41, !0, !0], [start, 0, error as u16, start], 21 << 6 | 2);
        let mut expected = vec![0; 256];
        for step in 0..=20 {
            let [x, y] = [dx, dy].map(|delta: i32| 30 + delta.signum() * ((2 * step * delta.abs() + 20) / 40));
            expected[(4 * y + x / 16) as usize] |= 0x8000 >> (x % 16);
        }
        assert_eq!(amiga.words(0x4000, 256), expected, "{dx}, {dy}");
    }
}

#[test]
fn a_word_takes_the_manuals_ticks() {
    let mut amiga = blitter();
    // The channels, BLTCON1, and the cycles.
    for (channels, mode, ticks) in
        [(1, 0, 4), (9, 0, 4), (10, 0, 4), (13, 0, 6), (11, 0, 6), (15, 0, 8), (9, 0x12, 6), (11, 1, 8)]
    {
        let cycles = blit(&mut amiga, [channels << 8, mode, !0, !0], AREAS, 1000 << 6 | 1);
        // Refresh takes four slots of each line.
        assert!((cycles * 223 / 227).abs_diff(1000 * ticks) < 60, "{channels:X}: {cycles}");
    }
}

#[test]
fn a_blit_takes_the_cpus_slots_unless_it_runs_from_rom() {
    let rounds = |dma: u16, from_ram: bool| {
        let mut code = Code::new(&[]);
        // addq.l #1,d7; bra
        let spin = [0x5287, 0x60FC];
        code.words(&[0x21FC]).words(&spin).words(&[0x1000]);
        code.set(DMACON, dma).set(0x40, 0x0FAA).set(0x48, 1).set(0x54, 1).set(BLTSIZE, 0);
        let mut amiga = if from_ram { code.jump(0x1000) } else { code.words(&spin) }.machine(Config::default());
        amiga.run_frames(1);
        amiga.cpus()[0].registers[7].value
    };
    let alone = rounds(0x8200, true);
    assert!(rounds(0x8640, false).abs_diff(alone) < 3);
    assert!((alone * 2 / 5..alone * 4 / 5).contains(&rounds(0x8240, true)));
    assert!(rounds(0x8640, true) < 3);
}
