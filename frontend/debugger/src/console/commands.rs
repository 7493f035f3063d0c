//! Every command, with its help.

use serde_json::json;
use undercroft::{Error, Result, refuse, suggestion};

use super::{Console, Reply, Status, arguments, asking, breaking, files, looking, lua, running};
use crate::Motion;

type Act = fn(&mut Console, &str) -> Result<Reply>;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Plain(Act),
    /// Runs the machine on.
    Motion(fn(&mut Console, &str) -> Result<Motion>),
    /// Moves it at once.
    Jump(Act),
    /// Reaches the host's files.
    Host(Act),
    /// The line is one of an input file.
    Input,
}

pub(super) struct Command {
    /// Its own first, with spaces between.
    names: &'static str,
    usage: &'static str,
    summary: &'static str,
    pub kind: Kind,
}

const fn command(names: &'static str, usage: &'static str, kind: Kind, summary: &'static str) -> Command {
    Command { names, usage, summary, kind }
}

#[rustfmt::skip]
const GROUPS: [(&str, &[Command]); 6] = {
    use Kind::{Host, Input, Jump, Motion, Plain};
    [
        ("Running", &[
            command("continue c", "", Motion(running::resume), "Run until a breakpoint or Ctrl-C"),
            command("run", "FRAMES", Motion(running::frames), "Run that many frames"),
            command("step s si stepi", "[COUNT]", Motion(running::step), "Run one instruction, or that many"),
            command("next n over ni", "", Motion(running::over), "Run one instruction with all that it calls"),
            command("finish out", "", Motion(running::out), "Run until this routine returns"),
            command("until", "ADDRESS", Motion(running::until), "Run to an address"),
            command("wait", "CONDITION", Motion(running::wait), "Run until a frame ends with the condition true"),
            command("press hold release type click move insert eject console", "...", Input, "Queue input, written as in an input file"),
        ]),
        ("Stopping", &[
            command("break b", "ADDRESS [CLAUSES]", Plain(breaking::code), "Stop before an instruction"),
            command("watch", "[read|write|access] [port] PLACE [LENGTH] [CLAUSES]", Plain(breaking::watch), "Stop after an access, by default a write"),
            command("catch", "EVENT [WHICH] [CLAUSES]", Plain(breaking::catch), "Stop for an interrupt, os call, file, frame, line..."),
            command("breakpoints", "", Plain(breaking::list), "List all three kinds"),
            command("delete", "NUMBER...|all", Plain(breaking::delete), "Remove breakpoints"),
            command("disable", "NUMBER...|all", Plain(breaking::disable), "Turn breakpoints off"),
            command("enable", "NUMBER...|all", Plain(breaking::enable), "Turn them on again"),
        ]),
        ("Looking", &[
            command("print p", "EXPRESSION", Plain(looking::print), "Show a value or a structure"),
            command("registers r regs", "", Plain(looking::registers), "Show the CPU's registers"),
            command("cpu", "[NAME]", Plain(looking::cpu), "List the CPUs, or select one"),
            command("chips", "[NAME]", Plain(looking::chips), "List the chips, or show one's registers"),
            command("display-list", "", Plain(looking::display_list), "Show VDP1's commands or the copper's list"),
            command("memory x", "ADDRESS [LENGTH]", Plain(looking::memory), "Show bytes"),
            command("find", "BYTES|\"TEXT\"|word N|long N [in ADDRESS LENGTH]", Plain(looking::find), "Search memory; ?? is any byte"),
            command("disassemble d", "[ADDRESS] [COUNT]", Plain(looking::disassemble), "Show instructions"),
            command("backtrace bt", "", Plain(asking::backtrace), "Show the call stack"),
            command("where", "[ADDRESS]", Plain(looking::locate), "Give an address as module, file offset and symbol"),
            command("modules", "", Plain(looking::modules), "List the programs in memory, and the machine's parts"),
            command("symbols", "[TEXT]", Plain(looking::symbols), "List the resident symbols"),
            command("status", "", Plain(looking::status), "Show the time, the history and the hashes"),
            command("assert", "CONDITION", Plain(looking::assert), "Fail a script unless it holds"),
        ]),
        ("Changing", &[
            command("set", "REGISTER|FIELD|word[ADDRESS] = VALUE", Plain(looking::set), "Change a register or memory"),
            command("poke", "ADDRESS BYTES|\"TEXT\"", Plain(looking::poke), "Write bytes, given in hexadecimal"),
            command("label", "[NAME [ADDRESS]]", Plain(files::label), "Name an address for good, or list your labels"),
            command("unlabel", "NAME", Plain(files::unlabel), "Remove a label"),
        ]),
        ("The past, and other futures", &[
            command("reverse-step rs reverse-stepi", "[COUNT]", Jump(running::reverse_step), "Go back one instruction, or that many"),
            command("reverse-continue rc", "", Jump(running::reverse_continue), "Go back to the last breakpoint's hit"),
            command("goto", "frame N|instruction N|cycle N|start|end", Jump(running::go_to), "Jump within the history"),
            command("who-wrote", "PLACE|pixel X,Y", Plain(asking::who_wrote), "Find the last write"),
            command("origin", "PLACE|pixel X,Y", Plain(asking::origin), "Follow a byte back to a file"),
            command("call", "ROUTINE [TARGET=VALUE[..LAST]]... [far] [interrupts] [to FILE]", Plain(asking::call), "Call a routine on a copy"),
            command("what-if", "FRAMES INPUT [vs INPUT]", Plain(asking::what_if), "Run two copies and compare them"),
            command("profile", "[start|stop]", Plain(asking::profile), "Count cycles by routine, or show the count"),
            command("coverage", "[start|stop]", Plain(asking::coverage), "Note the code run and the data touched"),
        ]),
        ("Files and scripts", &[
            command("load-symbols", "FILE [in PROGRAM] [at ADDRESS]", Host(files::load_symbols), "Read an ELF file, a map, a CSV table or title data"),
            command("ghidra", "FILE [PROGRAM]", Host(files::ghidra), "Write the coverage and the names as a Ghidra script"),
            command("dump", "FILE ADDRESS LENGTH", Host(files::dump), "Write bytes, and all else of this instant in FILE.json"),
            command("screenshot", "FILE", Host(files::screenshot), "Write the last frame"),
            command("save-state", "FILE", Host(files::save_state), "Write a save state"),
            command("load-state", "FILE", Host(files::load_state), "Take on a state, which starts the history afresh"),
            command("source", "FILE", Host(files::source), "Run a file of commands, or of Lua if it ends in .lua"),
            command("lua", "CODE", Host(lua::line), "Run a line of Lua"),
            command("help h ?", "[COMMAND]", Plain(help), "Show this, or more about a command"),
            command("quit q exit", "", Host(quit), "Write the run's outputs and leave"),
        ]),
    ]
};

