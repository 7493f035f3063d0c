//! What to record, and its meaning on a machine as programs come and go.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use undercroft::expression::{Expression, Scope};
use undercroft::{About, Machine, Result, refuse};
use undercroft_cpu::Watched;

use crate::{Kind, LoadMap};

/// A trace's header keeps it, so that the trace can be made again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::Args)]
#[group(skip)]
#[serde(default)]
pub struct Selection {
    /// What to record [default: instructions, unless --address, --port or --call says otherwise]
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub what: Vec<Kind>,
    /// Only this CPU: on the Saturn master, slave or sound
    #[arg(long = "trace-cpu", value_name = "NAME", value_delimiter = ',')]
    pub cpus: Vec<String>,
    /// Only instructions in this program, and their accesses
    #[arg(long = "module", value_name = "FILE")]
    pub modules: Vec<String>,
    /// Only instructions at these addresses, and their accesses
    #[arg(long = "pc", value_name = "FROM..TO")]
    pub pcs: Vec<String>,
    /// Only accesses to this variable or these addresses
    #[arg(long = "address", value_name = "FROM..TO")]
    pub addresses: Vec<String>,
    /// Only accesses to these ports
    #[arg(long = "port", value_name = "FROM..TO")]
    pub ports: Vec<String>,
    /// Record this routine's calls and returns, with registers and stack
    #[arg(long = "call", value_name = "ROUTINE")]
    pub calls: Vec<String>,
    /// Begin recording when this holds
    #[arg(long, value_name = "EXPR")]
    pub start: Option<String>,
    /// End the trace and the run when this next holds
    #[arg(long, value_name = "EXPR")]
    pub stop: Option<String>,
    /// After --stop, wait for --start again
    #[arg(long, requires_all = ["start", "stop"])]
    pub repeat: bool,
    /// End after this many records
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
}

impl Selection {
    /// With those that the filters imply.
    pub fn kinds(&self) -> BTreeSet<Kind> {
        let mut kinds: BTreeSet<_> = self.what.iter().copied().collect();
        if !self.addresses.is_empty() && !kinds.contains(&Kind::Reads) && !kinds.contains(&Kind::Writes) {
            kinds.extend([Kind::Reads, Kind::Writes]);
        }
        kinds.extend((!self.ports.is_empty()).then_some(Kind::Ports));
        kinds.extend((!self.calls.is_empty()).then_some(Kind::Calls));
        if kinds.is_empty() {
            kinds.insert(Kind::Instructions);
        }
        kinds
    }

    /// A bit for each CPU that is wanted.
    pub(super) fn cpu_mask(&self, machine: &dyn Machine) -> Result<u8> {
        let names: Vec<_> = machine.cpus().iter().map(|cpu| cpu.name).collect();
        let bit = |wanted: &String| match names.iter().position(|name| name.eq_ignore_ascii_case(wanted)) {
            Some(index) => Ok(1 << index),
            None => refuse!("--trace-cpu: this machine has {}, and no `{wanted}`", names.join(", ")),
        };
        self.cpus.iter().try_fold(if self.cpus.is_empty() { u8::MAX } else { 0 }, |mask, name| Ok(mask | bit(name)?))
    }
}

/// Addresses given as `FROM..TO`, which leaves `TO` out, or as one place.
pub(super) struct Filter {
    spans: Vec<(Expression, Option<Expression>)>,
    modules: Vec<String>,
    /// Where they are now. Without a filter, anywhere will do.
    now: Option<Watched>,
}

impl Filter {
    pub fn new(option: &str, spans: &[String], modules: &[String], scope: Scope, cpu: usize) -> Result<Self> {
        let span = |text: &String| {
            let parse = |part: &str| Expression::parse_for(part, scope, cpu).about(option);
            let Some((from, to)) = text.split_once("..") else { return Ok((parse(text)?, None)) };
            let span = (parse(from)?, Some(parse(to)?));
            if Self::ranges(&span, scope.machine).iter().any(Range::is_empty) {
                refuse!("{option}: `{text}` holds nothing; a range leaves its end out");
            }
            Ok(span)
        };
        Ok(Self { spans: spans.iter().map(span).collect::<Result<_>>()?, modules: modules.to_vec(), now: None })
    }

    fn ranges((from, to): &(Expression, Option<Expression>), machine: &dyn Machine) -> Vec<Range<u32>> {
        let places =
            |expression: &Expression| expression.expected_places(machine, false).into_iter().map(|(place, _)| place);
        let lengths: Vec<_> = match to {
            Some(to) => {
                places(from).zip(places(to)).map(|(from, to)| to.address.saturating_sub(from.address)).collect()
            }
            None => places(from).map(|place| place.length.unwrap_or(1)).collect(),
        };
        let starts = places(from).map(|place| machine.canonical(place.space, place.address));
        starts.zip(lengths).map(|(start, length)| start..start.saturating_add(length)).collect()
    }

    pub fn follow(&mut self, machine: &dyn Machine, map: &LoadMap) {
        let spans = self.spans.iter().flat_map(|span| Self::ranges(span, machine));
        let modules = map.modules.iter().filter(|module| self.modules.iter().any(|name| is_called(&module.2, name)));
        let ranges = spans.chain(modules.map(|&(start, end, _)| start..end));
        self.now = (!self.spans.is_empty() || !self.modules.is_empty()).then(|| ranges.collect());
    }

    pub fn now(&self) -> Option<&Watched> {
        self.now.as_ref()
    }

    #[inline]
    pub fn passes(&self, address: u32, length: u32) -> bool {
        self.now.as_ref().is_none_or(|ranges| ranges.touches(address, length))
    }
}

/// With or without its ending.
pub(super) fn is_called(module: &str, name: &str) -> bool {
    module.eq_ignore_ascii_case(name) || module.split('.').next().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
}
