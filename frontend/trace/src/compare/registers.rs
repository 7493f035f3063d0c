//! Which registers differ, and which of those differences say nothing about the program.

use super::{CompareOptions, FieldDifference};
use crate::Isa;
use crate::isa::{REGISTERS, Registers};
use crate::record::Detail;

/// How many shifts, and how many pairs of excused values, are remembered.
const REMEMBERED: usize = 32;

/// The bits that both traces give, and that the user wants compared.
#[derive(Clone)]
pub struct Masks {
    isa: Isa,
    pub bits: Registers,
}

impl Masks {
    pub fn new(isa: Isa, details: [&Detail; 2], options: &CompareOptions) -> Self {
        let mut bits = [0; REGISTERS];
        for (index, _) in isa.registers().filter(|(_, name)| !options.ignores(name)) {
            bits[index] = details[0].registers[index] & details[1].registers[index];
        }
        let (status, flags) = isa.flags();
        flags.iter().filter(|flag| options.ignores(flag.0)).for_each(|flag| bits[status] &= !flag.1);
        Self { isa, bits }
    }

    /// Each register that differs, with the bits.
    pub fn differing(&self, [a, b]: [&Registers; 2]) -> impl Iterator<Item = (usize, u32)> {
        (0..REGISTERS)
            .map(move |index| (index, (a[index] ^ b[index]) & self.bits[index]))
            .filter(|&(_, bits)| bits != 0)
    }

    /// A status register is given by its flags.
    pub fn describe(&self, both: [&Registers; 2], index: usize, mut bits: u32, fields: &mut Vec<FieldDifference>) {
        let values = both.map(|registers| registers[index]);
        let (status, flags) = self.isa.flags();
        for &(name, mask) in flags.iter().filter(|_| index == status) {
            if bits & mask != 0 {
                fields.push(FieldDifference::new(name, values.map(|value| (value & mask) >> mask.trailing_zeros())));
                bits &= !mask;
            }
        }
        if bits != 0 {
            let (name, digits) = (self.isa.register_names()[index], self.isa.digits(index));
            fields.push(FieldDifference::new(name, values.map(|value| format!("{value:0digits$X}"))));
        }
    }
}

/// Follows the differences that come of where a program is loaded and of what it was handed.
pub struct Allowance {
    pub masks: Masks,
    /// By how much an address, or on the x86 a segment, is greater in A.
    shifts: Vec<u32>,
    /// Values that were excused, and that the program may move between registers and memory.
    pairs: Vec<[u32; 2]>,
    last: [Registers; 2],
}

fn remember<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.truncate(REMEMBERED - 1);
        list.insert(0, item);
    }
}

impl Allowance {
    pub fn new(masks: Masks) -> Self {
        Self { masks, shifts: Vec::new(), pairs: Vec::new(), last: Default::default() }
    }

    fn distance(&self, [a, b]: [u32; 2]) -> u32 {
        a.wrapping_sub(b) & if self.masks.isa == Isa::X86 { 0xFFFF } else { u32::MAX }
    }

    pub fn learn_shift(&mut self, values: [u32; 2]) {
        let shift = self.distance(values);
        remember(&mut self.shifts, shift);
    }

    pub fn is_shifted(&self, values: [u32; 2]) -> bool {
        values[0] == values[1] || self.shifts.contains(&self.distance(values))
    }

    /// The differences that nothing excuses. `granted` has the bits that may differ from here on, until they are set.
    pub fn check(&mut self, both: [&Registers; 2], granted: &Registers) -> Vec<FieldDifference> {
        let mut fields = Vec::new();
        for (index, bits) in self.masks.differing(both) {
            let (values, [last_a, last_b]) = (both.map(|now| now[index]), self.last.each_ref().map(|last| last[index]));
            let unexplained = bits & ((values[0] ^ last_a) | (values[1] ^ last_b));
            let is_data = index != self.masks.isa.flags().0;
            if unexplained == 0 || (is_data && (self.is_shifted(values) || self.pairs.contains(&values))) {
                continue;
            }
            if unexplained & !granted[index] != 0 {
                self.masks.describe(both, index, unexplained & !granted[index], &mut fields);
            } else if is_data {
                remember(&mut self.pairs, values);
            }
        }
        self.last = both.map(|registers| *registers);
        fields
    }
}
