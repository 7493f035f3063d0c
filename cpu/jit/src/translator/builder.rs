//! Strings recorded instructions into a block, along the path that the guest was seen to take.
//!
//! The path is only advice. Whatever the guest may do instead becomes an exit, so the block is right for any path.

use std::cell::RefCell;
use std::ops::Range;

use undercroft_cpu::{Binary, Bus, Guest, Memory, PC, Reach, Relation, Slot, Watched, Width};

use super::block::{Block, Check, Exit, Reason, Step};
use super::graph::{Graph, Id, Node};
use super::hints::Hints;
use super::recorder::{Early, Ending, Facts, Recorder, Refusal, Setting, State};

/// The deadline is checked after this many instructions, which bounds how much of a slice is left to the interpreter.
const STRETCH: u32 = 16;

const LONGEST_INSTRUCTION: u32 = 10;

/// Whether `to` cannot be the instruction after the one at `from`.
#[inline(always)]
pub fn has_jumped(from: u32, to: u32) -> bool {
    to.wrapping_sub(from).wrapping_sub(1) >= LONGEST_INSTRUCTION
}

/// Records the instructions at each address of `path`, which is not empty and leads to `end`, for as long as it can.
pub fn build<G: Guest, B: Bus>(cpu: &G, memory: &Memory, hints: &Hints, path: &[u32], end: u32) -> Block {
    let graph = RefCell::new(Graph::default());
    let setting = Setting {
        graph: &graph,
        memory,
        hints,
        endian: G::ENDIAN,
        alignment: B::ALIGNMENT,
        windowed: B::WINDOWED,
        visible_pc: G::visible_pc,
        slot_width: G::slot_width,
    };
    let mut builder = Builder::new(&setting, cpu.slots().len(), path[0]);
    let model = cpu.model();
    let end = builder.follow(path, end, &|recorder| G::execute(model, recorder).is_ok());
    let Builder { steps, exits, code, meets_volatile, .. } = builder;
    let code = Watched::from_iter(code).ranges().to_vec();
    let needs = if let Some(&Step::ExitIf(Check::Late(cycles), _)) = steps.first() { cycles } else { 0 };
    Block { graph: graph.into_inner(), steps, exits, end, code, needs, meets_volatile }
}

/// Runs an instruction's meaning, and says whether it completed.
type Execute<'a> = dyn Fn(&mut Recorder<'a>) -> bool + 'a;

struct Builder<'a> {
    setting: &'a Setting<'a>,
    state: State,
    facts: Facts,
    instructions: u32,
    steps: Vec<Step>,
    exits: Vec<Exit>,
    code: Vec<Range<u32>>,
    /// The step that last checked the deadline, while that check can still be made to cover more, and how many
    /// instructions it covers so far.
    stretch: Option<(usize, u32)>,
    meets_volatile: bool,
}

impl<'a> Builder<'a> {
    fn new(setting: &'a Setting<'a>, slot_count: usize, pc: u32) -> Self {
        let mut graph = setting.graph.borrow_mut();
        let slot = |slot| if slot == PC { graph.constant(pc) } else { graph.slot(slot, (setting.slot_width)(slot)) };
        let slots = (0..slot_count as u8).map(Slot).map(slot).collect();
        Self {
            setting,
            state: State { slots, cycles: graph.constant(0), worst: 0, phase: None },
            facts: Facts::default(),
            instructions: 0,
            steps: Vec::new(),
            exits: Vec::new(),
            code: Vec::new(),
            stretch: None,
            meets_volatile: false,
        }
    }

    fn known(&self, id: Id) -> Option<u32> {
        self.setting.graph.borrow().known(id)
    }

    fn follow(&mut self, path: &[u32], end: u32, execute: &Execute<'a>) -> Exit {
        for (index, &pc) in path.iter().enumerate() {
            let Some(recorder) = self.record(pc, execute) else {
                return self.exit(&self.state, Some(Reason::Interpret));
            };
            let next = path.get(index + 1).copied();
            self.append(recorder, next.unwrap_or(end));
            let target = self.state.slots[usize::from(PC.0)];
            match (self.known(target), next) {
                (Some(target), Some(next)) if target == next => {}
                // A computed jump to just after an instruction of this block is most likely a return from a call in it.
                // One that opens the block is most likely a delay slot's.
                (None, Some(next)) if index == 0 || path[..index].iter().any(|&pc| !has_jumped(pc, next)) => {
                    self.expect_target(target, next);
                }
                _ => break,
            }
        }
        self.exit(&self.state, None)
    }

