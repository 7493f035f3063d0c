use crate::*;

const RAM: &str = "FIRESTAFF_NEXUS_SH2_RAM_WRITE_TRACE_V1
addr=0x06010001 size=1 value=0x00420000 pc0=0x06004010 pc1=0x00000200
addr=0x06010004 size=4 value=0x12345678 pc0=0x06004020 pc1=0x00000200
";

#[test]
fn rows_allow_for_fetches_and_idle_lanes() {
    let desk = Desk::new();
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
    let desk = Desk::new();
    let full = desk.write("a", format!("FIRESTAFF_NEXUS_CD_READ_TRACE_V1\n{}", "lba=16\n".repeat(100_000)));
    assert!(is(compared(&full, &full), Verdict::Incomplete).summary.contains("limit"));
}

#[test]
fn the_saturns_rehearsal_is_written_and_found_again() {
    let (desk, run) = (Desk::new(), || demo(MachineKind::Saturn, 150));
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
