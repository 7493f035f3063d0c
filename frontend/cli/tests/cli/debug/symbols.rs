use std::process::Command;

use super::commands::{DELVE, delve};
use crate::{Bench, fixture};

#[test]
fn labels_persist_and_follow_their_program() {
    let bench = Bench::new();
    delve(&bench).ask("label after_view pc + 3; label bios_ticks 0x46C; label slip; unlabel slip");
    let mut talk = bench.talk(&format!("{DELVE} --set load-segment=2000"));
    talk.says("until after_view", "<after_view>");
    assert_eq!([talk.value("pc - redraw"), talk.value("cs"), talk.value("bios_ticks")], [3, 0x2000, 0x46C]);
    talk.refuses("print slip", "not a number");

    bench.write("old.toml", std::fs::read(fixture("format-1.labels")).unwrap());
    bench.talk(&format!("{DELVE} --labels old.toml")).says("until early", "DELVE.EXE+0x");
    bench.write("notes.txt", "my notes");
    bench.script(&format!("{DELVE} --labels notes.txt"), "label here").says(2, "these are not labels");
    assert_eq!(bench.text("notes.txt"), "my notes");
}

#[test]
fn maps_and_tables_as_tools_and_people_write_them() {
    let bench = Bench::new();
    let mut talk = delve(&bench);
    let base = talk.value("delve.exe");
    let utf16: Vec<u8> = "\u{FEFF}Name\tAddress\r\nf\t$1A2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8], &str, i64); 7] = [
        (
            "delve.map",
            b" Start  Stop   Length Name Class\r\n  Address  Publics by Value\r\n\r\n 0010:00A2 idle  a\r\n",
            "a",
            base + 0x1A2,
        ),
        ("nm.sym", b"00000010 a LIMIT\n000001a2 T b\n         U puts\n", "b", 0x1A2),
        ("ld.map", b" .text  0x00000100  0x24 a.o\n   0x000001a2   c\n   0x00000200   . = ALIGN (4)\n", "c", 0x1A2),
        (
            "ghidra.csv",
            b"\"Name\",\"Location\"\n\"d::e\",\"ram:000001a2\"\n\"puts\",\"External[ ? ]\"\n",
            "d__e",
            0x1A2,
        ),
        ("sheet.csv", b"My symbols;;\n\n Module ; Offset ; Label\nDELVE.EXE;1A2h;e\n;;\n", "e", base + 0x1A2),
        ("text.tsv", &utf16, "f", 0x1A2),
        ("own.toml", b"[[structures]]\nname='g'\nat='position'\nsize=2\n", "&g[3] - position", 6),
    ];
    for (name, bytes, expression, value) in files {
        bench.write(name, bytes);
        assert_eq!(talk.ask(&format!("load-symbols {name}"))["count"], 1, "{name}");
        assert_eq!(talk.value(expression), value, "{name}");
    }
    bench.write("bad.csv", "name,address\nfine,10\nspoilt,1.00E+10\n");
    talk.refuses("load-symbols bad.csv", "line 3: `1.00E+10`");
    talk.refuses("print fine", "not a number");
    bench.write("other.map", "0010:00A2 h\n");
    talk.refuses("load-symbols other.map", "say `in PROGRAM`");
}

#[test]
fn an_elf_file_gives_its_symbols() {
    let bench = Bench::new();
    bench.write("a.s", "LIMIT = 5\nfirst: nop\nsecond: rts\n");
    if Command::new("m68k-linux-gnu-as").current_dir(bench.path("")).arg("a.s").status().is_err() {
        return eprintln!("skipped: m68k-linux-gnu-as is not installed");
    }
    let mut talk = bench.talk("--demo st");
    assert_eq!(talk.ask("load-symbols a.out at 0x8000")["count"], 2);
    talk.says("where 0x8003", "<second+0x1>");
}

#[test]
fn an_overlay_with_no_symbols_is_known_by_its_content() {
    let bench = Bench::new();
    let disc = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/guests/saturn/built/CRESSET.ISO");
    bench.write("disc.iso", std::fs::read(disc).unwrap());
    let mut talk = bench.talk("disc.iso");
    talk.says("until 0x6010002", "0START.BIN+0x2 (file offset 0x2)");
    talk.ask("step 2");
    talk.says("until 0x6010002", "FILM.BIN+0x2 (file offset 0x2)");
    talk.ask("label film_start");
    talk.ask("goto start");
    talk.says("until film_start", "FILM.BIN+0x2 <film_start>");
}
