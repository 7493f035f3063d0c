use undercroft_amiga::{FastRam, SlowRam, Timing};
use undercroft_machine::Key;

use super::*;

#[test]
fn ram_repeats_and_missing_slow_ram_shows_the_chips() {
    let mut amiga = sleeping(Config { slow: SlowRam::None, ..Config::default() });
    amiga.put(0x18_1000, &[0x1234]);
    amiga.put(0xC3_F09A, &[0x8020]);
    assert_eq!((amiga.words(0x1000, 1)[0], amiga.get(0x1C)), (0x1234, 0x20));
    amiga.poke(CIA_A, &[3]);
    assert_eq!(amiga.words(0, 2), [0x1114, 0x4EF9]);
}

#[test]
fn fast_ram_describes_itself_and_goes_where_it_is_told() {
    let mut amiga = sleeping(Config { fast: FastRam::Two, ..Config::default() });
    assert_eq!(amiga.words(0xE8_0000, 2), [0xE000, 0x6000]);
    amiga.poke(0xE8_0048, &[0x40]);
    amiga.put(0x5F_FFFE, &[1, 2]);
    assert_eq!((amiga.words(0x5F_FFFE, 2), amiga.words(0xE8_0000, 1)), (vec![1, 0], vec![0]));
    let mut other = sleeping(Config { fast: FastRam::Two, ..Config::default() });
    other.restore(&amiga.save()).unwrap();
    assert_eq!(other.words(0x5F_FFFE, 1), [1]);
}

#[test]
fn timers_interrupt_on_the_e_clock_and_tod_counts_lines() {
    let mut amiga = sleeping(Config::default());
    // Timer B counts five of timer A's hundreds, once. TOD is set to zero, where the alarm is.
    for (register, value) in [(4, 99), (5, 0), (15, 0x48), (6, 4), (7, 0), (13, 0x82), (14, 1), (10, 0), (9, 0), (8, 0)]
    {
        amiga.poke(CIA_B + 0x100 * register, &[value]);
    }
    assert!(amiga.await_request(13, 4).abs_diff(5000) <= 12);
    assert_eq!([13, 15, 8].map(|register| amiga.byte(CIA_B + 0x100 * register)), [0x87, 0x48, 11]);
    amiga.set(INTREQ, &[0x2000]);
    assert_ne!(amiga.get(INTREQR) & 0x2000, 0, "the CIA still holds its line");
    amiga.set_output(Output::default());
    amiga.run_frames(2);
    assert_eq!([9, 8].map(|register| amiga.byte(CIA_B + 0x100 * register)), 626u16.to_be_bytes());
    assert_eq!(amiga.byte(CIA_A + 0x800), 3);
}

#[test]
fn the_keyboard_waits_for_its_handshake_and_three_keys_reset() {
    let mut amiga = sleeping(Config::default());
    let code = |amiga: &mut Amiga| {
        amiga.run_frames(1);
        (!amiga.byte(CIA_A + 0xC00)).rotate_right(1)
    };
    amiga.poke(CIA_A + 0xD00, &[0x88]);
    [true, false].into_iter().for_each(|down| amiga.input(&Input::Key { key: Key::S, down }).unwrap());
    assert_eq!([0; 12].map(|_| code(&mut amiga)), [0x21; 12]);
    [0x40, 0].into_iter().for_each(|mode| amiga.poke(CIA_A + 0xE00, &[mode]));
    assert_eq!(code(&mut amiga), 0xA1);
    amiga.set(DMACON, &[0x8210]);
    [Key::LeftCtrl, Key::Home, Key::End]
        .into_iter()
        .for_each(|key| amiga.input(&Input::Key { key, down: true }).unwrap());
    assert_eq!((amiga.cpus()[0].pc, amiga.get(DMACONR) & 0x7FF), (ROM + 8, 0));
}

#[test]
fn the_beam_reads_as_stopped_while_it_waits_for_a_genlock() {
    let mut amiga = sleeping(Config::default());
    for (mode, line) in [(0, 10), (2, 10), (0, 30)] {
        amiga.set(BPLCON0, &[mode]);
        amiga.run_cycles(10 * 456);
        assert_eq!(amiga.get(0x06) >> 8, line);
    }
}

#[test]
fn the_joystick_takes_its_keys() {
    let mut amiga = sleeping(Config { joystick: true, ..Config::default() });
    [Key::Up, Key::Right, Key::RightCtrl]
        .into_iter()
        .for_each(|key| amiga.input(&Input::Key { key, down: true }).unwrap());
    assert_eq!((amiga.get(0x0C), amiga.byte(CIA_A) & 0xC0), (0x0103, 0x40));
}

#[test]
fn serial_output_is_the_console_at_its_baud_rate() {
    let mut amiga = sleeping(Config::default());
    amiga.set(0x32, &[369]);
    [0x148, 0x1E9].into_iter().for_each(|word| amiga.set(0x30, &[word]));
    assert!(amiga.await_request(0, 4).abs_diff(10 * 370 * 2) <= 4);
    assert_eq!(amiga.take_console(), "Hé");
}

#[test]
fn bitplanes_slow_the_cpu_by_the_slots_that_they_take() {
    // The instructions in a frame, from chip RAM.
    let work = |timing, mode: u16| {
        let mut code = Code::new(&[]);
        code.set(0x8E, 0x2C81).set(0x90, 0x2CC1).set(0x92, 0x38).set(0x94, 0xD0).set(BPLCON0, mode).set(DMACON, 0x8300);
        let mut amiga = code.jump(0x1000).machine(Config { timing, ..Config::default() });
        // NOPs, which want every other slot.
        amiga.put(0x1000, &[0x4E71; 40_000]);
        amiga.run_frames(1);
        amiga.counters().instructions
    };
    for timing in [Timing::Fast, Timing::Exact] {
        for (mode, slots_lost) in [(0x4200, 0), (0x5200, 20), (0x6200, 40), (0xC200, 80)] {
            let lost = work(timing, 0x200).abs_diff(work(timing, mode));
            assert!(lost.abs_diff(256 * slots_lost) <= 256, "{timing} {mode:X}: {lost}");
        }
    }
}
