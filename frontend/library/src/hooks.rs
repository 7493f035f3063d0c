//! A run's hooks, and finding out which a program can have.

use std::hash::Hasher;
use std::path::Path;

use undercroft_hooks::{Binding, HookMode, Hooks, Isa, Locator, Study};
use undercroft_machine::{Machine, Observer};
use undercroft_symbols::Symbols;

use crate::error::{About, Error, Result, refuse};
use crate::{Event, MachineKind, Options, Progress, Session, Source, files};

const MOST_FILE_BYTES: u64 = 1 << 20;
/// For a run that has nothing else to stop it, once its input is used up.
const USUAL_FRAMES: u64 = 3000;

pub(crate) fn load(options: &Options, machine: MachineKind, symbols: &Symbols) -> Result<Hooks> {
    let (isa, demo_hooks) = match machine {
        MachineKind::Pc => (Isa::X86, undercroft_guests::hooks::PC),
        MachineKind::St => (Isa::M68000, undercroft_guests::hooks::ST),
        MachineKind::Amiga => (Isa::M68000, ""),
        MachineKind::Saturn => (Isa::Sh2, undercroft_guests::hooks::SATURN),
    };
    let mut hooks = Hooks::new(isa);
    match options.hooks {
        HookMode::Exact | HookMode::Off if options.hook_files.is_empty() => return Ok(hooks),
        HookMode::Exact | HookMode::Off => refuse!("--hook-file needs --hooks fast or --hooks verify"),
        HookMode::Fast if machine == MachineKind::Amiga => {
            refuse!("the Amiga has no fast hooks, as its blitter works on memory beside the CPU; --hooks verify runs")
        }
        HookMode::Fast | HookMode::Verify | HookMode::Trial => {}
    }
    let find = |name: &str| {
        let symbol = symbols.find(name)?;
        Some(Box::new(move |machine: &dyn Machine| {
            symbol.sites(machine).into_iter().map(|site| (site.address, site.signature)).collect()
        }) as Locator)
    };
    for path in &options.hook_files {
        let bytes = files::read(path, MOST_FILE_BYTES)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        hooks.add(&text, path.parent().unwrap_or(Path::new("")), &find).about_file(path)?;
    }
    if options.hook_files.is_empty() && matches!(options.source, Source::Demo(_)) && !demo_hooks.is_empty() {
        hooks.add(demo_hooks, Path::new(""), &find).map_err(Error::new)?;
    }
    Ok(hooks)
}

/// What [`bind`] has found.
pub struct Bound {
    /// Title data, as `--hook-file` takes it.
    pub text: String,
    pub count: usize,
    pub notes: Vec<String>,
}

/// Watches a run for routines that keep a contract. It then repeats the run, checking every call and spoiling what
/// the hook would not leave, and keeps the bindings with which nothing changes. The run's outputs are not written.
/// `quits` may end the watching early.
pub fn bind(options: &Options, quits: &dyn Fn() -> bool) -> Result<Bound> {
    if options.hooks != HookMode::Exact || !options.hook_files.is_empty() {
        refuse!("bind watches the guest's own routines, so it takes neither --hooks nor --hook-file");
    }
    if crate::session::outputs::listed(options).next().is_some() || options.saves.is_some() {
        refuse!("bind repeats its run, so it writes no saves and no other output; start from a --load-state");
    }
    let is_endless = options.until.is_none() && options.frames.is_none();
    let mut session = Session::start(options.clone())?;
    let (mut study, mut frames) = (Study::new(session.machine()), 0);
    loop {
        let progress = session.step_with(Some(&mut study as &mut dyn Observer), None)?;
        study.note_modules(session.machine());
        frames += u64::from(progress == Progress::Event(Event::Frame));
        let has_seen_enough = is_endless && frames >= USUAL_FRAMES && session.is_live();
        if quits() || has_seen_enough || matches!(progress, Progress::Event(Event::Ended(_))) {
            break;
        }
    }
    let mut notes = session.take_notes();
    let options = Options { frames: Some(frames + 1), render_all: true, ..options.clone() };
    let (plain, mut found) = (trial(&options, &[])?, study.bindings());
    if trial(&options, &found)? != plain {
        let mut kept = Vec::new();
        for candidate in found {
            kept.push(candidate);
            if trial(&options, &kept)? != plain {
                notes.extend(kept.pop().map(|(binding, _)| {
                    format!("`{}` fits a routine, but not on every call or not with its callers", binding.name)
                }));
            }
        }
        found = kept;
    }
    Ok(Bound { text: text_of(&found), count: found.len(), notes })
}

fn text_of(found: &[(Binding, u32)]) -> String {
    let tables =
        found.iter().map(|(binding, calls)| format!("\n# It agreed with the guest on {calls} calls.\n{binding}"));
    let start = format!("# Found by `undercroft bind`.\n{}", if found.is_empty() { "hooks = []\n" } else { "" });
    tables.fold(start, |text, table| text + &table)
}

/// A digest of all that a run shows, prints and counts. None if a hook was wrong.
fn trial(options: &Options, found: &[(Binding, u32)]) -> Result<Option<u64>> {
    let file = tempfile::NamedTempFile::new().about("a temporary file")?;
    std::fs::write(file.path(), text_of(found)).about_file(file.path())?;
    let options = Options { hooks: HookMode::Trial, hook_files: vec![file.path().into()], ..options.clone() };
    let (mut session, mut digest) = (Session::start(options)?, xxhash_rust::xxh3::Xxh3::new());
    loop {
        let event = session.step()?;
        let machine = session.machine();
        digest.write_u64(machine.counters().instructions);
        digest.write(session.console().as_bytes());
        std::hash::Hash::hash(&(&machine.frame().pixels, session.audio()), &mut digest);
        if let Event::Ended(_) = event {
            return Ok(session.hooks().iter().all(|hook| hook.mismatch.is_none()).then(|| digest.finish()));
        }
    }
}
