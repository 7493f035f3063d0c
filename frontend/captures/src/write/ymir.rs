//! The dump folder of the Ymir fork that Firestaff captures Nexus with.

use std::io::Write;

use undercroft::{About, Result};

use super::{Folder, Sink, own};
use crate::capture::{Capture, vdp1_list};
use crate::read::memory::{VDP1_REGISTERS, VDP2_REGISTERS};
use crate::read::table::Kind;
use crate::vdp1;

pub const DUMPS: &str = "dumps/";
pub const COMMAND_FILE: &str = "vdp1-command-trace.csv";

pub struct Dumps {
    /// The stop's commands are then those of the traces.
    pub has_traces: bool,
}

impl Sink for Dumps {
    fn add(&mut self, folder: &Folder, place: &str, capture: &Capture) -> Result<()> {
        let dumps = format!("{place}{DUMPS}");
        for block in &capture.memory {
            folder.write(&format!("{dumps}{}.bin", block.name), &block.bytes)?;
        }
        folder.write(&format!("{place}{}", own::PICTURE_FILE), own::shown_png(capture)?)?;
        let register = |name, index| capture.vdp1_register(name).get(index).copied().unwrap_or(0);
        let lines = [
            "register_byte_order=big_endian".into(),
            "register_word_bytes=2".into(),
            "vdp1_register_address_base=0x00000000".into(),
            format!("vdp1_register_bytes={}", VDP1_REGISTERS.size),
            "vdp2_register_address_base=0x00000000".into(),
            format!("vdp2_register_bytes={}", VDP2_REGISTERS.size),
            format!("vdp1_current_command_address={}", register("COPR", 0) * 8),
            format!("vdp1_local_x={}", register("local_origin", 0)),
            format!("vdp1_local_y={}", register("local_origin", 1)),
        ];
        let name = format!("{dumps}vdp-register-snapshot.txt");
        folder.write_receipt(&name, "format=ymir-vdp-register-snapshot-v1", &lines)?;
        if !(self.has_traces && place.is_empty()) {
            let rows = write_commands(folder, &dumps, capture)?;
            write_bundle(folder, &dumps, &Drawn { rows: rows as u64, last_rows: rows, ..Drawn::default() })?;
        }
        Ok(())
    }
}

/// VDP1's list that made the picture, if it has one. Gives how many commands.
pub fn write_commands(folder: &Folder, place: &str, capture: &Capture) -> Result<usize> {
    let list = vdp1_list(&capture.commands);
    if !list.is_empty() {
        let mut file = folder.file(&format!("{place}{COMMAND_FILE}"))?;
        let written = writeln!(file, "{}", Kind::Commands.header());
        let written = written.and_then(|()| vdp1::write_rows(&mut file, 0, &list, &mut [0, 0]));
        written.and_then(|()| file.flush()).about(COMMAND_FILE)?;
    }
    Ok(list.len())
}

/// What a command trace holds. Its frames count VDP1's lists from 0.
#[derive(Default)]
pub struct Drawn {
    pub rows: u64,
    pub last_frame: u64,
    pub last_rows: usize,
}

pub fn write_bundle(folder: &Folder, place: &str, &Drawn { rows, last_frame, last_rows }: &Drawn) -> Result<()> {
    let lines = [
        format!("capture_frame_index={last_frame}"),
        format!("capture_next_command_index={last_rows}"),
        "trace_enabled=1".into(),
        format!("trace_file={COMMAND_FILE}"),
        "trace_file_complete=1".into(),
        format!("trace_rows={rows}"),
        format!("trace_rows_for_capture_frame={last_rows}"),
        "trace_dropped_total=0".into(),
        "trace_first_frame=0".into(),
        format!("trace_last_frame={last_frame}"),
    ];
    match rows {
        0 => Ok(()),
        _ => folder.write_receipt(
            &format!("{place}vdp1-capture-bundle.txt"),
            "format=ymir-vdp1-capture-bundle-v1",
            &lines,
        ),
    }
}
