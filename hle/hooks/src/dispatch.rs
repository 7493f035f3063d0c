//! The observer that meets the guest at hooked entries.
//!
//! What a fast run does there follows from the machine and from [`Knowledge`] alone. That changes only at the guest's
//! instructions and at the ends of frames, and is saved with the machine, so a replay makes the same choices.

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Core, Event, Interest, Observer, Transfer};
use undercroft_machine::{Machine, Snapshot};

use crate::call::Live;
use crate::hook::{Effect, Guard, Hook};
use crate::isa::registers_of;
use crate::record::{Batch, Record, Standing, runs};
use crate::{HookError, HookMode, Hooks, Ledger, Mismatch};

/// A fast hook is checked on this many calls, and then on each whose number is a power of two.
const FIRST_CALLS: u64 = 8;
/// What a replaced call costs the guest, in its CPU's cycles. It counts as one instruction.
const CHARGE: u64 = 64;
/// All memory is searched for bare signatures once in this many frames.
const SEARCH_FRAMES: u64 = 32;
const LONGEST_INSTRUCTION: u32 = 10;
const MOST_OPEN_CHECKS: usize = 16;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Knowledge {
    sites: Vec<Site>,
    /// The hooks that have been wrong.
    off: Vec<usize>,
    /// Outermost first.
    checks: Vec<Check>,
}

/// Where a hook's routine is expected. The hook is attached whenever the right bytes are there.
#[derive(Clone, Serialize, Deserialize)]
struct Site {
    hook: usize,
    address: u32,
    guard: Option<Guard>,
    /// How many calls the hook has taken on since `code` last changed.
    calls: u64,
    /// What the checked calls have run.
    code: Vec<Guard>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Check {
    hook: usize,
    record: Record,
    effect: Effect,
    #[serde(skip)]
    before: Option<Rc<Snapshot>>,
}

pub(crate) struct Dispatcher {
    pub hooks: Rc<Hooks>,
    pub mode: HookMode,
    pub ledger: Rc<RefCell<Ledger>>,
    pub knowledge: Knowledge,
    /// The machine at an earlier point of this run, with no input since.
    pub before: Option<Rc<Snapshot>>,
    interest: Interest,
    batch: Batch,
}

fn bytes_at(core: &dyn Core, address: u32, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    core.peek(address, &mut bytes);
    bytes
}

fn holds(core: &dyn Core, (address, bytes): &Guard) -> bool {
    bytes_at(core, *address, bytes.len()) == *bytes
}

impl Dispatcher {
    pub fn new(hooks: Rc<Hooks>, mode: HookMode, ledger: Rc<RefCell<Ledger>>) -> Self {
        let (knowledge, interest, batch) = Default::default();
        Self { hooks, mode, ledger, knowledge, before: None, interest, batch }
    }

    /// Takes on saved knowledge, or else starts afresh on a machine that has just been restored.
    pub fn resume(&mut self, machine: &dyn Machine, knowledge: Option<Knowledge>) {
        let count = self.hooks.all.len();
        let fits = |knowledge: &Knowledge| {
            knowledge.sites.iter().all(|site| site.hook < count)
                && knowledge.checks.iter().all(|check| check.hook < count && check.record.cpu < u8::BITS as usize)
        };
        let knowledge = knowledge.filter(fits);
        let is_fresh = knowledge.is_none();
        self.knowledge = knowledge.unwrap_or_default();
        self.batch.clear();
        if is_fresh {
            self.locate(machine, true);
        }
        self.watch_sites();
    }

    pub fn frame_ended(&mut self, machine: &dyn Machine) {
        self.locate(machine, machine.counters().frames % SEARCH_FRAMES == 1);
        self.watch_sites();
    }

    fn locate(&mut self, machine: &dyn Machine, searches: bool) {
        let mut old = std::mem::take(&mut self.knowledge.sites);
        let hooks = self.hooks.all.iter().enumerate().filter(|(index, _)| !self.knowledge.off.contains(index));
        for (index, hook) in hooks.filter(|(_, hook)| hook.replaces || self.mode != HookMode::Fast) {
            if hook.is_searched_for() && !searches {
                self.knowledge.sites.extend(old.extract_if(.., |site| site.hook == index));
                continue;
            }
            for (address, guard) in hook.locate(machine) {
                let address = machine.canonical(0, address);
                let known =
                    old.iter().position(|site| (site.hook, site.address, &site.guard) == (index, address, &guard));
                let new = Site { hook: index, address, guard, calls: 0, code: Vec::new() };
                self.knowledge.sites.push(known.map_or(new, |known| old.swap_remove(known)));
            }
        }
    }

