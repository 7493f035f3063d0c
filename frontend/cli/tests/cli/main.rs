//! Tests of the real binary.

mod amiga;
mod captures;
mod conditions;
mod console;
mod debug;
mod extract;
mod formats;
mod forms;
mod guests;
mod input;
mod media;
mod outputs;
mod packing;
#[cfg(target_os = "linux")]
mod progress;
mod saves;
mod st;
mod states;
mod traces;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

undercroft_system::scratch!(
    /// A folder in which the binary runs. The guest programs are in its `game`.
    Bench
);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Bench {
    fn new() -> Self {
        let bench = Self::default();
        for (name, code) in guests::ALL {
            bench.write(&format!("game/{name}"), code);
        }
        bench
    }

    /// Arguments are split at spaces, except between backquotes.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_undercroft"));
        for (index, part) in line.split('`').enumerate() {
            match index % 2 {
                0 => command.args(part.split_whitespace()),
                _ => command.arg(part),
            };
        }
        command.current_dir(self.path("")).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn headless(&self, line: &str) -> Command {
        self.command(&format!("{line} --headless"))
    }

    fn run(&self, line: &str) -> Outcome {
        self.headless(line).output().unwrap().into()
    }

    /// A command that runs no machine.
    fn tool(&self, line: &str) -> Outcome {
        self.command(line).output().unwrap().into()
    }

    fn run_with(&self, line: &str, stdin: &str) -> Outcome {
        self.write("stdin", stdin);
        self.headless(line).stdin(fs::File::open(self.path("stdin")).unwrap()).output().unwrap().into()
    }

    fn report(&self, line: &str) -> Value {
        self.run(&format!("{line} --report report.json")).ok();
        self.json("report.json")
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().expect(&stderr), stdout: stdout.replace('\r', ""), stderr }
    }
}

impl Outcome {
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    fn says(self, status: i32, message: &str) -> Self {
        assert!(self.status == status && self.stderr.contains(message), "{}: {}", self.status, self.stderr);
        self
    }
}

fn hashes(report: &Value) -> [&str; 2] {
    ["state_hash", "frame_hash"].map(|field| report[field].as_str().unwrap())
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// The limit only keeps a failure from hanging.
#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
