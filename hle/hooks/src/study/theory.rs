//! That a routine is a contract, with its arguments in certain places.

use std::cmp::Reverse;
use std::ops::Range;

use undercroft_cpu::{Watched, Width};

use super::Clues;
use crate::Binding;
use crate::call::{Call, Live, Results};
use crate::contracts::{self, Contract, Kind};
use crate::isa::{Isa, x86};
use crate::record::runs;
use crate::value::{Register, Term, Value};

/// Less than this could be anything.
const LEAST_BLOCK: usize = 16;
/// A contract may handle this much more than the routine was seen to, as it reads whole rows and tables.
const SLACK: (usize, usize) = (8, 16 << 10);
/// For each contract and call: how many placings are tried, and how many of those that fit are kept.
const MOST_TRIES: usize = 2000;
const MOST_THEORIES: usize = 48;
/// A routine's own buffers.
const MOST_BUFFERS: usize = 8;
const MOST_BUFFER_BYTES: usize = 24 << 10;
const BUFFER_GAP: u32 = 256;

#[derive(Clone)]
pub(super) struct Theory {
    contract: &'static Contract,
    arguments: Vec<Value>,
    /// What has been true of the registers at each return, the likeliest first.
    outcomes: Vec<(Register, Value)>,
    /// As canonical addresses.
    buffers: Watched,
    entry: u32,
    pub agreed: u32,
    surplus: usize,
}

fn possible_outcomes(isa: Isa) -> Vec<(Register, Value)> {
    let mut outcomes = Vec::new();
    for &index in isa.working_registers() {
        let (whole, itself) = (Register::whole(index), Term::Register(Register::whole(index)));
        let mut values = vec![vec![itself], vec![Term::Number(0)]];
        values.extend([0, 1].into_iter().flat_map(|n| [vec![Term::Result(n)], vec![itself, Term::Result(n)]]));
        if isa == Isa::X86 && index == x86::ES {
            values.push(vec![Term::Register(Register::whole(x86::DS))]);
        }
        outcomes.extend(values.into_iter().map(|terms| (whole, Value::sum(terms))));
        if isa == Isa::M68000 {
            outcomes.extend([0, 1].map(|n| (Register(index, Width::Word), Value::sum([Term::Result(n)]))));
        }
    }
    outcomes
}

impl Theory {
    pub fn all_that_fit(clues: &mut Clues) -> Vec<Self> {
        let (isa, written) = (clues.isa, clues.written().iter().map(Range::len).sum::<usize>());
        let mut theories = Vec::new();
        for contract in contracts::all().filter(|contract| contract.isa.is_none_or(|own| own == isa)) {
            if if contract.kind == Kind::Function { written != 2 } else { written < LEAST_BLOCK } {
                continue;
            }
            let mut placings = vec![(Vec::new(), Vec::new())];
            for parameter in contract.parameters {
                let mut longer = Vec::new();
                for (places, values) in placings.iter().take(MOST_TRIES) {
                    for place in clues.candidates(parameter, (places, values)) {
                        let value = clues.value(&place, &Results::default());
                        longer.extend(
                            value.map(|value| ([&places[..], &[place]].concat(), [&values[..], &[value]].concat())),
                        );
                    }
                }
                placings = longer;
            }
            let (entry, buffers) = (clues.record.entry, Watched::default());
            let blank =
                Self { contract, arguments: Vec::new(), outcomes: Vec::new(), buffers, entry, agreed: 0, surplus: 0 };
            let tried = placings.into_iter().take(MOST_TRIES).filter_map(|(arguments, _)| {
                let mut theory = Self { arguments, ..blank.clone() };
                (theory.survives(clues) && theory.agreed == 1).then_some(theory)
            });
            let mut fitting: Vec<_> = tried.collect();
            fitting.sort_by_key(Self::rank);
            theories.extend(fitting.into_iter().take(MOST_THEORIES));
        }
        theories
    }

    /// The best is the least.
    pub fn rank(&self) -> impl Ord + use<> {
        (Reverse(self.agreed), self.buffers.ranges().iter().map(Range::len).sum::<usize>(), self.surplus)
    }

    /// A call that the contract would leave to the guest counts neither way.
    pub fn survives(&mut self, clues: &mut Clues) -> bool {
        let (isa, record) = (clues.isa, clues.record);
        let values = self.arguments.iter().map(|place| clues.value(place, &Results::default()));
        let Some(values) = values.collect::<Option<Vec<_>>>() else { return true };
        let mut call = Call::new(clues, isa.endian(), (record.read.len() + record.written.len()) * SLACK.0 + SLACK.1);
        let Some(results) = (self.contract.run)(&mut call, &values) else { return true };
        let writes = call.into_writes();
        let canonical: Vec<_> = writes.iter().map(|write| clues.core.canonical(write.0)).collect();
        let compared = clues.core.control().map(|control| record.compare(&writes, &canonical, &mut Live(control)));
        let Some(Ok(agreement)) = compared else { return false };

        let stacked = self.arguments.iter().map(Value::stack_bytes).max().unwrap_or(0);
        let left_out = agreement.left_out.into_iter().filter(|at| at.wrapping_sub(record.stack.end) >= stacked);
        self.buffers = self.buffers.ranges().iter().cloned().chain(runs(left_out, BUFFER_GAP)).collect();
        let (buffers, most) =
            (self.buffers.ranges(), if self.contract.kind == Kind::Buffered { MOST_BUFFERS } else { 0 });
        let is_tidy = buffers.len() <= most && buffers.iter().map(Range::len).sum::<usize>() <= MOST_BUFFER_BYTES;
        let size: usize = writes.iter().map(|write| write.1.len()).sum();
        let is_telling = self.contract.kind == Kind::Function || size - agreement.surplus >= LEAST_BLOCK;
        let (status, modes) = isa.status();
        if !is_tidy || (clues.registers[status] ^ record.registers[status]) & modes != 0 {
            return false;
        }
        if self.outcomes.is_empty() {
            self.outcomes = possible_outcomes(isa);
        }
        self.outcomes.retain(|(Register(index, width), value)| {
            let mask = width.mask() & u32::MAX >> (32 - isa.registers()[*index].1);
            clues.value(value, &results).is_some_and(|value| (value ^ clues.registers[*index]) & mask == 0)
        });
        self.agreed += u32::from(is_telling);
        self.surplus += agreement.surplus;
        let is_returned = self.outcomes.iter().any(|(_, value)| value.terms == [Term::Result(0)]);
        !self.outcomes.is_empty() && (self.contract.kind != Kind::Function || is_returned)
    }

    /// All but where the routine is.
    pub fn binding(&self, isa: Isa) -> Binding {
        let buffer = |range: &Range<u32>| {
            let start = Value::sum([Term::Entry, Term::Number(range.start.wrapping_sub(self.entry))]);
            (start.text(isa), range.len() as u32)
        };
        let mut binding = Binding {
            name: self.contract.name.into(),
            contract: Some(self.contract.name.into()),
            arguments: self.arguments.iter().map(|place| place.text(isa)).collect(),
            scratch_memory: self.buffers.ranges().iter().map(buffer).collect(),
            ..Binding::default()
        };
        for &index in isa.working_registers() {
            let outcome = self.outcomes.iter().find(|(register, _)| register.0 == index);
            if outcome.is_none_or(|(register, _)| *register != Register::whole(index)) {
                binding.scratch.push(Register::whole(index).text(isa));
            }
            let changed = outcome.filter(|(register, value)| value.terms != [Term::Register(*register)]);
            binding.results.extend(changed.map(|(register, value)| (register.text(isa), value.text(isa))));
        }
        binding
    }
}
