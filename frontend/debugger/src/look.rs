//! Reading and changing registers and memory, and reading code.

use std::fmt::{self, Display};
use std::ops::Range;

use serde::Serialize;
use undercroft::expression::{self, Expression, Record, Target};
use undercroft::{Error, Input, Result, refuse};
use undercroft_machine::{Architecture, Endian, RegionKind};
use undercroft_symbols::{Instruction, LONGEST_INSTRUCTION, Layout, Location, advance, disassemble, linear, pc_text};

use crate::Debugger;
use crate::Place;
use crate::breakpoint::Trigger;

/// Of one read, write or search.
pub const MOST_BYTES: u32 = 16 << 20;
const SEGMENT_BYTES: u32 = 0x1_0000;

/// Where a run stands.
#[derive(Clone, Debug, Serialize)]
pub struct Position {
    pub cpu: &'static str,
    /// How many have ended.
    pub frame: u64,
    pub line: u32,
    pub cycle: u64,
    /// How many this CPU has completed.
    pub instruction: u64,
    pub is_in_past: bool,
    pub next: Line,
}

/// An instruction in its place.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    /// On the x86, CS in the high half and IP in the low.
    pub pc: u32,
    /// The program counter as text.
    pub label: String,
    pub bytes: Vec<u8>,
    #[serde(flatten)]
    pub instruction: Instruction,
    pub location: Location,
    /// The name of what it jumps to or uses.
    pub refers_to: Option<String>,
    pub has_breakpoint: bool,
}

/// In decimal, and in hexadecimal where that differs.
pub(crate) fn number(value: i64) -> String {
    if value < 10 { value.to_string() } else { format!("{value} ({value:#X})") }
}

fn is_x86(architecture: Architecture) -> bool {
    matches!(architecture, Architecture::I8086 | Architecture::I80286)
}

impl Debugger {
    pub fn position(&self) -> Position {
        let (view, counters) = (self.view(), self.machine().counters());
        Position {
            cpu: view.name,
            frame: counters.frames,
            line: self.machine().beam().line,
            cycle: counters.cycles,
            instruction: view.instructions,
            is_in_past: self.session.is_in_past(),
            next: self.disassemble(view.pc, 1).swap_remove(0),
        }
    }

    /// The value of an expression, as `docs/input.md` and `docs/symbols.md` describe them.
    pub fn evaluate(&self, source: &str) -> Result<i64> {
        let expression = self.parse(source)?;
        self.value_of(&expression)?.ok_or_else(|| self.unknown(&expression))
    }

    pub(crate) fn value_of(&self, expression: &Expression) -> Result<Option<i64>> {
        let picture = expression.uses_picture().then(|| self.session.picture()).transpose()?;
        Ok(expression.value_with(self.machine(), picture.as_ref()))
    }

    pub(crate) fn unknown(&self, expression: &Expression) -> Error {
        Error::new(expression.why_unknown(self.machine()))
    }

    /// The fields, if the expression names a structure.
    pub fn record(&self, source: &str) -> Result<Option<Record>> {
        Ok(self.parse(source)?.record(self.machine()))
    }

    /// The bytes that a field, a structure or `word[A]` names, or else an address. Gives their length if that is known.
    pub fn place(&self, source: &str) -> Result<(Place, Option<u32>)> {
        self.resolve(source, Expression::place)
    }

    /// As [`place`](Self::place), but `long[A]` is the address that is stored at A.
    pub fn pointed_place(&self, source: &str) -> Result<(Place, Option<u32>)> {
        self.resolve(source, Expression::pointed_place)
    }

    fn resolve(
        &self,
        source: &str,
        find: fn(&Expression, &dyn undercroft::Machine) -> Option<expression::Place>,
    ) -> Result<(Place, Option<u32>)> {
        let expression = self.parse(source)?;
        let found = find(&expression, self.machine()).ok_or_else(|| self.unknown(&expression))?;
        Ok((self.checked(found.space, found.address.into(), 1)?, found.length))
    }

    /// Refuses bytes that are not all in their space.
    pub(crate) fn checked(&self, space: usize, address: i64, length: u32) -> Result<Place> {
        /// Programs reach the top of the 68000's 16 MiB by negative short addresses.
        const SIGN_EXTENDED: Range<i64> = 0xFFFF_8000..0x1_0000_0000;
        let Some(found) = self.machine().spaces().get(space).copied() else { refuse!("there is no space {space}") };
        let is_short = found.size == 1 << 24 && SIGN_EXTENDED.contains(&address);
        let address = if is_short { address % i64::from(found.size) } else { address };
        if length > MOST_BYTES {
            refuse!("that is more than the limit of {} MiB", MOST_BYTES >> 20);
        }
        let last = address.saturating_add(i64::from(length) - 1).max(address);
        if address < 0 || last >= found.size.into() {
            let what = if address < 0 { address.to_string() } else { format!("{last:#X}") };
            refuse!("{what} is outside the space `{}`, which ends at {:#X}", found.name, found.size - 1);
        }
        Ok(Place { space, address: address as u32 })
    }

