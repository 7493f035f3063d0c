//! The routines that the games are known to have, by what they do. None says where a routine is: that is for a binding.

mod bitmap;
mod captive;
mod csb;
mod general;

use undercroft_cpu::Width;

use crate::call::{Call, Results};
use crate::study::Clues;
use crate::value::Value;
use crate::{HookError, Isa, Result};

pub(crate) struct Contract {
    pub name: &'static str,
    /// The CPU on which it is looked for, if not on all.
    pub isa: Option<Isa>,
    pub parameters: &'static [Parameter],
    /// None leaves a call to the guest.
    pub run: fn(&mut Call, &[u32]) -> Option<Results>,
    pub kind: Kind,
    /// Whether it is quicker than the JIT's translation. If not, it serves only `verify`.
    pub gains: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It writes a block, and nothing else.
    Block,
    /// It may also write to buffers of its own.
    Buffered,
    /// Its first result must be in a register.
    Function,
}

/// Where to look for an argument.
pub(crate) enum Parameter {
    /// An address that the routine reads: in a register, on the stack, or always the same.
    Source,
    Target,
    /// In a register or on the stack.
    Number,
    /// The next on the stack, as Megamax C puts them.
    Stacked(Width),
    /// A choice that the references leave open.
    OneOf(&'static [u32]),
    /// Worked out from the call and the arguments before it.
    Guessed(fn(&mut Clues, &[u32]) -> Vec<Value>),
}

pub(crate) fn all() -> impl Iterator<Item = &'static Contract> {
    [captive::CONTRACTS, csb::CONTRACTS, general::CONTRACTS].into_iter().flatten()
}

pub(crate) fn find(name: &str, arguments: usize) -> Result<&'static Contract> {
    match all().find(|contract| contract.name == name) {
        Some(contract) if contract.parameters.len() == arguments => Ok(contract),
        Some(contract) => Err(HookError(format!("`{name}` takes {} arguments", contract.parameters.len()))),
        None => {
            let names: Vec<_> = all().map(|contract| contract.name).collect();
            Err(HookError(format!("there is no contract `{name}`, only {}", names.join(", "))))
        }
    }
}

/// Writes what was made from `read` bytes at `source`. The results are the two lengths.
fn deliver(call: &mut Call, (source, read): (u32, usize), target: u32, bytes: &[u8]) -> Option<Results> {
    crate::call::apart((source, read), (target, bytes.len()))?;
    call.write(target, Some(bytes).filter(|bytes| !bytes.is_empty())?)?;
    Some([read as u32, bytes.len() as u32, 0, 0])
}
