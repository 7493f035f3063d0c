//! Exec's doubly linked lists. A header is two overlapping nodes: the one before the first, and the one after the last.

use undercroft_amiga::Context;

use crate::layout::{LN_NAME, LN_PRI, Record, name_at};

const SUCC: u32 = 0;
const PRED: u32 = 4;
/// A list that the guest has damaged may never end.
const MOST_NODES: usize = 256;

#[derive(Clone, Copy)]
pub struct List(pub u32);

impl List {
    fn end(self) -> Record {
        Record(self.0.wrapping_add(PRED))
    }

    pub fn clear(self, guest: &mut Context) {
        Record(self.0).set(guest, SUCC, self.end().0);
        self.end().set(guest, SUCC, 0);
        self.end().set(guest, PRED, self.0);
    }

    pub fn nodes(self, guest: &mut Context) -> Vec<Record> {
        let (mut nodes, mut node) = (Vec::new(), Record(guest.read32(self.0)));
        while let (next @ 1.., ..MOST_NODES) = (node.get(guest, SUCC), nodes.len()) {
            nodes.push(std::mem::replace(&mut node, Record(next)));
        }
        nodes
    }

    pub fn find(self, guest: &mut Context, name: &str) -> Option<Record> {
        self.nodes(guest).into_iter().find(|node| {
            let address = node.get(guest, LN_NAME);
            name_at(guest, address) == name
        })
    }

    pub fn add_head(self, guest: &mut Context, node: Record) {
        let first = Record(guest.read32(self.0));
        insert_before(guest, first, node);
    }

    pub fn add_tail(self, guest: &mut Context, node: Record) {
        insert_before(guest, self.end(), node);
    }

    /// After all those whose priority is as high.
    pub fn enqueue(self, guest: &mut Context, node: Record) {
        let nodes = self.nodes(guest);
        let mut priority = |node: Record| guest.read8(node.at(LN_PRI)).cast_signed();
        let next = nodes.into_iter().find(|&other| priority(other) < priority(node));
        insert_before(guest, next.unwrap_or(self.end()), node);
    }
}

fn insert_before(guest: &mut Context, next: Record, node: Record) {
    let previous = Record(next.get(guest, PRED));
    link(guest, previous, node);
    link(guest, node, next);
}

pub fn remove(guest: &mut Context, node: Record) {
    let (previous, next) = (Record(node.get(guest, PRED)), Record(node.get(guest, SUCC)));
    link(guest, previous, next);
}

fn link(guest: &mut Context, first: Record, second: Record) {
    first.set(guest, SUCC, second.0);
    second.set(guest, PRED, first.0);
}
