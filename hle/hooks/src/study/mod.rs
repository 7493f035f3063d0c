//! Finding bindings: every call in a run is followed, and each contract is tried against what it did.

mod clues;
mod theory;

use std::collections::BTreeMap;

use undercroft_cpu::{Core, Event, Interest, Observer, Transfer};
use undercroft_machine::Machine;

pub(crate) use clues::Clues;
use theory::Theory;

use crate::isa::{Isa, registers_of};
use crate::record::{Batch, Record, Standing};
use crate::{Binding, Pattern};

const SIGNATURE_BYTES: usize = 24;
/// A routine is given up once this many of its calls have written something, or this many have been followed, and no
/// contract is left.
const MOST_SEARCHES: u32 = 6;
const MOST_IDLE_CALLS: u32 = 32;
/// One call proves nothing.
const LEAST_CALLS: u32 = 2;
const MOST_OPEN_CALLS: usize = 24;
/// Further from a program's start, code is not taken to be its own.
const LARGEST_MODULE: u32 = 1 << 20;

/// A routine's address, and its first two bytes: other code may come to be there.
type Key = (u32, [u8; 2]);

struct Routine {
    signature: Pattern,
    is_far: bool,
    pops: u16,
    /// With the offset in it. Looked up once there is a theory.
    module: Option<Option<(String, u32)>>,
    searches: u32,
    idle_calls: u32,
    theories: Vec<Theory>,
}

impl Routine {
    fn is_given_up(&self) -> bool {
        self.theories.is_empty() && (self.searches >= MOST_SEARCHES || self.idle_calls >= MOST_IDLE_CALLS)
    }
}

pub struct Study {
    isa: Isa,
    interest: Interest,
    routines: BTreeMap<Key, Routine>,
    open: Vec<(Key, Record)>,
    /// For each CPU that has begun a call: whether it is far, and in how many instructions the routine begins.
    calling: BTreeMap<usize, (bool, u8)>,
    batch: Batch,
}

impl Study {
    pub fn new(machine: &dyn Machine) -> Self {
        let isas: Vec<_> = machine.cpus().iter().map(|cpu| Isa::of(cpu.architecture)).collect();
        let every_instruction = isas.iter().rfold(0, |cpus, &isa| cpus << 1 | u8::from(isa == isas[0]));
        let interest = Interest { every_instruction, ..Interest::everything() };
        let (routines, open, calling, batch) = Default::default();
        Self { isa: isas[0], interest, routines, open, calling, batch }
    }

    /// Notes which programs the routines belong to. Call it often, while they are still loaded.
    pub fn note_modules(&mut self, machine: &dyn Machine) {
        for (&(address, _), routine) in self.routines.iter_mut().filter(|(_, routine)| !routine.theories.is_empty()) {
            routine.module.get_or_insert_with(|| {
                let modules =
                    machine.modules().into_iter().map(|module| (module.name, address.wrapping_sub(module.base)));
                modules.filter(|&(_, offset)| offset < LARGEST_MODULE).min_by_key(|&(_, offset)| offset)
            });
        }
    }

    /// Each with how many calls agreed with it.
    pub fn bindings(&self) -> Vec<(Binding, u32)> {
        let mut bindings = Vec::<(Binding, u32)>::new();
        for (&(address, _), routine) in &self.routines {
            let theories = routine.theories.iter().filter(|theory| theory.agreed >= LEAST_CALLS);
            let Some(theory) = theories.min_by_key(|theory| theory.rank()) else { continue };
            let (module, offset) = routine.module.clone().flatten().unzip();
            let mut binding = Binding {
                module,
                address: offset.or(Some(address)),
                signature: Some(routine.signature.clone()),
                far: routine.is_far,
                pops: routine.pops,
                ..theory.binding(self.isa)
            };
            let twins = bindings.iter().filter(|(other, _)| other.contract == binding.contract).count();
            if twins > 0 {
                binding.name += &format!("-{}", twins + 1);
            }
            bindings.push((binding, theory.agreed));
        }
        bindings
    }

    fn begin(&mut self, core: &dyn Core, is_far: bool) {
        let (address, mut code) = (core.code_address(), [0; SIGNATURE_BYTES]);
        core.peek(address, &mut code);
        let key = (address, [code[0], code[1]]);
        let routine = self.routines.entry(key).or_insert_with(|| Routine {
            signature: Pattern(code.map(Some).into()),
            is_far,
            pops: 0,
            module: None,
            searches: 0,
            idle_calls: 0,
            theories: Vec::new(),
        });
        if routine.is_given_up() {
            return;
        }
        routine
            .signature
            .0
            .iter_mut()
            .zip(code)
            .for_each(|(known, byte)| *known = known.filter(|&known| known == byte));
        if self.open.len() == MOST_OPEN_CALLS {
            self.open.remove(0);
        }
        self.open.push((key, Record::begin(self.isa, core, is_far)));
    }

    fn conclude(&mut self, key: Key, record: &Record, core: &mut dyn Core) {
        let (isa, Some(routine)) = (self.isa, self.routines.get_mut(&key)) else { return };
        let pops = record.popped(isa, &registers_of(core)).wrapping_sub(isa.link_bytes(routine.is_far));
        let mut clues = Clues::new(isa, record, core);
        routine.pops = pops as u16;
        routine.theories.retain_mut(|theory| theory.survives(&mut clues));
        if routine.theories.is_empty() && !routine.is_given_up() {
            routine.idle_calls += 1;
            routine.searches += u32::from(!clues.written().is_empty());
            routine.theories = Theory::all_that_fit(&mut clues);
        }
    }
}

impl Observer for Study {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        let cpu = core.cpu();
        if !self.interest.follows(cpu) {
            return true;
        }
        let registers = registers_of(core);
        for index in (0..self.open.len()).rev() {
            let record = &mut self.open[index].1;
            let standing = match record.cpu == cpu {
                true if record.has_reached_out => Standing::Lost,
                true => record.follow(self.isa, core, &registers),
                false => Standing::Running,
            };
            match standing {
                Standing::Running => {}
                Standing::Returned => {
                    let (key, record) = self.open.remove(index);
                    self.conclude(key, &record, core);
                }
                Standing::Lost => {
                    self.routines.entry(self.open.remove(index).0).and_modify(|routine| {
                        (routine.searches, routine.theories) = (MOST_SEARCHES, Vec::new());
                    });
                }
            }
        }
        let mut code = [0; 3];
        core.peek(core.code_address(), &mut code);
        match self.calling.remove(&cpu) {
            Some((is_far, 1)) if !self.isa.is_table_slot(code) => self.begin(core, is_far),
            Some((is_far, wait)) => _ = self.calling.insert(cpu, (is_far, wait.max(2) - 1)),
            None => {}
        }
        self.calling.extend(self.isa.call_in(code).map(|call| (cpu, call)));
        true
    }

    fn transfer(&mut self, transfer: &Transfer) {
        if !self.open.is_empty() {
            self.batch.transfer(transfer);
        }
    }

    fn event(&mut self, event: &Event) {
        self.batch.event(event);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        if self.batch.is_interrupt() {
            self.calling.remove(&core.cpu());
        }
        self.open.iter_mut().for_each(|(_, record)| record.take(self.isa, core, &self.batch));
        self.batch.clear();
        true
    }
}
