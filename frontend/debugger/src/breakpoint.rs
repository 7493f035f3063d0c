//! What to stop for, and what is said when it happens.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};
use undercroft::expression::Expression;
use undercroft::{About, Error, Result, refuse};
use undercroft_machine::{Architecture, Direction, EventKind};
use undercroft_symbols::Location;

use crate::Debugger;
use crate::Place;
use crate::sentry::{Armed, Sentry};

const MOST_WATCHED_BYTES: u32 = 16 << 20;

/// Addresses are expressions. One that counts from a symbol follows its program, which need not be loaded yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Before the instruction at an address.
    Code(String),
    /// After an access by a CPU, DMA or firmware, whether or not it changes anything. With no length, the expression's
    /// own counts, or else one byte.
    Memory {
        at: String,
        length: Option<u32>,
        access: Access,
    },
    Port {
        first: u16,
        count: u16,
        access: Access,
    },
    /// An interrupt or an exception with that vector; anything else with that text in its name.
    Event {
        kind: EventKind,
        vector: Option<u8>,
        name: String,
    },
    /// After a read of a file with this text in its name, by firmware or by a drive.
    File(String),
    /// When that many frames have ended, or at the end of each.
    Frame(Option<u64>),
    /// When the beam has begun that line.
    Line(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Access {
    Read,
    Write,
    /// Either.
    Access,
}

impl Access {
    pub(crate) fn of(direction: Direction) -> Self {
        if direction == Direction::Read { Self::Read } else { Self::Write }
    }

    pub(crate) fn includes(self, direction: Direction) -> bool {
        self == Self::Access || self == Self::of(direction)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    #[serde(serialize_with = "as_text")]
    pub trigger: Trigger,
    /// With the registers of the CPU that hits.
    pub condition: Option<String>,
    /// How many hits pass before the first that counts.
    pub skip: u64,
    /// It is removed after that hit.
    pub once: bool,
    /// If present, these expressions are logged and the run goes on.
    pub log: Option<Vec<String>>,
    /// Lua, which the [`Console`](crate::Console) runs.
    pub action: Option<String>,
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

impl Rule {
    pub fn new(trigger: Trigger) -> Self {
        Self { trigger, condition: None, skip: 0, once: false, log: None, action: None }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Breakpoint {
    pub id: u32,
    #[serde(flatten)]
    pub rule: Rule,
    pub is_enabled: bool,
    pub hits: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    pub breakpoint: u32,
    pub cpu: &'static str,
    pub frame: u64,
    /// The instruction that is about to run, or that made the access.
    pub code: Location,
    #[serde(flatten)]
    pub cause: Cause,
    /// What the rule logs.
    pub values: Vec<(String, Option<i64>)>,
    #[serde(skip)]
    pub action: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum Cause {
    Code,
    /// `by` is `cpu`, a DMA channel or a firmware service. `place` is the first watched byte, and absent for a port.
    Access {
        access: Access,
        address: u32,
        length: u32,
        value: Option<u32>,
        by: String,
        place: Option<Box<Location>>,
    },
    Event {
        kind: String,
        name: String,
        fields: std::collections::BTreeMap<&'static str, u64>,
    },
    Frame,
    Line {
        line: u32,
    },
}

impl Debugger {
    /// Gives its number.
    pub fn add_breakpoint(&mut self, rule: Rule) -> Result<u32> {
        let armed = self.arm(self.sentry.last_id + 1, rule)?;
        self.sentry.last_id += 1;
        self.sentry.add(armed, self.session.machine());
        Ok(self.sentry.last_id)
    }

    pub fn remove_breakpoint(&mut self, id: u32) -> Result<()> {
        self.enable_breakpoint(id, false)?;
        self.sentry.remove(id);
        Ok(())
    }

    pub fn enable_breakpoint(&mut self, id: u32, is_enabled: bool) -> Result<()> {
        if !self.breakpoints().any(|breakpoint| breakpoint.id == id) {
            refuse!("there is no breakpoint {id}; `breakpoints` lists them");
        }
        self.sentry.enable(id, is_enabled);
        Ok(())
    }

    pub fn breakpoints(&self) -> impl Iterator<Item = &Breakpoint> {
        self.sentry.armed.iter().map(|armed| &armed.breakpoint).filter(|breakpoint| breakpoint.id != Sentry::ERRAND)
    }

    /// Where a breakpoint or a watchpoint is now. Empty if its program is not in memory, or if it has no address.
    pub fn breakpoint_places(&self, id: u32) -> Vec<Place> {
        let armed = self.sentry.armed.iter().filter(|armed| armed.breakpoint.id == id);
        armed.flat_map(|armed| armed.places(self.machine())).collect()
    }

    pub(crate) fn arm(&self, id: u32, mut rule: Rule) -> Result<Armed> {
        let machine = self.machine();
        let anchor = |source: &str, pointed| {
            let expression = self.parse(source)?;
            let anchor = expression.anchor(machine, pointed).ok_or_else(|| self.unknown(&expression))?;
            if anchor.symbol.is_none() {
                self.checked(anchor.space, anchor.offset, 1)?;
            }
            Ok::<_, Error>(anchor)
        };
        let is_x86 = matches!(self.view().architecture, Architecture::I8086 | Architecture::I80286);
        let anchor = match &mut rule.trigger {
            Trigger::Code(at) => {
                let anchor = anchor(at, true)?;
                if !is_x86 && anchor.symbol.is_none() && anchor.offset % 2 != 0 {
                    refuse!("{:#X} is odd, so no instruction can start there", anchor.offset);
                }
                Some(undercroft::expression::Anchor { length: Some(1), ..anchor })
            }
            Trigger::Memory { at, length, .. } => {
                let mut anchor = anchor(at, false)?;
                let bytes = *length.get_or_insert(anchor.length.unwrap_or(1));
                if !(1..=MOST_WATCHED_BYTES).contains(&bytes) {
                    refuse!("a watchpoint covers from 1 byte to {} MiB", MOST_WATCHED_BYTES >> 20);
                }
                anchor.length = Some(bytes);
                Some(anchor)
            }
            Trigger::Port { .. } if !is_x86 => refuse!("this machine has no ports; watch a chip's address instead"),
            Trigger::Line(line) if *line >= machine.beam().lines => {
                refuse!("a frame now has {} lines, numbered from 0", machine.beam().lines)
            }
            _ => None,
        };
        let conditions = rule.condition.as_deref().map(|source| self.for_each_cpu(source).about("the condition"));
        let logged = rule.log.iter().flatten().map(|source| self.for_each_cpu(source)).collect::<Result<_>>()?;
        let breakpoint = Breakpoint { id, rule, is_enabled: true, hits: 0 };
        Ok(Armed::new(breakpoint, anchor, conditions.transpose()?, logged))
    }

    /// It must make sense for one of them at least.
    fn for_each_cpu(&self, source: &str) -> Result<Vec<Option<Expression>>> {
        let each: Vec<_> = (0..self.machine().cpus().len()).map(|cpu| self.parse_for(source, cpu).ok()).collect();
        if each.iter().all(Option::is_none) {
            self.parse(source)?;
        }
        Ok(each)
    }
}

/// As the command that sets it.
impl Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Code(at) => format!("break {at}"),
            Self::Memory { at, length, access } => format!("watch {access} {at} {}", length.unwrap_or(1)),
            Self::Port { first, count, access } => format!("watch {access} port {first:#X} {count}"),
            Self::Event { kind, vector: Some(vector), .. } => format!("catch {kind} {vector:#X}"),
            Self::Event { kind, name, .. } => format!("catch {kind} {name}"),
            Self::File(name) => format!("catch file {name}"),
            Self::Frame(frame) => format!("catch frame {}", frame.map(|frame| frame.to_string()).unwrap_or_default()),
            Self::Line(line) => format!("catch line {line}"),
        };
        out.write_str(text.trim_end())
    }
}

impl Display for Breakpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rule { trigger, condition, skip, once, log, action } = &self.rule;
        let clauses = [
            Some(format!("#{} {trigger}", self.id)),
            condition.as_ref().map(|condition| format!("if {condition}")),
            (*skip > 0).then(|| format!("after {skip}")),
            once.then(|| "once".into()),
            log.as_ref().map(|log| format!("log {}", log.join(", ")).trim_end().into()),
            action.as_ref().map(|action| format!("lua {action}")),
            (!self.is_enabled).then(|| "(disabled)".into()),
            (self.hits > 0).then(|| format!("(hits: {})", self.hits)),
        ];
        out.write_str(&clauses.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl Display for Hit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { breakpoint, cpu, frame, code, .. } = self;
        write!(out, "#{breakpoint} frame {frame}: ")?;
        match &self.cause {
            Cause::Code => write!(out, "{cpu} at {code}")?,
            Cause::Access { access, address, length, value, by, place } => {
                let what = value.map_or_else(|| format!("{length} bytes"), |value| format!("{value:#X}"));
                let place = place.as_ref().map_or_else(|| format!("port {address:#X}"), ToString::to_string);
                let (verb, way) = if *access == Access::Read { ("read", "from") } else { ("wrote", "to") };
                let maker = if by == "cpu" { format!("{cpu} at {code}") } else { by.clone() };
                write!(out, "{maker} {verb} {what} {way} {place}")?;
            }
            Cause::Event { kind, name, fields } => {
                write!(out, "{kind} {name}")?;
                let mut fields = fields.iter().filter(|(name, _)| **name != "vector");
                fields.try_for_each(|(name, value)| write!(out, ", {name} {value:#X}"))?;
            }
            Cause::Frame => out.write_str("it has ended")?,
            Cause::Line { line } => write!(out, "line {line}")?,
        }
        self.values.iter().try_for_each(|(source, value)| match value {
            Some(value) => write!(out, "; {source} = {}", crate::look::number(*value)),
            None => write!(out, "; {source} is unknown"),
        })
    }
}
