//! Firestaff's input schedules give the same run as the input file that says the same.

use undercroft::{Options, Session};

use crate::{Bench, sample};

/// The recording of its first frames, without the header.
fn played(schedule: &str, frames: u64) -> undercroft::Result<String> {
    let bench = Bench::default();
    let (input, record) = (Some(bench.write("input.txt", schedule)), Some(bench.path("recording")));
    let mut session = Session::start(Options { input, record, ..bench.paint(frames) })?;
    session.run()?;
    Ok(bench.text("recording").split_once("\n\n").unwrap().1.to_owned())
}

#[test]
fn each_syntax_means_what_ours_does() {
    let pad = "at frame 2 hold start\nat frame 3 hold up\nat frame 7 release start\nat frame 8 release up";
    let click = "at 20 ms move to 160,100\nat 100 ms hold mouse_left\nat 150 ms release mouse_left";
    let keys = "at 100 ms hold enter\nat 180 ms release enter\nat 200 ms hold leftshift\nat 230 ms release leftshift";
    let route = "wait 50 ms\nwait 1 frame\npress 1\nclick right at 5,6";
    for (theirs, ours) in [
        ("--capture-pad-input 3:UP:5 \\\n  --capture-pad-input=2:start:3 4:start:3", pad),
        ("FIRESTAFF_NEXUS_TRACE_PRESS_SEQUENCE=\"2:1:0x800,3:4:0x810, 7:1:16,9:1:0x1000\"", pad),
        ("# the entrance\n0.1:160,100@50", click),
        ("0.2:Shift_L@30 0.1:Return", keys),
        ("wait:50 shot:title one\r\nrclick:5,6", route),
        (
            "route-token wait:50\nroute-token shot\nroute-token one\nroute-token rclick:5,6\nclick-mapped 5,6 -> 1,2",
            route,
        ),
    ] {
        let expected = played(ours, 30).unwrap();
        assert!(expected.contains("release"));
        assert_eq!(played(theirs, 30).unwrap(), expected, "{theirs}");
    }
}

#[test]
fn mistakes_name_their_line() {
    for (schedule, words) in [
        ("1:start:2\n3:strat:2", "input.txt:2: `3:strat:2` is not"),
        ("1:2:0x2000", "is not FRAME"),
        ("1:start:2 3:Return", "frames or in seconds"),
        ("3:Retrun", "no key is called"),
        ("wait:10\nclick:5", "input.txt:2: `click:5` is not"),
    ] {
        let error = played(schedule, 1).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_published_route_logs_are_played() {
    for (name, frames) in
        [("dos-route/original-viewpoint-route-keys.log", 500), ("dosbox-debugger/route_keylog.json", 640)]
    {
        let Some(log) = sample(&format!("firestaff/{name}")) else { return };
        assert!(played(&std::fs::read_to_string(log).unwrap(), frames).unwrap().contains("hold enter"));
    }
}
