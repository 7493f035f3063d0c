//! The 8086 and the 80286, in NASM's syntax.

use iced_x86::{Decoder, DecoderOptions, Formatter, Mnemonic, NasmFormatter, OpKind, Register};

use super::{Flow, LONGEST_INSTRUCTION, Shape};

const POP_CS: u8 = 0x0F;
const LOCK: u8 = 0xF0;

pub(super) fn in_segment_of(pc: u32, offset: u16) -> u32 {
    pc & !0xFFFF | u32::from(offset)
}

fn is_prefix(byte: u8) -> bool {
    matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0xF0..=0xF3)
}

/// The 8086 ignores a bit of each opcode that later processors gave a meaning.
pub(super) fn decode_8086(pc: u32, mut bytes: [u8; LONGEST_INSTRUCTION], text: Option<&mut String>) -> Shape {
    for (byte, length) in bytes.iter_mut().zip(1..) {
        match *byte {
            POP_CS => {
                text.into_iter().for_each(|text| text.push_str("pop cs"));
                return Shape { flow: Flow::Jump, ..Shape::plain(length) };
            }
            0x60..=0x6F => *byte |= 0x10,
            0xC0 | 0xC1 | 0xC8 | 0xC9 => *byte |= 0x02,
            0xF1 => *byte = LOCK,
            _ => {}
        }
        if !is_prefix(*byte) {
            break;
        }
    }
    decode(pc, &bytes, text)
}

pub(super) fn decode(pc: u32, bytes: &[u8], text: Option<&mut String>) -> Shape {
    let options = DecoderOptions::NO_INVALID_CHECK | DecoderOptions::LOADALL286 | DecoderOptions::OLD_FPU;
    let decoded = Decoder::with_ip(16, bytes, (pc & 0xFFFF).into(), options).decode();
    let is_later = match bytes[bytes.iter().take_while(|&&byte| is_prefix(byte)).count()..] {
        [0x64..=0x67, ..] => true,
        [0x0F, second, ..] => second > 6,
        _ => false,
    };
    if decoded.is_invalid() || is_later {
        text.into_iter().for_each(|text| *text = format!("db {:#04X}", bytes[0]));
        return Shape::plain(1);
    }
    if let Some(text) = text {
        let mut formatter = NasmFormatter::new();
        let style = formatter.options_mut();
        style.set_hex_prefix("0x");
        style.set_hex_suffix("");
        style.set_show_branch_size(false);
        style.set_space_after_operand_separator(true);
        formatter.format(&decoded, text);
    }
    let target = match decoded.op0_kind() {
        OpKind::NearBranch16 => Some(in_segment_of(pc, decoded.near_branch16())),
        OpKind::FarBranch16 => Some(u32::from(decoded.far_branch_selector()) << 16 | u32::from(decoded.far_branch16())),
        _ => None,
    };
    let flow = match decoded.mnemonic() {
        Mnemonic::Jmp => Flow::Jump,
        Mnemonic::Call => Flow::Call,
        Mnemonic::Ret | Mnemonic::Retf => Flow::Return,
        Mnemonic::Int | Mnemonic::Int3 | Mnemonic::Into => Flow::Trap,
        Mnemonic::Iret => Flow::ExceptionReturn,
        _ if target.is_some() => Flow::Branch,
        _ => Flow::Next,
    };
    // Only the code segment is known without the registers.
    let is_in_code = decoded.segment_prefix() == Register::CS
        && decoded.op_kinds().any(|kind| kind == OpKind::Memory)
        && (decoded.memory_base(), decoded.memory_index()) == (Register::None, Register::None);
    let operand = is_in_code.then(|| (pc >> 16 << 4) + (decoded.memory_displacement32() & 0xFFFF));
    Shape { flow, target, operand, ..Shape::plain(decoded.len() as u8) }
}
