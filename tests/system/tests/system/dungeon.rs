//! Plays the dungeon that Rushlight and Taper share, by the report that it leaves in memory.

use undercroft_machine::{Frame, Input, Key, Machine, MouseButton, Output, Stop};

const REPORT_ADDRESS: u32 = 0x300;
/// Where they start in the report.
const VERDICTS: usize = 8;
const PENDING: u8 = 0;
pub const PASSED: u8 = 1;
pub const FAILED: u8 = 2;

// Words of the report, and values of its stage.
pub const STAGE: usize = 2;
pub const DISK_CHECKS: usize = 3;
pub const PLAYING: u16 = 2;
pub const ASKING: u16 = 3;

// Words of the party.
pub const POSITION: usize = 0;
pub const FACING: usize = 1;
pub const DEPTH: usize = 5;

pub const MOST_FRAMES: usize = 6000;

/// How to know a program's report, and read it.
#[derive(Clone, Copy)]
pub struct Program {
    pub magic: &'static [u8],
    pub lamps: &'static [&'static str],
    /// Long enough for it to come to rest after any step.
    pub settling_frames: usize,
}

pub struct Game {
    pub machine: Box<dyn Machine>,
    pub program: Program,
}

impl Game {
    pub fn frames(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            assert_eq!(self.machine.run(u64::MAX, None), Stop::Frame);
        }
        self
    }

    fn report(&self) -> [u8; 36] {
        let mut report = [0; _];
        self.machine.peek(0, REPORT_ADDRESS, &mut report);
        report
    }

    pub fn word(&self, index: usize) -> u16 {
        u16::from_be_bytes(self.report().as_chunks().0[index])
    }

    pub fn party(&self, index: usize) -> u16 {
        self.word((VERDICTS + self.program.lamps.len()).div_ceil(2) + index)
    }

    pub fn checks(&self, verdict: u8) -> Vec<&'static str> {
        self.program
            .lamps
            .iter()
            .copied()
            .zip(&self.report()[VERDICTS..])
            .filter(|(_, found)| **found == verdict)
            .map(|(name, _)| name)
            .collect()
    }

    pub fn reach(&mut self, stage: u16) -> &mut Self {
        let reached = (0..MOST_FRAMES)
            .any(|_| self.frames(1).report().starts_with(self.program.magic) && self.word(STAGE) == stage);
        assert!(reached, "stage {stage} was not reached: {:02X?}", self.report());
        self.frames(self.program.settling_frames)
    }

    pub fn input(&mut self, input: Input) -> &mut Self {
        self.machine.input(&input).unwrap();
        self.frames(3)
    }

    pub fn press(&mut self, key: Key) -> &mut Self {
        self.input(Input::Key { key, down: true }).input(Input::Key { key, down: false }).frames(20)
    }

    pub fn click(&mut self, button: MouseButton) -> &mut Self {
        self.input(Input::MouseButton { button, down: true })
            .input(Input::MouseButton { button, down: false })
            .frames(20)
    }

    pub fn insert(&mut self, drive: usize, disk: Option<usize>) -> &mut Self {
        self.input(Input::Disk { drive, disk }).frames(50)
    }

    pub fn picture(&mut self) -> Frame {
        self.machine.set_output(Output { video: true, audio: false });
        self.frames(2).machine.set_output(Output::default());
        self.machine.frame().clone()
    }

    pub fn has_passed_all_but(&self, pending: &[&str]) {
        assert_eq!((self.checks(FAILED), self.checks(PENDING)), (vec![], pending.to_vec()));
        assert!(self.machine.unsupported().entries().is_empty(), "{:?}", self.machine.unsupported());
    }
}
