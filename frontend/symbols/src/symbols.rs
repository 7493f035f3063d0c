//! All the names that are known, from any source.

use std::sync::Arc;

use serde::Deserialize;
use undercroft_formats::Tree;
use undercroft_machine::Machine;
use undercroft_titles::{Module, Structure, titles};

use crate::files::Files;
use crate::program::{Program, Site, same_name};
use crate::{Label, Result, SymbolError};

#[derive(Clone, Default)]
pub struct Symbols {
    /// From title data, and from files in its form.
    pub(crate) modules: Vec<Arc<Program>>,
    /// Each with the name of its file.
    pub(crate) imports: Vec<(String, Arc<Program>)>,
    pub(crate) labels: Vec<(Label, Arc<Program>)>,
    pub(crate) structures: Arc<Vec<Structure>>,
    pub(crate) files: Files,
    pub(crate) has_hunk_names: bool,
}

/// The part of a title's data that gives names.
#[derive(Deserialize)]
struct Data {
    #[serde(default)]
    modules: Vec<Module>,
    #[serde(default)]
    structures: Vec<Structure>,
}

/// A name, which follows its program as that is loaded and unpacked. Several programs may have it.
#[derive(Clone, Debug)]
pub struct Symbol {
    places: Vec<(Arc<Program>, u32)>,
}

/// Bytes, after the address at which they show that a program is there.
pub type Signature = (u32, Vec<u8>);

/// Where a symbol is whenever its signature holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    pub address: u32,
    pub signature: Option<Signature>,
}

impl Symbols {
    pub fn of_title(id: &str) -> Self {
        let mut symbols = Self::default();
        for title in titles().iter().filter(|title| title.id == id) {
            symbols.add(&title.modules, &title.structures).expect("a test reads the built-in titles' symbols");
        }
        symbols
    }

    /// With the files on the media, which are listed only if an address needs them.
    pub fn with_files(self, trees: impl FnOnce() -> Vec<Tree> + Send + 'static) -> Self {
        Self { files: Files::new(trees), ..self }
    }

    /// With the names that AmigaDOS programs among the files carry.
    pub fn with_hunk_names(self) -> Self {
        Self { has_hunk_names: true, ..self }
    }

    /// Takes modules and structures as title data gives them, in place of any with the same names. Gives how many
    /// symbols and structures there were.
    pub fn add_data(&mut self, toml: &str) -> Result<usize> {
        let data: Data = toml::from_str(toml).map_err(SymbolError::new)?;
        self.add(&data.modules, &data.structures)
    }

    fn add(&mut self, modules: &[Module], structures: &[Structure]) -> Result<usize> {
        let programs = modules.iter().map(Program::of_module).collect::<Result<Vec<_>>>()?;
        structures.iter().try_for_each(check)?;
        let count = programs.iter().map(|program| program.names.len()).sum::<usize>() + structures.len();
        self.modules.retain(|old| programs.iter().all(|new| new.name != old.name));
        self.modules.extend(programs.into_iter().map(Arc::new));
        let known = Arc::make_mut(&mut self.structures);
        known.retain(|old| structures.iter().all(|new| new.name != old.name));
        known.extend_from_slice(structures);
        Ok(count)
    }

    /// Each with whether it describes its module, and does not only add names to it.
    pub(crate) fn tables(&self) -> impl DoubleEndedIterator<Item = (&Arc<Program>, bool)> {
        let carried = if self.has_hunk_names { self.files.hunk_tables() } else { &[] };
        let imported = self.imports.iter().map(|(_, program)| program);
        let added = carried.iter().chain(imported).chain(self.labels.iter().map(|(_, program)| program));
        self.modules.iter().map(|program| (program, true)).chain(added.map(|program| (program, false)))
    }

    /// The program of that name, with no names in it.
    pub(crate) fn program(&self, word: &str) -> Option<Program> {
        match self.tables().find(|(program, _)| program.is_called(word)) {
            Some((program, _)) => Some(program.with_names([])),
            None => self.files.executable(word).map(|file| Program::new(&file.name, Site::Loaded(file.name.clone()))),
        }
    }

