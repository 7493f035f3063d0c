use undercroft_amiga::Floppy;
use undercroft_formats::amiga_disk::{Disk, IbmSector, Track};

use super::*;

const PRB: u32 = CIA_B + 0x100;
/// Motor on, DF0, lower head.
const SELECTED: u8 = 0x75;
const UPPER_HEAD: u8 = 4;
const BUFFER: u32 = 0x1_0000;

fn spinning(floppies: Vec<Floppy>) -> Amiga {
    let mut amiga = sleeping(Config { floppies, ..Config::default() });
    amiga.set_output(Output::default());
    amiga.poke(PRB, &[0xFF]);
    amiga.poke(CIA_B + 0x300, &[0xFF]);
    amiga.poke(PRB, &[SELECTED]);
    amiga.set(0x7E, &[0x4489]);
    amiga.set(ADKCON, &[0x8500]);
    amiga.set(DMACON, &[0x8210]);
    amiga
}

/// Starts at the index, and gives the cycles taken.
fn transfer(amiga: &mut Amiga, length: u16) -> u64 {
    let turn = amiga.cycles_per_second() / 5;
    amiga.run_cycles(turn - amiga.counters().cycles % turn);
    amiga.set(0x20, &[1, 0, length]);
    amiga.set(0x24, &[length]);
    let cycles = amiga.await_request(1, 500);
    amiga.set(0x24, &[0x4000]);
    cycles
}

fn read(amiga: &mut Amiga, words: u16) -> Vec<u16> {
    transfer(amiga, 0x8000 | words);
    amiga.words(BUFFER, words.into())
}

#[test]
fn a_read_starts_after_the_sync_word_of_the_track_that_the_head_is_on() {
    let disk = Disk::blank();
    let mut amiga = spinning(vec![disk.clone().into()]);
    // Change, protection, track 0 and ready, all active low.
    assert_eq!(amiga.byte(CIA_A) & 0x3C, 0x28);
    for port in [SELECTED - 1, SELECTED, SELECTED - 1, SELECTED, SELECTED - UPPER_HEAD] {
        amiga.poke(PRB, &[port]);
    }
    let track = disk.track(5).unwrap();
    let sync = track.amigados_sectors().iter().map(|sector| sector.cell).min().unwrap();
    assert_eq!(read(&mut amiga, 3000), (1..=3000).map(|word| track.word(sync + 16 * word)).collect::<Vec<_>>());
    amiga.run_frames(10);
    assert_eq!(amiga.byte(CIA_A) & 0x3C, 0x1C);
    assert_eq!(amiga.byte(CIA_B + 0xD00), 0x10, "the index has passed");
    amiga.input(&Input::Disk { drive: 1, disk: Some(0) }).unwrap();
    assert_eq!(amiga.byte(CIA_A) & 0x3C, 0x30);
}

#[test]
fn a_swap_leaves_the_drive_empty_for_a_while() {
    let mut amiga = spinning(vec![Floppy::default(); 2]);
    let signals_change_after_a_step = |amiga: &mut Amiga| {
        [SELECTED - 1, SELECTED].into_iter().for_each(|port| amiga.poke(PRB, &[port]));
        amiga.byte(CIA_A) & 4 == 0
    };
    assert!(!signals_change_after_a_step(&mut amiga));
    amiga.input(&Input::Disk { drive: 0, disk: Some(1) }).unwrap();
    assert!(signals_change_after_a_step(&mut amiga));
    amiga.run_frames(101);
    assert!(!signals_change_after_a_step(&mut amiga));
}

#[test]
fn only_weak_cells_differ_between_reads() {
    let (mut disk, sector) = (Disk::default(), IbmSector::new(1, vec![0x68; 512]));
    disk.set_track(0, Track::ibm(0, 0, std::slice::from_ref(&sector)));
    disk.set_track(1, Track::ibm(0, 1, &[IbmSector { weak: vec![0x80; 512], ..sector }]));
    let mut amiga = spinning(vec![disk.into()]);
    assert_eq!(read(&mut amiga, 600), read(&mut amiga, 600));
    amiga.poke(PRB, &[SELECTED - UPPER_HEAD]);
    let differing =
        read(&mut amiga, 600).into_iter().zip(read(&mut amiga, 600)).map(|(one, other)| (one ^ other) & 0x5555);
    let differing: Vec<_> = differing.filter(|&bits| bits != 0).collect();
    assert!((200..312).contains(&differing.len()) && differing.iter().all(|&bits| bits == 0x4000));
}

#[test]
fn a_formatted_track_goes_to_the_overlay_unless_the_disk_is_protected() {
    let words: Vec<u16> = [0xAAAA, 0x4489].into_iter().chain((0..6000).map(|count| count & 0x5555 | 0x8000)).collect();
    for write_protected in [false, true] {
        let floppies = vec![Floppy { disk: Disk::default(), write_protected }];
        let mut amiga = spinning(floppies.clone());
        amiga.put(BUFFER, &words);
        // A cell takes seven slots.
        assert!(transfer(&mut amiga, 0xC000 | words.len() as u16).abs_diff(6002 * 16 * 14) < 1000);
        assert_eq!(amiga.overlay().is_empty(), write_protected);
        if !write_protected {
            let mut later = spinning(floppies);
            later.load_overlay(&amiga.overlay()).unwrap();
            assert_eq!(read(&mut later, 6000), words[2..]);
        }
    }
}
