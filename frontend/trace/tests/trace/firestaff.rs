use crate::*;

const RAM: &str = "FIRESTAFF_NEXUS_SH2_RAM_WRITE_TRACE_V1
addr=0x06010001 size=1 value=0x00420000 pc0=0x06004010 pc1=0x00000200
addr=0x06010004 size=4 value=0x12345678 pc0=0x06004020 pc1=0x00000200
";

#[test]
fn rows_allow_for_fetches_and_idle_lanes() {
    let desk = Desk::default();
    let (a, with) = (desk.write("a", RAM), |line, old, new| desk.write("b", planted(RAM, line, old, new)));
    is(compared(&a, &with(2, "0x00420000", "0xff42ffff")), Verdict::Equal);
    is(compared(&a, &with(2, "4010", "400c")), Verdict::Equal);
    is(compared(&a, &desk.write("b", RAM.trim_end())), Verdict::Equal);
    assert_eq!(parting(compared(&a, &with(2, "0x0042", "0x0043"))), "line 2: value=0x420000/0x430000");
    assert_eq!(parting(compared(&a, &with(3, "4020", "4030"))), "line 3: pc0=0x6004020/0x6004030");
    let cut = desk.write("b", &RAM[..RAM.len() - 3]);
    is(compared(&cut, &cut), Verdict::Incomplete);
}

#[test]
fn a_trace_at_the_row_limit_is_incomplete() {
    let desk = Desk::default();
    for (name, row, limit) in [("CD_READ_TRACE_V1", "lba=16\n", 100_000), ("SMPC_READ_TRACE_V2", "smpc=0x10\n", 65_536)]
    {
        let full = desk.write("a", format!("FIRESTAFF_NEXUS_{name}\n{}", row.repeat(limit)));
        assert!(is(compared(&full, &full), Verdict::Incomplete).summary.contains("limit"));
    }
}

#[test]
fn the_saturns_rehearsal_is_written_and_found_again() {
    let (desk, run) = (Desk::default(), || demo(MachineKind::Saturn, 150));
    let selection = Selection {
        addresses: ["0x05B00000..0x05B01000", "0x05C00000..0x05C00100", "0x05F80000..0x05F80200"]
            .map(Into::into)
            .into(),
        ..of(&[Kind::Writes, Kind::Disk])
    };
    let ours = desk.record("ours", run(), &selection);
    for (name, shape) in [
        ("VDP2_WRITE_TRACE_V1", "area=regs addr=0x180000 size=2 value=0x"),
        ("vdp1-vram-write", "\nframe="),
        ("MAIN_SCSP_WRITE_TRACE_V1", "addr=0x00100400 size="),
        ("CD_READ_TRACE_V1", "\nlba="),
    ] {
        let text = shown(&ours, name);
        assert!(text.starts_with("FIRESTAFF_NEXUS_") && text.contains(shape), "{}", &text[..text.len().min(500)]);
        assert!(!name.contains("vdp1") || !text.contains("value=0x0000"));
        is(compared(&ours, &desk.write("theirs", &text)), Verdict::Equal);
    }
    let text = shown(&ours, "VDP2_WRITE_TRACE_V1");
    let start: String = text.split_inclusive('\n').take(40).collect();
    let changed = desk.write("theirs", planted(&start, 30, "size=2", "size=1"));
    assert!(parting(compared(&ours, &changed)).starts_with("line 30: size=0x2/0x1"));
    let sectors: String = shown(&ours, "cd-read").split_inclusive('\n').take(3).collect();
    is(compare_against(&desk.write("theirs", sectors), run(), &CompareOptions::default()).unwrap(), Verdict::Equal);
}

#[test]
fn the_pads_report_is_read_from_the_smpc() {
    let desk = Desk::default();
    let run = Options { input: Some(desk.write("pad", "128:start:9")), ..demo(MachineKind::Saturn, 130) };
    let selection = Selection {
        addresses: vec!["0x00100000..0x00100080".into()],
        start: Some("frame == 124".into()),
        ..of(&[Kind::Reads, Kind::Instructions])
    };
    let ours = desk.record("ours", run, &selection);
    let text = shown(&ours, "smpc-read");
    // OREG2 has the first eight buttons, and Start is its bit 3.
    let buttons: Vec<_> = text.lines().filter_map(|row| row.split_once(" cpu=0 smpc=0x12 value=")).collect();
    assert!(buttons[0].1.starts_with("0xff pc_id=0x06") && buttons.last().unwrap().1.starts_with("0xf7 "), "{text}");

    // Each frame's rows begin alike, so the last frame's are found only by trying each.
    let last = format!("{} ", buttons.last().unwrap().0);
    let tail: String =
        text.split_inclusive('\n').filter(|row| row.starts_with("FIRE") || row.starts_with(&last)).collect();
    is(compared(&ours, &desk.write("theirs", tail)), Verdict::Equal);
}

#[test]
fn the_discs_words_are_followed_into_ram() {
    let desk = Desk::default();
    let selection = Selection { start: Some("frame == 61".into()), ..of(&[Kind::Reads, Kind::Writes]) };
    let ours = desk.record("ours", demo(MachineKind::Saturn, 64), &selection);
    let [words, sources] = ["cd-fifo-word", "sh2-ram-source"].map(|name| shown(&ours, name));
    let rows = |name: &str, text: &str| events(&desk.write(name, text));
    let (words, sources) = (rows("words", &words), rows("sources", &sources));
    let number = |row: &undercroft_trace::Event, key| row.number(key).unwrap();
    assert!(words[..1024].iter().map(|row| number(row, "word")).eq(8..1032));
    let block = number(&words[0], "lba");
    let from_disc: Vec<_> =
        words[..1024].chunks(2).map(|pair| number(&pair[0], "value") << 16 | number(&pair[1], "value")).collect();
    let is_copied = |row: &&undercroft_trace::Event| {
        number(row, "source_lba") == block && row.field("value") == row.field("source_value")
    };
    let in_ram: Vec<_> = sources.iter().filter(is_copied).map(|row| number(row, "value")).take(512).collect();
    assert_eq!(in_ram, from_disc);
    assert!(from_disc.iter().any(|&long| long != 0));
    is(compared(&ours, &desk.path("words")), Verdict::Equal);
}
