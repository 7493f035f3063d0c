//! Which bits of which values matter.

use undercroft_cpu::{Binary, Slot};

use crate::translator::graph::{Graph, Id, Node};

/// For each node, the bits that can affect the given bits of the `roots`.
pub fn demanded_bits(graph: &Graph, roots: impl IntoIterator<Item = (Id, u32)>) -> Vec<u32> {
    let mut demanded = vec![0; graph.len()];
    for (id, bits) in roots {
        demanded[id.index()] |= bits;
    }
    // A node is always younger than its operands.
    for id in graph.ids().rev() {
        let bits = demanded[id.index()] & graph.possible(id);
        if bits != 0 {
            for (place, operand) in graph.operands(id).enumerate() {
                demanded[operand.index()] |= of_operand(graph, graph.node(id), place, bits);
            }
        }
    }
    demanded
}

fn of_operand(graph: &Graph, node: Node, place: usize, bits: u32) -> u32 {
    match node {
        Node::Binary(operation, _, right) => match (operation, graph.known(right)) {
            (Binary::And, Some(mask)) => bits & mask,
            (Binary::And | Binary::Or | Binary::Xor, _) => bits,
            (Binary::Add | Binary::Sub | Binary::Mul, _) => u32::MAX >> bits.leading_zeros(),
            (Binary::Shl, Some(count)) => bits.wrapping_shr(count),
            (Binary::Shr, Some(count)) => bits.wrapping_shl(count),
            (Binary::Compare(_, width), _) => width.mask(),
            _ => u32::MAX,
        },
        Node::SignExtend(from, _) if bits <= from.mask() => bits,
        Node::Select(..) if place > 0 => bits,
        _ => u32::MAX,
    }
}

/// Whether a value has these bits straight from a slot.
pub fn passes_on(graph: &Graph, value: Id, slot: Slot, bits: u32) -> bool {
    let lacks = |id| graph.possible(id) & bits == 0;
    match graph.node(value) {
        Node::Slot(found) => found == slot,
        Node::Binary(Binary::And, left, mask) => {
            graph.known(mask).is_some_and(|mask| mask & bits == bits) && passes_on(graph, left, slot, bits)
        }
        Node::Binary(Binary::Or, left, right) => {
            lacks(right) && passes_on(graph, left, slot, bits) || lacks(left) && passes_on(graph, right, slot, bits)
        }
        _ => false,
    }
}
