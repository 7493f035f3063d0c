use undercroft_machine::{Core, Interest, Observer, Output};
use undercroft_saturn::{Firmware, ROM_SIZE};

use super::*;

/// Pauses before every so many instructions.
struct Interrupter(u32, Interest);

impl Observer for Interrupter {
    fn interest(&self) -> &Interest {
        &self.1
    }

    fn instruction(&mut self, _core: &mut dyn Core) -> bool {
        self.0 += 1;
        !self.0.is_multiple_of(997)
    }
}

fn hash_after(saturn: &mut Saturn, frames: u64, mut step: impl FnMut(&mut Saturn) -> Stop) -> String {
    while step(saturn) != Stop::Frame || saturn.counters().frames < frames {}
    saturn.save().state_hash()
}

/// Runs a machine in every way that must make no difference.
fn assert_one_result(build: impl Fn(EngineKind) -> Saturn, frames: u64, seed: u64) -> Saturn {
    let whole = |saturn: &mut Saturn| saturn.run(u64::MAX, None);
    let expected = hash_after(&mut build(EngineKind::Interp), frames, whole);

    let mut watched = build(EngineKind::Jit);
    watched.set_output(Output { video: true, audio: true });
    assert_eq!(hash_after(&mut watched, frames, whole), expected, "translated and watched, seed {seed}");

    let mut random = fastrand::Rng::with_seed(seed);
    let paused = |saturn: &mut Saturn| saturn.run(saturn.counters().cycles + random.u64(1..3000), None);
    assert_eq!(hash_after(&mut build(EngineKind::Jit), frames, paused), expected, "paused, seed {seed}");

    let mut interrupter = Interrupter(0, Interest::everything());
    let moved = |saturn: &mut Saturn| {
        let stop = saturn.run(u64::MAX, Some(&mut interrupter));
        if stop == Stop::Paused && random.u32(..200) == 0 {
            let snapshot = saturn.save();
            *saturn = build(EngineKind::Jit);
            saturn.restore(&snapshot).unwrap();
        }
        stop
    };
    assert_eq!(hash_after(&mut build(EngineKind::Jit), frames, moved), expected, "observed and restored, seed {seed}");
    watched
}

#[test]
fn two_cpus_give_one_result() {
    let Some(image) = guest("dual") else { return };
    let mut saturn = power_on(&image, EngineKind::Jit);
    let mut before = saturn.save();
    while longs(&saturn, RESULTS, 1) == [0] {
        before = saturn.save();
        assert!(saturn.counters().frames < 600);
        saturn.run(u64::MAX, None);
    }
    let build = |engine| {
        let mut saturn = power_on(&image, engine);
        saturn.restore(&before).unwrap();
        saturn
    };
    assert_one_result(build, saturn.counters().frames + 2, 1);
}

/// Registers and memories: where each run of them starts, its length, and the widths that suit it.
const TARGETS: [(u32, u32, &[u32]); 15] = [
    (0xFFFF_FE10, 0x0A, &[1]),
    (0xFFFF_FE60, 0x0A, &[2]),
    (0xFFFF_FEE0, 0x06, &[2]),
    (0xFFFF_FE00, 0x200, &[1, 2, 4]),
    (0xFFFF_FF80, 0x34, &[4]),
    (0x25FE_0000, 0x60, &[4]),
    (0x25FE_0080, 0x2C, &[4]),
    (0x25FE_0000, 0x100, &[1, 2, 4]),
    (0x2010_0000, 0x80, &[1, 2]),
    (0x2100_0000, 0x100_0000, &[2]),
    (0x25D0_0000, 0x18, &[2]),
    (0x25F8_0000, 0x120, &[2]),
    (0x25B0_0400, 0x30, &[2]),
    (0x2589_0008, 0x20, &[2]),
    (0, u32::MAX, &[1, 2, 4]),
];

fn random_writes(random: &mut fastrand::Rng) -> Vec<u32> {
    let write = |_| {
        let (start, length, widths) = TARGETS[random.usize(..TARGETS.len())];
        let width = widths[random.usize(..widths.len())];
        let value = match random.u32(..6) {
            0 => random.u32(..),
            1 => random.u32(..0x20),
            2 => random.u32(..0x1_0000),
            3 => 0x0600_0000 + random.u32(..0x1000),
            4 => 0x05C0_0000 + random.u32(..0x1000),
            _ => [0x101, 0x107, 0x1_8000, 0x0100_0007, 0xA521][random.usize(..5)],
        };
        [width, (start + random.u32(..length)) & !(width - 1), value]
    };
    // Long transfers would leave the CPUs little time, so the counts are cut now and then.
    let short_counts = [0xFFFF_FF88, 0xFFFF_FF98, 0x25FE_0008].map(|register| [4, register, 24]);
    let writes: Vec<_> = (0..16384).map(write).collect();
    writes.chunks(32).flat_map(|chunk| short_counts.iter().chain(chunk)).flatten().copied().collect()
}

#[test]
fn random_register_writes_give_one_result() {
    let Some(program) = program("random", 0) else { return };
    let mut writes = 0;
    for seed in 0..6 {
        let mut rom = program.clone();
        rom.extend(random_writes(&mut fastrand::Rng::with_seed(seed)).into_iter().flat_map(u32::to_be_bytes));
        assert!(rom.len() < ROM_SIZE);
        rom.resize(ROM_SIZE, 0);
        let build = |engine| Saturn::new(Config { engine, ..Config::default() }, Firmware::new(rom.clone()).unwrap());
        let master = assert_one_result(build, 4, seed).cpus().remove(0);
        writes += (master.registers[4].value as usize - program.len()) / 12;
    }
    assert!(writes > 6000, "the master made only {writes} writes");
}

#[test]
fn a_state_brings_its_built_in_rom_but_not_a_users() {
    let other = Saturn::new(Config::default(), Firmware::new(vec![0; ROM_SIZE]).unwrap());
    let mut saturn = Saturn::new(Config::default(), undercroft_saturn_bios::firmware());
    assert!(saturn.restore(&other.save()).unwrap_err().to_string().contains("other firmware"));
    let older = Saturn::new(Config::default(), Firmware::built_in(&[1, 2, 3, 4], Vec::new()));
    saturn.restore(&older.save()).unwrap();
    assert_eq!((longs(&saturn, 0, 2), saturn.firmware_hash()), (vec![0x0102_0304, 0], older.firmware_hash()));
}
