//! An expression's value, from whatever is known.

use undercroft_machine::{Architecture, Core, Endian, Frame, MOST_REGISTERS, Machine};

use super::{HASH_DIGITS, Node, Notation, Operator};
use crate::capture::frame_hash;

pub(super) struct Facts<'a> {
    pub notation: &'static Notation,
    /// The CPU's.
    pub space: usize,
    pub pc: u32,
    pub symbols: &'a [Option<u32>],
    /// Absent in the middle of a run.
    pub machine: Option<&'a dyn Machine>,
    /// Present only in the middle of a run.
    pub core: Option<&'a dyn Core>,
    pub picture: Option<&'a Frame>,
    pub phrases_seen: &'a [bool],
}

impl Facts<'_> {
    pub fn value(&self, node: &Node) -> Option<i64> {
        Some(match node {
            Node::Number(value) => *value,
            Node::Frame => self.machine?.counters().frames as i64,
            Node::Cycles => self.machine?.counters().cycles as i64,
            Node::Instructions => self.machine?.counters().instructions as i64,
            Node::Pc => (self.notation.linear_pc)(self.pc).into(),
            Node::PcField(field) => field.of(self.pc),
            Node::Register { cpu, index, field } => field.of(self.register(*cpu, *index)?),
            Node::In(_, address) | Node::Record(_, _, address) => self.value(address)?,
            Node::Member(field, memory) => field.of(self.value(memory)? as u32),
            Node::Symbol(index) => self.symbols[*index]?.into(),
            Node::Phrase(index) => (*self.phrases_seen.get(*index)?).into(),
            Node::Memory { bytes, address } => self.memory(*bytes, address)?,
            Node::Pixel(place) => self.region(&place[0], &place[1], 1, 1)?.pixels[0].into(),
            Node::Hash(None) => short_hash(self.picture?)?,
            Node::Hash(Some(rectangle)) => {
                let [x, y, width, height] = &**rectangle;
                short_hash(&self.region(x, y, self.size(width)?, self.size(height)?)?)?
            }
            Node::Not(inner) => (self.value(inner)? == 0).into(),
            Node::Binary(operator, sides) => self.binary(*operator, sides)?,
        })
    }

    fn size(&self, node: &Node) -> Option<usize> {
        u32::try_from(self.value(node)?).ok().map(|size| size as usize)
    }

    fn register(&self, cpu: usize, index: usize) -> Option<u32> {
        let Some(core) = self.core else { return Some(self.machine?.cpus()[cpu].registers[index].value) };
        let mut values = [0; MOST_REGISTERS];
        core.registers(&mut values);
        (core.cpu() == cpu).then_some(values[index])
    }

    fn memory(&self, length: usize, address: &Node) -> Option<i64> {
        let space = address.space().unwrap_or(self.space);
        let (address, bytes) = (u32::try_from(self.value(address)?).ok()?, &mut [0; 4][..length]);
        let is_little_endian = if let Some(machine) = self.machine {
            machine.peek(space, address, bytes);
            machine.spaces()[space].endian == Endian::Little
        } else {
            let core = self.core.filter(|_| space == self.space)?;
            core.peek(address, bytes);
            matches!(core.architecture(), Architecture::I8086 | Architecture::I80286)
        };
        if is_little_endian {
            bytes.reverse();
        }
        Some(bytes.iter().fold(0, |value, &byte| value << 8 | i64::from(byte)))
    }

    /// Unknown unless it lies wholly in the picture.
    fn region(&self, x: &Node, y: &Node, width: usize, height: usize) -> Option<Frame> {
        let (picture, x, y) = (self.picture?, self.size(x)?, self.size(y)?);
        (x + width <= picture.width && y + height <= picture.height).then(|| {
            let rows = (y..y + height).flat_map(|row| &picture.pixels[row * picture.width + x..][..width]);
            Frame { width, height, pixels: rows.copied().collect() }
        })
    }

    fn binary(&self, operator: Operator, [left, right]: &[Node; 2]) -> Option<i64> {
        if let Operator::And | Operator::Or = operator {
            // One side can decide while the other is unknown.
            let decisive = operator == Operator::Or;
            let truth = |node| self.value(node).map(|value| value != 0);
            let left = truth(left);
            if left == Some(decisive) {
                return Some(decisive.into());
            }
            let right = truth(right)?;
            return (right == decisive || left.is_some()).then_some(right.into());
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        Some(match operator {
            Operator::Equal => (left == right).into(),
            Operator::Unequal => (left != right).into(),
            Operator::Less => (left < right).into(),
            Operator::AtMost => (left <= right).into(),
            Operator::Greater => (left > right).into(),
            Operator::AtLeast => (left >= right).into(),
            Operator::BitOr | Operator::Or => left | right,
            Operator::BitXor => left ^ right,
            Operator::BitAnd | Operator::And => left & right,
            Operator::ShiftLeft => left.checked_shl(right.try_into().ok()?)?,
            Operator::ShiftRight => left.checked_shr(right.try_into().ok()?)?,
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide => left.checked_div(right)?,
            Operator::Remainder => left.checked_rem(right)?,
        })
    }
}

fn short_hash(picture: &Frame) -> Option<i64> {
    i64::from_str_radix(&frame_hash(picture)[..HASH_DIGITS], 16).ok()
}
