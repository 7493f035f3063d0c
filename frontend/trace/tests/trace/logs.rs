//! Logs that are made up here, for the layouts of which no real file is at hand.

use crate::*;

/// Hatari 2.5's, with no cycles.
fn hatari(d0: u32) -> String {
    let block = |d0: u32, line: &str| {
        let row = |letter: char, first: u32| {
            (first..first + 4)
                .map(|n| format!("  {letter}{n} {:08X} ", if letter == 'D' && n == 0 { d0 } else { 0 }))
                .collect::<String>()
        };
        let rows = [row('D', 0), row('D', 4), row('A', 0), row('A', 4)].join("\n");
        format!(
            "{rows}\nUSP  00000000 ISP  00020000 \nSR=0700 T=00 S=0 M=0 X=0 N=0 Z=0 V=0 C=0 IM=7 STP=0\nPrefetch 7002 (MOVE) 7200 (MOVE) Chip latch 00000000\n{line}\nNext PC: 00001102\n{line}\n"
        )
    };
    block(0, "00001100 7002                     moveq #$02,d0")
        + "main:\n"
        + &block(d0, "00001102 51c8 fffc                dbf.w d0,#$fffc")
}

fn mednafen(r4: u32) -> String {
    let line = |pc: u32, r4: u32| {
        let general: String = (0..16).map(|n| format!(" R{n}={:08X}", if n == 4 { r4 } else { 0 })).collect();
        format!(
            "\n{pc:08X}: add #1,r4   PC={pc:08X} RPC={:08X}{general} SR=000000F0 GBR=00000000 VBR=06000000 MACH=00000000 MACL=00000000 PR=00000000 NMIL=00 RSTCSRM=00",
            pc + 4
        )
    };
    format!(
        "Tracing began: today\n[ADDRESS]: [INSTRUCTION]   [REGISTERS(before instruction exec)]\n{}{}",
        line(0x0600_4000, 1),
        line(0x0600_4002, r4)
    )
}

#[test]
fn hataris_register_blocks_count_once() {
    let desk = Desk::default();
    let a = desk.write("a", hatari(2));
    let (records, flaw) = read(&a);
    assert_eq!(
        (records.len(), flaw, records[1].instruction().unwrap().code()),
        (2, None, &[0x51, 0xC8, 0xFF, 0xFC][..])
    );
    assert_eq!(records[1].instruction().unwrap().registers[17..19], [0x2_0000, 0x700]);
    assert_eq!(parting(compared(&a, &desk.write("b", hatari(3)))), "line 21: d0=00000002/00000003");
    let folded = desk.write("c", hatari(2) + "7 repeats of: 00001102 51c8 fffc  dbf.w\n");
    assert!(is(compared(&folded, &folded), Verdict::Incomplete).summary.contains("--msg-repeat"));
}

#[test]
fn mednafens_log_has_no_last_line_end() {
    let desk = Desk::default();
    let a = desk.write("a", mednafen(2));
    assert_eq!(is(compared(&a, &a), Verdict::Equal).matched, 2);
    assert_eq!(parting(compared(&a, &desk.write("b", mednafen(7)))), "line 5: r4=00000002/00000007");
    let cut = desk.write("c", &mednafen(2)[..mednafen(2).len() - 1]);
    is(compared(&cut, &cut), Verdict::Incomplete);
}

#[test]
fn a_log_of_pcs_alone_matches_our_trace() {
    let desk = Desk::default();
    let ours = desk.record("ours", desk.com("a", SUM), &Selection::default());
    let log = "0200:00000100\n0200:00000103\nF000:0000FEA5\nF000:0000FEB6\n0200:00000104\n0200:00000126\n";
    assert_eq!(is(compared(&ours, &desk.write("log", log)), Verdict::Equal).matched, 4);
    assert_eq!(
        parting(compared(&ours, &desk.write("log", log.replace("0126", "0127")))),
        "line 6: pc=1000:0126/0200:0127"
    );
}
