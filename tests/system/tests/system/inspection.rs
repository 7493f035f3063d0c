//! What a debugger is told of each machine's picture must be so.

use undercroft::{Input, Machine, Session};
use undercroft_machine::{Frame, Output, Stop};

use crate::rehearsal::{REHEARSALS, Rehearsal, Stage};

/// A machine at the end of a frame in which the party can move.
fn in_the_dungeon(rehearsal: Rehearsal) -> Box<dyn Machine> {
    let start = rehearsal.start;
    let stage = Stage::new(rehearsal);
    let mut session = Session::start(stage.demo(&[start])).unwrap();
    session.run().unwrap();
    let mut machine = session.blueprint().spare().unwrap();
    machine.restore(&session.machine().save()).unwrap();
    draw(&mut *machine, 4);
    machine
}

fn draw(machine: &mut dyn Machine, frames: usize) -> Frame {
    machine.set_output(Output { video: true, audio: false });
    for _ in 0..frames {
        while machine.run(u64::MAX, None) != Stop::Frame {}
    }
    machine.frame().clone()
}

/// The picture as memory now has it, in colours or in indices.
fn redrawn(machine: &dyn Machine) -> Frame {
    machine.indexed_frame().or_else(|| machine.draw_without(0)).unwrap()
}

#[test]
fn a_pixel_changes_with_its_sources() {
    for rehearsal in REHEARSALS {
        let (name, (columns, rows)) = (rehearsal.machine, rehearsal.status.clone());
        let mut machine = in_the_dungeon(rehearsal);
        let (frame, picture) = (machine.frame().clone(), redrawn(&*machine));
        let (mut random, mut changed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..12 {
            let (x, y) = (random.usize(columns.clone()), random.usize(rows.clone()));
            let index = y * frame.width + x;
            // A palette may change part of the way down, but in a row each index has one colour.
            let mut alike =
                (y * frame.width..).take(frame.width).filter(|&at| picture.pixels[at] == picture.pixels[index]);
            assert!(alike.all(|at| frame.pixels[at] == frame.pixels[index]), "{name} at {x},{y}");

            let source = machine.pixel_sources(x as u32, y as u32).remove(0);
            let mut bytes = vec![0; source.length as usize];
            machine.peek(0, source.address, &mut bytes);
            let mut poke = |bytes: Vec<u8>| {
                machine.input(&Input::Poke { space: 0, address: source.address, bytes }).unwrap();
                redrawn(&*machine).pixels[index]
            };
            let flipped = if source.role.starts_with("plane") { 0xFF } else { 0x11 };
            changed += usize::from(poke(bytes.iter().map(|byte| byte ^ flipped).collect()) != poke(bytes));
        }
        assert!(changed >= 10, "{name}: only {changed} pixels changed");
        assert_eq!(machine.pixel_sources(frame.width as u32, 0), []);
    }
}

#[test]
fn chips_voices_and_the_beam_are_described() {
    for rehearsal in REHEARSALS {
        let mut machine = in_the_dungeon(rehearsal);
        assert!(machine.chips().iter().all(|chip| !chip.registers.is_empty()));
        assert!(machine.voices().iter().all(|voice| voice.level <= 100));
        for _ in 0..20 {
            let beam = machine.beam();
            machine.run(beam.next_line, None);
            assert!(machine.counters().cycles >= beam.next_line && machine.beam().line != beam.line);
        }
    }
}
