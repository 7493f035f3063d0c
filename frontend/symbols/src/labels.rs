//! The user's own names. Each is kept as an offset into its program, so it holds wherever that is loaded next time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use undercroft_machine::Machine;

use crate::program::{Program, Site, bytes_of, same_name};
use crate::{Result, SymbolError, Symbols};

const VERSION: u32 = 1;
const SIGNATURE_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    pub name: String,
    /// Without one, the offset is an address.
    pub module: Option<String>,
    pub offset: u32,
    /// For a module that was found by its content.
    overlay: Option<Overlay>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Overlay {
    base: u32,
    /// The file's bytes at `at`.
    signature: String,
    at: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    undercroft_labels: u32,
    #[serde(default)]
    labels: Vec<Label>,
}

impl Symbols {
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().map(|(label, _)| label)
    }

    /// The label that would name an address, as things are now.
    pub fn label_for(&self, machine: &dyn Machine, name: &str, space: usize, address: u32) -> Label {
        let address = machine.canonical(space, address);
        let is_resident = self.layout(machine).locate(0, address).module.is_some();
        let module = self.locate(machine, 0, address).module;
        let overlay = module.as_ref().filter(|_| !is_resident).and_then(|module| {
            let contents = self.files.named(&module.name)?.contents()?;
            let at = (module.offset as usize).min(contents.len().saturating_sub(SIGNATURE_BYTES));
            let bytes: Vec<_> = contents[at..].iter().take(SIGNATURE_BYTES).map(|byte| format!("{byte:02X}")).collect();
            Some(Overlay { base: address.wrapping_sub(module.offset), signature: bytes.join(" "), at: at as u32 })
        });
        Label {
            name: name.into(),
            offset: module.as_ref().map_or(address, |module| module.offset),
            module: module.map(|module| module.name),
            overlay,
        }
    }

    /// In place of any label with that name.
    pub fn add_label(&mut self, label: Label) -> Result<()> {
        let program = match (&label.module, &label.overlay) {
            (None, _) => Program::new("", Site::At(0)),
            (Some(module), Some(overlay)) => Program {
                signature: Some((overlay.at, bytes_of(&overlay.signature)?)),
                ..Program::new(module, Site::At(overlay.base))
            },
            (Some(module), None) => {
                let described = self.modules.iter().find(|program| program.name == *module);
                described.map_or_else(|| Program::new(module, Site::Loaded(module.clone())), |old| old.with_names([]))
            }
        };
        let program = program.with_names([(label.offset, label.name.clone())]);
        self.remove_label(&label.name);
        self.labels.push((label, Arc::new(program)));
        Ok(())
    }

    /// Gives whether there was one.
    pub fn remove_label(&mut self, name: &str) -> bool {
        self.labels.extract_if(.., |(label, _)| same_name(&label.name, name)).count() > 0
    }

    /// The labels, as [`read_labels`](Self::read_labels) takes them.
    pub fn labels_text(&self) -> String {
        let stored = Stored { undercroft_labels: VERSION, labels: self.labels().cloned().collect() };
        toml::to_string(&stored).expect("labels hold only text and numbers")
    }

    /// Replaces the labels with those in a file. One that is refused changes nothing.
    pub fn read_labels(&mut self, bytes: &[u8]) -> Result<()> {
        let (text, mut read) = (crate::import::text(bytes)?, Self { labels: Vec::new(), ..self.clone() });
        if !text.trim().is_empty() {
            let stored: Stored = toml::from_str(&text).map_err(SymbolError::new)?;
            if stored.undercroft_labels != VERSION {
                return Err(SymbolError(format!(
                    "it has format {}, and this release reads {VERSION}",
                    stored.undercroft_labels
                )));
            }
            stored.labels.into_iter().try_for_each(|label| read.add_label(label))?;
        }
        *self = read;
        Ok(())
    }
}
