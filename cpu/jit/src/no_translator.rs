//! A host without a back end never has a translator.

use std::convert::Infallible;
use std::marker::PhantomData;

use crate::{Skipped, Translated};

pub(crate) struct Translator<G, B>(Infallible, PhantomData<fn(G, B)>);

impl<G, B> Translator<G, B> {
    pub fn new(_hot: u32, _takes_shortcuts: bool) -> Option<Self> {
        None
    }

    pub fn run(&mut self, _cpu: &mut G, _bus: &mut B) {
        match self.0 {}
    }

    pub fn step(&mut self, _cpu: &mut G, _bus: &mut B) -> Translated {
        match self.0 {}
    }

    pub fn skipped(&self) -> Skipped {
        match self.0 {}
    }

    pub fn translated_instructions(&self) -> u64 {
        match self.0 {}
    }
}
