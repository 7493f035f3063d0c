//! From words to a tree, with every name bound.

use undercroft_machine::{Region, RegionKind};

use super::{Expression, HASH_DIGITS, Node, Operator, Scope, Uses};
use crate::console::composed;
use crate::error::{Result, refuse};
use crate::words::{Token, Words};

/// Bounds the tree's depth, and so the stack that parsing and evaluation need.
const MOST_TERMS: usize = 200;

/// Loosest first. Unlike in C, bit operators bind tighter than comparisons.
const LEVELS: [&[(&str, Operator)]; 9] = {
    use Operator::*;
    [
        &[("or", Or), ("||", Or)],
        &[("and", And), ("&&", And)],
        &[("==", Equal), ("=", Equal), ("!=", Unequal), ("<", Less), ("<=", AtMost), (">", Greater), (">=", AtLeast)],
        &[("|", BitOr)],
        &[("^", BitXor)],
        &[("&", BitAnd)],
        &[("<<", ShiftLeft), (">>", ShiftRight)],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Remainder)],
    ]
};
const COMPARISON: usize = 2;

pub(super) fn parse(words: Words, scope: Scope, cpu: usize) -> Result<Expression> {
    let parsed = Expression {
        source: String::new(),
        root: Node::Number(0),
        notation: scope.notation,
        cpu,
        space: scope.machine.cpus()[cpu].space,
        uses: Uses::default(),
        symbols: Vec::new(),
        phrases: Vec::new(),
        operands: Vec::new(),
    };
    let mut parser = Parser { words, scope, parsed, terms: 0 };
    let root = parser.level(0)?;
    parser.words.finish()?;
    Ok(Expression { source: parser.words.since(0).to_owned(), root, ..parser.parsed })
}

pub(super) struct Parser<'a> {
    pub words: Words<'a>,
    pub scope: Scope<'a>,
    pub parsed: Expression,
    terms: usize,
}

pub(super) fn binary(operator: Operator, left: Node, right: Node) -> Node {
    Node::Binary(operator, Box::new([left, right]))
}

impl Parser<'_> {
    fn count_term(&mut self) -> Result<()> {
        self.terms += 1;
        if self.terms > MOST_TERMS {
            refuse!("the expression has more than {MOST_TERMS} terms");
        }
        Ok(())
    }

    fn operator(&mut self, level: usize) -> Option<Operator> {
        LEVELS[level].iter().find(|(sign, _)| self.words.take(sign)).map(|&(_, operator)| operator)
    }

    pub fn level(&mut self, level: usize) -> Result<Node> {
        if level == LEVELS.len() {
            return self.term();
        }
        if level == COMPARISON {
            return self.comparison();
        }
        let mut left = self.level(level + 1)?;
        while let Some(operator) = self.operator(level) {
            left = binary(operator, left, self.level(level + 1)?);
        }
        Ok(left)
    }

    fn comparison(&mut self) -> Result<Node> {
        if self.words.take("not") {
            self.count_term()?;
            return Ok(Node::Not(Box::new(self.comparison()?)));
        }
        let start = self.words.place();
        let left = self.level(COMPARISON + 1)?;
        let written = self.words.since(start).to_owned();
        let Some(operator) = self.operator(COMPARISON) else { return Ok(left) };
        let right = if matches!(left, Node::Hash(_)) { self.hash()? } else { self.level(COMPARISON + 1)? };
        self.parsed.operands.push((written, left.clone()));
        Ok(binary(operator, left, right))
    }

    fn hash(&mut self) -> Result<Node> {
        let text = self.words.text()?;
        match text.get(..HASH_DIGITS).and_then(|digits| i64::from_str_radix(digits, 16).ok()) {
            Some(hash) => Ok(Node::Number(hash)),
            None => refuse!("a hash is at least {HASH_DIGITS} hexadecimal digits; to learn one, compare with zeros"),
        }
    }

    fn term(&mut self) -> Result<Node> {
        self.count_term()?;
        if self.words.take("!") {
            Ok(Node::Not(Box::new(self.term()?)))
        } else if self.words.take("-") {
            Ok(binary(Operator::Subtract, Node::Number(0), self.term()?))
        } else if self.words.take("~") {
            Ok(binary(Operator::BitXor, Node::Number(-1), self.term()?))
        } else if self.words.take("&") {
            match self.term()? {
                Node::Member(_, memory) => Ok(memory.into_address()),
                other => Ok(other.into_address()),
            }
        } else if self.words.sees("(") {
            let [inner] = self.list("(", ")")?;
            Ok(inner)
        } else if matches!(self.words.peek(), Some(Token::Text(_))) {
            refuse!("text goes only after `console contains`, or after a hash and `==`")
        } else {
            let word = self.words.word("a number or a name")?;
            self.named(&word)
        }
    }

    pub fn list<const N: usize>(&mut self, open: &str, close: &str) -> Result<[Node; N]> {
        let mut nodes = std::array::from_fn(|_| Node::Number(0));
        for (index, node) in nodes.iter_mut().enumerate() {
            self.words.require(if index == 0 { open } else { "," })?;
            *node = self.level(0)?;
        }
        self.words.require(close)?;
        Ok(nodes)
    }

    fn named(&mut self, word: &str) -> Result<Node> {
        let uses = &mut self.parsed.uses;
        uses.clock |= matches!(word, "frame" | "frames" | "cycle" | "cycles" | "instructions");
        uses.picture |= matches!(word, "pixel" | "region" | "frame_hash");
        Ok(match word {
            "frame" | "frames" => Node::Frame,
            "cycle" | "cycles" => Node::Cycles,
            "instructions" => Node::Instructions,
            "byte" => self.memory(1)?,
            "word" => self.memory(2)?,
            "long" => self.memory(4)?,
            "pixel" => Node::Pixel(Box::new(self.list("(", ")")?)),
            "region" => Node::Hash(Some(Box::new(self.list("(", ")")?))),
            "frame_hash" => Node::Hash(None),
            "console" => {
                self.words.require("contains")?;
                self.parsed.phrases.push(composed(&self.words.text()?));
                Node::Phrase(self.parsed.phrases.len() - 1)
            }
            _ => match word.split_once(':') {
                Some((first, second)) => self.pair(first, second)?,
                None => self.value(word)?,
            },
        })
    }

    fn memory(&mut self, bytes: usize) -> Result<Node> {
        let [address] = self.list("[", "]")?;
        if let Node::Number(address) = address {
            let Scope { machine, .. } = self.scope;
            let address = machine.canonical(self.parsed.space, address as u32);
            let is_memory = |region: &Region| region.kind == RegionKind::Ram && region.range.contains(&address);
            self.parsed.uses.devices |= !machine.regions().iter().any(is_memory);
        }
        Ok(Node::Memory { bytes, address: Box::new(address) })
    }
}
