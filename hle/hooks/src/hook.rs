//! A binding that is ready to run.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use undercroft_cpu::Core;
use undercroft_machine::{Machine, RegionKind};

use crate::call::{Call, Live, MOST_BYTES, Results, View, Writes};
use crate::contracts::{self, Contract};
use crate::isa::{Isa, Registers, registers_of};
use crate::record::Record;
use crate::user::{Native, Script};
use crate::value::{Register, Value, register_index};
use crate::{Binding, HookError, HookFile, Pattern, Result};

/// Bytes that must be at a canonical address.
pub(crate) type Guard = (u32, Vec<u8>);

/// Gives the addresses at which a symbol is expected, each with bytes that show that its program is there.
pub type Locator = Box<dyn Fn(&dyn Machine) -> Vec<(u32, Option<Guard>)>>;

/// A signature that is found more often than this means nothing.
const MOST_MATCHES: usize = 8;

enum Routine {
    Contract(&'static Contract),
    Script(Script),
    Native(Native),
}

enum Whereabouts {
    Symbol(Locator),
    InModule(String, u32),
    At(u32),
    Anywhere,
}

pub(crate) struct Hook {
    pub name: String,
    routine: Routine,
    whereabouts: Whereabouts,
    pub signature: Pattern,
    /// Whether a fast run uses it.
    pub replaces: bool,
    pub is_far: bool,
    /// With the return address.
    pub popped: u32,
    arguments: Vec<Value>,
    results: Vec<(Register, Value)>,
    pub scratch: Vec<usize>,
    scratch_memory: Vec<(Value, u32)>,
}

/// What a hook would do.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Effect {
    pub registers: Registers,
    pub writes: Writes,
    /// Canonical.
    pub scratch_memory: Vec<Range<u32>>,
}

/// The hooks of a run.
pub struct Hooks {
    pub(crate) isa: Isa,
    pub(crate) all: Vec<Hook>,
    digest: Sha256,
}

impl Hooks {
    pub fn new(isa: Isa) -> Self {
        Self { isa, all: Vec::new(), digest: Sha256::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|hook| &*hook.name)
    }

    /// Tells these hooks, with their scripts and libraries, from any others.
    pub fn digest(&self) -> String {
        format!("{:.12x}", self.digest.clone().finalize())
    }

    /// Takes a file's hooks. The scripts and libraries that it names are looked for in `folder`.
    pub fn add(&mut self, text: &str, folder: &Path, find: &dyn Fn(&str) -> Option<Locator>) -> Result<()> {
        for binding in HookFile::parse(text)?.hooks {
            self.digest.update(format!("{binding}{:?}", (&binding.symbol, &binding.function, binding.replace)));
            let name = binding.name.clone();
            let hook = self.prepare(binding, folder, find);
            self.all.push(hook.map_err(|cause| HookError(format!("hook `{name}`: {cause}")))?);
        }
        Ok(())
    }

