use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::commands::DELVE;
use crate::Bench;

/// `routine` is about to be called, and changes the byte at `variable`. Neither is known to GDB but by its address.
fn gdb_breaks_steps_watches_and_reverses(arguments: &str, set_up: &str, routine: &str, variable: &str, mnemonic: &str) {
    if Command::new("gdb-multiarch").arg("--version").output().is_err() {
        return eprintln!("skipped: gdb-multiarch is not installed");
    }
    let bench = Bench::new();
    bench.write("set-up.txt", format!("{set_up}\nlua print('at', value'{routine}', value'{variable}')\n"));
    let mut server = bench.debugger(&format!("{arguments} --script set-up.txt --gdb 0")).spawn().unwrap();
    let (mut out, mut notes) =
        (BufReader::new(server.stdout.take().unwrap()), BufReader::new(server.stderr.take().unwrap()));
    let find = |reader: &mut dyn BufRead, start| {
        reader.lines().map(Result::unwrap).find(|line| line.starts_with(start)).unwrap()
    };
    let addresses = find(&mut out, "at\t");
    let [routine, variable] = [1, 2].map(|index| addresses.split('\t').nth(index).unwrap());
    let greeting = find(&mut notes, "undercroft: waiting for");
    assert!(greeting.contains("127.0.0.1:"), "{greeting}");

    let commands = format!(
        "break *{routine}\ncontinue\nprintf \"<at %d>\\n\", $pc\nx/i $pc\n\
         stepi\nprintf \"<moved %d>\\n\", $pc != {routine}\nreverse-stepi\nprintf \"<back %d>\\n\", $pc\ndelete\n\
         set $old = *(char *){variable}\nwatch *(char *){variable}\ncontinue\nprintf \"<changed %d>\\n\", *(char *){variable} != $old\n\
         stepi\nreverse-continue\nprintf \"<restored %d>\\n\", *(char *){variable} == $old\ndelete\n\
         set *(char *){variable} = 3\nmonitor print byte[{variable}] + 4000\nmonitor lua print(1)\ndetach"
    );
    let commands = greeting.split('\'').skip(1).step_by(2).chain(commands.lines());
    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-nx", "-batch"]).args(commands.flat_map(|command| ["-ex", command])).stdin(Stdio::null());
    let output = gdb.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if !said.contains("detached") {
        server.kill().ok();
    }
    let status = server.wait().unwrap();
    let (at, back) = (format!("<at {routine}>"), format!("<back {routine}>"));
    for part in [
        &*at,
        mnemonic,
        "<moved 1>",
        &back,
        "Old value",
        "<changed 1>",
        "<restored 1>",
        "4003",
        "cannot be used through GDB",
    ] {
        assert!(said.contains(part), "{part} is not in:\n{said}");
    }
    assert!(status.success());
}

#[test]
fn x86() {
    gdb_breaks_steps_watches_and_reverses(DELVE, "until redraw\nrun 10\npress kp9", "turn_right", "facing", "addw");
}

#[test]
fn m68000() {
    gdb_breaks_steps_watches_and_reverses("--demo st", "until new_game", "load_level", "position + 1", "d7");
}

#[test]
fn sh2() {
    let set_up = "press start for 200 frames\nuntil take_turn\nrun 20\npress right";
    gdb_breaks_steps_watches_and_reverses("--demo saturn", set_up, "turn", "&party.facing + 3", "gbr");
}
