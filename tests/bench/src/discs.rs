//! Starting a disc as large as they come: Cresset, with its data track padded with noise to 700 MB.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use undercroft::{Options, Session, Source};

use crate::Result;
use crate::table::{Table, milliseconds, timed};

const PADDING_SECTORS: usize = 341_800;
const SECTOR_BYTES: usize = 2048;

pub fn run() -> Result<Table> {
    let (scratch, mut random) = (tempfile::tempdir()?, fastrand::Rng::with_seed(0));
    let at = |name: &str| scratch.path().join(name);
    undercroft_guests::SATURN.laid_out().try_for_each(|(name, bytes)| fs::write(at(&name), bytes))?;
    let mut track = File::options().append(true).open(at("CRESSET.ISO"))?;
    for _ in 0..PADDING_SECTORS {
        // No two sectors are alike, and yet they are quick to compress.
        let mut sector = [0; SECTOR_BYTES];
        random.fill(&mut sector[..64]);
        track.write_all(&sector)?;
    }
    let mut table = Table::new("A 700 MB disc", &["Form", "To the first frame", "Read from the host"]);
    table.row(start("CUE", &at("CRESSET.CUE"))?);
    let mut chdman = Command::new("chdman");
    chdman.args(["createcd", "-c", "cdzl", "-i", "CRESSET.CUE", "-o", "CRESSET.CHD"]).current_dir(&scratch);
    match chdman.output() {
        Ok(_) => table.row(start("CHD", &at("CRESSET.CHD"))?),
        Err(error) => eprintln!("skipped CHD: chdman: {error}"),
    }
    Ok(table)
}

fn start(form: &str, path: &Path) -> Result<[String; 3]> {
    let before = bytes_read();
    let options = Options { source: Source::Media(vec![path.into()]), ..Options::default() };
    let (first, time) = timed(|| Session::start(options)?.step());
    first?;
    let read =
        bytes_read().zip(before).map_or("unknown".into(), |(now, before)| format!("{} KiB", (now - before) >> 10));
    Ok([form.into(), milliseconds(time), read])
}

/// By this process. Only Linux says.
fn bytes_read() -> Option<u64> {
    fs::read_to_string("/proc/self/io").ok()?.lines().next()?.strip_prefix("rchar: ")?.parse().ok()
}
