//! One expression language, for waits, for `--until` and for the debugger. `docs/input.md` describes it.
//!
//! Values are 64-bit integers, and anything but zero is true. A value may also be unknown: a symbol whose program is
//! not loaded, or a picture that has not been drawn. An unknown condition does not hold, nor does its negation.

mod evaluate;
mod names;
mod parse;
mod place;
mod watch;

use undercroft_machine::{Core, Frame, Machine};
use undercroft_symbols::{Structure, Symbol, Symbols};

pub use place::{Anchor, Place, Record, Target};
pub use watch::Watch;

use crate::Result;
use crate::words::Words;

/// How one machine's addresses and registers are written.
#[derive(Debug)]
pub struct Notation {
    /// The linear address for a program counter as an observer is given it.
    pub linear_pc: fn(u32) -> u32,
    /// For `segment:offset`: how far the segment is shifted left.
    pub segment_shift: Option<u32>,
    /// Registers that are a field of the program counter as an observer is given it.
    pub pc_fields: &'static [Field],
    /// Registers that are a field of the register named.
    pub register_fields: &'static [(&'static str, Field)],
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    fn of(self, whole: u32) -> i64 {
        i64::from(whole >> self.shift) & ((1 << self.bits) - 1)
    }
}

/// The names that an expression may use.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub machine: &'a dyn Machine,
    pub notation: &'static Notation,
    pub symbols: &'a Symbols,
}

#[derive(Clone, Debug)]
pub struct Expression {
    source: String,
    root: Node,
    notation: &'static Notation,
    /// The CPU whose registers it names, and that CPU's space.
    cpu: usize,
    space: usize,
    uses: Uses,
    symbols: Vec<Symbol>,
    /// What `console contains` looks for.
    phrases: Vec<String>,
    /// What is compared, as written: their values tell a user why a condition did not hold.
    operands: Vec<(String, Node)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Uses {
    pc: bool,
    picture: bool,
    clock: bool,
    /// It reads an address that is given outright, and is no memory.
    devices: bool,
}

#[derive(Clone, Debug)]
enum Node {
    Number(i64),
    Frame,
    Cycles,
    Instructions,
    Pc,
    PcField(Field),
    Register {
        cpu: usize,
        index: usize,
        field: Field,
    },
    Symbol(usize),
    Phrase(usize),
    Memory {
        bytes: usize,
        address: Box<Node>,
    },
    /// An address in another space than the CPU's.
    In(usize, Box<Node>),
    /// The address of a structure, or of an array of that many.
    Record(Box<Structure>, Option<u32>, Box<Node>),
    /// Some bits of a `Memory`, which belong to a structure.
    Member(Field, Box<Node>),
    Pixel(Box<[Node; 2]>),
    /// The first 60 bits of the hash of a rectangle, or of the whole frame.
    Hash(Option<Box<[Node; 4]>>),
    Not(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How many hexadecimal digits of a picture's hash are compared.
const HASH_DIGITS: usize = 15;

impl Expression {
    pub fn parse(source: &str, scope: Scope) -> Result<Self> {
        Self::parse_for(source, scope, 0)
    }

    /// With that CPU's registers, program counter and address space.
    pub fn parse_for(source: &str, scope: Scope, cpu: usize) -> Result<Self> {
        parse::parse(Words::new(source)?, scope, cpu)
    }

    /// Its value now, with the picture and the console unknown.
    pub fn value(&self, machine: &dyn Machine) -> Option<i64> {
        self.value_with(machine, None)
    }

    pub fn value_with(&self, machine: &dyn Machine, picture: Option<&Frame>) -> Option<i64> {
        self.evaluate(&self.root, machine, picture)
    }

    /// Whether it is a comparison or joins some, and so is no address.
    pub fn is_condition(&self) -> bool {
        use Operator::{And, AtLeast, AtMost, Equal, Greater, Less, Or, Unequal};
        matches!(
            self.root,
            Node::Not(_) | Node::Binary(Or | And | Equal | Unequal | Less | AtMost | Greater | AtLeast, _)
        )
    }

    pub fn is_hash(&self) -> bool {
        matches!(self.root, Node::Hash(_))
    }

    /// The left side of each comparison, as it was written.
    pub fn compared(&self) -> impl Iterator<Item = &str> {
        self.operands.iter().map(|(written, _)| &**written)
    }

    pub fn uses_pc(&self) -> bool {
        self.uses.pc
    }

    pub fn uses_picture(&self) -> bool {
        self.uses.picture
    }

    /// Why it has no value now.
    pub fn why_unknown(&self, machine: &dyn Machine) -> String {
        match self.symbols.iter().find(|symbol| symbol.address(machine).is_none()) {
            Some(symbol) => {
                let programs = symbol.programs().collect::<Vec<_>>().join(" or ");
                format!("`{self}` is in {programs}, which is not in memory now, or has not unpacked itself")
            }
            None => format!("`{self}` has no value: it divides by zero, or lies outside memory or the picture"),
        }
    }

    /// For judging it in the middle of a run, with its symbols where they are now.
    pub fn sieve(&self, machine: &dyn Machine) -> Sieve {
        Sieve { symbols: self.locate_symbols(machine), expression: self.clone() }
    }

    fn evaluate(&self, node: &Node, machine: &dyn Machine, picture: Option<&Frame>) -> Option<i64> {
        let symbols = self.locate_symbols(machine);
        evaluate::Facts { machine: Some(machine), picture, ..self.facts(machine.cpus()[self.cpu].pc, &symbols) }
            .value(node)
    }

    fn locate_symbols(&self, machine: &dyn Machine) -> Vec<Option<u32>> {
        self.symbols.iter().map(|symbol| symbol.address(machine)).collect()
    }

    fn facts<'a>(&self, pc: u32, symbols: &'a [Option<u32>]) -> evaluate::Facts<'a> {
        let Self { notation, space, .. } = *self;
        evaluate::Facts { notation, space, pc, symbols, machine: None, core: None, picture: None, phrases_seen: &[] }
    }
}

/// A condition, as far as an observer can judge it.
#[derive(Clone, Debug)]
pub struct Sieve {
    expression: Expression,
    symbols: Vec<Option<u32>>,
}

impl Sieve {
    /// False if the CPU's registers and RAM rule the condition out.
    pub fn may_hold(&self, core: &dyn Core) -> bool {
        let Self { expression, symbols } = self;
        let facts = evaluate::Facts { core: Some(core), ..expression.facts(core.pc(), symbols) };
        core.cpu() != expression.cpu || expression.uses.devices || facts.value(&expression.root) != Some(0)
    }
}

impl std::fmt::Display for Expression {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.source)
    }
}
