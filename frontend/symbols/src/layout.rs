//! What is resident at one moment.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::Serialize;
use undercroft_machine::{Machine, Module, Region, RegionKind};
use undercroft_titles::Stored;

use crate::Symbols;
use crate::files::Image;
use crate::program::{Program, Site};

/// Of a loaded program whose file is not at hand.
const ASSUMED_SIZE: u32 = 0x1_0000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    modules: Vec<Resident>,
    tables: Vec<Table>,
    /// The canonical address at which each space begins.
    origins: Vec<u32>,
    regions: Vec<Region>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Table {
    /// Canonical.
    base: u32,
    program: Arc<Program>,
    is_complete: bool,
}

/// A program in memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Resident {
    pub name: String,
    pub space: usize,
    pub base: u32,
    pub size: Option<u32>,
    /// The canonical form of `base`.
    pub start: u32,
    #[serde(skip)]
    file: Option<Stored>,
}

/// An address, with all that is known of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Location {
    pub space: usize,
    pub address: u32,
    pub module: Option<Offset>,
    pub symbol: Option<Offset>,
    pub file: Option<FileOffset>,
    /// The part of the machine, unless it is plain RAM.
    pub region: Option<Offset>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Offset {
    pub name: String,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileOffset {
    pub name: String,
    pub offset: u32,
    /// The file is packed, and this is the offset in it once unpacked.
    pub unpacked: bool,
}

impl Symbols {
    pub fn layout(&self, machine: &dyn Machine) -> Layout {
        let loaded = machine.modules();
        let mut modules: Vec<_> = loaded.iter().map(|module| self.as_loaded(machine, module)).collect();
        let mut tables = Vec::new();
        for (program, is_module) in self.tables() {
            let Some((space, base)) = program.space(machine).zip(program.base(machine, &loaded)) else { continue };
            let is_complete = is_module && program.size.is_some();
            let start = machine.canonical(space, base);
            tables.push(Table { base: start, program: program.clone(), is_complete });
            if is_module {
                let is_host = |module: &Resident| matches!(program.site, Site::Loaded(_)) && module.base == base;
                let host = modules.iter().rposition(is_host).map(|index| modules.remove(index));
                let (size, file) = host.map_or((None, None), |host| (host.size, host.file));
                let stored = || Some(self.files.named(&program.name)?.contents()?.len() as u32);
                let (size, file) = (program.size.or(size), program.file.clone().or(file));
                let file =
                    file.map(|file| Stored { size: file.size.or_else(|| stored().filter(|_| !file.unpacked)), ..file });
                let named = || Some(program.names.last()?.0.saturating_add(1));
                let size = size.or_else(|| stored().max(named()));
                modules.push(Resident { name: program.name.clone(), space, base, size, start, file });
            }
        }
        modules.sort_by_key(|module| module.start);
        let origins = (0..machine.spaces().len()).map(|space| machine.canonical(space, 0)).collect();
        let regions = machine.regions().into_iter().filter(|region| region.kind != RegionKind::Ram).collect();
        Layout { modules, tables, origins, regions }
    }

    fn as_loaded(&self, machine: &dyn Machine, module: &Module) -> Resident {
        let image = self.files.named(&module.name).and_then(|entry| entry.image());
        let file = image.as_ref().filter(|image| is_as_stored(machine, module.base, image)).map(|image| Stored {
            name: None,
            start: image.header,
            size: Some(image.bytes.len() as u32),
            unpacked: false,
        });
        let (base, start, size) = (module.base, machine.canonical(0, module.base), image.map(|image| image.size));
        Resident { name: module.name.clone(), space: 0, base, size, start, file }
    }

    /// As [`Layout::locate`], for any mirror of an address. What no module accounts for is looked for in the files.
    pub fn locate(&self, machine: &dyn Machine, space: usize, address: u32) -> Location {
        let mut location = self.layout(machine).locate(0, machine.canonical(space, address));
        if location.module.is_none()
            && let Some((entry, offset)) = self.files.holding(machine, location.address)
        {
            location.module = Some(Offset { name: entry.name.clone(), offset });
            location.file = Some(FileOffset { name: entry.name.clone(), offset, unpacked: false });
        }
        Location { space, address, ..location }
    }
}

/// False once a program has unpacked itself. Relocations and variables make some bytes differ in any case.
fn is_as_stored(machine: &dyn Machine, base: u32, image: &Image) -> bool {
    const SAMPLE: usize = 256;
    let mut memory = vec![0; image.bytes.len().min(SAMPLE)];
    machine.peek(0, base, &mut memory);
    2 * memory.iter().zip(image.bytes).filter(|(a, b)| a == b).count() > memory.len()
}

impl Layout {
    /// By address.
    pub fn modules(&self) -> &[Resident] {
        &self.modules
    }

    /// Each resident name, with its canonical address.
    pub fn symbols(&self) -> impl Iterator<Item = (u32, &str)> {
        self.tables.iter().flat_map(|table| {
            table.program.names.iter().map(|(offset, name)| (table.base.wrapping_add(*offset), &**name))
        })
    }

    /// Takes a canonical address, or an offset into another space than the first.
    pub fn locate(&self, space: usize, given: u32) -> Location {
        let origin = self.origins.get(space).copied().filter(|&origin| space != 0 && given < origin);
        let address = given + origin.unwrap_or(0);
        let module = self.modules.iter().rev().find_map(|module| {
            let offset = address.checked_sub(module.start)?;
            (offset < module.size.unwrap_or(ASSUMED_SIZE)).then_some((module, offset))
        });
        let names = self.tables.iter().filter_map(|table| {
            let offset = address.checked_sub(table.base)?;
            let (start, name) = table.program.name_at(offset, table.is_complete)?;
            Some((name, offset - start))
        });
        // Of names for one place, the user's come last, and win.
        let nearest = names.rev().min_by_key(|&(_, distance)| distance);
        let symbol = nearest.filter(|&(_, distance)| module.is_none_or(|(_, offset)| distance <= offset));
        let file = module.and_then(|(module, offset)| {
            let file = module.file.as_ref().filter(|file| file.size.is_none_or(|size| offset < size))?;
            let name = file.name.as_ref().unwrap_or(&module.name).clone();
            Some(FileOffset { name, offset: file.start.wrapping_add(offset), unpacked: file.unpacked })
        });
        let region = self.regions.iter().find(|region| region.range.contains(&address));
        Location {
            space,
            address: given,
            region: region
                .map(|region| Offset { name: region.name.replace('-', "_"), offset: address - region.range.start }),
            module: module.map(|(module, offset)| Offset { name: module.name.clone(), offset }),
            symbol: symbol.map(|(name, offset)| Offset { name: name.clone(), offset }),
            file,
        }
    }
}

impl Display for Offset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.offset == 0 { out.write_str(&self.name) } else { write!(out, "{}+{:#X}", self.name, self.offset) }
    }
}

impl Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.module.as_ref().or(self.region.as_ref()) {
            Some(whole) => write!(out, "{}+{:#X}", whole.name, whole.offset)?,
            None => write!(out, "{:#X}", self.address)?,
        }
        if let Some(symbol) = &self.symbol {
            write!(out, " <{symbol}>")?;
        }
        let Some(file) = &self.file else { return Ok(()) };
        let is_own = self.module.as_ref().is_some_and(|module| module.name == file.name);
        let (state, name) = (if file.unpacked { "unpacked " } else { "" }, if is_own { "file" } else { &file.name });
        write!(out, " ({state}{name} offset {:#X})", file.offset)
    }
}
