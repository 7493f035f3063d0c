//! What one instruction's results were made from: a third implementation of [`Ops`], beside the interpreter and the JIT.
//!
//! It runs the instruction again from its recorded registers and reads, and keeps the expressions. Those are followed
//! bit by bit and with their values, so that what a mask removes is no source.

use std::cell::RefCell;

use undercroft_cpu::{
    Architecture, Binary, Direction, Endian, Function, Guest, Ops, PC, Slot, Value, Width, value_operators,
};

use super::record::{MOST_SLOTS, Step};

/// A node of the expressions, or a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Term {
    node: Option<usize>,
    pub value: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Node {
    Slot(Slot),
    Load(Width, Term),
    Port(Term),
    Binary(Binary, Term, Term),
    SignExtend(Width, Term),
    /// The condition, and what it chose.
    Select(Term, Term),
    Apply(Term, Term),
}

#[derive(Clone, Copy)]
struct Traced<'a> {
    term: Term,
    nodes: &'a RefCell<Vec<Node>>,
}

value_operators!(Traced<'_>);

impl Traced<'_> {
    /// Equal expressions are one node, so that `xor al, al` is seen for what it is.
    fn derive(self, node: Node, value: u32) -> Self {
        let mut nodes = self.nodes.borrow_mut();
        let index = nodes.iter().position(|known| *known == node).unwrap_or_else(|| {
            nodes.push(node);
            nodes.len() - 1
        });
        Self { term: Term { node: Some(index), value }, ..self }
    }

    fn compute(self, other: Self, node: Node, value: u32) -> Self {
        if self.term.node.or(other.term.node).is_some() { self.derive(node, value) } else { self.constant(value) }
    }
}

impl Value for Traced<'_> {
    fn constant(self, value: u32) -> Self {
        Self { term: Term { node: None, value }, ..self }
    }

    fn binary(self, operation: Binary, other: Self) -> Self {
        match operation {
            Binary::Xor | Binary::Sub if self.term == other.term => self.constant(0),
            Binary::Add if self.term == other.term => self << 1,
            _ => {
                let value = operation.evaluate(self.term.value, other.term.value);
                self.compute(other, Node::Binary(operation, self.term, other.term), value)
            }
        }
    }

    fn sign_extend(self, from: Width) -> Self {
        self.compute(self, Node::SignExtend(from, self.term), from.sign_extend(self.term.value))
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        let chosen = if self.term.value != 0 { then } else { otherwise };
        self.compute(chosen, Node::Select(self.term, chosen.term), chosen.term.value)
    }

    fn apply(self, function: Function, other: Self) -> Self {
        self.compute(other, Node::Apply(self.term, other.term), function(self.term.value, other.term.value))
    }

    fn known(self) -> Option<u32> {
        self.term.node.is_none().then_some(self.term.value)
    }
}

/// Some bits that went into a result.
pub enum Source {
    /// As it was before the instruction.
    Slot {
        slot: Slot,
        mask: u32,
    },
    /// `lookup` is the address, as it was worked out.
    Byte {
        address: u32,
        mask: u8,
        width: Width,
        lookup: Term,
    },
    Port(u32),
}

pub struct Dataflow {
    nodes: Vec<Node>,
    /// Those that the instruction set.
    pub slots: [Option<Term>; MOST_SLOTS],
    stores: Vec<(Width, u32, Term)>,
    endian: Endian,
}

impl Dataflow {
    pub fn of(step: &Step) -> Self {
        match step.architecture {
            Architecture::I8086 => Self::run::<undercroft_x86::Cpu>(undercroft_x86::Model::I8086, step),
            Architecture::I80286 => Self::run::<undercroft_x86::Cpu>(undercroft_x86::Model::I80286, step),
            Architecture::M68000 => Self::run::<undercroft_m68k::Cpu>((), step),
            Architecture::Sh2 => Self::run::<undercroft_sh2::Cpu>(Default::default(), step),
        }
    }

    fn run<G: Guest>(model: G::Model, step: &Step) -> Self {
        let nodes = RefCell::default();
        let zero = Traced { term: Term { node: None, value: 0 }, nodes: &nodes };
        let flow = Self { nodes: Vec::new(), slots: [None; _], stores: Vec::new(), endian: G::ENDIAN };
        let mut run = DryRun { step, code_address: G::code_address(step.slots[usize::from(PC.0)]), zero, flow };
        // What a fault then does is not followed: it shows as values that differ from the recorded ones.
        let _ = G::execute(model, &mut run);
        Self { nodes: nodes.take(), ..run.flow }
    }

    /// What the instruction last stored at an address, and by how many bits that byte is shifted in it.
    pub fn stored(&self, address: u32) -> Option<(Term, u32)> {
        self.stores.iter().rev().find_map(|&(width, start, term)| {
            let offset = Step::distance(start, address);
            (offset < width.bytes()).then(|| (term, shift(self.endian, width, offset)))
        })
    }