    /// Following accesses is dear to start and to stop, so once started it lasts to the end of the frame.
    fn watch_sites(&mut self) {
        let entries = self.knowledge.sites.iter().map(|site| site.address..site.address.saturating_add(1));
        self.interest = Interest::watching(entries);
        self.follow_checks();
    }

    fn follow_checks(&mut self) {
        let cpus = self.knowledge.checks.iter().fold(0, |cpus, check| cpus | 1 << check.record.cpu);
        self.interest.every_instruction = cpus;
        self.interest.every_access |= cpus != 0;
        self.interest.events = self.interest.every_access;
    }

    pub fn is_idle(&self) -> bool {
        self.knowledge.sites.is_empty() && self.knowledge.checks.is_empty()
    }

    /// The site at the PC, if its code is there.
    fn site_at(&self, core: &dyn Core) -> Option<usize> {
        let address = core.code_address();
        self.knowledge.sites.iter().position(|site| {
            let signature = &self.hooks.all[site.hook].signature;
            site.address == address
                && site.guard.iter().all(|guard| holds(core, guard))
                && signature.matches(&bytes_at(core, address, signature.0.len()))
        })
    }

    fn is_due_a_check(&self, site: &Site) -> bool {
        self.mode != HookMode::Fast || site.calls < FIRST_CALLS || site.calls.wrapping_add(1).is_power_of_two()
    }

    /// Whether a check is about to begin, with no state at hand to reproduce it from.
    pub fn wants_state(&self, core: &dyn Core) -> bool {
        self.before.is_none()
            && self.mode != HookMode::Trial
            && self.interest.watched.touches(core.code_address(), 1)
            && self.site_at(core).is_some_and(|site| self.is_due_a_check(&self.knowledge.sites[site]))
    }

    fn enter(&mut self, index: usize, core: &mut dyn Core) {
        let (hooks, cpu, address) = (self.hooks.clone(), core.cpu(), core.code_address());
        let checks = &self.knowledge.checks;
        // A routine may loop back to its first instruction, which a handler's call of it is not.
        let is_inside = |record: &Record| (record.cpu, record.entry) == (cpu, address) && !record.is_interrupted();
        if checks.iter().any(|check| is_inside(&check.record)) || checks.len() >= MOST_OPEN_CHECKS {
            return;
        }
        let is_watched = checks.iter().any(|check| check.record.cpu == cpu);
        let site = &mut self.knowledge.sites[index];
        if !site.code.iter().all(|code| holds(core, code)) {
            (site.calls, site.code) = (0, Vec::new());
        }
        let (number, hook) = (site.hook, &hooks.all[site.hook]);
        self.ledger.borrow_mut().account(&hook.name).calls += 1;
        let is_due = self.is_due_a_check(&self.knowledge.sites[index]);
        // A routine that is being checked must do all of its own work.
        if is_watched && !is_due {
            return;
        }
        let effect = match hook.run(hooks.isa, core) {
            Ok(Some(effect)) => effect,
            Ok(None) => return,
            Err(cause) => {
                return self.turn_off(number, &Record::begin(hooks.isa, core, false), cause, self.before.clone());
            }
        };
        if is_due {
            let record = Record::begin(hooks.isa, core, hook.is_far);
            self.knowledge.checks.push(Check { hook: number, record, effect, before: self.before.clone() });
            self.follow_checks();
        } else {
            self.knowledge.sites[index].calls += 1;
            self.replace(hook, &effect, core);
        }
    }

    fn replace(&self, hook: &Hook, effect: &Effect, core: &mut dyn Core) {
        let (isa, entry) = (self.hooks.isa, registers_of(core));
        let pc = isa.return_pc(core, &entry, hook.is_far);
        let Some(control) = core.control() else { return };
        for (address, bytes) in &effect.writes {
            Live(control).write(isa.endian(), *address, bytes);
        }
        for &index in isa.working_registers().iter().filter(|&&index| effect.registers[index] != entry[index]) {
            control.set_register(index, effect.registers[index]);
        }
        isa.return_to(control, &entry, pc, hook.popped);
        control.spend(CHARGE, 1);
        self.ledger.borrow_mut().account(&hook.name).replaced += 1;
    }