    fn record(&mut self, pc: u32, execute: &Execute<'a>) -> Option<Recorder<'a>> {
        let mut calls_bus = self.setting.hints.reach(pc) == Reach::Bus;
        loop {
            let mut recorder = Recorder::new(self.setting, pc, calls_bus, self.state.clone(), self.facts.clone());
            let completed = execute(&mut recorder);
            match recorder.refusal {
                Some(Refusal::NeedsBus) => calls_bus = true,
                None if completed => return Some(recorder),
                refusal => {
                    self.meets_volatile = matches!(refusal, Some(Refusal::Volatile));
                    return None;
                }
            }
        }
    }

    /// Adds a recorded instruction, and goes on with the ending that leads to `next`.
    fn append(&mut self, recorder: Recorder<'a>, next: u32) {
        let Recorder { state, facts, early, commits, mut endings, code, .. } = recorder;
        self.cover(endings.iter().map(|ending| ending.state.worst).fold(state.worst, u32::max));
        for step in early {
            let step = match step {
                Early::Do(step) => step,
                Early::Restart(check, reason) => Step::ExitIf(check, self.restart(reason)),
            };
            self.steps.push(step);
        }
        if commits.iter().any(|step| matches!(step, Step::Bus { .. })) {
            self.stretch = None;
        }
        self.steps.extend(commits);
        self.code.extend(code);
        self.facts = facts;
        self.instructions += 1;

        let leads_on = |ending: &Ending| self.known(ending.state.slots[usize::from(PC.0)]) == Some(next);
        let followed = endings.iter().position(leads_on).or(endings.len().checked_sub(1));
        self.state = followed.map_or(state, |index| endings.remove(index).state);
        for Ending { condition, state } in endings {
            self.leave_if(condition, &state);
        }
        // Otherwise every later exit would have to compute the sum.
        if self.known(self.state.cycles).is_none() {
            self.steps.push(Step::Spend(self.state.cycles));
            self.state.cycles = self.setting.graph.borrow_mut().constant(0);
            self.facts.now = None;
        }
    }

    /// Makes sure that the deadline leaves room for the next instruction's `cycles`.
    fn cover(&mut self, cycles: u32) {
        match &mut self.stretch {
            Some((step, covered)) if *covered < STRETCH => {
                *covered += 1;
                if let Step::ExitIf(Check::Late(needed), _) = &mut self.steps[*step] {
                    *needed += cycles;
                }
            }
            _ => {
                let unspent = self.known(self.state.cycles).expect("a computed count is spent with its instruction");
                let exit = self.add_exit(self.exit(&self.state, Some(Reason::Late)));
                self.stretch = Some((self.steps.len(), 1));
                // At least one cycle, so that a slice that has been ended stops here.
                self.steps.push(Step::ExitIf(Check::Late(unspent + cycles.max(1)), exit));
            }
        }
    }

    /// Goes on at `expected`, and leaves if a computed jump leads anywhere else.
    fn expect_target(&mut self, target: Id, expected: u32) {
        let mut graph = self.setting.graph.borrow_mut();
        let differs = graph.by_constant(Binary::Compare(Relation::NotEqual, Width::Long), target, expected);
        let expected = graph.constant(expected);
        drop(graph);
        self.leave_if(differs, &self.state.clone());
        self.state.slots[usize::from(PC.0)] = expected;
    }

    fn leave_if(&mut self, condition: Id, state: &State) {
        if self.facts.rule_out(condition) {
            let exit = self.add_exit(self.exit(state, None));
            self.steps.push(Step::ExitIf(Check::NonZero(condition), exit));
        }
    }

    /// An exit to just before the instruction being added. Its checks share one.
    fn restart(&mut self, reason: Reason) -> usize {
        let same = |exit: &Exit| exit.instructions == self.instructions && exit.reason == Some(reason);
        self.exits.iter().rposition(same).unwrap_or_else(|| self.add_exit(self.exit(&self.state, Some(reason))))
    }

    fn add_exit(&mut self, exit: Exit) -> usize {
        self.exits.push(exit);
        self.exits.len() - 1
    }

    fn exit(&self, state: &State, reason: Option<Reason>) -> Exit {
        let graph = self.setting.graph.borrow();
        let slots = (0..).map(Slot).zip(state.slots.iter().copied());
        Exit {
            slots: slots.filter(|&(slot, id)| slot != PC && graph.node(id) != Node::Slot(slot)).collect(),
            pc: state.slots[usize::from(PC.0)],
            cycles: state.cycles,
            instructions: self.instructions,
            reason,
        }
    }
}
