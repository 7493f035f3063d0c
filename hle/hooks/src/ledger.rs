//! What the hooks of a run have done. It is no part of the machine's state, and counts repeats after going back.

use std::rc::Rc;

use serde::Serialize;
use undercroft_machine::{Skipped, Snapshot};

#[derive(Default)]
pub struct Ledger {
    accounts: Vec<Account>,
    notes: Vec<String>,
}

/// One entry of a report's `hooks`; `docs/hooks.md` explains the fields.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Account {
    pub name: String,
    pub exact: bool,
    pub calls: u64,
    pub checked: u64,
    pub replaced: u64,
    pub instructions_saved: u64,
    pub cycles_saved: u64,
    pub mismatch: Option<Mismatch>,
    /// The guest's instructions and cycles, in the calls that were checked.
    #[serde(skip)]
    pub(crate) measured: (u64, u64),
}

#[derive(Clone, Debug, Serialize)]
pub struct Mismatch {
    pub what: String,
    pub address: u32,
    pub cpu: usize,
    /// That CPU's count at the entry.
    pub instruction: u64,
    /// The file that holds `snapshot`.
    pub state: Option<String>,
    /// The machine shortly before the call, with no input in between.
    #[serde(skip)]
    pub snapshot: Option<Rc<Snapshot>>,
}

impl Ledger {
    pub(crate) fn account(&mut self, name: &str) -> &mut Account {
        let index = self.accounts.iter().position(|account| account.name == name).unwrap_or_else(|| {
            self.accounts.push(Account { name: name.into(), ..Account::default() });
            self.accounts.len() - 1
        });
        &mut self.accounts[index]
    }

    pub(crate) fn note_mismatch(&mut self, name: &str, mismatch: Mismatch) {
        if self.account(name).mismatch.is_none() {
            let Mismatch { what, address, instruction, .. } = &mismatch;
            self.notes.push(format!(
                "hook `{name}` is off: in the call to {address:#X} at instruction {instruction}, {what}"
            ));
            self.account(name).mismatch = Some(mismatch);
        }
    }

    /// What the user should be told, each thing once.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Those that ran, with the JIT's hooks for loops.
    pub fn accounts(&self, Skipped { waiting, copying, filling }: Skipped) -> Vec<Account> {
        let loops = [("waiting loops", waiting), ("copying loops", copying), ("filling loops", filling)];
        let loops = loops.into_iter().filter(|kind| kind.1 > 0).map(|(name, instructions_saved)| Account {
            name: name.into(),
            exact: true,
            instructions_saved,
            ..Account::default()
        });
        let estimated = self.accounts.iter().cloned().map(|account| {
            let (instructions, cycles) = account.measured;
            let scaled = |total: u64| Some(total.checked_div(account.checked)?.saturating_mul(account.replaced));
            Account {
                instructions_saved: scaled(instructions).unwrap_or(account.instructions_saved),
                cycles_saved: scaled(cycles).unwrap_or(0),
                ..account
            }
        });
        loops.chain(estimated).collect()
    }
}
