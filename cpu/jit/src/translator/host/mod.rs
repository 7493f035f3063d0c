//! What the back ends share. Each gives an [`Assembler`] its `copy` and `op`, and assembles the [`Stubs`].

/// The offset of a field of the context.
macro_rules! field {
    ($name:ident) => {
        std::mem::offset_of!(crate::translator::context::Context, $name) as i32
    };
}

#[cfg_attr(target_arch = "x86_64", path = "x64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod back_end;

use dynasmrt::{DynamicLabel, DynasmLabelApi, VecAssembler};
use undercroft_cpu::Endian;

pub use self::back_end::{REGISTER_COUNT, stubs};
use super::schedule::Address;

type Code = VecAssembler<back_end::Relocation>;

/// The addresses of the code that all blocks share.
#[derive(Clone, Copy)]
pub struct Stubs {
    /// An [`Entrance`](super::context::Entrance).
    pub enter: usize,
    pub untranslated: usize,
    pub trampoline: usize,
}

impl Stubs {
    /// From offsets in their code to addresses.
    pub fn at(self, base: usize) -> Self {
        Self { enter: base + self.enter, untranslated: base + self.untranslated, trampoline: base + self.trampoline }
    }
}

/// Assembles one block. Its code runs at any address.
pub struct Assembler<'a> {
    code: Code,
    labels: Vec<DynamicLabel>,
    endian: Endian,
    marks_offset: i32,
    block: u32,
    /// Gives the index of the link for a guest PC.
    link: &'a mut dyn FnMut(u32) -> usize,
}

impl<'a> Assembler<'a> {
    pub fn new(endian: Endian, marks_offset: usize, block: u32, link: &'a mut dyn FnMut(u32) -> usize) -> Self {
        let marks_offset = i32::try_from(2 * marks_offset).expect("guest memory is within a displacement's reach") / 2;
        Self { code: Code::new(0), labels: Vec::new(), endian, marks_offset, block, link }
    }

    /// None if a branch cannot reach its label.
    pub fn finish(self) -> Option<Vec<u8>> {
        self.code.finalize().ok()
    }

    fn label(&mut self, index: usize) -> DynamicLabel {
        while self.labels.len() <= index {
            self.labels.push(self.code.new_dynamic_label());
        }
        self.labels[index]
    }

    pub fn place_label(&mut self, index: usize) {
        let label = self.label(index);
        self.code.dynamic_label(label);
    }

    /// The offset in the context of the link to a guest PC.
    fn link_to(&mut self, pc: u32) -> i32 {
        field!(links) + (size_of::<usize>() * (self.link)(pc)) as i32
    }

    /// Where the marks of the byte at `address` are.
    fn marks_of<T>(&self, address: Address<T>) -> Address<T> {
        Address { offset: address.offset.wrapping_add(self.marks_offset as u32), ..address }
    }
}
