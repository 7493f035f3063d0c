//! Lines from the prompt or from a pipe. A thread waits for them, so that a signal can end the wait.

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use undercroft::{Error, Result};
use undercroft_debugger::{Completions, Console, MOST_LINE_BYTES};

const PROMPT: &str = "(undercroft) ";
const HISTORY_LINES: usize = 1000;
/// Between looks for a signal.
const PATIENCE: Duration = Duration::from_millis(100);

static INTERRUPTER: OnceLock<&AtomicBool> = OnceLock::new();

pub fn interrupt() {
    INTERRUPTER.get().into_iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
}

pub struct Lines {
    wanted: Sender<Option<Completions>>,
    read: Receiver<Result<String>>,
    interrupter: &'static AtomicBool,
}

impl Lines {
    pub fn new(interrupter: &'static AtomicBool) -> Result<Self> {
        INTERRUPTER.get_or_init(|| interrupter);
        ctrlc::set_handler(interrupt).map_err(Error::new)?;
        let ((wanted, wishes), (deliver, read)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let mut prompt = None;
            for completions in wishes {
                let line = match completions {
                    Some(completions) => {
                        prompt.get_or_insert_with(Prompt::new).as_mut().and_then(|prompt| prompt.read(completions))
                    }
                    None => read_piped(),
                };
                if line.is_none_or(|line| deliver.send(line).is_err()) {
                    break;
                }
            }
        });
        Ok(Self { wanted, read, interrupter })
    }

    pub fn is_terminal(&self) -> bool {
        io::stdin().is_terminal()
    }

    /// With a console and a terminal, it prompts. `None` at the end, or after a signal.
    pub fn next(&mut self, console: Option<&Console>) -> Option<Result<String>> {
        self.interrupter.store(false, Ordering::Relaxed);
        self.wanted.send(console.filter(|_| self.is_terminal()).map(Console::completions)).ok()?;
        loop {
            match self.read.recv_timeout(PATIENCE) {
                Err(RecvTimeoutError::Timeout) if !self.interrupter.load(Ordering::Relaxed) => {}
                outcome => return outcome.ok(),
            }
        }
    }
}

/// A line that is too long is cut just past the limit, for the console to refuse.
fn read_piped() -> Option<Result<String>> {
    let (mut stdin, mut line) = (io::stdin().lock(), Vec::new());
    stdin.by_ref().take(MOST_LINE_BYTES as u64 + 2).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
    if !line.ends_with(b"\n") {
        stdin.skip_until(b'\n').ok()?;
    }
    Some(undercroft_symbols::text(&line).map(String::from).map_err(Error::new))
}

struct Prompt(Editor<Words, FileHistory>);

#[derive(rustyline::Helper, rustyline::Hinter, rustyline::Highlighter, rustyline::Validator)]
struct Words(Completions);

impl Completer for Words {
    type Candidate = String;

    fn complete(&self, line: &str, end: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        self.0.complete(&line[..end]).map(Ok).unwrap_or_else(|| {
            let (start, files) = FilenameCompleter::new().complete_path(line, end)?;
            Ok((start, files.into_iter().map(|file| file.replacement).collect()))
        })
    }
}

fn history_file() -> Option<std::path::PathBuf> {
    let folder = super::data_folder()?;
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("debugger-history"))
}

/// The history is a convenience, so a failure to keep it is no error.
impl Prompt {
    fn new() -> Option<Self> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
        let mut editor = Editor::with_config(config.max_history_size(HISTORY_LINES).ok()?.build()).ok()?;
        history_file().and_then(|path| editor.load_history(&path).ok());
        Some(Self(editor))
    }

    fn read(&mut self, completions: Completions) -> Option<Result<String>> {
        self.0.set_helper(Some(Words(completions)));
        let line = match self.0.readline(PROMPT) {
            Err(ReadlineError::Interrupted) => String::new(),
            other => other.ok()?,
        };
        history_file().and_then(|path| self.0.append_history(&path).ok());
        Some(Ok(line))
    }
}
