//! Random programs and copper lists that write and read every register.

use fastrand::Rng;
use undercroft_amiga::{Standard, Timing};
use undercroft_formats::amiga_disk::{Disk, IbmSector, Track};
use undercroft_machine::{EngineKind, Frame, Inspect, Interest, Key, MouseButton, Observer, Sample, Snapshot};

use super::*;

const FRAMES: u64 = 8;
/// What DMA reads and the program writes. DMA writes above it.
const DATA: std::ops::Range<u16> = 0x1000..0x1800;
const PROGRAM: u32 = 0xC0_0000;

/// A register and a value for it that keeps things moving.
fn write(random: &mut Rng) -> (u16, u16) {
    let blocks = [
        0x20..0x40,
        0x40..0x76,
        0x40..0x5A,
        0x7E..0xA0,
        0x8E..0xA0,
        0xA0..0xE0,
        0xE0..0x120,
        0x120..0x180,
        0x180..0x1C0,
    ];
    let block = random.choice(blocks).unwrap();
    let (register, any) = (random.u16(block) & !1, random.u16(..));
    let value = match register {
        0x20 | 0x48 | 0x54 => 1,
        0x24 => any & 0xC0FF | 0x8000,
        0x58 => any & 0x07CF | 0x41,
        0x60..0x68 | 0x108 | 0x10A => any & 0x3F,
        0x8E => any & 0x3FFF,
        0x96 | 0x9A if !any.is_multiple_of(4) => any | 0xC200,
        0x9E if !any.is_multiple_of(8) => any & !0xFF,
        0xA0..0xE0 => [0, random.u16(DATA), any & 15, any & 511, any, any, 0, 0][usize::from(register % 16 / 2)],
        0x4C..0x54 | 0x80..0x88 | 0xE0..0xF8 | 0x120..0x140 => random.u16(DATA) * (register / 2 % 2),
        _ => any,
    };
    (register, value)
}

fn program(random: &mut Rng) -> Vec<u16> {
    let mut code = Code(Vec::new());
    code.set(0x2E, 2).set(0x8E, 0x2C81).set(0x90, 0xF4C1).set_byte(CIA_B + 0x300, 0xFF);
    code.set(0xA2, DATA.start).set(0xA4, 9).set(0xA6, 200).set(0xA8, 64).set(DMACON, 0x8201);
    for _ in 0..300 {
        let cia = random.choice([CIA_A, CIA_B]).unwrap() + 0x100 * random.u32(4..16);
        let data = random.u16(DATA) & !1;
        match random.u8(..24) {
            // add.w register,d1; move.w d1,RAM
            0..=3 => code.words(&[0xD26E, 2 * random.u16(..16), 0x31C1, data]),
            // add.b CIA,d1
            4 => code.words(&[0xD239]).long(cia),
            5 => code.set_byte(cia, random.u8(..) >> random.choice([0, 0, 6]).unwrap()),
            6 => code.set_byte(CIA_B + 0x100, random.u8(..) & 0x77).set_byte(CIA_A, random.u8(..) & 2),
            // A loop that scribbles: add.w $10000,d1; move.w d1,RAM; dbra d0
            7 => code.words(&[0x303C, random.u16(..400), 0xD279, 1, data, 0x31C1, data, 0x51C8, 0xFFF4]),
            // One that waits: and.w register,d2; dbeq d0
            8 => {
                let (register, bits) =
                    random.choice([(2, 0x4000), (4, 1), (6, 0x1000), (6, 0x80), (0x1E, 0x780)]).unwrap();
                code.words(&[
                    0x303C,
                    600,
                    0x343C,
                    bits,
                    0xC46E,
                    register,
                    random.choice([0x57C8, 0x56C8]).unwrap(),
                    0xFFF6,
                ])
            }
            // A short disk read, which may end as DSKBYTR is polled.
            10 => {
                code.set(0x7E, 0x2554)
                    .set(0x9A, 0xD002)
                    .set(DMACON, 0x8210)
                    .set(0x20, 1)
                    .set(0x24, 0x8005)
                    .set(0x24, 0x8005);
                code.words(&[0x303C, 100, 0xD26E, random.choice([0x1A, 0x1E]).unwrap(), 0xD279, 1, 0, 0x51C8, 0xFFF4])
                    .set(0x22, 0)
            }
            9 => code.words(&[0x46FC, 0x2000 | random.u16(..8) << 8]),
            _ => {
                let (register, value) = write(random);
                code.set(register.into(), value)
            }
        };
    }
    code.jump(PROGRAM).0.clone()
}

