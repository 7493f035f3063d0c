//! An expression as the name of some bytes or of a register, rather than as a value.

use std::ops::Range;

use undercroft_machine::Machine;
use undercroft_symbols::{Signature, Symbol};

use super::evaluate::Facts;
use super::names::field_at;
use super::{Expression, Node, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub space: usize,
    pub address: u32,
    /// If the expression or its symbol says.
    pub length: Option<u32>,
}

/// A place that moves with its program.
#[derive(Clone, Debug)]
pub struct Anchor {
    pub symbol: Option<Symbol>,
    /// From the symbol, or else from zero.
    pub offset: i64,
    pub space: usize,
    pub length: Option<u32>,
}

impl Anchor {
    /// Wherever it is or may turn up, with what shows that its program is there. Empty if the system has yet to load
    /// that program.
    pub fn places(&self, machine: &dyn Machine) -> Vec<(Place, Option<Signature>)> {
        let Self { symbol, offset, space, length } = self;
        let place = |base: u32| Place { space: *space, address: base.wrapping_add(*offset as u32), length: *length };
        match symbol {
            Some(symbol) => {
                symbol.sites(machine).into_iter().map(|site| (place(site.address), site.signature)).collect()
            }
            None => vec![(place(0), None)],
        }
    }
}

/// What an assignment would change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Register {
        cpu: usize,
        index: usize,
        bits: Range<u32>,
    },
    /// The whole program counter, from a linear address.
    Pc,
    /// Those bits of the integer there.
    Memory {
        space: usize,
        address: u32,
        length: u32,
        bits: Range<u32>,
    },
}

/// A structure, or an array of them, with the fields of the first.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Record {
    pub structure: String,
    pub count: Option<u32>,
    pub fields: Vec<(String, i64)>,
}

impl Node {
    /// Of an address, if it says.
    pub(super) fn space(&self) -> Option<usize> {
        match self {
            Self::In(space, _) => Some(*space),
            Self::Record(_, _, address) => address.space(),
            Self::Binary(Operator::Add | Operator::Subtract, sides) => sides[0].space().or(sides[1].space()),
            _ => None,
        }
    }

    pub(super) fn into_address(self) -> Self {
        if let Self::Memory { address, .. } = self { *address } else { self }
    }

    /// The address and length of the bytes that it names.
    fn bytes(&self) -> (&Self, Option<u32>) {
        match self {
            Self::Member(_, memory) => memory.bytes(),
            Self::Memory { bytes, address } => (address, Some(*bytes as u32)),
            Self::Record(structure, count, address) => {
                (address, Some(structure.size.saturating_mul(count.unwrap_or(1))))
            }
            _ => (self, None),
        }
    }

    /// The symbol that an address counts from.
    fn symbol(&self) -> Option<usize> {
        match self {
            Self::Symbol(index) => Some(*index),
            Self::In(_, address) | Self::Record(_, _, address) => address.symbol(),
            Self::Binary(Operator::Add | Operator::Subtract, sides) => sides[0].symbol(),
            _ => None,
        }
    }
}

impl Expression {
    /// The bytes that a field, a structure or `word[A]` names. Anything else is an address.
    pub fn place(&self, machine: &dyn Machine) -> Option<Place> {
        let (address, length) = self.root.bytes();
        Some(Place { length: length.or_else(|| self.symbol_size()), ..self.at(address, machine)? })
    }

    /// As [`place`](Self::place), but `long[A]` is the address that is stored at A.
    pub fn pointed_place(&self, machine: &dyn Machine) -> Option<Place> {
        if matches!(self.root, Node::Memory { .. }) { self.at(&self.root, machine) } else { self.place(machine) }
    }

    /// Whether it is an address by its form, so that its value is better shown as one.
    pub fn is_address(&self) -> bool {
        self.root.symbol().is_some() || matches!(self.root, Node::Pc | Node::In(..) | Node::Record(..))
    }

    /// Its [`place`](Self::place), or its [`pointed_place`](Self::pointed_place), with all but a symbol fixed as it is
    /// now. That symbol's program need not be loaded.
    pub fn anchor(&self, machine: &dyn Machine, pointed: bool) -> Option<Anchor> {
        let is_pointer = pointed && matches!(self.root, Node::Memory { .. } | Node::Member(..));
        let (address, length) = if is_pointer { (&self.root, None) } else { self.root.bytes() };
        let (mut symbols, base) = (self.locate_symbols(machine), address.symbol());
        base.iter().for_each(|&index| symbols[index] = Some(0));
        let facts = Facts { machine: Some(machine), ..self.facts(machine.cpus()[self.cpu].pc, &symbols) };
        Some(Anchor {
            symbol: base.map(|index| self.symbols[index].clone()),
            offset: facts.value(address)?,
            space: address.space().unwrap_or(self.space),
            length: length.or_else(|| self.symbol_size()),
        })
    }

    /// Its [`anchor`](Self::anchor)'s [`places`](Anchor::places).
    pub fn expected_places(&self, machine: &dyn Machine, pointed: bool) -> Vec<(Place, Option<Signature>)> {
        self.anchor(machine, pointed).map_or_else(Vec::new, |anchor| anchor.places(machine))
    }

    /// `None` if it is not something that can be assigned, or if its place is unknown.
    pub fn target(&self, machine: &dyn Machine) -> Option<Target> {
        let bits = |field: &super::Field| field.shift..field.shift + field.bits;
        match &self.root {
            Node::Pc => Some(Target::Pc),
            Node::PcField(field) => {
                let registers = machine.cpus().swap_remove(self.cpu).registers;
                let index = registers.iter().position(|register| register.name.eq_ignore_ascii_case(field.name))?;
                Some(Target::Register { cpu: self.cpu, index, bits: 0..field.bits })
            }
            Node::Register { cpu, index, field } => {
                Some(Target::Register { cpu: *cpu, index: *index, bits: bits(field) })
            }
            Node::Record(..) => None,
            root => {
                let Place { space, address, length } = self.place(machine)?;
                let bits = if let Node::Member(field, _) = root { bits(field) } else { 0..8 * length? };
                Some(Target::Memory { space, address, length: length?, bits })
            }
        }
    }

    /// If it names a structure or an array.
    pub fn record(&self, machine: &dyn Machine) -> Option<Record> {
        let Node::Record(structure, count, address) = &self.root else { return None };
        let fields = structure.fields.iter().filter_map(|field| {
            Some((field.name.clone(), self.evaluate(&field_at((**address).clone(), field), machine, None)?))
        });
        Some(Record { structure: structure.name.clone(), count: *count, fields: fields.collect() })
    }

    fn at(&self, address: &Node, machine: &dyn Machine) -> Option<Place> {
        let space = address.space().unwrap_or(self.space);
        Some(Place { space, address: self.evaluate(address, machine, None)?.try_into().ok()?, length: None })
    }

    /// If it is one symbol and nothing more.
    fn symbol_size(&self) -> Option<u32> {
        let bare = if let Node::In(_, address) = &self.root { address } else { &self.root };
        if let Node::Symbol(index) = bare { self.symbols[*index].size() } else { None }
    }
}
