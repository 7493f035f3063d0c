//! Where an argument comes from, or what a register is left with: `cx`, `ds:si`, `word[sp + 4]`, `si + result1`.

use undercroft_cpu::Width;

use crate::call::{Results, View};
use crate::isa::{Isa, Registers, linear, number};
use crate::{HookError, Result};

/// A register, or its low part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(pub usize, pub Width);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Number(u32),
    Register(Register),
    /// A segment and an offset.
    Far(usize, usize),
    Stack,
    /// The routine's address.
    Entry,
    Result(usize),
}

/// A sum, or what memory holds there. Registers have the values that they had at the entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub terms: Vec<Term>,
    pub load: Option<Width>,
}

const LOADS: [(&str, Width); 3] = [("byte[", Width::Byte), ("word[", Width::Word), ("long[", Width::Long)];
const PARTS: [(&str, Width); 3] = [(".b", Width::Byte), (".w", Width::Word), ("", Width::Long)];

pub(crate) fn register_index(isa: Isa, name: &str) -> Result<usize> {
    let index = isa.registers().iter().position(|register| register.0.eq_ignore_ascii_case(name.trim()));
    index.ok_or_else(|| HookError(format!("`{name}` is not a register of this machine's CPU")))
}

impl Register {
    pub fn whole(index: usize) -> Self {
        Self(index, Width::Long)
    }

    pub fn parse(isa: Isa, text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let part = PARTS.iter().find_map(|&(ending, width)| Some((text.strip_suffix(ending)?, width)));
        let (name, width) = part.unwrap_or((&text, Width::Long));
        Ok(Self(register_index(isa, name)?, width))
    }

    pub fn text(self, isa: Isa) -> String {
        let ending = PARTS.iter().find(|part| part.1 == self.1).map_or("", |part| part.0);
        format!("{}{ending}", isa.registers()[self.0].0)
    }
}

impl Term {
    fn parse(isa: Isa, text: &str) -> Result<Self> {
        let wrong = || HookError(format!("`{text}` is not a number, a register, `entry` or `result1` to `result4`"));
        if let Some((segment, offset)) = text.split_once(':') {
            return Ok(Self::Far(register_index(isa, segment)?, register_index(isa, offset)?));
        }
        if let Some(digits) = text.strip_prefix("result") {
            let index = digits.parse::<usize>().ok().and_then(|count| count.checked_sub(1));
            return index.filter(|&index| index < Results::default().len()).map(Self::Result).ok_or_else(wrong);
        }
        let (sign, size) = text.strip_prefix('-').map_or((1, text), |size| (u32::MAX, size));
        match (text, size.strip_prefix("0x").map_or_else(|| size.parse(), |digits| u32::from_str_radix(digits, 16))) {
            ("sp", _) => Ok(Self::Stack),
            ("entry", _) => Ok(Self::Entry),
            (_, Ok(size)) => Ok(Self::Number(size.wrapping_mul(sign))),
            _ => Register::parse(isa, text).map(Self::Register).map_err(|_| wrong()),
        }
    }

    fn text(self, isa: Isa) -> String {
        match self {
            Self::Number(small @ ..10) => small.to_string(),
            Self::Number(number) if number.cast_signed() < 0 => format!("-{:#X}", number.wrapping_neg()),
            Self::Number(number) => format!("{number:#X}"),
            Self::Register(register) => register.text(isa),
            Self::Far(segment, offset) => format!("{}:{}", isa.registers()[segment].0, isa.registers()[offset].0),
            Self::Stack => "sp".into(),
            Self::Entry => "entry".into(),
            Self::Result(index) => format!("result{}", index + 1),
        }
    }
}

impl Value {
    pub fn sum(terms: impl Into<Vec<Term>>) -> Self {
        Self { terms: terms.into(), load: None }
    }

    pub fn number(number: u32) -> Self {
        Self::sum([Term::Number(number)])
    }

    pub fn on_stack(offset: u32, width: Width) -> Self {
        Self::sum([Term::Stack, Term::Number(offset)]).loaded(width)
    }

    pub fn loaded(self, width: Width) -> Self {
        Self { load: Some(width), ..self }
    }

    pub fn parse(isa: Isa, text: &str) -> Result<Self> {
        let text = text.split_whitespace().collect::<String>().to_lowercase().replace('-', "+-");
        let inner = |&(start, width): &(&str, Width)| Some((text.strip_prefix(start)?.strip_suffix(']')?, Some(width)));
        let (sum, load) = LOADS.iter().find_map(inner).unwrap_or((&text, None));
        let terms = sum.strip_prefix('+').unwrap_or(sum).split('+').map(|term| Term::parse(isa, term));
        Ok(Self { terms: terms.collect::<Result<_>>()?, load })
    }

    pub fn text(&self, isa: Isa) -> String {
        let sum = self.terms.iter().map(|term| term.text(isa)).collect::<Vec<_>>().join(" + ").replace("+ -", "- ");
        LOADS.iter().find(|load| Some(load.1) == self.load).map_or(sum.clone(), |load| format!("{}{sum}]", load.0))
    }

    /// How far up the stack it reaches.
    pub fn stack_bytes(&self) -> u32 {
        match (&self.terms[..], self.load) {
            (&[Term::Stack, Term::Number(offset)], Some(width)) if offset.cast_signed() >= 0 => offset + width.bytes(),
            _ => 0,
        }
    }

    pub fn get(&self, isa: Isa, registers: &Registers, results: &Results, memory: &mut dyn View) -> Option<u32> {
        let term = |term: &Term| match *term {
            Term::Number(number) => number,
            Term::Register(Register(index, width)) => registers[index] & width.mask(),
            Term::Far(segment, offset) => linear(registers[segment], registers[offset]),
            Term::Stack => isa.stack(registers),
            Term::Entry => isa.code(registers),
            Term::Result(index) => results[index],
        };
        let sum = self.terms.iter().map(term).fold(0, u32::wrapping_add);
        let Some(width) = self.load else { return Some(sum) };
        let bytes = &mut [0; 4][..width.bytes() as usize];
        memory.read(sum, bytes)?;
        Some(number(isa.endian(), bytes))
    }
}

#[test]
fn values_are_written_as_they_are_read() {
    for text in ["word[sp + 4]", "entry - 0x120", "d0.w + result2", "long[a4 - 0x10]", "-0x1"] {
        assert_eq!(Value::parse(Isa::M68000, &text.to_uppercase()).unwrap().text(Isa::M68000), text);
    }
    for text in ["", "ax", "result5", "word[sp", "1 +"] {
        assert!(Value::parse(Isa::M68000, text).is_err(), "{text}");
    }
}