    /// `seed`; with its program's name, `gm.seed`; or a program, `gm.exe`, which stands for its first byte.
    pub fn find(&self, word: &str) -> Option<Symbol> {
        let dots = word.match_indices('.').map(|(at, _)| (Some(&word[..at]), &word[at + 1..]));
        let named = [(None, word)].into_iter().chain(dots).map(|(owner, wanted)| {
            let tables = self.tables().filter(|(program, _)| owner.is_none_or(|owner| program.is_called(owner)));
            let places = tables.flat_map(|(program, _)| {
                let names = program.names.iter().filter(|(_, name)| same_name(name, wanted));
                names.map(|&(offset, _)| (program.clone(), offset))
            });
            places.collect::<Vec<_>>()
        });
        let places = named.into_iter().find(|places| !places.is_empty());
        Some(Symbol { places: places.or_else(|| Some(vec![(Arc::new(self.program(word)?), 0)]))? })
    }

    /// Every name that [`find`](Self::find) or [`structure`](Self::structure) takes unqualified, resident or not.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let symbols = self.tables().flat_map(|(program, _)| program.names.iter().map(|(_, name)| name));
        let modules = self.modules.iter().map(|program| &program.name);
        symbols.chain(modules).chain(self.structures.iter().map(|structure| &structure.name)).map(String::as_str)
    }

    pub fn structures(&self) -> &[Structure] {
        &self.structures
    }

    /// By its own name, or by that of the symbol at which it lies.
    pub fn structure(&self, word: &str) -> Option<&Structure> {
        let by_place = |structure: &&Structure| structure.at.as_ref().is_some_and(|at| same_name(at, word));
        let mut structures = self.structures.iter();
        structures.clone().find(|structure| same_name(&structure.name, word)).or_else(|| structures.find(by_place))
    }
}

fn check(structure: &Structure) -> Result<()> {
    let unfit = structure.fields.iter().find(|field| {
        let [lowest, count] = field.bits.unwrap_or([0, 1]);
        !(1..=4).contains(&field.size) || count == 0 || lowest.saturating_add(count) > 8 * field.size
    });
    unfit.map_or(Ok(()), |field| {
        Err(SymbolError(format!("{}.{} must have 1 to 4 bytes, and its bits lie in them", structure.name, field.name)))
    })
}

impl Symbol {
    /// Its address in each program that is loaded and has unpacked itself.
    pub fn addresses(&self, machine: &dyn Machine) -> Vec<u32> {
        let loaded = machine.modules();
        let place =
            |(program, offset): &(Arc<Program>, u32)| Some(program.base(machine, &loaded)?.wrapping_add(*offset));
        self.places.iter().filter_map(place).collect()
    }

    pub fn address(&self, machine: &dyn Machine) -> Option<u32> {
        self.addresses(machine).first().copied()
    }

    /// Where it is, or will be once its programs have unpacked themselves or have been read to their fixed places.
    pub fn sites(&self, machine: &dyn Machine) -> Vec<Expected> {
        let loaded = machine.modules();
        let place = |(program, offset): &(Arc<Program>, u32)| {
            let base = program.expected_base(machine, &loaded)?;
            let signature = program.signature.clone().map(|(offset, bytes)| (base.wrapping_add(offset), bytes));
            Some(Expected { address: base.wrapping_add(*offset), signature })
        };
        self.places.iter().filter_map(place).collect()
    }

    pub fn expected_address(&self, machine: &dyn Machine) -> Option<u32> {
        self.address(machine).or_else(|| Some(self.sites(machine).first()?.address))
    }

    pub fn space(&self, machine: &dyn Machine) -> usize {
        self.places[0].0.space(machine).unwrap_or(0)
    }

    /// The programs that have it.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.places.iter().map(|(program, _)| &*program.name)
    }

    /// Its size, if the next name is so near that it must be a byte, a word or a long.
    pub fn size(&self) -> Option<u32> {
        let (program, offset) = &self.places[0];
        program.gap_after(*offset).filter(|gap| [1, 2, 4].contains(gap))
    }
}
