use crate::*;

fn in_program(what: &[Kind]) -> Selection {
    Selection { modules: vec!["sum".into()], ..of(what) }
}

fn offsets(path: &Path) -> Vec<u32> {
    read(path).0.iter().map(|record| record.pc - 0x1000_0000).collect()
}

#[test]
fn instructions_have_the_registers_before_them() {
    let desk = Desk::default();
    let path = desk.record("t", desk.com("a", SUM), &in_program(&[]));
    let sums: Vec<_> = read(&path)
        .0
        .iter()
        .filter(|record| record.pc == 0x1000_012A)
        .map(|record| record.instruction().unwrap().registers[..2].to_vec())
        .collect();
    assert_eq!(sums, [[5, 5], [9, 4], [12, 3], [14, 2], [15, 1]]);
    assert_eq!(offsets(&path)[..5], [0x100, 0x103, 0x104, 0x126, 0x128]);
    assert_eq!(offsets(&path).last(), Some(&0x11D));
    let text = shown(&path, "text");
    let line = text.lines().nth(4).unwrap();
    assert!(
        line.contains("1000:0128  add ax,") && line.contains("ax=0000 cx=0005") && line.ends_with("; SUM.COM+0x28"),
        "{line}"
    );
}

#[test]
fn accesses_are_filtered_by_address_and_port() {
    let desk = Desk::default();
    let selection = Selection {
        addresses: vec!["1000:0200..1000:0302".into()],
        ports: vec!["0x389".into()],
        ..in_program(&[Kind::Writes, Kind::Sound])
    };
    let path = desk.record("t", desk.com("a", SUM), &selection);
    let access = |record: &Record| {
        if let Body::Access(access) = record.body {
            Some((record.pc & 0xFFFF, access.address, access.size, access.value))
        } else {
            None
        }
    };
    let accesses: Vec<_> = read(&path).0.iter().filter_map(access).collect();
    assert_eq!(
        accesses,
        [(0x108, 0x10200, 2, 15), (0x10E, 0x10300, 1, 15), (0x10E, 0x10301, 1, 15), (0x119, 0x389, 1, 0x21)]
    );
    let sound = events(&path).pop().unwrap();
    assert_eq!((&*sound.name, sound.number("register"), sound.number("value")), ("OPL2", Some(0xB0), Some(0x21)));
}

#[test]
fn a_loaded_file_is_a_block_with_its_bytes() {
    let desk = Desk::default();
    let selection = Selection { addresses: vec!["1000:0100".into()], ..of(&[Kind::Writes, Kind::Disk, Kind::Os]) };
    let events = events(&desk.record("t", desk.com("a", SUM), &selection));
    assert!(
        events.iter().any(|event| event.kind == Kind::Writes && event.field("data") == Some(&Value::Bytes(SUM.into()))),
        "{events:?}"
    );
    assert!(events.iter().any(|event| event.kind == Kind::Disk && event.name.ends_with("SUM.COM")));
    assert!(events.iter().any(|event| event.kind == Kind::Os && event.name == "trap 21"));
}

#[test]
fn a_call_has_its_arguments_and_its_result() {
    let desk = Desk::default();
    // The second is the head of a loop, and is entered once.
    for routine in ["1000:0126", "1000:0128"] {
        let selection = Selection { calls: vec![routine.into()], ..Selection::default() };
        let [call, back] = &events(&desk.record("t", desk.com("a", SUM), &selection))[..] else { panic!() };
        assert_eq!(
            (&*call.name, call.number("cx"), &*back.name, back.number("ax")),
            ("call", Some(5), "return", Some(15))
        );
        assert!(call.field("stack").unwrap().to_string().starts_with("07010500"));
    }
}