fn build(seed: u64, engine: EngineKind) -> Amiga {
    let mut random = Rng::with_seed(seed);
    let (mut disk, sector) =
        (Disk::default(), IbmSector { weak: vec![0x80; 512], ..IbmSector::new(1, vec![0x68; 512]) });
    (0..4).for_each(|track| disk.set_track(track, Track::ibm(0, 0, &vec![sector.clone(); 10])));
    let standard = random.choice([Standard::Pal, Standard::Ntsc]).unwrap();
    let timing = if seed % 5 == 4 { Timing::Exact } else { Timing::Fast };
    let config = Config { standard, timing, floppies: vec![disk.into()], engine, ..Config::default() };
    // addq.l #1,$800; add the beam and both ICRs to d1; clear all requests; rte
    let handler = [0x52B8, 0x800, 0xD26E, 6, 0xD239, 0xBF, 0xED01, 0xD239, 0xBF, 0xDD00, 0x3D7C, 0x7FFF, 0x9C, 0x4E73];
    let mut amiga = Code::new(&handler).jump(PROGRAM).machine(config);
    amiga.put(PROGRAM, &program(&mut random));
    // The data also serves as copper lists, which some seeds keep short.
    let ends = random.choice([10, 200]).unwrap();
    let list = DATA.step_by(4).flat_map(|_| match (random.u8(..ends), write(&mut random)) {
        (0, _) => [0xFFFF, 0xFFFE],
        (turn, _) if turn % 3 == 0 => [random.u16(..) | 1, random.u16(..) | 0x7F00],
        (_, (register, value)) => [register.max(0x40), value],
    });
    amiga.put(DATA.start.into(), &list.collect::<Vec<_>>());
    amiga
}

fn use_devices(amiga: &mut Amiga) {
    let frames = amiga.counters().frames;
    let input = match frames % 4 {
        0 => Input::MouseTo { x: frames as u32 * 20, y: 50 },
        1 => Input::Key { key: Key::A, down: frames % 8 == 1 },
        2 => Input::MouseButton { button: MouseButton::Left, down: frames % 8 == 2 },
        _ => Input::Disk { drive: frames as usize / 4 % 2, disk: Some(0) },
    };
    amiga.input(&input).unwrap();
}

struct Watcher(Interest);

impl Observer for Watcher {
    fn interest(&self) -> &Interest {
        &self.0
    }
}

/// The last state, every picture and all the sound. `step` runs the machine some way.
fn outcome(
    mut amiga: Amiga,
    output: Output,
    mut step: impl FnMut(&mut Amiga) -> Stop,
) -> (String, Vec<Frame>, Vec<Sample>) {
    let (mut frames, mut samples) = (Vec::new(), Vec::new());
    amiga.set_output(output);
    while amiga.counters().frames < FRAMES {
        if step(&mut amiga) == Stop::Frame {
            frames.push(amiga.frame().clone());
            use_devices(&mut amiga);
        }
        amiga.take_audio(&mut samples);
    }
    (amiga.save().state_hash(), frames, samples)
}

