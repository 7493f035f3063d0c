//! The whole machine. Most tests drive the chips as a debugger would, while the CPU sleeps, and expect what the Amiga
//! Hardware Reference Manual says.

mod audio;
mod blitter;
mod board;
mod determinism;
mod floppy;
mod video;

use undercroft_amiga::{Amiga, Config, Rom};
use undercroft_machine::{Input, Machine, Output, Stop};

const ROM: u32 = 0xF8_0000;
const CUSTOM: u32 = 0xDF_F000;
const CIA_A: u32 = 0xBF_E001;
const CIA_B: u32 = 0xBF_D000;
const EVERYTHING: Output = Output { video: true, audio: true };

const DMACONR: u32 = 0x02;
const INTREQR: u32 = 0x1E;
const DMACON: u32 = 0x96;
const INTREQ: u32 = 0x9C;
const ADKCON: u32 = 0x9E;
const BPLCON0: u32 = 0x100;
const COLOR00: u32 = 0x180;

/// 68000 code, after a ROM's header.
struct Code(Vec<u16>);

impl Code {
    /// The overlay is off, the stack is set, A6 points to the custom chips, and every exception goes to `handler`.
    fn new(handler: &[u16]) -> Self {
        let mut code = Self(vec![0x1114, 0x4EF9, 0, 0]);
        let vector = code.here();
        code.words(handler);
        (code.0[2], code.0[3]) = ((code.here() >> 16) as u16, code.here() as u16);
        code.set_byte(CIA_A, 2).set_byte(CIA_A + 0x200, 3).words(&[0x4DF9]).long(CUSTOM);
        // lea $7000,sp; lea 8,a0; move.w #61,d0; move.l #handler,(a0)+; dbra d0
        code.words(&[0x4FF8, 0x7000, 0x41F8, 8, 0x303C, 61, 0x20FC]).long(vector).words(&[0x51C8, 0xFFF8]);
        code
    }

    fn here(&self) -> u32 {
        ROM + 2 * self.0.len() as u32
    }

    fn words(&mut self, words: &[u16]) -> &mut Self {
        self.0.extend(words);
        self
    }

    fn long(&mut self, long: u32) -> &mut Self {
        self.words(&[(long >> 16) as u16, long as u16])
    }

    fn set_byte(&mut self, address: u32, value: u8) -> &mut Self {
        self.words(&[0x13FC, value.into()]).long(address)
    }

    fn set(&mut self, register: u32, value: u16) -> &mut Self {
        self.words(&[0x3D7C, value, register as u16])
    }

    fn jump(&mut self, target: u32) -> &mut Self {
        self.words(&[0x4EF9]).long(target)
    }

    fn machine(&self, config: Config) -> Amiga {
        Amiga::new(config, Box::new(Rom::new(bytes_of(&self.0)).unwrap())).unwrap()
    }
}

fn bytes_of(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// A machine whose CPU has stopped for good, at the start of a frame.
fn sleeping(config: Config) -> Amiga {
    let mut amiga = Code::new(&[]).words(&[0x4E72, 0x2700]).machine(config);
    amiga.run_frames(1);
    amiga.set_output(EVERYTHING);
    amiga
}

trait Bench: Machine {
    fn poke(&mut self, address: u32, bytes: &[u8]) {
        self.input(&Input::Poke { space: 0, address, bytes: bytes.into() }).unwrap();
    }

    fn put(&mut self, address: u32, words: &[u16]) {
        self.poke(address, &bytes_of(words));
    }

    /// Custom registers, from that one on.
    fn set(&mut self, register: u32, words: &[u16]) {
        self.put(CUSTOM + register, words);
    }

    fn byte(&self, address: u32) -> u8 {
        let mut byte = [0];
        self.peek(0, address, &mut byte);
        byte[0]
    }

    fn words(&self, address: u32, count: u32) -> Vec<u16> {
        (address..)
            .step_by(2)
            .take(count as usize)
            .map(|at| u16::from_be_bytes([self.byte(at), self.byte(at + 1)]))
            .collect()
    }

    fn get(&self, register: u32) -> u16 {
        self.words(CUSTOM + register, 1)[0]
    }

    fn run_frames(&mut self, frames: u32) {
        (0..frames).for_each(|_| while self.run(u64::MAX, None) != Stop::Frame {});
    }

    fn run_cycles(&mut self, cycles: u64) {
        let until = self.counters().cycles + cycles;
        while self.run(until, None) != Stop::Time {}
    }

    /// Gives the cycles that it took, to within `step`.
    fn run_until(&mut self, step: u64, holds: impl Fn(&Self) -> bool) -> u64 {
        let start = self.counters().cycles;
        while !holds(self) {
            assert!(self.counters().cycles < start + 10_000_000, "it never came to pass");
            self.run_cycles(step);
        }
        self.counters().cycles - start
    }

    fn await_request(&mut self, bit: u16, step: u64) -> u64 {
        self.set(INTREQ, &[1 << bit]);
        self.run_until(step, |machine| machine.get(INTREQR) >> bit & 1 != 0)
    }
}

impl Bench for Amiga {}
