//! What the blitter does with each word: masks, shifts, the logic function, fills and lines.

use undercroft_cpu::{Endian, Maker, Marks, Memory, Width};

use super::{A, B, Blitter, C, Control, D, Output};
use crate::map::ChipView;

const CHANNEL: &str = "blitter";

/// The logic function's eight bits, each as wide as a word.
#[derive(Clone, Copy)]
struct Minterms([u16; 8]);

impl Minterms {
    fn of(control: Control) -> Self {
        Self(std::array::from_fn(|term| (control.0 >> term & 1).wrapping_neg()))
    }

    #[inline(always)]
    fn apply(&self, a: u16, b: u16, c: u16) -> u16 {
        let choose = |selector: u16, clear: u16, set: u16| clear ^ (clear ^ set) & selector;
        let by_c = |term: usize| choose(c, self.0[term], self.0[term + 1]);
        choose(a, choose(b, by_c(0), by_c(2)), choose(b, by_c(4), by_c(6)))
    }
}

/// The barrel shifter, which brings in bits from the word before: to the right, or to the left when descending.
#[inline(always)]
fn shift(word: u16, previous: &mut u16, count: u16, is_descending: bool) -> u16 {
    let (new, old) = (u32::from(word), u32::from(std::mem::replace(previous, word)));
    (if is_descending { (new << 16 | old) >> (16 - count) } else { (old << 16 | new) >> count }) as u16
}

/// Fills from right to left, where each set bit turns the carry over.
#[inline(always)]
fn fill(word: u16, carry: &mut bool, is_inclusive: bool) -> u16 {
    let carries =
        [1, 2, 4, 8].into_iter().fold(word, |bits, span| bits ^ bits << span) ^ u16::from(*carry).wrapping_neg();
    *carry = carries >> 15 != 0;
    if is_inclusive { carries | word } else { carries }
}

impl Blitter {
    /// B is shifted as it is loaded, by DMA or not.
    #[inline(always)]
    pub(super) fn load_b(&mut self, word: u16) {
        self.data[B] = word;
        self.shifted_b = shift(word, &mut self.previous[B], self.control.1 >> 12, self.control.has(Control::DESC));
    }

    /// Moves the words whose steps have been taken.
    #[inline(always)]
    pub fn flush(&mut self, memory: &mut Memory, ram_mask: u32) {
        let words_left = self.job.words.wrapping_sub(self.job.words_done);
        if words_left != 0 && self.job.steps_left <= (words_left - 1).wrapping_mul(self.job.steps_per_word) {
            self.move_words(memory, ram_mask);
        }
    }

    #[inline(never)]
    fn move_words(&mut self, memory: &mut Memory, ram_mask: u32) {
        // A copy can live in registers.
        let mut blitter = *self;
        let (job, minterms) = (self.job, Minterms::of(self.control));
        let due = job.words - job.steps_left.div_ceil(job.steps_per_word);
        if self.control.has(Control::LINE) {
            (job.words_done..due).for_each(|_| blitter.draw_dot(&minterms, memory, ram_mask));
        } else {
            let mut column = job.words_done % job.width;
            for _ in job.words_done..due {
                let is_last = column + 1 == job.width;
                let output = blitter.combine(column == 0, is_last, &minterms, ChipView::new(memory, ram_mask));
                if let Some(earlier) = std::mem::replace(&mut blitter.job.delayed, output) {
                    blitter.store(earlier, memory, ram_mask);
                }
                column = if is_last { 0 } else { column + 1 };
            }
        }
        blitter.job.words_done = due;
        if due == job.words {
            blitter.job.delayed.take().into_iter().for_each(|last| blitter.store(last, memory, ram_mask));
            blitter.job.footprint = 0;
        }
        *self = blitter;
    }

