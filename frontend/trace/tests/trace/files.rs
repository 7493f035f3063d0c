use crate::*;

/// Several sections long.
fn long_trace(desk: &Desk) -> PathBuf {
    // inc ax; add bx,ax; xor cx,bx; jmp to the start
    let spin = desk.com("a", &[0x40, 0x01, 0xC3, 0x31, 0xD9, 0xEB, 0xF9]);
    desk.record("long", spin, &Selection { limit: Some(400_000), ..Selection::default() })
}

/// Made once, from `SUM`, and never again.
#[test]
fn format_1_still_reads() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1.trace");
    let (records, flaw) = read(&path);
    assert_eq!(flaw, None);
    let sums: Vec<_> = records
        .iter()
        .filter(|record| record.pc == 0x1000_012A)
        .map(|record| record.instruction().unwrap().registers[0])
        .collect();
    assert_eq!(sums, [5, 9, 12, 14, 15]);
    let text = shown(&path, "text");
    for part in [
        "write address=0x10200 size=0x2 value=0xF ; SUM.COM+0x8",
        "sound: OPL2 register=0xB0 value=0x21",
        "out address=0x389",
        "data=B9050051",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn a_cut_trace_reads_up_to_the_cut_and_is_never_equal() {
    let desk = Desk::default();
    let whole = long_trace(&desk);
    let (bytes, records) = (fs::read(&whole).unwrap(), read(&whole).0);
    for (length, least) in [(bytes.len() / 10, 15_000), (bytes.len() / 2, 130_000), (bytes.len() - 1, 400_000)] {
        let cut = desk.write("cut", &bytes[..length]);
        let (kept, flaw) = read(&cut);
        assert!(kept.len() >= least && kept == records[..kept.len()], "{} records in {length} bytes", kept.len());
        assert!(flaw.unwrap().contains("cut off"));
        is(compared(&cut, &whole), Verdict::Incomplete);
        is(compared(&cut, &cut), Verdict::Incomplete);
    }
}

#[test]
fn no_cut_or_changed_byte_passes() {
    let desk = Desk::default();
    let whole = desk.record("t", desk.com("a", SUM), &of(&[Kind::Instructions, Kind::Writes, Kind::Os]));
    let (bytes, records) = (fs::read(&whole).unwrap(), read(&whole).0);
    let is_equal = |bytes: &[u8]| {
        compare(&whole, &desk.write("bad", bytes), &CompareOptions::default())
            .is_ok_and(|found| found.verdict == Verdict::Equal)
    };
    assert!(is_equal(&bytes));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let (place, mut changed) = (random.usize(..bytes.len()), bytes.clone());
        assert!(!is_equal(&bytes[..place]), "cut at {place}");
        changed[place] ^= random.u8(1..);
        // A few bits of a compressed frame mean nothing.
        assert!(!is_equal(&changed) || read(&desk.path("bad")).0 == records, "changed at {place}");
    }
}

#[test]
fn seeking_gives_what_reading_does() {
    let desk = Desk::default();
    let path = long_trace(&desk);
    let records = read(&path).0;
    let last_frame = records.last().unwrap().frame;
    for position in [Position::Record(2), Position::Record(333_333), Position::Frame(last_frame), Position::Frame(1)] {
        let (mut trace, mut record) = (Trace::open(&path).unwrap(), Record::default());
        trace.seek(position).unwrap();
        assert!(trace.read(&mut record).unwrap());
        let expected = records.iter().find(|record| match position {
            Position::Record(number) => record.number == number,
            Position::Frame(frame) => record.frame == frame,
        });
        assert_eq!(Some(&record), expected);
        assert!(record.number < 1000 || trace.facts().symbol(&record).unwrap().starts_with("SUM.COM+"));
    }
}

#[test]
fn empty_and_foreign_files_are_not_equal() {
    let desk = Desk::default();
    let none = desk.record("none", desk.com("a", SUM), &of(&[Kind::Draw]));
    is(compared(&none, &none), Verdict::Incomplete);
    let mut later = fs::read(&none).unwrap();
    later[16] = 2;
    for (content, message) in [(&b""[..], "is empty"), (b"hello\n", "not a trace"), (&later, "later release")] {
        let path = desk.write("other", content);
        assert!(compare(&path, &path, &CompareOptions::default()).unwrap_err().to_string().contains(message));
    }
}
