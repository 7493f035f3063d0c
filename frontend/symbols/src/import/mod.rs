//! Names from other tools' files. `docs/symbols.md` lists the forms.

mod map;
mod table;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use goblin::elf::section_header::{SHN_LORESERVE, SHN_UNDEF};
use goblin::elf::sym::{STT_FILE, STT_SECTION};
use goblin::elf::{Elf, header};
use serde::Serialize;

use crate::program::{Program, Site, stem};
use crate::{Result, SymbolError, Symbols};

/// A COM file's first byte is at this offset in its segment.
const COM_ORIGIN: u32 = 0x100;

/// What a file's values count from. With neither, it is the executable that has the file's name, or else zero.
#[derive(Clone, Debug, Default)]
pub struct Placing {
    /// They are offsets into this program.
    pub module: Option<String>,
    /// This is added to each.
    pub shift: Option<u32>,
    /// The memory space, if not the first.
    pub space: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Imported {
    pub count: usize,
    /// The programs that they were put in. With none, their values are addresses.
    pub modules: Vec<String>,
}

#[derive(Debug)]
struct Row {
    name: String,
    value: Value,
    module: Option<String>,
}

#[derive(Clone, Copy, Debug)]
struct Value {
    linear: u32,
    is_segmented: bool,
}

impl Value {
    /// Always hexadecimal: `1F`, `0x1F`, `$1F`, `1Fh`, `0001:000F`, or Ghidra's `ram:001f`.
    fn parse(text: &str) -> Option<Self> {
        let number = |text: &str| {
            let text = text.to_ascii_lowercase();
            let digits = text.strip_prefix("0x").or(text.strip_prefix('$')).or(text.strip_suffix('h')).unwrap_or(&text);
            u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
        };
        let Some((first, last)) = text.rsplit_once(':') else {
            return Some(Self { linear: number(text)?, is_segmented: false });
        };
        Some(match number(first.rsplit(':').next()?) {
            Some(segment) => Self { linear: segment.checked_mul(16)?.checked_add(number(last)?)?, is_segmented: true },
            None => Self {
                linear: number(last).filter(|_| first.trim_end_matches(':').eq_ignore_ascii_case("ram"))?,
                is_segmented: false,
            },
        })
    }
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text),
        _ => Err(SymbolError::new("it is not UTF-8 text; save it as UTF-8")),
    }
}

impl Symbols {
    /// Takes an ELF file, a linker's map, a CSV table or title data, in place of what a file of that name gave before.
    /// One that is refused changes nothing.
    pub fn import(&mut self, file_name: &str, bytes: &[u8], placing: &Placing) -> Result<Imported> {
        let ending = file_name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let (rows, origin) = match &*ending {
            _ if bytes.starts_with(header::ELFMAG) => elf(bytes)?,
            "toml" => return Ok(Imported { count: self.add_data(&text(bytes)?)?, modules: Vec::new() }),
            "csv" | "tsv" => (table::rows(&text(bytes)?)?, None),
            _ => (map::rows(&text(bytes)?), None),
        };
        if rows.is_empty() {
            return Err(SymbolError::new(
                "it has no symbols; a line of a map is an address and a name, such as `1A2F main`",
            ));
        }
        let namesake =
            || Some(self.files.executable(stem(file_name)).filter(|_| placing.shift.is_none())?.name.clone());
        let default = placing.module.clone().or_else(namesake);
        let (count, mut groups) = (rows.len(), BTreeMap::<_, Vec<_>>::new());
        for row in rows {
            groups.entry(row.module.clone().or(default.clone())).or_default().push(row);
        }
        let programs = groups.into_iter().map(|(module, rows)| self.place(module, rows, origin, placing));
        let programs = programs.collect::<Result<Vec<_>>>()?;
        let modules = programs.iter().map(|program| program.name.clone()).filter(|name| !name.is_empty()).collect();
        self.imports.retain(|(source, _)| source != file_name);
        self.imports.extend(programs.into_iter().map(|program| (file_name.to_owned(), Arc::new(program))));
        Ok(Imported { count, modules })
    }

    /// `origin` is the value of the program's first byte, if the file says.
    fn place(&self, module: Option<String>, rows: Vec<Row>, origin: Option<u32>, placing: &Placing) -> Result<Program> {
        let (program, origin) = match module {
            None if placing.shift.is_none() && rows.iter().any(|row| row.value.is_segmented) => {
                let advice = "say `in PROGRAM` if they count from its start, or `at 0` if they are addresses";
                return Err(SymbolError(format!("its values have segments: {advice}")));
            }
            None => (Program { space: placing.space.clone(), ..Program::new("", Site::At(0)) }, 0),
            Some(module) => {
                let unknown = || SymbolError(format!("no program on the media is called `{module}`"));
                let program = self.program(&module).ok_or_else(unknown)?;
                let natural = match program.site {
                    _ if placing.shift.is_some() => 0,
                    Site::At(base) => base,
                    _ if self.files.named(&program.name).is_some_and(|file| file.is_com()) => COM_ORIGIN,
                    Site::Loaded(_) => 0,
                };
                let is_natural = rows.iter().all(|row| row.value.linear >= natural);
                (program, origin.unwrap_or(if is_natural { natural } else { 0 }))
            }
        };
        let shift = placing.shift.unwrap_or(0).wrapping_sub(origin);
        let names = rows.into_iter().map(|row| (row.value.linear.wrapping_add(shift), row.name));
        Ok(Program { size: None, ..program.with_names(names) })
    }
}

/// With the address of its first section.
fn elf(bytes: &[u8]) -> Result<(Vec<Row>, Option<u32>)> {
    let elf = Elf::parse(bytes).map_err(|error| SymbolError(format!("damaged ELF file: {error}")))?;
    let is_placed = |section: usize| section != SHN_UNDEF as usize && section < SHN_LORESERVE as usize;
    let symbols = elf.syms.iter().filter(|symbol| is_placed(symbol.st_shndx));
    let rows = symbols.filter(|symbol| ![STT_FILE, STT_SECTION].contains(&symbol.st_type())).filter_map(|symbol| {
        let name = elf.strtab.get_at(symbol.st_name).filter(|name| !name.is_empty() && !name.starts_with(".L"))?;
        let value = Value { linear: symbol.st_value.try_into().ok()?, is_segmented: false };
        Some(Row { name: name.into(), value, module: None })
    });
    let loaded = elf.section_headers.iter().filter(|section| section.is_alloc() && section.sh_size > 0);
    Ok((rows.collect(), loaded.map(|section| section.sh_addr as u32).min()))
}
