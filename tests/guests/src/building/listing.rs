//! A rehearsal's symbols, written as a title's data gives them, so that the debugger knows it as it knows a game.

use std::path::Path;
use std::process::Command;

use super::Result;

/// The built file that holds them.
pub const FILE: &str = "SYMBOLS.TOML";

const SIGNATURE_BYTES: usize = 32;

/// A program's names, each with its offset in the image.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub places: Vec<(usize, String)>,
    /// Of the variables that the linker has placed, if any.
    pub end: usize,
}

impl Names {
    /// Of an object or a linked program whose image starts at `origin`. An absolute symbol called `global.NAME` is an
    /// offset from `globals`.
    pub fn read(target: &str, object: &Path, origin: usize) -> Result<Self> {
        let listed = String::from_utf8(Command::new(format!("{target}-nm")).arg(object).output()?.stdout)?;
        let rows = listed.lines().filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            [value, kind, name] => Some((usize::from_str_radix(value, 16).ok()?, kind, name)),
            _ => None,
        });
        let globals = rows.clone().find(|row| row.2 == "globals").map(|row| row.0);
        let has_variables = rows.clone().any(|row| row.1 == "b");
        let end = rows.clone().find(|row| has_variables && row.2 == "_end").map_or(0, |row| row.0 - origin);
        let is_made_up = |name: &str| name.starts_with('_') || name.trim_end_matches(char::is_numeric) == "text";
        let names = rows.filter_map(|(value, kind, name)| match (kind, name.strip_prefix("global.")) {
            ("a", Some(name)) => Some((globals? + value, name)),
            ("t" | "b", _) if !is_made_up(name) && name != "globals" => Some((value, name)),
            _ => None,
        });
        let places = names.filter_map(|(value, name)| Some((value.checked_sub(origin)?, name.to_owned()))).collect();
        Ok(Self { places, end })
    }

    pub fn offset(&self, wanted: &str) -> usize {
        self.places.iter().find(|(_, name)| name == wanted).unwrap_or_else(|| panic!("no symbol is called {wanted}")).0
    }

    /// A second name for a place, which does not take the place of the first in listings.
    pub fn with_alias(mut self, alias: &str, name: &str) -> Self {
        self.places.insert(0, (self.offset(name), alias.to_owned()));
        self
    }
}

#[derive(Clone, Debug)]
pub struct Module<'a> {
    pub name: &'a str,
    /// Lines of TOML that say where it lies: `base`, `replaces`, `space`.
    pub site: String,
    /// What else its `file` has but a size, such as `start = 0`.
    pub file: &'a str,
    pub image: &'a [u8],
    /// With its variables.
    pub size: usize,
    /// The offset of code that is never relocated or changed.
    pub signature: Option<usize>,
    pub names: Names,
}

impl Module<'_> {
    pub fn toml(mut self) -> String {
        self.names.places.sort_by_key(|&(offset, _)| offset);
        let Self { name, site, file, image, size, .. } = &self;
        let signature = self.signature.map_or_else(String::new, |offset| {
            let bytes: Vec<_> = image[offset..][..SIGNATURE_BYTES].iter().map(|byte| format!("{byte:02X}")).collect();
            format!("signature = {{ offset = {offset:#X}, bytes = \"{}\" }}\n", bytes.join(" "))
        });
        let symbol =
            |(offset, name): &(usize, String)| format!("    {{ offset = {offset:#06X}, name = \"{name}\" }},\n");
        let symbols: String = self.names.places.iter().map(symbol).collect();
        format!(
            "[[modules]]\nname = \"{name}\"\n{site}size = {size:#X}\nfile = {{ {file}, size = {:#X} }}\n{signature}\n\
             [[modules.sections]]\nname = \"image\"\nstart = 0\nsymbols = [\n{symbols}]\n\n",
            image.len()
        )
    }
}

/// The structure at the symbol `party`: integers of `width` bytes, of which the first is the cell's number on a map
/// 32 wide. The second is the facing, `facing_shift` bits up.
pub fn party(width: usize, facing_shift: usize, others: &[&str]) -> String {
    let field = |index: usize, name: &str, bits: &str| {
        format!("    {{ offset = {}, size = {width}, name = \"{name}\"{bits} }},\n", index * width)
    };
    let place = [field(0, "x", ", bits = [0, 5]"), field(0, "y", ", bits = [5, 5]")].concat();
    let facing = field(1, "facing", &format!(", bits = [{facing_shift}, 2]"));
    let rest: String = others.iter().zip(2..).map(|(name, index)| field(index, name, "")).collect();
    let size = width * (2 + others.len());
    format!(
        "[[structures]]\nname = \"party\"\nat = \"party\"\nsize = {size}\ncount = 1\nfields = [\n{place}{facing}{rest}]\n"
    )
}