#[test]
fn triggers_fall_on_the_instruction() {
    let desk = Desk::default();
    let between = |start: &str, stop: &str, repeat| {
        let selection =
            Selection { start: Some(start.into()), stop: Some(stop.into()), repeat, ..Selection::default() };
        offsets(&desk.record("t", desk.com("a", SUM), &selection))
    };
    assert_eq!(between("pc == 1000:0128 && cx == 2", "pc == 1000:0107", false), [0x128, 0x12A, 0x128, 0x12A, 0x12C]);
    assert_eq!(between("pc == 1000:0128", "pc == 1000:012A", true), [0x128; 5]);
    let limited = Selection { pcs: vec!["1000:0126..1000:012A".into()], limit: Some(3), ..Selection::default() };
    assert_eq!(offsets(&desk.record("t", desk.com("a", SUM), &limited)), [0x126, 0x128, 0x128]);
}

#[test]
fn what_never_happens_is_said() {
    let desk = Desk::default();
    let outcome = |selection| {
        desk.try_record("t", desk.com("a", SUM), &selection)
            .map_or_else(|error| error.to_string(), |summary| summary.unmet.unwrap())
    };
    assert!(
        outcome(Selection { start: Some("pc == 2000:0000".into()), ..Selection::default() }).contains("never held")
    );
    assert!(outcome(Selection { modules: vec!["other".into()], ..Selection::default() }).contains("SUM.COM"));
    assert!(outcome(Selection { cpus: vec!["slave".into()], ..Selection::default() }).contains("no `slave`"));
    assert!(outcome(Selection { pcs: vec!["0x20..0x10".into()], ..Selection::default() }).contains("holds nothing"));
}

#[test]
fn tracing_changes_nothing_and_misses_nothing() {
    let desk = Desk::default();
    let everything = [
        Kind::Instructions,
        Kind::Reads,
        Kind::Writes,
        Kind::Dma,
        Kind::Interrupts,
        Kind::Os,
        Kind::Disk,
        Kind::Draw,
        Kind::Sound,
        Kind::Hashes,
    ];
    for (kind, frames) in
        [(MachineKind::Pc, 4), (MachineKind::St, 20), (MachineKind::Amiga, 20), (MachineKind::Saturn, 2)]
    {
        let mut plain = Session::start(demo(kind, frames)).unwrap();
        plain.run().unwrap();
        let mut trace = Trace::open(&desk.record("t", demo(kind, frames), &of(&everything))).unwrap();
        let (mut record, mut counts, mut state) = (Record::default(), [0; 3], None);
        while trace.read(&mut record).unwrap() {
            match &record.body {
                Body::Instruction(_) => counts[usize::from(record.cpu)] += 1,
                Body::Event(event) if event.kind == Kind::Hashes => state = event.field("state").cloned(),
                _ => {}
            }
        }
        assert_eq!(state, Some(Value::Text(plain.machine().save().state_hash())), "{kind}");
        plain
            .machine()
            .cpus()
            .iter()
            .zip(counts)
            .for_each(|(cpu, count)| assert_eq!(cpu.instructions, count, "{kind} {}", cpu.name));
    }
}

#[test]
fn a_guests_name_stays_text() {
    let desk = Desk::default();
    let path = desk.record(
        "t",
        media(&desk.write("a/@SUM.COM", SUM)),
        &Selection { modules: vec!["@sum".into()], ..Selection::default() },
    );
    let csv = shown(&path, "csv");
    assert!(csv.starts_with("record,frame,cycle,") && csv.lines().nth(1).unwrap().contains(",'@SUM.COM+0x0,"), "{csv}");
    let first: serde_json::Value = serde_json::from_str(shown(&path, "jsonl").lines().nth(1).unwrap()).unwrap();
    assert_eq!(
        (&first["symbol"], &first["code"], &first["fields"]["cx"]),
        (&"@SUM.COM+0x3".into(), &"51".into(), &5.into())
    );
    let direct = desk.record(
        "t.csv",
        media(&desk.path("a/@SUM.COM")),
        &Selection { modules: vec!["@sum".into()], ..Selection::default() },
    );
    assert_eq!(fs::read_to_string(direct).unwrap(), csv);
}
