//! The values that a block computes, as a graph in which equal expressions are one node.
//!
//! Nodes are pure, and have no place in time until [`schedule`](super::schedule) finds that something needs them. So a
//! flag that nothing reads costs nothing, and one that only an exit stores is computed only there.

use rustc_hash::FxHashMap;
use undercroft_cpu::{Binary, Function, Slot, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u32),
    /// As it was when the block began.
    Slot(Slot),
    /// The result of a step, such as a load.
    Produced,
    Binary(Binary, Id, Id),
    SignExtend(Width, Id),
    Select(Id, Id, Id),
    /// By its index in [`Graph::functions`].
    Apply(usize, Id, Id),
}

#[derive(Default)]
pub struct Graph {
    /// Each with the bits that can ever be set in it.
    nodes: Vec<(Node, u32)>,
    shared: FxHashMap<Node, Id>,
    pub functions: Vec<Function>,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// From the oldest.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.nodes.len() as u32).map(Id)
    }

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id.index()].0
    }

    /// The bits that can ever be set. Translated code stays inside guest memory because these are never too few.
    pub fn possible(&self, id: Id) -> u32 {
        self.nodes[id.index()].1
    }

    pub fn known(&self, id: Id) -> Option<u32> {
        if let Node::Constant(value) = self.node(id) { Some(value) } else { None }
    }

    /// The operands of `id`, if it is `operation` with a constant on the right.
    pub fn with_constant(&self, operation: Binary, id: Id) -> Option<(Id, u32)> {
        match self.node(id) {
            Node::Binary(found, left, right) if found == operation => Some((left, self.known(right)?)),
            _ => None,
        }
    }

    pub fn constant(&mut self, value: u32) -> Id {
        self.share(Node::Constant(value), value)
    }

    pub fn slot(&mut self, slot: Slot, width: Width) -> Id {
        self.share(Node::Slot(slot), width.mask())
    }

    pub fn produced(&mut self, width: Width) -> Id {
        self.nodes.push((Node::Produced, width.mask()));
        Id(self.nodes.len() as u32 - 1)
    }

    pub fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        match self.known(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => {
                self.share(Node::Select(condition, then, otherwise), self.possible(then) | self.possible(otherwise))
            }
        }
    }

    pub fn apply(&mut self, function: Function, a: Id, b: Id) -> Id {
        if let (Some(a), Some(b)) = (self.known(a), self.known(b)) {
            return self.constant(function(a, b));
        }
        self.functions.push(function);
        self.share(Node::Apply(self.functions.len() - 1, a, b), u32::MAX)
    }

    pub fn sign_extend(&mut self, from: Width, value: Id) -> Id {
        if self.possible(value) <= from.mask() >> 1 || from == Width::Long {
            return value;
        }
        let value = self.demand(value, from.mask());
        match self.known(value) {
            Some(value) => self.constant(from.sign_extend(value)),
            None => self.share(Node::SignExtend(from, value), u32::MAX),
        }
    }

    /// A binary node just as given; [`binary`](Self::binary) simplifies first.
    pub(super) fn plain_binary(&mut self, operation: Binary, a: Id, b: Id) -> Id {
        let (left, right) = (self.possible(a), self.possible(b));
        let up_to = |most: Option<u32>| most.map_or(u32::MAX, |most| u32::MAX.unbounded_shr(most.leading_zeros()));
        let possible = match (operation, self.known(b)) {
            (Binary::Add, _) => {
                up_to(left.checked_add(right)) & u32::MAX.unbounded_shl((left | right).trailing_zeros())
            }
            (Binary::Mul, _) => up_to(left.checked_mul(right)),
            (Binary::And, _) => left & right,
            (Binary::Or | Binary::Xor, _) => left | right,
            (Binary::Shl | Binary::Shr | Binary::Sar, Some(count)) => operation.evaluate(left, count),
            (Binary::Div | Binary::Shr, _) => up_to(Some(left)),
            (Binary::Compare(..), _) => 1,
            (Binary::Sub | Binary::Shl | Binary::Sar, _) => u32::MAX,
        };
        if possible == 0 { self.constant(0) } else { self.share(Node::Binary(operation, a, b), possible) }
    }

    fn share(&mut self, node: Node, possible: u32) -> Id {
        *self.shared.entry(node).or_insert_with(|| {
            self.nodes.push((node, possible));
            Id(self.nodes.len() as u32 - 1)
        })
    }

    /// What a node is computed from.
    pub fn operands(&self, id: Id) -> impl Iterator<Item = Id> + use<> {
        match self.node(id) {
            Node::Constant(_) | Node::Slot(_) | Node::Produced => [None; 3],
            Node::SignExtend(_, a) => [Some(a), None, None],
            Node::Binary(_, a, b) | Node::Apply(_, a, b) => [Some(a), Some(b), None],
            Node::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        }
        .into_iter()
        .flatten()
    }
}
