//! What a word stands for: a number, a register, a symbol, a structure or one of its fields.

use undercroft_symbols::{Structure, same_name};

use super::parse::{Parser, binary};
use super::{Field, Node, Operator, Scope};
use crate::error::{Result, refuse, suggestion};
use crate::words::{Token, number};

const BUILT_IN: [&str; 11] =
    ["frame", "cycles", "instructions", "pc", "byte", "word", "long", "pixel", "region", "frame_hash", "console"];

impl Parser<'_> {
    /// `sound:0x400` or `0824:6633`.
    pub fn pair(&mut self, first: &str, second: &str) -> Result<Node> {
        match self.scope.machine.spaces().iter().position(|space| space.name == first) {
            Some(space) if second.is_empty() => Ok(Node::In(space, Box::new(self.list::<1>("(", ")")?[0].clone()))),
            Some(space) => Ok(Node::In(space, Box::new(self.value(second)?))),
            None => self.segmented(first, second),
        }
    }

    /// Both halves are hexadecimal, as in every DOS debugger.
    fn segmented(&mut self, segment: &str, offset: &str) -> Result<Node> {
        let Some(shift) = self.scope.notation.segment_shift else {
            refuse!("this machine has no segments: write `{segment}:{offset}` as one number, such as 0x4BA")
        };
        let mut half = |word: &str| match u16::from_str_radix(word, 16) {
            Ok(value) => Ok(Node::Number(value.into())),
            Err(_) if word.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
                refuse!("each half of `{segment}:{offset}` is a register or up to four hexadecimal digits")
            }
            Err(_) => match self.value(word)? {
                Node::Symbol(_) | Node::Record(..) => refuse!("`{word}` is a whole address; leave `{segment}:` out"),
                other => Ok(other),
            },
        };
        let base = binary(Operator::ShiftLeft, half(segment)?, Node::Number(shift.into()));
        Ok(binary(Operator::Add, base, half(offset)?))
    }

    pub fn value(&mut self, word: &str) -> Result<Node> {
        if let Some(value) = number(word) {
            return Ok(Node::Number(value as i64));
        }
        let Scope { machine, notation, symbols } = self.scope;
        let pc_field = notation.pc_fields.iter().find(|field| field.name == word);
        if word == "pc" || pc_field.is_some() {
            self.parsed.uses.pc = true;
            return Ok(pc_field.map_or(Node::Pc, |&field| Node::PcField(field)));
        }
        if let Some(register) = self.register(word) {
            return Ok(register);
        }
        if let Some(address) = self.address(word)? {
            return self.parts(address, word);
        }
        if let Some((whole, field)) = word.rsplit_once('.')
            && let Some(address) = self.address(whole)?
        {
            return member(address, whole, field);
        }
        if word.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            refuse!("`{word}` is not a decimal number; write hexadecimal as 0x{word}");
        }
        let registers = machine.cpus().swap_remove(self.parsed.cpu).registers;
        let names = registers.iter().map(|register| register.name).chain(symbols.names()).chain(BUILT_IN);
        let stem = word.split('.').next().unwrap_or(word);
        refuse!("`{word}` is not a number, a register or a symbol{}", suggestion(stem, names))
    }

    /// `r4`, or with its CPU's name, `slave.r4`.
    fn register(&self, word: &str) -> Option<Node> {
        let cpus = self.scope.machine.cpus();
        let (cpu, word) = match word.split_once('.') {
            Some((cpu, word)) => (cpus.iter().position(|view| same_name(view.name, cpu))?, word),
            None => (self.parsed.cpu, word),
        };
        let whole = (word, Field { name: "", shift: 0, bits: u32::BITS });
        let parts = self.scope.notation.register_fields;
        let (name, field) = parts.iter().copied().find(|part| part.1.name == word).unwrap_or(whole);
        let names = if name == "sp" { &["sp", "a7", "r15"][..] } else { &[name] };
        let index =
            cpus[cpu].registers.iter().position(|register| names.iter().any(|name| same_name(register.name, name)))?;
        Some(Node::Register { cpu, index, field })
    }

    /// A symbol, a structure or a part of the machine.
    fn address(&mut self, word: &str) -> Result<Option<Node>> {
        let Scope { machine, symbols, .. } = self.scope;
        let structure = symbols.structure(word.rsplit('.').next().unwrap_or(word));
        if let Some(structure) = structure.filter(|_| self.words.sees("(")) {
            let [address] = self.list("(", ")")?;
            return Ok(Some(Node::Record(Box::new(structure.clone()), Some(1), Box::new(address))));
        }
        let by_structure = || symbols.find(structure.filter(|_| !word.contains('.'))?.at.as_ref()?);
        let Some(symbol) = symbols.find(word).or_else(by_structure) else {
            if structure.is_some() && !word.contains('.') {
                refuse!("the structure `{word}` has no fixed place; give it one, as in `{word}(0x1000)`");
            }
            let region = machine.regions().into_iter().find(|region| same_name(region.name, word));
            return Ok(region.map(|region| self.placed(0, Node::Number(region.range.start.into()))));
        };
        let address = self.placed(symbol.space(machine), Node::Symbol(self.parsed.symbols.len()));
        self.parsed.symbols.push(symbol);
        Ok(Some(match structure {
            Some(structure) => Node::Record(Box::new(structure.clone()), structure.count, Box::new(address)),
            None => address,
        }))
    }

    fn placed(&self, space: usize, address: Node) -> Node {
        if space == self.parsed.space { address } else { Node::In(space, Box::new(address)) }
    }

    /// What may follow a name: `[index]`, then `.field`.
    fn parts(&mut self, mut node: Node, word: &str) -> Result<Node> {
        if self.words.sees("[") {
            let Node::Record(structure, count, first) = node else {
                refuse!("`{word}` is not an array; read memory as in `byte[{word} + 1]`")
            };
            let [index] = self.list("[", "]")?;
            if let (Node::Number(index), Some(count)) = (&index, count)
                && *index >= count.into()
            {
                refuse!("`{word}` has {count} elements, numbered from 0");
            }
            let offset = binary(Operator::Multiply, index, Node::Number(structure.size.into()));
            let address = Box::new(binary(Operator::Add, *first, offset));
            node = match structure.size {
                size @ (1 | 2 | 4) if structure.fields.is_empty() => bits_at(address, size, None),
                _ => Node::Record(structure, Some(1), address),
            };
        }
        match self.words.peek().cloned() {
            Some(Token::Word(field)) if field.starts_with('.') => {
                self.words.skip();
                member(node, word, &field[1..])
            }
            _ => Ok(node),
        }
    }
}

fn bits_at(address: Box<Node>, size: u32, bits: Option<[u32; 2]>) -> Node {
    let [shift, bits] = bits.unwrap_or([0, 8 * size]);
    Node::Member(Field { name: "", shift, bits }, Box::new(Node::Memory { bytes: size as usize, address }))
}

pub(super) fn field_at(address: Node, field: &undercroft_symbols::Field) -> Node {
    bits_at(Box::new(binary(Operator::Add, address, Node::Number(field.offset.into()))), field.size, field.bits)
}

fn member(record: Node, whole: &str, name: &str) -> Result<Node> {
    let Node::Record(structure, count, address) = record else {
        refuse!("`{whole}` is not a structure, and has no symbol `{name}`")
    };
    let Structure { fields, .. } = &*structure;
    let Some(field) = fields.iter().find(|field| same_name(&field.name, name)) else {
        let known: Vec<_> = fields.iter().map(|field| &*field.name).collect();
        refuse!(
            "`{whole}` has no field `{name}`; its fields are: {}",
            if known.is_empty() { "none known".into() } else { known.join(", ") }
        )
    };
    if count != Some(1) {
        refuse!("`{whole}` is an array; write `{whole}[0].{name}`");
    }
    Ok(field_at(*address, field))
}
