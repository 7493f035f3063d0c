//! From a line of an input file to steps.

use std::mem::discriminant;
use std::path::PathBuf;

use undercroft_machine::{Input, MouseButton};

use super::keys::Switch;
use super::{MAGIC, Origin, Script, Step, Time, VERSION};
use crate::console::composed;
use crate::error::{Result, refuse, suggestion};
use crate::stored::MediumHash;
use crate::words::{Token, Words, number};

const COMMANDS: [&str; 14] = [
    "at", "wait", "press", "hold", "release", "type", "click", "move", "insert", "eject", "console", "load", "shot",
    "stop",
];

/// How long a press or a click is held, and the pause after it: long enough for a game that polls every few frames.
const PRESS: Time = Time::Frames(4);
/// The same for typing, which goes through a buffer.
const KEYSTROKE: Time = Time::Frames(2);

const A_TIME: &str = "a time, such as `30 frames`, `1.5 s`, `200 ms` or `5000 cycles`";

/// Whether a line of our own language can start with that word.
pub(super) fn is_command(word: &str) -> bool {
    COMMANDS.into_iter().chain([MAGIC]).any(|command| command.eq_ignore_ascii_case(word))
}

pub(super) struct Reader<'a> {
    script: &'a mut Script,
    line: usize,
    /// The last `at`, and its line.
    latest: Option<(Time, usize)>,
}

impl<'a> Reader<'a> {
    pub fn new(script: &'a mut Script) -> Self {
        Self { script, line: 0, latest: None }
    }

    pub fn read_line(&mut self, number: usize, line: &str) -> Result<()> {
        self.line = number;
        let words = &mut Words::new(line)?;
        if words.take("at") {
            self.at(if words.take("instruction") { instruction(words)? } else { time(words)? })?;
        }
        if !words.is_done() {
            let command = words.word("a command")?;
            self.command(&command, words)?;
        }
        words.finish()
    }

    fn push(&mut self, step: Step) {
        self.script.steps.push((self.line, step));
    }

    fn input(&mut self, input: Input) {
        self.push(Step::Input(input));
    }

    fn at(&mut self, time: Time) -> Result<()> {
        let count = |time| match time {
            Time::Frames(count) | Time::Cycles(count) | Time::Microseconds(count) => Some(count),
            Time::Instruction { .. } => None,
        };
        if let Some((latest, line)) = self.latest.replace((time, self.line))
            && discriminant(&latest) == discriminant(&time)
            && count(time) < count(latest)
        {
            refuse!("this time is before that of line {line}; put the lines in order, or use `wait` for a delay");
        }
        self.push(Step::At(time));
        Ok(())
    }

    fn command(&mut self, command: &str, words: &mut Words) -> Result<()> {
        match command {
            "wait" if words.take("until") => self.until(words)?,
            "wait" => {
                words.take("for");
                self.push(Step::Wait(time(words)?));
            }
            "press" => {
                let chords = chords(words)?;
                let held = if words.take("for") { time(words)? } else { PRESS };
                chords.iter().for_each(|chord| self.press(chord, held, PRESS));
            }
            "hold" | "release" => {
                chords(words)?.concat().into_iter().for_each(|switch| self.input(switch.input(command == "hold")));
            }
            "type" => {
                for letter in words.text()?.chars() {
                    self.press(&Switch::typing(letter)?, KEYSTROKE, KEYSTROKE);
                }
            }
            "click" => self.click(words)?,
            "move" if words.take("by") => {
                let (dx, dy) = pair(words, signed)?;
                self.input(Input::MouseMove { dx, dy });
            }
            "move" if words.take("to") => self.move_to(words)?,
            "move" => return Err(words.expected("`to X,Y` or `by X,Y`")),
            "insert" => {
                words.take("disk");
                let disk = words.read("a disk's number, from 1", |word| word.parse::<usize>().ok()?.checked_sub(1))?;
                let drive = if words.take("in") { drive(words)? } else { 0 };
                self.input(Input::Disk { drive, disk: Some(disk) });
            }
            "eject" => {
                let drive = if words.is_done() { 0 } else { drive(words)? };
                self.input(Input::Disk { drive, disk: None });
            }
            "console" if words.take("end") => self.input(Input::ConsoleEnd),
            "console" => self.input(Input::Console(composed(&words.text()?))),
            "poke" => {
                let (space, address) = (fitting(words, "a space's number")?, fitting(words, "an address")?);
                let mut bytes = vec![fitting(words, "a byte")?];
                while !words.is_done() {
                    bytes.push(fitting(words, "a byte")?);
                }
                self.input(Input::Poke { space, address, bytes });
            }
            "register" => {
                let (cpu, register) = (fitting(words, "a CPU's number")?, fitting(words, "a register's number")?);
                self.input(Input::SetRegister { cpu, register, value: fitting(words, "a value")? });
            }
            "load" => {
                self.latest = None;
                self.push(Step::Load(self.beside_script(words)?));
            }
            "shot" => {
                let label = match words.peek() {
                    None => String::new(),
                    Some(Token::Text(_)) => words.text()?,
                    Some(_) => words.word("a label")?,
                };
                self.push(Step::Shot(label));
            }
            "stop" => self.push(Step::Stop),
            _ => self.header(command, words)?,
        }
        Ok(())
    }