    /// Has no side effects.
    pub fn read(&self, place: Place, length: u32) -> Result<Vec<u8>> {
        let place = self.checked(place.space, place.address.into(), length)?;
        let mut bytes = vec![0; length as usize];
        self.machine().peek(place.space, place.address, &mut bytes);
        Ok(bytes)
    }

    /// As a CPU would write them. Like any input, that is recorded, and in the past it drops the future.
    pub fn write(&mut self, place: Place, bytes: &[u8]) -> Result<()> {
        let Place { space, address } =
            self.checked(place.space, place.address.into(), bytes.len().try_into().unwrap_or(u32::MAX))?;
        let canonical = self.machine().canonical(space, address);
        if self
            .machine()
            .regions()
            .iter()
            .any(|region| region.kind == RegionKind::Rom && region.range.contains(&canonical))
        {
            refuse!("{address:#X} is in ROM");
        }
        self.session.edit(Input::Poke { space, address, bytes: bytes.to_vec() })
    }

    /// Changes a register, a field or `word[A]`. The value may be signed or not, but must fit.
    pub fn assign(&mut self, target: &str, value: i64) -> Result<()> {
        let expression = self.parse(target)?;
        let merged = |old: u32, bits: Range<u32>| {
            let span = 1i64 << bits.len();
            if !(-span / 2..span).contains(&value) {
                refuse!("{value} does not fit the {} bits of `{target}`", bits.len());
            }
            let mask = ((span - 1) << bits.start) as u32;
            Ok(old & !mask | (value << bits.start) as u32 & mask)
        };
        match expression.target(self.machine()) {
            Some(Target::Pc) => self.set_pc(self.pc_of(self.checked(self.view().space, value, 1)?)),
            Some(Target::Register { cpu, index, bits }) => {
                let old = self.machine().cpus()[cpu].registers[index];
                let value = merged(old.value, bits.start..bits.end.min(old.bits.into()))?;
                self.session.edit(Input::SetRegister { cpu, register: index, value })
            }
            Some(Target::Memory { space, address, length, bits }) => {
                let place = Place { space, address };
                let value = merged(self.read_integer(place, length)?, bits)?;
                let mut bytes = value.to_le_bytes()[..length as usize].to_vec();
                self.order_bytes(space, &mut bytes);
                self.write(place, &bytes)
            }
            None if expression.value(self.machine()).is_none() => Err(self.unknown(&expression)),
            None => refuse!("`{target}` is not a register or a field; for memory, write `word[{target}]`"),
        }
    }

    /// Turns the least significant byte first into the space's order, or back.
    pub(crate) fn order_bytes(&self, space: usize, bytes: &mut [u8]) {
        if self.machine().spaces()[space].endian == Endian::Big {
            bytes.reverse();
        }
    }

