//! The streams of Firestaff's patched Mednafen, with a record for each capture.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use undercroft::{About, Report, Result, encode_ppm};

use super::{Folder, Sink};
use crate::capture::{Capture, held_buttons};
use crate::read::claims::{MEDNAFEN_MANIFEST, RUNTIME_STREAM};
use crate::read::fields::MEDNAFEN_PLAN;
use crate::read::mednafen::{Kind, VDP1_MARKER, VDP1_PARTS, VDP2_MARKER, VDP2_PARTS, swap_bytes};
use crate::read::memory::{Known, WRAM_HIGH};

const RAM_STREAM: &str = "sh2-memory-snapshots.raw";
const INPUT_TRACE: &str = "input-trace.txt";

/// From the order of the pad's report to that of Mednafen's pad word, which has no L.
fn input_mask(held: u16) -> u16 {
    held & 0x0F00 | held >> 8 & 0x00F0 | held >> 4 & 0x000F
}

pub struct Streams {
    video: BufWriter<File>,
    ram: BufWriter<File>,
    /// Frames before the first record.
    skipped: Option<u64>,
    records: u64,
    /// A row for each record at which a button is held.
    input: String,
}

impl Streams {
    pub fn create(folder: &Folder) -> Result<Self> {
        let begin = |name, kind: Kind| -> Result<_> {
            let mut file = folder.file(name)?;
            file.write_all(kind.magic().as_bytes()).about(name)?;
            Ok(file)
        };
        Ok(Self {
            video: begin(RUNTIME_STREAM, Kind::Runtime)?,
            ram: begin(RAM_STREAM, Kind::Ram)?,
            skipped: None,
            records: 0,
            input: String::new(),
        })
    }

    /// Framebuffer 0 is always the one being drawn.
    fn write_video(&mut self, capture: &Capture) -> io::Result<()> {
        const WORDS_PER_UNIT: i64 = 4;
        let register = |name, index| capture.vdp1_register(name).get(index).copied();
        let [tvmr, fbcr, ptmr, edsr, lopr, copr] =
            ["TVMR", "FBCR", "PTMR", "EDSR", "LOPR", "COPR"].map(|name| register(name, 0).unwrap_or(0));
        let [clip_x, clip_y] = [0, 1].map(|axis| register("system_clip", axis).unwrap_or(0));
        let back = register("return_address", 0).map_or(u32::MAX, |address| (address * WORDS_PER_UNIT) as u32);
        let file = &mut self.video;
        writeln!(file, "frame={}\n{VDP1_MARKER}", self.records)?;
        write!(file, "state=tvmr:{tvmr:02x},fbcr:{fbcr:02x},ptmr:{ptmr:02x},edsr:{edsr:02x},lopr:{lopr:04x},")?;
        writeln!(file, "copr:{copr:06x},ret:{back:08x},fb:0,sysclipx:{clip_x:04x},sysclipy:{clip_y:04x}")?;
        let words = |parts: &[Known]| {
            let mut bytes = parts.iter().map(|&part| capture.dump(part)).collect::<Vec<_>>().concat();
            swap_bytes(&mut bytes);
            bytes
        };
        [&words(&VDP1_PARTS), VDP2_MARKER.as_bytes(), &words(&VDP2_PARTS)].iter().try_for_each(|it| file.write_all(it))
    }

    fn write_ram(&mut self, frame: u64, capture: &Capture) -> io::Result<()> {
        writeln!(self.ram, "frame={frame} base={:#010x} size={}", WRAM_HIGH.base.unwrap_or(0), WRAM_HIGH.size)?;
        self.ram.write_all(capture.dump(WRAM_HIGH))?;
        writeln!(self.ram)
    }
}

impl Sink for Streams {
    fn add(&mut self, folder: &Folder, _: &str, capture: &Capture) -> Result<()> {
        // Mednafen numbers its first frame 0.
        let frame = capture.stamp.frames.saturating_sub(1);
        self.skipped.get_or_insert(frame);
        self.write_video(capture).about(RUNTIME_STREAM)?;
        self.write_ram(frame, capture).about(RAM_STREAM)?;
        self.records += 1;
        let mask = input_mask(held_buttons(&capture.chips));
        self.input.extend((mask != 0).then(|| format!("frame={frame} mask={mask:#06x}\n")));
        folder.write(&format!("frames/frame-{frame:06}.ppm"), encode_ppm(&capture.picture)).map(drop)
    }

    fn finish(&mut self, folder: &Folder, run: &Report) -> Result<()> {
        self.video.flush().about(RUNTIME_STREAM)?;
        self.ram.flush().about(RAM_STREAM)?;
        if !self.input.is_empty() {
            folder.write(INPUT_TRACE, format!("FIRESTAFF_NEXUS_INPUT_TRACE_V1\n{}", self.input))?;
        }
        let mut lines = vec![format!("bios_sha256={}", run.firmware_hash)];
        lines.extend(run.media.first().map(|disc| format!("disc_sha256={}", disc.sha256)));
        lines.extend([
            format!("skip_frames={}", self.skipped.unwrap_or(0)),
            format!("frame_limit={}", self.records),
            format!("capture_magic={}", Kind::Runtime.magic().trim_end()),
        ]);
        folder.write_receipt(MEDNAFEN_MANIFEST, MEDNAFEN_PLAN, &lines)
    }
}