    fn header(&mut self, command: &str, words: &mut Words) -> Result<()> {
        if command == MAGIC {
            let version = words.read("the format's version", number)?;
            if version > VERSION {
                refuse!("this recording is of format {version}, from a later release of Undercroft");
            }
            self.script.origin = Some(Origin::default());
            return Ok(());
        }
        let start = if command == "start" { Some(self.beside_script(words)?) } else { None };
        match (command, &mut self.script.origin) {
            ("machine", Some(origin)) => origin.identity.machine = words.word("a machine's name")?,
            ("firmware", Some(origin)) => origin.identity.firmware = words.word("a hash")?,
            ("media" | "rom", Some(Origin { identity, .. })) => {
                let files = if command == "rom" { &mut identity.roms } else { &mut identity.media };
                files.push(MediumHash { sha256: words.word("a hash")?, name: words.text()? });
            }
            ("set", Some(origin)) => origin.settings.set(&words.text()?, &words.text()?),
            ("start", Some(origin)) => origin.start = start,
            _ => match Some(suggestion(command, COMMANDS)).filter(|hint| !hint.is_empty()) {
                Some(hint) => refuse!("no command is called `{command}`{hint}"),
                None => refuse!("no command is called `{command}`; the commands are {}", COMMANDS.join(", ")),
            },
        }
        Ok(())
    }

    fn beside_script(&self, words: &mut Words) -> Result<PathBuf> {
        Ok(self.script.path.with_file_name(words.text()?))
    }

    /// The condition is kept as text until there is a machine to give its names a meaning.
    fn until(&mut self, words: &mut Words) -> Result<()> {
        let start = words.place();
        while !words.is_done() && !words.sees("timeout") {
            words.skip();
        }
        let condition = words.since(start).to_owned();
        let timeout = if words.take("timeout") { Some(time(words)?) } else { None };
        self.push(Step::Until { condition, timeout });
        Ok(())
    }

    fn press(&mut self, chord: &[Switch], held: Time, pause: Time) {
        chord.iter().for_each(|switch| self.input(switch.input(true)));
        self.push(Step::Wait(held));
        chord.iter().rev().for_each(|switch| self.input(switch.input(false)));
        self.push(Step::Wait(pause));
    }

    fn click(&mut self, words: &mut Words) -> Result<()> {
        let buttons = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];
        let button = buttons.into_iter().find(|button| words.take(&button.to_string())).unwrap_or(MouseButton::Left);
        if words.take("at") || !words.is_done() {
            self.move_to(words)?;
            self.push(Step::Wait(PRESS));
        }
        self.press(&[Switch::Button(button)], PRESS, PRESS);
        Ok(())
    }

    fn move_to(&mut self, words: &mut Words) -> Result<()> {
        let (x, y) = pair(words, |words| words.read("a pixel's place, as X,Y", |word| number(word)?.try_into().ok()))?;
        self.input(Input::MouseTo { x, y });
        Ok(())
    }
}

/// `frame 30`, `30 frames` or `30frames`; the same for cycles; or seconds, with a fraction.
fn time(words: &mut Words) -> Result<Time> {
    let first = words.word(A_TIME)?;
    let (amount, unit) = match first.find(|letter: char| letter.is_ascii_alphabetic()) {
        Some(0) => (words.word(A_TIME)?, first),
        Some(split) => (first[..split].to_owned(), first[split..].to_owned()),
        None if words.sees(",") => refuse!("write a number with no commas, and a fraction with a point: `1.5 s`"),
        None => (first, words.word("a unit (frames, s, ms or cycles)")?),
    };
    let microseconds = |each: f64| {
        let amount = amount.parse::<f64>().ok().filter(|amount| amount.is_finite());
        amount.map(|amount| Time::Microseconds((amount * each).round() as u64))
    };
    let time = match &*unit {
        "frame" | "frames" => number(&amount).map(Time::Frames),
        "cycle" | "cycles" => number(&amount).map(Time::Cycles),
        "ms" => microseconds(1e3),
        "s" | "sec" | "second" | "seconds" => microseconds(1e6),
        "min" | "minute" | "minutes" => microseconds(60e6),
        _ => None,
    };
    let Some(time) = time else { refuse!("expected {A_TIME}, found `{amount}` with `{unit}`") };
    Ok(time)
}

/// `1234`, or `1234 of cpu 1`.
fn instruction(words: &mut Words) -> Result<Time> {
    let count = words.read("a count of instructions", number)?;
    let cpu = if words.take("of") { words.require("cpu").and_then(|()| fitting(words, "a CPU's number"))? } else { 0 };
    Ok(Time::Instruction { cpu, count })
}

/// `ctrl+c enter`: what is joined by `+` goes down together.
fn chords(words: &mut Words) -> Result<Vec<Vec<Switch>>> {
    let mut chords = Vec::new();
    loop {
        let mut chord = Vec::new();
        while chord.is_empty() || words.take("+") {
            chord.push(Switch::named(&words.word("a key's name, such as `enter`, `minus` or `kp7`")?)?);
        }
        chords.push(chord);
        words.take(",");
        if !matches!(words.peek(), Some(Token::Word(word)) if word != "for") {
            return Ok(chords);
        }
    }
}

fn pair<T>(words: &mut Words, read: impl Fn(&mut Words) -> Result<T>) -> Result<(T, T)> {
    let first = read(words)?;
    words.take(",");
    Ok((first, read(words)?))
}

fn signed(words: &mut Words) -> Result<i32> {
    let sign = if !words.take("+") && words.take("-") { -1 } else { 1 };
    words.read("a distance, as X,Y", |word| (sign * i64::try_from(number(word)?).ok()?).try_into().ok())
}

fn drive(words: &mut Words) -> Result<usize> {
    words.take("drive");
    words.read("a drive's letter", |word| match word.trim_end_matches(':').as_bytes() {
        [letter @ b'a'..=b'z'] => Some((letter - b'a').into()),
        _ => None,
    })
}

fn fitting<T: TryFrom<u64>>(words: &mut Words, what: &str) -> Result<T> {
    words.read(what, |word| number(word)?.try_into().ok())
}
