use crate::*;

fn patched(offset: usize, byte: u8) -> Vec<u8> {
    let mut code = SUM.to_vec();
    code[offset] = byte;
    code
}

fn from_entry() -> Selection {
    Selection { modules: vec!["sum".into()], ..Selection::default() }
}

#[test]
fn a_changed_program_is_found_at_the_instruction() {
    let desk = Desk::default();
    let a = desk.record("a.trace", desk.com("a", SUM), &from_entry());
    assert_eq!(is(compared(&a, &a), Verdict::Equal).matched, read(&a).0.len() as u64);
    // The patched byte follows several earlier instructions closely, and is none of theirs.
    let b = desk.record("b.trace", desk.com("b", &patched(0x0D, 0x04)), &from_entry());
    let found = compared(&a, &b);
    let side = &found.divergence.as_ref().unwrap().sides[1];
    assert_eq!((side.symbol.as_deref(), side.context.len()), (Some("SUM.COM+0xB"), 8));
    assert_eq!(parting(found), "record 18: code=BF0003/BF0004");
}

#[test]
fn only_the_kinds_that_both_hold_are_compared() {
    let desk = Desk::default();
    let a = desk.record("a.trace", desk.com("a", SUM), &of(&[Kind::Instructions, Kind::Sound]));
    let b = desk.record("b.trace", desk.com("b", &patched(0x18, 0x22)), &of(&[Kind::Sound, Kind::Os]));
    assert!(parting(compared(&a, &b)).ends_with(": value=0x21/0x22"));
    let c = desk.record("c.trace", desk.com("a", SUM), &of(&[Kind::Ports]));
    assert!(compare(&a, &c, &CompareOptions::default()).unwrap_err().to_string().contains("nothing to compare"));
}

#[test]
fn a_shorter_trace_of_ours_is_different() {
    let desk = Desk::default();
    let a = desk.record("a.trace", desk.com("a", SUM), &from_entry());
    let b = desk.record("b.trace", desk.com("a", SUM), &Selection { limit: Some(9), ..from_entry() });
    assert_eq!(parting(compared(&a, &b)), "its end:");
}

#[test]
fn another_load_segment_is_no_difference() {
    let desk = Desk::default();
    let a = desk.record("a.trace", desk.com("a", SUM), &Selection::default());
    let b = desk.record("b.trace", media(&desk.path("a/SUM.COM")), &Selection::default());
    assert!(is(compared(&a, &b), Verdict::Equal).matched > 25);
    let c = desk.record("c.trace", media(&desk.write("c/SUM.COM", patched(1, 6))), &Selection::default());
    assert!(parting(compared(&a, &c)).ends_with(": cx=0005/0006"));
}

#[test]
fn a_run_leaves_a_state_at_the_divergence() {
    let desk = Desk::default();
    let trace = desk.record("a.trace", desk.com("a", SUM), &from_entry());
    let against = |program| {
        let options = Options { save_state: Some(desk.path("state")), ..media(&desk.write("b/SUM.COM", program)) };
        compare_against(&trace, options, &CompareOptions::default()).unwrap()
    };
    is(against(SUM.to_vec()), Verdict::Equal);
    assert!(!desk.path("state").exists());
    assert_eq!(parting(against(patched(0x0D, 0x04))), "record 18: code=BF0003/BF0004");
    let session =
        Session::start(Options { load_state: Some(desk.path("state")), ..media(&desk.path("b/SUM.COM")) }).unwrap();
    assert_eq!(session.machine().cpus()[0].pc, 0x1000_010B);
}
