//! What a user waits for before and after a run, through the command and with its start-up.

use std::fs;
use std::process::Command;

use strum::VariantArray;
use undercroft::{MachineKind, Options, Session, Source};

use crate::Result;
use crate::table::{Table, milliseconds, timed};
use crate::tools::{command, output_of, run_frames, shared_bench};

const MINUTE: u64 = 3600;
/// The files in a usual game's folder, and the size of each.
const FILES: usize = 100;
const FILE_SIZE: usize = 30_000;

fn time(command: &mut Command) -> Result<String> {
    let (result, time) = timed(|| output_of(command));
    result.map(|_| milliseconds(time))
}

pub fn run() -> Result<Table> {
    let mut table = Table::new("Starting, identifying, saving and loading", &["Operation", "Usual", "Ten times that"]);
    let (folder, mut random) = (tempfile::tempdir()?, fastrand::Rng::with_seed(0));
    let (mut identify, mut start) =
        (vec![format!("`identify`, {FILES} files")], vec![format!("First frame, {FILES} files")]);
    for files in [FILES, 10 * FILES] {
        let game = folder.path().join(files.to_string());
        fs::create_dir(&game)?;
        fs::copy(shared_bench().join("programs/dungeon.com"), game.join("DUNGEON.COM"))?;
        for number in 0..files {
            fs::write(game.join(format!("{number}.DAT")), (0..FILE_SIZE).map(|_| random.u8(..)).collect::<Vec<_>>())?;
        }
        identify.push(time(Command::new(command()?).arg("identify").arg(&game))?);
        start.push(time(
            Command::new(command()?).args(["run", "--headless", "--frames", "1"]).arg(game.join("DUNGEON.COM")),
        )?);
    }
    table.row(identify);
    table.row(start);
    for &kind in MachineKind::VARIANTS {
        let demo = || -> Result<Command> {
            let mut demo = Command::new(command()?);
            demo.args(["demo", &kind.to_string(), "--headless", "--frames", "1"]);
            Ok(demo)
        };
        table.row([format!("`demo {kind}` to its first frame"), time(&mut demo()?)?, String::new()]);
        let (mut save, mut load) =
            (vec![format!("Save, {kind}, a minute in")], vec![format!("Start from that state, {kind}")]);
        let (mut session, state) = (
            Session::start(Options { source: Source::Demo(kind), ..Options::default() })?,
            folder.path().join("state"),
        );
        for minutes in [1, 9] {
            run_frames(&mut session, minutes * MINUTE)?;
            let (result, time_to_save) = timed(|| session.save_state(&state));
            save.push(result.map(|()| milliseconds(time_to_save))?);
            load.push(time(demo()?.arg("--load-state").arg(&state))?);
        }
        table.row(save);
        table.row(load);
    }
    Ok(table)
}
