//! A table of names, and how to tell where and whether it applies.

use undercroft_machine::{Machine, Module};
use undercroft_titles::Stored;

use crate::{Result, SymbolError, hunks};

/// How far a name reaches where the names after it may be unknown.
const REACH: u32 = 0x1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    /// Wherever the system has loaded the program of that name.
    Loaded(String),
    At(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Program {
    /// Empty for names that belong to none.
    pub name: String,
    pub space: Option<String>,
    pub site: Site,
    /// Which of an AmigaDOS program's hunks the offsets are in.
    pub hunk: usize,
    /// Bytes at an offset, which show that it is there and unpacked.
    pub signature: Option<(u32, Vec<u8>)>,
    pub size: Option<u32>,
    pub file: Option<Stored>,
    /// By offset.
    pub names: Vec<(u32, String)>,
}

impl Program {
    pub fn new(name: &str, site: Site) -> Self {
        Self {
            name: name.into(),
            space: None,
            site,
            hunk: 0,
            signature: None,
            size: None,
            file: None,
            names: Vec::new(),
        }
    }

    pub fn of_module(module: &undercroft_titles::Module) -> Result<Self> {
        let sections = module.sections.iter().filter_map(|section| Some((section.start?, &section.symbols)));
        let names = sections.flat_map(|(start, symbols)| {
            symbols.iter().map(move |symbol| (start.wrapping_add(symbol.offset), symbol.name.clone()))
        });
        let signature = module.signature.as_ref().map(|signature| Ok((signature.offset, bytes_of(&signature.bytes)?)));
        let loaded = || Site::Loaded(module.replaces.as_ref().unwrap_or(&module.name).clone());
        let program = Self {
            space: module.space.clone(),
            signature: signature.transpose()?,
            size: module.size,
            file: module.file.clone(),
            ..Self::new(&module.name, module.base.map_or_else(loaded, Site::At))
        };
        Ok(program.with_names(names))
    }

    /// The same program, with these names alone.
    pub fn with_names(&self, names: impl IntoIterator<Item = (u32, String)>) -> Self {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_by_key(|&(offset, _)| offset);
        names.dedup();
        let Self { name, space, site, signature, size, file, .. } = self;
        let (name, space, site, signature) = (name.clone(), space.clone(), site.clone(), signature.clone());
        Self { name, space, site, hunk: self.hunk, signature, size: *size, file: file.clone(), names }
    }

    /// `GM.EXE`, or `GM`.
    pub fn is_called(&self, word: &str) -> bool {
        !word.is_empty() && (same_name(&self.name, word) || same_name(stem(&self.name), word))
    }

    pub fn space(&self, machine: &dyn Machine) -> Option<usize> {
        let Some(name) = &self.space else { return Some(0) };
        machine.spaces().iter().position(|space| space.name == name)
    }

    /// Of the newest copy, whether or not it has unpacked itself.
    pub fn expected_base(&self, machine: &dyn Machine, loaded: &[Module]) -> Option<u32> {
        let first = match &self.site {
            Site::At(base) => *base,
            Site::Loaded(name) => loaded.iter().rfind(|module| module.name.eq_ignore_ascii_case(name))?.base,
        };
        (0..self.hunk).try_fold(first, |base, _| hunks::next(machine, base))
    }

    pub fn base(&self, machine: &dyn Machine, loaded: &[Module]) -> Option<u32> {
        let base = self.expected_base(machine, loaded)?;
        let Some((offset, signature)) = &self.signature else { return Some(base) };
        let mut found = vec![0; signature.len()];
        machine.peek(self.space(machine)?, base.wrapping_add(*offset), &mut found);
        (found == *signature).then_some(base)
    }

    /// The last name at or before an offset, if it reaches that far.
    pub fn name_at(&self, offset: u32, is_complete: bool) -> Option<&(u32, String)> {
        let found = self.names[..self.names.partition_point(|&(start, _)| start <= offset)].last()?;
        let is_inside = self.size.is_none_or(|size| offset < size);
        (is_inside && (is_complete || offset - found.0 < REACH)).then_some(found)
    }

    /// From an offset to the next name.
    pub fn gap_after(&self, offset: u32) -> Option<u32> {
        Some(self.names.get(self.names.partition_point(|&(start, _)| start <= offset))?.0 - offset)
    }
}

pub(crate) fn stem(name: &str) -> &str {
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// Letter case is ignored, and `_` stands for any character that an expression cannot hold.
pub fn same_name(name: &str, typed: &str) -> bool {
    let plain = |letter: char| match letter {
        '.' | '$' | '0'..='9' | 'a'..='z' | 'A'..='Z' => letter.to_ascii_lowercase(),
        _ => '_',
    };
    name.chars().map(plain).eq(typed.chars().map(plain))
}

pub(crate) fn bytes_of(hexadecimal: &str) -> Result<Vec<u8>> {
    let bytes = hexadecimal.split_whitespace().map(|digits| u8::from_str_radix(digits, 16).ok()).collect::<Option<_>>();
    bytes.ok_or_else(|| SymbolError(format!("the signature `{hexadecimal}` is not bytes such as `4E 75`")))
}