    pub(crate) fn read_integer(&self, place: Place, length: u32) -> Result<u32> {
        let mut bytes = self.read(place, length)?;
        self.order_bytes(place.space, &mut bytes);
        Ok(bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)))
    }

    /// On the x86, CS is the high half and IP the low.
    pub fn set_pc(&mut self, pc: u32) -> Result<()> {
        if is_x86(self.view().architecture) {
            self.assign("cs", (pc >> 16).into())?;
            return self.assign("ip", (pc & 0xFFFF).into());
        }
        let register = self.view().registers.iter().position(|register| register.name == "pc").unwrap_or_default();
        self.session.edit(Input::SetRegister { cpu: self.cpu, register, value: pc })
    }

    /// Where a pattern is, in some bytes or else in all RAM. A `None` in it stands for any byte.
    pub fn search(&self, pattern: &[Option<u8>], within: Option<(Place, u32)>, most: usize) -> Result<Vec<Place>> {
        if pattern.iter().all(Option::is_none) {
            refuse!("there is nothing to look for");
        }
        let regions = self.machine().regions().into_iter();
        let memory = regions.filter(|region| ![RegionKind::Rom, RegionKind::Registers].contains(&region.kind));
        let everywhere =
            || memory.map(|region| (Place { space: 0, address: region.range.start }, region.range.len() as u32));
        let mut found = Vec::new();
        for (start, length) in within.map_or_else(|| everywhere().collect(), |range| vec![range]) {
            let bytes = self.read(start, length)?;
            let fits = |window: &[u8]| {
                window.iter().zip(pattern).all(|(byte, wanted)| wanted.is_none_or(|wanted| wanted == *byte))
            };
            let places = bytes.windows(pattern.len()).zip(start.address..).filter(|(window, _)| fits(window));
            found.extend(places.take(most - found.len()).map(|(_, address)| Place { address, ..start }));
        }
        Ok(found)
    }

    /// The program counter for an address. On the x86, its segment is the present one or its program's, if either fits.
    pub fn pc_of(&self, place: Place) -> u32 {
        const PSP_BYTES: u32 = 0x100;
        let (view, address) = (self.view(), place.address);
        if !is_x86(view.architecture) {
            return address;
        }
        let layout = self.symbols().layout(self.machine());
        let [module, running] = [address, view.code_address].map(|address| layout.locate(0, address).module);
        let is_running = module.as_ref().map(|module| &module.name) == running.as_ref().map(|module| &module.name);
        let origin = |module: &undercroft_symbols::Offset| {
            (address - module.offset).saturating_sub(if module.name.ends_with(".COM") { PSP_BYTES } else { 0 }) >> 4
        };
        let segments = [is_running.then_some(view.pc >> 16), module.as_ref().map(origin)];
        let fits = |segment: &u32| address.wrapping_sub(segment << 4) < SEGMENT_BYTES;
        let segment =
            segments.into_iter().flatten().find(fits).unwrap_or(address / SEGMENT_BYTES * (SEGMENT_BYTES >> 4));
        segment << 16 | (address - (segment << 4))
    }

    /// That many of the selected CPU's instructions.
    pub fn disassemble(&self, mut pc: u32, count: usize) -> Vec<Line> {
        let (machine, view) = (self.machine(), self.view());
        let layout = self.symbols().layout(machine);
        let is_code = |armed: &&crate::sentry::Armed| matches!(armed.trigger(), Some(Trigger::Code(_)));
        let mut lines = Vec::new();
        for _ in 0..count {
            let (address, mut bytes) = (linear(view.architecture, pc), [0; LONGEST_INSTRUCTION]);
            machine.peek(view.space, address, &mut bytes);
            let (instruction, canonical) =
                (disassemble(view.architecture, pc, &bytes), machine.canonical(view.space, address));
            let mut location = Location { space: view.space, address, ..layout.locate(0, canonical) };
            if location.module.is_none() && lines.is_empty() {
                location = self.locate(Place { space: view.space, address });
            }
            let length = instruction.shape.length;
            lines.push(Line {
                pc,
                label: pc_text(view.architecture, pc),
                bytes: bytes[..length.into()].to_vec(),
                refers_to: self.reference(&layout, &instruction),
                has_breakpoint: self.sentry.armed.iter().filter(is_code).any(|armed| armed.covers(machine, canonical)),
                instruction,
                location,
            });
            pc = advance(view.architecture, pc, length.into());
        }
        lines
    }

    fn reference(&self, layout: &Layout, instruction: &Instruction) -> Option<String> {
        let (view, shape) = (self.view(), instruction.shape);
        let name = |address| layout.locate(0, self.machine().canonical(view.space, address)).symbol;
        let address = shape.target.map(|target| linear(view.architecture, target)).or(shape.operand)?;
        // The SH-2 takes its constants, and so most addresses, from pools beside the code.
        let pooled = ["mov.w", "mov.l"].iter().position(|load| instruction.text.starts_with(load));
        let Some(size) = pooled.filter(|_| view.architecture == Architecture::Sh2) else {
            return name(address).map(|symbol| symbol.to_string());
        };
        let value = self.read_integer(Place { space: view.space, address }, 2 << size).ok()?;
        Some(name(value).map_or_else(|| format!("= {value:#X}"), |symbol| format!("= {symbol}")))
    }

    /// A start, about that many instructions before `pc`, from which disassembly comes to `pc`.
    pub fn pc_before(&self, pc: u32, count: usize) -> u32 {
        const MOST_USUAL_BYTES: usize = 6;
        let (architecture, space) = (self.view().architecture, self.view().space);
        let offset = if is_x86(architecture) { pc % SEGMENT_BYTES } else { pc };
        let reach = (count.min(256) * MOST_USUAL_BYTES).min(offset as usize);
        let mut bytes = vec![0; reach + LONGEST_INSTRUCTION];
        self.machine().peek(space, linear(architecture, pc - reach as u32), &mut bytes);
        let next =
            |&at: &usize| Some(at + usize::from(undercroft_symbols::shape(architecture, 0, bytes.get(at..)?).length));
        let starts = (0..reach).step_by(if is_x86(architecture) { 1 } else { 2 });
        let mut chains = starts
            .map(|start| std::iter::successors(Some(start), next).take_while(|&at| at <= reach).collect::<Vec<_>>());
        let chain = chains.find(|chain| chain.last() == Some(&reach));
        chain.map_or(pc, |chain| pc - (reach - chain[chain.len().saturating_sub(count + 1)]) as u32)
    }
}

impl Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: String = self.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        write!(out, "{}  {bytes:<12}  ", self.label)?;
        match &self.refers_to {
            Some(name) => write!(out, "{:<28}  ; {name}", self.instruction.text),
            None => out.write_str(&self.instruction.text),
        }
    }
}

impl Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cpu, frame, instruction, next, .. } = self;
        let when = if self.is_in_past { ", in the past" } else { "" };
        write!(out, "frame {frame}, instruction {instruction}{when}: {cpu} at {}\n=> {next}", next.location)
    }
}