    #[inline(always)]
    fn combine(&mut self, is_first: bool, is_last: bool, minterms: &Minterms, ram: ChipView) -> Option<Output> {
        let (control, [c, b, a, d]) = (self.control, self.pointers);
        let is_descending = control.has(Control::DESC);
        if control.uses(A) {
            self.data[A] = ram.word(a);
        }
        if control.uses(B) {
            self.load_b(ram.word(b));
        }
        if control.uses(C) {
            self.data[C] = ram.word(c);
        }
        let mask = if is_first { self.masks[0] } else { !0 } & if is_last { self.masks[1] } else { !0 };
        let shifted_a = shift(self.data[A] & mask, &mut self.previous[A], control.0 >> 12, is_descending);
        let mut word = minterms.apply(shifted_a, self.shifted_b, self.data[C]);
        if control.has(Control::IFE | Control::EFE) {
            word = fill(word, &mut self.job.carry, control.has(Control::IFE));
            if is_last {
                self.job.carry = control.has(Control::FCI);
            }
        }
        self.has_made_ones |= word != 0;
        for channel in [C, B, A, D] {
            if control.uses(channel) {
                let stride = 2 + if is_last { i32::from(self.modulos[channel]) } else { 0 };
                self.advance(channel, if is_descending { -stride } else { stride });
            }
        }
        control.uses(D).then_some(Output { address: d, word, sources: [c, b, a] })
    }

    #[inline(always)]
    fn advance(&mut self, channel: usize, bytes: i32) {
        self.pointers[channel] = self.pointers[channel].wrapping_add_signed(bytes);
    }

    /// One dot of a line. A's shift is the dot's place in its word, A's pointer is Bresenham's error, and B is the
    /// texture. C's pointer leads, and D follows it from the second dot on.
    fn draw_dot(&mut self, minterms: &Minterms, memory: &mut Memory, ram_mask: u32) {
        let (control, [c, b, a, d], ram) = (self.control, self.pointers, ChipView::new(memory, ram_mask));
        if control.uses(B) {
            self.data[B] = ram.word(b);
            self.advance(B, self.modulos[B].into());
        }
        if control.uses(C) {
            self.data[C] = ram.word(c);
        }
        let texture = (self.data[B] >> (control.1 >> 12) & 1).wrapping_neg();
        let word = minterms.apply((self.data[A] & self.masks[0]) >> (control.0 >> 12), texture, self.data[C]);
        self.has_made_ones |= word != 0;
        let row_has_dot = std::mem::replace(&mut self.job.carry, true);
        if control.uses(C) && !(control.has(Control::SING) && row_has_dot) {
            self.store(Output { address: d, word, sources: [c, b, a] }, memory, ram_mask);
        }
        if control.uses(A) {
            self.advance(A, self.modulos[if control.has(Control::SIGN) { B } else { A }].into());
        }
        if !control.has(Control::SIGN) {
            self.move_dot(control.has(Control::SUD), control.has(Control::SUL));
        }
        self.move_dot(!control.has(Control::SUD), control.has(Control::AUL));
        let sign = if (self.pointers[A] as i16) < 0 { Control::SIGN } else { 0 };
        self.control.1 = control.1.wrapping_sub(1 << 12) & !Control::SIGN | sign;
        self.pointers[D] = self.pointers[C];
    }

    fn move_dot(&mut self, is_vertical: bool, is_backwards: bool) {
        let direction = if is_backwards { -1 } else { 1 };
        if is_vertical {
            self.advance(C, direction * i32::from(self.modulos[C]));
            self.job.carry = false;
        } else {
            let leaves_word;
            (self.control.0, leaves_word) = self.control.0.overflowing_add_signed((direction << 12) as i16);
            self.advance(C, if leaves_word { 2 * direction } else { 0 });
        }
    }

    #[inline(always)]
    fn store(&self, output: Output, memory: &mut Memory, ram_mask: u32) {
        let is_watched = |address: u32| memory.marks(Width::Word, address & ram_mask).contains(Marks::WATCHED);
        if memory.is_observed() && (is_watched(output.address) || output.sources.into_iter().any(is_watched)) {
            store_observed(self.control, output, memory, ram_mask);
        } else {
            memory.poke(Endian::Big, Width::Word, output.address & ram_mask, output.word.into());
        }
    }
}

/// Tells of the words read, then of the write. Its source is the picture: B where A is a mask for it, else A, else C.
#[cold]
fn store_observed(control: Control, output: Output, memory: &mut Memory, ram_mask: u32) {
    let is_read = |&channel: &usize| control.uses(channel) && !(channel == A && control.has(Control::LINE));
    let sources = || [B, A, C].into_iter().filter(is_read).map(|channel| output.sources[channel] & ram_mask);
    for source in sources() {
        memory.report_read(|| Maker::Dma { channel: CHANNEL, source: source.into() }, source, 2);
    }
    let address = output.address & ram_mask;
    let maker = || Maker::Dma { channel: CHANNEL, source: sources().next().unwrap_or(address).into() };
    memory.write_for(maker, address, &output.word.to_be_bytes());
}
