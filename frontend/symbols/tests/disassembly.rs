use std::collections::BTreeMap;
use std::process::Command;

use undercroft_machine::Architecture::{self, I8086, I80286, M68000, Sh2};
use undercroft_symbols::{Flow, Symbols, disassemble};

fn check(architecture: Architecture, pc: u32, bytes: &[u8], text: &str, flow: Flow, target: Option<u32>) {
    let found = disassemble(architecture, pc, bytes);
    let shape = found.shape;
    assert_eq!((&*found.text, usize::from(shape.length), shape.flow, shape.target), (text, bytes.len(), flow, target));
}

#[test]
fn x86_follows_each_model() {
    let pc = 0x0824_FFF0;
    check(I80286, pc, &[0xE8, 0x20, 0x00], "call 0x0013", Flow::Call, Some(0x0824_0013));
    check(I80286, pc, &[0x9A, 0x34, 0x12, 0x00, 0xF0], "call 0xF000:0x1234", Flow::Call, Some(0xF000_1234));
    check(I80286, pc, &[0x26, 0x88, 0x01], "mov [es:bx+di], al", Flow::Next, None);
    check(I80286, pc, &[0xCD, 0x21], "int 0x21", Flow::Trap, None);
    check(I80286, pc, &[0x66], "db 0x66", Flow::Next, None);
    check(I80286, pc, &[0xC9], "leave", Flow::Next, None);
    check(I8086, pc, &[0xC9], "retf", Flow::Return, None);
    check(I8086, pc, &[0x64, 0x02], "je 0xFFF4", Flow::Branch, Some(0x0824_FFF4));
    check(I8086, pc, &[0x0F], "pop cs", Flow::Jump, None);
}

#[test]
fn m68000_operands() {
    let plain = |bytes, text| check(M68000, 0x1000, bytes, text, Flow::Next, None);
    plain(&[0x48, 0xE7, 0x07, 0x18], "movem.l d5-d7/a3-a4,-(a7)");
    plain(&[0x4C, 0xBA, 0x01, 0x81, 0x00, 0x10], "movem.w $1014(pc),d0/d7/a0");
    plain(&[0x31, 0xFC, 0x07, 0x77, 0x82, 0x40], "move.w #$777,$FFFF8240.w");
    plain(&[0xD4, 0x70, 0x98, 0xF0], "add.w -$10(a0,a1.l),d2");
    plain(&[0x4E, 0x56, 0xFF, 0xF4], "link a6,#-$C");
    plain(&[0x70, 0xFF], "moveq #-1,d0");
    check(M68000, 0x1000, &[0x51, 0xC8, 0xFF, 0xFC], "dbf d0,$FFE", Flow::Branch, Some(0xFFE));
    check(M68000, 0x1000, &[0x61, 0x10], "bsr.s $1012", Flow::Call, Some(0x1012));
    check(M68000, 0x1000, &[0xA0, 0x00], "dc.w $A000", Flow::Trap, None);
}

#[test]
fn sh2_flow() {
    check(Sh2, 0x0601_0000, &[0xB0, 0x02], "bsr 0x6010008", Flow::Call, Some(0x0601_0008));
    check(Sh2, 0x0601_0000, &[0x00, 0x0B], "rts", Flow::Return, None);
    assert!(disassemble(Sh2, 0, &[0x00, 0x0B]).shape.has_delay_slot);
    assert_eq!(disassemble(Sh2, 0x0601_0002, &[0xD4, 0x06]).shape.operand, Some(0x0601_001C));
}

#[test]
fn every_68000_opcode_has_the_name_and_length_that_objdump_gives() {
    const SLOT: usize = 12;
    let slot = |opcode: u16| [opcode, 0x4E71, 0x4E71, 0x4E71, 0x4E71, 0x4E71].map(u16::to_be_bytes).concat();
    // A byte displacement of -1 means a long one to later processors, and to objdump.
    let is_compared = |&opcode: &u16| opcode & 0xF0FF != 0x60FF;
    let slots = (0..=u16::MAX).filter(is_compared).map(slot);
    let slots: Vec<_> = slots.filter(|bytes| !disassemble(M68000, 0, bytes).text.starts_with("dc.w")).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, slots.concat()).unwrap();
    let arguments = ["-D", "-b", "binary", "-m", "m68k:68000", "--no-show-raw-insn"];
    let Ok(output) = Command::new("m68k-linux-gnu-objdump").args(arguments).arg(file.path()).output() else {
        return eprintln!("skipped: m68k-linux-gnu-objdump is not installed");
    };
    let listing = String::from_utf8(output.stdout).unwrap();
    let lines = listing.lines().filter_map(|line| line.trim().split_once(":\t"));
    let theirs: BTreeMap<_, _> = lines.map(|(at, text)| (usize::from_str_radix(at, 16).unwrap(), text)).collect();
    assert!(slots.len() > 45_000);
    for (index, bytes) in slots.iter().enumerate() {
        let (ours, mut rest) = (disassemble(M68000, 0, bytes), theirs.range(index * SLOT..));
        let ((start, text), (end, _)) = (rest.next().unwrap(), rest.next().unwrap());
        let [our_name, name] = [&*ours.text, text].map(|text| text.split(' ').next().unwrap().replace('.', ""));
        assert_eq!(usize::from(ours.shape.length), end - start, "{} against {text}", ours.text);
        assert!(name == our_name || name == our_name.clone() + "w", "{} against {text}", ours.text);
    }
}

#[test]
fn every_title_s_symbols_are_taken() {
    let with_names =
        undercroft_titles::titles().iter().filter(|title| Symbols::of_title(&title.id).names().count() > 0);
    assert!(with_names.count() >= 3);
}
