//! One request and one reply per line.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};
use undercroft::{About, Result};

use super::{Console, Status};
use crate::{Debugger, Message};

/// In one reply. The rest are counted.
const MOST_MESSAGES: usize = 100_000;

const FORM: &str = r#"a request is {"id": 1, "command": "step"}"#;

/// A [`Console`] whose messages go into its replies.
pub struct Requests {
    console: Console,
    /// With the count of those that are dropped.
    messages: Rc<RefCell<(Vec<Message>, u64)>>,
}

#[derive(Deserialize)]
struct Request {
    command: String,
}

impl Requests {
    pub fn new(debugger: Debugger) -> Self {
        let messages = Rc::<RefCell<(Vec<Message>, u64)>>::default();
        let shared = messages.clone();
        let sink = move |message| {
            let (kept, dropped) = &mut *shared.borrow_mut();
            if kept.len() < MOST_MESSAGES { kept.push(message) } else { *dropped += 1 }
        };
        Self { console: Console::new(debugger, sink), messages }
    }

    pub fn console(&mut self) -> &mut Console {
        &mut self.console
    }

    pub fn into_console(self) -> Console {
        self.console
    }

    /// Takes `{"id": ..., "command": "..."}`, a bare command, or the reason why a line could not be read.
    /// Gives the reply, and whether it was told to quit.
    pub fn answer(&mut self, line: Result<String>) -> (Value, bool) {
        let id = line
            .iter()
            .find_map(|line| serde_json::from_str::<Value>(line).ok()?.get("id").cloned())
            .unwrap_or_default();
        let command = line.and_then(|line| match line.trim_start().starts_with(['{', '[', '"']) {
            true => serde_json::from_str(&line).map(|Request { command }| command).about(FORM),
            false => Ok(line),
        });
        let outcome = command.and_then(|command| self.console.execute(&command));
        let quits = outcome.as_ref().is_ok_and(|reply| reply.status == Status::Quit);
        let mut answer = match outcome {
            Ok(reply) => json!({ "ok": true, "status": reply.status, "result": reply.value, "text": reply.text }),
            Err(error) => json!({ "ok": false, "error": error.to_string() }),
        };
        let (messages, dropped) = self.messages.take();
        (answer["id"], answer["messages"], answer["messages_dropped"]) = (id, json!(messages), dropped.into());
        (answer, quits)
    }
}
