//! Waiting for a condition to hold.
//!
//! An observer sees the program counter and nothing else. So a condition on it is first evaluated from that alone, at
//! each instruction, and the machine is paused for the whole evaluation only where that does not rule it out.

use undercroft_machine::{Event, EventKind, Frame, Machine};

use super::evaluate::Facts;
use super::{Expression, HASH_DIGITS, Node, Operator};

pub struct Watch {
    expression: Expression,
    symbols: Vec<Option<u32>>,
    /// Where they are or will be, since a program can unpack itself and reach a symbol within one frame.
    expected_symbols: Vec<Option<u32>>,
    /// Firmware has run, so it may have loaded a program.
    symbols_are_stale: bool,
    phrases_seen: Vec<bool>,
    /// The end of the console's text, in which a phrase may have begun.
    console_tail: String,
}

impl Watch {
    pub fn new(expression: Expression) -> Self {
        Self {
            symbols: vec![None; expression.symbols.len()],
            expected_symbols: Vec::new(),
            symbols_are_stale: true,
            phrases_seen: vec![false; expression.phrases.len()],
            console_tail: String::new(),
            expression,
        }
    }

    pub fn uses_pc(&self) -> bool {
        self.expression.uses.pc
    }

    pub fn uses_picture(&self) -> bool {
        self.expression.uses.picture
    }

    /// Whether time alone can make it hold.
    pub fn uses_clock(&self) -> bool {
        self.expression.uses.clock
    }

    pub fn uses_console(&self) -> bool {
        !self.phrases_seen.is_empty()
    }

    pub fn hear(&mut self, console: &str) {
        self.console_tail.push_str(console);
        for (seen, phrase) in self.phrases_seen.iter_mut().zip(&self.expression.phrases) {
            *seen |= self.console_tail.contains(phrase);
        }
        let longest = self.expression.phrases.iter().map(String::len).max().unwrap_or(0);
        crate::console::keep_end(&mut self.console_tail, longest);
    }

    pub fn holds(&mut self, machine: &dyn Machine, picture: Option<&Frame>) -> bool {
        self.symbols = self.expression.locate_symbols(machine);
        self.expected_symbols = self.expression.symbols.iter().map(|symbol| symbol.expected_address(machine)).collect();
        self.symbols_are_stale = false;
        self.facts(machine, picture).value(&self.expression.root).is_some_and(|value| value != 0)
    }

    /// False if the program counter alone rules the condition out.
    pub fn may_hold_at(&self, pc: u32) -> bool {
        self.uses_pc() && (self.symbols_are_stale || self.is_possible(&self.expression.root, pc))
    }

    fn is_possible(&self, node: &Node, pc: u32) -> bool {
        match node {
            Node::Binary(Operator::And, sides) => sides.iter().all(|side| self.is_possible(side, pc)),
            Node::Binary(Operator::Or, sides) => sides.iter().any(|side| self.is_possible(side, pc)),
            // Text and pictures arrive with frames, and the whole condition is checked then.
            Node::Phrase(index) => self.phrases_seen[*index],
            Node::Binary(_, sides) if sides.iter().any(|side| self.is_absent(side)) => false,
            _ => self.expression.facts(pc, &self.expected_symbols).value(node) != Some(0),
        }
    }

    /// Whether it is built on a symbol whose program is not loaded.
    fn is_absent(&self, node: &Node) -> bool {
        match node {
            Node::Symbol(index) => self.expected_symbols[*index].is_none(),
            Node::Record(_, _, address) => self.is_absent(address),
            Node::Binary(Operator::And | Operator::Or, _) => false,
            Node::Binary(_, sides) => sides.iter().any(|side| self.is_absent(side)),
            _ => false,
        }
    }

    pub fn notice(&mut self, event: &Event) {
        self.symbols_are_stale |= !self.symbols.is_empty() && event.kind == EventKind::Service;
    }

    /// The condition, with the present values of what it compares.
    pub fn describe(&self, machine: &dyn Machine, picture: Option<&Frame>) -> String {
        let facts = self.facts(machine, picture);
        let describe = |(written, node): &(String, Node)| match (facts.value(node), node) {
            (None, _) => format!("; {written} is unknown"),
            (Some(hash), Node::Hash(_)) => format!("; {written} is \"{hash:0HASH_DIGITS$x}\""),
            (Some(value), _) => format!("; {written} is {value} ({value:#X})"),
        };
        format!("`{}` never held{}", self.expression, self.expression.operands.iter().map(describe).collect::<String>())
    }

    fn facts<'a>(&'a self, machine: &'a dyn Machine, picture: Option<&'a Frame>) -> Facts<'a> {
        let known = self.expression.facts(machine.cpus()[0].pc, &self.symbols);
        Facts { machine: Some(machine), picture, phrases_seen: &self.phrases_seen, ..known }
    }
}