const CLAUSES: &str = "\
CLAUSES: if CONDITION   after COUNT   once   log [EXPRESSION, ...]   lua CODE
With `log` the run goes on, and with `lua` too unless the code returns true.";

/// For `help COMMAND`.
const DETAILS: [(&str, &str); 12] = [
    ("press", "Examples: press kp8 space   click at 160,100   type \"1\\n\"\nIt reaches the guest as the run goes on."),
    ("break", "Example: break random_below if bx == 4 log ax"),
    ("watch", "Examples: watch party.health   watch read A000:7DA0 2   watch port 0x3C8"),
    (
        "catch",
        "EVENT: interrupt [VECTOR]   exception [VECTOR]   os [NAME]   file [NAME]   frame [N]   line N\n       dma   draw   disk-read   sound-write",
    ),
    ("print", "Examples: print party   print word[ds:si] + 1   print droids[1].experience   print word_box(a0)"),
    ("memory", "Examples: x party   x 0x4BA 4   x sound:0x400 32   x vdp1_vram + 0x100"),
    ("find", "Examples: find A1 22 ?? BA   find \"PRS3\"   find word 1234 in ram 0x10000"),
    ("who-wrote", "Examples: who-wrote party.x   who-wrote pixel 160,100"),
    ("origin", "Examples: origin map[5]   origin pixel 160,100"),
    (
        "call",
        "TARGET is a register, a field, word[ADDRESS], or arg.w or arg.l on the stack, in the order that C has.\nA range needs `to FILE`, which gets a JSON test vector for each combination.\nExample: call random_below bx=6 random_state=0..255 to vectors.json",
    ),
    (
        "what-if",
        "With no `vs`, the other copy gets no input. `then` joins lines of input.\nExample: what-if 30 press kp8 vs press kp7 then press kp8",
    ),
    (
        "lua",
        "command(LINE) gives a command's result as a table; value(EXPRESSION), peek(ADDRESS, LENGTH) and\npoke(ADDRESS, BYTES) are short ways. An action also has `hit`.",
    ),
];

fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