    fn follow(&mut self, core: &mut dyn Core) {
        let (hooks, registers) = (self.hooks.clone(), registers_of(core));
        let mut spoiled = Vec::new();
        for index in (0..self.knowledge.checks.len()).rev() {
            let check = &mut self.knowledge.checks[index];
            if check.record.cpu != core.cpu() {
                continue;
            }
            let verdict = match check.record.follow(hooks.isa, core, &registers) {
                Standing::Running => continue,
                Standing::Returned => hooks.all[check.hook].judge(hooks.isa, core, &check.record, &check.effect),
                Standing::Lost => {
                    Err(HookError::new("the guest's routine does not return, or does too much to follow"))
                }
            };
            let check = self.knowledge.checks.remove(index);
            self.follow_checks();
            match verdict {
                Ok(scratch) => {
                    self.credit(&check, core);
                    spoiled.extend((self.mode == HookMode::Trial).then_some((check, scratch)));
                }
                Err(cause) => self.turn_off(check.hook, &check.record, cause, check.before),
            }
        }
        spoiled.iter().for_each(|(check, scratch)| self.spoil(check, scratch, core));
    }

    fn credit(&mut self, Check { hook, record, .. }: &Check, core: &dyn Core) {
        let mut ledger = self.ledger.borrow_mut();
        let account = ledger.account(&self.hooks.all[*hook].name);
        account.checked += 1;
        account.measured.0 = account.measured.0.saturating_add(record.instructions);
        account.measured.1 = account.measured.1.saturating_add(core.clock().now.saturating_sub(record.began_at_cycle));
        for site in self.knowledge.sites.iter_mut().filter(|site| (site.hook, site.address) == (*hook, record.entry)) {
            site.calls = site.calls.saturating_add(1);
            let known = site.code.iter().flat_map(|(start, bytes)| *start..start.saturating_add(bytes.len() as u32));
            let all: std::collections::BTreeSet<_> = known.chain(record.code.iter().copied()).collect();
            let stretches = runs(all, LONGEST_INSTRUCTION).into_iter();
            site.code = stretches.map(|run| (run.start, bytes_at(core, run.start, run.len()))).collect();
        }
    }

    /// Leaves scratch registers and conditions as the hook would, and scratch memory as nobody would.
    fn spoil(&self, Check { hook, record, effect, .. }: &Check, scratch: &[u32], core: &mut dyn Core) {
        let isa = self.hooks.isa;
        let Some(control) = core.control() else { return };
        for &index in self.hooks.all[*hook].scratch.iter().chain([&isa.status().0]) {
            control.set_register(index, effect.registers[index]);
        }
        for &address in scratch.iter().filter(|&&address| !record.is_near_stack(address)) {
            Live(control).write(isa.endian(), address, &[!record.written[&address]]);
        }
    }

    fn turn_off(&mut self, hook: usize, record: &Record, cause: HookError, snapshot: Option<Rc<Snapshot>>) {
        self.knowledge.off.push(hook);
        self.knowledge.sites.retain(|site| site.hook != hook);
        let Record { entry: address, cpu, began: instruction, .. } = *record;
        let mismatch = Mismatch { what: cause.0, address, cpu, instruction, state: None, snapshot };
        self.ledger.borrow_mut().note_mismatch(&self.hooks.all[hook].name, mismatch);
    }
}

impl Observer for Dispatcher {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        if self.interest.follows(core.cpu()) {
            self.follow(core);
        }
        if !core.is_changed() && core.control().is_some() && self.interest.watched.touches(core.code_address(), 1) {
            self.site_at(core).into_iter().for_each(|site| self.enter(site, core));
        }
        true
    }

    fn transfer(&mut self, transfer: &Transfer) {
        if !self.knowledge.checks.is_empty() {
            self.batch.transfer(transfer);
        }
    }

    fn event(&mut self, event: &Event) {
        self.batch.event(event);
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.knowledge.checks.iter_mut().for_each(|check| check.record.take(self.hooks.isa, core, &self.batch));
        self.batch.clear();
        true
    }
}