    fn prepare(&mut self, binding: Binding, folder: &Path, find: &dyn Fn(&str) -> Option<Locator>) -> Result<Hook> {
        if binding.name.is_empty() || self.all.iter().any(|hook| hook.name == binding.name) {
            return Err(HookError::new("each hook needs a `name` of its own"));
        }
        let whereabouts = match (&binding.symbol, &binding.module, binding.address, &binding.signature) {
            (Some(name), None, None, _) => {
                Whereabouts::Symbol(find(name).ok_or_else(|| HookError(format!("there is no symbol `{name}`")))?)
            }
            (None, Some(module), Some(offset), Some(_)) => Whereabouts::InModule(module.clone(), offset),
            (None, None, Some(address), Some(_)) => Whereabouts::At(address),
            (None, None, None, Some(_)) => Whereabouts::Anywhere,
            _ => return Err(HookError::new("give a `symbol`; or a `signature`, perhaps with `address` and `module`")),
        };
        let isa = self.isa;
        let working = |register: Register| match isa.working_registers().contains(&register.0) {
            true => Ok(register),
            false => Err(HookError(format!("`{}` cannot be a result or scratch", register.text(isa)))),
        };
        let result =
            |(to, from): (&String, &String)| Ok((working(Register::parse(isa, to)?)?, Value::parse(isa, from)?));
        let scratch = |name: &String| Ok(working(Register::whole(register_index(isa, name)?))?.0);
        let area = |(start, length): &(String, u32)| Ok((Value::parse(isa, start)?, *length));
        let routine = self.routine(&binding, folder)?;
        let gains = !matches!(routine, Routine::Contract(Contract { gains: false, .. }));
        Ok(Hook {
            replaces: binding.replace.unwrap_or(gains),
            whereabouts,
            is_far: binding.far,
            popped: isa.link_bytes(binding.far) + u32::from(binding.pops),
            arguments: binding.arguments.iter().map(|text| Value::parse(isa, text)).collect::<Result<_>>()?,
            results: binding.results.iter().map(result).collect::<Result<_>>()?,
            scratch: binding.scratch.iter().map(scratch).collect::<Result<_>>()?,
            scratch_memory: binding.scratch_memory.iter().map(area).collect::<Result<_>>()?,
            routine,
            signature: binding.signature.unwrap_or_default(),
            name: binding.name,
        })
    }

    fn routine(&mut self, binding: &Binding, folder: &Path) -> Result<Routine> {
        let mut open = |name: &Path| {
            let path = folder.join(name);
            let opened = std::fs::read(&path).and_then(|bytes| Ok((path.canonicalize()?, bytes)));
            let (path, bytes) = opened.map_err(|cause| HookError(format!("{}: {cause}", path.display())))?;
            self.digest.update(&bytes);
            Ok((path, bytes))
        };
        match (&binding.contract, &binding.lua, &binding.library, &binding.function) {
            (Some(name), None, None, None) => contracts::find(name, binding.arguments.len()).map(Routine::Contract),
            (None, Some(file), None, Some(function)) => {
                Script::new(file, &open(file)?.1, function).map(Routine::Script)
            }
            (None, None, Some(file), Some(function)) => Native::open(&open(file)?.0, function).map(Routine::Native),
            _ => Err(HookError::new("give a `contract`; or a `function`, with `lua` or `library`")),
        }
    }
}

impl Hook {
    pub fn is_searched_for(&self) -> bool {
        matches!(self.whereabouts, Whereabouts::Anywhere)
    }

    /// Where its entry is, or will be once its code is there.
    pub fn locate(&self, machine: &dyn Machine) -> Vec<(u32, Option<Guard>)> {
        let addresses = match &self.whereabouts {
            Whereabouts::Symbol(locate) => return locate(machine),
            Whereabouts::At(address) => vec![*address],
            Whereabouts::InModule(name, offset) => {
                let modules = machine.modules().into_iter().filter(|module| module.name.eq_ignore_ascii_case(name));
                modules.map(|module| module.base.wrapping_add(*offset)).collect()
            }
            Whereabouts::Anywhere => self.search(machine),
        };
        addresses.into_iter().map(|address| (address, None)).collect()
    }

    fn search(&self, machine: &dyn Machine) -> Vec<u32> {
        let mut found = Vec::new();
        for region in machine.regions().into_iter().filter(|region| region.kind == RegionKind::Ram) {
            let mut memory = vec![0; region.range.len()];
            machine.peek(0, region.range.start, &mut memory);
            let places = memory.windows(self.signature.0.len()).zip(region.range);
            found.extend(places.filter(|(bytes, _)| self.signature.matches(bytes)).map(|(_, address)| address));
        }
        if found.len() > MOST_MATCHES { Vec::new() } else { found }
    }

