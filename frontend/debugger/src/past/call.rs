//! Calling one of the guest's routines, on a copy of the machine.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use serde::Serialize;
use undercroft::{Error, Input, Machine, Result, Session};
use undercroft_machine::{
    Architecture, Core, CpuView, Endian, Interest, MOST_REGISTERS, Observer, Snapshot, Stop, Transfer,
};
use undercroft_symbols::{linear, pc_text};

use super::stack::{register_index, stack_pointer};
use super::writer::{edited, is_write};
use super::{Past, check_cpu, go_on};

const MOST_VECTORS: u64 = 1 << 16;
const MOST_INSTRUCTIONS: u64 = 20_000_000;
const MOST_SECONDS: u64 = 10;
/// A stack pointer that is further down than this is in another stack.
const DEEPEST_STACK: u32 = 1 << 14;

#[derive(Clone, Debug)]
pub struct Invocation {
    pub cpu: usize,
    pub routine: u32,
    pub arguments: Vec<Argument>,
    /// On the x86: it ends in `RETF`.
    pub is_far: bool,
    /// Otherwise they are masked, so that only the routine changes anything.
    pub allows_interrupts: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Argument {
    pub target: Target,
    pub values: RangeInclusive<u32>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Register(String),
    /// The first is nearest the top, as C has it.
    Stack {
        bytes: u8,
    },
    Memory {
        address: u32,
        bytes: u8,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Each argument's value.
    pub inputs: Vec<u32>,
    /// On return, but for the program counter.
    pub registers: BTreeMap<&'static str, u32>,
    /// But for the routine's own part of the stack.
    pub changes: Vec<Change>,
    pub instructions: u64,
    pub cycles: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub address: u32,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// As JSON, test vectors for another implementation of a routine.
#[derive(Clone, Debug, Serialize)]
pub struct Vectors {
    format: &'static str,
    version: u32,
    pub routine: String,
    pub arguments: Vec<Argument>,
    /// Every combination of the arguments' values, with the last changing fastest.
    pub cases: Vec<Outcome>,
}

impl Past {
    /// With the first value of each argument.
    pub fn call(&mut self, session: &Session, invocation: &Invocation) -> Result<Outcome> {
        let inputs = invocation.arguments.iter().map(|argument| *argument.values.start()).collect();
        self.call_with(session, &Base::of(session, invocation.cpu)?, invocation, inputs)
    }

    pub fn vectors(&mut self, session: &Session, invocation: &Invocation) -> Result<Vectors> {
        let arguments = invocation.arguments.clone();
        let sizes = arguments.iter().map(|argument| argument.values.size_hint().0 as u64);
        if !(1..=MOST_VECTORS).contains(&sizes.fold(1, u64::saturating_mul)) {
            return Err(Error::new(format_args!("the ranges must rise, and make at most {MOST_VECTORS} combinations")));
        }
        let combinations = arguments.iter().fold(vec![Vec::new()], |starts, argument| {
            let longer = |start: Vec<u32>| argument.values.clone().map(move |value| [&start[..], &[value]].concat());
            starts.into_iter().flat_map(longer).collect()
        });
        let base = Base::of(session, invocation.cpu)?;
        let cases = combinations.into_iter().map(|inputs| self.call_with(session, &base, invocation, inputs));
        let cases = cases.collect::<Result<_>>()?;
        let routine = pc_text(session.machine().cpus()[invocation.cpu].architecture, invocation.routine);
        Ok(Vectors { format: "undercroft-vectors", version: 1, routine, arguments, cases })
    }

    /// The spare machine, in a state.
    pub(super) fn copy(&mut self, session: &Session, snapshot: &Snapshot) -> Result<&mut dyn Machine> {
        let spare = self.spare(session)?;
        undercroft::jump(spare, snapshot)?;
        Ok(spare)
    }

    fn call_with(
        &mut self,
        session: &Session,
        base: &Base,
        invocation: &Invocation,
        inputs: Vec<u32>,
    ) -> Result<Outcome> {
        let (cancel, machine) = (self.cancel, self.copy(session, &base.snapshot)?);
        let mut setup = Setup {
            view: machine.cpus().swap_remove(invocation.cpu),
            cpu: invocation.cpu,
            machine,
            poked: BTreeMap::new(),
        };
        let mut watch = setup.enter(invocation, &inputs)?;
        let Setup { machine, poked, view, .. } = setup;
        let start = machine.counters().cycles;
        let limit = start + MOST_SECONDS * machine.cycles_per_second();
        while watch.end.is_none() {
            go_on(cancel)?;
            let failure = match machine.run(limit, Some(&mut watch)) {
                Stop::Stuck(reason) => reason,
                Stop::Exit(status) => format!("the program ended, with status {status}"),
                Stop::Time => format!("it ran for {MOST_SECONDS} seconds; it may be waiting for an interrupt"),
                _ if watch.instructions > MOST_INSTRUCTIONS => format!("it ran {MOST_INSTRUCTIONS} instructions"),
                _ => continue,
            };
            return Err(Error::new(format_args!("the routine did not return, given {inputs:?}: {failure}")));
        }
        let (cycles, values) = watch.end.unwrap_or_default();
        let names = view.registers.iter().map(|register| register.name);
        let registers = names.zip(values).filter(|(name, _)| !["pc", "ip"].contains(name)).collect();

        let byte = |machine: &dyn Machine, address| {
            let mut byte = [0];
            machine.peek(0, address, &mut byte);
            byte[0]
        };
        let scratch = machine.canonical(view.space, watch.top).saturating_sub(watch.depth)
            ..machine.canonical(view.space, watch.top) + watch.pushed;
        let mut changes: Vec<Change> = Vec::new();
        for &address in watch.written.iter().filter(|address| !scratch.contains(address)) {
            let before = poked.get(&address).copied().unwrap_or_else(|| byte(&*base.machine, address));
            let after = byte(machine, address);
            match changes.last_mut().filter(|last| last.address + last.after.len() as u32 == address) {
                _ if before == after => {}
                Some(last) => {
                    last.before.push(before);
                    last.after.push(after);
                }
                None => changes.push(Change { address, before: vec![before], after: vec![after] }),
            }
        }
        Ok(Outcome { inputs, registers, changes, instructions: watch.instructions, cycles })
    }
}

/// The state that calls start from: the session's, once the CPU is about to run an instruction, since it may be asleep.
struct Base {
    machine: Box<dyn Machine>,
    snapshot: Snapshot,
}

impl Base {
    fn of(session: &Session, cpu: usize) -> Result<Self> {
        struct Waking(Interest);

        impl Observer for Waking {
            fn interest(&self) -> &Interest {
                &self.0
            }

            fn instruction(&mut self, core: &mut dyn Core) -> bool {
                !self.0.follows(core.cpu())
            }
        }

        check_cpu(session.machine(), cpu)?;
        let mut machine = session.blueprint().spare()?;
        undercroft::jump(&mut *machine, &session.machine().save())?;
        let limit = machine.counters().cycles + machine.cycles_per_second();
        loop {
            match machine.run(limit, Some(&mut Waking(Interest { every_instruction: 1 << cpu, ..Interest::default() })))
            {
                Stop::Paused => return Ok(Self { snapshot: machine.save(), machine }),
                Stop::Time => return Err(Error::new("that CPU is not running")),
                _ => {}
            }
        }
    }
}

/// Does what a caller would.
struct Setup<'a> {
    machine: &'a mut dyn Machine,
    cpu: usize,
    view: CpuView,
    poked: BTreeMap<u32, u8>,
}

impl Setup<'_> {
    fn index(&self, name: &str) -> Result<usize> {
        register_index(&self.view, name).ok_or_else(|| {
            let names: Vec<_> = self.view.registers.iter().map(|register| register.name).collect();
            Error::new(format_args!("there is no register `{name}`, only {}", names.join(", ")))
        })
    }

    fn get(&self, name: &str) -> Result<u32> {
        Ok(self.view.registers[self.index(name)?].value)
    }

    fn set(&mut self, name: &str, value: u32) -> Result<()> {
        let register = self.index(name)?;
        check_fits(value, self.view.registers[register].bits)?;
        self.machine.input(&Input::SetRegister { cpu: self.cpu, register, value }).map_err(Error::new)?;
        self.view = self.machine.cpus().swap_remove(self.cpu);
        Ok(())
    }

    fn encode(&self, value: u32, bytes: u8) -> Result<Vec<u8>> {
        if !matches!(bytes, 1 | 2 | 4) {
            return Err(Error::new("an argument has 1, 2 or 4 bytes"));
        }
        check_fits(value, 8 * bytes)?;
        Ok(match self.machine.spaces()[self.view.space].endian {
            Endian::Little => value.to_le_bytes()[..bytes.into()].to_vec(),
            Endian::Big => value.to_be_bytes()[4 - usize::from(bytes)..].to_vec(),
        })
    }

    fn poke(&mut self, space: usize, address: u32, bytes: Vec<u8>) -> Result<()> {
        let input = Input::Poke { space, address, bytes };
        self.poked.extend(edited(self.machine, &input));
        self.machine.input(&input).map_err(Error::new)
    }

    fn enter(&mut self, invocation: &Invocation, inputs: &[u32]) -> Result<Watch> {
        const X86_INTERRUPTS: u32 = 0x200;
        const M68000_MASK: u32 = 0x700;
        const SH2_MASK: u32 = 0xF0;
        let (architecture, routine) = (self.view.architecture, invocation.routine);
        // The return is caught before anything there runs. A 68000 fetches from there first, so it must be readable.
        let (return_to, mut frame) = match architecture {
            Architecture::Sh2 => (0, Vec::new()),
            Architecture::M68000 => (routine, self.encode(routine, 4)?),
            _ if invocation.is_far => (routine, self.encode(routine, 4)?),
            _ => (routine, self.encode(routine & 0xFFFF, 2)?),
        };
        let has_link = frame.is_empty();
        match architecture {
            _ if invocation.allows_interrupts => {}
            Architecture::Sh2 => self.set("sr", self.get("sr")? | SH2_MASK)?,
            Architecture::M68000 => self.set("sr", self.get("sr")? | M68000_MASK)?,
            _ => self.set("flags", self.get("flags")? & !X86_INTERRUPTS)?,
        }
        for (argument, &value) in invocation.arguments.iter().zip(inputs) {
            match argument.target {
                Target::Register(ref name) => self.set(name, value)?,
                Target::Stack { bytes } => frame.extend(self.encode(value, bytes)?),
                Target::Memory { address, bytes } => self.poke(0, address, self.encode(value, bytes)?)?,
            }
        }
        let index = stack_pointer(&self.view);
        let (pointer, pushed) =
            (self.view.registers[index], frame.len().next_multiple_of(if has_link { 4 } else { 2 }) as u32);
        let entry_pointer = pointer.value.wrapping_sub(pushed) & u32::MAX >> (32 - pointer.bits);
        self.set(pointer.name, entry_pointer)?;
        let top = self.get("ss").map_or(entry_pointer, |segment| linear(architecture, segment << 16 | entry_pointer));
        if pushed > 0 {
            self.poke(self.view.space, top, frame)?;
        }
        match architecture {
            Architecture::Sh2 => self.set("pr", return_to).and_then(|()| self.set("pc", routine))?,
            Architecture::M68000 => self.set("pc", routine)?,
            _ => self.set("cs", routine >> 16).and_then(|()| self.set("ip", routine & 0xFFFF))?,
        }
        Ok(Watch {
            interest: Interest { every_instruction: 1 << self.cpu, every_access: true, ..Interest::default() },
            cpu: self.cpu,
            return_to,
            has_link,
            stack_pointer: index,
            entry_pointer,
            top,
            pushed,
            depth: 0,
            told: Vec::new(),
            written: BTreeSet::new(),
            instructions: 0,
            start: 0,
            end: None,
        })
    }
}

fn check_fits(value: u32, bits: u8) -> Result<()> {
    match u64::from(value) >> bits {
        0 => Ok(()),
        _ => Err(Error::new(format_args!("{value:#X} does not fit in {bits} bits"))),
    }
}

/// Notes what a routine writes, and pauses when it returns.
struct Watch {
    interest: Interest,
    cpu: usize,
    return_to: u32,
    /// The return address is in a register, so returning leaves the stack pointer as it was.
    has_link: bool,
    stack_pointer: usize,
    /// The stack pointer at the start, and the address that it stands for.
    entry_pointer: u32,
    top: u32,
    /// The bytes of the stack that are the routine's: above the top, and below it.
    pushed: u32,
    depth: u32,
    told: Vec<(u32, u32)>,
    written: BTreeSet<u32>,
    instructions: u64,
    start: u64,
    /// The cycles that it took, and the registers.
    end: Option<(u64, [u32; MOST_REGISTERS])>,
}

impl Observer for Watch {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        if core.cpu() != self.cpu {
            return true;
        }
        let mut registers = [0; MOST_REGISTERS];
        core.registers(&mut registers);
        let depth = self.entry_pointer.wrapping_sub(registers[self.stack_pointer]);
        self.depth = self.depth.max(if depth < DEEPEST_STACK { depth } else { 0 });
        if self.instructions == 0 {
            self.start = core.clock().now;
        } else if core.pc() == self.return_to && (self.has_link || depth >= DEEPEST_STACK) {
            self.end = Some((core.clock().now - self.start, registers));
            return false;
        }
        self.instructions += 1;
        self.instructions <= MOST_INSTRUCTIONS
    }

    fn transfer(&mut self, transfer: &Transfer) {
        if is_write(transfer) && self.instructions > 0 {
            self.told.push((transfer.canonical, transfer.length));
        }
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        let own = self.told.drain(..).filter(|_| core.cpu() == self.cpu);
        self.written.extend(own.flat_map(|(start, length)| start..start.saturating_add(length)));
        true
    }
}
