//! Calls of chosen routines. No calling convention is assumed: a call's record has every register and the top of the
//! stack, and a return's has every register.

use std::collections::BTreeSet;

use undercroft::expression::{Expression, Scope};
use undercroft::{About, Machine, Result};
use undercroft_cpu::Glimpse;

use crate::isa::{sh2, x86};
use crate::{Cpu, Event, Isa, Kind, Value};

/// Of the stack, past a return address.
const ARGUMENT_BYTES: usize = 32;
/// Calls that have not returned. The oldest are forgotten, since some never do.
const MOST_OPEN: usize = 1024;

/// Reads a CPU's memory.
pub type Peek<'a> = &'a dyn Fn(u32, &mut [u8]);

struct Entry {
    routine: usize,
    /// Canonical.
    address: u32,
    /// Bytes that show that the routine's program is there.
    signature: Option<(u32, Vec<u8>)>,
}

#[derive(PartialEq, Eq)]
struct Open {
    routine: usize,
    cpu: usize,
    stack: u32,
    /// As a near routine and as a far one.
    returns: [u32; 2],
}

pub struct Calls {
    routines: Vec<Expression>,
    entries: Vec<Entry>,
    open: Vec<Open>,
    /// Every address that a call has been due to return to.
    returns: BTreeSet<u32>,
}

impl Calls {
    pub fn new(routines: &[String], scope: Scope, cpu: usize) -> Result<Self> {
        let routines = routines.iter().map(|text| Expression::parse_for(text, scope, cpu).about("--call"));
        Ok(Self {
            routines: routines.collect::<Result<_>>()?,
            entries: Vec::new(),
            open: Vec::new(),
            returns: BTreeSet::new(),
        })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.routines.is_empty()
    }

    pub fn follow(&mut self, machine: &dyn Machine) {
        self.entries.clear();
        for (routine, expression) in self.routines.iter().enumerate() {
            for (place, signature) in expression.expected_places(machine, true) {
                self.entries.push(Entry { routine, address: machine.canonical(place.space, place.address), signature });
            }
        }
    }

    /// Where instructions must be heard of. It only grows while the programs stay, so that the JIT can settle.
    pub fn addresses(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.address).chain(self.returns.iter().copied())
    }

    pub fn return_count(&self) -> usize {
        self.returns.len()
    }

    /// What an instruction that is about to run returns from, and what it begins.
    pub fn events(&mut self, step: &Glimpse, cpu: &Cpu, peek: Peek) -> [Option<Event>; 2] {
        [self.leave(step, cpu.isa), self.enter(step, cpu, peek)]
    }

    fn leave(&mut self, step: &Glimpse, isa: Isa) -> Option<Event> {
        let stack = step.registers[isa.stack_pointer()];
        // The SH-2 keeps its return address in a register.
        let has_popped = |open: &Open| stack.wrapping_sub(open.stack) as i16 >= i16::from(isa != Isa::Sh2);
        let is_back = |open: &Open| open.cpu == step.cpu && open.returns.contains(&step.pc) && has_popped(open);
        let open = self.open.remove(self.open.iter().rposition(is_back)?);
        Some(self.event("return", open.routine, step, isa, None))
    }

    fn enter(&mut self, step: &Glimpse, cpu: &Cpu, peek: Peek) -> Option<Event> {
        let is_there = |(address, signature): &(u32, Vec<u8>)| {
            let mut bytes = vec![0; signature.len()];
            peek(*address, &mut bytes);
            bytes == *signature
        };
        let (isa, registers) = (cpu.isa, &step.registers);
        let is_entered =
            |entry: &&Entry| entry.address == cpu.canonical(step.pc) && entry.signature.as_ref().is_none_or(is_there);
        let routine = self.entries.iter().find(is_entered)?.routine;
        let (stack, mut top) = (registers[isa.stack_pointer()], [0; size_of::<u32>() + ARGUMENT_BYTES]);
        peek(if isa == Isa::X86 { isa.linear(registers[x86::SS] << 16 | stack) } else { stack }, &mut top);
        let first = top.as_chunks().0[0];
        let returns = match isa {
            Isa::X86 => [step.pc & !0xFFFF | u32::from_le_bytes(first) & 0xFFFF, u32::from_le_bytes(first)],
            Isa::M68000 => [u32::from_be_bytes(first); 2],
            Isa::Sh2 => [registers[sh2::PR]; 2],
        };
        let open = Open { routine, cpu: step.cpu, stack, returns };
        // A loop back to the routine's first instruction is no call.
        if self.open.last() == Some(&open) {
            return None;
        }
        self.open.drain(..(self.open.len() + 1).saturating_sub(MOST_OPEN));
        self.open.push(open);
        self.returns.extend(returns.map(|pc| cpu.canonical(pc)));
        Some(self.event("call", routine, step, isa, Some(&top)))
    }

    fn event(&self, name: &str, routine: usize, step: &Glimpse, isa: Isa, stack: Option<&[u8]>) -> Event {
        let mut fields = vec![("routine".to_owned(), Value::Text(self.routines[routine].to_string()))];
        fields.extend(isa.registers().map(|(index, name)| (name.into(), Value::Number(step.registers[index].into()))));
        fields.extend(stack.map(|bytes| ("stack".into(), Value::Bytes(bytes.into()))));
        Event { kind: Kind::Calls, name: name.into(), fields }
    }
}