    /// Runs the host's routine at the guest's entry, and changes nothing. None leaves this call to the guest.
    pub fn run(&self, isa: Isa, core: &mut dyn Core) -> Result<Option<Effect>> {
        let entry = registers_of(core);
        let Some(control) = core.control().filter(|_| !isa.is_single_stepping(&entry)) else { return Ok(None) };
        let memory = &mut Live(control);
        let arguments = self.arguments.iter().map(|value| value.get(isa, &entry, &Results::default(), memory));
        let Some(arguments) = arguments.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let mut call = Call::new(memory, isa.endian(), MOST_BYTES);
        let results = match &self.routine {
            Routine::Contract(contract) => (contract.run)(&mut call, &arguments),
            Routine::Script(script) => script.run(&mut call, &arguments)?,
            Routine::Native(native) => native.run(&mut call, &arguments),
        };
        let writes = call.into_writes();
        let results = results.filter(|_| memory.can_write(&writes));
        let mut effect = results.and_then(|results| self.effect(isa, &entry, (results, writes), memory));
        for area in effect.iter_mut().flat_map(|effect| &mut effect.scratch_memory) {
            let start = core.canonical(area.start);
            *area = start..start.saturating_add(area.len() as u32);
        }
        Ok(effect)
    }

    fn effect(&self, isa: Isa, entry: &Registers, done: (Results, Writes), memory: &mut dyn View) -> Option<Effect> {
        let ((results, writes), mut registers) = (done, *entry);
        for (Register(index, width), value) in &self.results {
            let mask = width.mask() & u32::MAX >> (32 - isa.registers()[*index].1);
            registers[*index] = entry[*index] & !mask | value.get(isa, entry, &results, memory)? & mask;
        }
        // A routine may work on its arguments where they lie.
        let stacked = self.arguments.iter().map(Value::stack_bytes).max().unwrap_or(0);
        let mut areas = vec![(isa.stack(entry), stacked)];
        for (start, length) in &self.scratch_memory {
            areas.push((start.get(isa, entry, &results, memory)?, *length));
        }
        let scratch_memory = areas.into_iter().map(|(start, length)| start..start.saturating_add(length)).collect();
        Some(Effect { registers, writes, scratch_memory })
    }

    /// At the guest's return, says how the hook differs. Otherwise gives the scratch bytes that the guest wrote.
    pub fn judge(&self, isa: Isa, core: &mut dyn Core, record: &Record, effect: &Effect) -> Result<Vec<u32>> {
        let registers = registers_of(core);
        if record.has_reached_out {
            return Err(HookError::new("the guest's routine uses a port or calls the system"));
        }
        if record.popped(isa, &registers) != self.popped {
            return Err(HookError::new("the guest's routine leaves the stack elsewhere; see `far` and `pops`"));
        }
        let known = |index: usize| match self.results.iter().find(|result| result.0.0 == index) {
            _ if !self.scratch.contains(&index) => u32::MAX,
            result => result.map_or(0, |result| result.0.1.mask()),
        };
        for (index, mask) in isa.working_registers().iter().map(|&index| (index, known(index))).chain([isa.status()]) {
            let (name, guests, hooks) = (isa.registers()[index].0, registers[index], effect.registers[index]);
            if (guests ^ hooks) & mask != 0 {
                return Err(HookError(format!("{name} is {guests:#X}; the hook gave {hooks:#X}")));
            }
        }
        let canonical: Vec<_> = effect.writes.iter().map(|write| core.canonical(write.0)).collect();
        let memory = &mut Live(core.control().ok_or_else(|| HookError::new("this CPU cannot be hooked"))?);
        let left_out = record.compare(&effect.writes, &canonical, memory).map_err(HookError)?.left_out;
        match left_out.iter().find(|address| !effect.scratch_memory.iter().any(|area| area.contains(address))) {
            Some(address) => Err(HookError(format!("the guest wrote to {address:#X}, and the hook did not"))),
            None => Ok(left_out),
        }
    }
}
