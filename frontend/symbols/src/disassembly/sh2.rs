//! The SH-2, in Hitachi's syntax.

use superh::{ControlFlow, DecodeOptions, DecodeResult, FormatOptions};

use super::{Flow, Shape};

const LENGTH: u8 = 2;

pub(super) fn decode(pc: u32, opcode: u16, text: Option<&mut String>) -> Shape {
    let decoded = superh::decode(opcode, &DecodeOptions::new(superh::Architecture::Sh2));
    text.into_iter().for_each(|text| *text = decoded.display_at(pc, &FormatOptions::default()).to_string());
    let DecodeResult::Instruction(instruction) = decoded else { return Shape::plain(LENGTH) };
    let flow = match instruction.control_flow() {
        ControlFlow::Conditional { .. } => Flow::Branch,
        ControlFlow::Direct { call: true, .. } | ControlFlow::Indirect { call: true, .. } => Flow::Call,
        ControlFlow::Direct { .. } | ControlFlow::Indirect { .. } => Flow::Jump,
        ControlFlow::Return { exception: true, .. } => Flow::ExceptionReturn,
        ControlFlow::Return { .. } => Flow::Return,
        ControlFlow::Trap => Flow::Trap,
        _ => Flow::Next,
    };
    Shape {
        length: LENGTH,
        flow,
        has_delay_slot: instruction.has_delay_slot(),
        target: instruction.at(pc).branch_target().map(|address| address.value()),
        operand: instruction.at(pc).pc_relative_address().map(|address| address.value()),
    }
}