impl Command {
    pub fn called(word: &str) -> Result<&'static Self> {
        let plain = word.to_lowercase().replace('_', "-");
        match all().find(|command| command.names().any(|name| name == plain)) {
            Some(command) => Ok(command),
            None => match suggestion(word, all().flat_map(Self::names).filter(|name| name.len() > 2)) {
                advice if advice.is_empty() => refuse!("there is no command `{word}`; `help` lists them"),
                advice => refuse!("there is no command `{word}`{advice}"),
            },
        }
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    pub fn name(&self) -> &'static str {
        self.names().next().unwrap_or_default()
    }

    fn synopsis(&self) -> String {
        format!("{} {}", self.name(), self.usage).trim_end().into()
    }

    /// Adds the usage to an error that is about the line's form.
    pub fn explain(&self, error: Error) -> Error {
        let message = error.to_string();
        if ["give ", "unexpected ", "name a "].iter().any(|start| message.starts_with(start)) {
            return Error::new(format!("{message}\nusage: {}", self.synopsis()));
        }
        error
    }
}

fn help(_: &mut Console, word: &str) -> Result<Reply> {
    if word.is_empty() {
        let group = |(title, commands): &(&str, &[Command])| {
            let lines = commands.iter().map(|command| format!("  {:<18}{}\n", command.name(), command.summary));
            format!("{title}\n{}", lines.collect::<String>())
        };
        let text =
            GROUPS.iter().map(group).collect::<String>() + "`help COMMAND` says more. Hexadecimal starts with 0x or $.";
        return Ok(Reply::new(text, all().map(Command::name).collect::<Vec<_>>()));
    }
    let command = Command::called(word)?;
    let others: Vec<_> = command.names().skip(1).collect();
    let parts = [
        Some(format!("{}\n{}.", command.synopsis(), command.summary.trim_end_matches('.'))),
        command.usage.contains("CLAUSES").then(|| CLAUSES.into()),
        DETAILS.iter().find(|(name, _)| *name == command.name()).map(|(_, details)| details.to_string()),
        (!others.is_empty()).then(|| format!("Also: {}", others.join(", "))),
    ];
    let value = json!({ "usage": command.synopsis(), "summary": command.summary });
    Ok(Reply::new(parts.into_iter().flatten().collect::<Vec<_>>().join("\n"), value))
}

fn quit(_: &mut Console, rest: &str) -> Result<Reply> {
    arguments::at_most::<0>(rest)?;
    Ok(Reply { status: Status::Quit, ..Reply::default() })
}

/// The words that a line can go on with.
#[derive(Clone, Debug, Default)]
pub struct Completions {
    names: Vec<String>,
}

impl Console {
    pub fn completions(&self) -> Completions {
        let (symbols, view) = (self.debugger.symbols(), self.debugger.view());
        let fields = symbols.structures().iter().flat_map(|structure| {
            structure.fields.iter().map(move |field| format!("{}.{}", structure.name, field.name))
        });
        let registers = view.registers.iter().map(|register| register.name);
        Completions { names: symbols.names().chain(registers).map(str::to_owned).chain(fields).collect() }
    }
}

impl Completions {
    /// Where the last word of a line starts, and what it may become. `None` if it is a file's name.
    pub fn complete(&self, line: &str) -> Option<(usize, Vec<String>)> {
        let (first, _) = arguments::first_word(line);
        let is_first = !line.trim_start().contains(char::is_whitespace);
        let command = Command::called(first).ok().filter(|_| !is_first);
        if command.is_some_and(|command| command.usage.starts_with("FILE")) {
            return None;
        }
        let wants_command = is_first || command.is_some_and(|command| command.name() == "help");
        let in_word =
            |letter: char| letter.is_alphanumeric() || "_.".contains(letter) || (wants_command && letter == '-');
        let start = line.trim_end_matches(in_word).len();
        let commands = all()
            .flat_map(|command| command.names().take(if matches!(command.kind, Kind::Input) { usize::MAX } else { 1 }));
        let keywords =
            command.iter().flat_map(|command| command.usage.split(|letter: char| !letter.is_ascii_lowercase()));
        let words: Vec<&str> = match wants_command {
            true => commands.collect(),
            false => self.names.iter().map(String::as_str).chain(keywords.filter(|word| word.len() > 1)).collect(),
        };
        let typed = line[start..].to_lowercase();
        let mut found: Vec<_> =
            words.into_iter().filter(|word| word.to_lowercase().starts_with(&typed)).map(str::to_owned).collect();
        found.sort();
        found.dedup();
        Some((start, found))
    }
}
