//! `undercroft debug`, mostly through `--json`.

mod commands;
mod gdb;
mod needs;
mod symbols;
mod tutorial;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Bench;

impl Bench {
    /// With a data folder of its own, and a limit that only keeps a failure from hanging.
    fn debugger(&self, arguments: &str) -> Command {
        let mut command = self.command(&format!("debug --frames 4000 {arguments}"));
        command.env("HOME", self.path("home")).env_remove("XDG_DATA_HOME");
        command
    }

    fn script(&self, arguments: &str, script: &str) -> crate::Outcome {
        self.write("script.txt", script);
        self.debugger(&format!("{arguments} --script script.txt")).output().unwrap().into()
    }

    fn talk(&self, arguments: &str) -> Talk {
        let mut child = self
            .debugger(&format!("{arguments} --json"))
            .stdin(Stdio::piped())
            .stderr(Stdio::inherit())
            .spawn()
            .unwrap();
        Talk { replies: BufReader::new(child.stdout.take().unwrap()), child }
    }
}

struct Talk {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Talk {
    fn send(&mut self, line: &str) -> Value {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).expect(line)
    }

    #[track_caller]
    fn reply(&mut self, command: &str) -> Value {
        let reply = self.send(&json!({ "id": 7, "command": command }).to_string());
        assert!(
            reply["id"] == 7 && reply["status"] == "done" && reply["result"]["reason"] != "ended",
            "{command}: {reply}"
        );
        reply
    }

    /// Commands are divided by `;`. Gives the last one's result.
    #[track_caller]
    fn ask(&mut self, commands: &str) -> Value {
        let mut result = Value::Null;
        for command in commands.split(';') {
            result = self.reply(command)["result"].take();
        }
        result
    }

    #[track_caller]
    fn says(&mut self, command: &str, part: &str) {
        let reply = self.reply(command);
        assert!(reply["text"].as_str().unwrap().contains(part), "{command}: {}", reply["text"]);
    }

    #[track_caller]
    fn value(&mut self, expression: &str) -> i64 {
        self.ask(&format!("print {expression}"))["value"].as_i64().unwrap()
    }

    #[track_caller]
    fn refuses(&mut self, command: &str, part: &str) {
        let reply = self.send(command);
        assert!(reply["ok"] == false && reply["error"].as_str().unwrap().contains(part), "{command}: {reply}");
    }

    fn state_hash(&mut self) -> Value {
        self.ask("status")["state_hash"].take()
    }
}

impl Drop for Talk {
    fn drop(&mut self) {
        self.child.stdin.take();
        self.child.wait().ok();
    }
}

fn symbol(location: &Value) -> &str {
    location["symbol"]["name"].as_str().unwrap_or("")
}