#[test]
fn neither_engine_nor_output_nor_pausing_nor_restoring_nor_observing_changes_anything() {
    const SEEDS: u64 = 12;
    let (mut lively, mut translated) = (0, 0);
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(!seed);
        let plain = outcome(build(seed, EngineKind::Interp), Output::default(), |amiga| amiga.run(u64::MAX, None));
        let mut jit_instructions = 0;
        let watched = outcome(build(seed, EngineKind::Jit), EVERYTHING, |amiga| {
            jit_instructions = amiga.counters().jit_instructions;
            amiga.run(u64::MAX, None)
        });
        assert_eq!(watched.0, plain.0, "seed {seed}");
        lively += u64::from(watched.2.iter().any(|&[left, _]| left.abs() > 500) && watched.1[5] != watched.1[7]);
        translated += u64::from(jit_instructions > 1000);

        let interrupted = outcome(build(seed, EngineKind::Interp), EVERYTHING, |amiga| {
            if random.u16(..1500) == 0 {
                let (saved, now) = (amiga.save(), amiga.counters().cycles);
                amiga.run(now + 50_000, None);
                amiga.take_audio(&mut Vec::new());
                amiga.restore(&saved).unwrap();
            }
            amiga.run(amiga.counters().cycles + random.u64(1..500), None)
        });
        assert_eq!(interrupted.0, plain.0, "seed {seed}");
        assert!(interrupted.1 == watched.1, "the pictures differ for seed {seed}");
        assert!(interrupted.2 == watched.2, "the sound differs for seed {seed}");

        let mut watcher = Watcher(Interest { events: true, ..Interest::watching(std::iter::once(0x1_1000..0x1_1100)) });
        let flickering = outcome(build(seed, EngineKind::Jit), EVERYTHING, |amiga| {
            amiga.set_output(Output { video: random.u8(..4) == 0, audio: random.bool() });
            let _ = (amiga.words(CUSTOM, 16), amiga.byte(CIA_B + 0xD00), amiga.pixel_sources(9, 9), amiga.modules());
            let observer = random.bool().then_some(&mut watcher as &mut dyn Observer);
            amiga.run(amiga.counters().cycles + random.u64(1..100_000), observer)
        });
        assert_eq!(flickering.0, plain.0, "seed {seed}");
    }
    assert!(lively.min(translated) >= SEEDS / 4, "{lively} made pictures and sound, and {translated} were translated");
}

#[test]
fn a_damaged_state_is_refused_or_runs() {
    let (mut random, mut refused) = (Rng::with_seed(7), 0);
    for seed in 0..4 {
        let mut amiga = build(seed, EngineKind::Interp);
        amiga.set_output(Output { video: false, audio: true });
        amiga.run_frames(3);
        amiga.run_cycles(30_000);
        let bytes = rmp_serde::to_vec(&amiga.save()).unwrap();
        let find = |name: &[u8]| bytes.windows(name.len()).position(|text| text == name).unwrap();
        let parts = [0..find(b"hashes"), find(b"cias") - 200..find(b"rams"), find(b"mixer")..bytes.len()];
        // The byte after a field's name is its value, or starts it.
        let follows_name =
            |&at: &usize| at > 0 && bytes[at - 1].is_ascii_lowercase() && !(b'_'..=b'z').contains(&bytes[at]);
        let values: Vec<_> = parts.into_iter().flatten().filter(follows_name).collect();
        for _ in 0..50 {
            let mut damaged = bytes.clone();
            damaged[(random.choice(&values).unwrap() + random.usize(..2)) % bytes.len()] = random.u8(..128);
            let Ok(snapshot) = rmp_serde::from_slice::<Snapshot>(&damaged) else { continue };
            refused += u32::from(amiga.restore(&snapshot).is_err());
            amiga.set_output(Output { video: random.bool(), audio: true });
            amiga.run_cycles(10_000);
        }
    }
    assert!((20..180).contains(&refused), "{refused}");
}

#[test]
fn a_state_from_another_machine_is_refused_and_changes_nothing() {
    let mut amiga = sleeping(Config::default());
    let before = amiga.save();
    for (other, cause) in [
        (sleeping(Config { standard: Standard::Ntsc, ..Config::default() }), "video=ntsc"),
        (sleeping(Config { floppies: vec![Disk::default().into()], ..Config::default() }), "other disks"),
        (Code::new(&[]).machine(Config::default()), "other firmware"),
    ] {
        assert!(amiga.restore(&other.save()).unwrap_err().to_string().contains(cause));
    }
    assert!(amiga.save() == before);
}
