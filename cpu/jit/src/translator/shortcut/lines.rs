//! A loop's values as straight lines over its rounds.
//!
//! Sums of lines are lines. A mask or a comparison gives a line only until its operand wraps or crosses over, so working
//! out a value also shortens the run of rounds for which everything worked out so far holds.

use undercroft_cpu::{Binary, Relation, Width};

use crate::translator::graph::{Graph, Id, Node};

/// In round `n`, `start + n * step`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Line {
    pub start: u32,
    pub step: i32,
}

impl Line {
    pub fn level(start: u32) -> Self {
        Self { start, step: 0 }
    }

    pub fn through(first: u32, second: u32) -> Self {
        Self { start: first, step: second.wrapping_sub(first) as i32 }
    }

    pub fn at(self, round: u64) -> u32 {
        self.start.wrapping_add_signed(self.step.wrapping_mul(round as i32))
    }

    pub fn constant(self) -> Option<u32> {
        (self.step == 0).then_some(self.start)
    }

    fn plus(self, amount: u32) -> Self {
        Self { start: self.start.wrapping_add(amount), ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Term {
    Line(Line),
    /// Its low bits, of that width, are what was loaded from a moving place.
    Loaded(Line, Width),
    Unknown,
}

pub struct Lines<'a> {
    graph: &'a Graph,
    /// By node.
    terms: &'a mut Vec<Option<Term>>,
    /// How many rounds, from round 0, all terms hold for.
    pub rounds: u64,
}

impl<'a> Lines<'a> {
    pub fn new(graph: &'a Graph, terms: &'a mut Vec<Option<Term>>, rounds: u64) -> Self {
        terms.clear();
        terms.resize(graph.len(), None);
        Self { graph, terms, rounds }
    }

    pub fn define(&mut self, id: Id, term: Term) {
        self.terms[id.index()] = Some(term);
    }

    pub fn line(&mut self, id: Id) -> Option<Line> {
        if let Term::Line(line) = self.term(id) { Some(line) } else { None }
    }

    pub fn constant(&mut self, id: Id) -> Option<u32> {
        self.line(id)?.constant()
    }

    pub fn term(&mut self, id: Id) -> Term {
        if let Some(term) = self.terms[id.index()] {
            return term;
        }
        let term = self.work_out(id).unwrap_or(Term::Unknown);
        self.define(id, term);
        term
    }

    /// Stops before the line leaves a range in which it starts.
    pub fn confine(&mut self, line: Line, lowest: u32, highest: u32) {
        let room = if line.step > 0 { highest - line.start } else { line.start - lowest };
        if let Some(steps) = room.checked_div(line.step.unsigned_abs()) {
            self.rounds = self.rounds.min(u64::from(steps) + 1);
        }
    }

    fn work_out(&mut self, id: Id) -> Option<Term> {
        Some(Term::Line(match self.graph.node(id) {
            Node::Constant(value) => Line::level(value),
            Node::Slot(_) | Node::Produced => return None,
            Node::Select(condition, then, otherwise) => {
                let chosen = if self.constant(condition)? != 0 { then } else { otherwise };
                return Some(self.term(chosen));
            }
            Node::Apply(function, a, b) => {
                Line::level(self.graph.functions[function](self.constant(a)?, self.constant(b)?))
            }
            Node::SignExtend(from, value) => match self.term(value) {
                Term::Line(line) => self.masked(line.plus(sign(from)), from.mask()).plus(sign(from).wrapping_neg()),
                loaded @ Term::Loaded(_, width) if width.bytes() <= from.bytes() => return Some(loaded),
                _ => return None,
            },
            Node::Binary(operation, a, b) => return self.binary(operation, a, b),
        }))
    }

    fn binary(&mut self, operation: Binary, a: Id, b: Id) -> Option<Term> {
        let (a_bits, b_bits) = (self.graph.possible(a), self.graph.possible(b));
        let (a, b) = match (operation, self.term(a), self.term(b)) {
            (_, Term::Line(a), Term::Line(b)) => (a, b),
            (Binary::And, loaded @ Term::Loaded(_, width), Term::Line(mask)) => {
                return (mask.constant()? & width.mask() == width.mask()).then_some(loaded);
            }
            (Binary::Or, loaded @ Term::Loaded(_, width), _) => return (b_bits & width.mask() == 0).then_some(loaded),
            (Binary::Or, _, loaded @ Term::Loaded(_, width)) => return (a_bits & width.mask() == 0).then_some(loaded),
            _ => return None,
        };
        let pointwise = Line::through(operation.evaluate(a.start, b.start), operation.evaluate(a.at(1), b.at(1)));
        Some(Term::Line(match (operation, a.constant(), b.constant()) {
            (_, Some(_), Some(_)) | (Binary::Add | Binary::Sub, ..) | (Binary::Mul | Binary::Shl, _, Some(_)) => {
                pointwise
            }
            (Binary::Or | Binary::Xor, ..) if a_bits & b_bits == 0 => {
                Line { start: pointwise.start, step: a.step.wrapping_add(b.step) }
            }
            (Binary::And, _, Some(mask)) => self.masked(a, mask),
            (Binary::Shr, _, Some(count)) => {
                self.masked(a, u32::MAX.wrapping_shl(count)).constant()?;
                Line::level(pointwise.start)
            }
            (Binary::Compare(relation, width), ..) => {
                self.keep_order(relation, width, a, b);
                Line::level(pointwise.start)
            }
            _ => return None,
        }))
    }

    fn masked(&mut self, line: Line, mask: u32) -> Line {
        let (below, up_to) = (mask.wrapping_sub(1) & !mask, u32::MAX.unbounded_shr(mask.leading_zeros()));
        let step = line.step as u32;
        if step & up_to == 0 {
            Line::level(line.start & mask)
        } else if mask | below == up_to && step & below == 0 {
            self.confine(Line { start: line.start & up_to, ..line }, 0, up_to);
            Line { start: line.start & mask, ..line }
        } else {
            self.confine(Line { start: line.start & below, ..line }, 0, below);
            Line::level(line.start & mask)
        }
    }

    /// Stops before two lines meet or cross.
    fn keep_order(&mut self, relation: Relation, width: Width, a: Line, b: Line) {
        use Relation::{Greater, GreaterOrEqual, Less, LessOrEqual};
        let bias = if matches!(relation, Less | LessOrEqual | Greater | GreaterOrEqual) { sign(width) } else { 0 };
        let [a, b] = [a, b].map(|line| self.masked(line.plus(bias), width.mask()));
        let (gap, drift) = (i64::from(a.start) - i64::from(b.start), i64::from(a.step) - i64::from(b.step));
        if drift != 0 && gap.signum() != drift.signum() {
            self.rounds = self.rounds.min(gap.unsigned_abs().div_ceil(drift.unsigned_abs()).max(1));
        }
    }
}

fn sign(width: Width) -> u32 {
    1 << (width.bits() - 1)
}