    pub fn sources(&self, term: Term, mask: u32) -> Vec<Source> {
        // A node is made after its operands, so one pass from the last to the first gathers all that is wanted of each.
        let mut wanted = vec![0; self.nodes.len()];
        let mut sources = Vec::new();
        term.node.into_iter().for_each(|index| wanted[index] = mask);
        for (index, &node) in self.nodes.iter().enumerate().rev() {
            let mask = wanted[index];
            let mut want = |term: Term, mask: u32| term.node.into_iter().for_each(|index| wanted[index] |= mask);
            match node {
                _ if mask == 0 => {}
                Node::Slot(slot) => sources.push(Source::Slot { slot, mask }),
                Node::Port(port) => sources.push(Source::Port(port.value)),
                Node::Load(width, lookup) => sources.extend((0..width.bytes()).filter_map(|offset| {
                    let mask = (mask >> shift(self.endian, width, offset)) as u8;
                    (mask != 0).then_some(Source::Byte {
                        address: lookup.value.wrapping_add(offset),
                        mask,
                        width,
                        lookup,
                    })
                })),
                Node::Binary(operation, a, b) => {
                    let (of_a, of_b) = operand_bits(operation, a, b, mask);
                    want(a, of_a);
                    want(b, of_b);
                }
                Node::SignExtend(width, a) => {
                    want(a, mask & width.mask() | u32::from(mask > width.mask()) << (width.bits() - 1))
                }
                Node::Select(condition, chosen) if chosen.node.is_none() => want(condition, u32::MAX),
                Node::Select(_, chosen) => want(chosen, mask),
                Node::Apply(a, b) => [a, b].into_iter().for_each(|term| want(term, u32::MAX)),
            }
        }
        sources
    }
}

fn shift(endian: Endian, width: Width, offset: u32) -> u32 {
    8 * if endian == Endian::Little { offset } else { width.bytes() - 1 - offset }
}

/// The bits of each operand that made some bits of the result.
fn operand_bits(operation: Binary, a: Term, b: Term, mask: u32) -> (u32, u32) {
    // Where one operand has the bit that settles the result, the other counts only if it has too, and that is no constant.
    let unless_settled = |settles: fn(u32) -> u32| {
        let of = |own: Term, other: Term| {
            mask & (!settles(other.value) | if other.node.is_some() { settles(own.value) } else { 0 })
        };
        (of(a, b), of(b, a))
    };
    // A count is more like an address than like data, unless it is all that varies.
    let count = if a.node.is_none() { u32::MAX } else { 0 };
    match operation {
        Binary::And => unless_settled(|bits| !bits),
        Binary::Or => unless_settled(|bits| bits),
        Binary::Xor => (mask, mask),
        Binary::Add | Binary::Sub => {
            let carried_in = operation.evaluate(a.value, b.value) ^ a.value ^ b.value;
            let mask = (1..u32::BITS).fold(mask, |mask, _| mask | (mask & carried_in) >> 1);
            (mask, mask)
        }
        Binary::Mul => (u32::MAX >> mask.leading_zeros(), u32::MAX >> mask.leading_zeros()),
        Binary::Div => (u32::MAX, u32::MAX),
        Binary::Shl => (mask.wrapping_shr(b.value), count),
        Binary::Shr => (mask.wrapping_shl(b.value), count),
        Binary::Sar => (mask.wrapping_shl(b.value) | u32::from(mask.leading_zeros() < b.value % 32) << 31, count),
        Binary::Compare(_, width) if mask & 1 != 0 => (width.mask(), width.mask()),
        Binary::Compare(..) => (0, 0),
    }
}

struct DryRun<'a> {
    step: &'a Step,
    code_address: u32,
    zero: Traced<'a>,
    flow: Dataflow,
}

impl DryRun<'_> {
    fn gather(&self, width: Width, address: u32, byte: impl Fn(u32) -> Option<u8>) -> u32 {
        let placed = |offset| {
            u32::from(byte(address.wrapping_add(offset)).unwrap_or(0)) << shift(self.flow.endian, width, offset)
        };
        (0..width.bytes()).map(placed).sum()
    }
}

impl<'a> Ops for DryRun<'a> {
    type Value = Traced<'a>;

    fn constant(&self, value: u32) -> Traced<'a> {
        self.zero.constant(value)
    }

    fn get(&self, slot: Slot) -> Traced<'a> {
        let index = usize::from(slot.0);
        match self.flow.slots[index] {
            Some(term) => Traced { term, ..self.zero },
            None if slot == PC => self.constant(self.pc()),
            None => self.zero.derive(Node::Slot(slot), self.step.slots[index]),
        }
    }

    fn set(&mut self, slot: Slot, value: Traced<'a>) {
        self.flow.slots[usize::from(slot.0)] = Some(value.term);
    }

    fn pc(&self) -> u32 {
        self.step.slots[usize::from(PC.0)]
    }

    fn fetch(&mut self, width: Width, address: u32) -> u32 {
        self.gather(width, address, |address| {
            self.step.code.get(Step::distance(self.code_address, address) as usize).copied()
        })
    }

    fn load(&mut self, width: Width, address: Traced<'a>) -> Traced<'a> {
        let value =
            self.gather(width, address.term.value, |address| Some(self.step.moved(Direction::Read, address)?.1));
        self.zero.derive(Node::Load(width, address.term), value)
    }

    fn store(&mut self, width: Width, address: Traced<'a>, value: Traced<'a>) {
        self.flow.stores.push((width, address.term.value, value.term));
    }

    fn port_in(&mut self, _width: Width, port: Traced<'a>) -> Traced<'a> {
        self.zero.derive(Node::Port(port.term), self.step.port_value())
    }

    fn port_out(&mut self, _width: Width, _port: Traced<'a>, _value: Traced<'a>) {}

    fn is_plain(&mut self, _direction: Direction, _width: Width, _address: Traced<'a>) -> bool {
        true
    }

    fn denied(&mut self, _width: Width, _address: Traced<'a>, _marks: Traced<'a>) -> bool {
        false
    }

    fn cycles(&mut self, _count: u32) {}

    fn variable_cycles(&mut self, _count: Traced<'a>, _most: u32) {}

    fn align(&mut self) {}

    fn now(&mut self) -> Traced<'a> {
        self.zero
    }

    fn rarely(&mut self, condition: Traced<'a>) -> bool {
        condition.term.value != 0
    }

    fn branch(&mut self, condition: Traced<'a>, mut arm: impl FnMut(&mut Self, bool)) {
        arm(self, condition.term.value != 0);
    }

    fn end_slice(&mut self) {}
}
