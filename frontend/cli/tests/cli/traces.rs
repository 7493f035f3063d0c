use crate::{Bench, Outcome};

fn run(bench: &Bench, line: &str) -> Outcome {
    bench.command(line).output().unwrap().into()
}

#[test]
fn a_trace_is_recorded_and_shown() {
    let bench = Bench::new();
    run(&bench, "trace --demo st --limit 500 -o st.trace").says(0, "500 records");
    let text = run(&bench, "trace st.trace --from-record 498").ok();
    assert_eq!(
        text.lines().map(|line| line.split_whitespace().next().unwrap()).collect::<Vec<_>>(),
        ["498", "499", "500"]
    );
    run(&bench, "trace st.trace --limit 7 -o st.csv").ok();
    assert_eq!(bench.text("st.csv").lines().count(), 8);

    let bytes = bench.read("st.trace");
    bench.write("cut.trace", &bytes[..bytes.len() - 10]);
    assert_eq!(run(&bench, "trace cut.trace").says(1, "cut off after record 500").stdout.lines().count(), 500);
    run(&bench, "trace --demo st --frames 2 --start `frame == 9` -o never.trace").says(1, "never held");
}

#[test]
fn a_trace_replaces_nothing_that_is_read() {
    let bench = Bench::new();
    bench.write("one/EXIT.COM", [0xC3]);
    run(&bench, "trace one/EXIT.COM -o one/EXIT.COM").says(2, "part of the media");
    run(&bench, "trace one/EXIT.COM").says(2, "give -o");
    run(&bench, "trace one/EXIT.COM -o exit.trace").ok();
    let trace = bench.read("exit.trace");
    run(&bench, "trace exit.trace -o ./exit.trace").says(2, "the trace itself");
    run(&bench, "trace one/EXIT.COM -o exit.trace --pc nowhere").says(2, "--pc");
    assert_eq!((bench.read("one/EXIT.COM"), bench.read("exit.trace")), (vec![0xC3], trace));
}
